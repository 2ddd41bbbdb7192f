//! A lock for each areanode, and the brief use of it that keeps a shared list whole.

use super::recorder::Probe;
use super::turn::{Finally, Turn};
use crate::engine::game::Access;
use crate::engine::probe::Contested;
use crate::engine::world::{Board, NodeId, Point, Rect, Relocation, Sieve, Thing};
use crate::runtime::primitives::SpinLock;
use std::convert::Infallible;

/// One cache line each, so that threads in neighbouring leaves do not disturb each other.
#[derive(Default)]
#[repr(align(64))]
struct Padded<T>(T);

/// A `T` for every node of the tree.
#[derive(Default)]
pub struct PerNode<T>(Vec<Padded<T>>);

impl<T: Default> PerNode<T> {
    pub fn fit(&mut self, board: &Board) {
        self.0.resize_with(board.layout().leaf_ids().end as usize, Padded::default);
    }
}

impl<T> std::ops::Index<NodeId> for PerNode<T> {
    type Output = T;

    #[inline]
    fn index(&self, node: NodeId) -> &T {
        &self.0[node.index()].0
    }
}

impl PerNode<SpinLock> {
    /// `work` must not wait, so whoever waits here cannot be part of a deadlock.
    #[inline]
    pub fn briefly<P: Probe>(
        &self,
        turn: &mut Turn<'_, P>,
        node: NodeId,
        work: impl FnOnce(&mut Turn<'_, P>),
    ) {
        turn.lock(&self[node], Contested::Node(node));
        let _held = Finally(|| self[node].unlock());
        work(turn);
    }

    /// Moves an entity that no other action can be near, locking the lists that `is_shared` picks.
    #[inline(always)]
    pub fn relocate<P: Probe>(
        &self,
        turn: &mut Turn<'_, P>,
        relocation: Relocation,
        is_shared: impl Fn(NodeId) -> bool,
    ) {
        let (tree, Relocation { old, new, old_home, new_home }) = (&turn.stage.board.tree, relocation);
        if !is_shared(old_home) & !is_shared(new_home) {
            tree.relocate(relocation, |_| ());
        } else if relocation.changes_list() {
            self.change(turn, old_home, &is_shared, || tree.unlink(old_home, old));
            self.change(turn, new_home, &is_shared, || tree.link(new_home, new, |_| ()));
        } else {
            self.briefly(turn, old_home, |_| tree.relocate(relocation, |_| ()));
        }
    }

    #[inline]
    fn change<P: Probe>(
        &self,
        turn: &mut Turn<'_, P>,
        node: NodeId,
        is_shared: impl Fn(NodeId) -> bool,
        work: impl FnOnce(),
    ) {
        if is_shared(node) { self.briefly(turn, node, |_| work()) } else { work() }
    }
}

/// Access for an action that no other is near, so that only the lists are shared. If it `HOLDS_LEAVES`,
/// it locks a parent's list to scan or change it. Otherwise it locks any list, but only to change it.
pub struct Undisturbed<'a, 'turn, P, const HOLDS_LEAVES: bool> {
    pub lists: &'a PerNode<SpinLock>,
    pub turn: &'a mut Turn<'turn, P>,
}

impl<P: Probe, const HOLDS_LEAVES: bool> Access for Undisturbed<'_, '_, P, HOLDS_LEAVES> {
    type Conflict = Infallible;

    #[inline]
    fn query(&mut self, area: Rect) -> Result<&[Thing], Infallible> {
        if !HOLDS_LEAVES {
            return Ok(self.turn.stage.board.tree.query(area, self.turn.found));
        }
        let (tree, sieve) = (&self.turn.stage.board.tree, Sieve::new(area));
        self.turn.found.clear();
        tree.layout().nodes_near(
            area,
            #[inline(always)]
            |node| {
                if tree.layout().is_leaf(node) {
                    tree.list(node).collect(sieve, self.turn.found);
                } else if tree.list(node).len() > 0 {
                    // Whatever enters an empty list meanwhile is outside our leaves, and no concern of ours.
                    self.lists.briefly(self.turn, node, |turn| tree.list(node).collect(sieve, turn.found));
                }
            },
        );
        Ok(self.turn.found.things())
    }

    #[inline]
    fn read(&mut self, thing: Thing) -> Result<u8, Infallible> {
        Ok(self.turn.stage.board.amount(thing.id()))
    }

    #[inline]
    fn write(&mut self, thing: Thing, amount: u8) -> Result<(), Infallible> {
        self.turn.stage.board.set_amount(thing.id(), amount);
        Ok(())
    }

    #[inline]
    fn relocate(&mut self, thing: Thing, to: Point) -> Result<(), Infallible> {
        let layout = self.turn.stage.board.layout();
        self.lists.relocate(self.turn, self.turn.stage.board.tree.plan(thing, to), |node| {
            !HOLDS_LEAVES || !layout.is_leaf(node)
        });
        Ok(())
    }
}
