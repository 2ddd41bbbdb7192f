//! A sweep's chart or table in the window. The report draws the same ones.

use crate::app::lab::Table;
use crate::app::ui::canvas::{Textures, paint};
use crate::app::ui::{style, widgets};
use crate::services::picture::chart::Chart;
use crate::services::picture::{Area, Spot};
use egui::{RichText, Ui};

/// How near the pointer must come to a point, to be told its figure.
const REACH: f32 = 24.0;

pub fn show(ui: &mut Ui, chart: &Chart, textures: &mut Textures) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::hover());
    let drawing =
        chart.draw_in(Area::new(rect.min.x, rect.min.y, rect.width(), rect.height()), style::palette(ui));
    paint(&ui.painter_at(rect), &drawing.shapes, textures);
    let Some(pointer) = response.hover_pos() else { return };
    let distances =
        drawing.points.iter().map(|(at, words)| (at.distance(Spot::new(pointer.x, pointer.y)), words));
    let nearest =
        distances.filter(|(distance, _)| *distance < REACH).min_by(|one, other| one.0.total_cmp(&other.0));
    response.on_hover_text_at_pointer(nearest.map_or(&chart.note, |(_, words)| words));
}

pub fn table(ui: &mut Ui, table: &Table) {
    if let Some(note) = table.footnote() {
        widgets::note(ui, note);
    }
    let (palette, height) = (style::palette(ui), 16.0);
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing) = (height, egui::vec2(14.0, 3.0));
    egui::ScrollArea::both().auto_shrink(false).show_rows(ui, height, table.rows.len() + 1, |ui, lines| {
        egui::Grid::new("medians").striped(true).min_col_width(20.0).start_row(lines.start).show(ui, |ui| {
            for line in lines {
                let (cells, ink) = match line.checked_sub(1) {
                    None => (&table.header, palette.muted),
                    Some(row) => (&table.rows[row], palette.text),
                };
                cells.iter().for_each(|cell| _ = ui.label(RichText::new(cell).small().color(ink)));
                ui.end_row();
            }
        });
    });
}
