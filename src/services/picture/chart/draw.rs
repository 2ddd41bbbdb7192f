//! A chart as shapes, so that the window, an SVG and a PNG all show the same. It explains all its own marks.

use super::{Chart, Marker, Point, Series, Style, figure};
use crate::error::Result;
use crate::services::picture::{
    Area, Colour, Format, Palette, Picture, Shape, Size, Spot, Stroke, Theme, Weight, escaped,
};
use std::f32::consts::TAU;

/// A page is as wide as one column of a paper.
const PAGE_WIDTH: f32 = 480.0;
const PAGE_PLOT_HEIGHT: f32 = 220.0;
const MARGIN: f32 = 10.0;
/// Room for the numbers of the upright axis.
const LEFT: f32 = 50.0;
/// The most room for the names of a heat map's rows.
const HEAT_MAP_LEFT: f32 = 310.0;
/// A viewer of SVG that lacks our font draws a wider one.
const FONT_SLACK: f32 = 1.08;
const TEXT: f32 = 12.0;
const SMALL: f32 = 10.5;

pub struct Drawing {
    pub shapes: Vec<Shape>,
    /// Where each point is drawn, with its figure in words.
    pub points: Vec<(Spot, String)>,
}

struct Layout<'a> {
    chart: &'a Chart,
    palette: &'a Palette,
    drawing: Drawing,
    /// All that may be drawn on, across, and the part of it within the axes.
    page: Area,
    plot: Area,
    y_max: f64,
    /// The bottom of what has been drawn so far.
    cursor: f32,
}

/// Stands in every SVG of a chart, to tell it from a user's own files.
pub fn signature(name: &str) -> String {
    format!("<desc>SynQuake plot {}</desc>", escaped(name))
}

impl Chart {
    /// Fills `area`, without the title and the method, for which a panel has no room.
    pub fn draw_in(&self, area: Area, palette: &Palette) -> Drawing {
        let words_height = Layout::of(self, area, 0.0, palette, false).cursor - area.min.y;
        Layout::of(self, area, (area.height() - words_height).max(20.0), palette, false).drawing
    }

    /// The whole chart, on white.
    pub fn encode(&self, format: Format) -> Result<Vec<u8>> {
        let width = if self.rows.is_empty() {
            PAGE_WIDTH
        } else {
            (HEAT_MAP_LEFT + 80.0 * self.x.ticks.len() as f32).clamp(PAGE_WIDTH, 1200.0)
        };
        let (page, height) =
            (Area::new(0.0, 0.0, width, 0.0), PAGE_PLOT_HEIGHT.max(32.0 * self.rows.len() as f32));
        let Layout { mut drawing, cursor, .. } = Layout::of(self, page, height, Theme::Light.palette(), true);
        let page = Area::new(0.0, 0.0, width, (cursor + MARGIN).ceil());
        drawing
            .shapes
            .insert(0, Shape::Box { area: page, fill: Colour::hex(0xffffff), stroke: Stroke::NONE });
        let scale = if format == Format::Png { 3.0 } else { 1.0 };
        let size = Size { width: (page.width() * scale) as u32, height: (page.height() * scale) as u32 };
        Picture { size, scale, shapes: drawing.shapes }.encode(format)
    }

    /// With a title for screen readers, and its [`signature`].
    pub fn svg(&self) -> String {
        let plain = self.encode(Format::Svg).expect("only a picture within a picture can fail");
        let about =
            format!(" role=\"img\">{}\n<title>{}</title>", signature(&self.name), escaped(&self.title));
        String::from_utf8_lossy(&plain).replacen('>', &about, 1)
    }

    fn key_to_marks(&self) -> String {
        if !self.rows.is_empty() {
            return " Pale: its lead is within the noise, or there are too few runs to tell.".into();
        }
        let hollow =
            self.points().any(|point| point.oversubscribed).then_some(" Hollow: more threads than cores.");
        let has_model = self.series.iter().any(|series| series.style == Style::Model);
        hollow.into_iter().chain(has_model.then_some(" Dashed: a model, not a measurement.")).collect()
    }
}

/// Cuts from the middle, since the names of files differ at their ends.
fn fitted(text: &str, size: f32, room: f32) -> String {
    let (letters, width) = (text.chars().collect::<Vec<_>>(), Weight::Regular.width_of(text, size));
    if width <= room {
        return text.into();
    }
    let half = ((letters.len() as f32 * room / width) as usize).saturating_sub(2) / 2;
    letters[..half].iter().chain(&['…']).chain(&letters[letters.len() - half..]).collect()
}

