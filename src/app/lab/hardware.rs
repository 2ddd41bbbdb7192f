//! What this computer's steps and cache-line transfers cost, from microbenchmarks that never run the game.

use super::estimate::Estimate;
use crate::engine::world::Rng;
use crate::runtime::primitives::Barrier;
use crate::runtime::simulator::{Cost, MOST_CORES, Steps, Transfers};
use core_affinity::CoreId;
use crossbeam::utils::CachePadded;
use std::hint::black_box;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicUsize, fence};
use std::time::Instant;

/// Few enough to stay in one core's own cache.
const LINES: usize = 256;
const ROUNDS: usize = 300;
/// A core is in the first one's cluster if a transfer from it takes less than this share of the slowest.
const NEAR: f64 = 0.6;

/// The transfers, and how many cores a cluster has. `None` on one core, which has no other to fetch from.
pub fn transfers() -> Option<(Transfers, usize)> {
    let cores = core_affinity::get_core_ids().unwrap_or_default();
    let (&first, others) = cores.split_first()?;
    let timed: Vec<_> = others.iter().take(MOST_CORES - 1).map(|&other| transfer_ns(first, other)).collect();
    (!timed.is_empty()).then(|| clusters(&timed))
}

/// `timed` is from one core to each of the others.
fn clusters(timed: &[(f64, f64)]) -> (Transfers, usize) {
    let slowest = timed.iter().map(|it| it.0).fold(0.0, f64::max);
    let (near, far): (Vec<f64>, Vec<f64>) = timed.iter().map(|it| it.0).partition(|&ns| ns < NEAR * slowest);
    // A single near core is the other hardware thread of the same core.
    let (size, within) = if near.len() > 1 { (near.len(), &near) } else { (timed.len(), &far) };
    let [within_cluster, between_clusters, overlapped] =
        [within.clone(), far.clone(), timed.iter().map(|it| it.1).collect()]
            .map(|ns| Cost::from_ns(median(ns)));
    (Transfers { within_cluster, between_clusters, overlapped }, size + 1)
}

/// All but `access` and `line`, which include the strategies' own bookkeeping and so are fitted to the game.
pub fn steps() -> Steps {
    let word = AtomicUsize::new(0);
    Steps {
        update: fastest(|| _ = black_box(&word).fetch_add(1, SeqCst)),
        fence: fastest(|| {
            black_box(&word).store(0, Relaxed);
            fence(SeqCst);
        }),
        pause: fastest(std::hint::spin_loop),
        yield_core: fastest(std::thread::yield_now),
        ..Steps::default()
    }
}

/// An interruption only ever adds time, so the fastest batch is the truest.
fn fastest(step: impl Fn()) -> Cost {
    const BATCH: u32 = 200;
    let batch = |_| time_ns(|| (0..BATCH).for_each(|_| step())) / f64::from(BATCH);
    Cost::from_ns((0..30).map(batch).fold(f64::MAX, f64::min))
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
fn transfer_ns(writer: CoreId, reader: CoreId) -> (f64, f64) {
    let (mut order, mut rng): (Vec<usize>, _) = ((0..LINES).collect(), Rng::new(1));
    (1..LINES).rev().for_each(|last| order.swap(last, rng.below(last as u32 + 1) as usize));
    let lines: Vec<CachePadded<AtomicUsize>> = (0..LINES).map(|_| Default::default()).collect();
    // `Relaxed` is enough: the barrier orders each round's stores before its loads.
    let chained = || _ = black_box((0..LINES).fold(0, |line, _| lines[line].load(Relaxed)));
    let in_a_row = || _ = black_box(lines.iter().map(|line| line.load(Relaxed)).sum::<usize>());
    let barrier = Barrier::new(2, 2);
    let meet = || _ = barrier.wait(|| 0);
    let extra: Vec<f64> = std::thread::scope(|scope| {
        scope.spawn(|| {
            core_affinity::set_for_current(writer);
            for _ in 0..2 * ROUNDS {
                (0..LINES).for_each(|step| lines[order[step]].store(order[(step + 1) % LINES], Relaxed));
                meet();
                meet();
            }
        });
        let reader = scope.spawn(|| {
            core_affinity::set_for_current(reader);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chiplets_are_clusters_and_a_cores_other_hardware_thread_is_not() {
        let found = |ns: &[f64]| {
            let (transfers, size) = clusters(&Vec::from_iter(ns.iter().map(|&ns| (ns, 4.0))));
            (size, transfers.within_cluster.ns(), transfers.between_clusters.ns())
        };
        assert_eq!(found(&[17.0, 17.0, 18.0, 85.0, 85.0, 84.0, 86.0]), (4, 17.0, 85.0));
        assert_eq!(found(&[6.0, 21.0, 21.0]), (4, 21.0, 21.0));
        assert_eq!(found(&[40.0]), (2, 40.0, 40.0));
    }
}
