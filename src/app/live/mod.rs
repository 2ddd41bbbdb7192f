//! A server on threads of its own, steered by commands. Neither it nor the window waits for the other.

mod contest;
mod driver;
mod history;
mod messages;
mod race;
mod rotation;
#[cfg(test)]
mod tests;
mod turns;

pub use contest::Contest;
pub use history::History;
pub use messages::*;
pub use race::Race;
pub use turns::DrawingTurn;

use crate::engine::server::{Moment, Server};
use crate::error::Error;
use crate::limits;
use crate::runtime::primitives::lock;
use crossbeam::channel::{self, Sender};
use driver::Driver;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use turns::Turns;

/// The window's end. Dropping it stops the server, without waiting for its frame to end.
pub struct Live {
    commands: Sender<Command>,
    commands_sent: AtomicU64,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// Held only to put or take, never while working.
    outbox: Mutex<Outbox>,
    /// The window has taken the last view, so another is worth recording.
    wants_view: AtomicBool,
    is_closed: AtomicBool,
    turns: Turns,
}

#[derive(Default)]
struct Outbox {
    view: Option<View>,
    events: VecDeque<Event>,
    /// The frames in `events`, and those that did not fit.
    frames: usize,
    frames_dropped: u64,
}

impl Shared {
    fn report(&self, event: Event) {
        let mut outbox = lock(&self.outbox);
        match &event {
            Event::Frames(stats) if outbox.frames >= limits::LIVE_STATS_FRAMES => {
                return outbox.frames_dropped += stats.len() as u64;
            }
            Event::Frames(stats) => outbox.frames += stats.len(),
            _ => {}
        }
        outbox.events.push_back(event);
    }
}

impl Live {
    /// It runs flat out until told a speed. The first view is there at once.
    pub fn start(server: Server, paused: bool) -> Self {
        let ((commands, inbox), shared) = (channel::unbounded(), Arc::<Shared>::default());
        let mut driver = Driver::new(server, paused, inbox, shared.clone());
        driver.publish();
        if let Err(cause) = std::thread::Builder::new().name("server".into()).spawn(move || driver.run()) {
            shared
                .report(Event::Crashed(Error::failed(format!("cannot start the server's thread: {cause}"))));
        }
        Self { commands, commands_sent: AtomicU64::new(0), shared }
    }

    /// Gives the command's number, counted from 1.
    pub fn send(&self, command: Command) -> u64 {
        // The server's end is gone only if its thread has died, which has been reported.
        drop(self.commands.send(command));
        self.commands_sent.fetch_add(1, Ordering::SeqCst) + 1
    }

    pub fn commands_sent(&self) -> u64 {
        self.commands_sent.load(Ordering::SeqCst)
    }

    /// The newest view, if it is new. Asking is what makes the server record another.
    pub fn view(&self) -> Option<View> {
        let mut outbox = lock(&self.shared.outbox);
        self.shared.wants_view.store(true, Ordering::SeqCst);
        outbox.view.take()
    }

    pub fn events(&self) -> impl Iterator<Item = Event> + use<> {
        let mut outbox = lock(&self.shared.outbox);
        let dropped = std::mem::take(&mut outbox.frames_dropped);
        outbox.frames = 0;
        std::mem::take(&mut outbox.events)
            .into_iter()
            .chain((dropped > 0).then_some(Event::FramesDropped(dropped)))
    }

    /// Hold this while drawing, and a race's next turn waits. `None` if a turn outlasts `patience`.
    pub fn drawing_turn(&self, patience: Duration) -> Option<DrawingTurn> {
        DrawingTurn::take(&self.shared, patience)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
    }
}
