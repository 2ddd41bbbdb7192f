//! What a user does with the window, from the click to the server and back.

use super::app::Input;
use super::driver::Driver;
use super::keys::{self, Chord, KeyCode};
use super::panels::{DOCK_TABS, SIDE_TABS};
use crate::engine::config::{Choice, Granularity, Options, Physics, Protocol, Range};
use crate::engine::server::Switch;
use crate::engine::sync::strategies;
use crate::engine::world::{EntityId, Rng};
use crate::services::picture::{Overlay, Selection, Weight};
use ab_glyph::Font;
use egui::{pos2, vec2};

fn in_force(driver: &Driver) -> &Options {
    &driver.app.session.view().snapshot.options
}

#[test]
fn the_side_panel_switches_the_running_server() {
    let mut driver = Driver::new(Driver::options());
    driver.step(2);
    let frame = driver.app.shown().frame;
    for text in ["STM", "Always write", "entity", "word", "optimistic-abort", "tl2", "Run"] {
        driver.click(text);
    }
    for text in ["stm", "locks", "locality", "spread", "long", "off", "Audit off", "300"] {
        driver.click(text);
    }
    driver.enter("1,200");
    let expected = Options {
        sync: "locks".into(),
        balancer: "spread".into(),
        range: Range::Long,
        physics: Physics::Off,
        audit: true,
        always_write: true,
        granularity: Granularity::Word,
        stm: Protocol::Tl2,
        players: Some(1200),
        ..in_force(&driver).clone()
    };
    assert_eq!((in_force(&driver), driver.app.shown().frame), (&expected, frame));
    driver.step(2);
    assert!(driver.shows("Audit: 2 passed") && driver.shows("Last 2 frames".to_uppercase().as_str()));
}

#[test]
fn a_refused_switch_is_explained_and_its_control_goes_back() {
    let mut driver = Driver::new(Driver::options());
    driver.app.session.switch(Switch::Players(1_000_000));
    assert_eq!(driver.app.session.options().players, Some(1_000_000));
    driver.settle();
    assert_eq!(driver.app.session.options().players, Some(300));
    driver.click("Dismiss");
    assert!(!driver.shows("Dismiss"));
}

#[test]
fn an_error_is_not_hidden_behind_a_dialog() {
    let mut driver = Driver::new(Driver::options());
    driver.app.notices.fail(&crate::error::Error::failed("the disk is full"));
    driver.key(Chord::Command(KeyCode::E));
    driver.click("Dismiss");
    assert!(!driver.shows("The disk is full") && driver.shows("Cancel"), "{:?}", driver.texts());
}

#[test]
fn an_overlay_that_cannot_be_fed_says_so_and_offers_the_switch() {
    let mut driver = Driver::new(Driver::options());
    driver.key(Chord::Sign('3'));
    assert!(driver.shows("“stm” takes no lock boxes"));
    driver.click("Switch to locks");
    assert_eq!(in_force(&driver).sync, "locks");
    assert!(!driver.shows("takes no lock boxes"), "{:?}", driver.texts());
}

#[test]
fn under_every_strategy_the_graph_is_either_there_or_explained() {
    let mut driver = Driver::new(Driver::options());
    driver.key(Chord::Sign('6'));
    for strategy in strategies() {
        driver.app.session.switch(Switch::Sync(strategy.name.into()));
        driver.step(2);
        let has_graph = driver.app.shown().detail.as_ref().unwrap().graph.is_some();
        assert_ne!(has_graph, driver.shows("no graph"), "{}", strategy.name);
    }
}

