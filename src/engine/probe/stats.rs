//! The figures of one frame, which are counted whether or not anyone is watching.

use super::{Latencies, TaskLoads, TimeSplit};
use crate::engine::config::Info;
use std::ops::AddAssign;

/// Why an attempt at an action was thrown away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AbortCause {
    /// A writer found this reader's mark and aborted it.
    Invalidated,
    /// What it had read was written by someone else before it could commit.
    Validation,
    /// It lost a lock to the contention manager's favourite.
    Contention,
    /// It was the youngest in a cycle of waits.
    Deadlock,
    /// A leaf's ring of recent writes had overflowed, so the reads could not be checked.
    Overflow,
}

impl AbortCause {
    pub const ALL: [Self; 5] =
        [Self::Invalidated, Self::Validation, Self::Contention, Self::Deadlock, Self::Overflow];

    pub fn name(self) -> &'static str {
        match self {
            Self::Invalidated => "invalidated",
            Self::Validation => "validation",
            Self::Contention => "contention",
            Self::Deadlock => "deadlock",
            Self::Overflow => "overflow",
        }
    }
}

/// What a strategy counts. Those that do not apply to it stay at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Counters {
    pub actions: u64,
    /// Transactions that took effect.
    pub commits: u64,
    /// Indexed by [`AbortCause`]. A partial rollback counts as an abort.
    pub aborts_by_cause: [u64; AbortCause::ALL.len()],
    /// Aborts after which some sub-actions were kept.
    pub partial_rollbacks: u64,
    /// Actions that aborted so often that they shut the others out.
    pub ran_alone: u64,
    /// Times that a thread found a lock taken, or had to wait for a reader.
    pub lock_waits: u64,
    pub wait_ns: u64,
    /// Time in attempts that were thrown away, as estimated from the attempts that replaced them.
    pub wasted_ns: u64,
    /// Tracked accesses in committed transactions.
    pub reads: u64,
    pub writes: u64,
    /// Those that the committed actions ran, by [`Verb`](crate::engine::config::Verb). A shot is an attack.
    pub sub_actions: [u64; 4],
    /// Actions that ended at another place, and actions that changed any place or amount.
    pub moved: u64,
    pub wrote: u64,
    /// A plug-in's, by their places in its list.
    #[serde(skip)]
    pub own: [u64; Info::MOST_COUNTERS],
}

impl Counters {
    pub fn aborts(&self) -> u64 {
        self.aborts_by_cause.iter().sum()
    }

    /// The share of attempts that were thrown away.
    pub fn abort_rate(&self) -> f64 {
        share(self.aborts(), self.aborts() + self.actions)
    }

    /// The writes' share of the tracked accesses, if any were tracked.
    pub fn write_ratio(&self) -> Option<f64> {
        (self.reads + self.writes > 0).then(|| share(self.writes, self.reads + self.writes))
    }
}

impl AddAssign<&Self> for Counters {
    fn add_assign(&mut self, other: &Self) {
        self.actions += other.actions;
        self.commits += other.commits;
        self.aborts_by_cause.iter_mut().zip(other.aborts_by_cause).for_each(|(ours, theirs)| *ours += theirs);
        self.partial_rollbacks += other.partial_rollbacks;
        self.ran_alone += other.ran_alone;
        self.lock_waits += other.lock_waits;
        self.wait_ns += other.wait_ns;
        self.wasted_ns += other.wasted_ns;
        self.reads += other.reads;
        self.writes += other.writes;
        self.sub_actions.iter_mut().zip(other.sub_actions).for_each(|(ours, theirs)| *ours += theirs);
        self.moved += other.moved;
        self.wrote += other.wrote;
        self.own.iter_mut().zip(other.own).for_each(|(ours, theirs)| *ours += theirs);
    }
}

/// Counts of transactions by size. Bucket 0 counts the size 0, and bucket `k` sizes from 2^(k-1)
/// up to 2^k - 1. The last bucket takes all that is larger.
pub type Histogram = [u64; 16];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Histograms {
    pub retries: Histogram,
    pub read_set: Histogram,
    pub write_set: Histogram,
}

impl Histograms {
    /// Counts one committed transaction.
    #[inline]
    pub fn add(&mut self, retries: u32, reads: usize, writes: usize) {
        let bucket = |size: usize| (usize::BITS - size.leading_zeros()).min(15) as usize;
        self.retries[bucket(retries as usize)] += 1;
        self.read_set[bucket(reads)] += 1;
        self.write_set[bucket(writes)] += 1;
    }
}

