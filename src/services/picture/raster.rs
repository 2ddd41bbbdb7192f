//! Shapes into pixels, without a window.

use super::{Area, Colour, Dot, Picture, Shape, Spot, Sprite, Stroke, Weight, coverage, reduction};
use crate::engine::world::{Bitmap, Cell};
use crate::error::{Error, Result};
use ab_glyph::{Font, ScaleFont};
use image::{ImageEncoder, RgbaImage};
use std::collections::HashMap;
use tiny_skia::{FillRule, Paint, Path, PathBuilder, Pixmap, Transform};

/// In pixels. A dot that is larger, as in a view of a few units, is this one stretched.
const LARGEST_STAMP: u32 = 1024;

pub fn encode_png(image: &RgbaImage) -> Result<Vec<u8>> {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    let mut file = Vec::new();
    PngEncoder::new_with_quality(&mut file, CompressionType::Default, FilterType::Sub)
        .write_image(image, image.width(), image.height(), image::ColorType::Rgba8)
        .map_err(Error::failed)?;
    Ok(file)
}

pub(super) fn render(picture: &Picture) -> Result<RgbaImage> {
    let (width, height) = (picture.size.width, picture.size.height);
    let no_room = || Error::failed(format!("there is no room for a picture of {width} x {height} pixels"));
    let mut pixels = Pixmap::new(width, height).ok_or_else(no_room)?;
    // Opaque from the start, so that premultiplied and plain colours are the same throughout.
    pixels.fill(tiny_skia::Color::BLACK);
    let mut canvas = Canvas { pixels, scale: picture.scale };
    picture.shapes.iter().for_each(|shape| canvas.draw(shape));
    RgbaImage::from_raw(width, height, canvas.pixels.take()).ok_or_else(no_room)
}

struct Canvas {
    pixels: Pixmap,
    scale: f32,
}

impl Canvas {
    fn draw(&mut self, shape: &Shape) {
        match *shape {
            Shape::Box { area, fill, stroke } => {
                let [min, max] = [area.min, area.max].map(|corner| self.snapped(corner, stroke));
                let rect = tiny_skia::Rect::from_ltrb(min.x, min.y, max.x, max.y);
                self.path(rect.map(PathBuilder::from_rect), fill, stroke);
            }
            Shape::Polygon { ref corners, fill, stroke } => {
                let [first, others @ ..] = &corners[..] else { return };
                let mut path = PathBuilder::new();
                path.move_to(first.x * self.scale, first.y * self.scale);
                others.iter().for_each(|corner| path.line_to(corner.x * self.scale, corner.y * self.scale));
                path.close();
                self.path(path.finish(), fill, stroke);
            }
            Shape::Circle { centre, radius, fill, stroke } => {
                let path = PathBuilder::from_circle(
                    centre.x * self.scale,
                    centre.y * self.scale,
                    radius * self.scale,
                );
                self.path(path, fill, stroke);
            }
            Shape::Line { from, to, stroke } => {
                let [from, to] = [from, to].map(|end| self.snapped(end, stroke));
                let mut path = PathBuilder::new();
                path.move_to(from.x, from.y);
                path.line_to(to.x, to.y);
                self.path(path.finish(), Colour::CLEAR, stroke);
            }
            Shape::Dots { side, sprite, ref dots } => self.dots(side, sprite, dots),
            Shape::Cells { ref map, layer, area, colour } => self.cells(layer.of(map), area, colour),
            Shape::Text { at, ref text, size, weight, colour } => self.text(at, text, size, weight, colour),
            Shape::Clipped { area, ref shapes } => self.clipped(area, shapes),
        }
    }

    /// Draws on a copy of `area` alone, and puts that back.
    fn clipped(&mut self, area: Area, shapes: &[Shape]) {
        let [left, top, right, bottom] = [area.min.x, area.min.y, area.max.x, area.max.y]
            .map(|at| (at * self.scale).round().max(0.0) as i32);
        let part = tiny_skia::IntRect::from_ltrb(left, top, right, bottom)
            .and_then(|part| self.pixels.clone_rect(part));
        let Some(mut part) = part.map(|pixels| Self { pixels, scale: self.scale }) else { return };
        for mut shape in shapes.iter().cloned() {
            shape.shift(-left as f32 / self.scale, -top as f32 / self.scale);
            part.draw(&shape);
        }
        self.pixels.draw_pixmap(
            left,
            top,
            part.pixels.as_ref(),
            &Default::default(),
            Transform::identity(),
            None,
        );
    }

    fn width_in_pixels(&self, stroke: Stroke) -> f32 {
        if stroke.width > 0.0 { (stroke.width * self.scale).round().max(1.0) } else { 0.0 }
    }

