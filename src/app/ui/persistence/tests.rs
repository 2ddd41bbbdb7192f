use super::*;
use crate::app::ui::driver::Driver;
use crate::engine::config::{CheckpointAlgorithm, Options};
use crate::engine::server::Switch;

fn save_as(driver: &mut Driver, name: &str) -> PathBuf {
    driver.click("File");
    driver.click("Save world…");
    driver.choose_file(name)
}

fn frame_and_hash(driver: &Driver) -> (u64, u64) {
    (driver.app.shown().frame, driver.app.shown().world_hash)
}

#[test]
fn a_world_saved_from_the_menu_opens_in_another_window_as_it_was_closed() {
    let mut first = Driver::new(Options { seed: 4, map: "bridge".into(), ..Driver::options() });
    let folder = save_as(&mut first, "my.world");
    first.step(3);
    let mut second = Driver::new(Driver::options());
    let open = |driver: &mut Driver| {
        driver.click("File");
        driver.click("Open world…");
        driver.enter(folder.to_str().unwrap());
    };
    open(&mut second);
    second.until("the refusal", |driver| driver.shows("in use"));
    closed(&mut first.app).unwrap();

    open(&mut second);
    assert_eq!(frame_and_hash(&second), frame_and_hash(&first));
    assert_eq!((second.app.session.options().seed, second.app.session.map()), (4, first.app.session.map()));
    second.step(1);
    open(&mut second);
    assert_eq!((second.app.shown().frame, status(&second.app).is_some()), (4, true));
}

#[test]
fn saving_over_a_world_is_refused_in_the_dialog() {
    let mut driver = Driver::new(Driver::options());
    save_as(&mut driver, "world");
    driver.click("File");
    driver.click("Stop saving");
    driver.until("the news", |driver| driver.shows("Saving has stopped"));
    save_as(&mut driver, "world");
    assert!(driver.app.files.is_open() && driver.shows("never overwritten"));
}

#[test]
fn the_panel_shows_dirty_records_and_a_crash_comes_back_from_the_disk() {
    let mut driver = Driver::new(Driver::options());
    driver.click(PERSISTENCE);
    driver.click("Save world…");
    driver.choose_file("world");
    driver.app.session.switch(Switch::Checkpoint(CheckpointAlgorithm::DirtyBlocks));
    driver.step(2);
    let dirty = status(&driver.app).unwrap().dirty.iter().filter(|&&is_dirty| is_dirty).count();
    assert!((250..400).contains(&dirty) && driver.shows(&format!("{dirty} of 400")), "{dirty}");
    driver.until("the log", |driver| driver.shows("Saved to frame 2"));
    let before = frame_and_hash(&driver);
    driver.click("Crash now");
    driver.until("the news", |driver| driver.shows("came back at frame 2"));
    assert!(driver.shows("2 more from the log") && driver.shows("Saved to frame 2"));
    assert_eq!(frame_and_hash(&driver), before);
    assert_eq!(driver.app.session.options().checkpoint, CheckpointAlgorithm::DirtyBlocks);
}

#[test]
fn the_exercise_steps_points_out_the_flaw_and_compares() {
    let mut driver = Driver::new(Driver::options());
    driver.key(Chord::Shift(KeyCode::F4));
    driver.click("Next event");
    assert!(driver.shows("t6 of 36") && driver.shows("O1 becomes o1'"), "{:?}", driver.texts());
    driver.click("naive");
    driver.click("copy-on-update-sheet");
    driver.click("End");
    assert!(driver.shows("t42 of 42") && driver.shows("A state that never existed"));
    driver.app.persistence.exercise.set_text("t1 O1\nt2 O99".into());
    driver.settle();
    assert!(driver.shows("Line 2: an object"));
    driver.app.persistence.exercise.set_text("every 2\nt1 O12".into());
    driver.settle();
    assert!(driver.shows("t4 of 4"));
    driver.click("Compare");
    driver.until("the measurements", |driver| driver.shows("Measure again") && driver.shows("3.00 ×"));
    driver.click("Close");
    assert!(!driver.shows("The checkpoint exercise"));
}
