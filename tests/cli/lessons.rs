//! A lesson's file, given to the command line.

use crate::sandbox::{Sandbox, messages};

const LESSON: &str = include_str!("../data/lesson-1.toml");

#[test]
fn a_lesson_sets_the_world_and_flags_win_over_it() {
    let sandbox = Sandbox::new();
    sandbox.write("week 3/rooms.toml", LESSON.replace('\n', "\r\n"));
    sandbox.write("rooms.toml.txt", LESSON);
    for file in ["'week 3/rooms.toml'", "rooms.toml.txt"] {
        let config =
            &sandbox.report(&format!("run {file} --frames 3 --threads 1 --dump world.json"))["config"];
        assert!(config["sync"] == "locks" && config["players"] == 40 && config["threads"] == 1, "{config}");
        assert_eq!(sandbox.json("world.json")["width"], 160);
    }
    assert_eq!(sandbox.report("run --map rooms.toml.txt --frames 0")["config"]["sync"], "stm");
}

#[test]
fn a_broken_lesson_is_refused_by_line_before_any_window_opens() {
    let sandbox = Sandbox::new();
    sandbox.write("rooms.toml", LESSON.replace("\"locks\"", "\"lock\""));
    for command in ["", "run"] {
        sandbox.refused(&format!("{command} rooms.toml"), &["rooms.toml, line 18", "Did you mean `locks`?"]);
    }
}

#[test]
fn the_ring_loses_nothing_with_a_word_each_and_refuses_an_odd_size() {
    let sandbox = Sandbox::new();
    let ring = &sandbox.report("ring --size 8")["rings"][0];
    assert!(
        ring["size"] == 8 && ring["word_each"]["lost_updates"] == 0 && ring["one_word"]["sent"].is_u64(),
        "{ring}"
    );
    sandbox.refused("ring --size 12", &["power of two", "12"]);
}

const RIGHT: &str = include_str!("../../assets/scripts/leaf-locks.rhai");

#[test]
fn a_failing_schedule_is_kept_as_a_lesson_that_needs_no_script_beside_it() {
    let sandbox = Sandbox::new();
    sandbox.write("wrong.rhai", RIGHT.replace("action.leaves()", "[action.home()]"));
    let output = sandbox.call("explore --sync wrong.rhai --json --out bug.toml");
    let found: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && found["failure"]["kind"] == "not-serializable", "{found}");
    std::fs::remove_file(sandbox.path("wrong.rhai")).unwrap();
    assert_eq!(sandbox.report("run bug.toml --frames 1 --threads 1")["config"]["sync"], "wrong.rhai");
}

#[test]
fn a_save_holds_its_script() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.rhai", RIGHT.replace('\n', "\r\n"));
    sandbox.done("run --sync mine.rhai --players 50 --threads 2 --frames 3 --save world");
    sandbox.write("mine.rhai", "not a script");
    assert_eq!(sandbox.report("run --resume world --frames 6 --audit")["config"]["sync"], "mine.rhai");
}

/// Tries `HAND_IN_BYTES`.
#[test]
fn marking_trusts_no_score_and_a_bad_hand_in_costs_only_its_own_row() {
    let (sandbox, right) = (Sandbox::new(), include_str!("../data/hand-in-1.json"));
    sandbox.write("lesson.toml", include_str!("../data/lesson-3.toml"));
    sandbox.write("in/a.json", format!("\u{feff}{right}"));
    sandbox.write("in/b.json", right.replace("lock(0); action", "action").replace(" unlock(0);", ""));
    sandbox.write("in/c.json", right.replace("action.perform();", "loop {}"));
    sandbox.write("in/d.json", &right[..90]);
    sandbox.write("in/e.json", format!("{right}{}", " ".repeat(8 << 20)));
    sandbox.write("in/f.json", right.replace("One lock", "One Lock"));
    let output = sandbox.call("grade lesson.toml in --out marks.csv");
    assert!(output.status.success() && messages(&output).contains("more than one hand-in has the name"));
    let rows = sandbox.csv("marks.csv");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["points"].as_str())),
        ["2", "1", "1", "", "", ""],
        "{rows:?}"
    );
    assert!(rows[0]["name"] == "'=Student 1, \"é\"" && rows[4]["status"].contains("8 MiB"), "{rows:?}");
    assert!(
        rows[5]["status"].contains("`One Lock`") && rows[0]["lesson_1_step_2_note"].contains("(measured: "),
        "{rows:?}"
    );
}
