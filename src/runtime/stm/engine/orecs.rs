//! Ownership records and reader marks.
//!
//! Both are dense, so that reading a run of orecs costs one store and one fence for all of them.
//! Each orec still has its own word and its own bit, and conflicts are found orec by orec.

use crate::runtime::primitives::native::AtomicU32;
use crate::runtime::primitives::{AtomicU64, Cores, Line, Ordering};
use std::ops::Range;
use std::sync::OnceLock;

/// An orec's ownership record: bit 63 shuts out readers, bits 56 to 62 hold the owning thread plus
/// one, and the rest is the version. With the lock above the version, one comparison with `Tl2`'s
/// clock finds both an orec that is locked and one that is too new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Record(pub u64);

impl Record {
    const EXCLUSIVE: u64 = 1 << 63;
    const OWNER_SHIFT: u32 = 56;

    #[inline(always)]
    pub fn owner(self) -> Option<usize> {
        (((self.0 & !Self::EXCLUSIVE) >> Self::OWNER_SHIFT) as usize).checked_sub(1)
    }

    #[inline(always)]
    pub fn is_exclusive(self) -> bool {
        self.0 & Self::EXCLUSIVE != 0
    }

    /// The thread that shuts `reader` out, if any does.
    #[inline(always)]
    pub fn exclusive_against(self, reader: usize) -> Option<usize> {
        self.owner().filter(|&owner| self.is_exclusive() && owner != reader)
    }

    #[inline(always)]
    pub fn version(self) -> u64 {
        self.0 & ((1 << Self::OWNER_SHIFT) - 1)
    }

    #[inline(always)]
    pub fn owned_by(self, thread: usize, exclusive: bool) -> Self {
        Self(
            self.version()
                | (thread as u64 + 1) << Self::OWNER_SHIFT
                | if exclusive { Self::EXCLUSIVE } else { 0 },
        )
    }
}

pub struct OwnershipRecords {
    records: Box<[Line]>,
    count: usize,
    /// A bit for each orec and thread. Each thread has lines of its own, which only it writes, so readers of the
    /// same data do not disturb each other.
    marks: Box<[Line]>,
    mark_words_per_thread: usize,
    /// The label of each orec's last writer, plus one. Kept only for those who watch.
    last_writers: OnceLock<Box<[AtomicU32]>>,
}

impl OwnershipRecords {
    pub fn new(count: usize, readers: usize) -> Self {
        let zeros = |words: usize| (0..words.div_ceil(Line::WORDS)).map(|_| Line::default()).collect();
        let mark_words_per_thread = count.div_ceil(64).next_multiple_of(Line::WORDS);
        Self {
            records: zeros(count),
            count,
            marks: zeros(readers * mark_words_per_thread),
            mark_words_per_thread,
            last_writers: OnceLock::new(),
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn record(&self, orec: usize) -> &AtomicU64 {
        &self.records[orec / Line::WORDS].0[orec % Line::WORDS]
    }

    #[inline(always)]
    fn mark_word(&self, index: usize) -> &AtomicU64 {
        &self.marks[index / Line::WORDS].0[index % Line::WORDS]
    }

    #[inline(always)]
    pub fn on(&self, cores: Cores) -> Orecs<'_> {
        Orecs { table: self, cores }
    }

    pub fn note_writer(&self, orec: usize, label: u32) {
        let writers =
            self.last_writers.get_or_init(|| (0..self.count()).map(|_| AtomicU32::new(0)).collect());
        writers[orec].store(label + 1, Ordering::Relaxed);
    }

    pub fn last_writer(&self, orec: usize) -> Option<u32> {
        self.last_writers.get()?[orec].load(Ordering::Relaxed).checked_sub(1)
    }
}

/// The records, for code that says what it runs on.
#[derive(Clone, Copy)]
pub struct Orecs<'a> {
    table: &'a OwnershipRecords,
    cores: Cores,
}

