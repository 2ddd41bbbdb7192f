//! Saving, resuming and killing the real program, and the checkpoint exercise.

use crate::sandbox::{SMALL, Sandbox, messages};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::time::{Duration, Instant};
use synquake::{Options, Simulation};

const ALGORITHMS: [&str; 5] = ["naive", "copy-on-update", "zigzag", "ping-pong", "dirty-blocks"];
const ENDLESS: &str = "--frames 1000000000";

/// Kills its process however the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Returns once the world has been recovered, and is about to run.
fn resumed(sandbox: &Sandbox, flags: &str) -> (Running, impl Iterator<Item = String> + use<>) {
    let mut child = sandbox.command(&format!("run --resume world {ENDLESS} {flags}")).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let (running, first) = (Running(child), lines.next());
    assert!(first.as_ref().is_some_and(|line| line.starts_with("Resumed")), "{first:?}");
    (running, lines)
}

/// Returns once the resumed world has written something, however busy the machine is.
fn under_way(sandbox: &Sandbox, flags: &str) -> Running {
    let ((running, _), start) = (resumed(sandbox, flags), Instant::now());
    let newest = || {
        let names = std::fs::read_dir(sandbox.path("world")).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter_map(|name| name.into_string().ok()).filter(|name| name.starts_with('0')).max()
    };
    while newest().is_none_or(|name| name.ends_with("-000000000000.full")) {
        assert!(start.elapsed() < Duration::from_secs(60), "the world does not move");
        std::thread::sleep(Duration::from_millis(1));
    }
    running
}

/// Checks states, in the order of their frames, against a `SMALL` world under `regions` that never stopped.
fn assert_all_existed(states: &[Value]) {
    let mut options = Options::default();
    (options.players, options.apples, options.threads, options.sync) =
        (Some(100), Some(40), 1, "regions".into());
    let mut unbroken = Simulation::new(options).unwrap();
    for state in states {
        let frames = state["frame"].as_u64().unwrap().checked_sub(unbroken.frame());
        unbroken.run(frames.expect("a world never goes back behind what was recovered")).unwrap();
        assert_eq!(state["world_hash"], format!("{:016x}", unbroken.report().world_hash), "{state}");
    }
}

/// Each world is killed 42 times: as it recovers, as it runs, and after its log has been synced.
#[test]
fn after_210_kills_at_random_moments_each_world_is_one_that_never_stopped() {
    let kills = |(seed, algorithm): (u64, &str)| {
        let (sandbox, mut dice, mut states) = (Sandbox::new(), seed, Vec::new());
        // The extra arithmetic changes no world, and keeps these short enough to run again.
        sandbox.done(&format!(
            "run {SMALL} --sync regions --physics 2000 --frames 1 --save world --checkpoint {algorithm}"
        ));
        for kill in 0..42 {
            dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            let moment = Duration::from_micros((dice >> 33) % 40_000);
            let running = match kill % 7 {
                0 => Running(sandbox.command(&format!("run --resume world {ENDLESS}")).spawn().unwrap()),
                1 => under_way(&sandbox, "--checkpoint-every 100000"),
                every => {
                    under_way(&sandbox, &format!("--checkpoint-every {every} --threads {}", every % 2 + 1))
                }
            };
            std::thread::sleep(moment);
            drop(running);
            states.push(sandbox.report("save info world"));
            assert_eq!(states[kill]["warnings"], json!([]));
        }
        let end = states[41]["frame"].as_u64().unwrap() + 20;
        states.push(sandbox.report(&format!("run --resume world --frames {end}")));
        assert_all_existed(&states);
        assert!(end > 50, "{algorithm} hardly ran");
        states.iter().filter(|state| state["replayed_frames"].as_u64() > Some(0)).count()
    };
    let replays: usize = std::thread::scope(|scope| {
        let worlds: Vec<_> = (1..).zip(ALGORITHMS).map(|world| scope.spawn(move || kills(world))).collect();
        worlds.into_iter().map(|world| world.join().unwrap()).sum()
    });
    assert!(replays > 0, "no recovery needed the log");
}

#[cfg(unix)]
#[test]
fn a_signal_loses_nothing_and_a_second_process_is_refused_meanwhile() {
    let sandbox = Sandbox::new();
    sandbox.done(&format!("run {SMALL} --frames 3 --save world"));
    for signal in ["TERM", "INT"] {
        let ((mut running, _messages), start) = (resumed(&sandbox, "--json"), Instant::now());
        sandbox.refused("run --resume world", &["world", "in use"]);
        sandbox.refused("run --save world", &["world", "in use"]);
        let first = sandbox.report("save info world")["frame"].clone();
        while sandbox.report("save info world")["frame"] == first {
            assert!(start.elapsed() < Duration::from_secs(60));
        }
        crate::sandbox::signal(&running.0, signal);
        let report: Value = serde_json::from_reader(running.0.stdout.take().unwrap()).unwrap();
        assert!(running.0.wait().unwrap().success());
        let saved = sandbox.report("save info world");
        assert_eq!(
            (&saved["checkpoint_frame"], &saved["world_hash"]),
            (&report["frame"], &report["world_hash"])
        );
    }
}

