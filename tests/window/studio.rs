//! Painting, undoing, saving and reopening with a real mouse and keyboard.

use crate::harness::{Window, eventually};

const EMPTY: [&str; 7] = ["empty", "--players", "0", "--apples", "0", "--threads", "1"];
const WALL: [u8; 3] = [0x3a, 0x44, 0x55];
const UPPER: [(u32, u32); 2] = [(300, 250), (700, 250)];
const LOWER: [(u32, u32); 2] = [(300, 500), (700, 500)];

/// Paints in one jump of the mouse, and waits until the middle of the stroke shows.
fn paint(window: &Window, stroke: [(u32, u32); 2]) {
    window.drag(&stroke);
    eventually("the stroke is drawn", || is_drawn(window, stroke));
}

fn is_drawn(window: &Window, [from, to]: [(u32, u32); 2]) -> bool {
    let screen = window.screen();
    (from.0 + 20..to.0 - 20).all(|x| screen.get_pixel(x, from.1).0 == WALL)
}

fn rows_with_walls(file: &[u8]) -> usize {
    String::from_utf8_lossy(file).lines().filter(|line| line.contains("##")).count()
}

#[test]
fn a_map_is_painted_undone_saved_and_reopened() {
    let mut window = Window::open(&EMPTY);
    window.keys("p");
    paint(&window, UPPER);
    paint(&window, LOWER);
    window.keys("ctrl+z");
    eventually("the second stroke is gone", || !is_drawn(&window, LOWER));
    window.choose_file("ctrl+s", "my map.toml");
    assert_eq!(rows_with_walls(&window.read("my map.toml")), 3);
    window.keys("ctrl+q");
    assert_eq!(window.ended(), Some(0));

    window.start(&EMPTY);
    assert!(!is_drawn(&window, UPPER));
    window.choose_file("ctrl+o", "my map.toml");
    eventually("the saved stroke is back", || is_drawn(&window, UPPER));
    window.choose_file("ctrl+shift+s", "again.toml");
    assert_eq!(window.read("again.toml"), window.read("my map.toml"));
}

#[test]
fn work_is_offered_back_after_the_program_is_killed() {
    let mut window = Window::open(&EMPTY);
    let undimmed = window.pixel(1270, 710);
    window.keys("p");
    paint(&window, UPPER);
    eventually("the stroke is autosaved", || {
        let paths = std::fs::read_dir(window.path("autosaves"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut maps = paths.filter(|path| path.extension().is_some_and(|it| it == "toml"));
        maps.any(|path| std::fs::read(path).is_ok_and(|file| file.windows(100).any(|run| run == [b'#'; 100])))
    });
    window.start(&EMPTY);
    eventually("the question is asked", || window.pixel(1270, 710) != undimmed);
    window.keys("Return");
    eventually("the stroke is back", || is_drawn(&window, UPPER));
}