impl<'a> Layout<'a> {
    fn of(chart: &'a Chart, page: Area, plot_height: f32, palette: &'a Palette, is_whole: bool) -> Self {
        let ((step, steps), drawing) = (chart.y_steps(), Drawing { shapes: Vec::new(), points: Vec::new() });
        let mut layout = Self {
            chart,
            palette,
            drawing,
            page,
            plot: page,
            y_max: step * f64::from(steps),
            cursor: page.min.y,
        };
        if is_whole {
            layout.cursor += 4.0;
            layout.paragraph(&chart.title, 13.0, Weight::Bold, palette.text);
            layout.paragraph(&chart.subtitle, SMALL, Weight::Regular, palette.muted);
            layout.cursor += 4.0;
        }
        layout.paragraph(
            &chart.y_label,
            TEXT,
            if is_whole { Weight::Regular } else { Weight::Bold },
            palette.text,
        );
        layout.plot =
            Area::new(page.min.x + LEFT, layout.cursor + 10.0, page.width() - LEFT - 14.0, plot_height);
        if chart.rows.is_empty() {
            layout.y_axis(step, steps)
        } else {
            layout.row_names()
        }
        layout.x_axis();
        for (index, series) in chart.series.iter().enumerate() {
            match series.style {
                Style::Stacked => layout.stack(series),
                Style::Tiles => layout.tiles(series),
                _ if chart.x.is_numeric => layout.curve(index, series),
                _ => layout.bars(index, series),
            }
        }
        if chart.rows.is_empty() {
            layout.legend();
        }
        let note = if is_whole { chart.note.clone() } else { format!("{}.", chart.subtitle) };
        layout.paragraph(&(note + &chart.key_to_marks()), SMALL, Weight::Regular, palette.muted);
        layout
    }

    fn x(&self, place: f64) -> f32 {
        let (least, most) = self.chart.x.span();
        self.plot.min.x + ((place - least) / (most - least)) as f32 * self.plot.width()
    }

    fn y(&self, value: f64) -> f32 {
        self.plot.max.y - (value / self.y_max) as f32 * self.plot.height()
    }

    fn line(&mut self, (x, y): (f32, f32), (across, down): (f32, f32), stroke: Stroke) {
        self.drawing.shapes.push(Shape::Line {
            from: Spot::new(x, y),
            to: Spot::new(x + across, y + down),
            stroke,
        });
    }

    /// `anchor` is how much of the text lies to the left of `x`, from 0 to 1.
    fn label(&mut self, (x, y): (f32, f32), text: &str, size: f32, anchor: f32) {
        let (weight, colour) = (Weight::Regular, self.palette.text);
        let at = Spot::new(x - anchor * weight.width_of(text, size), y);
        self.drawing.shapes.push(Shape::Text { at, text: text.into(), size, weight, colour });
    }

    fn paragraph(&mut self, text: &str, size: f32, weight: Weight, colour: Colour) {
        let (room, mut lines) = ((self.page.width() - 2.0 * MARGIN) / FONT_SLACK, Vec::<String>::new());
        for word in text.split_whitespace() {
            match lines.last_mut() {
                Some(line) if weight.width_of(&format!("{line} {word}"), size) <= room => {
                    *line += &format!(" {word}")
                }
                _ => lines.push(fitted(word, size, room)),
            }
        }
        for text in lines {
            let at = Spot::new(self.page.min.x + MARGIN, self.cursor + size * 0.7);
            self.drawing.shapes.push(Shape::Text { at, text, size, weight, colour });
            self.cursor += size * 1.4;
        }
    }

    fn y_axis(&mut self, step: f64, steps: u32) {
        let (plot, palette, decimals) = (self.plot, self.palette, (-step.log10().floor()).max(0.0) as usize);
        let every = ((TEXT * steps as f32 / plot.height().max(1.0)).ceil() as usize).max(1);
        for value in (0..=steps).step_by(every).map(|index| f64::from(index) * step) {
            let y = self.y(value);
            self.line((plot.min.x, y), (plot.width(), 0.0), palette.border.stroke(0.7));
            self.line((plot.min.x, y), (-4.0, 0.0), palette.text.stroke(1.0));
            let label =
                if self.y_max >= 1e5 { format!("{}k", value / 1e3) } else { format!("{value:.decimals$}") };
            self.label((plot.min.x - 7.0, y), &label, TEXT - 1.0, 1.0);
        }
        if let Some(level) = self.chart.rule {
            self.line((plot.min.x, self.y(level)), (plot.width(), 0.0), palette.muted.stroke(0.8));
        }
        self.line((plot.min.x, plot.min.y), (0.0, plot.height()), palette.text.stroke(1.0));
    }

