//! What the window and the running server say to each other.

use crate::engine::probe::{FrameStats, SaveStatus, Snapshot};
use crate::engine::server::{Change, HistoryView, Moment, Server, Switch};
use crate::error::{Error, Result};
use crate::runtime::primitives::lock;
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// While a past frame is shown, the world goes on from that frame and the later ones are dropped.
    /// In a race, the rival starts again from the changed world, and shares its work as before.
    Change(Change),
    Pause(bool),
    /// Pauses, and runs one frame; in the past, shows the next one.
    Step,
    Speed(Speed),
    /// Pauses for good once the frame counter reaches this.
    StopAt(u64),
    /// Whether past frames are kept for rewinding. Off at first: it draws a ticket for every action.
    KeepHistory(bool),
    /// Pauses, and shows a past frame. Running again goes on from there.
    Rewind(Moment),
    /// Starts a rival from a copy of the world, or changes the one that is racing. No history is kept meanwhile.
    Race(Vec<Switch>),
    EndRace,
    Errand(Errand),
}

type Work = Box<dyn FnOnce(&mut Server) -> Result<()> + Send>;

/// Work that needs the server itself, such as saving it. It is done once, between two frames.
#[derive(Clone)]
pub struct Errand {
    work: Arc<Mutex<Option<Work>>>,
    /// It may put another world in the server, which ends a race and a look at the past.
    pub(super) replaces_world: bool,
}

impl Errand {
    pub fn new(work: impl FnOnce(&mut Server) -> Result<()> + Send + 'static) -> Self {
        Self { work: Arc::new(Mutex::new(Some(Box::new(work)))), replaces_world: false }
    }

    pub fn replacing_world(self) -> Self {
        Self { replaces_world: true, ..self }
    }

    pub(super) fn run(&self, server: &mut Server) -> Result<()> {
        let work = lock(&self.work).take();
        work.map_or(Ok(()), |work| work(server))
    }
}

impl PartialEq for Errand {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.work, &other.work)
    }
}

impl std::fmt::Debug for Errand {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Errand")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    FramesPerSecond(f64),
    FlatOut,
}

/// The newest state of things. A later view replaces it, so the window may miss some.
#[derive(Clone)]
pub struct View {
    pub snapshot: Arc<Snapshot>,
    /// How many commands the server had dealt with. Compare with [`super::Live::commands_sent`].
    pub commands_done: u64,
    pub paused: bool,
    /// Set while the snapshot is of the past.
    pub rewound: Option<Moment>,
    pub history: Option<HistoryView>,
    pub race: Option<RaceView>,
    /// Present while the world is being saved.
    pub saving: Option<Arc<SaveStatus>>,
}

#[derive(Clone)]
pub struct RaceView {
    pub rival: Arc<Snapshot>,
    /// For each recent pair of turns, our request stage's time per action over the rival's.
    pub ratios: Vec<f64>,
    /// The two sides differ in their scheduler, so the ratios are of whole frames instead.
    pub times_whole_frames: bool,
}

/// Something that happened once. Events arrive in order.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Frames that have run. A frame number that is not new follows a rewind or restart.
    Frames(Vec<FrameStats>),
    /// So many frames' figures were lost because the window did not collect them.
    FramesDropped(u64),
    /// A switch took effect after this frame.
    Switched { frame: u64, switch: Switch },
    /// The command with this number, counted from 1, changed nothing.
    Refused { command: u64, error: Error },
    /// The server has stopped, and only a restart or a new world will move it again.
    Crashed(Error),
}
