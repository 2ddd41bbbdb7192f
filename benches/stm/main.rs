//! The STM library beside its rivals, on 1 and 2 threads. Contenders take turns, and each figure is the median of the ratios of
//! their rounds. Words on the command line choose workloads.

mod rivals;
mod workloads;

use std::sync::Barrier;
use std::time::Instant;
use workloads::Workload;

const ROUNDS: usize = 9;

/// Nanoseconds per transaction, over all threads. Each thread calls `make` for its own closure, and gives that a draw for
/// each transaction. Every contender gets the same draws.
fn time<F: FnMut(u64)>(workload: Workload, threads: usize, make: impl Fn(usize) -> F + Sync) -> f64 {
    let barrier = Barrier::new(threads);
    let work = |thread: usize| {
        let (mut transact, mut draw) = (make(thread), thread as u64 + 1);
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

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    println!("Our time for a transaction, and how many times longer each rival takes");
    for workload in
        Workload::ALL.into_iter().filter(|it| words.is_empty() || words.iter().any(|word| word == it.name()))
    {
        for threads in [1, 2] {
            let contenders = rivals::of(workload);
            let rounds = Vec::from_iter(
                (0..ROUNDS).map(|_| Vec::from_iter(contenders.iter().map(|(_, run)| run(workload, threads)))),
            );
            print!(
                "{:<8} on {threads} {:>6.0} ns",
                workload.name(),
                median(rounds.iter().map(|round| round[0]))
            );
            for (index, (name, _)) in contenders.iter().enumerate().skip(1) {
                print!("   {name} {:.2}", median(rounds.iter().map(|round| round[index] / round[0])));
            }
            println!();
        }
    }
}
