//! What `src/runtime/primitives/mod.rs` is to the real build.

pub use loom::sync::atomic::{Ordering, fence};
pub use loom::sync::{Condvar, Mutex};
pub use std::time::Instant;

#[path = "../../src/runtime/primitives/barrier.rs"]
pub mod barrier;
#[path = "../../src/runtime/primitives/spin_lock.rs"]
pub mod spin_lock;

/// loom treats `SeqCst` loads and stores as merely `AcqRel`, and only fences as sequentially consistent.
pub fn store_load_order() {
    fence(Ordering::SeqCst);
}

pub fn past_poison<T>(result: std::sync::LockResult<T>) -> T {
    result.unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// loom's threads are coroutines.
pub fn shares_its_thread() -> bool {
    true
}

pub fn unsimulated<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// It goes by rounds, not by the clock, so that a schedule can be replayed.
#[derive(Default)]
pub struct Backoff(u32);

std::thread_local! {
    /// For checks of sleeping. After a yield, loom would always let the other thread finish first.
    pub static PARKS_AT_ONCE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

impl Backoff {
    pub fn yielding() -> Self {
        Self(1)
    }

    pub fn snooze(&mut self) {
        self.0 += 1;
        loom::thread::yield_now();
    }

    pub fn is_spinning(&self) -> bool {
        self.0 == 0
    }

    pub fn is_ready_to_park(&self) -> bool {
        self.0 > 0 || PARKS_AT_ONCE.get()
    }
}

/// Short, since loom's work grows with every atomic.
#[derive(Default)]
pub struct Line(pub [AtomicU64; Line::WORDS]);

impl Line {
    pub const WORDS: usize = 2;

    pub fn or_all(_: Cores, lines: &[Self], of: impl Fn(u64) -> u64) -> u64 {
        let words = lines.iter().flat_map(|line| &line.0);
        let bits = words.fold(0, |bits, word| bits | of(word.load(Ordering::Relaxed)));
        fence(Ordering::Acquire);
        bits
    }
}

pub mod native {
    pub use loom::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64};
    /// Counts of handles and of variables, which no check is about.
    pub use std::sync::atomic::AtomicUsize;
    pub use std::time::Instant;
}

/// loom's threads are all that there is to run on.
#[derive(Clone, Copy)]
pub struct Cores;

impl Cores {
    pub const ANY: Self = Self;

    pub const fn real_unless(_: bool) -> Self {
        Self
    }

    pub fn fence(self, order: Ordering) {
        fence(order);
    }
}

pub type AtomicU32 = Atomic<native::AtomicU32>;
pub type AtomicU64 = Atomic<native::AtomicU64>;

#[derive(Default)]
pub struct Atomic<A>(A);

impl AtomicU32 {
    pub fn new(value: u32) -> Self {
        Self(native::AtomicU32::new(value))
    }
}

impl AtomicU64 {
    pub fn new(value: u64) -> Self {
        Self(native::AtomicU64::new(value))
    }
}

impl<A> Atomic<A> {
    pub fn on(&self, _: Cores) -> &A {
        &self.0
    }
}

impl<A> std::ops::Deref for Atomic<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.0
    }
}
