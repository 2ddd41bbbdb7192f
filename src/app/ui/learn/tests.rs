//! Lessons and the stepper, from the click to the server and back.

use super::*;
use crate::app::learn::lesson::BUILT_IN;
use crate::app::learn::stepper::strategies;
use crate::app::ui::driver::Driver;
use crate::engine::server::Switch;

fn on_learn_tab() -> Driver {
    let mut driver = Driver::new(Driver::options());
    driver.size.y = 1000.0;
    driver.click(LEARN);
    driver
}

fn press(driver: &mut Driver, code: KeyCode, times: usize) {
    (0..times).for_each(|_| driver.key(Chord::Key(code)));
}

fn lesson(index: usize) -> Course {
    BUILT_IN.lessons[index].clone().into()
}

fn with_stored_lesson() -> Driver {
    let mut driver = Driver::new(Driver::options());
    driver.size.y = 1100.0;
    begin_file(&mut driver.app, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/lesson-3.toml"))
        .unwrap();
    driver.settle();
    driver
}

#[test]
fn a_click_opens_the_course_and_each_step_leads_to_the_next() {
    let mut driver = on_learn_tab();
    driver.click(&format!("1. {}", BUILT_IN.lessons[0].title));
    for place in Place::all(&BUILT_IN) {
        let (snapshot, step) = (driver.app.shown().clone(), place.step());
        assert_eq!((&snapshot.options.sync, &snapshot.map), (&step.options.sync, &step.map));
        assert!(
            driver.app.settings.overlays == step.overlays
                && driver.shows(&place.lesson().title)
                && snapshot.options.simulate.is_on()
        );
        driver.click(
            place.neighbour(true).map_or("Close", |next| if next.step == 0 { "Next lesson" } else { "Next" }),
        );
    }
    assert!(!driver.shows("Try this"));
}

#[test]
fn answers_are_shown_only_afterwards_and_are_kept_and_handed_in() {
    let mut driver = with_stored_lesson();
    assert!(driver.app.session.paused() && !driver.shows("It came later"));
    driver.click("Both");
    driver.click("The second");
    assert!(driver.shows("It came later") && driver.shows("No. The answer is"));
    driver.click("Next");
    assert!(!driver.shows("Waits: ") || !driver.shows("→"));
    driver.click("Higher");
    driver.until("the outcome", |driver| driver.shows("Watch it"));
    driver.click("Next");
    driver.click("Check");
    driver.until("the check", |driver| driver.shows("Show the bug"));
    driver.click("Templates");
    assert!(!driver.shows("Lock every leaf"), "a template would give the answer away");
    std::fs::write(driver.file("mine.rhai"), include_str!("../../../../assets/scripts/leaf-locks.rhai"))
        .unwrap();
    driver.click("Open…");
    driver.choose_file("mine.rhai");
    driver.click("Check");
    driver.until("the check", |driver| driver.shows("Goal met"));
    driver.app.session.switch(Switch::Sync("none".into()));
    driver.settle();

    driver.app.learn.progress = Default::default();
    driver.click("Hand in");
    driver.click("Your name");
    driver.enter("Student 1");
    driver.click("Export the hand-in…");
    let hand_in = crate::app::learn::marking::HandIn::read(&driver.choose_file("mine.json")).unwrap();
    assert_eq!(
        Vec::from_iter(hand_in.answers.iter().map(|it| (it.choice, it.is_done))),
        [(Some(1), true), (Some(3), true), (None, true)]
    );
    assert!(
        hand_in.name == "Student 1"
            && hand_in.answers[2].scripts.sync.as_ref().unwrap().text.contains("unlock(leaf)")
    );
}

#[test]
fn four_threads_are_stepped_in_a_scene_placed_by_hand_and_exported_with_their_text() {
    let mut driver = on_learn_tab();
    driver.size.y = 1100.0;
    driver.key(Chord::Shift(KeyCode::F1));
    for button in ["Place the players", "Add a player", "Add a player"] {
        driver.click(button);
    }
    press(&mut driver, KeyCode::Down, 1);
    assert!(driver.shows("Thread 3   ↓") && driver.shows("Read: box"));
    press(&mut driver, KeyCode::Space, 30);
    driver.key(Chord::Command(KeyCode::E));
    let path = driver.choose_file("steps.svg");
    driver.app.exports.finish().unwrap();
    let svg = std::fs::read_to_string(path).unwrap();
    roxmltree::Document::parse(&svg).unwrap();
    assert!(
        ["Audit ", "Look ahead", "write to the world", "Player 3"].iter().all(|text| svg.contains(text))
            && !svg.contains("Close")
    );
}

#[test]
fn runs_stop_at_the_lessons_frame_and_their_worlds_are_compared() {
    let mut driver = Driver::new(Driver::options());
    let options = crate::engine::config::Options { sync: "regions".into(), ..Driver::options() };
    let steps = vec![Step::of_world(options, driver.app.session.map().clone())];
    begin(
        &mut driver.app,
        Lesson { title: "Twice".into(), speed: Some(60), stop_at: Some(12), steps }.into(),
    );
    let ended = |driver: &Driver| driver.app.learn.open.as_ref().unwrap().runs.ended.clone();
    driver.until("the first run", |driver| ended(driver).len() == 1);
    driver.app.session.switch(Switch::Threads(3));
    driver.settle();
    driver.click("Run again");
    driver.until("the second run", |driver| ended(driver).len() == 2);
    let hash = driver.app.shown().world_hash;
    assert_eq!(ended(&driver), [("regions, 2 threads".into(), hash), ("regions, 3 threads".into(), hash)]);
    assert_eq!(driver.app.shown().frame, 12);

    // A whole run between two pictures.
    driver.app.session.change(Change::Restart);
    while !driver.app.session.caught_up() || driver.app.shown().frame < 12 {
        std::thread::yield_now();
        driver.app.poll();
    }
    driver.settle();
    assert_eq!(ended(&driver).len(), 3);
    driver.click("Close");
    driver.until("the world goes on", |driver| driver.app.shown().frame > 12);
}

#[test]
fn the_world_is_saved_as_a_lesson_and_opened_again() {
    let mut driver = on_learn_tab();
    driver.app.session.switch(Switch::Sync("precise".into()));
    driver.size.y = 1100.0;
    driver.click("Write a lesson");
    driver.enter("Week 3: crowds");
    driver.click("Add a step");
    driver.app.session.switch(Switch::Sync("locks".into()));
    driver.click("Save…");
    let saved = Lesson::read(&driver.choose_file("week-3.toml")).unwrap();
    assert_eq!(
        Vec::from_iter(saved.steps.iter().map(|step| step.options.sync.as_str())),
        ["precise", "locks"]
    );
    driver.click(LEARN);
    driver.click("Order a course…");
    driver.click("The course's title");
    driver.enter("Term");
    driver.click("Add a lesson's file…");
    driver.choose_file("week-3.toml");
    driver.click("Save the course…");
    assert_eq!(Course::read(&driver.choose_file("term.toml")).unwrap().lessons, [saved]);

    std::fs::write(driver.file("broken.toml"), "format = 1\ntitle = 'x'\nspeed = 'fast'").unwrap();
    driver.click("Open a lesson…");
    driver.choose_file("broken.toml");
    assert!(driver.shows("broken.toml, line 3") && driver.app.shown().options.sync == "locks");
    driver.click("Cancel");
    driver.click("Open a lesson…");
    driver.choose_file("week-3.toml");
    let options = &driver.app.shown().options;
    assert!(driver.shows("Week 3: crowds") && options.sync == "precise" && options.players == Some(300));
}

#[test]
fn buttons_and_keys_step_either_thread_into_a_deadlock_and_out_of_it() {
    let mut driver = on_learn_tab();
    driver.click("Deadlock");
    driver.click("Thread 0   ←");
    press(&mut driver, KeyCode::Right, 2);
    assert!(driver.shows("Thread 0 holds") && driver.shows("Thread 1 waits") && !driver.shows("Stuck"));
    press(&mut driver, KeyCode::Left, 1);
    assert!(driver.shows("Stuck") && driver.shows("none will ever go on"));
    driver.click("Back");
    assert!(!driver.shows("Stuck") && driver.shows("Try again: lock leaf 0"));
    driver.click("Lock ordering");
    driver.click("Play");
    driver.until("the verdict", |driver| driver.shows("Audit passed"));
    assert!(driver.shows("Thread 1 waited. False sharing"));
}

#[test]
fn every_preset_plays_to_a_verdict_under_every_strategy() {
    let mut driver = on_learn_tab();
    driver.key(Chord::Shift(KeyCode::F1));
    let mut failures = Vec::new();
    for (key, preset) in ('1'..).zip(PRESETS) {
        driver.key(Chord::Sign(key));
        for _ in strategies() {
            while !["Audit passed: the", "Audit failed: no", "Stuck"]
                .iter()
                .any(|verdict| driver.shows(verdict))
            {
                press(&mut driver, KeyCode::Space, 1);
            }
            let sync = driver.app.learn.stepping.as_ref().unwrap().stepper.strategy().name;
            failures.extend((!driver.shows("Audit passed: the")).then_some((preset.name, sync)));
            press(&mut driver, KeyCode::S, 1);
        }
    }
    assert_eq!(
        failures,
        [("lost-update", "none"), ("write-skew", "none"), ("phantom", "none"), ("deadlock", "locks")]
    );
}

#[test]
fn the_world_waits_behind_the_stepper_and_its_keys_do_not_reach_it() {
    let mut driver = on_learn_tab();
    press(&mut driver, KeyCode::Space, 1);
    driver.click("Phantom");
    for code in [KeyCode::Space, KeyCode::S] {
        press(&mut driver, code, 1);
    }
    assert!(driver.app.session.paused() && driver.app.session.options().sync == "stm");
    press(&mut driver, KeyCode::Escape, 1);
    assert!(driver.app.learn.stepping.is_none() && !driver.app.session.paused());
}

#[test]
fn saving_a_lessons_map_never_replaces_the_lesson_and_an_unsaved_map_is_asked_about() {
    let mut driver = on_learn_tab();
    let text = include_str!("../../../../tests/data/lesson-1.toml");
    std::fs::write(driver.file("rooms.toml"), text).unwrap();
    driver.key(Chord::Command(KeyCode::O));
    let path = driver.choose_file("rooms.toml");
    assert!(driver.shows("Everyone must pass one door"));
    driver.key(Chord::Command(KeyCode::S));
    assert!(driver.app.files.is_open());
    driver.click("Cancel");
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);

    let mut painted = crate::engine::world::Map::clone(driver.app.session.map());
    painted.walls.set(crate::engine::world::Cell::new(1, 1), true);
    driver.app.session.change(Change::SetMap(painted.into()));
    driver.settle();
    driver.click("Reset");
    assert!(driver.shows("Save the changes?"));
}

