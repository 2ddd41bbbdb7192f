//! How a frame's tasks were put on the threads: the graph, its queues, and who ran what when.

use super::{Stage, StageSpan};
use crate::engine::config::Scheduler;
use std::ops::{AddAssign, Index, IndexMut, Range};

/// A gap shorter than this between two tasks of one stage is the scheduler's own work, not a wait.
const SHORTEST_WAIT_NS: u64 = 1500;

/// A step of the frame. Under `services` each one is a service.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    Requests,
    Upkeep,
    Save,
    Stats,
    Snapshot,
    Balance,
    Replies,
    Views,
    Bots,
    Updates,
    Collect,
    Sight,
    Alertness,
    Hunt,
    Contacts,
    Response,
}

impl Task {
    /// Every edge leads from an earlier one to a later one.
    pub const ALL: [Self; 16] = {
        use Task::*;
        [
            Requests, Upkeep, Save, Stats, Snapshot, Balance, Replies, Views, Bots, Updates, Collect, Sight,
            Alertness, Hunt, Contacts, Response,
        ]
    };

    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn summary(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Requests => ("requests", "Each thread runs the actions of its own players."),
            Self::Upkeep => ("upkeep", "The admin work that writes the world: regrowth, hunger and quests."),
            Self::Save => ("save", "Hands the frame to the action log and the checkpoint."),
            Self::Stats => ("stats", "Adds up the counters and, under the audit, checks the world."),
            Self::Snapshot => ("snapshot", "Copies the world, for rewinding and for the audit."),
            Self::Balance => ("balance", "Gives the players to threads for the next frame."),
            Self::Replies => ("replies", "Builds each player's view, and uses it before building the next."),
            Self::Views => ("views", "Finds what each player sees."),
            Self::Bots => ("bots", "Chooses each player's next action from its view."),
            Self::Updates => ("updates", "Sends people what they see."),
            Self::Collect => ("collect", "Each thread fetches the next actions of its new players."),
            Self::Sight => ("sight", "Tests the pack leaders' lines of sight."),
            Self::Alertness => ("alertness", "Spreads alertness from each leader to its pack."),
            Self::Hunt => ("hunt", "Starts the hunt of those who are alert enough."),
            Self::Contacts => ("contacts", "Finds what each crate is about to hit."),
            Self::Response => ("response", "Bounces each crate off what it hit."),
        }
    }

    /// The stage that it belongs to under `barriers`.
    pub fn stage(self) -> Stage {
        match self {
            Self::Requests => Stage::Requests,
            Self::Upkeep | Self::Save | Self::Stats | Self::Snapshot | Self::Balance => Stage::Admin,
            _ => Stage::Replies,
        }
    }
}

/// What one task did. The counts are of the queue or channel that leads into it, and 0 without one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TaskLoad {
    /// Summed over threads.
    pub busy_ns: u64,
    pub received: u64,
    /// Updates that a newer one replaced while they waited.
    pub coalesced: u64,
    pub peak_depth: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TaskLoads([TaskLoad; Task::ALL.len()]);

impl TaskLoads {
    /// The tasks that ran.
    pub fn iter(&self) -> impl Iterator<Item = (Task, &TaskLoad)> {
        Task::ALL.into_iter().zip(&self.0).filter(|(_, load)| load.busy_ns > 0)
    }
}

impl Index<Task> for TaskLoads {
    type Output = TaskLoad;

    fn index(&self, task: Task) -> &TaskLoad {
        &self.0[task as usize]
    }
}

impl IndexMut<Task> for TaskLoads {
    fn index_mut(&mut self, task: Task) -> &mut TaskLoad {
        &mut self.0[task as usize]
    }
}

