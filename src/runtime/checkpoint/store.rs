//! What the five algorithms have in common: an owner's half that takes updates, and a writer's half
//! that gives out one checkpoint. No thread is started here, so the halves can be stepped in turn.

use super::copy_on_update::CopyOnUpdate;
use super::naive::Naive;
use super::pass::{Checkpoint, Row};
use super::ping_pong::PingPong;
use super::zigzag::Zigzag;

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
