//! An action's writes, held back until it is known to count.

use crate::engine::game::Access;
use crate::engine::world::{Board, Found, NodeId, Point, Rect, Relocation, Sieve, Thing};
use std::convert::Infallible;

/// An action moves its own player, and changes the amounts of that player and of one target.
#[derive(Clone, Copy)]
pub struct Pending {
    /// From the player's place to the same place, until it moves.
    pub relocation: Relocation,
    pub moves: bool,
    life: Option<u8>,
    pub target: Option<(Thing, NodeId, u8)>,
}

impl Pending {
    #[inline(always)]
    pub fn new(board: &Board, player: Thing) -> Self {
        let home = board.layout().home_of(player.at());
        Self {
            relocation: Relocation { old: player, new: player, old_home: home, new_home: home },
            moves: false,
            life: None,
            target: None,
        }
    }

    /// The entity as the tree still has it, before this action moved it, and the node that lists it.
    #[inline(always)]
    pub fn as_stored(&self, board: &Board, thing: Thing) -> (Thing, NodeId) {
        if self.is_player(thing) {
            (self.relocation.old, self.relocation.old_home)
        } else {
            (thing, board.layout().home_of(thing.at()))
        }
    }

    #[inline(always)]
    pub fn relocate(&mut self, board: &Board, thing: Thing, to: Point) {
        debug_assert!(self.is_player(thing));
        (self.relocation.new, self.relocation.new_home, self.moves) =
            (Thing::new(thing.id(), to), board.layout().home_of(to), true);
    }

    #[inline(always)]
    pub fn set_amount(&mut self, board: &Board, thing: Thing, amount: u8) {
        if self.is_player(thing) {
            self.life = Some(amount);
        } else {
            debug_assert!(self.target.is_none());
            self.target = Some((thing, board.layout().home_of(thing.at()), amount));
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        !self.moves & self.life.is_none() & self.target.is_none()
    }

    /// Visits the old and the new place of all that is written, each with its node.
    #[inline(always)]
    pub fn places(&self, mut visit: impl FnMut(Point, NodeId)) {
        if !self.is_empty() {
            visit(self.relocation.old.at(), self.relocation.old_home);
        }
        if self.moves {
            visit(self.relocation.new.at(), self.relocation.new_home);
        }
        if let Some((target, home, _)) = self.target {
            visit(target.at(), home);
        }
    }

    #[inline(always)]
    pub fn store_amounts(&self, board: &Board) {
        if let Some(life) = self.life {
            board.set_amount(self.relocation.old.id(), life);
        }
        if let Some((target, _, amount)) = self.target {
            board.set_amount(target.id(), amount);
        }
    }

    /// For one who holds every list that is written. `on_growth` is as for `Tree::relocate`.
    #[inline(always)]
    pub fn write_back(&self, board: &Board, on_growth: impl FnOnce(usize)) {
        self.store_amounts(board);
        if self.moves {
            board.tree.relocate(self.relocation, on_growth);
        }
    }

    #[inline(always)]
    fn is_player(&self, thing: Thing) -> bool {
        thing.id() == self.relocation.old.id()
    }
}

/// What an action keeps of its scans, to check them later. `()` keeps nothing.
pub trait Scans {
    /// Comes just before the node's list is scanned.
    #[inline(always)]
    fn note(&mut self, _node: NodeId, _sieve: Sieve) {}

    /// Whether a write to `thing` would be noticed.
    fn cover(&self, _thing: Thing) -> bool {
        true
    }
}

impl Scans for () {}

/// Access that reads the board as it is and only notes its writes.
pub struct Deferred<'a, S> {
    board: &'a Board,
    found: &'a mut Found,
    scans: S,
    pub pending: Pending,
}

impl<'a, S> Deferred<'a, S> {
    #[inline(always)]
    pub fn new(board: &'a Board, found: &'a mut Found, player: Thing, scans: S) -> Self {
        Self { board, found, scans, pending: Pending::new(board, player) }
    }
}

impl<S: Scans> Access for Deferred<'_, S> {
    type Conflict = Infallible;

    #[inline]
    fn query(&mut self, area: Rect) -> Result<&[Thing], Infallible> {
        let (tree, sieve) = (&self.board.tree, Sieve::new(area));
        self.found.clear();
        tree.layout().nodes_near(
            area,
            #[inline(always)]
            |node| {
                self.scans.note(node, sieve);
                tree.list(node).collect(sieve, self.found);
            },
        );
        Ok(self.found.things())
    }

    /// A read by id is a query of that entity's box, and the rules have always made one already.
    #[inline(always)]
    fn read(&mut self, thing: Thing) -> Result<u8, Infallible> {
        debug_assert!(self.scans.cover(self.pending.as_stored(self.board, thing).0));
        Ok(self.board.amount(thing.id()))
    }

    #[inline]
    fn write(&mut self, thing: Thing, amount: u8) -> Result<(), Infallible> {
        self.pending.set_amount(self.board, thing, amount);
        Ok(())
    }

    #[inline]
    fn relocate(&mut self, thing: Thing, to: Point) -> Result<(), Infallible> {
        self.pending.relocate(self.board, thing, to);
        Ok(())
    }
}
