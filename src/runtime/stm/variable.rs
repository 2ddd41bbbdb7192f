//! Transactional variables: libTM's `tm_shared` and `tm_private`.

use super::memory::Memory;
use super::value::{self, Free, Garbage, Value};
use crate::runtime::primitives::native::AtomicUsize;
use crate::runtime::primitives::{AtomicU64, Ordering};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::Arc;

/// A variable that threads share, and read and write in transactions. A clone is another handle to the same variable, and
/// two handles are equal if they are of the same variable.
///
/// Variables that hold each other in a cycle are never freed, as with [`Arc`].
pub struct Shared<T> {
    slot: NonNull<Slot>,
    /// Its home until a remap. With this, the orec can be fetched while the slot is.
    pub(super) first_home: u64,
    value_type: PhantomData<fn(T) -> T>,
}

// SAFETY: a handle is made only for a `T` that is `Send + Sync`, and the slot is shared through atomics.
unsafe impl<T> Send for Shared<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Shared<T> {}

pub(super) struct Slot {
    /// A packed `T`, which the slot owns.
    pub value: AtomicU64,
    /// The memory's number in the high half, and the orec that guards the value in the low.
    pub home: AtomicU64,
    pub free: Option<Free>,
    handles: AtomicUsize,
    /// `None` for the default memory.
    memory: Option<Arc<Memory>>,
}

impl<T: Value> Shared<T> {
    /// A variable for [`atomically`](super::atomically). [`Stm::shared`](super::Stm::shared) makes one for another memory,
    /// and [`Transaction::shared`](super::Transaction::shared) one for whichever memory a transaction runs on.
    pub fn new(value: T) -> Self {
        Self::new_in(Memory::usual(), value)
    }

    pub(super) fn new_in(memory: &Arc<Memory>, value: T) -> Self {
        let first_home = memory.next_home();
        let (value, home) = (AtomicU64::new(value::pack(value)), AtomicU64::new(first_home));
        let memory = (!memory.is_usual()).then(|| memory.clone());
        let slot = Slot { value, home, free: value::free_of::<T>(), handles: 1.into(), memory };
        Self { slot: Box::leak(Box::new(slot)).into(), first_home, value_type: PhantomData }
    }
}

impl<T> Shared<T> {
    #[inline(always)]
    pub(super) fn slot(&self) -> &Slot {
        // SAFETY: the slot lives at least as long as its last handle.
        unsafe { self.slot.as_ref() }
    }

    fn memory(&self) -> &Arc<Memory> {
        self.slot().memory.as_ref().unwrap_or_else(|| Memory::usual())
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        // As in `Arc`: whoever has a handle needs no ordering to make another, and an overflow must not free the slot.
        if self.slot().handles.fetch_add(1, Ordering::Relaxed) > isize::MAX as usize {
            std::process::abort();
        }
        Self { ..*self }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        /// # Safety
        /// `word` is the address of a slot that nothing uses any more.
        unsafe fn free(word: u64) {
            // SAFETY: it came from a box, and as the caller has promised.
            drop(unsafe { Box::<Slot>::from_raw(std::ptr::with_exposed_provenance_mut(word as usize)) });
        }
        if self.slot().handles.fetch_sub(1, Ordering::AcqRel) == 1 {
            let own = self.slot().memory.clone();
            // SAFETY: this was the last handle. A write set may still point to the slot, but only one of a transaction that
            // is running now, and `retire` waits for those.
            let garbage = unsafe { Garbage::new(self.slot.as_ptr().expose_provenance() as u64, free) };
            own.as_ref().unwrap_or_else(|| Memory::usual()).retire(garbage);
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: the slot owns its value, and whoever read that needed a handle or a transaction, which are all gone.
        drop(self.free.map(|free| unsafe { Garbage::new(self.value.load(Ordering::Acquire), free) }));
    }
}

impl<T: Value + Default> Default for Shared<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        self.slot == other.slot
    }
}

impl<T> Eq for Shared<T> {}

/// Prints the value that was last committed, inside a transaction or outside. Variables that are printed together need
/// not be of one moment. A cycle ends in `..`.
impl<T: std::fmt::Debug + 'static> std::fmt::Debug for Shared<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const DEEPEST: usize = 100;
        thread_local! {
            /// The variables that this one lies inside, each with its memory's number.
            static OUTER: Cell<Vec<(NonNull<Slot>, u32)>> = const { Cell::new(Vec::new()) };
        }
        struct Restore(Vec<(NonNull<Slot>, u32)>);

        impl Drop for Restore {
            fn drop(&mut self) {
                _ = OUTER.try_with(|outer| outer.set(std::mem::take(&mut self.0)));
            }
        }

        let (outer, memory, mut tuple) = (
            Restore(OUTER.try_with(Cell::take).unwrap_or_default()),
            self.memory(),
            formatter.debug_tuple("Shared"),
        );
        let is_seated = outer.0.iter().any(|outer| outer.1 == memory.number);
        let seat = if is_seated { None } else { memory.seats.try_take() };
        if !is_seated && seat.is_none()
            || outer.0.len() == DEEPEST
            || outer.0.iter().any(|outer| outer.0 == self.slot)
        {
            return tuple.finish_non_exhaustive();
        }
        _ = OUTER.try_with(|inner| inner.set([&outer.0[..], &[(self.slot, memory.number)]].concat()));
        // SAFETY: the slot holds a `T`. This call or an outer one has a seat, and no value that is loaded under a seat is freed
        // until that is given back.
        let printed = unsafe {
            value::lend(self.slot().value.load(Ordering::SeqCst), |value: &T| tuple.field(value).finish())
        };
        if seat.map(drop).is_some() {
            drop(outer);
            memory.drop_old_values();
        }
        printed
    }
}

/// A value that fits in one word, for a [`Private`] variable.
pub trait Word: Copy + Send + Sync + 'static {
    /// Packs the value.
    fn to_word(self) -> u64;
    /// Unpacks what [`Word::to_word`] made. It is never given anything else.
    fn from_word(word: u64) -> Self;
}

macro_rules! words {
    ($($type:ty: |$value:ident| $pack:expr, |$word:ident| $unpack:expr;)+) => {$(
        impl Word for $type {
            #[inline]
            fn to_word(self) -> u64 {
                let $value = self;
                $pack
            }

            #[inline]
            fn from_word($word: u64) -> Self {
                $unpack
            }
        }
    )+};
    ($($integer:ty),+) => { words!($($integer: |value| value as u64, |word| word as Self;)+); };
}

words!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
words! {
    (): |_value| 0, |_word| ();
    bool: |value| value.into(), |word| word != 0;
    f32: |value| value.to_bits().into(), |word| Self::from_bits(word as u32);
    f64: |value| value.to_bits(), |word| Self::from_bits(word);
}

/// A variable of one thread. Nothing is tracked, but an abort undoes what was set.
///
/// ```compile_fail,E0277
/// let tally = synquake::stm::Private::new(0);
/// std::thread::scope(|scope| drop(scope.spawn(|| tally.get())));
/// ```
pub struct Private<T> {
    pub(super) value: Cell<u64>,
    value_type: PhantomData<T>,
}

impl<T: Word> Private<T> {
    /// A variable that holds `value`.
    pub fn new(value: T) -> Self {
        Self { value: Cell::new(value.to_word()), value_type: PhantomData }
    }

    /// Its value, inside a transaction or outside.
    pub fn get(&self) -> T {
        T::from_word(self.value.get())
    }
}
