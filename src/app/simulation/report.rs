//! What a run measured. Serialised, it is what `synquake run --json` prints.

use super::tally::Tally;
use crate::engine::config::{Choice, Options, Verb};
use crate::engine::probe::{AbortCause, Breakdown, Histogram, Task, TaskLoad};
use crate::engine::server::{Server, parameters_in_force};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

/// The figures of a [`Simulation`](super::Simulation). Counts that do not apply to its strategy are 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Every option in force, with the counts and the depth filled in.
    pub config: Options,
    /// Frames that were measured.
    pub frames: u64,
    /// The world's frame counter.
    pub frame: u64,
    /// Actions run: one for each player in each frame.
    pub actions: u64,
    /// How many of `move`, `eat`, `attack` and `look` the committed actions ran. A shot is an attack.
    pub sub_actions: BTreeMap<&'static str, u64>,
    /// Actions that ended at another place.
    pub actions_that_moved: u64,
    /// Actions that changed any place, life or food.
    pub actions_that_wrote: u64,
    /// The name of the simulated machine, if there was one. Every time but `host_seconds` is then that machine's.
    pub simulated: Option<String>,
    /// The time of the frames, without start-up.
    pub seconds: f64,
    /// What the frames really took on this computer.
    pub host_seconds: f64,
    /// The request stage's share of `seconds`.
    pub request_seconds: f64,
    /// The admin stage's share.
    pub admin_seconds: f64,
    /// The reply stage's share.
    pub reply_seconds: f64,
    /// How long frames took, in milliseconds.
    pub frame_ms: Percentiles,
    /// Where the threads' time in the request stage went, unless no frame ran.
    pub breakdown: Option<Breakdown>,
    /// Present if the run was simulated, or with [`Options::explain`].
    pub action_us: Option<ActionTimes>,
    /// What a plug-in has counted for itself, by name.
    pub counters: BTreeMap<&'static str, u64>,
    /// The version of the program and a checksum of it, which covers a plug-in's code too.
    pub build: &'static str,
    /// Transactions that took effect.
    pub commits: u64,
    /// Attempts that were thrown away, wholly or in part.
    pub aborts: u64,
    /// Those aborts, by the name of their cause.
    pub aborts_by_cause: BTreeMap<&'static str, u64>,
    /// Aborts after which some sub-actions were kept.
    pub partial_rollbacks: u64,
    /// Actions that aborted so often that they shut the others out.
    pub ran_alone: u64,
    /// Time in aborted attempts, summed over threads. It is estimated from the attempts that replaced them.
    pub wasted_seconds: f64,
    /// Times that a thread found a lock taken, or had to wait for a reader.
    pub lock_waits: u64,
    /// Time in those waits, summed over threads.
    pub wait_seconds: f64,
    /// The writes' share of the tracked accesses in committed transactions.
    pub write_ratio: Option<f64>,
    /// Committed transactions, counted by size.
    pub histograms: TransactionSizes,
    /// Actions run by each worker.
    pub actions_per_thread: Vec<u64>,
    /// The busiest worker's time over the mean, averaged over frames: 1 is perfect balance.
    pub imbalance: f64,
    /// The frame's steps that ran, each after those that lead to it.
    pub tasks: Vec<TaskReport>,
    /// Time in frames that a worker spent in no task, summed over workers: waits, and the scheduler's own work.
    pub idle_seconds: f64,
    /// The vector instructions that scans used: `avx512`, `avx2`, `sse4.2`, `sse2`, `neon` or `scalar`.
    pub vector_path: &'static str,
    /// Present with [`Options::explain`].
    pub sharing: Option<SharingReport>,
    /// Equal for equal worlds. It is serialised as 16 hexadecimal digits.
    #[serde(serialize_with = "hexadecimal")]
    pub world_hash: u64,
    /// Present with [`Options::audit`].
    pub audit: Option<AuditReport>,
}

/// From an action's first attempt to its commit, in microseconds. The percentiles are at most 3% too high.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ActionTimes {
    /// The median.
    pub p50: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The slowest action.
    pub max: f64,
}

/// One step of the frame. The counts are of the channel or queue that leads into it, and 0 without one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TaskReport {
    /// Such as `requests`, `balance` or `views`.
    pub name: &'static str,
    /// Time in it, summed over workers.
    pub busy_seconds: f64,
    /// Items or messages that were sent to it.
    pub received: u64,
    /// Those that a newer one replaced while they waited.
    pub coalesced: u64,
    /// The most that waited at once.
    pub peak_depth: u64,
}

/// Points of a distribution, each within 0.1%. All are 0 before the first frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Percentiles {
    /// The median.
    pub p50: f64,
    /// The 90th percentile.
    pub p90: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The largest, exactly.
    pub max: f64,
}

/// Histograms of transactions. Empty buckets are left out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TransactionSizes {
    /// By how often they ran again before they committed.
    pub retries: Vec<SizeCount>,
    /// By the number of things read.
    pub read_set: Vec<SizeCount>,
    /// By the number of things written.
    pub write_set: Vec<SizeCount>,
}

/// One bucket of a histogram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SizeCount {
    /// The least size in it.
    pub from: u64,
    /// The greatest. The last bucket has no end.
    pub to: Option<u64>,
    /// Transactions of those sizes.
    pub count: u64,
}

/// Whether waits and aborts had to happen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SharingReport {
    /// Those where one action wrote what the other's outcome depended on.
    #[serde(rename = "true")]
    pub true_sharing: u64,
    /// Those where the two only shared a lock or an areanode, or one scanned past the other.
    #[serde(rename = "false")]
    pub false_sharing: u64,
    /// False sharing in space: the area locked over the area touched, if the strategy locks areas.
    pub locked_over_touched: Option<f64>,
    /// False sharing in time: how long an action held its locks on average, in microseconds.
    pub mean_held_us: Option<f64>,
}

