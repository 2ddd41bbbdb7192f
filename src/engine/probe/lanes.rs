//! A recorded frame sorted into what each thread did when: the lanes of the window and of a trace.

use super::{ConflictKind, FrameDetail, FrameStats, Stage, StageSpan, ThreadLoad};
use crate::engine::world::EntityId;
use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Stage(Stage),
    /// Between stages: at a barrier, waiting for the other threads.
    Idle,
    Action(EntityId),
    /// By its place among the frame's conflicts.
    Wait(usize),
    Abort(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub activity: Activity,
    pub time_ns: Range<u64>,
}

/// One thread's frame. Each list is in order of time, and its spans do not overlap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lane {
    /// Stages and idling, which together fill the frame.
    pub stages: Vec<Span>,
    pub actions: Vec<Span>,
    /// Attempts that were thrown away.
    pub aborts: Vec<Span>,
    /// A wait may lie inside an aborted attempt.
    pub waits: Vec<Span>,
}

impl Lane {
    /// A lane for each thread, all of one length: `frame_ns`, or more if a stage ended later.
    pub fn all(detail: &FrameDetail, frame_ns: u64) -> Vec<Self> {
        let end = detail.stages.iter().flatten().map(|stage| stage.time_ns.end).fold(frame_ns, u64::max);
        let mut lanes = vec![Self::default(); detail.stages.len()];
        for (lane, stages) in lanes.iter_mut().zip(&detail.stages) {
            let span = |stage: &StageSpan| Span::new(Activity::Stage(stage.stage), &stage.time_ns);
            lane.stages = stages.iter().map(span).collect();
        }
        for action in &detail.actions {
            if let Some(lane) = lanes.get_mut(usize::from(action.thread)) {
                lane.actions.push(Span::new(Activity::Action(action.player), &action.time_ns));
            }
        }
        for (index, conflict) in detail.conflicts.iter().enumerate() {
            let Some(lane) = lanes.get_mut(usize::from(conflict.thread)) else { continue };
            match conflict.kind {
                ConflictKind::Wait => lane.waits.push(Span::new(Activity::Wait(index), &conflict.time_ns)),
                ConflictKind::Abort(_) => {
                    lane.aborts.push(Span::new(Activity::Abort(index), &conflict.time_ns))
                }
            }
        }
        for lane in &mut lanes {
            [&mut lane.stages, &mut lane.actions, &mut lane.aborts, &mut lane.waits]
                .into_iter()
                .for_each(put_in_order);
            lane.fill_with_idling(end);
        }
        lanes
    }

    /// All that is known of a frame that was not recorded: when each thread was done with its requests.
    pub fn outlines(stats: &FrameStats) -> Vec<Self> {
        let outline = |load: &ThreadLoad| {
            let busy = Span::new(Activity::Stage(Stage::Requests), &(0..load.busy_ns.min(stats.request_ns)));
            let mut lane = Self { stages: vec![busy], ..Self::default() };
            lane.fill_with_idling(stats.request_ns);
            lane
        };
        stats.threads.iter().map(outline).collect()
    }

    pub fn end_ns(&self) -> u64 {
        self.stages.last().map_or(0, |span| span.time_ns.end)
    }

    fn fill_with_idling(&mut self, end: u64) {
        let mut now = 0;
        for stage in std::mem::take(&mut self.stages) {
            self.idle(now..stage.time_ns.start);
            now = stage.time_ns.end;
            self.stages.push(stage);
        }
        self.idle(now..end);
    }

    fn idle(&mut self, time_ns: Range<u64>) {
        if !time_ns.is_empty() {
            self.stages.push(Span { activity: Activity::Idle, time_ns });
        }
    }

    /// Every span, each after those that hold it, and cut so as to end no later than they do.
    pub fn nested(&self) -> Vec<Span> {
        let lists = [&self.stages, &self.actions, &self.aborts, &self.waits];
        let mut spans: Vec<Span> = lists.into_iter().flatten().cloned().collect();
        // The sort is stable, so of spans that start together the outer kind comes first.
        spans.sort_by_key(|span| span.time_ns.start);
        let mut open_until: Vec<u64> = Vec::new();
        for Span { time_ns, .. } in &mut spans {
            while open_until.pop_if(|end| *end <= time_ns.start).is_some() {}
            time_ns.end = time_ns.end.min(open_until.last().copied().unwrap_or(u64::MAX));
            open_until.push(time_ns.end);
        }
        spans
    }
}

/// Where two spans overlap, the later starts when the earlier ends.
fn put_in_order(spans: &mut Vec<Span>) {
    spans.sort_by_key(|span| (span.time_ns.start, Reverse(span.time_ns.end)));
    let mut now = 0;
    for Span { time_ns, .. } in spans {
        *time_ns = time_ns.start.max(now)..time_ns.end.max(time_ns.start).max(now);
        now = time_ns.end;
    }
}

impl Span {
    fn new(activity: Activity, time_ns: &Range<u64>) -> Self {
        Self { activity, time_ns: time_ns.clone() }
    }

    pub fn length_ns(&self) -> u64 {
        self.time_ns.end - self.time_ns.start
    }
}

impl Activity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stage(Stage::Requests) => "Requests",
            Self::Stage(Stage::Admin) => "Admin",
            Self::Stage(Stage::Replies) => "Replies",
            Self::Idle => "Idle at a barrier",
            Self::Action(_) => "Action",
            Self::Wait(_) => "Lock wait",
            Self::Abort(_) => "Aborted attempt",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::probe::{AbortCause, ActionRecord, ConflictRecord, Contested, Verdict};
    use crate::engine::world::Rng;

    fn random_detail(rng: &mut Rng) -> FrameDetail {
        let mut time = || {
            let start = u64::from(rng.below(900));
            start..start + u64::from(rng.below(100))
        };
        let kinds = [ConflictKind::Wait, ConflictKind::Abort(AbortCause::Validation)];
        let conflict = |(index, time_ns): (usize, _)| ConflictRecord {
            kind: kinds[index / 2 % 2],
            player: EntityId(0),
            thread: index as u8 % 2,
            other: None,
            over: Contested::World,
            time_ns,
            verdict: Verdict::Unknown,
        };
        FrameDetail {
            stages: (0..2).map(|_| vec![StageSpan { stage: Stage::Requests, time_ns: time() }]).collect(),
            actions: (0..20)
                .map(|id| ActionRecord { thread: id % 2, time_ns: time(), ..Default::default() })
                .collect(),
            conflicts: (0..12).map(|index| (index, time())).map(conflict).collect(),
            ..FrameDetail::default()
        }
    }

    #[test]
    fn whatever_was_recorded_stages_fill_the_frame_and_spans_nest() {
        let mut rng = Rng::new(5);
        for _ in 0..200 {
            for lane in Lane::all(&random_detail(&mut rng), 2000) {
                assert_eq!(lane.stages.iter().map(Span::length_ns).sum::<u64>(), 2000);
                assert_eq!((lane.actions.len(), lane.waits.len(), lane.aborts.len()), (10, 3, 3));
                let spans = lane.nested();
                for (index, outer) in spans.iter().enumerate() {
                    let (end, later) = (outer.time_ns.end, &spans[index + 1..]);
                    assert!(later.iter().all(|span| span.time_ns.start >= end || span.time_ns.end <= end));
                }
            }
        }
    }
}
