//! `sweep`, `paper` and `forecast`.

use crate::sandbox::{Sandbox, messages};

const SWEEP: &str = "repeats = 2\nwarmup = 2\n[options]\nsync = ['Locks', 'stm']\nthreads = [1, 64]\nplayers = 40\nframes = 3\n";

fn with_sweep(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", text);
    sandbox
}

#[test]
fn a_row_holds_all_that_it_takes_to_run_it_again() {
    let sandbox = with_sweep(SWEEP);
    assert_eq!(sandbox.report("sweep s.toml --out out")["runs_done"], 8);
    let rows = sandbox.csv("out/runs.csv");
    let row = rows.iter().find(|row| row["threads"] == "1").unwrap();
    let again = format!(
        "run --sync {} --threads 1 --players {} --seed {} --frames {}",
        row["sync"], row["players"], row["seed"], row["frame"]
    );
    assert_eq!(sandbox.report(&again)["world_hash"], row["world_hash"].as_str());
    for row in &rows {
        let is_crowded = row["threads"].parse::<u32>().unwrap() > row["cores"].parse().unwrap();
        assert_eq!((row["oversubscribed"].parse(), row["actions"].as_str()), (Ok(is_crowded), "120"));
    }
    sandbox.done("sweep s.toml --out out");
    assert_eq!(sandbox.csv("out/runs.csv"), rows);
    assert_eq!(sandbox.json("out/results.json")["runs"].as_array().unwrap().len(), 8);
}

#[test]
fn a_mistake_is_refused_before_anything_runs() {
    for (right, wrong, naming) in [
        ("threads", "treads", "Did you mean `threads`"),
        ("repeats", "repeat", "Did you mean `repeats`"),
        ("'stm'", "'smt'", "Did you mean `stm`"),
        ("64", "65", "line 5"),
        ("[1, 64]", "[]", "threads needs"),
        ("frames = 3", "frames = 0", "frames must"),
        ("frames = 3", "map = ['paper', 'gone.toml']", "gone.toml"),
        ("frames = 3", "map = 'bridge.'", "line 7: there is no file or built-in map `bridge.`"),
        ("frames = 3", "x = 'players'", "several values"),
        ("repeats = 2", &format!("repeats = 1000\nseed = {:?}", (0..99).collect::<Vec<_>>()), "100000 runs"),
    ] {
        let sandbox = with_sweep(&SWEEP.replace(right, wrong));
        sandbox.refused("sweep s.toml --out out", &[naming]);
        assert_eq!(sandbox.files(), ["s.toml"]);
    }
    let sandbox = with_sweep(SWEEP);
    sandbox.refused("sweep s.toml --out out --shard 0/2", &["from 1"]);
    sandbox.refused("sweep s.toml --out s.toml", &["a file has that name"]);
    sandbox.refused("--threads 2 paper --out out", &["--threads"]);
    sandbox.refused("forecast --stats s.csv", &["--stats"]);
    sandbox.refused("forecast --players 0 --transfer-ns 9", &["without players"]);
}

#[test]
fn a_failed_run_is_recorded_and_the_others_go_on() {
    let sandbox = with_sweep("repeats = 1\nwarmup = 0\nframes = 2\nplayers = [1000000, 10]");
    assert_eq!(sandbox.call("sweep s.toml --out out").status.code(), Some(1));
    let rows = sandbox.csv("out/runs.csv");
    assert_eq!((rows[0]["status"].as_str(), rows[1]["status"].as_str()), ("failed", "ok"));
    assert!(rows[0]["error"].contains("players") && rows[0]["seed"] == "1");
    assert_eq!(sandbox.call("sweep s.toml --out out --retry").status.code(), Some(1));
    assert_eq!(sandbox.csv("out/runs.csv").len(), 2);
}

#[test]
fn a_merge_names_the_missing_shards_and_refuses_strangers() {
    let sandbox = with_sweep(SWEEP);
    sandbox.done("sweep s.toml --out a --shard 1/3");
    sandbox.done("sweep s.toml --out b --shard 3/3");
    let output = sandbox.call("sweep --merge a b --out all");
    assert!(
        output.status.code() == Some(1) && messages(&output).contains("missing: shard 2/3 lacks 2\n"),
        "{}",
        messages(&output)
    );
    sandbox.done("sweep s.toml --out a --shard 2/3");
    sandbox.done("sweep --merge a b a --out all");
    assert_eq!(sandbox.csv("all/runs.csv").len(), 8);

    sandbox.write("other.toml", SWEEP.replace("40", "41"));
    sandbox.done("sweep other.toml --out c --shard 1/4");
    sandbox.refused("sweep --merge a c --out mixed", &["another sweep"]);
    sandbox.refused("paper --out a", &["another command's results"]);
}

