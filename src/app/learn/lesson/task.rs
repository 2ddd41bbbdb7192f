//! What a step asks of the student.

use super::world::{OptionValues, with_values};
use crate::engine::config::{Options, as_name};
use crate::error::Error;
use crate::limits;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    Question(Question),
    Prediction(Prediction),
    Goal(Goal),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    pub ask: String,
    /// Without any, the student writes an answer, which the teacher reads.
    pub choices: Vec<String>,
    /// The right choice, counted from 1.
    pub answer: Option<usize>,
    /// Shown once the student has answered.
    pub why: String,
}

/// How will a figure change? The file holds no answer: that is measured, once the student has said.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Prediction {
    pub ask: String,
    pub figure: Figure,
    pub why: String,
    pub change: OptionValues,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PredictionFile {
    pub ask: String,
    pub figure: Figure,
    #[serde(default)]
    pub why: String,
    /// It is read as any options are.
    #[serde(rename = "change")]
    _change: serde::de::IgnoredAny,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    Falls,
    Stays,
    Rises,
}

impl Trend {
    pub const ALL: [Self; 3] = [Self::Falls, Self::Stays, Self::Rises];
    /// Within this factor either way, a figure has stayed about the same.
    const ALIKE: f64 = 1.25;

    pub fn of(before: f64, after: f64) -> Self {
        if after * Self::ALIKE < before {
            Self::Falls
        } else if after > before * Self::ALIKE {
            Self::Rises
        } else {
            Self::Stays
        }
    }

    pub fn words(self) -> &'static str {
        ["Lower", "About the same", "Higher"][self as usize]
    }
}

/// Besides these, every measured frame must pass the audit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Goal {
    /// The options that the student may set. The others are the step's own, whatever the window shows.
    pub may_change: Vec<String>,
    /// The explorer must find no bug in the strategy.
    pub explorer: bool,
    pub at_least: BTreeMap<Figure, f64>,
    pub at_most: BTreeMap<Figure, f64>,
}

impl Goal {
    /// What a goal can let a student change. None of them changes the world, the machine or the checks.
    pub const CHANGEABLE: [&str; 8] =
        ["sync", "balancer", "threads", "depth", "stm", "granularity", "contention", "partial-rollback"];

    pub fn allows(&self, option: &str) -> bool {
        self.may_change.iter().any(|name| as_name(name) == as_name(option))
    }
}

/// What is measured, on simulated cores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Figure {
    #[default]
    Speedup,
    Waits,
    Aborts,
    Imbalance,
    FalseSharing,
    WrongFrames,
}

impl Figure {
    pub const ALL: [Self; 6] =
        [Self::Speedup, Self::Waits, Self::Aborts, Self::Imbalance, Self::FalseSharing, Self::WrongFrames];

    /// Its name, its unit, and what it means.
    pub fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Speedup => (
                "Speed-up",
                " ×",
                "How many times faster the actions run than on one core without synchronisation",
            ),
            Self::Waits => ("Waits", " per 100 actions", "How often a thread has to wait for another"),
            Self::Aborts => ("Aborts", " per 100 actions", "How often an attempt is thrown away"),
            Self::Imbalance => ("Imbalance", " ×", "The busiest thread's time over the mean. 1 is even"),
            Self::FalseSharing => (
                "False sharing",
                "% of conflicts",
                "Waits and aborts between actions that did not affect each other",
            ),
            Self::WrongFrames => ("Wrong frames", "%", "Frames that fail the audit"),
        }
    }

    pub fn with_unit(self, value: f64) -> String {
        crate::services::picture::words::amount(value) + self.words().1
    }
}

impl Task {
    /// `options` are its step's.
    pub fn check(&self, options: &Options) -> Result<(), String> {
        let is_long =
            |texts: &[&String]| texts.iter().any(|text| text.chars().count() > limits::LESSON_TEXT_CHARS);
        let cause = match self {
            Self::Question(Question { ask, .. }) | Self::Prediction(Prediction { ask, .. }) if ask.trim().is_empty() => {
                "the question (`ask`) is empty".into()
            }
            Self::Question(Question { ask, why, .. }) | Self::Prediction(Prediction { ask, why, .. }) if is_long(&[ask, why]) => {
                format!("a text is longer than {} characters", limits::LESSON_TEXT_CHARS)
            }
            Self::Question(Question { choices, answer: Some(answer), .. }) if !(1..=choices.len()).contains(answer) => {
                format!("the `answer` is the number of one of the {} `choices`, counted from 1", choices.len())
            }
            Self::Question(Question { choices, .. }) if choices.iter().any(|choice| choice.trim().is_empty()) => "a choice is empty".into(),
            Self::Question(_) => return Ok(()),
            _ if !options.simulate.is_on() => {
                "this is measured on simulated cores, so that it is the same for everyone. Give the option `simulate`".into()
            }
            Self::Prediction(Prediction { change, .. }) if change.is_empty() => "a prediction must change some option (`change`)".into(),
            Self::Prediction(Prediction { change, .. }) if ["map", "quests", "simulate"].iter().any(|it| change.contains_key(*it)) => {
                "a prediction cannot change the map, the quests or the machine".into()
            }
            Self::Prediction(Prediction { change, .. }) => {
                return with_values(options, change, &Default::default()).map(drop).map_err(|error| error.to_string());
            }
            Self::Goal(goal) if goal.may_change.is_empty() => "a goal must let the student change some option (`may_change`)".into(),
            Self::Goal(goal) if goal.at_least.values().chain(goal.at_most.values()).any(|bound| !(0.0..1e9).contains(bound)) => {
                "a goal's bounds are numbers from 0".into()
            }
            Self::Goal(goal) => match goal.may_change.iter().find(|name| !Goal::CHANGEABLE.contains(&as_name(name).as_str())) {
                Some(name) => Error::unknown_name("option that a student may change called", name, Goal::CHANGEABLE).to_string(),
                None => return Ok(()),
            },
        };
        Err(cause)
    }
}
