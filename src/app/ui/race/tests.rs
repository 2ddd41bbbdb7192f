//! A race, driven by pointer and keys on a real server.

use crate::app::live::Command;
use crate::app::ui::driver::Driver;
use crate::app::ui::keys::{Chord, KeyCode};
use crate::engine::config::{Options, Scheduler};
use crate::engine::server::Switch;

fn rival(driver: &Driver) -> Options {
    driver.app.session.view().race.as_ref().unwrap().rival.options.clone()
}

#[test]
fn both_sides_start_from_one_world_and_the_ratio_comes_with_its_spread() {
    let mut driver = Driver::new(Options { threads: 1, balancer: "round-robin".into(), ..Driver::options() });
    driver.step(3);
    driver.click(super::RACE);
    assert!(driver.shows("Race stm against locks"));
    driver.click("Start the race");
    driver.until("a dozen turns", |driver| {
        driver.app.session.view().race.as_ref().is_some_and(|race| race.ratios.len() > 12)
    });
    driver.key(Chord::Key(KeyCode::Space));

    // On one thread the two strategies agree, so equal hashes show that they began alike and kept step.
    let view = driver.app.session.view();
    assert_eq!(view.race.as_ref().unwrap().rival.world_hash, view.snapshot.world_hash);
    assert!(
        driver.shows("× as fast") && driver.shows("The middle half of") && driver.shows("locks is faster")
    );
    assert_eq!(driver.app.canvas.panes().len(), 2);

    driver.click("End the race");
    assert_eq!((driver.app.canvas.panes().len(), driver.app.session.options().sync.as_str()), (1, "stm"));
}

#[test]
fn the_rivals_settings_reach_the_rival_alone_and_outlast_the_race() {
    let mut driver = Driver::new(Driver::options());
    driver.key(Chord::Shift(KeyCode::F8));
    driver.app.session.send(Command::Pause(true));
    driver.settle();
    driver.click("locality");
    driver.click("spread");
    assert_eq!(
        [rival(&driver).balancer.as_str(), &driver.app.session.options().balancer],
        ["spread", "locality"]
    );
    assert!(driver.shows("locks (spread)") && driver.shows("stm (locality)"));

    driver.key(Chord::Shift(KeyCode::F8));
    driver.key(Chord::Shift(KeyCode::F8));
    assert_eq!(rival(&driver).balancer, "spread");
}

#[test]
fn schedulers_race_over_whole_frames() {
    let mut driver = Driver::new(Driver::options());
    driver.click(super::RACE);
    super::choose(&mut driver.app, Switch::Sync("stm".into()));
    super::choose(&mut driver.app, Switch::Scheduler(Scheduler::Dataflow));
    driver.click("Start the race");
    driver.until("a result", |driver| driver.shows("ran its frames"));
    assert!(driver.shows("stm (dataflow)") && driver.shows("s a frame") && !driver.shows("s an action"));
}

#[test]
fn a_frame_that_is_held_stays_on_its_own_side() {
    let mut driver = Driver::new(Driver::options());
    driver.key(Chord::Shift(KeyCode::F8));
    driver.key(Chord::Key(KeyCode::Space));
    for side in [1, 0] {
        driver.app.hold(driver.app.canvas.drawn()[side].clone());
        driver.settle();
        let drawn: Vec<_> = driver.app.canvas.drawn().iter().map(|side| side.options.sync.as_str()).collect();
        assert_eq!((&*driver.app.shown().options.sync, &*drawn), (drawn[side], &["stm", "locks"][..]));
    }
}
