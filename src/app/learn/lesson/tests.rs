use super::*;
use crate::engine::config::{Physics, Range};
use crate::engine::probe::FrameStats;
use crate::engine::server::{Plan, Server};
use crate::engine::world::Cell;
use crate::services::picture::Overlay;

const SAMPLE: &str = include_str!("../../../../tests/data/lesson-1.toml");

fn parse(text: &str) -> formats::Parsed<Lesson> {
    read::parse(text, Path::new("sample.toml"))
}

fn run(lesson: &Lesson, options: Options, frames: u64) -> (Server, Vec<FrameStats>) {
    let mut server = Server::new(options, lesson.map.clone()).unwrap();
    let stats = server.run(Plan { frames, deadline: None, record_last: false }, &|| false).unwrap();
    (server, stats)
}

fn built_in(title: &str) -> &'static Lesson {
    BUILT_IN.iter().find(|lesson| lesson.title == title).unwrap()
}

#[test]
fn a_file_of_format_1_is_read_whole() {
    let lesson = parse(SAMPLE).unwrap();
    assert_eq!(
        lesson.text,
        "Everyone must pass one door, so the leaves round it are busy.\n\nWatch the heat gather there."
    );
    assert_eq!((lesson.title.as_str(), lesson.to_try.as_str()), ("Two rooms", "Set Strategy to precise."));
    assert_eq!(lesson.overlays, Overlays::from_iter([Overlay::Leaves, Overlay::Heat]));
    assert_eq!((lesson.speed, lesson.stop_at, lesson.stepper), (Some(10), Some(500), Some("deadlock")));
    let expected = Options {
        map: "sample.toml".into(),
        players: Some(40),
        threads: 2,
        sync: "locks".into(),
        partial_rollback: true,
        ..Options::default()
    };
    assert_eq!(lesson.options, expected);
    assert_eq!(
        (lesson.map.width(), lesson.map.cell_size, lesson.map.quests[0].at),
        (10, 16, Cell::new(7, 1))
    );
}

#[test]
fn typed_forms_read_like_the_clean_one() {
    let named = |map: &str| parse(&format!("format = 1\ntitle = 'a'\n{map}")).unwrap();
    assert_eq!(named("map = 'Bridge '"), named("[options]\nmap = 'bridge'"));
    for (clean, typed) in [
        ("title = \"Two rooms\"", "Title\t= 'Two rooms'"),
        ("partial_rollback = true", "Partial-Rollback = 'on'"),
        ("players = 40", "players = 40.0"),
        ("threads = 2", "threads = \" 2\""),
        ("\"locks\"", "\"Locks \""),
        ("[\"leaves\", \"heat\"]", "\"Heat, leaves\""),
        ("stop_at", "stop-at"),
    ] {
        assert_eq!(parse(&SAMPLE.replacen(clean, typed, 1)), parse(SAMPLE), "{typed}");
    }
}

#[test]
fn a_mistake_is_refused_with_its_line_and_its_cause() {
    for (clean, mistake, cause) in [
        ("format = 1", "format = 3", "needs a newer SynQuake"),
        ("title = \"Two rooms\"", "title = \" \"", "the title is empty"),
        ("title = \"Two rooms\"", "title = Two rooms", "is not TOML"),
        ("speed = 10", "sped = 10", "Did you mean `speed`?"),
        ("speed = 10", "speed = 0", "from 1 to 1000"),
        ("speed = 10", "seed = 10", "put it under `[options]`"),
        ("speed = 10", "TRY = 'again'", "given twice"),
        ("\"heat\"", "\"heet\"", "Did you mean `heat`?"),
        ("\"deadlock\"", "\"livelock\"", "no stepper preset"),
        ("\"locks\"", "\"lock\"", "Did you mean `locks`?"),
        ("threads = 2", "threads = 0", "threads must be from 1 to 64"),
        ("threads = 2", "threads = \"two\"", "takes a whole number"),
        ("threads = 2", "threads = [1, 2]", "takes a word"),
        ("players = 40", "players = 99999999999", "too large"),
        ("players = 40", "players = 5000", "do not fit"),
        ("players = 40", "text = 'late'", "put it above `[options]`"),
        ("players = 40", "map = 'paper'", "the map is given twice"),
        ("players = 40", "quests = 'centr'", "Did you mean `centre`?"),
        ("players = 40", "range = 'far'", "no range `far`"),
        ("#..a.#...#", "#..a.#..#", ""),
        ("[[map.quest]]", "[[quest]]", "no key `quest`"),
    ] {
        let fault = parse(&SAMPLE.replacen(clean, mistake, 1)).unwrap_err();
        let line = formats::line_at(SAMPLE, SAMPLE.find(clean).unwrap());
        assert!(fault.line == Some(line) && fault.cause.contains(cause), "{mistake}: {fault:?}");
    }
    let long = format!("format = 1\ntitle = 'a'\ntext = '{}'", "a".repeat(limits::LESSON_TEXT_CHARS + 1));
    assert_eq!(parse(&long).unwrap_err().line, Some(3));
}