    /// Names that do not fit side by side go on up to four lines. Numbers that would touch are left out.
    fn x_axis(&mut self) {
        let (scale, plot, ink, size) = (&self.chart.x, self.plot, self.palette.text.stroke(1.0), TEXT - 1.0);
        self.line((plot.min.x, plot.max.y), (plot.width(), 0.0), ink);
        let slot = plot.width() / scale.ticks.len().max(1) as f32;
        let widest =
            scale.ticks.iter().map(|tick| Weight::Regular.width_of(&tick.1, size)).fold(0.0, f32::max);
        let rows = if scale.is_numeric { 1 } else { (((widest + 6.0) / slot).ceil() as usize).clamp(1, 4) };
        let mut taken: Vec<f32> = Vec::new();
        for (index, (place, label)) in scale.ticks.iter().enumerate() {
            let (x, drop) = (self.x(*place), 14.0 * (index % rows) as f32);
            self.line((x, plot.max.y), (0.0, 4.0), ink);
            if scale.is_numeric && taken.iter().any(|other| (other - x).abs() < widest + 4.0) {
                continue;
            }
            taken.push(x);
            let label = if scale.is_numeric {
                label.clone()
            } else {
                fitted(label, size, (slot * rows as f32 - 6.0).min(plot.width()))
            };
            let half = Weight::Regular.width_of(&label, size) / 2.0;
            let middle = x.min(self.page.max.x - half).max(self.page.min.x + half);
            self.label((middle, plot.max.y + 13.0 + drop), &label, size, 0.5);
        }
        self.cursor = plot.max.y + 14.0 * rows as f32 + 22.0;
        self.label((plot.centre().x, self.cursor - 7.0), &self.chart.x_label, TEXT, 0.5);
    }

    fn curve(&mut self, index: usize, series: &Series) {
        let placed = |point: &Point| Spot::new(self.x(self.chart.place(index, point).0), self.y(point.y));
        let mut points: Vec<_> = series.points.iter().map(|point| (placed(point), point)).collect();
        points.sort_by(|one, other| one.0.x.total_cmp(&other.0.x));
        points.windows(2).for_each(|pair| self.segment(series, pair[0].0, pair[1].0));
        for (at, point) in points {
            self.interval(series, at, point, series.colour(self.palette));
            self.marker(series, at, point.oversubscribed);
        }
    }

    fn segment(&mut self, series: &Series, from: Spot, to: Spot) {
        let (colour, length) = (series.colour(self.palette), from.distance(to));
        let along = |far: f32| from.offset((to.x - from.x) * far / length, (to.y - from.y) * far / length);
        match series.style {
            Style::Measured => self.drawing.shapes.push(Shape::Line { from, to, stroke: colour.stroke(1.8) }),
            Style::Model => self.drawing.shapes.extend((0..(length / 8.5).ceil() as u32).map(|dash| {
                let start = dash as f32 * 8.5;
                Shape::Line {
                    from: along(start),
                    to: along((start + 4.5).min(length)),
                    stroke: colour.stroke(1.4),
                }
            })),
            Style::Published | Style::Stacked | Style::Tiles => {}
        }
    }

    fn marker(&mut self, series: &Series, at: Spot, is_hollow: bool) {
        let is_measured = |it: &Series| it.style == Style::Measured && !it.points.is_empty();
        // Regular polygons: their corners, their radius, and how far round from the top the first corner is.
        let polygons: &[(u8, f32, f32)] = match (series.style, series.marker()) {
            (Style::Model, _) if self.chart.series.iter().any(is_measured) => &[],
            (Style::Published, _) => &[(3, 6.0, 0.0), (3, 6.0, 0.5)],
            (_, Marker::Circle) => &[(16, 3.4, 0.0)],
            (_, Marker::Square) => &[(4, 4.2, 0.125)],
            (_, Marker::Up) => &[(3, 4.4, 0.0)],
            (_, Marker::Diamond) => &[(4, 4.2, 0.0)],
            (_, Marker::Down) => &[(3, 4.4, 0.5)],
        };
        let colour = series.colour(self.palette);
        let (fill, stroke) = (if is_hollow { self.palette.panel } else { colour }, colour.stroke(1.2));
        for &(count, radius, first) in polygons {
            let angles = (0..count).map(|corner| TAU * (first + f32::from(corner) / f32::from(count)));
            let corners =
                angles.map(|angle| at.offset(radius * angle.sin(), -radius * angle.cos())).collect();
            self.drawing.shapes.push(Shape::Polygon { corners, fill, stroke });
        }
    }

    /// Also makes room for them.
    fn row_names(&mut self) {
        let (rows, room) = (&self.chart.rows, HEAT_MAP_LEFT.min(self.page.width() / 2.0) - 2.0 * MARGIN);
        let widest = rows.iter().map(|name| Weight::Regular.width_of(name, SMALL)).fold(0.0, f32::max);
        self.plot.min.x = self.page.min.x + (widest * FONT_SLACK).min(room) + 2.0 * MARGIN;
        for (row, name) in rows.iter().enumerate() {
            let y = self.plot.min.y + self.plot.height() * (row as f32 + 0.5) / rows.len() as f32;
            self.label((self.page.min.x + MARGIN, y), &fitted(name, SMALL, room / FONT_SLACK), SMALL, 0.0);
        }
    }

