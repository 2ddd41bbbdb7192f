//! The Workload section: a preset, a control for each rule, and the mix of generated actions.

use crate::app::ui::widgets::{self, choice_row, number_row, row};
use crate::app::ui::{App, words};
use crate::engine::config::{Actions, Choice, Movement, Verb, Workload};
use crate::engine::server::Switch;
use crate::limits;
use crate::services::picture::Selection;
use egui::Ui;

pub fn show(app: &mut App, ui: &mut Ui) {
    let (preset, before) = (app.session.options().workload, app.session.options().rules_of_workload());
    if let Some(chosen) = choice_row(ui, "Preset", "A set of rules that stands for a kind of game", preset) {
        app.session.switch(Switch::Workload(chosen, Workload::of(chosen)));
        return;
    }
    let is_changed = before != Workload::of(preset);
    widgets::note(ui, if is_changed { "With changes of your own." } else { preset.summary() });
    shares(app, ui);
    let mut rules = before;
    movement(ui, &mut rules);
    ranges(app, ui, &mut rules);
    mix(ui, &mut rules.actions);
    if rules != before {
        app.session.switch(Switch::Workload(preset, rules));
    }
}

fn shares(app: &App, ui: &mut Ui) {
    let counters = app.shown().stats.as_ref().map(|stats| stats.counters).filter(|it| it.actions > 0);
    let share = |count: fn(&crate::engine::probe::Counters) -> u64| {
        counters.map_or("–".into(), |it| words::percent(count(&it) as f64 / it.actions as f64))
    };
    let text = format!("{} moved, {} wrote", share(|it| it.moved), share(|it| it.wrote));
    row(
        ui,
        "Actions",
        "Of this frame's actions: those that ended elsewhere, and those that changed anything",
        |ui| ui.label(text),
    );
}

fn set<T>(rule: &mut T, chosen: Option<T>) {
    if let Some(chosen) = chosen {
        *rule = chosen;
    }
}

fn movement(ui: &mut Ui, rules: &mut Workload) {
    let chosen = choice_row(ui, "Movement", "How players choose their way", rules.movement);
    set(&mut rules.movement, chosen);
    let speed = &mut rules.speed;
    if let Some(least) =
        number_row(ui, "Least speed", "World units in a move", speed.least.into(), 1..=64, 255)
    {
        (speed.least, speed.most) = (least as u8, speed.most.max(least as u8));
    }
    if let Some(most) = number_row(ui, "Most speed", "World units in a move", speed.most.into(), 1..=64, 255)
    {
        (speed.least, speed.most) = (speed.least.min(most as u8), most as u8);
    }
    if rules.movement == Movement::Bots {
        let focus = number_row(
            ui,
            "Focus",
            "The percentage of moves that head for the quest",
            rules.focus,
            0..=100,
            100,
        );
        set(&mut rules.focus, focus);
        let tip = "Bots wander once they are this near their quest";
        let radius =
            number_row(ui, "Quest radius", tip, rules.quest_radius.unwrap_or(32), 0..=256, u16::MAX.into());
        rules.quest_radius = radius.or(rules.quest_radius);
    }
    let tip = "Zipf's exponent, in hundredths. At 0 the quests' crowds are equal, and at 200 the first has most players";
    let skew = number_row(ui, "Skew %", tip, rules.skew.hundredths, 0..=300, limits::SKEW * 100);
    set(&mut rules.skew.hundredths, skew);
}

/// While the pointer is on a slider, or drags it, its range is drawn round the selected player.
fn ranges(app: &mut App, ui: &mut Ui, rules: &mut Workload) {
    for (name, tip, range) in [
        (
            "Reach",
            "How far round itself a player eats and attacks. Select a player to see it",
            &mut rules.reach,
        ),
        ("Sight", "How far round itself a bot sees. Select a player to see it", &mut rules.sight),
    ] {
        widgets::take_held_number(ui);
        let shown = ui.scope(|ui| number_row(ui, name, tip, *range, 0..=64, limits::REACH_OR_SIGHT));
        set(range, shown.inner);
        let range = widgets::take_held_number(ui).unwrap_or(*range);
        let pointer = ui.input(|input| input.pointer.press_origin().or(input.pointer.hover_pos()));
        if let Some(Selection::Player(id)) = app.selection()
            && pointer.is_some_and(|at| shown.response.rect.contains(at))
        {
            app.highlight =
                app.shown().players.get(id.index()).map(|player| player.at.body().grown(range as i32));
        }
    }
    let chosen = choice_row(ui, "Hits", "Whom an eat or an attack hits", rules.hits);
    set(&mut rules.hits, chosen);
}

fn mix(ui: &mut Ui, actions: &mut Actions) {
    let (most, tip) =
        (limits::SUB_ACTIONS as u32, "The length of each generated action. At 0 the bots choose their own");
    let count = number_row(ui, "Sub-actions", tip, actions.count() as u32, 0..=most, most);
    let mut percents = None;
    if actions.count() > 0 {
        for (verb, percent) in Verb::ALL.iter().zip(actions.percents()) {
            let name = format!("{} %", words::capitalised(verb.name()));
            if let Some(chosen) = number_row(ui, &name, verb.summary(), percent, 0..=100, 100) {
                percents = Some(with_share(actions.percents(), *verb as usize, chosen));
            }
        }
        let stops = widgets::toggle(
            ui,
            actions.stops,
            "Stop when blocked",
            "A move that goes nowhere ends the action",
        );
        let is_straight = widgets::toggle(
            ui,
            actions.is_straight,
            "Move one way",
            "All of an action's moves go the same way",
        );
        set(&mut actions.stops, stops);
        set(&mut actions.is_straight, is_straight);
    }
    if count.is_some() || percents.is_some() {
        let count = count.map_or(actions.count() as u64, u64::from);
        let (stops, is_straight) = (actions.stops, actions.is_straight);
        *actions = Actions::drawn(count, percents.unwrap_or(actions.percents())).unwrap_or(Actions::BOTS);
        (actions.stops, actions.is_straight) = (stops && count > 0, is_straight && count > 0);
    }
}

/// Sets one percentage. The others share the rest, in their old proportions.
fn with_share(percents: [u32; 4], chosen: usize, share: u32) -> [u32; 4] {
    let others = 100 - percents[chosen];
    let mut shared = percents.map(|percent| (percent * (100 - share)).checked_div(others).unwrap_or(0));
    shared[chosen] = share;
    let largest =
        (0..4).rev().filter(|&other| other != chosen).max_by_key(|&other| percents[other]).unwrap_or(0);
    shared[largest] += 100 - shared.iter().sum::<u32>();
    shared
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_that_is_set_leaves_a_mix_of_100() {
        assert_eq!(with_share([50, 30, 20, 0], 0, 0), [0, 60, 40, 0]);
        assert_eq!(with_share([100, 0, 0, 0], 0, 30), [30, 70, 0, 0]);
        for (chosen, share) in (0..4).flat_map(|chosen| (0..=100).map(move |share| (chosen, share))) {
            let shared = with_share([33, 33, 33, 1], chosen, share);
            assert_eq!((shared[chosen], shared.iter().sum()), (share, 100));
        }
    }
}
