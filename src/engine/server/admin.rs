//! The admin stage: the upkeep, which writes the world, and the chores that follow it, which only read.

use super::pool::{Lane, Lanes, PerWorker, RequestQueues, WorkerPool, WorkerScratch};
use super::record::FrameRecord;
use super::{Core, Past, Plan, SaveSink, audit, explain};
use crate::engine::game::Saved;
use crate::engine::probe::{
    FrameDetail, FrameSchedule, FrameStats, Latencies, Task, TaskEdge, TaskLoads, ThreadLoad,
};
use crate::engine::sync::{Concurrency, Timing};
use crate::engine::world::EntityId;
use crate::runtime::primitives::lock;
use std::mem::take;
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// What is asked of the frame that is running.
#[derive(Default)]
pub struct FramePlan {
    pub is_last: bool,
    pub is_recorded: bool,
    pub is_simulated: bool,
    pub draws_tickets: bool,
    /// The audit or the history needs its actions in order.
    is_gathered: bool,
    /// The world before it, if the audit, the history or the search for anomalies needs that.
    before: Option<Arc<Saved>>,
}

impl FramePlan {
    /// Whether the frame leaves a record.
    pub fn is_kept(&self) -> bool {
        self.is_recorded || self.is_gathered
    }
}

pub struct Admin<'a> {
    pub core: &'a mut Core,
    pub frame: FramePlan,
    plan: Plan,
    interrupted: &'a (dyn Fn() -> bool + Sync),
    /// On loan from the core, so that it can work while others read the rest.
    save_sink: Mutex<Option<Box<dyn SaveSink>>>,
    save_sink_needs_tickets: bool,
    /// How many frames there will be, once the last has its frame plan.
    length: u64,
    stats: Vec<FrameStats>,
    eaten: Vec<EntityId>,
    ledger: Mutex<FrameLedger>,
    /// The world after the upkeep, if anything needs a copy.
    after: Mutex<Option<Arc<Saved>>>,
    /// Of the frame that is running, if anything needs one.
    record: Option<FrameRecord>,
    /// The last frame's record, if it was recorded in detail.
    last_record: Option<Arc<FrameRecord>>,
}

/// What is known so far of the frame that is running.
#[derive(Default)]
struct FrameLedger {
    stats: FrameStats,
    /// The first thing that the audit found wrong.
    fault: Option<String>,
}

/// In nanoseconds from the frame's start.
pub struct StageEnds {
    pub requests: u64,
    pub admin: u64,
    pub replies: u64,
}

impl Drop for Admin<'_> {
    fn drop(&mut self) {
        self.core.save_sink = lock(&self.save_sink).take();
    }
}

pub struct Closed {
    pub stats: Vec<FrameStats>,
    pub detail: Option<Arc<FrameDetail>>,
}

