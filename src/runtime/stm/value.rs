//! Any value as one word: the value's own bytes if they fit, and otherwise a pointer to a box.

use std::mem::{ManuallyDrop, MaybeUninit};

/// What a [`Shared`](super::Shared) can hold. Every type with these bounds has it.
pub trait Value: Clone + Send + Sync + 'static {}

impl<T: Clone + Send + Sync + 'static> Value for T {}

/// Drops the value behind a word.
pub(super) type Free = unsafe fn(u64);

const fn is_inline<T>() -> bool {
    cfg!(any(target_arch = "x86_64", target_arch = "aarch64"))
        && size_of::<T>() <= size_of::<u64>()
        && align_of::<T>() <= align_of::<u64>()
        && !std::mem::needs_drop::<T>()
}

/// `None` if a word of `T` owns nothing.
#[inline(always)]
pub(super) fn free_of<T>() -> Option<Free> {
    /// # Safety
    /// [`pack`] made `word` from a boxed `T`, and it is not used again.
    unsafe fn free<T>(word: u64) {
        // SAFETY: as the caller has promised.
        drop(unsafe { Box::<T>::from_raw(std::ptr::with_exposed_provenance_mut(word as usize)) });
    }
    if const { is_inline::<T>() } { None } else { Some(free::<T>) }
}

#[inline(always)]
pub(super) fn pack<T>(value: T) -> u64 {
    if const { is_inline::<T>() } {
        let mut bytes = MaybeUninit::new(0_u64);
        // SAFETY: a `T` is no larger than a word, and no more strictly aligned.
        unsafe { bytes.as_mut_ptr().cast::<T>().write(value) };
        frozen(bytes)
    } else {
        Box::into_raw(Box::new(value)).expose_provenance() as u64
    }
}

/// A value may have padding, which Rust does not allow to be read as a number. What comes out of a register is one.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
fn frozen(bytes: MaybeUninit<u64>) -> u64 {
    let word;
    // SAFETY: it runs no instruction, and `asm!` accepts uninitialised bytes in a `MaybeUninit`.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) bytes => word, options(pure, nomem, nostack, preserves_flags))
    };
    word
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn frozen(_: MaybeUninit<u64>) -> u64 {
    unreachable!("every value is boxed here")
}

/// Lends the value behind `word` to `look`.
///
/// # Safety
/// [`pack`] made `word` from a `T`, and it is not freed during the call.
#[inline(always)]
pub(super) unsafe fn lend<T, R>(word: u64, look: impl FnOnce(&T) -> R) -> R {
    if const { is_inline::<T>() } {
        // SAFETY: these are the bytes of a `T`. It has no destructor and the copy is only lent, so nothing is owned twice.
        let copy = ManuallyDrop::new(unsafe { std::ptr::from_ref(&word).cast::<T>().read() });
        look(&copy)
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
