//! Locking past poison. A thread's panic is reported by whoever owns that thread, so a poisoned lock
//! says nothing new, and panicking again would only bury the first message.

use std::any::Any;
use std::sync::{LockResult, Mutex, MutexGuard, PoisonError};

#[inline]
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    past_poison(mutex.lock())
}

/// For a `RwLock`, a `Condvar`, or a lock that is being taken apart.
#[inline]
pub fn past_poison<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// The message of a panic that was caught. Pass what is in the box: `&*panic`.
pub fn panic_cause(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref().copied()).unwrap_or("no cause was given")
}
