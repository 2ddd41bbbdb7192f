//! The running scheduler's figures, renewed slowly enough to be read.

use crate::app::ui::App;
use crate::engine::probe::Workload;
use std::time::{Duration, Instant};

const EVERY: Duration = Duration::from_millis(400);
/// The loads are means over at most so many frames.
const FRAMES: usize = 20;

#[derive(Default)]
pub struct Reading(Option<(Workload, Instant)>);

impl Reading {
    pub fn workload(&self) -> Option<&Workload> {
        self.0.as_ref().map(|(workload, _)| workload)
    }
}

pub fn refresh(app: &mut App) {
    let (shown, is_running) = (app.shown(), !app.session.paused());
    let is_fresh = |(workload, taken): &(Workload, Instant)| {
        taken.elapsed() < EVERY && workload.schedule.scheduler == shown.options.scheduler
    };
    if is_running && app.schedule.reading.0.as_ref().is_some_and(is_fresh) {
        return;
    }
    let timeline = app.session.timeline();
    let detail = shown.detail.as_deref().or_else(|| timeline.detail_of(shown.frame));
    let schedule = detail.and_then(|detail| detail.schedule.clone());
    // After a switch while paused, the last frame is still the old scheduler's.
    let is_past = app.session.view().rewound.is_some();
    let schedule = schedule.filter(|schedule| is_past || schedule.scheduler == shown.options.scheduler);
    let frames = timeline.stretch_to(shown.frame).take(FRAMES);
    app.schedule.reading.0 = schedule.map(|schedule| (Workload::of(schedule, frames), Instant::now()));
}
