//! Two configurations that start from one world and take turns, so that their times can be compared.

use super::RaceView;
use super::rotation::{Rotation, rival_of};
use crate::engine::config::{Options, Scheduler};
use crate::engine::probe::FrameStats;
use crate::engine::server::{Server, Switch};
use crate::error::Result;
use std::collections::VecDeque;
use std::sync::Arc;

/// Pairs of turns that the ratio and its spread are taken over.
const RATIOS_KEPT: usize = 120;
const MOST_FRAMES_A_TURN: u64 = 100;

pub struct Race {
    rival: Server,
    ratios: VecDeque<f64>,
    times_whole_frames: bool,
    rotation: Rotation,
}

impl Race {
    /// The rival is `ours` with `switches` made, on top of how the `previous` rival differed.
    pub fn start(ours: &Server, previous: Option<&Self>, switches: Vec<Switch>) -> Result<Self> {
        let kept = previous.map(|race| Switch::of_sharing(race.rival.options())).into_iter().flatten();
        let rival = rival_of(ours, kept.chain(switches))?;
        let times_whole_frames = differ_in_scheduler(ours.options(), rival.options());
        Ok(Self { rival, ratios: VecDeque::new(), times_whole_frames, rotation: Rotation::default() })
    }

    /// Both run the same number of frames, at most `most`. Gives our frames' figures.
    pub fn run_pair(&mut self, ours: &mut Server, most: u64, record_last: bool) -> Result<Vec<FrameStats>> {
        self.rival.draw_tickets_as_if_saved(ours.save_sink().is_some());
        let frames = self.rotation.frames_that_fit(MOST_FRAMES_A_TURN).min(most);
        let mut stats = self.rotation.round(&mut [ours, &mut self.rival], frames, record_last)?;
        let (their_frames, our_frames) = (stats.remove(1), stats.remove(0));
        // Recording slows a frame, so that one counts only if it is all there is.
        let timed = if record_last { our_frames.len().saturating_sub(1).max(1) } else { our_frames.len() };
        let cost = |frames: &[FrameStats]| ns_per_action(&frames[..timed], self.times_whole_frames);
        if let (Some(ours), Some(theirs)) = (cost(&our_frames), cost(&their_frames)) {
            self.ratios.drain(..(self.ratios.len() + 1).saturating_sub(RATIOS_KEPT));
            self.ratios.push_back(ours / theirs);
        }
        Ok(our_frames)
    }

    pub fn view(&self) -> RaceView {
        RaceView {
            rival: Arc::new(self.rival.snapshot()),
            ratios: self.ratios.iter().copied().collect(),
            times_whole_frames: self.times_whole_frames,
        }
    }
}

/// Strategies and balancers differ in the request stage, and schedulers in all the rest.
fn differ_in_scheduler(ours: &Options, theirs: &Options) -> bool {
    ours.scheduler_in_force() != theirs.scheduler_in_force()
        || ours.scheduler_in_force() != Scheduler::Barriers && ours.batch != theirs.batch
}

fn ns_per_action(frames: &[FrameStats], is_whole: bool) -> Option<f64> {
    let ns: u64 = frames.iter().map(|frame| if is_whole { frame.frame_ns() } else { frame.request_ns }).sum();
    let actions: u64 = frames.iter().map(|frame| frame.counters.actions).sum();
    (ns > 0 && actions > 0).then(|| ns as f64 / actions as f64)
}
