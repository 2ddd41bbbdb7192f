//! The Persistence panel: the switches, the writer's lanes, and what each algorithm has cost.

use super::table::{self, Row};
use super::{PERSISTENCE, lanes, name_of, status};
use crate::app::ui::{App, widgets, words};
use crate::engine::config::{CheckpointAlgorithm, Choice};
use crate::engine::probe::{SaveStatus, SaveTally};
use crate::engine::server::Switch;
use crate::engine::world::{BODY, Direction};
use crate::limits;
use crate::services::picture::{Dot, Shape, Sketch};
use egui::{Align, Layout, Ui};

const CONTROLS_WIDTH: f32 = 280.0;
const FIGURES_WIDTH: f32 = 520.0;
const ROW_HEIGHT: f32 = 15.0;

/// In a narrow dock the figures stand under the controls.
pub fn show(app: &mut App, ui: &mut Ui) {
    let status = status(app);
    let needed = if status.is_some() { FIGURES_WIDTH } else { CONTROLS_WIDTH };
    let is_wide = ui.available_width() >= CONTROLS_WIDTH + 32.0 + needed;
    let layout = if is_wide { Layout::left_to_right(Align::TOP) } else { Layout::top_down(Align::LEFT) };
    egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
        ui.with_layout(layout, |ui| {
            ui.vertical(|ui| {
                ui.set_width(CONTROLS_WIDTH);
                controls(app, status.as_deref(), ui);
            });
            ui.add_space(if is_wide { 12.0 } else { 0.0 });
            ui.vertical(|ui| match &status {
                Some(status) => figures(app, status, ui),
                None => invitation(app, ui),
            });
        });
    });
}

fn figures(app: &mut App, status: &SaveStatus, ui: &mut Ui) {
    let width = (ui.available_width() - 12.0).max(FIGURES_WIDTH);
    egui::ScrollArea::horizontal().drag_to_scroll(false).show(ui, |ui| {
        ui.set_width(width);
        lanes::show(status, &mut app.persistence.lanes_zoom, ui);
        tallies(status, app.session.options().checkpoint, ui);
    });
}

fn controls(app: &mut App, status: Option<&SaveStatus>, ui: &mut Ui) {
    let (algorithm, every) =
        (app.session.options().checkpoint, app.session.options().frames_between_checkpoints());
    let tip = "How a checkpoint is kept apart from the frames that run while it is written";
    if let Some(chosen) = widgets::choice_row(ui, "Algorithm", tip, algorithm) {
        app.session.switch(Switch::Checkpoint(chosen));
    }
    let tip = "Frames between checkpoints. Recovery replays the rest from the log";
    let most = limits::CHECKPOINT_FRAMES as u32;
    if let Some(frames) = widgets::number_row(ui, "Every", tip, every as u32, 1..=2000, most) {
        app.session.switch(Switch::CheckpointEvery(frames.into()));
    }
    ui.horizontal(|ui| {
        if status.is_some() {
            let tip =
                "Throw away the server and all that has not reached the disk, then recover from the folder";
            if widgets::button(ui, egui::RichText::new("Crash now").color(app.palette().alarm), tip) {
                super::crash(app);
            }
            if widgets::button(ui, "Stop saving", super::STOP_TIP) {
                super::stop(app);
            }
        }
        let tip = "Step through the algorithms tick by tick, and compare them (Shift+F4)";
        if widgets::button(ui, "Exercise…", tip) {
            super::open_exercise(app);
        }
    });
    status.into_iter().for_each(|status| state(app, status, ui));
}

fn state(app: &mut App, status: &SaveStatus, ui: &mut Ui) {
    let dirty = status.dirty.iter().filter(|&&is_dirty| is_dirty).count() as u64;
    let name = format!(
        "Mark the dirty records: {} of {}",
        words::count(dirty),
        words::count(status.dirty.len() as u64)
    );
    let tip = "A square round each player and apple that has changed since the last checkpoint began. Naive keeps no flags, so to it all have";
    if let Some(shows) = widgets::toggle(ui, !app.persistence.hides_dirty, &name, tip) {
        app.persistence.hides_dirty = !shows;
    }
    ui.spacing_mut().item_spacing.y = 2.0;
    let (safe, checkpoint) = (words::count(status.safe_frame), words::count(status.checkpoint_frame));
    let tip = "The frame that a crash now would come back to, and that of the newest checkpoint on the disk";
    widgets::fact(ui, "Safe up to", format!("frame {safe}; checkpoint {checkpoint}"), tip);
    if app.session.strategy().is_sound {
        let each = words::bytes(status.log_bytes as f64 / status.logged_frames.max(1) as f64);
        let tip = "The order in which actions took effect, with edits and switches";
        let size = if status.logged_frames == 0 { "no frame yet".into() } else { format!("{each} a frame") };
        widgets::fact(ui, "Action log", size, tip);
    } else {
        let tip = "Frames under `none` or a script cannot be replayed, so a checkpoint is taken a few times a second";
        widgets::fact(ui, "Action log", "none; checkpoints alone", tip);
    }
    match &status.problem {
        Some(problem) => _ = widgets::tinted_note(ui, words::capitalised(problem), app.palette().alarm),
        None => {
            let name: String = name_of(&status.folder).chars().take(28).collect();
            widgets::fact(ui, "Folder", name, &status.folder.to_string_lossy())
        }
    }
}

