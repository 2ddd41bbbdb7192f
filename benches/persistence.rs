//! Measures the checkpoint algorithms, the cost of saving and the time to recover, and prints each
//! figure beside its target. Name sections to run only those:
//!
//! ```text
//! cargo bench --features internals --bench persistence -- [library] [saving] [recovery]
//! ```
//! Worlds are saved under the system's temporary folder; set `TMPDIR` to measure another disk.

#[allow(dead_code, reason = "it is shared with the benchmark of the strategies")]
#[path = "strategies/measure.rs"]
mod measure;

use measure::{Series, Target, interleave, row, run, setup, start, with};
use std::time::Instant;
use synquake::internals::{self, Choice, Measurement, Workload, recover, save};
use synquake::{CheckpointAlgorithm, Physics};

const SECTIONS: [(&str, fn()); 3] = [("library", library), ("saving", saving), ("recovery", recovery)];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in
        SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n== {name}");
        run();
    }
}

fn library() {
    records_of::<1>();
    records_of::<8>();
}

fn records_of<const WORDS: usize>() {
    println!(
        "\n{:<44}{:>12}{:>12}{:>10}{:>12}{:>9}",
        format!("records of {} bytes", 8 * WORDS),
        "pause",
        "update",
        "written",
        "flags read",
        "memory"
    );
    let [small, large] = [2000, 1_000_000].map(|records| {
        [0.00001, 0.001, 0.1, 1.0].map(|share| {
            let updates = (records as f64 * share).ceil() as usize;
            let measured = internals::measure::<WORDS>(Workload { records, updates, periods: 15 }).unwrap();
            for one in &measured {
                let (pause, written, flags) =
                    (one.pause_ns / 1e3, 100.0 * one.written, 100.0 * one.flags_read);
                let name = format!("{records} records, {updates} updates");
                println!(
                    "{name:<34}{:<14}{pause:>8.1} µs{:>8.1} ns{written:>8.2}%{flags:>10.2}%{:>7.2} x",
                    one.algorithm, one.update_ns, one.memory
                );
            }
            measured
        })
    });
    use CheckpointAlgorithm::{DirtyBlocks, Naive, PingPong};
    let of = |all: &[Measurement], algorithm| *all.iter().find(|one| one.algorithm == algorithm).unwrap();
    let pauses = |rates: &[Vec<Measurement>], algorithm| {
        Series(rates.iter().map(|all| of(all, algorithm).pause_ns).collect())
    };
    let percent = |shares: Vec<f64>| Series(shares.iter().map(|share| 100.0 * share).collect());
    let of_naive = percent(pauses(&large, PingPong).over(&pauses(&large, Naive)).0);
    row("ping-pong's pause at a million, in % of naive's", &of_naive, Target::AtMost(1.0), "");
    for algorithm in [PingPong, Naive] {
        row(
            &format!("{algorithm}'s pause at a million over that at 2,000"),
            &pauses(&large, algorithm).over(&pauses(&small, algorithm)),
            Target::None,
            "",
        );
    }
    row(
        "flags that dirty-blocks reads for 10 updates, in %",
        &percent(vec![of(&large[0], DirtyBlocks).flags_read]),
        Target::AtMost(1.2),
        "",
    );
}

/// Each turn is the paper's whole run, from the first checkpoint to the last, so that no sync can
/// fall into the other side's time.
fn saving() {
    let cases = CheckpointAlgorithm::ALL.iter().map(|&algorithm| ("stm", algorithm));
    for (sync, algorithm) in
        cases.chain(["locks", "regions", "serial"].map(|sync| (sync, CheckpointAlgorithm::PingPong)))
    {
        let options = with(setup(sync, synquake::Options::default().threads, "centre", Physics::On), |it| {
            it.checkpoint = algorithm
        });
        let mut note = String::new();
        let seconds = interleave(2, 5, |saves| {
            let (mut server, folder) = (start(&options), tempfile::tempdir().unwrap());
            let began = Instant::now();
            if saves == 1 {
                save(&mut server, folder.path()).unwrap();
            }
            run(&mut server, 1000);
            let status = server.keeper().map(|keeper| keeper.status());
            server.stop_keeping().unwrap();
            let seconds = began.elapsed().as_secs_f64();
            if let Some(status) = status {
                let (tally, per_frame) =
                    (status.tallies[0].1, status.log_bytes / status.logged_frames.max(1));
                let (admin_us, skipped) = (tally.frame_ns / tally.frames / 1000, tally.skipped);
                note = format!(
                    "{seconds:.2} s, admin +{admin_us} µs and {per_frame} log bytes a frame, {skipped} skipped"
                );
            }
            seconds
        });
        row(
            &format!("{sync}, {algorithm}: saving over not saving"),
            &seconds[1].over(&seconds[0]),
            Target::AtMost(1.1),
            &note,
        );
    }
}

/// The worst case: a crash one frame before the next checkpoint.
fn recovery() {
    for quests in ["none", "centre"] {
        let options = with(setup("stm", 2, quests, Physics::On), |it| it.players = Some(20_000));
        let (mut server, folder) = (start(&options), tempfile::tempdir().unwrap());
        run(&mut server, 100);
        save(&mut server, folder.path()).unwrap();
        run(&mut server, 99);
        let hash = server.world_hash();
        drop(server);
        let seconds = interleave(1, 3, |_| {
            let recovered = recover(folder.path()).unwrap();
            assert_eq!((recovered.recovery.replayed_frames, recovered.server.world_hash()), (99, hash));
            recovered.recovery.took.as_secs_f64()
        });
        row(
            &format!("seconds to recover 20,000 players, quests {quests}"),
            &seconds[0],
            Target::AtMost(2.0),
            "99 frames replayed",
        );
    }
}
