//! The public face of the game: configure a world, step it, and read its report.

#![warn(missing_docs)]

mod report;
mod tally;

pub use report::{
    ActionTimes, AuditReport, Percentiles, Report, SharingReport, SizeCount, TaskReport, TransactionSizes,
};

use crate::engine::config::Options;
use crate::engine::probe::FrameStats;
use crate::engine::server;
use crate::engine::server::{Plan, Server};
use crate::error::Result;
use crate::services::{formats, script};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tally::Tally;

/// Frames are run in slices, so that their figures never pile up and a caller can show progress.
const SLICE: Duration = Duration::from_millis(50);

/// A world and the worker threads that run it.
///
/// ```
/// use synquake::{Options, Simulation};
///
/// let mut options = Options::default();
/// options.sync = "locks".into();
/// options.threads = 2;
/// options.players = Some(200);
/// options.audit = true;
///
/// let mut simulation = Simulation::new(options)?;
/// simulation.run(9)?;
/// simulation.step()?;
///
/// let report = simulation.report();
/// assert_eq!(report.actions, 200 * 10);
/// assert!(report.audit.is_some_and(|audit| audit.ok));
/// println!("{} lock waits, p99 {:.2} ms", report.lock_waits, report.frame_ms.p99);
/// # Ok::<(), synquake::Error>(())
/// ```
pub struct Simulation {
    server: Server,
    tally: Tally,
}

impl Simulation {
    /// Loads the map and places the players and apples. No frame runs yet.
    ///
    /// # Errors
    /// An option is out of range or names nothing, a file is unusable, or the players do not fit.
    pub fn new(options: Options) -> Result<Self> {
        start_server(options, |_| ()).map(Self::of_server)
    }

    pub(crate) fn of_server(server: Server) -> Self {
        Self { server, tally: Tally::default() }
    }

    /// Waits until the world is on the disk, if it is being saved.
    pub(crate) fn stop_saving(&mut self) -> Result<()> {
        self.server.stop_saving()
    }

    /// Runs one frame.
    ///
    /// # Errors
    /// A worker failed. A failed audit is no error: it is in the [`Report`].
    pub fn step(&mut self) -> Result<()> {
        self.run(1)
    }

    /// Runs `frames` more frames. This is faster than as many steps, since the workers stay awake.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn run(&mut self, frames: u64) -> Result<()> {
        self.play(frames, &|| false, &mut |_| ())
    }

    /// Runs up to `frames` more frames, and says now and then which one it has `reached`.
    pub(crate) fn play(
        &mut self,
        frames: u64,
        interrupted: &(dyn Fn() -> bool + Sync),
        reached: &mut dyn FnMut(u64),
    ) -> Result<()> {
        let end = self.frame().saturating_add(frames);
        while self.frame() < end && !interrupted() {
            self.run_slice(end - self.frame(), false, interrupted)?;
            reached(self.frame());
        }
        Ok(())
    }

    /// How many frames the world has run.
    pub fn frame(&self) -> u64 {
        self.server.frame()
    }

    /// The figures of all frames so far. They take the same memory however many there were.
    pub fn report(&self) -> Report {
        Report::new(&self.server, &self.tally)
    }

    /// Runs from 1 to `frames` frames, for about [`SLICE`].
    pub(crate) fn run_slice(
        &mut self,
        frames: u64,
        record_last: bool,
        interrupted: &(dyn Fn() -> bool + Sync),
    ) -> Result<Vec<FrameStats>> {
        let start = Instant::now();
        let frames =
            self.server.run(Plan { frames, deadline: Some(start + SLICE), record_last }, interrupted)?;
        self.tally.add(&frames, start.elapsed());
        Ok(frames)
    }

    pub(crate) fn into_server(self) -> Server {
        self.server
    }

    pub(crate) fn server(&self) -> &Server {
        &self.server
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Simulation");
        fields.field("options", self.server.options()).field("frame", &self.frame()).finish_non_exhaustive()
    }
}

/// `tell` hears how the map was read.
pub(crate) fn start_server(mut options: Options, tell: impl FnOnce(&[String])) -> Result<Server> {
    script::attach(&mut options)?;
    server::check_options(&options)?;
    let formats::Loaded { map, notes, .. } = formats::load_map(&options)?;
    tell(&notes);
    Server::new(options, Arc::new(map))
}
