//! Naive Snapshot: the owner stops to copy everything, and the writer has the copy to itself.

use super::pass::{Checkpoint, Pass, Row, reclaim};
use std::sync::Arc;

pub struct Naive<T> {
    live: Vec<T>,
    shadow: Arc<Vec<T>>,
}

impl<T: Copy + Send + Sync + 'static> Naive<T> {
    pub fn new(live: Vec<T>) -> Self {
        Self { shadow: Arc::new(live.clone()), live }
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.live[index]
    }

    #[inline]
    pub fn set(&mut self, index: usize, record: T) {
        self.live[index] = record;
    }

    /// Without flags, any record may have changed.
    pub fn is_dirty(&self, _index: usize) -> bool {
        true
    }

    pub fn begin(&mut self, _must_be_full: bool) -> Checkpoint<T> {
        reclaim(&mut self.shadow).copy_from_slice(&self.live);
        Checkpoint::new(Reader { shadow: self.shadow.clone(), next: 0 }, self.live.len(), true)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.live[..]) + size_of_val(&self.shadow[..])
    }

    pub fn rows(&self) -> Vec<Row<T>> {
        let is_read = Arc::strong_count(&self.shadow) > 1;
        vec![
            Row::of_records("state", self.live.iter().copied().map(Some)),
            Row::of_records("shadow", self.shadow.iter().map(|&record| is_read.then_some(record))),
        ]
    }
}

struct Reader<T> {
    shadow: Arc<Vec<T>>,
    next: usize,
}

impl<T: Copy + Send + Sync> Pass<T> for Reader<T> {
    fn take(&mut self) -> (usize, T) {
        self.next += 1;
        (self.next - 1, self.shadow[self.next - 1])
    }

    fn flags_read(&self) -> usize {
        0
    }
}
