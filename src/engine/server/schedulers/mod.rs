//! The schedulers. Each puts the same steps in order, under the same rules:
//!
//! - a worker's requests run on its own thread, and all workers' at once;
//! - the upkeep comes after all requests, and before every other step;
//! - a worker's next requests are made only when its players have been assigned and its log has been read.

mod barriers;
mod dataflow;
mod flow;
mod services;

use super::Core;
use super::pool::RequestQueues;
use super::runner::FrameRunner;
use crate::engine::config::Scheduler;
use crate::engine::probe::{Task, TaskEdge};
use crate::runtime::primitives::Broken;

pub trait Schedule: Send + Sync {
    /// Comes before a run of frames, if the players were assigned outside this schedule's frames.
    fn prepare(&self, _assigns: &RequestQueues) {}

    /// Runs one worker's part of every frame of the frame runner.
    fn work(&self, runner: &FrameRunner<'_>, thread: usize) -> Result<(), Broken>;
}

/// All that a schedule is built from. It is kept for as long as this stays the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    scheduler: Scheduler,
    workers: usize,
    batch: usize,
    saves: bool,
    audits: bool,
    takes_snapshots: bool,
    sends_updates: bool,
    has_pipelines: bool,
}

impl Shape {
    pub(super) fn of(core: &Core, workers: usize) -> Self {
        Self {
            scheduler: core.options.scheduler_in_force(),
            workers,
            batch: core.options.batch as usize,
            audits: core.audit.is_some(),
            saves: core.save_sink.is_some(),
            takes_snapshots: core.audit.is_some() || core.history.is_some(),
            sends_updates: !core.gateways.is_empty(),
            has_pipelines: core.pipelines.is_on(),
        }
    }

    /// The admin steps that only read, and have something to do. Balancing is always one more.
    fn chores(self) -> impl Iterator<Item = Task> {
        let chores = [(Task::Save, self.saves), (Task::Stats, true), (Task::Snapshot, self.takes_snapshots)];
        chores.into_iter().filter_map(|(chore, is_needed)| is_needed.then_some(chore))
    }

    /// Counting alone takes less time than handing it to another worker would.
    fn stays_with_the_upkeep(self, chore: Task) -> bool {
        chore == Task::Stats && !self.audits
    }

    fn chains(self) -> impl Iterator<Item = &'static [super::pipelines::PipelineStep]> {
        super::pipelines::CHAINS.into_iter().filter(move |_| self.has_pipelines)
    }
}

pub fn build(shape: Shape) -> Box<dyn Schedule> {
    match shape.scheduler {
        Scheduler::Barriers => Box::new(barriers::Barriers::new(shape)),
        Scheduler::Dataflow => Box::new(dataflow::Dataflow::new(shape)),
        Scheduler::Services => Box::new(services::Services::new(shape)),
    }
}

/// `Collect` writes over the logs, which these have to read first.
fn reads_the_logs(chore: Task) -> bool {
    matches!(chore, Task::Save | Task::Stats)
}

fn logical(from: Task, to: Task) -> TaskEdge {
    TaskEdge { from, to, streams: false }
}

fn streaming(from: Task, to: Task) -> TaskEdge {
    TaskEdge { from, to, streams: true }
}
