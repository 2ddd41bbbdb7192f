//! Scenes: entities that are bags of variables, and aspects that give them behaviour.
//!
//! This is the entity-variable-aspect model of David Carr's *Towards Automatic Parallel Game Engine
//! Architectures*. A step has two halves. First every aspect runs against the world as the last step
//! left it, and only notes what it wants done. Then those effects are applied in (entity, aspect)
//! order. So no aspect can tell which thread or node runs another, and a scene ends the same anywhere.

mod aspect;
mod aspect_set;
mod assets;
mod bindings;
mod built_in;
mod camera;
#[cfg(feature = "cluster")]
mod cluster;
mod context;
mod description;
mod director;
mod effects;
mod executor;
mod files;
mod game;
mod id;
mod nodes;
mod placement;
mod registry;
#[cfg(test)]
mod rehearsal;
mod reload;
mod runner;
mod script;
mod services;
mod shipped;
mod status;
#[cfg(test)]
mod tests;
mod value;
mod world;
mod xml;

pub use aspect::{Aspect, Fault, Message, Outcome, Written};
pub use assets::{Asset, Assets, NoAssets};
pub use built_in::{BareLoop, Figure, GRAPHICS, Input, Outline};
pub use camera::{Camera, Poster, entity_at, frame_round, own_frame};
#[cfg(feature = "cluster")]
pub use cluster::{LISTENING, Node, Secret};
pub use context::Context;
pub use description::{AspectSpec, Description, EntitySpec, Origin};
pub use game::{GameLink, SYNQUAKE, Steer};
pub use id::{AspectId, EntityId, NodeId};
pub use nodes::{Cluster, Offer};
pub use registry::{Kind, Registry};
pub use reload::{Loaded, Reloader, is_scene, load};
pub use runner::{Edit, Mode, Runner, Settings};
pub use script::file_of;
pub use shipped::{SHIPPED_SCENES, ShippedScene};
pub use status::{AspectState, AspectStatus, EntityStatus, NodeStatus, Notice, Traffic};
pub use value::Value;
pub use xml::parse_value;
