//! What happened in a run: who did what when, how full the channels got, and what the end waited for.
//!
//! The counters are `Relaxed`, since they are read only after the run, whose end orders them.

use super::batch::Work;
use super::lock;
use super::plan::TaskPlan;
use crossbeam::utils::CachePadded;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Instant;

/// Spans kept for each worker in a run.
const MOST_SPANS: usize = 1 << 14;

/// One run of a graph. Tasks are given by their [index](super::Task::index), and times count from `began`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recording {
    /// When the last worker came and the run started.
    pub began: Instant,
    /// Until the last task ended.
    pub duration_ns: u64,
    /// In the order in which they were added.
    pub tasks: Vec<TaskRecord>,
    /// A pair of tasks may have both a logical and a dataflow edge.
    pub edges: Vec<EdgeRecord>,
    /// For each worker, what it did, in order. In the gaps it waited or looked for work.
    pub workers: Vec<Vec<Span>>,
    /// Spans past the 16,384 that a worker keeps. They still count in [`TaskRecord::busy_ns`].
    pub dropped_spans: u64,
    /// The last task to end, and before each task the last of its predecessors to end.
    pub critical_path: Vec<usize>,
}

/// A stretch of time that a worker spent on one task.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The task's index.
    pub task: usize,
    /// From the start of the run.
    pub time_ns: Range<u64>,
}

/// One task's part in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskRecord {
    /// As given to the builder.
    pub name: String,
    /// How many could run at once.
    pub instances: usize,
    /// From its first span to its end. It is empty if the task had nothing to do.
    pub time_ns: Range<u64>,
    /// Summed over the workers.
    pub busy_ns: u64,
    /// Items received, indices visited or instances run.
    pub items: u64,
    /// Calls of its body, counting a batch as one.
    pub batches: u64,
}

/// An edge of the graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EdgeRecord {
    /// The earlier task, or the sender.
    pub from: usize,
    /// The later task, or the receiver.
    pub to: usize,
    /// `None` for a logical edge.
    pub flow: Option<FlowRecord>,
}

/// What passed along a dataflow edge. The edges to one receiver share its queue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlowRecord {
    /// The channel's name.
    pub channel: String,
    /// Items in a full batch.
    pub batch: usize,
    /// In batches.
    pub capacity: usize,
    /// The most batches that waited at once. It is above `capacity` if the queue had to grow.
    pub peak_depth: usize,
    /// Items from this sender.
    pub items: u64,
}

/// One task's counters.
pub(super) struct Tally {
    pub items: AtomicU64,
    pub batches: AtomicU64,
    pub peak_depth: AtomicUsize,
    pub end_ns: AtomicU64,
    /// How many tasks ended before it, which a coarse clock could not tell.
    pub end_rank: AtomicUsize,
    /// For each of its senders.
    pub received: Vec<AtomicU64>,
}

impl Tally {
    pub fn new(task: &TaskPlan) -> Self {
        Self {
            items: 0.into(),
            batches: 0.into(),
            peak_depth: 0.into(),
            end_ns: 0.into(),
            end_rank: 0.into(),
            received: task.senders.iter().map(|_| 0.into()).collect(),
        }
    }

    pub fn reset(&self) {
        self.received.iter().chain([&self.items, &self.batches]).for_each(|count| count.store(0, Relaxed));
        self.peak_depth.store(0, Relaxed);
    }

    #[cold]
    pub fn count(&self, work: &Work<'_>) {
        let items = match work {
            Work::Once => 1,
            Work::Indices(range) => range.len(),
            Work::Items(items) => items.count(),
        };
        self.items.fetch_add(items as u64, Relaxed);
        self.batches.fetch_add(1, Relaxed);
    }

    #[cold]
    pub fn note_sent(&self, receiver: &TaskPlan, sender: usize, items: usize) {
        if let Ok(at) = receiver.senders.binary_search(&sender) {
            self.received[at].fetch_add(items as u64, Relaxed);
        }
    }

    pub fn note_depth(&self, depth: usize) {
        // A receiver may have taken the batch before it was counted.
        self.peak_depth.fetch_max(depth.max(1), Relaxed);
    }
}

/// One worker's spans.
pub(super) struct Track {
    pub began: Instant,
    pub task: Option<usize>,
    pub since_ns: u64,
    pub spans: Vec<Span>,
    pub dropped: u64,
    /// For each task.
    pub busy_ns: Vec<u64>,
    pub first_ns: Vec<u64>,
}

impl Track {
    fn now(&self) -> u64 {
        self.began.elapsed().as_nanos() as u64
    }

    /// Returns the task that it leaves.
    fn turn_to(&mut self, next: Option<usize>) -> Option<usize> {
        let now = self.now();
        if let Some(task) = self.task {
            self.busy_ns[task] += now - self.since_ns;
            self.first_ns[task] = self.first_ns[task].min(self.since_ns);
            if self.spans.len() < MOST_SPANS {
                self.spans.push(Span { task, time_ns: self.since_ns..now });
            } else {
                self.dropped += 1;
            }
        }
        self.since_ns = now;
        std::mem::replace(&mut self.task, next)
    }
}

pub(super) struct EventLog {
    pub is_on: AtomicBool,
    pub ended: CachePadded<AtomicUsize>,
    pub tracks: Vec<CachePadded<Mutex<Track>>>,
}

impl EventLog {
    pub fn new(workers: usize, tasks: usize) -> Self {
        let (began, busy_ns, first_ns) = (Instant::now(), vec![0; tasks], vec![0; tasks]);
        let track = |_| {
            let (busy_ns, first_ns) = (busy_ns.clone(), first_ns.clone());
            let track =
                Track { began, task: None, since_ns: 0, spans: Vec::new(), dropped: 0, busy_ns, first_ns };
            Mutex::new(track).into()
        };
        Self { is_on: false.into(), ended: CachePadded::default(), tracks: (0..workers).map(track).collect() }
    }

    pub fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    pub fn reset(&self, is_on: bool) {
        if self.is_on() != is_on {
            self.is_on.store(is_on, Relaxed);
        }
        if !is_on {
            return;
        }
        self.ended.store(0, Relaxed);
        for mut track in self.tracks.iter().map(|track| lock(track)) {
            track.spans.clear();
            track.spans.reserve(MOST_SPANS);
            track.busy_ns.fill(0);
            track.first_ns.fill(u64::MAX);
            track.dropped = 0;
        }
        let began = Instant::now();
        self.tracks.iter().for_each(|track| lock(track).began = began);
    }

    /// From now on, books the worker's time to `task`, or to waiting. Gives what it was doing.
    #[inline]
    pub fn turn_to(&self, worker: usize, task: Option<usize>) -> Option<usize> {
        if self.is_on() { self.turn_track_to(worker, task) } else { None }
    }

    #[cold]
    fn turn_track_to(&self, worker: usize, task: Option<usize>) -> Option<usize> {
        lock(&self.tracks[worker]).turn_to(task)
    }

    pub fn note_end(&self, worker: usize, tally: &Tally) {
        if self.is_on() {
            tally.end_ns.store(lock(&self.tracks[worker]).now(), Relaxed);
            tally.end_rank.store(self.ended.fetch_add(1, Relaxed), Relaxed);
        }
    }
}
