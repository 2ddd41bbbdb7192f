//! The figures of recent frames, with a mark at every switch. It is bounded, and counts what it drops.

use crate::engine::config::Options;
use crate::engine::probe::{FrameDetail, FrameStats, Snapshot};
use crate::engine::server::Switch;
use crate::limits;
use std::collections::VecDeque;
use std::sync::Arc;

/// A switch that took effect after `frame`.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub frame: u64,
    pub label: String,
    /// The options in force until then.
    before: Options,
}

#[derive(Clone, Default)]
pub struct Timeline {
    /// In ascending order of frame.
    frames: VecDeque<FrameStats>,
    marks: VecDeque<Mark>,
    dropped: u64,
    /// Those in force since the last mark.
    options: Options,
    /// What was recorded of the latest frames that were shown, in ascending order of frame.
    details: VecDeque<(u64, Arc<FrameDetail>)>,
}

impl Timeline {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// A frame whose number is not new replaces all from that number on: the world went back.
    pub fn push(&mut self, stats: FrameStats) {
        if self.frames.back().is_some_and(|last| last.frame >= stats.frame) {
            self.forget_after(stats.frame.saturating_sub(1));
        }
        if self.frames.len() == limits::LIVE_STATS_FRAMES {
            self.frames.pop_front();
            self.dropped += 1;
        }
        self.frames.push_back(stats);
    }

    pub fn forget_after(&mut self, frame: u64) {
        self.frames.truncate(self.frames.partition_point(|stats| stats.frame <= frame));
        self.marks.retain(|mark| mark.frame <= frame);
        self.details.retain(|detail| detail.0 <= frame);
        if self.frames.is_empty() {
            self.dropped = 0;
        }
    }

    pub fn mark(&mut self, frame: u64, switch: &Switch) {
        // A switch in the past makes the world go on from there.
        self.forget_after(frame);
        if self.marks.len() == limits::LIVE_STATS_FRAMES {
            self.marks.pop_front();
        }
        self.marks.push_back(Mark { frame, label: switch.to_string(), before: self.options.clone() });
        switch.apply_to(&mut self.options);
    }

    pub fn keep_detail(&mut self, snapshot: &Snapshot) {
        let Some(detail) = snapshot
            .detail
            .clone()
            .filter(|_| self.details.back().is_none_or(|last| last.0 < snapshot.frame))
        else {
            return;
        };
        let room =
            (limits::LIVE_TRACE_ACTIONS / detail.actions.len().max(1)).clamp(1, limits::HISTORY_FRAMES);
        self.details.push_back((snapshot.frame, detail));
        self.details.drain(..self.details.len().saturating_sub(room));
    }

    pub fn detail_of(&self, frame: u64) -> Option<&FrameDetail> {
        self.details.iter().find(|detail| detail.0 == frame).map(|detail| &*detail.1)
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn set_options(&mut self, options: Options) {
        self.options = options;
    }

    /// The options that `frame` ran under.
    pub fn options_at(&self, frame: u64) -> &Options {
        let next_mark = self.marks.get(self.marks.partition_point(|mark| mark.frame < frame));
        next_mark.map_or(&self.options, |mark| &mark.before)
    }

    /// Every frame, with the options that it ran under.
    pub fn rows(&self) -> impl Iterator<Item = (&Options, &FrameStats)> {
        self.frames.iter().map(|stats| (self.options_at(stats.frame), stats))
    }

    pub fn count_lost(&mut self, frames: u64) {
        self.dropped += frames;
    }

    pub fn frames(&self) -> &VecDeque<FrameStats> {
        &self.frames
    }

    /// In the order in which they were made.
    pub fn marks(&self) -> &VecDeque<Mark> {
        &self.marks
    }

    /// Frames of this run that are no longer here.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// The frames up to `frame` that ran under the same switches as it did, newest first.
    pub fn stretch_to(&self, frame: u64) -> impl Iterator<Item = &FrameStats> + Clone {
        let switched = self.marks.iter().map(|mark| mark.frame).filter(|&at| at < frame).max().unwrap_or(0);
        let [start, end] = [switched, frame].map(|at| self.frames.partition_point(|stats| stats.frame <= at));
        self.frames.range(start..end).rev()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(timeline: &mut Timeline, frames: std::ops::RangeInclusive<u64>) {
        frames.for_each(|frame| timeline.push(FrameStats { frame, ..Default::default() }));
    }

    /// Tries `LIVE_STATS_FRAMES`.
    #[test]
    fn the_ring_is_bounded_and_counts_what_it_drops() {
        let mut timeline = Timeline::default();
        run(&mut timeline, 1..=limits::LIVE_STATS_FRAMES as u64 + 5);
        assert_eq!((timeline.frames().len(), timeline.dropped()), (limits::LIVE_STATS_FRAMES, 5));
        assert_eq!(timeline.frames()[0].frame, 6);
    }

    #[test]
    fn going_back_drops_the_later_frames_and_their_marks() {
        let mut timeline = Timeline::default();
        run(&mut timeline, 1..=3);
        timeline.mark(3, &Switch::Threads(3));
        run(&mut timeline, 4..=8);
        timeline.mark(8, &Switch::Threads(8));
        run(&mut timeline, 6..=7);
        assert_eq!(
            timeline.frames().iter().map(|stats| stats.frame).collect::<Vec<_>>(),
            [1, 2, 3, 4, 5, 6, 7]
        );
        assert_eq!(timeline.marks().len(), 1);
    }

    #[test]
    fn a_stretch_never_reaches_back_past_a_switch() {
        let mut timeline = Timeline::default();
        run(&mut timeline, 1..=3);
        timeline.mark(3, &Switch::Pin(true));
        run(&mut timeline, 4..=10);
        assert_eq!(timeline.rows().position(|(options, _)| options.pin), Some(3));
        let stretch = |frame| timeline.stretch_to(frame).map(|stats| stats.frame).collect::<Vec<_>>();
        assert_eq!((stretch(6), stretch(3), stretch(0)), (vec![6, 5, 4], vec![3, 2, 1], vec![]));
    }

    /// Tries `LIVE_TRACE_ACTIONS`.
    #[test]
    fn the_details_of_old_frames_go_once_they_hold_too_many_actions() {
        let options = Options { players: Some(10), threads: 1, ..Options::default() };
        let map = crate::services::formats::load_map(&options).unwrap().map;
        let mut server = crate::engine::server::Server::new(options, map.into()).unwrap();
        server
            .run(crate::engine::server::Plan { frames: 1, deadline: None, record_last: true }, &|| false)
            .unwrap();
        let (mut snapshot, quarter) = (server.snapshot(), limits::LIVE_TRACE_ACTIONS / 4);
        for (actions, kept) in [(quarter, 4), (quarter + 1, 3), (5 * quarter, 1)] {
            let (mut timeline, detail) =
                (Timeline::default(), Arc::make_mut(snapshot.detail.as_mut().unwrap()));
            detail.actions.resize(actions, detail.actions[0].clone());
            for frame in 1..=6 {
                snapshot.frame = frame;
                timeline.keep_detail(&snapshot);
            }
            assert_eq!((1..=6).filter_map(|frame| timeline.detail_of(frame)).count(), kept);
        }
    }
}
