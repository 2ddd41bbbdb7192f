//! What the workers share for the length of one broadcast, and the steps that every scheduler has.
//!
//! Upkeep and closing write, and take the admin's lock for themselves. All other steps share it. A
//! scheduler never lets the two kinds meet, so nobody ever waits for that lock.

use super::admin::{Admin, StageEnds};
use super::pipelines::{CHAINS, PipelineStep};
use super::pool::{Lane, WorkerPool, WorkerScratch};
use crate::engine::config::{self, Work};
use crate::engine::probe::{Task, TaskEdge, TaskLoads};
use crate::engine::sync::{Concurrency, FrameContext};
use crate::engine::world::charge;
use crate::runtime::primitives::seam::unsimulated;
use crate::runtime::primitives::{Barrier, Broken, Instant, past_poison};
use crossbeam::sync::{ShardedLock, ShardedLockReadGuard, ShardedLockWriteGuard};
use crossbeam::utils::CachePadded;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// Its atomics are written only where a scheduler orders the write before every read, so they are `Relaxed`.
pub struct FrameRunner<'a> {
    /// Sharded, so that workers that take it for each batch share no cache line.
    admin: ShardedLock<Admin<'a>>,
    pub pool: &'a WorkerPool,
    barrier: Barrier,
    tickets: CachePadded<AtomicU64>,
    origin: Instant,
    /// When the frame began, from `origin`.
    start_ns: AtomicU64,
    /// When its requests and its admin stage ended, from its start.
    stage_ends_ns: CachePadded<[AtomicU64; 2]>,
    /// How many frames the frame runner has, once that is known.
    length: AtomicU64,
}

