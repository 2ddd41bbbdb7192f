//! A plot as plain data. The reports draw it as SVG, and the window with egui.

mod draw;

pub use draw::signature;

use crate::services::picture::{Colour, Palette};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// Of its file, without the extension.
    pub name: String,
    pub title: String,
    pub subtitle: String,
    pub x_label: String,
    pub y_label: String,
    pub x: Scale,
    pub series: Vec<Series>,
    /// A level to judge the others by, such as a ratio of 1.
    pub rule: Option<f64>,
    /// What the error bars mean.
    pub note: String,
    /// Of a heat map, from the top.
    pub rows: Vec<String>,
}

/// The parts of a report's `breakdown`, each with its name in a chart and a look whose colour is like the lanes'.
pub const TIME_PARTS: [(&str, &str, usize); 5] = [
    ("work", "Work", 0),
    ("sync", "Sync", 2),
    ("waiting", "Waits", 4),
    ("aborted", "Aborted", 6),
    ("idle", "Idle", 7),
];

/// The values along the bottom, and where each one stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scale {
    pub ticks: Vec<(f64, String)>,
    /// Names have no order that a line could follow, so they get bars.
    pub is_numeric: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    /// Picks the colour and the marker. A model shares it with the measurements that it continues.
    pub look: usize,
    pub style: Style,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Measured,
    /// Dashed. Beside measurements, it has no markers.
    Model,
    /// A figure from the paper: a star.
    Published,
    /// A part of a bar, from each point's `low` to its `high`.
    Stacked,
    /// The tiles of a heat map that it has won.
    Tiles,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Which of the scale's ticks it stands at.
    pub tick: usize,
    pub y: f64,
    pub low: f64,
    pub high: f64,
    /// Drawn hollow.
    pub oversubscribed: bool,
}

/// Series differ in shape as well as in colour, for print in grey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Circle,
    Square,
    Up,
    Diamond,
    Down,
}

impl Point {
    /// `low` holds its row. It is pale if it `is_unsure`.
    pub fn tile(tick: usize, row: usize, y: f64, is_unsure: bool) -> Self {
        Self { low: row as f64, oversubscribed: is_unsure, ..Self::exact(tick, y) }
    }

    pub fn exact(tick: usize, y: f64) -> Self {
        Self { tick, y, low: y, high: y, oversubscribed: false }
    }
}

impl Series {
    /// `parts` are names with their looks, and `bars` are ticks with the size of each part. Empty parts are left out.
    pub fn stacked<'a>(
        parts: impl Iterator<Item = (&'a str, usize)>,
        bars: impl Iterator<Item = (usize, Vec<f64>)>,
    ) -> Vec<Self> {
        let mut all = Vec::from_iter(parts.map(|(name, look)| Self {
            name: name.into(),
            look,
            style: Style::Stacked,
            points: Vec::new(),
        }));
        for (tick, sizes) in bars {
            let mut low = 0.0;
            for (series, y) in all.iter_mut().zip(sizes).filter(|&(_, y)| y > 0.0) {
                series.points.push(Point { low, high: low + y, ..Point::exact(tick, y) });
                low += y;
            }
        }
        all.retain(|series| !series.points.is_empty());
        all
    }

    pub fn colour(&self, palette: &Palette) -> Colour {
        palette.thread(self.look)
    }

    pub fn marker(&self) -> Marker {
        [Marker::Circle, Marker::Square, Marker::Up, Marker::Diamond, Marker::Down][self.look % 5]
    }
}

impl Scale {
    /// Numbers are placed by value, or by logarithm if they grow by factors. Names are placed in turn.
    pub fn of(labels: impl IntoIterator<Item = impl ToString>) -> Self {
        let labels: Vec<String> = labels.into_iter().map(|label| label.to_string()).collect();
        let numbers: Option<Vec<f64>> =
            labels.iter().map(|label| label.parse::<u64>().ok().map(|n| n as f64)).collect();
        let places = match &numbers {
            Some(numbers) if labels.len() > 1 => spaced(numbers),
            _ => (0..labels.len()).map(|index| index as f64).collect(),
        };
        Self {
            is_numeric: numbers.is_some() && labels.len() > 1,
            ticks: places.into_iter().zip(labels).collect(),
        }
    }

