//! What a sweep found: a median for each combination, and its comparison with a baseline.

use super::{Cell, Shard, Sweep};
use crate::app::lab::document::{CROWDED, Document, Table};
use crate::app::lab::estimate::{Difference, Estimate, LEAST_REPEATS, Repeats, intervals_in_words};
use crate::app::lab::machine::Machine;
use crate::app::lab::metric::Metric;
use crate::app::lab::outputs;
use crate::app::lab::results::{Results, Run};
use crate::app::lab::runner::pending;
use crate::app::lab::setup::{SYNC, THREADS, plain};
use crate::engine::config::Choice;
use crate::error::Result;
use crate::limits;
use serde_json::{Map, Value, json};
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

pub struct Findings<'a> {
    pub(super) sweep: &'a Sweep,
    pub(super) results: Results,
    pub(super) cells: Vec<Cell>,
    /// The axes along the plots' bottom and in their legend.
    pub(super) x: Option<usize>,
    pub(super) series: Option<usize>,
    /// The contenders and strategies that failed an audit. Passing elsewhere does not make one right.
    unsound: HashSet<(Option<String>, Option<Value>)>,
}

/// One combination on one machine.
struct Row<'a> {
    cell: &'a Cell,
    machine: &'a Machine,
    oversubscribed: bool,
    /// Its time over the baseline's, unless it is the baseline or that ran elsewhere.
    ratio: Option<Estimate>,
    /// Only one of the two is simulated, so they have no ratio.
    is_mixed: bool,
    baseline_oversubscribed: bool,
    audit_ok: Option<bool>,
    is_unsound: bool,
    /// It or the baseline failed an audit, so the faster of the two is no winner.
    is_void: bool,
}

pub(super) const FAILED_AUDIT: &str = "failed its audit";

impl<'a> Findings<'a> {
    pub(super) fn new(sweep: &'a Sweep, results: Results) -> Self {
        let (x, series) = sweep.roles();
        let findings = Self { sweep, results, cells: sweep.cells(), x, series, unsound: HashSet::new() };
        let unsound = findings.cells.iter().filter(|cell| findings.fails_audit(cell)).map(entrant).collect();
        Self { unsound, ..findings }
    }

    pub fn runs(&self) -> Vec<&Run> {
        self.cells
            .iter()
            .flat_map(|cell| &cell.setups)
            .flat_map(|setup| self.results.runs_of(setup))
            .collect()
    }

    pub fn missing(&self) -> usize {
        pending(&self.sweep.setups(None), self.sweep.repeats, &self.results).len()
    }

    /// In one shard, or in all.
    pub fn failed(&self, shard: Option<Shard>) -> usize {
        let setups = self.sweep.setups(shard);
        setups.iter().flat_map(|setup| self.results.runs_of(setup)).filter(|run| run.error.is_some()).count()
    }

    /// Over all the cell's seeds.
    pub(super) fn read(&self, cell: &Cell, machine: &Machine, metric: Metric) -> Repeats {
        Repeats::pooled(cell.setups.iter().map(|setup| self.results.read(setup, machine, metric)))
    }

    pub(super) fn machines_of(&self, cell: &Cell) -> BTreeSet<&Machine> {
        cell.setups.iter().flat_map(|setup| self.results.machines_of(setup)).collect()
    }

    fn passes_audit(&self, cell: &Cell) -> Option<bool> {
        cell.setups.iter().filter_map(|setup| self.results.passes_audit(setup)).reduce(|all, one| all && one)
    }

    fn fails_audit(&self, cell: &Cell) -> bool {
        self.passes_audit(cell) == Some(false)
    }

    pub(super) fn is_unsound(&self, cell: &Cell) -> bool {
        self.unsound.contains(&entrant(cell))
    }

    /// Says so, if any combination failed its audit.
    pub fn audit_warning(&self) -> Option<String> {
        let failed: Vec<&Cell> = self.cells.iter().filter(|cell| self.fails_audit(cell)).collect();
        let (count, first) = (failed.len(), failed.first()?.setup().in_words());
        Some(format!(
            "{count} of the combinations failed the audit, so their times are of wrong results. The first is: {first}"
        ))
    }

    pub(super) fn value(&self, cell: &Cell, axis: usize) -> &Value {
        &self.sweep.axes[axis].values[cell.picks[axis]]
    }

    /// The axis whose first value the others are compared with.
    fn compared(&self) -> Option<usize> {
        self.series.or(self.x)
    }

    /// Strategies and balancers differ in the request stage, and schedulers in all the rest.
    pub(super) fn yardstick(&self) -> Metric {
        let mut varied = self.sweep.varied().map(|axis| self.sweep.axes[axis].name.as_str());
        if varied.any(|name| matches!(name, "scheduler" | "batch")) { Metric::Frame } else { Metric::Time }
    }

