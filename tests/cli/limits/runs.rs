//! The limits of a world's options, of what a run writes, and of lessons and saves.

use super::trial::{Trial, on_file, padded};
use super::values::{QUESTS, SAVE_FILE_BYTES};
use crate::sandbox::{Sandbox, messages};

const FEW: &str = "run --players 10 --apples 10 --threads 2 --frames 2";
const WIDEST: &str = "run --map empty --cell-size 256 --threads 2 --frames 1";

fn lesson(sandbox: &Sandbox, keys: String) -> String {
    on_file(sandbox, FEW, "lesson.toml", format!("format = 1\n{keys}"))
}

trials! {
    threads: THREADS => |_, n| format!("{FEW} --threads {n}");
    players: PLAYERS, 1024 MiB, 30 s => |_, n| format!("{WIDEST} --players {n}");
    apples: APPLES => |_, n| format!("{WIDEST} --apples {n}");
    batch: BATCH => |_, n| format!("{FEW} --players 5000 --scheduler dataflow --batch {n}");
    tree_depth: TREE_DEPTH => |_, n| format!("{WIDEST} --depth {n}");
    physics_rounds: PHYSICS_ROUNDS => |_, n| format!("{FEW} --physics {n}");
    checkpoint_frames: CHECKPOINT_FRAMES => |_, n| format!("{FEW} --save world --checkpoint-every {n}");
    config_bytes: SMALL_FILE_BYTES => |sandbox, n| {
        on_file(sandbox, &format!("{FEW} --config"), "config.toml", padded("seed = 2", n))
    };
    last_phase: FRAMES, saying "phase-frames" => |sandbox, n| {
        let line = format!("{FEW} --phase-frames {} --quests", (n as u64).div_ceil(QUESTS as u64));
        on_file(sandbox, &line, "quests.txt", format!("{} 0 0.5 0.5", QUESTS - 1))
    };

    picture_side: PICTURE_SIDE => |_, n| format!("{FEW} --screenshot a.png --size {n}x200");
    #[ignore = "dear"]
    largest_picture: PICTURE_SIDE, 3072 MiB, 120 s => |_, n| format!("{FEW} --screenshot a.png --size {n}x{n}");
    #[ignore = "dear"]
    largest_animation: PICTURE_SIDE, 4096 MiB, 240 s => |_, n| {
        format!("{FEW} --gif a.gif --gif-frames 1 --size {n}x{n}")
    };
    animation_frames: ANIMATION_FRAMES => |_, n| {
        format!("{FEW} --map neighbours --threads 1 --frames {n} --gif a.gif --gif-frames {n} --size 32x32")
    };
    trace_frames: TRACE_FRAMES => |_, n| {
        format!("{FEW} --threads 1 --players 1 --frames {n} --trace a.json --trace-frames {n}")
    };
    #[ignore = "dear"]
    trace_actions: TRACE_ACTIONS, 512 MiB, 60 s => |_, n| {
        format!("run --players 1000 --threads 2 --frames {0} --trace a.json --trace-frames {0}", n.div_ceil(1000))
    };

    lesson_title: LESSON_TITLE_CHARS => |sandbox, n| lesson(sandbox, format!("title = '{}'", "é".repeat(n)));
    lesson_text: LESSON_TEXT_CHARS => |sandbox, n| lesson(sandbox, format!("title = 'a'\ntry = '{}'", "é".repeat(n)));
    lesson_speed: LESSON_SPEED => |sandbox, n| lesson(sandbox, format!("title = 'a'\nspeed = {n}"));
    lesson_steps: LESSON_STEPS => |sandbox, n| lesson(sandbox, format!("title = 'a'\nmap = 'crossing'\n{}", "[[step]]\n".repeat(n)));
    lesson_settling: LESSON_FRAMES => |sandbox, n| lesson(sandbox, format!("title = 'a'\nsettle = {n}\noptions.players = 10"));
    stepped_threads: STEPPED_THREADS => |sandbox, n| {
        let players = Vec::from_iter((0..n).map(|at| format!("{{ x = {}, y = 4, heading = 'down', stride = 1 }}", 4 * at)));
        lesson(sandbox, format!("title = 'a'\nstepper.players = [{}]", players.join(", ")))
    };
    shared_numbers: SHARED_NUMBERS, 2048 MiB, 20 s => |sandbox, n| {
        let script = format!("fn run(action) {{ for key in 0..{n} {{ store(key, 1); }} action.perform(); }}");
        on_file(sandbox, "run --players 1 --threads 1 --frames 1 --sync", "many.rhai", script)
    };
    lesson_stop: FRAMES => |sandbox, n| lesson(sandbox, format!("title = 'a'\nstop_at = {n}"));
    ring_slots: RING_SLOTS => |_, n| format!("ring --size {}", n.next_power_of_two());
}

/// Tries `SAVE_FILE_BYTES`.
#[test]
fn a_saved_file_past_its_limit_is_passed_over_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.done(&format!("{FEW} --save world"));
    let files = std::fs::read_dir(sandbox.path("world")).unwrap().map(|entry| entry.unwrap().path());
    let newest = files.filter(|path| path.extension().is_some_and(|it| it == "full" || it == "delta")).max();
    let file = std::fs::File::options().write(true).open(newest.unwrap()).unwrap();
    for (bytes, cause) in [(SAVE_FILE_BYTES, "checksum"), (SAVE_FILE_BYTES + 1, "limit of 128 MiB")] {
        file.set_len(bytes).unwrap();
        let output = Trial::default().call(&sandbox, "save info world");
        let said = format!("{}{}", String::from_utf8_lossy(&output.stdout), messages(&output));
        assert!(output.status.success() && said.contains(cause), "{said}");
    }
}

#[test]
#[ignore = "dear"]
fn the_fullest_world_is_saved_and_resumed() {
    let (sandbox, trial) = (Sandbox::new(), Trial::default().within(2048, 120));
    let save = format!("{WIDEST} --players 1000000 --apples 1000000 --frames 3 --save world");
    for line in [&save, "run --resume world --frames 4"] {
        let output = trial.call(&sandbox, line);
        assert!(output.status.success() && !messages(&output).contains("limit"), "{}", messages(&output));
    }
}
