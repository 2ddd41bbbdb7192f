//! A control for each switch of how the work is shared. The side panel and a race's rival use the same ones.

use crate::app::ui::widgets::{choice_row, number_row, row};
use crate::app::ui::{style, widgets, words};
use crate::engine::balance::balancers;
use crate::engine::config::{Family, Options, Parameter, Scheduler, cores};
use crate::engine::server::{Switch, parameters_in_force};
use crate::engine::sync;
use crate::engine::sync::{Concurrency, strategies};
use crate::limits;
use egui::Ui;

/// Shows one of the options, and gives the switch that the user asked for, if any.
pub type Control = fn(&mut Ui, &Options) -> Option<Switch>;

pub fn strategy(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let mut listed = Vec::from_iter(strategies());
    listed.sort_by_key(|info| info.family);
    let heading = |family| match family {
        Family::Locks => "Locks",
        Family::Optimistic => "Optimistic",
        Family::Deterministic => "Deterministic",
        Family::Other => "Others",
    };
    let items = listed.iter().map(|info| (heading(info.family), info.name, info.summary));
    row(ui, "Strategy", "How an action is made atomic", |ui| {
        widgets::grouped_list(ui, "strategy", words::file_name(&options.sync), items)
    })
    .map(|index| Switch::Sync(listed[index].name.into()))
}

/// A slider for each parameter of the strategy and of the balancer.
pub fn parameters(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let slider = |(owner, it): (&str, &Parameter)| {
        let (name, value) = (words::capitalised(it.name), options.parameters.of(owner, it));
        number_row(ui, &name, it.help, value, it.least..=it.most, it.most)
            .map(|value| Switch::Parameter(it.key(owner), value))
    };
    parameters_in_force(options).into_iter().map(slider).fold(None, Option::or)
}

pub fn balancer(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let names = balancers().iter().map(|balancer| (balancer.name, balancer.summary));
    let tip = "How players are given to threads";
    row(ui, "Balancer", tip, |ui| widgets::list(ui, "balancer", words::file_name(&options.balancer), names))
        .map(|index| Switch::Balancer(balancers()[index].name.into()))
}

pub fn scheduler(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let (obstacle, tip) = (without_schedulers(options), "How a frame's steps are put on the threads");
    widgets::unless(ui, obstacle, |ui| choice_row(ui, "Scheduler", tip, options.scheduler_in_force()))
        .map(Switch::Scheduler)
}

pub fn without_schedulers(options: &Options) -> Option<&'static str> {
    options.simulate.is_on().then_some("Simulated cores always meet at barriers")
}

pub fn batch(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let obstacle =
        (options.scheduler_in_force() == Scheduler::Barriers).then_some("“barriers” has no batches");
    let tip = "How many views the scheduler passes on at a time";
    widgets::unless(ui, obstacle, |ui| {
        number_row(ui, "Batch", tip, options.batch, 1..=limits::BATCH, limits::BATCH)
    })
    .map(Switch::Batch)
}

pub fn threads(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let is_alone =
        sync::named(&options.sync).is_ok_and(|strategy| strategy.concurrency == Concurrency::OneThread);
    let obstacle = is_alone.then(|| format!("“{}” runs on one thread", options.sync));
    let (count, most) = (if is_alone { 1 } else { options.threads }, limits::THREADS);
    let usual = 1..=if options.simulate.is_on() { most } else { (2 * cores()).clamp(8, most) } as u32;
    let chosen = widgets::unless(ui, obstacle.as_deref(), |ui| {
        number_row(ui, "Threads", "Worker threads", count as u32, usual, most as u32)
    });
    if count > cores() && !options.simulate.is_on() {
        let warning = format!("⚠ More threads than cores ({}): they take turns.", cores());
        widgets::tinted_note(ui, warning, style::palette(ui).caution);
    }
    chosen.map(|count| Switch::Threads(count as usize))
}

pub fn depth(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let (tip, most) = ("Levels of the areanode tree. Each one doubles the leaves", limits::TREE_DEPTH);
    number_row(ui, "Tree depth", tip, options.depth.unwrap_or(0), 0..=most, most).map(Switch::Depth)
}

pub fn pin(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let tip = "Fixes each worker to one core, so that its cache stays warm.";
    widgets::toggle(ui, options.pin, "Pin threads to cores", tip).map(Switch::Pin)
}

pub fn protocol(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let tip = "When conflicts are found, and what a writer does about readers";
    of_stm(ui, options, |ui| choice_row(ui, "Protocol", tip, options.stm)).map(Switch::Protocol)
}

pub fn granularity(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let tip = "What one ownership record guards";
    of_stm(ui, options, |ui| choice_row(ui, "Granularity", tip, options.granularity)).map(Switch::Granularity)
}

pub fn contention(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let tip = "Which of two transactions gives way";
    of_stm(ui, options, |ui| choice_row(ui, "Contention", tip, options.contention)).map(Switch::Contention)
}

pub fn partial_rollback(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let tip = "A conflict reruns the action from the sub-action that it touched, not from the start.";
    of_stm(ui, options, |ui| widgets::toggle(ui, options.partial_rollback, "Partial rollback", tip))
        .map(Switch::PartialRollback)
}

/// It belongs to the rules, so it counts under every strategy.
pub fn always_write(ui: &mut Ui, options: &Options) -> Option<Switch> {
    let tip = "Writes a player's position even when it did not move, which raises the write ratio.";
    widgets::toggle(ui, options.always_write, "Always write", tip).map(Switch::AlwaysWrite)
}

/// Why the STM's settings would do nothing.
pub fn without_stm(options: &Options) -> Option<String> {
    let uses_stm = sync::named(&options.sync).is_ok_and(|strategy| strategy.uses_stm);
    (!uses_stm).then(|| format!("“{}” does not use the STM", options.sync))
}

fn of_stm<R>(ui: &mut Ui, options: &Options, control: impl FnOnce(&mut Ui) -> R) -> R {
    widgets::unless(ui, without_stm(options).as_deref(), control)
}
