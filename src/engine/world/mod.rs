//! What the world is made of: geometry, the map, entities and the areanode tree. No rules live here.
//!
//! Scans are forced inline only in release builds. Every strategy gets copies of them, which would slow the tests' build.

mod amounts;
mod bitmap;
mod entity;
mod floor;
mod geometry;
mod guards;
mod hints;
mod layout;
mod list;
mod map;
mod pipeline_entities;
mod query;
mod quest;
mod random;
mod scenario;
mod search;
mod sets;
mod shared;
mod shortest_path;
mod terrain;
mod tree;
mod vectors;
mod view;
mod work;
mod written;

pub use bitmap::Bitmap;
pub use entity::{BODY, Entity, EntityId, MAX_FOOD, MAX_LIFE, MIN_LIFE};
pub use floor::Floor;
pub use geometry::{Cell, Direction, Point, Rect};
pub use guards::{GUARD_SQUARE, Guards, MAX_GUARD, Post, Square};
pub use layout::{Layout, NodeId};
pub use list::List;
pub use map::Map;
pub use pipeline_entities::{Agent, CRATE_SIDE, Crate, MAX_ALERTNESS, PACK, PipelineEntities};
pub use query::{BoxFilter, QueryBuffer};
pub use quest::{ActiveQuest, Quest};
pub use random::{Rng, mix};
pub use scenario::{Scenario, phased_quests};
pub use search::Search;
pub use sets::Sets;
pub use shared::World;
pub use shortest_path::shortest_path;
pub use terrain::Terrain;
pub use tree::{Relocation, Tree};
pub use vectors::VectorPath;
pub use view::{SeenList, View, ViewIndex};
pub use work::charge;
pub use written::WrittenAmounts;
