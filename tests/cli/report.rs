//! What `run` prints, and its exit status.

use crate::sandbox::{SMALL, Sandbox, messages};
use serde_json::Value;
use synquake::{Options, Simulation};

fn sum<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    values.into_iter().map(|value| value.as_u64().unwrap()).sum()
}

#[test]
fn the_figures_of_a_report_agree_with_each_other() {
    for threads in [1, 2, 3, 8] {
        let line = format!("run {SMALL} --threads {threads} --quests one --frames 30 --audit --explain");
        let report = Sandbox::new().report(&line);
        let number = |pointer: &str| report.pointer(pointer).and_then(Value::as_f64).expect(pointer);
        assert_eq!(["/frames", "/frame", "/audit/frames_checked", "/config/frames"].map(number), [30.0; 4]);
        assert_eq!(["/actions", "/commits"].map(number), [3000.0; 2]);
        let per_thread = report["actions_per_thread"].as_array().unwrap();
        assert_eq!((per_thread.len(), sum(per_thread)), (threads, 3000));
        assert_eq!(report["aborts"], sum(report["aborts_by_cause"].as_object().unwrap().values()));
        let read_sets = report["histograms"]["read_set"].as_array().unwrap();
        assert_eq!(sum(read_sets.iter().map(|bucket| &bucket["count"])), 3000);
        assert!(["/frame_ms/p50", "/frame_ms/p99", "/frame_ms/max"].map(number).is_sorted());
        assert!(0.0 < number("/request_seconds") && number("/request_seconds") < number("/seconds"));
        assert!(0.0 < number("/write_ratio") && number("/write_ratio") < 1.0);
        assert!(
            number("/sharing/true") + number("/sharing/false") <= number("/aborts") + number("/lock_waits")
        );
        assert_eq!([&report["audit"]["ok"], &report["interrupted"]], [true, false]);
    }
}

#[test]
fn a_share_of_writes_is_printed_only_where_it_was_counted() {
    let sandbox = Sandbox::new();
    for sync in ["serial", "locks", "regions", "precise", "stm"] {
        let text = sandbox.done(&format!("run {SMALL} --frames 3 --sync {sync}"));
        assert_eq!(text.contains("were writes"), sync == "stm", "{sync}: {text}");
    }
}

#[test]
fn no_frames_and_no_players_make_a_report_with_the_defaults_in_force() {
    let sandbox = Sandbox::new();
    let report = sandbox.report("run --frames 0");
    let config = &report["config"];
    assert_eq!(
        [&config["players"], &config["apples"], &config["depth"], &report["actions"]],
        [2000, 1000, 8, 0]
    );
    assert_eq!([&config["sync"], &config["balancer"], &config["scheduler"]], ["stm", "locality", "barriers"]);
    assert_eq!([report.get("sharing"), report.get("audit")], [Some(&Value::Null); 2]);
    assert_eq!(sandbox.report("run --players 0 --apples 0")["frames"], 1000);
}

#[test]
fn the_library_the_summary_and_the_json_reach_one_world() {
    let mut options = Options::default();
    (options.players, options.apples, options.threads) = (Some(100), Some(40), 1);
    let mut simulation = Simulation::new(options).unwrap();
    (0..12).for_each(|_| simulation.step().unwrap());
    let hash = format!("{:016x}", simulation.report().world_hash);

    let (sandbox, line) = (Sandbox::new(), format!("run {SMALL} --threads 1 --frames 12"));
    assert_eq!(sandbox.report(&line)["world_hash"], hash);
    let summary = sandbox.done(&line);
    assert!([&hash, "1,200", "p99", "Aborts"].iter().all(|part| summary.contains(part)), "{summary}");
    let watched = format!("{line} --gif a.gif --gif-frames 2 --size 90x60 --trace t.json --trace-frames 3");
    assert_eq!(sandbox.report(&watched)["world_hash"], hash);
}

/// Whether two threads really collide is up to the machine, so the crowd gets several tries.
#[test]
fn a_failed_audit_exits_with_1_and_still_reports() {
    let sandbox = Sandbox::new();
    let line = "run --json --audit --sync none --threads 8 --balancer round-robin --quests one --frames 300 --stats s.csv";
    let mut tries = (1..=20).map(|seed| sandbox.call(&format!("{line} --seed {seed}")));
    let output = tries.find(|output| !output.status.success()).expect("twenty unsynchronised crowds passed");
    assert_eq!(output.status.code(), Some(1), "{}", messages(&output));
    assert!(messages(&output).contains("the audit failed"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let failed = sandbox.csv("s.csv").iter().filter(|row| row["audit_ok"] == "false").count();
    assert!(report["audit"]["ok"] == false && report["audit"]["frames_failed"] == failed);
}

#[test]
fn a_run_that_is_saved_says_what_that_cost() {
    let (sandbox, line) = (Sandbox::new(), format!("run {SMALL} --frames 30"));
    assert_eq!(sandbox.report(&line).get("saving"), Some(&Value::Null));
    let saving =
        &sandbox.report(&format!("{line} --save a --checkpoint zigzag --checkpoint-every 5"))["saving"];
    let figure = |name: &str| saving[name].as_f64().expect(name);
    assert!(figure("memory") >= 2.0 && figure("frame_ns") > 0.0, "{saving}");
    assert!(figure("written") + figure("skipped") <= 7.0, "{saving}");
    assert!(sandbox.done(&format!("{line} --save b")).contains("Saving      checkpoints: "));
}

#[test]
fn help_explains_the_names_that_a_flag_takes() {
    let help = Sandbox::new().done("run --help");
    for name in ["global-lock", "round-robin", "tl2", "grid-unit", "bridge", "quadrants", "lock-boxes"] {
        assert!(help.contains(&format!("- {name}: ")), "{name}");
    }
}
