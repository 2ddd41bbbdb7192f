//! Two configurations from one world, side by side. They take turns on the cores, and each pair of
//! turns gives one ratio.

mod chart;
#[cfg(test)]
mod tests;

use super::panels::controls::{self, Control};
use super::{App, style, widgets, words};
use crate::app::lab::race::{Outcome, names, usual_rival};
use crate::app::live::Command;
use crate::engine::config::Options;
use crate::engine::probe::Snapshot;
use crate::engine::server::Switch;
use egui::{Align2, RichText, Ui};
use std::mem::discriminant;

pub const RACE: &str = "Race";
/// The width of the rival's settings.
const SETTINGS_WIDTH: f32 = 310.0;
/// Wide enough for any figure, so that a badge does not twitch.
const BADGE_WIDTH: f32 = 104.0;
/// With its margin.
pub const BADGE_HEIGHT: f32 = 84.0;

/// What a rival may do differently: anything about how the work is shared, and nothing about the world.
const RIVAL_CONTROLS: [Control; 13] = [
    controls::strategy,
    controls::parameters,
    controls::balancer,
    controls::scheduler,
    controls::threads,
    controls::depth,
    controls::batch,
    controls::protocol,
    controls::granularity,
    controls::contention,
    controls::partial_rollback,
    controls::always_write,
    controls::pin,
];

#[derive(Default)]
pub struct Race {
    /// What the user chose for the rival. In all else it starts as our side is.
    chosen: Vec<Switch>,
}

fn is_on(app: &App) -> bool {
    app.session.view().race.is_some()
}

/// What makes a rival of our side.
fn differences(app: &App) -> Vec<Switch> {
    std::iter::once(usual_rival(app.session.options())).chain(app.race.chosen.iter().cloned()).collect()
}

/// The rival as it is, with any choice that is still on its way; or as it would start.
fn rival_options(app: &App) -> Options {
    let (mut options, switches) = match &app.session.view().race {
        Some(race) if app.session.caught_up() => (race.rival.options.clone(), Vec::new()),
        Some(race) => (race.rival.options.clone(), app.race.chosen.clone()),
        None => (app.session.options().clone(), differences(app)),
    };
    switches.iter().for_each(|switch| switch.apply_to(&mut options));
    options
}

fn choose(app: &mut App, switch: Switch) {
    if is_on(app) {
        app.session.send(Command::Race(vec![switch.clone()]));
    }
    app.race.chosen.retain(|old| discriminant(old) != discriminant(&switch));
    app.race.chosen.push(switch);
}

pub fn toggle(app: &mut App) {
    if is_on(app) {
        app.session.send(Command::EndRace);
    } else {
        start(app);
    }
}

fn start(app: &mut App) {
    app.session.send(Command::Race(differences(app)));
    app.session.send(Command::Pause(false));
    app.dock_tab = Some(RACE);
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let room = ui.available_rect_before_wrap();
    ui.spacing_mut().scroll.floating_allocated_width = 10.0;
    let [mut left, mut right] =
        widgets::panes(ui, room, (room.width() - SETTINGS_WIDTH).max(room.width() * 0.4));
    let scroll =
        || egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).min_scrolled_height(0.0);
    scroll().show(&mut left, |ui| if is_on(app) { standing(app, ui) } else { invitation(app, ui) });
    scroll().show(&mut right, |ui| settings(app, ui));
}

fn settings(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.y = 4.0;
    widgets::section(ui, "Rival, on the right");
    let rival = rival_options(app);
    for control in RIVAL_CONTROLS {
        if let Some(switch) = control(ui, &rival) {
            choose(app, switch);
        }
    }
}

fn invitation(app: &mut App, ui: &mut Ui) {
    let [ours, theirs] = names(app.session.options(), &rival_options(app));
    ui.heading(format!("Race {ours} against {theirs}"));
    widgets::note(
        ui,
        "The rival starts from a copy of this world, and the view is split. The two take turns on the cores, \
         so neither disturbs the other's timing. The side panel steers the left. Any change starts both from the left's world again.",
    );
    if widgets::main_button(ui, "Start the race", "Split the view and run both (Shift+F8)") {
        start(app);
    }
}

fn standing(app: &mut App, ui: &mut Ui) {
    let Some(race) = app.session.view().race.clone() else { return };
    let sides = [app.session.view().snapshot.clone(), race.rival];
    let (names, outcome) = (names(&sides[0].options, &sides[1].options), Outcome::of(&race.ratios));
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
            if widgets::button(ui, "End the race", "Keep the world on the left (Shift+F8)") {
                app.session.send(Command::EndRace);
            }
            let headline = outcome
                .as_ref()
                .map_or("Waiting for the first turns".into(), |outcome| outcome.headline(&names));
            ui.vertical(|ui| ui.add(egui::Label::new(RichText::new(headline).heading()).wrap()));
        });
    });
    if let Some(outcome) = outcome {
        widgets::note(ui, outcome.spread(race.times_whole_frames));
        chart::show(ui, &race.ratios, &outcome, &names);
    }
}

/// Over each half of the map: who runs there, and how its last frame went.
pub fn badges(app: &App, ctx: &egui::Context) {
    let Some(race) = &app.session.view().race else { return };
    let sides = app.sides();
    let names = names(&sides[0].options, &sides[1].options);
    // The outer corners, since hints appear between them.
    for (side, (pane, corner)) in
        app.canvas.panes().iter().zip([Align2::LEFT_TOP, Align2::RIGHT_TOP]).enumerate()
    {
        let area = egui::Area::new(egui::Id::new(("race badge", side)))
            .order(egui::Order::Middle)
            .interactable(false);
        area.pivot(corner).fixed_pos(corner.pos_in_rect(&pane.shrink(10.0))).show(ctx, |ui| {
            ui.set_clip_rect(*pane);
            style::floating(app.palette()).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                ui.add(egui::Label::new(widgets::bold(&names[side])).extend());
                let figures = last_frame(&sides[side], race.times_whole_frames);
                for line in figures.filter(|_| pane.height() >= 3.0 * BADGE_HEIGHT).into_iter().flatten() {
                    ui.set_min_width(BADGE_WIDTH);
                    ui.add(egui::Label::new(RichText::new(line).small().color(app.palette().muted)).extend());
                }
            });
        });
    }
}

/// It times what the race times.
fn last_frame(snapshot: &Snapshot, is_whole: bool) -> Option<[String; 3]> {
    let stats = snapshot.stats.as_ref()?;
    let took = if is_whole {
        format!("{} a frame", words::time(stats.frame_ns() as f64))
    } else {
        format!("{} an action", words::time(stats.request_ns as f64 / stats.counters.actions.max(1) as f64))
    };
    let [waits, aborts] = [stats.counters.lock_waits, stats.counters.aborts()].map(words::count);
    Some([took, format!("Waits {waits}"), format!("Aborts {aborts}")])
}
