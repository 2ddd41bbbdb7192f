//! The CPU time to build one picture of the whole map: its shapes, and then the triangles and textures that the window draws.
//!
//! Run it with `cargo bench --features internals --bench picture`.

use cpu_time::ThreadTime;
use std::hint::black_box;
use std::sync::Arc;
use synquake::Options;
use synquake::internals::{
    Area, Bitmap, Choice, Heat, Map, Overlay, Overlays, Plan, Scenario, Scene, Server, Snapshot, Textures,
    Viewport, paint,
};

const REPEATS: usize = 101;
/// Long enough for the crowds to form.
const FRAMES: u64 = 60;

fn main() {
    println!(
        "{:>8}  {:<9}{:>8}{:>11}{:>19}",
        "players", "overlays", "shapes", "shapes ms", "with triangles ms"
    );
    for (players, cells) in [(2000, 256), (100_000, 1024)] {
        let snapshot = crowd(players, cells);
        let mut heat = Heat::default();
        heat.add(&snapshot);
        for (name, overlays) in
            [("usual", Overlays::default()), ("all", Overlay::ALL.iter().copied().collect())]
        {
            let scene = Scene { overlays, heat: Some(&heat), ..Scene::of(&snapshot) };
            let viewport = Viewport::fitting(snapshot.map.bounds(), Area::new(0.0, 0.0, 956.0, 614.0));
            let (ctx, mut textures) = (egui::Context::default(), Textures::default());
            let shapes = median_ms(|| drop(black_box(scene.sketch(viewport).shapes)));
            let triangles = median_ms(|| {
                let output = ctx.run(
                    egui::RawInput { screen_rect: Some(viewport.area.into()), ..Default::default() },
                    |ctx| {
                        paint(
                            &ctx.layer_painter(egui::LayerId::background()),
                            &scene.sketch(viewport).shapes,
                            &mut textures,
                        );
                    },
                );
                black_box(ctx.tessellate(output.shapes, output.pixels_per_point));
            });
            let count = scene.sketch(viewport).shapes.len();
            println!("{players:>8}  {name:<9}{count:>8}{shapes:>11.2}{triangles:>19.2}");
        }
    }
}

/// A recorded frame under `locks`, which feeds every overlay, with four quests on a map of so many cells a side.
fn crowd(players: u32, cells: u32) -> Snapshot {
    let mut map =
        Map::new("Pillars", 4, Bitmap::from_fn(cells, cells, |cell| cell.x % 13 < 3 && cell.y % 13 < 3));
    map.quests = Scenario::Centre.quests(&map, FRAMES);
    let mut options = Options::default();
    (options.players, options.apples, options.threads, options.sync) =
        (Some(players), Some(players / 2), 2, "locks".into());
    let mut server = Server::new(options, Arc::new(map)).expect("the players fit");
    server
        .run(Plan { frames: FRAMES, deadline: None, record_last: true }, &|| false)
        .expect("the server runs");
    server.snapshot()
}

fn median_ms(mut work: impl FnMut()) -> f64 {
    let time = |_| {
        let start = ThreadTime::now();
        work();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..REPEATS).map(time).collect();
    times.sort_unstable();
    times[REPEATS / 2].as_secs_f64() * 1e3
}
