//! What would more cores do? A model, and never a measurement.
//!
//! A real run on one thread gives each action's cost and footprint. The real balancer assigns those
//! actions to imagined threads, and a discrete-event model of the strategy plays them out. Nothing
//! in it is fitted to a parallel run, so a parallel run can check it.

mod hardware;
mod recording;
mod replay;
mod report;
mod script;
mod writer;

pub use hardware::Hardware;
pub use recording::{Frame, Lists, record};
pub use report::{LEFT_OUT, Study, Subject};

use super::runner::Runner;
use super::setup::Setup;
use crate::engine::balance::{Balancer, Job};
use crate::engine::game::Rules;
use crate::engine::sync::{Concurrency, RegionGrid};
use crate::engine::{balance, sync};
use crate::error::Result;
use replay::{Account, Model};
use script::{Memory, Script};
use serde::Serialize;
use std::collections::BTreeMap;
use writer::Family;

/// What the model expects of one thread count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction {
    pub threads: usize,
    /// Of the request stage, over one thread.
    pub speedup: f64,
    /// Of the whole frame, with its serial admin stage.
    pub frame_speedup: f64,
    pub request_ns_per_action: f64,
    pub abort_rate: f64,
    pub waits_per_action: f64,
    /// Shares of the threads' time in the request stage. They add up to 1.
    pub working: f64,
    pub waiting: f64,
    pub aborted: f64,
    pub transferring: f64,
    pub at_barriers: f64,
}

/// How much to model.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub setup: &'a Setup,
    pub threads: &'a [usize],
    pub stretches: u64,
}

/// One thread count's balancers, and its sums over all frames.
struct ThreadCount {
    threads: usize,
    workers: usize,
    /// One for each phase, as in the server.
    balancers: Vec<Box<dyn Balancer>>,
    account: Account,
    actions: f64,
    work_ns: f64,
    /// The admin and reply stages, on one thread and on these.
    rest_alone_ns: f64,
    rest_ns: f64,
}

/// The jobs of one phase, in order. A job is a player, or a region with all its players.
type Groups = BTreeMap<usize, (Job, Vec<u32>)>;

/// Gives nothing for a world without players, or if it was interrupted.
pub fn predict(
    runner: &mut Runner,
    question: Question<'_>,
    hardware: &Hardware,
    interrupted: &(dyn Fn() -> bool + Sync),
) -> Result<Vec<Prediction>> {
    let options = question.setup.options()?;
    let rules = Rules::of(&options);
    if rules.has_scripts() || rules.workload.sight != crate::engine::config::Workload::BOTS.sight {
        return Err(crate::error::Error::refused(
            "the model knows only the bots' own actions, so it cannot honour --actions, --hits all, --sight or a preset with them. `synquake sweep` measures any workload",
        ));
    }
    let (info, balancer) = (sync::named(&options.sync)?, balance::named(&options.balancer)?);
    let phases = if info.concurrency == Concurrency::ByRegion { RegionGrid::COLOURS } else { 1 };
    let count_model = |&threads: &usize| ThreadCount {
        threads,
        workers: info.workers(threads),
        balancers: (0..phases).map(|_| (balancer.build)()).collect(),
        account: Account::default(),
        actions: 0.0,
        work_ns: 0.0,
        rest_alone_ns: 0.0,
        rest_ns: 0.0,
    };
    let mut count_models: Vec<ThreadCount> = question.threads.iter().map(count_model).collect();
    record(runner, (question.setup, question.stretches), interrupted, |frames| {
        let mut memory = Memory::new(&frames[0].before);
        let scripts: Vec<_> = frames
            .iter()
            .map(|frame| writer::write(frame, Family::of(info, &options), &mut memory))
            .collect();
        for count_model in count_models.iter_mut().take_while(|_| !interrupted()) {
            count_model.replay(
                frames,
                &scripts,
                Model::new(hardware, count_model.workers, memory.line_count()),
            );
        }
    })?;
    Ok(count_models
        .iter()
        .filter(|count_model| count_model.actions > 0.0 && !interrupted())
        .map(ThreadCount::prediction)
        .collect())
}

