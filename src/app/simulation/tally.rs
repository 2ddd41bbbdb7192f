//! The sums of a run's frames, in memory that does not grow with their number.

use super::Percentiles;
use crate::engine::probe::{Counters, FrameStats, Latencies, Sharing, TaskLoads, TimeSplit};
use hdrhistogram::Histogram;
use std::time::Duration;

/// Frame times are counted in buckets that keep this many digits, so a percentile is within 0.1%.
const DIGITS: u8 = 3;
const LONGEST_FRAME_NS: u64 = 1 << 50;

pub struct Tally {
    pub wall_time: Duration,
    pub request_ns: u64,
    pub admin_ns: u64,
    pub reply_ns: u64,
    pub counters: Counters,
    pub sharing: Sharing,
    pub tasks: TaskLoads,
    pub split: TimeSplit,
    pub latencies: Latencies,
    pub actions_per_thread: Vec<u64>,
    imbalance_sum: f64,
    frame_ns: Histogram<u64>,
    slowest_ns: u64,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            wall_time: Duration::ZERO,
            request_ns: 0,
            admin_ns: 0,
            reply_ns: 0,
            counters: Counters::default(),
            sharing: Sharing::default(),
            tasks: TaskLoads::default(),
            split: TimeSplit::default(),
            latencies: Latencies::default(),
            actions_per_thread: Vec::new(),
            imbalance_sum: 0.0,
            frame_ns: Histogram::new_with_max(LONGEST_FRAME_NS, DIGITS).expect("the bounds are constants"),
            slowest_ns: 0,
        }
    }
}

impl Tally {
    pub fn add(&mut self, frames: &[FrameStats], wall_time: Duration) {
        self.wall_time += wall_time;
        for stats in frames {
            self.request_ns += stats.request_ns;
            self.admin_ns += stats.admin_ns;
            self.reply_ns += stats.reply_ns;
            self.counters += &stats.counters;
            self.tasks += &stats.tasks;
            self.split += &stats.split;
            stats.latencies.iter().for_each(|latencies| self.latencies += latencies);
            self.sharing += &stats.sharing.unwrap_or_default();
            self.actions_per_thread.resize(self.actions_per_thread.len().max(stats.threads.len()), 0);
            for (total, load) in self.actions_per_thread.iter_mut().zip(&stats.threads) {
                *total += u64::from(load.actions);
            }
            self.imbalance_sum += stats.imbalance();
            self.frame_ns.saturating_record(stats.frame_ns());
            self.slowest_ns = self.slowest_ns.max(stats.frame_ns());
        }
    }

    pub fn frames(&self) -> u64 {
        self.frame_ns.len()
    }

    pub fn mean_imbalance(&self) -> f64 {
        (self.imbalance_sum / self.frames().max(1) as f64).max(1.0)
    }

    pub fn frame_ms(&self) -> Percentiles {
        // A bucket's upper edge may lie past the slowest frame in it.
        let at = |quantile| self.frame_ns.value_at_quantile(quantile).min(self.slowest_ns) as f64 / 1e6;
        Percentiles { p50: at(0.5), p90: at(0.9), p99: at(0.99), max: self.slowest_ns as f64 / 1e6 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Rng;

    #[test]
    fn percentiles_are_within_a_thousandth_of_the_exact_ones() {
        let mut rng = Rng::new(9);
        for count in [1usize, 2, 7, 100, 5001] {
            let mut times: Vec<u64> =
                (0..count).map(|_| u64::from(1 + rng.below(9999)) << rng.below(24)).collect();
            let frames: Vec<_> =
                times.iter().map(|&request_ns| FrameStats { request_ns, ..Default::default() }).collect();
            let mut tally = Tally::default();
            tally.add(&frames, Duration::ZERO);
            times.sort_unstable();
            let Percentiles { p50, p90, p99, max } = tally.frame_ms();
            for (percent, found) in [(50, p50), (90, p90), (99, p99), (100, max)] {
                let exact = times[(count * percent).div_ceil(100) - 1] as f64 / 1e6;
                assert!((exact..=exact * 1.001).contains(&found) && found <= max, "p{percent} of {count}");
            }
        }
    }
}
