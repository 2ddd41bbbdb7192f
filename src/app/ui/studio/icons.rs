//! The studio's icons, drawn with lines so that they are sharp at any scale.

use super::tool::Tool;
use crate::app::ui::style::{RADIUS, palette};
use egui::{Color32, Response, Sense, Shape, Ui, vec2};

#[derive(Clone, Copy)]
pub enum Icon {
    Tool(Tool),
    Undo,
    Redo,
}

/// In a square from -8 to 8.
enum Mark {
    Lines(&'static [(f32, f32)]),
    /// Convex, and clockwise.
    Solid(&'static [(f32, f32)]),
    Ring(f32, f32, f32),
    Disc(f32, f32, f32),
}

#[rustfmt::skip]
fn marks(icon: Icon) -> &'static [Mark] {
    use Mark::*;
    match icon {
        Icon::Tool(Tool::Inspect) => &[Lines(&[(-4., -7.), (6., 2.), (0.5, 2.5), (-4., 6.5), (-4., -7.)]), Lines(&[(0.5, 2.5), (3., 7.5)])],
        Icon::Tool(Tool::Brush) => &[Lines(&[(-6.5, 6.5), (-5.5, 2.), (3.5, -7.), (7., -3.5), (-2., 5.5), (-6.5, 6.5), (-5.5, 2.)]), Lines(&[(1.5, -5.), (5., -1.5)])],
        Icon::Tool(Tool::Eraser) => &[Lines(&[(7., 6.5), (-3.5, 6.5), (-7.5, 2.5), (2., -7.), (7.5, -1.5), (-0.5, 6.5)]), Solid(&[(-3., -2.), (2., -7.), (7.5, -1.5), (2.5, 3.5)])],
        Icon::Tool(Tool::Line) => &[Lines(&[(-6., 6.), (6., -6.)]), Disc(-6., 6., 2.), Disc(6., -6., 2.)],
        Icon::Tool(Tool::Rectangle) => &[Lines(&[(0., -5.5), (7., -5.5), (7., 5.5), (-7., 5.5), (-7., -5.5), (0., -5.5)])],
        Icon::Tool(Tool::Fill) => &[Lines(&[(-3.5, -8.), (4.5, 0.), (-1.5, 6.), (-7.5, 0.), (-1.5, -6.)]), Solid(&[(-7.5, 0.), (4.5, 0.), (-1.5, 6.)]), Disc(6.5, 5., 2.)],
        Icon::Tool(Tool::Select) => &[Lines(&[(-7., -2.), (-7., -6.), (-2.5, -6.)]), Lines(&[(2.5, -6.), (7., -6.), (7., -2.)]), Lines(&[(7., 2.), (7., 6.), (2.5, 6.)]), Lines(&[(-2.5, 6.), (-7., 6.), (-7., 2.)])],
        Icon::Tool(Tool::Apples) => &[Disc(-2., 2., 4.8), Disc(2., 2., 4.8), Lines(&[(0., -2.), (0.5, -5.5), (3.5, -7.5)])],
        Icon::Tool(Tool::Players) => &[Disc(0., -4.5, 2.8), Disc(-5., 4., 2.8), Disc(5., 4., 2.8)],
        Icon::Tool(Tool::Quest) => &[Ring(0., 0., 6.5), Disc(0., 0., 2.5)],
        Icon::Tool(Tool::Path) => &[Lines(&[(-6., 5.5), (-2.5, -4.), (3., 3.), (6.5, -6.)]), Disc(-6., 5.5, 2.6), Disc(6.5, -6., 2.)],
        Icon::Undo => &[Lines(&[(-6.5, -2.), (2.5, -2.), (5.3, -0.8), (6.5, 2.), (5.3, 4.8), (2.5, 6.), (-2., 6.)]), Lines(&[(-2.5, -6.), (-6.5, -2.), (-2.5, 2.)])],
        Icon::Redo => &[Lines(&[(6.5, -2.), (-2.5, -2.), (-5.3, -0.8), (-6.5, 2.), (-5.3, 4.8), (-2.5, 6.), (2., 6.)]), Lines(&[(2.5, -6.), (6.5, -2.), (2.5, 2.)])],
    }
}

pub fn button(ui: &mut Ui, icon: Icon, on: bool, height: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(32.0, height), Sense::click());
    let palette = palette(ui);
    let (fill, ink): (Color32, Color32) = match (on, response.hovered() || response.has_focus()) {
        (true, _) => (palette.accent.faded(0.22).into(), palette.accent.into()),
        (false, true) => (palette.border.into(), palette.text.into()),
        (false, false) => (Color32::TRANSPARENT, palette.muted.into()),
    };
    let (painter, at) = (ui.painter(), |&(x, y): &(f32, f32)| rect.center() + vec2(x, y));
    painter.rect_filled(rect, RADIUS, fill);
    painter.extend(marks(icon).iter().map(|mark| match *mark {
        Mark::Lines(points) => Shape::line(points.iter().map(at).collect(), (1.5, ink)),
        Mark::Solid(points) => {
            Shape::convex_polygon(points.iter().map(at).collect(), ink, egui::Stroke::NONE)
        }
        Mark::Ring(x, y, radius) => Shape::circle_stroke(at(&(x, y)), radius, (1.5, ink)),
        Mark::Disc(x, y, radius) => Shape::circle_filled(at(&(x, y)), radius, ink),
    }));
    response
}
