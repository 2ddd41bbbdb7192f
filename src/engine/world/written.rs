//! Amounts that an action has written but not yet stored in the world.

use super::{Entity, EntityId, NodeId};

/// It finds an entity's latest amount in constant time, and can go back to any earlier length.
#[derive(Default)]
pub struct WrittenAmounts {
    entries: Vec<Entry>,
    /// By entity: where its latest entry is, if the entry there is indeed that entity's.
    latest: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Entry {
    entity: Entity,
    home: NodeId,
    amount: u8,
    /// What `latest` held before.
    previous: u32,
}

impl WrittenAmounts {
    pub fn push(&mut self, entity: Entity, home: NodeId, amount: u8) {
        if self.latest.len() <= entity.id().index() {
            self.latest.resize(entity.id().index() + 1, 0);
        }
        let previous = std::mem::replace(&mut self.latest[entity.id().index()], self.entries.len() as u32);
        self.entries.push(Entry { entity, home, amount, previous });
    }

    /// Forgets all but the first `length` writes.
    #[inline]
    pub fn truncate(&mut self, length: usize) {
        while self.entries.len() > length
            && let Some(entry) = self.entries.pop()
        {
            self.latest[entry.entity.id().index()] = entry.previous;
        }
    }

    pub fn get(&self, id: EntityId) -> Option<u8> {
        let entry = self.entries.get(*self.latest.get(id.index())? as usize)?;
        (entry.entity.id() == id).then_some(entry.amount)
    }

    /// Each entity once, with the node that lists it and its latest amount.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Entity, NodeId, u8)> + '_ {
        let latest = (0..)
            .zip(&self.entries)
            .filter(|(index, entry)| self.latest[entry.entity.id().index()] == *index);
        latest.map(|(_, entry)| (entry.entity, entry.home, entry.amount))
    }
}
