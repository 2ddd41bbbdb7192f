//! All that the concurrent code takes from the platform: atomics, the clock and ways to wait.
//!
//! The STM, the strategies and the world's shared words use nothing else. So the same code runs on real cores, on
//! [simulated](seam) ones, and under the model checks, which swap this module for loom's.

mod atomics;
mod backoff;
mod barrier;
mod clock;
mod poison;
pub mod seam;
mod spin_lock;
mod wide_load;

pub use atomics::{AtomicU32, AtomicU64, fence};
pub use backoff::Backoff;
pub use barrier::{Barrier, Broken};
pub use clock::Instant;
pub use poison::{lock, panic_cause, past_poison};
pub use seam::{Cores, shares_its_thread, unsimulated};
pub use spin_lock::SpinLock;
pub use std::sync::atomic::Ordering;
pub use std::sync::{Condvar, Mutex};
pub use wide_load::Line;
#[cfg(all(feature = "sim", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use wide_load::load_32_bytes;

/// Atomics that are no step of a simulated core. They are for data whose steps are announced in bulk, and for what
/// only watches a run and must not change it.
pub mod native {
    pub use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, AtomicUsize};
    /// The real clock, for a caller's timeouts.
    pub use std::time::Instant;
}

/// Stands between a `SeqCst` write and a `SeqCst` read. That is order enough for the language, so it
/// does nothing, but loom models only fences as sequentially consistent and puts one here.
#[inline(always)]
pub fn store_load_order() {}