/// Calls a function if it is dropped by a panic.
pub struct OnPanic<F: Fn()>(pub F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

impl<'a> FrameRunner<'a> {
    pub fn new(admin: Admin<'a>, pool: &'a WorkerPool) -> Self {
        Self {
            length: admin.length().into(),
            admin: ShardedLock::new(admin),
            pool,
            barrier: Barrier::new(
                pool.lanes.count(),
                if pool.threads.is_some() { config::cores() } else { usize::MAX },
            ),
            tickets: CachePadded::default(),
            origin: Instant::now(),
            start_ns: AtomicU64::default(),
            stage_ends_ns: CachePadded::default(),
        }
    }

    pub fn into_admin(self) -> Admin<'a> {
        past_poison(self.admin.into_inner())
    }

    /// A panic surfaces only when all workers have returned, so the others must not wait for this one.
    pub fn break_on_panic(&self) -> OnPanic<impl Fn()> {
        OnPanic(|| self.barrier.break_down())
    }

    /// Waits for the others.
    pub fn wait_at_barrier(&self) -> Result<(), Broken> {
        self.wait_at_barrier_and(|| ())
    }

    /// The last to arrive calls `alone`, while all the others are still waiting.
    pub fn wait_at_barrier_and(&self, alone: impl FnOnce()) -> Result<(), Broken> {
        let last = || {
            alone();
            0
        };
        self.barrier.wait(last).map(drop)
    }

    /// Calls `frame` once for each frame. It may return before another worker has closed the frame.
    pub fn each_frame(&self, mut frame: impl FnMut() -> Result<(), Broken>) -> Result<(), Broken> {
        let mut done = 0;
        while done < self.length.load(Relaxed) {
            frame()?;
            done += 1;
        }
        Ok(())
    }

    /// Comes before the first frame. After a change, the replies to the last one are made again.
    pub fn begin(&self, thread: usize, needs_replies: bool) -> Result<(), Broken> {
        if needs_replies {
            unsimulated(|| self.choose_actions(thread, &self.admin(), &mut self.pool.scratches.get(thread)));
            self.run_pipelines_in_rounds(thread)?;
        }
        self.wait_at_barrier_and(|| self.start_frame())
    }

    fn start_frame(&self) {
        self.tickets.store(0, Relaxed);
        self.start_ns.store(self.origin.elapsed().as_nanos() as u64, Relaxed);
    }

    /// From the frame's start.
    fn now(&self) -> u64 {
        self.origin.elapsed().as_nanos() as u64 - self.start_ns.load(Relaxed)
    }

    pub fn admin(&self) -> ShardedLockReadGuard<'_, Admin<'a>> {
        past_poison(self.admin.read())
    }

    fn admin_alone(&self) -> ShardedLockWriteGuard<'_, Admin<'a>> {
        past_poison(self.admin.write())
    }

    /// Runs a step that only reads the world, and books its time.
    #[inline]
    pub fn step<R>(
        &self,
        thread: usize,
        task: Task,
        step: impl FnOnce(&Admin<'a>, &mut WorkerScratch) -> R,
    ) -> R {
        self.priced_step(thread, task, step, |_| ())
    }

    /// On a simulated core the step takes no time, and then `price` charges for it.
    #[inline]
    fn priced_step<R>(
        &self,
        thread: usize,
        task: Task,
        step: impl FnOnce(&Admin<'a>, &mut WorkerScratch) -> R,
        price: impl FnOnce(&R),
    ) -> R {
        let (began, admin, mut scratch) = (self.now(), self.admin(), self.pool.scratches.get(thread));
        let result = unsimulated(|| step(&admin, &mut scratch));
        price(&result);
        scratch.meter.note(task, began..self.now(), admin.frame.is_kept());
        result
    }

    /// Runs one worker's actions. All workers must do so at once, since they meet between phases.
    pub fn run_requests(&self, thread: usize) -> Result<(), Broken> {
        let _on_panic = self.break_on_panic();
        let (admin, mut lane, mut scratch) =
            (self.admin(), self.pool.lanes.get(thread), self.pool.scratches.get(thread));
        let Lane { requests, log, log_ends, recorder, .. } = &mut *lane;
        let (game, frame) = (&admin.core.game, &admin.frame);
        let tickets = frame.draws_tickets.then_some(&*self.tickets);
        let stage = FrameContext { world: game.world(), rules: game.rules(), tickets, schedule: None };
        log.begin_frame();
        log_ends.clear();
        recorder.begin_frame(self.origin + Duration::from_nanos(self.start_ns.load(Relaxed)));
        scratch.meter.begin_frame();
        scratch.view.clear();
        let mut first = 0;
        for (phase, &end) in self.pool.next_requests.read(thread).phase_ends.iter().enumerate() {
            if phase > 0 {
                self.wait_at_barrier()?;
            }
            let (began, recorder) =
                (self.now(), (frame.is_recorded || frame.is_simulated).then_some(&mut *recorder));
            admin.core.strategy.run(stage, thread, &requests[first..end], log, recorder);
            scratch.meter.note(Task::Requests, began..self.now(), frame.is_kept());
            log_ends.push(log.outcomes.len());
            first = end;
        }
        if admin.core.info.concurrency == Concurrency::Batch {
            // The lane now holds the actions that this worker has committed, whoever they were assigned to.
            std::mem::swap(requests, &mut log.committed);
            scratch.meter.discount(Task::Requests, log.idle_ns);
        }
        Ok(())
    }

    /// Comes after all requests, and before every other step.
    pub fn run_upkeep(&self, thread: usize) {
        let (began, mut admin) = (self.now(), self.admin_alone());
        unsimulated(|| admin.run_upkeep(self.pool));
        charge(Work::Upkeep, admin.core.game.players().len());
        let ended = self.now();
        self.pool.scratches.get(thread).meter.note(Task::Upkeep, began..ended, admin.frame.is_kept());
        self.stage_ends_ns[0].store(began, Relaxed);
        self.stage_ends_ns[1].store(ended, Relaxed);
    }

    /// Runs `Save`, `Stats`, `Snapshot` or `Balance`. They may run beside each other and the views.
    pub fn run_chore(&self, thread: usize, chore: Task) {
        let run = |admin: &Admin<'_>, _: &mut WorkerScratch| {
            admin.run_chore(chore, self.pool);
            if chore == Task::Balance { admin.core.game.players().len() } else { 0 }
        };
        self.priced_step(thread, chore, run, |&players| _ = charge(Work::Balance, players));
    }

    /// For a scheduler whose admin stage goes on after the upkeep.
    pub fn end_admin_stage(&self) {
        self.stage_ends_ns[1].store(self.now(), Relaxed);
    }

    /// Views, bots and updates in one, for the players that this worker has been assigned.
    pub fn run_replies(&self, thread: usize) {
        let reply = |admin: &Admin<'_>, scratch: &mut WorkerScratch| {
            let (seen, next) =
                (self.choose_actions(thread, admin, scratch), self.pool.next_requests.read(thread));
            admin.core.send_updates(&next.assignment, &mut scratch.sight);
            [(Work::View, next.assignment.len()), (Work::Seen, seen)]
        };
        self.priced_step(thread, Task::Replies, reply, |counts| {
            counts.iter().for_each(|&(work, count)| _ = charge(work, count))
        });
    }

    /// Counts the entities in all the views.
    fn choose_actions(
        &self,
        thread: usize,
        admin: &Admin<'_>,
        WorkerScratch { view, .. }: &mut WorkerScratch,
    ) -> usize {
        let (game, Lane { requests, log, .. }) = (&admin.core.game, &mut *self.pool.lanes.get(thread));
        requests.clear();
        view.clear();
        let seen = game.next_actions(&self.pool.next_requests.read(thread).assignment, view, requests);
        log.make_room_for(requests);
        seen
    }

    /// Runs a pipeline's step on some items, and passes on those that go to its next step.
    pub fn run_pipeline(
        &self,
        thread: usize,
        step: PipelineStep,
        items: impl Iterator<Item = u32>,
        pass_on: impl FnMut(u32),
    ) {
        self.step(thread, task_of(step), |Admin { core, .. }, _| {
            items.filter(|&item| core.pipelines.run(&core.game, step, item)).for_each(pass_on);
        });
    }

    /// The pipelines as successive parallel loops, with a barrier between one step and the next.
    pub fn run_pipelines_in_rounds(&self, thread: usize) -> Result<(), Broken> {
        if !self.admin().core.pipelines.is_on() {
            return Ok(());
        }
        for round in 0..CHAINS.iter().map(|chain| chain.len()).max().unwrap_or(0) {
            if round > 0 {
                self.wait_at_barrier()?;
            }
            for &step in CHAINS.iter().filter_map(|chain| chain.get(round)) {
                let count = self.admin().core.pipelines.len(step);
                let share = |thread| (count * thread / self.pool.lanes.count()) as u32;
                self.run_pipeline(thread, step, share(thread)..share(thread + 1), drop);
            }
        }
        Ok(())
    }

    /// Closes the frame's books while no step runs, and starts the next frame. `loads` has the queues' counts.
    pub fn close_frame(&self, edges: &[TaskEdge], loads: TaskLoads) {
        let [requests, admin] = self.stage_ends_ns.each_ref().map(|end| end.load(Relaxed));
        let ends = StageEnds { requests, admin, replies: self.now() };
        let mut admin = self.admin_alone();
        unsimulated(|| admin.close_frame(ends, &self.pool.scratches, edges, loads));
        self.length.store(admin.length(), Relaxed);
        self.start_frame();
    }
}

pub fn task_of(step: PipelineStep) -> Task {
    match step {
        PipelineStep::Sight => Task::Sight,
        PipelineStep::Alertness => Task::Alertness,
        PipelineStep::Hunt => Task::Hunt,
        PipelineStep::Contacts => Task::Contacts,
        PipelineStep::Response => Task::Response,
    }
}
