//! The standard library's atomics, each operation of which is a step of a simulated core.

use super::seam::{Access, Cores, address_of, with_host};
use std::sync::atomic::{self as native, Ordering};

/// An atomic, for code that says what it runs on.
#[derive(Clone, Copy)]
pub struct On<'a, A> {
    atomic: &'a A,
    cores: Cores,
}

/// Each operation of `$name`, and of its [`On`].
macro_rules! operations {
    ($name:ident: $($operation:ident($($argument:ident: $kind:ty),*) -> $result:ty = $access:ident;)*) => {
        impl $name {$(
            #[doc = concat!("As [`std::sync::atomic::", stringify!($name), "::", stringify!($operation), "`].")]
            #[inline(always)]
            pub fn $operation(&self, $($argument: $kind),*) -> $result {
                self.on(Cores::ANY).$operation($($argument),*)
            }
        )*}

        impl On<'_, $name> {$(
            #[inline(always)]
            pub fn $operation(self, $($argument: $kind),*) -> $result {
                let atomic = self.atomic;
                if self.cores.may_simulate() {
                    return atomic.step(Access::$access, move || atomic.0.$operation($($argument),*));
                }
                atomic.0.$operation($($argument),*)
            }
        )*}
    };
}

macro_rules! atomics {
    ($($name:ident($value:ty)),*) => {$(
        /// The standard library's atomic of this name, each operation of which is a step of a simulated core.
        #[derive(Debug, Default)]
        #[repr(transparent)]
        pub struct $name(native::$name);

        impl $name {
            /// One that holds `value`.
            pub const fn new(value: $value) -> Self {
                Self(native::$name::new(value))
            }

            #[inline(always)]
            pub(crate) fn on(&self, cores: Cores) -> On<'_, Self> {
                On { atomic: self, cores }
            }

            #[cold]
            #[inline(never)]
            fn step<R>(&self, access: Access, operation: impl FnOnce() -> R) -> R {
                if with_host(|host| host.step(access, address_of(self))).is_none() || access != Access::Update {
                    return operation();
                }
                let (before, result) = (self.0.load(Ordering::Relaxed), operation());
                if self.0.load(Ordering::Relaxed) != before {
                    with_host(|host| host.note_change(address_of(self)));
                }
                result
            }
        }

        operations! { $name:
            load(order: Ordering) -> $value = Load;
            store(value: $value, order: Ordering) -> () = Store;
            swap(value: $value, order: Ordering) -> $value = Update;
            compare_exchange(old: $value, new: $value, success: Ordering, failure: Ordering) -> Result<$value, $value> = Update;
            fetch_add(value: $value, order: Ordering) -> $value = Update;
            fetch_sub(value: $value, order: Ordering) -> $value = Update;
            fetch_and(value: $value, order: Ordering) -> $value = Update;
            fetch_max(value: $value, order: Ordering) -> $value = Update;
            fetch_or(value: $value, order: Ordering) -> $value = Update;
        }
    )*};
}

atomics!(AtomicU32(u32), AtomicU64(u64));

impl Cores {
    /// Only a sequentially consistent fence is an instruction on most processors, so only it is a step.
    #[inline(always)]
    pub fn fence(self, order: Ordering) {
        if order == Ordering::SeqCst && self.may_simulate() {
            with_host(|host| host.fence());
        }
        native::fence(order);
    }
}

/// As [`std::sync::atomic::fence`], and a step of a simulated core.
#[inline(always)]
pub fn fence(order: Ordering) {
    Cores::ANY.fence(order);
}