/// How frames compared with their serial replay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AuditReport {
    /// Whether every frame passed.
    pub ok: bool,
    /// Frames that were replayed.
    pub frames_checked: u64,
    /// Those that differed.
    pub frames_failed: u64,
    /// Names the first action that differed.
    pub first_failure: Option<String>,
}

impl Report {
    pub(super) fn new(server: &Server, tally: &Tally) -> Self {
        let seconds = |ns: u64| ns as f64 / 1e9;
        let (mut config, histograms, counters) =
            (server.options().clone().with_rules_in_force(), server.histograms(), &tally.counters);
        config.scheduler = config.scheduler_in_force();
        for (owner, parameter) in parameters_in_force(&config) {
            config.parameters.0.entry(parameter.key(owner)).or_insert(parameter.default);
        }
        let own = crate::engine::sync::named(&config.sync).map_or(&[][..], |info| info.counters);
        let frames_ns = tally.request_ns + tally.admin_ns + tally.reply_ns;
        let action_us = |percent| tally.latencies.percentile_ns(percent).map(|ns| ns as f64 / 1e3);
        let mut actions_per_thread = tally.actions_per_thread.clone();
        if actions_per_thread.is_empty() {
            actions_per_thread.resize(config.threads, 0);
        }
        let worker_ns = frames_ns * actions_per_thread.len() as u64;
        let task = |(task, load): (Task, &TaskLoad)| TaskReport {
            name: task.name(),
            busy_seconds: seconds(load.busy_ns),
            received: load.received,
            coalesced: load.coalesced,
            peak_depth: load.peak_depth,
        };
        Self {
            frames: tally.frames(),
            frame: server.frame(),
            actions: counters.actions,
            sub_actions: Verb::ALL.iter().map(|verb| verb.name()).zip(counters.sub_actions).collect(),
            actions_that_moved: counters.moved,
            actions_that_wrote: counters.wrote,
            simulated: config.simulate.name().map(str::to_owned),
            seconds: if config.simulate.is_on() { seconds(frames_ns) } else { tally.wall_time.as_secs_f64() },
            host_seconds: tally.wall_time.as_secs_f64(),
            breakdown: tally.split.shares(),
            action_us: (|| {
                Some(ActionTimes { p50: action_us(50)?, p99: action_us(99)?, max: action_us(100)? })
            })(),
            request_seconds: seconds(tally.request_ns),
            admin_seconds: seconds(tally.admin_ns),
            reply_seconds: seconds(tally.reply_ns),
            frame_ms: if tally.frames() > 0 {
                tally.frame_ms()
            } else {
                Percentiles { p50: f64::NAN, p90: f64::NAN, p99: f64::NAN, max: f64::NAN }
            },
            counters: own.iter().copied().zip(counters.own).collect(),
            build: &crate::services::formats::BUILD,
            commits: counters.commits,
            aborts: counters.aborts(),
            aborts_by_cause: AbortCause::ALL
                .map(AbortCause::name)
                .into_iter()
                .zip(counters.aborts_by_cause)
                .collect(),
            partial_rollbacks: counters.partial_rollbacks,
            ran_alone: counters.ran_alone,
            wasted_seconds: seconds(counters.wasted_ns),
            lock_waits: counters.lock_waits,
            wait_seconds: seconds(counters.wait_ns),
            write_ratio: counters.write_ratio(),
            histograms: TransactionSizes {
                retries: buckets(&histograms.retries),
                read_set: buckets(&histograms.read_set),
                write_set: buckets(&histograms.write_set),
            },
            actions_per_thread,
            imbalance: if tally.frames() > 0 { tally.mean_imbalance() } else { f64::NAN },
            tasks: tally.tasks.iter().map(task).collect(),
            idle_seconds: seconds(
                worker_ns.saturating_sub(tally.tasks.iter().map(|(_, load)| load.busy_ns).sum()),
            ),
            vector_path: server.game().world().tree.vector_path().name(),
            sharing: config.explain.then(|| SharingReport {
                true_sharing: tally.sharing.true_sharing,
                false_sharing: tally.sharing.false_sharing,
                locked_over_touched: tally.sharing.in_space(),
                mean_held_us: tally.sharing.mean_held_ns().map(|ns| ns / 1e3),
            }),
            world_hash: server.world_hash(),
            audit: server.audit().map(|audit| AuditReport {
                ok: audit.frames_failed == 0,
                frames_checked: audit.frames_checked,
                frames_failed: audit.frames_failed,
                first_failure: audit.first_failure.clone(),
            }),
            config,
        }
    }
}

fn buckets(histogram: &Histogram) -> Vec<SizeCount> {
    let bucket = |(index, &count): (usize, &u64)| SizeCount {
        from: (1 << index) / 2,
        to: (index + 1 < histogram.len()).then_some((1 << index) - 1),
        count,
    };
    histogram.iter().enumerate().map(bucket).filter(|bucket| bucket.count > 0).collect()
}

fn hexadecimal<S: Serializer>(hash: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{hash:016x}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_cover_every_size_once() {
        let buckets = buckets(&[1; 16]);
        assert_eq!((buckets[0].from, buckets[0].to, buckets[15].to), (0, Some(0), None));
        assert!(buckets.windows(2).all(|pair| pair[0].to == Some(pair[1].from - 1)));
    }
}
