//! Who is who among the players. The server's ids close ranks when some leave, so undo needs tags
//! that last: it must take away the very players that were dropped, wherever they have gone since.

use crate::engine::world::{EntityId, Point};
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player {
    pub at: Point,
    /// Drawn at random if it is not given.
    pub life: Option<u8>,
}

/// What the server must do to follow an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    Add(Vec<Player>),
    Remove(Vec<EntityId>),
}

pub type Tag = u64;
pub type Group = Vec<(Tag, Player)>;

#[derive(Default)]
pub struct Roster {
    /// By id.
    tags: Vec<Tag>,
    last_tag: Tag,
    orders: Vec<Order>,
}

impl Roster {
    pub fn new_tag(&mut self) -> Tag {
        self.last_tag += 1;
        self.last_tag
    }

    pub fn tag_of(&self, id: EntityId) -> Option<Tag> {
        self.tags.get(id.index()).copied()
    }

    /// Follows a change of the count that was not an edit. Those add and remove at the end.
    pub fn recount(&mut self, count: usize) {
        self.tags.truncate(count);
        while self.tags.len() < count {
            let tag = self.new_tag();
            self.tags.push(tag);
        }
    }

    pub fn admit(&mut self, group: &[(Tag, Player)]) {
        if !group.is_empty() {
            self.tags.extend(group.iter().map(|member| member.0));
            self.orders.push(Order::Add(group.iter().map(|member| member.1).collect()));
        }
    }

    /// Those of the group who have already gone are passed over.
    pub fn dismiss(&mut self, group: &[(Tag, Player)]) {
        if group.is_empty() {
            return;
        }
        let leaving: HashSet<Tag> = group.iter().map(|member| member.0).collect();
        let ids = (0..).zip(&self.tags).filter(|(_, tag)| leaving.contains(tag)).map(|(id, _)| EntityId(id));
        self.orders.push(Order::Remove(ids.collect()));
        self.tags.retain(|tag| !leaving.contains(tag));
    }

    pub fn take_orders(&mut self) -> Vec<Order> {
        std::mem::take(&mut self.orders)
    }
}
