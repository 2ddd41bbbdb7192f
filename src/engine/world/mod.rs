//! What the world is made of: geometry, the map, entities and the areanode tree. No rules live here.

mod bitmap;
mod entity;
mod floor;
mod geometry;
mod guards;
mod layout;
mod list;
mod map;
mod pipeline_entities;
mod quest;
mod random;
mod scenario;
mod sets;
mod shared;
mod shortest_path;
mod terrain;
mod tree;
mod written;

pub use bitmap::Bitmap;
pub use entity::{BODY, Entity, EntityId, MAX_FOOD, MAX_LIFE, MIN_LIFE};
pub use floor::Floor;
pub use geometry::{Cell, Direction, Point, Rect};
pub use guards::{GUARD_SQUARE, Guards, MAX_GUARD, Post, Square};
pub use layout::{Layout, NodeId};
pub use list::{BoxFilter, List, QueryBuffer};
pub use map::Map;
pub use pipeline_entities::{Agent, CRATE_SIDE, Crate, MAX_ALERTNESS, PACK, PipelineEntities};
pub use quest::{ActiveQuest, Quest};
pub use random::{Rng, mix};
pub use scenario::{Scenario, phased_quests};
pub use sets::Sets;
pub use shared::World;
pub use shortest_path::shortest_path;
pub use terrain::Terrain;
pub use tree::{Relocation, Tree};
pub use written::WrittenAmounts;
