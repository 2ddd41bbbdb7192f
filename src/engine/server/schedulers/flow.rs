//! The sending ends of the dataflow graph's channels, and the gauges on them.

use crate::engine::probe::{Task, TaskLoads};
use crate::engine::server::pipelines::PipelineStep;
use crate::engine::server::pool::PerWorker;
use crate::engine::server::runner::FrameRunner;
use crate::engine::server::stream::{Batch, Stream};
use crate::runtime::cascade::{Channel, Instance};
use crossbeam::utils::CachePadded;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// Fewer views than this take little longer to build than to pass on.
const SMALLEST_SHARE: u32 = 32;

/// What the tasks keep between frames. The graph orders all that matters, so its atomics are `Relaxed`.
pub struct Flow {
    pub stream: Stream,
    batch: u32,
    /// How many of each worker's seats have been taken for views.
    claimed: Vec<CachePadded<AtomicU32>>,
    /// By the task that the channel leads to.
    gauges: [CachePadded<Gauge>; Task::ALL.len()],
    /// Room for what a step passes on. Sending can run the next step, so it comes after this one has ended.
    spare_lists: PerWorker<Vec<Vec<u32>>>,
}

/// Counts the items in a channel: in the high half all that entered, and in the low half those inside.
#[derive(Default)]
pub struct Gauge {
    items: AtomicU64,
    peak: AtomicU32,
}

impl Gauge {
    fn enter(&self, count: usize) {
        let added = (count as u64) << 32 | count as u64;
        let depth = (self.items.fetch_add(added, Relaxed) + added) as u32;
        self.peak.fetch_max(depth, Relaxed);
    }

    pub fn leave(&self, count: usize) {
        self.items.fetch_sub(count as u64, Relaxed);
    }
}

impl Flow {
    pub fn new(workers: usize, batch: usize) -> Self {
        Self {
            stream: Stream::new(workers),
            batch: batch as u32,
            claimed: (0..workers).map(|_| CachePadded::default()).collect(),
            gauges: Default::default(),
            spare_lists: PerWorker::new(workers, |_| Vec::new()),
        }
    }

    pub fn gauge(&self, task: Task) -> &Gauge {
        &self.gauges[task as usize]
    }

    /// Works through this worker's own seats, and then through the others'.
    pub fn build_views(
        &self,
        runner: &FrameRunner<'_>,
        instance: &mut Instance<'_>,
        views: Channel<Box<Batch>>,
        people: Option<Channel<u32>>,
    ) {
        let (thread, workers) = (instance.worker(), self.claimed.len());
        for owner in (thread..workers).chain(0..thread) {
            let seats = self.stream.index_of_assignments().seats_of(owner);
            while let Some(seats) = self.claim(owner, &seats) {
                let batch = self.stream.build_views(runner, thread, seats);
                if let Some(people) = people {
                    self.send_list(instance, Task::Updates, people, |list| {
                        self.stream.people_in(runner, &batch, |player| list.push(player.0));
                    });
                    // People are few, so a batch of them would fill only when all views are built.
                    instance.flush();
                }
                self.gauge(Task::Bots).enter(batch.len());
                instance.send(views, batch);
            }
        }
    }

    /// Takes the next of a worker's seats. Batches shrink towards the end, so that the workers finish together.
    fn claim(&self, owner: usize, seats: &Range<u32>) -> Option<Range<u32>> {
        let (claimed, count) = (&self.claimed[owner], seats.end - seats.start);
        let left = count.checked_sub(claimed.load(Relaxed)).filter(|&left| left > 0)?;
        let size =
            if self.claimed.len() > 1 { self.batch.min(SMALLEST_SHARE.max(left / 2)) } else { self.batch };
        let first = seats.start + claimed.fetch_add(size, Relaxed);
        (first < seats.end).then(|| first..seats.end.min(first + size))
    }

    pub fn run_pipeline(
        &self,
        runner: &FrameRunner<'_>,
        instance: &mut Instance<'_>,
        step: PipelineStep,
        items: impl Iterator<Item = u32>,
        output: Option<(Task, Channel<u32>)>,
    ) {
        let thread = instance.worker();
        match output {
            Some((next, channel)) => self.send_list(instance, next, channel, |list| {
                runner.run_pipeline(thread, step, items, |item| list.push(item));
            }),
            None => runner.run_pipeline(thread, step, items, drop),
        }
    }

    fn send_list(
        &self,
        instance: &mut Instance<'_>,
        to: Task,
        channel: Channel<u32>,
        fill: impl FnOnce(&mut Vec<u32>),
    ) {
        let thread = instance.worker();
        let mut list = self.spare_lists.get(thread).pop().unwrap_or_default();
        fill(&mut list);
        if !list.is_empty() {
            self.gauge(to).enter(list.len());
        }
        list.drain(..).for_each(|item| instance.send(channel, item));
        self.spare_lists.get(thread).push(list);
    }

    /// Gives the channels' counts.
    pub fn end_frame(&self) -> TaskLoads {
        self.stream.end_frame();
        self.claimed.iter().for_each(|claimed| claimed.store(0, Relaxed));
        let mut loads = TaskLoads::default();
        for (task, gauge) in
            Task::ALL.into_iter().zip(&self.gauges).filter(|(_, it)| it.items.load(Relaxed) > 0)
        {
            loads[task].received = gauge.items.swap(0, Relaxed) >> 32;
            loads[task].peak_depth = gauge.peak.swap(0, Relaxed).into();
        }
        loads
    }
}
