//! Running a transaction until it commits or fails: its seat, its attempts, its sleeps and what follows it.

use super::engine::{Abort, Context};
use super::fallible::Fallible;
use super::memory::{Memory, OnlyTransaction};
use super::reclamation::Pace;
use super::stats::Stats;
use super::transaction::{Effects, Stop, Transaction};
use super::write_set::WriteSet;
use crate::runtime::primitives::Ordering;
use std::cell::Cell;
use std::sync::Arc;

/// Runs one thread's transactions, and counts what happens to them. [`Stm::worker`](super::Stm::worker) makes one.
pub struct Worker<'vars> {
    memory: &'vars Arc<Memory>,
    logs: Logs,
    effects: Option<Box<Effects<'vars>>>,
}

/// What a thread keeps from one transaction to the next, so that they stop allocating.
#[derive(Default)]
pub(super) struct Logs {
    /// Of the memory that they were last used with.
    number: u32,
    context: Context,
    writes: WriteSet,
    seat: usize,
    pace: Pace,
}

thread_local! {
    static SPARE_LOGS: Cell<Option<Box<Logs>>> = const { Cell::new(None) };
}

impl Logs {
    /// Lends this thread's own.
    #[inline(always)]
    pub fn lend<R>(memory: &Memory, work: impl FnOnce(&mut Self) -> R) -> R {
        struct Lent<'a>(Option<Box<Logs>>, &'a Memory);

        impl Drop for Lent<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                // After a panic there may be garbage left.
                if let Some(logs) = self.0.as_mut().filter(|logs| !logs.writes.garbage.is_empty()) {
                    logs.collect(self.1);
                }
                _ = SPARE_LOGS.try_with(|spare| spare.set(self.0.take()));
            }
        }

        let mut lent = Lent(SPARE_LOGS.try_with(Cell::take).ok().flatten(), memory);
        let logs = lent.0.get_or_insert_default();
        logs.context.is_uncounted = true;
        if logs.number != memory.number {
            (logs.number, logs.seat, logs.pace.to_skip) = (memory.number, 0, 0);
            logs.context.forget_time();
        }
        work(logs)
    }

    fn collect(&mut self, memory: &Memory) {
        memory.reclaimer.collect(&memory.seats, self.seat, &mut self.writes.garbage, &mut self.pace);
    }

    /// `body` is given the step to go on from. The result is `None` if it has failed.
    #[inline(always)]
    pub fn run<'vars, R>(
        &mut self,
        memory: &Arc<Memory>,
        effects: &mut Option<Box<Effects<'vars>>>,
        mut body: impl FnMut(&mut Transaction<'_, 'vars>, usize) -> Result<R, Abort>,
    ) -> Option<R> {
        // A worker's last transaction may have panicked.
        effects.iter_mut().for_each(|effects| (effects.waits_since, effects.hooks) = Default::default());
        loop {
            let outcome = {
                // Dropped in the reverse order, so that the seat outlasts the write set.
                let (_only, seat) = (OnlyTransaction::begin(), memory.seats.take(self.seat));
                self.seat = seat.number;
                let mut attempt = memory.engine.prepare(seat.number, &mut self.context, 0, ());
                attempt.start();
                let (number, writes, mut step) = (memory.number, &mut self.writes, 0);
                let mut transaction =
                    Transaction { attempt, memory, number, writes, effects, stop: None, deadline: None };
                loop {
                    if let Ok(result) =
                        body(&mut transaction, step).and_then(|result| transaction.commit().map(|()| result))
                    {
                        break Ok(Some(result));
                    }
                    // What an attempt decides after a conflict counts for nothing.
                    match transaction.stop.filter(|_| transaction.attempt.check_not_failed().is_ok()) {
                        Some(Stop::Fail) => break Ok(None),
                        Some(Stop::Retry) if let Ok(read) = transaction.attempt.versions_read() => {
                            break Err((read, transaction.deadline));
                        }
                        _ => step = transaction.recover(),
                    }
                }
            };
            // First, since a destructor could panic.
            if let Some(effects) = effects {
                effects.hooks.drain(..).filter(|_| matches!(outcome, Ok(Some(_)))).for_each(|hook| hook());
            }
            if outcome.is_err() {
                // It may sleep for long.
                self.pace.to_skip = 0;
            }
            if !self.writes.garbage.is_empty() || memory.reclaimer.has_garbage() {
                self.collect(memory);
            }
            match outcome {
                Ok(result) => return result,
                Err((read, deadline)) => memory.sleepers.sleep(&memory.engine, read, deadline),
            }
        }
    }

    #[inline(always)]
    pub fn atomically<'vars, R>(
        &mut self,
        memory: &Arc<Memory>,
        effects: &mut Option<Box<Effects<'vars>>>,
        mut body: impl FnMut(&mut Transaction<'_, 'vars>) -> Result<R, Abort>,
    ) -> R {
        self.run(memory, effects, |transaction, _| body(transaction)).expect("only a `Fallible` can fail")
    }

    #[inline(always)]
    pub fn try_atomically<'vars, R, E>(
        &mut self,
        memory: &Arc<Memory>,
        effects: &mut Option<Box<Effects<'vars>>>,
        mut body: impl FnMut(&mut Fallible<'_, '_, 'vars, E>) -> Result<R, Abort>,
    ) -> Result<R, E> {
        let mut error = None;
        let result = self
            .run(memory, effects, |transaction, _| body(&mut Fallible { transaction, error: &mut error }));
        result.ok_or_else(|| error.expect("a failure has its error"))
    }
}

impl<'vars> Worker<'vars> {
    pub(super) fn new(memory: &'vars Arc<Memory>) -> Self {
        Self { memory, logs: Logs::default(), effects: None }
    }

    /// As [`atomically`](super::atomically).
    #[inline]
    pub fn atomically<R>(&mut self, body: impl FnMut(&mut Transaction<'_, 'vars>) -> Result<R, Abort>) -> R {
        self.logs.atomically(self.memory, &mut self.effects, body)
    }

    /// As [`try_atomically`](super::try_atomically).
    #[inline]
    pub fn try_atomically<R, E>(
        &mut self,
        body: impl FnMut(&mut Fallible<'_, '_, 'vars, E>) -> Result<R, Abort>,
    ) -> Result<R, E> {
        self.logs.try_atomically(self.memory, &mut self.effects, body)
    }

    /// Runs `step` for 0, 1 and so on up to `steps`, all as one transaction.
    ///
    /// Under [`Config::partial_rollback`](super::Config::partial_rollback), a conflict goes back only to the earliest step
    /// that read something now out of date. Carry values between steps in [`Private`](super::Private) variables, which go
    /// back with it.
    pub fn in_steps(
        &mut self,
        steps: usize,
        mut step: impl FnMut(usize, &mut Transaction<'_, 'vars>) -> Result<(), Abort>,
    ) {
        self.logs.run(self.memory, &mut self.effects, |transaction, first| {
            (first..steps).try_for_each(|index| {
                transaction.begin_step(index);
                // A step that ignored an abort must not count as one that can be kept.
                step(index, transaction).and_then(|()| transaction.check_not_stopped())
            })
        });
    }

    /// This worker's counts so far.
    pub fn stats(&self) -> &Stats {
        &self.logs.context.stats
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.logs.pace.to_skip = 0;
        self.logs.collect(self.memory);
        self.memory.workers.fetch_sub(1, Ordering::Relaxed);
    }
}
