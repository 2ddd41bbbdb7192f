//! Shapes into SVG. Text stays text, so that it can be searched and restyled.

use super::{Area, Colour, Dot, Picture, Shape, Sprite, Stroke, Weight, encode_png};
use crate::engine::world::{Bitmap, Direction, Map};
use crate::error::Result;
use base64::Engine;

pub(super) fn render(picture: &Picture) -> Result<String> {
    let (width, height) = (picture.size.width, picture.size.height);
    let embeds = picture
        .shapes
        .iter()
        .any(|shape| matches!(shape, Shape::Dots { .. } | Shape::Cells { .. } | Shape::Clipped { .. }));
    let links = if embeds { r#" xmlns:xlink="http://www.w3.org/1999/xlink""# } else { "" };
    let mut lines = vec![format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg"{links} width="{width}" height="{height}" viewBox="0 0 {:.2} {:.2}" font-family="Inter, Helvetica, Arial, sans-serif">"#,
        width as f32 / picture.scale,
        height as f32 / picture.scale,
    )];
    lines.push(elements(&picture.shapes, &mut 0)?);
    lines.push("</svg>\n".into());
    Ok(lines.join("\n"))
}

/// `count` gives each shape a number of its own.
fn elements(shapes: &[Shape], count: &mut usize) -> Result<String> {
    Ok(shapes.iter().map(|shape| element(shape, count)).collect::<Result<Vec<_>>>()?.join("\n"))
}

fn element(shape: &Shape, count: &mut usize) -> Result<String> {
    let index = std::mem::replace(count, *count + 1);
    Ok(match *shape {
        Shape::Box { area, fill, stroke } => format!("<rect {}{}/>", placed(area), painted(fill, stroke)),
        Shape::Polygon { ref corners, fill, stroke } => {
            let points =
                Vec::from_iter(corners.iter().map(|corner| format!("{:.2},{:.2}", corner.x, corner.y)))
                    .join(" ");
            format!(r#"<polygon points="{points}"{}/>"#, painted(fill, stroke))
        }
        Shape::Circle { centre, radius, fill, stroke } => {
            format!(
                r#"<circle cx="{:.2}" cy="{:.2}" r="{radius:.2}"{}/>"#,
                centre.x,
                centre.y,
                painted(fill, stroke)
            )
        }
        Shape::Line { from, to, stroke } => {
            let paint = painted(Colour::CLEAR, stroke);
            format!(r#"<path d="M{:.2} {:.2}L{:.2} {:.2}"{paint}/>"#, from.x, from.y, to.x, to.y)
        }
        Shape::Clipped { area, ref shapes } => format!(
            "<clipPath id=\"clip{index}\"><rect {}/></clipPath>\n<g clip-path=\"url(#clip{index})\">\n{}\n</g>",
            placed(area),
            elements(shapes, count)?
        ),
        Shape::Dots { side, sprite: None, ref dots } => squares(side, dots),
        Shape::Dots { side, sprite: Some(sprite), ref dots } => sprites(side, sprite, dots, index)?,
        Shape::Cells { ref map, layer, area, colour } => cells(layer.of(map), area, colour),
        Shape::Text { at, ref text, size, weight, colour } => format!(
            r#"<text x="{:.2}" y="{:.2}" font-size="{size:.1}"{}{}>{}</text>"#,
            at.x,
            at.y + weight.baseline(size),
            if weight == Weight::Bold { r#" font-weight="600""# } else { "" },
            painted(colour, Stroke::NONE),
            escaped(text),
        ),
    })
}

fn placed(area: Area) -> String {
    format!(
        r#"x="{:.2}" y="{:.2}" width="{:.2}" height="{:.2}""#,
        area.min.x,
        area.min.y,
        area.width(),
        area.height()
    )
}

fn painted(fill: Colour, stroke: Stroke) -> String {
    let paint = |what: &str, Colour([red, green, blue, alpha])| match alpha {
        0 => format!(r#" {what}="none""#),
        u8::MAX => format!(r##" {what}="#{red:02x}{green:02x}{blue:02x}""##),
        _ => format!(
            r##" {what}="#{red:02x}{green:02x}{blue:02x}" {what}-opacity="{:.2}""##,
            f32::from(alpha) / 255.0
        ),
    };
    if stroke.colour.is_clear() {
        return paint("fill", fill);
    }
    format!(r#"{}{} stroke-width="{:.1}""#, paint("fill", fill), paint("stroke", stroke.colour), stroke.width)
}

/// The different colours of some dots, in order of appearance.
fn colours(dots: &[Dot]) -> Vec<Colour> {
    let mut colours = Vec::new();
    for dot in dots {
        if !colours.contains(&dot.colour) {
            colours.push(dot.colour);
        }
    }
    colours
}

fn squares(side: f32, dots: &[Dot]) -> String {
    let path = |colour: Colour| {
        let corners =
            dots.iter().filter(|dot| dot.colour == colour).map(|dot| Area::square(dot.centre, side).min);
        let steps: String =
            corners.map(|at| format!("M{:.2} {:.2}h{side:.2}v{side:.2}h-{side:.2}z", at.x, at.y)).collect();
        format!(r#"<path d="{steps}"{}/>"#, painted(colour, Stroke::NONE))
    };
    colours(dots).into_iter().map(path).collect()
}

fn sprites(side: f32, sprite: Sprite, dots: &[Dot], index: usize) -> Result<String> {
    let mut elements = String::new();
    for (tint, colour) in colours(dots).into_iter().enumerate() {
        let file = encode_png(&sprite.image(Sprite::SIDE / 2, colour, Direction::Right))?;
        elements += &format!(
            r#"<defs><image id="s{index}-{tint}" {} xlink:href="data:image/png;base64,{}"/></defs>"#,
            placed(Area::square(Default::default(), side)),
            base64::engine::general_purpose::STANDARD.encode(file),
        );
        elements.extend(dots.iter().filter(|dot| dot.colour == colour).map(|dot| {
            let (x, y, degrees) = (dot.centre.x, dot.centre.y, dot.heading as u32 * 90);
            format!(r##"<use xlink:href="#s{index}-{tint}" transform="translate({x:.2} {y:.2}) rotate({degrees})"/>"##)
        }));
    }
    Ok(elements)
}

fn cells(bitmap: &Bitmap, area: Area, colour: Colour) -> String {
    let runs = Map::new("", 1, bitmap.clone()).wall_rects();
    let steps: String = runs
        .iter()
        .map(|run| format!("M{} {}h{}v{}h-{2}z", run.min.x, run.min.y, run.width(), run.height()))
        .collect();
    let (x, y, scale) = (area.min.x, area.min.y, area.width() / bitmap.width() as f32);
    format!(
        r#"<path transform="translate({x:.2} {y:.2}) scale({scale})" d="{steps}"{}/>"#,
        painted(colour, Stroke::NONE)
    )
}

/// Text as XML or HTML takes it between tags.
pub fn escaped(text: &str) -> String {
    // XML has no way at all to write these.
    let forbidden = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(forbidden, " ")
}
