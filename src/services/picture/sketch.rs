//! A list of shapes in the making, with the marks that the map and its legend share.

use super::{Area, Colour, Palette, Shape, Spot, Stroke, Theme, Viewport, Weight};
use crate::engine::world::Rect;

const LABEL_SIZE: f32 = 11.5;

pub struct Sketch {
    pub viewport: Viewport,
    pub palette: &'static Palette,
    pub shapes: Vec<Shape>,
    labels: Vec<Area>,
}

impl Sketch {
    pub fn new(viewport: Viewport, theme: Theme) -> Self {
        Self { viewport, palette: theme.palette(), shapes: Vec::new(), labels: Vec::new() }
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
        let plate = Area::new(at.x, at.y - 9.0, Weight::Bold.width_of(text, LABEL_SIZE) + 10.0, 18.0);
        self.labels.push(plate);
        self.area(plate, self.palette.panel, colour.stroke(1.0));
        self.text(at.offset(5.0, 0.0), text, LABEL_SIZE, Weight::Bold, self.palette.text);
    }

    /// A [`label`](Self::label) that is moved down or up until it covers no earlier one, and is in view.
    pub fn free_label(&mut self, at: Spot, text: &str, colour: Colour) {
        let (width, room) = (Weight::Bold.width_of(text, LABEL_SIZE) + 10.0, self.viewport.area);
        let at = Spot::new(
            at.x.min(room.max.x - width - 2.0).max(room.min.x + 2.0),
            at.y.min(room.max.y - 11.0).max(room.min.y + 11.0),
        );
        let is_free = |at: &Spot| {
            let plate = Area::new(at.x, at.y - 9.0, width, 18.0);
            room.min.y <= plate.min.y
                && plate.max.y <= room.max.y
                && self.labels.iter().all(|other| other.within(plate).is_none())
        };
        let rows = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0].map(|row| at.offset(0.0, 20.0 * row));
        self.label(rows.into_iter().find(is_free).unwrap_or(at), text, colour);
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

    /// A cross for true sharing, a ring for false, and a square where the other action is not known.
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
                self.circle(centre, 7.5, self.palette.floor.faded(0.92), Stroke::NONE);
                self.circle(centre, 4.5, Colour::CLEAR, self.palette.text.stroke(1.7));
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
