//! `synquake run`: a world without a window. However it ends, every output gets what there is so far.

use super::job::Job;
use super::progress::Progress;
use super::{interrupt, pictures, save, summary, terminal, world};
use crate::app::simulation::{Report, Simulation};
use crate::engine::config::cores;
use crate::engine::probe::{AuditStatus, FrameDetail, FrameStats};
use crate::engine::server::Server;
use crate::engine::sync;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats;
use crate::services::formats::{StatsFormat, StatsWriter};
use crate::services::picture::{Heat, Overlay, words};
use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

const DEFAULT_FRAMES: u64 = 1000;
const DEFAULT_TRACE_FRAMES: u64 = 10;
/// The heat overlay of a screenshot is gathered over so many last frames.
const HEAT_FRAMES: u64 = 50;
/// After Ctrl-C one more frame is recorded for the picture and the trace, unless frames take longer than this.
const LAST_FRAME_NS: u64 = 500_000_000;

pub fn run(job: &Job) -> Result<()> {
    job.check_outputs()?;
    let end = job.frames.unwrap_or(DEFAULT_FRAMES);
    let fits_trace =
        |server: &Server| traced_frames(job, end, server.game().players().len() as u64).map(drop);
    let mut simulation = Simulation::of_server(world::start(job, fits_trace)?);
    if simulation.frame() >= end.max(1) {
        terminal::warn(format!(
            "--frames counts from the world's beginning, and it is at frame {} already",
            simulation.frame()
        ));
    }
    let mut run = Run::new(job, &mut simulation)?;
    interrupt::listen();
    match &job.stats {
        Some(path) => run.play_into(path),
        None => run.play(None),
    }
    let saving = save::Cost::of(run.simulation.server());
    let saved = run.simulation.stop_saving();
    let mut failures = run.finish();
    failures.extend(saved.err());

    let report = simulation.report();
    if report.frame < end && interrupt::requested() {
        let frame = words::count(report.frame);
        terminal::say(&format!("Stopped at frame {frame}. The results so far are kept."));
    }
    let text = terminal::result(
        job.json,
        || json(&report, end, saving.as_ref()),
        || summary::of(&report, saving.iter().flat_map(save::Cost::rows)),
    );
    failures.extend(job.print(&text).err());
    failures.extend(simulation.server().audit().and_then(audit_failure));
    terminal::fail_with(failures)
}

pub fn audit_failure(audit: &AuditStatus) -> Option<Error> {
    let AuditStatus { frames_checked, frames_failed, first_failure } = audit;
    let first = first_failure.as_ref().map_or(String::new(), |first| format!(": {first}"));
    (*frames_failed > 0).then(|| {
        Error::failed(format!("the audit failed in {frames_failed} of {frames_checked} frames{first}"))
    })
}

fn json(report: &Report, end: u64, saving: Option<&save::Cost>) -> serde_json::Value {
    let mut object = serde_json::json!(report);
    object["config"]["frames"] = end.into();
    object["interrupted"] = (report.frame < end).into();
    object["saving"] = serde_json::json!(saving);
    object
}

type Stats<'a> = StatsWriter<&'a mut dyn Write>;

struct Run<'a> {
    job: &'a Job,
    simulation: &'a mut Simulation,
    end: u64,
    /// How many of the last frames are recorded in detail, and how many of those the trace keeps.
    recorded_frames: u64,
    traced_frames: u64,
    progress: Progress,
    disk: save::Watch,
    heat: Heat,
    trace: VecDeque<(FrameStats, Option<Arc<FrameDetail>>)>,
    last_frame_ns: u64,
    /// Rows that could not be written. That ends the run, as any of `failures` does.
    stats_error: Option<io::Error>,
    failures: Vec<Error>,
}

impl<'a> Run<'a> {
    fn new(job: &'a Job, simulation: &'a mut Simulation) -> Result<Self> {
        let (end, options) = (job.frames.unwrap_or(DEFAULT_FRAMES), simulation.server().options());
        let traced_frames = traced_frames(job, end, options.players.unwrap_or(0).into())?;
        let (workers, cores) = (sync::named(&options.sync)?.workers(options.threads), cores());
        if options.scheduler != options.scheduler_in_force() {
            terminal::warn(format!(
                "simulated cores meet at barriers, so --scheduler {} is not used",
                options.scheduler
            ));
        }
        if workers > cores && !options.simulate.is_on() {
            terminal::warn(format!(
                "more threads ({workers}) than cores ({cores}), so they take turns. --simulate laptop gives each its own"
            ));
        }
        let shows_heat = job.overlays.is_some_and(|overlays| overlays.has(Overlay::Heat));
        let drawn_frames = job.screenshot.as_ref().map_or(0, |_| if shows_heat { HEAT_FRAMES } else { 1 });
        Ok(Self {
            progress: Progress::new(end).starting_at(simulation.frame()),
            disk: save::Watch::default(),
            job,
            simulation,
            end,
            recorded_frames: traced_frames.max(drawn_frames),
            traced_frames,
            heat: Heat::default(),
            trace: VecDeque::new(),
            last_frame_ns: 0,
            stats_error: None,
            failures: Vec::new(),
        })
    }

