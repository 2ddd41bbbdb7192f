//! How far a long run has come: a bar on a terminal, and a line now and then in a log.

use super::terminal;
use crate::services::picture::words;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::time::{Duration, Instant};

/// A run shorter than this shows nothing.
const QUIET: Duration = Duration::from_millis(1500);
const BETWEEN_LINES: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    total: u64,
    first: u64,
    started: Instant,
    due: Duration,
}

impl Progress {
    pub fn new(total: u64) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {msg}").expect("the template is a constant");
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr_with_hz(5))
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, total, first: 0, started: Instant::now(), due: QUIET }
    }

    /// For a world that was resumed.
    pub fn starting_at(self, first: u64) -> Self {
        Self { first, ..self }
    }

    pub fn reached(&mut self, frame: u64) {
        let total = self.total;
        self.show(frame, || format!("frame {} of {}", words::count(frame), words::count(total)));
    }

    /// `place` says in words how far that is.
    pub fn show(&mut self, frame: u64, place: impl FnOnce() -> String) {
        let elapsed = self.started.elapsed();
        if elapsed < self.due {
            return;
        }
        let rate = frame.saturating_sub(self.first).max(1) as f64 / elapsed.as_secs_f64();
        let left =
            Duration::from_secs((self.total.saturating_sub(frame) as f64 / rate).clamp(1.0, 1e12) as u64);
        let message = format!("{}, about {} left", place(), HumanDuration(left));
        if self.bar.is_hidden() {
            terminal::say(&message);
            self.due = elapsed + BETWEEN_LINES;
        } else {
            self.bar.set_position(frame);
            self.bar.set_message(message);
        }
    }
}
