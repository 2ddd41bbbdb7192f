//! A test-and-set lock with backoff, as the paper uses. It remembers who holds it.

use super::{AtomicU32, Backoff, Cores, Ordering};

/// 0 when free, and otherwise the holder's number plus one.
#[derive(Default)]
pub struct SpinLock(AtomicU32);

impl SpinLock {
    /// Takes the lock, or says who has it. `Acquire` pairs with the `Release` of `unlock`.
    #[inline(always)]
    pub fn try_lock(&self, cores: Cores, holder: u32) -> Result<(), u32> {
        self.0
            .on(cores)
            .compare_exchange(0, holder + 1, Ordering::Acquire, Ordering::Relaxed)
            .map(drop)
            .map_err(|word| word - 1)
    }

    pub fn is_locked(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Calls `blocked` on every round of the wait.
    pub fn lock(&self, holder: u32, mut blocked: impl FnMut()) {
        let mut backoff = Backoff::default();
        // Looking before trying leaves the holder's cache line alone.
        while self.is_locked() || self.try_lock(Cores::ANY, holder).is_err() {
            blocked();
            backoff.snooze();
        }
    }

    #[inline(always)]
    pub fn unlock(&self, cores: Cores) {
        self.0.on(cores).store(0, Ordering::Release);
    }
}