#[test]
fn a_lesson_is_put_away_when_another_world_is_opened() {
    let mut driver = Driver::new(Driver::options());
    begin(&mut driver.app, lesson(1));
    press(&mut driver, KeyCode::R, 1);
    assert!(driver.shows("Try this"));
    driver
        .app
        .session
        .change(Change::Open(Driver::options().into(), BUILT_IN.lessons[2].steps[0].map.clone()));
    driver.settle();
    assert!(!driver.shows("Try this"));
}

#[test]
fn a_lesson_ends_a_race() {
    let mut driver = Driver::new(Driver::options());
    driver.key(Chord::Shift(KeyCode::F8));
    driver.until("the race", |driver| driver.app.session.view().race.is_some());
    begin(&mut driver.app, lesson(1));
    driver.settle();
    assert!(driver.shows("Try this") && driver.app.session.view().race.is_none());
}

#[test]
fn every_panel_and_dialog_bears_a_tiny_window() {
    let mut driver = Driver::new(Driver::options());
    begin(&mut driver.app, lesson(0));
    driver.key(Chord::Shift(KeyCode::F1));
    for (width, height) in [(640.0, 360.0), (200.0, 120.0), (1.0, 1.0), (3840.0, 2160.0)] {
        driver.size = egui::vec2(width, height);
        press(&mut driver, KeyCode::Space, 4);
    }
    assert!(driver.shows("Audit failed: no"));
}

