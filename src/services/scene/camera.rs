//! A scene's figures as shapes. The window, PNG and SVG draw the same list.

use super::{EntityId, Figure, Outline, Value};
use crate::error::Result;
use crate::services::picture::{Area, Colour, Palette, Picture, Shape, Size, Spot, Stroke, Theme, Weight};

/// What a scene without figures shows, in metres.
const EMPTY_SIDE: f32 = 10.0;
/// The room left round what is framed, in points.
const MARGIN: f32 = 14.0;
/// A figure smaller than this many points has no room for an edge.
const LEAST_WITH_EDGE: f32 = 7.0;
const LABEL_SIZE: f32 = 13.0;
const LABEL_CHARS: usize = 200;

/// The part of a scene that its variables `camera` and `camera_size` say should be seen, in metres.
pub fn own_frame(variables: &[(String, Value)]) -> Option<Area> {
    let vector = |name: &str| {
        variables
            .iter()
            .find(|it| it.0 == name)?
            .1
            .as_vector()
            .map(|it| it.map(|part| part.clamp(-1e6, 1e6) as f32))
    };
    let [width, height] = vector("camera_size").filter(|size| size.iter().all(|&side| side >= 1e-3))?;
    let [x, y] = vector("camera").unwrap_or_default();
    Some(Area::new(x - width / 2.0, y - height / 2.0, width, height))
}

/// Room for all these figures.
pub fn frame_round(figures: &[Figure]) -> Area {
    let corners = figures.iter().flat_map(corners).map(|corner| Area { min: corner, max: corner });
    let all = corners.reduce(|one, other| Area {
        min: Spot::new(one.min.x.min(other.min.x), one.min.y.min(other.min.y)),
        max: Spot::new(one.max.x.max(other.max.x), one.max.y.max(other.max.y)),
    });
    all.map_or(Area::square(Spot::default(), EMPTY_SIDE), |all| all.grown(1.0))
}

/// Of the box round a figure, in metres.
fn corners(figure: &Figure) -> [Spot; 4] {
    let (width, height, angle) = match figure.outline {
        Outline::Box { width, height } => (width, height, figure.angle),
        Outline::Circle { radius } => (2.0 * radius, 2.0 * radius, 0.0),
    };
    let ((sine, cosine), [x, y]) = (angle.sin_cos(), figure.position);
    [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(right, up)| {
        let (right, up) = (right * width, up * height);
        Spot::new(x + right * cosine - up * sine, y + right * sine + up * cosine)
    })
}

/// The topmost figure at a place in the scene.
pub fn entity_at(figures: &[Figure], at: Spot) -> Option<EntityId> {
    let covers = |figure: &&Figure| {
        let (x, y, (sine, cosine)) =
            (at.x - figure.position[0], at.y - figure.position[1], figure.angle.sin_cos());
        match figure.outline {
            Outline::Circle { radius } => x.hypot(y) <= radius,
            Outline::Box { width, height } => {
                (x * cosine + y * sine).abs() <= width / 2.0 && (y * cosine - x * sine).abs() <= height / 2.0
            }
        }
    };
    figures.iter().rfind(covers).map(|figure| figure.entity)
}

/// Where a scene lies in a picture. The scene's y points up, and the picture's down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub area: Area,
    /// The place in the scene that is in the middle of the area.
    pub centre: Spot,
    /// Points per metre.
    pub scale: f32,
}

impl Camera {
    pub fn fitting(framed: Area, area: Area) -> Self {
        let room = |points: f32, metres: f32| (points - 2.0 * MARGIN).max(1.0) / metres;
        let scale = room(area.width(), framed.width()).min(room(area.height(), framed.height()));
        Self { area, centre: framed.centre(), scale }
    }

    pub fn to_picture(self, at: Spot) -> Spot {
        self.area.centre().offset((at.x - self.centre.x) * self.scale, (self.centre.y - at.y) * self.scale)
    }

    pub fn to_scene(self, spot: Spot) -> Spot {
        let middle = self.area.centre();
        self.centre.offset((spot.x - middle.x) / self.scale, (middle.y - spot.y) / self.scale)
    }

    /// What [`Self::fitting`] would need to show the same.
    pub fn framed(self) -> Area {
        let [width, height] =
            [self.area.width(), self.area.height()].map(|side| (side - 2.0 * MARGIN).max(1.0) / self.scale);
        Area::new(self.centre.x - width / 2.0, self.centre.y - height / 2.0, width, height)
    }

    pub fn outline(self, figure: &Figure, fill: Colour, stroke: Stroke) -> Shape {
        match figure.outline {
            Outline::Circle { radius } => {
                Shape::Circle { centre: self.centre_of(figure), radius: radius * self.scale, fill, stroke }
            }
            Outline::Box { .. } => Shape::Polygon {
                corners: corners(figure).map(|corner| self.to_picture(corner)).into(),
                fill,
                stroke,
            },
        }
    }

