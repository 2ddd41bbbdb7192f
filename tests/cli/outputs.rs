//! The files that `run` writes.

use crate::sandbox::{SMALL, Sandbox};
use image::AnimationDecoder;
use serde_json::Value;

#[test]
fn stats_have_a_row_for_each_frame_and_add_up_to_the_report() {
    let sandbox = Sandbox::new();
    let report = sandbox.report(&format!("run {SMALL} --frames 25 --seed 9 --sync locks --stats s.CSV"));
    let rows = sandbox.csv("s.CSV");
    let column = |name: &str| rows.iter().map(|row| row[name].parse().unwrap()).collect::<Vec<u64>>();
    assert_eq!(column("frame"), (1..=25).collect::<Vec<_>>());
    for name in ["actions", "lock_waits"] {
        assert_eq!(report[name], column(name).iter().sum::<u64>());
    }
    assert!(rows.iter().all(|row| row["seed"] == "9" && row["sync"] == "locks" && row["depth"] == "8"));

    sandbox.done(&format!("run {SMALL} --frames 3 --seed 9 --stats s.json"));
    let last = &sandbox.json("s.json")[2];
    assert_eq!([&last["frame"], &last["seed"], &last["actions"]], [3, 9, 100]);
    assert_eq!(sandbox.files(), ["s.CSV", "s.json"]);
}

#[test]
fn a_dump_holds_every_thing_and_exactly_the_maps_walls() {
    let sandbox = Sandbox::new();
    sandbox.write("room.txt", "##....\n##....\n......\n");
    sandbox.done("run room.txt --cell-size 8 --players 5 --apples 2 --quests one --frames 4 --dump d.json");
    let world = sandbox.json("d.json");
    assert_eq!([&world["width"], &world["height"], &world["frame"]], [48, 24, 4]);
    assert_eq!(world["walls"], serde_json::json!([{ "x": 0, "y": 0, "w": 16, "h": 16 }]));
    let things: Vec<_> =
        ["players", "apples"].iter().flat_map(|kind| world[kind].as_array().unwrap()).collect();
    assert_eq!(
        things.iter().map(|thing| &thing["id"]).collect::<Vec<_>>(),
        [0, 1, 2, 3, 4, 5, 6].iter().collect::<Vec<_>>()
    );
    assert!(things[4]["life"].as_u64() > Some(0) && things[5]["food"].as_u64() > Some(0));
    assert_eq!(world["quests"].as_array().unwrap().len(), 1);
}

#[test]
fn a_trace_outlines_every_frame_and_holds_each_action_of_the_last_ones_in_nested_spans() {
    for sync in ["locks", "stm"] {
        let sandbox = Sandbox::new();
        sandbox.done(&format!("run {SMALL} --sync {sync} --threads 3 --balancer round-robin --frames 12 --trace t.json --trace-frames 4"));
        let trace = sandbox.json("t.json");
        let spans: Vec<&Value> =
            trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").collect();
        let count = |name: &str| spans.iter().filter(|span| span["name"] == name).count();
        assert_eq!((count("Frame"), count("Action")), (12, 400));

        let ns = |micros: &Value| (micros.as_f64().unwrap() * 1e3).round() as u64;
        let mut open_until: [Vec<u64>; 5] = Default::default();
        for span in spans {
            let (start, open) = (ns(&span["ts"]), &mut open_until[span["tid"].as_u64().unwrap() as usize]);
            open.retain(|&end| end > start);
            let end = start + ns(&span["dur"]);
            assert!(open.iter().all(|&outer| end <= outer), "{span}");
            open.push(end);
        }
    }
}

#[test]
fn a_screenshot_follows_the_size_the_theme_and_the_overlays() {
    let sandbox = Sandbox::new();
    let corner = |theme: &str| {
        sandbox.done(&format!("run {SMALL} --frames 0 --screenshot s.png --size 320x200 --theme {theme}"));
        let image = image::open(sandbox.path("s.png")).unwrap().into_luma8();
        assert_eq!(image.dimensions(), (320, 200));
        image.get_pixel(319, 199).0[0]
    };
    assert!(corner("dark") < 64 && corner("light") > 192);

    let text = |overlays: &str| {
        sandbox.done(&format!("run {SMALL} --frames 3 --screenshot s.svg --overlays {overlays}"));
        let file = sandbox.text("s.svg");
        roxmltree::Document::parse(&file)
            .unwrap()
            .descendants()
            .filter_map(|node| node.text())
            .collect::<String>()
    };
    assert!(text("heat,threads").contains("Thread 1") && !text("none").contains("Thread 1"));
}

#[test]
fn a_gif_has_the_pictures_that_were_asked_for_or_one_for_each_frame() {
    let sandbox = Sandbox::new();
    for (frames, pictures) in [(20, 4), (3, 3), (0, 1)] {
        let report = sandbox
            .report(&format!("run {SMALL} --frames {frames} --gif a.gif --gif-frames 4 --size 250x180"));
        let file = std::fs::File::open(sandbox.path("a.gif")).unwrap();
        let found =
            image::codecs::gif::GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
        assert_eq!((found.len(), report["frames"].as_u64()), (pictures, Some(frames)));
        assert!(found.windows(2).all(|pair| pair[0].buffer() != pair[1].buffer()));
    }
}

#[test]
fn a_view_shows_its_part_of_the_map() {
    let sandbox = Sandbox::new();
    sandbox.write("half.txt", "####....\n".repeat(8));
    let middle = |view: &str| {
        let world = "half.txt --players 0 --apples 0 --frames 0 --overlays none";
        sandbox.done(&format!("run {world} --size 300x200 --screenshot s.png --view {view}"));
        *image::open(sandbox.path("s.png")).unwrap().into_rgb8().get_pixel(100, 100)
    };
    assert_eq!(middle("4,8,6,6"), middle("6,16,6,6"));
    assert_ne!(middle("4,8,6,6"), middle("22,8,6,6"));
    assert_eq!(middle("65536,65536,1,1"), middle("0,9000,9,9"));
    for view in ["1,2,3", "0,0,0,9", "-1,0,9,9", "0,0,65537,9", "all"] {
        sandbox.refused(&format!("run --view={view}"), &["view", view]);
    }
}

#[test]
fn a_scene_gives_an_animation_and_its_variables_and_ends_as_it_would_without_them() {
    let (sandbox, line) = (Sandbox::new(), "scene run pile --bodies 5 --frames 12");
    let report = sandbox.report(&format!("{line} --gif a.gif --gif-frames 3 --size 200x150 --dump d.json"));
    assert_eq!(report["state_hash"], sandbox.report(line)["state_hash"]);
    let file = std::fs::File::open(sandbox.path("a.gif")).unwrap();
    let found = image::codecs::gif::GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
    assert!(found.len() == 3 && found[0].buffer() != found[2].buffer());
    let dump = sandbox.json("d.json");
    let entities = dump["entities"].as_array().unwrap();
    assert_eq!((&dump["frames"], &entities[0]["variables"]["bodies"]), (&12.into(), &5.into()));
    assert_eq!(report["entities"], entities.len());
    assert_eq!(serde_json::from_str::<Value>(&sandbox.done(&format!("{line} --dump -"))).unwrap(), dump);
    let queues = sandbox.report(&format!("{line} --services"));
    assert!(queues["queues"][0]["busy_seconds"].is_f64(), "{queues}");
    assert_eq!(sandbox.report("scene list")["scenes"][0].as_object().unwrap().len(), 2);
}
