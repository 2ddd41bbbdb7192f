//! The three tabs, driven by pointer and keys on a real server.

use super::*;
use crate::app::live::Command;
use crate::app::ui::driver::Driver;
use crate::engine::config::{Options, Physics};
use crate::engine::server::{Moment, Switch};
use crate::engine::world::EntityId;
use crate::services::picture::Selection;
use egui::vec2;

/// Paused after `frames` frames of a fresh world, with each frame's hash, counted from 0.
fn after(frames: u32, options: Options) -> (Driver, Vec<u64>) {
    let mut driver = Driver::new(options);
    driver.key(Chord::Key(KeyCode::R));
    let mut hashes = vec![driver.app.shown().world_hash];
    for _ in 0..frames {
        driver.step(1);
        hashes.push(driver.app.shown().world_hash);
    }
    (driver, hashes)
}

fn shown(driver: &Driver) -> (u64, u64) {
    (driver.app.shown().frame, driver.app.shown().world_hash)
}

#[test]
fn a_history_is_there_before_any_tab_is_opened_and_is_exact_to_the_hash() {
    let (mut driver, hashes) = after(6, Driver::options());
    for frame in [5, 4, 3, 2, 1, 1] {
        driver.key(Chord::Sign(','));
        assert_eq!(shown(&driver), (frame, hashes[frame as usize]));
    }
    driver.key(Chord::Key(KeyCode::End));
    assert_eq!(shown(&driver), (6, hashes[6]));

    driver.click(REWIND);
    driver.click("Slowest");
    let slowest = driver.app.session.timeline().frames().iter().max_by_key(|stats| stats.frame_ns());
    assert_eq!(driver.app.shown().frame, slowest.unwrap().frame);
}

#[test]
fn a_drag_along_the_frames_ends_on_the_frame_under_the_pointer() {
    let (mut driver, hashes) = after(9, Driver::options());
    driver.click(REWIND);
    let y = driver.find("Slowest").y;
    driver.drag(&[egui::pos2(400.0, y), egui::pos2(200.0, y), egui::pos2(39.0, y)]);
    assert_eq!(shown(&driver), (3, hashes[3]));
    assert!(driver.shows("Frames 1 to 9 are kept."));

    // A slow window sees a whole drag at once, and by then the pointer is far away.
    let (button, modifiers) = (egui::PointerButton::Primary, egui::Modifiers::NONE);
    let event = |x, pressed| egui::Event::PointerButton { pos: egui::pos2(x, y), button, pressed, modifiers };
    let away = egui::Event::PointerMoved(egui::pos2(500.0, 300.0));
    driver.show(vec![event(300.0, true), event(55.0, false), away], Default::default());
    driver.settle();
    assert_eq!(shown(&driver), (5, hashes[5]));
}

#[test]
fn stepping_by_action_moves_no_player_but_the_one_that_it_selects() {
    let (mut driver, _) = after(3, Options { players: Some(12), ..Driver::options() });
    let places =
        |driver: &Driver| driver.app.shown().players.iter().map(|player| player.at).collect::<Vec<_>>();
    let whole_frame = places(&driver);
    rewind::go(&mut driver.app, Moment { frame: 3, actions: Some(0) });
    driver.settle();
    assert_ne!(places(&driver), whole_frame);
    for done in 1..=12 {
        let before = places(&driver);
        driver.key(Chord::Sign('>'));
        let Some(Selection::Player(actor)) = driver.app.selection() else { panic!("no player is selected") };
        let now = places(&driver);
        assert!((0..12).all(|id| id == actor.index() || now[id] == before[id]));
        assert!(
            driver.shows(&format!("{done} of 12")) && driver.shows(&format!("Player {} on thread", actor.0))
        );
    }
    assert_eq!(places(&driver), whole_frame);
}

#[test]
fn going_on_under_another_strategy_replays_the_same_world_on_one_thread() {
    let (mut driver, hashes) =
        after(8, Options { threads: 1, balancer: "round-robin".into(), ..Driver::options() });
    driver.app.session.send(Command::StopAt(7));
    driver.click(REWIND);
    rewind::go_to_frame(&mut driver.app, 4);
    driver.settle();
    driver.click("precise");
    driver.until("frame 7", |driver| driver.app.shown().frame == 7);
    assert_eq!(shown(&driver), (7, hashes[7]));
    let strategies: Vec<_> = driver.app.session.timeline().rows().map(|row| row.0.sync.as_str()).collect();
    assert_eq!(strategies, ["stm", "stm", "stm", "stm", "precise", "precise", "precise"]);
    rewind::go_to_frame(&mut driver.app, 2);
    driver.settle();
    assert!(driver.shows("Frame 2 ran under stm"));
}

#[test]
fn a_player_on_the_map_leads_to_its_span_and_the_span_back_to_the_player() {
    // The extra work makes every action outlast the narrowest zoom, so that its span has room for a name.
    let (mut driver, _) = after(2, Options { physics: Physics::Extra(5000), ..Driver::options() });
    driver.click(LANES);
    let player = Selection::Player(EntityId(123));
    driver.app.select(Some(player));
    driver.settle();
    driver.click("Selection");
    driver.app.select(None);
    driver.settle();
    driver.click("Player 123");
    assert_eq!(driver.app.selection(), Some(player));
    assert_eq!(
        driver.app.highlight,
        player.actions(driver.app.shown()).next().map(|action| action.area_of_interest)
    );
}

