//! What a query asks for, and where its result goes.

use super::{BODY, Entity, Point, Rect};

/// The result of a query, kept between queries so that they allocate nothing.
#[derive(Default)]
pub struct QueryBuffer {
    entities: Vec<Entity>,
    pub(super) count: usize,
    /// The slots of a long list that its hints pick.
    slots: Vec<u32>,
}

impl QueryBuffer {
    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline]
    pub fn entities(&self) -> &[Entity] {
        &self.entities[..self.count]
    }

    #[inline]
    pub fn push(&mut self, entity: Entity) {
        self.spare(1)[0] = entity;
        self.count += 1;
    }

    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Entity) -> bool) {
        self.count = (0..self.count).fold(0, |kept, index| {
            self.entities[kept] = self.entities[index];
            kept + usize::from(keep(self.entities[kept]))
        });
    }

    /// Room for some more entities.
    #[inline(always)]
    pub(super) fn spare(&mut self, more: usize) -> &mut [Entity] {
        if self.entities.len() < self.count + more {
            self.grow(more);
        }
        &mut self.entities[self.count..][..more]
    }

    /// The same, and room for as many slots.
    #[inline(always)]
    pub(super) fn spare_with_slots(&mut self, more: usize) -> (&mut [u32], &mut [Entity]) {
        if self.entities.len() < self.count + more {
            self.grow(more);
        }
        (&mut self.slots, &mut self.entities[self.count..])
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.entities.resize(2 * (self.count + more), Entity::default());
        self.slots.resize(self.entities.len() + super::hints::BITS_ROOM, 0);
    }
}

/// A box, as two numbers to add to an [`Entity`]. The first sum has a coordinate's sign bit set if the
/// entity lies before the box on that axis, and the second if it lies beyond.
#[derive(Clone, Copy, Default)]
pub struct BoxFilter {
    before: u64,
    beyond: u64,
    /// The same box for [hints](super::hints): the low bytes of its least x and y, and how far it runs from there.
    pub(super) hint: [u8; 4],
}

impl BoxFilter {
    const SIGNS: u64 = 1 << (Entity::Y_SHIFT - 1) | 1 << (2 * Entity::Y_SHIFT - 1);

    /// Catches what overlaps `area`, which must overlap the map.
    #[inline(always)]
    pub fn new(area: Rect) -> Self {
        let (least, end) =
            (Point::new((area.min.x - (BODY - 1)).max(0), (area.min.y - (BODY - 1)).max(0)), area.max);
        let pack = |point: Point| point.x as u64 | (point.y as u64) << Entity::Y_SHIFT;
        let span = |least: i32, end: i32| (end - 1 - least).min(255) as u8;
        Self {
            before: pack(least).wrapping_neg(),
            beyond: Self::SIGNS - pack(end),
            hint: [least.x as u8, least.y as u8, span(least.x, end.x), span(least.y, end.y)],
        }
    }

    #[inline(always)]
    pub fn catches(self, entity: Entity) -> bool {
        (entity.0.wrapping_add(self.before) | entity.0.wrapping_add(self.beyond)) & Self::SIGNS == 0
    }
}
