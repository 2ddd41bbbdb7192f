//! A transaction runs in a seat: a number under which the engine knows it. Any thread may take any seat, and holds it only
//! while its transaction runs. So the seats also tell who may still be reading an old value.

use super::engine::CORES;
use crate::runtime::primitives::{AtomicU32, AtomicU64, Backoff, Ordering, store_load_order};
use crossbeam::utils::CachePadded;

pub(super) struct Seats {
    /// Each counts how often it was taken and given back, so it is odd while it is taken.
    turns: Box<[CachePadded<AtomicU64>]>,
    /// No seat from this number on has ever been taken.
    used: AtomicU32,
    /// Tickets drawn and tickets served, by threads that found no seat.
    queue: [AtomicU32; 2],
}

/// Dropping it gives the seat back.
pub(super) struct Seat<'a> {
    pub number: usize,
    turns: &'a AtomicU64,
    turn: u64,
}

/// A seat that was seen taken, and in which turn.
pub(super) type Occupant = (usize, u64);

impl Seats {
    pub fn new(count: usize) -> Self {
        Self {
            turns: (0..count).map(|_| CachePadded::default()).collect(),
            used: AtomicU32::new(0),
            queue: Default::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.turns.len()
    }

    /// `usual` is tried first, so that a thread keeps its cache lines.
    #[inline(always)]
    pub fn take(&self, usual: usize) -> Seat<'_> {
        let is_ready = !self.has_queue() && usual < self.used.on(CORES).load(Ordering::SeqCst) as usize;
        is_ready.then(|| self.claim(usual)).flatten().unwrap_or_else(|| self.wait_for_seat())
    }

    #[inline(always)]
    fn has_queue(&self) -> bool {
        self.queue[0].on(CORES).load(Ordering::Relaxed) != self.queue[1].on(CORES).load(Ordering::Relaxed)
    }

    pub fn try_take(&self) -> Option<Seat<'_>> {
        (0..self.count()).find_map(|number| {
            if number >= self.used.load(Ordering::SeqCst) as usize {
                self.used.fetch_max(number as u32 + 1, Ordering::SeqCst);
            }
            self.claim(number)
        })
    }

    /// We take the seat and then load values. Whoever frees a value replaces it and then looks at the seats. One of the two
    /// must see the other.
    #[inline(always)]
    fn claim(&self, number: usize) -> Option<Seat<'_>> {
        let turns = &*self.turns[number];
        let free = turns.on(CORES).load(Ordering::Relaxed) & !1;
        turns.on(CORES).compare_exchange(free, free + 1, Ordering::SeqCst, Ordering::Relaxed).ok()?;
        store_load_order();
        Some(Seat { number, turns, turn: free + 1 })
    }

    /// Newcomers give the queue a moment to empty before they join it. So nobody is overtaken for long, and the queue seldom
    /// outlasts the shortage.
    #[cold]
    fn wait_for_seat(&self) -> Seat<'_> {
        let mut backoff = Backoff::default();
        while self.has_queue() && !backoff.is_ready_to_park() {
            backoff.snooze();
        }
        (!self.has_queue()).then(|| self.try_take()).flatten().unwrap_or_else(|| {
            let mut backoff = Backoff::default();
            let ticket = self.queue[0].fetch_add(1, Ordering::Relaxed);
            loop {
                if let Some(seat) =
                    (self.queue[1].load(Ordering::Relaxed) == ticket).then(|| self.try_take()).flatten()
                {
                    self.queue[1].fetch_add(1, Ordering::Relaxed);
                    return seat;
                }
                backoff.snooze();
            }
        })
    }

    /// Those who may have loaded a value that the caller has replaced.
    #[inline]
    pub fn occupants(&self) -> impl Iterator<Item = Occupant> {
        CORES.fence(Ordering::SeqCst);
        let used = &self.turns[..self.used.on(CORES).load(Ordering::SeqCst) as usize];
        used.iter()
            .map(|turns| turns.on(CORES).load(Ordering::SeqCst))
            .enumerate()
            .filter(|(_, turn)| turn % 2 == 1)
    }

    pub fn has_left(&self, (number, turn): Occupant) -> bool {
        self.turns[number].load(Ordering::Acquire) != turn
    }
}

impl Drop for Seat<'_> {
    /// `Release`: whoever finds the seat given back may free what was read in it, or use its descriptor.
    #[inline(always)]
    fn drop(&mut self) {
        self.turns.on(CORES).store(self.turn + 1, Ordering::Release);
    }
}