impl<'a> Admin<'a> {
    pub fn new(core: &'a mut Core, plan: Plan, interrupted: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let mut admin = Self {
            save_sink_needs_tickets: core.save_sink_needs_tickets(),
            save_sink: core.save_sink.take().into(),
            core,
            frame: FramePlan::default(),
            plan,
            interrupted,
            length: u64::MAX,
            stats: Vec::new(),
            eaten: Vec::new(),
            ledger: Mutex::default(),
            after: Mutex::default(),
            record: None,
            last_record: None,
        };
        admin.set_frame_plan(None);
        admin
    }

    /// `saved` is the world as it stands, if that has been saved already.
    fn set_frame_plan(&mut self, saved: Option<Arc<Saved>>) {
        let (core, plan) = (&*self.core, self.plan);
        let is_last = self.stats.len() as u64 + 1 >= plan.frames
            || plan.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || (self.interrupted)();
        // Recording takes no simulated time, so a history may as well have every frame's.
        let is_simulated = core.options.simulate.is_on();
        let is_recorded =
            core.options.explain || is_last && plan.record_last || is_simulated && core.history.is_some();
        let is_gathered = core.audit.is_some() || core.history.is_some();
        // Some strategies do more with tickets than without, and a simulated figure must not depend on who watches.
        let draws_tickets = is_simulated || is_gathered || self.save_sink_needs_tickets;
        let before = (is_gathered || is_recorded && !core.info.is_sound)
            .then(|| saved.unwrap_or_else(|| Arc::new(core.game.save())));
        self.frame = FramePlan { is_last, is_recorded, is_simulated, draws_tickets, is_gathered, before };
        if is_last {
            self.length = self.stats.len() as u64 + 1;
        }
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn run_upkeep(&mut self, pool: &WorkerPool) {
        let lanes = &pool.lanes;
        let (core, frame, mut ledger) = (&mut *self.core, &self.frame, lock(&self.ledger));
        let mut record = frame.is_kept().then(|| FrameRecord::gather(lanes, core.game.players().len()));
        record.iter_mut().for_each(|record| record.is_batch = core.info.concurrency == Concurrency::Batch);
        self.eaten.clear();
        lanes.each(|_, lane| {
            core.game.take_in(&lane.log.outcomes, &lane.log.buffers.effects, &mut self.eaten)
        });
        core.report_hits(lanes);
        if frame.is_last {
            core.threads_of.resize(core.game.players().len(), 0);
            lanes.each(|thread, lane| {
                lane.requests.iter().for_each(|it| core.threads_of[it.player.id().index()] = thread as u8)
            });
        }

        if let (Some(record), Some(before), Some(_)) = (&record, &frame.before, &core.audit) {
            ledger.fault = audit::replay(before, record, &core.game).err();
        }
        if !core.info.is_sound {
            core.is_damaged = true;
            match (record.as_mut().filter(|_| frame.is_recorded), &frame.before) {
                (Some(record), Some(before)) => {
                    record.anomalies = audit::relink_and_list_anomalies(before, record, &mut core.game)
                }
                _ => core.game.relink(),
            }
            if let Some(record) = &mut record {
                core.origins = explain::origins(&core.origins, record, &core.game);
                record.origins.clone_from(&core.origins);
            }
        }
        if let Some(record) = record.as_mut().filter(|_| frame.is_recorded) {
            record.graph = lock(&core.dispatcher).graph(core.game.world().layout());
            ledger.stats.sharing =
                core.options.explain.then(|| explain::sharing(&explain::detail(record, &core.game)));
        }

        core.pipelines.commit(&mut core.game);
        core.game.end_frame(&mut self.eaten);
        core.prepare_frame();
        self.record = record;
    }

    pub fn run_chore(&self, chore: Task, pool: &WorkerPool) {
        let (core, lanes) = (&*self.core, &pool.lanes);
        match chore {
            Task::Save => {
                if let Some(save_sink) = lock(&self.save_sink).as_deref_mut() {
                    core.save_frame(save_sink, lanes, &self.eaten, self.save_sink_needs_tickets);
                }
            }
            Task::Stats => self.count(lanes),
            Task::Snapshot => {
                let is_needed = core.history.is_some() || !self.frame.is_last;
                *lock(&self.after) = is_needed.then(|| Arc::new(core.game.save()));
            }
            Task::Balance => core.assign(&pool.next_requests),
            other => unreachable!("{} is no chore", other.name()),
        }
    }

    fn count(&self, lanes: &Lanes) {
        let FrameLedger { stats, fault } = &mut *lock(&self.ledger);
        stats.threads.reserve_exact(lanes.count());
        lanes.read_each(|_, lane| {
            stats.counters += &lane.log.counters;
            stats.threads.push(ThreadLoad { actions: lane.log.outcomes.len() as u32, busy_ns: 0 });
        });
        if self.frame.is_simulated || self.core.options.explain {
            let (mut times_ns, mut worked_ps) = (Vec::new(), 0);
            lanes.read_each(|_, Lane { recorder, .. }| {
                times_ns.extend(recorder.timings.iter().map(Timing::latency_ns));
                worked_ps += recorder.worked_ps;
                stats.split.aborted += recorder.aborted_ns;
            });
            (stats.latencies, stats.split.work) = (Some(Latencies::of(times_ns).into()), worked_ps / 1000);
        } else {
            stats.split.aborted = stats.counters.wasted_ns;
        }
        if self.core.audit.is_some() && fault.is_none() {
            *fault = self.core.game.validate().err();
        }
    }

    /// Comes after every step. What it costs is no part of any stage.
    pub fn close_frame(
        &mut self,
        ends: StageEnds,
        scratches: &PerWorker<WorkerScratch>,
        edges: &[TaskEdge],
        loads: TaskLoads,
    ) {
        let FrameLedger { mut stats, fault } = take(&mut *lock(&self.ledger));
        (stats.request_ns, stats.admin_ns, stats.reply_ns) =
            (ends.requests, ends.admin - ends.requests, ends.replies - ends.admin);
        (stats.frame, stats.recorded, stats.tasks) = (self.core.game.frame(), self.frame.is_recorded, loads);
        scratches.each(|thread, WorkerScratch { meter, .. }| {
            stats.threads[thread].busy_ns = meter.busy_ns(Task::Requests);
            Task::ALL.into_iter().for_each(|task| stats.tasks[task].busy_ns += meter.busy_ns(task));
        });
        stats.simulated = self.frame.is_simulated;
        stats.settle_split();
        if let Some(status) = &mut self.core.audit {
            stats.audit_ok = Some(audit::note(status, stats.frame, fault.map_or(Ok(()), Err)));
        }
        let after = lock(&self.after).take();
        if let Some(mut record) = self.record.take() {
            record.schedule = Some(FrameSchedule {
                scheduler: self.core.options.scheduler_in_force(),
                edges: edges.to_vec(),
                loads: stats.tasks.clone(),
                spans: (0..scratches.count())
                    .map(|thread| scratches.get(thread).meter.spans().to_vec())
                    .collect(),
                frame_ns: ends.replies,
            });
            self.file(Arc::new(record), &stats, after.clone());
        }
        self.stats.push(stats);
        if !self.frame.is_last {
            self.set_frame_plan(after);
        }
    }

    fn file(&mut self, record: Arc<FrameRecord>, stats: &FrameStats, after: Option<Arc<Saved>>) {
        let core = &mut *self.core;
        if let (Some(history), Some(before), Some(after)) =
            (&mut core.history, self.frame.before.take(), after)
        {
            history.push(Past {
                before,
                after,
                layout: core.game.world().tree.layout().clone(),
                record: record.clone(),
                stats: stats.clone(),
                is_damaged: core.is_damaged,
                options: core.options.clone(),
                strategy: core.info.view(core.options.threads),
            });
        }
        self.last_record = (self.frame.is_recorded && self.frame.is_last).then_some(record);
    }

    /// Works out the last frame's detail, now that no frame is being timed.
    pub fn close(mut self) -> Closed {
        let record = self.last_record.take().filter(|_| self.plan.record_last);
        let detail = record.map(|record| explain::detail(&record, &self.core.game));
        if let (Some(detail), Some(stats)) = (&detail, self.stats.last_mut()) {
            stats.sharing = stats.sharing.or_else(|| Some(explain::sharing(detail)));
        }
        Closed { stats: take(&mut self.stats), detail: detail.map(Arc::new) }
    }
}

impl Core {
    /// Sizes to the world all that the next steps will share.
    pub(super) fn prepare_frame(&mut self) {
        self.strategy.prepare(self.game.world());
        self.pipelines.begin(&self.game);
    }

    /// Lays out the tree and the strategy's tables anew. A simulated frame then depends on the world and the options
    /// alone, and is the same after a rewind or a resume.
    pub(super) fn start_afresh(&mut self) {
        self.game.relink();
        self.strategy = (self.info.build)(&self.options);
        self.strategy.prepare(self.game.world());
    }

    /// Gives the players to threads.
    pub(super) fn assign(&self, next_requests: &RequestQueues) {
        lock(&self.dispatcher).assign(&self.game, self.info.concurrency, next_requests);
    }

    pub(super) fn note_threads(&mut self, next_requests: &RequestQueues) {
        self.threads_of.resize(self.game.players().len(), 0);
        next_requests.each(|thread, assign| {
            assign.assignment.iter().for_each(|&id| self.threads_of[id as usize] = thread as u8)
        });
    }
}
