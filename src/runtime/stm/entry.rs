//! The ways into the library: `atomically` on the default memory, and an [`Stm`] of the caller's own.

use super::config::{Config, Contention, Protocol};
use super::engine::Abort;
use super::fallible::Fallible;
use super::memory::Memory;
use super::reclamation::Pace;
use super::transaction::Transaction;
use super::value::Value;
use super::variable::Shared;
use super::worker::{Logs, Worker};
use crate::runtime::primitives::Ordering::Relaxed;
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

static USUAL: LazyLock<Stm> = LazyLock::new(|| Stm { memory: Memory::usual().clone() });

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
        Self { memory: Memory::new(&config) }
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
