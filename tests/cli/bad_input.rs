//! Each mistake gets one clear message, before any work is done.

use crate::sandbox::Sandbox;

/// A run that would never end, so a refusal that came only afterwards would hang the test.
const ENDLESS: &str = "run --frames 1000000000000";

#[test]
fn a_broken_or_missing_map_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("cut.map", "type octile\nheight 4\nwidth 4\nmap\n....\n..");
    sandbox.write("noise.map", [0u8, 159, 146, 150, 0, 0, 7]);
    sandbox.write("blank.toml", "");
    for start in ["run --map", "run", ""] {
        sandbox.refused(&format!("{start} cut.map"), &["cut.map", "line 6"]);
        for name in ["noise.map", "blank.toml", "nowhere.map"] {
            sandbox.refused(&format!("{start} {name}"), &[name]);
        }
    }
}

#[test]
fn more_players_than_fit_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("tiny.map", "type octile\nheight 2\nwidth 4\nmap\n....\n....\n");
    sandbox.refused("run tiny.map --players 5000", &["players"]);
    sandbox.refused("tiny.map --players 5000", &["players"]);
    assert_eq!(sandbox.report("run tiny.map --frames 3")["frames"], 3);
}

#[test]
fn a_number_out_of_range_is_refused_with_the_range() {
    let sandbox = Sandbox::new();
    for threads in ["0", "65", "-1", "two", "1.5", "''", "99999999999999999999999"] {
        sandbox.refused(&format!("run --threads {threads}"), &["threads", "from 1 to 64"]);
    }
    for (flag, value) in [
        ("depth", "17"),
        ("players", "1000001"),
        ("frames", "-5"),
        ("phase-frames", "0"),
        ("cell-size", "0"),
        ("physics", "1000001"),
        ("physics", "lots"),
        ("gif-frames", "0"),
        ("size", "big"),
    ] {
        sandbox.refused(&format!("run --{flag} {value}"), &[flag, value]);
    }
    sandbox.refused("run --trace t.json --trace-frames 900", &["trace-frames", "at most 500"]);
}

#[test]
fn a_mistyped_name_gets_the_nearest_one() {
    let sandbox = Sandbox::new();
    for (line, meant) in [
        ("run --sync lokcs", "`locks`"),
        ("run --balancer roundrobin", "`round-robin`"),
        ("run --stm tl3", "`tl2`"),
        ("run --scheduler barrier", "`barriers`"),
        ("run --map papr", "`paper`"),
        ("run --quests center", "`centre`"),
        ("run --overlays leaves,haet", "`heat`"),
        ("run --theads 2", "--threads"),
        ("rnu", "`run`"),
    ] {
        sandbox.refused(line, &[meant]);
    }
}

#[test]
fn an_unwritable_output_is_found_before_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "");
    for (flag, name) in [
        ("stats", "s.csv"),
        ("dump", "d.json"),
        ("trace", "t.json"),
        ("screenshot", "s.png"),
        ("gif", "a.gif"),
    ] {
        for folder in ["missing", "file"] {
            sandbox.refused(&format!("{ENDLESS} --{flag} {folder}/{name}"), &[name, "cannot be written"]);
        }
    }
    sandbox.refused("--stats missing/s.csv", &["s.csv", "cannot be written"]);
    sandbox.refused(&format!("{ENDLESS} --stats s.xlsx"), &["s.xlsx", ".csv or .json"]);
    sandbox.refused(&format!("{ENDLESS} --screenshot s.jpg"), &["s.jpg", ".png or .svg"]);
    assert_eq!(sandbox.files(), ["file"]);
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let sandbox = Sandbox::new();
    sandbox.write("room.txt", "....\n....\n");
    sandbox.refused("run room.txt --dump ./room.txt", &["--dump", "--map"]);
    sandbox.refused("run --stats out.json --trace ./out.json", &["--stats", "--trace"]);
    assert_eq!(sandbox.text("room.txt"), "....\n....\n");
}

#[test]
fn a_refused_run_leaves_older_results_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("stats.csv", "yesterday");
    sandbox.refused("run --stats stats.csv --map nowhere.map", &["nowhere.map"]);
    assert_eq!(sandbox.text("stats.csv"), "yesterday");
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_the_window_says_so_and_points_to_run() {
    let output = Sandbox::new().call(crate::sandbox::SMALL);
    let message = crate::sandbox::messages(&output);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{message}");
    assert!(message.contains("display") && message.contains("synquake run"), "{message}");
    assert_eq!(message.lines().filter(|line| !line.starts_with("warning")).count(), 1, "{message}");
}

#[test]
fn flags_that_cannot_be_followed_are_not_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.refused("--dump world.json", &["--dump", "synquake run"]);
    sandbox.refused("--cell-size 2 map info paper", &["cell-size", "after"]);
    sandbox.refused("run bridge --map halls", &["bridge", "halls"]);
    sandbox.refused("bridge run --frames 0 --map halls", &["bridge", "halls"]);
}

#[cfg(unix)]
#[test]
fn a_name_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("\u{1b}[2J.txt", "....\n....\n");
    for line in [
        "run '\u{1b}[2J.map'",
        "run --threads '\u{1b}[2J'",
        "run '--\u{1b}[2J'",
        "run '\u{1b}[2J.txt' --frames 1",
    ] {
        let output = sandbox.call(line);
        assert!(![output.stdout, output.stderr].concat().contains(&0x1b), "{line}");
    }
}
