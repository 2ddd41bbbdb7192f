//! Tests of whole pictures, on a small world whose every record is known.

use super::*;
use crate::engine::config::{Choice, Options};
use crate::engine::probe::*;
use crate::engine::world::{
    Bitmap, Cell, Direction, Entity, EntityId, Floor, Layout, Map, NodeId, Point, Quest, Rect, Rng,
};
use image::AnimationDecoder;
use std::sync::Arc;
use std::time::Duration;

const PLACES: [Point; 3] = [Point::new(20, 20), Point::new(40, 20), Point::new(200, 200)];

/// 256 x 256 units with a wall in the top right corner. Player 0 waited for player 1's leaf.
pub fn snapshot(name: &str) -> Snapshot {
    let mut map = Map::new(name, 8, Bitmap::from_fn(32, 32, |cell| cell.x >= 28 && cell.y < 4));
    map.quests.push(Quest::lasting(Cell::new(16, 16), 2));
    let layout = Layout::new(map.bounds(), Some(4));
    let action = |(id, at): (u32, Point)| {
        let (from, direction) = (at.moved(Direction::Down, 10), Direction::Up);
        let touched = from.body().swept(direction, 10);
        let step = SubAction {
            kind: SubActionKind::Move { direction, to: at, stopped: false },
            asked: touched,
            touched,
        };
        ActionRecord {
            player: EntityId(id),
            thread: id as u8 % 2,
            from,
            sub_actions: smallvec::smallvec![step],
            area_of_interest: touched.grown(8),
            locked: Some(layout.region(layout.leaf_at(at))),
            waits: u32::from(id == 0),
            ..Default::default()
        }
    };
    let wait = ConflictRecord {
        kind: ConflictKind::Wait,
        player: EntityId(0),
        thread: 0,
        other: Some(EntityId(1)),
        over: Contested::Node(layout.leaf_at(PLACES[0])),
        time_ns: 1000..3500,
        verdict: Verdict::SharedLock,
    };
    let detail = FrameDetail {
        actions: (0..).zip(PLACES).map(action).collect(),
        conflicts: vec![wait],
        anomalies: vec![Anomaly::Unlinked(Entity::new(EntityId(3), Point::new(100, 40)))],
        graph: Some(LocalityGraph {
            edges: vec![(NodeId(16), NodeId(17), 3)],
            components: vec![vec![NodeId(16), NodeId(17)]],
        }),
        ..Default::default()
    };
    let player = |(id, at): (u8, Point)| PlayerView {
        at,
        life: 50,
        speed: 10,
        heading: Direction::Up,
        thread: id % 2,
    };
    Snapshot {
        people: Default::default(),
        pipeline_entities: None,
        frame: 7,
        world_hash: 0,
        options: Options { sync: "locks".into(), threads: 2, ..Default::default() },
        strategy: StrategyView { workers: 2, uses_stm: false, is_sound: true },
        floor: Arc::new(Floor::largest(&map)),
        map: Arc::new(map),
        layout: Arc::new(layout),
        players: (0..).zip(PLACES).map(player).collect(),
        apples: vec![AppleView { at: Point::new(100, 40), food: 5 }],
        stats: None,
        detail: Some(Arc::new(detail)),
        histograms: Histograms::default(),
        audit: None,
    }
}

const PAGE: Size = Size { width: 1000, height: 720 };

fn viewport(snapshot: &Snapshot) -> Viewport {
    Viewport::fitting(snapshot.map.bounds(), Area::new(0.0, 0.0, 710.0, 720.0))
}

fn svg_text(scene: &Scene) -> String {
    let picture = Picture::new(scene, scene.map.bounds(), PAGE).unwrap();
    let file = String::from_utf8(picture.encode(Format::Svg).unwrap()).unwrap();
    let document = roxmltree::Document::parse(&file).unwrap();
    document.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text()).collect()
}

