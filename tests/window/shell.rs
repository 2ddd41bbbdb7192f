//! Opening, input, screenshots and closing.

use crate::harness::{ON_MAP, Window, eventually};
use image::RgbImage;
use std::process::Command;

const SMALL: [&str; 4] = ["--players", "300", "--threads", "2"];
const DARK_WALL: [u8; 3] = [0x3a, 0x44, 0x55];
const LIGHT_PANEL: [u8; 3] = [0xf8, 0xf9, 0xfb];

/// One column of a stats file.
fn column(file: &[u8], name: &str) -> Vec<String> {
    let mut table = csv::Reader::from_reader(file);
    let index = table.headers().unwrap().iter().position(|header| header == name).unwrap();
    table.records().map(|row| row.unwrap()[index].to_owned()).collect()
}

fn count(image: &RgbImage, colour: [u8; 3]) -> usize {
    image.pixels().filter(|pixel| pixel.0 == colour).count()
}

#[test]
fn with_a_last_frame_it_closes_by_itself_and_leaves_its_stats_and_an_upright_screenshot() {
    let window = Window::display();
    let status =
        window.command(&["--frames", "12", "--stats", "s.csv", "--screenshot", "w.png"]).status().unwrap();
    assert!(status.success());
    assert_eq!(
        column(&window.read("s.csv"), "frame"),
        (1..=12).map(|frame| frame.to_string()).collect::<Vec<_>>()
    );
    let image = image::load_from_memory(&window.read("w.png")).unwrap();
    assert!(image.to_rgba8().pixels().all(|pixel| pixel.0[3] == u8::MAX));
    let walls = |top, height| count(&image.crop_imm(0, top, 900, height).to_rgb8(), DARK_WALL);
    assert!(walls(560, 60) > 500 && walls(40, 40) < 50, "the map is not below the bars");
}

#[test]
fn keys_pause_restart_step_and_switch_the_real_server() {
    let mut window = Window::open(&SMALL);
    window.keys("space r period period b period");
    window.still();
    window.choose_file("ctrl+shift+e", "steps.csv");
    let balancers = column(&window.read("steps.csv"), "balancer");
    assert_eq!((&balancers[..2], balancers.len()), (&["locality".to_owned(), "locality".to_owned()][..], 3));
    assert_ne!(balancers[2], "locality");
    window.keys("ctrl+q");
    assert_eq!(window.ended(), Some(0));
}

#[test]
fn the_wheel_zooms_a_drag_pans_and_a_key_fits_the_map_again() {
    let window = Window::open(&SMALL);
    let map = |screen: RgbImage| image::imageops::crop_imm(&screen, 200, 100, 560, 500).to_image();
    window.keys("space");
    let fitted = map(window.still());
    window.xdotool(&["click", "--repeat", "6", "--delay", "1", "4"]);
    let zoomed = map(window.still());
    assert!(zoomed != fitted);
    window.drag(&[ON_MAP, (ON_MAP.0 + 50, ON_MAP.1)]);
    let panned = map(window.still());
    let walls = |image: &RgbImage, left| {
        (0..400 * 500).map(|at| image.get_pixel(left + at % 400, at / 400).0 == DARK_WALL).collect::<Vec<_>>()
    };
    let misses =
        walls(&zoomed, 0).iter().zip(walls(&panned, 50)).filter(|(before, after)| **before != *after).count();
    assert!(panned != zoomed && misses < 500, "{misses} pixels of wall did not move with the drag");
    window.point(ON_MAP);
    window.keys("0");
    assert!(map(window.still()) == fitted);
}

#[test]
fn the_theme_is_remembered() {
    let mut window = Window::open(&SMALL);
    window.keys("ctrl+t");
    eventually("the panel is light", || window.pixel(1270, 710) == LIGHT_PANEL);
    window.keys("ctrl+q");
    assert_eq!(window.ended(), Some(0));
    window.start(&SMALL);
    eventually("the panel is light again", || window.pixel(1270, 710) == LIGHT_PANEL);
}

