//! The main switches. Each takes effect between two frames, and the world is kept.

use super::controls::{self, Control};
use super::readings;
use crate::app::ui::widgets::{number_row, row};
use crate::app::ui::{App, studio, widgets};
use crate::engine::balance;
use crate::engine::balance::balancers;
use crate::engine::config::{Choice, Physics, Range};
use crate::engine::server::Switch;
use crate::engine::sync::strategies;
use crate::engine::world::Scenario;
use crate::limits;
use egui::Ui;

/// The rounds of arithmetic with which extra physics begins.
const FIRST_ROUNDS: u32 = 500;

pub fn next_strategy(app: &mut App) {
    let next = after(&app.session.options().sync, strategies().iter().map(|strategy| strategy.name));
    app.session.switch(Switch::Sync(next));
}

pub fn next_balancer(app: &mut App) {
    let next = after(&app.session.options().balancer, balancers().iter().map(|balancer| balancer.name));
    app.session.switch(Switch::Balancer(next));
}

fn after(current: &str, names: impl Iterator<Item = &'static str> + Clone) -> String {
    let mut after = names.clone().skip_while(|&name| name != current).skip(1).chain(names);
    after.next().unwrap_or(current).into()
}

pub fn show(app: &mut App, ui: &mut Ui) {
    widgets::section(ui, "Server");
    strategy(app, ui);
    steer(app, ui, controls::balancer);
    let summary = balance::named(&app.session.options().balancer).map_or("", |balancer| balancer.summary);
    widgets::note(ui, summary).on_hover_text("B goes to the next balancer");
    steer(app, ui, controls::scheduler);
    super::cores::show(app, ui);
    widgets::section(ui, "World");
    players(app, ui);
    world(app, ui);
    readings::show(app, ui);
    ui.add_space(2.0);
    let workload =
        egui::CollapsingHeader::new("Workload").show_unindented(ui, |ui| super::workload::show(app, ui));
    workload
        .header_response
        .on_hover_text("What players do: presets, speed, reach, skew and the mix of actions");
    let more = egui::CollapsingHeader::new("More switches").show_unindented(ui, |ui| more(app, ui));
    more.header_response.on_hover_text("Apples, the tree's depth, batches, pinning and the checks");
}

/// Shows a control that switches the running server.
pub fn steer(app: &mut App, ui: &mut Ui, control: Control) {
    if let Some(switch) = control(ui, app.session.options()) {
        app.session.switch(switch);
    }
}

/// Sends the switch that a control asked for, if it did.
pub fn send<T>(app: &mut App, chosen: Option<T>, switch: impl FnOnce(T) -> Switch) {
    if let Some(chosen) = chosen {
        app.session.switch(switch(chosen));
    }
}

pub(super) fn strategy(app: &mut App, ui: &mut Ui) {
    steer(app, ui, controls::strategy);
    widgets::note(ui, app.session.strategy().summary).on_hover_text("S goes to the next strategy");
    steer(app, ui, controls::parameters);
}

pub(super) fn players(app: &mut App, ui: &mut Ui) {
    let players = app.session.options().players.unwrap_or(0);
    let chosen = number_row(ui, "Players", "How many bots play", players, 0..=100_000, limits::PLAYERS);
    send(app, chosen, Switch::Players);
}

fn world(app: &mut App, ui: &mut Ui) {
    let options = app.session.options().clone();
    const OWN: (&str, &str) = ("the map's own", "The quests that were saved with the map.");
    let scenarios =
        [OWN].into_iter().chain(Scenario::ALL.iter().map(|scenario| (scenario.name(), scenario.summary())));
    let current = options.quests.as_deref().unwrap_or(OWN.0);
    if let Some(index) = row(ui, "Quests", "The places that draw players", |ui| {
        widgets::list(ui, "quests", current, scenarios)
    }) {
        studio::set_quests(app, index.checked_sub(1).map(|index| Scenario::ALL[index].name()));
    }

    let ranges: Vec<_> = Range::ALL.iter().map(|range| (range.name(), range.summary())).collect();
    let current = Range::ALL.iter().position(|&range| range == options.range).unwrap_or(0);
    let chosen = row(ui, "Range", "How far an action reaches", |ui| widgets::segments(ui, current, &ranges));
    send(app, chosen, |index| Switch::Range(Range::ALL[index]));
    physics(app, ui, options.physics);
    let tip = "Adds packs of agents that hunt the players, and loose crates: work of another shape for the schedulers. No action meets them.";
    send(app, widgets::toggle(ui, options.pipelines, "Agents and crates", tip), Switch::Pipelines);
}

fn physics(app: &mut App, ui: &mut Ui, physics: Physics) {
    const KINDS: [(&str, &str); 3] = [
        ("off", "Walls are ignored."),
        ("on", "Moves and shots stop at walls."),
        ("extra", "As on, with rounds of extra arithmetic in every action."),
    ];
    let current = [Physics::Off, Physics::On].iter().position(|&kind| kind == physics).unwrap_or(2);
    let chosen =
        row(ui, "Physics", "Work that needs no synchronisation", |ui| widgets::segments(ui, current, &KINDS));
    send(app, chosen, |index| {
        Switch::Physics([Physics::Off, Physics::On, Physics::Extra(FIRST_ROUNDS)][index])
    });
    if let Physics::Extra(rounds) = physics {
        let tip = "Rounds of extra arithmetic in every action";
        let chosen = number_row(ui, "Rounds", tip, rounds, 0..=20_000, limits::PHYSICS_ROUNDS);
        send(app, chosen, |rounds| Switch::Physics(Physics::Extra(rounds)));
    }
}

fn more(app: &mut App, ui: &mut Ui) {
    let options = app.session.options().clone();
    let (tip, apples) = ("How many apples there are to eat", options.apples.unwrap_or(0));
    send(app, number_row(ui, "Apples", tip, apples, 0..=100_000, limits::APPLES), Switch::Apples);
    for control in [controls::depth, controls::batch, controls::pin] {
        steer(app, ui, control);
    }
    let tip = "Checks every frame against a serial replay, which takes time.";
    send(app, widgets::toggle(ui, options.audit, "Audit every frame", tip), Switch::Audit);
    let tip = "Tells true sharing from false in every frame, and not only in those that are shown.";
    send(app, widgets::toggle(ui, options.explain, "Explain every frame", tip), Switch::Explain);
}
