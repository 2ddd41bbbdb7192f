use super::*;
use crate::app::ui::driver::Driver;

fn with_template() -> Driver {
    let mut driver = Driver::new(Driver::options());
    driver.click(SCRIPT);
    driver.click("Lock every leaf that the action could reach");
    driver
}

fn retype(driver: &mut Driver, old: &str, new: &str) {
    let text = &mut driver.app.editor.buffers[0].text;
    assert!(text.contains(old));
    *text = text.replace(old, new);
    driver.key(Chord::Command(KeyCode::S));
}

fn running(driver: &Driver) -> String {
    driver.app.shown().options.scripts.sync.as_ref().map(|script| script.text.clone()).unwrap_or_default()
}

#[test]
fn a_mistake_is_shown_at_its_line_and_the_world_goes_on_once_it_is_mended() {
    let mut driver = with_template();
    retype(&mut driver, "perform();", "perform(;");
    assert!(
        driver.shows("Line 6: ") && running(&driver).contains("perform();") && !driver.app.files.is_open()
    );
    retype(&mut driver, "perform(;", "perform(); action.perform();");
    let before = (driver.app.shown().frame, driver.app.shown().world_hash);
    driver.step(1);
    assert!(driver.shows("Line 6: ") && driver.shows("Edit the script") && !driver.shows("Restart"));
    assert_eq!((driver.app.shown().frame, driver.app.shown().world_hash), before);
    retype(&mut driver, " action.perform();\n", "\n");
    driver.until("more frames", |driver| driver.app.shown().frame > before.0);
    assert!(!driver.shows("Line 6: "));
}

#[test]
fn another_editor_s_save_takes_effect_and_what_was_typed_here_is_kept() {
    let mut driver = with_template();
    driver.click("Save as…");
    let path = driver.choose_file("mine.rhai");
    driver.app.editor.buffers[0].text += "// typed here";
    std::fs::write(&path, running(&driver) + "// typed there").unwrap();
    driver.until("the new text", |driver| running(driver).ends_with("// typed there"));
    let kept = std::fs::read_dir(driver.file("unsaved-scripts")).unwrap().next().unwrap().unwrap();
    assert!(std::fs::read_to_string(kept.path()).unwrap().ends_with("// typed here"));
}

#[test]
fn a_bug_that_is_found_opens_in_the_stepper_with_the_script() {
    let mut driver = with_template();
    retype(&mut driver, "action.leaves()", "[action.home()]");
    driver.click("Find a bug");
    driver.until("the stepper", |driver| driver.shows("Audit failed: no"));
    assert!(driver.shows("breaks it") && driver.find("    let leaves = [action.home()];").x > 0.0);
}
