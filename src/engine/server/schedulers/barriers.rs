//! The SynQuake paper's frame: requests, admin and replies, with a barrier after each. Worker 0 is the
//! admin, and the others wait for it.

use super::{Schedule, Shape, logical};
use crate::engine::probe::{Task, TaskEdge, TaskLoads};
use crate::engine::server::shift::{Shift, task_of};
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
    fn work(&self, shift: &Shift<'_>, thread: usize) -> Result<(), Broken> {
        shift.each_frame(|| {
            shift.run_requests(thread)?;
            shift.meet()?;
            if thread == 0 {
                shift.run_upkeep(thread);
                self.chores.iter().for_each(|&chore| shift.run_chore(thread, chore));
                shift.end_admin_stage();
            }
            shift.meet()?;
            shift.run_replies(thread);
            shift.run_pipelines_in_rounds(thread)?;
            shift.meet_and(|| shift.close_frame(&self.edges, TaskLoads::default()))
        })
    }
}
