//! The files that an experiment leaves in its folder. All are made afresh from its journals.

use super::document::{Document, Table};
use super::journal::make_folder;
use super::machine::Machine;
use super::results::Run;
use super::setup::DEFAULTS;
use crate::error::Result;
use crate::services::formats::{csv_cell, option_columns, write_atomically, write_atomically_with};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::path::Path;

pub const REPORT_FILE: &str = "report.html";
const FORMAT: u32 = 1;

/// Columns that stand in every `runs.csv`, even if no run has a value for them.
const ALWAYS: [&str; 7] =
    ["actions", "seconds", "request_seconds", "write_ratio", "sharing_true", "sharing_false", "audit_ok"];

#[derive(Serialize)]
struct ResultsFile<'a> {
    format: u32,
    machines: Vec<&'a Machine>,
    #[serde(flatten)]
    findings: &'a Value,
    #[serde(serialize_with = "as_rows")]
    runs: &'a [&'a Run],
}

/// One at a time, since the rows of a large sweep would take a gigabyte.
fn as_rows<S: Serializer>(runs: &[&Run], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(runs.iter().map(|run| row(run)))
}

/// Writes `runs.csv`, `results.json`, the plots and the report. `findings` is a JSON object.
pub fn write(folder: &Path, document: &Document, findings: &Value, runs: &[&Run]) -> Result<()> {
    let defaults = option_columns(&DEFAULTS);
    let options: Vec<&str> = defaults.keys().map(String::as_str).collect();
    write_csv(&folder.join("runs.csv"), &options, runs.iter().map(|run| row(run)), &ALWAYS)?;
    let whole =
        ResultsFile { format: FORMAT, machines: machines(runs).into_keys().collect(), findings, runs };
    write_atomically_with(&folder.join("results.json"), |out| {
        serde_json::to_writer_pretty(&mut *out, &whole)?;
        writeln!(out)
    })?;
    write_plots(&folder.join("plots"), document)?;
    write_atomically(&folder.join(REPORT_FILE), document.html())
}

/// A run as a flat record: its options, how it was run, its figures and its machine.
fn row(run: &Run) -> Map<String, Value> {
    let mut row = option_columns(&run.config);
    let mut put = |name: &str, value: Value| drop(row.insert(name.into(), value));
    put("settle", run.setup.settle.into());
    put("warmup", run.setup.warmup.into());
    put("frames", run.setup.frames.into());
    put("repeat", run.repeat.into());
    put("status", if run.error.is_some() { "failed" } else { "ok" }.into());
    put("error", run.error.clone().into());
    put("oversubscribed", run.oversubscribed.into());
    run.figures.iter().for_each(|(name, value)| put(name, value.clone()));
    run.setup.contender.iter().for_each(|name| put("contender", name.as_str().into()));
    put("started", run.started.into());
    json!(run.machine).as_object().into_iter().flatten().for_each(|(name, value)| put(name, value.clone()));
    row
}

/// The columns are `first`, then every name in the rows, then `last`.
pub fn write_csv(
    path: &Path,
    first: &[&str],
    rows: impl Iterator<Item = impl Borrow<Map<String, Value>>> + Clone,
    last: &[&str],
) -> Result<()> {
    // A map keeps its keys in the order in which they came.
    let mut columns = Map::new();
    let mut add = |name: &str| {
        if !columns.contains_key(name) {
            columns.insert(name.into(), Value::Null);
        }
    };
    first.iter().for_each(|name| add(name));
    rows.clone().for_each(|row| row.borrow().keys().for_each(|name| add(name)));
    last.iter().for_each(|name| add(name));
    write_atomically_with(path, |out| {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(columns.keys())?;
        for row in rows {
            csv.write_record(
                columns.keys().map(|name| row.borrow().get(name).map(csv_cell).unwrap_or_default()),
            )?;
        }
        csv.flush()
    })
}

/// Plots of ours that an earlier version of the experiment left are removed, lest they be taken for current.
fn write_plots(folder: &Path, document: &Document) -> Result<()> {
    make_folder(folder)?;
    let mut written = Vec::new();
    for chart in document.all_charts() {
        written.push(folder.join(format!("{}.svg", chart.name)));
        write_atomically(&written[written.len() - 1], chart.svg())?;
    }
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_old = path.is_file() && !written.contains(&path);
        if is_old && is_untouched_plot(&path, folder) {
            // One that cannot be removed does no harm to the new ones.
            let _ = std::fs::remove_file(path);
        }
    }
    Ok(())
}

/// Whether the last report shows exactly this file, under this name. A copy or an edited plot is the user's.
fn is_untouched_plot(path: &Path, folder: &Path) -> bool {
    let (Ok(plot), Some(name)) = (std::fs::read_to_string(path), path.file_stem()) else { return false };
    let report = std::fs::read_to_string(folder.with_file_name(REPORT_FILE)).unwrap_or_default();
    plot.contains(&crate::services::picture::chart::signature(&name.to_string_lossy()))
        && report.contains(&plot)
}

/// Each with its count of runs.
pub fn machines<'a>(runs: &[&'a Run]) -> BTreeMap<&'a Machine, usize> {
    let mut machines = BTreeMap::new();
    runs.iter().for_each(|run| *machines.entry(&run.machine).or_default() += 1);
    machines
}

/// The sections with which every report ends: what failed, and where it ran.
pub fn describe_runs(document: &mut Document, runs: &[&Run]) {
    let mut failures: BTreeMap<(String, &str), usize> = BTreeMap::new();
    for run in runs {
        let audit = run.figures.get("audit_first_failure").and_then(Value::as_str);
        if let Some(cause) = run.error.as_deref().or(audit) {
            *failures.entry((run.setup.in_words(), cause)).or_default() += 1;
        }
    }
    if !failures.is_empty() {
        document.heading("Failed runs and audits");
        let rows =
            failures.into_iter().map(|((given, cause), count)| vec![given, count.to_string(), cause.into()]);
        document.table(Table { rows: rows.collect(), ..Table::new(["Options", "Runs", "Cause"]) });
    }
    document.heading("Machines");
    let rows = machines(runs)
        .into_iter()
        .map(|(machine, count)| vec![machine.host.clone(), machine.kind(), count.to_string()]);
    document.table(Table { rows: rows.collect(), ..Table::new(["Host", "Hardware and version", "Runs"]) });
}
