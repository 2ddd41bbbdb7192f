//! The sheet's comparison of the methods, measured: the real library and its writer's thread, on
//! an array in memory. The writer only reads its records, so no disk has a part in the figures.

use crate::engine::config::{CheckpointAlgorithm, Choice};
use crate::engine::world::Rng;
use crate::error::{Error, Result};
use crate::runtime::checkpoint::Checkpointer;
use crossbeam::channel::bounded;
use std::hint::black_box;
use std::time::Instant;

/// What the command line and the panel compare: records of 64 bytes, few and then many of which change.
pub const USUAL: [Workload; 2] = [
    Workload { records: 100_000, updates: 100, periods: 9 },
    Workload { records: 100_000, updates: 50_000, periods: 9 },
];
pub const USUAL_WORDS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Workload {
    pub records: usize,
    /// Between two checkpoints, to records drawn at random.
    pub updates: usize,
    pub periods: usize,
}

/// Medians over the periods.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    pub algorithm: CheckpointAlgorithm,
    pub pause_ns: f64,
    /// Of one update, with the writer starting at the same time.
    pub update_ns: f64,
    /// Over the number of records.
    pub written: f64,
    pub flags_read: f64,
    /// Over the size of the records.
    pub memory: f64,
}

/// The algorithms take turns in each period, with the same updates, on records of `WORDS` words.
pub fn measure<const WORDS: usize>(workload: Workload) -> Result<Vec<Measurement>> {
    let (Workload { records, updates, periods }, mut rng) = (workload, Rng::new(1));
    let start = |&choice| Checkpointer::new(super::algorithm(choice), vec![[1_u64; WORDS]; records]);
    let mut states = CheckpointAlgorithm::ALL
        .iter()
        .map(start)
        .collect::<std::io::Result<Vec<_>>>()
        .map_err(Error::failed)?;
    let mut samples = vec![Vec::new(); states.len()];
    // The first checkpoint is full under every algorithm, and does not count.
    for period in 0..=periods {
        let indexes: Vec<usize> = (0..updates).map(|_| rng.below(records as u32) as usize).collect();
        for (state, samples) in states.iter_mut().zip(&mut samples) {
            let sample = run_period(state, &indexes).map_err(Error::failed)?;
            samples.extend((period > 0).then_some(sample));
        }
    }
    let measured = CheckpointAlgorithm::ALL.iter().zip(&states).zip(&mut samples).map(
        |((&algorithm, state), samples)| {
            let [pause_ns, update_ns, written, flags_read] = std::array::from_fn(|figure| {
                samples.sort_by(|one: &[f64; 4], other| one[figure].total_cmp(&other[figure]));
                samples[samples.len() / 2][figure]
            });
            let memory = state.stats().bytes as f64 / (records * size_of::<[u64; WORDS]>()) as f64;
            Measurement { algorithm, pause_ns, update_ns, written, flags_read, memory }
        },
    );
    Ok(measured.collect())
}

fn run_period<const WORDS: usize>(
    state: &mut Checkpointer<[u64; WORDS]>,
    indexes: &[usize],
) -> std::io::Result<[f64; 4]> {
    let (report, reports) = bounded(1);
    state.begin(move |checkpoint| {
        let written = checkpoint.by_ref().map(black_box).count();
        report.send([written, checkpoint.flags_read()]).map_err(std::io::Error::other)
    });
    let start = Instant::now();
    indexes.iter().for_each(|&index| state.set(index, [index as u64; WORDS]));
    let update_ns = start.elapsed().as_nanos() as f64 / indexes.len().max(1) as f64;
    state.wait()?;
    let [written, flags_read] =
        reports.recv().unwrap_or_default().map(|count| count as f64 / state.len() as f64);
    Ok([state.stats().pause.as_nanos() as f64, update_ns, written, flags_read])
}

/// What the sheet claims, each with the figures that bear on it, for few updates and for many.
pub fn findings(few: &[Measurement], many: &[Measurement]) -> Vec<String> {
    let of = |all: &[Measurement], algorithm| {
        *all.iter().find(|one| one.algorithm == algorithm).expect("all are measured")
    };
    use CheckpointAlgorithm::{CopyOnUpdate, DirtyBlocks, Naive, PingPong, Zigzag};
    let cost = |all, algorithm, workload: Workload| {
        let measured = of(all, algorithm);
        measured.pause_ns + measured.update_ns * workload.updates as f64
    };
    let against_naive = |all, workload| cost(all, CopyOnUpdate, workload) / cost(all, Naive, workload);
    vec![
        format!(
            "The fewer the changes, the more the other methods gain on naive: in pause and updates together, \
             copy-on-update costs {:.2} of naive's time with few, and {:.2} with many.",
            against_naive(few, USUAL[0]),
            against_naive(many, USUAL[1])
        ),
        format!(
            "At a checkpoint zigzag goes over its bits and ping-pong only swaps buffers: their pauses are {:.1}% and {:.1}% of naive's.",
            100.0 * of(few, Zigzag).pause_ns / of(few, Naive).pause_ns,
            100.0 * of(few, PingPong).pause_ns / of(few, Naive).pause_ns
        ),
        format!(
            "Ping-pong pays in memory, {:.2} times the state against zigzag's {:.2}. Under neither does an update wait for the writer.",
            of(few, PingPong).memory,
            of(few, Zigzag).memory
        ),
        format!(
            "With few changes, dirty blocks cut the flags that the writer reads from {:.0}% to {:.0}% of the records.",
            100.0 * of(few, CopyOnUpdate).flags_read,
            100.0 * of(few, DirtyBlocks).flags_read
        ),
    ]
}