#[test]
fn a_png_shows_walls_and_players_where_they_are_in_the_colours_of_the_theme() {
    let snapshot = snapshot("Corner");
    for theme in [Theme::Dark, Theme::Light] {
        let picture = Picture::new(&Scene { theme, ..Scene::of(&snapshot) }, snapshot.map.bounds(), PAGE);
        let file = picture.unwrap().encode(Format::Png).unwrap();
        let image = image::load_from_memory(&file).unwrap().into_rgba8();
        let colour_at = |at: Point| {
            let spot = viewport(&snapshot).body_centre(at);
            Colour(image.get_pixel(spot.x as u32, spot.y as u32).0)
        };
        let palette = theme.palette();
        assert_eq!([Point::new(240, 10), Point::new(10, 240)].map(colour_at), [palette.wall, palette.floor]);
        for (place, thread) in [(PLACES[1], 1), (PLACES[2], 0)] {
            // A sprite is shaded a little.
            let (seen, wanted) = (colour_at(place), palette.thread(thread));
            assert!(seen.0.iter().zip(wanted.0).all(|(seen, wanted)| seen.abs_diff(wanted) < 20), "{seen:?}");
        }
        assert!(image.pixels().all(|pixel| pixel.0[3] == u8::MAX));
    }
}

#[test]
fn an_svg_holds_any_name_the_settings_and_the_legend_as_text() {
    for name in ["<b>&\"x", "]]><script>", "Café Ω 地図", &"a long name ".repeat(16), &"x".repeat(200)] {
        let text = svg_text(&Scene::of(&snapshot(name)));
        assert!([name, "locks", "False sharing", "frame 7"].iter().all(|part| text.contains(part)), "{text}");
    }
    assert!(svg_text(&Scene::of(&snapshot("bell\u{7}\u{ffff}"))).contains("bell"));
}

#[test]
fn a_caption_tells_how_the_world_ran_whatever_its_strategy_is_called() {
    let mut snapshot = snapshot("");
    snapshot.options = Options { sync: "new".into(), threads: 7, always_write: true, ..snapshot.options };
    for on in [false, true] {
        snapshot.strategy = StrategyView { workers: 1, uses_stm: on, is_sound: !on };
        snapshot.detail = None;
        let text = svg_text(&Scene::of(&snapshot));
        assert!(
            text.contains("Threads1") && !text.contains("Thread 1") && text.contains("Writesalways"),
            "{text}"
        );
        assert_eq!(["Protocol", "Fault in"].map(|word| text.contains(word)), [on; 2], "{text}");
    }
}

#[test]
fn the_longest_caption_stays_on_the_page() {
    let mut snapshot = snapshot(&"W".repeat(200));
    snapshot.options =
        Options { threads: 64, partial_rollback: true, always_write: true, ..Default::default() };
    snapshot.strategy = StrategyView { workers: 64, uses_stm: true, is_sound: false };
    let (overlays, selection) = (Overlay::ALL.iter().copied().collect(), Some(Selection::Conflict(0)));
    let picture =
        Picture::new(&Scene { overlays, selection, ..Scene::of(&snapshot) }, snapshot.map.bounds(), PAGE)
            .unwrap();
    for shape in &picture.shapes {
        if let Shape::Text { at, text, size, weight, .. } = shape {
            let corner = at.offset(weight.width_of(text, *size), *size);
            assert!(corner.x * picture.scale < 1000.0 && corner.y * picture.scale < 720.0, "{text}");
        }
    }
}

#[test]
fn every_overlay_changes_the_picture() {
    let snapshot = snapshot("");
    let shapes = |overlays| Scene { overlays, ..Scene::of(&snapshot) }.sketch(viewport(&snapshot)).shapes;
    for &overlay in Overlay::ALL {
        assert_ne!(shapes(Overlays::from_iter([overlay])), shapes(Overlays::from_iter([])), "{overlay:?}");
    }
}

