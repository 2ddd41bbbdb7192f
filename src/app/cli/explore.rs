//! `synquake explore`: searches for a schedule that breaks a strategy.

use super::arguments::{option, path_option};
use super::flags::{self, Mode};
use super::job::Job;
use super::{interrupt, terminal};
use crate::app::learn::explorer::{self, USUAL_SCHEDULES};
use crate::app::learn::lesson::Lesson;
use crate::error::{Error, Result};
use crate::services::formats;
use clap::{ArgMatches, Command, value_parser};
use serde_json::json;
use std::path::PathBuf;

const OUT: &str = "out";
const SCHEDULES: &str = "schedules";

pub fn command() -> Command {
    let schedules = option(SCHEDULES, "N", format!("How many to try [default: {USUAL_SCHEDULES}]"));
    Command::new("explore")
        .about("Searches schedules of small worlds for one that breaks a strategy")
        .args_override_self(true)
        .arg(schedules.value_parser(value_parser!(u64).range(1..1 << 40)))
        .arg(path_option(OUT, "FILE.toml", "Keeps a failure, so that `synquake FILE.toml` opens it in the stepper"))
        .args(flags::arguments(Mode::Explore, &[("seed", "Chooses the worlds and the random schedules")]))
        .after_help("Example:\n  synquake explore --sync mine.rhai --out bug.toml\n\nThe exit status is 1 if it finds one.")
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let (job, out) = (Job::read(Mode::Explore, &[matches])?, matches.get_one::<PathBuf>(OUT));
    if let Some(path) = out {
        formats::check_writable(path)?;
        if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) {
            return Err(Error::file(
                path,
                None,
                "a schedule is kept as a lesson, so its name must end in .toml",
            ));
        }
    }
    interrupt::listen();
    let most = matches.get_one(SCHEDULES).copied().unwrap_or(USUAL_SCHEDULES);
    let found = explorer::explore(&job.options, most, &interrupt::requested)?;
    let failure = found.failure.as_ref();
    let as_json = || {
        let failure = failure.map(|it| {
            json!({"kind": it.kind.name(), "steps": it.order.len(), "switches": it.switches(), "players": it.players(), "cause": it.cause})
        });
        json!({
            "ok": failure.is_none(), "schedules": found.schedules, "random_schedules": found.random_schedules,
            "small_worlds": found.small_worlds, "complete_preemptions": found.complete_preemptions,
            "interrupted": found.was_interrupted, "failure": failure,
        })
    };
    job.print(&terminal::result(job.json, as_json, || vec![found.in_words()]))?;
    let Some(failure) = failure else { return Ok(()) };
    out.map(|path| Lesson::of_failure(failure)?.write(path)).transpose()?;
    Err(Error::failed(match out {
        Some(path) => format!("the strategy has a bug. To step through it: synquake {}", path.display()),
        None => "the strategy has a bug. Add --out bug.toml to keep the schedule, and step through it in the window".into(),
    }))
}
