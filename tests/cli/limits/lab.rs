//! The limits of sweeps, forecasts and the checkpoint exercise.

use super::trial::{Trial, each, on_file, padded};
use super::values::{EXERCISE_OBJECTS, SWEEP_PLOTS, SWEEP_VALUES};
use crate::sandbox::{Sandbox, messages};

const TINY: &str = "map = 'room.txt'\nwarmup = 0\nframes = 1\nplayers = 2\napples = 0\nthreads = 1\n";
const JOURNAL: &str = include_str!("../../data/journal-1.jsonl");

fn sweep(sandbox: &Sandbox, flags: &str, keys: String) -> String {
    sandbox.write("room.txt", "....\n....\n");
    on_file(sandbox, &format!("sweep --out out {flags}"), "sweep.toml", format!("{TINY}{keys}"))
}

fn seeds(count: usize) -> String {
    format!("seed = [{}]\n", each(count, |seed| format!("{seed}, ")))
}

fn runs(count: usize) -> String {
    format!("{}repeats = {}", seeds(SWEEP_VALUES), count.div_ceil(SWEEP_VALUES))
}

fn schedule(sandbox: &Sandbox, text: String) -> String {
    on_file(sandbox, "checkpoint explain --checkpoint zigzag --schedule", "schedule.txt", text)
}

trials! {
    one_shard_of_the_most_runs: SWEEP_RUNS => |sandbox, n| sweep(sandbox, "--shard 1/1000", runs(n));
    #[ignore = "dear"]
    the_most_runs: SWEEP_RUNS, 3072 MiB, 600 s => |sandbox, n| sweep(sandbox, "", runs(n));
    shards: SWEEP_RUNS => |sandbox, n| sweep(sandbox, &format!("--shard 1/{n}"), "repeats = 1".into());
    repeats: SWEEP_REPEATS => |sandbox, n| sweep(sandbox, "", format!("repeats = {n}"));
    values: SWEEP_VALUES => |sandbox, n| sweep(sandbox, "", format!("{}repeats = 1", seeds(n)));
    sweep_bytes: SMALL_FILE_BYTES => |sandbox, n| sweep(sandbox, "", padded("repeats = 1", n - TINY.len()));
    #[ignore = "dear"]
    journal_bytes: JOURNAL_BYTES, 2048 MiB, 300 s => |sandbox, n| {
        let (begin, runs) = JOURNAL.split_at(JOURNAL.find('\n').unwrap() + 1);
        let room = n - begin.len();
        let journal = format!("{begin}{}{}", runs.repeat(room / runs.len()), "\n".repeat(room % runs.len()));
        on_file(sandbox, "sweep --out out --merge", "journal.jsonl", journal)
    };
    transfer_ns: TRANSFER_NS => |_, n| format!("forecast --players 20 --frames 2 --no-check --transfer-ns {n}");

    schedule_bytes: SMALL_FILE_BYTES => |sandbox, n| schedule(sandbox, padded("t1 O1", n));
    objects: EXERCISE_OBJECTS => |sandbox, n| schedule(sandbox, format!("t1 O{n}"));
    ticks: EXERCISE_TICKS => |sandbox, n| schedule(sandbox, format!("every {n}\nt{n} O1"));
    write_ticks: EXERCISE_WRITE_TICKS => |sandbox, n| {
        schedule(sandbox, format!("every 1\nwrite {n}\nt1000 O{EXERCISE_OBJECTS}"))
    };
    updates: EXERCISE_UPDATES => |sandbox, n| {
        schedule(sandbox, each(n, |index| format!("t{} O{}\n", 1 + index % 1000, 1 + index % 12)))
    };
}

/// Tries `SWEEP_PLOTS`.
#[test]
fn plots_past_the_limit_are_left_to_the_tables() {
    for count in [SWEEP_PLOTS, SWEEP_PLOTS + 1] {
        let sandbox = Sandbox::new();
        let axes = "repeats = 1\nplots = ['time']\nx = 'sync'\nseries = 'range'\n\
            sync = ['serial', 'locks']\nrange = ['short', 'long']";
        let output = Trial::default().call(
            &sandbox,
            &sweep(&sandbox, "", format!("{}{axes}", seeds(count).replace("seed", "physics"))),
        );
        assert!(output.status.success(), "{}", messages(&output));
        assert_eq!(std::fs::read_dir(sandbox.path("out/plots")).unwrap().count(), SWEEP_PLOTS);
        assert_eq!(sandbox.text("out/report.html").contains("summary.csv has all"), count > SWEEP_PLOTS);
    }
}
