//! A picture's shapes, drawn in the window.

use super::textures::Textures;
use crate::app::ui::{capture, style};
use crate::services::picture::{Area, Dot, Shape, Spot, Stroke};
use egui::emath::GuiRounding;
use egui::epaint::{Mesh, Vertex, WHITE_UV};
use egui::{Color32, ColorImage, Painter, Pos2, Rect, TextureId, pos2, vec2};

/// More dots than this are quicker to plot as pixels than to send as triangles.
const MOST_SQUARES: usize = 16_000;

impl From<Spot> for Pos2 {
    fn from(spot: Spot) -> Self {
        pos2(spot.x, spot.y)
    }
}

impl From<Pos2> for Spot {
    fn from(position: Pos2) -> Self {
        Self::new(position.x, position.y)
    }
}

impl From<Area> for Rect {
    fn from(area: Area) -> Self {
        Self::from_min_max(area.min.into(), area.max.into())
    }
}

impl From<Rect> for Area {
    fn from(rect: Rect) -> Self {
        Self { min: rect.min.into(), max: rect.max.into() }
    }
}

impl From<Stroke> for egui::Stroke {
    fn from(stroke: Stroke) -> Self {
        Self::new(stroke.width, stroke.colour)
    }
}

pub fn paint(painter: &Painter, shapes: &[Shape], textures: &mut Textures) {
    let (ctx, pixels_per_point) = (painter.ctx(), painter.ctx().pixels_per_point());
    for shape in shapes {
        match *shape {
            _ if capture::is_on(ctx) => painter.add(capture::as_it_is(shape)),
            Shape::Clipped { area, ref shapes } => {
                paint(&painter.with_clip_rect(area.into()), shapes, textures);
                continue;
            }
            Shape::Box { area, fill, stroke } => {
                painter.rect(area.into(), 0, fill, stroke, egui::StrokeKind::Middle)
            }
            Shape::Polygon { ref corners, fill, stroke } => painter.add(egui::Shape::convex_polygon(
                corners.iter().copied().map(Pos2::from).collect(),
                fill,
                egui::Stroke::from(stroke),
            )),
            Shape::Circle { centre, radius, fill, stroke } => {
                painter.circle(centre.into(), radius, fill, stroke)
            }
            Shape::Line { from, to, stroke } => painter.line_segment([from.into(), to.into()], stroke),
            Shape::Dots { side, sprite: None, ref dots } if dots.len() > MOST_SQUARES => {
                let area = painter.clip_rect().round_to_pixels(pixels_per_point);
                let texture = textures.transient(ctx, plotted(dots, side, area, pixels_per_point));
                painter.image(texture, area, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE)
            }
            Shape::Dots { side, sprite, ref dots } => {
                let texture = sprite.map(|sprite| textures.sprite(ctx, sprite, side * pixels_per_point));
                painter.add(squares(dots, side, texture, pixels_per_point))
            }
            Shape::Cells { ref map, layer, area, colour } => {
                let (texture, used) =
                    textures.cells(ctx, map, layer, area.width() * pixels_per_point / map.width() as f32);
                painter.image(texture, area.into(), Rect::from_min_size(Pos2::ZERO, used), colour.into())
            }
            Shape::Text { at, ref text, size, weight, colour } => {
                let galley = painter.layout_no_wrap(text.clone(), style::font(size, weight), colour.into());
                let corner = Pos2::from(at) - vec2(0.0, galley.size().y / 2.0);
                painter.add(egui::Shape::galley(corner, galley, colour.into()))
            }
        };
    }
}

/// One mesh for all the dots. They sit on whole pixels, so that all look the same size.
fn squares(dots: &[Dot], side: f32, sprite: Option<TextureId>, pixels_per_point: f32) -> Mesh {
    const CORNERS: [Pos2; 4] = [pos2(0.0, 0.0), pos2(1.0, 0.0), pos2(1.0, 1.0), pos2(0.0, 1.0)];
    let side = side.round_to_pixels(pixels_per_point).max(1.0 / pixels_per_point);
    let mut mesh = Mesh::with_texture(sprite.unwrap_or_default());
    mesh.reserve_vertices(dots.len() * 4);
    mesh.reserve_triangles(dots.len() * 2);
    for dot in dots {
        let top_left = Pos2::from(Area::square(dot.centre, side).min).round_to_pixels(pixels_per_point);
        let (first, color) = (mesh.vertices.len() as u32, Color32::from(dot.colour));
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        mesh.vertices.extend([0, 1, 2, 3].map(|corner| Vertex {
            pos: top_left + CORNERS[corner].to_vec2() * side,
            uv: if sprite.is_some() { CORNERS[(corner + 4 - dot.heading as usize) % 4] } else { WHITE_UV },
            color,
        }));
    }
    mesh
}

/// The same squares as an image of `area`.
fn plotted(dots: &[Dot], side: f32, area: Rect, pixels_per_point: f32) -> ColorImage {
    let [width, height] =
        [area.width(), area.height()].map(|length| ((length * pixels_per_point).round() as usize).max(1));
    let mut image = ColorImage::new([width, height], Color32::TRANSPARENT);
    let side = (side * pixels_per_point).round().max(1.0);
    let span = |centre: f32, limit: usize| {
        let start = centre * pixels_per_point - side / 2.0 + 0.5;
        (start as usize).min(limit)..((start + side) as usize).min(limit)
    };
    for dot in dots {
        let columns = span(dot.centre.x - area.left(), width);
        for y in span(dot.centre.y - area.top(), height) {
            image.pixels[y * width..][columns.clone()].fill(dot.colour.into());
        }
    }
    image
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::{Direction, Rng};
    use crate::services::picture::Colour;

    #[test]
    fn plotted_dots_cover_the_pixels_that_their_triangles_would() {
        let (area, mut rng) = (Rect::from_min_size(pos2(10.0, 20.0), vec2(16.0, 12.0)), Rng::new(2));
        for _ in 0..300 {
            let centre = Spot::new(rng.below(400) as f32 / 10.0 + 0.03, rng.below(400) as f32 / 10.0 + 0.03);
            let dots = [Dot { centre, colour: Colour::hex(0xffffff), heading: Direction::Up }];
            let (side, scale) = (rng.between(1, 5) as f32, rng.between(1, 2) as f32);
            let (square, image) =
                (squares(&dots, side, None, scale).calc_bounds(), plotted(&dots, side, area, scale));
            for (index, &pixel) in image.pixels.iter().enumerate() {
                let middle = vec2((index % image.width()) as f32 + 0.5, (index / image.width()) as f32 + 0.5);
                assert_eq!(pixel == Color32::WHITE, square.contains(area.min + middle / scale), "{centre:?}");
            }
        }
    }
}
