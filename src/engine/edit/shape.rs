//! The cells that a tool covers. The preview and the edit use the same shape, so they cannot differ.

use crate::engine::world::{Cell, Map};
use crate::limits;

/// A cell, or a place where one would be if the map were larger: strokes may leave the map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    pub x: i32,
    pub y: i32,
}

/// A box of spots. It holds `min` and stops just short of `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub min: Spot,
    pub max: Spot,
}

/// Spots side by side, from `left` to just short of `right`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub y: i32,
    pub left: i32,
    pub right: i32,
}

/// Spans that do not overlap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape(pub Vec<Span>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Brush {
    /// Cells across.
    pub size: u32,
    pub round: bool,
}

impl Spot {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The spot that holds a position given in cells. However far off that is, a stroke to it is short.
    pub fn under(x: f32, y: f32) -> Self {
        let reach = 4.0 * limits::MAP_SIDE_CELLS as f32;
        Self::new(x.floor().clamp(-reach, reach) as i32, y.floor().clamp(-reach, reach) as i32)
    }

    /// The cell here, if it is on the map.
    pub fn on(self, map: &Map) -> Option<Cell> {
        Some(self.nearest_on(map)).filter(|&cell| Self::from(cell) == self)
    }

    pub fn nearest_on(self, map: &Map) -> Cell {
        Cell::new(
            self.x.clamp(0, map.width() as i32 - 1) as u32,
            self.y.clamp(0, map.height() as i32 - 1) as u32,
        )
    }

    /// The nearest spot that is level with `from`, straight above or below it, or on a diagonal.
    pub fn aligned_with(self, from: Self) -> Self {
        let way = self - from;
        match (way.x.abs(), way.y.abs()) {
            (across, down) if across > 2 * down => Self::new(self.x, from.y),
            (across, down) if down > 2 * across => Self::new(from.x, self.y),
            _ => self.squared_with(from),
        }
    }

    /// The corner, opposite `from`, of the smallest square that reaches this spot.
    pub fn squared_with(self, from: Self) -> Self {
        let way = self - from;
        let side = |length: i32| way.x.abs().max(way.y.abs()) * if length < 0 { -1 } else { 1 };
        from + Self::new(side(way.x), side(way.y))
    }
}

impl From<Cell> for Spot {
    fn from(cell: Cell) -> Self {
        Self::new(cell.x as i32, cell.y as i32)
    }
}

impl std::ops::Add for Spot {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl std::ops::Sub for Spot {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Area {
    pub fn new(min: Spot, width: u32, height: u32) -> Self {
        Self { min, max: min + Spot::new(width as i32, height as i32) }
    }

    /// The box with these two spots in opposite corners.
    pub fn between(one: Spot, other: Spot) -> Self {
        let min = Spot::new(one.x.min(other.x), one.y.min(other.y));
        Self::new(min, one.x.abs_diff(other.x) + 1, one.y.abs_diff(other.y) + 1)
    }

    pub fn of(map: &Map) -> Self {
        Self::new(Spot::default(), map.width(), map.height())
    }

    pub fn width(self) -> u32 {
        (self.max.x - self.min.x) as u32
    }

    pub fn height(self) -> u32 {
        (self.max.y - self.min.y) as u32
    }

    pub fn contains(self, spot: Spot) -> bool {
        (self.min.x..self.max.x).contains(&spot.x) && (self.min.y..self.max.y).contains(&spot.y)
    }

    /// The part of this box that is on the map, if any is.
    pub fn on(self, map: &Map) -> Option<Self> {
        let min = Spot::new(self.min.x.max(0), self.min.y.max(0));
        let max = Spot::new(self.max.x.min(map.width() as i32), self.max.y.min(map.height() as i32));
        (min.x < max.x && min.y < max.y).then_some(Self { min, max })
    }

    pub fn filled(self) -> Shape {
        self.outline(self.height())
    }

    /// The border, this many cells thick on the inside.
    pub fn outline(self, thickness: u32) -> Shape {
        let (Self { min, max }, thickness) = (self, thickness as i32);
        let mut spans = Vec::new();
        for y in min.y..max.y {
            if y < min.y + thickness || y >= max.y - thickness || max.x - min.x <= 2 * thickness {
                spans.push(Span { y, left: min.x, right: max.x });
            } else {
                spans.push(Span { y, left: min.x, right: min.x + thickness });
                spans.push(Span { y, left: max.x - thickness, right: max.x });
            }
        }
        Shape(spans)
    }
}

impl Shape {
    pub fn contains(&self, spot: Spot) -> bool {
        self.0.iter().any(|span| span.y == spot.y && (span.left..span.right).contains(&spot.x))
    }

    pub fn spots(&self) -> impl Iterator<Item = Spot> + '_ {
        self.0.iter().flat_map(|span| (span.left..span.right).map(|x| Spot::new(x, span.y)))
    }

    /// One spot in five, in a lattice that is fixed to the map, so that players can walk between them.
    pub fn thinned(&self) -> Self {
        let kept = self.spots().filter(|spot| (spot.x + 2 * spot.y) % 5 == 0);
        Self(kept.map(|spot| Span { y: spot.y, left: spot.x, right: spot.x + 1 }).collect())
    }
}

impl Brush {
    /// Everything that the brush touches on its way from one spot to another.
    pub fn stroke(self, from: Spot, to: Spot) -> Shape {
        let tip = self.tip();
        let top = from.y.min(to.y) + tip[0].y;
        let rows = top..top + (from.y.abs_diff(to.y) + tip.len() as u32) as i32;
        // The tip is convex, so each row of its sweep is one span.
        let mut spans: Vec<Span> = rows.map(|y| Span { y, left: i32::MAX, right: i32::MIN }).collect();
        for spot in line(from, to) {
            for part in &tip {
                let span = &mut spans[(spot.y + part.y - top) as usize];
                span.left = span.left.min(spot.x + part.left);
                span.right = span.right.max(spot.x + part.right);
            }
        }
        Shape(spans)
    }

    /// What the brush covers at the origin, from the top down.
    fn tip(self) -> Vec<Span> {
        let size = self.size.clamp(1, limits::BRUSH_CELLS) as i32;
        // In half cells from the middle. The allowance keeps a small disc from being a square.
        let is_inside = |x: i32, y: i32| {
            (2 * x + 1 - size).pow(2) + (2 * y + 1 - size).pow(2) <= size * size - size / 2 * 2
        };
        let row = |y| {
            let inset = (0..size).find(|&x| !self.round || is_inside(x, y)).unwrap_or(0);
            Span { y: y - size / 2, left: inset - size / 2, right: size - inset - size / 2 }
        };
        (0..size).map(row).collect()
    }
}

/// Each spot shares a side with the last, so players can walk along a line that was erased.
fn line(from: Spot, to: Spot) -> impl Iterator<Item = Spot> {
    let way = to - from;
    std::iter::successors(Some(from), move |&spot| {
        let done = spot - from;
        let lag = |done: i32, other_way: i32| i64::from(2 * done.abs() + 1) * i64::from(other_way.abs());
        let across = lag(done.x, way.y) < lag(done.y, way.x);
        (spot != to)
            .then(|| spot + if across { Spot::new(way.x.signum(), 0) } else { Spot::new(0, way.y.signum()) })
    })
}
