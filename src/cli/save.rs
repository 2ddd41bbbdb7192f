//! `--save`, `--resume` and `synquake save info`.

use super::arguments::{JSON, switch};
use super::job::Job;
use super::summary::grouped;
use super::terminal::{self, printable};
use crate::config::Options;
use crate::error::{Error, Result};
use crate::lab::simulation;
use crate::persist::{self, Recovered, Recovery};
use crate::server::{Change, Server, Switch};
use clap::{Arg, ArgMatches, Command};
use serde_json::{Value, json};
use std::path::Path;

/// The options that make a world what it is. The others say how it is run, and may change on resuming.
const OF_THE_WORLD: [&str; 13] = [
    "map",
    "cell-size",
    "layer",
    "threshold",
    "invert",
    "quests",
    "phase-frames",
    "players",
    "apples",
    "range",
    "physics",
    "pipelines",
    "seed",
];

pub fn command() -> Command {
    let info = Command::new("info")
        .about("Describes the newest state that can be recovered. It changes nothing")
        .arg(Arg::new("folder").value_name("DIR").required(true).help("A folder that --save made"))
        .arg(switch(JSON, "Prints one JSON object"));
    Command::new("save").about("Looks into a saved world").subcommand_required(true).subcommand(info)
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let matches = matches.subcommand().map_or(matches, |(_, info)| info);
    let folder = Path::new(matches.get_one::<String>("folder").map_or("", String::as_str));
    let Recovered { server, recovery, .. } = persist::recover(folder)?;
    warn(folder, &recovery);
    terminal::print(&if matches.get_flag(JSON) {
        json(&server, &recovery).to_string()
    } else {
        text(&server, &recovery)
    })
}

fn json(server: &Server, recovery: &Recovery) -> Value {
    json!({
        "frame": recovery.frame, "world_hash": format!("{:016x}", server.world_hash()), "config": server.options(),
        "checkpoint_file": recovery.checkpoint, "checkpoint_frame": recovery.checkpoint_frame,
        "replayed_frames": recovery.replayed_frames, "replayed_changes": recovery.replayed_changes,
        "torn_bytes": recovery.torn_bytes, "warnings": recovery.warnings, "seconds": recovery.took.as_secs_f64(),
    })
}

fn text(server: &Server, recovery: &Recovery) -> String {
    let (checkpoint, every) = (server.options().checkpoint, server.options().frames_between_checkpoints());
    let (frames, changes) = (grouped(recovery.replayed_frames), grouped(recovery.replayed_changes));
    let torn = match recovery.torn_bytes {
        0 => String::new(),
        bytes => format!("; a torn tail of {} bytes dropped", grouped(bytes)),
    };
    let mut rows = super::summary::setup(server.options(), server.options().threads);
    rows.extend([
        ("Saving", format!("{checkpoint}, every {} frames", grouped(every))),
        ("Checkpoint", format!("frame {}, in {}", grouped(recovery.checkpoint_frame), recovery.checkpoint)),
        ("Log", format!("{frames} frames and {changes} changes replayed{torn}")),
        ("Frame", format!("{}, recovered in {:.2} s", grouped(recovery.frame), recovery.took.as_secs_f64())),
        ("World hash", format!("{:016x}", server.world_hash())),
    ]);
    super::summary::lines(&rows).join("\n")
}

fn warn(folder: &Path, recovery: &Recovery) {
    recovery
        .warnings
        .iter()
        .for_each(|warning| terminal::say(&format!("warning: {}", Error::file(folder, None, warning))));
}

/// The job's world: a new one or the one that it resumes, and being saved if that was asked for.
/// `check` may still refuse it before anything is written.
pub fn start_server(job: &Job, check: impl Fn(&Server) -> Result<()>) -> Result<Server> {
    let Some(from) = &job.resume else {
        let mut server = simulation::start_server(job.options.clone())?;
        check(&server)?;
        match &job.save {
            Some(folder) => persist::save(&mut server, folder)?,
            None if job.given.iter().any(|flag| flag.starts_with("checkpoint")) => {
                terminal::say("warning: without --save or --resume, no checkpoint is written");
            }
            None => {}
        }
        return Ok(server);
    };
    if job.lesson.is_some() {
        return Err(Error::refused("a lesson has a world of its own, so it cannot be given with --resume"));
    }
    let adjust = |server: &mut Server| take_flags(job, from, server).and_then(|()| check(server));
    let Recovered { server, recovery, .. } =
        match job.save.as_ref().filter(|to| !persist::is_same_folder(from, to)) {
            None => persist::resume(from, adjust)?,
            Some(to) => {
                let mut copy = persist::recover(from)?;
                adjust(&mut copy.server)?;
                persist::save(&mut copy.server, to).map(|()| copy)?
            }
        };
    warn(from, &recovery);
    terminal::say(&format!(
        "Resumed {} at frame {}.",
        printable(&from.to_string_lossy()),
        grouped(recovery.frame)
    ));
    Ok(server)
}

/// Lays the flags that were given over the saved options, unless they describe another world.
fn take_flags(job: &Job, folder: &Path, server: &mut Server) -> Result<()> {
    let (mut options, asked, mut clashes) = (json!(server.options()), json!(job.options), Vec::new());
    for &flag in &job.given {
        let key = flag.replace('-', "_");
        let (Some(saved), Some(asked)) = (options.get_mut(&key), asked.get(&key)) else { continue };
        let is_same_file = saved
            .as_str()
            .zip(asked.as_str())
            .is_some_and(|(one, other)| persist::is_same_folder(one.as_ref(), other.as_ref()));
        if !OF_THE_WORLD.contains(&flag) {
            *saved = asked.clone();
        } else if saved != asked && !is_same_file {
            let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
            let has =
                if saved.is_null() { format!("no --{flag}") } else { format!("--{flag} {}", shown(saved)) };
            clashes.push(format!("{has}, not {}", shown(asked)));
        }
    }
    if !clashes.is_empty() {
        let cause = format!(
            "the saved world has {}. Leave that out to resume it, or start a new world with --save in another folder",
            clashes.join("; ")
        );
        return Err(Error::file(folder, None, cause));
    }
    let options: Options = serde_json::from_value(options).map_err(Error::refused)?;
    let Options { audit, explain, checkpoint, checkpoint_every, .. } = options;
    let others = [Switch::Audit(audit), Switch::Explain(explain), Switch::Checkpoint(checkpoint)];
    for switch in Switch::of_sharing(&options)
        .into_iter()
        .chain(others)
        .chain(checkpoint_every.map(Switch::CheckpointEvery))
    {
        let mut switched = server.options().clone();
        switch.apply_to(&mut switched);
        if switched != *server.options() {
            server.apply(Change::Switch(switch))?;
        }
    }
    Ok(())
}

/// Tells of a disk's trouble when it begins and when it ends, not in every frame.
#[derive(Default)]
pub struct Watch(Option<String>);

impl Watch {
    pub fn look_at(&mut self, server: &Server) {
        let problem = server.keeper().and_then(|keeper| keeper.problem());
        match &problem {
            _ if problem == self.0 => {}
            Some(problem) => terminal::say(&format!(
                "warning: at frame {}, {problem}. The world runs on.",
                grouped(server.frame())
            )),
            None => terminal::say("The world is being saved again."),
        }
        self.0 = problem;
    }
}
