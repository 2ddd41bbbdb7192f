//! `locks` with one mistake, for the lesson on deadlock. It is in no list, and only the stepper runs it.

use super::context::ActionContext;
use super::list_locks::PerNode;
use super::recorder::Probe;
use super::strategy::{DynStrategy, Strategy};
use crate::engine::config::Options;
use crate::engine::game::Outcome;
use crate::engine::world::{NodeId, World};
use crate::runtime::primitives::SpinLock;

pub fn unordered_locks(options: &Options) -> Box<dyn DynStrategy> {
    UnorderedLocks::default().boxed(options)
}

#[derive(Default)]
struct UnorderedLocks {
    nodes: PerNode<SpinLock>,
}

impl Strategy for UnorderedLocks {
    type Scratch = Vec<NodeId>;

    fn prepare(&mut self, world: &World) {
        self.nodes.fit(world);
    }

    fn run(&self, action: &mut ActionContext<impl Probe>, leaves: &mut Vec<NodeId>) -> Outcome {
        action.leaves_in_tree_order(leaves);
        // The mistake: each player's own leaf comes first, so two neighbours can each hold what the other needs.
        let own = action.world().layout().leaf_at(action.request.player.at());
        leaves.sort_by_key(|&leaf| leaf != own);
        let _held = action.lock_all(&self.nodes, leaves);
        action.perform_in_locked_leaves(&self.nodes)
    }
}
