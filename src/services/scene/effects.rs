//! What passes between the two halves of a step: effects from the aspects, and news to them.

use super::aspect::{Fault, Message};
use super::description::{AspectSpec, EntitySpec};
use super::id::{AspectId, EntityId, NodeId, VariableId};
use super::status::AspectState;
use super::value::Value;
use serde::{Deserialize, Serialize};

/// A new value for a variable that exists. Nearly all of a step's effects are these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    pub variable: VariableId,
    pub writer: AspectId,
    pub value: Value,
}

/// Any other wish of an aspect. The director may still refuse it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Act {
    Declare { entity: EntityId, name: String, value: Value },
    Spawn(EntityId, Box<EntitySpec>),
    Despawn(EntityId),
    Attach(EntityId, Box<AspectSpec>),
    Detach(EntityId, String),
    Publish(Message),
    Say(String),
    Fail(Fault),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effects {
    pub writes: Vec<Write>,
    pub acts: Vec<(AspectId, Act)>,
}

impl Effects {
    pub fn append(&mut self, other: &mut Self) {
        if self.writes.is_empty() {
            std::mem::swap(&mut self.writes, &mut other.writes);
        }
        self.writes.append(&mut other.writes);
        self.acts.append(&mut other.acts);
    }
}

/// What the director decided. Every node applies the same changes in the same order, and so gives
/// each variable the same id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Spawn {
        entity: EntityId,
        name: String,
        creator: AspectId,
    },
    Despawn(EntityId),
    /// Creates the variable if need be.
    Set {
        entity: EntityId,
        name: String,
        writer: AspectId,
        value: Value,
    },
    /// Takes the place of any aspect that has this id. It waits until it is placed.
    Attach(AspectId, Box<AspectSpec>),
    Detach(AspectId),
    Become(AspectId, AspectState),
    /// From now on this node is sent the variable's updates.
    Reads(VariableId, NodeId),
    /// From now on this node may hold a newer value than the others know.
    Writes(VariableId, NodeId),
    /// This node no longer reads or writes anything.
    Left(NodeId),
}

/// All that has happened since the aspects last ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct News {
    pub writes: Vec<Write>,
    pub changes: Vec<Change>,
    /// In (entity, aspect) order.
    pub messages: Vec<Message>,
}

impl News {
    /// Dropping a value is a call, and a step has thousands that own nothing.
    pub fn clear_writes(&mut self) {
        while let Some(write) = self.writes.pop_if(|write| write.value.is_inline()) {
            std::mem::forget(write);
        }
        self.writes.clear();
    }
}

impl Drop for News {
    fn drop(&mut self) {
        self.clear_writes();
    }
}
