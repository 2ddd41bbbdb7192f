//! All that the concurrent code takes from the platform: atomics, the clock and ways to wait.
//!
//! The STM, the strategies and the world's shared words use nothing else, so that swapping this one
//! module runs them on something other than real cores. The model checks swap it for loom's.

mod backoff;
mod barrier;
mod poison;
mod spin_lock;
mod wide_load;

pub use backoff::Backoff;
pub use barrier::{Barrier, Broken};
pub use poison::{lock, panic_cause, past_poison};
pub use spin_lock::SpinLock;
pub use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, Ordering, fence};
pub use std::sync::{Condvar, Mutex};
pub use std::time::Instant;
pub use wide_load::Line;
#[cfg(all(feature = "sim", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use wide_load::load_32_bytes;

/// Stands between a `SeqCst` write and a `SeqCst` read. That is order enough for the language, so it
/// does nothing, but loom models only fences as sequentially consistent and puts one here.
#[inline(always)]
pub fn store_load_order() {}
