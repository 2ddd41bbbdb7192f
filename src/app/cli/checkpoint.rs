//! `synquake checkpoint explain`: the sheet's exercise tick by tick, and its comparison of the methods.

use super::arguments::{JSON, json_switch, option, path_option};
use super::terminal;
use crate::engine::config::Choice;
use crate::error::Result;
use crate::services::persist::comparison::{Measurement, USUAL, USUAL_WORDS};
use crate::services::persist::exercise::{Explanation, Method, Row, Schedule, Slot, Tick, Version};
use crate::services::persist::{comparison, exercise};
use crate::services::picture::words;
use clap::{ArgMatches, Command};
use serde_json::{Value, json};
use std::path::PathBuf;

pub fn command() -> Command {
    let methods: String =
        Method::ALL.iter().map(|method| format!("\n- {}: {}", method.name(), method.summary())).collect();
    let explain = Command::new("explain")
        .about("Steps through a schedule of updates: every copy, flag and disk write")
        .arg(option("checkpoint", "NAME", format!("The algorithm [default: naive]{methods}")))
        .arg(path_option("schedule", "FILE", "A schedule in place of the exercise sheet's"))
        .arg(json_switch())
        .after_help(format!("The sheet's schedule, as a file:\n\n{}", exercise::SHEET));
    Command::new("checkpoint")
        .about("Explains the checkpoint algorithms")
        .subcommand_required(true)
        .subcommand(explain)
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let matches = matches.subcommand().map_or(matches, |(_, explain)| explain);
    let method = matches
        .get_one::<String>("checkpoint")
        .map_or(Ok(Method::ALL[0]), |name| Method::read("checkpoint algorithm", name))?;
    let schedule = match matches.get_one::<PathBuf>("schedule") {
        Some(path) => Schedule::read(path)?,
        None => Schedule::of_sheet(),
    };
    let explanation = exercise::explain(method, &schedule);
    let measured =
        [comparison::measure::<USUAL_WORDS>(USUAL[0])?, comparison::measure::<USUAL_WORDS>(USUAL[1])?];
    terminal::print(&if matches.get_flag(JSON) {
        json(method, &schedule, &explanation, &measured).to_string()
    } else {
        [story(method, &schedule, &explanation), on_this_schedule(&schedule), at_scale(&measured)]
            .join("\n\n")
    })
}

fn eventful(explanation: &Explanation) -> impl Iterator<Item = (usize, &Tick)> {
    explanation.ticks.iter().enumerate().filter(|(_, tick)| !tick.events.is_empty())
}

fn story(method: Method, schedule: &Schedule, explanation: &Explanation) -> String {
    let Schedule { objects, every, write_ticks, .. } = schedule;
    let mut lines = vec![
        format!("{}: {}", method.name(), method.summary()),
        format!(
            "Objects: {objects}. Ticks between checkpoints: {every}. Ticks to write an object: {write_ticks}.\n"
        ),
    ];
    for (number, tick) in eventful(explanation) {
        for (place, event) in tick.events.iter().enumerate() {
            let time = if place == 0 { format!("t{number}") } else { String::new() };
            let effects = if event.effects.is_empty() {
                String::new()
            } else {
                format!(":  {}", event.effects.join(", "))
            };
            lines.push(format!("{time:<6}{}{effects}", event.what));
        }
        lines.push(format!("      | {}", tick.rows.iter().map(row).collect::<Vec<_>>().join(" | ")));
    }
    lines.push("\nCheckpoints".into());
    for stored in &explanation.checkpoints {
        let flaw = stored.flaw().map_or(String::new(), |flaw| format!("   FLAW: {flaw}"));
        lines.push(format!(
            "  t{} to t{}: {}{flaw}",
            stored.start,
            stored.end,
            exercise::values(&stored.versions)
        ));
    }
    lines.join("\n")
}

