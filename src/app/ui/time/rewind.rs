//! Going back: to a past frame, to any action within it, and on from there under another strategy.

use super::strip;
use crate::app::live::Command;
use crate::app::ui::{App, widgets, words};
use crate::engine::probe::Snapshot;
use crate::engine::server::{Moment, Switch};
use crate::engine::sync::strategies;
use crate::engine::world::EntityId;
use crate::services::picture::Selection;
use egui::{Align, Layout, RichText, Ui, vec2};

const NAME_WIDTH: f32 = 48.0;

#[derive(Default)]
pub struct Rewind {
    /// The last moment asked for, and its command's number. It is where we are until the server answers.
    asked: Option<(Moment, u64)>,
    /// The moment whose last action has been selected on the map.
    marked: Option<Moment>,
    history_off: bool,
}

/// The moment that the controls show.
pub fn position(app: &App) -> Moment {
    let view = app.session.view();
    match app.time.rewind.asked {
        Some((moment, command)) if command > view.commands_done => moment,
        _ => view.rewound.unwrap_or(Moment { frame: app.shown().frame, actions: None }),
    }
}

/// Pauses, and shows the nearest moment that the history holds.
pub fn go(app: &mut App, mut moment: Moment) {
    let Some(history) = &app.session.view().history else { return };
    moment.frame = moment.frame.clamp(*history.frames.start(), *history.frames.end());
    if moment != position(app) || !app.session.paused() {
        app.time.rewind.asked = Some((moment, app.session.send(Command::Rewind(moment))));
    }
}

pub fn go_to_frame(app: &mut App, frame: u64) {
    go(app, Moment { frame, actions: None });
}

/// A drag asks for one moment at a time, so that replays never queue up behind the pointer.
pub fn drag_to(app: &mut App, moment: Moment, is_last: bool) {
    if is_last || app.session.caught_up() {
        go(app, moment);
    }
}

pub fn previous_frame(app: &mut App) {
    go_to_frame(app, position(app).frame.saturating_sub(1));
}

pub fn to_slowest(app: &mut App) {
    if let Some(history) = &app.session.view().history {
        go_to_frame(app, history.slowest_frame);
    }
}

pub fn to_latest(app: &mut App) {
    if app.session.view().rewound.is_some() {
        go_to_frame(app, u64::MAX);
    }
}

fn actions_in(snapshot: &Snapshot) -> usize {
    snapshot.stats.as_ref().map_or(0, |stats| stats.counters.actions as usize)
}

fn why_no_actions(app: &App) -> Option<&'static str> {
    why_no_history(app).or((actions_in(app.shown()) == 0).then_some("No action ran in this frame."))
}

pub fn why_no_history(app: &App) -> Option<&'static str> {
    let view = app.session.view();
    view.history.is_none().then_some(match view.race {
        Some(_) => "No history is kept during a race, since it would slow one side.",
        None if app.time.rewind.history_off => "No history is kept. The Rewind tab turns it on.",
        None => "The history begins with the next frame.",
    })
}

/// From a whole frame, a step on begins that frame again and a step back undoes its last action.
pub fn step_actions(app: &mut App, steps: isize) {
    app.dock_tab = app.dock_tab.or(Some(super::REWIND));
    if why_no_actions(app).is_some() {
        return;
    }
    let (Moment { frame, actions }, all) = (position(app), actions_in(app.shown()));
    let done = actions.unwrap_or(if steps < 0 { all } else { 0 });
    go(app, Moment { frame, actions: Some(done.saturating_add_signed(steps).min(all)) });
}

/// The player whose action was the last to take effect, while a frame is shown in part.
pub fn last_to_act(app: &App) -> Option<EntityId> {
    let view = app.session.view();
    view.snapshot.detail.as_ref()?.order.get(view.rewound?.actions?.checked_sub(1)?).copied()
}

/// Selects each action as it is stepped to, so that the map, the lanes and the inspector all show it.
pub fn update(app: &mut App) {
    let moment = app.session.view().rewound;
    if std::mem::replace(&mut app.time.rewind.marked, moment) != moment
        && let Some(player) = last_to_act(app)
    {
        app.inspect(Selection::Player(player));
        super::lanes::bring_into_view(app);
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().scroll.floating_allocated_width = 10.0;
    egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
        strip::show(app, ui, (ui.available_height() - 124.0).clamp(30.0, 120.0));
        widgets::unless(ui, why_no_actions(app), |ui| ui.horizontal(|ui| actions(app, ui)));
        ui.add(egui::Label::new(RichText::new(situation(app)).small().color(app.palette().muted)).truncate());
        ui.horizontal_wrapped(|ui| going_on(app, ui));
        ui.horizontal(|ui| keeping(app, ui));
    });
}

