//! Each contender, with what the workloads need of it.

use crate::time;
use crate::workloads::{VARIABLES, Workload, collections, percent, variable, workloads};
use std::collections::HashMap;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};
use synquake::stm::Value;

type Contender = (&'static str, fn(Workload, usize) -> f64);

/// Ours comes first.
pub fn of(workload: Workload) -> Vec<Contender> {
    let mut all: Vec<Contender> = vec![
        ("ours", ours::run),
        ("fast-stm", fast::run),
        ("stm", plain::run),
        ("async-stm", asynchronous::run),
    ];
    match workload {
        Workload::Bank | Workload::Scan if ITM.is_some() => all.push(("libitm", itm)),
        Workload::Map(_) => {
            all.extend([("Mutex<HashMap>", locked_map as fn(_, _) -> _), ("dashmap", sharded_map)])
        }
        _ => {}
    }
    all
}

macro_rules! thread_state {
    () => {
        0
    };
}

macro_rules! transact {
    ($state:ident, |$t:ident| $body:expr) => {{
        let _stateless = $state;
        atomically(|$t| $body)
    }};
}

mod ours {
    use super::*;
    use synquake::stm::{Abort, Map, Queue, Shared, Transaction, atomically};

    fn new<T: Value>(value: T) -> Shared<T> {
        Shared::new(value)
    }

    #[inline(always)]
    fn read<T: Value>(t: &mut Transaction, variable: &Shared<T>) -> Result<T, Abort> {
        t.read(variable)
    }

    #[inline(always)]
    fn write<T: Value>(t: &mut Transaction, variable: &Shared<T>, value: T) -> Result<(), Abort> {
        t.write(variable, value)
    }

    workloads!();
}

macro_rules! like_haskells {
    ($module:ident, $name:ident, $outcome:ident) => {
        mod $module {
            use super::*;
            use $name::{TVar as Variable, Transaction, atomically, retry, $outcome as Outcome};

            fn new<T: Value>(value: T) -> Variable<T> {
                Variable::new(value)
            }

            #[inline(always)]
            fn read<T: Value>(t: &mut Transaction, variable: &Variable<T>) -> Outcome<T> {
                variable.read(t)
            }

            /// It has no way to lend a value.
            fn look<T: Value, R>(
                t: &mut Transaction,
                variable: &Variable<T>,
                at: impl Fn(&T) -> R,
            ) -> Outcome<R> {
                variable.read(t).map(|value| at(&value))
            }

            #[inline(always)]
            fn write<T: Value>(t: &mut Transaction, variable: &Variable<T>, value: T) -> Outcome<()> {
                variable.write(t, value)
            }

            collections!();
            workloads!();
        }
    };
}

like_haskells!(fast, fast_stm, StmClosureResult);
like_haskells!(plain, stm, StmResult);

mod asynchronous {
    use super::*;
    use async_stm::{Stm as Outcome, TVar as Variable, retry};

    /// It keeps its transaction in a thread-local.
    struct Transaction;

    fn new<T: Value>(value: T) -> Variable<T> {
        Variable::new(value)
    }

    fn read<T: Value>(_: &mut Transaction, variable: &Variable<T>) -> Outcome<T> {
        variable.read_clone()
    }

    fn look<T: Value, R>(_: &mut Transaction, variable: &Variable<T>, at: impl Fn(&T) -> R) -> Outcome<R> {
        variable.read().map(|value| at(&value))
    }

    fn write<T: Value>(_: &mut Transaction, variable: &Variable<T>, value: T) -> Outcome<()> {
        variable.write(value)
    }

    macro_rules! thread_state {
        () => {
            tokio::runtime::Builder::new_current_thread().build().unwrap()
        };
    }

    macro_rules! transact {
        ($runtime:ident, |$t:ident| $body:expr) => {
            $runtime.block_on(async_stm::atomically(|| {
                let $t = &mut Transaction;
                $body
            }))
        };
    }

    collections!();
    workloads!();
}

fn map_timed(
    workload: Workload,
    threads: usize,
    get: impl Fn(usize) -> Option<u64> + Sync,
    insert: impl Fn(usize, u64) -> Option<u64> + Sync,
) -> f64 {
    let (Workload::Map(writes), get, insert) = (workload, &get, &insert) else {
        unreachable!("it is a map's workload")
    };
    (0..VARIABLES).for_each(|key| _ = insert(key, 1000));
    time(workload, threads, |_| {
        move |draw| {
            _ = black_box(if percent(draw) < writes {
                insert(variable(draw, 0), draw)
            } else {
                get(variable(draw, 0))
            })
        }
    })
}

fn locked_map(workload: Workload, threads: usize) -> f64 {
    let map = Mutex::new(HashMap::new());
    map_timed(
        workload,
        threads,
        |key| map.lock().unwrap().get(&key).copied(),
        |key, value| map.lock().unwrap().insert(key, value),
    )
}

fn sharded_map(workload: Workload, threads: usize) -> f64 {
    let map = dashmap::DashMap::new();
    map_timed(workload, threads, |key| map.get(&key).map(|value| *value), |key, value| map.insert(key, value))
}

static ITM: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let (source, program) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/benches/stm/itm.c"),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("itm"),
    );
    let built =
        Command::new("gcc").args(["-O3", "-fgnu-tm", "-pthread", source, "-o"]).arg(&program).status();
    built.is_ok_and(|status| status.success()).then_some(program).or_else(|| {
        println!("libitm is left out: it needs a gcc with -fgnu-tm");
        None
    })
});

/// On one thread libitm's default is a plain lock, so its STM is asked for by name.
fn itm(workload: Workload, threads: usize) -> f64 {
    let words = [workload.name().into(), threads.to_string(), workload.transactions().to_string()];
    let output =
        Command::new(ITM.as_ref().unwrap()).env("ITM_DEFAULT_METHOD", "ml_wt").args(words).output().unwrap();
    String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
}
