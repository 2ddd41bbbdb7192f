//! The server's own thread: it obeys commands, paces the frames, and publishes views.

use super::race::Race;
use super::{Command, Event, Moment, Shared, Speed, View};
use crate::engine::probe::Snapshot;
use crate::engine::server::{Change, Plan, Server};
use crate::error::{Error, Result};
use crate::runtime::primitives::lock;
use crossbeam::channel::{Receiver, RecvTimeoutError};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

/// Flat out, figures are handed over at least this often.
const SLICE: Duration = Duration::from_millis(50);
/// At this pace or slower, every frame will be seen.
const SEEN_PACE: Duration = Duration::from_millis(16);
/// While no frame runs, whoever keeps the world or lets people in gets a turn this often.
const SAVE_SINK_PACE: Duration = Duration::from_millis(100);
const SLOWEST_PACE: Duration = Duration::from_secs(3600);

pub struct Driver {
    server: Server,
    inbox: Receiver<Command>,
    shared: Arc<Shared>,
    commands_done: u64,
    is_paused: bool,
    /// The time between frames, or `None` when flat out.
    pace: Option<Duration>,
    /// When the latest frame was due.
    last_due: Instant,
    /// No frame is shown before this, unless a command asks for it.
    next_view: Instant,
    stop_at: u64,
    keeps_history: bool,
    /// The server is ahead of the last view.
    is_unpublished: bool,
    /// The latest frame ran unrecorded, so a pause there would show no overlays.
    is_unrecorded: bool,
    rewound: Option<(Moment, Arc<Snapshot>)>,
    race: Option<Race>,
}

impl Driver {
    pub(super) fn new(
        server: Server,
        is_paused: bool,
        inbox: Receiver<Command>,
        shared: Arc<Shared>,
    ) -> Self {
        Self {
            server,
            inbox,
            shared,
            commands_done: 0,
            is_paused,
            pace: None,
            last_due: Instant::now(),
            next_view: Instant::now(),
            stop_at: u64::MAX,
            keeps_history: false,
            is_unpublished: false,
            is_unrecorded: false,
            rewound: None,
            race: None,
        }
    }

