//! Which part of the world a picture shows, and where.

use super::{Area, Spot};
use crate::engine::world::{BODY, Point, Rect};

/// The room left round a fitted map, in points.
const MARGIN: f32 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The part of the picture that shows the world.
    pub area: Area,
    /// The place in the world that is in the middle of it.
    pub centre: Spot,
    /// Points per world unit.
    pub scale: f32,
}

impl Viewport {
    /// Shows the whole of `world`.
    pub fn fitting(world: Rect, area: Area) -> Self {
        let room = |length: f32, units: i32| (length - 2.0 * MARGIN).max(1.0) / units.max(1) as f32;
        let scale = room(area.width(), world.width()).min(room(area.height(), world.height()));
        Self { area, centre: Area { min: world.min.into(), max: world.max.into() }.centre(), scale }
    }

    #[inline]
    pub fn to_picture(self, world: impl Into<Spot>) -> Spot {
        let world = world.into();
        let (x, y) = (world.x - self.centre.x, world.y - self.centre.y);
        self.area.centre().offset(x * self.scale, y * self.scale)
    }

    pub fn to_world(self, spot: Spot) -> Spot {
        let middle = self.area.centre();
        self.centre.offset((spot.x - middle.x) / self.scale, (spot.y - middle.y) / self.scale)
    }

    pub fn area_of(self, rect: Rect) -> Area {
        Area { min: self.to_picture(rect.min), max: self.to_picture(rect.max) }
    }

    /// The middle of an entity with its corner at `at`.
    #[inline]
    pub fn body_centre(self, at: Point) -> Spot {
        self.to_picture(Spot::from(at).offset(BODY as f32 / 2.0, BODY as f32 / 2.0))
    }

    /// The world that can be seen, with a border wide enough for a body that is partly in view.
    pub fn visible(self) -> Rect {
        Rect { min: self.to_world(self.area.min).floor(), max: self.to_world(self.area.max).floor() }
            .grown(BODY + 1)
    }
}