#[test]
fn an_interrupt_closes_a_paused_window_and_keeps_the_stats() {
    let mut window = Window::open(&["--players", "300", "--stats", "s.csv"]);
    window.keys("period period");
    window.still();
    assert!(
        Command::new("kill").args(["-INT", &window.process_id().to_string()]).status().unwrap().success()
    );
    window.ended();
    assert!(column(&window.read("s.csv"), "frame").len() >= 2);
}

#[test]
fn no_display_and_an_old_driver_each_get_one_clear_line() {
    let window = Window::display();
    let (mut no_display, mut old_driver) =
        (window.command(&["--frames", "1"]), window.command(&["--frames", "1"]));
    no_display.env_remove("DISPLAY");
    old_driver.env("MESA_GL_VERSION_OVERRIDE", "1.4");
    for (mut command, cause) in [(no_display, "no display"), (old_driver, "OpenGL 2.1")] {
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(cause) && message.lines().count() == 1, "{message}");
        assert!(matches!(output.status.code(), Some(1 | 2)));
    }
}

#[test]
fn a_release_outside_the_window_ends_the_drag() {
    let window = Window::open(&SMALL);
    window.keys("space");
    window.xdotool(&["search", "--name", "SynQuake", "windowsize", "900", "600"]);
    window.still();
    window.point((300, 300));
    window.xdotool(&["mousedown", "1", "mousemove", "320", "300"]);
    window.still();
    window.xdotool(&["mousemove", "320", "690", "mouseup", "1"]);
    let map = |screen: RgbImage| image::imageops::crop_imm(&screen, 200, 100, 300, 300).to_image();
    let left = map(window.still());
    window.point((400, 500));
    window.point((450, 450));
    assert!(map(window.still()) == left, "the map went on following the pointer");
}

#[test]
fn the_wheel_scrolls_a_panel_after_ctrl_has_been_pressed() {
    let mut window = Window::display();
    std::fs::write(window.path("settings.toml"), "format = 1\nscale = 2.0\n").unwrap();
    window.start(&SMALL);
    window.keys("space ctrl");
    window.point((645, 400));
    let panel = |screen: RgbImage| image::imageops::crop_imm(&screen, 700, 200, 500, 200).to_image();
    let before = panel(window.still());
    window.xdotool(&["click", "5"]);
    let after = panel(window.still());
    // A notch is 40 points, which is 80 pixels here.
    let rows = |image: &RgbImage, top| image::imageops::crop_imm(image, 0, top, 500, 100).to_image();
    assert!(before != after && rows(&before, 80) == rows(&after, 0));
}

#[test]
fn settings_that_cannot_be_read_are_left_as_they_are() {
    let mut window = Window::display();
    std::fs::write(window.path("settings.toml"), "format = 99").unwrap();
    window.start(&SMALL);
    window.keys("ctrl+t ctrl+q");
    assert_eq!((window.ended(), window.read("settings.toml")), (Some(0), b"format = 99".to_vec()));
}

/// Without a desktop's portal, the system's dialog is zenity.
#[test]
fn the_systems_own_dialog_chooses_a_file_while_the_window_goes_on() {
    let mut window = Window::display();
    std::fs::write(window.path("settings.toml"), "format = 1\n").unwrap();
    window.start(&["--players", "100"]);
    window.keys("ctrl+shift+e");
    eventually("zenity has opened", || window.pixel(600, 500) == [255; 3]);
    window.xdotool(&["search", "--onlyvisible", "--class", "zenity", "windowfocus", "sleep", "1"]);
    window.xdotool(&["key", "ctrl+a", "type", window.path("chosen.csv").to_str().unwrap()]);
    window.xdotool(&["sleep", "0.5", "key", "Return"]);
    assert!(window.read("chosen.csv").len() > 100);
}
