use super::*;
use crate::app::live::Command;
use crate::app::ui::driver::Driver;
use crate::app::ui::keys::{Chord, KeyCode};
use crate::engine::config::Options;
use crate::engine::server::{Change, Moment};
use crate::engine::world::{Cell, Quest, Scenario};
use crate::services::picture::Spot as Place;
use egui::{Pos2, vec2};
use std::path::Path;

const UNDO: Chord = menus::UNDO.chord;
const REDO: Chord = menus::REDO.chord;
const SAVE: Chord = menus::SAVE.chord;
const OPEN: Chord = Chord::Command(KeyCode::O);

fn empty() -> Driver {
    Driver::new(Options { map: "empty".into(), ..Driver::options() })
}

fn on_cell(driver: &Driver, (x, y): (u32, u32)) -> Pos2 {
    driver.on_map(quest_handles::middle_of(driver.app.studio.map(), Cell::new(x, y)))
}

fn use_tool(driver: &mut Driver, tool: Tool, cells: &[(u32, u32)]) {
    driver.key(tool.chord());
    let through: Vec<Pos2> = cells.iter().map(|&cell| on_cell(driver, cell)).collect();
    driver.drag(&through);
}

/// The map, which must be the same in the editor, on the screen and in the server.
#[track_caller]
fn map(driver: &Driver) -> Map {
    let map = driver.app.studio.map();
    assert_eq!((map, map), (driver.app.scene().map, &driver.app.session.view().snapshot.map));
    Map::clone(map)
}

fn fixture(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name).to_string_lossy().into()
}

fn read(path: &Path) -> Map {
    formats::MapFile::open(path).unwrap().load(&formats::Import::default()).unwrap().map
}

#[test]
fn every_tool_changes_the_living_world_in_one_step_that_undo_takes_back() {
    let mut driver = empty();
    let mut maps = vec![map(&driver)];
    let strokes: [(Tool, &[(u32, u32)]); 8] = [
        (Tool::Brush, &[(10, 10), (200, 30), (20, 60)]),
        (Tool::Eraser, &[(100, 5), (100, 70)]),
        (Tool::Line, &[(10, 240), (240, 200)]),
        (Tool::Rectangle, &[(100, 100), (130, 130)]),
        (Tool::Fill, &[(115, 115)]),
        (Tool::Apples, &[(20, 150), (60, 150)]),
        (Tool::Quest, &[(200, 120)]),
        (Tool::Path, &[(220, 170)]),
    ];
    for (tool, cells) in strokes {
        use_tool(&mut driver, tool, cells);
        assert_ne!(Some(&map(&driver)), maps.last(), "{tool:?}");
        maps.push(map(&driver));
    }
    let world = driver.app.session.view().snapshot.clone();
    assert!(
        world.players.iter().all(|player| !world.map.has_wall_in(player.at.body()))
            && world.apples.len() > 100
    );
    assert!(driver.shows("unsaved"));
    for expected in maps.iter().rev().skip(1) {
        driver.key(UNDO);
        assert_eq!(&map(&driver), expected);
    }
    assert!(!driver.shows("unsaved"));
    driver.key(REDO);
    assert_eq!(map(&driver), maps[1]);
}

#[test]
fn a_stroke_that_starts_on_a_panel_paints_nothing() {
    let mut driver = empty();
    driver.key(Tool::Brush.chord());
    for start in [driver.find("Empty"), egui::pos2(1275.0, 700.0), egui::pos2(2.0, 300.0)] {
        driver.drag(&[start, on_cell(&driver, (100, 100)), on_cell(&driver, (50, 50))]);
        assert_eq!(map(&driver).walls.count(), 0);
    }
}

#[test]
fn a_selection_moves_and_its_copy_is_pasted_at_the_pointer() {
    let mut driver = empty();
    use_tool(&mut driver, Tool::Brush, &[(20, 20)]);
    use_tool(&mut driver, Tool::Select, &[(10, 10), (30, 30)]);
    use_tool(&mut driver, Tool::Select, &[(15, 15), (115, 65)]);
    driver.key(Chord::Command(KeyCode::C));
    driver.key(Chord::Command(KeyCode::V));
    use_tool(&mut driver, Tool::Select, &[(200, 200)]);
    let walls = map(&driver).walls;
    assert_eq!(
        [(20, 20), (120, 70), (200, 200)].map(|(x, y)| walls.get(Cell::new(x, y))),
        [false, true, true]
    );
    driver.key(Chord::Key(KeyCode::Delete));
    assert_eq!((walls.count(), map(&driver).walls.count()), (10, 5));
}

