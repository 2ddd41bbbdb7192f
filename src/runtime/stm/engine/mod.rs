//! The protocols, over numbered units. What a unit guards is the caller's business: the library's
//! variables and the game's lists both sit on top of this. `docs/stm.md` argues its correctness.
//!
//! Writes are always held back by the caller until commit. An attempt goes:
//!
//! ```text
//! open_read, (load), confirm ... open_write ... lock_writes, decide, (write back), finish
//! ```
//!
//! and after any `Err`, `recover` says from which step to go on.

mod attempt;
mod commit;
mod contention;
mod peer;
mod recovery;
mod units;

pub(crate) use attempt::{Attempt, Context};

use super::config::{Config, Contention, Protocol, Readers};
use super::stats::Cause;
use crate::runtime::primitives::{AtomicU64, Instant};
use crossbeam::utils::CachePadded;
use peer::Peer;
use units::Units;

/// The transaction met a conflict and must be run again. Pass it on with `?`.
#[derive(Debug)]
pub struct Abort(());

/// Who was in the way, and over what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Clash {
    /// `None` when the other transaction was running alone.
    pub unit: Option<usize>,
    /// The other transaction's label, if it is known.
    pub rival: Option<u32>,
}

/// Hears of a thread's conflicts.
pub(crate) trait Watch {
    /// Off, no call matters and nothing extra is timed or stored.
    const ON: bool;

    fn waited(&mut self, _clash: Clash, _since: Instant) {}
    fn aborted(&mut self, _cause: Cause, _clash: Clash, _since: Instant) {}
    /// Called on every round of a wait.
    fn blocked(&mut self) {}
}

impl Watch for () {
    const ON: bool = false;
}

pub(crate) struct Engine {
    policy: Policy,
    units: Units,
    peers: Box<[CachePadded<Peer>]>,
    /// `Tl2`'s count of commits that wrote.
    clock: CachePadded<AtomicU64>,
    /// Hands out ages.
    births: CachePadded<AtomicU64>,
    /// A ticket lock for running alone: tickets drawn, and tickets that have had their turn.
    solo: CachePadded<[AtomicU64; 2]>,
}

/// A [`Config`], as the questions that the code asks of it.
#[derive(Clone, Copy)]
struct Policy {
    visible_readers: bool,
    /// From the first write on, other writers are shut out.
    owns_early: bool,
    /// From the first write on, new readers are shut out.
    seals_early: bool,
    /// At the first write, earlier readers are dealt with.
    clears_early: bool,
    aborts_readers: bool,
    older_wins: bool,
    partial_rollback: bool,
}

impl Engine {
    pub fn new(config: &Config) -> Self {
        assert!(
            (1..=Config::MOST_WORKERS).contains(&config.workers),
            "an STM has from 1 to {} workers",
            Config::MOST_WORKERS
        );
        assert!((1..=u32::MAX as usize).contains(&config.units), "an STM has from 1 to 2^32 - 1 units");
        let (eagerness, readers) = match config.protocol {
            Protocol::Pessimistic(readers) => (3, Some(readers)),
            Protocol::PartlyReadOptimistic(readers) => (2, Some(readers)),
            Protocol::ReadOptimistic(readers) => (1, Some(readers)),
            Protocol::Optimistic(readers) => (0, Some(readers)),
            Protocol::Tl2 => (0, None),
        };
        let policy = Policy {
            visible_readers: readers.is_some(),
            owns_early: eagerness >= 1,
            seals_early: eagerness >= 2,
            clears_early: eagerness >= 3,
            aborts_readers: readers == Some(Readers::Abort),
            older_wins: config.contention == Contention::OlderWins,
            partial_rollback: config.partial_rollback,
        };
        Self {
            policy,
            units: Units::new(config.units, if policy.visible_readers { config.workers } else { 0 }),
            peers: (0..config.workers).map(|_| CachePadded::default()).collect(),
            clock: CachePadded::default(),
            births: CachePadded::default(),
            solo: CachePadded::default(),
        }
    }

    /// Replaces the units, between transactions. The clock goes on, since threads remember its time.
    pub fn resize(&mut self, units: usize) {
        self.units = Units::new(units, if self.policy.visible_readers { self.peers.len() } else { 0 });
    }

    pub fn unit_count(&self) -> usize {
        self.units.count()
    }
}
