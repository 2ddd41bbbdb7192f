//! The runs and the models that the report reads, and a note of each one that it asks for.
//!
//! The report is built twice. The first time there are no results, and what it asks for becomes the
//! list of runs. So no figure can lack its runs, and nothing runs that no figure shows.

use crate::app::lab::estimate::Repeats;
use crate::app::lab::forecast::Prediction;
use crate::app::lab::machine::Machine;
use crate::app::lab::results::{Metric, Results};
use crate::app::lab::setup::{SYNC, Setup, THREADS};
use std::cell::RefCell;
use std::collections::HashMap;

/// The paper's.
pub const THREAD_COUNTS: [usize; 4] = [1, 2, 4, 8];
/// The paper's contention levels, and the scenario of each.
pub const LEVELS: [(&str, &str); 3] = [("low", "none"), ("medium", "centre"), ("high", "one")];

/// The figure of a run that says how many threads the machine ran side by side just after it.
pub const CEILING: &str = "ceiling";

/// How much is measured.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub is_quick: bool,
    pub repeats: u32,
    pub settle: u64,
    pub warmup: u64,
    pub frames: u64,
    /// From the fewest to the most, which is what every other figure uses.
    pub players: &'static [u32],
    pub physics_rounds: &'static [u32],
    pub stretches: u64,
}

impl Effort {
    /// The paper's 1,000 frames, from the start of the world.
    pub const FULL: Self = Self {
        is_quick: false,
        repeats: 9,
        settle: 0,
        warmup: 5,
        frames: 1000,
        players: &[600, 1000, 1400, 2000],
        physics_rounds: &[0, 64, 256, 1024, 4096],
        stretches: 10,
    };
    /// A few frames from the middle of those 1,000.
    pub const QUICK: Self = Self {
        is_quick: true,
        settle: 500,
        warmup: 2,
        frames: 8,
        physics_rounds: &[0, 64, 256, 1024],
        stretches: 1,
        ..Self::FULL
    };
}

pub struct Evidence {
    pub effort: Effort,
    pub machine: Machine,
    pub results: Results,
    /// Every run that was asked for has succeeded.
    pub is_complete: bool,
    pub models: HashMap<Setup, Vec<Prediction>>,
    pub asked_runs: RefCell<Vec<Setup>>,
    pub asked_models: RefCell<Vec<Setup>>,
}

/// Reads figures at one thread count, from the runs or from the model.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub evidence: &'a Evidence,
    pub threads: usize,
    pub is_model: bool,
}

fn note(list: &RefCell<Vec<Setup>>, setup: &Setup) {
    let mut list = list.borrow_mut();
    if !list.contains(setup) {
        list.push(setup.clone());
    }
}

impl Evidence {
    pub fn new(effort: Effort, machine: Machine) -> Self {
        let (results, models, asked_runs, asked_models) = Default::default();
        Self { effort, machine, results, is_complete: false, models, asked_runs, asked_models }
    }

    /// The paper's default world, under one scenario and strategy.
    pub fn world(&self, quests: &str, sync: &str) -> Setup {
        let Effort { settle, warmup, frames, players, .. } = self.effort;
        let setup = Setup { settle, warmup, frames, ..Setup::default() };
        setup.with("players", players.last().copied()).with("quests", quests).with(SYNC, sync)
    }

    /// Also gives the runs that `read` asked for.
    pub fn noting_runs<T>(&self, read: impl FnOnce() -> T) -> (T, Vec<Setup>) {
        let before = self.asked_runs.take();
        let (found, own) = (read(), self.asked_runs.replace(before));
        own.iter().for_each(|setup| note(&self.asked_runs, setup));
        (found, own)
    }

    /// The median of the ceilings that were measured beside these runs.
    pub fn ceiling_of(&self, setups: &[Setup]) -> Option<f64> {
        let runs = setups.iter().flat_map(|setup| self.results.runs_of(setup));
        Some(crate::app::lab::estimate::Estimate::of(runs.filter_map(|run| run.figure(CEILING)))?.median)
    }

    pub fn has_cores(&self, threads: usize) -> bool {
        threads <= self.machine.cores
    }

    /// The most of the paper's thread counts that have a core each.
    pub fn most_threads(&self) -> usize {
        THREAD_COUNTS.into_iter().rfind(|&threads| self.has_cores(threads)).unwrap_or(1)
    }

    pub fn measured(&self, threads: usize) -> Reader<'_> {
        Reader { evidence: self, threads, is_model: false }
    }

    pub fn modelled(&self, threads: usize) -> Reader<'_> {
        Reader { evidence: self, threads, is_model: true }
    }
}

impl Reader<'_> {
    pub fn read(self, setup: &Setup, metric: Metric) -> Repeats {
        let evidence = self.evidence;
        if self.is_model {
            return self.predicted(setup, metric);
        }
        if metric == Metric::Speedup {
            note(&evidence.asked_runs, &setup.with(THREADS, 1));
        }
        let setup = setup.with(THREADS, self.threads);
        note(&evidence.asked_runs, &setup);
        evidence.results.read(&setup, &evidence.machine, metric)
    }

    fn predicted(self, setup: &Setup, metric: Metric) -> Repeats {
        note(&self.evidence.asked_models, setup);
        let alone = self.evidence.measured(1).read(setup, Metric::Time).median();
        let rows = self.evidence.models.get(setup).into_iter().flatten();
        Repeats::single(rows.into_iter().find(|row| row.threads == self.threads).and_then(
            |row| match metric {
                Metric::Speedup => Some(row.speedup),
                // The median of many runs is a steadier starting point than the model's one recording.
                Metric::Time => Some(alone? / row.speedup),
                Metric::Aborts => Some(100.0 * row.abort_rate),
                _ => None,
            },
        ))
    }

    /// The figure of `setup` over that of `other`.
    pub fn ratio(self, metric: Metric, setup: &Setup, other: &Setup) -> Repeats {
        self.read(setup, metric).over(&self.read(other, metric))
    }

    pub fn against_locks(self, metric: Metric, setup: &Setup) -> Repeats {
        self.ratio(metric, setup, &under(setup, "locks"))
    }
}

/// The same world under another strategy, without what only the STM reads.
pub fn under(setup: &Setup, sync: &str) -> Setup {
    setup.with(SYNC, sync).with("granularity", "entity")
}