#[test]
fn groups_of_players_come_and_go_and_undo_follows_the_very_same_ones() {
    let mut driver = empty();
    let places = |driver: &Driver| {
        let mut places: Vec<_> =
            driver.app.shown().players.iter().map(|player| (player.at.x, player.at.y)).collect();
        places.sort_unstable();
        places
    };
    let first = places(&driver);
    use_tool(&mut driver, Tool::Players, &[(40, 40)]);
    assert_eq!(places(&driver).len(), 325);
    driver.app.studio.options.reach = 40;
    for phase in [crate::app::ui::canvas::Phase::Press, crate::app::ui::canvas::Phase::Release] {
        let (at, button, modifiers) =
            (Place::new(700.0, 700.0), egui::PointerButton::Secondary, egui::Modifiers::NONE);
        pointer(
            &mut driver.app,
            crate::app::ui::canvas::MapPointer { phase, at, button, modifiers, scale: 1.0 },
        );
    }
    driver.settle();
    assert!((250..320).contains(&places(&driver).len()));
    driver.key(UNDO);
    driver.key(UNDO);
    assert_eq!(places(&driver), first);
}

#[test]
fn an_edit_that_the_server_refuses_is_taken_back() {
    let mut driver = empty();
    use_tool(&mut driver, Tool::Brush, &[(20, 20), (40, 20)]);
    let before = map(&driver);
    use_tool(&mut driver, Tool::Fill, &[(100, 100)]);
    driver.until("the fill is taken back", |driver| **driver.app.studio.map() == before);
    driver.settle();
    assert_eq!(map(&driver), before);
    driver.key(UNDO);
    assert_eq!(map(&driver).walls.count(), 0);
}

#[test]
fn a_quest_is_moved_pulled_and_timed_with_the_mouse() {
    let mut driver = empty();
    use_tool(&mut driver, Tool::Quest, &[(60, 60)]);
    use_tool(&mut driver, Tool::Quest, &[(60, 60), (120, 100)]);
    use_tool(&mut driver, Tool::Quest, &[(128, 100), (150, 100)]);
    assert_eq!(driver.app.dock_tab, None);
    driver.click(QUESTS);
    let row = driver.find("Quest 1").y;
    let tick = |driver: &Driver, frame: &str| egui::pos2(driver.find(frame).x, row);
    driver.drag(&[tick(&driver, "1,000"), tick(&driver, "600")]);
    driver.drag(&[tick(&driver, "200"), tick(&driver, "400") + vec2(0.0, 40.0)]);
    assert_eq!(
        map(&driver).quests,
        [Quest { start: 200, end: Some(800), ..Quest::lasting(Cell::new(120, 100), 30) }]
    );
    driver.key(UNDO);
    assert_eq!(map(&driver).quests[0].end, Some(600));
}

#[test]
fn a_walled_in_quest_is_pointed_out_until_a_door_is_opened() {
    let mut driver = empty();
    use_tool(&mut driver, Tool::Quest, &[(60, 60)]);
    use_tool(&mut driver, Tool::Rectangle, &[(40, 40), (80, 80)]);
    driver.until("the warning", |driver| driver.shows("Quest 1 is walled off"));
    use_tool(&mut driver, Tool::Eraser, &[(60, 60), (60, 100)]);
    driver.until("the warning to go", |driver| !driver.shows("walled off"));
}

#[test]
fn a_switch_of_scenario_keeps_the_walls_can_be_undone_and_is_not_unsaved_work() {
    let mut driver = Driver::new(Driver::options());
    let own = map(&driver).quests;
    set_quests(&mut driver.app, Some("one"));
    driver.settle();
    assert!(!driver.shows("unsaved") && driver.app.session.options().quests.as_deref() == Some("one"));
    use_tool(&mut driver, Tool::Brush, &[(20, 20), (40, 20)]);
    let painted = map(&driver);
    set_quests(&mut driver.app, None);
    driver.settle();
    assert_eq!(map(&driver), Map { quests: own, ..painted.clone() });
    driver.key(UNDO);
    assert_eq!(
        (map(&driver).quests, driver.app.session.options().quests.as_deref()),
        (Scenario::One.quests(&painted, 1), Some("one"))
    );
}

#[test]
fn unsaved_work_is_asked_about_before_closing_and_before_opening_another_map() {
    let mut driver = empty();
    use_tool(&mut driver, Tool::Brush, &[(20, 20)]);
    let painted = map(&driver);
    driver.key(Chord::Command(KeyCode::Q));
    driver.click("Cancel");
    assert!(!driver.app.closing);

    driver.key(OPEN);
    driver.enter(&fixture("maps/format-1.toml"));
    driver.click("Save");
    let saved = driver.choose_file("île 1.toml");
    assert_eq!((read(&saved), &*map(&driver).name), (painted.clone(), "Two rooms"));

    driver.click("File");
    driver.click("île 1.toml");
    assert_eq!(map(&driver), painted);
    use_tool(&mut driver, Tool::Brush, &[(90, 90)]);
    driver.key(SAVE);
    assert_eq!(read(&saved), map(&driver));
    use_tool(&mut driver, Tool::Brush, &[(9, 90)]);
    driver.key(Chord::Command(KeyCode::Q));
    driver.click("Discard");
    closed(&mut driver.app);
    assert!(driver.app.closing && driver.app.studio.autosave.orphans().is_empty());
}