    /// The same labels at equal distances, as bars and tiles need.
    pub fn evenly(&self) -> Self {
        let ticks = self.ticks.iter().enumerate().map(|(index, tick)| (index as f64, tick.1.clone()));
        Self { is_numeric: false, ticks: ticks.collect() }
    }

    /// What the plot spans, with its margins.
    pub fn span(&self) -> (f64, f64) {
        let places = self.ticks.iter().map(|tick| tick.0);
        let (least, most) = (places.clone().fold(f64::MAX, f64::min), places.fold(f64::MIN, f64::max));
        let margin = if self.is_numeric && most > least { (most - least) * 0.05 } else { 0.5 };
        (least - margin, most + margin)
    }
}

fn spaced(numbers: &[f64]) -> Vec<f64> {
    let mut sorted: Vec<f64> = numbers.iter().copied().filter(|&number| number > 0.0).collect();
    sorted.sort_by(f64::total_cmp);
    if sorted.len() < 3
        || sorted.windows(2).any(|pair| pair[1] < 1.3 * pair[0])
        || sorted[sorted.len() - 1] < 8.0 * sorted[0]
    {
        return numbers.to_vec();
    }
    // Zero has no logarithm, and stands one step before the first.
    let zero = 2.0 * sorted[0].log2() - sorted[1].log2();
    numbers.iter().map(|&number| if number > 0.0 { number.log2() } else { zero }).collect()
}

impl Chart {
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    /// Where a point of the series at `index` stands, and how wide its bar is if it has one.
    pub fn place(&self, index: usize, point: &Point) -> (f64, f64) {
        // Published figures come last, and stand over the middle of the bars.
        let bars = self.series.iter().filter(|series| series.style != Style::Published).count();
        let (centre, count) = (self.x.ticks[point.tick].0, bars as f64);
        let width = (0.8 / count).min(0.3);
        if self.x.is_numeric || index >= bars {
            (centre, 0.0)
        } else {
            (centre + (index as f64 - (count - 1.0) / 2.0) * width, width)
        }
    }

    /// A round step, and how many of them reach from 0 past every point.
    pub fn y_steps(&self) -> (f64, u32) {
        let most = self.points().map(|point| point.high).chain(self.rule).fold(0.0, f64::max);
        // Shares fill their axis.
        let most =
            most * if self.series.iter().any(|series| series.style == Style::Stacked) { 0.999 } else { 1.03 };
        let most = if most > 0.0 && most.is_finite() { most } else { 1.0 };
        let decade = 10f64.powf((most / 6.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|factor| factor * decade).into_iter().find(|step| most / step <= 6.0);
        let step = step.unwrap_or(10.0 * decade);
        (step, (most / step).ceil() as u32)
    }
}

/// Three significant digits, and every digit of a larger number.
pub fn figure(number: f64) -> String {
    if number == 0.0 || !number.is_finite() {
        return format!("{number:.0}");
    }
    let decimals = (2.0 - (number.abs() * 1.0005).log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{number:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_three_digits() {
        assert_eq!([0.0, 0.06251, 9.999, 22.74, 1234.6].map(figure), ["0", "0.0625", "10.0", "22.7", "1235"]);
    }

    #[test]
    fn doubling_values_are_evenly_spaced_and_others_by_value() {
        let places = |labels: &[&str]| Scale::of(labels).ticks.iter().map(|tick| tick.0).collect::<Vec<_>>();
        assert_eq!(places(&["0", "1", "4", "16"]), [-2.0, 0.0, 2.0, 4.0]);
        assert_eq!(places(&["600", "1000", "2000"]), [600.0, 1000.0, 2000.0]);
        assert!(Scale::of([1, 2, 8, 64]).evenly().ticks.iter().map(|tick| tick.0).eq([0.0, 1.0, 2.0, 3.0]));
        assert!(!Scale::of(["off", "on", "100"]).is_numeric);
    }
}
