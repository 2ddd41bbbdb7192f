//! What a strategy or a balancer says of itself, and the values that users give its parameters.

use serde::{Deserialize, Deserializer, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

/// A plug-in's name, and what else the program shows of it.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) family: Family,
    pub(crate) parameters: &'static [Parameter],
    pub(crate) counters: &'static [&'static str],
}

impl Info {
    /// The most counters that a strategy can have.
    pub const MOST_COUNTERS: usize = 8;

    /// `name` is what `--sync` or `--balancer` takes: lower-case letters, digits and dashes. `summary` is one sentence,
    /// for the help and the side panel.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, family: Family::Other, parameters: &[], counters: &[] }
    }

    /// Where the window lists a strategy.
    pub const fn family(self, family: Family) -> Self {
        Self { family, ..self }
    }

    /// Each becomes a flag, an option of sweeps and lessons, and a slider. Those are called `NAME-PARAMETER`.
    pub const fn parameters(self, parameters: &'static [Parameter]) -> Self {
        Self { parameters, ..self }
    }

    /// The names of a strategy's own counts, which reach reports and plots. It counts by their places in this list.
    pub const fn counters(self, counters: &'static [&'static str]) -> Self {
        Self { counters, ..self }
    }
}

/// A kind of strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Family {
    /// It locks what an action uses. The window offers its lock boxes.
    Locks,
    /// It runs an action first, and looks for conflicts afterwards.
    Optimistic,
    /// It gives the same world on any number of threads.
    Deterministic,
    /// None of those.
    Other,
}

/// A whole number that the user can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(crate) least: u32,
    pub(crate) most: u32,
    pub(crate) default: u32,
}

impl Parameter {
    /// The program refuses any value outside `allowed`.
    pub const fn new(
        name: &'static str,
        help: &'static str,
        allowed: RangeInclusive<u32>,
        default: u32,
    ) -> Self {
        Self { name, help, least: *allowed.start(), most: *allowed.end(), default }
    }

    /// As the options spell it.
    pub(crate) fn key(&self, owner: &str) -> String {
        format!("{owner}_{}", self.name).replace('-', "_")
    }
}

/// The values that have been given to plug-ins' parameters. In JSON they stand among the other options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Parameters(pub(crate) BTreeMap<String, u32>);

impl Parameters {
    /// `name` is that of the flag, such as `aria-batch`.
    pub fn set(&mut self, name: &str, value: u32) {
        self.0.insert(name.replace('-', "_"), value);
    }

    /// Its value or its default.
    pub(crate) fn of(&self, owner: &str, parameter: &Parameter) -> u32 {
        self.0.get(&parameter.key(owner)).copied().unwrap_or(parameter.default)
    }
}

impl<'de> Deserialize<'de> for Parameters {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = |(name, value): (String, serde_json::Value)| match value.as_u64().map(u32::try_from) {
            Some(Ok(number)) => Ok((name, number)),
            _ => {
                Err(serde::de::Error::custom(format!("`{name}` is no option, or else takes a whole number")))
            }
        };
        BTreeMap::deserialize(deserializer)?.into_iter().map(number).collect::<Result<_, _>>().map(Self)
    }
}

/// What a plug-in is built for. It is built again whenever any of this changes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// From 1 to 64.
    pub threads: usize,
    /// Of the map, in world units.
    pub width: i32,
    /// Likewise.
    pub height: i32,
    /// Their ids count from 0. A balancer is told its jobs instead, and finds 0 here.
    pub players: usize,
    /// Every entity's id is below this. A balancer finds 0 here.
    pub entities: usize,
    pub(crate) values: Vec<(&'static str, u32)>,
}

impl Setup {
    /// For a world that is not known yet.
    pub(crate) fn of(info: &Info, threads: usize, given: &Parameters) -> Self {
        let values = info.parameters.iter().map(|it| (it.name, given.of(info.name, it))).collect();
        Self { threads, width: 0, height: 0, players: 0, entities: 0, values }
    }

    /// The value of one of the plug-in's parameters, by the name that it declared.
    ///
    /// # Panics
    /// It declared none of that name.
    pub fn parameter(&self, name: &str) -> u32 {
        let found = self.values.iter().find(|it| it.0 == name);
        found.unwrap_or_else(|| panic!("the plug-in has declared no parameter `{name}`")).1
    }
}

/// For the few names that are made from a plug-in's, where a `&'static str` is needed.
pub(crate) fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = names.get(name).copied().unwrap_or_else(|| String::leak(name.into()));
    names.insert(kept);
    kept
}

/// The built-in strategies or balancers, and those that a program has added.
pub(crate) struct Registry<T: 'static>(Mutex<&'static [T]>);

impl<T: Copy> Registry<T> {
    pub const fn new(built_in: &'static [T]) -> Self {
        Self(Mutex::new(built_in))
    }

    pub fn all(&self) -> &'static [T] {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Servers keep references into the old list, so it is never freed.
    pub fn add(&self, item: T) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *all = Vec::leak([*all, &[item]].concat());
    }
}
