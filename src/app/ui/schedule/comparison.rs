//! Keeps the timeline's contest in step with the settings. It is held on the server's thread, between two
//! frames, so that the world's own workers do not compete with it.

use crate::app::live::{Command, Contest, Errand};
use crate::app::ui::App;
use crate::engine::config::{Options, Scheduler};
use crate::error::Result;
use crossbeam::channel::{Receiver, TryRecvError, bounded};
use std::time::Duration;

const LENGTH: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Comparison {
    /// The settings and the number of the world for which the last contest was asked.
    asked_for: Option<(Options, u64)>,
    awaited: Option<Receiver<Result<Contest>>>,
    outcome: Option<Result<Contest>>,
}

impl Comparison {
    pub fn contest(&self) -> Option<&Contest> {
        self.outcome.as_ref()?.as_ref().ok()
    }

    pub fn outdate(&mut self) {
        self.asked_for = None;
    }

    /// Why there is no contest to show.
    pub fn excuse(&self) -> String {
        match &self.outcome {
            Some(Err(error)) => format!("The schedulers could not be compared: {error}"),
            _ => "Measuring each scheduler on a copy of this world…".into(),
        }
    }
}

/// Every scheduler takes part, so it does not matter which one is running.
fn subject(app: &App) -> (Options, u64) {
    (Options { scheduler: Scheduler::Barriers, ..app.session.options().clone() }, app.session.worlds_opened())
}

pub fn is_current(app: &App) -> bool {
    let comparison = &app.schedule.comparison;
    comparison.awaited.is_none() && comparison.asked_for == Some(subject(app))
}

pub fn refresh(app: &mut App) {
    let comparison = &mut app.schedule.comparison;
    match comparison.awaited.as_ref().map(Receiver::try_recv) {
        Some(Err(TryRecvError::Empty)) => return,
        Some(Ok(outcome)) => (comparison.outcome, comparison.awaited) = (Some(outcome), None),
        Some(Err(TryRecvError::Disconnected)) | None => comparison.awaited = None,
    }
    if is_current(app) || !app.session.caught_up() {
        return;
    }
    let (sender, receiver) = bounded(1);
    app.session.send(Command::Errand(Errand::new(move |server| {
        // The window may have closed.
        drop(sender.send(Contest::hold(server, LENGTH, &|| false)));
        Ok(())
    })));
    app.schedule.comparison.asked_for = Some(subject(app));
    app.schedule.comparison.awaited = Some(receiver);
}
