//! Syncing on demand: who sends what, and what a first read does.
//!
//! A variable's creation, an edit from outside and each node's first write go to everyone. After that a
//! node keeps its writes to itself until another node reads the variable. So a read is current if this
//! node reads the variable already, or if no other node has written it. Any other read has to ask.

use super::wire::Stamped;
use crate::runtime::primitives::lock;
use crate::services::scene::context::Remote;
use crate::services::scene::id::VariableId;
use crate::services::scene::world::{Slot, World};
use crate::services::scene::{NodeId, Value};
use crate::services::script::off_the_clock;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// Whether `node` may hold a newer value than the host does.
pub fn is_withheld(slot: &Slot, node: NodeId) -> bool {
    slot.writers & node.bit() != 0 && slot.readers & !node.bit() == 0
}

/// The first reads of one node in one step.
pub struct Demand<F> {
    node: NodeId,
    fetch: F,
    /// With the value, if another node had a newer one.
    read: Mutex<BTreeMap<VariableId, Option<Stamped>>>,
}

impl<F> Demand<F> {
    pub fn new(node: NodeId, fetch: F) -> Self {
        Self { node, fetch, read: Mutex::default() }
    }

    /// Stores what was fetched, now that the world may change, and returns the variables that were read.
    pub fn settle(&self, world: &mut World) -> Vec<VariableId> {
        let read = std::mem::take(&mut *lock(&self.read));
        read.values().flatten().for_each(|fetched| fetched.offer_to(world));
        read.into_keys().collect()
    }
}

impl<F: Fn(&World, VariableId) -> Option<Stamped> + Send + Sync> Remote for Demand<F> {
    fn node(&self) -> NodeId {
        self.node
    }

    fn read(&self, world: &World, variable: VariableId) -> Option<Value> {
        let slot = &world.slots[variable.index()];
        let fetch = || {
            let has_other_writer = slot.writers & !self.node.bit() != 0;
            has_other_writer
                .then(|| off_the_clock(|| (self.fetch)(world, variable)))?
                .filter(|fetched| fetched.stamp >= slot.stamp)
        };
        lock(&self.read).entry(variable).or_insert_with(fetch).as_ref().map(|fetched| fetched.value.clone())
    }
}
