//! Optimistic, like the STM, but what is validated is the boxes that an action asked about, and not
//! each entity that it scanned past.
//!
//! An action runs without locks and holds its writes back. To commit, it locks the areanodes that
//! it writes in, checks the writes that others have stamped on the nodes it read since it read
//! them, and stamps its own. Only a write inside one of its boxes aborts it. A scan needs no
//! protection of its own, because it cannot miss an entity that stays put: see `List::collect`.

use super::StrategyInfo;
use super::gate::Step;
use super::list_locks::PerNode;
use super::pending::{Deferred, Pending, Scans};
use super::recorder::Probe;
use super::stamps::{Since, Stamps};
use super::strategy::Atomically;
use super::turn::{Finally, Turn};
use crate::engine::game::{Outcome, Request};
use crate::engine::probe::{AbortCause, Contested};
use crate::engine::world::{Board, EntityId, NodeId, Relocation, Sieve, Thing};
use crate::runtime::stm::stats::Stopwatch;
use std::cell::Cell;

pub const INFO: StrategyInfo = StrategyInfo {
    can_abort: true,
    ..StrategyInfo::new(
        "precise",
        "Optimistic, and aborts only if another action wrote inside a box that this one asked about.",
        |options| Precise::default().boxed(options),
    )
};

/// After so many setbacks an action locks all that it could touch, so that none starves.
const SETBACKS_BEFORE_LOCKING: u32 = 8;

#[derive(Default)]
struct Precise(PerNode<Stamps>);

#[derive(Default)]
struct Scratch {
    reads: Vec<Read>,
    stopwatch: Stopwatch,
}

/// A box that was asked about in one node, and that node's version just before.
struct Read {
    node: NodeId,
    version: u64,
    sieve: Sieve,
}

/// Why a commit did not go through.
#[derive(Clone, Copy)]
enum Setback {
    /// The node is in the middle of another commit. The attempt may well be good.
    Busy(NodeId),
    Abort(AbortCause, Option<EntityId>, NodeId),
}

impl Atomically for Precise {
    type Scratch = Scratch;

    fn prepare(&mut self, board: &Board) {
        self.0.fit(board);
    }

    #[inline(always)]
    fn act<P: Probe>(&self, turn: &mut Turn<'_, P>, scratch: &mut Scratch, request: &Request) -> Outcome {
        scratch.stopwatch.start(P::ON);
        turn.counters.commits += 1;
        let mut setbacks = 0;
        'attempt: loop {
            scratch.reads.clear();
            let reader = Reader { nodes: &self.0, reads: &mut scratch.reads };
            let mut access = Deferred::new(turn.stage.board, turn.found, request.player, reader);
            let Ok(outcome) = turn.stage.perform::<P, _>(turn.thread, request, &mut access);
            let pending = access.pending;
            turn.usher().before(Step::Commit);
            while let Err(setback) = self.commit(turn, &scratch.reads, &pending) {
                setbacks += 1;
                let is_aborted = self.bear(setback, turn, &mut scratch.stopwatch);
                if setbacks >= SETBACKS_BEFORE_LOCKING {
                    return self.act_under_locks(turn, &mut scratch.reads, request);
                } else if is_aborted {
                    continue 'attempt;
                }
            }
            return outcome;
        }
    }
}

impl Precise {
    /// Never waits while it holds a lock, so the order in which it takes them does not matter.
    #[inline(always)]
    fn commit<P: Probe>(
        &self,
        turn: &mut Turn<'_, P>,
        reads: &[Read],
        pending: &Pending,
    ) -> Result<(), Setback> {
        let player = turn.player;
        if pending.is_empty() {
            turn.draw_ticket();
            return self.validate(reads, player);
        }
        let Relocation { old_home, new_home, .. } = pending.relocation;
        let third =
            pending.target.map(|(_, home, _)| home).filter(|&home| (home != old_home) & (home != new_home));
        let _first = self.lock(old_home, player)?;
        let _second = if new_home == old_home { None } else { Some(self.lock(new_home, player)?) };
        let _third = third.map(|home| self.lock(home, player)).transpose()?;
        turn.draw_ticket();
        self.validate(reads, player)?;
        self.write_back(turn.stage.board, pending, player);
        Ok(())
    }

