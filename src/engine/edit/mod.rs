//! Changes to a map: tools, undo and generators. Nothing here knows of the window or the server.

mod editor;
mod generate;
mod history;
mod paint;
mod patch;
mod resize;
mod roster;
mod shape;
mod stamp;
#[cfg(test)]
mod tests;

pub use editor::Editor;
pub use generate::{Landscape, Recipe};
pub use history::Revision;
pub use paint::{Ink, paint, region_at};
pub use resize::{Anchor, Resize, shifted};
pub use roster::{Order, Player};
pub use shape::{Area, Brush, Shape, Span, Spot};
pub use stamp::Stamp;
