//! A sweep file: a config file in which any option may have a list of values.
//!
//! ```toml
//! format = 1              # optional, as are all the others
//! title = "Locks or STM?"
//! repeats = 6
//! warmup = 100            # frames
//! settle = 0
//! x = "threads"
//! series = "sync"
//! plots = ["time", "speedup"]
//!
//! [options]
//! sync = ["locks", "stm"]
//! threads = [1, 2]
//! frames = 500
//!
//! [[contender]]           # any number, each with options of its own
//! name = "TL2"
//! stm = "tl2"
//! ```

use super::{Axis, CONTENDER, INPUTS, Sweep};
use crate::app::lab::metric::Metric;
use crate::app::lab::setup::{DEFAULTS, FRAMES, Setup};
use crate::engine::config::{Choice, as_name};
use crate::engine::world::Scenario;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats;
use crate::services::formats::{BuiltInMap, ConfigEntry};
use serde_json::Value;
use std::path::Path;

/// Reads the text given for an option, named as its flag is, into the value that a report shows.
/// The command line owns that table, and lends it.
pub type OptionReader = fn(name: &str, text: &str) -> Result<Value>;

const KEYS: [&str; 7] = ["title", "repeats", "warmup", "settle", "x", "series", "plots"];

/// These would change nothing, and so show no difference where there is one.
const OF_SAVING: [&str; 2] = ["checkpoint", "checkpoint-every"];

/// The options that a sweep can vary, as flags spell them.
pub fn option_names() -> Vec<String> {
    let names = DEFAULTS.keys().map(|name| name.replace('_', "-"));
    names.filter(|name| !OF_SAVING.contains(&name.as_str())).chain([FRAMES.to_owned()]).collect()
}

/// For where there is no command line: it takes only the exact spellings.
pub fn read_literally(name: &str, text: &str) -> Result<Value> {
    let value: Value = serde_json::from_str(text).unwrap_or_else(|_| text.into());
    let options = Setup::default().with(&name.replace('-', "_"), value.clone()).options()?;
    crate::engine::server::check_options(&options).map(|()| value)
}

impl Axis {
    /// A value that is given twice counts once.
    pub fn read(name: &str, texts: &[String], reader: OptionReader) -> Result<Self> {
        let mut axis = Self { name: name.replace('-', "_"), values: Vec::new() };
        if !(1..=limits::SWEEP_VALUES).contains(&texts.len()) {
            return Err(Error::refused(format!("{name} needs from 1 to {} values", limits::SWEEP_VALUES)));
        }
        for text in texts {
            let value = if axis.is_frames() {
                number(name, text, 1, limits::FRAMES)?.into()
            } else if name == CONTENDER {
                text.as_str().into()
            } else {
                reader(name, text)?
            };
            if !axis.values.contains(&value) {
                axis.values.push(value);
            }
        }
        Ok(axis)
    }
}

impl Sweep {
    pub fn read(path: &Path, reader: OptionReader) -> Result<Self> {
        let mut sweep = Self::default();
        let (entries, contenders) = formats::read_sweep(path)?;
        for entry in entries {
            sweep.take(&entry, path, reader).map_err(|error| Error::file(path, Some(entry.line), error))?;
        }
        for (line, entries) in contenders {
            sweep
                .take_contender(&entries, path, reader)
                .map_err(|(at, error)| Error::file(path, at.or(Some(line)), error))?;
        }
        sweep.check_shape().map_err(|error| Error::file(path, None, error))?;
        Ok(sweep)
    }

    /// An error comes with its line, unless it is about the whole contender.
    fn take_contender(
        &mut self,
        entries: &[ConfigEntry],
        path: &Path,
        reader: OptionReader,
    ) -> std::result::Result<(), (Option<usize>, Error)> {
        let (mut name, mut own) = (String::new(), Self::default());
        for entry in entries {
            let is_varied = self.varied().any(|axis| self.axes[axis].label() == entry.name);
            let taken = match entry.name.as_str() {
                key if entry.items.len() != 1 => {
                    Err(Error::refused(format!("a contender's {key} takes one value, not a list")))
                }
                "name" => {
                    name = entry
                        .value
                        .replace(char::is_control, " ")
                        .trim()
                        .chars()
                        .take(limits::MAP_NAME_CHARS)
                        .collect();
                    Ok(())
                }
                key if KEYS.contains(&key) || is_varied || key == "seed" => Err(Error::refused(format!(
                    "{key} is the whole sweep's, so a contender cannot have its own"
                ))),
                _ => own.take(entry, path, reader),
            };
            taken.map_err(|error| (Some(entry.line), error))?;
        }
        if name.is_empty() || self.contenders.contains_key(&name) {
            return Err((None, Error::refused("each contender needs a `name` of its own")));
        }
        if self.contenders.is_empty() {
            self.axes.push(Axis { name: CONTENDER.into(), values: Vec::new() });
        }
        self.axes.last_mut().into_iter().for_each(|axis| axis.values.push(name.as_str().into()));
        self.contenders.insert(name, own.axes);
        Ok(())
    }

