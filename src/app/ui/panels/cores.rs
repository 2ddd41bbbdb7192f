//! How many threads there are, and whether they run on this computer or on a simulated machine.

use super::controls;
use crate::app::ui::figures::Figures;
use crate::app::ui::files::FileRequest;
use crate::app::ui::widgets::row;
use crate::app::ui::{App, widgets};
use crate::engine::config::{BUILT_IN_MACHINES, Simulate, cores};
use crate::engine::server::Switch;
use crate::engine::sync::Concurrency;
use crate::services::formats;
use egui::Ui;

const KINDS: [(&str, &str); 2] = [
    ("This computer", "Real threads, timed by the real clock."),
    ("Simulated", "A core for every thread, and the same collisions every time. The times are a model's."),
];

pub fn show(app: &mut App, ui: &mut Ui) {
    let options = app.session.options().clone();
    let obstacle = app.hosting.is_some().then_some("A served world answers real people in real time");
    if let Some(Switch::Threads(count)) = controls::threads(ui, &options) {
        let needs_cores = count > cores() && !options.simulate.is_on() && obstacle.is_none();
        run_on(app, if needs_cores { machine_for(count) } else { options.simulate.clone() }, count);
    }
    let kind = usize::from(options.simulate.is_on());
    match widgets::unless(ui, obstacle, |ui| {
        row(ui, "Cores", "What the threads run on", |ui| widgets::segments(ui, kind, &KINDS))
    }) {
        Some(0) => run_on(app, Simulate::OFF, options.threads.min(cores())),
        Some(_) => run_on_all_cores(app, machine_for(options.threads)),
        None => {}
    }
    if let Some(name) = options.simulate.name() {
        machine(app, ui, name);
    } else {
        let take_turns = app.shown().strategy.workers > cores() || are_seen_to_take_turns(app);
        // The row is always there, so that the controls under it keep still.
        row(ui, "Machine", "What the threads run on", |ui| {
            if !take_turns || obstacle.is_some() {
                widgets::note(ui, format!("Real cores: {}", cores()));
                return;
            }
            let text =
                egui::RichText::new("⚠ Threads take turns: simulate?").small().color(app.palette().caution);
            let tip = "They do not run side by side, so they seldom collide and their times say little. Click to give each a simulated core";
            if widgets::button(ui, text, tip) {
                run_on(app, machine_for(options.threads), options.threads);
            }
        });
    }
}

/// Under a strategy with phases every thread is idle for a part of the request stage anyway.
fn are_seen_to_take_turns(app: &App) -> bool {
    app.session.strategy().concurrency == Concurrency::Any && Figures::shown(app).took_turns
}

fn machine(app: &mut App, ui: &mut Ui, name: &str) {
    let own = ("a file…", "A machine file, such as `synquake calibrate` writes.");
    let items = BUILT_IN_MACHINES.map(|(name, summary, _)| (name, summary)).into_iter().chain([own]);
    match row(ui, "Machine", "What each step and each cache-line transfer costs", |ui| {
        widgets::list(ui, "machine", name, items)
    }) {
        Some(index) if index < BUILT_IN_MACHINES.len() => run_on_all_cores(app, Simulate::built_in(index)),
        Some(_) => {
            let request = FileRequest {
                title: "Open a machine",
                saving: false,
                extensions: &["toml"],
                suggested: Default::default(),
            };
            app.files.ask(request, |app, path| {
                formats::load_machine(&path.to_string_lossy()).map(|it| run_on_all_cores(app, it))
            });
        }
        None => {}
    }
}

/// The smallest built-in machine that has so many cores.
fn machine_for(threads: usize) -> Simulate {
    let mut machines = (0..BUILT_IN_MACHINES.len()).map(Simulate::built_in);
    machines.find(|it| it.machine().is_some_and(|machine| machine.cores >= threads)).unwrap_or_default()
}

fn run_on_all_cores(app: &mut App, simulate: Simulate) {
    let threads = simulate.machine().map_or(cores(), |machine| machine.cores);
    run_on(app, simulate, threads);
}

/// In the order that starts no real threads for nothing.
fn run_on(app: &mut App, simulate: Simulate, threads: usize) {
    let (options, is_on) = (app.session.options(), simulate.is_on());
    let mut switches = [
        (options.threads != threads).then_some(Switch::Threads(threads)),
        (options.simulate != simulate).then_some(Switch::Simulate(simulate)),
    ];
    switches.rotate_left(is_on.into());
    switches.into_iter().flatten().for_each(|switch| app.session.switch(switch));
}
