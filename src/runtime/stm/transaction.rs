//! Reading and writing variables inside a transaction.

use super::engine::CORES;
use super::engine::{Abort, Attempt, Conflict};
use super::memory::Memory;
use super::stats::Cause;
use super::value::{self, Value};
use super::variable::{Private, Shared, Slot, Word};
use super::write_set::{Part, WriteSet};
use crate::runtime::primitives::Ordering;
use crate::runtime::primitives::native::Instant;
use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

/// What a transaction keeps of its caller's, besides writes.
#[derive(Default)]
pub(super) struct Effects<'vars> {
    /// Private words and their old values.
    undo: Vec<(&'vars Cell<u64>, u64)>,
    pub hooks: Vec<Box<dyn FnOnce() + 'vars>>,
    /// Where each step after the first began.
    steps: Vec<Savepoint>,
    /// When it first called `retry_for`.
    pub waits_since: Option<Instant>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Savepoint {
    writes: usize,
    undo: usize,
    hooks: usize,
}

/// Why the closure has given up its attempt. It is kept, so that ignoring the [`Abort`] changes nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Retry,
    Fail,
}

/// The way to the variables, for the length of one closure. Its methods panic if they are given a variable of another
/// [`Stm`](super::Stm).
///
/// It cannot leave that closure:
///
/// ```compile_fail,E0521
/// let mut escaped = None;
/// synquake::stm::atomically(|transaction| Ok(escaped = Some(transaction)));
/// ```
///
/// Nor can a value that it has lent:
///
/// ```compile_fail
/// let name = synquake::stm::Shared::new(String::new());
/// synquake::stm::atomically(|transaction| transaction.inspect(&name, |_, name| Ok(name.as_str())));
/// ```
pub struct Transaction<'run, 'vars> {
    pub(super) attempt: Attempt<'run, ()>,
    /// A seat in it is held for as long as this exists.
    pub(super) memory: &'run Arc<Memory>,
    pub(super) number: u32,
    pub(super) writes: &'run mut WriteSet,
    /// Most transactions have none.
    pub(super) effects: &'run mut Option<Box<Effects<'vars>>>,
    pub(super) stop: Option<Stop>,
    /// The earliest at which this attempt has asked to be run again.
    pub(super) deadline: Option<Instant>,
}

