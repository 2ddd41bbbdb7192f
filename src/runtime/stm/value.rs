//! Any value as one word: a number's own bytes, and for anything else a pointer to a box.

use std::any::TypeId;

/// What a [`Shared`](super::Shared) can hold. Every type with these bounds has it.
pub trait Value: Clone + Send + Sync + 'static {}

impl<T: Clone + Send + Sync + 'static> Value for T {}

/// Drops the value behind a word.
pub(super) type Free = unsafe fn(u64);

/// Size alone will not do: a small type may have padding, a pointer or a cell in it, none of which survives being copied as a
/// number. The compiler works this out for each `T`.
#[inline(always)]
fn is_inline<T: 'static>() -> bool {
    macro_rules! is_any_of {
        ($($plain:ty),+) => { $(TypeId::of::<T>() == TypeId::of::<$plain>())||+ };
    }
    is_any_of!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64, bool, char, ())
}

/// `None` if a word of `T` owns nothing.
#[inline(always)]
pub(super) fn free_of<T: 'static>() -> Option<Free> {
    /// # Safety
    /// [`pack`] made `word` from a boxed `T`, and it is not used again.
    unsafe fn free<T>(word: u64) {
        // SAFETY: as the caller has promised.
        drop(unsafe { Box::<T>::from_raw(std::ptr::with_exposed_provenance_mut(word as usize)) });
    }
    if is_inline::<T>() { None } else { Some(free::<T>) }
}

#[inline(always)]
pub(super) fn pack<T: 'static>(value: T) -> u64 {
    if is_inline::<T>() {
        let mut word = 0_u64;
        // SAFETY: a `T` is no larger than a word and no more strictly aligned, and it has no padding.
        unsafe { std::ptr::from_mut(&mut word).cast::<T>().write(value) };
        word
    } else {
        Box::into_raw(Box::new(value)).expose_provenance() as u64
    }
}

/// Lends the value behind `word` to `look`.
///
/// # Safety
/// [`pack`] made `word` from a `T`, and it is not freed during the call.
#[inline(always)]
pub(super) unsafe fn lend<T: 'static, R>(word: u64, look: impl FnOnce(&T) -> R) -> R {
    if is_inline::<T>() {
        // SAFETY: the word begins with the bytes of a `T`, which is plain.
        look(unsafe { &*std::ptr::from_ref(&word).cast::<T>() })
    } else {
        // SAFETY: the box is alive, and nothing changes a value once it is packed.
        look(unsafe { &*std::ptr::with_exposed_provenance(word as usize) })
    }
}

/// A word that owns its box, whatever its type.
pub(super) struct Garbage(u64, Free);

impl Garbage {
    /// # Safety
    /// `free` is right for `word`, which nothing else will free. Its value can be dropped on any thread, and nobody will be
    /// reading it when this is dropped.
    #[inline(always)]
    pub unsafe fn new(word: u64, free: Free) -> Self {
        Self(word, free)
    }
}

impl Drop for Garbage {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: as `new`'s caller has promised.
        unsafe { self.1(self.0) }
    }
}