impl ThreadCount {
    fn replay(&mut self, frames: &[Frame], scripts: &[Script], mut model: Model<'_>) {
        for (index, (frame, script)) in frames.iter().zip(scripts).enumerate() {
            let phases = self.assign(frame);
            if index > 0 {
                // Views are built at the end of the frame before, by the threads that are about to act.
                phases.iter().for_each(|assignments| model.read_views(&scripts[index - 1], assignments));
                self.count(frame, &phases);
            }
            phases.iter().for_each(|assignments| model.run_phase(script, assignments));
            if index == 0 {
                model.account = self.account;
            }
        }
        self.account = model.account;
    }

    /// For each phase and thread, the players that it runs, in order.
    fn assign(&mut self, frame: &Frame) -> Vec<Vec<Vec<u32>>> {
        let (world, rules) = (&frame.before, Rules::of(&frame.before.options));
        let grid = (self.balancers.len() > 1).then(|| RegionGrid::new(world.map.bounds(), &rules));
        let mut groups: Vec<Groups> = vec![BTreeMap::new(); self.balancers.len()];
        for (id, player) in world.players.iter().enumerate() {
            let region = grid.map(|grid| (grid, grid.region_at(player.at)));
            let (phase, key, at) = region.map_or((0, id, player.at), |(grid, region)| {
                (grid.colour(region), region, grid.area(region).centre())
            });
            let (job, players) = groups[phase].entry(key).or_insert((Job { at, load: 0 }, Vec::new()));
            job.load += 1;
            players.push(id as u32);
        }
        let assign = |(groups, balancer): (Groups, &mut Box<dyn Balancer>)| {
            let (jobs, players): (Vec<Job>, Vec<Vec<u32>>) = groups.into_values().unzip();
            let mut assignments = vec![Vec::new(); self.workers];
            balancer.assign(&world.layout, &jobs, &mut assignments);
            assignments
                .iter()
                .map(|assignment| {
                    assignment.iter().flat_map(|&job| &players[job as usize]).copied().collect()
                })
                .collect()
        };
        groups.into_iter().zip(&mut self.balancers).map(assign).collect()
    }

    fn count(&mut self, frame: &Frame, phases: &[Vec<Vec<u32>>]) {
        // A view costs most where an action does, in a crowd, so the replies divide as the work does.
        let load = |thread: usize| {
            phases
                .iter()
                .flat_map(|assignments| &assignments[thread])
                .map(|&player| frame.costs_ns[player as usize])
                .sum::<f64>()
        };
        let work_ns: f64 = frame.costs_ns.iter().sum();
        let busiest = (0..self.workers).map(load).fold(0.0, f64::max);
        self.actions += frame.costs_ns.len() as f64;
        self.work_ns += work_ns;
        self.rest_alone_ns += frame.admin_ns + frame.reply_ns;
        self.rest_ns += frame.admin_ns + frame.reply_ns * busiest / work_ns.max(1.0);
    }

    fn prediction(&self) -> Prediction {
        let Account { stage_ns, waits, aborts, .. } = self.account;
        let share = |ns: f64| ns / (stage_ns * self.workers as f64);
        Prediction {
            threads: self.threads,
            speedup: self.work_ns / stage_ns,
            frame_speedup: (self.work_ns + self.rest_alone_ns) / (stage_ns + self.rest_ns),
            request_ns_per_action: stage_ns / self.actions,
            abort_rate: aborts as f64 / (aborts as f64 + self.actions),
            waits_per_action: waits as f64 / self.actions,
            working: share(self.work_ns),
            waiting: share(self.account.waiting_ns),
            aborted: share(self.account.aborted_ns),
            transferring: share(self.account.transfer_ns),
            at_barriers: share(self.account.barrier_ns),
        }
    }
}