/// The system's own limit on a file's size stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_is_reported_and_the_run_goes_on() {
    let sandbox = Sandbox::new();
    let limited = |blocks: u32, flags: &str| {
        let line = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" run --map empty {SMALL} {flags}");
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &line, env!("CARGO_BIN_EXE_synquake")]).current_dir(sandbox.path(""));
        command.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::piped()).spawn().unwrap()
    };
    let output = limited(1, "--save world").wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(1) && messages(&output).contains("world: the world cannot be saved")
    );

    let mut running = Running(limited(16, &format!("--save world {ENDLESS}")));
    let mut lines = BufReader::new(running.0.stderr.take().unwrap()).lines().map(Result::unwrap).take(8);
    assert!(lines.any(|line| line.contains("the action log cannot be written") && line.contains("runs on")));
    drop(running);
    assert!(sandbox.report("save info world")["frame"].as_u64() > Some(0));
}

#[test]
fn a_resumed_world_keeps_its_options_and_flags_that_clash_are_explained() {
    let sandbox = Sandbox::new();
    let first = sandbox.report(&format!("run {SMALL} --sync regions --seed 5 --frames 30 --save a/world"));
    sandbox.refused("run --save a/world", &["a/world", "never overwritten"]);
    sandbox
        .refused("run --resume a/world --seed 6 --players 7", &["--seed 5, not 6", "--players 100, not 7"]);
    sandbox.refused("run bridge --resume a/world", &["--map paper, not bridge"]);
    assert_eq!(sandbox.report("save info a/world")["world_hash"], first["world_hash"]);

    let copy = sandbox
        .report("run --resume a/world --save copy --seed 5 --sync locks --checkpoint zigzag --frames 45");
    let config = &copy["config"];
    assert_eq!(
        json!([copy["frames"], config["players"], config["sync"], config["checkpoint"]]),
        json!([15, 100, "locks", "zigzag"])
    );
    assert_eq!(sandbox.report("save info copy")["world_hash"], copy["world_hash"]);
    assert!(sandbox.done("save info a/world").contains("Frame       30,"));
    assert!(
        messages(&sandbox.call("run --resume copy --save ./copy --frames 10"))
            .contains("is at frame 45 already")
    );
}

#[test]
fn what_is_no_saved_world_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/a.txt", "mine");
    for (path, cause) in [("nowhere", "no such"), ("notes", "no saved world"), ("notes/a.txt", "is a file")] {
        sandbox.refused(&format!("save info {path}"), &[path, cause]);
        sandbox.refused(&format!("run --resume {path}"), &[path, cause]);
    }
    sandbox.refused("run --save notes/a.txt", &["is a file"]);
    sandbox.refused(
        "run --save new --checkpoint copy-on-update-sheet",
        &["copy-on-update-sheet", "Choose from"],
    );
    sandbox.refused("run --save new --checkpoint-every 0", &["checkpoint-every"]);
    assert_eq!(
        (sandbox.files(), std::fs::read_dir(sandbox.path("notes")).unwrap().count()),
        (vec!["notes".into()], 1)
    );
}

#[test]
fn the_exercise_is_explained_for_the_sheet_and_for_a_file() {
    let sandbox = Sandbox::new();
    let report = sandbox.report("checkpoint explain --checkpoint Zigzag");
    assert_eq!(report["checkpoints"][1]["versions"], json!([2, 1, 2]));
    assert_eq!(report["comparison"].as_array().unwrap().len(), 2 * ALGORITHMS.len());
    assert!(
        sandbox
            .done("checkpoint explain --checkpoint copy-on-update-sheet")
            .contains("o1'' o2'' o3''   FLAW: a state that never existed")
    );
    sandbox.write("mine.txt", "\u{feff}every 4\r\nt1 O2\r\n");
    assert_eq!(
        sandbox.report("checkpoint explain --schedule mine.txt")["checkpoints"][0]["versions"],
        json!([0, 1])
    );
    sandbox.write("bad.txt", "t1 O1\nt2 O99\n");
    sandbox.refused("checkpoint explain --schedule bad.txt", &["bad.txt, line 2", "from 1 to 12"]);
    sandbox.refused("checkpoint explain --checkpoint zigzog", &["Did you mean `zigzag`"]);
}