    /// The nearest place, in pixels, through which `stroke` covers whole pixels.
    fn snapped(&self, spot: Spot, stroke: Stroke) -> Spot {
        let half = self.width_in_pixels(stroke) % 2.0 / 2.0;
        Spot::new((spot.x * self.scale - half).round() + half, (spot.y * self.scale - half).round() + half)
    }

    fn path(&mut self, path: Option<Path>, fill: Colour, stroke: Stroke) {
        let Some(path) = path else { return };
        let paint = |Colour([red, green, blue, alpha])| {
            let mut paint = Paint::default();
            paint.set_color_rgba8(red, green, blue, alpha);
            paint
        };
        if !fill.is_clear() {
            self.pixels.fill_path(&path, &paint(fill), FillRule::Winding, Transform::identity(), None);
        }
        if !stroke.colour.is_clear() {
            let pen = tiny_skia::Stroke { width: self.width_in_pixels(stroke), ..Default::default() };
            self.pixels.stroke_path(&path, &paint(stroke.colour), &pen, Transform::identity(), None);
        }
    }

    fn blend(&mut self, x: i32, y: i32, Colour(colour): Colour) {
        let (width, height) = (self.pixels.width() as i32, self.pixels.height() as i32);
        if colour[3] > 0 && (0..width).contains(&x) && (0..height).contains(&y) {
            let alpha = u32::from(colour[3]);
            let pixel = &mut self.pixels.data_mut()[(y * width + x) as usize * 4..][..3];
            for (below, above) in pixel.iter_mut().zip(colour) {
                *below = ((u32::from(above) * alpha + u32::from(*below) * (255 - alpha) + 127) / 255) as u8;
            }
        }
    }

    fn dots(&mut self, side: f32, sprite: Option<Sprite>, dots: &[Dot]) {
        let side = (side * self.scale).round().max(1.0) as u32;
        let (stamp_side, mut stamps) = (side.min(LARGEST_STAMP), HashMap::new());
        for dot in dots {
            let stamp = stamps.entry((dot.colour, dot.heading)).or_insert_with(|| match sprite {
                Some(sprite) => sprite.image(stamp_side, dot.colour, dot.heading),
                None => RgbaImage::from_pixel(stamp_side, stamp_side, dot.colour.0.into()),
            });
            let [left, top] =
                [dot.centre.x, dot.centre.y].map(|at| (at * self.scale - side as f32 / 2.0).round() as i32);
            let on_canvas = |first: i32, length: u32| {
                let pixels = first.max(0)..first.saturating_add_unsigned(side).min(length as i32);
                pixels.map(move |at| (at, at.abs_diff(first) * stamp_side / side))
            };
            for (y, row) in on_canvas(top, self.pixels.height()) {
                for (x, column) in on_canvas(left, self.pixels.width()) {
                    self.blend(x, y, Colour(stamp.get_pixel(column, row).0));
                }
            }
        }
    }

    fn cells(&mut self, bitmap: &Bitmap, area: Area, colour: Colour) {
        let [min, max] =
            [area.min, area.max].map(|corner| Spot::new(corner.x * self.scale, corner.y * self.scale));
        let cell = (max.x - min.x) / bitmap.width() as f32;
        let reduction = reduction(cell);
        let block =
            |pixel: u32, start: f32| ((pixel as f32 + 0.5 - start) / (cell * reduction as f32)) as u32;
        for y in min.y.round() as u32..(max.y.round() as u32).min(self.pixels.height()) {
            for x in min.x.round() as u32..(max.x.round() as u32).min(self.pixels.width()) {
                let covered = coverage(bitmap, reduction, Cell::new(block(x, min.x), block(y, min.y)));
                if covered > 0 {
                    self.blend(x as i32, y as i32, colour.faded(f32::from(covered) / 255.0));
                }
            }
        }
    }

    fn text(&mut self, at: Spot, text: &str, size: f32, weight: Weight, colour: Colour) {
        let font = weight.font(size * self.scale);
        let mut pen =
            ab_glyph::point(at.x * self.scale, ((at.y + weight.baseline(size)) * self.scale).round());
        for id in text.chars().map(|letter| font.glyph_id(letter)) {
            if let Some(glyph) = font.font.outline_glyph(id.with_scale_and_position(font.scale, pen)) {
                let corner = glyph.px_bounds().min;
                glyph.draw(|x, y, ink| {
                    self.blend(
                        corner.x as i32 + x as i32,
                        corner.y as i32 + y as i32,
                        colour.faded(ink.min(1.0)),
                    );
                });
            }
            pen.x += font.h_advance(id);
        }
    }
}
