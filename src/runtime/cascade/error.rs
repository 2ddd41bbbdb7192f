//! What can go wrong in building a graph, and in running it.

use super::{MAX_BATCH, MAX_CAPACITY, MAX_TASKS};
use std::fmt;

/// Why a graph was refused. Tasks and channels are given by name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuildError {
    /// Each of these tasks leads to the next, and the last is the first again.
    Cycle(Vec<String>),
    /// A task sends on this channel, and none receives from it.
    NoReceiver(String),
    /// Several tasks receive from this channel, which is not a broadcast.
    ManyReceivers(String),
    /// This channel's capacity is 0 or above [`MAX_CAPACITY`].
    Capacity(String),
    /// This task's batch size is 0 or above [`MAX_BATCH`].
    Batch(String),
    /// This task was given 0 instances.
    NoInstances(String),
    /// There are more than [`MAX_TASKS`] tasks.
    TooManyTasks,
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cycle(path) => write!(f, "the tasks form a cycle: {}", path.join(" -> ")),
            Self::NoReceiver(channel) => write!(f, "no task receives what is sent on `{channel}`"),
            Self::ManyReceivers(channel) => {
                write!(f, "several tasks receive from `{channel}`; make it a broadcast to give each a copy")
            }
            Self::Capacity(channel) => {
                write!(f, "the capacity of `{channel}` must be 1 to {MAX_CAPACITY} batches")
            }
            Self::Batch(task) => write!(f, "the batch size of `{task}` must be 1 to {MAX_BATCH} items"),
            Self::NoInstances(task) => write!(f, "`{task}` needs at least one instance"),
            Self::TooManyTasks => write!(f, "a graph has at most {MAX_TASKS} tasks"),
        }
    }
}

impl std::error::Error for BuildError {}

/// The run will never end: a task failed, another worker panicked, or [`Graph::abandon`](super::Graph::abandon) was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abandoned;

impl fmt::Display for Abandoned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("another worker abandoned the run")
    }
}

impl std::error::Error for Abandoned {}

/// A task has stopped the run with an error.
#[derive(Debug)]
#[non_exhaustive]
pub struct TaskError {
    /// Its name.
    pub task: String,
    /// What it failed with. Downcast it to get the type back.
    pub error: BoxedError,
}

pub(super) type BoxedError = Box<dyn std::error::Error + Send + Sync>;

impl fmt::Display for TaskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the task `{}` failed: {}", self.task, self.error)
    }
}

impl std::error::Error for TaskError {}