#[cfg(unix)]
#[test]
fn a_signal_keeps_the_finished_runs_and_a_second_sweep_cannot_share_the_folder() {
    use std::io::{BufRead, BufReader};
    let sandbox =
        with_sweep("repeats = 1\nwarmup = 0\nplayers = 10\nthreads = 1\nframes = [1, 1000000000000]");
    let mut child = sandbox.command("sweep s.toml --out out").spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let showed_progress = lines.any(|line| line.starts_with("1 of 2 runs done, about"));
    let second = sandbox.call("sweep s.toml --out out");
    crate::sandbox::signal(&child, "INT");
    assert!(
        child.wait().unwrap().success()
            && showed_progress
            && lines.any(|line| line.contains("goes on from here"))
    );
    assert!(messages(&second).contains("another experiment is running"));
    assert_eq!(sandbox.csv("out/runs.csv").len(), 1);
}

#[test]
fn a_forecast_calls_itself_a_model_and_is_drawn_dashed() {
    let sandbox = Sandbox::new();
    let line = "forecast --players 80 --frames 10 --threads 3 --transfer-ns 50 --no-check --out out";
    let forecast = sandbox.report(line);
    let threads: Vec<_> =
        forecast["forecast"].as_array().unwrap().iter().map(|row| row["threads"].as_u64().unwrap()).collect();
    assert_eq!((threads, forecast["model"].as_bool()), (vec![1, 2, 3, 4, 8, 16, 32, 64], Some(true)));
    assert!(sandbox.done(line).starts_with("A model, not a measurement"));
    assert!(sandbox.text("out/plots/forecast-requests.svg").contains("Dashed:"));
}

const ONE_RUN: &str =
    "repeats = 1\nwarmup = 0\n[options]\nsync = 'locks'\nplayers = 4\napples = 0\nframes = 2\n";

#[test]
fn runs_belong_to_their_build_and_to_every_file_that_they_read() {
    let sandbox = with_sweep(&format!("{ONE_RUN}map = 'room.yaml'\nseed = [1, 2]"));
    sandbox.write("room.yaml", "image: room.pgm\nfree_thresh: 0.2");
    let picture = |corner: u8| [b"P5 8 8 255\n", &[corner][..], &[255; 63]].concat();
    let runs_after_a_sweep = || {
        assert_eq!(sandbox.report("sweep s.toml --out out")["runs_done"], 2);
        sandbox.text("out/journal.jsonl").matches(r#"{"run""#).count()
    };
    sandbox.write("room.pgm", picture(255));
    assert_eq!([runs_after_a_sweep(), runs_after_a_sweep()], [2, 2]);
    sandbox.write("room.pgm", picture(0));
    assert_eq!(runs_after_a_sweep(), 4);
    let as_another_build = |name: &str| {
        let version = concat!(env!("CARGO_PKG_VERSION"), "+");
        sandbox.write(name, sandbox.text(name).replace(version, &format!("{version}other")));
    };
    as_another_build("out/journal.jsonl");
    assert_eq!(runs_after_a_sweep(), 6);

    (1..=2).for_each(|shard| _ = sandbox.done(&format!("sweep s.toml --out shards --shard {shard}/2")));
    assert_eq!(sandbox.report("sweep --merge shards --out all")["runs_done"], 2);
    as_another_build("shards/journal-2-of-2.jsonl");
    sandbox.refused("sweep --merge shards --out mixed", &["another build"]);
}

#[test]
fn what_was_not_measured_is_null_or_empty_everywhere() {
    let sandbox = with_sweep(ONE_RUN);
    sandbox.done("sweep s.toml --out out");
    assert!(sandbox.report("run --sync locks --frames 2 --stats stats.csv")["write_ratio"].is_null());
    for (file, column) in [
        ("out/runs.csv", "write_ratio"),
        ("out/summary.csv", "write_ratio"),
        ("out/summary.csv", "audit_ok"),
        ("stats.csv", "reads"),
    ] {
        assert_eq!(sandbox.csv(file)[0][column], "", "{file}");
    }
    let idle = sandbox.report("run --frames 0");
    assert!(idle["imbalance"].is_null() && idle["frame_ms"]["p50"].is_null());
    assert!(!sandbox.done("run --frames 0").contains("NaN"));
}

#[test]
fn a_contender_that_fails_its_audit_is_marked_wherever_it_appears() {
    let sandbox = with_sweep(&ONE_RUN.replace("'locks'", "['locks', 'none']\naudit = true\nthreads = 1"));
    sandbox.done("sweep s.toml --out out");
    // Whether threads race is up to the machine, so the failure is put in the journal.
    let fail = |line: &str| {
        line.replace(
            r#""audit_ok":true"#,
            if line.contains(r#""sync":"none""#) { r#""audit_ok":false"# } else { r#""audit_ok":true"# },
        ) + "\n"
    };
    sandbox
        .write("out/journal.jsonl", sandbox.text("out/journal.jsonl").lines().map(fail).collect::<String>());
    let output = sandbox.call("sweep s.toml --out out");
    assert!(
        messages(&output).contains("failed the audit")
            && String::from_utf8_lossy(&output.stdout).contains("FAILED")
    );
    let marks: Vec<_> = sandbox
        .csv("out/summary.csv")
        .iter()
        .map(|row| row["audit_ok"].clone() + &row["difference"])
        .collect();
    assert_eq!(marks, ["true", "false"]);
    assert!(sandbox.text("out/plots/time.svg").contains("none (failed its audit)"));
}

const SIMULATED: &str =
    "warmup = 0\nplots = ['time', 'winner']\n[options]\nplayers = 150\nframes = 2\nquests = 'one'\n";

#[test]
fn a_strategy_that_fails_one_audit_wins_nowhere() {
    let options = "simulate = 'laptop'\nsync = ['locks', 'none', 'stm']\nthreads = [1, 8]\naudit = true\nmap = 'crossing'\n\
                   seed = [1, 2, 3, 4, 5]";
    let sandbox = with_sweep(&format!("{SIMULATED}{options}"));
    assert!(sandbox.done("sweep s.toml --out out").contains("simulated"));
    let rows = Vec::from_iter(sandbox.csv("out/summary.csv").into_iter().filter(|row| row["sync"] == "none"));
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["audit_ok"].clone() + &row["difference"])),
        ["true", "false"]
    );
    assert!(!sandbox.text("out/plots/winner.svg").contains(">none"));
}

