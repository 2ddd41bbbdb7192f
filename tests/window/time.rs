//! Lanes, plots, rewind and the race.

use crate::harness::{ON_MAP, Window, eventually};
use image::RgbImage;

const SMALL: [&str; 4] = ["--players", "300", "--threads", "2"];
/// Left, top, width and height, with the dock open in a window of 1280 x 720.
const MAP: [u32; 4] = [0, 80, 950, 400];
const LANES: [u32; 4] = [80, 525, 860, 125];
const DARK_WALL: [u8; 3] = [0x3a, 0x44, 0x55];

fn part(screen: &RgbImage, [left, top, width, height]: [u32; 4]) -> RgbImage {
    image::imageops::crop_imm(screen, left, top, width, height).to_image()
}

/// A window that is paused after the first three frames, with a tab of the dock open.
fn at_frame_three(tab_key: &str) -> Window {
    let window = Window::open(&SMALL);
    window.keys(&format!("space r period period period {tab_key}"));
    window
}

#[test]
fn going_back_shows_the_same_picture_and_going_on_replaces_the_later_frames() {
    let window = at_frame_three("F7");
    let third = part(&window.still(), MAP);
    window.keys("period period");
    assert!(part(&window.still(), MAP) != third);
    // Bars are 8 pixels wide from x = 19, so this drag ends on the third.
    window.drag(&[(300, 520), (100, 520), (39, 520)]);
    window.point(ON_MAP);
    assert!(part(&window.still(), MAP) == third);

    window.keys("s period");
    window.still();
    window.choose_file("ctrl+shift+e", "s.csv");
    let file = window.read("s.csv");
    let rows =
        csv::Reader::from_reader(&file[..]).into_deserialize::<std::collections::HashMap<String, String>>();
    let is_stm: Vec<bool> = rows.map(|row| row.unwrap()["sync"] == "stm").collect();
    assert_eq!(is_stm, [true, true, true, false]);
}

#[test]
fn the_wheel_over_the_lanes_zooms_them_and_not_the_map() {
    let window = at_frame_three("F5");
    window.point((1100, 700));
    let before = window.still();
    for action_row in [567, 620] {
        let is_work = |x: u32| matches!(before.get_pixel(x, action_row).0, [red, _, blue] if blue.saturating_sub(red) > 40);
        assert!((76..942).any(is_work), "a thread has no actions in its lane");
    }
    let turn = |button, notches| {
        window.point((200, 600));
        window.xdotool(&["click", "--repeat", notches, "--delay", "1", button]);
        window.still();
        window.point((1100, 700));
        window.still()
    };
    let zoomed = turn("4", "8");
    assert!(part(&zoomed, LANES) != part(&before, LANES) && part(&zoomed, MAP) == part(&before, MAP));
    assert!(part(&turn("5", "12"), LANES) == part(&before, LANES));
}

#[test]
fn a_race_splits_the_view_and_one_camera_moves_both_halves() {
    let window = Window::open(&SMALL);
    let walls = |screen: &RgbImage, left: u32| -> Vec<bool> {
        part(screen, [left + 160, 220, 260, 240]).pixels().map(|pixel| pixel.0 == DARK_WALL).collect()
    };
    // How far apart the halves are depends on the bars beside the map.
    let halves_match = |screen: &RgbImage| {
        let left = walls(screen, 0);
        let shared =
            |apart| left.iter().zip(walls(screen, apart)).filter(|&(&left, right)| left && right).count();
        let most = (440..480).map(shared).max().unwrap();
        most > 200 && most * 10 > left.iter().filter(|&&wall| wall).count() * 7
    };
    window.keys("2 4 shift+F8");
    eventually("the map is shown twice", || halves_match(&window.screen()));
    window.keys("space");
    let fitted = window.still();
    window.point((700, 250));
    window.xdotool(&["click", "--repeat", "4", "--delay", "1", "4"]);
    let zoomed = window.still();
    assert!(halves_match(&zoomed) && walls(&zoomed, 0) != walls(&fitted, 0));
    window.keys("shift+F8");
    eventually("there is one map again", || !halves_match(&window.screen()));
}
