use super::*;
use crate::app::ui::driver::Driver;
use crate::engine::config::Options;

/// A paused window in which player 0 is being played, alone but for some apples.
fn playing() -> Driver {
    let mut driver =
        Driver::new(Options { players: Some(1), map: "empty".into(), audit: true, ..Driver::options() });
    driver.key(Chord::Key(KeyCode::F2));
    driver.until("the takeover", |driver| driver.shows("Stop playing"));
    driver.key(Chord::Key(KeyCode::Space));
    driver
}

fn player(driver: &Driver) -> PlayerView {
    driver.app.shown().players[0]
}

fn act(driver: &mut Driver, chord: Chord) {
    driver.key(chord);
    driver.step(1);
}

#[test]
fn the_keys_steer_a_player_and_leave_the_switches_alone() {
    let mut driver = playing();
    let (from, sync) = (player(&driver).at, driver.app.session.options().sync.clone());
    driver.step(3);
    [Chord::Sign('s'), Chord::Key(KeyCode::Right), Chord::Sign('s')]
        .into_iter()
        .for_each(|it| act(&mut driver, it));
    assert_eq!(
        (player(&driver).at, &driver.app.session.options().sync),
        (Point::new(from.x + 4, from.y + 8), &sync)
    );

    act(&mut driver, Chord::Sign('g'));
    assert!(driver.shows("Guards 10") && driver.shows("Guard"), "{:?}", driver.texts());
    act(&mut driver, Chord::Key(KeyCode::Escape));
    let snapshot = driver.app.shown();
    assert_eq!((&snapshot.people, snapshot.audit.as_ref().unwrap().frames_failed), (&Default::default(), 0));
    assert!(!driver.shows("Stop playing"));
}

#[test]
fn the_autopilot_flies_to_a_place_or_says_why_not() {
    let mut driver = playing();
    fly_to(&driver.app, Spot::new(300.0, 700.0));
    driver.key(Chord::Key(KeyCode::Space));
    driver.app.session.send(Command::Speed(Speed::FlatOut));
    driver.until("the arrival", |driver| player(driver).at.steps_to(Point::new(300, 700)) <= 8);
    fly_to(&driver.app, Spot::new(-5.0, 0.0));
    driver.until("the refusal", |driver| driver.shows("that place is off the map"));
}

#[test]
fn the_autopilot_flies_home_to_a_guard() {
    let mut driver = playing();
    let home = crate::engine::world::Square::at(player(&driver).at).area();
    let run = |driver: &mut Driver| {
        driver.key(Chord::Sign('h'));
        driver.app.session.send(Command::Pause(false));
    };
    run(&mut driver);
    driver.until("the refusal", |driver| driver.shows("you have no guard"));
    driver.key(Chord::Key(KeyCode::Space));
    act(&mut driver, Chord::Sign('g'));
    (0..10).for_each(|_| act(&mut driver, Chord::Sign('s')));
    assert!(!home.contains(player(&driver).at));
    run(&mut driver);
    driver.until("the arrival", |driver| home.contains(player(driver).at));
}

#[test]
fn a_scene_in_view_has_the_keys_and_not_the_player() {
    let mut driver = playing();
    let from = player(&driver).at;
    crate::app::ui::scene::open_file(&mut driver.app, "pile".as_ref()).unwrap();
    for chord in [Chord::Sign('s'), Chord::Key(KeyCode::Escape), Chord::Key(KeyCode::F10)] {
        driver.key(chord);
    }
    driver.step(1);
    assert!(driver.app.playing.is_some() && player(&driver).at == from);
}

#[test]
fn a_restart_ends_the_play() {
    let mut driver = playing();
    act(&mut driver, Chord::Key(KeyCode::R));
    driver.until("the notice", |driver| driver.shows("Your player has left the world"));
    assert!(driver.app.playing.is_none());
}
