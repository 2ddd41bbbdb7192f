//! Sweeps from end to end, on tiny worlds or on runs that are made up.

use super::forecast::{Question, predict};
use super::machine::Machine;
use super::runner::{Runner, pending};
use super::sweep::{Part, Shard, Sweep, read_literally};
use super::*;
use crate::engine::balance::balancers;
use crate::engine::sync::strategies;
use crate::engine::world::Rng;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

const TINY: &str = "warmup = 1\nframes = 2\nplayers = 30\napples = 5\n";

fn sweep(text: &str) -> Sweep {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Sweep::read(file.path(), read_literally).unwrap()
}

/// Runs a sweep until it has done `most` more runs, and says how many it did.
fn run(sweep: &Sweep, folder: &Path, most: usize) -> usize {
    let count = AtomicUsize::new(0);
    let mut on = |event: Event<'_>| _ = count.fetch_add(matches!(event, Event::Ran(_)).into(), SeqCst);
    sweep
        .run(folder, Part::default(), &mut Watch { interrupted: &|| count.load(SeqCst) >= most, on: &mut on })
        .unwrap();
    count.into_inner()
}

fn made_up(setup: &Setup, repeat: u32, host: &str, ns: f64) -> Run {
    Run {
        setup: setup.clone(),
        repeat,
        machine: Machine { host: host.into(), cores: 2, ..Machine::this() },
        started: 0,
        oversubscribed: setup.options().unwrap().threads > 2 && setup.given.contains_key("threads"),
        config: Default::default(),
        figures: ["request_ns_per_action", "frame_ms_p50"]
            .into_iter()
            .map(|name| (name.into(), ns.into()))
            .collect(),
        error: None,
    }
}

#[test]
fn every_setup_runs_once_before_any_runs_again() {
    let setups = sweep("seed = [1, 2, 3]").setups(None);
    let order = pending(&setups, 3, &Results::default());
    let order: Vec<_> =
        order.iter().map(|&(setup, repeat)| (setup.options().unwrap().seed, repeat)).collect();
    assert_eq!(order, [(1, 1), (2, 1), (3, 1), (3, 2), (2, 2), (1, 2), (1, 3), (2, 3), (3, 3)]);
}

#[test]
fn a_sweep_goes_on_from_a_journal_cut_at_any_byte() {
    let (folder, sweep) =
        (tempfile::tempdir().unwrap(), sweep(&format!("{TINY}repeats = 2\nthreads = [1, 2]")));
    assert_eq!([3, 9, 9].map(|most| run(&sweep, folder.path(), most)), [3, 1, 0]);
    let (path, mut rng) = (folder.path().join("journal.jsonl"), Rng::new(5));
    let whole = std::fs::read(&path).unwrap();
    for cut in [0, whole.len() - 2].into_iter().chain((0..4).map(|_| rng.below(whole.len() as u32) as usize))
    {
        std::fs::write(&path, &whole[..cut]).unwrap();
        let kept = whole[..cut].iter().filter(|&&byte| byte == b'\n').count().saturating_sub(1);
        assert_eq!([9, 9].map(|most| run(&sweep, folder.path(), most)), [4 - kept, 0], "cut at {cut}");
    }
}

#[test]
fn a_sweep_goes_on_from_a_journal_that_an_editor_has_saved() {
    let (folder, sweep) = (tempfile::tempdir().unwrap(), sweep(&format!("{TINY}repeats = 2")));
    assert_eq!(run(&sweep, folder.path(), 1), 1);
    let path = folder.path().join("journal.jsonl");
    let clean = std::fs::read_to_string(&path).unwrap();
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let endings = [" \r\n\n", "\r", "\r\r\n"].map(|ending| clean.replace('\n', ending).into_bytes());
    for saved in endings.into_iter().chain([clean.trim_end().into(), windows.into_bytes(), utf16]) {
        std::fs::write(&path, saved).unwrap();
        assert_eq!([9, 9].map(|most| run(&sweep, folder.path(), most)), [1, 0]);
    }
}

#[test]
fn a_mutant_of_a_sweep_can_be_written_again_or_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    crate::fuzz::file(file.path(), include_bytes!("../../../tests/data/sweep-1.toml"), 500, |path| {
        Sweep::read(path, read_literally).map(|read| assert_eq!(sweep(&read.to_toml()), read))
    });
}

#[test]
fn a_mutant_of_a_journal_can_be_reported_on_or_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    crate::fuzz::file(file.path(), include_bytes!("../../../tests/data/journal-1.jsonl"), 200, |path| {
        let out = tempfile::tempdir().unwrap();
        match super::sweep::merge(&[path.into()], out.path()) {
            Ok(merged) => merged.sweep.findings(merged.results).write(out.path()),
            // One that has lost its first line is refused with all the other sources.
            Err(crate::Error::Refused(cause)) if cause.contains(path.to_str().unwrap()) => Ok(()),
            Err(error) => Err(error),
        }
    });
}

#[test]
fn a_changed_sweep_reuses_only_the_runs_that_still_apply() {
    let folder = tempfile::tempdir().unwrap();
    let map = folder.path().join("room.map");
    let new_runs = |text: &str, row: &str| {
        std::fs::write(
            &map,
            format!("type octile\nheight 20\nwidth 20\nmap\n{}", format!("{row:.<20}\n").repeat(20)),
        )
        .unwrap();
        let mut sweep = sweep(&format!("{TINY}map = '{}'\n{text}", map.display()));
        sweep.check().unwrap();
        run(&sweep, &folder.path().join("out"), 99)
    };
    assert_eq!(new_runs("repeats = 1\nseed = [1, 2]", ""), 2);
    assert_eq!(new_runs("repeats = 2\nseed = [2, 3]", ""), 3);
    assert_eq!(new_runs("repeats = 2\nseed = [2, 3]", "@"), 4);
}

