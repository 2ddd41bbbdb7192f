//! The paper's tables of aborts and writes beside our runs, and our model beside our runs.

use super::evaluation::{self, ABORT_RATES, ROUND_ROBIN, WRITE_RATIOS};
use super::evidence::{Evidence, LEVELS, THREAD_COUNTS};
use super::figures::STRATEGIES;
use crate::app::lab::document::{CROWDED, Table};
use crate::app::lab::forecast::TOLERANCE;
use crate::app::lab::metric::Metric;
use crate::app::lab::setup::{Setup, THREADS};
use crate::services::picture::chart::figure;

impl Evidence {
    /// These run at every thread count, since a write ratio needs no cores.
    pub fn table_1(&self) -> Table {
        let mut table = Table::new([
            "Contention",
            "Threads",
            "Abort rate: paper",
            "Ours",
            "Simulated",
            "Write ratio: paper",
            "Ours",
        ]);
        for (level, (name, quests)) in LEVELS.into_iter().enumerate() {
            for (column, threads) in THREAD_COUNTS.into_iter().enumerate() {
                let world = self.world(quests, "stm");
                let mut row =
                    vec![name.into(), threads.to_string(), format!("{}%", ABORT_RATES[level][column])];
                row.extend(self.abort_cells(&world, threads));
                row.extend([
                    format!("{:.2}%", WRITE_RATIOS[level][column]),
                    self.percent(&world, threads, Metric::WriteRatio),
                ]);
                table.rows.push(row);
            }
        }
        table
    }

    pub fn round_robin_table(&self) -> Table {
        let mut table = Table::new(["Round-robin at", "Threads", "Abort rate: paper", "Ours", "Simulated"]);
        for (case, quests, always_write, rate) in ROUND_ROBIN {
            for threads in THREAD_COUNTS.into_iter().skip(1) {
                let mut row = vec![
                    case.into(),
                    threads.to_string(),
                    if threads == 8 { format!("{rate}%") } else { String::new() },
                ];
                row.extend(self.abort_cells(&evaluation::round_robin(self, quests, always_write), threads));
                table.rows.push(row);
            }
        }
        table
    }

    fn abort_cells(&self, world: &Setup, threads: usize) -> [String; 2] {
        let model = self.modelled(threads).read(world, Metric::Aborts).median();
        [
            self.percent(world, threads, Metric::Aborts),
            model.map(|rate| figure(rate) + "%").unwrap_or_default(),
        ]
    }

    fn percent(&self, world: &Setup, threads: usize, metric: Metric) -> String {
        let mark = if self.has_cores(threads) { "" } else { CROWDED };
        self.measured(threads)
            .read(world, metric)
            .estimate()
            .map(|found| found.show("%") + mark)
            .unwrap_or_default()
    }

    /// The speed-up of every modelled world on `machine`, at each thread count that could be measured too.
    pub fn model_checks(&self, machine: &str) -> Vec<(Setup, Setup)> {
        let counts = THREAD_COUNTS.into_iter().skip(1).filter(|&threads| self.has_cores(threads));
        let worlds = self.asked_models.borrow().clone();
        let pairs = counts.flat_map(|threads| worlds.iter().map(move |world| world.with(THREADS, threads)));
        let is_measured = |real: &Setup| self.speedup(real).is_some();
        pairs.filter(is_measured).map(|real| (self.simulated(&real, machine), real)).collect()
    }

    fn speedup(&self, setup: &Setup) -> Option<f64> {
        self.results.read(setup, &self.machine, Metric::Speedup).median()
    }

    /// The errors of those of `sync`, or else of all, from the least to the largest.
    pub fn model_errors(&self, checks: &[(Setup, Setup)], sync: Option<&str>) -> Vec<f64> {
        let checks =
            checks.iter().filter(|(_, real)| sync.is_none_or(|sync| *real == real.with("sync", sync)));
        let mut errors: Vec<f64> = checks
            .filter_map(|(model, real)| Some(self.speedup(model)? / self.speedup(real)? - 1.0))
            .collect();
        errors.sort_by(|one, other| one.abs().total_cmp(&other.abs()));
        errors
    }

    pub fn model_table(&self, checks: &[(Setup, Setup)]) -> Table {
        let mut table = Table::new(["Strategy", "Runs", "Median error", "Largest error", "Within 15%"]);
        for sync in STRATEGIES {
            let errors = self.model_errors(checks, Some(sync));
            let Some(largest) = errors.last() else { continue };
            table.rows.push(vec![
                sync.into(),
                errors.len().to_string(),
                format!("{:.0}%", 100.0 * errors[errors.len() / 2].abs()),
                format!("{:+.0}%", 100.0 * largest),
                errors.iter().filter(|error| error.abs() <= TOLERANCE).count().to_string(),
            ]);
        }
        table
    }
}
