//! Transactional variables: libTM's `tm_shared` and `tm_private`.

use crate::runtime::primitives::native::AtomicU64;
use std::cell::Cell;
use std::marker::PhantomData;

/// A value that fits in one word. A larger record is a struct of variables, which can share one
/// ownership record through [`Transaction::remap`](super::Transaction::remap).
pub trait Word: Copy {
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

/// A variable that threads share. It is made by [`Stm::shared`](super::Stm::shared), and read and
/// written in that memory's transactions alone.
pub struct Shared<T> {
    pub(super) slot: Slot,
    pub(super) value_type: PhantomData<T>,
}

pub(super) struct Slot {
    pub value: AtomicU64,
    /// The memory's number in the high half, and the orec that guards the value in the low.
    pub home: AtomicU64,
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
