//! The SynQuake paper's frame: requests, admin and replies, with a barrier after each. Worker 0 is the
//! admin, and the others wait for it.

use super::{Schedule, Shape, logical};
use crate::engine::probe::{Task, TaskEdge, TaskLoads};
use crate::engine::server::runner::{FrameRunner, task_of};
use crate::runtime::primitives::Broken;

pub struct Barriers {
    chores: Vec<Task>,
    edges: Vec<TaskEdge>,
}

impl Barriers {
    pub fn new(shape: Shape) -> Self {
        let chores: Vec<Task> = shape.chores().chain([Task::Balance]).collect();
        let stages = [&[Task::Requests, Task::Upkeep], &chores[..], &[Task::Replies]].concat();
        let pipelines = shape
            .chains()
            .map(|chain| std::iter::once(Task::Replies).chain(chain.iter().copied().map(task_of)).collect());
        let in_turn =
            |tasks: Vec<Task>| (1..tasks.len()).map(move |next| logical(tasks[next - 1], tasks[next]));
        Self { chores, edges: std::iter::once(stages).chain(pipelines).flat_map(in_turn).collect() }
    }
}

impl Schedule for Barriers {
    fn work(&self, runner: &FrameRunner<'_>, thread: usize) -> Result<(), Broken> {
        runner.each_frame(|| {
            runner.run_requests(thread)?;
            runner.wait_at_barrier()?;
            if thread == 0 {
                runner.run_upkeep(thread);
                self.chores.iter().for_each(|&chore| runner.run_chore(thread, chore));
                runner.end_admin_stage();
            }
            runner.wait_at_barrier()?;
            runner.run_replies(thread);
            runner.run_pipelines_in_rounds(thread)?;
            runner.wait_at_barrier_and(|| runner.close_frame(&self.edges, TaskLoads::default()))
        })
    }
}