fn invitation(app: &mut App, ui: &mut Ui) {
    widgets::callout(ui, app.palette().accent, |ui| {
        ui.label(widgets::bold("This world is not being saved."));
        ui.label(
            "Save it, and a background thread writes checkpoints while it runs, with a log of its actions between them. \
             You can then watch the writer, switch algorithms, and crash the server to see what comes back.",
        );
        ui.horizontal(|ui| {
            if widgets::main_button(ui, "Save world…", super::SAVE_TIP) {
                super::ask_to_save(app);
            }
            if widgets::button(ui, "Open world…", super::OPEN_TIP) {
                super::ask_to_open(app);
            }
        });
    });
}

const COLUMNS: [(&str, &str); 7] = [
    ("Written", "Checkpoints that reached the disk under this algorithm"),
    ("Skipped", "Those that fell due while the writer was busy"),
    ("Pause", "How long beginning a checkpoint held up the admin stage, on average, with waking the writer"),
    ("Longest", "The longest such pause"),
    ("A frame", "The admin stage's time for updating the records that changed, and for the log's entry"),
    ("Bytes", "The size of a checkpoint's file, on average"),
    ("Memory", "All copies of the records and their flags, over the size of one copy"),
];

fn cells(tally: &SaveTally) -> [String; 7] {
    let mean = |sum: u64, count: u64, words: fn(f64) -> String| {
        if count == 0 { table::BLANK.into() } else { words(sum as f64 / count as f64) }
    };
    [
        words::count(tally.written),
        words::count(tally.skipped),
        mean(tally.pause_ns, tally.begun, words::time),
        mean(tally.longest_pause_ns, tally.begun.min(1), words::time),
        mean(tally.frame_ns, tally.frames, words::time),
        mean(tally.bytes, tally.written, words::bytes),
        mean(tally.memory_bytes as u64, tally.state_bytes as u64, |times| format!("{times:.2} ×")),
    ]
}

fn tallies(status: &SaveStatus, current: CheckpointAlgorithm, ui: &mut Ui) {
    let rows = CheckpointAlgorithm::ALL.iter().map(|&algorithm| {
        let tally = status.tallies.iter().find(|(one, _)| *one == algorithm);
        let cells =
            tally.map_or_else(|| vec![table::BLANK.into(); COLUMNS.len()], |(_, tally)| cells(tally).into());
        Row { name: algorithm.name(), tip: algorithm.summary(), is_current: algorithm == current, cells }
    });
    table::show(ui, "", &COLUMNS, rows, ROW_HEIGHT);
}

/// Puts a square under each dirty entity, while the panel is open on the present.
pub fn draw(app: &App, sketch: &mut Sketch) {
    let (view, viewport) = (app.session.view(), sketch.viewport);
    let Some(status) =
        view.saving.as_ref().filter(|_| shows_changes(app) && app.shown().frame == view.snapshot.frame)
    else {
        return;
    };
    let places = view
        .snapshot
        .players
        .iter()
        .map(|player| player.at)
        .chain(view.snapshot.apples.iter().map(|apple| apple.at));
    let (visible, colour) = (viewport.visible(), sketch.palette.quest.faded(0.6));
    let dirty = places.zip(&status.dirty).filter(|&(at, &is_dirty)| is_dirty && visible.contains(at));
    let dots = dirty
        .map(|(at, _)| Dot { centre: viewport.body_centre(at), colour, heading: Direction::Right })
        .collect();
    let side = (BODY as f32 * viewport.scale).max(3.0) + 4.0;
    let under_entities = sketch.shapes.iter().position(|shape| matches!(shape, Shape::Dots { .. }));
    sketch
        .shapes
        .insert(under_entities.unwrap_or(sketch.shapes.len()), Shape::Dots { side, sprite: None, dots });
}

pub fn shows_changes(app: &App) -> bool {
    let view = app.session.view();
    app.dock_tab == Some(PERSISTENCE)
        && !app.persistence.hides_dirty
        && view.rewound.is_none()
        && view.saving.is_some()
}
