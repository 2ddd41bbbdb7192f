//! Amounts that an action has written but not yet stored in the world.

use super::{Entity, EntityId, NodeId};

/// It finds an entity's latest amount in constant time, and can go back to any earlier length.
#[derive(Default)]
pub struct WrittenAmounts {
    entries: Vec<Entry>,
    /// By entity: where its latest entry is, if the entry there is indeed that entity's. The first entry is
    /// left out, since most actions have no other, and in a large world this table is seldom in the cache.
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
    #[inline]
    pub fn push(&mut self, entity: Entity, home: NodeId, amount: u8) {
        let previous = if self.entries.is_empty() { 0 } else { self.index(entity) };
        self.entries.push(Entry { entity, home, amount, previous });
    }

    /// Notes that the next entry is this entity's. Gives what was noted before.
    fn index(&mut self, entity: Entity) -> u32 {
        if self.latest.len() <= entity.id().index() {
            self.latest.resize(entity.id().index() + 1, 0);
        }
        std::mem::replace(&mut self.latest[entity.id().index()], self.entries.len() as u32)
    }

    /// Forgets all but the first `length` writes.
    #[inline]
    pub fn truncate(&mut self, length: usize) {
        while self.entries.len() > length
            && let Some(entry) = self.entries.pop()
            && !self.entries.is_empty()
        {
            self.latest[entry.entity.id().index()] = entry.previous;
        }
    }

    #[inline]
    fn latest_of(&self, id: EntityId) -> Option<usize> {
        let is_its = |&index: &usize| self.entries.get(index).is_some_and(|entry| entry.entity.id() == id);
        let later = (self.entries.len() > 1).then(|| self.latest.get(id.index())).flatten();
        later.map(|&index| index as usize).filter(is_its).or(Some(0).filter(is_its))
    }

    pub fn get(&self, id: EntityId) -> Option<u8> {
        self.latest_of(id).map(|index| self.entries[index].amount)
    }

    /// Each entity once, with the node that lists it and its latest amount.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Entity, NodeId, u8)> + '_ {
        let latest = (0..)
            .zip(&self.entries)
            .filter(|(index, entry)| self.latest_of(entry.entity.id()) == Some(*index));
        latest.map(|(_, entry)| (entry.entity, entry.home, entry.amount))
    }
}