impl<'vars> Transaction<'_, 'vars> {
    /// A clone of the variable's value. All that one attempt reads held at a single moment.
    #[inline(always)]
    pub fn read<T: Value>(&mut self, variable: &Shared<T>) -> Result<T, Abort> {
        self.inspect(variable, |_, value| Ok(value.clone()))
    }

    /// Reads the variable without cloning its value, which is lent to `look` together with this transaction.
    #[inline(always)]
    pub fn inspect<T: Value, R>(
        &mut self,
        variable: &Shared<T>,
        look: impl FnOnce(&mut Self, &T) -> Result<R, Abort>,
    ) -> Result<R, Abort> {
        let (slot, home) = (variable.slot(), variable.first_home);
        let load = || {
            (slot.home.on(CORES).load(Ordering::Acquire) == home)
                .then(|| slot.value.on(CORES).load(Ordering::SeqCst))
        };
        let orec = self.orec_of(home);
        let word = match (!self.writes.may_hold(slot)).then(|| self.attempt.try_read(orec, load)).flatten() {
            Some(word) => word,
            None => self.load(slot)?,
        };
        // SAFETY: the word is the variable's or our own write to it, so it is a `T`. It is not freed while we have our seat.
        unsafe { value::lend(word, |value| look(self, value)) }
    }

    /// As [`inspect`](Self::inspect), but untracked: it gives our own write, or else any committed value.
    #[inline(always)]
    pub(super) fn peek<T: Value, R>(
        &mut self,
        variable: &Shared<T>,
        look: impl FnOnce(&mut Self, &T) -> R,
    ) -> R {
        let slot = variable.slot();
        self.orec_of(variable.first_home);
        let word = self
            .writes
            .newest(slot, Part::Value)
            .unwrap_or_else(|| slot.value.on(CORES).load(Ordering::SeqCst));
        // SAFETY: as in `inspect`. The variable is of our memory, so our seat protects it.
        unsafe { value::lend(word, |value| look(self, value)) }
    }

    #[inline(never)]
    fn load(&mut self, slot: &Slot) -> Result<u64, Abort> {
        if let Some(word) = self.writes.newest(slot, Part::Value) {
            return Ok(word);
        }
        loop {
            let home = slot.home.on(CORES).load(Ordering::Acquire);
            let orec = self.orec_of(home);
            self.attempt.open_read(orec..orec + 1)?;
            // A remap that committed before we registered would not have known of us.
            if slot.home.on(CORES).load(Ordering::Acquire) == home {
                let word = slot.value.on(CORES).load(Ordering::SeqCst);
                return self.attempt.confirm(orec..orec + 1).map(|()| word);
            }
        }
    }

    /// Gives the variable a new value, which others see once the transaction commits.
    #[inline(always)]
    pub fn write<T: Value>(&mut self, variable: &Shared<T>, value: T) -> Result<(), Abort> {
        let home = self.open_write(variable.slot())?;
        // SAFETY: we have a seat, `drop` empties the set, and the word is a packed `T`.
        unsafe { self.writes.push(variable.slot(), Part::Value, value::pack(value), home) };
        Ok(())
    }

    /// Writes what `change` makes of the variable's value.
    #[inline(always)]
    pub fn update<T: Value>(
        &mut self,
        variable: &Shared<T>,
        change: impl FnOnce(T) -> T,
    ) -> Result<(), Abort> {
        let value = change(self.read(variable)?);
        self.write(variable, value)
    }

    /// A new variable of this transaction's memory. Others find it only through a write that is committed.
    pub fn shared<T: Value>(&self, value: T) -> Shared<T> {
        Shared::new_in(self.memory, value)
    }

    /// Sets a private variable at once. An abort puts its old value back.
    pub fn set<T: Word>(&mut self, variable: &'vars Private<T>, value: T) {
        self.effects
            .get_or_insert_default()
            .undo
            .push((&variable.value, variable.value.replace(value.to_word())));
    }

    /// Runs `hook` once, on this thread, after the transaction has committed. It is the place for I/O, and may run
    /// transactions of its own. Hooks run in their order, and those of an attempt that is thrown away never do.
    pub fn after_commit(&mut self, hook: impl FnOnce() + 'vars) {
        self.effects.get_or_insert_default().hooks.push(Box::new(hook));
    }

    /// Throws the attempt away, sleeps until a variable that it has read is written, and runs it again. The sleeper holds
    /// nothing that others need.
    ///
    /// # Panics
    /// Once the attempt has ended, if it has read nothing and set no time, since it would sleep for ever.
    pub fn retry<R>(&mut self) -> Result<R, Abort> {
        self.stop.get_or_insert(Stop::Retry);
        Err(Abort(()))
    }

    /// As [`retry`](Self::retry) until `deadline`. From then on it does nothing, and the transaction goes on.
    pub fn retry_until(&mut self, deadline: Instant) -> Result<(), Abort> {
        if deadline <= Instant::now() {
            return Ok(());
        }
        self.deadline = Some(self.deadline.map_or(deadline, |earlier| earlier.min(deadline)));
        self.retry()
    }

    /// As [`retry_until`](Self::retry_until), with `timeout` counted from the first call in any attempt of this transaction.
    pub fn retry_for(&mut self, timeout: Duration) -> Result<(), Abort> {
        match self
            .effects
            .get_or_insert_default()
            .waits_since
            .get_or_insert_with(Instant::now)
            .checked_add(timeout)
        {
            Some(deadline) => self.retry_until(deadline),
            None => self.retry(),
        }
    }

    /// Runs `first`. If that retries, its writes are undone and `second` runs in its place. If both retry, the transaction
    /// sleeps until something that either has read is written.
    pub fn or_else<R>(
        &mut self,
        first: impl FnOnce(&mut Self) -> Result<R, Abort>,
        second: impl FnOnce(&mut Self) -> Result<R, Abort>,
    ) -> Result<R, Abort> {
        let start = self.begin_choice()?;
        let result = first(self);
        if self.takes_back_retry(start) { second(self) } else { result }
    }

    /// From this commit on, the ownership record that now guards `onto` guards `variable` too. This
    /// coarsens the granularity while other threads run; remapping onto a fresh variable refines it.
    pub fn remap<T, U>(&mut self, variable: &Shared<T>, onto: &Shared<U>) -> Result<(), Abort> {
        let new =
            self.writes.newest(onto.slot(), Part::Home).unwrap_or(onto.slot().home.load(Ordering::Acquire));
        self.attempt.open_write(self.orec_of(new))?;
        let home = self.open_write(variable.slot())?;
        // SAFETY: we have a seat, and `drop` empties the set.
        unsafe { self.writes.push(variable.slot(), Part::Home, new, home) };
        Ok(())
    }

    /// Counts as a write of the variable, and leaves its value as it is.
    pub(super) fn touch<T>(&mut self, variable: &Shared<T>) -> Result<(), Abort> {
        self.remap(variable, variable)
    }

    pub(super) fn has_touched<T>(&mut self, variable: &Shared<T>) -> bool {
        self.writes.newest(variable.slot(), Part::Home).is_some()
    }

    /// Runs `body` as part of this transaction. Nesting is flat: an abort reruns the outer one.
    pub fn atomically<R>(&mut self, body: impl FnOnce(&mut Self) -> Result<R, Abort>) -> Result<R, Abort> {
        body(self)
    }

    /// Gives the variable's home.
    #[inline(always)]
    fn open_write(&mut self, slot: &Slot) -> Result<u64, Abort> {
        let home = slot.home.on(CORES).load(Ordering::Acquire);
        self.attempt.open_write(self.orec_of(home)).map(|()| home)
    }

    #[inline(always)]
    fn orec_of(&self, home: u64) -> usize {
        assert!((home >> 32) as u32 == self.number, "the variable belongs to another Stm");
        home as u32 as usize
    }

    fn savepoint(&self) -> Savepoint {
        let (undo, hooks) = self.effects.as_ref().map_or((0, 0), |it| (it.undo.len(), it.hooks.len()));
        Savepoint { writes: self.writes.len(), undo, hooks }
    }

    pub(super) fn begin_choice(&self) -> Result<Savepoint, Abort> {
        self.check_not_stopped().map(|()| self.savepoint())
    }

    /// Whether what has run since `start` has retried, in which case that is undone. Its reads stay, since the choice
    /// depends on them.
    pub(super) fn takes_back_retry(&mut self, start: Savepoint) -> bool {
        let has_retried = self.attempt.check_not_failed().is_ok()
            && self.stop.take_if(|stop| *stop == Stop::Retry).is_some();
        if has_retried {
            self.roll_back_to(start);
        }
        has_retried
    }

    #[inline(always)]
    pub(super) fn check_not_stopped(&self) -> Result<(), Abort> {
        if self.stop.is_some() { Err(Abort(())) } else { self.attempt.check_not_failed() }
    }

    #[inline(always)]
    pub(super) fn begin_step(&mut self, step: usize) {
        self.attempt.begin_step();
        if step > 0 {
            let start = self.savepoint();
            self.effects.get_or_insert_default().steps.push(start);
        }
    }

    #[inline(always)]
    pub(super) fn commit(&mut self) -> Result<(), Abort> {
        self.check_not_stopped()?;
        self.attempt.lock_writes()?;
        if self.writes.has_moved() {
            return Err(self.attempt.fail(Cause::Contention, Conflict { orec: None, rival: None }));
        }
        let decision = self.attempt.decide(None)?;
        // SAFETY: it has committed, and nothing between here and `forget` can panic.
        unsafe { self.writes.write_back() };
        self.attempt.finish(decision);
        self.memory.sleepers.wake(&self.memory.engine, self.writes.orecs());
        self.writes.forget();
        self.effects.iter_mut().for_each(|effects| effects.undo.clear());
        Ok(())
    }

    /// Gives the step to go on from.
    #[cold]
    pub(super) fn recover(&mut self) -> usize {
        let step = self.attempt.recover();
        let start =
            self.effects.as_mut().and_then(|effects| effects.steps.drain(step.saturating_sub(1)..).next());
        self.roll_back_to(start.filter(|_| step > 0).unwrap_or_default());
        (self.stop, self.deadline) = (None, self.deadline.filter(|_| step > 0));
        step
    }

    /// The hooks are left to whoever knows whether it has committed.
    #[cold]
    fn clean_up(&mut self) {
        self.roll_back_to(Savepoint { hooks: usize::MAX, ..Savepoint::default() });
        self.writes.forget();
        self.effects.iter_mut().for_each(|effects| effects.steps.clear());
    }

    #[cold]
    fn roll_back_to(&mut self, Savepoint { writes, undo, hooks }: Savepoint) {
        self.writes.roll_back_to(writes);
        if let Some(effects) = self.effects {
            effects.undo.drain(undo..).rev().for_each(|(word, old)| word.set(old));
            effects.hooks.truncate(hooks);
        }
    }
}

/// After a commit there is nothing left to undo. After a retry, a failure or a panic there is.
impl Drop for Transaction<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.writes.len() > 0 || self.effects.is_some() {
            self.clean_up();
        }
    }
}
