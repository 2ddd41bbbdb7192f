//! A row of figures for each frame: CSV with a header, or a JSON array of objects with the same names.
//!
//! Each row ends with every option that was in force, so rows from many runs can be put together.
//! Rows are written as they come, and nothing is kept of them.

use super::command_line::{option_columns, option_values};
use super::output::is_stream;
use super::write_atomically_with;
use crate::engine::config::Options;
use crate::engine::probe::{AbortCause, FrameStats};
use crate::error::{Error, Result};
use serde::Serializer;
use serde_json::{Map, Value};
use std::io::{self, Write};
use std::path::Path;

/// The columns after the options.
const LAST: [&str; 2] = ["counters", "build"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatsFormat {
    Csv,
    Json,
}

impl StatsFormat {
    /// The format that a file's extension names. A pipe or a device without one gets CSV.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => Ok(Self::Csv),
            Some("json") => Ok(Self::Json),
            None if is_stream(path) => Ok(Self::Csv),
            _ => Err(Error::file(path, None, "the name of a stats file must end in .csv or .json")),
        }
    }
}

/// Writes frames, each with the options under which it ran, in the format that `path` names.
pub fn write_stats<'a>(
    path: &Path,
    rows: impl IntoIterator<Item = (&'a Options, &'a FrameStats)>,
) -> Result<()> {
    let format = StatsFormat::of(path)?;
    write_atomically_with(path, |out| {
        let mut writer = StatsWriter::new(out, format)?;
        rows.into_iter().try_for_each(|(options, stats)| writer.write(options, stats))?;
        writer.finish()
    })
}

pub struct StatsWriter<W: Write> {
    sink: Sink<W>,
    /// The last row's options, and their cells.
    options: (Options, Map<String, Value>),
}

enum Sink<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Json { out: W, is_empty: bool },
}

impl<W: Write> StatsWriter<W> {
    pub fn new(mut out: W, format: StatsFormat) -> io::Result<Self> {
        let options = (Options::default(), option_columns(&option_values(&Options::default())));
        let sink = match format {
            StatsFormat::Csv => {
                let mut csv = csv::Writer::from_writer(out);
                let figures = figures(&FrameStats::default()).into_iter().map(|(name, _)| name);
                csv.write_record(figures.chain(options.1.keys().cloned()).chain(LAST.map(String::from)))
                    .map_err(io_error)?;
                Sink::Csv(Box::new(csv))
            }
            StatsFormat::Json => {
                out.write_all(b"[")?;
                Sink::Json { out, is_empty: true }
            }
        };
        Ok(Self { sink, options })
    }

    pub fn write(&mut self, options: &Options, stats: &FrameStats) -> io::Result<()> {
        if self.options.0 != *options {
            self.options = (options.clone(), option_columns(&option_values(options)));
        }
        let figures = figures(stats);
        let names = crate::engine::sync::named(&options.sync).map_or(&[][..], |info| info.counters);
        let counters = names.iter().zip(stats.counters.own).map(|(name, count)| format!("{name}={count}"));
        let last = Vec::from_iter(
            LAST.map(String::from).into_iter().zip([counters.collect(), Value::from(&**super::BUILD)]),
        );
        let row = figures.iter().map(|(name, value)| (name, value)).chain(&self.options.1);
        let row = row.chain(last.iter().map(|(name, value)| (name, value)));
        match &mut self.sink {
            Sink::Csv(csv) => csv.write_record(row.map(|(_, value)| csv_cell(value))).map_err(io_error),
            Sink::Json { out, is_empty } => {
                out.write_all(if std::mem::take(is_empty) { b"\n" } else { b",\n" })?;
                Ok(serde_json::Serializer::new(out).collect_map(row)?)
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.sink {
            Sink::Csv(mut csv) => csv.flush(),
            Sink::Json { mut out, .. } => out.write_all(b"\n]\n").and_then(|()| out.flush()),
        }
    }
}

/// Keeps the kind of the error underneath, so that a closed pipe can be told from a full disk.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error.to_string()),
        _ => error.into(),
    }
}

