//! An array that two threads use at once, each keeping to the records that an algorithm gives it.

use std::cell::UnsafeCell;

pub struct Cells<T>(Box<[UnsafeCell<T>]>);

// SAFETY: the only ways in are `read` and `write`, whose callers rule out races. Records are copied
// from one thread to another, hence `Send`, and two may read one at once, hence `Sync`.
unsafe impl<T: Send + Sync> Sync for Cells<T> {}

impl<T: Copy> Cells<T> {
    pub fn new(records: Vec<T>) -> Self {
        Self(records.into_iter().map(UnsafeCell::new).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// # Safety
    /// Every write to this record happens before or after this call.
    #[inline]
    pub unsafe fn read(&self, index: usize) -> T {
        // SAFETY: the cell holds a record, and the caller rules out a write meanwhile.
        unsafe { *self.0[index].get() }
    }

    /// # Safety
    /// Every other read and write of this record happens before or after this call.
    #[inline]
    pub unsafe fn write(&self, index: usize, record: T) {
        // SAFETY: no reference into a cell is ever given out, and the caller rules out other access.
        unsafe { *self.0[index].get() = record }
    }
}
