//! Finished runs, and the figures that can be read from them.

use super::estimate::Repeats;
use super::machine::Machine;
use super::metric::Metric;
use super::setup::{Setup, THREADS};
use crate::app::simulation::Report;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, HashMap};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub setup: Setup,
    /// Counted from 1.
    pub repeat: u32,
    pub machine: Machine,
    /// In seconds since 1970.
    pub started: u64,
    /// It had more workers than the machine has cores, so its timings say nothing of scaling.
    pub oversubscribed: bool,
    /// Every option in force.
    pub config: Map<String, Value>,
    /// Those of `run --json`, with nested names joined by `_`. A failed run has none.
    pub figures: Map<String, Value>,
    pub error: Option<String>,
}

impl Run {
    pub fn figure(&self, name: &str) -> Option<f64> {
        self.figures.get(name)?.as_f64()
    }
}

pub fn figures_of(report: &Report) -> Map<String, Value> {
    let mut figures = Map::new();
    let Ok(Value::Object(fields)) = serde_json::to_value(report) else { return figures };
    for (name, value) in fields {
        match value {
            _ if matches!(name.as_str(), "config" | "histograms" | "tasks") => {}
            Value::Object(parts) => {
                figures.extend(parts.into_iter().map(|(part, value)| (format!("{name}_{part}"), value)))
            }
            Value::Null => {}
            value => drop(figures.insert(name, value)),
        }
    }
    figures.extend(
        report.tasks.iter().map(|task| (format!("task_{}_seconds", task.name), task.busy_seconds.into())),
    );
    figures.insert("coalesced".into(), report.tasks.iter().map(|task| task.coalesced).sum::<u64>().into());
    // With no actions these are not numbers, which JSON holds as null.
    let (actions, aborts) = (report.actions as f64, report.aborts as f64);
    figures.insert("request_ns_per_action".into(), (report.request_seconds * 1e9 / actions).into());
    figures.insert("abort_rate".into(), (aborts / (aborts + actions)).into());
    figures
}

#[derive(Clone, Debug, Default)]
pub struct Results(HashMap<Setup, BTreeMap<(u32, Machine), Run>>);

impl Results {
    /// Says whether the run was news. One that succeeded is never replaced.
    pub fn add(&mut self, run: Run) -> bool {
        let (runs, key) = (self.0.entry(run.setup.clone()).or_default(), (run.repeat, run.machine.clone()));
        let is_news = runs.get(&key).is_none_or(|known| known.error.is_some() && *known != run);
        if is_news {
            runs.retain(|_, known| known.repeat != run.repeat || known.error.is_none());
            runs.insert(key, run);
        }
        is_news
    }

    pub fn retain(&mut self, keep: impl Fn(&Run) -> bool) {
        self.0.values_mut().for_each(|runs| runs.retain(|_, run| keep(run)));
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.0.values().flat_map(BTreeMap::values)
    }

    /// In the order in which they were started.
    pub fn into_runs(self) -> Vec<Run> {
        let mut runs: Vec<Run> = self.0.into_values().flat_map(BTreeMap::into_values).collect();
        runs.sort_by_key(|run| (run.started, run.repeat));
        runs
    }

    /// In the order of their repeats.
    pub fn runs_of<'a>(&'a self, setup: &Setup) -> impl Iterator<Item = &'a Run> + use<'a> {
        self.0.get(setup).into_iter().flat_map(BTreeMap::values)
    }

    /// Those on which `setup` has succeeded.
    pub fn machines_of(&self, setup: &Setup) -> Vec<&Machine> {
        let mut machines: Vec<_> =
            self.runs_of(setup).filter(|run| run.error.is_none()).map(|run| &run.machine).collect();
        machines.sort();
        machines.dedup();
        machines
    }

    pub fn is_oversubscribed(&self, setup: &Setup, machine: &Machine) -> bool {
        self.runs_of(setup).any(|run| run.oversubscribed && run.machine == *machine)
    }

    /// Whether every run passed its audit. `None` if none was audited.
    pub fn passes_audit(&self, setup: &Setup) -> Option<bool> {
        self.runs_of(setup)
            .filter_map(|run| run.figures.get("audit_ok")?.as_bool())
            .reduce(|all, one| all && one)
    }

    /// The one way to read figures, and it takes a machine: so none from two are ever pooled or divided.
    pub fn read(&self, setup: &Setup, machine: &Machine, metric: Metric) -> Repeats {
        let of = |setup: &Setup| -> Repeats {
            let runs = self.runs_of(setup).filter(|run| run.machine == *machine);
            runs.filter_map(|run| Some((run.repeat, metric.of(&|name| run.figure(name))?))).collect()
        };
        if metric == Metric::Speedup { of(&setup.with(THREADS, 1)).over(&of(setup)) } else { of(setup) }
    }
}
