//! The kinds of argument that commands are made of.

use clap::builder::StyledStr;
use clap::{Arg, ArgAction, value_parser};
use std::path::PathBuf;

pub const JSON: &str = "json";
pub const JSON_HELP: &str = "Prints the result as one JSON object";

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub fn json_switch() -> Arg {
    switch(JSON, JSON_HELP)
}

/// A negative number is taken as its value, so that it is refused as one and not as a flag.
pub fn option(name: &'static str, value_name: &'static str, help: impl Into<StyledStr>) -> Arg {
    Arg::new(name).long(name).value_name(value_name).allow_negative_numbers(true).help(help.into())
}

pub fn path_option(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    option(name, value_name, help).value_parser(value_parser!(PathBuf))
}

/// A path that is needed, and has no flag.
pub fn path_operand(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value_name).required(true).value_parser(value_parser!(PathBuf)).help(help)
}
