//! A lesson's file and the stepper, in the real window.

use crate::harness::{Window, eventually};

const ALARM: [u8; 3] = [0xff, 0x74, 0x68];
const GOOD: [u8; 3] = [0x4f, 0xd1, 0xa5];
const PANEL: [u8; 3] = [0x19, 0x1d, 0x25];

/// Whether the stepper's columns hold a heading in this colour. A single word has fewer such pixels.
fn has_verdict(window: &Window, colour: [u8; 3]) -> bool {
    let screen = window.screen();
    screen.enumerate_pixels().filter(|(x, y, pixel)| *x > 540 && *y > 160 && pixel.0 == colour).count() > 150
}

#[test]
fn keys_step_two_threads_into_write_skew_and_a_lock_prevents_it() {
    let mut window = Window::open(&["--players", "100"]);
    window.keys("shift+F1");
    window.still();
    window.keys("2 Left Right Left Right");
    eventually("the audit fails", || has_verdict(&window, ALARM));
    window.keys("s Left Right Left Right Left Left Right Right Right Right");
    eventually("the audit passes", || has_verdict(&window, GOOD) && !has_verdict(&window, ALARM));
    // The two threads are left stuck, and must not keep the program from ending.
    window.keys("4 Left Right Left Right Escape");
    eventually("the stepper is closed", || window.pixel(1270, 710) == PANEL);
    window.keys("ctrl+q");
    assert_eq!(window.ended(), Some(0));
}

#[test]
fn a_lesson_opens_with_its_words_beside_its_world_and_stops_at_its_frame() {
    let mut window = Window::display();
    let lesson = include_str!("../data/lesson-1.toml").replace("stop_at = 500", "stop_at = 7");
    std::fs::write(window.path("rooms.toml"), &lesson).unwrap();
    window.start(&["rooms.toml"]);
    assert_eq!(window.still().get_pixel(5, 600).0, PANEL, "there is no panel at the left");
    window.choose_file("ctrl+shift+e", "frames.csv");
    let stats = String::from_utf8(window.read("frames.csv")).unwrap();
    assert_eq!(stats.lines().filter(|row| row.contains(",locks,")).count(), 7, "{stats}");
}
