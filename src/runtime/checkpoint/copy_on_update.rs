//! Copy-on-Update, and Space Tyrant's dirty flags with dirty blocks, which differ only in the scan.
//!
//! The writer reads the live records. That alone would mix old values with new, so an update to a
//! record that the writer is still owed first moves the *old* value to the shadow. There are two
//! sets of flags: updates mark one while the writer clears the other, and a checkpoint swaps them.

use super::cells::Cells;
use super::pass::{Checkpoint, Pass, Row, reclaim};
use crate::runtime::primitives::Backoff;
use crate::runtime::primitives::native::{AtomicBool, AtomicU8};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Records under one block flag, as in Space Tyrant.
const BLOCK: usize = 100;

// A flag in the owner's set is CLEAN or DIRTY. In the writer's set it goes from DIRTY to CLEAN,
// through READING if the writer comes first and through KEPT if an update does.
const CLEAN: u8 = 0;
const DIRTY: u8 = 1;
/// The writer is copying the live record, and an update must wait.
const READING: u8 = 2;
/// The old value is in the shadow, and the live record is the owner's again.
const KEPT: u8 = 3;

pub struct CopyOnUpdate<T> {
    shared: Arc<Shared<T>>,
    dirty_count: usize,
}

struct Shared<T> {
    live: Cells<T>,
    shadow: Cells<T>,
    /// Only the owner touches these, so they are `Relaxed`.
    marking: Flags,
    owed: Flags,
}

struct Flags {
    records: Vec<AtomicU8>,
    /// Empty without dirty blocks. They guard no data, and one thread uses a set of them at a time.
    blocks: Vec<AtomicBool>,
}

impl Flags {
    fn new(records: usize, has_blocks: bool) -> Self {
        let blocks = if has_blocks { records.div_ceil(BLOCK) } else { 0 };
        Self {
            records: (0..records).map(|_| AtomicU8::new(CLEAN)).collect(),
            blocks: (0..blocks).map(|_| AtomicBool::new(false)).collect(),
        }
    }

    fn rows<T>(&self, [records, blocks]: [&'static str; 2]) -> impl Iterator<Item = Row<T>> {
        let rows = [
            Row::of_flags(records, self.records.iter().map(|flag| flag.load(Relaxed) != CLEAN)),
            Row::of_flags(blocks, self.blocks.iter().map(|flag| flag.load(Relaxed))),
        ];
        rows.into_iter().filter(|row| !row.slots.is_empty())
    }
}

impl<T: Copy + Send + Sync + 'static> CopyOnUpdate<T> {
    pub fn new(records: Vec<T>, has_blocks: bool) -> Self {
        let [marking, owed] = [(); 2].map(|()| Flags::new(records.len(), has_blocks));
        let (shadow, live) = (Cells::new(records.clone()), Cells::new(records));
        Self { shared: Arc::new(Shared { live, shadow, marking, owed }), dirty_count: 0 }
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        // SAFETY: only `set` writes, and it cannot run while `self` is borrowed.
        unsafe { self.shared.live.read(index) }
    }

    #[inline]
    pub fn set(&mut self, index: usize, record: T) {
        // `Acquire` pairs with the writer's release of CLEAN, so its read is over before our write.
        if matches!(self.shared.owed.records[index].load(Acquire), DIRTY | READING) {
            self.keep_old_value(index);
        }
        let Shared { live, marking, .. } = &*self.shared;
        // SAFETY: `&mut self` shuts out the owner's reads. The flag is CLEAN or KEPT, and the writer
        // reads a live record only by moving its flag from DIRTY, to which only `begin` sets it back.
        unsafe { live.write(index, record) };
        self.dirty_count += usize::from(marking.records[index].load(Relaxed) == CLEAN);
        marking.records[index].store(DIRTY, Relaxed);
        if let Some(block) = marking.blocks.get(index / BLOCK) {
            block.store(true, Relaxed);
        }
    }

