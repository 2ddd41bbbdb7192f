//! A chart as SVG, black on white and sized for one column of a paper. It explains all its own marks.

use super::chart::{Chart, Marker, Point, Series, Style};
use crate::services::picture::{Colour, Theme, Weight, escaped};

const WIDTH: f64 = 480.0;
const LEFT: f64 = 62.0;
const RIGHT: f64 = WIDTH - 14.0;
const PLOT_HEIGHT: f64 = 220.0;
const TEXT: f64 = 12.0;
const SMALL: f64 = 10.5;
const INK: &str = "#111";
const MUTED: &str = "#555";

struct Sheet<'a> {
    chart: &'a Chart,
    body: String,
    /// Where the plot begins, and where the next line of text goes.
    top: f64,
    cursor: f64,
    y_max: f64,
}

pub fn render(chart: &Chart) -> String {
    let (step, steps) = chart.y_steps();
    let mut sheet =
        Sheet { chart, body: String::new(), top: 0.0, cursor: 4.0, y_max: step * f64::from(steps) };
    sheet.paragraph(&chart.title, 13.0, Weight::Bold, INK);
    sheet.paragraph(&chart.subtitle, SMALL, Weight::Regular, MUTED);
    sheet.top = sheet.cursor + 14.0;
    sheet.y_axis(step, steps);
    sheet.x_axis();
    for (index, series) in chart.series.iter().enumerate() {
        if chart.x.is_numeric { sheet.line(index, series) } else { sheet.bars(index, series) }
    }
    sheet.legend();
    sheet.paragraph(&notes(chart), SMALL, Weight::Regular, MUTED);
    let height = (sheet.cursor + 10.0).ceil();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
         role=\"img\" font-family=\"Inter, Helvetica, Arial, sans-serif\">{}\n<title>{}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
        signature(&chart.name),
        escaped(&chart.title),
        sheet.body
    )
}

/// Stands in every plot, to tell it from a user's own files.
pub fn signature(name: &str) -> String {
    format!("<desc>SynQuake plot {}</desc>", escaped(name))
}

fn notes(chart: &Chart) -> String {
    let mut notes = chart.note.clone();
    if chart.points().any(|point| point.oversubscribed) {
        notes += " Hollow: more threads than cores.";
    }
    if chart.series.iter().any(|series| series.style == Style::Model) {
        notes += " Dashed: a model, not a measurement.";
    }
    notes
}

fn width_of(text: &str, size: f64, weight: Weight) -> f64 {
    weight.width_of(text, size as f32).into()
}

/// Cuts from the middle, since the names of files differ at their ends.
fn fitted(text: &str, size: f64, room: f64) -> String {
    let (letters, width) = (text.chars().collect::<Vec<_>>(), width_of(text, size, Weight::Regular));
    if width <= room {
        return text.into();
    }
    let half = ((letters.len() as f64 * room / width) as usize).saturating_sub(2) / 2;
    letters[..half].iter().chain(&['…']).chain(&letters[letters.len() - half..]).collect()
}

fn colour_of(series: &Series) -> String {
    let Colour([red, green, blue, _]) = series.colour(Theme::Light.palette());
    format!("#{red:02x}{green:02x}{blue:02x}")
}

