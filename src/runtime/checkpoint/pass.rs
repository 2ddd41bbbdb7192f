//! What every algorithm shares: the writer's pass over a checkpoint, and the rows that it reads.

use std::sync::Arc;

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

impl<T> Row<T> {
    pub fn of_records(name: &'static str, records: impl Iterator<Item = Option<T>>) -> Self {
        Self { name, slots: records.map(|record| record.map_or(Slot::Unused, Slot::Record)).collect() }
    }

    pub fn of_flags(name: &'static str, flags: impl Iterator<Item = bool>) -> Self {
        Self { name, slots: flags.map(Slot::Flag).collect() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot<T> {
    /// What it holds will never be read.
    Unused,
    Record(T),
    Flag(bool),
}

/// What the owner shares with a checkpoint, once that is gone. This also orders all that the
/// writer did before all that the owner does next.
pub(super) fn reclaim<S>(shared: &mut Arc<S>) -> &mut S {
    Arc::get_mut(shared).expect("a checkpoint begins only when the one before has been dropped")
}
