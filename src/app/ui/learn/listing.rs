//! What the stepper's threads are in the middle of: their lines of the strategy, and what each has read, written and holds.

use super::steps::{contested, entity};
use crate::app::learn::stepper::{Datum, Stepper};
use crate::app::ui::{style, widgets};
use crate::services::picture::Weight;
use egui::{Align2, FontId, Sense, Ui, vec2};

const LINE: f32 = 16.0;

/// The script or the pseudocode, with the line lit that each thread runs next.
pub fn code(ui: &mut Ui, stepper: &Stepper) {
    let (palette, threads, is_script) =
        (style::palette(ui), stepper.thread_count(), stepper.setup().options.scripts.sync.is_some());
    let places = Vec::from_iter((0..threads).map(|thread| stepper.place_in_listing(thread)));
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, line) in stepper.listing().into_iter().enumerate() {
            let (badges, is_comment) = (15.0 * threads as f32 + 26.0, line.trim_start().starts_with("//"));
            if line.trim().is_empty() || is_comment {
                continue;
            }
            let font = if is_script { FontId::monospace(11.5) } else { style::font(13.0, Weight::Regular) };
            let galley =
                ui.painter().layout(line.into(), font, palette.text.into(), ui.available_width() - badges);
            let (row, _) =
                ui.allocate_exact_size(vec2(ui.available_width(), galley.size().y.max(LINE)), Sense::hover());
            let (painter, small) = (ui.painter(), style::font(11.0, Weight::Bold));
            for thread in (0..threads).filter(|&thread| places[thread] == Some(index)) {
                let badge = egui::Rect::from_min_size(
                    row.min + vec2(15.0 * thread as f32, 1.0),
                    vec2(14.0, LINE - 2.0),
                );
                painter.rect_filled(row, 2, palette.thread(thread).faded(0.2));
                painter.rect_filled(badge, 3, palette.thread(thread));
                painter.text(
                    badge.center(),
                    Align2::CENTER_CENTER,
                    thread,
                    small.clone(),
                    palette.panel.into(),
                );
            }
            if is_script {
                painter.text(
                    row.min + vec2(badges - 8.0, 1.0),
                    Align2::RIGHT_TOP,
                    index + 1,
                    small,
                    palette.muted.into(),
                );
            }
            painter.galley(row.min + vec2(badges, 0.0), galley, palette.text.into());
        }
    });
}

/// A column for each thread.
pub fn sets(ui: &mut Ui, stepper: &Stepper) {
    let (holds, requests) = (stepper.holds(), stepper.setup().stage.requests());
    let told = |set: Vec<Datum>| {
        Vec::from_iter(set.into_iter().map(|datum| match datum {
            Datum::Area(area) => {
                format!("box {}×{} at ({}, {})", area.width(), area.height(), area.min.x, area.min.y)
            }
            Datum::Amount(id, amount) => format!("{} = {amount}", entity(stepper, id)),
            Datum::Place(at) => format!("own place = ({}, {})", at.x, at.y),
        }))
    };
    ui.columns(requests.len(), |columns| {
        for (thread, ui) in columns.iter_mut().enumerate() {
            ui.spacing_mut().item_spacing.y = 1.0;
            let held = holds.iter().filter(|hold| hold.player == requests[thread].player.id());
            let held = held
                .map(|hold| contested(stepper, hold.over) + if hold.is_shared { " (shared)" } else { "" });
            let areas = stepper
                .locked_areas(thread)
                .into_iter()
                .map(|area| format!("cell at ({}, {})", area.min.x, area.min.y));
            for (name, mut items, tip) in [
                ("Read", told(stepper.read_set(thread)), "Its read set: what its outcome depends on"),
                ("Wrote", told(stepper.write_set(thread)), "Its write set"),
                ("Holds", held.chain(areas).collect(), "Its locks and ownership records"),
            ] {
                items.dedup();
                let text =
                    format!("{name}: {}", if items.is_empty() { "nothing".into() } else { items.join(", ") });
                let ink = if items.is_empty() { style::palette(ui).muted } else { style::palette(ui).text };
                ui.with_layout(egui::Layout::top_down(egui::Align::LEFT), |ui| {
                    widgets::tinted_note(ui, text, ink).on_hover_text(tip)
                });
            }
        }
    });
}