impl Sheet<'_> {
    fn x(&self, place: f64) -> f64 {
        let (least, most) = self.chart.x.span();
        LEFT + (place - least) / (most - least) * (RIGHT - LEFT)
    }

    fn y(&self, value: f64) -> f64 {
        self.top + PLOT_HEIGHT * (1.0 - value / self.y_max)
    }

    fn text(&mut self, (x, y): (f64, f64), text: &str, size: f64, attributes: &str) {
        self.body += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" font-size=\"{size}\" {attributes}>{}</text>\n",
            escaped(text)
        );
    }

    fn path(&mut self, steps: &str, stroke: &str, attributes: &str) {
        self.body += &format!("<path d=\"{steps}\" stroke=\"{stroke}\" {attributes}/>\n");
    }

    fn paragraph(&mut self, text: &str, size: f64, weight: Weight, ink: &str) {
        let (room, mut lines) = (WIDTH - 20.0, Vec::<String>::new());
        for word in text.split_whitespace() {
            match lines.last_mut() {
                Some(line) if width_of(&format!("{line} {word}"), size, weight) <= room => {
                    *line += &format!(" {word}")
                }
                _ => lines.push(fitted(word, size, room)),
            }
        }
        let bold = if weight == Weight::Bold { " font-weight=\"600\"" } else { "" };
        for line in lines {
            self.cursor += size * 1.35;
            self.text((10.0, self.cursor), &line, size, &format!("fill=\"{ink}\"{bold}"));
        }
    }

    fn y_axis(&mut self, step: f64, steps: u32) {
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        for value in (0..=steps).map(|index| f64::from(index) * step) {
            let y = self.y(value);
            self.path(&format!("M{LEFT} {y:.1}H{RIGHT}"), "#e2e2e2", "stroke-width=\"0.7\"");
            self.path(&format!("M{LEFT} {y:.1}h-4"), INK, "");
            let label =
                if self.y_max >= 1e5 { format!("{}k", value / 1e3) } else { format!("{value:.decimals$}") };
            self.text((LEFT - 7.0, y + 4.0), &label, TEXT - 1.0, "text-anchor=\"end\"");
        }
        if let Some(level) = self.chart.rule {
            self.path(&format!("M{LEFT} {:.1}H{RIGHT}", self.y(level)), MUTED, "stroke-width=\"0.8\"");
        }
        let middle = self.top + PLOT_HEIGHT / 2.0;
        let turned = format!("text-anchor=\"middle\" transform=\"rotate(-90 17 {middle:.1})\"");
        self.text((17.0, middle), &self.chart.y_label, TEXT, &turned);
    }

    fn x_axis(&mut self) {
        let (scale, bottom, size) = (&self.chart.x, self.y(0.0), TEXT - 1.0);
        self.path(&format!("M{LEFT} {:.1}V{bottom:.1}H{RIGHT}", self.top), INK, "fill=\"none\"");
        let widest =
            scale.ticks.iter().map(|tick| width_of(&tick.1, size, Weight::Regular)).fold(0.0, f64::max);
        let is_slanted = !scale.is_numeric && widest + 6.0 > (RIGHT - LEFT) / scale.ticks.len() as f64;
        let mut taken: Vec<f64> = Vec::new();
        for (place, label) in &scale.ticks {
            let x = self.x(*place);
            self.path(&format!("M{x:.1} {bottom:.1}v4"), INK, "");
            if taken.iter().any(|other| (other - x).abs() < if is_slanted { 14.0 } else { widest + 4.0 }) {
                continue;
            }
            taken.push(x);
            if is_slanted {
                let turned =
                    format!("text-anchor=\"end\" transform=\"rotate(-40 {x:.1} {:.1})\"", bottom + 14.0);
                self.text((x, bottom + 14.0), &fitted(label, size, (x * 1.25).min(160.0)), size, &turned);
            } else {
                self.text((x, bottom + 17.0), label, size, "text-anchor=\"middle\"");
            }
        }
        self.cursor = bottom + 34.0 + if is_slanted { widest.min(160.0) * 0.64 } else { 0.0 };
        self.text((LEFT.midpoint(RIGHT), self.cursor), &self.chart.x_label, TEXT, "text-anchor=\"middle\"");
    }

    fn line(&mut self, index: usize, series: &Series) {
        let mut points: Vec<_> =
            series.points.iter().map(|point| (self.x(self.chart.place(index, point).0), point)).collect();
        points.sort_by(|one, other| one.0.total_cmp(&other.0));
        let corners: Vec<_> =
            points.iter().map(|(x, point)| format!("{x:.1} {:.1}", self.y(point.y))).collect();
        self.stroke(series, &format!("M{}", corners.join("L")));
        for (x, point) in points {
            self.error_bar(x, point, &colour_of(series));
            self.marker(series, (x, self.y(point.y)), point.oversubscribed);
        }
    }

    fn stroke(&mut self, series: &Series, steps: &str) {
        let pattern = match series.style {
            Style::Measured => "stroke-width=\"1.8\"",
            Style::Model => "stroke-width=\"1.4\" stroke-dasharray=\"5 3.5\"",
            Style::Published => return,
        };
        self.path(steps, &colour_of(series), &format!("fill=\"none\" stroke-linejoin=\"round\" {pattern}"));
    }

    fn marker(&mut self, series: &Series, (x, y): (f64, f64), is_hollow: bool) {
        let outline = match (series.style, series.marker()) {
            (Style::Model, _) => return,
            (Style::Published, _) => {
                "m0 -7l1.7 4.7 5 .1 -4 3.1 1.4 4.8 -4.1 -2.8 -4.1 2.8 1.4 -4.8 -4 -3.1 5 -.1z"
            }
            (_, Marker::Circle) => "m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0 -6.8 0z",
            (_, Marker::Square) => "m-3 -3h6v6h-6z",
            (_, Marker::Up) => "m0 -4.2l3.8 6.8h-7.6z",
            (_, Marker::Diamond) => "m0 -4.2l4.2 4.2 -4.2 4.2 -4.2 -4.2z",
            (_, Marker::Down) => "m0 4.2l3.8 -6.8h-7.6z",
        };
        let colour = colour_of(series);
        let edge = if series.style == Style::Published { INK } else { &colour };
        let fill = if is_hollow { "#fff" } else { &colour };
        self.path(
            &format!("M{x:.1} {y:.1}{outline}"),
            edge,
            &format!("fill=\"{fill}\" stroke-width=\"1.2\""),
        );
    }

    fn bars(&mut self, index: usize, series: &Series) {
        let colour = colour_of(series);
        for point in &series.points {
            let (place, width) = self.chart.place(index, point);
            let [left, right, middle] = [-0.44, 0.44, 0.0].map(|side| self.x(place + side * width));
            let (top, bottom) = (self.y(point.y), self.y(0.0));
            if series.style == Style::Published {
                self.marker(series, (middle, top), false);
                continue;
            }
            let fill = if point.oversubscribed { "#fff" } else { &colour };
            let outline = format!("M{left:.1} {bottom:.1}V{top:.1}H{right:.1}V{bottom:.1}");
            self.path(&outline, &colour, &format!("fill=\"{fill}\""));
            self.error_bar(middle, point, INK);
        }
    }

    fn error_bar(&mut self, x: f64, point: &Point, colour: &str) {
        if point.high > point.low {
            let (low, high) = (self.y(point.low), self.y(point.high));
            let steps = format!("M{x:.1} {low:.1}V{high:.1}m-3 0h6M{x:.1} {low:.1}m-3 0h6");
            self.path(&steps, colour, "fill=\"none\" stroke-width=\"0.9\"");
        }
    }

    /// A model that continues a measured series needs no entry of its own: the note explains dashes.
    fn legend(&mut self) {
        let (chart, mut x) = (self.chart, WIDTH);
        let is_measured =
            |look| chart.series.iter().any(|other| other.style == Style::Measured && other.look == look);
        self.cursor += 4.0;
        for series in chart.series.iter().filter(|series| !series.name.is_empty()) {
            if series.style == Style::Model && is_measured(series.look) {
                continue;
            }
            let name = fitted(&series.name, TEXT, WIDTH - 60.0);
            let width = 28.0 + width_of(&name, TEXT, Weight::Regular);
            if x + width > RIGHT {
                (x, self.cursor) = (10.0, self.cursor + 17.0);
            }
            let y = self.cursor - 4.0;
            if chart.x.is_numeric || series.style == Style::Published {
                self.stroke(series, &format!("M{x:.1} {y:.1}h22"));
                self.marker(series, (x + 11.0, y), false);
            } else {
                self.path(&format!("M{:.1} {y:.1}h14", x + 8.0), &colour_of(series), "stroke-width=\"10\"");
            }
            self.text((x + 27.0, self.cursor), &name, TEXT, "");
            x += width + 12.0;
        }
        self.cursor += 4.0;
    }
}
