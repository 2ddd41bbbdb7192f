//! A snapshot turned into shapes, and shapes turned into PNG, SVG or GIF.
//!
//! The window and every export draw the same list of shapes, so they cannot disagree.

mod animation;
mod assets;
pub mod chart;
mod heat;
mod legend;
mod marks;
mod overlay;
mod people;
mod pipeline_entities;
mod poster;
mod raster;
mod records;
mod scene;
pub mod schedule;
mod selection;
mod shape;
mod sketch;
mod slow_motion;
mod svg;
#[cfg(test)]
pub mod tests;
mod theme;
mod viewport;
pub mod words;

pub use animation::gif;
pub use assets::{Sprite, Weight};
pub use heat::Heat;
pub use legend::Legend;
pub use marks::conflict_place;
pub use overlay::{Overlay, Overlays};
pub use poster::{Format, Notes, Picture, Size};
pub use raster::encode_png;
pub use scene::Scene;
pub use selection::Selection;
pub use shape::{Area, Colour, Dot, Layer, Shape, Spot, Stroke, coverage, reduction};
pub use sketch::Sketch;
pub use slow_motion::Instant;
pub use svg::escaped;
pub use theme::{Palette, Theme};
pub use viewport::Viewport;
