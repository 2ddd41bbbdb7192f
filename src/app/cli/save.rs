//! What is said of saved worlds: by `synquake save info`, and by a run that saves one.

use super::arguments::{JSON, json_switch, path_operand};
use super::summary::{self, Row};
use super::terminal;
use crate::engine::server::Server;
use crate::error::{Error, Result};
use crate::services::persist;
use crate::services::persist::{Recovered, Recovery};
use crate::services::picture::words;
use clap::{ArgMatches, Command};
use serde::Serialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub fn command() -> Command {
    let info = Command::new("info")
        .about("Describes the newest state that can be recovered. It changes nothing")
        .arg(path_operand("folder", "DIR", "A folder that --save made"))
        .arg(json_switch());
    Command::new("save").about("Looks into a saved world").subcommand_required(true).subcommand(info)
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let matches = matches.subcommand().map_or(matches, |(_, info)| info);
    let folder = matches.get_one::<PathBuf>("folder").expect("the parser requires it");
    let Recovered { server, recovery, .. } = persist::recover(folder)?;
    warn(folder, &recovery);
    terminal::print_result(matches.get_flag(JSON), || json(&server, &recovery), || lines(&server, &recovery))
}

fn json(server: &Server, recovery: &Recovery) -> Value {
    json!({
        "frame": recovery.frame, "world_hash": format!("{:016x}", server.world_hash()), "config": server.options(),
        "checkpoint_file": recovery.checkpoint, "checkpoint_frame": recovery.checkpoint_frame,
        "replayed_frames": recovery.replayed_frames, "replayed_changes": recovery.replayed_changes,
        "torn_bytes": recovery.torn_bytes, "warnings": recovery.warnings, "seconds": recovery.took.as_secs_f64(),
    })
}

fn lines(server: &Server, recovery: &Recovery) -> Vec<String> {
    let (checkpoint, every) = (server.options().checkpoint, server.options().frames_between_checkpoints());
    let (frames, changes) = (words::count(recovery.replayed_frames), words::count(recovery.replayed_changes));
    let torn = match recovery.torn_bytes {
        0 => String::new(),
        bytes => format!("; a torn tail of {} bytes dropped", words::count(bytes)),
    };
    let mut rows = summary::setup(server.options(), server.options().threads);
    rows.extend([
        ("Saving", format!("{checkpoint}, every {} frames", words::count(every))),
        (
            "Checkpoint",
            format!("frame {}, in {}", words::count(recovery.checkpoint_frame), recovery.checkpoint),
        ),
        ("Log", format!("{frames} frames and {changes} changes replayed{torn}")),
        (
            "Frame",
            format!("{}, recovered in {:.2} s", words::count(recovery.frame), recovery.took.as_secs_f64()),
        ),
        ("World hash", format!("{:016x}", server.world_hash())),
    ]);
    summary::lines(&rows)
}

pub fn warn(folder: &Path, recovery: &Recovery) {
    recovery.warnings.iter().for_each(|warning| terminal::warn(Error::file(folder, None, warning)));
}

/// What saving has cost a running world, as the window's panel shows it. A mean of nothing is `None`.
#[derive(Serialize)]
pub struct Cost {
    written: u64,
    skipped: u64,
    pause_ns: Option<f64>,
    longest_pause_ns: u64,
    frame_ns: Option<f64>,
    checkpoint_bytes: Option<f64>,
    log_bytes_per_frame: Option<f64>,
    memory: Option<f64>,
}

impl Cost {
    /// `None` if the world is not being saved.
    pub fn of(server: &Server) -> Option<Self> {
        let status = server.save_sink()?.status();
        let tally = status.tallies.iter().find(|(algorithm, _)| *algorithm == server.options().checkpoint);
        let tally = tally.map(|&(_, tally)| tally).unwrap_or_default();
        let mean = |sum: u64, count: u64| (count > 0).then(|| sum as f64 / count as f64);
        Some(Self {
            written: tally.written,
            skipped: tally.skipped,
            pause_ns: mean(tally.pause_ns, tally.begun),
            longest_pause_ns: tally.longest_pause_ns,
            frame_ns: mean(tally.frame_ns, tally.frames),
            checkpoint_bytes: mean(tally.bytes, tally.written),
            log_bytes_per_frame: mean(status.log_bytes, status.logged_frames),
            memory: mean(tally.memory_bytes as u64, tally.state_bytes as u64),
        })
    }

    pub fn rows(&self) -> Vec<Row> {
        let [written, skipped] = [self.written, self.skipped].map(words::count);
        let longest = words::time(self.longest_pause_ns as f64);
        let figures = [
            self.pause_ns
                .map(|ns| format!("a pause of {} for a checkpoint, at most {longest}", words::time(ns))),
            self.frame_ns.map(|ns| format!("{} of the admin stage in a frame", words::time(ns))),
            self.checkpoint_bytes.map(|bytes| format!("{} bytes a checkpoint", words::amount(bytes))),
            self.log_bytes_per_frame.map(|bytes| format!("{} bytes of log a frame", words::amount(bytes))),
            self.memory.map(|times| format!("{times:.2} times the records' size in memory")),
        ];
        let first = ("Saving", format!("checkpoints: {written} written, {skipped} skipped"));
        std::iter::once(first).chain(figures.into_iter().flatten().map(|text| ("", text))).collect()
    }
}

/// Tells of a disk's trouble when it begins and when it ends, not in every frame.
#[derive(Default)]
pub struct Watch(Option<String>);

impl Watch {
    pub fn look_at(&mut self, server: &Server) {
        let problem = server.save_sink().and_then(|save_sink| save_sink.problem());
        match &problem {
            _ if problem == self.0 => {}
            Some(problem) => terminal::warn(format!(
                "at frame {}, {problem}. The world runs on.",
                words::count(server.frame())
            )),
            None => terminal::say("The world is being saved again."),
        }
        self.0 = problem;
    }
}
