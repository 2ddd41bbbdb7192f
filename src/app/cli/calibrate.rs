//! `synquake calibrate`: a machine file for this computer.

use super::arguments::{JSON, json_switch};
use super::{interrupt, terminal};
use crate::app::lab::Machine;
use crate::app::lab::calibration::{self, Calibration, Effort};
use crate::error::{Error, Result};
use crate::services::formats;
use clap::{Arg, ArgMatches, Command};
use serde_json::json;
use std::path::PathBuf;

const FILE: &str = "FILE.toml";

pub fn command() -> Command {
    let file = Arg::new(FILE).required(true).value_parser(clap::value_parser!(PathBuf));
    Command::new("calibrate")
        .about("Measures this computer, and writes a machine file for --simulate")
        .arg(file.help("The machine file to write"))
        .arg(json_switch())
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let path = matches.get_one::<PathBuf>(FILE).expect("the parser requires it");
    if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) {
        return Err(Error::file(path, None, "a machine file's name ends in .toml"));
    }
    // Lessons and sweeps end in .toml too.
    if path.exists() && formats::load_machine(&path.to_string_lossy()).is_err() {
        return Err(Error::file(
            path,
            None,
            "it is there already and is no machine file, so it is not replaced",
        ));
    }
    formats::check_writable(path)?;
    interrupt::listen();
    calibration::check_quiet()?;
    let Calibration { machine, largest_error } =
        calibration::calibrate(Effort::FULL, None, &interrupt::requested)?;
    calibration::check_quiet()?;
    let fit = format!(
        "On one thread, its request stage is within {:.0}% of every run that it was fitted to.",
        100.0 * largest_error
    );
    let source = format!("Measured by `synquake calibrate` on {}.\n{fit}", Machine::this().kind());
    formats::write_atomically(path, formats::machine_text(&machine, &source).as_bytes())?;
    let lines = || vec![format!("Wrote {0}. Use it with --simulate {0}", path.display()), fit.clone()];
    terminal::print_result(
        matches.get_flag(JSON),
        || json!({ "machine": machine, "largest_error": largest_error }),
        lines,
    )
}
