//! Measures the checkpoint algorithms, the cost of saving and the time to recover, and prints each
//! figure beside its target. Name sections to run only those:
//!
//! ```text
//! cargo bench --features internals --bench persistence -- [library] [saving] [others] [recovery]
//! ```
//! Worlds are saved under the system's temporary folder; set `TMPDIR` to measure another disk.

#[allow(dead_code, reason = "it is shared with the benchmark of the strategies")]
#[path = "strategies/measure.rs"]
mod measure;

use measure::{Series, Target, interleave, row, run, setup, start, with};
use std::time::Instant;
use synquake::internals::{self, Choice, Measurement, Workload, recover, save};
use synquake::{CheckpointAlgorithm, Physics};

const SECTIONS: [(&str, fn()); 4] =
    [("library", library), ("saving", saving), ("others", others), ("recovery", recovery)];

fn main() {
    measure::chosen(&SECTIONS).for_each(|section| section());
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
            let measured = internals::measure::<WORDS>(Workload { records, updates, periods: 7 }).unwrap();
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

/// The paper's run, under the default strategy and algorithm.
fn saving() {
    cost_of_saving("stm", CheckpointAlgorithm::PingPong);
}

fn others() {
    let algorithms = CheckpointAlgorithm::ALL.iter().filter(|&&it| it != CheckpointAlgorithm::PingPong);
    algorithms.for_each(|&algorithm| cost_of_saving("stm", algorithm));
    ["locks", "regions", "serial"]
        .into_iter()
        .for_each(|sync| cost_of_saving(sync, CheckpointAlgorithm::PingPong));
}

/// Each turn saves to a folder of its own and closes it, so that no sync falls into the other side's time.
fn cost_of_saving(sync: &str, algorithm: CheckpointAlgorithm) {
    const FRAMES_PER_TURN: u64 = 250;
    let options = with(setup(sync, synquake::Options::default().threads, "centre", Physics::On), |it| {
        it.checkpoint = algorithm
    });
    let (mut servers, mut with_stop, mut note) =
        ([start(&options), start(&options)], Series::default(), String::new());
    let seconds = interleave(2, 12, |saves| {
        let (server, folder) = (&mut servers[saves], tempfile::tempdir().unwrap());
        if saves == 1 {
            save(server, folder.path()).unwrap();
        }
        let began = Instant::now();
        run(server, FRAMES_PER_TURN);
        let seconds = began.elapsed().as_secs_f64();
        if let Some(status) = server.save_sink().map(|save_sink| save_sink.status()) {
            server.stop_saving().unwrap();
            with_stop.0.push(began.elapsed().as_secs_f64());
            let tally = status.tallies[0].1;
            let (frame_us, admin_us) =
                (seconds * 1e6 / tally.frames as f64, tally.frame_ns / tally.frames / 1000);
            note = format!("a frame: {frame_us:.0} µs, {admin_us} µs of it for saving");
        }
        seconds
    });
    row(
        &format!("{sync}, {algorithm}: saving over not saving"),
        &seconds[1].over(&seconds[0]),
        Target::AtMost(1.1),
        &note,
    );
    row("  with a clean stop after every 250 frames", &with_stop.over(&seconds[0]), Target::None, "");
}

/// The worst case at the default period, which is 10 frames here: a crash one frame before a checkpoint.
fn recovery() {
    for quests in ["none", "centre"] {
        let options = with(setup("stm", 2, quests, Physics::On), |it| it.players = Some(20_000));
        let (mut server, folder) = (start(&options), tempfile::tempdir().unwrap());
        save(&mut server, folder.path()).unwrap();
        run(&mut server, 29);
        let hash = server.world_hash();
        drop(server);
        let mut replayed = 0;
        let seconds = interleave(1, 3, |_| {
            let recovered = recover(folder.path()).unwrap();
            assert_eq!(recovered.server.world_hash(), hash);
            replayed = recovered.recovery.replayed_frames;
            recovered.recovery.took.as_secs_f64()
        });
        let name = format!("seconds to recover 20,000 players, quests {quests}");
        row(&name, &seconds[0], Target::AtMost(2.0), &format!("{replayed} frames replayed"));
    }
}
