//! The workers, and what each of them keeps from frame to frame.

use super::meter::Meter;
use crate::engine::config::Options;
use crate::engine::game::{Request, Sight, ViewBuffers};
use crate::engine::sync::{Log, Recorder};
use crate::error::{Error, Result};
use crate::runtime::primitives::past_poison;
use crossbeam::utils::CachePadded;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

/// What the balancer gave one worker for the next request stage.
#[derive(Default)]
pub struct RequestQueue {
    /// Its players, in the order in which they will act.
    pub assignment: Vec<u32>,
    /// Where in `assignment` each phase ends.
    pub phase_ends: Vec<usize>,
}

/// One worker's actions. The admin steps take it only while that worker runs no requests.
pub struct Lane {
    pub requests: Vec<Request>,
    pub log: Log,
    /// Where in the log each phase ended. It outlasts the assign, which the balancer replaces.
    pub log_ends: Vec<usize>,
    pub recorder: Recorder,
}

/// What a worker needs for any step. No other thread touches it while a frame runs.
#[derive(Default)]
pub struct WorkerScratch {
    pub meter: Meter,
    pub view: ViewBuffers,
    pub sight: Sight,
}

/// A value for each worker, on cache lines of its own.
pub struct PerWorker<T>(Vec<CachePadded<RwLock<T>>>);

impl<T> PerWorker<T> {
    pub fn new(workers: usize, make: impl Fn(usize) -> T) -> Self {
        Self((0..workers).map(|thread| RwLock::new(make(thread)).into()).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, thread: usize) -> RwLockWriteGuard<'_, T> {
        past_poison(self.0[thread].write())
    }

    pub fn read(&self, thread: usize) -> RwLockReadGuard<'_, T> {
        past_poison(self.0[thread].read())
    }

    pub fn each(&self, mut visit: impl FnMut(usize, &mut T)) {
        (0..self.count()).for_each(|thread| visit(thread, &mut self.get(thread)));
    }

    pub fn read_each(&self, mut visit: impl FnMut(usize, &T)) {
        (0..self.count()).for_each(|thread| visit(thread, &self.read(thread)));
    }
}

pub type Lanes = PerWorker<Lane>;
/// Apart from the lanes, so that the balancer never waits for a step that is reading a log.
pub type RequestQueues = PerWorker<RequestQueue>;

/// Nothing else is ever put on the workers' pool.
pub struct WorkerPool {
    /// Simulated workers have none.
    pub threads: Option<rayon::ThreadPool>,
    /// Some systems, such as macOS on Apple silicon, refuse to pin a thread.
    pub is_pinned: bool,
    pub scratches: PerWorker<WorkerScratch>,
    pub next_requests: RequestQueues,
    pub lanes: Lanes,
}

impl WorkerPool {
    pub fn new(workers: usize, options: &Options) -> Result<Self> {
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(workers)
            .thread_name(|thread| format!("worker {thread}"));
        let threads = (!options.simulate.is_on())
            .then(|| builder.build())
            .transpose()
            .map_err(|cause| Error::failed(format!("cannot start {workers} threads: {cause}")))?;
        let pin = |threads| pin_workers(threads, &core_affinity::get_core_ids().unwrap_or_default());
        let is_pinned = options.pin && threads.as_ref().is_none_or(pin);
        let lane = |thread| Lane {
            requests: Vec::new(),
            log: Log::default(),
            log_ends: Vec::new(),
            recorder: Recorder::new(thread),
        };
        Ok(Self {
            threads,
            is_pinned,
            scratches: PerWorker::new(workers, |_| WorkerScratch::default()),
            next_requests: RequestQueues::new(workers, |_| RequestQueue::default()),
            lanes: Lanes::new(workers, lane),
        })
    }
}

/// Says whether every worker is now on its core.
fn pin_workers(threads: &rayon::ThreadPool, cores: &[core_affinity::CoreId]) -> bool {
    let pin = |worker: usize| {
        worker.checked_rem(cores.len()).is_some_and(|core| core_affinity::set_for_current(cores[core]))
    };
    threads.broadcast(|worker| pin(worker.index())).into_iter().all(|is_pinned| is_pinned)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn workers_count_as_pinned_only_if_the_system_pinned_them_all() {
        let pool = WorkerPool::new(2, &Options { pin: true, ..Options::default() }).unwrap();
        let threads = pool.threads.as_ref().unwrap();
        let (real, absent) = (core_affinity::get_core_ids().unwrap()[0], core_affinity::CoreId { id: 1023 });
        assert!(pool.is_pinned && !WorkerPool::new(2, &Options::default()).unwrap().is_pinned);
        assert!(!pin_workers(threads, &[real, absent]) && !pin_workers(threads, &[]));
    }
}
