//! Every scheduler on a copy of one world. They take short turns, so that a machine's drift falls on all alike.

use crate::engine::config::{Choice, Scheduler};
use crate::engine::probe::{FrameSchedule, FrameStats, Snapshot, Workload};
use crate::engine::server::{Change, Plan, Server, Switch};
use crate::error::{Error, Result};
use std::time::{Duration, Instant};

/// A turn is a frame to wake the threads, at most so many that are timed, and one that is recorded.
const MOST_TIMED: u64 = 8;
/// Frames so slow that a turn would take longer than this get fewer.
const TURN_NS: u64 = 10_000_000;

pub struct Contest {
    /// What all began from.
    pub world: Snapshot,
    /// In the order of [`Scheduler::ALL`]. Each shows the median of its recorded frames.
    pub workloads: Vec<Workload>,
}

struct Entrant {
    server: Server,
    timed: Vec<FrameStats>,
    recorded: Vec<FrameSchedule>,
}

impl Contest {
    /// Each has at least one turn, and as many more as `length` allows. `server` is left as it is.
    pub fn hold(server: &Server, length: Duration, interrupted: &dyn Fn() -> bool) -> Result<Self> {
        let entrant = |&scheduler: &Scheduler| {
            let mut server = server.fork()?;
            server.apply(Change::Switch(Switch::Scheduler(scheduler)))?;
            Ok(Entrant { server, timed: Vec::new(), recorded: Vec::new() })
        };
        let mut entrants = Scheduler::ALL.iter().map(entrant).collect::<Result<Vec<_>>>()?;
        let (began, count, mut timed) = (Instant::now(), entrants.len(), 1);
        for round in 0.. {
            (0..count).try_for_each(|turn| entrants[(round + turn) % count].take_turn(timed))?;
            if began.elapsed() >= length || interrupted() {
                break;
            }
            let frame_ns = entrants[0].timed.last().map_or(0, FrameStats::frame_ns);
            timed = (TURN_NS / frame_ns.max(1)).clamp(1, MOST_TIMED);
        }
        Ok(Self {
            world: server.snapshot(),
            workloads: entrants.into_iter().map(Entrant::workload).collect(),
        })
    }

    /// Of the scheduler that the world had.
    pub fn own(&self) -> &Workload {
        let is_own = |workload: &&Workload| workload.schedule.scheduler == self.world.options.scheduler;
        self.workloads.iter().find(is_own).expect("every scheduler takes part")
    }
}

impl Entrant {
    fn take_turn(&mut self, timed: u64) -> Result<()> {
        let frames =
            self.server.run(Plan { frames: timed + 2, deadline: None, record_last: true }, &|| false)?;
        self.timed.extend(frames.into_iter().skip(1).take(timed as usize));
        let schedule = self.server.snapshot().detail.and_then(|detail| detail.schedule.clone());
        self.recorded.push(schedule.ok_or_else(|| Error::failed("the frame's tasks were not recorded"))?);
        Ok(())
    }

    fn workload(mut self) -> Workload {
        self.recorded.sort_by_key(|schedule| schedule.frame_ns);
        Workload::of(self.recorded.swap_remove(self.recorded.len() / 2), self.timed.iter())
    }
}
