//! A lock for each areanode, and the brief use of it that keeps a shared list whole.

use super::context::{ActionContext, Held, ReleaseOnDrop};
use super::recorder::Probe;
use super::schedule::YieldPoint;
use crate::engine::game::{Access, ActionBuffers, Outcome};
use crate::engine::probe::Contested;
use crate::engine::world::{BoxFilter, Entity, NodeId, Point, Rect, Relocation, World};
use crate::runtime::primitives::SpinLock;
use std::convert::Infallible;
use std::marker::PhantomData;

/// One cache line each, so that threads in neighbouring leaves do not disturb each other.
#[derive(Default)]
#[repr(align(64))]
struct Padded<T>(T);

/// A `T` for every node of the tree.
#[derive(Default)]
pub struct PerNode<T>(Vec<Padded<T>>);

impl<T: Default> PerNode<T> {
    pub fn fit(&mut self, world: &World) {
        self.0.resize_with(world.layout().leaf_ids().end as usize, Padded::default);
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
        action: &mut ActionContext<'_, P>,
        node: NodeId,
        work: impl FnOnce(&mut ActionContext<'_, P>),
    ) {
        action.lock(&self[node], Contested::Node(node));
        let _held = ReleaseOnDrop(|| self[node].unlock(P::CORES));
        work(action);
    }

    /// Moves an entity that no other action can be near, locking the lists that `is_shared` picks.
    #[inline(always)]
    pub fn relocate<P: Probe>(
        &self,
        action: &mut ActionContext<'_, P>,
        relocation: Relocation,
        is_shared: impl Fn(NodeId) -> bool,
    ) {
        let (tree, Relocation { old, new, old_home, new_home }) = (&action.frame.world.tree, relocation);
        if !is_shared(old_home) & !is_shared(new_home) {
            tree.relocate(relocation, |_| ());
        } else if relocation.changes_list() {
            self.change(action, old_home, &is_shared, || tree.unlink(old_home, old));
            self.change(action, new_home, &is_shared, || tree.link(new_home, new, |_| ()));
        } else {
            self.briefly(action, old_home, |_| tree.relocate(relocation, |_| ()));
        }
    }

    #[inline]
    fn change<P: Probe>(
        &self,
        action: &mut ActionContext<'_, P>,
        node: NodeId,
        is_shared: impl Fn(NodeId) -> bool,
        work: impl FnOnce(),
    ) {
        if is_shared(node) { self.briefly(action, node, |_| work()) } else { work() }
    }
}

/// The leaves that have been locked so far.
pub struct LockedLeaves<'l, P: Probe> {
    probe: PhantomData<P>,
    locks: &'l PerNode<SpinLock>,
    leaves: &'l [NodeId],
}

impl<P: Probe> Drop for LockedLeaves<'_, P> {
    #[inline(always)]
    fn drop(&mut self) {
        self.leaves.iter().for_each(|&leaf| self.locks[leaf].unlock(P::CORES));
    }
}

impl<'a, P: Probe> ActionContext<'a, P> {
    /// Locks the leaves in the order given.
    #[inline(always)]
    pub fn lock_all<'l>(
        &mut self,
        locks: &'l PerNode<SpinLock>,
        leaves: &'l [NodeId],
    ) -> Held<'a, LockedLeaves<'l, P>> {
        let mut locked = LockedLeaves { probe: PhantomData, locks, leaves: &[] };
        for (index, &leaf) in leaves.iter().enumerate() {
            self.yielder().before(YieldPoint::Lock(Contested::Node(leaf)));
            self.lock(&locks[leaf], Contested::Node(leaf));
            locked.leaves = &leaves[..=index];
        }
        self.note_leaves_held();
        self.until_the_end(locked)
    }

    /// Draws the ticket and runs the rules. A parent's list is locked just while it is scanned or changed.
    #[inline(always)]
    pub fn perform_in_locked_leaves(&mut self, lists: &PerNode<SpinLock>) -> Outcome {
        self.perform_with_lists::<true>(lists)
    }

    /// The same for an action that holds no leaf, but that no other is near. Any list is locked while it is changed.
    #[inline(always)]
    pub fn perform_locking_lists(&mut self, lists: &PerNode<SpinLock>) -> Outcome {
        self.perform_with_lists::<false>(lists)
    }

    #[inline(always)]
    fn perform_with_lists<const HOLDS_LEAVES: bool>(&mut self, lists: &PerNode<SpinLock>) -> Outcome {
        self.draw_ticket();
        let (frame, thread, request) = (self.frame, self.thread, self.request);
        let Ok(outcome) = frame.perform::<P, _>(
            thread,
            request,
            &mut LockedAccess::<P, HOLDS_LEAVES> { lists, action: self },
        );
        outcome
    }
}

/// Access for an action that no other is near, so that only the lists are shared. If it `HOLDS_LEAVES`,
/// it locks a parent's list to scan or change it. Otherwise it locks any list, but only to change it.
struct LockedAccess<'a, 'action, P, const HOLDS_LEAVES: bool> {
    lists: &'a PerNode<SpinLock>,
    action: &'a mut ActionContext<'action, P>,
}

impl<P: Probe, const HOLDS_LEAVES: bool> Access for LockedAccess<'_, '_, P, HOLDS_LEAVES> {
    type Conflict = Infallible;

    #[inline(always)]
    fn query(&mut self, area: Rect) -> Result<&[Entity], Infallible> {
        if !HOLDS_LEAVES {
            return Ok(self.action.frame.world.tree.query(area, &mut self.action.buffers.found));
        }
        let (tree, filter) = (&self.action.frame.world.tree, BoxFilter::new(area));
        self.action.buffers.found.clear();
        tree.layout().nodes_near(
            area,
            #[inline(always)]
            |node| {
                if tree.layout().is_leaf(node) {
                    tree.list(node).collect(&filter, &mut self.action.buffers.found);
                } else if tree.list(node).len() > 0 {
                    // Whatever enters an empty list meanwhile is outside our leaves, and no concern of ours.
                    self.lists.briefly(self.action, node, |action| {
                        tree.list(node).collect(&filter, &mut action.buffers.found)
                    });
                }
            },
        );
        Ok(self.action.buffers.found.entities())
    }

    #[inline]
    fn read(&mut self, entity: Entity) -> Result<u8, Infallible> {
        Ok(self.action.frame.world.amount(entity.id()))
    }

    #[inline]
    fn write(&mut self, entity: Entity, amount: u8) -> Result<(), Infallible> {
        self.action.frame.world.set_amount(entity.id(), amount);
        Ok(())
    }

    #[inline(always)]
    fn relocate(&mut self, entity: Entity, to: Point) -> Result<(), Infallible> {
        let layout = self.action.frame.world.layout();
        self.lists.relocate(self.action, self.action.frame.world.tree.plan(entity, to), |node| {
            !HOLDS_LEAVES || !layout.is_leaf(node)
        });
        Ok(())
    }

    #[inline(always)]
    fn buffers(&mut self) -> &mut ActionBuffers {
        self.action.buffers
    }
}
