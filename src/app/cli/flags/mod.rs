//! What a flag is, and how it becomes an argument of the parser. Config files are read through the same flags.

mod given;
mod mode;
mod table;

pub use mode::Mode;
pub use table::all;

use super::arguments::option;
pub use super::job::CONFIG;
use super::job::Job;
use crate::engine::config::{Choice, Options};
use crate::error::{Error, Result};
use clap::Arg;
use given::Given;
use std::path::Path;

type Setter = fn(&mut Job, Given) -> Result<()>;

pub struct Flag {
    pub name: &'static str,
    /// What help calls its value. A switch has none.
    value_name: Option<&'static str>,
    heading: &'static str,
    help: String,
    /// The names that it takes, each with a line on what it means.
    names: Vec<(&'static str, &'static str)>,

    setter: Setter,
}

/// The heading of the flags that say what is written.
pub const OUTPUT: &str = "Output";

pub fn named(name: &str) -> Result<Flag> {
    let unknown = || Error::unknown_name("option", name, all().iter().map(|flag| flag.name));
    all().into_iter().find(|flag| flag.name == name).ok_or_else(unknown)
}

/// What a mode does not take is still parsed, so that it can be refused with the reason.
/// `helps` has the mode's own words for flags that mean something else to it.
pub fn arguments(mode: Mode, helps: &[(&str, &str)]) -> Vec<Arg> {
    let config = option(CONFIG, "FILE", "A TOML file of these options, by the same names. Flags win over it");
    let flags = all().into_iter().map(|flag| {
        let help = helps.iter().find(|(name, _)| *name == flag.name).map(|&(_, help)| help.into());
        let is_hidden = !mode.takes(flag.name);
        Flag { help: help.unwrap_or(flag.help), ..flag }.argument().hide(is_hidden)
    });
    std::iter::once(config).chain(flags).collect()
}

/// For a shell to offer them, a command whose flags list their names. It would refuse spellings that we take.
pub fn with_names(command: clap::Command) -> clap::Command {
    let flags = all();
    let listing = |argument: Arg| match flags.iter().find(|flag| argument.get_id() == flag.name) {
        // These take files as well, which a list would keep the shell from offering.
        Some(flag) if !flag.names.is_empty() && !["map", "quests", "simulate"].contains(&flag.name) => {
            argument.value_parser(flag.names.iter().map(|&(name, _)| name).collect::<Vec<_>>())
        }
        _ => argument,
    };
    command.mut_args(listing).mut_subcommands(with_names)
}

impl Flag {
    fn new(name: &'static str, value_name: &'static str, help: &str, setter: Setter) -> Self {
        let defaults = serde_json::to_value(Options::default()).unwrap_or_default();
        let help = match &defaults[name.replace('-', "_")] {
            serde_json::Value::Null => help.to_owned(),
            value => format!("{help} [default: {}]", value.to_string().trim_matches('"')),
        };
        Self { value_name: Some(value_name), ..Self::switch(name, &help, setter) }
    }

    fn switch(name: &'static str, help: &str, setter: Setter) -> Self {
        Self { name, value_name: None, heading: "", help: help.into(), names: Vec::new(), setter }
    }

    fn one_of(self, names: impl Iterator<Item = (&'static str, &'static str)>) -> Self {
        Self { names: names.collect(), ..self }
    }

    fn choice<C: Choice>(self) -> Self {
        self.one_of(C::ALL.iter().map(|choice| (choice.name(), choice.summary())))
    }

    pub fn takes_list(&self) -> bool {
        self.value_name.is_some_and(|name| name == "LIST" || name.contains(','))
    }

    /// Whether `text` is one of the names that the flag lists, and so not a file.
    pub fn lists(&self, text: &str) -> bool {
        self.names.iter().any(|&(name, _)| name == text)
    }

    pub fn set(&self, job: &mut Job, text: &str) -> Result<()> {
        let lowered = text.to_lowercase();
        let text = if self.lists(&lowered) && !Path::new(text).exists() { &lowered } else { text };
        (self.setter)(job, Given { flag: self.name, text })?;
        job.given.insert(self.name);
        job.options.check_limits()
    }

    fn argument(&self) -> Arg {
        let mut argument = Arg::new(self.name).long(self.name).help_heading(self.heading).help(&self.help);
        if self.name.contains('-') {
            argument = argument.alias(self.name.replace('-', "_"));
        }
        if !self.names.is_empty() {
            let names: Vec<_> = self.names.iter().map(|&(name, _)| name).collect();
            let lines: String =
                self.names.iter().map(|(name, summary)| format!("\n- {name}: {summary}")).collect();
            let (what, default) = self.help.split_at(self.help.find(" [default").unwrap_or(self.help.len()));
            argument = argument.help(format!("{what}: {}{default}", names.join(", ")));
            argument = argument.long_help(format!("{}{lines}", self.help));
        }
        match self.value_name {
            Some(value_name) => argument.value_name(value_name).allow_negative_numbers(true),
            // `--audit=off` overrides a config file.
            None => {
                argument.value_name("off").num_args(0..=1).require_equals(true).default_missing_value("on")
            }
        }
    }
}
