//! What the model needs to know of the machine, from microbenchmarks that never run the game.

use crate::app::lab::estimate::Estimate;
use crate::engine::config::cores;
use crate::engine::world::Rng;
use crate::runtime::primitives::{Backoff, Barrier};
use crossbeam::utils::CachePadded;
use serde::Serialize;
use std::hint::black_box;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// Few enough to stay in one core's own cache.
const LINES: usize = 256;
const ROUNDS: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hardware {
    /// Fetching a line that another core wrote last, over fetching one's own.
    pub transfer_ns: f64,
    /// The same for each further line, when the fetches overlap.
    pub overlapped_ns: f64,
    /// How long a waiting thread pauses between looks at a lock. The last pause repeats.
    pub pauses_ns: Vec<f64>,
}

impl Hardware {
    /// `None` on one core, which has no other to fetch from, unless `transfer_ns` is given.
    pub fn measure(transfer_ns: Option<f64>) -> Option<Self> {
        let measured = (cores() > 1).then(transfers);
        let transfer_ns = transfer_ns.or(measured.map(|(alone, _)| alone))?;
        // A given cost keeps the measured overlap. With none measured, nothing overlaps.
        let overlap = measured.map_or(1.0, |(alone, overlapped)| (overlapped / alone.max(1.0)).min(1.0));
        Some(Self { transfer_ns, overlapped_ns: transfer_ns * overlap, pauses_ns: pauses() })
    }
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    Estimate::of(values).map_or(0.0, |estimate| estimate.median.max(0.0))
}

fn time_ns(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as f64
}

/// One thread writes some lines and another reads them: first as a chain, in which each line names
/// the next, and then all in a row. A second reading finds them in its own cache, and is subtracted.
fn transfers() -> (f64, f64) {
    let (mut order, mut rng): (Vec<usize>, _) = ((0..LINES).collect(), Rng::new(1));
    (1..LINES).rev().for_each(|last| order.swap(last, rng.below(last as u32 + 1) as usize));
    let lines: Vec<CachePadded<AtomicUsize>> = (0..LINES).map(|_| Default::default()).collect();
    // `Relaxed` is enough: the barrier orders each round's stores before its loads.
    let chained = || _ = black_box((0..LINES).fold(0, |line, _| lines[line].load(Relaxed)));
    let in_a_row = || _ = black_box(lines.iter().map(|line| line.load(Relaxed)).sum::<usize>());
    let (barrier, cores) = (Barrier::new(2, 2), core_affinity::get_core_ids().unwrap_or_default());
    // Neighbouring numbers may be the two halves of one core, and so may those half the list apart.
    let pin = |core: Option<&core_affinity::CoreId>| core.map(|&core| core_affinity::set_for_current(core));
    let meet = || _ = barrier.wait(|| 0);
    let extra: Vec<f64> = std::thread::scope(|scope| {
        scope.spawn(|| {
            pin(cores.first());
            for _ in 0..2 * ROUNDS {
                (0..LINES).for_each(|step| lines[order[step]].store(order[(step + 1) % LINES], Relaxed));
                meet();
                meet();
            }
        });
        let reader = scope.spawn(|| {
            pin(cores.last());
            let round = |round: usize| {
                let read: &dyn Fn() = if round.is_multiple_of(2) { &chained } else { &in_a_row };
                meet();
                let extra = time_ns(read) - time_ns(read);
                meet();
                extra / LINES as f64
            };
            (0..2 * ROUNDS).map(round).collect()
        });
        reader.join().unwrap_or_default()
    });
    let of_kind = |kind| median(extra.iter().copied().skip(kind).step_by(2));
    (of_kind(0), of_kind(1))
}

/// Times the real backoff, up to its first yield.
fn pauses() -> Vec<f64> {
    let wait = |_| {
        let (mut backoff, mut pauses, mut spun) = (Backoff::default(), Vec::new(), true);
        while spun {
            spun = backoff.is_spinning();
            pauses.push(time_ns(|| backoff.snooze()) - time_ns(|| ()));
        }
        pauses
    };
    let waits: Vec<Vec<f64>> = (0..15).map(wait).collect();
    // On a busy machine a yield gives the core away, but the model's threads have a core each.
    let shortest = |round: usize| waits.iter().map(|pauses| pauses[round]).fold(f64::MAX, f64::min);
    let rounds = waits[0].len();
    let typical = |round: usize| {
        if round + 1 == rounds { shortest(round) } else { median(waits.iter().map(|pauses| pauses[round])) }
    };
    (0..rounds).map(|round| typical(round).max(1.0)).collect()
}