#[test]
fn a_broken_file_leaves_the_open_map_and_a_lossy_save_leaves_it_unsaved() {
    let mut driver = empty();
    use_tool(&mut driver, Tool::Quest, &[(20, 20)]);
    let before = map(&driver);
    std::fs::write(driver.file("ragged.txt"), "##\n#\n").unwrap();
    driver.key(OPEN);
    driver.choose_file("ragged.txt");
    assert!(driver.shows("line 2") && map(&driver) == before);
    driver.click("Cancel");
    driver.key(SAVE);
    driver.choose_file("walls.map");
    assert!(driver.shows("without the map's quests") && driver.shows("unsaved"));
}

#[test]
fn a_tiled_map_asks_for_its_layer_and_a_picture_for_its_threshold() {
    let mut driver = empty();
    open_dropped(&mut driver.app, Path::new(&fixture("maps/encodings.tmx")));
    driver.settle();
    driver.click("gzip");
    driver.click("Open");
    assert_eq!(
        (map(&driver).walls.count(), driver.app.session.options().layer.as_deref()),
        (9, Some("gzip"))
    );
    open_dropped(&mut driver.app, Path::new(&fixture("maps/room.pgm")));
    driver.settle();
    driver.click("Invert");
    driver.click("Open");
    assert_eq!(map(&driver).walls.count(), 4);
}

#[test]
fn a_generated_map_and_a_resize_are_undone_like_any_edit() {
    let mut driver = Driver::new(Driver::options());
    let first = map(&driver);
    driver.key(Chord::CommandShift(KeyCode::N));
    driver.click("maze");
    while driver.app.studio.is_asking() {
        driver.click("Generate");
    }
    assert_eq!((&*map(&driver).name, map(&driver).quests.len()), ("maze 1", 4));
    driver.key(Chord::Command(KeyCode::R));
    driver.click("256");
    driver.enter("100");
    driver.click("Apply");
    assert_eq!((map(&driver).width(), map(&driver).height()), (256, 100));
    driver.key(UNDO);
    driver.key(UNDO);
    assert_eq!(map(&driver), first);
}

#[test]
fn an_autosave_is_offered_back_only_once_its_window_has_gone() {
    let mut driver = empty();
    use_tool(&mut driver, Tool::Brush, &[(20, 20)]);
    let (painted, folder) = (map(&driver), driver.file("autosaves"));
    let is_map = |entry: std::fs::DirEntry| entry.path().extension().is_some_and(|it| it == "toml");
    driver.until("the autosave", |_| std::fs::read_dir(&folder).into_iter().flatten().flatten().any(is_map));
    assert!(Autosave::new(&driver.app.folders).orphans().is_empty());

    let paper = Arc::new(formats::load_map(&Driver::options()).unwrap().map);
    driver.app.session.change(Change::Open(Box::new(Driver::options()), paper));
    driver.settle();
    driver.click("File");
    driver.click("Recover unsaved maps…");
    driver.click("Recover");
    assert!(map(&driver) == painted && driver.shows("unsaved"));
}

#[test]
fn an_autosave_of_the_first_format_is_still_recovered() {
    let driver = empty();
    std::fs::create_dir(driver.file("autosaves")).unwrap();
    std::fs::copy(fixture("autosave-1.toml"), driver.file("autosaves/1.toml")).unwrap();
    let orphan = driver.app.studio.autosave.orphans().remove(0);
    assert_eq!((orphan.map.walls.count(), orphan.source), (2, Some("/maps/yard.toml".into())));
}

#[test]
fn going_on_from_a_frame_before_an_edit_loses_nothing() {
    let mut driver = empty();
    driver.app.session.send(Command::KeepHistory(true));
    driver.step(3);
    let frame = driver.app.shown().frame - 1;
    use_tool(&mut driver, Tool::Brush, &[(20, 20)]);
    let painted = map(&driver);
    driver.step(1);
    driver.app.session.send(Command::Rewind(Moment { frame, actions: None }));
    driver.app.session.send(Command::Pause(false));
    driver.app.session.send(Command::Pause(true));
    driver.settle();
    assert_eq!(map(&driver).walls.count(), 0);
    driver.key(UNDO);
    assert_eq!(map(&driver), painted);
}

#[test]
fn saving_while_looking_at_the_past_forgets_no_frame() {
    let mut driver = empty();
    driver.step(3);
    let latest = driver.app.shown().frame;
    driver.key(Chord::Sign(','));
    driver.key(SAVE);
    let saved = driver.choose_file("yard.toml");
    driver.step(1);
    assert!(driver.app.session.view().rewound.is_some_and(|moment| moment.frame == latest));
    driver.step(1);
    assert_eq!(Path::new(&driver.app.session.options().map), saved);
}
