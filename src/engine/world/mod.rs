//! What the world is made of: geometry, the map, entities and the areanode tree. No rules live here.

mod bitmap;
mod board;
mod bystanders;
mod entity;
mod floor;
mod geometry;
mod guards;
mod layout;
mod list;
mod map;
mod quest;
mod random;
mod scenario;
mod sets;
mod shortest_path;
mod terrain;
mod tree;

pub use bitmap::Bitmap;
pub use board::Board;
pub use bystanders::{Agent, Bystanders, CRATE_SIDE, Crate, MAX_ALERTNESS, PACK};
pub use entity::{BODY, EntityId, MAX_FOOD, MAX_LIFE, MIN_LIFE, Thing};
pub use floor::Floor;
pub use geometry::{Cell, Direction, Point, Rect};
pub use guards::{GUARD_SQUARE, Guards, MAX_GUARD, Post, Square};
pub use layout::{Layout, NodeId};
pub use list::{Found, List, Sieve};
pub use map::Map;
pub use quest::{ActiveQuest, Quest};
pub use random::{Dice, mix};
pub use scenario::{Scenario, phased_quests};
pub use sets::Sets;
pub use shortest_path::shortest_path;
pub use terrain::Terrain;
pub use tree::{Relocation, Tree};
