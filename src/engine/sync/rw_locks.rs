//! Reader-writer locks on the leaves: the obvious rival when most accesses are reads.
//!
//! Whether an action writes is unknown until it has run. So it shares its leaves, holds its writes
//! back, and then upgrades just the leaves that it writes in. Two upgrades can wait for each other;
//! one that does not succeed soon therefore lets go, and runs again with every leaf to itself.

use super::StrategyInfo;
use super::context::{ActionContext, ReleaseOnDrop};
use super::list_locks::PerNode;
use super::recorder::Probe;
use super::schedule::YieldPoint;
use super::strategy::Strategy;
use crate::engine::config::Family;
use crate::engine::game::Outcome;
use crate::engine::probe::{AbortCause, Contested};
use crate::engine::world::{EntityId, NodeId, World};
use crate::runtime::primitives::{AtomicU32, Cores, Ordering, SpinLock, native};
use crate::runtime::stm::stats::Stopwatch;
use std::cell::Cell;

pub const INFO: StrategyInfo = StrategyInfo {
    family: Family::Locks,
    holds_locks: true,
    can_abort: true,
    ..StrategyInfo::new(
        "rw-locks",
        "Actions share the leaves that they could reach, and upgrade those that they write in.",
        |options| RwLocks::default().boxed(options),
    )
};

#[derive(Default)]
struct RwLocks {
    leaves: PerNode<RwLock>,
    parents: PerNode<SpinLock>,
}

#[derive(Default)]
struct RwLock {
    /// The number of holders, a writer among them, and [`Self::WRITER`].
    state: AtomicU32,
    /// The two latest holders, to name in a conflict. Advisory, and so `Relaxed`.
    latest: [native::AtomicU32; 2],
}

impl RwLock {
    /// A holder writes, or is waiting for the others to leave so that it can. No new holder enters.
    const WRITER: u32 = 1 << 31;

    /// Every change of the state is a read-modify-write, so each `Acquire` sees all earlier `Release`s.
    #[inline]
    fn try_enter(&self, cores: Cores, as_writer: bool) -> bool {
        let mut state = self.state.on(cores).load(Ordering::Relaxed);
        while state & Self::WRITER == 0 {
            let entered = state + 1 + if as_writer { Self::WRITER } else { 0 };
            match self.state.on(cores).compare_exchange(state, entered, Ordering::Acquire, Ordering::Relaxed)
            {
                Ok(_) => return true,
                Err(now) => state = now,
            }
        }
        false
    }

    #[inline]
    fn try_claim_upgrade(&self, cores: Cores) -> bool {
        self.state.on(cores).fetch_or(Self::WRITER, Ordering::Acquire) & Self::WRITER == 0
    }

    #[inline]
    fn has_one_holder(&self, cores: Cores) -> bool {
        self.state.on(cores).load(Ordering::Acquire) & !Self::WRITER == 1
    }

    #[inline]
    fn leave(&self, cores: Cores, as_writer: bool) {
        self.state.on(cores).fetch_sub(1 + if as_writer { Self::WRITER } else { 0 }, Ordering::Release);
    }

    fn note_holder(&self, player: EntityId) {
        self.latest[1].store(self.latest[0].swap(player.0 + 1, Ordering::Relaxed), Ordering::Relaxed);
    }

    fn other_holder(&self, player: EntityId) -> Option<EntityId> {
        self.latest
            .iter()
            .filter_map(|holder| holder.load(Ordering::Relaxed).checked_sub(1))
            .map(EntityId)
            .find(|&holder| holder != player)
    }
}

#[derive(Default)]
struct Scratch {
    leaves: Vec<NodeId>,
    /// For each leaf that is held so far, whether it is held as a writer.
    as_writer: Vec<Cell<bool>>,
    /// The leaves that the attempt writes in.
    written: std::cell::RefCell<Vec<NodeId>>,
    stopwatch: Stopwatch,
}

