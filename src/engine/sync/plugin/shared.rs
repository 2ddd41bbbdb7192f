//! Containers for what a plug-in's threads share, which behave alike on real and on simulated cores.

use crate::engine::config::Work;
use crate::runtime::primitives::{Cores, SpinLock};
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

#[derive(Debug, Default)]
#[repr(align(64))]
struct Line<T>(T);

/// An array in which each item has cache lines of its own.
///
/// Keep atomics in one of these or in the strategy itself. In a `Vec`, the allocator would decide which of them share a
/// cache line, and simulated figures would differ from run to run.
#[derive(Debug)]
pub struct Table<T>(Box<[Line<T>]>);

impl<T: Default> Table<T> {
    /// So many items, each at its default.
    pub fn new(count: usize) -> Self {
        Self((0..count).map(|_| Line::default()).collect())
    }
}

impl<T> Table<T> {
    /// The items, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        self.0.iter().map(|line| &line.0)
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.0[index].0
    }
}

impl<T> IndexMut<usize> for Table<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.0[index].0
    }
}

/// A spin lock round a strategy's own data, for brief use. The standard library's would hang simulated cores.
///
/// Time spent waiting for it counts as synchronisation. To wait for another action, use [`Action::wait`](super::Action::wait).
#[derive(Default)]
pub struct Mutex<T> {
    lock: SpinLock,
    value: UnsafeCell<T>,
}

// SAFETY: the lock lets one thread at a time reach the value.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    /// Waits until it is free. A panic does not poison it.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        if self.lock.try_lock(Cores::ANY, 0).is_err() {
            self.lock.lock(0, || ());
        }
        MutexGuard(self, PhantomData)
    }
}

/// Dropping it unlocks its [`Mutex`].
pub struct MutexGuard<'a, T>(&'a Mutex<T>, PhantomData<&'a mut T>);

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard holds the lock. Its marker makes it `Sync` only if `T` is.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard holds the lock, and is borrowed exclusively.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for MutexGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.lock.unlock(Cores::ANY);
    }
}

/// Charges a simulated core for so many steps of a few instructions on data of the strategy's own.
///
/// The simulator sees atomics, locks and scans by itself, and prices a little bookkeeping with each. Call this for longer
/// loops, such as one that compares two logs. On real threads it does nothing.
#[inline]
pub fn charge(steps: usize) {
    crate::engine::world::charge(Work::Step, steps);
}
