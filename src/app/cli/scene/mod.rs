//! `synquake scene run`: a scene without a window, in one process or over several.

mod dump;
mod report;
mod shelf;
mod staging;

use super::arguments::{option, path_operand, switch};
use super::node::{self, SECRET};
use super::progress::Progress;
use super::{interrupt, pictures, terminal};
use crate::error::{Error, Result};
use crate::limits;
use crate::services::scene;
use crate::services::scene::{
    Cluster, Description, Mode, Notice, Registry, Reloader, Runner, Settings, Value,
};
use clap::{ArgAction, ArgMatches, Command, value_parser};
use report::Report;
use staging::Staging;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const FRAMES: u64 = 600;

const EXAMPLES: &str = "Examples:
  synquake scene run pile --bodies 400             in this process
  synquake scene run pile --nodes 3                over three processes on this machine
  synquake scene run pile --connect 7447           with a node that `synquake node` started
  synquake scene run mine.xml --services --json    on SimQ
  synquake scene run director --players 500 --screenshot map.png";

pub fn command() -> Command {
    let number = |name: &'static str, range: std::ops::RangeInclusive<u64>, help: String| {
        option(name, "N", help).value_parser(value_parser!(u64).range(range))
    };
    let over_nodes = [
        number(
            "nodes",
            1..=limits::NODES as u64,
            "Processes on this machine, this one included [default: 1]".into(),
        ),
        option("connect", "ENDPOINT", "Where a `synquake node` listens, or will. May be given several times")
            .action(ArgAction::Append),
        switch("eager", "Sends every update to every node, and not only those that it reads"),
        number(
            "snapshot-every",
            1..=limits::FRAMES,
            format!("Steps between a node's recovery snapshots [default: {}]", Cluster::SNAPSHOT_STEPS),
        ),
        number(
            "patience",
            1..=limits::NODE_PATIENCE_SECONDS,
            format!(
                "Seconds after which a silent node is given up [default: {}]",
                Cluster::PATIENCE.as_secs()
            ),
        ),
    ];
    let over_nodes = over_nodes.into_iter().chain(node::shared_arguments());
    let run = Command::new("run")
        .about("Runs a scene without a window, and reports on it")
        .arg(path_operand(
            "scene",
            "FILE",
            "A scene's XML file, or the name of a built-in scene, such as pile",
        ))
        .arg(number("bodies", 0..=limits::SCENE_ENTITIES as u64, "Sets the scene's variable `bodies`".into()))
        .arg(switch("real-time", "Takes steps no faster than the scene's own time passes"))
        .arg(switch("services", "Runs physics, scripts and graphics as SimQ services"))
        .args(over_nodes.map(|argument| argument.help_heading("Nodes")))
        .args(staging::arguments())
        .after_help(EXAMPLES);
    Command::new("scene")
        .about("Runs scenes of entities and aspects")
        .subcommand_required(true)
        .subcommand(run)
        .subcommands(shelf::commands())
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    match matches.subcommand() {
        Some(("run", matches)) => play(matches),
        Some(("copy", matches)) => shelf::copy(matches),
        other => shelf::list(other.map_or(matches, |(_, list)| list)),
    }
}

