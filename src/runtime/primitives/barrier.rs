//! The barrier between stages. A stage can take less time than waking a thread does, so a wait
//! spins, then yields, and only then parks.

use super::{AtomicU32, AtomicU64, Backoff, Condvar, Mutex, Ordering, store_load_order};
use crossbeam::utils::CachePadded;
use std::sync::PoisonError;

/// Another thread has panicked, and will never arrive.
#[derive(Debug)]
pub struct Broken;

/// Set in the round for good, so that every wait sees it.
const BROKEN: u64 = 1 << 63;

pub struct Barrier {
    threads: u32,
    /// With more threads than cores, those still to come need this core, and spinning only delays them.
    is_crowded: bool,
    arrived: CachePadded<AtomicU32>,
    round: CachePadded<AtomicU64>,
    /// What the last thread to arrive told the others.
    message: CachePadded<AtomicU64>,
    sleepers: CachePadded<AtomicU32>,
    bed: (Mutex<()>, Condvar),
}

impl Barrier {
    pub fn new(threads: usize, cores: usize) -> Self {
        Self {
            threads: threads as u32,
            is_crowded: threads > cores,
            arrived: CachePadded::default(),
            round: CachePadded::default(),
            message: CachePadded::default(),
            sleepers: CachePadded::default(),
            bed: Default::default(),
        }
    }

    /// Returns when all have arrived. The last one calls `message`, and all get its result.
    pub fn wait(&self, message: impl FnOnce() -> u64) -> Result<u64, Broken> {
        let round = self.round.load(Ordering::Acquire) & !BROKEN;
        // AcqRel: the last to arrive gathers everyone's writes, and publishes them with the round.
        if self.arrived.fetch_add(1, Ordering::AcqRel) + 1 == self.threads {
            self.arrived.store(0, Ordering::Relaxed);
            self.message.store(message(), Ordering::Relaxed);
            self.round.fetch_add(1, Ordering::SeqCst);
            self.wake_sleepers();
        }
        let mut backoff = if self.is_crowded { Backoff::yielding() } else { Backoff::default() };
        loop {
            match self.round.load(Ordering::Acquire) {
                now if now & BROKEN != 0 => return Err(Broken),
                now if now != round => return Ok(self.message.load(Ordering::Relaxed)),
                _ if backoff.is_ready_to_park() => self.sleep_through(round),
                _ => backoff.snooze(),
            }
        }
    }

    /// Ends every wait, now and later, with [`Broken`].
    pub fn break_down(&self) {
        self.round.fetch_or(BROKEN, Ordering::SeqCst);
        self.wake_sleepers();
    }

    /// A sleeper counts itself and then looks at the round; a waker does the reverse.
    fn sleep_through(&self, round: u64) {
        let mut guard = self.bed.0.lock().unwrap_or_else(PoisonError::into_inner);
        self.sleepers.fetch_add(1, Ordering::SeqCst);
        store_load_order();
        while self.round.load(Ordering::SeqCst) == round {
            guard = self.bed.1.wait(guard).unwrap_or_else(PoisonError::into_inner);
        }
        self.sleepers.fetch_sub(1, Ordering::SeqCst);
    }

    fn wake_sleepers(&self) {
        store_load_order();
        if self.sleepers.load(Ordering::SeqCst) > 0 {
            drop(self.bed.0.lock());
            self.bed.1.notify_all();
        }
    }
}
