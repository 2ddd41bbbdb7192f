//! A panel as a picture. It is laid out again off the screen, at the picture's size and without its buttons, and egui's
//! shapes become ours, so that an SVG's text stays text.

use super::{App, style};
use crate::services::picture::{Colour, Picture, Shape, Spot, Stroke, Weight};
use egui::epaint::{ColorMode, PaintCallback, TextShape};
use egui::{Color32, Context, Id, Rect, Ui, Vec2};
use std::sync::Arc;

const MARGIN: i8 = 16;

pub fn is_on(ctx: &Context) -> bool {
    ctx.data(|data| data.get_temp(Id::new("capture")).unwrap_or(false))
}

/// Carries one of our shapes through egui unchanged.
pub fn as_it_is(shape: &Shape) -> egui::Shape {
    egui::Shape::Callback(PaintCallback { rect: Rect::EVERYTHING, callback: Arc::new(shape.clone()) })
}

/// `show` has `room` points. The picture ends where it has stopped drawing.
pub fn picture(app: &mut App, room: Vec2, mut show: impl FnMut(&mut App, &mut Ui)) -> Picture {
    let (ctx, palette, mut bottom) = (Context::default(), app.palette(), room.y);
    style::install_fonts(&ctx);
    style::apply(&ctx, app.settings.theme);
    ctx.data_mut(|data| data.insert_temp(Id::new("capture"), true));
    let mut input = egui::RawInput {
        screen_rect: Some(Rect::ZERO.with_max_x(room.x).with_max_y(room.y)),
        ..Default::default()
    };
    // At one pixel a point, letters would be spaced by whole pixels.
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(3.0);
    let mut pass = || {
        ctx.run(input.clone(), |ctx| {
            egui::CentralPanel::default().frame(style::panel(palette, MARGIN, MARGIN)).show(ctx, |ui| {
                bottom = ui.scope(|ui| show(app, ui)).response.rect.bottom() + f32::from(MARGIN);
            });
        })
    };
    // Some controls are placed by their sizes in the pass before.
    let [_, output] = [pass(), pass()];
    let clipped = output.shapes.chunk_by(|one, other| one.clip_rect == other.clip_rect).map(|run| {
        let mut shapes = Vec::new();
        run.iter().for_each(|it| convert(&it.shape, &mut shapes));
        Shape::Clipped { area: run[0].clip_rect.intersect(ctx.screen_rect()).into(), shapes }
    });
    Picture::of_page(Spot::new(room.x, bottom.min(room.y)), app.settings.picture.width, clipped.collect())
}

/// The reverse of [`Colour`]'s conversion, which premultiplies in gamma space.
fn colour(colour: Color32) -> Colour {
    let plain = |value: u8| (u32::from(value) * 255 / u32::from(colour.a()).max(1)).min(255) as u8;
    Colour([plain(colour.r()), plain(colour.g()), plain(colour.b()), colour.a()])
}

fn convert(shape: &egui::Shape, shapes: &mut Vec<Shape>) {
    let stroke = |stroke: egui::Stroke| {
        if stroke.is_empty() { Stroke::NONE } else { colour(stroke.color).stroke(stroke.width) }
    };
    match shape {
        egui::Shape::Vec(parts) => parts.iter().for_each(|part| convert(part, shapes)),
        egui::Shape::Callback(ours) => shapes.extend(ours.callback.downcast_ref::<Shape>().cloned()),
        egui::Shape::Rect(it) if it.rect.is_positive() && it.rect.is_finite() => {
            shapes.push(Shape::Box { area: it.rect.into(), fill: colour(it.fill), stroke: stroke(it.stroke) })
        }
        egui::Shape::Circle(it) => shapes.push(Shape::Circle {
            centre: it.center.into(),
            radius: it.radius,
            fill: colour(it.fill),
            stroke: stroke(it.stroke),
        }),
        &egui::Shape::LineSegment { points: [from, to], stroke: line } => {
            shapes.push(Shape::Line { from: from.into(), to: to.into(), stroke: stroke(line) })
        }
        egui::Shape::Path(path) => {
            let corners = Vec::from_iter(path.points.iter().map(|&corner| Spot::from(corner)));
            let ColorMode::Solid(ink) = path.stroke.color else { return };
            let stroke = stroke(egui::Stroke::new(path.stroke.width, ink));
            if path.closed {
                shapes.push(Shape::Polygon { corners, fill: colour(path.fill), stroke });
            } else {
                shapes.extend(corners.windows(2).map(|ends| Shape::Line {
                    from: ends[0],
                    to: ends[1],
                    stroke,
                }));
            }
        }
        // Meshes here are runs of rectangles, each of four vertices.
        egui::Shape::Mesh(mesh) => shapes.extend(mesh.vertices.chunks_exact(4).map(|quad| Shape::Box {
            area: Rect::from_points(&Vec::from_iter(quad.iter().map(|vertex| vertex.pos))).into(),
            fill: colour(quad[0].color),
            stroke: Stroke::NONE,
        })),
        egui::Shape::Text(text) => convert_text(text, shapes),
        _ => {}
    }
}

/// A shape for each run of one format in a line.
fn convert_text(shape: &TextShape, shapes: &mut Vec<Shape>) {
    let runs = shape
        .galley
        .rows
        .iter()
        .flat_map(|row| row.glyphs.chunk_by(|one, other| one.section_index == other.section_index));
    for run in runs {
        let Some(first) = run.iter().find(|glyph| !glyph.chr.is_whitespace()) else { continue };
        let (format, text) = (
            &shape.galley.job.sections[first.section_index as usize].format,
            String::from_iter(run.iter().map(|it| it.chr)),
        );
        let ink =
            Some(format.color).filter(|&ink| ink != Color32::PLACEHOLDER).unwrap_or(shape.fallback_color);
        shapes.push(Shape::Text {
            at: Spot::from(shape.pos)
                .offset(first.pos.x, first.pos.y - first.font_ascent + first.font_height / 2.0),
            text: text.trim().into(),
            size: format.font_id.size,
            weight: if format.font_id == style::font(format.font_id.size, Weight::Bold) {
                Weight::Bold
            } else {
                Weight::Regular
            },
            colour: colour(shape.override_text_color.unwrap_or(ink)),
        });
    }
}
