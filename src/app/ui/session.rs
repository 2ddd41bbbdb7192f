//! The running server, as the window sees it.
//!
//! A control must move when it is clicked, however slow the server is. So the window keeps its own
//! copy of the options, the map and the pause, and takes the server's only once it has caught up.

use super::FrameSink;
use super::figures::Rate;
use super::notices::Notices;
use super::timeline::Timeline;
use crate::app::live::{Command, Event, Live, Speed, View};
use crate::engine::config::Options;
use crate::engine::probe::{FrameStats, Snapshot};
use crate::engine::server::{Change, Server, Switch};
use crate::engine::sync::{StrategyInfo, named, strategies};
use crate::engine::world::Map;
use crate::error::Error;
use crate::services::picture::Heat;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Slow enough for the eye to follow a crowd as it forms.
pub const FIRST_SPEED: Speed = Speed::FramesPerSecond(20.0);

pub struct Session {
    live: Live,
    view: View,
    options: Options,
    /// Since the world began.
    was_arranged: bool,
    map: Arc<Map>,
    paused: bool,
    speed: Speed,
    timeline: Timeline,
    /// The options of a new world whose first frame is still to come.
    opening: Option<Options>,
    heat: Heat,
    rate: Rate,
    crash: Option<Error>,
    last_with_conflicts: Option<Arc<Snapshot>>,
    /// Since when the server has owed an answer and given none.
    asked_at: Instant,
    on_frames: FrameSink,
    worlds_opened: u64,
    /// The numbers of refused commands, until the studio takes them.
    refused: Vec<u64>,
}

impl Session {
    /// Sets the server running, until the frame `stop_at` if one is given.
    pub fn start(server: Server, stop_at: Option<u64>, on_frames: FrameSink) -> Self {
        let snapshot = Arc::new(server.snapshot());
        let mut session = Self {
            live: Live::start(server, true),
            options: snapshot.options.clone(),
            timeline: Timeline::new(snapshot.options.clone()),
            opening: None,
            map: snapshot.map.clone(),
            view: View {
                snapshot,
                commands_done: 0,
                paused: true,
                rewound: None,
                history: None,
                race: None,
                saving: None,
            },
            paused: true,
            speed: FIRST_SPEED,
            heat: Heat::default(),
            rate: Rate::since(Instant::now()),
            crash: None,
            last_with_conflicts: None,
            was_arranged: false,
            asked_at: Instant::now(),
            on_frames,
            worlds_opened: 0,
            refused: Vec::new(),
        };
        session.send(Command::Speed(FIRST_SPEED));
        session.send(Command::KeepHistory(true));
        if let Some(frame) = stop_at {
            session.send(Command::StopAt(frame));
        }
        session.send(Command::Pause(false));
        session
    }

    /// Sends a command, and gives its number.
    pub fn send(&mut self, command: Command) -> u64 {
        if self.caught_up() {
            self.asked_at = Instant::now();
        }
        if matches!(command, Command::Pause(_) | Command::Speed(_)) {
            self.rate = Rate::since(Instant::now());
        }
        // A script that was stopped has left the world whole, so it can go on.
        let is_another_script =
            matches!(&command, Command::Change(Change::Switch(switch)) if switch.role().is_some());
        if is_another_script || matches!(command, Command::Pause(false) | Command::Step) {
            self.crash.take_if(|error| matches!(error, Error::Script { .. }));
        }
        match &command {
            Command::Change(Change::Switch(switch)) => switch.apply_to(&mut self.options),
            Command::Change(Change::SetMap(map)) => self.map = map.clone(),
            Command::Change(Change::Open(options, map)) => {
                (self.options, self.map, self.crash) = ((**options).clone(), map.clone(), None);
                (self.opening, self.was_arranged) = (Some(self.options.clone()), false);
                (self.worlds_opened, self.last_with_conflicts) = (self.worlds_opened + 1, None);
            }
            Command::Change(Change::Restart) => (self.crash, self.was_arranged) = (None, false),
            Command::Change(Change::AddPlayers(_) | Change::RemovePlayers(_)) => self.was_arranged = true,
            Command::Pause(paused) => self.paused = *paused,
            Command::Step | Command::Rewind(_) => self.paused = true,
            Command::Speed(speed) => self.speed = *speed,
            _ => {}
        }
        self.live.send(command)
    }

    pub fn change(&mut self, change: Change) -> u64 {
        self.send(Command::Change(change))
    }

    pub fn switch(&mut self, switch: Switch) {
        self.change(Change::Switch(switch));
    }

