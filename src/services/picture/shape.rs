//! What a picture is made of. Lengths are in points: pixels, before any scaling for the screen.

use super::{Sprite, Weight};
use crate::engine::world::{Bitmap, Cell, Direction, Map, Point};
use std::sync::Arc;

/// Red, green, blue and opacity, not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    pub const CLEAR: Self = Self([0; 4]);

    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, u8::MAX])
    }

    /// This colour with its opacity multiplied by `opacity`.
    pub fn faded(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f32::from(alpha) * opacity).round() as u8])
    }

    /// A line of this colour.
    pub fn stroke(self, width: f32) -> Stroke {
        Stroke { width, colour: self }
    }

    pub fn is_clear(self) -> bool {
        self.0[3] == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub width: f32,
    pub colour: Colour,
}

impl Stroke {
    pub const NONE: Self = Self { width: 0.0, colour: Colour::CLEAR };
}

/// A place with fractions: in a picture, or between the world's whole units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    pub x: f32,
    pub y: f32,
}

impl Spot {
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    pub fn offset(self, x: f32, y: f32) -> Self {
        Self::new(self.x + x, self.y + y)
    }

    pub fn distance(self, other: Self) -> f32 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    /// The world unit that this lies in.
    pub fn floor(self) -> Point {
        Point::new(self.x.floor() as i32, self.y.floor() as i32)
    }
}

impl From<Point> for Spot {
    fn from(point: Point) -> Self {
        Self::new(point.x as f32, point.y as f32)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Area {
    pub min: Spot,
    pub max: Spot,
}

impl Area {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { min: Spot::new(x, y), max: Spot::new(x + width, y + height) }
    }

    pub fn square(centre: Spot, side: f32) -> Self {
        Self::new(centre.x - side / 2.0, centre.y - side / 2.0, side, side)
    }

    pub fn width(self) -> f32 {
        self.max.x - self.min.x
    }

    pub fn height(self) -> f32 {
        self.max.y - self.min.y
    }

    pub fn centre(self) -> Spot {
        self.min.offset(self.width() / 2.0, self.height() / 2.0)
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min.offset(-margin, -margin), max: self.max.offset(margin, margin) }
    }

    /// What both cover, if anything.
    pub fn within(self, other: Self) -> Option<Self> {
        let min = Spot::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y));
        let max = Spot::new(self.max.x.min(other.max.x), self.max.y.min(other.max.y));
        (min.x < max.x && min.y < max.y).then_some(Self { min, max })
    }
}

/// One player or apple.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dot {
    pub centre: Spot,
    pub colour: Colour,
    pub heading: Direction,
}

/// One of a map's bitmaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    Walls,
    Orchard,
}

impl Layer {
    pub fn of(self, map: &Map) -> &Bitmap {
        match self {
            Self::Walls => &map.walls,
            Self::Orchard => &map.orchard,
        }
    }
}

/// Later shapes cover earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Box {
        area: Area,
        fill: Colour,
        stroke: Stroke,
    },
    /// It is convex, and its corners are in order round it.
    Polygon {
        corners: Vec<Spot>,
        fill: Colour,
        stroke: Stroke,
    },
    Circle {
        centre: Spot,
        radius: f32,
        fill: Colour,
        stroke: Stroke,
    },
    Line {
        from: Spot,
        to: Spot,
        stroke: Stroke,
    },
    /// Many things of one size: plain squares, or copies of a sprite.
    Dots {
        side: f32,
        sprite: Option<Sprite>,
        dots: Vec<Dot>,
    },
    /// The set cells of a layer, with the whole map stretched over `area`.
    Cells {
        map: Arc<Map>,
        layer: Layer,
        area: Area,
        colour: Colour,
    },
    /// One line, whose left end is at `at` and which is centred on it vertically.
    Text {
        at: Spot,
        text: String,
        size: f32,
        weight: Weight,
        colour: Colour,
    },
    /// Shapes of which only what lies in `area` is seen.
    Clipped {
        area: Area,
        shapes: Vec<Shape>,
    },
}

impl Shape {
    pub fn shift(&mut self, x: f32, y: f32) {
        let shift = |spot: &mut Spot| *spot = spot.offset(x, y);
        match self {
            Self::Box { area: Area { min: from, max: to }, .. }
            | Self::Cells { area: Area { min: from, max: to }, .. }
            | Self::Line { from, to, .. } => [from, to].into_iter().for_each(shift),
            Self::Polygon { corners, .. } => corners.iter_mut().for_each(shift),
            Self::Circle { centre: at, .. } | Self::Text { at, .. } => shift(at),
            Self::Dots { dots, .. } => dots.iter_mut().for_each(|dot| shift(&mut dot.centre)),
            Self::Clipped { area, shapes } => {
                [&mut area.min, &mut area.max].into_iter().for_each(shift);
                shapes.iter_mut().for_each(|shape| shape.shift(x, y));
            }
        }
    }
}

/// How many cells along a side must share a texel, so that no texel is smaller than a pixel.
pub fn reduction(pixels_per_cell: f32) -> u32 {
    ((1.0 / pixels_per_cell).ceil() as u32).clamp(1, 64).next_power_of_two()
}

/// How much of the `block`-th square of `reduction` cells a side is set, from 0 to 255.
pub fn coverage(bitmap: &Bitmap, reduction: u32, block: Cell) -> u8 {
    let (left, top) = (block.x * reduction, block.y * reduction);
    if left >= bitmap.width() {
        return 0;
    }
    // A power of two up to 64 never straddles two words.
    let mask = u64::MAX >> (64 - reduction) << (left % 64);
    let rows = top..(top + reduction).min(bitmap.height());
    let set: u32 = rows.map(|y| (bitmap.row(y)[left as usize / 64] & mask).count_ones()).sum();
    (set * 255 / (reduction * reduction)) as u8
}