fn figures(stats: &FrameStats) -> Vec<(String, Value)> {
    let ms = |ns: u64| Value::from(ns as f64 / 1e6);
    let rounded = |ratio: f64| (ratio * 1e6).round() / 1e6;
    let (counters, sharing) = (&stats.counters, stats.sharing.as_ref());
    let totals = [
        ("frame", stats.frame.into()),
        ("frame_ms", ms(stats.frame_ns())),
        ("request_ms", ms(stats.request_ns)),
        ("admin_ms", ms(stats.admin_ns)),
        ("reply_ms", ms(stats.reply_ns)),
        ("actions", counters.actions.into()),
        ("commits", counters.commits.into()),
        ("aborts", counters.aborts().into()),
    ];
    let causes = (AbortCause::ALL.iter().zip(counters.aborts_by_cause))
        .map(|(cause, count)| (format!("aborts_{}", cause.name()), count.into()));
    let rest = [
        ("partial_rollbacks", counters.partial_rollbacks.into()),
        ("ran_alone", counters.ran_alone.into()),
        ("wasted_ms", ms(counters.wasted_ns)),
        ("lock_waits", counters.lock_waits.into()),
        ("wait_ms", ms(counters.wait_ns)),
        ("reads", counters.write_ratio().map(|_| counters.reads).into()),
        ("writes", counters.write_ratio().map(|_| counters.writes).into()),
        ("write_ratio", counters.write_ratio().map(rounded).into()),
        ("imbalance", rounded(stats.imbalance()).into()),
        ("actions_per_thread", stats.threads.iter().map(|thread| thread.actions).collect()),
        ("busy_ms_per_thread", stats.threads.iter().map(|thread| ms(thread.busy_ns)).collect()),
        ("true_sharing", sharing.map(|sharing| sharing.true_sharing).into()),
        ("false_sharing", sharing.map(|sharing| sharing.false_sharing).into()),
        ("locked_over_touched", sharing.and_then(|sharing| sharing.in_space()).map(rounded).into()),
        (
            "mean_held_us",
            sharing.and_then(|sharing| sharing.mean_held_ns()).map(|ns| rounded(ns / 1e3)).into(),
        ),
        ("audit_ok", stats.audit_ok.into()),
        ("recorded", stats.recorded.into()),
    ];
    let owned = |(name, value): (&str, Value)| (name.to_owned(), value);
    totals.into_iter().map(owned).chain(causes).chain(rest.into_iter().map(owned)).collect()
}

pub fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run these as formulas. The apostrophe is its own mark for plain text.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        // Not spaces, commas or slashes, with which a spreadsheet would see one number or a date.
        Value::Array(items) => items.iter().map(csv_cell).collect::<Vec<_>>().join("|"),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::probe::ThreadLoad;
    use std::collections::HashMap;

    fn written(format: StatsFormat, maps: &[&str]) -> Vec<u8> {
        let mut file = Vec::new();
        let mut writer = StatsWriter::new(&mut file, format).unwrap();
        for (frame, map) in (1..).zip(maps) {
            let threads = vec![ThreadLoad { actions: 7, busy_ns: 5 }; frame as usize];
            let stats = FrameStats { frame, request_ns: 1_500_000, threads, ..FrameStats::default() };
            writer
                .write(&Options { map: map.to_string(), seed: frame, ..Options::default() }, &stats)
                .unwrap();
        }
        writer.finish().unwrap();
        file
    }

    fn csv_rows(maps: &[&str]) -> Vec<HashMap<String, String>> {
        csv::Reader::from_reader(&written(StatsFormat::Csv, maps)[..])
            .deserialize()
            .map(|row| row.unwrap())
            .collect()
    }

    #[test]
    fn both_formats_hold_the_same_rows_each_with_its_own_options() {
        let maps = ["paper", "a,\"b\"\nc"];
        let json: Vec<Map<String, Value>> =
            serde_json::from_slice(&written(StatsFormat::Json, &maps)).unwrap();
        let as_cells =
            |row: &Map<_, _>| row.iter().map(|(name, value)| (name.clone(), csv_cell(value))).collect();
        let csv = csv_rows(&maps);
        assert_eq!(json.iter().map(as_cells).collect::<Vec<HashMap<_, _>>>(), csv);
        let cells = ["map", "seed", "frame_ms", "actions_per_thread"].map(|name| csv[1][name].as_str());
        assert_eq!(cells, [maps[1], "2", "1.5", "7|7"]);
    }

    #[test]
    fn no_two_columns_share_a_name_and_no_frames_make_a_sound_file() {
        let header = String::from_utf8(written(StatsFormat::Csv, &[])).unwrap();
        assert_eq!(header.split(',').count(), csv_rows(&["paper"])[0].len());
        assert_eq!(serde_json::from_slice::<Vec<Value>>(&written(StatsFormat::Json, &[])).unwrap().len(), 0);
    }

    #[test]
    fn a_spreadsheet_finds_no_formula() {
        let maps = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1"];
        for (row, map) in csv_rows(&maps).iter().zip(maps) {
            assert_eq!(row["map"], format!("'{map}"));
        }
    }
}
