//! Optimistic, like the STM, but it validates the boxes that an action asked about, and not each entity
//! that the action scanned past.
//!
//! An action runs without locks, and keeps its writes in a write set. [`Precise::commit`] then
//!
//! 1. locks the areanodes that the action writes in, and draws its ticket;
//! 2. validates: each areanode has a log of the places written in it, and a write that was logged since the
//!    action read that node, and lies inside one of the action's boxes, aborts the action;
//! 3. writes back, adds its own places to the logs, and unlocks.
//!
//! A scan needs no protection of its own, because it cannot miss an entity that stays put: see `List::collect`.

use super::StrategyInfo;
use super::context::{ActionContext, ReleaseOnDrop};
use super::list_locks::PerNode;
use super::recorder::Probe;
use super::schedule::Hold;
use super::schedule::YieldPoint;
use super::strategy::{Log, Strategy};
use super::write_log::{Since, WriteLog};
use super::write_set::{Scans, WriteSet};
use crate::engine::config::Family;
use crate::engine::game::Outcome;
use crate::engine::probe::{AbortCause, Contested, Histograms};
use crate::engine::world::{BoxFilter, Entity, EntityId, NodeId, Relocation, World, WrittenAmounts, mix};
use crate::runtime::primitives::{Backoff, Cores};
use crate::runtime::stm::stats::Stopwatch;
use std::cell::Cell;
use std::marker::PhantomData;

pub const INFO: StrategyInfo = StrategyInfo {
    family: Family::Optimistic,
    can_abort: true,
    ..StrategyInfo::new(
        "precise",
        "Optimistic, and aborts only if another action wrote inside a box that this one asked about.",
        |options| Precise::default().boxed(options),
    )
};

/// After so many aborts, or so many failed commits of any kind, an action locks all that it could touch, so that none
/// starves. Doing so holds up a whole crowd, and a node that is merely busy is no reason for it.
const ABORTS_BEFORE_LOCKING: u32 = 8;
const FAILURES_BEFORE_LOCKING: u32 = 64;

#[derive(Default)]
struct Precise(PerNode<WriteLog>);

#[derive(Default)]
struct Scratch {
    reads: Vec<Read>,
    /// The nodes that a commit has locked.
    locked: Vec<NodeId>,
    stopwatch: Stopwatch,
    sizes: Histograms,
}

/// A box that was asked about in one node, and that node's version just before.
struct Read {
    node: NodeId,
    version: u64,
    filter: BoxFilter,
}

/// Why a commit did not go through.
#[derive(Clone, Copy)]
enum CommitFailure {
    /// The node is in the middle of another commit. The attempt may well be good.
    Busy(NodeId),
    Abort(AbortCause, Option<EntityId>, NodeId),
}

impl Strategy for Precise {
    type Scratch = Scratch;

    fn holds(&self, world: &World) -> Vec<Hold> {
        let hold = |node| {
            let player = EntityId(self.0[node].holder(Cores::ANY)?);
            Some(Hold { player, over: Contested::Node(node), is_shared: false })
        };
        (NodeId::ROOT.0..world.layout().leaf_ids().end).map(NodeId).filter_map(hold).collect()
    }

    fn prepare(&mut self, world: &World) {
        self.0.fit(world);
    }

    #[inline(always)]
    fn run(&self, action: &mut ActionContext<impl Probe>, scratch: &mut Scratch) -> Outcome {
        self.transact(action, scratch)
    }

    fn tally(scratch: &mut Scratch, log: &mut Log) {
        log.histograms += &std::mem::take(&mut scratch.sizes);
    }
}

