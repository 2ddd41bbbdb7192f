//! How the actions ended: the audit's verdict, and whether any time was lost for nothing.

use super::steps::entity;
use crate::app::learn::stepper::{Ending, Stepper, Summary};
use crate::app::ui::{style, widgets, words};
use crate::engine::probe::{Anomaly, ConflictKind, ConflictRecord, Verdict};
use crate::engine::world::EntityId;
use crate::services::picture::{Colour, Weight};
use egui::{RichText, Ui};

const DEADLOCK: &str = "Each thread waits for something that only another waiting thread could give up, so none will ever go on.";
const ORDERING: &str =
    "With lock ordering on, both ask for the lower leaf first, and the loser waits holding nothing.";

pub fn show(ui: &mut Ui, stepper: &Stepper) {
    let palette = style::palette(ui);
    match stepper.ending() {
        None => {}
        Some(Ending::Deadlock) => {
            let advice = Vec::from_iter(stepper.setup().heeds_lock_ordering().then(|| ORDERING.into()));
            card(ui, palette.alarm, "Deadlock", &[DEADLOCK.into()], &advice)
        }
        Some(Ending::Livelock) => card(
            ui,
            palette.alarm,
            "Livelock",
            &["The threads take step after step, and never finish.".into()],
            &[],
        ),
        Some(Ending::Failed(error)) => {
            card(ui, palette.alarm, "The strategy was stopped", &[error.to_string()], &[])
        }
        Some(Ending::Finished(summary)) => match summary.serial_order() {
            Some(order) => card(
                ui,
                palette.good,
                &format!("Audit passed: the same as {}", in_words(stepper, order)),
                &costs(stepper, summary),
                &[],
            ),
            None => {
                let anomalies: Vec<_> = summary.anomalies.iter().map(|&it| anomaly(stepper, it)).collect();
                let title = "Audit failed: no serial order gives this result";
                card(ui, palette.alarm, title, &anomalies, &complaints(stepper, summary));
            }
        },
    }
}

fn card(ui: &mut Ui, colour: Colour, title: &str, lines: &[String], notes: &[String]) {
    ui.add_space(6.0);
    ui.spacing_mut().item_spacing.y = 4.0;
    widgets::callout(ui, colour, |ui| {
        ui.label(RichText::new(title).font(style::font(16.0, Weight::Bold)).color(colour));
        lines.iter().for_each(|line| _ = ui.label(RichText::new(line).size(14.0)));
        notes.iter().for_each(|note| _ = widgets::note(ui, note));
    });
}

fn in_words(stepper: &Stepper, order: &[EntityId]) -> String {
    let threads = order.iter().filter_map(|&player| stepper.thread_of(player));
    Vec::from_iter(threads.map(|thread| format!("thread {thread}"))).join(", then ")
}

/// The audit's own words, for the first few orders that it tried.
fn complaints(stepper: &Stepper, summary: &Summary) -> Vec<String> {
    let failed =
        summary.audits.iter().filter_map(|(order, audit)| Some((order, audit.as_ref().err()?))).take(4);
    failed.map(|(order, complaint)| format!("Against {}: {complaint}.", in_words(stepper, order))).collect()
}

fn anomaly(stepper: &Stepper, anomaly: Anomaly) -> String {
    words::capitalised(&match anomaly {
        Anomaly::Overlap(one, other) => {
            format!("{} and {} stand in one place.", entity(stepper, one.id()), entity(stepper, other.id()))
        }
        Anomaly::LostUpdate { entity: thing, error } => {
            format!(
                "{} has {} {} than it should: one write replaced the other.",
                entity(stepper, thing.id()),
                error.abs(),
                if error > 0 { "more" } else { "less" }
            )
        }
        Anomaly::Unlinked(thing) => format!("{} fell out of the tree.", entity(stepper, thing.id())),
    })
}

fn costs(stepper: &Stepper, summary: &Summary) -> Vec<String> {
    let mut costs: Vec<String> = Vec::new();
    for cost in summary.conflicts.iter().map(|conflict| cost(stepper, conflict)) {
        if !costs.contains(&cost) {
            costs.push(cost);
        }
    }
    costs.extend(costs.is_empty().then(|| "No thread waited, and none was aborted.".into()));
    costs
}

fn cost(stepper: &Stepper, conflict: &ConflictRecord) -> String {
    let why = match conflict.verdict {
        Verdict::MovedInTheWay { writer } => {
            format!("{} moved into or out of the other's way", entity(stepper, writer))
        }
        Verdict::ChangedAmount { writer, entity: changed } => {
            format!("{} changed {}, which the other read", entity(stepper, writer), entity(stepper, changed))
        }
        Verdict::SharedLock => "they only wanted the same lock".into(),
        Verdict::SharedGridUnit => "they only used the same areanode".into(),
        Verdict::ScannedPast => "one merely scanned past what the other wrote".into(),
        Verdict::Unknown => "the other party is not known".into(),
    };
    let lost = if conflict.kind == ConflictKind::Wait { "waited" } else { "was aborted" };
    format!("Thread {} {lost}. {}: {why}.", conflict.thread, words::verdict_name(conflict.verdict))
}
