//! How the server is doing: times, conflicts and the load on each thread.

use super::sharing;
use crate::app::ui::figures::Figures;
use crate::app::ui::{App, widgets, words};
use egui::Ui;

pub fn show(app: &App, ui: &mut Ui) {
    let figures = Figures::shown(app);
    if figures.frames == 0 {
        widgets::section(ui, "Figures");
        widgets::note(ui, "No frame has run yet.");
        return;
    }
    widgets::section(
        ui,
        &if figures.frames == 1 { "Last frame".into() } else { format!("Last {} frames", figures.frames) },
    );
    tiles(&figures, ui);
    sharing::split(&figures, ui);
    widgets::note(ui, "Each thread's busy time, and its actions");
    for (thread, &(actions, busy)) in figures.threads.iter().enumerate() {
        let (actions, busy_for) = (words::count(actions.round() as u64), words::percent(busy));
        let tip = format!("Busy for {busy_for} of the request stage, with {actions} actions");
        widgets::meter(
            ui,
            &format!("Thread {thread}"),
            busy,
            app.palette().thread(thread),
            &format!("{busy_for} · {actions}"),
            &tip,
        );
    }
}

/// The frame's time, and the conflicts of either kind.
pub fn briefly(app: &App, ui: &mut Ui) {
    let figures = Figures::shown(app);
    let conflicts = figures.per_frame(figures.counters.aborts() + figures.counters.lock_waits);
    ui.columns_const(|[left, right]| {
        frame_time(&figures, left);
        let tip = "Times that a thread waited for another, or threw its work away. Click a cross or a ring on the map to see why";
        widgets::tile(right, "Conflicts", &words::amount(conflicts), "a frame", tip);
    });
}

/// For a presentation and for pictures.
pub fn key_figures(figures: &Figures) -> [(&'static str, String); 3] {
    let conflicts = figures.per_frame(figures.counters.aborts() + figures.counters.lock_waits);
    [
        (
            if figures.are_simulated { "Sim. time" } else { "Time" },
            format!("{} a frame", words::time(figures.frame_ns as f64)),
        ),
        ("Conflicts", format!("{} a frame", words::count(conflicts.round() as u64))),
        (
            "Sharing",
            figures
                .sharing
                .false_share()
                .map_or("none".into(), |share| format!("{} false", words::percent(share))),
        ),
    ]
}

fn frame_time(figures: &Figures, ui: &mut Ui) {
    let (time, unit) = words::time_and_unit(figures.frame_ns as f64);
    let tip = format!("The median frame. Its request stage takes {}", words::time(figures.request_ns as f64));
    widgets::tile(
        ui,
        if figures.are_simulated { "Simulated frame time" } else { "Frame time" },
        &time,
        unit,
        &tip,
    );
}

fn tiles(figures: &Figures, ui: &mut Ui) {
    let counters = &figures.counters;
    ui.columns_const(|[left, right]| {
        frame_time(figures, left);

        let rate = figures.actions_per_second();
        let rate = if rate < 1e6 {
            format!("{} k", words::amount(rate / 1e3))
        } else {
            format!("{} M", words::amount(rate / 1e6))
        };
        widgets::tile(
            right,
            "Actions",
            &rate,
            "a second",
            "While the request stage runs, whatever the speed of play",
        );

        let tip = format!("{} of attempts were thrown away", words::percent(counters.abort_rate()));
        widgets::tile(left, "Aborts", &words::amount(figures.per_frame(counters.aborts())), "a frame", &tip);

        let tip = format!("Threads wait {} a frame in all", words::time(figures.per_frame(counters.wait_ns)));
        widgets::tile(
            right,
            "Lock waits",
            &words::amount(figures.per_frame(counters.lock_waits)),
            "a frame",
            &tip,
        );
    });
}
