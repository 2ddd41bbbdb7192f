//! `synquake paper`: the paper's figures and tables, measured here.

use super::arguments::{JSON, json_switch, switch};
use super::{experiment, terminal};
use crate::app::lab::paper::{EXPERIMENTS, Effort, Reproduction};
use crate::error::Result;
use clap::{ArgMatches, Command};

pub fn command() -> Command {
    Command::new("paper")
        .about("Measures the papers' figures and tables, and gives a verdict on each of their claims")
        .arg(
            experiment::out("Where the report goes. Runs that it holds already are not done again")
                .required(true),
        )
        .arg(switch("quick", "Times a few frames from the middle of each run, and not all 1,000"))
        .arg(json_switch())
        .after_help("To watch the built-in map of the same name: synquake --map paper")
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let folder = experiment::folder(matches).expect("the parser requires it");
    let effort = if matches.get_flag("quick") { Effort::QUICK } else { Effort::FULL };
    let study = experiment::watched(|watch| Reproduction::run(effort, EXPERIMENTS, folder, watch))?;
    terminal::print_result(matches.get_flag(JSON), || study.json(), || study.lines())?;
    experiment::conclude(folder, study.missing(), study.failed())
}
