//! Players and apples, as the areanode tree knows them: an id at a place.

use super::{Point, Rect};

/// The side of every player and apple, in world units.
pub const BODY: i32 = 2;
pub const MIN_LIFE: u8 = 1;
pub const MAX_LIFE: u8 = 100;
pub const MAX_FOOD: u8 = 20;

/// Players count from 0, and apples follow the last player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntityId(pub u32);

impl EntityId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An entity and its top-left corner in one word, so that a list entry is read in one load.
///
/// Bits 0 to 15 hold x, 20 to 35 hold y and 40 to 63 the id. The gaps let a box test subtract both
/// coordinates at once and read the signs from bits 19 and 39.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Entity(pub(super) u64);

impl Entity {
    pub(super) const Y_SHIFT: u32 = 20;
    pub(super) const ID_SHIFT: u32 = 40;

    #[inline]
    pub fn new(id: EntityId, at: Point) -> Self {
        debug_assert!(u16::try_from(at.x).is_ok() && u16::try_from(at.y).is_ok() && id.0 < 1 << 24);
        Self(at.x as u64 | (at.y as u64) << Self::Y_SHIFT | u64::from(id.0) << Self::ID_SHIFT)
    }

    /// For keeping a thing in an atomic word.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub fn id(self) -> EntityId {
        EntityId((self.0 >> Self::ID_SHIFT) as u32)
    }

    #[inline]
    pub fn at(self) -> Point {
        Point::new((self.0 as u16).into(), ((self.0 >> Self::Y_SHIFT) as u16).into())
    }

    #[inline]
    pub fn body(self) -> Rect {
        self.at().body()
    }
}

impl Point {
    /// The square that an entity with its corner here takes up.
    #[inline]
    pub fn body(self) -> Rect {
        Rect::new(self.x, self.y, BODY, BODY)
    }
}

impl std::fmt::Debug for Entity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "#{} at ({}, {})", self.id().0, self.at().x, self.at().y)
    }
}