    fn take(&mut self, entry: &ConfigEntry, path: &Path, reader: OptionReader) -> Result<()> {
        let (name, text, options) = (entry.name.as_str(), entry.value.as_str(), option_names());
        let names = || options.iter().map(String::as_str);
        let option = || {
            let wanted = as_name(text);
            let found =
                names().chain([CONTENDER]).find(|&name| name == wanted).map(|name| name.replace('-', "_"));
            found.ok_or_else(|| Error::unknown_name("option", text, names()))
        };
        match name {
            "plots" => {
                self.plots = entry.items.iter().map(|name| Metric::named(name)).collect::<Result<_>>()?
            }
            _ if entry.is_list && KEYS.contains(&name) => {
                return Err(Error::refused(format!("{name} takes one value, not a list")));
            }
            "title" => self.title = text.chars().take(limits::MAP_NAME_CHARS).collect(),
            "repeats" => self.repeats = number(name, text, 1, limits::SWEEP_REPEATS)? as u32,
            "warmup" | "warm-up" => self.warmup = number(name, text, 0, limits::FRAMES)?,
            "settle" => self.settle = number(name, text, 0, limits::FRAMES)?,
            "x" => self.x = Some(option()?),
            "series" => self.series = Some(option()?),
            _ if names().any(|option| option == name) => {
                let texts: Vec<_> = entry.items.iter().map(|text| beside(path, name, text)).collect();
                texts.iter().try_for_each(|text| formats::check_input_name(name, text))?;
                self.axes.push(Axis::read(name, &texts, reader)?);
            }
            _ if OF_SAVING.contains(&name) => {
                return Err(Error::refused(format!("a sweep saves no world, so {name} would do nothing")));
            }
            _ => return Err(Error::unknown_name("option", name, names().chain(KEYS))),
        }
        Ok(())
    }

    /// The file that reads back as this sweep.
    pub fn to_toml(&self) -> String {
        let item = |value: &Value| match value {
            Value::String(text) => toml::Value::from(text.as_str()).to_string(),
            // TOML's integers are signed.
            Value::Number(number) if !number.is_i64() => format!("\"{number}\""),
            other => other.to_string(),
        };
        let list = |values: &[Value]| format!("[{}]", values.iter().map(item).collect::<Vec<_>>().join(", "));
        let Self { title, repeats, warmup, settle, .. } = self;
        let title = item(&title.as_str().into());
        let mut text = format!(
            "format = 1\ntitle = {title}\nrepeats = {repeats}\nwarmup = {warmup}\nsettle = {settle}\n"
        );
        for (key, name) in [("x", &self.x), ("series", &self.series)] {
            text.extend(name.iter().map(|name| format!("{key} = \"{name}\"\n")));
        }
        if !self.plots.is_empty() {
            let names: Vec<Value> = self.plots.iter().map(|metric| metric.name().into()).collect();
            text += &format!("plots = {}\n", list(&names));
        }
        text += "\n[options]\n";
        let (contenders, options): (Vec<_>, Vec<_>) =
            self.axes.iter().partition(|axis| axis.name == CONTENDER);
        for axis in options {
            let values = if let [only] = &axis.values[..] { item(only) } else { list(&axis.values) };
            text += &format!("{} = {values}\n", axis.label());
        }
        for name in contenders.iter().flat_map(|axis| &axis.values) {
            text += &format!("\n[[contender]]\nname = {}\n", item(name));
            text.extend(
                self.own_options(name)
                    .iter()
                    .map(|own| format!("{} = {}\n", own.label(), item(&own.values[0]))),
            );
        }
        text
    }
}

/// A sweep file travels with its maps, so that is where one is looked for first.
fn beside(sweep: &Path, option: &str, text: &str) -> String {
    let is_name = BuiltInMap::named(text).is_some() || Scenario::named(text).is_some();
    let path = sweep.with_file_name(text);
    path.to_str()
        .filter(|_| {
            (INPUTS.contains(&option) || ["actions", "simulate"].contains(&option))
                && !is_name
                && path.is_file()
        })
        .unwrap_or(text)
        .into()
}

fn number(name: &str, text: &str, least: u64, most: u64) -> Result<u64> {
    let number = text.trim().replace('_', "").parse().ok().filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| {
        Error::refused(format!("{name} must be a whole number from {least} to {most}, not `{text:.60}`"))
    })
}
