//! How many threads the machine really runs side by side at this moment, whatever its count of cores.

use crate::app::lab::estimate::Estimate;
use std::hint::black_box;
use std::sync::Barrier;
use std::time::{Duration, Instant};

/// Several of the system's time slices, so that threads which take turns cannot pass for parallel.
const PROBE: Duration = Duration::from_millis(20);
/// Threads count as side by side if they do this share of what as many cores would.
const LEAST_SHARE: f64 = 0.75;

/// The work that so many independent threads do together, over that of one on a core of its own.
pub fn measure(threads: usize) -> f64 {
    // Few pieces are interrupted, so their median is the speed of an undisturbed core.
    let alone = Estimate::of((0..51).map(|_| piece().as_secs_f64())).map_or(0.0, |pieces| pieces.median);
    let start = Barrier::new(threads);
    let work = || {
        start.wait();
        let (began, mut pieces) = (Instant::now(), 0);
        while began.elapsed() < PROBE {
            piece();
            pieces += 1;
        }
        (began, Instant::now(), pieces)
    };
    let spans = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .filter_map(|worker| worker.join().ok())
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2))
    });
    spans.map_or(0.0, |(began, ended, pieces)| f64::from(pieces) * alone / (ended - began).as_secs_f64())
}

fn piece() -> Duration {
    let began = Instant::now();
    black_box((0..10_000).fold(1u64, |state, turn| black_box(state).wrapping_mul(31).rotate_left(7) ^ turn));
    began.elapsed()
}

pub fn is_side_by_side(ceiling: f64, threads: usize) -> bool {
    ceiling >= LEAST_SHARE * threads as f64
}
