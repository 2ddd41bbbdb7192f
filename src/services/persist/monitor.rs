//! What the three threads that save a world know of each other.

use crate::engine::config::CheckpointAlgorithm;
use crate::engine::probe::{SaveSpan, SaveStatus, SaveTally, SaveWork};
use crate::limits;
use crate::runtime::primitives::lock;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// The most that a crash may cost. A disk that lets a step wait longer is reported.
const PROMISE: Duration = Duration::from_secs(1);

/// A step, and the frame that the world was at after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub step: u64,
    pub frame: u64,
}

/// Its lock is never held across an operation on the disk.
pub struct Monitor(Mutex<Progress>);

pub struct Progress {
    origin: Instant,
    /// The newest on the disk.
    pub checkpoint: Option<Mark>,
    /// The newest step that the log has synced.
    pub synced: Mark,
    /// The newest step that the log lacks. It leads to the present only from a checkpoint at least this new.
    pub gap: u64,
    /// The newest step that recovery would reach.
    safe: Mark,
    /// Steps that are not safe yet, each with its time: the oldest, and then one now and again.
    at_risk: VecDeque<(u64, Instant)>,
    pub checkpoint_failure: Option<String>,
    pub log_failure: Option<String>,
    pub log_bytes: u64,
    pub logged_frames: u64,
    tallies: Vec<(CheckpointAlgorithm, SaveTally)>,
    spans: VecDeque<SaveSpan>,
    /// Counts the spans, each of which is news.
    pub revision: u64,
}

impl Monitor {
    pub fn new() -> Self {
        Self(Mutex::new(Progress {
            origin: Instant::now(),
            checkpoint: None,
            synced: Mark::default(),
            gap: 0,
            safe: Mark::default(),
            at_risk: VecDeque::new(),
            checkpoint_failure: None,
            log_failure: None,
            log_bytes: 0,
            logged_frames: 0,
            tallies: Vec::new(),
            spans: VecDeque::new(),
            revision: 0,
        }))
    }

    pub fn lock(&self) -> MutexGuard<'_, Progress> {
        lock(&self.0)
    }
}

impl Progress {
    pub fn tally(&mut self, algorithm: CheckpointAlgorithm) -> &mut SaveTally {
        let place = self.tallies.iter().position(|(one, _)| *one == algorithm).unwrap_or_else(|| {
            self.tallies.push((algorithm, SaveTally::default()));
            self.tallies.len() - 1
        });
        &mut self.tallies[place].1
    }

    pub fn note_step(&mut self, step: u64, now: Instant) {
        let is_due = self.at_risk.back().is_none_or(|&(_, last)| now > last + PROMISE / 10);
        if is_due && self.at_risk.len() < limits::SAVE_SPANS {
            self.at_risk.push_back((step, now));
        }
    }

    /// Notes work that has just ended, once the marks that it moved are set. `None` bytes is a failure.
    pub fn note_work(&mut self, work: SaveWork, start: Instant, frame: u64, bytes: Option<usize>) {
        let time_ns =
            start.duration_since(self.origin).as_nanos() as u64..self.origin.elapsed().as_nanos() as u64;
        if self.spans.len() == limits::SAVE_SPANS {
            self.spans.pop_front();
        }
        self.spans.push_back(SaveSpan {
            work,
            time_ns,
            frame,
            bytes: bytes.unwrap_or(0) as u64,
            has_failed: bytes.is_none(),
        });
        self.revision += 1;
        let reached = [Some(self.synced).filter(|_| !self.has_gap()), self.checkpoint];
        self.safe = reached
            .into_iter()
            .flatten()
            .fold(self.safe, |safe, mark| if mark.step >= safe.step { mark } else { safe });
        self.at_risk.retain(|&(step, _)| step > self.safe.step);
    }

    pub fn has_gap(&self) -> bool {
        self.checkpoint.is_none_or(|checkpoint| checkpoint.step < self.gap)
    }

    pub fn problem(&self) -> Option<String> {
        let is_slow = self.at_risk.front().is_some_and(|(_, since)| since.elapsed() > PROMISE);
        let slow = || "the disk is slow, so a crash now would lose more than a second".to_owned();
        self.checkpoint_failure.clone().or_else(|| self.log_failure.clone()).or_else(|| is_slow.then(slow))
    }

    pub fn status(&self) -> SaveStatus {
        SaveStatus {
            safe_frame: self.safe.frame,
            checkpoint_frame: self.checkpoint.unwrap_or_default().frame,
            problem: self.problem(),
            log_bytes: self.log_bytes,
            logged_frames: self.logged_frames,
            tallies: self.tallies.clone(),
            spans: self.spans.iter().cloned().collect(),
            ..SaveStatus::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries `SAVE_SPANS`.
    #[test]
    fn only_the_newest_spans_are_kept() {
        let (monitor, most) = (Monitor::new(), limits::SAVE_SPANS as u64);
        (0..=most)
            .for_each(|frame| monitor.lock().note_work(SaveWork::Pause, Instant::now(), frame, Some(0)));
        assert!(monitor.lock().status().spans.iter().map(|span| span.frame).eq(1..=most));
    }
}
