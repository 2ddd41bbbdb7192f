//! A lock for each areanode, and the brief use of it that keeps a shared list whole.

use super::recorder::Probe;
use super::spin::SpinLock;
use super::turn::Turn;
use crate::probe::Contested;
use crate::world::{Board, NodeId, Point, Thing};

/// One cache line each, so that threads in neighbouring leaves do not disturb each other.
#[derive(Default)]
#[repr(align(64))]
pub struct Padded<T>(pub T);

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
        let _held = super::turn::Finally(|| self[node].unlock());
        work(turn);
    }

    /// Moves an entity that no other action can be near, locking the lists that `is_shared` picks.
    #[inline]
    pub fn relocate<P: Probe>(
        &self,
        turn: &mut Turn<'_, P>,
        thing: Thing,
        to: Point,
        is_shared: impl Fn(NodeId) -> bool,
    ) {
        let tree = &turn.stage.board.tree;
        let (from, onto) = (tree.layout().home_of(thing.at()), tree.layout().home_of(to));
        let moved = Thing::new(thing.id(), to);
        if from == onto {
            self.change(turn, from, &is_shared, || tree.replace(from, thing, moved));
        } else {
            self.change(turn, from, &is_shared, || tree.unlink(from, thing));
            self.change(turn, onto, &is_shared, || tree.link(onto, moved, |_| ()));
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
