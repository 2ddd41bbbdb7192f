//! What would more cores do? The same frames are run on more and more simulated cores, and compared with one.

mod report;
#[cfg(feature = "window")]
pub mod scaling;

pub use report::{Study, Subject, hardware};

use super::runner::Runner;
use super::setup::Setup;
use crate::app::simulation::Simulation;
use crate::engine::config::{Options, Role, Simulate};
use crate::engine::probe::{Counters, FrameStats, TimeSplit};
use crate::engine::server::{Plan, Server, Switch};
use crate::error::Result;
use serde::Serialize;

/// How far a simulated speed-up may be from the measured one before the model's check has failed.
pub const TOLERANCE: f64 = 0.15;

pub const LEFT_OUT: [&str; 6] = [
    "Every core is as fast as every other: no shared core, falling clock or limit on memory bandwidth.",
    "Caches never fill, and each frame begins with every line at hand for the first core that touches it.",
    "The system never interrupts a thread, and no thread sleeps.",
    "The game's work is priced by its counts, so branch mispredictions and prefetching are averaged in.",
    "The admin and reply stages pay for no transfers. Pipelines, saving and the network cost nothing.",
    "Memory is sequentially consistent.",
];

/// What the model expects of one thread count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction {
    pub threads: usize,
    /// Of the request stage, over one thread.
    pub speedup: f64,
    /// Of the whole frame, with its serial admin stage.
    pub frame_speedup: f64,
    pub request_ns_per_action: f64,
    pub abort_rate: f64,
    pub waits_per_action: f64,
    /// Shares of the threads' time in the request stage. They add up to 1. Working is what one thread does too.
    pub working: f64,
    pub waiting: f64,
    pub aborted: f64,
    pub transferring: f64,
    pub at_barriers: f64,
}

/// The sums of some frames.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub request_ns: u64,
    frame_ns: u64,
    counters: Counters,
    pub split: TimeSplit,
}

impl Sample {
    /// Runs the next frames on a copy of `world`, sharing the work as `options` say.
    pub fn add_frames(&mut self, world: &Server, options: Options, frames: u64) -> Result<()> {
        let plan = Plan { frames, deadline: None, record_last: false };
        let options = Options { audit: false, explain: false, ..options };
        world.fork_with(options)?.run(plan, &|| false)?.iter().for_each(|frame| self.add(frame));
        Ok(())
    }

    pub fn add(&mut self, frame: &FrameStats) {
        (self.request_ns, self.frame_ns) =
            (self.request_ns + frame.request_ns, self.frame_ns + frame.frame_ns());
        self.counters += &frame.counters;
        self.split += &frame.split;
    }

    /// `alone` is of the same frames on one thread. `None` if they had no actions.
    pub fn prediction(&self, threads: usize, alone: &Self) -> Option<Prediction> {
        let useful = |split: &TimeSplit| split.work + split.sync.unwrap_or(0);
        let (actions, aborts) = (self.counters.actions as f64, self.counters.aborts() as f64);
        let (share, working) =
            (|ns: u64| ns as f64 / self.split.total() as f64, useful(&alone.split).min(useful(&self.split)));
        (actions > 0.0 && self.request_ns > 0).then(|| Prediction {
            threads,
            speedup: alone.request_ns as f64 / self.request_ns as f64,
            frame_speedup: alone.frame_ns as f64 / self.frame_ns as f64,
            request_ns_per_action: self.request_ns as f64 / actions,
            abort_rate: aborts / (aborts + actions),
            waits_per_action: self.counters.lock_waits as f64 / actions,
            working: share(working),
            waiting: share(self.split.waiting),
            aborted: share(self.split.aborted),
            transferring: share(useful(&self.split) - working),
            at_barriers: share(self.split.idle),
        })
    }
}

/// How much to model.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub setup: &'a Setup,
    /// The first is 1.
    pub threads: &'a [usize],
    /// How many of the setup's measured frames are simulated.
    pub samples: u64,
}

/// Gives nothing for a world without players, or if it was interrupted.
pub fn predict(
    runner: &mut Runner,
    Question { setup, threads, samples }: Question<'_>,
    machine: &Simulate,
    interrupted: &(dyn Fn() -> bool + Sync),
) -> Result<Vec<Prediction>> {
    let strategy = Switch::of_role(Role::Strategy, &setup.options()?);
    let mut sums = vec![Sample::default(); threads.len()];
    sample_frames(runner, (setup, samples), interrupted, |world| {
        for (&threads, sum) in threads.iter().zip(&mut sums).take_while(|_| !interrupted()) {
            let mut options = Options { threads, simulate: machine.clone(), ..world.options().clone() };
            strategy.apply_to(&mut options);
            sum.add_frames(world, options, 1)?;
        }
        Ok(())
    })?;
    let rows = threads.iter().zip(&sums).filter_map(|(&threads, sum)| sum.prediction(threads, &sums[0]));
    Ok(rows.filter(|_| !interrupted()).collect())
}

/// Plays the setup's world serially, and shows it to `each` before `count` frames, spread over the measured ones.
pub(super) fn sample_frames(
    runner: &mut Runner,
    (setup, count): (&Setup, u64),
    interrupted: &(dyn Fn() -> bool + Sync),
    mut each: impl FnMut(&Server) -> Result<()>,
) -> Result<()> {
    let plain =
        setup.with("sync", "serial").with("simulate", "off").with("audit", false).with("explain", false);
    let mut simulation = Simulation::of_server(runner.start(&plain, interrupted)?);
    let (count, first) = (count.min(setup.frames), simulation.frame().saturating_add(setup.warmup));
    for index in 0..count {
        let middle = first.saturating_add(setup.frames * (2 * index + 1) / (2 * count));
        simulation.play(middle.saturating_sub(simulation.frame()), interrupted, &mut |_| ())?;
        if interrupted() {
            break;
        }
        each(simulation.server())?;
    }
    Ok(())
}
