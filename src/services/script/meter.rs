//! How much memory a thread has taken. Rhai limits each value, but not how many a script holds
//! in variables, arguments and half-evaluated expressions. Only the allocator sees them all.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// Bytes allocated less bytes freed. It has no destructor, so the allocator may use it at any time.
    static TAKEN: Cell<isize> = const { Cell::new(0) };
}

/// The system's allocator, with a count for each thread. No two threads write the same word.
pub struct MeteredAllocator;

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: MeteredAllocator = MeteredAllocator;

#[inline]
fn count(bytes: isize) {
    TAKEN.set(TAKEN.get().wrapping_add(bytes));
}

// SAFETY: every call goes to `System` unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for MeteredAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, size) }
    }
}

/// A reading of this thread's count.
#[derive(Clone, Copy)]
pub struct Meter(isize);

impl Meter {
    pub fn start() -> Self {
        Self(TAKEN.get())
    }

    /// Leaves out what has been taken or freed since `pause` was started.
    pub fn without(self, pause: Self) -> Self {
        Self(self.0.wrapping_add(TAKEN.get().wrapping_sub(pause.0)))
    }

    /// The bytes that this thread has taken since the start, and still holds.
    pub fn growth(self) -> usize {
        TAKEN.get().wrapping_sub(self.0).max(0) as usize
    }
}