    fn tiles(&mut self, series: &Series) {
        let height = self.plot.height() / self.chart.rows.len() as f32;
        for point in &series.points {
            let [left, right] = [-0.5, 0.5].map(|side| self.x(self.chart.x.ticks[point.tick].0 + side));
            let area = Area::new(left, self.plot.min.y + height * point.low as f32, right - left, height)
                .grown(-1.0);
            let fill = series.colour(self.palette).faded(if point.oversubscribed { 0.15 } else { 0.5 });
            self.drawing.shapes.push(Shape::Box { area, fill, stroke: Stroke::NONE });
            let (middle, name, lead) =
                (area.centre(), fitted(&series.name, SMALL, area.width() - 4.0), format!("{:.2}×", point.y));
            if height >= 26.0 {
                self.label((middle.x, middle.y - 6.0), &name, SMALL, 0.5);
                self.label((middle.x, middle.y + 6.5), &lead, SMALL, 0.5);
            } else {
                self.label((middle.x, middle.y), &name, SMALL, 0.5);
            }
            self.drawing.points.push((middle, format!("{} {lead}", series.name)));
        }
    }

    fn stack(&mut self, series: &Series) {
        for point in &series.points {
            let [left, right] = [-0.38, 0.38].map(|side| self.x(self.chart.x.ticks[point.tick].0 + side));
            let area =
                Area { min: Spot::new(left, self.y(point.high)), max: Spot::new(right, self.y(point.low)) };
            self.drawing.shapes.push(Shape::Box {
                area,
                fill: series.colour(self.palette),
                stroke: Stroke::NONE,
            });
            self.drawing.points.push((area.centre(), format!("{} {}", series.name, figure(point.y))));
        }
    }

    fn bars(&mut self, index: usize, series: &Series) {
        let colour = series.colour(self.palette);
        for point in &series.points {
            let (place, width) = self.chart.place(index, point);
            let [left, right, middle] = [-0.44, 0.44, 0.0].map(|side| self.x(place + side * width));
            let top = Spot::new(middle, self.y(point.y));
            if series.style == Style::Published {
                self.marker(series, top, false);
            } else {
                let area = Area { min: Spot::new(left, top.y), max: Spot::new(right, self.plot.max.y) };
                let fill = if point.oversubscribed { Colour::CLEAR } else { colour };
                self.drawing.shapes.push(Shape::Box { area, fill, stroke: colour.stroke(1.0) });
            }
            self.interval(series, top, point, self.palette.text);
        }
    }

    fn interval(&mut self, series: &Series, at: Spot, point: &Point, colour: Colour) {
        self.drawing.points.push((at, format!("{} {}", series.name, figure(point.y))));
        if point.high > point.low {
            let (low, high, stroke) = (self.y(point.low), self.y(point.high), colour.stroke(0.9));
            self.line((at.x, high), (0.0, low - high), stroke);
            [low, high].into_iter().for_each(|y| self.line((at.x - 3.0, y), (6.0, 0.0), stroke));
        }
    }

    /// A model that continues a measured series needs no entry of its own: the note explains dashes.
    fn legend(&mut self) {
        let (chart, mut x) = (self.chart, f32::INFINITY);
        let is_measured =
            |look| chart.series.iter().any(|other| other.style == Style::Measured && other.look == look);
        let is_listed = |series: &&Series| {
            !series.name.is_empty() && (series.style != Style::Model || !is_measured(series.look))
        };
        for series in chart.series.iter().filter(is_listed) {
            let name = fitted(&series.name, TEXT, self.page.width() - 60.0);
            let width = 28.0 + Weight::Regular.width_of(&name, TEXT);
            if x + width > self.plot.max.x {
                (x, self.cursor) = (self.page.min.x + MARGIN, self.cursor + 17.0);
            }
            let at = Spot::new(x + 11.0, self.cursor - 8.0);
            if chart.x.is_numeric || series.style == Style::Published {
                self.segment(series, at.offset(-11.0, 0.0), at.offset(11.0, 0.0));
                self.marker(series, at, false);
            } else {
                let fill = series.colour(self.palette);
                self.drawing.shapes.push(Shape::Box {
                    area: Area::square(at.offset(4.0, 0.0), 11.0),
                    fill,
                    stroke: Stroke::NONE,
                });
            }
            self.label((x + 27.0, at.y), &name, TEXT, 0.0);
            x += width + 12.0;
        }
        self.cursor += 2.0;
    }
}
