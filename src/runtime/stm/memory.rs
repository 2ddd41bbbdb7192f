//! What all the transactions and variables of one memory share.

use super::config::{Config, Protocol};
use super::engine::Engine;
use super::reclamation::{Pace, Reclaimer};
use super::seats::Seats;
use super::sleepers::Sleepers;
use super::value::Garbage;
use crate::runtime::primitives::Ordering::Relaxed;
use crate::runtime::primitives::native::AtomicUsize;
use crate::runtime::primitives::shares_its_thread;
use crossbeam::utils::CachePadded;
use std::cell::Cell;
use std::sync::{Arc, LazyLock};

const USUAL_NUMBER: u32 = 0;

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

impl Memory {
    pub fn usual() -> &'static Arc<Self> {
        // Its readers are invisible, so they cost the least and disturb nobody.
        static USUAL: LazyLock<Arc<Memory>> = LazyLock::new(|| {
            let config = Config {
                protocol: Protocol::Tl2,
                workers: Config::MOST_WORKERS,
                units: 1 << 18,
                ..Config::default()
            };
            Memory::numbered(&config, USUAL_NUMBER)
        });
        &USUAL
    }

    pub fn new(config: &Config) -> Arc<Self> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        // A number that came round again would let one memory's transaction read another's variable, unprotected.
        let made = MADE.fetch_update(Relaxed, Relaxed, |made| (made < u32::MAX as usize).then(|| made + 1));
        Self::numbered(config, made.expect("a process can make 2^32 memories") as u32 + 1)
    }

    fn numbered(config: &Config, number: u32) -> Arc<Self> {
        let (engine, workers, variables_made) =
            (Engine::new(config).with_deferred_clock(), 0.into(), CachePadded::default());
        let (seats, reclaimer, sleepers) =
            (Seats::new(config.workers), Reclaimer::new(config.workers), Sleepers::new(config.units));
        Self { engine, number, seats, reclaimer, sleepers, workers, variables_made }.into()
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
            &mut Pace::skipping(IS_IN_TRANSACTION.get()),
        );
    }

    pub fn drop_old_values(&self) {
        self.reclaimer.collect(&self.seats, 0, &mut Vec::new(), &mut Pace::skipping(IS_IN_TRANSACTION.get()));
    }
}

thread_local! {
    static IS_IN_TRANSACTION: Cell<bool> = const { Cell::new(false) };
}

/// A second transaction on this thread could wait for the first for ever.
pub(super) struct OnlyTransaction;

impl OnlyTransaction {
    #[inline(always)]
    pub fn begin() -> Self {
        let is_nested = IS_IN_TRANSACTION.replace(true) && !shares_its_thread();
        assert!(
            !is_nested,
            "a transaction cannot begin inside another on the same thread: pass the `Transaction` on, or use `after_commit`"
        );
        Self
    }
}

impl Drop for OnlyTransaction {
    #[inline(always)]
    fn drop(&mut self) {
        IS_IN_TRANSACTION.set(false);
    }
}
