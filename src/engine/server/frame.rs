//! Running frames. Many run inside one `broadcast`, which gives each worker its own thread and steals
//! nothing, so a player's requests run where the balancer put them.
//!
//! The frame's steps are in `runner`, `admin` and `stream`. A scheduler only puts them in order.

use super::admin::{Admin, Closed};
use super::runner::FrameRunner;
use super::schedulers::{self, Shape};
use super::{Plan, Server};
use crate::engine::config::MachineModel;
use crate::engine::game::Saved;
use crate::engine::probe::FrameStats;
use crate::error::{Error, Result};
use crate::runtime::primitives::{lock, panic_cause};
use crate::runtime::simulator::Simulator;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

impl Server {
    /// Runs frames until the plan is done or `interrupted` says so, and at least one unless the plan has none.
    pub fn run(&mut self, plan: Plan, interrupted: &(dyn Fn() -> bool + Sync)) -> Result<Vec<FrameStats>> {
        if !self.has_gateway() && self.pool.threads.is_some() && self.core.options.scripts.is_empty() {
            return self.run_runner(plan, interrupted);
        }
        // Each simulated frame has a machine of its own, and a script's frame may have to be undone. And orders are taken at
        // the last moment, so that a request is answered in the tick after it came.
        let mut stats = Vec::new();
        for left in (0..plan.frames).rev() {
            self.admit(true);
            let is_last = left == 0 || plan.deadline.is_some_and(|it| Instant::now() >= it) || interrupted();
            let frame = Plan { frames: 1, deadline: None, record_last: plan.record_last && is_last };
            match self.run_runner(frame, interrupted) {
                Err(error @ Error::Script { .. }) if !stats.is_empty() => {
                    self.deferred = Some(error);
                    break;
                }
                ran => stats.extend(ran?),
            }
            if is_last {
                break;
            }
        }
        Ok(stats)
    }

    /// Runs them all in one broadcast.
    fn run_runner(&mut self, plan: Plan, interrupted: &(dyn Fn() -> bool + Sync)) -> Result<Vec<FrameStats>> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        if plan.frames == 0 {
            return Ok(Vec::new());
        }
        if let Some(error) = self.deferred.take().or_else(|| lock(&self.core.dispatcher).failure()) {
            return Err(error);
        }
        let before = self.core.options.scripts.sync.is_some().then(|| self.core.game.save());
        let costs = self.core.options.simulate.machine().map(MachineModel::costs);
        if costs.is_some() {
            self.core.start_afresh();
        }
        let shape = Shape::of(&self.core, self.pool.lanes.count());
        let kept = self.schedule.take().filter(|(old, _)| *old == shape);
        let is_stale = kept.is_none() || self.needs_replies;
        let (_, schedule) = kept.unwrap_or_else(|| (shape, schedulers::build(shape)));
        if is_stale {
            schedule.prepare(&self.pool.next_requests);
        }
        let needs_replies = std::mem::take(&mut self.needs_replies);
        let runner = FrameRunner::new(Admin::new(&mut self.core, plan, interrupted), &self.pool);
        let work = |thread, needs_replies, runs_frames| {
            let _on_panic = runner.break_on_panic();
            // A broken barrier means that another worker has panicked, which is reported below.
            _ = runner
                .begin(thread, needs_replies)
                .and_then(|()| if runs_frames { schedule.work(&runner, thread) } else { Ok(()) });
        };
        let simulate = |needs_replies: bool| {
            let programs = (0..runner.pool.lanes.count())
                .map(|thread| move || work(thread, needs_replies, !needs_replies));
            Simulator::new(costs.clone().unwrap_or_default(), programs)?.run()
        };
        let ended = catch_unwind(AssertUnwindSafe(|| match &self.pool.threads {
            Some(threads) => {
                threads.broadcast(|worker| work(worker.index(), needs_replies, true));
                Ok(())
            }
            // The frame begins on fresh cores, whether or not replies had to be made first.
            None if needs_replies => simulate(true).and_then(|()| simulate(false)),
            None => simulate(false),
        }));
        let admin = runner.into_admin();
        let failure = match ended {
            Ok(ran) => ran.err().map(Error::failed),
            Err(panic) => Some(panic.downcast().map_or_else(
                |panic| Error::failed(format!("a worker failed: {}", panic_cause(&*panic))),
                |stopped: Box<Error>| *stopped,
            )),
        };
        if let Some(error) = failure {
            drop(admin);
            match before.filter(|_| matches!(error, Error::Script { .. })) {
                Some(before) => self.undo_frame(before),
                None => self.failure = Some(error.clone()),
            }
            return Err(error);
        }
        let Closed { stats, detail } = admin.close();
        (self.last_stats, self.last_detail) = (stats.last().cloned(), detail);
        self.schedule = Some((shape, schedule));
        // A script's frames run one by one, so its failure concerns only the next.
        let failure =
            lock(&self.core.dispatcher).failure().filter(|_| self.core.options.scripts.balancer.is_none());
        failure.map_or(Ok(stats), Err)
    }

    /// For a request stage that was given up. The players keep their threads.
    fn undo_frame(&mut self, before: Saved) {
        let core = &mut self.core;
        core.game = core.game.restore(before, core.game.world().tree.layout().clone());
        core.strategy = (core.info.build)(&core.options);
        core.prepare_frame();
        self.needs_replies = true;
    }

    /// Runs `work` once on every worker's thread, for measuring their CPU time.
    #[cfg(feature = "internals")]
    pub fn on_each_worker<R: Send>(&self, work: impl Fn() -> R + Sync) -> Vec<R> {
        self.pool.threads.iter().flat_map(|threads| threads.broadcast(|_| work())).collect()
    }
}