impl Orecs<'_> {
    /// `Acquire`, so that a reader who finds an orec released also finds what was written under it.
    #[inline(always)]
    pub fn get(self, orec: usize) -> Record {
        Record(self.table.record(orec).on(self.cores).load(Ordering::Acquire))
    }

    /// False if none of the orecs is locked exclusively. It may be true though none is.
    #[inline(always)]
    pub fn may_be_exclusive(self, orecs: Range<usize>) -> bool {
        self.any_top_bit(orecs, |record| record)
    }

    /// Whether none of the orecs is locked or newer than `time`.
    #[inline(always)]
    pub fn are_settled_by(self, time: u64, orecs: Range<usize>) -> bool {
        !self.any_top_bit(orecs.clone(), |record| record | time.wrapping_sub(record))
            || self.are_exactly_settled_by(time, orecs)
    }

    #[cold]
    fn are_exactly_settled_by(self, time: u64, mut orecs: Range<usize>) -> bool {
        orecs.all(|orec| self.get(orec).0 <= time)
    }

    /// Several orecs are looked at in whole cache lines, and so with a few of their neighbours.
    #[inline(always)]
    fn any_top_bit(self, orecs: Range<usize>, of: impl Fn(u64) -> u64) -> bool {
        let bits = if orecs.end - orecs.start == 1 {
            of(self.get(orecs.start).0)
        } else {
            Line::or_all(
                self.cores,
                &self.table.records[orecs.start / Line::WORDS..orecs.end.div_ceil(Line::WORDS)],
                of,
            )
        };
        bits >> 63 == 1
    }

    /// Versions only grow, so the sum changes if any of them does.
    pub fn version_sum(self, orecs: Range<usize>) -> u64 {
        orecs.fold(0, |sum, orec| sum.wrapping_add(self.get(orec).version()))
    }

    #[inline(always)]
    pub fn try_replace(self, orec: usize, old: Record, new: Record) -> bool {
        self.table
            .record(orec)
            .on(self.cores)
            .compare_exchange(old.0, new.0, Ordering::SeqCst, Ordering::Relaxed)
            .is_ok()
    }

    /// For the owner alone. `Release` publishes what it wrote under the orec.
    #[inline(always)]
    pub fn set(self, orec: usize, record: Record) {
        self.table.record(orec).on(self.cores).store(record.0, Ordering::Release);
    }

    /// Marks `orecs` as read by `thread`, and logs each word that changed with its old value.
    /// `Release` for the same reason as in [`Self::restore_marks`], which this may follow.
    #[inline(always)]
    pub fn mark(self, thread: usize, orecs: Range<usize>, undo: &mut Vec<(usize, u64)>) {
        let (mut group, last) = (orecs.start / 64, orecs.end - 1);
        let mut bits = u64::MAX << (orecs.start % 64);
        loop {
            if group == last / 64 {
                bits &= u64::MAX >> (63 - last % 64);
            }
            let index = thread * self.table.mark_words_per_thread + group;
            let old = self.table.mark_word(index).on(self.cores).load(Ordering::Relaxed);
            if old | bits != old {
                self.table.mark_word(index).on(self.cores).store(old | bits, Ordering::Release);
                undo.push((index, old));
            }
            if group == last / 64 {
                return;
            }
            (group, bits) = (group + 1, u64::MAX);
        }
    }

    /// The orecs that a word of marks has gained since it was `old`.
    pub fn marked_since(self, index: usize, old: u64) -> impl Iterator<Item = usize> {
        let bits = self.table.mark_word(index).on(self.cores).load(Ordering::Relaxed) & !old;
        let first = index % self.table.mark_words_per_thread * 64;
        (0..64).filter(move |bit| bits >> bit & 1 == 1).map(move |bit| first + bit)
    }

    /// Takes back all but the first `keep` changes. `Release`: a writer that finds a mark gone may
    /// write at once, so the reader's loads, and its own write-back, must come before.
    #[inline(always)]
    pub fn restore_marks(self, undo: &mut Vec<(usize, u64)>, keep: usize) {
        for &(index, old) in undo[keep..].iter().rev() {
            self.table.mark_word(index).on(self.cores).store(old, Ordering::Release);
        }
        undo.truncate(keep);
    }

    #[inline(always)]
    pub fn is_marked(self, orec: usize, thread: usize) -> bool {
        self.table
            .mark_word(thread * self.table.mark_words_per_thread + orec / 64)
            .on(self.cores)
            .load(Ordering::SeqCst)
            >> (orec % 64)
            & 1
            == 1
    }
}
