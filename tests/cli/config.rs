//! `--config`.

use crate::sandbox::{Sandbox, messages};

const KEPT: &str = include_str!("../data/config-1.toml");

#[test]
fn a_file_gives_the_same_world_as_its_flags_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let by_flags = sandbox.report(
        "run --map empty --quests one --phase-frames 40 --players 60 --apples 20 --range long --physics off \
         --threads 1 --sync locks --balancer round-robin --seed 7 --audit --frames 5",
    );
    let windows = format!("\u{feff}{}", KEPT.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for form in [KEPT.as_bytes(), windows.as_bytes(), &utf16, KEPT.replace('_', "-").as_bytes()] {
        sandbox.write("c.toml", form);
        let by_file = sandbox.report("run --config c.toml");
        assert_eq!(
            (&by_file["config"], &by_file["world_hash"]),
            (&by_flags["config"], &by_flags["world_hash"])
        );
    }
}

#[test]
fn flags_win_wherever_they_stand() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", KEPT);
    let report = sandbox.report("run --seed 1 --config c.toml --audit=off --frames 2");
    assert_eq!([&report["config"]["seed"], &report["frames"], &report["config"]["players"]], [1, 2, 60]);
    assert!(report["audit"].is_null());
}

#[test]
fn a_map_is_found_beside_the_file_and_outputs_go_where_the_command_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("lab/room.txt", "........\n........\n");
    sandbox.write("lab/c.toml", "map = 'room.txt'\nframes = 2\ndump = 'world.json'");
    sandbox.done("run --config lab/c.toml");
    assert_eq!(sandbox.json("world.json")["width"], 32);
}

#[test]
fn no_command_passes_over_a_key_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "players = 20\nthreads = 1\nframes = 2\ntrace = 't.json'");
    for command in ["race", "schedule", "forecast --no-check --transfer-ns 9", "scene run pile --bodies 2"] {
        let output = sandbox.call(&format!("{command} --config c.toml"));
        assert!(output.status.success() && messages(&output).contains("line 4: --trace"), "{command}");
        sandbox.refused(&format!("{command} --trace t.json"), &["--trace", "synquake run"]);
    }
    assert!(!sandbox.path("t.json").exists());
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    let sandbox = Sandbox::new();
    for (mistake, cause) in [
        ("theads = 2", "`threads`"),
        ("threads = 0", "from 1 to 64"),
        ("threads = [1, 2]", "one value"),
        ("players = 2.000", "2.000"),
        ("sync = 'lokcs'", "`locks`"),
        ("sync = locks", "sync = \"locks\""),
        ("audit = 'maybe'", "on or off"),
        ("physics = 2000000", "physics"),
        ("map = \"C:\\maps\\a.map\"", "single quotes"),
        ("format = 2", "format 1"),
    ] {
        sandbox.write("c.toml", format!("# An experiment\nseed = 3\n{mistake}\n"));
        sandbox.refused("run --config c.toml", &["c.toml, line 3", cause]);
    }
    sandbox.refused("run --config none.toml", &["none.toml", "no such file"]);
    sandbox.write("c.toml", "format = 1\nrows = ['..']");
    sandbox.refused("run --config c.toml", &["c.toml", "--map"]);
    sandbox.write("c.toml", "#".repeat(300_000));
    sandbox.refused("run --config c.toml", &["c.toml", "limit"]);
}
