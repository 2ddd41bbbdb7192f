//! Region locking, the paper's Figure 6a: an action holds every leaf that it could possibly touch.
//!
//! Where a move ends is unknown until it has run, so the area is the worst case. That caution, not
//! the cost of the locks, is what keeps crowds from scaling. Holding the leaves gives an action
//! every entity in its area; a parent's lock only keeps that parent's list whole, and is brief.

use super::StrategyInfo;
use super::context::ActionContext;
use super::list_locks::PerNode;
use super::recorder::Probe;
use super::strategy::Strategy;
use crate::engine::config::Family;
use crate::engine::game::Outcome;
use crate::engine::world::{NodeId, World};
use crate::runtime::primitives::SpinLock;

pub const INFO: StrategyInfo = StrategyInfo {
    family: Family::Locks,
    holds_locks: true,
    ..StrategyInfo::new(
        "locks",
        "Locks every leaf that an action could reach, until the action ends.",
        |options| Locks::default().boxed(options),
    )
};

#[derive(Default)]
struct Locks {
    nodes: PerNode<SpinLock>,
}

impl Strategy for Locks {
    type Scratch = Vec<NodeId>;

    fn prepare(&mut self, world: &World) {
        self.nodes.fit(world);
    }

    #[inline(always)]
    fn run(&self, action: &mut ActionContext<impl Probe>, leaves: &mut Vec<NodeId>) -> Outcome {
        // Tree order is the same on every thread, so no deadlock can form.
        action.leaves_in_tree_order(leaves);
        let _held = action.lock_all(&self.nodes, leaves);
        action.perform_in_locked_leaves(&self.nodes)
    }
}
