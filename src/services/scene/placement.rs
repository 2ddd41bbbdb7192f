//! Which node runs which aspect: the paper's greedy rule, the least loaded node that is able.
//!
//! Load comes from the kinds' declared weights and not from a clock, so a scene is placed the same way
//! every time.

use super::id::NodeId;
use super::nodes::Offer;
use super::registry::{Kind, Registry};
use super::status::{NodeStatus, Traffic};
use std::collections::BTreeMap;

struct Node {
    offer: Offer,
    running: BTreeMap<&'static str, usize>,
    weight: u64,
}

#[derive(Default)]
pub struct Placement {
    nodes: BTreeMap<NodeId, Node>,
}

impl Placement {
    pub fn join(&mut self, id: NodeId, offer: Offer) {
        self.nodes.insert(id, Node { offer, running: BTreeMap::new(), weight: 0 });
    }

    pub fn leave(&mut self, id: NodeId) {
        self.nodes.remove(&id);
    }

    /// Books an aspect that has come to a node, or with -1 one that has left it.
    pub fn count(&mut self, id: NodeId, kind: &Kind, change: i8) {
        let Some(node) = self.nodes.get_mut(&id) else { return };
        let running = node.running.entry(kind.name).or_default();
        *running = running.saturating_add_signed(change.into());
        node.weight = node.weight.saturating_add_signed(i64::from(change) * i64::from(kind.weight));
    }

    pub fn able(&self, kind: &Kind) -> impl Iterator<Item = NodeId> {
        let declares =
            |offer: &Offer| offer.kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|own| own == kind.name));
        let is_able =
            move |id, node: &Node| if kind.is_host_only { id == NodeId::HOST } else { declares(&node.offer) };
        self.nodes.iter().filter(move |&(&id, node)| is_able(id, node)).map(|(&id, _)| id)
    }

    /// What the node's load would be with so much more weight.
    pub fn load_with(&self, id: NodeId, weight: i64) -> f64 {
        self.nodes.get(&id).map_or(f64::INFINITY, |node| {
            node.weight.saturating_add_signed(weight) as f64 / node.offer.strength
        })
    }

    /// Of equally loaded nodes the first is taken, so the heaviest work stays with the host.
    pub fn choose(&self, kind: &Kind) -> Option<NodeId> {
        let has_kind = |id: &NodeId| self.nodes[id].running.get(kind.name).is_some_and(|&count| count > 0);
        let load = |id| self.load_with(id, kind.weight.into());
        let home = self.able(kind).find(has_kind).filter(|_| kind.is_shared);
        home.or_else(|| self.able(kind).min_by(|&one, &other| load(one).total_cmp(&load(other))))
    }

    pub fn status(&self, id: NodeId, registry: &Registry) -> Option<NodeStatus> {
        let node = self.nodes.get(&id)?;
        let kinds = registry.kinds().iter().filter(|kind| self.able(kind).any(|able| able == id));
        let running = node.running.iter().filter(|&(_, &count)| count > 0);
        Some(NodeStatus {
            id,
            name: node.offer.name.clone(),
            is_alive: true,
            strength: node.offer.strength,
            kinds: kinds.map(|kind| kind.name.to_owned()).collect(),
            running: running.map(|(&kind, &count)| (kind.to_owned(), count)).collect(),
            load: self.load_with(id, 0),
            sent: Traffic::default(),
            received: Traffic::default(),
        })
    }
}
