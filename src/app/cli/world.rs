//! The world that a job asks for: a new one, one that is resumed, or one that has run for a while.

use super::job::Job;
use super::progress::Progress;
use super::terminal::{self, printable};
use super::{interrupt, save};
use crate::app::simulation;
use crate::app::simulation::Simulation;
use crate::engine::config::{Options, Role};
use crate::engine::server::{Change, Server, Switch};
use crate::error::{Error, Result};
use crate::services::persist;
use crate::services::persist::Recovered;
use crate::services::picture::words;
use serde_json::{Value, json};
use std::path::Path;

const COMPARED_FROM: u64 = 100;

/// The options that make a world what it is. The others say how it is run, and may change on resuming.
const OF_THE_WORLD: [&str; 26] = [
    "map",
    "cell-size",
    "layer",
    "wall-tiles",
    "workload",
    "actions",
    "movement",
    "speed",
    "reach",
    "sight",
    "hits",
    "focus",
    "skew",
    "quest-radius",
    "map-size",
    "walls",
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

/// The job's world: a new one or the one that it resumes, and being saved if that was asked for.
/// `check` may still refuse it before anything is written.
pub fn start(job: &Job, check: impl Fn(&Server) -> Result<()>) -> Result<Server> {
    let Some(from) = &job.resume else {
        let mut server = simulation::start_server(job.options.clone(), terminal::note)?;
        check(&server)?;
        if job.options.pin && !server.options().pin {
            terminal::warn("this system does not let threads be pinned to cores, so they run unpinned");
        }
        match &job.save {
            Some(folder) => persist::save(&mut server, folder)?,
            None if job.given.iter().any(|flag| flag.starts_with("checkpoint")) => {
                terminal::warn("without --save or --resume, no checkpoint is written");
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
            Some(to) => persist::copy(from, to, adjust)?,
        };
    save::warn(from, &recovery);
    terminal::say(&format!(
        "Resumed {} at frame {}.",
        printable(&from.to_string_lossy()),
        words::count(recovery.frame)
    ));
    Ok(server)
}

/// Lays the flags that were given over the saved options, unless they describe another world.
fn take_flags(job: &Job, folder: &Path, server: &mut Server) -> Result<()> {
    let (mut options, asked, mut clashes) =
        (json!(server.options().clone().with_rules_in_force()), json!(job.options), Vec::new());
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
    let mut options: Options = serde_json::from_value(options).map_err(Error::refused)?;
    for role in Role::ALL {
        let from = if job.given.contains(role.option()) { &job.options } else { server.options() };
        Switch::of_role(role, from).apply_to(&mut options);
    }
    options.parameters.0.extend(job.options.parameters.0.clone());
    if options.simulate != server.options().simulate && !job.given.contains("threads") {
        options.threads = job.options.threads;
    }
    let Options { audit, explain, checkpoint, checkpoint_every, .. } = options;
    let others = [Switch::Audit(audit), Switch::Explain(explain), Switch::Checkpoint(checkpoint)];
    for switch in std::iter::once(Switch::Simulate(options.simulate.clone()))
        .chain(Switch::of_sharing(&options))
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

/// What `--frames` means to a command that begins with [`to_compare`].
pub fn frames_help() -> String {
    format!("The frame from which they are compared [default: {COMPARED_FROM}]")
}

/// The job's world, after its crowds have had time to gather.
pub fn to_compare(job: &Job) -> Result<Server> {
    let (mut simulation, end) = (Simulation::new(job.options.clone())?, job.frames.unwrap_or(COMPARED_FROM));
    let mut progress = Progress::new(end);
    interrupt::listen();
    simulation.play(end, &interrupt::requested, &mut |frame| progress.reached(frame))?;
    drop(progress);
    if simulation.frame() < end {
        terminal::say(&format!(
            "Stopped at frame {}, so that is where they are compared.",
            simulation.frame()
        ));
    }
    Ok(simulation.into_server())
}
