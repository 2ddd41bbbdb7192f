//! The studio on a map of 1024 x 1024 cells with 2,000 players: opening it, painting on it, and undo's memory.
//!
//! Run it with `cargo bench --features internals --bench studio`.

use cpu_time::ThreadTime;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use synquake::Options;
use synquake::internals::{BrushRig, Cell, Landscape, Recipe, Scenario, Server, load_map, write_map};

const SIDE: u32 = 1024;
const STROKES: u32 = 8;
const STEPS: u32 = 25;
/// Cells that the pointer moves between two pictures.
const STRIDE: u32 = 32;
const BETWEEN_PICTURES: Duration = Duration::from_millis(8);

fn main() {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    println!("{:<8}{:>9}{:>32}", "opening", "read ms", "read and start a world ms");
    for extension in ["toml", "map", "tmx", "png"] {
        let options = saved(folder.path(), SIDE, extension);
        let (read, started): (Vec<_>, Vec<_>) = (0..5).map(|_| open(&options).1).unzip();
        println!("{extension:<8}{:>9.1}{:>32.1}", quantile_ms(read, 0.5), quantile_ms(started, 0.5));
    }
    println!("\nCPU time of the window's thread for a whole picture, with the server running");
    println!(
        "{:>6}{:>7}{:>13}{:>13}{:>17}{:>22}",
        "cells", "brush", "hovering ms", "painting ms", "painting p99 ms", "undo bytes a stroke"
    );
    for (side, brush) in [(SIDE, 3), (SIDE, 32), (4 * SIDE, 3)] {
        let server = open(&saved(folder.path(), side, "toml")).0;
        // In a shared home, each window would stop to offer the last one's autosave.
        let mut rig = BrushRig::new(server, &folder.path().join(format!("home-{side}-{brush}")), brush);
        let (hovering, painting) = paint(&mut rig);
        let [hovering, median, p99] = [(&hovering, 0.5), (&painting, 0.5), (&painting, 0.99)]
            .map(|(times, share)| quantile_ms(times.clone(), share));
        println!(
            "{side:>6}{brush:>7}{hovering:>13.2}{median:>13.2}{p99:>17.2}{:>22}",
            rig.undo_bytes() / STROKES as usize
        );
    }
}

/// The options that open a map of scattered walls with four quests, from a file of this format.
fn saved(folder: &Path, side: u32, extension: &str) -> Options {
    let recipe = Recipe {
        landscape: Landscape::Scatter,
        width: side,
        height: side,
        cell_size: 4,
        density: 10,
        seed: 1,
    };
    let (mut map, path) =
        (recipe.generate().expect("the recipe is sound"), folder.join("map").with_extension(extension));
    map.quests = Scenario::Centre.quests(&map, 1);
    write_map(&path, &map).expect("the folder can be written");
    let mut options = Options::default();
    (options.map, options.players) = (path.to_string_lossy().into(), Some(2000));
    options.quests = (extension != "toml").then(|| "centre".into());
    options
}

/// The server, and the wall time until the map was read and until the world stood.
fn open(options: &Options) -> (Server, (Duration, Duration)) {
    let start = Instant::now();
    let map = load_map(options).expect("the map was just written").map;
    let read = start.elapsed();
    let server = Server::new(options.clone(), Arc::new(map)).expect("the players fit");
    (server, (read, start.elapsed()))
}

/// Goes over each row twice: hovering, and then painting.
fn paint(rig: &mut BrushRig) -> (Vec<Duration>, Vec<Duration>) {
    let mut times = [Vec::new(), Vec::new()];
    for (stroke, pressed) in (0..STROKES).flat_map(|stroke| [(stroke, false), (stroke, true)]) {
        for cell in (0..STEPS).map(|step| Cell::new(100 + step * STRIDE, 100 + stroke * 100 + step)) {
            let start = ThreadTime::now();
            rig.picture(cell.x as f32 * 4.0 + 2.0, cell.y as f32 * 4.0 + 2.0, pressed);
            times[usize::from(pressed)].push(start.elapsed());
            assert!(!pressed || rig.drawn_map().walls.get(cell), "the edit is not in the same picture");
            std::thread::sleep(BETWEEN_PICTURES);
        }
    }
    rig.picture(900.0 * 4.0, 824.0 * 4.0, false);
    times.into()
}

fn quantile_ms(mut times: Vec<Duration>, share: f64) -> f64 {
    times.sort_unstable();
    times[(times.len() as f64 * share) as usize].as_secs_f64() * 1e3
}
