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

#[path = "../../src/runtime/stm"]
mod stm {
    pub mod config;
    pub mod engine;
    pub mod entry;
    mod fallible;
    mod memory;
    mod reclamation;
    mod seats;
    mod sleepers;
    pub mod stats;
    mod transaction;
    mod value;
    pub mod variable;
    mod worker;
    mod write_set;
}
#[path = "../../src/runtime/checkpoint"]
mod checkpoint {
    #[path = "../../../tests/loom/cells.rs"]
    mod cells;
    pub mod copy_on_update;
    pub mod pass;
    pub mod zigzag;
}
#[path = "../../src/engine/sync/write_log.rs"]
mod write_log;

mod checkpoints;
mod commit;
mod library;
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
