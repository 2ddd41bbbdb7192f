//! What the panels show of a scene, gathered on its thread a few times a second.

use crate::runtime::simq::QueueStats;
use crate::services::scene::{
    AspectState, AspectStatus, EntityId, EntityStatus, NodeStatus, Runner, SYNQUAKE, Traffic, Value,
};
use std::time::Duration;

#[derive(Default)]
pub struct Listing {
    pub name: String,
    pub step: u64,
    /// The mean since the last listing that followed a step.
    pub step_ns: f64,
    pub entities: Vec<EntityStatus>,
    /// How many aspects there are of each kind.
    pub kinds: Vec<(String, usize)>,
    pub scene_variables: Vec<(String, Value)>,
    pub selected: Option<Selected>,
    pub stopped: Vec<AspectStatus>,
    pub nodes: Vec<Node>,
    pub queues: Vec<QueueStats>,
}

pub struct Selected {
    pub id: EntityId,
    pub variables: Vec<(String, Value)>,
    pub aspects: Vec<AspectStatus>,
}

pub struct Node {
    pub status: NodeStatus,
    /// From the host to it, and back.
    pub flows: [Flow; 2],
}

/// Traffic in one step, as a mean over the latest.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub bytes: f64,
    pub updates: f64,
}

impl Listing {
    /// `busy` is the time that the steps since `last` have taken.
    pub fn of(
        runner: &mut Runner,
        name: &str,
        selected: Option<EntityId>,
        last: &Self,
        busy: Duration,
    ) -> Self {
        let steps = runner.steps() - last.step;
        let mut listing = Self {
            name: name.into(),
            step: runner.steps(),
            step_ns: if steps == 0 { last.step_ns } else { busy.as_nanos() as f64 / steps as f64 },
            entities: runner.entities(),
            scene_variables: runner.variables(EntityId::SCENE),
            nodes: runner.nodes().into_iter().map(|status| Node::after(status, &last.nodes, steps)).collect(),
            queues: runner.queues(),
            ..Self::default()
        };
        runner.aspects().for_each(|aspect| listing.count(aspect));
        listing.selected = selected.filter(|&id| listing.name_of(id).is_some()).map(|id| Selected {
            id,
            variables: runner.variables(id),
            aspects: runner.aspects_of(id),
        });
        listing
    }

    fn count(&mut self, aspect: AspectStatus) {
        match self.kinds.iter_mut().find(|kind| kind.0 == aspect.spec.kind) {
            Some(kind) => kind.1 += 1,
            None => self.kinds.push((aspect.spec.kind.clone(), 1)),
        }
        if matches!(aspect.state, AspectState::Failed(_)) {
            self.stopped.push(aspect);
        }
    }

    pub fn name_of(&self, id: EntityId) -> Option<&str> {
        let place = self.entities.binary_search_by_key(&id, |entity| entity.id).ok()?;
        Some(&self.entities[place].name)
    }

    pub fn steers_the_game(&self) -> bool {
        self.kinds.iter().any(|kind| kind.0 == SYNQUAKE)
    }
}

impl Node {
    fn after(status: NodeStatus, earlier: &[Self], steps: u64) -> Self {
        let flow = |now: Traffic, then: Traffic| Flow {
            bytes: now.bytes.saturating_sub(then.bytes) as f64 / steps as f64,
            updates: now.updates.saturating_sub(then.updates) as f64 / steps as f64,
        };
        let flows = match earlier.iter().find(|node| node.status.id == status.id) {
            Some(then) if steps == 0 => then.flows,
            Some(then) => [flow(status.sent, then.status.sent), flow(status.received, then.status.received)],
            None => Default::default(),
        };
        Self { status, flows }
    }
}
