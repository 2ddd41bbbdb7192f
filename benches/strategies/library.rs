//! The STM library beside the `fast-stm` and `stm` crates and GCC's libitm, on the same two workloads.
//!
//! There are 4,096 variables. `bank` moves 1 between two of them, and `scan` reads 64 and writes
//! their sum to another. Every contender draws the same indexes from the same generator.

use crate::measure::{Target, interleave, ratio_row};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Barrier;
use std::time::Instant;
use synquake::stm::{Config, Protocol, Stm};

const VARIABLES: usize = 4096;
const SCAN_READS: usize = 64;
const ROUNDS: usize = 9;

#[derive(Clone, Copy, PartialEq)]
enum Workload {
    Bank,
    Scan,
}

impl Workload {
    fn name(self) -> &'static str {
        if self == Self::Bank { "bank" } else { "scan" }
    }

    /// For each thread and round.
    fn transactions(self) -> u32 {
        if self == Self::Bank { 200_000 } else { 10_000 }
    }
}

/// A transaction's variables follow from one draw, so that a retry touches the same ones.
fn variable(draw: u64, number: usize) -> usize {
    ((draw >> 52) as usize + number * ((draw >> 40) as usize | 1)) % VARIABLES
}

/// Nanoseconds per transaction, over all threads. Each thread calls `make` for its own closure.
fn time<F: FnMut(u64)>(workload: Workload, threads: usize, make: impl Fn() -> F + Sync) -> f64 {
    let barrier = Barrier::new(threads);
    let work = |thread: usize| {
        let (mut transact, mut draw) = (make(), thread as u64 + 1);
        barrier.wait();
        let began = Instant::now();
        for _ in 0..workload.transactions() {
            draw = draw.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            transact(draw);
        }
        began.elapsed()
    };
    let slowest = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|thread| scope.spawn(move || work(thread))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).max().unwrap()
    });
    slowest.as_nanos() as f64 / f64::from(workload.transactions()) / threads as f64
}

/// The body of a transaction, given how to read and write a variable by its index.
macro_rules! body {
    ($workload:expr, $draw:expr, |$index:ident| $read:expr, |$_index:ident, $value:ident| $write:expr) => {{
        if $workload == Workload::Bank {
            for (number, change) in [(0, -1), (1, 1)] {
                let $index = variable($draw, number);
                let $value = $read? + change;
                $write?;
            }
            Ok(())
        } else {
            let mut $value = 0_i64;
            for $index in (0..SCAN_READS).map(|number| variable($draw, number)) {
                $value = $value.wrapping_add($read?);
            }
            let $index = variable($draw, SCAN_READS);
            $write
        }
    }};
}

fn ours(protocol: Protocol, workload: Workload, threads: usize) -> f64 {
    let mut config = Config::default();
    (config.protocol, config.workers) = (protocol, threads);
    let stm = Stm::new(config);
    let variables: &Vec<_> = &(0..VARIABLES).map(|_| stm.shared(1_i64)).collect();
    time(workload, threads, || {
        let mut worker = stm.worker().unwrap();
        move |draw| {
            worker.atomically(|transaction| {
                body!(workload, draw, |index| transaction.read(&variables[index]), |index, value| transaction
                    .write(&variables[index], value))
            })
        }
    })
}

macro_rules! rival_crate {
    ($name:ident, $crate_name:ident) => {
        fn $name(workload: Workload, threads: usize) -> f64 {
            let variables: &Vec<_> = &(0..VARIABLES).map(|_| $crate_name::TVar::new(1_i64)).collect();
            time(workload, threads, || {
                move |draw| {
                    $crate_name::atomically(|transaction| {
                        body!(workload, draw, |index| variables[index].read(transaction), |index, value| {
                            variables[index].write(transaction, value)
                        })
                    })
                }
            })
        }
    };
}

rival_crate!(fast_stm_crate, fast_stm);
rival_crate!(stm_crate, stm);

fn build_itm() -> Option<PathBuf> {
    let (source, program) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/benches/strategies/itm.c"),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("itm"),
    );
    let built =
        Command::new("gcc").args(["-O3", "-fgnu-tm", "-pthread", source, "-o"]).arg(&program).status();
    built.is_ok_and(|status| status.success()).then_some(program)
}

/// On one thread libitm's default is a plain lock, so its STM is asked for by name.
fn itm(program: &Path, workload: Workload, threads: usize) -> f64 {
    let words = [workload.name().into(), threads.to_string(), workload.transactions().to_string()];
    let output = Command::new(program).env("ITM_DEFAULT_METHOD", "ml_wt").args(words).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}

pub fn rivals() {
    let program = build_itm();
    if program.is_none() {
        println!("libitm is left out: it needs a gcc with -fgnu-tm");
    }
    for (workload, threads) in
        [Workload::Bank, Workload::Scan].into_iter().flat_map(|workload| [(workload, 1), (workload, 2)])
    {
        let costs = interleave(4 + usize::from(program.is_some()), ROUNDS, |contender| match contender {
            0 => ours(Protocol::Tl2, workload, threads),
            1 => ours(Config::default().protocol, workload, threads),
            2 => fast_stm_crate(workload, threads),
            3 => stm_crate(workload, threads),
            _ => itm(program.as_deref().unwrap(), workload, threads),
        });
        let label = format!("{} on {threads}", workload.name());
        for (cost, (rival, least)) in
            costs[2..].iter().zip([("fast-stm", 3.0), ("stm", 3.0), ("libitm", 1.0)])
        {
            ratio_row(
                &format!("{label}: tl2, speed-up over {rival}"),
                cost,
                &costs[0],
                Target::AtLeast(least),
            );
        }
        ratio_row(
            &format!("{label}: optimistic-abort, speed-up over fast-stm"),
            &costs[2],
            &costs[1],
            Target::None,
        );
    }
}
