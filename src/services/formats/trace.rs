//! Frames in the Chrome trace format, which Perfetto opens.
//!
//! The first track holds the frames and their stages, and each worker has a track after it. A recorded frame
//! shows every task, action, wait and aborted attempt; any other, how long each worker was busy with
//! requests. Frames are laid end to end, so pauses between them do not show.

use super::write_atomically_with;
use crate::engine::config::Options;
use crate::engine::probe::{
    Activity, ConflictKind, ConflictRecord, Contested, FrameDetail, FrameSchedule, FrameStats, Lane, Stage,
    SubActionKind,
};
use crate::error::Result;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

const FRAME_TRACK: usize = 0;

pub fn write_trace<'a>(
    path: &Path,
    options: &Options,
    frames: impl IntoIterator<Item = (&'a FrameStats, Option<&'a FrameDetail>)>,
) -> Result<()> {
    write_atomically_with(path, |out| {
        let about = json!({ "version": concat!("SynQuake ", env!("CARGO_PKG_VERSION")), "build": *super::BUILD, "config": options });
        let simulated =
            options.simulate.name().map(|machine| format!(", simulated on {machine}")).unwrap_or_default();
        let name =
            format!("SynQuake: {}, {}, seed {}{simulated}", options.sync, options.balancer, options.seed);
        let process =
            json!({ "ph": "M", "pid": 1, "tid": 0, "name": "process_name", "args": { "name": name } });
        write!(out, "{{\"displayTimeUnit\":\"ns\",\"otherData\":{about},\"traceEvents\":[\n{process}")?;
        let mut trace = Trace { out, frame_start_ns: 0, named_tracks: 0 };
        frames.into_iter().try_for_each(|(stats, detail)| trace.frame(stats, detail))?;
        writeln!(trace.out, "\n]}}")
    })
}

struct Trace<'a> {
    out: &'a mut dyn Write,
    frame_start_ns: u64,
    named_tracks: usize,
}

impl Trace<'_> {
    fn frame(&mut self, stats: &FrameStats, detail: Option<&FrameDetail>) -> io::Result<()> {
        let lanes =
            detail.map_or_else(|| Lane::outlines(stats), |detail| Lane::all(detail, stats.frame_ns()));
        let length_ns = lanes.iter().map(Lane::end_ns).fold(stats.frame_ns(), u64::max);
        self.name_tracks(1 + lanes.len())?;
        self.outline(stats, length_ns)?;
        for (track, lane) in (1..).zip(&lanes) {
            for span in lane.nested() {
                let arguments = detail.map_or(json!({}), |detail| arguments(span.activity, detail));
                self.span(track, span.activity.name(), span.time_ns.clone(), arguments)?;
                if matches!(span.activity, Activity::Stage(Stage::Admin | Stage::Replies)) {
                    self.tasks(track, detail.and_then(|detail| detail.schedule.as_ref()), span.time_ns)?;
                }
            }
        }
        self.frame_start_ns += length_ns;
        Ok(())
    }

    /// Those that lie inside one stage.
    fn tasks(
        &mut self,
        track: usize,
        schedule: Option<&FrameSchedule>,
        stage_ns: Range<u64>,
    ) -> io::Result<()> {
        let spans =
            schedule.and_then(|schedule| schedule.spans.get(track - 1)).map_or(&[][..], Vec::as_slice);
        let first = spans.partition_point(|span| span.time_ns.start < stage_ns.start);
        let mut inside = spans[first..].iter().take_while(|span| span.time_ns.end <= stage_ns.end);
        inside.try_for_each(|span| self.span(track, span.task.name(), span.time_ns.clone(), json!({})))
    }

    fn name_tracks(&mut self, count: usize) -> io::Result<()> {
        for track in self.named_tracks..count {
            let name = track.checked_sub(1).map_or("Frames".into(), |thread| format!("Thread {thread}"));
            self.event(json!({ "ph": "M", "pid": 1, "tid": tid(track), "name": "thread_name", "args": { "name": name } }))?;
        }
        self.named_tracks = self.named_tracks.max(count);
        Ok(())
    }

    fn outline(&mut self, stats: &FrameStats, length_ns: u64) -> io::Result<()> {
        self.span(
            FRAME_TRACK,
            "Frame",
            0..length_ns,
            json!({ "frame": stats.frame, "recorded": stats.recorded, "simulated": stats.simulated }),
        )?;
        let mut now = 0;
        for (stage, ns) in [
            (Stage::Requests, stats.request_ns),
            (Stage::Admin, stats.admin_ns),
            (Stage::Replies, stats.reply_ns),
        ] {
            self.span(FRAME_TRACK, Activity::Stage(stage).name(), now..now + ns, json!({}))?;
            now += ns;
        }
        let counts = json!({ "aborts": stats.counters.aborts(), "lock waits": stats.counters.lock_waits });
        self.event(json!({ "ph": "C", "pid": 1, "name": "Conflicts", "ts": micros(self.frame_start_ns), "args": counts }))
    }

    fn span(&mut self, track: usize, name: &str, time_ns: Range<u64>, arguments: Value) -> io::Result<()> {
        let (start, length) =
            (micros(self.frame_start_ns + time_ns.start), micros(time_ns.end - time_ns.start));
        self.event(json!({ "ph": "X", "pid": 1, "tid": tid(track), "name": name, "ts": start, "dur": length, "args": arguments }))
    }

    fn event(&mut self, event: Value) -> io::Result<()> {
        write!(self.out, ",\n{event}")
    }
}

/// Perfetto takes thread 0 for the kernel's idle task.
fn tid(track: usize) -> usize {
    track + 1
}

fn micros(ns: u64) -> f64 {
    ns as f64 / 1e3
}

fn arguments(activity: Activity, detail: &FrameDetail) -> Value {
    match activity {
        Activity::Stage(_) | Activity::Idle => json!({}),
        Activity::Action(player) => detail.actions.get(player.index()).map_or(json!({}), |action| {
            let steps = action.sub_actions().map(|sub_action| match sub_action.kind {
                SubActionKind::Move { .. } => "move",
                SubActionKind::Eat(_) => "eat",
                SubActionKind::Attack(_) => "attack",
                SubActionKind::Shoot(_) => "shoot",
                SubActionKind::HitAll { verb, .. } => crate::engine::config::Choice::name(verb),
                SubActionKind::Look => "look",
                SubActionKind::Guard(_) => "guard",
            });
            let steps = steps.collect::<Vec<_>>().join(", ");
            json!({ "player": player.0, "x": action.from.x, "y": action.from.y, "steps": steps })
        }),
        Activity::Wait(index) | Activity::Abort(index) => {
            conflict_arguments(&detail.conflicts[index], detail)
        }
    }
}

fn conflict_arguments(conflict: &ConflictRecord, detail: &FrameDetail) -> Value {
    let over = match conflict.over {
        Contested::World => "the whole world".into(),
        Contested::Node(node) => format!("areanode {}", node.0),
        Contested::Entity(thing) => format!("entity {}", thing.id().0),
    };
    let mut arguments = json!({ "player": conflict.player.0, "over": over });
    if let Some(other) = conflict.other.and_then(|other| detail.actions.get(other.index())) {
        arguments["other_player"] = other.player.0.into();
        arguments["other_thread"] = other.thread.into();
    }
    if let ConflictKind::Abort(cause) = conflict.kind {
        arguments["cause"] = cause.name().into();
    }
    if let Some(is_true) = conflict.verdict.is_true_sharing() {
        arguments["verdict"] = if is_true { "true sharing" } else { "false sharing" }.into();
    }
    arguments
}
