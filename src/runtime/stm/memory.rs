//! A transactional memory: the default one, or one of the caller's own.

use super::config::{Config, Contention, Protocol};
use super::engine::{Abort, Engine};
use super::fallible::Fallible;
use super::reclamation::{Pace, Reclaimer};
use super::seats::Seats;
use super::sleepers::Sleepers;
use super::transaction::Transaction;
use super::value::{Garbage, Value};
use super::variable::Shared;
use super::worker::{self, Logs, Worker};
use crossbeam::utils::CachePadded;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// Runs `body` as one transaction on the default memory, again and again until it commits. Any number of threads may call it.
///
/// `body` should have no effects but through the transaction, and must not wait for another transaction. If it panics, no
/// write of its is seen and no lock stays held. Whatever it returns in `Ok` is committed, even an `Err` of yours: to roll
/// back, use [`try_atomically`].
///
/// # Panics
/// If this thread is already inside a transaction.
#[inline]
pub fn atomically<'vars, R>(body: impl FnMut(&mut Transaction<'_, 'vars>) -> Result<R, Abort>) -> R {
    USUAL.atomically(body)
}

/// As [`atomically`], but `body` can [`fail`](Fallible::fail), which undoes its writes and returns the error.
#[inline]
pub fn try_atomically<'vars, R, E>(
    body: impl FnMut(&mut Fallible<'_, '_, 'vars, E>) -> Result<R, Abort>,
) -> Result<R, E> {
    USUAL.try_atomically(body)
}

/// Drops every replaced value of the default memory that no running transaction can see. That normally happens by itself. But
/// after threads have been very busy together, the last few values wait for later transactions, which may never come.
pub fn drop_old_values() {
    USUAL.drop_old_values();
}

const USUAL_NUMBER: u32 = 0;

/// Its readers are invisible, so they cost the least and disturb nobody.
static USUAL: LazyLock<Stm> = LazyLock::new(|| {
    let config = Config {
        protocol: Protocol::Tl2,
        workers: Config::MOST_WORKERS,
        units: 1 << 18,
        ..Config::default()
    };
    Stm::numbered(&config, USUAL_NUMBER)
});

/// A transactional memory with a protocol of your choice. Share it between threads by reference.
///
/// ```
/// use synquake::stm::{Protocol, Readers, Stm};
///
/// let stm = Stm::builder().protocol(Protocol::Pessimistic(Readers::Wait)).build();
/// let name = stm.shared(String::from("north"));
/// stm.atomically(|t| t.update(&name, |name| name + "-east"));
/// assert_eq!(stm.atomically(|t| t.read(&name)), "north-east");
/// ```
pub struct Stm {
    pub(super) memory: Arc<Memory>,
}

pub(super) struct Memory {
    pub engine: Engine,
    /// Tells this memory's variables from another's.
    pub number: u32,
    pub seats: Seats,
    pub reclaimer: Reclaimer,
    pub sleepers: Sleepers,
    pub workers: AtomicUsize,
    variables_made: CachePadded<AtomicUsize>,
}

/// Chooses how an [`Stm`] works. It starts from [`Config::default`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Builder(Config);

macro_rules! setters {
    ($($field:ident: $kind:ty),+) => {$(
        #[doc = concat!("Sets [`Config::", stringify!($field), "`].")]
        pub fn $field(self, $field: $kind) -> Self {
            Self(Config { $field, ..self.0 })
        }
    )+};
}

impl Builder {
    setters!(protocol: Protocol, contention: Contention, partial_rollback: bool, workers: usize, units: usize);

    /// As [`Stm::new`].
    pub fn build(self) -> Stm {
        Stm::new(self.0)
    }
}

impl Stm {
    /// Begins to choose its protocol and sizes.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// # Panics
    /// If `config.workers` or `config.units` is out of its range.
    pub fn new(config: Config) -> Self {
        static LAST_NUMBER: AtomicU32 = AtomicU32::new(USUAL_NUMBER);
        // A number that came round again would let one memory's transaction read another's variable, unprotected.
        let last = LAST_NUMBER.fetch_update(Relaxed, Relaxed, |last| last.checked_add(1));
        Self::numbered(&config, last.expect("a process can make 2^32 memories") + 1)
    }

    fn numbered(config: &Config, number: u32) -> Self {
        let (engine, workers, variables_made) =
            (Engine::new(config).with_deferred_clock(), 0.into(), CachePadded::default());
        let (seats, reclaimer, sleepers) =
            (Seats::new(config.workers), Reclaimer::new(config.workers), Sleepers::new(config.units));
        Self { memory: Memory { engine, number, seats, reclaimer, sleepers, workers, variables_made }.into() }
    }

    pub(super) fn usual() -> &'static Self {
        &USUAL
    }

    /// A new variable of this memory.
    pub fn shared<T: Value>(&self, value: T) -> Shared<T> {
        Shared::new_in(&self.memory, value)
    }

    /// As [`atomically`], on this memory.
    #[inline]
    pub fn atomically<'vars, R>(
        &self,
        body: impl FnMut(&mut Transaction<'_, 'vars>) -> Result<R, Abort>,
    ) -> R {
        Logs::lend(&self.memory, |logs| logs.atomically(&self.memory, &mut None, body))
    }

    /// As [`try_atomically`], on this memory.
    #[inline]
    pub fn try_atomically<'vars, R, E>(
        &self,
        body: impl FnMut(&mut Fallible<'_, '_, 'vars, E>) -> Result<R, Abort>,
    ) -> Result<R, E> {
        Logs::lend(&self.memory, |logs| logs.try_atomically(&self.memory, &mut None, body))
    }

    /// As [`drop_old_values`], on this memory.
    pub fn drop_old_values(&self) {
        self.memory.drop_old_values();
    }

    /// A worker for the calling thread, or `None` while [`Config::workers`] of them exist. Only counts and
    /// [`in_steps`](Worker::in_steps) need one.
    pub fn worker(&self) -> Option<Worker<'_>> {
        let has_room = |count| (count < self.memory.seats.count()).then_some(count + 1);
        self.memory.workers.fetch_update(Relaxed, Relaxed, has_room).ok().map(|_| Worker::new(&self.memory))
    }
}

/// Garbage can hold variables, which hold the memory, so none may be left in it.
impl Drop for Stm {
    fn drop(&mut self) {
        self.memory.reclaimer.collect(&self.memory.seats, 0, &mut Vec::new(), &mut Pace::default());
    }
}

impl Memory {
    pub fn usual() -> &'static Arc<Self> {
        &USUAL.memory
    }

    pub fn is_usual(&self) -> bool {
        self.number == USUAL_NUMBER
    }

    /// For a new variable, which gets an ownership record of its own until they run out.
    pub fn next_home(&self) -> u64 {
        u64::from(self.number) << 32
            | (self.variables_made.fetch_add(1, Relaxed) % self.engine.orec_count()) as u64
    }

    /// Inside a transaction nothing is freed, since a destructor may block or run a transaction of its own.
    pub fn retire(&self, garbage: Garbage) {
        self.reclaimer.collect(
            &self.seats,
            0,
            &mut vec![garbage],
            &mut Pace::skipping(worker::is_in_transaction()),
        );
    }

    pub fn drop_old_values(&self) {
        self.reclaimer.collect(
            &self.seats,
            0,
            &mut Vec::new(),
            &mut Pace::skipping(worker::is_in_transaction()),
        );
    }
}