fn name(ui: &mut Ui, text: &str, tip: &str) {
    ui.allocate_ui_with_layout(vec2(NAME_WIDTH, 24.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(NAME_WIDTH);
        ui.label(text).on_hover_text(tip);
    });
}

fn actions(app: &mut App, ui: &mut Ui) {
    const TIP: &str = "The frame's actions, in the order in which they took effect";
    name(ui, "Action", TIP);
    for (sign, tip, steps) in [("←", "Back one action (<)", -1), ("→", "On one action (>)", 1)] {
        if widgets::button(ui, sign, tip) {
            step_actions(app, steps);
        }
    }
    let (Moment { frame, actions }, all) = (position(app), actions_in(app.shown()));
    let mut done = actions.unwrap_or(all);
    ui.spacing_mut().slider_width = (ui.available_width() - 130.0).max(40.0);
    let slider =
        widgets::slider(ui, egui::Slider::new(&mut done, 0..=all).smart_aim(false)).on_hover_text(TIP);
    if slider.changed() || slider.drag_stopped() {
        drag_to(app, Moment { frame, actions: Some(done) }, !slider.dragged());
    }
    ui.label(format!("{} of {}", words::count(done as u64), words::count(all as u64))).on_hover_text(TIP);
}

/// A sentence on what the map shows.
fn situation(app: &App) -> String {
    let (view, snapshot) = (app.session.view(), app.shown());
    let action = last_to_act(app).and_then(|player| snapshot.detail.as_ref()?.actions.get(player.index()));
    let sync = &app.session.timeline().options_at(snapshot.frame).sync;
    if let Some(action) = action {
        let caveat = if sync == "none" {
            " Under none actions overlap, so they are shown in the order in which they began."
        } else {
            ""
        };
        return super::lanes::action_in_words(snapshot, action) + caveat;
    }
    let (frame, hash) = (words::count(snapshot.frame), snapshot.world_hash);
    match view.rewound {
        Some(Moment { actions: Some(0), .. }) => format!("Frame {frame}, before its first action."),
        Some(Moment { actions: Some(_), .. }) => format!("Part of frame {frame}."),
        Some(_) => {
            let cores =
                words::simulated_cores(snapshot).map(|cores| format!(" on {cores}")).unwrap_or_default();
            format!("Frame {frame} ran under {sync}{cores}. The world's hash is {hash:016x}.")
        }
        None if view.history.is_some() => "Click or drag along the frames to go back to one.".into(),
        None => String::new(),
    }
}

fn going_on(app: &mut App, ui: &mut Ui) {
    name(
        ui,
        "Go on",
        "Runs again from the end of the frame on the screen. The frames after it are forgotten",
    );
    ui.spacing_mut().item_spacing.x = 4.0;
    for strategy in strategies() {
        let is_current = strategy.name == app.session.options().sync;
        let text = RichText::new(strategy.name).color(if is_current {
            app.palette().accent
        } else {
            app.palette().text
        });
        if widgets::button(
            ui,
            text,
            &format!("Run on from this frame under {}. {}", strategy.name, strategy.summary),
        ) {
            if !is_current {
                app.session.switch(Switch::Sync(strategy.name.into()));
            }
            app.session.send(Command::Pause(false));
        }
    }
}

fn keeping(app: &mut App, ui: &mut Ui) {
    let tip = "Every action then draws a ticket from one shared counter, which costs a little time.";
    if let Some(on) = widgets::toggle(ui, !app.time.rewind.history_off, "Keep a history", tip) {
        app.time.rewind.history_off = !on;
        app.session.send(Command::KeepHistory(on));
    }
    if let Some(history) = &app.session.view().history {
        let [first, last, dropped] =
            [*history.frames.start(), *history.frames.end(), history.dropped].map(words::count);
        let gone = if history.dropped > 0 {
            format!(", and {dropped} older ones were dropped")
        } else {
            String::new()
        };
        widgets::note(ui, format!("Frames {first} to {last} are kept{gone}."));
    }
}