    #[inline(always)]
    fn lock(&self, node: NodeId, player: EntityId) -> Result<Finally<impl FnMut()>, Setback> {
        let stamps = &self.0[node];
        if stamps.try_lock(player.0) { Ok(Finally(|| stamps.unlock())) } else { Err(Setback::Busy(node)) }
    }

    #[inline(always)]
    fn write_back(&self, board: &Board, pending: &Pending, player: EntityId) {
        pending.write_back(board, |_| ());
        pending.places(
            #[inline(always)]
            |at, node| self.0[node].stamp(Thing::new(player, at).to_bits()),
        );
    }

    #[inline(always)]
    fn validate(&self, reads: &[Read], player: EntityId) -> Result<(), Setback> {
        for read in reads {
            if !self.0[read.node].is_unchanged(read.version, player.0) {
                self.check_stamps(read, player)?;
            }
        }
        Ok(())
    }

    /// Waits out a busy node, or counts an abort and says so.
    #[cold]
    fn bear<P: Probe>(&self, setback: Setback, turn: &mut Turn<'_, P>, stopwatch: &mut Stopwatch) -> bool {
        match setback {
            Setback::Busy(node) => self.wait_for(turn, node, |stamps| stamps.holder().is_none()),
            Setback::Abort(cause, other, node) => {
                turn.count_abort(cause, other, Contested::Node(node), stopwatch)
            }
        }
        matches!(setback, Setback::Abort(..))
    }

    /// A stamp is the place that was written, with the id of the player whose action wrote it.
    #[cold]
    fn check_stamps(&self, read: &Read, player: EntityId) -> Result<(), Setback> {
        match self.0[read.node]
            .since(read.version, player.0, |stamp| read.sieve.catches(Thing::from_bits(stamp)))
        {
            Since::NothingThatMatters => Ok(()),
            Since::Busy => Err(Setback::Busy(read.node)),
            Since::Hit(stamp) => {
                Err(Setback::Abort(AbortCause::Validation, Some(Thing::from_bits(stamp).id()), read.node))
            }
            Since::Overflow => Err(Setback::Abort(AbortCause::Overflow, None, read.node)),
        }
    }

    #[cold]
    fn wait_for<P: Probe>(&self, turn: &mut Turn<'_, P>, node: NodeId, is_over: impl Fn(&Stamps) -> bool) {
        let holder = self.0[node].holder();
        if !is_over(&self.0[node]) {
            turn.wait_until(holder.map(EntityId), Contested::Node(node), |_| is_over(&self.0[node]));
        }
    }

    /// Locks, in one order, every node that the action could read. Nothing can then abort it.
    #[cold]
    fn act_under_locks<P: Probe>(
        &self,
        turn: &mut Turn<'_, P>,
        reads: &mut Vec<Read>,
        request: &Request,
    ) -> Outcome {
        let (board, player) = (turn.stage.board, turn.player);
        reads.clear();
        board.layout().nodes_near(request.area_of_interest(), |node| {
            reads.push(Read { node, version: 0, sieve: Sieve::default() })
        });
        reads.sort_unstable_by_key(|read| read.node);
        let held = Cell::new(0);
        let _held = Finally(|| reads[..held.get()].iter().for_each(|read| self.0[read.node].unlock()));
        for read in reads.iter() {
            self.wait_for(turn, read.node, |stamps| stamps.try_lock(player.0));
            held.set(held.get() + 1);
        }
        turn.counters.ran_alone += 1;
        turn.draw_ticket();
        let mut access = Deferred::new(board, turn.found, request.player, ());
        let Ok(outcome) = turn.stage.perform::<P, _>(turn.thread, request, &mut access);
        self.write_back(board, &access.pending, player);
        outcome
    }
}

/// Fills an attempt's reads.
struct Reader<'a> {
    nodes: &'a PerNode<Stamps>,
    reads: &'a mut Vec<Read>,
}

impl Scans for Reader<'_> {
    #[inline(always)]
    fn note(&mut self, node: NodeId, sieve: Sieve) {
        self.reads.push(Read { node, version: self.nodes[node].version(), sieve });
    }

    fn cover(&self, thing: Thing) -> bool {
        self.reads.iter().any(|read| read.sieve.catches(thing))
    }
}
