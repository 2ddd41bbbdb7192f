//! The protocols, over numbered ownership records, or orecs. What an orec guards is the caller's business: the library's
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
mod descriptor;
mod orecs;
mod recovery;

pub(crate) use attempt::{Attempt, Context};

use super::config::{Config, Contention, Protocol, Readers};
use super::stats::Cause;
use crate::runtime::primitives::{AtomicU64, Cores, Instant};
use crossbeam::utils::CachePadded;
use descriptor::Descriptor;
use orecs::OwnershipRecords;

/// The attempt is over, because it met a conflict, retried or failed. Pass it on with `?`.
#[derive(Debug)]
pub struct Abort(pub(super) ());

/// Who was in the way, and over what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Conflict {
    /// `None` when the other transaction was running alone.
    pub orec: Option<usize>,
    /// The other transaction's label, if it is known.
    pub rival: Option<u32>,
}

/// Hears of a thread's conflicts.
pub(crate) trait ConflictListener {
    /// Off, no call matters and nothing extra is timed or stored.
    const ON: bool;
    /// Simulated cores are always listened to.
    const CORES: Cores = Cores::real_unless(Self::ON);

    fn waited(&mut self, _conflict: Conflict, _since: Instant) {}
    fn aborted(&mut self, _cause: Cause, _conflict: Conflict, _since: Instant) {}
    /// Called on every round of a wait.
    fn blocked(&mut self) {}
}

impl ConflictListener for () {
    const ON: bool = false;
    const CORES: Cores = CORES;
}

/// What the library runs on. Its tests use simulated cores too.
pub(crate) const CORES: Cores = Cores::real_unless(cfg!(test));

pub(crate) struct Engine {
    policy: Policy,
    orecs: OwnershipRecords,
    descriptors: Box<[CachePadded<Descriptor>]>,
    /// `Tl2`'s. No version is more than one ahead of it.
    clock: CachePadded<AtomicU64>,
    /// Hands out ages.
    births: CachePadded<AtomicU64>,
    /// A ticket lock for running alone: tickets drawn, and tickets that have had their turn.
    irrevocable: CachePadded<[AtomicU64; 2]>,
}

/// A [`Config`], as the questions that the code asks of it.
#[derive(Clone, Copy)]
struct Policy {
    visible_readers: bool,
    /// From the first write on, other writers are shut out.
    owns_early: bool,
    /// From the first write on, new readers are shut out.
    locks_out_readers_early: bool,
    /// At the first write, earlier readers are dealt with.
    clears_early: bool,
    aborts_readers: bool,
    older_wins: bool,
    partial_rollback: bool,
    /// Under `Tl2`, a commit only reads the clock, and a reader that meets a newer version moves it on.
    defers_clock: bool,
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
            locks_out_readers_early: eagerness >= 2,
            clears_early: eagerness >= 3,
            aborts_readers: readers == Some(Readers::Abort),
            older_wins: config.contention == Contention::OlderWins,
            partial_rollback: config.partial_rollback,
            defers_clock: false,
        };
        Self {
            policy,
            orecs: OwnershipRecords::new(
                config.units,
                if policy.visible_readers { config.workers } else { 0 },
            ),
            descriptors: (0..config.workers).map(|_| CachePadded::default()).collect(),
            clock: CachePadded::default(),
            births: CachePadded::default(),
            irrevocable: CachePadded::default(),
        }
    }

    /// Threads that use different data then share no cache line that is often written. The price is that every commit
    /// validates. This is the scheme GV5 of Dice, Shalev and Shavit's TL2.
    pub fn with_deferred_clock(mut self) -> Self {
        self.policy.defers_clock = true;
        self
    }

    /// Replaces the orecs, between transactions. The clock goes on, since threads remember its time.
    pub fn resize(&mut self, orecs: usize) {
        self.orecs = OwnershipRecords::new(
            orecs,
            if self.policy.visible_readers { self.descriptors.len() } else { 0 },
        );
    }

    /// Each orec that is in use, with the label of a transaction that has it and whether that has only read it.
    pub fn holds(&self) -> impl Iterator<Item = (usize, u32, bool)> {
        let (table, threads) = (self.orecs.on(Cores::ANY), self.descriptors.len());
        let pairs =
            (0..self.orec_count()).flat_map(move |orec| (0..threads).map(move |thread| (orec, thread)));
        pairs.filter_map(move |(orec, thread)| {
            let owns = table.get(orec).owner() == Some(thread);
            let has_it = owns || self.policy.visible_readers && table.is_marked(orec, thread);
            has_it.then(|| (orec, self.descriptors[thread].label(), !owns))
        })
    }

    /// An orec's version, and whether it is locked.
    pub fn version(&self, orec: usize) -> (u64, bool) {
        let record = self.orecs.on(Cores::ANY).get(orec);
        (record.version(), record.owner().is_some())
    }

    pub fn orec_count(&self) -> usize {
        self.orecs.count()
    }
}
