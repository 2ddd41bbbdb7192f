//! A transactional memory, and the workers through which threads use it.

use super::config::Config;
use super::engine::{Abort, Context, Engine};
use super::stats::Stats;
use super::transaction::{Logs, Transaction};
use super::variable::{Shared, Slot, Word};
use crate::runtime::primitives::Ordering;
use crate::runtime::primitives::native::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::marker::PhantomData;

/// A transactional memory. Share it between threads by reference.
pub struct Stm {
    engine: Engine,
    /// Tells this memory's variables from another's.
    number: u32,
    variables_made: AtomicUsize,
    seats_taken: Box<[AtomicBool]>,
}

/// One thread's seat in a [`Stm`]. The variables that it writes must outlive it.
pub struct Worker<'vars> {
    stm: &'vars Stm,
    seat: usize,
    context: Context,
    logs: Logs<'vars>,
}

impl Stm {
    /// # Panics
    /// If `config.workers` or `config.units` is out of its range.
    pub fn new(config: Config) -> Self {
        static MEMORIES_MADE: AtomicU32 = AtomicU32::new(0);
        Self {
            engine: Engine::new(&config),
            number: MEMORIES_MADE.fetch_add(1, Ordering::Relaxed),
            variables_made: AtomicUsize::new(0),
            seats_taken: (0..config.workers).map(|_| AtomicBool::new(false)).collect(),
        }
    }

    /// A new shared variable, with an ownership record of its own.
    pub fn shared<T: Word>(&self, value: T) -> Shared<T> {
        let orec = self.variables_made.fetch_add(1, Ordering::Relaxed) % self.engine.orec_count();
        let home = u64::from(self.number) << 32 | orec as u64;
        Shared {
            slot: Slot { value: AtomicU64::new(value.to_word()), home: AtomicU64::new(home) },
            value_type: PhantomData,
        }
    }

    /// A worker for the calling thread, or `None` while [`Config::workers`] of them exist.
    pub fn worker(&self) -> Option<Worker<'_>> {
        let seat = self.seats_taken.iter().position(|taken| !taken.swap(true, Ordering::SeqCst))?;
        Some(Worker { stm: self, seat, context: Context::default(), logs: Logs::default() })
    }
}

impl<'vars> Worker<'vars> {
    /// Runs `body` as one transaction, again and again until it commits.
    ///
    /// `body` should have no effects but through the transaction, and must not wait for another
    /// transaction, such as one of a second worker on this thread. If it panics, no write of its
    /// is seen and no lock stays held.
    #[inline]
    pub fn atomically<R>(
        &mut self,
        mut body: impl FnMut(&mut Transaction<'_, 'vars>) -> Result<R, Abort>,
    ) -> R {
        let mut transaction = self.begin();
        loop {
            match body(&mut transaction).and_then(|result| transaction.commit().map(|()| result)) {
                Ok(result) => return result,
                Err(_) => transaction.recover(),
            };
        }
    }

    /// Runs `step` for 0, 1 and so on up to `steps`, all as one transaction.
    ///
    /// Under [`Config::partial_rollback`], a conflict goes back only to the earliest step that read
    /// something now out of date. Carry values between steps in [`Private`](super::Private)
    /// variables, which go back with it.
    pub fn in_steps(
        &mut self,
        steps: usize,
        mut step: impl FnMut(usize, &mut Transaction<'_, 'vars>) -> Result<(), Abort>,
    ) {
        let (mut transaction, mut first) = (self.begin(), 0);
        loop {
            let mut run = |index| {
                transaction.begin_step(index);
                // A step that ignored an abort must not count as one that can be kept.
                step(index, &mut transaction).and_then(|()| transaction.attempt.check_not_failed())
            };
            match (first..steps).try_for_each(&mut run).and_then(|()| transaction.commit()) {
                Ok(()) => return,
                Err(_) => first = transaction.recover(),
            }
        }
    }

    /// This worker's counts so far.
    pub fn stats(&self) -> &Stats {
        &self.context.stats
    }

    #[inline(always)]
    fn begin(&mut self) -> Transaction<'_, 'vars> {
        let mut attempt = self.stm.engine.prepare(self.seat, &mut self.context, 0, ());
        attempt.start();
        Transaction { attempt, logs: &mut self.logs, memory: self.stm.number }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.stm.seats_taken[self.seat].store(false, Ordering::SeqCst);
    }
}