    /// Takes the server's events and its newest view, and says whether there is something new to show.
    pub fn poll(&mut self, notices: &mut Notices) -> bool {
        // The view first: every frame that it has seen is then among the events.
        let view = self.live.view();
        let mut news = view.is_some();
        for event in self.live.events().collect::<Vec<_>>() {
            news |= matches!(event, Event::Refused { .. } | Event::Crashed(_));
            match event {
                Event::Frames(frames) => self.add_frames(frames),
                Event::FramesDropped(count) => self.timeline.count_lost(count),
                Event::Switched { frame, switch } => {
                    self.timeline.mark(frame, &switch);
                    self.heat = Heat::default();
                }
                Event::Refused { command, error } => {
                    self.refused.push(command);
                    notices.fail(&error);
                }
                Event::Crashed(error) => self.crash = Some(error),
            }
        }
        if let Some(view) = view {
            self.take(view);
        }
        news
    }

    fn add_frames(&mut self, frames: Vec<FrameStats>) {
        if let Some(options) = self.opening.take_if(|_| frames.iter().any(|stats| stats.frame == 1)) {
            self.timeline.set_options(options);
        }
        self.rate.count(frames.len(), Instant::now());
        (self.on_frames)(self.timeline.options(), &frames);
        frames.into_iter().for_each(|frame| self.timeline.push(frame));
    }

    fn take(&mut self, view: View) {
        if view.snapshot.frame < self.view.snapshot.frame {
            (self.heat, self.last_with_conflicts) = Default::default();
        }
        if view.snapshot.detail.as_ref().is_some_and(|detail| !detail.conflicts.is_empty()) {
            self.last_with_conflicts = Some(view.snapshot.clone());
        }
        if view.snapshot.frame != self.view.snapshot.frame {
            self.heat.add(&view.snapshot);
            self.timeline.keep_detail(&view.snapshot);
        }

        if view.commands_done > self.view.commands_done {
            self.asked_at = Instant::now();
        }
        self.view = view;
        if self.caught_up() {
            self.options = self.view.snapshot.options.clone();
            self.map = self.view.snapshot.map.clone();
            self.paused = self.view.paused;
            self.opening = None;
            // A restart while paused brings no frame that would tell the timeline so.
            if self.paused && self.view.rewound.is_none() {
                self.timeline.forget_after(self.view.snapshot.frame);
            }
            self.timeline.set_options(self.options.clone());
        }
    }

    /// Whether the newest view shows the effect of every command.
    pub fn caught_up(&self) -> bool {
        self.view.commands_done >= self.live.commands_sent()
    }

    /// How long the server has kept a command waiting, if one is.
    pub fn kept_waiting(&self) -> Option<Duration> {
        (!self.caught_up()).then(|| self.asked_at.elapsed())
    }

    pub fn commands_sent(&self) -> u64 {
        self.live.commands_sent()
    }

    pub fn live(&self) -> &Live {
        &self.live
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Whether someone chose where players stand: the user by hand, or a lesson's author.
    pub fn has_placed_players(&self) -> bool {
        self.was_arranged || !self.options.placed.is_empty()
    }

    pub fn last_with_conflicts(&self) -> Option<&Arc<Snapshot>> {
        self.last_with_conflicts.as_ref()
    }

    /// The options as the user last set them.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The map as the user last edited it. This is the one that is drawn.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// Draws a map that the server is yet to be sent.
    pub fn show_map(&mut self, map: Arc<Map>) {
        self.map = map;
    }

    /// An errand has put another world in the server, and the newest view shows it.
    pub fn note_another_world(&mut self) {
        (self.options, self.map) = (self.view.snapshot.options.clone(), self.view.snapshot.map.clone());
        self.last_with_conflicts = None;
        (self.timeline, self.heat, self.crash) = (Timeline::new(self.options.clone()), Heat::default(), None);
        self.worlds_opened += 1;
    }

    pub fn worlds_opened(&self) -> u64 {
        self.worlds_opened
    }

    pub fn take_refused(&mut self) -> Vec<u64> {
        std::mem::take(&mut self.refused)
    }

    pub fn strategy(&self) -> &'static StrategyInfo {
        named(&self.options.sync).unwrap_or(&strategies()[0])
    }

    pub fn paused(&self) -> bool {
        self.paused
    }

    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// The frames a second that really pass, once that is known.
    pub fn rate(&self) -> Option<f64> {
        self.rate.per_second
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub fn heat(&self) -> &Heat {
        &self.heat
    }

    /// Why the server has stopped, if it has.
    pub fn crash(&self) -> Option<&Error> {
        self.crash.as_ref()
    }
}
