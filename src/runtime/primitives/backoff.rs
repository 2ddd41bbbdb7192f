//! How a thread waits for another.

use super::seam::with_host;
use std::time::{Duration, Instant};

/// After yielding this long, the other side is not about to finish.
const YIELD_FOR: Duration = Duration::from_micros(300);
const NAP: Duration = Duration::from_micros(100);

/// One wait: it spins briefly, then yields, then parks. Spinning alone would starve the thread that
/// it waits for whenever the two share a core.
#[derive(Default)]
pub struct Backoff {
    round: u32,
    yielding_since: Option<Instant>,
}

impl Backoff {
    /// Rounds of spinning, each twice as long as the last: about 2 µs in all, longer than most actions.
    pub const SPIN_ROUNDS: u32 = 7;

    /// Skips the spinning, for when the other side is known to need this core.
    pub fn yielding() -> Self {
        Self { round: Self::SPIN_ROUNDS, yielding_since: None }
    }

    pub fn snooze(&mut self) {
        if self.is_spinning() {
            let pauses = 1 << self.round;
            with_host(|host| host.spin(pauses))
                .unwrap_or_else(|| (0..pauses).for_each(|_| std::hint::spin_loop()));
            self.round += 1;
        } else if with_host(|host| host.yield_core()).is_some() {
            // A simulated core is never needed for anything else, so it never parks.
        } else if self.is_ready_to_park() {
            std::thread::park_timeout(NAP);
        } else {
            self.yielding_since.get_or_insert_with(Instant::now);
            std::thread::yield_now();
        }
    }

    pub fn is_spinning(&self) -> bool {
        self.round < Self::SPIN_ROUNDS
    }

    pub fn is_ready_to_park(&self) -> bool {
        self.yielding_since.is_some_and(|since| since.elapsed() > YIELD_FOR)
    }
}
