//! One thing to measure: a world's options, and how long it runs.

use crate::engine::config::{Options, Simulate};
use crate::error::{Error, Result};
use crate::services::formats::option_values;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub const FRAMES: &str = "frames";
pub const THREADS: &str = "threads";
pub const SYNC: &str = "sync";

/// Every option by name, at its default.
pub static DEFAULTS: LazyLock<Map<String, Value>> = LazyLock::new(|| option_values(&Options::default()));

/// Runs with equal setups are repeats of each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setup {
    /// The options that differ from their defaults. The default of `threads` depends on the
    /// machine, so it is here exactly if it was given.
    pub given: BTreeMap<String, Value>,
    /// Frames that the world first plays under `serial`, so that every strategy starts from one crowd.
    pub settle: u64,
    /// Frames that then run unmeasured.
    pub warmup: u64,
    /// Frames that are measured.
    pub frames: u64,
    /// A checksum of the map's and the quests' files, so that editing one makes a new setup.
    #[serde(default)]
    pub inputs: u32,
    /// What a sweep calls it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contender: Option<String>,
}

impl Setup {
    pub fn of(options: &Options, frames: u64) -> Self {
        let plain = Self { frames, ..Self::default() };
        option_values(options).into_iter().fold(plain, |setup, (name, value)| setup.with(&name, value))
    }

    /// The same with one option changed, which may be `frames`.
    pub fn with(&self, name: &str, value: impl Into<Value>) -> Self {
        let (mut setup, value) = (self.clone(), value.into());
        if name == FRAMES {
            setup.frames = value.as_u64().unwrap_or(0);
        } else if name != THREADS && DEFAULTS.get(name) == Some(&value) {
            setup.given.remove(name);
        } else {
            setup.given.insert(name.into(), value);
        }
        setup
    }

    pub fn options(&self) -> Result<Options> {
        let given = Value::Object(self.given.clone().into_iter().collect());
        let mut options: Options = serde_json::from_value(given).map_err(Error::refused)?;
        if !self.given.contains_key(THREADS) {
            options.take_machines_cores();
        }
        crate::services::script::attach(&mut options).map(|()| options)
    }

    pub fn is_simulated(&self) -> bool {
        self.given.contains_key("simulate")
    }

    /// `players 600, sync locks`.
    pub fn in_words(&self) -> String {
        let given =
            self.given.iter().map(|(name, value)| format!("{} {}", name.replace('_', "-"), plain(value)));
        given.collect::<Vec<_>>().join(", ")
    }

    /// The frames that one run takes, to show progress by.
    pub fn work(&self) -> u64 {
        self.warmup.saturating_add(self.frames)
    }
}

/// A value as a person would write it.
pub fn plain(value: &Value) -> String {
    match value {
        // A machine from a file is held whole, and called by its name.
        Value::String(text) => match text.starts_with('{').then(|| text.parse::<Simulate>().ok()).flatten() {
            Some(machine) => machine.name().unwrap_or(text).into(),
            None => text.clone(),
        },
        Value::Bool(on) => if *on { "on" } else { "off" }.into(),
        other => other.to_string(),
    }
}
