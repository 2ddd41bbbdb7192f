//! A scheduler's work over some frames: one of them in detail, and the tasks' loads over all.

use super::{FrameSchedule, FrameStats, Task, TaskLoads};

#[derive(Clone, Debug)]
pub struct Workload {
    pub schedule: FrameSchedule,
    /// The median.
    pub frame_ns: u64,
    pub frames: usize,
    /// Sums.
    loads: TaskLoads,
    all_frames_ns: u64,
}

/// A task's load in an average frame, but for the depth, which is the most in any.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct MeanLoad {
    pub busy_ns: f64,
    pub received: f64,
    pub coalesced: f64,
    pub peak_depth: f64,
}

impl Workload {
    /// Without `frames`, the recorded one stands for them.
    pub fn of<'a>(schedule: FrameSchedule, frames: impl Iterator<Item = &'a FrameStats>) -> Self {
        let (mut loads, mut times_ns) = (TaskLoads::default(), Vec::new());
        for frame in frames {
            loads += &frame.tasks;
            times_ns.push(frame.frame_ns());
        }
        if times_ns.is_empty() {
            (loads, times_ns) = (schedule.loads.clone(), vec![schedule.frame_ns]);
        }
        times_ns.sort_unstable();
        let (frames, all_frames_ns) = (times_ns.len(), times_ns.iter().sum());
        Self { schedule, frame_ns: times_ns[frames / 2], frames, loads, all_frames_ns }
    }

    pub fn mean(&self, task: Task) -> MeanLoad {
        let load = &self.loads[task];
        let [busy_ns, received, coalesced] =
            [load.busy_ns, load.received, load.coalesced].map(|sum| sum as f64 / self.frames as f64);
        MeanLoad { busy_ns, received, coalesced, peak_depth: load.peak_depth as f64 }
    }

    /// The share of the threads' time that went to no task: waits, and the scheduler's own work.
    pub fn idle_share(&self) -> f64 {
        let busy_ns: u64 = self.loads.iter().map(|(_, load)| load.busy_ns).sum();
        let all_ns = self.all_frames_ns * self.schedule.spans.len() as u64;
        all_ns.saturating_sub(busy_ns) as f64 / all_ns.max(1) as f64
    }
}