/// Such as `MR=110` or `state=o1' o2 o3`.
fn row(row: &Row<Version>) -> String {
    let slots: Vec<String> =
        row.slots.iter().enumerate().map(|(object, &slot)| exercise::slot(object, slot)).collect();
    format!("{}={}", row.name, slots.join(if matches!(row.slots[0], Slot::Flag(_)) { "" } else { " " }))
}

fn on_this_schedule(schedule: &Schedule) -> String {
    let mut lines = vec![format!(
        "{:<24}{:>16}{:>9}{:>14}{:>8}",
        "On this schedule", "objects written", "skipped", "all on disk", "flawed"
    )];
    for &method in Method::ALL {
        let explanation = exercise::explain(method, schedule);
        let flawed = explanation.flawed();
        let (written, skipped, end) =
            (explanation.objects_written(), explanation.skipped.len(), format!("t{}", explanation.end()));
        lines.push(format!("  {:<22}{written:>16}{skipped:>9}{end:>14}{flawed:>8}", method.name()));
    }
    lines.join("\n")
}

fn at_scale(measured: &[Vec<Measurement>; 2]) -> String {
    let (records, bytes) = (words::count(USUAL[0].records as u64), 8 * USUAL_WORDS);
    let mut lines = vec![format!("Measured just now, in memory, on {records} records of {bytes} bytes")];
    for (workload, measured) in USUAL.iter().zip(measured) {
        let title = format!("{} updates a period", words::count(workload.updates as u64));
        lines.push(format!(
            "{title:<24}{:>12}{:>12}{:>10}{:>12}{:>9}",
            "pause", "update", "written", "flags read", "memory"
        ));
        lines.extend(measured.iter().map(|one| {
            let (pause, written, flags) = (one.pause_ns / 1e3, 100.0 * one.written, 100.0 * one.flags_read);
            format!(
                "  {:<22}{pause:>9.1} µs{:>9.1} ns{written:>9.1}%{flags:>11.1}%{:>7.2} x",
                one.algorithm, one.update_ns, one.memory
            )
        }));
    }
    lines.push(String::new());
    lines.extend(
        comparison::findings(&measured[0], &measured[1]).iter().map(|finding| format!("- {finding}")),
    );
    lines.join("\n")
}

fn json(
    method: Method,
    schedule: &Schedule,
    explanation: &Explanation,
    measured: &[Vec<Measurement>; 2],
) -> Value {
    let checkpoints = explanation.checkpoints.iter().map(|stored| {
        json!({"start": stored.start, "end": stored.end, "versions": stored.versions, "existed": stored.existed, "flaw": stored.flaw()})
    });
    let slot = |slot: &Slot<Version>| match *slot {
        Slot::Unused => Value::Null,
        Slot::Record(version) => version.into(),
        Slot::Flag(is_set) => u8::from(is_set).into(),
    };
    let ticks = eventful(explanation).map(|(number, tick)| {
        let events = tick.events.iter().map(|event| json!({"what": event.what, "effects": event.effects}));
        let arrays = tick.rows.iter().map(|row| (row.name, Value::from_iter(row.slots.iter().map(slot))));
        json!({"tick": number, "events": Value::from_iter(events), "arrays": Value::from_iter(arrays)})
    });
    let comparison = USUAL.iter().zip(measured).flat_map(|(workload, measured)| {
        measured.iter().map(|one| {
            json!({
                "checkpoint": one.algorithm, "records": workload.records, "updates": workload.updates, "pause_ns": one.pause_ns,
                "update_ns": one.update_ns, "written": one.written, "flags_read": one.flags_read, "memory": one.memory,
            })
        })
    });
    json!({
        "checkpoint": method.name(), "objects": schedule.objects, "every": schedule.every, "write": schedule.write_ticks,
        "checkpoints": Value::from_iter(checkpoints), "skipped": explanation.skipped,
        "ticks": Value::from_iter(ticks), "comparison": Value::from_iter(comparison),
    })
}
