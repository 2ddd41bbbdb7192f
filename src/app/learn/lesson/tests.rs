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
    let mut server = Server::new(options, lesson.steps[0].map.clone()).unwrap();
    let stats = server.run(Plan { frames, deadline: None, record_last: false }, &|| false).unwrap();
    (server, stats)
}

#[test]
fn a_file_of_format_1_is_read_whole() {
    let lesson = parse(SAMPLE).unwrap();
    assert_eq!(
        lesson.steps[0].text,
        "Everyone must pass one door, so the leaves round it are busy.\n\nWatch the heat gather there."
    );
    assert_eq!(
        (lesson.title.as_str(), lesson.steps[0].to_try.as_str()),
        ("Two rooms", "Set Strategy to precise.")
    );
    assert_eq!(lesson.steps[0].overlays, Overlays::from_iter([Overlay::Leaves, Overlay::Heat]));
    assert_eq!(
        (lesson.speed, lesson.stop_at, &lesson.steps[0].stepper),
        (Some(10), Some(500), &Some(Demonstration::Preset("deadlock")))
    );
    let expected = Options {
        map: "sample.toml".into(),
        players: Some(40),
        threads: 2,
        sync: "locks".into(),
        partial_rollback: true,
        ..Options::default()
    };
    assert_eq!(lesson.steps[0].options, expected);
    assert_eq!(
        (lesson.steps[0].map.width(), lesson.steps[0].map.cell_size, lesson.steps[0].map.quests[0].at),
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
        ("format = 1", "format = 4", "needs a newer SynQuake"),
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
        crate::engine::server::check_options(&lesson.steps[0].options).unwrap();
        lesson.steps[0].map.check().unwrap();
        Ok(())
    });
}

#[test]
fn what_is_written_is_read_back_and_needs_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.toml");
    let mut odd = parse(SAMPLE).unwrap();
    (odd.title, odd.steps[0].to_try) = ("\"'''\\ é".into(), "[map]\n\n\"\"\"".into());
    (odd.steps[0].options.seed, odd.steps[0].options.physics, odd.steps[0].options.range) =
        (u64::MAX, Physics::Extra(9), Range::Long);
    odd.steps[0].options.map = path.to_str().unwrap().into();
    for lesson in BUILT_IN.lessons.iter().chain([&odd]) {
        lesson.write(&path).unwrap();
        assert!(is_lesson(&path));
        assert_eq!(&Lesson::read(&path).unwrap(), lesson);
        assert_eq!(formats::load_map(&lesson.steps[0].options).unwrap().map, *lesson.steps[0].map);
    }

    let mut painted = BUILT_IN.lessons[0].clone();
    Arc::make_mut(&mut painted.steps[0].map).walls.set(Cell::new(3, 3), true);
    painted.write(&path).unwrap();
    assert_eq!(Lesson::read(&path).unwrap().steps[0].map, painted.steps[0].map);
    assert!(Lesson { title: " ".into(), ..odd }.write(&path).is_err());
    assert_eq!(Lesson::read(&path).unwrap().title, painted.title);
}

#[test]
fn a_map_file_is_found_beside_its_lesson_and_is_not_taken_for_one() {
    let folder = tempfile::tempdir().unwrap();
    let [path, map] = ["lesson.toml", "room.toml"].map(|name| folder.path().join(name));
    std::fs::write(&path, "format = 1\ntitle = 'A room'\nmap = 'room.toml'").unwrap();
    assert!(Lesson::read(&path).unwrap_err().to_string().contains("lesson.toml, line 3: "));
    let room = parse(SAMPLE).unwrap().steps.remove(0).map;
    formats::write_map(&map, &room).unwrap();
    assert_eq!((Lesson::read(&path).unwrap().steps.remove(0).map, is_lesson(&map)), (room, false));
}

#[test]
fn a_stored_course_and_its_lesson_of_format_3_are_read_whole_and_their_mutants_do_no_harm() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data");
    let course = Course::read(&data.join("course-1.toml")).unwrap();
    assert_eq!((course.title.as_str(), &course.lessons[0]), ("Week 3", &BUILT_IN.lessons[0]));
    let [question, prediction, goal] = &course.lessons[1].steps[..] else { panic!("it has three steps") };
    assert!(
        matches!(&question.task, Some(Task::Question(Question { answer: Some(2), .. })))
            && question.is_paused
    );
    assert!(matches!(&question.stepper, Some(Demonstration::Scene(scene)) if scene.order == [0, 1, 0]));
    assert!(
        matches!(&prediction.task, Some(Task::Prediction(it)) if it.change["depth"] == 1)
            && prediction.settle == 5
    );
    assert!(
        matches!(&goal.task, Some(Task::Goal(it)) if it.explorer && it.at_least[&Figure::Speedup] == 0.2)
    );
    assert_eq!((goal.camera, goal.options.scripts.sync.is_some()), (Some(Rect::new(0, 0, 200, 100)), true));
    let file = tempfile::NamedTempFile::new().unwrap();
    crate::fuzz::file(file.path(), &std::fs::read(data.join("lesson-3.toml")).unwrap(), 400, |path| {
        Course::read(path).map(drop)
    });
}

#[test]
fn the_manuals_example_is_a_lesson_and_it_lists_every_built_in_one() {
    let manual = include_str!("../../../../docs/lessons.md");
    let example = manual.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    assert_eq!(parse(example).unwrap().steps[0].map.quests.len(), 1);
    assert!(
        BUILT_IN
            .lessons
            .iter()
            .all(|lesson| include_str!("../../../../docs/course.md").contains(&lesson.title))
    );
}

#[test]
fn a_lesson_keeps_its_line_breaks_and_its_placed_players_through_a_save_and_a_restart() {
    const STORED: &str = include_str!("../../../../tests/data/lesson-2.toml");
    let lesson = parse(STORED).unwrap();
    assert_eq!(lesson.steps[0].text, "Look for:\n- who strikes first, and why\n- who runs\n\nThen restart.");
    assert_eq!(parse(&write::as_toml(&lesson)).unwrap(), lesson);
    let (mut server, _) = run(&lesson, lesson.steps[0].options.clone(), 5);
    server.apply(crate::engine::server::Change::Restart).unwrap();
    let players: Vec<_> = server.snapshot().players.iter().map(|it| (it.at.x, it.at.y, it.life)).collect();
    assert_eq!((&players[..2], players.len()), (&[(8, 8, 100), (12, 8, 3)][..], 3));
    for bad in ["[12, 8]", "[12, 8, 0]", "[32, 8, 3]", "[-1, 8, 3]", "'12 8 3'"] {
        assert_eq!(parse(&STORED.replace("[12, 8, 3]", bad)).unwrap_err().line, Some(12), "{bad}");
    }
}
