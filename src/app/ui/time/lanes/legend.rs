//! How the threads' time splits into work, waits, aborted attempts and idling.

use super::draw;
use crate::app::ui::time::caption;
use crate::app::ui::{App, style, widgets, words};
use crate::engine::probe::{Activity, Lane, Snapshot, Span};
use crate::services::picture::Colour;
use egui::{Rect, RichText, Sense, Ui, vec2};
use std::ops::Range;

const BUDGET_NAMES: [&str; 4] = ["Work", "Waits", "Aborted", "Idle"];

/// A lane's time, split as [`BUDGET_NAMES`] says. A wait inside an aborted attempt counts as a wait.
fn budget(lane: &Lane) -> [u64; 4] {
    let total = |spans: &[Span]| spans.iter().map(Span::length_ns).sum::<u64>();
    let waited_in = |attempt: &Span| {
        let Range { start, end } = attempt.time_ns;
        let waits = lane.waits[lane.waits.partition_point(|wait| wait.time_ns.end <= start)..].iter();
        let overlap = |wait: &Span| wait.time_ns.end.min(end).saturating_sub(wait.time_ns.start.max(start));
        waits.take_while(|wait| wait.time_ns.start < end).map(overlap).sum::<u64>()
    };
    let idle = lane.stages.iter().filter(|span| span.activity == Activity::Idle).map(Span::length_ns).sum();
    let (waits, aborted) =
        (total(&lane.waits), total(&lane.aborts) - lane.aborts.iter().map(waited_in).sum::<u64>());
    [lane.end_ns().saturating_sub(idle + waits + aborted), waits, aborted, idle]
}

pub fn show(app: &App, ui: &mut Ui, snapshot: &Snapshot, lanes: &[Lane]) {
    const TIPS: [&str; 4] = [
        "Time in any stage that was neither waiting nor thrown away",
        "Time spent waiting for a lock or a reader",
        "Time in attempts that were thrown away",
        "Time at barriers, waiting for the other threads or for the admin stage",
    ];
    ui.set_clip_rect(ui.clip_rect().intersect(ui.max_rect()));
    let palette = app.palette();
    let Some(detail) = snapshot.detail.as_ref().filter(|detail| !detail.stages.is_empty()) else {
        widgets::note(ui, "Only the request stage's outline is known of this frame.");
        return;
    };
    let sums =
        lanes.iter().map(budget).fold([0; 4], |sums, ns| std::array::from_fn(|part| sums[part] + ns[part]));
    let colours = [palette.accent, palette.caution, palette.alarm, Colour::CLEAR];
    // Each has a width of its own, so that the others keep still as its figure changes.
    let width = (ui.available_width() / 4.0 - 18.0).clamp(0.0, 92.0);
    for part in 0..4 {
        if ui.available_width() < 56.0 {
            return;
        }
        let (swatch, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
        draw::swatch(ui.painter(), swatch, colours[part], palette);
        let share = words::percent(sums[part] as f64 / sums.iter().sum::<u64>().max(1) as f64);
        ui.allocate_ui(vec2(width, 16.0), |ui| {
            ui.set_min_width(width);
            let text = RichText::new(format!("{} {share}", BUDGET_NAMES[part])).small();
            ui.add(egui::Label::new(text).extend())
                .on_hover_text(format!("{}, as a share of all threads' time", TIPS[part]));
        });
    }
    if detail.conflicts_dropped > 0 {
        let text = RichText::new(format!("+{} not shown", words::count(detail.conflicts_dropped)))
            .small()
            .color(palette.caution);
        ui.label(text)
            .on_hover_text("Waits and aborts past the limit of a frame are counted, but drawn as work");
    }
}

/// Its tooltip splits that thread's own time.
pub fn thread_name(ui: &Ui, rect: Rect, thread: usize, lane: &Lane) {
    let colour = style::palette(ui).thread(thread);
    caption(ui.painter(), rect.left_center(), egui::Align2::LEFT_CENTER, &format!("Thread {thread}"), colour);
    ui.interact(rect, ui.id().with(thread), Sense::hover()).on_hover_ui(|ui| {
        for (name, ns) in BUDGET_NAMES.into_iter().zip(budget(lane)) {
            ui.label(format!("{name}: {}", words::time(ns as f64)));
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::probe::Stage;

    #[test]
    fn a_lanes_time_is_counted_once() {
        let span = |activity, time_ns| Span { activity, time_ns };
        let lane = Lane {
            stages: vec![span(Activity::Stage(Stage::Requests), 0..80), span(Activity::Idle, 80..100)],
            aborts: vec![span(Activity::Abort(0), 10..30)],
            waits: vec![span(Activity::Wait(1), 15..20), span(Activity::Wait(2), 50..60)],
            ..Lane::default()
        };
        assert_eq!(budget(&lane), [50, 15, 15, 20]);
    }
}