    fn centre_of(self, figure: &Figure) -> Spot {
        self.to_picture(Spot::new(figure.position[0], figure.position[1]))
    }

    /// The figures that are in view, back to front, and their labels over them all.
    pub fn shapes(self, figures: &[Figure], palette: &Palette) -> Vec<Shape> {
        let (mut shapes, mut labels) = (Vec::new(), Vec::new());
        for figure in figures {
            let (least, most) = match figure.outline {
                Outline::Box { width, height } => (width.min(height), width.hypot(height)),
                Outline::Circle { radius } => (2.0 * radius, 2.0 * radius),
            };
            let centre = self.centre_of(figure);
            if Area::square(centre, most * self.scale).within(self.area).is_none() {
                continue;
            }
            let fill = figure.colour.map_or(palette.wall, Colour);
            let has_edge = least * self.scale >= LEAST_WITH_EDGE
                && figure.colour.is_some_and(|colour| colour[3] == u8::MAX);
            shapes.push(self.outline(
                figure,
                fill,
                if has_edge { palette.floor.faded(0.6).stroke(1.0) } else { Stroke::NONE },
            ));
            labels.extend(figure.label.as_deref().map(|label| {
                let text = one_line(label);
                let at = centre.offset(-Weight::Bold.width_of(&text, LABEL_SIZE) / 2.0, 0.0);
                Shape::Text { at, text, size: LABEL_SIZE, weight: Weight::Bold, colour: palette.text }
            }));
        }
        shapes.append(&mut labels);
        shapes
    }
}

fn one_line(text: &str) -> String {
    text.chars().take(LABEL_CHARS).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

/// A picture to take away: the figures, under the scene's name and step.
pub struct Poster<'a> {
    pub name: &'a str,
    pub step: u64,
    pub figures: &'a [Figure],
    pub framed: Area,
    pub theme: Theme,
}

impl Poster<'_> {
    pub fn picture(&self, size: Size) -> Result<Picture> {
        const HEADING: f32 = 46.0;
        let (palette, name) = (self.theme.palette(), one_line(self.name));
        Picture::of_shapes(size, |page| {
            let (heading, stage) =
                (Area::new(0.0, 0.0, page.width(), HEADING), Area { min: Spot::new(0.0, HEADING), ..page });
            let mut shapes = vec![Shape::Box { area: page, fill: palette.floor, stroke: Stroke::NONE }];
            shapes.extend(Camera::fitting(self.framed, stage).shapes(self.figures, palette));
            let at = Spot::new(18.0, HEADING / 2.0);
            let (after, step) = (
                at.offset(Weight::Bold.width_of(&name, 19.0) + 14.0, 2.0),
                format!("SynQuake, step {}", self.step),
            );
            shapes.extend([
                Shape::Box { area: heading, fill: palette.panel, stroke: Stroke::NONE },
                Shape::Text { at, text: name, size: 19.0, weight: Weight::Bold, colour: palette.text },
                Shape::Text {
                    at: after,
                    text: step,
                    size: 12.0,
                    weight: Weight::Regular,
                    colour: palette.muted,
                },
            ]);
            shapes
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::picture::Format;

    fn plank() -> Figure {
        Figure {
            entity: EntityId { creator: 0, number: 1 },
            position: [1.0, 2.0],
            angle: std::f32::consts::FRAC_PI_4,
            outline: Outline::Box { width: 8.0, height: 1.0 },
            colour: Some([200, 10, 10, 255]),
            layer: 0.0,
            label: Some("<b>&".into()),
        }
    }

    #[test]
    fn a_turned_box_is_drawn_where_it_is_picked_and_its_label_stays_text() {
        let (figures, size) = ([plank()], Size { width: 1000, height: 720 });
        let poster = Poster {
            name: "",
            step: 3,
            figures: &figures,
            framed: frame_round(&figures),
            theme: Theme::Dark,
        };
        let file = |format| poster.picture(size).unwrap().encode(format).unwrap();
        let image = image::load_from_memory(&file(Format::Png)).unwrap().to_rgba8();
        let camera = Camera::fitting(poster.framed, Area::new(0.0, 46.0, 1000.0, 674.0));
        for (x, y, is_on) in [(3.0, 4.0, true), (-1.0, 0.0, true), (-1.0, 4.0, false), (3.0, 2.0, false)] {
            let spot = camera.to_picture(Spot::new(x, y));
            assert_eq!(image.get_pixel(spot.x as u32, spot.y as u32).0 == [200, 10, 10, 255], is_on);
            assert_eq!(entity_at(&figures, camera.to_scene(spot)).is_some(), is_on);
        }
        let svg = String::from_utf8(file(Format::Svg)).unwrap();
        let svg = roxmltree::Document::parse(&svg).unwrap();
        assert!(svg.descendants().any(|node| node.text() == Some("<b>&")));
        assert!(svg.descendants().any(|node| node.has_tag_name("polygon")));
    }
}