#[test]
fn plots_name_their_units_and_each_switch_and_a_click_rewinds() {
    let (mut driver, _) = after(5, Driver::options());
    driver.app.session.switch(Switch::Balancer("spread".into()));
    driver.step(5);
    driver.click(PLOTS);
    assert!(
        ["p50", "p99", "actions/s", "%", "× the mean"].iter().all(|text| driver.shows(text)),
        "{:?}",
        driver.texts()
    );
    assert!(driver.texts().iter().filter(|text| **text == "spread").count() >= 4);
    driver.drag(&[driver.find("Throughput") + vec2(40.0, 70.0)]);
    assert!(driver.app.session.view().rewound.is_some_and(|moment| moment.frame <= 5));
}

#[test]
fn every_tab_survives_any_size_and_any_world() {
    for (players, threads, sync, frames) in
        [(0, 1, "serial", 0), (0, 2, "locks", 2), (200, 64, "regions", 1), (200, 8, "none", 2)]
    {
        let (mut driver, _) = after(
            frames,
            Options { players: Some(players), threads, sync: sync.into(), ..Driver::options() },
        );
        for tab in [LANES, PLOTS, REWIND, crate::app::ui::race::RACE] {
            driver.app.dock_tab = Some(tab);
            for size in [vec2(40.0, 40.0), vec2(530.0, 300.0), vec2(2500.0, 1400.0), vec2(1280.0, 720.0)] {
                driver.size = size;
                driver.key(Chord::Sign('<'));
            }
        }
        assert!(driver.shows("Start the race") && driver.app.session.crash().is_none());
    }
}

fn simulated_crowd() -> Driver {
    let simulate = "laptop".parse().unwrap();
    let options = Options {
        sync: "locks".into(),
        balancer: "round-robin".into(),
        threads: 8,
        simulate,
        ..Driver::options()
    };
    after(3, Options { depth: Some(2), ..options }).0
}

#[test]
fn slow_motion_shows_waiters_and_holders_until_the_world_goes_on() {
    let mut driver = simulated_crowd();
    driver.key(Chord::Key(KeyCode::F3));
    let (instant, snapshot) = (slow_motion::instant(&driver.app).unwrap(), driver.app.shown().clone());
    assert!(driver.shows("Waits for") && driver.shows("Simulated") && driver.app.dock_tab == Some(LANES));
    let detail = snapshot.detail.as_ref().unwrap();
    assert!(!detail.conflicts.is_empty());
    for wait in detail.conflicts.iter().filter(|wait| !wait.time_ns.is_empty()) {
        let running =
            crate::services::picture::Instant { ns: wait.time_ns.start as f64, ..instant }.running(detail);
        let core = running.iter().find(|core| core.action.thread == wait.thread).unwrap();
        assert!(running.len() <= 8 && core.wait == Some(wait) && !core.holds_locks);
    }
    driver.step(1);
    assert_eq!(slow_motion::instant(&driver.app), None);
}

#[test]
fn a_conflict_opens_in_the_stepper() {
    let mut driver = simulated_crowd();
    driver.app.inspect(Selection::Conflict(0));
    driver.settle();
    driver.click("Step through this");
    driver.until("the stepper", |driver| driver.shows("at its next step, thread 0 has to wait"));
    driver.key(Chord::Key(KeyCode::Space));
    assert!(driver.shows("must wait"));
}

#[test]
fn the_cores_switch_and_the_scaling_tab_simulate_the_world_on_the_screen() {
    let (mut driver, hashes) = after(2, Driver::options());
    driver.click("Simulated");
    assert!(driver.shows("SIMULATED: laptop") && driver.app.session.options().threads == 8);
    driver.click("Scaling");
    driver.until("the study", |driver| {
        driver.shows("precise") && driver.shows("Aborted") && !driver.shows("Working")
    });
    assert!(driver.shows("Frame 2, simulated on laptop") && !driver.shows("stopped"));
    let script = include_str!("../../../../assets/scripts/leaf-locks.rhai");
    let role = crate::engine::config::Role::Strategy;
    let scripted = crate::app::learn::marking::tests::with_script(Options::default(), role, script);
    driver.app.session.switch(crate::engine::server::Switch::of_role(role, &scripted));
    driver.until("the script's study", |driver| driver.shows("under mine.rhai") && !driver.shows("Working"));
    assert!(!driver.shows("stopped"));
    driver.click("This computer");
    assert!(!driver.shows("SIMULATED") && shown(&driver) == (2, hashes[2]));
}

#[test]
fn slow_motion_runs_a_frame_when_the_one_on_the_screen_has_no_record() {
    let mut driver = simulated_crowd();
    driver.app.session.switch(crate::engine::server::Switch::Threads(4));
    driver.settle();
    driver.key(Chord::Key(KeyCode::F3));
    driver.until("slow motion", |driver| slow_motion::instant(&driver.app).is_some());
}