impl Precise {
    #[inline(always)]
    fn transact<P: Probe>(&self, action: &mut ActionContext<P>, scratch: &mut Scratch) -> Outcome {
        action.start_timing(&mut scratch.stopwatch);
        action.counters.commits += 1;
        let (mut failures, mut retries) = (0, 0);
        'attempt: loop {
            scratch.reads.clear();
            let reader = Reader::<P> { probe: PhantomData, nodes: &self.0, reads: &mut scratch.reads };
            let (outcome, write_set) = action.perform_deferred(reader);
            action.begin_commit();
            while let Err(failure) = self.commit(action, &scratch.reads, &write_set, &mut scratch.locked) {
                failures += 1;
                let is_aborted = self.handle_failure(failure, action, &mut scratch.stopwatch);
                retries += u32::from(is_aborted);
                if retries >= ABORTS_BEFORE_LOCKING || failures >= FAILURES_BEFORE_LOCKING {
                    scratch.sizes.add(retries, scratch.reads.len(), write_set.len());
                    return self.run_under_locks(action, &mut scratch.reads);
                } else if is_aborted {
                    continue 'attempt;
                } else if failures > 1 && !write_set.is_empty() {
                    stagger(action.player(), failures);
                }
            }
            scratch.sizes.add(retries, scratch.reads.len(), write_set.len());
            return outcome;
        }
    }

    /// Never waits while it holds a lock, so the order in which it takes them does not matter.
    #[inline(always)]
    fn commit<P: Probe>(
        &self,
        action: &mut ActionContext<P>,
        reads: &[Read],
        write_set: &WriteSet,
        locked: &mut Vec<NodeId>,
    ) -> Result<(), CommitFailure> {
        let player = action.player();
        if write_set.is_empty() {
            action.draw_ticket();
            return self.validate::<P>(reads, player);
        }
        let Relocation { old_home, new_home, .. } = write_set.relocation;
        let _old = self.lock::<P>(old_home, player)?;
        let _new = if new_home == old_home { None } else { Some(self.lock::<P>(new_home, player)?) };
        let mut targets = LockedNodes::<P> { probe: PhantomData, logs: &self.0, nodes: locked };
        let mut all_locked = Ok(());
        write_set.targets(&action.buffers.written, |_, home, _| {
            all_locked = all_locked.and_then(|()| targets.lock(home, player))
        });
        all_locked?;
        action.yielder().before(YieldPoint::Validate);
        action.draw_ticket();
        self.validate::<P>(reads, player)?;
        action.yielder().before(YieldPoint::WriteBack);
        self.write_back::<P>(action.world(), &action.buffers.written, write_set, player);
        Ok(())
    }

    #[inline(always)]
    fn lock<P: Probe>(
        &self,
        node: NodeId,
        player: EntityId,
    ) -> Result<ReleaseOnDrop<impl FnMut()>, CommitFailure> {
        let write_log = &self.0[node];
        if write_log.try_lock(P::CORES, player.0) {
            Ok(ReleaseOnDrop(|| write_log.unlock(P::CORES)))
        } else {
            Err(CommitFailure::Busy(node))
        }
    }

    #[inline(always)]
    fn write_back<P: Probe>(
        &self,
        world: &World,
        written: &WrittenAmounts,
        write_set: &WriteSet,
        player: EntityId,
    ) {
        write_set.write_back(world, written, |_| ());
        write_set.places(
            written,
            #[inline(always)]
            |at, node| self.0[node].append(P::CORES, Entity::new(player, at).to_bits()),
        );
    }

    #[inline(always)]
    fn validate<P: Probe>(&self, reads: &[Read], player: EntityId) -> Result<(), CommitFailure> {
        for read in reads {
            if !self.0[read.node].is_unchanged(P::CORES, read.version, player.0) {
                self.check_write_log(read, player)?;
            }
        }
        Ok(())
    }

    /// Waits out a busy node, or counts an abort and says so.
    #[cold]
    fn handle_failure(
        &self,
        failure: CommitFailure,
        action: &mut ActionContext<impl Probe>,
        stopwatch: &mut Stopwatch,
    ) -> bool {
        match failure {
            CommitFailure::Busy(node) => {
                self.wait_for(action, node, |write_log| write_log.holder(Cores::ANY).is_none())
            }
            CommitFailure::Abort(cause, other, node) => {
                action.count_abort(cause, other, Contested::Node(node), stopwatch)
            }
        }
        matches!(failure, CommitFailure::Abort(..))
    }

    /// An entry of the log is the place that was written, with the id of the player whose action wrote it.
    #[cold]
    fn check_write_log(&self, read: &Read, player: EntityId) -> Result<(), CommitFailure> {
        match self.0[read.node]
            .since(read.version, player.0, |entry| read.filter.catches(Entity::from_bits(entry)))
        {
            Since::NothingThatMatters => Ok(()),
            Since::Busy => Err(CommitFailure::Busy(read.node)),
            Since::Hit(entry) => Err(CommitFailure::Abort(
                AbortCause::Validation,
                Some(Entity::from_bits(entry).id()),
                read.node,
            )),
            Since::Overflow => Err(CommitFailure::Abort(AbortCause::Overflow, None, read.node)),
        }
    }

    #[cold]
    fn wait_for(
        &self,
        action: &mut ActionContext<impl Probe>,
        node: NodeId,
        is_over: impl Fn(&WriteLog) -> bool,
    ) {
        let holder = self.0[node].holder(Cores::ANY);
        if !is_over(&self.0[node]) {
            action.wait_until(holder.map(EntityId), Contested::Node(node), |_| is_over(&self.0[node]));
        }
    }

    /// Locks, in one order, every node that the action could read. Nothing can then abort it.
    #[cold]
    fn run_under_locks<P: Probe>(&self, action: &mut ActionContext<P>, reads: &mut Vec<Read>) -> Outcome {
        let (world, player) = (action.world(), action.player());
        reads.clear();
        world.layout().nodes_near(action.area_of_interest(), |node| {
            reads.push(Read { node, version: 0, filter: BoxFilter::default() })
        });
        reads.sort_unstable_by_key(|read| read.node);
        let held = Cell::new(0);
        let _held =
            ReleaseOnDrop(|| reads[..held.get()].iter().for_each(|read| self.0[read.node].unlock(P::CORES)));
        for read in reads.iter() {
            self.wait_for(action, read.node, |write_log| write_log.try_lock(P::CORES, player.0));
            held.set(held.get() + 1);
        }
        action.counters.ran_alone += 1;
        action.draw_ticket();
        let (outcome, write_set) = action.perform_deferred(());
        self.write_back::<P>(world, &action.buffers.written, &write_set, player);
        outcome
    }
}

