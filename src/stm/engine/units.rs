//! Ownership records and reader marks.
//!
//! Both are dense, so that reading a run of units costs one store and one fence for all of them.
//! Each unit still has its own word and its own bit, and conflicts are found unit by unit.

use super::super::primitives::{AtomicU32, AtomicU64, Ordering};
use std::ops::Range;
use std::sync::OnceLock;

/// A unit's ownership record: bit 63 shuts out readers, bits 56 to 62 hold the owning thread plus
/// one, and the rest is the version. With the lock above the version, one comparison with `Tl2`'s
/// clock finds both a unit that is locked and one that is too new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Record(pub u64);

impl Record {
    const SEALED: u64 = 1 << 63;
    const OWNER_SHIFT: u32 = 56;

    #[inline]
    pub fn owner(self) -> Option<usize> {
        (((self.0 & !Self::SEALED) >> Self::OWNER_SHIFT) as usize).checked_sub(1)
    }

    #[inline]
    pub fn is_sealed(self) -> bool {
        self.0 & Self::SEALED != 0
    }

    /// The thread that shuts `reader` out, if any does.
    #[inline]
    pub fn sealed_against(self, reader: usize) -> Option<usize> {
        self.owner().filter(|&owner| self.is_sealed() && owner != reader)
    }

    #[inline]
    pub fn version(self) -> u64 {
        self.0 & ((1 << Self::OWNER_SHIFT) - 1)
    }

    #[inline]
    pub fn owned_by(self, thread: usize, sealed: bool) -> Self {
        Self(
            self.version() | (thread as u64 + 1) << Self::OWNER_SHIFT | if sealed { Self::SEALED } else { 0 },
        )
    }
}

/// Words in a cache line.
const LINE: usize = 8;

pub struct Units {
    records: Box<[AtomicU64]>,
    /// For each 64 units, one word of marks per thread, written by that thread alone. A writer thus
    /// finds all readers in one cache line, which only threads that read nearby ever touch.
    marks: Box<[AtomicU64]>,
    marks_per_group: usize,
    /// The label of each unit's last writer, plus one. Kept only for those who watch.
    last_writers: OnceLock<Box<[AtomicU32]>>,
}

impl Units {
    pub fn new(count: usize, readers: usize) -> Self {
        let zeros = |count| (0..count).map(|_| AtomicU64::new(0)).collect();
        let marks_per_group = if count > 64 { readers.next_multiple_of(LINE) } else { readers };
        Self {
            records: zeros(count),
            marks: zeros(count.div_ceil(64) * marks_per_group),
            marks_per_group,
            last_writers: OnceLock::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    /// `Acquire`, so that a reader who finds a unit released also finds what was written under it.
    #[inline]
    pub fn get(&self, unit: usize) -> Record {
        Record(self.records[unit].load(Ordering::Acquire))
    }

    /// Every bit that is set in any of the records.
    #[inline]
    pub fn union(&self, units: Range<usize>) -> Record {
        Record(self.records[units].iter().fold(0, |union, record| union | record.load(Ordering::Acquire)))
    }

    /// Whether none of the units is locked or newer than `time`.
    #[inline]
    pub fn are_settled_by(&self, time: u64, units: Range<usize>) -> bool {
        let signs = self.records[units].iter().fold(0, |signs, record| {
            let record = record.load(Ordering::Acquire);
            signs | record | time.wrapping_sub(record)
        });
        signs >> 63 == 0
    }

    /// Versions only grow, so the sum changes if any of them does.
    pub fn version_sum(&self, units: Range<usize>) -> u64 {
        units.fold(0, |sum, unit| sum.wrapping_add(self.get(unit).version()))
    }

    #[inline]
    pub fn try_replace(&self, unit: usize, old: Record, new: Record) -> bool {
        self.records[unit].compare_exchange(old.0, new.0, Ordering::SeqCst, Ordering::Relaxed).is_ok()
    }

    /// For the owner alone. `Release` publishes what it wrote under the unit.
    #[inline]
    pub fn set(&self, unit: usize, record: Record) {
        self.records[unit].store(record.0, Ordering::Release);
    }

    /// Marks `units` as read by `thread`, and logs each word that changed with its old value.
    /// `Release` for the same reason as in [`Self::restore_marks`], which this may follow.
    #[inline]
    pub fn mark(&self, thread: usize, units: Range<usize>, undo: &mut Vec<(usize, u64)>) {
        let (mut group, last) = (units.start / 64, units.end - 1);
        let mut bits = u64::MAX << (units.start % 64);
        loop {
            if group == last / 64 {
                bits &= u64::MAX >> (63 - last % 64);
            }
            let index = group * self.marks_per_group + thread;
            let old = self.marks[index].load(Ordering::Relaxed);
            if old | bits != old {
                self.marks[index].store(old | bits, Ordering::Release);
                undo.push((index, old));
            }
            if group == last / 64 {
                return;
            }
            (group, bits) = (group + 1, u64::MAX);
        }
    }

    /// Takes back all but the first `keep` changes. `Release`: a writer that finds a mark gone may
    /// write at once, so the reader's loads, and its own write-back, must come before.
    #[inline]
    pub fn restore_marks(&self, undo: &mut Vec<(usize, u64)>, keep: usize) {
        for &(index, old) in undo[keep..].iter().rev() {
            self.marks[index].store(old, Ordering::Release);
        }
        undo.truncate(keep);
    }

    #[inline]
    pub fn is_marked(&self, unit: usize, thread: usize) -> bool {
        self.marks[unit / 64 * self.marks_per_group + thread].load(Ordering::SeqCst) >> (unit % 64) & 1 == 1
    }

    pub fn note_writer(&self, unit: usize, label: u32) {
        let writers =
            self.last_writers.get_or_init(|| (0..self.count()).map(|_| AtomicU32::new(0)).collect());
        writers[unit].store(label + 1, Ordering::Relaxed);
    }

    pub fn last_writer(&self, unit: usize) -> Option<u32> {
        self.last_writers.get()?[unit].load(Ordering::Relaxed).checked_sub(1)
    }
}