fn play(matches: &ArgMatches) -> Result<()> {
    let mode = mode(matches)?;
    let mut loaded = scene::load(matches.get_one::<PathBuf>("scene").expect("the parser requires it"))?;
    let as_saved = loaded.clone();
    if let Some(&bodies) = matches.get_one("bodies") {
        set_bodies(&mut loaded.description, bodies)?;
    }
    let (staging, mut registry) = (Staging::read(matches, &mut loaded.description)?, Registry::built_in());
    registry.register(staging.game.kind());
    loaded.check(&registry)?;
    for (_, path) in loaded.files.on_disk() {
        staging.job.check_spares(&path, "a file of the scene")?;
    }
    let reloader = Reloader::new(as_saved, registry.clone());
    let settings =
        Settings { mode, registry, assets: loaded.files.clone(), is_watched: staging.wants_pictures() };
    let mut report = Report::new(&loaded.description, &settings.mode);
    let mut runner = Runner::open(&loaded.description, settings)?;
    let (job, end) = (&staging.job, staging.job.frames.unwrap_or(FRAMES));
    let pace =
        matches.get_flag("real-time").then(|| Duration::from_secs_f64(loaded.description.step_seconds));
    interrupt::listen();
    pass_on(runner.take_notices(), &mut report);
    let mut steps =
        Steps { runner, reloader, report, pace, progress: Progress::new(end), time: Duration::ZERO };
    let animated = pictures::write_gif(job, 0..end, |step, size| {
        steps.take_until(step);
        (staging.picture(&mut steps.runner, size), steps.runner.steps())
    });
    steps.take_until(end);
    let Steps { mut runner, mut report, progress, time, .. } = steps;
    drop(progress);
    report.finish(time, &mut runner);
    let drawn = pictures::write_screenshot(job, |size| staging.picture(&mut runner, size));
    let dumped = job.dump.as_ref().map_or(Ok(()), |path| dump::write(path, &mut runner));
    pass_on(runner.close(), &mut report);
    let printed = job.print(&terminal::result(job.json, || report.json(), || report.lines()));
    terminal::fail_with(
        [animated, drawn, dumped, printed, report.verdict()].into_iter().filter_map(Result::err).collect(),
    )
}

struct Steps {
    runner: Runner,
    reloader: Reloader,
    report: Report,
    /// The least time for a step.
    pace: Option<Duration>,
    progress: Progress,
    /// Spent on steps, and so without drawing.
    time: Duration,
}

impl Steps {
    fn take_until(&mut self, end: u64) {
        let started = Instant::now();
        let mut due = started;
        while self.runner.steps() < end && !interrupt::requested() {
            self.runner.step();
            pass_on(self.runner.take_notices(), &mut self.report);
            for outcome in self.reloader.poll(&mut self.runner) {
                let text = outcome.unwrap_or_else(|error| format!("warning: not reloaded: {error}"));
                terminal::say(&terminal::printable(&text));
            }
            self.progress.reached(self.runner.steps());
            if let Some(pace) = self.pace {
                due = (due + pace).max(Instant::now());
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
            }
        }
        self.time += started.elapsed();
    }
}

fn mode(matches: &ArgMatches) -> Result<Mode> {
    let usual = Cluster::local(matches.get_one::<u64>("nodes").map_or(1, |&nodes| nodes as usize));
    let cluster = Cluster {
        endpoints: matches.get_many("connect").into_iter().flatten().cloned().collect(),
        secret: matches.get_one(SECRET).cloned(),
        is_eager: matches.get_flag("eager"),
        snapshot_steps: matches.get_one("snapshot-every").copied().unwrap_or(usual.snapshot_steps),
        patience: matches.get_one("patience").copied().map_or(usual.patience, Duration::from_secs),
        offer: node::offer(matches, &usual.offer.name),
        ..usual
    };
    match (cluster.local_nodes + cluster.endpoints.len() > 1, matches.get_flag("services")) {
        (true, true) => {
            Err(Error::refused("--services runs a scene in one process, so it takes no other nodes"))
        }
        (true, false) => Ok(Mode::Nodes(cluster)),
        (false, _) if cluster.offer.kinds.is_some() => {
            Err(Error::refused("--can needs other nodes for the rest"))
        }
        (false, true) => Ok(Mode::Services),
        (false, false) => Ok(Mode::Standalone),
    }
}

fn set_bodies(description: &mut Description, bodies: u64) -> Result<()> {
    let variable = description.variables.iter_mut().find(|(name, _)| name == "bodies");
    let (_, value) =
        variable.ok_or_else(|| Error::refused("--bodies needs a scene that has a variable `bodies`"))?;
    *value = Value::Int(bodies.cast_signed());
    Ok(())
}

fn pass_on(notices: Vec<Notice>, report: &mut Report) {
    for notice in notices {
        let level = match notice {
            Notice::Failed { .. } => "error: ",
            Notice::Died { .. } | Notice::Refused { .. } | Notice::Waiting { .. } => "warning: ",
            _ => "",
        };
        terminal::say(&format!("{level}{}", terminal::printable(&notice.to_string())));
        report.note(&notice);
    }
}