    /// Plays while the stats stream into their file.
    fn play_into(&mut self, path: &Path) {
        let written = StatsFormat::of(path).and_then(|format| {
            formats::write_atomically_with(path, |out| {
                let mut stats = StatsWriter::new(out, format)?;
                self.play(Some(&mut stats));
                self.stats_error.take().map_or_else(|| stats.finish(), Err)
            })
        });
        self.failures.extend(written.err());
    }

    fn play(&mut self, mut stats: Option<&mut Stats>) {
        let animated = pictures::write_gif(self.job, self.simulation.frame()..self.end, |frame, size| {
            self.advance(frame, true, stats.as_deref_mut());
            let snapshot = self.simulation.server().snapshot();
            (pictures::of_world(self.job, &snapshot, Some(&self.heat), size), snapshot.frame)
        });
        self.failures.extend(animated.err());
        self.advance(self.end, false, stats.as_deref_mut());
        let was_cut_short = interrupt::requested() && self.simulation.frame() < self.end;
        if was_cut_short
            && self.recorded_frames > 0
            && self.last_frame_ns < LAST_FRAME_NS
            && !self.has_failed()
        {
            self.end = self.simulation.frame() + 1;
            self.slice(1, true, stats);
        }
    }

    fn has_failed(&self) -> bool {
        self.stats_error.is_some() || !self.failures.is_empty()
    }

    fn must_stop(&self) -> bool {
        interrupt::requested() || self.has_failed()
    }

    fn advance(&mut self, target: u64, record_target: bool, mut stats: Option<&mut Stats>) {
        let last_plain =
            target.saturating_sub(record_target.into()).min(self.end.saturating_sub(self.recorded_frames));
        while self.simulation.frame() < target && !self.must_stop() {
            let plain = last_plain.saturating_sub(self.simulation.frame());
            self.slice(plain.max(1), plain == 0, stats.as_deref_mut());
        }
    }

    fn slice(&mut self, frames: u64, record: bool, stats: Option<&mut Stats>) {
        let frames = match self.simulation.run_slice(frames, record, &interrupt::requested) {
            Ok(frames) => frames,
            Err(error) => return self.failures.push(error),
        };
        let server = self.simulation.server();
        if let Some(stats) = stats {
            self.stats_error = frames.iter().try_for_each(|frame| stats.write(server.options(), frame)).err();
        }
        self.last_frame_ns = frames.last().map_or(0, FrameStats::frame_ns);
        let snapshot = record.then(|| server.snapshot());
        snapshot.iter().for_each(|snapshot| self.heat.add(snapshot));
        if self.job.trace.is_some() {
            let is_traced = self.end - server.frame() < self.traced_frames;
            let detail = snapshot.and_then(|snapshot| snapshot.detail).filter(|_| is_traced);
            self.trace.extend(frames.into_iter().map(|frame| (frame, detail.clone())));
            self.trace.drain(..self.trace.len().saturating_sub(limits::TRACE_FRAMES));
        }
        self.progress.reached(server.frame());
        self.disk.look_at(server);
    }

    /// Writes the outputs of the last frame. One that fails does not keep the others from being written.
    fn finish(mut self) -> Vec<Error> {
        let (job, server) = (self.job, self.simulation.server());
        let snapshot = std::cell::LazyCell::new(|| server.snapshot());
        let frames = self.trace.iter().map(|(stats, detail)| (stats, detail.as_deref()));
        let written = [
            job.dump.as_ref().map(|path| formats::write_dump(path, &snapshot)),
            job.trace.as_ref().map(|path| formats::write_trace(path, server.options(), frames)),
            Some(pictures::write_screenshot(job, |size| {
                pictures::of_world(job, &snapshot, Some(&self.heat), size)
            })),
        ];
        self.failures.extend(written.into_iter().flatten().filter_map(Result::err));
        self.failures
    }
}

/// How many of the last frames the trace shows action by action.
fn traced_frames(job: &Job, end: u64, players: u64) -> Result<u64> {
    let most = limits::TRACE_ACTIONS / players.max(1);
    match (&job.trace, job.trace_frames) {
        (None, _) => Ok(0),
        (_, None) => Ok(DEFAULT_TRACE_FRAMES.min(most)),
        (_, Some(frames)) if frames.min(end) <= most => Ok(frames),
        (_, Some(frames)) => Err(Error::refused(format!(
            "a trace holds up to {} actions, so with {players} players trace-frames can be at most {most}, not {frames}",
            limits::TRACE_ACTIONS
        ))),
    }
}
