//! Where the time went: each thread's lane through one frame, plots over many, and the way back to any.

pub mod lanes;
pub mod plots;
pub mod rewind;
pub mod slow_motion;
mod strip;
#[cfg(test)]
mod tests;

use super::keys::{Binding, Chord, KeyCode, key, repeating};
use super::style;
use crate::services::picture::words::round_step;
use crate::services::picture::{Colour, Weight};
use egui::{Align2, Painter, Pos2, Rect};

pub const LANES: &str = "Lanes";
pub const PLOTS: &str = "Plots";
pub const REWIND: &str = "Rewind";

pub const KEYS: &[Binding] = &[
    key(Chord::Key(KeyCode::F3), "Slow motion", slow_motion::toggle),
    key(Chord::Key(KeyCode::F5), LANES, |app| app.toggle_dock(LANES)),
    key(Chord::Shift(KeyCode::F5), "Schedule", |app| app.toggle_dock(super::schedule::SCHEDULE)),
    key(Chord::Key(KeyCode::F6), "Plots", |app| app.toggle_dock(PLOTS)),
    key(Chord::Shift(KeyCode::F6), "Scaling", |app| app.toggle_dock(super::scaling::SCALING)),
    key(Chord::Key(KeyCode::F7), "Rewind", |app| app.toggle_dock(REWIND)),
    key(Chord::Key(KeyCode::F8), "Race", |app| app.toggle_dock(super::race::RACE)),
    key(Chord::Shift(KeyCode::F8), "Start or end a race", super::race::toggle),
    repeating(Chord::Sign(','), "Back one frame", rewind::previous_frame),
    repeating(Chord::Sign('<'), "Back one action", |app| rewind::step_actions(app, -1)),
    repeating(Chord::Sign('>'), "On one action", |app| rewind::step_actions(app, 1)),
    key(Chord::Key(KeyCode::Home), "To the slowest frame", rewind::to_slowest),
    key(Chord::Key(KeyCode::End), "To the latest frame", rewind::to_latest),
];

#[derive(Default)]
pub struct Time {
    lanes: lanes::Lanes,
    plots: plots::Plots,
    rewind: rewind::Rewind,
    slow_motion: Option<slow_motion::SlowMotion>,
    /// A frame is being run for it.
    awaits_slow_motion: bool,
}

/// The small type of axes and of labels inside a chart.
pub fn caption(painter: &Painter, at: Pos2, anchor: Align2, text: &str, colour: Colour) -> Rect {
    painter.text(at, anchor, text, style::font(11.0, Weight::Regular), colour.into())
}

pub fn caption_width(painter: &Painter, text: &str) -> f32 {
    painter.layout_no_wrap(text.into(), style::font(11.0, Weight::Regular), egui::Color32::WHITE).size().x
}

/// The multiples of `step` from `from` to `to`.
fn multiples(step: f64, from: f64, to: f64) -> impl Iterator<Item = f64> {
    ((from / step).ceil() as i64..=(to / step).floor() as i64).map(move |index| index as f64 * step)
}

/// The value that `share` of the `sorted` ones do not exceed.
pub fn percentile<T: Copy>(sorted: &[T], share: f64) -> Option<T> {
    sorted.get(((sorted.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied()
}