impl Strategy for RwLocks {
    type Scratch = Scratch;

    fn prepare(&mut self, world: &World) {
        self.leaves.fit(world);
        self.parents.fit(world);
    }

    #[inline(always)]
    fn run(&self, action: &mut ActionContext<impl Probe>, scratch: &mut Scratch) -> Outcome {
        action.leaves_in_tree_order(&mut scratch.leaves);
        action.start_timing(&mut scratch.stopwatch);
        let mut exclusive = false;
        loop {
            scratch.as_writer.clear();
            scratch.as_writer.resize(scratch.leaves.len(), Cell::new(exclusive));
            match self.attempt(action, scratch) {
                Ok(outcome) => return outcome,
                Err((leaf, other)) => action.count_abort(
                    AbortCause::Contention,
                    other,
                    Contested::Node(leaf),
                    &mut scratch.stopwatch,
                ),
            }
            exclusive = true;
        }
    }
}

/// The leaf that could not be upgraded, and who else held it.
type Refusal = (NodeId, Option<EntityId>);

impl RwLocks {
    #[inline(always)]
    fn attempt<P: Probe>(
        &self,
        action: &mut ActionContext<P>,
        scratch: &Scratch,
    ) -> Result<Outcome, Refusal> {
        let (world, held) = (action.world(), Cell::new(0));
        let holds = || scratch.leaves.iter().zip(&scratch.as_writer);
        let _held = ReleaseOnDrop(|| {
            holds()
                .take(held.get())
                .for_each(|(&leaf, as_writer)| self.leaves[leaf].leave(P::CORES, as_writer.get()))
        });
        for (&leaf, as_writer) in holds() {
            let (lock, over) = (&self.leaves[leaf], Contested::Node(leaf));
            let player = action.player();
            action.acquire(over, || lock.other_holder(player), || lock.try_enter(P::CORES, as_writer.get()));
            held.set(held.get() + 1);
            if action.is_recorded() {
                lock.note_holder(action.player());
            }
            if as_writer.get() && !lock.has_one_holder(P::CORES) {
                action
                    .wait_until(lock.other_holder(action.player()), over, |_| lock.has_one_holder(P::CORES));
            }
        }
        action.note_leaves_held();

        let (outcome, write_set) = action.perform_deferred(());
        action.begin_commit();
        // Any action that can see an entity holds the leaf under its corner.
        let mut written = scratch.written.borrow_mut();
        written.clear();
        write_set.places(&action.buffers.written, |at, _| written.push(world.layout().leaf_at(at)));
        written.sort_unstable();
        for (&leaf, as_writer) in
            holds().filter(|(leaf, as_writer)| !as_writer.get() && written.binary_search(leaf).is_ok())
        {
            self.upgrade(action, leaf, as_writer)?;
        }
        action.yielder().before(YieldPoint::WriteBack);
        action.draw_ticket();
        write_set.store_amounts(world, &action.buffers.written);
        if write_set.moves {
            self.parents.relocate(action, write_set.relocation, |node| !world.layout().is_leaf(node));
        }
        Ok(outcome)
    }

    #[inline]
    fn upgrade<P: Probe>(
        &self,
        action: &mut ActionContext<P>,
        leaf: NodeId,
        as_writer: &Cell<bool>,
    ) -> Result<(), Refusal> {
        let lock = &self.leaves[leaf];
        as_writer.set(lock.try_claim_upgrade(P::CORES));
        if as_writer.get() && !lock.has_one_holder(P::CORES) {
            action.wait_until(lock.other_holder(action.player()), Contested::Node(leaf), |backoff| {
                lock.has_one_holder(P::CORES) || !backoff.is_spinning()
            });
        }
        if as_writer.get() && lock.has_one_holder(P::CORES) {
            Ok(())
        } else {
            Err((leaf, lock.other_holder(action.player())))
        }
    }
}
