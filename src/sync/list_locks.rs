//! A lock for each areanode, and the brief use of it that keeps a shared list whole.

use super::recorder::Probe;
use super::spin::SpinLock;
use super::turn::Turn;
use crate::probe::Contested;
use crate::world::{Board, NodeId, Relocation};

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