/// Two commits that each hold what the other read would otherwise let go and try again in step.
#[cold]
fn stagger(player: EntityId, failures: u32) {
    let mut backoff = Backoff::default();
    (0..mix(u64::from(player.0) << 32 | u64::from(failures)) % 5).for_each(|_| backoff.snooze());
}

/// The nodes of a commit's targets. Dropping it unlocks them.
struct LockedNodes<'a, P: Probe> {
    probe: PhantomData<P>,
    logs: &'a PerNode<WriteLog>,
    nodes: &'a mut Vec<NodeId>,
}

impl<P: Probe> LockedNodes<'_, P> {
    /// A node that the player holds already is passed over.
    fn lock(&mut self, node: NodeId, player: EntityId) -> Result<(), CommitFailure> {
        if self.logs[node].holder(P::CORES) != Some(player.0) {
            self.logs[node]
                .try_lock(P::CORES, player.0)
                .then(|| self.nodes.push(node))
                .ok_or(CommitFailure::Busy(node))?;
        }
        Ok(())
    }
}

impl<P: Probe> Drop for LockedNodes<'_, P> {
    #[inline]
    fn drop(&mut self) {
        while let Some(node) = self.nodes.pop() {
            self.logs[node].unlock(P::CORES);
        }
    }
}

/// Fills an attempt's reads.
struct Reader<'a, P> {
    probe: PhantomData<P>,
    nodes: &'a PerNode<WriteLog>,
    reads: &'a mut Vec<Read>,
}

impl<P: Probe> Scans for Reader<'_, P> {
    #[inline(always)]
    fn note(&mut self, node: NodeId, filter: BoxFilter) {
        self.reads.push(Read { node, version: self.nodes[node].version(P::CORES), filter });
    }

    fn cover(&self, entity: Entity) -> bool {
        self.reads.iter().any(|read| read.filter.catches(entity))
    }
}
