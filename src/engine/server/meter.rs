//! One worker's account of its time, by task. Every frame is metered; only one that is kept has spans.

use crate::engine::probe::{Task, TaskSpan};
use std::ops::Range;

#[derive(Default)]
pub struct Meter {
    busy_ns: [u64; Task::ALL.len()],
    spans: Vec<TaskSpan>,
}

impl Meter {
    /// `time_ns` counts from the frame's start.
    #[inline]
    pub fn note(&mut self, task: Task, time_ns: Range<u64>, keeps_span: bool) {
        // A task that ran is never taken for one that did not, however coarse the clock.
        self.busy_ns[task as usize] += (time_ns.end - time_ns.start).max(1);
        if keeps_span {
            self.spans.push(TaskSpan { task, time_ns });
        }
    }

    /// For time within a task's span in which the thread had nothing to do.
    pub fn discount(&mut self, task: Task, idle_ns: u64) {
        self.busy_ns[task as usize] = self.busy_ns[task as usize].saturating_sub(idle_ns);
    }

    pub fn begin_frame(&mut self) {
        self.busy_ns.fill(0);
        self.spans.clear();
    }

    pub fn busy_ns(&self, task: Task) -> u64 {
        self.busy_ns[task as usize]
    }

    pub fn spans(&self) -> &[TaskSpan] {
        &self.spans
    }
}