#[test]
fn a_simulated_time_is_labelled_and_never_compared_with_a_measured_one() {
    let contenders = "[[contender]]\nname = 'Model'\nsimulate = 'laptop'\n[[contender]]\nname = 'Real'";
    let sandbox = with_sweep(&format!("{SIMULATED}threads = [1, 2]\n{contenders}"));
    let table = sandbox.done("sweep s.toml --out out");
    assert!(table.contains("measured") && table.contains("only one of the two is simulated"), "{table}");
    for row in sandbox.csv("out/summary.csv") {
        assert_eq!(row["simulated"] == "laptop", row["contender"] == "Model");
        assert_eq!(row["time_ratio"], "");
    }
    assert!(sandbox.text("out/plots/time.svg").contains("Dashed"));
    assert!(!sandbox.path("out/plots/winner.svg").exists());
}

#[test]
fn an_edited_machine_does_not_pass_for_the_built_in_one() {
    let (sandbox, laptop) = (Sandbox::new(), include_str!("../../assets/machines/laptop.toml"));
    let edited = laptop.replace("cores = 8", "cores = 4");
    for (file, text, name) in
        [("a.toml", laptop, "laptop"), ("b.toml", &edited, "b"), ("laptop.toml", &edited, "edited")]
    {
        sandbox.write(file, text);
        let summary = sandbox.done(&format!("run --simulate {file} --players 5 --frames 1"));
        assert!(summary.contains(&format!("cores of {name},")), "{summary}");
    }
}

#[test]
fn a_script_with_every_function_runs_under_every_command_that_takes_a_strategy() {
    let sandbox = with_sweep(&format!("{SIMULATED}sync = ['all.rhai', 'locks']\nsimulate = 'laptop'"));
    let script = "fn run(action) {
        lock(0);
        store(action.thread_id(), action.player() + load(99));
        compare_and_swap(100, fetch_add(100, 0), action.home());
        let first = action.attempt();
        let leaves = first.read_leaves() + first.written_leaves() + action.leaves();
        first.abort();
        action.take_ticket();
        if action.player() == 0 { action.perform(); } else { action.attempt().commit(); }
        if try_lock(1) { unlock(1); }
        unlock(0);
    }";
    let documented = include_str!("../../docs/scripts.md").lines().filter(|line| line.starts_with("| `"));
    for call in documented.flat_map(|line| line.split('`')).filter_map(|text| text.split_once('(')) {
        assert!(script.contains(call.0.rsplit('.').next().unwrap()), "{call:?}");
    }
    sandbox.write("all.rhai", script);
    for command in ["run --audit", "race", "forecast"] {
        sandbox.done(&format!("{command} --sync all.rhai --simulate laptop --players 6 --frames 1"));
    }
    assert_eq!(sandbox.report("sweep s.toml --out out")["runs_failed"], 0);
}

#[test]
fn a_summary_names_the_workload_and_the_strategys_own_settings() {
    let summary = Sandbox::new()
        .done("run --workload long --reach 5 --sync tictoc --tictoc-cell 8 --players 5 --frames 1");
    assert!(
        summary.contains("workload long, reach 5, physics") && summary.contains("tictoc-cell 8"),
        "{summary}"
    );
}
