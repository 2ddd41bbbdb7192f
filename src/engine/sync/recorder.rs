//! What a worker notes about each action in a recorded frame.
//!
//! Strategies are compiled twice, once for each [`Probe`], so a frame that nobody will see pays nothing.

use crate::engine::config::Work;
use crate::engine::probe::{ConflictKind, ConflictRecord, Contested, Verdict};
use crate::engine::world::charge;
use crate::engine::world::{EntityId, Rect};
use crate::limits;
use crate::runtime::primitives::seam::with_host;
use crate::runtime::primitives::{Cores, Instant};
use std::ops::Range;

pub trait Probe {
    const ON: bool;
    /// Simulated cores are always recorded.
    const CORES: Cores = Cores::real_unless(Self::ON);
    /// Whether actions may follow scripts. Leaving them out keeps the usual action as fast as it can be.
    const SCRIPTS: bool = true;

    fn begin(&mut self, _player: EntityId) {}
    /// The action now holds locks on this area, and keeps them to its end.
    fn locked(&mut self, _area: impl FnOnce() -> Rect) {}
    /// A wait or an attempt, begun at `since`, has just ended.
    fn conflict(&mut self, _kind: ConflictKind, _other: Option<EntityId>, _over: Contested, _since: Instant) {
    }
    fn end(&mut self) {}
}

/// Records nothing, under rules that have scripts.
pub struct Scripted;

impl Probe for Scripted {
    const ON: bool = false;
}

impl Probe for () {
    const ON: bool = false;
    const SCRIPTS: bool = false;
}

/// How one action went, apart from its outcome.
#[derive(Clone, Debug, Default)]
pub struct Timing {
    pub time_ns: Range<u64>,
    pub locked: Option<Rect>,
    pub held_ns: u64,
    pub waits: u32,
    pub aborts: u32,
    /// Under a batch strategy `time_ns` is of the last attempt alone, and this is the rest, from the first to the commit.
    pub pending_ns: u64,
}

impl Timing {
    pub fn latency_ns(&self) -> u64 {
        self.time_ns.end - self.time_ns.start + self.pending_ns
    }
}

pub struct Recorder {
    /// In the order in which the actions ran.
    pub timings: Vec<Timing>,
    pub conflicts: Vec<ConflictRecord>,
    pub conflicts_dropped: u64,
    /// In the frame's aborted attempts, less their waits.
    pub aborted_ns: u64,
    /// In the game's own work in the attempts that counted. Only a simulated core knows it.
    pub worked_ps: u64,
    waited_in_attempt_ns: u64,
    worked_before_attempt_ps: u64,
    thread: u8,
    frame_start: Instant,
    /// The latest reading of the clock. One action's end is the next one's start.
    now_ns: u64,
    player: EntityId,
    current: Timing,
    locked_at_ns: u64,
}

impl Recorder {
    pub fn new(thread: usize) -> Self {
        Self {
            timings: Vec::new(),
            conflicts: Vec::new(),
            conflicts_dropped: 0,
            aborted_ns: 0,
            worked_ps: 0,
            waited_in_attempt_ns: 0,
            worked_before_attempt_ps: 0,
            thread: thread as u8,
            frame_start: Instant::now(),
            now_ns: 0,
            player: EntityId(0),
            current: Timing::default(),
            locked_at_ns: 0,
        }
    }

    pub fn begin_frame(&mut self, frame_start: Instant) {
        self.timings.clear();
        self.conflicts.clear();
        (self.conflicts_dropped, self.frame_start) = (0, frame_start);
        (self.aborted_ns, self.worked_ps) = (0, 0);
    }

    fn begin_attempt(&mut self) {
        (self.waited_in_attempt_ns, self.worked_before_attempt_ps) = (0, worked_ps());
    }

    pub(super) fn note_commit(&mut self, worked_ps: u64) {
        self.worked_ps += worked_ps;
        with_host(|host| host.note_progress());
    }

    pub(super) fn note(&mut self, conflict: ConflictRecord) {
        if self.conflicts.len() < limits::RECORDED_CONFLICTS {
            self.conflicts.push(ConflictRecord {
                other: conflict.other.filter(|&it| it != conflict.player),
                ..conflict
            });
        } else {
            self.conflicts_dropped += 1;
        }
    }

    pub(super) fn read_clock(&mut self) -> u64 {
        self.now_ns = self.frame_start.elapsed().as_nanos() as u64;
        self.now_ns
    }
}

pub(super) fn worked_ps() -> u64 {
    with_host(|host| host.worked_ps()).unwrap_or(0)
}

impl Probe for Recorder {
    const ON: bool = true;

    fn begin(&mut self, player: EntityId) {
        let before = worked_ps();
        (self.player, self.current) =
            (player, Timing { time_ns: self.now_ns..self.now_ns, ..Timing::default() });
        charge(Work::Action, 1);
        self.worked_ps += worked_ps() - before;
        self.begin_attempt();
    }

    /// Taking free locks is quicker than reading the clock, so they count as held from the last wait's end.
    fn locked(&mut self, area: impl FnOnce() -> Rect) {
        (self.current.locked, self.locked_at_ns) = (Some(area()), self.now_ns);
    }

    fn conflict(&mut self, kind: ConflictKind, other: Option<EntityId>, over: Contested, since: Instant) {
        *(if kind == ConflictKind::Wait { &mut self.current.waits } else { &mut self.current.aborts }) += 1;
        let time_ns = (since - self.frame_start).as_nanos() as u64..self.read_clock();
        let lost = time_ns.end.saturating_sub(time_ns.start);
        if kind == ConflictKind::Wait {
            self.waited_in_attempt_ns += lost;
        } else {
            self.aborted_ns += lost.saturating_sub(self.waited_in_attempt_ns);
            self.begin_attempt();
        }
        let (player, thread) = (self.player, self.thread);
        self.note(ConflictRecord { kind, player, thread, other, over, time_ns, verdict: Verdict::Unknown });
    }

    fn end(&mut self) {
        self.current.time_ns.end = self.read_clock();
        if self.current.locked.is_some() {
            self.current.held_ns = self.now_ns - self.locked_at_ns;
        }
        self.note_commit(worked_ps() - self.worked_before_attempt_ps);
        self.timings.push(self.current.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries `RECORDED_CONFLICTS`.
    #[test]
    fn conflicts_past_the_limit_are_only_counted() {
        let mut recorder = Recorder::new(0);
        for _ in 0..=limits::RECORDED_CONFLICTS {
            recorder.conflict(ConflictKind::Wait, None, Contested::World, Instant::now());
        }
        assert_eq!((recorder.conflicts.len(), recorder.conflicts_dropped), (limits::RECORDED_CONFLICTS, 1));
    }
}
