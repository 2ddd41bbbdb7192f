//! What the five algorithms have in common: an owner's half that takes updates, and a writer's half
//! that gives out one checkpoint. No thread is started here, so the halves can be stepped in turn.

use super::copy_on_update::CopyOnUpdate;
use super::naive::Naive;
use super::ping_pong::PingPong;
use super::zigzag::Zigzag;
use std::sync::Arc;

/// How a checkpoint is kept apart from the updates that follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// Copies every record as a checkpoint begins. Updates cost nothing extra, and the pause grows with the array.
    Naive,
    /// Writes what changed. An update to a record that is still to be written first keeps its old value,
    /// or waits while the writer copies that one record.
    CopyOnUpdate,
    /// Wait-free. Two copies of each record, and two bits that say which to read and which to write.
    /// The pause flips the bits, and every record is written.
    Zigzag,
    /// Wait-free. Updates also go to one of two buffers, and the pause swaps them. Writes what changed,
    /// and takes three copies' memory.
    PingPong,
    /// As `CopyOnUpdate`, with one more flag for each 100 records, so that the writer skips clean blocks.
    DirtyBlocks,
}

impl Algorithm {
    /// Every algorithm.
    pub const ALL: &'static [Self] =
        &[Self::Naive, Self::CopyOnUpdate, Self::Zigzag, Self::PingPong, Self::DirtyBlocks];
}

/// The writer's half of an algorithm.
pub(super) trait Pass<T>: Send {
    /// The next record. It is called once for each that the checkpoint holds.
    fn take(&mut self) -> (usize, T);
    fn flags_read(&self) -> usize;
}

/// Records as they were when a checkpoint began, each with its index, in ascending order.
pub struct Checkpoint<T> {
    pass: Box<dyn Pass<T>>,
    left: usize,
    is_full: bool,
}

impl<T> Checkpoint<T> {
    pub(super) fn new(pass: impl Pass<T> + 'static, records: usize, is_full: bool) -> Self {
        Self { pass: Box::new(pass), left: records, is_full }
    }

    /// Whether it stands alone. If not, it holds what changed since the checkpoint before.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// How many flags the writer has looked at so far.
    pub fn flags_read(&self) -> usize {
        self.pass.flags_read()
    }
}

impl<T> Iterator for Checkpoint<T> {
    type Item = (usize, T);

    fn next(&mut self) -> Option<(usize, T)> {
        self.left = self.left.checked_sub(1)?;
        Some(self.pass.take())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<T> ExactSizeIterator for Checkpoint<T> {}

/// Taking a record is what clears its flag, and the flags must be clear when they are used again.
impl<T> Drop for Checkpoint<T> {
    fn drop(&mut self) {
        self.for_each(drop);
    }
}

impl<T> std::fmt::Debug for Checkpoint<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Checkpoint");
        fields.field("left", &self.left).field("is_full", &self.is_full).finish_non_exhaustive()
    }
}

/// One of an algorithm's arrays, for those who explain it.
pub struct Row<T> {
    pub name: &'static str,
    pub slots: Vec<Slot<T>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot<T> {
    /// What it holds will never be read.
    Unused,
    Record(T),
    Flag(bool),
}

impl<T> Row<T> {
    pub fn of_records(name: &'static str, records: impl Iterator<Item = Option<T>>) -> Self {
        Self { name, slots: records.map(|record| record.map_or(Slot::Unused, Slot::Record)).collect() }
    }

    pub fn of_flags(name: &'static str, flags: impl Iterator<Item = bool>) -> Self {
        Self { name, slots: flags.map(Slot::Flag).collect() }
    }
}

/// What the owner shares with a checkpoint, once that is gone. This also orders all that the
/// writer did before all that the owner does next.
pub(super) fn reclaim<S>(shared: &mut Arc<S>) -> &mut S {
    Arc::get_mut(shared).expect("a checkpoint begins only when the one before has been dropped")
}

/// The owner's half. It starts with nothing dirty.
pub enum Store<T> {
    Naive(Naive<T>),
    CopyOnUpdate(CopyOnUpdate<T>),
    Zigzag(Zigzag<T>),
    PingPong(PingPong<T>),
}

/// A `match` and not a trait object, so that an update is inlined into its caller's loop.
macro_rules! each {
    ($store:expr, $inner:ident => $call:expr) => {
        match $store {
            Store::Naive($inner) => $call,
            Store::CopyOnUpdate($inner) => $call,
            Store::Zigzag($inner) => $call,
            Store::PingPong($inner) => $call,
        }
    };
}

impl<T: Copy + Send + Sync + 'static> Store<T> {
    pub fn new(algorithm: Algorithm, records: Vec<T>) -> Self {
        match algorithm {
            Algorithm::Naive => Self::Naive(Naive::new(records)),
            Algorithm::CopyOnUpdate => Self::CopyOnUpdate(CopyOnUpdate::new(records, false)),
            Algorithm::Zigzag => Self::Zigzag(Zigzag::new(records)),
            Algorithm::PingPong => Self::PingPong(PingPong::new(records)),
            Algorithm::DirtyBlocks => Self::CopyOnUpdate(CopyOnUpdate::new(records, true)),
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        each!(self, store => store.get(index))
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, record: T) {
        each!(self, store => store.set(index, record));
    }

    pub fn is_dirty(&self, index: usize) -> bool {
        each!(self, store => store.is_dirty(index))
    }

    /// The checkpoint before must have been dropped.
    pub fn begin(&mut self, must_be_full: bool) -> Checkpoint<T> {
        each!(self, store => store.begin(must_be_full))
    }

    pub fn bytes(&self) -> usize {
        each!(self, store => store.bytes())
    }

    pub fn rows(&self) -> Vec<Row<T>> {
        each!(self, store => store.rows())
    }
}
