//! Programs that take turns on one thread, each on a stack of its own. Nothing else here knows how stacks are switched.

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ptr::NonNull;

/// Pages that are never touched cost nothing.
const STACK_BYTES: usize = 2 << 20;

thread_local! {
    /// Mapping a stack takes longer than a small program runs.
    static SPARE_STACKS: RefCell<Vec<(usize, DefaultStack)>> = const { RefCell::new(Vec::new()) };
    static RUNNING: Cell<Option<NonNull<Yielder<(), ()>>>> = const { Cell::new(None) };
}

/// Dropping one that has not ended unwinds it.
pub struct Fiber<'a> {
    stack_bytes: usize,
    coroutine: Option<Coroutine<(), (), ()>>,
    program: PhantomData<&'a mut &'a ()>,
}

impl<'a> Fiber<'a> {
    pub fn new(program: impl FnOnce() + 'a) -> std::io::Result<Self> {
        Self::with_stack(STACK_BYTES, program)
    }

    pub fn with_stack(stack_bytes: usize, program: impl FnOnce() + 'a) -> std::io::Result<Self> {
        let spare = SPARE_STACKS.with_borrow_mut(|stacks| {
            stacks.iter().rposition(|spare| spare.0 == stack_bytes).map(|place| stacks.swap_remove(place).1)
        });
        let stack = spare.map_or_else(|| DefaultStack::new(stack_bytes), Ok)?;
        let body = |yielder: &Yielder<(), ()>, ()| {
            RUNNING.set(Some(yielder.into()));
            program();
        };
        // SAFETY: the fiber cannot outlive what the program borrows. If it is leaked, the program never runs again,
        // and its stack is leaked with it.
        Ok(Self {
            stack_bytes,
            coroutine: Some(unsafe { Coroutine::with_stack_unchecked(stack, body) }),
            program: PhantomData,
        })
    }

    /// Runs it until it calls [`suspend`] or ends, and says whether it has ended.
    pub fn resume(&mut self) -> bool {
        struct Restore(Option<NonNull<Yielder<(), ()>>>);

        impl Drop for Restore {
            fn drop(&mut self) {
                RUNNING.set(self.0);
            }
        }

        let _restore = Restore(RUNNING.take());
        self.coroutine.as_mut().is_none_or(|it| it.done() || it.resume(()).as_return().is_some())
    }
}

impl Drop for Fiber<'_> {
    fn drop(&mut self) {
        if let Some(mut coroutine) = self.coroutine.take() {
            coroutine.force_unwind();
            // A thread that is ending has no use for the stack.
            _ = SPARE_STACKS
                .try_with(|stacks| stacks.borrow_mut().push((self.stack_bytes, coroutine.into_stack())));
        }
    }
}

/// Goes back to whoever resumed this fiber. One that is unwinding goes on instead, since a panic belongs to the thread.
pub fn suspend() {
    if let Some(yielder) = RUNNING.get().filter(|_| !std::thread::panicking()) {
        // SAFETY: only the running fiber has put its yielder there, and that lives on its stack until it ends.
        unsafe { yielder.as_ref() }.suspend(());
        RUNNING.set(Some(yielder));
    }
}
