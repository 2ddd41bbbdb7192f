//! What a worker counts about its transactions.

use crate::runtime::primitives::Instant;
use std::time::Duration;

/// Why an attempt was thrown away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A writer found this reader's mark and aborted it.
    Invalidated,
    /// It found that what it had read was out of date.
    Validation,
    /// It lost a lock to the contention manager's favourite.
    Contention,
    /// It was the youngest in a cycle of waits.
    Deadlock,
}

impl Cause {
    pub(crate) const ALL: [Self; 4] = [Self::Invalidated, Self::Validation, Self::Contention, Self::Deadlock];
}

/// Counts by size. Bucket 0 counts the size 0, and bucket `k` the sizes from 2^(k-1) to 2^k - 1.
/// The last takes all that are larger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Histogram(pub(crate) [u64; 16]);

impl Histogram {
    /// The counts, from the smallest size up.
    pub fn buckets(&self) -> &[u64] {
        &self.0
    }

    #[inline]
    pub(crate) fn add(&mut self, size: u32) {
        self.0[(u32::BITS - size.leading_zeros()).min(15) as usize] += 1;
    }
}

/// One worker's counts. Accesses and set sizes are those of committed transactions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Transactions that took effect.
    pub commits: u64,
    pub(crate) aborts: [u64; Cause::ALL.len()],
    /// Aborts after which some steps were kept.
    pub partial_rollbacks: u64,
    /// Transactions that aborted so often that they shut the others out.
    pub ran_alone: u64,
    /// Waits for a lock or a reader.
    pub waits: u64,
    /// The time in those waits.
    pub waited: Duration,
    /// The time in attempts that were thrown away. It is an estimate: reading the clock costs as
    /// much as a small transaction, so only one first attempt in 17 is timed, and counts 17 times.
    pub wasted: Duration,
    /// Tracked reads.
    pub reads: u64,
    /// Tracked writes.
    pub writes: u64,
    /// Transactions by how often they aborted.
    pub retries: Histogram,
    /// Transactions by their tracked reads.
    pub read_set: Histogram,
    /// Transactions by their tracked writes.
    pub write_set: Histogram,
}

impl Stats {
    /// Attempts that were thrown away, wholly or in part.
    pub fn aborts(&self) -> u64 {
        self.aborts.iter().sum()
    }

    /// Those of them that had this cause.
    pub fn aborts_by(&self, cause: Cause) -> u64 {
        self.aborts[cause as usize]
    }

    /// The writes' share of the tracked accesses, or 0 if there were none.
    pub fn write_ratio(&self) -> f64 {
        self.writes as f64 / (self.reads + self.writes).max(1) as f64
    }

    #[inline]
    pub(crate) fn count_commit(&mut self, retries: u32, reads: u32, writes: u32) {
        self.commits += 1;
        self.reads += u64::from(reads);
        self.writes += u64::from(writes);
        self.retries.add(retries);
        self.read_set.add(reads);
        self.write_set.add(writes);
    }
}

/// Times attempts, for [`Stats::wasted`].
#[derive(Default)]
pub(crate) struct Stopwatch {
    /// When the attempt began, if it is timed, and how many attempts it stands for.
    started: Option<(Instant, u32)>,
    untimed: u32,
}

impl Stopwatch {
    /// A prime, so that it does not fall in step with a workload's own rhythm.
    const ONE_IN: u32 = 17;

    #[inline]
    pub fn start(&mut self, time_every_attempt: bool) {
        self.untimed += 1;
        self.started = None;
        if time_every_attempt || self.untimed >= Self::ONE_IN {
            self.untimed = 0;
            self.started = Some((Instant::now(), if time_every_attempt { 1 } else { Self::ONE_IN }));
        }
    }

    pub fn started(&self) -> Option<Instant> {
        self.started.map(|(started, _)| started)
    }

    /// The time that an abort wasted. The retry is timed from here.
    pub fn lap(&mut self) -> Duration {
        let now = Instant::now();
        self.started.replace((now, 1)).map_or(Duration::ZERO, |(started, weight)| (now - started) * weight)
    }
}