#[test]
fn a_switch_that_would_do_nothing_is_greyed_out_with_its_reason() {
    let mut driver = Driver::new(Options { sync: "serial".into(), ..Driver::options() });
    let before = in_force(&driver).clone();
    driver.app.dock_tab = Some(super::race::RACE);
    for (tab, control, reason) in [
        ("Run", "Batch", "“barriers” has no batches"),
        ("Run", "1", "“serial” runs on one thread"),
        ("STM", "Partial rollback", "“serial” does not use the STM"),
    ] {
        driver.app.side_tab = tab;
        driver.settle();
        driver.show(vec![egui::Event::PointerMoved(driver.find(control))], Input::default());
        driver.until(reason, |driver| driver.texts().contains(&reason));
    }
    driver.click("Partial rollback");
    assert_eq!(in_force(&driver), &before);
}

#[test]
fn a_clicked_player_is_explained_and_followed() {
    let mut driver = Driver::new(Options { sync: "locks".into(), ..Driver::options() });
    driver.app.settings.overlays.toggle(Overlay::Conflicts);
    driver.step(1);
    let centre = |driver: &Driver| driver.on_map(driver.app.shown().players[7].at.body().centre());
    driver.drag(&[centre(&driver)]);
    assert_eq!(driver.app.selection(), Some(Selection::Player(EntityId(7))));
    assert!(["Player 7", "1.  ", "times the area that it touched"].iter().all(|part| driver.shows(part)));
    driver.click("Follow");
    driver.step(3);
    assert!(centre(&driver).distance(driver.app.canvas.rect().center()) < 1.0);
}

#[test]
fn a_selected_conflict_holds_its_frame_until_the_world_is_moved_on() {
    let mut driver = Driver::new(Driver::options());
    driver.key(Chord::Key(KeyCode::Space));
    driver.app.inspect_in(crate::services::picture::tests::snapshot("").into(), Selection::Conflict(0));
    driver.settle();
    assert!(driver.app.session.view().paused && driver.app.shown().frame == 7);
    let told = [
        "Player 0 waited 2.50 µs for player 1, who held leaf 0.",
        "They only wanted the same lock",
        "Thread 1",
    ];
    assert!(told.iter().all(|part| driver.shows(part)), "{:?}", driver.texts());
    driver.step(1);
    assert_eq!((driver.app.selection(), driver.app.shown().players.len()), (None, 300));
}

#[test]
fn a_drag_pans_only_if_it_began_on_the_map() {
    let mut driver = Driver::new(Driver::options());
    driver.drag(&[pos2(1100.0, 712.0), pos2(500.0, 400.0), pos2(400.0, 300.0)]);
    assert!(driver.app.canvas.camera.is_fitted() && driver.app.selection().is_none());
    let (place, from) = (crate::engine::world::Point::new(500, 500), pos2(500.0, 400.0));
    let before = driver.on_map(place);
    driver.drag(&[from, pos2(550.0, 300.0), from + vec2(30.0, 20.0)]);
    assert!(driver.on_map(place).distance(before + vec2(30.0, 20.0)) < 0.01);
}

#[test]
fn no_key_acts_while_a_field_or_a_dialog_has_the_keyboard() {
    let mut driver = Driver::new(Driver::options());
    driver.click("300");
    driver.key(Chord::Key(KeyCode::S));
    driver.key(Chord::Key(KeyCode::Escape));
    driver.key(Chord::Command(KeyCode::E));
    driver.key(Chord::Key(KeyCode::S));
    assert_eq!(in_force(&driver).sync, "stm");
    driver.key(Chord::Key(KeyCode::Escape));
    driver.key(Chord::Key(KeyCode::S));
    assert_ne!(in_force(&driver).sync, "stm");
}

fn export(driver: &mut Driver, chord: Chord, name: &str) -> Vec<u8> {
    driver.key(chord);
    let path = driver.choose_file(name);
    driver.until(name, |driver| driver.shows("Saved") && path.exists());
    std::fs::read(path).unwrap()
}

