//! A list of shapes in the making, with the marks that the map and its legend share.

use super::{Area, Colour, Palette, Shape, Spot, Stroke, Theme, Viewport, Weight};
use crate::engine::world::Rect;

pub struct Sketch {
    pub viewport: Viewport,
    pub palette: &'static Palette,
    pub shapes: Vec<Shape>,
}

impl Sketch {
    pub fn new(viewport: Viewport, theme: Theme) -> Self {
        Self { viewport, palette: theme.palette(), shapes: Vec::new() }
    }

    /// A box in world units. Only the part that is in view is kept.
    pub fn world_box(&mut self, rect: Rect, fill: Colour, stroke: Stroke) {
        let in_view = self.viewport.area.grown(stroke.width + 1.0);
        if let Some(area) = self.viewport.area_of(rect).within(in_view) {
            self.area(area, fill, stroke);
        }
    }

    pub fn area(&mut self, area: Area, fill: Colour, stroke: Stroke) {
        self.shapes.push(Shape::Box { area, fill, stroke });
    }

    pub fn line(&mut self, from: Spot, to: Spot, stroke: Stroke) {
        self.shapes.push(Shape::Line { from, to, stroke });
    }

    pub fn circle(&mut self, centre: Spot, radius: f32, fill: Colour, stroke: Stroke) {
        self.shapes.push(Shape::Circle { centre, radius, fill, stroke });
    }

    pub fn text(&mut self, at: Spot, text: impl Into<String>, size: f32, weight: Weight, colour: Colour) {
        self.shapes.push(Shape::Text { at, text: text.into(), size, weight, colour });
    }

    /// A few words on a plate, which keeps them legible over anything. `at` is the plate's left end.
    pub fn label(&mut self, at: Spot, text: &str, colour: Colour) {
        const SIZE: f32 = 11.5;
        let plate = Area::new(at.x, at.y - 9.0, Weight::Bold.width_of(text, SIZE) + 10.0, 18.0);
        self.area(plate, self.palette.panel, colour.stroke(1.0));
        self.text(at.offset(5.0, 0.0), text, SIZE, Weight::Bold, self.palette.text);
    }

    pub fn arrow(&mut self, from: Spot, to: Spot, stroke: Stroke) {
        let length = from.distance(to);
        if length < 1.0 {
            return;
        }
        let head = (length / 2.0).min(6.0) / length;
        let (x, y) = ((from.x - to.x) * head, (from.y - to.y) * head);
        self.line(from, to, stroke);
        self.line(to, to.offset(x - y * 0.6, y + x * 0.6), stroke);
        self.line(to, to.offset(x + y * 0.6, y - x * 0.6), stroke);
    }

    /// A cross for true sharing, a ring for false, and a square where there is no verdict.
    pub fn verdict_mark(&mut self, centre: Spot, true_sharing: Option<bool>) {
        let halo = self.palette.floor.faded(0.8).stroke(4.0);
        match true_sharing {
            Some(true) => {
                for stroke in [halo, self.palette.alarm.stroke(2.2)] {
                    self.line(centre.offset(-4.5, -4.5), centre.offset(4.5, 4.5), stroke);
                    self.line(centre.offset(-4.5, 4.5), centre.offset(4.5, -4.5), stroke);
                }
            }
            Some(false) => {
                for stroke in [halo, self.palette.text.stroke(1.5)] {
                    self.circle(centre, 4.5, Colour::CLEAR, stroke);
                }
            }
            None => self.area(Area::square(centre, 8.0), Colour::CLEAR, self.palette.muted.stroke(1.5)),
        }
    }

    /// A warning triangle.
    pub fn anomaly_mark(&mut self, centre: Spot) {
        let corners = [centre.offset(0.0, -6.5), centre.offset(6.5, 5.0), centre.offset(-6.5, 5.0)];
        self.circle(centre.offset(0.0, 1.0), 10.0, self.palette.floor.faded(0.85), Stroke::NONE);
        let stroke = self.palette.alarm.stroke(2.0);
        (0..3).for_each(|corner| self.line(corners[corner], corners[(corner + 1) % 3], stroke));
    }
}