#[test]
fn any_view_of_any_selection_encodes_at_any_size() {
    let (snapshot, mut rng) = (snapshot("Any"), Rng::new(1));
    for _ in 0..60 {
        let index = rng.below(5);
        let selections = [
            Selection::Player(EntityId(index)),
            Selection::Conflict(index as usize),
            Selection::Anomaly(index as usize),
            Selection::Node(NodeId(index * 10)),
        ];
        let selection = Some(selections[rng.below(4) as usize]);
        let scene =
            Scene { overlays: Overlay::ALL.iter().copied().collect(), selection, ..Scene::of(&snapshot) };
        let size = Size { width: 1 << rng.below(10), height: 1 << rng.below(10) };
        let shown = Rect::new(rng.below(60) as i32 - 20, rng.below(60) as i32 - 20, 1 << rng.below(10), 30);
        let picture = Picture::new(&scene, shown, size).unwrap();
        let image = image::load_from_memory(&picture.encode(Format::Png).unwrap()).unwrap();
        assert_eq!((image.width(), image.height()), (size.width, size.height));
        roxmltree::Document::parse(str::from_utf8(&picture.encode(Format::Svg).unwrap()).unwrap()).unwrap();
    }
}

#[test]
fn a_dot_far_larger_than_the_picture_covers_just_its_part_of_it() {
    let (white, side) = (Colour::hex(0xffffff), 100_000.0);
    let dot = Dot { centre: Spot::new(4.0 + side / 2.0, 4.0), colour: white, heading: Direction::Up };
    let shapes = vec![Shape::Dots { side, sprite: None, dots: vec![dot] }];
    let image = raster::render(&Picture { size: Size { width: 8, height: 8 }, scale: 1.0, shapes }).unwrap();
    assert!(image.enumerate_pixels().all(|(x, _, pixel)| (pixel.0 == white.0) == (x >= 4)));
}

#[test]
fn sizes_are_read_as_people_type_them_and_refused_past_the_limit() {
    assert_eq!(" 640 X 480".parse(), Ok(Size { width: 640, height: 480 }));
    for text in ["0x5", "99999x5", "640", "-1x4", "axb"] {
        assert!(text.parse::<Size>().is_err(), "{text}");
    }
}

#[test]
fn a_click_picks_the_mark_then_the_player_then_the_leaf() {
    let snapshot = snapshot("");
    let (scene, viewport) = (Scene::of(&snapshot), viewport(&snapshot));
    let pick = |scene: &Scene, x, y| Selection::at(viewport.body_centre(Point::new(x, y)), scene, viewport);
    assert_eq!(pick(&scene, 20, 30), Some(Selection::Conflict(0)));
    assert_eq!(pick(&scene, 100, 40), Some(Selection::Anomaly(0)));
    assert_eq!(pick(&scene, 41, 21), Some(Selection::Player(EntityId(1))));
    assert_eq!(pick(&scene, 250, 250), Some(Selection::Node(NodeId(31))));
    assert_eq!(pick(&scene, -20, 30), None);
    assert_eq!(pick(&Scene { overlays: Overlays::from_iter([]), ..scene }, 20, 30), None);
}

#[test]
fn a_gif_has_a_frame_for_each_picture_and_keeps_the_floor_exact() {
    let snapshot = snapshot("Moving");
    let picture = || {
        Picture::new(&Scene::of(&snapshot), snapshot.map.bounds(), Size { width: 500, height: 360 }).unwrap()
    };
    let file = gif([picture(), picture(), picture()], Duration::from_millis(50)).unwrap();
    let frames =
        image::codecs::gif::GifDecoder::new(&file[..]).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(frames.len(), 3);
    assert_eq!(frames[2].buffer().get_pixel(30, 330).0, Theme::Dark.palette().floor.0);
    assert!(gif([], Duration::ZERO).is_err());
}

#[test]
fn coverage_is_the_share_of_set_cells() {
    let mut rng = Rng::new(3);
    let bitmap = Bitmap::from_fn(150, 70, |_| rng.percent(40));
    for side in [1, 2, 8, 64] {
        let block = Cell::new(140 / side, 66 / side);
        let set =
            bitmap.cells().filter(|cell| Cell::new(cell.x / side, cell.y / side) == block).count() as u32;
        assert_eq!(u32::from(coverage(&bitmap, side, block)), set * 255 / (side * side));
    }
}