impl AddAssign<&Self> for Histograms {
    fn add_assign(&mut self, other: &Self) {
        for bucket in 0..self.retries.len() {
            self.retries[bucket] += other.retries[bucket];
            self.read_set[bucket] += other.read_set[bucket];
            self.write_set[bucket] += other.write_set[bucket];
        }
    }
}

/// Waits and aborts by verdict, and how much more the locks took than the actions needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sharing {
    pub true_sharing: u64,
    pub false_sharing: u64,
    /// Summed over actions, in square world units.
    pub area_locked: u64,
    pub area_touched: u64,
    /// How long actions held their locks, and how many held any.
    pub held_ns: u64,
    pub holds: u64,
}

impl Sharing {
    /// The share of waits and aborts that were false sharing, if there were any.
    pub fn false_share(&self) -> Option<f64> {
        let judged = self.true_sharing + self.false_sharing;
        (judged > 0).then(|| share(self.false_sharing, judged))
    }

    /// The paper's false sharing in space: area locked over area touched.
    pub fn in_space(&self) -> Option<f64> {
        (self.area_locked > 0).then(|| share(self.area_locked, self.area_touched))
    }

    /// The paper's false sharing in time: how long an action holds its locks, on average.
    pub fn mean_held_ns(&self) -> Option<f64> {
        (self.holds > 0).then(|| share(self.held_ns, self.holds))
    }
}

impl AddAssign<&Self> for Sharing {
    fn add_assign(&mut self, other: &Self) {
        self.true_sharing += other.true_sharing;
        self.false_sharing += other.false_sharing;
        self.area_locked += other.area_locked;
        self.area_touched += other.area_touched;
        self.held_ns += other.held_ns;
        self.holds += other.holds;
    }
}

/// One worker's part in a request stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThreadLoad {
    pub actions: u32,
    /// From the stage's start until this worker had run its last action, less barriers on the way.
    pub busy_ns: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameStats {
    /// The world's counter once this frame was over, so the first frame is 1.
    pub frame: u64,
    pub request_ns: u64,
    pub admin_ns: u64,
    pub reply_ns: u64,
    pub counters: Counters,
    pub threads: Vec<ThreadLoad>,
    pub tasks: TaskLoads,
    /// Present if the frame was explained.
    pub sharing: Option<Sharing>,
    /// Whether the frame passed, if it was audited.
    pub audit_ok: Option<bool>,
    /// Whether detail was recorded, which slows a frame a little.
    pub recorded: bool,
    /// Whether all its times are those of a simulated machine.
    pub simulated: bool,
    pub split: TimeSplit,
    /// Present if the frame was simulated, or every frame is explained.
    pub latencies: Option<std::sync::Arc<Latencies>>,
}

impl FrameStats {
    pub fn frame_ns(&self) -> u64 {
        self.request_ns + self.admin_ns + self.reply_ns
    }

    /// Completes `split`, given the aborted time and a simulated frame's work. On real threads the aborted time may be
    /// an estimate, so each part is cut to what the others leave.
    pub fn settle_split(&mut self) {
        let busy: u64 = self.threads.iter().map(|thread| thread.busy_ns).sum();
        let waiting = self.counters.wait_ns.min(busy);
        let aborted = self.split.aborted.min(busy - waiting);
        let left = busy - waiting - aborted;
        let work = if self.simulated { self.split.work.min(left) } else { left };
        let idle = (self.request_ns * self.threads.len() as u64).saturating_sub(busy);
        self.split = TimeSplit { work, sync: self.simulated.then_some(left - work), waiting, aborted, idle };
    }

    /// The busiest worker's time over the mean: 1 is perfect balance.
    pub fn imbalance(&self) -> f64 {
        let busy = self.threads.iter().map(|thread| thread.busy_ns);
        share(busy.clone().max().unwrap_or(0) * self.threads.len() as u64, busy.sum()).max(1.0)
    }
}

/// What the audit has found so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AuditStatus {
    pub frames_checked: u64,
    pub frames_failed: u64,
    /// Names the first action that differed from its serial replay.
    pub first_failure: Option<String>,
}

fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}
