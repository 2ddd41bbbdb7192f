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

/// It goes by rounds, not by the clock, so that a schedule can be replayed.
#[derive(Default)]
pub struct Backoff(u32);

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
        self.0 > 0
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
    pub use loom::sync::atomic::{AtomicU32, AtomicU64};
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
