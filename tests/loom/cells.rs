//! What `src/runtime/checkpoint/cells.rs` is to the real build. loom fails a check when two accesses to a cell race.

use loom::cell::Cell;

pub struct Cells<T>(Vec<Cell<T>>);

// SAFETY: loom runs one thread at a time.
unsafe impl<T: Send + Sync> Sync for Cells<T> {}

impl<T: Copy> Cells<T> {
    pub fn new(records: Vec<T>) -> Self {
        Self(records.into_iter().map(Cell::new).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self) -> usize {
        0
    }

    pub unsafe fn read(&self, index: usize) -> T {
        self.0[index].get()
    }

    pub unsafe fn write(&self, index: usize, record: T) {
        self.0[index].set(record);
    }
}
