//! The paper's tables of aborts and writes beside our runs, and our model beside our runs.

use super::evaluation::{self, ABORT_RATES, ROUND_ROBIN, WRITE_RATIOS};
use super::evidence::{Evidence, LEVELS, THREAD_COUNTS};
use super::figures::STRATEGIES;
use crate::app::lab::document::{CROWDED, Table};
use crate::app::lab::results::Metric;
use crate::app::lab::setup::Setup;
use crate::services::picture::chart::figure;

impl Evidence {
    /// These run at every thread count, since a write ratio needs no cores.
    pub fn table_1(&self) -> Table {
        let mut table = Table::new([
            "Contention",
            "Threads",
            "Abort rate: paper",
            "Ours",
            "Model",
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
        let mut table = Table::new(["Round-robin at", "Threads", "Abort rate: paper", "Ours", "Model"]);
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

    /// The model against the runs, wherever both exist.
    pub fn model_errors(&self) -> Table {
        let mut table =
            Table::new(["Strategy", "Threads", "Worlds", "Median error", "Largest error", "Within 15%"]);
        let modelled = self.asked_models.borrow().clone();
        for sync in STRATEGIES {
            for threads in THREAD_COUNTS.into_iter().skip(1).filter(|&threads| self.has_cores(threads)) {
                let error = |setup: &Setup| {
                    let [model, real] = [self.modelled(threads), self.measured(threads)]
                        .map(|at| at.read(setup, Metric::Speedup).median());
                    Some(100.0 * (model? / real? - 1.0))
                };
                let mut errors: Vec<f64> = modelled
                    .iter()
                    .filter(|setup| **setup == setup.with("sync", sync))
                    .filter_map(error)
                    .collect();
                errors.sort_by(|one, other| one.abs().total_cmp(&other.abs()));
                let Some(largest) = errors.last() else { continue };
                table.rows.push(vec![
                    sync.into(),
                    threads.to_string(),
                    errors.len().to_string(),
                    format!("{:.0}%", errors[errors.len() / 2].abs()),
                    format!("{largest:+.0}%"),
                    errors.iter().filter(|error| error.abs() <= 15.0).count().to_string(),
                ]);
            }
        }
        table
    }
}