    /// Leaves the flag CLEAN or KEPT.
    #[cold]
    fn keep_old_value(&mut self, index: usize) {
        let flag = &self.shared.owed.records[index];
        // SAFETY: the writer reads the shadow only after it sees KEPT, which is not set yet.
        unsafe { self.shared.shadow.write(index, self.get(index)) };
        // `Release` publishes the shadow. On failure, the loads below order our write after the writer's read.
        if flag.compare_exchange(DIRTY, KEPT, Release, Relaxed).is_err() {
            let mut backoff = Backoff::default();
            while flag.load(Acquire) == READING {
                backoff.snooze();
            }
        }
    }

    pub fn is_dirty(&self, index: usize) -> bool {
        self.shared.marking.records[index].load(Relaxed) == DIRTY
    }

    pub fn begin(&mut self, must_be_full: bool) -> Checkpoint<T> {
        let Shared { marking, owed, .. } = reclaim(&mut self.shared);
        if must_be_full {
            marking.records.fill_with(|| AtomicU8::new(DIRTY));
            marking.blocks.fill_with(|| AtomicBool::new(true));
            self.dirty_count = marking.records.len();
        }
        std::mem::swap(marking, owed);
        let reader = Reader { shared: self.shared.clone(), next: 0, flags_read: 0 };
        Checkpoint::new(reader, std::mem::take(&mut self.dirty_count), must_be_full)
    }

    pub fn bytes(&self) -> usize {
        let Shared { live, owed, .. } = &*self.shared;
        2 * (live.bytes() + owed.records.len() + owed.blocks.len())
    }

    pub fn rows(&self) -> Vec<Row<T>> {
        let Shared { live, shadow, marking, owed } = &*self.shared;
        let kept = |index: usize| {
            // SAFETY: only `set` writes the shadow, and it cannot run while `self` is borrowed.
            (owed.records[index].load(Relaxed) == KEPT).then(|| unsafe { shadow.read(index) })
        };
        let mut rows = vec![
            Row::of_records("state", (0..live.len()).map(|index| Some(self.get(index)))),
            Row::of_records("shadow", (0..live.len()).map(kept)),
        ];
        rows.extend(marking.rows(["dirty", "dirty block"]).chain(owed.rows(["to write", "block to scan"])));
        rows
    }
}

struct Reader<T> {
    shared: Arc<Shared<T>>,
    next: usize,
    flags_read: usize,
}

impl<T: Copy + Send + Sync> Reader<T> {
    /// Only this thread makes a flag CLEAN, so a `Relaxed` look tells whether a record is owed.
    fn next_owed(&mut self) -> usize {
        let Flags { records, blocks } = &self.shared.owed;
        loop {
            let index = self.next;
            if !blocks.is_empty() && index.is_multiple_of(BLOCK) {
                self.flags_read += 1;
                if !blocks[index / BLOCK].load(Relaxed) {
                    self.next += BLOCK;
                    continue;
                }
                blocks[index / BLOCK].store(false, Relaxed);
            }
            (self.next, self.flags_read) = (index + 1, self.flags_read + 1);
            if records[index].load(Relaxed) != CLEAN {
                return index;
            }
        }
    }
}

impl<T: Copy + Send + Sync> Pass<T> for Reader<T> {
    fn take(&mut self) -> (usize, T) {
        let index = self.next_owed();
        let Shared { live, shadow, owed, .. } = &*self.shared;
        // `Acquire` on failure pairs with the owner's release of KEPT.
        let record = match owed.records[index].compare_exchange(DIRTY, READING, Acquire, Acquire) {
            // SAFETY: the flag was DIRTY, so the record has not been written since this reader was
            // made, and while it is READING an update waits.
            Ok(_) => unsafe { live.read(index) },
            // SAFETY: the flag is KEPT, so the shadow was written, and is not again in this checkpoint.
            Err(_) => unsafe { shadow.read(index) },
        };
        owed.records[index].store(CLEAN, Release);
        (index, record)
    }

    fn flags_read(&self) -> usize {
        self.flags_read
    }
}