    pub fn run(mut self) {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.serve())).is_err() {
            self.shared.report(Event::Crashed(Error::failed(
                "the server's thread has failed; save the map and start the program again",
            )));
        }
    }

    fn serve(&mut self) {
        while !self.shared.is_closed.load(Ordering::SeqCst) {
            let next_due = self.last_due + self.pace.unwrap_or_default();
            let save_sink_due = (self.server.save_sink().is_some() || self.server.has_gateway())
                .then(|| Instant::now() + SAVE_SINK_PACE);
            let received = match self.is_running().then_some(next_due).into_iter().chain(save_sink_due).min()
            {
                Some(due) => self.inbox.recv_deadline(due),
                None => self.inbox.recv().map_err(RecvTimeoutError::from),
            };
            match received {
                Ok(command) => self.obey_all(command),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            // Also after commands, so that a stream of them cannot keep the frames from running.
            let (now, next_due) = (Instant::now(), self.last_due + self.pace.unwrap_or_default());
            if self.is_running() && now >= next_due {
                // A late frame is made up for by the next one alone, never by a burst.
                self.last_due = next_due.max(now.checked_sub(self.pace.unwrap_or_default()).unwrap_or(now));
                self.advance(self.pace.is_some_and(|pace| pace >= SEEN_PACE));
            } else {
                self.is_unpublished |= self.server.tend_save_sink();
                self.is_unpublished |= !self.is_running() && self.admit_while_paused();
            }
            if self.is_unpublished {
                self.publish();
                // In a large world, showing a frame costs several frames' time. The world then gets as long to itself.
                let cost = now.elapsed();
                self.next_view = now
                    + if self.race.is_none() && cost > self.pace.unwrap_or_default().max(SEEN_PACE) {
                        2 * cost
                    } else {
                        Duration::ZERO
                    };
            }
        }
    }

    fn is_running(&self) -> bool {
        !self.is_paused && self.server.frame() < self.stop_at
    }

    /// Says whether anyone came or went.
    fn admit_while_paused(&mut self) -> bool {
        let presence =
            |server: &Server| Vec::from_iter(server.game().persons().iter().map(|it| (it.key, it.is_away)));
        let before = presence(&self.server);
        self.server.admit(false);
        before != presence(&self.server)
    }

    fn obey_all(&mut self, first: Command) {
        let waiting: Vec<Command> = self.inbox.try_iter().take(self.inbox.len()).collect();
        for command in std::iter::once(first).chain(waiting) {
            self.commands_done += 1;
            if let Err(error) = self.obey(command) {
                self.shared.report(Event::Refused { command: self.commands_done, error });
            }
        }
        self.is_unpublished = true;
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Change(change) => self.change(change)?,
            Command::Pause(true) => self.pause(),
            Command::Pause(false) => {
                self.go_on_from_the_past()?;
                self.is_paused = false;
            }
            Command::Step => self.step()?,
            Command::Speed(Speed::FlatOut) => self.pace = None,
            Command::Speed(Speed::FramesPerSecond(rate)) => {
                self.pace =
                    Some(Duration::try_from_secs_f64(rate.recip()).unwrap_or(SLOWEST_PACE).min(SLOWEST_PACE))
            }
            Command::StopAt(frame) => self.stop_at = frame,
            Command::KeepHistory(on) => {
                self.rewound.take_if(|_| !on);
                self.keeps_history = on;
            }
            Command::Rewind(moment) => {
                self.rewound = Some((moment, Arc::new(self.server.look_back(moment)?)));
                self.is_paused = true;
            }
            Command::Race(switches) => {
                self.try_in_the_past(|past| Race::start(past, None, switches.clone()).map(drop))?;
                self.go_on_from_the_past()?;
                self.race = Some(Race::start(&self.server, self.race.as_ref(), switches)?);
            }
            Command::EndRace => self.race = None,
            Command::Errand(errand) => {
                errand.run(&mut self.server)?;
                if errand.replaces_world {
                    (self.rewound, self.race, self.is_unrecorded) = (None, None, false);
                }
            }
        }
        // Tickets would slow one side of a race.
        if self.keeps_history && self.race.is_none() {
            self.server.keep_history(super::History::default());
        } else {
            self.server.stop_history();
        }
        Ok(())
    }

    fn change(&mut self, change: Change) -> Result<()> {
        self.try_in_the_past(|past| past.apply(change.clone()))?;
        self.go_on_from_the_past()?;
        self.server.apply(change.clone())?;
        self.is_unrecorded = false;
        if let Change::Switch(switch) = change {
            self.shared.report(Event::Switched { frame: self.server.frame(), switch });
        }
        // A rival that cannot follow ends the race, but the change stands.
        self.race = self.race.take().and_then(|race| Race::start(&self.server, Some(&race), Vec::new()).ok());
        Ok(())
    }

    fn pause(&mut self) {
        if self.is_running() && self.is_unrecorded {
            self.run_one_frame();
        }
        self.is_paused = true;
    }

    fn step(&mut self) -> Result<()> {
        self.is_paused = true;
        match self.rewound.as_ref().map(|(moment, _)| Moment {
            frame: moment.frame + u64::from(moment.actions.is_none()),
            actions: None,
        }) {
            Some(next) if next.frame <= self.server.frame() => {
                self.rewound = Some((next, Arc::new(self.server.look_back(next)?)))
            }
            _ => {
                self.rewound = None;
                self.run_one_frame();
            }
        }
        Ok(())
    }

    /// Going on from the past drops the later frames, which is too high a price for a refusal.
    fn try_in_the_past(&self, command: impl FnOnce(&mut Server) -> Result<()>) -> Result<()> {
        match &self.rewound {
            Some((moment, _)) if moment.frame < self.server.frame() => {
                command(&mut self.server.fork_at(moment.frame)?)
            }
            _ => Ok(()),
        }
    }

    /// Looking at the latest frame is no reason to lose the changes that were made after it.
    fn go_on_from_the_past(&mut self) -> Result<()> {
        match self.rewound.take() {
            Some((moment, _)) if moment.frame < self.server.frame() => self.server.go_back(moment.frame),
            _ => Ok(()),
        }
    }

    /// Runs the frame that is due or, flat out, frames until the window wants a view or sends a command.
    fn advance(&mut self, will_be_seen: bool) {
        let frames_left = self.stop_at - self.server.frame();
        let is_wanted = will_be_seen || self.shared.wants_view.load(Ordering::SeqCst);
        let is_shown =
            is_wanted && Instant::now() >= self.next_view || self.is_unpublished || frames_left == 1;
        let frames = if self.pace.is_some() || is_shown && self.race.is_none() {
            1
        } else {
            frames_left - u64::from(!is_shown)
        };
        self.run_frames(frames, is_shown);
    }

    fn run_one_frame(&mut self) {
        if self.server.frame() < self.stop_at {
            self.run_frames(1, true);
        }
    }

    fn run_frames(&mut self, frames: u64, is_shown: bool) {
        let (shared, inbox, record_last) = (&self.shared, &self.inbox, is_shown);
        let next_view = self.next_view;
        let interrupted = || {
            !inbox.is_empty()
                || shared.wants_view.load(Ordering::SeqCst) && Instant::now() >= next_view
                || shared.is_closed.load(Ordering::SeqCst)
        };
        let result = match &mut self.race {
            Some(race) => {
                shared.turns.while_not_drawing(|| race.run_pair(&mut self.server, frames, record_last))
            }
            None => self
                .server
                .run(Plan { frames, deadline: Some(Instant::now() + SLICE), record_last }, &interrupted),
        };
        self.is_paused |= result.is_err();
        (self.is_unrecorded, self.is_unpublished) =
            (!record_last, self.is_unpublished || is_shown || result.is_err());
        shared.report(result.map_or_else(Event::Crashed, Event::Frames));
    }

    pub fn publish(&mut self) {
        let (rewound, past) = self.rewound.clone().unzip();
        let view = View {
            snapshot: past.unwrap_or_else(|| Arc::new(self.server.snapshot())),
            commands_done: self.commands_done,
            paused: !self.is_running(),
            rewound,
            history: self.server.history(),
            race: self.race.as_ref().map(Race::view),
            saving: self.server.save_sink().map(|save_sink| Arc::new(save_sink.status())),
        };
        self.is_unpublished = false;
        let mut outbox = lock(&self.shared.outbox);
        self.shared.wants_view.store(false, Ordering::SeqCst);
        let unseen = outbox.view.replace(view);
        // The old view is freed outside the lock.
        drop(outbox);
        drop(unseen);
    }
}