#[test]
fn the_ring_lesson_measures_real_threads_while_the_world_waits() {
    let mut driver = on_learn_tab();
    driver.key(Chord::Key(KeyCode::Space));
    driver.size.y = 1000.0;
    driver.settle();
    driver.click(ring::TITLE);
    let untried = |driver: &Driver| driver.texts().iter().filter(|text| **text == "not tried").count();
    let sizes = crate::app::learn::lesson::ring::sizes().count();
    driver.until("a burst", |driver| untried(driver) == sizes - 1);
    assert!(driver.app.session.paused());
    driver.drag(&[driver.find("Ring size") + egui::vec2(480.0, 0.0)]);
    driver.until("another size", |driver| untried(driver) == sizes - 2);
    driver.click("Close");
    assert!(!driver.app.session.paused());
}

#[test]
fn no_click_of_a_teachers_loses_what_was_typed() {
    let mut driver = with_stored_lesson();
    let whole = driver.app.learn.open.as_ref().unwrap().place.lesson().clone();
    author::open(&mut driver.app);
    driver.settle();
    for click in ["Goal", "Question", "Remove", "Put back"] {
        driver.click(click);
    }
    assert_eq!(driver.app.learn.draft.step().unwrap().task, whole.steps[0].task);
    driver.click("Goal");
    assert!(driver.shows("Step 1: "));
    driver.click("Question");
    driver.click("Discard");
    let mut kept = std::fs::read_dir(driver.app.folders.data.join("unsaved-lessons")).unwrap();
    let kept = Lesson::read(&kept.next().unwrap().unwrap().path()).unwrap();
    let tasks = |lesson: Lesson| Vec::from_iter(lesson.steps.into_iter().map(|step| step.task));
    assert_eq!(tasks(kept), tasks(whole));
}

#[test]
fn a_students_copy_holds_no_answer_and_no_reason() {
    for task in
        BUILT_IN.lessons.iter().flat_map(|it| it.clone().without_answers().steps).filter_map(|step| step.task)
    {
        match task {
            Task::Question(it) => assert!(it.answer.is_none() && it.why.is_empty()),
            Task::Prediction(it) => assert!(it.why.is_empty()),
            Task::Goal(_) => {}
        }
    }
}
