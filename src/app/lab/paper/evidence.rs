//! The real and the simulated runs that the report reads, and a note of each one that it asks for.
//!
//! The report is built twice. The first time there are no results, and what it asks for becomes the
//! list of runs. So no figure can lack its runs, and nothing runs that no figure shows.

use crate::app::lab::calibration;
use crate::app::lab::estimate::Repeats;
use crate::app::lab::machine::Machine;
use crate::app::lab::metric::Metric;
use crate::app::lab::results::Results;
use crate::app::lab::setup::{SYNC, Setup, THREADS};
use std::cell::RefCell;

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
    /// Frames that are taken apart for the anatomy of an action.
    pub samples: u64,
    /// A simulated run always gives the same figures, so its repeats are worlds of so many seeds.
    pub seeds: u32,
    /// Frames that a simulated run covers, from the frame `simulated_from` on.
    pub simulated_frames: u64,
    pub simulated_from: u64,
    pub calibration: calibration::Effort,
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
        samples: 10,
        seeds: 9,
        simulated_frames: 10,
        simulated_from: 500,
        calibration: calibration::Effort::FULL,
    };
    /// A few frames from the middle of those 1,000.
    pub const QUICK: Self = Self {
        is_quick: true,
        settle: 480,
        // New threads may share a core for their first milliseconds.
        warmup: 20,
        frames: 10,
        physics_rounds: &[0, 64, 256, 1024],
        samples: 1,
        seeds: 5,
        simulated_frames: 2,
        calibration: calibration::Effort::QUICK,
        ..Self::FULL
    };
}

pub struct Evidence {
    pub effort: Effort,
    pub machine: Machine,
    pub results: Results,
    /// Every run that was asked for has succeeded.
    pub is_complete: bool,
    pub asked_runs: RefCell<Vec<Setup>>,
    /// The runs on the simulated `paper` machine.
    pub asked_simulations: RefCell<Vec<Setup>>,
    /// The worlds of those, in which the model is checked.
    pub asked_models: RefCell<Vec<Setup>>,
}

/// Reads figures at one thread count, from the real runs or from the simulated ones.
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
        let (results, asked_runs, asked_simulations, asked_models) = Default::default();
        Self { effort, machine, results, is_complete: false, asked_runs, asked_simulations, asked_models }
    }

    /// The paper's default world, under one scenario and strategy.
    pub fn world(&self, quests: &str, sync: &str) -> Setup {
        let Effort { settle, warmup, frames, players, .. } = self.effort;
        let setup = Setup { settle, warmup, frames, ..Setup::default() };
        setup.with("players", players.last().copied()).with("quests", quests).with(SYNC, sync)
    }

    /// A few frames of the same world on a simulated machine.
    pub fn simulated(&self, setup: &Setup, machine: &str) -> Setup {
        let Effort { simulated_from, simulated_frames, .. } = self.effort;
        Setup {
            settle: simulated_from,
            warmup: 0,
            frames: simulated_frames,
            ..setup.with("simulate", machine)
        }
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
        if !self.is_model {
            return self.read_runs(&evidence.asked_runs, setup, metric);
        }
        note(&evidence.asked_models, setup);
        let of_seed = |seed: u32| {
            let simulated = evidence.simulated(setup, "paper").with("seed", seed);
            Some((seed, self.read_runs(&evidence.asked_simulations, &simulated, metric).median()?))
        };
        (1..=evidence.effort.seeds).filter_map(of_seed).collect()
    }

    fn read_runs(self, asked: &RefCell<Vec<Setup>>, setup: &Setup, metric: Metric) -> Repeats {
        if metric == Metric::Speedup {
            note(asked, &setup.with(THREADS, 1));
        }
        let setup = setup.with(THREADS, self.threads);
        note(asked, &setup);
        self.evidence.results.read(&setup, &self.evidence.machine, metric)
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
