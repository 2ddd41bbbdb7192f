//! A graph's shape: what was declared, checked, and what follows from it. It never changes.

use super::batch::Batch;
use super::{BuildError, MAX_BATCH, MAX_CAPACITY, MAX_TASKS};
use std::cmp::Reverse;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// Each instance runs once.
    #[default]
    Once,
    /// The instances share a range of indices.
    Indices,
    /// The instances share the batches of this channel.
    Receiver(usize),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Placement {
    #[default]
    Anywhere,
    Worker(usize),
    EachWorker,
}

#[derive(Default)]
pub struct TaskPlan {
    pub name: String,
    pub kind: Kind,
    pub placement: Placement,
    pub instances: Option<usize>,
    pub batch: Option<usize>,
    pub is_ordered: bool,
    pub is_eager: bool,
    pub after: Vec<usize>,
    pub sends: Vec<usize>,

    /// The tasks that send to it, and those that it sends to, grouped by channel.
    pub senders: Vec<usize>,
    pub receivers: Vec<usize>,
    /// Every task that its output reaches, the most urgent first.
    pub downstream: Vec<usize>,
    /// How many tasks must end before it starts, and the tasks that count it among theirs.
    pub blockers: usize,
    pub blocks: Vec<usize>,
    /// Its output reaches a task that receives in order, so its batches carry their lineage.
    pub is_traced: bool,
    /// Dataflow edges on the longest way to it.
    pub depth: usize,
}

pub struct ChannelPlan {
    pub name: String,
    pub capacity: usize,
    pub is_broadcast: bool,
    pub empty_batch: fn() -> Batch,
}

#[derive(Default)]
pub struct Plan {
    pub tasks: Vec<TaskPlan>,
    pub channels: Vec<ChannelPlan>,
    pub has_mutex_queues: bool,
    /// The order in which a free worker looks at the tasks.
    pub by_urgency: Vec<usize>,
}

impl TaskPlan {
    pub fn predecessors(&self) -> impl Iterator<Item = usize> {
        self.after.iter().chain(&self.senders).copied()
    }

    pub fn input(&self) -> Option<usize> {
        if let Kind::Receiver(channel) = self.kind { Some(channel) } else { None }
    }

    /// How many instances may run at once, unless that is one for each worker.
    pub fn limit(&self) -> Option<usize> {
        match (self.placement, self.kind) {
            _ if self.is_ordered && self.kind != Kind::Once => Some(1),
            (Placement::Worker(_), _) => Some(1),
            (Placement::EachWorker, _) => None,
            (Placement::Anywhere, Kind::Once) => self.instances.or(Some(1)),
            (Placement::Anywhere, _) => self.instances,
        }
    }
}

impl Plan {
    pub fn complete(&mut self) -> Result<(), BuildError> {
        self.check_sizes()?;
        self.join_channels()?;
        let sorted = self.sorted()?;
        for &task in &sorted {
            let plan = &self.tasks[task];
            let depth = plan.senders.iter().map(|&sender| self.tasks[sender].depth + 1).max();
            let blockers: Vec<_> =
                if plan.is_ordered { plan.predecessors().collect() } else { plan.after.clone() };
            blockers.iter().for_each(|&blocker| self.tasks[blocker].blocks.push(task));
            (self.tasks[task].depth, self.tasks[task].blockers) = (depth.unwrap_or(0), blockers.len());
        }
        // First what nobody else may do, then what few may do at once, and consumers before producers.
        self.by_urgency = (0..self.tasks.len()).collect();
        self.by_urgency.sort_by_key(|&task| {
            let plan = &self.tasks[task];
            (plan.placement == Placement::Anywhere, plan.limit().unwrap_or(usize::MAX), Reverse(plan.depth))
        });
        (0..self.tasks.len()).for_each(|task| self.look_downstream(task));
        Ok(())
    }

    fn look_downstream(&mut self, task: usize) {
        let (mut is_reached, mut ahead) = (vec![false; self.tasks.len()], self.tasks[task].receivers.clone());
        while let Some(next) = ahead.pop() {
            if !std::mem::replace(&mut is_reached[next], true) {
                ahead.extend(&self.tasks[next].receivers);
            }
        }
        let downstream: Vec<_> = self.by_urgency.iter().copied().filter(|&other| is_reached[other]).collect();
        self.tasks[task].is_traced = downstream.iter().any(|&other| self.tasks[other].is_ordered);
        self.tasks[task].downstream = downstream;
    }

    fn check_sizes(&self) -> Result<(), BuildError> {
        if self.tasks.len() > MAX_TASKS {
            return Err(BuildError::TooManyTasks);
        }
        for task in &self.tasks {
            if task.instances == Some(0) {
                return Err(BuildError::NoInstances(task.name.clone()));
            }
            if task.batch.is_some_and(|batch| !(1..=MAX_BATCH).contains(&batch)) {
                return Err(BuildError::Batch(task.name.clone()));
            }
        }
        let misfit = self.channels.iter().find(|channel| !(1..=MAX_CAPACITY).contains(&channel.capacity));
        misfit.map_or(Ok(()), |channel| Err(BuildError::Capacity(channel.name.clone())))
    }

    fn join_channels(&mut self) -> Result<(), BuildError> {
        for (channel, plan) in self.channels.iter().enumerate() {
            let tasks = 0..self.tasks.len();
            let senders: Vec<_> =
                tasks.clone().filter(|&at| self.tasks[at].sends.contains(&channel)).collect();
            let receivers: Vec<_> = tasks.filter(|&at| self.tasks[at].input() == Some(channel)).collect();
            if receivers.is_empty() && !senders.is_empty() {
                return Err(BuildError::NoReceiver(plan.name.clone()));
            }
            if receivers.len() > 1 && !plan.is_broadcast {
                return Err(BuildError::ManyReceivers(plan.name.clone()));
            }
            senders.iter().for_each(|&sender| self.tasks[sender].receivers.extend(&receivers));
            receivers.iter().for_each(|&receiver| self.tasks[receiver].senders.clone_from(&senders));
        }
        Ok(())
    }

    /// The tasks, each after all that lead to it.
    fn sorted(&self) -> Result<Vec<usize>, BuildError> {
        let mut is_placed = vec![false; self.tasks.len()];
        let (mut sorted, mut path) = (Vec::new(), Vec::new());
        for start in 0..self.tasks.len() {
            path.extend((!is_placed[start]).then_some(start));
            while let Some(&task) = path.last() {
                let Some(earlier) = self.tasks[task].predecessors().find(|&other| !is_placed[other]) else {
                    is_placed[task] = true;
                    sorted.extend(path.pop());
                    continue;
                };
                if let Some(at) = path.iter().position(|&other| other == earlier) {
                    let cycle = [&earlier].into_iter().chain(path[at..].iter().rev());
                    return Err(BuildError::Cycle(cycle.map(|&at| self.tasks[at].name.clone()).collect()));
                }
                path.push(earlier);
            }
        }
        Ok(sorted)
    }
}

/// A task or a channel, and the builder that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Id {
    pub builder: u32,
    pub index: u32,
}
