//! Places, boxes and entities, as plug-ins see them.

use crate::engine::world::{self, QueryBuffer};

/// A place, in world units from the map's top-left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// To the right.
    pub x: i32,
    /// Down.
    pub y: i32,
}

/// A box. It may reach over the map's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// Its top-left corner, which is inside it.
    pub min: Point,
    /// Its bottom-right corner, which is just outside.
    pub max: Point,
}

impl Rect {
    #[inline]
    pub(super) fn of(world::Rect { min, max }: world::Rect) -> Self {
        Self { min: Point { x: min.x, y: min.y }, max: Point { x: max.x, y: max.y } }
    }

    #[inline]
    pub(super) fn inner(self) -> world::Rect {
        world::Rect {
            min: world::Point::new(self.min.x, self.min.y),
            max: world::Point::new(self.max.x, self.max.y),
        }
    }
}

/// A player, an apple or a guard, at a place. Two are equal if both their ids and their places are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entity(pub(super) world::Entity);

impl Entity {
    /// Players count from 0, and the others follow them. An action is known by its player's id.
    #[inline]
    pub fn id(self) -> u32 {
        self.0.id().0
    }

    /// The top-left corner of its body.
    #[inline]
    pub fn at(self) -> Point {
        Point { x: self.0.at().x, y: self.0.at().y }
    }

    /// Whether a query of `area` finds it.
    #[inline]
    pub fn overlaps(self, area: Rect) -> bool {
        self.0.body().overlaps(area.inner())
    }
}

/// The answer to a query: entities in any order, some perhaps twice. It keeps its memory from one query to the next.
#[derive(Default)]
#[repr(transparent)]
pub struct Found(pub(super) QueryBuffer);

impl Found {
    #[inline]
    pub(super) fn of(buffer: &mut QueryBuffer) -> &mut Self {
        // SAFETY: it is `repr(transparent)`.
        unsafe { &mut *std::ptr::from_mut(buffer).cast() }
    }

    /// The entities.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Entity> + Clone {
        self.0.entities().iter().copied().map(Entity)
    }

    /// Adds one.
    #[inline]
    pub fn push(&mut self, entity: Entity) {
        self.0.push(entity.0);
    }

    /// Drops those for which `keep` is false.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(Entity) -> bool) {
        self.0.retain(|entity| keep(Entity(entity)));
    }
}

impl std::fmt::Debug for Found {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
