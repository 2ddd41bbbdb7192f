//! Reading and writing variables inside a transaction.

use super::engine::{Abort, Attempt, Conflict};
use super::stats::Cause;
use super::variable::{Private, Shared, Slot, Word};
use crate::runtime::primitives::Ordering;
use crate::runtime::primitives::native::AtomicU64;
use std::cell::Cell;

/// What a transaction has written. It is kept by the worker, so that it stops allocating.
#[derive(Default)]
pub(super) struct Logs<'vars> {
    /// Shared words and their new values, held back until commit.
    redo: Vec<Redo<'vars>>,
    /// A bit for the address of each of those words, so that most reads need no search.
    written: u64,
    /// Private words and their old values.
    undo: Vec<(&'vars Cell<u64>, u64)>,
    /// The lengths of both logs as each step after the first began.
    steps: Vec<(usize, usize)>,
}

struct Redo<'vars> {
    word: &'vars AtomicU64,
    value: u64,
    /// The variable, and where it was at home when its orec was chosen for locking.
    slot: &'vars Slot,
    home: u64,
}

/// The way to the variables, for the length of one closure.
///
/// It cannot leave that closure:
///
/// ```compile_fail,E0521
/// # use synquake::stm::{Config, Stm};
/// let stm = Stm::new(Config::default());
/// let mut escaped = None;
/// stm.worker().unwrap().atomically(|transaction| Ok(escaped = Some(transaction)));
/// ```
///
/// Nor can its worker begin another transaction inside it; [`Transaction::atomically`] nests:
///
/// ```compile_fail,E0499
/// # use synquake::stm::{Config, Stm};
/// let stm = Stm::new(Config::default());
/// let mut worker = stm.worker().unwrap();
/// worker.atomically(|_| Ok(worker.atomically(|_| Ok(()))));
/// ```
///
/// Nor can it write to a variable that would be gone before the commit:
///
/// ```compile_fail,E0597
/// # use synquake::stm::{Config, Stm};
/// let stm = Stm::new(Config::default());
/// stm.worker().unwrap().atomically(|transaction| {
///     let fleeting = stm.shared(0);
///     transaction.write(&fleeting, 1)
/// });
/// ```
pub struct Transaction<'run, 'vars> {
    pub(super) attempt: Attempt<'run, ()>,
    pub(super) logs: &'run mut Logs<'vars>,
    /// The number of the memory whose variables it may use.
    pub(super) memory: u32,
}

impl<'vars> Transaction<'_, 'vars> {
    /// The variable's value. All that one attempt reads held at a single moment.
    ///
    /// # Panics
    /// If the variable is of another [`Stm`](super::Stm), as do `write` and `remap`.
    #[inline(always)]
    pub fn read<T: Word>(&mut self, variable: &Shared<T>) -> Result<T, Abort> {
        let slot = &variable.slot;
        if let Some(value) = self.logs.newest(&slot.value) {
            return Ok(T::from_word(value));
        }
        loop {
            let home = slot.home.load(Ordering::Acquire);
            let orec = self.orec_of(home);
            self.attempt.open_read(orec..orec + 1)?;
            // A remap that committed before we registered would not have known of us.
            if slot.home.load(Ordering::Acquire) == home {
                let value = slot.value.load(Ordering::Acquire);
                self.attempt.confirm(orec..orec + 1)?;
                return Ok(T::from_word(value));
            }
        }
    }

    /// Gives the variable a new value, which others see once the transaction commits.
    #[inline(always)]
    pub fn write<T: Word>(&mut self, variable: &'vars Shared<T>, value: T) -> Result<(), Abort> {
        self.hold_back(&variable.slot, &variable.slot.value, value.to_word())
    }

    /// Sets a private variable at once. An abort puts its old value back.
    pub fn set<T: Word>(&mut self, variable: &'vars Private<T>, value: T) {
        self.logs.undo.push((&variable.value, variable.value.replace(value.to_word())));
    }

    /// From this commit on, the ownership record that now guards `onto` guards `variable` too. This
    /// coarsens the granularity while other threads run; remapping onto a fresh variable refines it.
    pub fn remap<T, U>(&mut self, variable: &'vars Shared<T>, onto: &Shared<U>) -> Result<(), Abort> {
        let home = self.logs.newest(&onto.slot.home).unwrap_or(onto.slot.home.load(Ordering::Acquire));
        self.attempt.open_write(self.orec_of(home))?;
        self.hold_back(&variable.slot, &variable.slot.home, home)
    }

    /// Runs `body` as part of this transaction. Nesting is flat: an abort reruns the outer one.
    pub fn atomically<R>(&mut self, body: impl FnOnce(&mut Self) -> Result<R, Abort>) -> Result<R, Abort> {
        body(self)
    }

    #[inline(always)]
    fn hold_back(&mut self, slot: &'vars Slot, word: &'vars AtomicU64, value: u64) -> Result<(), Abort> {
        let home = slot.home.load(Ordering::Acquire);
        self.attempt.open_write(self.orec_of(home))?;
        self.logs.written |= address_bit(word);
        self.logs.redo.push(Redo { word, value, slot, home });
        Ok(())
    }

    #[inline(always)]
    fn orec_of(&self, home: u64) -> usize {
        assert!((home >> 32) as u32 == self.memory, "the variable belongs to another Stm");
        home as u32 as usize
    }

    #[inline(always)]
    pub(super) fn begin_step(&mut self, step: usize) {
        self.attempt.begin_step();
        if step > 0 {
            self.logs.steps.push((self.logs.redo.len(), self.logs.undo.len()));
        }
    }

    #[inline(always)]
    pub(super) fn commit(&mut self) -> Result<(), Abort> {
        self.attempt.lock_writes()?;
        // A write reads nothing, so only this check tells it that it has locked a former home.
        if self.logs.redo.iter().any(|redo| redo.slot.home.load(Ordering::Acquire) != redo.home) {
            return Err(self.attempt.fail(Cause::Contention, Conflict { orec: None, rival: None }));
        }
        let decision = self.attempt.decide(None)?;
        for redo in &self.logs.redo {
            redo.word.store(redo.value, Ordering::Release);
        }
        self.attempt.finish(decision);
        self.logs.undo.clear();
        Ok(())
    }

    /// Gives the step to go on from.
    #[cold]
    pub(super) fn recover(&mut self) -> usize {
        let step = self.attempt.recover();
        self.logs.roll_back_to(step);
        step
    }
}

/// After a commit there is nothing left to undo; after a panic there is.
impl Drop for Transaction<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.logs.undo.is_empty() {
            self.logs.roll_back_to(0);
        }
        self.logs.redo.clear();
        self.logs.steps.clear();
        self.logs.written = 0;
    }
}

impl Logs<'_> {
    #[inline(always)]
    fn newest(&self, word: &AtomicU64) -> Option<u64> {
        if self.written & address_bit(word) == 0 {
            return None;
        }
        self.redo.iter().rev().find(|redo| std::ptr::eq(redo.word, word)).map(|redo| redo.value)
    }

    #[cold]
    fn roll_back_to(&mut self, step: usize) {
        let (redo, undo) = step.checked_sub(1).map_or((0, 0), |index| self.steps[index]);
        self.redo.truncate(redo);
        self.undo[undo..].iter().rev().for_each(|(word, old)| word.set(*old));
        self.undo.truncate(undo);
        self.steps.truncate(step.saturating_sub(1));
    }
}

#[inline(always)]
fn address_bit(word: &AtomicU64) -> u64 {
    1 << (std::ptr::from_ref(word).addr() / size_of::<Slot>() % 64)
}
