//! Which part of the world is in view. One camera serves both sides of a race.

use crate::engine::world::Rect;
use crate::services::picture::{Area, Spot, Viewport};

/// Points per world unit at the closest.
const CLOSEST: f32 = 40.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    /// The centre and the scale. Until the user moves it, the camera fits the map to whatever room there is.
    pose: Option<(Spot, f32)>,
    /// What is fitted in place of the whole map.
    framed: Option<Rect>,
    /// Keeps the selected player in the middle.
    pub following: bool,
}

impl Camera {
    pub fn viewport(self, world: Rect, area: Area) -> Viewport {
        let Some((centre, scale)) = self.pose else {
            return Viewport::fitting(self.framed.filter(|it| it.overlaps(world)).unwrap_or(world), area);
        };
        // The map can never be lost from view, even when a smaller one is opened.
        let centre =
            Spot::new(centre.x.clamp(0.0, world.max.x as f32), centre.y.clamp(0.0, world.max.y as f32));
        Viewport { area, centre, scale: Self::limited(scale, world, area) }
    }

    fn limited(scale: f32, world: Rect, area: Area) -> f32 {
        let fitted = Viewport::fitting(world, area).scale;
        scale.clamp(fitted / 2.0, CLOSEST.max(fitted))
    }

    pub fn is_fitted(self) -> bool {
        self.pose.is_none() && self.framed.is_none()
    }

    pub fn fit(&mut self) {
        *self = Self::default();
    }

    /// Keeps `part` in view whatever room there is, until the user moves the camera.
    pub fn frame(&mut self, part: Option<Rect>) {
        *self = Self { framed: part, ..Self::default() };
    }

    pub fn look_at(&mut self, centre: Spot, scale: f32) {
        self.pose = Some((centre, scale));
    }

    /// Moves the map by so many points.
    pub fn pan(&mut self, from: Viewport, x: f32, y: f32) {
        self.following = false;
        self.look_at(from.centre.offset(-x / from.scale, -y / from.scale), from.scale);
    }

    /// Zooms so that whatever is at `anchor` stays there.
    pub fn zoom(&mut self, from: Viewport, world: Rect, anchor: Spot, factor: f32) {
        let scale = Self::limited(from.scale * factor, world, from.area);
        let (kept, middle) = (from.to_world(anchor), from.area.centre());
        self.look_at(kept.offset((middle.x - anchor.x) / scale, (middle.y - anchor.y) / scale), scale);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Rng;

    const WORLD: Rect = Rect::new(0, 0, 1024, 512);

    #[test]
    fn zooming_in_keeps_the_place_under_the_pointer() {
        let (mut camera, area, anchor) =
            (Camera::default(), Area::new(10.0, 40.0, 900.0, 600.0), Spot::new(200.0, 300.0));
        let place = camera.viewport(WORLD, area).to_world(anchor);
        for _ in 0..30 {
            camera.zoom(camera.viewport(WORLD, area), WORLD, anchor, 1.3);
            assert!(camera.viewport(WORLD, area).to_world(anchor).distance(place) < 0.01);
        }
        assert_eq!(camera.viewport(WORLD, area).scale, CLOSEST);
    }

    #[test]
    fn no_run_of_moves_loses_the_map() {
        let (mut camera, mut rng) = (Camera::default(), Rng::new(5));
        for _ in 0..2000 {
            let area = Area::new(0.0, 0.0, rng.below(900) as f32, rng.below(600) as f32);
            let (from, far) = (camera.viewport(WORLD, area), rng.below(8000) as f32 - 4000.0);
            assert!(from.visible().overlaps(WORLD), "{from:?}");
            match rng.below(2) {
                0 => camera.pan(from, far, far / 2.0),
                _ => camera.zoom(from, WORLD, Spot::new(far, 0.0), (far / 500.0).exp()),
            }
        }
    }
}
