//! Region locking, the paper's Figure 6a: an action holds every leaf that it could possibly touch.
//!
//! Where a move ends is unknown until it has run, so the area is the worst case. That caution, not
//! the cost of the locks, is what keeps crowds from scaling. Holding the leaves gives an action
//! every entity in its area; a parent's lock only keeps that parent's list whole, and is brief.

use super::StrategyInfo;
use super::context::{ActionContext, Finally};
use super::list_locks::{LockedAccess, PerNode};
use super::recorder::Probe;
use super::schedule::YieldPoint;
use super::strategy::{DynStrategy, Strategy};
use crate::engine::config::Options;
use crate::engine::game::{Outcome, Request};
use crate::engine::probe::Contested;
use crate::engine::world::{Layout, NodeId, Rect, World};
use crate::runtime::primitives::SpinLock;
use std::cell::Cell;

pub const INFO: StrategyInfo = StrategyInfo {
    holds_locks: true,
    ..StrategyInfo::new(
        "locks",
        "The paper's locks: every leaf that an action could reach, held until it ends.",
        |options| Locks::<true>::default().boxed(options),
    )
};

/// For the lesson on deadlock: an action locks the leaf that it stands in first.
pub fn build_unordered(options: &Options) -> Box<dyn DynStrategy> {
    Locks::<false>::default().boxed(options)
}

#[derive(Default)]
struct Locks<const IN_TREE_ORDER: bool>(PerNode<SpinLock>);

/// Lists the leaves under `area`. Tree order is the same on every thread, so no deadlock can form.
#[inline]
pub fn leaves_in_tree_order(layout: &Layout, area: Rect, leaves: &mut Vec<NodeId>) {
    leaves.clear();
    layout.leaves_under(area, |leaf| leaves.push(leaf));
    // One row or column is visited in tree order already.
    if leaves.len() > 3 {
        leaves.sort_unstable();
    }
}

impl<const IN_TREE_ORDER: bool> Strategy for Locks<IN_TREE_ORDER> {
    type Scratch = Vec<NodeId>;

    fn prepare(&mut self, world: &World) {
        self.0.fit(world);
    }

    #[inline]
    fn run<P: Probe>(
        &self,
        action: &mut ActionContext<'_, P>,
        leaves: &mut Vec<NodeId>,
        request: &Request,
    ) -> Outcome {
        let (frame, area) = (action.frame, request.area_of_interest());
        let layout = frame.world.layout();
        leaves_in_tree_order(layout, area, leaves);
        if !IN_TREE_ORDER {
            leaves.sort_by_key(|&leaf| leaf != layout.leaf_at(request.player.at()));
        }
        let held = Cell::new(0);
        let _held = Finally(|| leaves[..held.get()].iter().for_each(|&leaf| self.0[leaf].unlock()));
        for &leaf in leaves.iter() {
            action.yielder().before(YieldPoint::Lock(Contested::Node(leaf)));
            action.lock(&self.0[leaf], Contested::Node(leaf));
            held.set(held.get() + 1);
        }
        action.probe.locked(|| layout.cover(area));
        action.draw_ticket();
        let Ok(outcome) = frame.perform::<P, _>(
            action.thread,
            request,
            &mut LockedAccess::<P, true> { lists: &self.0, action },
        );
        action.yielder().before(YieldPoint::Unlock);
        outcome
    }
}