impl AddAssign<&Self> for TaskLoads {
    fn add_assign(&mut self, other: &Self) {
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            ours.busy_ns += theirs.busy_ns;
            ours.received += theirs.received;
            ours.coalesced += theirs.coalesced;
            ours.peak_depth = ours.peak_depth.max(theirs.peak_depth);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskEdge {
    pub from: Task,
    pub to: Task,
    /// Items pass along it, and `to` may begin before `from` has ended. Otherwise it only orders the two.
    pub streams: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskSpan {
    pub task: Task,
    pub time_ns: Range<u64>,
}

/// One recorded frame, under any scheduler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameSchedule {
    pub scheduler: Scheduler,
    pub edges: Vec<TaskEdge>,
    pub loads: TaskLoads,
    /// By thread, in order of time, from the frame's start. A gap is a wait, or the scheduler's own work.
    pub spans: Vec<Vec<TaskSpan>>,
    pub frame_ns: u64,
}

impl FrameSchedule {
    /// The graph's nodes, each after all that lead to it.
    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        Task::ALL
            .into_iter()
            .filter(|&task| self.edges.iter().any(|edge| edge.from == task || edge.to == task))
    }

    /// From its first start to its last end, on any thread. `None` if it had nothing to do.
    pub fn extent_ns(&self, task: Task) -> Option<Range<u64>> {
        let times =
            self.spans.iter().flatten().filter(|span| span.task == task).map(|span| span.time_ns.clone());
        times.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end))
    }

    /// What held the frame up, first to last: the task that ended last, before it the one of its
    /// inputs that ended last, and so on.
    pub fn critical_path(&self) -> Vec<Task> {
        let end = |task: &Task| self.extent_ns(*task).map(|time_ns| time_ns.end);
        let latest_input = |&task: &Task| {
            self.edges.iter().filter(|edge| edge.to == task).map(|edge| edge.from).max_by_key(end)
        };
        let mut path: Vec<Task> = std::iter::successors(self.tasks().max_by_key(end), latest_input).collect();
        path.reverse();
        path
    }

    /// The same spans by stage, with neighbours joined.
    pub fn stages(&self) -> Vec<Vec<StageSpan>> {
        let joins = |one: &TaskSpan, next: &TaskSpan| {
            one.task.stage() == next.task.stage()
                && next.task != Task::Requests
                && next.time_ns.start < one.time_ns.end + SHORTEST_WAIT_NS
        };
        let stage = |run: &[TaskSpan]| StageSpan {
            stage: run[0].task.stage(),
            time_ns: run[0].time_ns.start..run[run.len() - 1].time_ns.end,
        };
        self.spans.iter().map(|spans| spans.chunk_by(joins).map(stage).collect()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Task::*;
    use super::*;

    fn schedule(balance_ends: u64) -> FrameSchedule {
        let edges = [
            (Requests, Upkeep),
            (Upkeep, Balance),
            (Upkeep, Views),
            (Views, Bots),
            (Balance, Collect),
            (Bots, Collect),
        ];
        let span =
            |task, micros: Range<u64>| TaskSpan { task, time_ns: micros.start * 1000..micros.end * 1000 };
        FrameSchedule {
            scheduler: Scheduler::Dataflow,
            edges: edges.map(|(from, to)| TaskEdge { from, to, streams: to == Bots }).into(),
            loads: TaskLoads::default(),
            spans: vec![
                vec![span(Requests, 0..10), span(Upkeep, 10..12), span(Balance, 12..balance_ends)],
                vec![span(Requests, 0..8), span(Views, 12..16), span(Bots, 16..20), span(Collect, 30..31)],
            ],
            frame_ns: 31_000,
        }
    }

    #[test]
    fn the_critical_path_goes_through_whichever_input_ended_last() {
        assert_eq!(schedule(15).critical_path(), [Requests, Upkeep, Views, Bots, Collect]);
        assert_eq!(schedule(29).critical_path(), [Requests, Upkeep, Balance, Collect]);
    }

    #[test]
    fn tasks_of_one_stage_are_joined_unless_the_thread_waited_between_them() {
        let times: Vec<_> = schedule(15).stages()[1].iter().map(|span| span.time_ns.clone()).collect();
        assert_eq!(times, [0..8000, 12_000..20_000, 30_000..31_000]);
    }

    #[test]
    fn the_list_of_tasks_is_in_their_order() {
        assert!(Task::ALL.iter().enumerate().all(|(index, &task)| task as usize == index));
    }
}
