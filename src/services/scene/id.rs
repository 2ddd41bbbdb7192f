//! Names for things that are the same wherever a scene's aspects run.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::RangeInclusive;

/// An entity is numbered by its creator, so a new one has its id at once and no node need be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId {
    /// The serial number of the aspect that created it. 0 is the scene's file, or the user.
    pub creator: u32,
    /// How many entities that creator had made before.
    pub number: u32,
}

impl EntityId {
    /// Holds the variables of the scene as a whole, such as `gravity`. It is named `scene`.
    pub const SCENE: Self = Self { creator: 0, number: 0 };
}

impl fmt::Display for EntityId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{}.{}", self.creator, self.number)
    }
}

/// Its order, by entity and then by when it was attached, is the order in which effects apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AspectId {
    pub entity: EntityId,
    /// Counts every aspect that the scene has ever had, from 1.
    pub serial: u32,
}

impl AspectId {
    /// Signs what the file or the user does between steps, which comes after what any aspect did.
    pub const OUTSIDE: Self =
        Self { entity: EntityId { creator: u32::MAX, number: u32::MAX }, serial: u32::MAX };

    pub(super) fn all_of(entity: EntityId) -> RangeInclusive<Self> {
        Self { entity, serial: 0 }..=Self { entity, serial: u32::MAX }
    }
}

/// A variable's place in the world's array. It holds for as long as the variable's entity exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VariableId(pub(super) u32);

impl VariableId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A process that runs aspects. The number of one that has died may be given out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u8);

impl NodeId {
    /// The process that opened the scene.
    pub const HOST: Self = Self(0);

    /// Its bit in a set of nodes.
    pub(super) fn bit(self) -> u32 {
        1u32.checked_shl(self.0.into()).unwrap_or(0)
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "node {}", self.0)
    }
}
