//! `synquake forecast`: a model of a world on 1 to 64 cores.

use super::arguments::{option, switch};
use super::flags::{self, Mode};
use super::job::{self, Job};
use super::{experiment, terminal};
use crate::app::lab::Setup;
use crate::app::lab::forecast::{Study, Subject};
use crate::engine::balance::balancers;
use crate::error::{Error, Result};

use crate::engine::sync::{Concurrency, strategies};
use crate::limits;
use clap::{ArgMatches, Command};

const DEFAULT_FRAMES: u64 = 200;

pub fn command() -> Command {
    let frames = format!("How many frames the model covers [default: {DEFAULT_FRAMES}]");
    let helps = [("frames", &*frames), ("threads", "A thread count to model besides the powers of two")];
    Command::new("forecast")
        .about("Models a world on 1 to 64 cores, and checks the model on the cores that there are")
        .arg(job::file())
        .arg(
            option("each", "OPTION", "Models every strategy, or every balancer")
                .value_parser(["sync", "balancer"]),
        )
        .arg(switch("no-check", "Leaves out the measured runs"))
        .arg(
            option(
                "transfer-ns",
                "N",
                "What moving a cache line between cores costs [default: measured here]",
            )
            .value_parser(clap::value_parser!(u32).range(..=i64::from(limits::TRANSFER_NS))),
        )
        .arg(experiment::out("Also writes a report with plots there"))
        .args(flags::arguments(Mode::Forecast, &helps))
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let job = Job::read(Mode::Forecast, &[matches])?;
    let setup = Setup::of(&job.options, job.frames.unwrap_or(DEFAULT_FRAMES));
    if setup.frames == 0 {
        return Err(Error::refused("a forecast needs at least one frame"));
    }
    let parallel =
        strategies().iter().filter(|info| info.is_sound && info.concurrency != Concurrency::OneThread);
    let (option, names) = match matches.get_one::<String>("each").map(String::as_str) {
        Some("sync") => ("sync", parallel.map(|info| info.name).collect()),
        Some(_) => ("balancer", balancers().iter().map(|info| info.name).collect()),
        None => ("sync", vec![job.options.sync.as_str()]),
    };
    let subjects = names
        .into_iter()
        .map(|name| Subject { name: name.into(), setup: setup.with(option, name) })
        .collect();
    let (folder, transfer_ns) =
        (experiment::folder(matches), matches.get_one::<u32>("transfer-ns").map(|&ns| ns.into()));
    folder.map(Study::prepare).transpose()?;
    let study = experiment::watched(|watch| {
        Study::make(subjects, transfer_ns, !matches.get_flag("no-check"), watch)
    })?;
    terminal::print_result(job.json, || study.json(), || study.lines())?;
    folder.map_or(Ok(()), |folder| study.write(folder).and_then(|()| experiment::conclude(folder, 0, 0)))
}
