//! Teaching: the list of lessons, the open lesson beside the map, and the two-thread stepper.

mod author;
mod card;
mod diagram;
mod ring;
mod runs;
mod shelf;
mod stepping;
mod steps;
#[cfg(test)]
mod tests;
mod verdict;

pub use shelf::{lessons, show as show_tab};
pub use stepping::open_conflict;

use super::app::Input;
use super::keys::{Binding, Chord, KeyCode, key};
use super::{App, panels, studio};
use crate::app::learn::lesson::Lesson;
use crate::app::learn::stepper::{PRESETS, Reenactment};
use crate::app::live::{Command, Speed};
use crate::engine::server::Change;
use crate::error::Result;
use runs::Runs;
use std::path::Path;

pub const LEARN: &str = "Learn";

pub const KEYS: &[Binding] = &[
    key(Chord::Key(KeyCode::F1), "Lessons", |app| (app.side_tab, app.settings.side_panel) = (LEARN, true)),
    key(Chord::Shift(KeyCode::F1), "Step two threads", |app| stepping::open(app, &PRESETS[0])),
];

#[derive(Default)]
pub struct Learn {
    open: Option<Open>,
    stepping: Option<stepping::Stepping>,
    /// A conflict that the server is making ready for the stepper.
    awaited: Option<crossbeam::channel::Receiver<Reenactment>>,
    ring: Option<ring::RingLesson>,
    draft: author::Draft,
    /// The command line has said at which frame the world stops, and no lesson may change that.
    pub keeps_last_frame: bool,
}

/// The lesson whose text is in view.
struct Open {
    lesson: Lesson,
    runs: Runs,
    /// Which of the session's worlds it is about.
    world: u64,
}

/// Replaces the world with the lesson's, once the user has said what becomes of an unsaved map.
pub fn begin(app: &mut App, lesson: Lesson) {
    studio::once_map_may_go(app, |app| start_world(app, lesson));
}

fn start_world(app: &mut App, lesson: Lesson) {
    // Its words are about one world.
    app.session.send(Command::EndRace);
    app.session.change(Change::Open(lesson.options.clone().into(), lesson.map.clone()));
    app.select(None);
    app.canvas.camera.fit();
    app.settings.impose_overlays(lesson.overlays);
    present(app, lesson);
    app.session.send(Command::Pause(false));
}

pub fn begin_file(app: &mut App, path: &Path) -> Result<()> {
    Lesson::read(path).map(|lesson| begin(app, lesson))
}

/// Shows a lesson whose world is running already.
pub fn present(app: &mut App, mut lesson: Lesson) {
    close(app);
    app.side_tab = panels::RUN;
    lesson.stop_at.take_if(|_| app.learn.keeps_last_frame);
    let speed = lesson.speed.map(|rate| Speed::FramesPerSecond(rate.into()));
    app.session.send(Command::Speed(speed.unwrap_or(super::session::FIRST_SPEED)));
    if let Some(frame) = lesson.stop_at {
        app.session.send(Command::StopAt(frame));
    }
    app.learn.open = Some(Open { lesson, runs: Runs::default(), world: app.session.worlds_opened() });
}

/// Puts the text away. The world goes on.
pub fn close(app: &mut App) {
    if app.learn.open.take().is_some_and(|open| open.lesson.stop_at.is_some()) {
        app.session.send(Command::StopAt(u64::MAX));
    }
}

/// The open lesson's panel. It comes before the bars that lie only over the map.
pub fn panel(app: &mut App, ctx: &egui::Context) {
    if app.learn.open.as_ref().is_some_and(|open| open.world != app.session.worlds_opened()) {
        close(app);
    }
    card::show(app, ctx);
}

pub fn dialogs(app: &mut App, ctx: &egui::Context, input: &Input) {
    author::show(app, ctx);
    ring::show(app, ctx);
    stepping::show(app, ctx, &input.keys);
}