    fn rows(&self) -> Vec<Row<'_>> {
        let mut rows = Vec::new();
        // The compared axis is the innermost, so a run of cells begins with its baseline.
        for group in self.cells.chunks(self.compared().map_or(1, |axis| self.sweep.axes[axis].values.len())) {
            for (index, cell) in group.iter().enumerate() {
                rows.extend(self.machines_of(cell).into_iter().map(|machine| {
                    let time = |cell: &Cell| self.read(cell, machine, self.yardstick());
                    let is_mixed = cell.setup().is_simulated() != group[0].setup().is_simulated();
                    Row {
                        is_mixed,
                        cell,
                        machine,
                        oversubscribed: self.results.is_oversubscribed(cell.setup(), machine),
                        ratio: time(cell)
                            .over(&time(&group[0]))
                            .estimate()
                            .filter(|_| index > 0 && !is_mixed),
                        baseline_oversubscribed: self.results.is_oversubscribed(group[0].setup(), machine),
                        audit_ok: self.passes_audit(cell),
                        is_unsound: self.is_unsound(cell),
                        is_void: self.is_unsound(cell) || self.is_unsound(&group[0]),
                    }
                }));
            }
        }
        rows
    }

    fn estimate(&self, row: &Row<'_>, metric: Metric) -> Option<Estimate> {
        self.read(row.cell, row.machine, metric).estimate()
    }

    /// Those that the file asks for, or else the usual ones that have something to show.
    pub fn metrics(&self) -> Vec<Metric> {
        if !self.sweep.plots.is_empty() {
            return self.sweep.plots.clone();
        }
        let rows = self.rows();
        let is_ever =
            |metric| rows.iter().any(|row| self.estimate(row, metric).is_some_and(|found| found.high > 0.0));
        let scales = self.sweep.varied().any(|axis| self.sweep.axes[axis].name == THREADS);
        let usual = [self.yardstick(), Metric::Speedup, Metric::Aborts, Metric::Waits].into_iter();
        usual
            .filter(|&metric| {
                metric == self.yardstick() || is_ever(metric) && (scales || metric != Metric::Speedup)
            })
            .collect()
    }

    pub fn table(&self, metrics: &[Metric]) -> Table {
        let (rows, axes) = (self.rows(), &self.sweep.axes);
        let mut metrics = Vec::from_iter(metrics.iter().copied().filter(|metric| metric.is_one_figure()));
        metrics.extend(metrics.is_empty().then(|| self.yardstick()));
        let several = rows.iter().any(|row| row.machine != rows[0].machine);
        let mut table = Table::new(self.sweep.varied().map(|axis| axes[axis].label()));
        table.header.extend(several.then(|| "Machine".into()));
        let is_any_simulated = rows.iter().any(|row| row.cell.setup().is_simulated());
        table.header.extend(is_any_simulated.then(|| "Times".into()));
        let is_audited = rows.iter().any(|row| row.audit_ok.is_some());
        table.header.extend(is_audited.then(|| "Audit".into()));
        table.header.push("Runs".into());
        table.header.extend(metrics.iter().map(|metric| metric.summary().into()));
        let baseline =
            self.compared().map(|axis| format!("{} {}", axes[axis].label(), plain(&axes[axis].values[0])));
        table.header.extend(baseline.map(|baseline| format!("Time against {baseline}")));
        for row in &rows {
            let mark = if row.oversubscribed { CROWDED } else { "" };
            let mut cells: Vec<_> =
                self.sweep.varied().map(|axis| plain(self.value(row.cell, axis))).collect();
            cells.extend(several.then(|| row.machine.host.clone()));
            let source = if row.cell.setup().is_simulated() { "simulated" } else { "measured" };
            cells.extend(is_any_simulated.then(|| source.into()));
            cells.extend(
                is_audited.then(|| row.audit_ok.map_or("", |ok| if ok { "passed" } else { "FAILED" }).into()),
            );
            cells.push(self.estimate(row, Metric::Frame).map_or(0, |found| found.repeats).to_string());
            let shown =
                |&metric| self.estimate(row, metric).map(|found| found.show("") + mark).unwrap_or_default();
            cells.extend(metrics.iter().map(shown));
            cells.extend(self.compared().map(|axis| comparison(row, row.cell.picks[axis] == 0)));
            table.rows.push(cells);
        }
        table
    }

    /// A flat record for each combination and machine.
    fn summary(&self) -> Vec<Map<String, Value>> {
        let metrics = Vec::from_iter(Metric::all().into_iter().filter(|metric| metric.is_one_figure()));
        let record = |row: &Row<'_>| {
            let names =
                self.sweep.axes.iter().enumerate().filter(|&(axis, _)| Some(axis) != self.sweep.pooled());
            let mut record: Map<_, _> =
                names.map(|(index, axis)| (axis.name.clone(), self.value(row.cell, index).clone())).collect();
            let frame = self.estimate(row, Metric::Frame);
            record.insert("host".into(), row.machine.host.clone().into());
            record.insert("oversubscribed".into(), row.oversubscribed.into());
            record.insert("repeats".into(), frame.map(|found| found.repeats).into());
            record.insert("confidence".into(), frame.map(|found| found.confidence).into());
            let metrics = metrics.iter().map(|&metric| (metric.name(), self.estimate(row, metric)));
            for (name, found) in metrics.chain([("time-ratio", row.ratio)]) {
                let name = name.replace('-', "_");
                record.insert(name.clone(), found.map(|found| found.median).into());
                record.insert(format!("{name}_low"), found.map(|found| found.low).into());
                record.insert(format!("{name}_high"), found.map(|found| found.high).into());
            }
            record.insert(
                "difference".into(),
                json!(row.ratio.filter(|_| !row.is_void).map(Estimate::against_one)),
            );
            record.insert("audit_ok".into(), row.audit_ok.into());
            record.insert("seeds".into(), row.cell.setups.len().into());
            record.insert("build".into(), row.machine.version.clone().into());
            record.insert("simulated".into(), row.cell.setup().given.get("simulate").map(plain).into());
            record
        };
        self.rows().iter().map(record).collect()
    }

    pub(super) fn intervals(&self) -> String {
        let repeats = |cell: &Cell| if cell.setup().is_simulated() { 1 } else { self.sweep.repeats };
        let seeds = self.cells.first().map_or(1, |cell| cell.setups.len() as u32);
        let is_short = |cell: &Cell| {
            let count = |machine| {
                self.read(cell, machine, Metric::Frame).estimate().map(|found| found.repeats as u32)
            };
            self.machines_of(cell).into_iter().any(|machine| count(machine) != Some(seeds * repeats(cell)))
        };
        let mut text = intervals_in_words(seeds * self.cells.iter().map(repeats).max().unwrap_or(1));
        if self.cells.iter().all(|cell| cell.setup().is_simulated()) {
            text = text.replace("repeats", "seeds");
        } else if seeds > 1 {
            text += &format!(" They pool {seeds} seeds.");
        }
        text.extend(self.cells.iter().any(is_short).then_some(" Some points have fewer."));
        let is_simulated = self.cells.iter().any(|cell| cell.setup().is_simulated());
        text + if is_simulated { " Simulated times are a model's, and each seed runs once." } else { "" }
    }

    pub fn json(&self) -> Value {
        json!({
            "sweep": self.sweep,
            "runs_done": self.runs().len(),
            "runs_failed": self.failed(None),
            "runs_missing": self.missing(),
            "summary": self.summary(),
        })
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        outputs::write_csv(
            &folder.join("summary.csv"),
            &[&self.sweep.axes[usize::from(self.sweep.pooled() == Some(0))].name],
            self.summary().iter(),
            &[],
        )?;
        outputs::write(folder, &self.document(), &self.json(), &self.runs())
    }

    fn document(&self) -> Document {
        let (sweep, runs, metrics) = (self.sweep, self.runs(), self.metrics());
        let mut document = Document::new(&sweep.title);
        document.text(format!(
            "{} runs of {} combinations, in interleaved order, each after {} frames of warm-up. {}",
            runs.len(),
            self.cells.len(),
            sweep.warmup,
            self.intervals()
        ));
        for (count, what) in
            [(self.missing(), "are not done yet"), (self.failed(None), "failed; they are listed below")]
        {
            if count > 0 {
                document.warning(format!("{count} of the {} runs {what}.", runs.len() + self.missing()));
            }
        }
        self.audit_warning().into_iter().for_each(|warning| document.warning(warning + "."));
        if outputs::machines(&runs).len() > 1 {
            document.warning("These runs come from several machines. No median and no ratio takes runs from more than one.");
        }
        for &metric in &metrics {
            let mut charts = self.charts(metric);
            document.heading(metric.summary());
            if charts.len() > limits::SWEEP_PLOTS {
                document.warning(format!(
                    "The first {} of {} plots. summary.csv has all.",
                    limits::SWEEP_PLOTS,
                    charts.len()
                ));
                charts.truncate(limits::SWEEP_PLOTS);
            }
            document.charts(charts);
        }
        document.heading("Medians");
        document.text(format!(
            "Times are compared repeat by repeat. A difference is within the noise if the interval of that \
             ratio includes 1, and it takes {LEAST_REPEATS} repeats to tell."
        ));
        document.table(self.table(&metrics));
        outputs::describe_runs(&mut document, &runs);
        document.heading("The sweep");
        document.code(sweep.to_toml());
        document
    }
}

fn entrant(cell: &Cell) -> (Option<String>, Option<Value>) {
    (cell.setup().contender.clone(), cell.setup().given.get(SYNC).cloned())
}

fn comparison(row: &Row<'_>, is_baseline: bool) -> String {
    let Some(ratio) = row.ratio else {
        let reason =
            if row.is_mixed { "only one of the two is simulated" } else { "no baseline on this machine" };
        return if is_baseline { "baseline" } else { reason }.into();
    };
    let verdict = match ratio.against_one() {
        _ if row.is_unsound => FAILED_AUDIT,
        _ if row.is_void => "the baseline failed its audit",
        Difference::Higher => "slower",
        Difference::Lower => "faster",
        Difference::WithinNoise => "within the noise",
        Difference::TooFewRepeats if row.cell.setup().is_simulated() => "too few seeds to tell",
        Difference::TooFewRepeats => "too few repeats to tell",
    };
    let mark = if row.oversubscribed || row.baseline_oversubscribed { CROWDED } else { "" };
    format!("{}: {verdict}{mark}", ratio.show("×"))
}
