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
use super::pending::Pending;
use super::recorder::Probe;
use super::stamps::{Since, Stamps};
use super::strategy::Atomically;
use super::turn::{Finally, Turn};
use crate::game::{Access, Outcome, Request};
use crate::probe::{AbortCause, Contested};
use crate::stm::stats::Stopwatch;
use crate::world::{Board, EntityId, Found, NodeId, Point, Rect, Sieve, Thing};
use std::cell::Cell;
use std::convert::Infallible;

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

    #[inline]
    fn act<P: Probe>(&self, turn: &mut Turn<'_, P>, scratch: &mut Scratch, request: &Request) -> Outcome {
        scratch.stopwatch.start(P::ON);
        turn.counters.commits += 1;
        let mut setbacks = 0;
        'attempt: while setbacks < SETBACKS_BEFORE_LOCKING {
            let (outcome, pending) = self.speculate(turn, &mut scratch.reads, request);
            turn.usher().before(Step::Commit);
            while setbacks < SETBACKS_BEFORE_LOCKING {
                setbacks += 1;
                match self.commit(turn, &scratch.reads, &pending) {
                    Ok(()) => return outcome,
                    Err(Setback::Busy(node)) => self.wait_for(turn, node, |stamps| stamps.holder().is_none()),
                    Err(Setback::Abort(cause, other, node)) => {
                        turn.count_abort(cause, other, Contested::Node(node), &mut scratch.stopwatch);
                        continue 'attempt;
                    }
                }
            }
        }
        self.act_under_locks(turn, &mut scratch.reads, request)
    }
}

impl Precise {
    #[inline]
    fn speculate<P: Probe>(
        &self,
        turn: &mut Turn<'_, P>,
        reads: &mut Vec<Read>,
        request: &Request,
    ) -> (Outcome, Pending) {
        reads.clear();
        let mut access = Speculation {
            nodes: &self.0,
            board: turn.stage.board,
            found: turn.found,
            reads,
            pending: Pending::default(),
        };
        let Ok(outcome) = turn.stage.perform::<P, _>(turn.thread, request, &mut access);
        (outcome, access.pending)
    }

    /// Never waits while it holds a lock, so the order in which it takes them does not matter.
    #[inline]
    fn commit<P: Probe>(
        &self,
        turn: &mut Turn<'_, P>,
        reads: &[Read],
        pending: &Pending,
    ) -> Result<(), Setback> {
        let (board, player) = (turn.stage.board, turn.player);
        if pending.is_empty() {
            turn.draw_ticket();
            return self.validate(reads, player);
        }
        let (mut writes, mut count) = ([(NodeId::ROOT, Point::default()); 3], 0);
        pending.places(|at| {
            writes[count] = (board.layout().home_of(at), at);
            count += 1;
        });
        let writes = &writes[..count];
        // Bit `i` is set if write `i` took its node's lock, and did not find it ours already.
        let held = Cell::new(0u8);
        let _held = Finally(|| {
            (0..count)
                .filter(|index| held.get() >> index & 1 == 1)
                .for_each(|index| self.0[writes[index].0].unlock())
        });
        for (index, &(node, _)) in writes.iter().enumerate() {
            if writes[..index].iter().all(|earlier| earlier.0 != node) {
                if !self.0[node].try_lock(player.0) {
                    return Err(Setback::Busy(node));
                }
                held.set(held.get() | 1 << index);
            }
        }
        turn.draw_ticket();
        self.validate(reads, player)?;
        write_back(board, pending);
        writes.iter().for_each(|&(node, at)| self.0[node].stamp(Thing::new(player, at).to_bits()));
        Ok(())
    }

    #[inline]
    fn validate(&self, reads: &[Read], player: EntityId) -> Result<(), Setback> {
        for read in reads {
            if !self.0[read.node].is_unchanged(read.version, player.0) {
                self.check_stamps(read, player)?;
            }
        }
        Ok(())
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
        let mut access = super::pending::Deferred { board, found: turn.found, pending: Pending::default() };
        let Ok(outcome) = turn.stage.perform::<P, _>(turn.thread, request, &mut access);
        write_back(board, &access.pending);
        access
            .pending
            .places(|at| self.0[board.layout().home_of(at)].stamp(Thing::new(player, at).to_bits()));
        outcome
    }
}

#[inline]
fn write_back(board: &Board, pending: &Pending) {
    pending.store_amounts(board);
    if let Some((thing, to)) = pending.moved {
        board.tree.relocate(thing, to, |_| ());
    }
}

struct Speculation<'a> {
    nodes: &'a PerNode<Stamps>,
    board: &'a Board,
    found: &'a mut Found,
    reads: &'a mut Vec<Read>,
    pending: Pending,
}

impl Access for Speculation<'_> {
    type Conflict = Infallible;

    #[inline]
    fn query(&mut self, area: Rect) -> Result<&[Thing], Infallible> {
        let (tree, sieve) = (&self.board.tree, Sieve::new(area));
        self.found.clear();
        tree.layout().nodes_near(area, |node| {
            self.reads.push(Read { node, version: self.nodes[node].version(), sieve });
            tree.list(node).collect(sieve, self.found);
        });
        Ok(self.found.things())
    }

    /// A read by id is a query of that entity's box, unless the first or latest query covers it.
    #[inline]
    fn read(&mut self, thing: Thing) -> Result<u8, Infallible> {
        let thing = self.pending.as_stored(thing);
        if ![self.reads.first(), self.reads.last()]
            .into_iter()
            .flatten()
            .any(|read| read.sieve.catches(thing))
        {
            let node = self.board.layout().home_of(thing.at());
            self.reads.insert(
                0,
                Read { node, version: self.nodes[node].version(), sieve: Sieve::only(thing.at()) },
            );
        }
        Ok(self.board.amount(thing.id()))
    }

    #[inline]
    fn write(&mut self, thing: Thing, amount: u8) -> Result<(), Infallible> {
        self.pending.set_amount(thing, amount);
        Ok(())
    }

    #[inline]
    fn relocate(&mut self, thing: Thing, to: Point) -> Result<(), Infallible> {
        self.pending.moved = Some((thing, to));
        Ok(())
    }
}
