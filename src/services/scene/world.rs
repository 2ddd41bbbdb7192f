//! The entities, their variables and their aspects. Each node has a copy, which stands still
//! while aspects run.

use super::description::AspectSpec;
use super::effects::{Change, Write};
use super::id::{AspectId, EntityId, VariableId};
use super::status::AspectState;
use super::value::{Value, hashed_text};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// When a value was written. The greatest stamp wins, which is the same as applying writes in
/// order, but needs no sorting and does not care in which order nodes hear of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp {
    pub step: u64,
    pub writer: AspectId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub value: Value,
    pub stamp: Stamp,
    /// The nodes that are sent its updates, a bit each.
    pub readers: u32,
    /// The nodes that have sent their first update, and may have kept later ones to themselves.
    pub writers: u32,
}

impl Slot {
    /// Takes a step's first write to a number or a vector, as nearly every write is, and refuses any other.
    #[inline]
    fn overwrite(&mut self, step: u64, write: &Write) -> bool {
        match (&mut self.value, &write.value) {
            _ if self.stamp.step >= step => return false,
            (Value::Float(old), Value::Float(new)) => *old = *new,
            (Value::Vector(old), Value::Vector(new)) => *old = *new,
            _ => return false,
        }
        // Field by field, for copying a stamp that has just been put together stalls the processor.
        self.stamp.step = step;
        self.stamp.writer = write.writer;
        true
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entity {
    pub name: String,
    /// In the order of their creation.
    pub variables: Vec<(String, VariableId)>,
    /// It has been removed, and stays for one step so that `stop` hooks can read it.
    pub is_leaving: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attached {
    pub spec: AspectSpec,
    pub state: AspectState,
    /// How many entities it has created.
    pub spawned: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct World {
    /// How many steps are done.
    pub step: u64,
    pub step_seconds: f64,
    pub seed: u64,
    pub entities: BTreeMap<EntityId, Entity>,
    pub aspects: BTreeMap<AspectId, Attached>,
    /// By `VariableId`.
    pub slots: Vec<Slot>,
    /// By `VariableId`: its entity, and its place in that entity's list.
    owners: Vec<(EntityId, usize)>,
    free: Vec<VariableId>,
    named: BTreeSet<(String, EntityId)>,
    leaving: Vec<EntityId>,
    /// The `spawned` of the aspects whose `stop` is due, which may still create entities.
    stopping: BTreeMap<AspectId, u32>,
    /// What the variables' texts, lists and maps take.
    pub heap_bytes: usize,
}

impl World {
    pub fn exists(&self, entity: EntityId) -> bool {
        self.entities.get(&entity).is_some_and(|entity| !entity.is_leaving)
    }

    pub fn is_leaving(&self, entity: EntityId) -> bool {
        self.entities.get(&entity).is_some_and(|entity| entity.is_leaving)
    }

    pub fn living(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        self.entities.iter().filter(|(_, entity)| !entity.is_leaving).map(|(&id, entity)| (id, entity))
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = EntityId> {
        let ids = (name.to_owned(), EntityId::SCENE)..=(name.to_owned(), AspectId::OUTSIDE.entity);
        self.named.range(ids).map(|&(_, id)| id)
    }

    pub fn variables(&self, entity: EntityId) -> &[(String, VariableId)] {
        self.entities.get(&entity).map_or(&[], |entity| &entity.variables)
    }

    pub fn variable(&self, entity: EntityId, name: &str) -> Option<VariableId> {
        self.variables(entity).iter().find(|(own, _)| own == name).map(|&(_, id)| id)
    }

    pub fn value(&self, entity: EntityId, name: &str) -> Option<&Value> {
        self.variable(entity, name).map(|variable| &self.slots[variable.index()].value)
    }

    pub fn variable_count(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn owner(&self, variable: VariableId) -> Option<(EntityId, &str)> {
        let &(entity, place) = self.owners.get(variable.index())?;
        Some((entity, &self.entities.get(&entity)?.variables.get(place)?.0))
    }

    pub fn aspects_of(&self, entity: EntityId) -> impl Iterator<Item = (AspectId, &Attached)> {
        self.aspects.range(AspectId::all_of(entity)).map(|(&id, attached)| (id, attached))
    }

    pub fn spawned_by(&self, aspect: AspectId) -> Option<u32> {
        self.aspects.get(&aspect).map(|attached| attached.spawned).or(self.stopping.get(&aspect).copied())
    }

    /// Begins the second half of a step. Its changes follow.
    pub fn advance(&mut self, writes: &[Write]) {
        self.step += 1;
        self.stopping.clear();
        for entity in std::mem::take(&mut self.leaving) {
            for (_, variable) in self.entities.remove(&entity).unwrap_or_default().variables {
                let slot = &mut self.slots[variable.index()];
                self.heap_bytes -= std::mem::take(&mut slot.value).heap_bytes();
                // No value that is still on its way can be later than this.
                (slot.stamp.step, slot.readers, slot.writers) = (u64::MAX, 0, 0);
                self.free.push(variable);
            }
        }

        let step = self.step;
        for write in writes {
            if !self.slots.get_mut(write.variable.index()).is_some_and(|slot| slot.overwrite(step, write)) {
                self.offer(write.variable, Stamp { step, writer: write.writer }, &write.value);
            }
        }
    }

    /// Stores the value unless the variable holds a later one.
    pub fn offer(&mut self, variable: VariableId, stamp: Stamp, value: &Value) {
        if let Some(slot) = self.slots.get_mut(variable.index()).filter(|slot| stamp >= slot.stamp) {
            self.heap_bytes = (self.heap_bytes + value.heap_bytes()).saturating_sub(slot.value.heap_bytes());
            (slot.value, slot.stamp) = (value.clone(), stamp);
        }
    }

    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Spawn { entity, name, creator } => {
                self.entities.insert(*entity, Entity { name: name.clone(), ..Entity::default() });
                self.named.insert((name.clone(), *entity));
                let running = self.aspects.get_mut(creator).map(|creator| &mut creator.spawned);
                if let Some(spawned) = running.or(self.stopping.get_mut(creator)) {
                    *spawned = entity.number.saturating_add(1);
                }
            }
            Change::Despawn(id) => {
                if let Some(entity) = self.entities.get_mut(id) {
                    entity.is_leaving = true;
                    self.named.remove(&(entity.name.clone(), *id));
                    self.leaving.push(*id);
                }
            }
            Change::Set { entity, name, writer, value } => {
                let stamp = Stamp { step: self.step, writer: *writer };
                if let Some(variable) =
                    self.variable(*entity, name).or_else(|| self.declare(*entity, name, stamp))
                {
                    self.offer(variable, stamp, value);
                }
            }
            Change::Attach(id, spec) => {
                let replaced = self.aspects.get(id).map(|old| (old.spawned, parameter_bytes(&old.spec)));
                let (spawned, freed) = replaced.unwrap_or_default();
                self.heap_bytes = (self.heap_bytes + parameter_bytes(spec)).saturating_sub(freed);
                self.aspects
                    .insert(*id, Attached { spec: (**spec).clone(), state: AspectState::Waiting, spawned });
            }
            Change::Detach(id) => {
                if let Some(gone) = self.aspects.remove(id) {
                    self.heap_bytes = self.heap_bytes.saturating_sub(parameter_bytes(&gone.spec));
                    self.stopping.insert(*id, gone.spawned);
                }
            }
            Change::Become(id, state) => {
                if let Some(attached) = self.aspects.get_mut(id) {
                    attached.state = state.clone();
                }
            }
            Change::Reads(variable, node) => self.with_slot(*variable, |slot| slot.readers |= node.bit()),
            Change::Writes(variable, node) => self.with_slot(*variable, |slot| slot.writers |= node.bit()),
            Change::Left(node) => {
                for slot in &mut self.slots {
                    slot.readers &= !node.bit();
                    slot.writers &= !node.bit();
                }
            }
        }
    }

    fn with_slot(&mut self, variable: VariableId, change: impl FnOnce(&mut Slot)) {
        self.slots.get_mut(variable.index()).map(change);
    }

    fn declare(&mut self, entity: EntityId, name: &str, stamp: Stamp) -> Option<VariableId> {
        let variables = &mut self.entities.get_mut(&entity)?.variables;
        let slot = Slot { value: Value::Nothing, stamp, readers: 0, writers: 0 };
        let owner = (entity, variables.len());
        let variable = self.free.pop().unwrap_or(VariableId(self.slots.len() as u32));
        if variable.index() < self.slots.len() {
            (self.slots[variable.index()], self.owners[variable.index()]) = (slot, owner);
        } else {
            self.slots.push(slot);
            self.owners.push(owner);
        }
        variables.push((name.to_owned(), variable));
        Some(variable)
    }

    /// Covers the entities, their variables and which aspects they have, but not where those run.
    pub fn hash(&self) -> u64 {
        self.living().fold(self.step, |hash, (id, entity)| {
            let hash = hashed_text(Value::Entity(id).hashed(hash), &entity.name);
            let hash = entity.variables.iter().fold(hash, |hash, (name, variable)| {
                self.slots[variable.index()].value.hashed(hashed_text(hash, name))
            });
            self.aspects_of(id).fold(hash, |hash, (_, attached)| hashed_text(hash, &attached.spec.kind))
        })
    }
}

/// They count against a scene's memory as its variables do.
fn parameter_bytes(spec: &AspectSpec) -> usize {
    spec.parameters.iter().map(|(name, value)| name.len() + value.heap_bytes()).sum()
}
