//! Servers that take short turns on copies of one world, so that a machine's drift falls on all alike.

use crate::engine::probe::FrameStats;
use crate::engine::server::{Change, Plan, Server, Switch};
use crate::error::Result;

/// A round aims to take this long, which leaves the window time to draw.
const ROUND_NS: u64 = 10_000_000;

/// A copy of a server's world, with these switches made.
pub fn rival_of(server: &Server, switches: impl IntoIterator<Item = Switch>) -> Result<Server> {
    let mut rival = server.fork()?;
    switches.into_iter().try_for_each(|switch| rival.apply(Change::Switch(switch))).map(|()| rival)
}

#[derive(Default)]
pub struct Rotation {
    rounds: usize,
    /// How many frames of each server would fill a round, by the last one.
    frames_that_fit: u64,
}

impl Rotation {
    pub fn frames_that_fit(&self, most: u64) -> u64 {
        self.frames_that_fit.min(most).max(1)
    }

    /// Runs so many frames on each server, and gives their figures in the servers' order.
    pub fn round(
        &mut self,
        servers: &mut [&mut Server],
        frames: u64,
        record_last: bool,
    ) -> Result<Vec<Vec<FrameStats>>> {
        let (count, mut stats) = (servers.len(), vec![Vec::new(); servers.len()]);
        // Whoever goes later finds the cores awake, so another goes first every time.
        self.rounds += 1;
        for index in (0..count).map(|turn| (self.rounds + turn) % count) {
            stats[index] = servers[index].run(Plan { frames, deadline: None, record_last }, &|| false)?;
        }
        let round_ns: u64 = stats.iter().flatten().map(FrameStats::frame_ns).sum();
        // Simulated time says nothing of how long a round really takes, and has no drift to even out.
        let is_simulated = stats.iter().flatten().any(|frame| frame.simulated);
        self.frames_that_fit = if is_simulated { 1 } else { ROUND_NS * frames / round_ns.max(1) };
        Ok(stats)
    }
}
