//! Model checks: loom runs the real lock-free code through its interleavings and memory orders.
//!
//! The source files are compiled again here, beside a `primitives` module that is loom's.

// Each check uses only a part of the files that it compiles.
#![allow(dead_code, unused_imports)]

mod primitives;
/// Where the source files look for it.
mod runtime {
    pub(crate) use super::primitives;
}

#[path = "../../src/runtime/stm/config.rs"]
mod config;
#[path = "../../src/runtime/stm/engine/mod.rs"]
mod engine;
#[path = "../../src/runtime/stm/stats.rs"]
mod stats;
#[path = "../../src/engine/sync/write_log.rs"]
mod write_log;

mod commit;
mod waiting;

use loom::sync::Arc;

/// Every schedule with at most this many preemptions is tried. Nearly all real bugs need fewer.
const PREEMPTIONS: usize = 2;

/// Checks two threads that run `work` on one `S`, and then `verify` on their results.
fn check_two<S: Send + Sync + 'static, R: Send + 'static>(
    make: impl Fn() -> S + Send + Sync + 'static,
    work: impl Fn(&S, usize) -> R + Copy + Send + Sync + 'static,
    verify: impl Fn(&S, [R; 2]) + Send + Sync + 'static,
) {
    let mut model = loom::model::Builder::new();
    (model.preemption_bound, model.max_branches) = (Some(PREEMPTIONS), 100_000);
    model.check(move || {
        let shared = Arc::new(make());
        let theirs = shared.clone();
        let other = loom::thread::spawn(move || work(&theirs, 1));
        let results = [work(&shared, 0), other.join().unwrap()];
        verify(&shared, results);
    });
}
