//! Where the request stage's time went, and how long its actions took.

use serde::Serialize;
use std::collections::BTreeMap;
use std::ops::AddAssign;

/// All threads' time in the request stage, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeSplit {
    /// In the attempts that counted. On real threads it includes `sync`, which cannot be told from it there.
    pub work: u64,
    /// In the strategy's own steps, and in cache-line transfers.
    pub sync: Option<u64>,
    pub waiting: u64,
    /// In attempts that were thrown away, less their waits.
    pub aborted: u64,
    /// At barriers.
    pub idle: u64,
}

/// The shares of all threads' time in the request stage. They add up to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Breakdown {
    /// The game's own work, in the attempts that counted. Where `sync` is `None`, this includes it.
    pub work: f64,
    /// The strategy's own steps, and cache-line transfers. Only a simulated run can tell them from work.
    pub sync: Option<f64>,
    /// Waits for a lock or a reader.
    pub waiting: f64,
    /// Attempts that were thrown away.
    pub aborted: f64,
    /// Time at barriers, while other threads still had actions to run.
    pub idle: f64,
}

impl TimeSplit {
    pub fn total(&self) -> u64 {
        self.work + self.sync.unwrap_or(0) + self.waiting + self.aborted + self.idle
    }

    pub fn shares(&self) -> Option<Breakdown> {
        let share = |ns: u64| ns as f64 / self.total() as f64;
        (self.total() > 0).then(|| Breakdown {
            work: share(self.work),
            sync: self.sync.map(share),
            waiting: share(self.waiting),
            aborted: share(self.aborted),
            idle: share(self.idle),
        })
    }
}

impl AddAssign<&Self> for TimeSplit {
    fn add_assign(&mut self, other: &Self) {
        self.work += other.work;
        self.sync = self.sync.into_iter().chain(other.sync).reduce(|ours, theirs| ours + theirs);
        self.waiting += other.waiting;
        self.aborted += other.aborted;
        self.idle += other.idle;
    }
}

/// Actions, counted by the time from their first attempt to their commit. Times keep their 6 leading bits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Latencies {
    /// By the longest time that each count stands for.
    counts: BTreeMap<u64, u64>,
    pub longest_ns: u64,
}

impl Latencies {
    pub fn of(mut times_ns: Vec<u64>) -> Self {
        times_ns.sort_unstable();
        let rounded = |ns: u64| ns | ((1 << (u64::BITS - ns.leading_zeros()).saturating_sub(6)) - 1);
        let runs = times_ns.chunk_by(|&one, &other| rounded(one) == rounded(other));
        let counts = runs.map(|run| (rounded(run[0]), run.len() as u64)).collect();
        Self { counts, longest_ns: times_ns.last().copied().unwrap_or(0) }
    }

    /// The time that so many percent of the actions did not exceed.
    pub fn percentile_ns(&self, percent: u64) -> Option<u64> {
        let mut left = (self.counts.values().sum::<u64>() * percent).div_ceil(100);
        let is_reached = |(_, count): &(&u64, &u64)| {
            left = left.saturating_sub(**count);
            left == 0
        };
        self.counts.iter().find(is_reached).map(|(&ns, _)| ns.min(self.longest_ns))
    }
}

impl AddAssign<&Self> for Latencies {
    fn add_assign(&mut self, other: &Self) {
        other.counts.iter().for_each(|(&ns, count)| *self.counts.entry(ns).or_default() += count);
        self.longest_ns = self.longest_ns.max(other.longest_ns);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_a_thirty_second_of_the_exact_ones() {
        let times: Vec<u64> = (1..=1000).map(|rank| rank * rank * 7).collect();
        let mut latencies = Latencies::of(times.iter().copied().step_by(2).collect());
        latencies += &Latencies::of(times.iter().copied().skip(1).step_by(2).collect());
        for percent in [1, 50, 99, 100] {
            let (exact, found) =
                (times[percent as usize * 10 - 1], latencies.percentile_ns(percent).unwrap());
            assert!(
                (exact..=exact + exact / 32).contains(&found) && found <= times[999],
                "{percent}: {found}"
            );
        }
        assert_eq!(Latencies::of(Vec::new()).percentile_ns(50), None);
    }
}
