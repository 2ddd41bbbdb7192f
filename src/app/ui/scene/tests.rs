use super::*;
use crate::app::ui::driver::Driver;
use crate::app::ui::keys::{Chord, KeyCode};
use crate::services::picture::Spot;
use crate::services::scene::Value;

const SCENE: &str = r#"<scene format="1" name="Lamp">
    <variable name="camera_size" type="vector" value="10, 10"/>
    <entity name="lamp">
      <variable name="watts" type="int" value="40"/>
      <variable name="shape" type="text" value="circle"/>
      <variable name="position" type="vector" value="2, 3"/>
      <variable name="volts" type="float" value="229.87654"/>
      <aspect kind="graphics"/>
      <script file="lamp.rhai"/>
    </entity>
  </scene>"#;
const SCRIPT: &str =
    "fn on_start() { watch(\"watts\") }\nfn on_set(entity, name, watts) { print(`${120 / watts} ohms`) }";

fn opened(driver: &Driver) -> &Open {
    driver.app.scenes.open.as_ref().unwrap()
}

fn wait_for(driver: &mut Driver, text: &str) {
    driver.until(text, |driver| driver.shows(text) && opened(driver).is_caught_up());
    driver.settle();
}

fn built_in(name: &str) -> Driver {
    let mut driver = Driver::new(Driver::options());
    driver.click("Scene");
    driver.click(name);
    driver.until("the first steps", |driver| opened(driver).view.listing.step > 3);
    driver
}

fn lamp() -> Driver {
    let mut driver = Driver::new(Driver::options());
    std::fs::write(driver.file("lamp.xml"), SCENE).unwrap();
    std::fs::write(driver.file("lamp.rhai"), SCRIPT).unwrap();
    driver.key(Chord::CommandShift(KeyCode::O));
    driver.choose_file("lamp.xml");
    driver.until("the lamp", |driver| opened(driver).view.step > 3);
    driver.drag(&[opened(&driver).stage.on_screen(Spot::new(2.0, 3.0))]);
    wait_for(&mut driver, "watts");
    driver
}

fn variable(driver: &Driver, name: &str) -> Value {
    let variables = &opened(driver).view.listing.selected.as_ref().unwrap().variables;
    variables.iter().find(|variable| variable.0 == name).unwrap().1.clone()
}

fn retype(driver: &mut Driver, old: &str, new: &str) {
    driver.click(old);
    driver.enter(new);
}

#[test]
fn the_keys_pause_step_and_restart_the_scene_in_view_and_leave_the_world_alone() {
    let mut driver = built_in("Pile");
    let world = driver.app.shown().clone();
    driver.key(Chord::Key(KeyCode::Space));
    driver.key(Chord::Key(KeyCode::R));
    driver.key(Chord::Key(KeyCode::S));
    driver.step(4);
    wait_for(&mut driver, "Step 4");
    assert_eq!((driver.app.shown().frame, &driver.app.shown().options), (world.frame, &world.options));
    driver.click("SimQ");
    wait_for(&mut driver, "Coalesced");
    driver.key(Chord::Key(KeyCode::F10));
    driver.step(1);
    assert_eq!((driver.app.shown().frame, opened(&driver).view.step), (world.frame + 1, 0));
    driver.click("Close");
    assert!(driver.app.scenes.open.is_none());
}

#[test]
fn an_edited_variable_reaches_the_script_whose_error_shows_until_a_save_mends_it() {
    let mut driver = lamp();
    retype(&mut driver, "40", "60");
    wait_for(&mut driver, "2 ohms");
    retype(&mut driver, "60", "0");
    wait_for(&mut driver, "Script of lamp stopped");
    assert!(driver.shows("lamp.rhai, line 2: Division by zero"));

    std::fs::write(driver.file("lamp.rhai"), "\n\nfn on_start( {}").unwrap();
    wait_for(&mut driver, "The old version runs");
    std::fs::write(driver.file("lamp.rhai"), r#"fn on_start() { print("mended") }"#).unwrap();
    wait_for(&mut driver, "mended");
    driver.until("the errors go", |driver| !driver.shows("lamp stopped") && !driver.shows("old version"));
}

#[test]
fn text_is_set_when_it_is_entered_and_not_while_it_is_typed() {
    let mut driver = lamp();
    driver.drag(&[driver.find("circle") + egui::vec2(60.0, 0.0)]);
    let sent = opened(&driver).worker.orders_sent;
    driver.show(vec![egui::Event::Text("t".into())], Default::default());
    driver.settle();
    assert_eq!(opened(&driver).worker.orders_sent, sent);
    driver.enter("s");
    driver.until("the new text", |driver| variable(driver, "shape") == Value::text("circlets"));
}

#[test]
fn a_file_that_is_no_scene_leaves_the_open_one_running_and_its_picture_can_be_exported() {
    let mut driver = lamp();
    std::fs::write(driver.file("bad.xml"), "<scene format=\"1\">\n<entty/></scene>").unwrap();
    driver.key(Chord::CommandShift(KeyCode::O));
    driver.choose_file("bad.xml");
    assert!(driver.shows("bad.xml, line 2"));
    driver.click("Cancel");
    driver.key(Chord::Command(KeyCode::E));
    let path = driver.choose_file("lamp.svg");
    driver.app.exports.finish().unwrap();
    let picture = std::fs::read_to_string(path).unwrap();
    assert!(picture.contains("<circle") && picture.contains(">Lamp<"));
}

#[test]
fn the_director_steers_the_windows_world_and_leaves_nothing_to_save() {
    let mut driver = built_in("Director");
    assert!(!driver.app.scenes.is_in_view() && driver.shows("patience"));
    driver.until("its quest", |driver| driver.app.shown().map.quests.len() == 1);
    driver.app.request_close();
    assert!(driver.app.closing);
}

#[test]
fn a_number_that_is_clicked_and_left_keeps_its_digits() {
    let mut driver = lamp();
    driver.click("229.9");
    driver.click("watts");
    wait_for(&mut driver, "229.9");
    assert_eq!(variable(&driver, "volts"), Value::Float(229.87654));
}

#[test]
fn every_stopped_aspect_starts_again_however_many_there_are() {
    let mut driver = Driver::new(Driver::options());
    let fuses = r#"<entity name="fuse"><script file="fuse.rhai"/></entity>"#.repeat(50);
    let scene = format!(r#"<scene format="1" name="Fuses">{fuses}</scene>"#);
    std::fs::write(driver.file("fuses.xml"), scene).unwrap();
    std::fs::write(driver.file("fuse.rhai"), r#"fn on_start() { throw "blown" }"#).unwrap();
    let path = driver.file("fuses.xml");
    open_file(&mut driver.app, &path).unwrap();
    wait_for(&mut driver, "50 aspects stopped");
    driver.click("Start again");
    driver.until("each to fail twice", |driver| opened(driver).output.len() >= 100);
}

#[test]
fn an_animation_runs_the_scene_in_view_and_not_the_world() {
    let mut driver = lamp();
    driver.key(Chord::Key(KeyCode::Space));
    driver.key(Chord::Command(KeyCode::G));
    driver.choose_file("lamp.gif");
    assert!(driver.app.scenes.is_running() && driver.app.session.paused());
}

#[test]
fn a_world_that_is_opened_takes_the_place_of_the_scene() {
    let mut driver = lamp();
    crate::app::ui::learn::begin(
        &mut driver.app,
        crate::app::learn::lesson::BUILT_IN.lessons[1].clone().into(),
    );
    driver.until("the lesson", |driver| driver.shows("Try this"));
    assert!(driver.app.scenes.is_running());
}
