//! When to draw. Every picture takes time from the workers, so none is drawn without a reason.

use super::x11::EventQueue;
use crate::runtime::primitives::lock;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The least time from one picture to the next while the user is doing something.
const WITH_INPUT: Duration = Duration::from_millis(16);
/// The same while only the world moves.
const WITHOUT_INPUT: Duration = Duration::from_millis(30);
/// The most, so that timers are served.
const ASLEEP: Duration = Duration::from_secs(5);
/// The most where input cannot be seen without drawing.
const BLIND: Duration = Duration::from_millis(80);
const NAP: Duration = Duration::from_millis(8);

pub struct Pace {
    events: Option<EventQueue>,
    /// When egui, or any thread through it, next wants a picture.
    wanted: Arc<Mutex<Option<Instant>>>,
    last_began: Instant,
    /// Events were waiting when the last picture began, so it could not show their effect.
    owes_picture: bool,
}

impl Pace {
    pub fn new(ctx: &egui::Context) -> Self {
        let wanted = Arc::new(Mutex::new(Some(Instant::now())));
        let shared = wanted.clone();
        ctx.set_request_repaint_callback(move |request| {
            let mut wanted = lock(&shared);
            *wanted = [*wanted, Instant::now().checked_add(request.delay)].into_iter().flatten().min();
        });
        Self { events: EventQueue::of_this_window(), wanted, last_began: Instant::now(), owes_picture: false }
    }

    /// Sleeps until a picture is due. `has_news` is asked until it says yes, and not again after that.
    pub fn wait(&mut self, stirred: bool, mut has_news: impl FnMut() -> bool) {
        let wanted = || lock(&self.wanted);
        // Software rendering is slow, and leaves the workers at least half of the time.
        let rested = WITHOUT_INPUT.max(2 * self.last_began.elapsed());
        let longest = if self.events.is_some() { ASLEEP } else { BLIND };
        let has_events = || self.events.as_ref().is_some_and(EventQueue::has_events);
        let mut news = false;
        loop {
            news = news || has_news();
            let input = stirred || self.owes_picture || has_events();
            let asked = wanted().is_some_and(|at| at <= Instant::now());
            let gap = match (input || asked, news) {
                (true, _) => WITH_INPUT,
                (false, true) => rested.min(longest),
                (false, false) => longest,
            };
            match gap.checked_sub(self.last_began.elapsed()) {
                Some(left) => std::thread::sleep(left.min(NAP)),
                None => break,
            }
        }
        *wanted() = None;
        self.owes_picture = has_events();
        self.last_began = Instant::now();
    }
}
