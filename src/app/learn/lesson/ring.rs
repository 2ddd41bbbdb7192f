//! The bug of Ray Yeargin's "Space Tyrant: Multithreading lessons learned on SMP hardware".
//!
//! One thread writes messages into a ring and advances its head; another reads them and advances its
//! tail. Neither touches the other's index, in the source. But to change a bit field a processor loads
//! the whole word and stores it again, and so can put back an old value of the field beside it.
//! Here that load and store are two atomic operations: the race is real, and not undefined behaviour.

use crate::error::{Error, Result};
use crate::limits;
use crossbeam::utils::{Backoff, CachePadded};
use serde::Serialize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    OneWord,
    WordEach,
}

impl Packing {
    pub const ALL: [Self; 2] = [Self::OneWord, Self::WordEach];

    pub fn name(self) -> &'static str {
        ["Both indexes in one word", "A word each"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub sent: u64,
    /// Times that a thread found its own index other than it had left it.
    pub lost_updates: u64,
    /// Messages that were written over before they were read.
    pub skipped: u64,
    /// Reads of a message that was no newer than one read before.
    pub repeated: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.sent += other.sent;
        self.lost_updates += other.lost_updates;
        self.skipped += other.skipped;
        self.repeated += other.repeated;
    }
}

#[derive(Clone, Copy)]
enum Index {
    Head,
    Tail,
}

struct Ring {
    packing: Packing,
    /// Of each index, which so wraps round by itself.
    bits: u32,
    /// Side by side in either packing: what matters is the word, not the cache line.
    words: CachePadded<[AtomicU32; 2]>,
    /// Each holds a message's number.
    slots: Vec<AtomicU64>,
}

/// What one thread knows.
#[derive(Default)]
struct End {
    /// Where it left its index.
    index: u32,
    /// The number of the newest message that it has sent or read.
    newest: u64,
    tally: Tally,
}

impl Ring {
    fn new(size: u32, packing: Packing) -> Self {
        let slots = (0..size).map(|_| AtomicU64::new(0)).collect();
        Self { packing, bits: size.ilog2(), words: CachePadded::default(), slots }
    }

    /// An index's word, and its lowest bit there.
    fn field(&self, index: Index) -> (&AtomicU32, u32) {
        match self.packing {
            Packing::OneWord => (&self.words[0], index as u32 * self.bits),
            Packing::WordEach => (&self.words[index as usize], 0),
        }
    }

    fn mask(&self) -> u32 {
        (1 << self.bits) - 1
    }

    fn get(&self, index: Index) -> u32 {
        let (word, shift) = self.field(index);
        word.load(Acquire) >> shift & self.mask()
    }

    /// `index = value`, as a compiler does it for a bit field. A test can act `between` its halves.
    fn set(&self, index: Index, value: u32, between: impl FnOnce()) {
        let (word, shift) = self.field(index);
        let others = word.load(Acquire) & !(self.mask() << shift);
        between();
        // `Release`, so that whoever sees the new index sees the slot too.
        word.store(others | value << shift, Release);
    }

    fn own(&self, index: Index, end: &mut End) -> u32 {
        let found = self.get(index);
        end.tally.lost_updates += u64::from(std::mem::replace(&mut end.index, found) != found);
        found
    }

    /// Says whether there was room.
    fn send(&self, end: &mut End, between: impl FnOnce()) -> bool {
        let head = self.own(Index::Head, end);
        let next = (head + 1) & self.mask();
        let has_room = next != self.get(Index::Tail);
        if has_room {
            (end.index, end.newest, end.tally.sent) = (next, end.newest + 1, end.tally.sent + 1);
            self.slots[head as usize].store(end.newest, Relaxed);
            self.set(Index::Head, next, between);
        }
        has_room
    }

    /// Says whether there was a message.
    fn receive(&self, end: &mut End, between: impl FnOnce()) -> bool {
        let tail = self.own(Index::Tail, end);
        let has_message = tail != self.get(Index::Head);
        if has_message {
            let message = self.slots[tail as usize].load(Relaxed);
            match message.checked_sub(end.newest + 1) {
                Some(skipped) => (end.newest, end.tally.skipped) = (message, end.tally.skipped + skipped),
                None => end.tally.repeated += 1,
            }
            end.index = (tail + 1) & self.mask();
            self.set(Index::Tail, end.index, between);
        }
        has_message
    }
}

