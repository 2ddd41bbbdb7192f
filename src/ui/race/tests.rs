//! A race, driven by pointer and keys on a real server.

use crate::config::Options;
use crate::server::Command;
use crate::ui::driver::Driver;
use crate::ui::keys::{Chord, KeyCode};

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