#[test]
fn a_mutant_is_a_lesson_that_can_run_or_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    crate::fuzz::file(file.path(), SAMPLE.as_bytes(), 1500, |path| {
        let lesson = Lesson::read(path)?;
        crate::engine::server::check_options(&lesson.options).unwrap();
        lesson.map.check().unwrap();
        Ok(())
    });
}

#[test]
fn what_is_written_is_read_back_and_needs_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.toml");
    let mut odd = parse(SAMPLE).unwrap();
    (odd.title, odd.to_try) = ("\"'''\\ é".into(), "[map]\n\n\"\"\"".into());
    (odd.options.seed, odd.options.physics, odd.options.range) = (u64::MAX, Physics::Extra(9), Range::Long);
    odd.options.map = path.to_str().unwrap().into();
    for lesson in BUILT_IN.iter().chain([&odd]) {
        lesson.write(&path).unwrap();
        assert!(is_lesson(&path));
        assert_eq!(&Lesson::read(&path).unwrap(), lesson);
        assert_eq!(formats::load_map(&lesson.options).unwrap().map, *lesson.map);
    }

    let mut painted = BUILT_IN[0].clone();
    Arc::make_mut(&mut painted.map).walls.set(Cell::new(3, 3), true);
    painted.write(&path).unwrap();
    assert_eq!(Lesson::read(&path).unwrap().map, painted.map);
    assert!(Lesson { title: " ".into(), ..odd }.write(&path).is_err());
    assert_eq!(Lesson::read(&path).unwrap().title, painted.title);
}

#[test]
fn a_map_file_is_found_beside_its_lesson_and_is_not_taken_for_one() {
    let folder = tempfile::tempdir().unwrap();
    let [path, map] = ["lesson.toml", "room.toml"].map(|name| folder.path().join(name));
    std::fs::write(&path, "format = 1\ntitle = 'A room'\nmap = 'room.toml'").unwrap();
    assert!(Lesson::read(&path).unwrap_err().to_string().contains("lesson.toml, line 3: "));
    let room = parse(SAMPLE).unwrap().map;
    formats::write_map(&map, &room).unwrap();
    assert_eq!((Lesson::read(&path).unwrap().map, is_lesson(&map)), (room, false));
}

#[test]
fn every_built_in_lesson_runs_and_has_its_words() {
    assert!(BUILT_IN.len() >= 6);
    for lesson in BUILT_IN.iter() {
        assert!(!lesson.text.is_empty() && !lesson.to_try.is_empty(), "{}", lesson.title);
        assert_eq!(run(lesson, lesson.options.clone(), 2).0.frame(), 2);
    }
}

#[test]
fn the_balancers_share_the_load_as_their_lesson_says() {
    let lesson = built_in("Balancers: who gets which player");
    let busiest_share = |balancer: &str| {
        let options = Options { balancer: balancer.into(), players: Some(500), ..lesson.options.clone() };
        let last = run(lesson, options, 150).1.pop().unwrap();
        f64::from(last.threads.iter().map(|load| load.actions).max().unwrap()) / 500.0
    };
    let shares = ["round-robin", "locality", "blocks"].map(busiest_share);
    assert!(shares[0] == 0.5 && shares[1] < 0.6 && shares[2] > 0.9, "{shares:?}");
}

#[test]
fn the_manuals_example_is_a_lesson_and_it_lists_every_built_in_one() {
    let manual = include_str!("../../../../docs/lessons.md");
    let example = manual.split("```").nth(1).unwrap().trim_start_matches("toml");
    assert_eq!(parse(example).unwrap().map.quests.len(), 1);
    assert!(BUILT_IN.iter().all(|lesson| manual.contains(&lesson.title)));
}

#[test]
fn a_lesson_keeps_its_line_breaks_and_its_placed_players_through_a_save_and_a_restart() {
    const STORED: &str = include_str!("../../../../tests/data/lesson-2.toml");
    let lesson = parse(STORED).unwrap();
    assert_eq!(lesson.text, "Look for:\n- who strikes first, and why\n- who runs\n\nThen restart.");
    assert_eq!(parse(&write::as_toml(&lesson)).unwrap(), lesson);
    let (mut server, _) = run(&lesson, lesson.options.clone(), 5);
    server.apply(crate::engine::server::Change::Restart).unwrap();
    let players: Vec<_> = server.snapshot().players.iter().map(|it| (it.at.x, it.at.y, it.life)).collect();
    assert_eq!((&players[..2], players.len()), (&[(8, 8, 100), (12, 8, 3)][..], 3));
    for bad in ["[12, 8]", "[12, 8, 0]", "[32, 8, 3]", "[-1, 8, 3]", "'12 8 3'"] {
        assert_eq!(parse(&STORED.replace("[12, 8, 3]", bad)).unwrap_err().line, Some(12), "{bad}");
    }
}
