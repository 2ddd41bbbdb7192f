//! What the reply stage tells one player: everything in sight, with its life or food.
//!
//! Views are kept in two columns, of places and of tags, so that vector instructions can build and read them.

mod index;

pub use index::ViewIndex;

use super::{Entity, EntityId, Point};
use std::ops::Range;

/// The entries of a column that one vector holds.
const LANES: usize = 8;
/// A tag holds an entity's id in bits 0 to 22, its amount in 23 to 30, and whether it is an apple in 31.
const AMOUNT_SHIFT: u32 = 23;
const APPLE: u32 = 1 << 31;

/// Entities with their amounts. The columns run on past the end, so that a whole vector can be loaded or stored there.
#[derive(Default)]
pub struct SeenList {
    places: Vec<u32>,
    tags: Vec<u32>,
    len: usize,
}

/// One player's part of a [`SeenList`].
#[derive(Clone, Copy)]
pub struct View<'a> {
    list: &'a SeenList,
    start: usize,
    len: usize,
}

#[inline(always)]
fn tag(id: EntityId, is_player: bool, amount: u8) -> u32 {
    id.0 | View::tag_of_life(amount) | if is_player { 0 } else { APPLE }
}

impl SeenList {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn view(&self, part: Range<usize>) -> View<'_> {
        View { list: self, start: part.start, len: part.len() }
    }

    pub fn push(&mut self, entity: Entity, is_player: bool, amount: u8) {
        self.reserve(1);
        (self.places[self.len], self.tags[self.len]) =
            (View::pack(entity.at()), tag(entity.id(), is_player, amount));
        self.len += 1;
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        if self.places.len() < self.len + more + LANES {
            self.grow(more);
        }
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.places.resize(2 * (self.len + more + LANES), 0);
        self.tags.resize(self.places.len(), 0);
    }

    fn get(&self, index: usize) -> (Entity, u8) {
        let (place, tag) = (self.places[index], self.tags[index]);
        let at = Point::new((place as u16).into(), (place >> 16) as i32);
        (Entity::new(EntityId(tag % (1 << AMOUNT_SHIFT)), at), (tag >> AMOUNT_SHIFT) as u8)
    }

    /// Drops the entities after `start` that are hidden.
    #[cold]
    fn drop_hidden(&mut self, start: usize, is_hidden: impl Fn(Entity) -> bool) {
        let end = std::mem::replace(&mut self.len, start);
        for index in start..end {
            if !is_hidden(self.get(index).0) {
                (self.places[self.len], self.tags[self.len]) = (self.places[index], self.tags[index]);
                self.len += 1;
            }
        }
    }
}

impl<'a> View<'a> {
    /// A place as the column has it: x in the low half and y in the high.
    #[inline(always)]
    pub fn pack(at: Point) -> u32 {
        at.x as u32 | (at.y as u32) << 16
    }

    /// The least tag of a player with this life.
    #[inline(always)]
    pub fn tag_of_life(life: u8) -> u32 {
        u32::from(life) << AMOUNT_SHIFT
    }

    pub fn len(self) -> usize {
        self.len
    }

    pub fn iter(self) -> impl Iterator<Item = (Entity, u8)> {
        (self.start..self.start + self.len).map(move |index| self.list.get(index))
    }

    /// Its places and its tags, as vectors. The last of each is partly or wholly past the view's end.
    #[inline(always)]
    pub fn vectors(self) -> (&'a [[u32; LANES]], &'a [[u32; LANES]]) {
        let part = self.start..self.start + (self.len / LANES + 1) * LANES;
        (self.list.places[part.clone()].as_chunks().0, self.list.tags[part].as_chunks().0)
    }
}
