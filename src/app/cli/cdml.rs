//! `synquake cdml check`, `translate` and `graph`.

use super::arguments::{path_operand, path_option};
use super::terminal;
use crate::error::{Error, Result};
use crate::runtime::cascade::cdml::{Program, SOURCE_BYTES};
use crate::services::formats;
use clap::{ArgMatches, Command};
use std::path::PathBuf;

pub fn command() -> Command {
    let out =
        path_option("out", "FILE", "Writes this file instead, and leaves it alone if the program is refused");
    let verb =
        |name, about| Command::new(name).about(about).arg(path_operand("file", "FILE", "A CDML program"));
    Command::new("cdml")
        .about("Verifies and translates programs in Cascade's language, CDML")
        .subcommand_required(true)
        .subcommand(verb(
            "check",
            "Verifies a program, and prints each transformation's narrowed constraints",
        ))
        .subcommand(verb("translate", "Prints a program as Rust for the cascade library").arg(&out))
        .subcommand(verb("graph", "Prints a program's task graph for Graphviz").arg(&out))
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let (verb, matches) = matches.subcommand().unwrap_or(("check", matches));
    let path = matches.get_one::<PathBuf>("file").cloned().unwrap_or_default();
    let source = formats::read_text(&path, SOURCE_BYTES as u64)?;
    let program = Program::check(&path.display().to_string(), &source).map_err(|errors| {
        terminal::say(&format!("{errors}\n"));
        Error::file(&path, None, "the program is refused")
    })?;
    program.notes().iter().for_each(|note| terminal::say(&format!("{note}\n")));
    let text = match verb {
        "translate" => program.to_rust(),
        "graph" => program.to_graphviz(),
        _ if program.summary().is_empty() => return terminal::print("It has no transformations."),
        _ => {
            return terminal::print(&format!(
                "{}No races, cycles or undeclared accesses.",
                program.summary()
            ));
        }
    };
    match matches.get_one::<PathBuf>("out") {
        Some(out) => formats::write_atomically(out, text),
        None => terminal::print(text.trim_end()),
    }
}
