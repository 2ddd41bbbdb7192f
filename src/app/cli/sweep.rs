//! `synquake sweep`: every combination in a file of options, or the merge of its shards.

use super::arguments::{JSON, json_switch, option, path_operand, path_option, switch};
use super::{experiment, terminal};
use crate::app::lab::sweep;
use crate::app::lab::sweep::{Findings, Part, Sweep};
use crate::error::{Error, Result};
use clap::{ArgMatches, Command};
use std::path::{Path, PathBuf};

const EXAMPLE: &str = "A sweep file:
  repeats = 6
  [options]
  sync = [\"locks\", \"stm\"]
  threads = [1, 2]
  players = 2000

On a cluster:
  synquake sweep FILE --out DIR --shard $SLURM_ARRAY_TASK_ID/8
  synquake sweep --merge DIR --out DIR";

pub fn command() -> Command {
    Command::new("sweep")
        .about("Runs every combination of the options in a file, and reports on them")
        .arg(
            path_operand("sweep", "FILE", "A TOML file of options, each with one value or a list")
                .required(false)
                .required_unless_present("merge"),
        )
        .arg(
            experiment::out("Where the results go. Runs that it holds already are not done again")
                .required(true),
        )
        .arg(option("shard", "I/N", "Does only part I of N, counted from 1"))
        .arg(
            path_option(
                "merge",
                "DIR",
                "Runs nothing, but joins the shards in these folders and names any that are missing",
            )
            .num_args(1..)
            .conflicts_with_all(["sweep", "shard", "retry"]),
        )
        .arg(switch("retry", "Does the runs that failed again"))
        .arg(json_switch())
        .after_help(EXAMPLE)
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let folder = experiment::folder(matches).expect("the parser requires it");
    let Some(path) = matches.get_one::<PathBuf>("sweep") else { return merge(matches, folder) };
    let shard = matches.get_one::<String>("shard").map(|text| text.parse()).transpose()?;
    let mut sweep = Sweep::read(path, experiment::read_option)?;
    super::terminal::note(&sweep.check()?);
    let part = Part { shard, retry: matches.get_flag("retry") };
    let findings = experiment::watched(|watch| sweep.run(folder, part, watch))?;
    print(matches, &findings)?;
    experiment::conclude(folder, findings.missing(), findings.failed(shard))
}

fn merge(matches: &ArgMatches, folder: &Path) -> Result<()> {
    let sources: Vec<PathBuf> = matches.get_many("merge").into_iter().flatten().cloned().collect();
    let sweep::Merged { sweep, results, missing } = sweep::merge(&sources, folder)?;
    let findings = sweep.findings(results);
    findings.write(folder)?;
    print(matches, &findings)?;
    let concluded = experiment::conclude(folder, 0, findings.failed(None));
    if missing.is_empty() {
        return concluded;
    }
    concluded.err().iter().for_each(terminal::complain);
    let names: Vec<_> =
        missing.iter().map(|(shard, runs)| format!("{}/{} lacks {runs}", shard.index, shard.count)).collect();
    Err(Error::failed(format!("runs are missing: shard {}", names.join(", shard "))))
}

fn print(matches: &ArgMatches, findings: &Findings<'_>) -> Result<()> {
    findings.audit_warning().into_iter().for_each(terminal::warn);
    terminal::print_result(
        matches.get_flag(JSON),
        || findings.json(),
        || findings.table(&findings.metrics()[..1]).lines(),
    )
}
