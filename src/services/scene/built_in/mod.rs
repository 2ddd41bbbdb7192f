//! The aspects that every node has. Lengths are in metres, y points up, and angles are in radians.
//! `docs/scenes.md` lists the variables that each reads and writes.

mod bare;
mod body;
mod graphics;
mod input;
mod outline;
mod physics;

pub use bare::BareLoop;
pub use graphics::{Figure, is_drawn};
pub use input::Input;
pub use outline::Outline;

use super::registry::Kind;

pub const GRAPHICS: &str = "graphics";
pub const PHYSICS: &str = "physics";

/// A new kind of aspect is one file and one line here.
pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::new(PHYSICS, |_| Ok(Box::<physics::Physics>::default())).shared().weighing(30),
        Kind::new(GRAPHICS, |_| Ok(Box::<graphics::Graphics>::default())).shared().weighing(1),
        Kind::new("input", input::make).host_only().weighing(0),
        super::script::kind(),
    ]
}