#[test]
fn a_settled_world_is_the_one_that_a_plain_run_reaches() {
    let hash = |settle, warmup| {
        let setup = Setup { settle, warmup, frames: 3, ..Setup::default() };
        let setups = [setup
            .with("players", 60)
            .with("threads", 1)
            .with("balancer", "round-robin")
            .with("physics", "9")];
        let (mut results, mut watch) =
            (Results::default(), Watch { interrupted: &|| false, on: &mut |_| () });
        Runner::default().complete((&setups, 2), &mut results, &mut watch, |_| Ok(())).unwrap();
        assert!(
            results.runs().all(|run| run.figure("actions") == Some(180.0) && run.config["physics"] == "9")
        );
        results.runs().map(|run| run.figures["world_hash"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(hash(0, 5), hash(4, 1));
}

#[test]
fn shards_cover_every_combination_once() {
    let sweep = sweep("seed = [1, 2, 3, 4, 5]\nthreads = [1, 2, 3]");
    for count in 1..=20 {
        let joined: Vec<_> =
            (1..=count).flat_map(|index| sweep.setups(Some(Shard { index, count }))).collect();
        assert_eq!(joined, sweep.setups(None), "{count}");
    }
}

#[test]
fn differences_are_named_and_machines_are_never_pooled() {
    let sweep = sweep("repeats = 6\nthreads = 3\nsync = ['locks', 'stm', 'precise', 'regions']");
    let (setups, mut results) = (sweep.setups(None), Results::default());
    for repeat in 1..=6 {
        let wobble = if repeat % 2 == 0 { 1.0 } else { -1.0 };
        let runs =
            [(0, "a", 100.0), (1, "a", 100.0 + wobble), (2, "a", 50.0), (2, "b", 5000.0), (3, "b", 7.0)];
        runs.into_iter()
            .for_each(|(cell, host, ns)| _ = results.add(made_up(&setups[cell], repeat, host, ns)));
    }
    let rows: Vec<_> =
        sweep.findings(results).table(&[Metric::Time]).rows.iter().map(|row| row.join("|")).collect();
    let expected = [
        "locks|a|6|100 †|baseline",
        "stm|a|6|100 (99.0–101) †|1.00× (0.990–1.01): within the noise †",
        "precise|a|6|50.0 †|0.500×: faster †",
        "precise|b|6|5000 †|no baseline on this machine",
        "regions|b|6|7.00 †|no baseline on this machine",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_users_text_stays_text_in_every_output() {
    let name = "=1+1</text><script>&\"\u{7}";
    let mut sweep = sweep("repeats = 1\nlayer = ['a', 'b']\nthreads = [1, 4]");
    (sweep.title, sweep.axes[0].values[0]) = (name.into(), name.into());
    let (folder, mut results) = (tempfile::tempdir().unwrap(), Results::default());
    sweep.setups(None).iter().for_each(|setup| _ = results.add(made_up(setup, 1, name, 9.0)));
    sweep.findings(results).write(folder.path()).unwrap();
    let text = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(
        !text("report.html").contains("<script") && !text("report.html").contains("http://www.w3.org/1999")
    );
    assert!(text("plots/time.svg").contains("Hollow: more threads than cores"));
    roxmltree::Document::parse(&text("plots/time.svg")).unwrap();
    assert!(text("runs.csv").contains("\"'=1+1") && text("summary.csv").contains("\"'=1+1"));
    assert_eq!(self::sweep(&sweep.to_toml()), sweep);
}

#[test]
fn files_of_format_1_still_read() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data");
    let (sweep, mut results) =
        (Sweep::read(&data.join("sweep-1.toml"), read_literally).unwrap(), Results::default());
    let journal = journal::read(&data.join("journal-1.jsonl"), |run| _ = results.add(run)).unwrap();
    assert_eq!(journal.purpose.unwrap().sweep.as_ref(), Some(&sweep));
    assert_eq!(sweep.findings(results).missing(), 0);
}

#[test]
fn the_model_of_every_strategy_and_balancer_accounts_for_all_its_time() {
    let machine = "laptop".parse().unwrap();
    let world = Setup { settle: 30, frames: 8, ..Setup::default() }
        .with("players", 200)
        .with("quests", "one")
        .with("range", "long");
    let mut runner = Runner::default();
    let setups = strategies().iter().map(|info| world.with("sync", info.name));
    for setup in setups.chain(balancers().iter().map(|info| world.with("balancer", info.name))) {
        let question = Question { setup: &setup, threads: &[1, 2, 3, 8, 64], samples: 1 };
        let (rows, sync) =
            (predict(&mut runner, question, &machine, &|| false).unwrap(), setup.options().unwrap().sync);
        assert!(rows.len() == 5 && (rows[0].speedup - 1.0).abs() < 1e-9, "{setup:?}: {rows:?}");
        for row in rows {
            let most =
                if matches!(sync.as_str(), "serial" | "global-lock") { 1.0 } else { row.threads as f64 };
            let total = row.working + row.waiting + row.aborted + row.transferring + row.at_barriers;
            assert!(row.speedup <= 1.3 * most && (total - 1.0).abs() < 1e-6, "{setup:?}: {row:?}");
        }
    }
}
