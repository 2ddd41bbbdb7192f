//! What `sweep`, `paper` and `forecast` share: their common flags, progress, and how they end.

use super::arguments::path_option;
use super::job::Job;
use super::progress::Progress;
use super::{flags, interrupt, terminal};
use crate::app::lab::{Event, REPORT_FILE, Watch};
use crate::error::{Error, Result};
use crate::services::picture::words;
use clap::{Arg, ArgMatches};
use serde_json::Value;
use std::path::{Path, PathBuf};

const OUT: &str = "out";

pub fn out(help: &'static str) -> Arg {
    path_option(OUT, "DIR", help)
}

pub fn folder(matches: &ArgMatches) -> Option<&Path> {
    matches.get_one::<PathBuf>(OUT).map(PathBuf::as_path)
}

/// The lab's [`OptionReader`](crate::app::lab::sweep::OptionReader): a value is read just as its flag reads it.
pub fn read_option(name: &str, text: &str) -> Result<Value> {
    let mut job = Job::default();
    flags::named(name)?.set(&mut job, text)?;
    Ok(serde_json::json!(job.options)[name.replace('-', "_")].take())
}

/// Does `work` with progress on the terminal, until it ends or Ctrl-C asks it to.
pub fn watched<T>(work: impl FnOnce(&mut Watch<'_>) -> T) -> T {
    interrupt::listen();
    let mut progress = None;
    let mut on = |event: Event<'_>| match event {
        Event::Advanced(advance) => {
            let place = || {
                format!(
                    "{} of {} runs done",
                    words::count(advance.runs_done as u64),
                    words::count(advance.runs as u64)
                )
            };
            progress.get_or_insert_with(|| Progress::new(advance.frames)).show(advance.frames_done, place);
            if advance.runs_done == advance.runs {
                progress = None;
            }
        }
        Event::Found(_) | Event::Ran(_) => {}
    };
    work(&mut Watch { interrupted: &interrupt::requested, on: &mut on })
}

/// Says where the report is and what it lacks. Failed runs fail the command, now that all the others are done.
pub fn conclude(folder: &Path, missing: usize, failed: usize) -> Result<()> {
    if missing > 0 && interrupt::requested() {
        terminal::say("Stopped. The finished runs are kept, and the same command goes on from here.");
    }
    terminal::say(&format!("The report is {}", folder.join(REPORT_FILE).display()));
    if failed > 0 {
        return Err(Error::failed(format!(
            "{failed} of the runs failed. The report and runs.csv give the causes"
        )));
    }
    Ok(())
}