#[test]
fn exported_stats_carry_the_options_of_each_frame() {
    let mut driver = Driver::new(Driver::options());
    driver.key(Chord::Key(KeyCode::R));
    driver.step(2);
    driver.app.session.switch(Switch::Sync("locks".into()));
    driver.step(1);
    let file = export(&mut driver, Chord::CommandShift(KeyCode::E), "stats.csv");
    let mut table = csv::Reader::from_reader(&file[..]);
    let column = table.headers().unwrap().iter().position(|name| name == "sync").unwrap();
    assert_eq!(
        table.records().map(|row| row.unwrap()[column].to_owned()).collect::<Vec<_>>(),
        ["stm", "stm", "locks"]
    );
    driver.key(Chord::Command(KeyCode::L));
    assert!(driver.clipboard.starts_with("synquake run") && driver.clipboard.contains("--sync locks"));
}

#[test]
fn pictures_a_trace_and_an_animation_are_exported() {
    let mut driver = Driver::new(Driver::options());
    driver.step(2);
    driver.app.settings.picture = "333x222".parse().unwrap();
    assert_eq!(
        image::load_from_memory(&export(&mut driver, Chord::Command(KeyCode::E), "a.png")).unwrap().width(),
        333
    );
    assert!(export(&mut driver, Chord::Command(KeyCode::E), "a.SVG").starts_with(b"<svg"));
    let trace: serde_json::Value =
        serde_json::from_slice(&export(&mut driver, Chord::CommandShift(KeyCode::T), "t.json")).unwrap();
    assert!(trace["traceEvents"].as_array().unwrap().len() > 600);
    driver.key(Chord::Command(KeyCode::G));
    let path = driver.choose_file("a.gif");
    driver.key(Chord::Command(KeyCode::G));
    driver.until("the animation", |_| path.exists());
    assert!(std::fs::read(path).unwrap().starts_with(b"GIF89a"));
}

#[test]
fn the_file_dialog_stays_open_on_an_error_and_asks_before_replacing() {
    let mut driver = Driver::new(Driver::options());
    for (name, complaint) in [("a.jpg", "must end in .png or .svg"), ("missing/a.png", "missing/a.png: ")] {
        driver.key(Chord::Command(KeyCode::E));
        driver.choose_file(name);
        assert!(driver.shows(complaint), "{:?}", driver.texts());
        driver.click("Cancel");
    }
    std::fs::write(driver.file("old.png"), "old").unwrap();
    driver.key(Chord::Command(KeyCode::E));
    driver.choose_file("old");
    assert_eq!(std::fs::read(driver.file("old.png")).unwrap(), b"old");
    driver.click("Replace");
    driver.until("the picture", |driver| {
        std::fs::read(driver.file("old.png")).unwrap().starts_with(b"\x89PNG")
    });
}

#[test]
fn the_font_has_every_letter_of_every_panel_under_every_strategy() {
    let font = ab_glyph::FontRef::try_from_slice(Weight::Regular.font_file()).unwrap();
    let mut driver = Driver::new(Options { audit: true, threads: 3, ..Driver::options() });
    driver.app.settings.overlays = Overlay::ALL.iter().copied().collect();
    driver.app.help_open = true;
    for (index, strategy) in strategies().iter().enumerate() {
        driver.app.session.switch(Switch::Sync(strategy.name.into()));
        driver.app.session.send(crate::app::live::Command::Step);
        driver.app.dock_tab = Some(DOCK_TABS[index % DOCK_TABS.len()].name);
        for tab in SIDE_TABS {
            driver.app.side_tab = tab.name;
            driver.settle();
            for letter in driver.texts().concat().chars().filter(|&letter| letter != '\n') {
                assert_ne!(font.glyph_id(letter).0, 0, "{letter} in {}", tab.name);
            }
        }
    }
    assert!(keys::bindings().all(|binding| driver.shows(binding.what)));
}

