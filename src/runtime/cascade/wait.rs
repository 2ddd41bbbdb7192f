//! Waiting for work. It often comes sooner than a thread can be woken, so a wait spins, then yields,
//! and only then parks.

use super::lock;
use crossbeam::utils::CachePadded;
use std::sync::atomic::{AtomicBool, Ordering, fence};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

/// Looks before the first yield: a few microseconds.
const SPINS: u32 = 64;
/// Each look pulls cache lines away from the workers that are busy.
const PAUSES_PER_SPIN: u32 = 4;
/// Longer than the serial parts of a short frame, and far shorter than a pause between frames.
const YIELDING: Duration = Duration::from_micros(500);

pub struct EventCount {
    /// With more threads than cores, whoever has the work needs this core, and spinning only delays it.
    is_crowded: bool,
    has_sleepers: CachePadded<AtomicBool>,
    bed: (Mutex<()>, Condvar),
}

impl EventCount {
    pub fn new(workers: usize) -> Self {
        let is_crowded = workers > 1 && workers > std::thread::available_parallelism().map_or(1, usize::from);
        Self { is_crowded, has_sleepers: CachePadded::default(), bed: Default::default() }
    }

    /// Whoever makes `is_ready` true must `notify` afterwards.
    pub fn wait_until(&self, is_ready: impl Fn() -> bool) {
        for _ in 0..if self.is_crowded { 0 } else { SPINS } {
            if is_ready() {
                return;
            }
            (0..PAUSES_PER_SPIN).for_each(|_| std::hint::spin_loop());
        }
        let mut awake_since = Instant::now();
        while !is_ready() {
            if awake_since.elapsed() < YIELDING {
                std::thread::yield_now();
            } else {
                self.sleep_unless(&is_ready);
                awake_since = Instant::now();
            }
        }
    }

    /// A sleeper raises the flag and then looks; a ringer does the reverse. The fences make one see the other.
    fn sleep_unless(&self, is_ready: impl Fn() -> bool) {
        let guard = lock(&self.bed.0);
        self.has_sleepers.store(true, Ordering::Relaxed);
        fence(Ordering::SeqCst);
        if !is_ready() {
            drop(self.bed.1.wait(guard));
        }
    }

    pub fn notify(&self) {
        fence(Ordering::SeqCst);
        if self.has_sleepers.load(Ordering::Relaxed) {
            let _guard = lock(&self.bed.0);
            self.has_sleepers.store(false, Ordering::Relaxed);
            self.bed.1.notify_all();
        }
    }
}