pub fn sizes() -> impl Iterator<Item = u32> {
    (2..=limits::RING_SLOTS.ilog2()).map(|bits| 1 << bits)
}

/// Runs a writer and a reader for so long, on two cores if there are two.
pub fn run(size: u32, packing: Packing, time: Duration) -> Result<Tally> {
    if sizes().all(|known| known != size) {
        let most = limits::RING_SLOTS;
        return Err(Error::refused(format!(
            "a ring's size must be a power of two from 4 to {most}, not {size}"
        )));
    }
    let (ring, is_over) = (Ring::new(size, packing), AtomicBool::new(false));
    let cores = core_affinity::get_core_ids().unwrap_or_default();
    let work = |index: Index| {
        // Threads that take turns on one core all but never meet between a load and a store.
        cores.get(index as usize).into_iter().for_each(|&core| _ = core_affinity::set_for_current(core));
        let (mut end, backoff) = (End::default(), Backoff::new());
        while !is_over.load(Relaxed) {
            let went = match index {
                Index::Head => ring.send(&mut end, || ()),
                Index::Tail => ring.receive(&mut end, || ()),
            };
            if went { backoff.reset() } else { backoff.snooze() }
        }
        end.tally
    };
    std::thread::scope(|scope| {
        let threads = [Index::Head, Index::Tail]
            .map(|index| std::thread::Builder::new().spawn_scoped(scope, move || work(index)));
        std::thread::sleep(time);
        is_over.store(true, Relaxed);
        threads.into_iter().try_fold(Tally::default(), |mut sum, thread| {
            let thread = thread.map_err(|cause| Error::failed(format!("cannot start a thread: {cause}")))?;
            sum += thread.join().map_err(|_| Error::failed("a thread of the ring failed"))?;
            Ok(sum)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `slow` side is held between its load and its store while another thread takes a whole step.
    fn forced(packing: Packing, slow: Index) -> (u64, u64, u64) {
        let (ring, mut writer, mut reader) = (Ring::new(8, packing), End::default(), End::default());
        let elsewhere = |step: &mut (dyn FnMut() -> bool + Send)| {
            assert!(std::thread::scope(|scope| scope.spawn(step).join().unwrap()));
        };
        ring.send(&mut writer, || ());
        match slow {
            Index::Head => ring.send(&mut writer, || elsewhere(&mut || ring.receive(&mut reader, || ()))),
            Index::Tail => ring.receive(&mut reader, || elsewhere(&mut || ring.send(&mut writer, || ()))),
        };
        ring.send(&mut writer, || ());
        while ring.receive(&mut reader, || ()) {}
        (writer.tally.lost_updates + reader.tally.lost_updates, reader.tally.skipped, reader.tally.repeated)
    }

    #[test]
    fn a_store_to_one_bit_field_undoes_a_step_of_the_other() {
        assert_eq!(forced(Packing::OneWord, Index::Tail), (1, 1, 0));
        assert_eq!(forced(Packing::OneWord, Index::Head), (1, 0, 1));
        assert_eq!([Index::Head, Index::Tail].map(|slow| forced(Packing::WordEach, slow)), [(0, 0, 0); 2]);
    }

    #[test]
    fn with_a_word_each_nothing_is_lost_at_any_size() {
        let mut sum = Tally::default();
        while sum.sent < 10_000 {
            sizes().for_each(|size| sum += run(size, Packing::WordEach, Duration::from_millis(5)).unwrap());
        }
        assert_eq!(sum, Tally { sent: sum.sent, ..Tally::default() });
    }

    #[test]
    fn a_size_that_no_bit_field_wraps_at_is_refused() {
        for size in [0, 1, 2, 6, 2 * limits::RING_SLOTS] {
            assert!(
                run(size, Packing::OneWord, Duration::ZERO).unwrap_err().to_string().contains("power of two")
            );
        }
    }
}