#[test]
fn random_clicks_keys_and_sizes_neither_panic_nor_stop_the_server() {
    let (mut driver, mut rng) = (Driver::new(Driver::options()), Rng::new(11));

    let chords: Vec<Chord> = keys::bindings().map(|binding| binding.chord).collect();
    for _ in 0..250 {
        let size = driver.size;
        let anywhere = |rng: &mut Rng| pos2(rng.below(size.x as u32) as f32, rng.below(size.y as u32) as f32);
        match rng.below(10) {
            0 if rng.percent(50) => driver.size = vec2(1280.0, 720.0),
            0 => driver.size = vec2((1 << rng.below(11)) as f32, (1 << rng.below(11)) as f32),
            1 => driver
                .show(Vec::new(), Input { wheel: vec2(0.0, rng.below(20) as f32 - 8.0), ..Input::default() }),
            2 => driver.drag(&[anywhere(&mut rng), anywhere(&mut rng)]),
            3..=5 => driver.key(chords[rng.below(chords.len() as u32) as usize]),
            _ => driver.drag(&[anywhere(&mut rng)]),
        }
        // A file dialog would write to the current folder.
        (driver.app.files, driver.app.help_open) = Default::default();
        if driver.app.session.options().players > Some(3000) {
            driver.app.session.switch(Switch::Players(300));
        }
    }
    assert_eq!(driver.app.session.crash(), None);
}

#[test]
fn a_switch_while_paused_never_leaves_an_overlay_or_a_selection_pointing_at_nothing() {
    let mut driver = Driver::new(Options { sync: "locks".into(), depth: Some(12), ..Driver::options() });
    (driver.app.settings.overlays, driver.app.dock_tab) =
        (Overlay::ALL.iter().copied().collect(), Some("Tree"));
    for (selection, switch) in [
        (Selection::Node(crate::engine::world::NodeId(5000)), Switch::Depth(0)),
        (Selection::Player(EntityId(299)), Switch::Players(0)),
    ] {
        driver.step(1);
        driver.app.inspect(selection);
        driver.settle();
        assert!(driver.shows("Zoom to"));
        driver.app.session.switch(switch);
        driver.settle();
        assert_eq!(driver.app.selection(), None);
    }
}

#[test]
fn the_dock_keeps_the_height_that_it_was_dragged_to_through_a_small_window() {
    let mut driver = Driver::new(Driver::options());
    driver.app.settings.legend = false;
    driver.click("Tree");
    let edge = driver.app.canvas.rect().center_bottom();
    driver.drag(&[edge, edge - vec2(0.0, 90.0)]);
    for size in [vec2(600.0, 200.0), vec2(1280.0, 720.0)] {
        driver.size = size;
        driver.settle();
    }
    assert!((driver.app.canvas.rect().bottom() - (edge.y - 90.0)).abs() < 2.0);
    assert!(driver.app.canvas.camera.is_fitted(), "the drag reached the map");
}

#[test]
fn the_first_screen_has_a_few_switches_and_the_ways_in() {
    let mut driver = Driver::new(Driver::options());
    driver.app.side_tab = super::panels::SIDE_TABS[0].name;
    driver.settle();
    assert!(driver.shows("Strategy") && driver.shows("a frame") && !driver.shows("Physics"));
    driver.click("Measure");
    assert!(driver.shows("Work out again"));
    driver.click("Learn");
    assert!(driver.shows(&crate::app::learn::lesson::BUILT_IN.lessons[0].title) && driver.shows("Physics"));
}

#[test]
fn at_double_scale_the_dock_spans_the_window_and_leaves_some_of_the_map() {
    let mut driver = Driver::new(Driver::options());
    driver.size = vec2(640.0, 360.0);
    for tab in DOCK_TABS {
        driver.app.dock_tab = Some(tab.name);
        driver.settle();
        assert!(driver.app.canvas.rect().height() >= 60.0, "{}", tab.name);
    }
    let [first, last] = [0, DOCK_TABS.len() - 1].map(|index| driver.find(DOCK_TABS[index].name));
    assert!((first.y - last.y).abs() < 4.0 && last.x > driver.app.canvas.rect().right());
}
