//! What a plot or a table can show, and how each follows from a run's figures.

use crate::engine::config::{Choice, Options, as_name, intern};
use crate::engine::sync::strategies;
use crate::error::{Error, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Time,
    Speedup,
    Throughput,
    Frame,
    SlowFrame,
    Aborts,
    Waits,
    WriteRatio,
    Imbalance,
    Moved,
    Latency,
    SlowAction,
    FalseSharing,
    /// Plots of several figures at once, which have no column in a table.
    Breakdown,
    AbortCauses,
    Winner,
    /// A plug-in's, by its name.
    Counter(&'static str),
}

impl Choice for Metric {
    const ALL: &'static [Self] = &[
        Self::Time,
        Self::Speedup,
        Self::Throughput,
        Self::Frame,
        Self::SlowFrame,
        Self::Aborts,
        Self::Waits,
        Self::WriteRatio,
        Self::Imbalance,
        Self::Moved,
        Self::Latency,
        Self::SlowAction,
        Self::FalseSharing,
        Self::Breakdown,
        Self::AbortCauses,
        Self::Winner,
    ];

    fn name(self) -> &'static str {
        self.words().0
    }

    /// It serves as the label of an axis.
    fn summary(self) -> &'static str {
        self.words().1
    }
}

impl Metric {
    /// These, and the counters of every strategy.
    pub fn all() -> Vec<Self> {
        let counters = BTreeSet::from_iter(strategies().iter().flat_map(|info| info.counters));
        Self::ALL.iter().copied().chain(counters.into_iter().map(|&name| Self::Counter(name))).collect()
    }

    pub fn named(text: &str) -> Result<Self> {
        let found = Self::all().into_iter().find(|metric| as_name(metric.name()) == as_name(text.trim()));
        found.ok_or_else(|| Error::unknown_name("plot", text, Self::all().into_iter().map(Self::name)))
    }

    pub fn is_one_figure(self) -> bool {
        !matches!(self, Self::Breakdown | Self::AbortCauses | Self::Winner)
    }

    /// Whether a run under `options` would leave it unmeasured.
    pub fn needs_explaining(self, options: &Options) -> bool {
        let is_of_actions = matches!(self, Self::Latency | Self::SlowAction) && !options.simulate.is_on();
        (is_of_actions || self == Self::FalseSharing) && !options.explain
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Time => ("time", "Request time per action (ns)"),
            Self::Speedup => ("speedup", "Speed-up over one thread (×)"),
            Self::Throughput => ("throughput", "Throughput (million actions/s)"),
            Self::Frame => ("frame", "Median frame time (ms)"),
            Self::SlowFrame => ("slow-frame", "99th percentile frame time (ms)"),
            Self::Aborts => ("aborts", "Abort rate (% of attempts)"),
            Self::Waits => ("waits", "Waits per 100 actions"),
            Self::WriteRatio => ("write-ratio", "Write ratio (% of accesses)"),
            Self::Moved => ("moved", "Actions that moved (%)"),
            Self::Latency => ("latency", "Median action, first attempt to commit (µs)"),
            Self::SlowAction => ("slow-action", "99th percentile action, first attempt to commit (µs)"),
            Self::FalseSharing => ("false-sharing", "False sharing (% of waits and aborts)"),
            Self::Breakdown => ("breakdown", "The threads' time in the request stage (%)"),
            Self::AbortCauses => ("abort-causes", "Aborts per 100 actions, by cause"),
            Self::Winner => ("winner", "The fastest, and its speed over the next"),
            Self::Counter(name) => (name, intern(&format!("{} per 100 actions", name.replace('_', " ")))),
            Self::Imbalance => ("imbalance", "Busiest thread over the mean (×)"),
        }
    }

    /// A speed-up takes two runs, so of one it gives the time.
    pub(super) fn of(self, figure: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
        Some(match self {
            Self::Time | Self::Speedup | Self::Winner => figure("request_ns_per_action")?,
            Self::Throughput => 1e3 / figure("request_ns_per_action")?,
            Self::Frame => figure("frame_ms_p50")?,
            Self::SlowFrame => figure("frame_ms_p99")?,
            Self::Aborts => 100.0 * figure("abort_rate")?,
            Self::Waits => 100.0 * figure("lock_waits")? / figure("actions")?,
            Self::WriteRatio => 100.0 * figure("write_ratio")?,
            Self::Moved => 100.0 * figure("actions_that_moved")? / figure("actions")?,
            Self::Imbalance => figure("imbalance")?,
            Self::Latency => figure("action_us_p50")?,
            Self::SlowAction => figure("action_us_p99")?,
            Self::FalseSharing => {
                100.0 * figure("sharing_false")? / (figure("sharing_false")? + figure("sharing_true")?)
            }
            Self::Breakdown | Self::AbortCauses => return None,
            Self::Counter(name) => 100.0 * figure(&format!("counters_{name}"))? / figure("actions")?,
        })
    }
}

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A journal may name the counter of a plug-in that this program lacks.
impl<'de> Deserialize<'de> for Metric {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        String::deserialize(deserializer)
            .map(|name| Self::named(&name).unwrap_or_else(|_| Self::Counter(intern(&name))))
    }
}
