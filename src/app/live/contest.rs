//! Every scheduler on a copy of one world, timed in turns.

use super::rotation::{Rotation, rival_of};
use crate::engine::config::{Choice, Scheduler};
use crate::engine::probe::{FrameSchedule, FrameStats, Snapshot, Workload};
use crate::engine::server::{Server, Switch};
use crate::error::{Error, Result};
use std::time::{Duration, Instant};

/// A turn is a frame to wake the threads, at most so many that are timed, and one that is recorded.
const MOST_TIMED: u64 = 8;

pub struct Contest {
    /// What all began from.
    pub world: Snapshot,
    /// In the order of [`Scheduler::ALL`]. Each shows the median of its recorded frames.
    pub workloads: Vec<Workload>,
}

impl Contest {
    /// Each has at least one turn, and as many more as `length` allows. `server` is left as it is.
    pub fn hold(server: &Server, length: Duration, interrupted: &dyn Fn() -> bool) -> Result<Self> {
        if server.options().simulate.is_on() {
            return Err(Error::refused("simulated cores always meet at barriers"));
        }
        let rivals = Scheduler::ALL.iter().map(|&scheduler| rival_of(server, [Switch::Scheduler(scheduler)]));
        let mut rivals = rivals.collect::<Result<Vec<_>>>()?;
        let mut records = vec![(Vec::new(), Vec::new()); rivals.len()];
        let (began, mut rotation) = (Instant::now(), Rotation::default());
        loop {
            let timed = rotation.frames_that_fit(MOST_TIMED);
            let turns = rotation.round(&mut Vec::from_iter(&mut rivals), timed + 2, true)?;
            for ((rival, frames), (stats, schedules)) in rivals.iter().zip(turns).zip(&mut records) {
                stats.extend(frames.into_iter().skip(1).take(timed as usize));
                let schedule = rival.snapshot().detail.and_then(|detail| detail.schedule.clone());
                schedules.push(schedule.ok_or_else(|| Error::failed("the frame's tasks were not recorded"))?);
            }
            if began.elapsed() >= length || interrupted() {
                return Ok(Self {
                    world: server.snapshot(),
                    workloads: records.into_iter().map(workload).collect(),
                });
            }
        }
    }

    /// Of the scheduler that the world had.
    pub fn own(&self) -> &Workload {
        let is_own = |workload: &&Workload| workload.schedule.scheduler == self.world.options.scheduler;
        self.workloads.iter().find(is_own).expect("every scheduler takes part")
    }
}

fn workload((timed, mut recorded): (Vec<FrameStats>, Vec<FrameSchedule>)) -> Workload {
    recorded.sort_by_key(|schedule| schedule.frame_ns);
    Workload::of(recorded.swap_remove(recorded.len() / 2), timed.iter())
}
