//! A table of algorithms: names at the left, and figures flush right under headings that have tooltips.

use crate::app::ui::style;
use crate::services::picture::{Colour, Weight};
use egui::{Align2, Rect, Sense, Ui, vec2};

/// In the place of a figure that has not been measured.
pub const BLANK: &str = "–";
const MARGIN: f32 = 6.0;

pub struct Row {
    pub name: &'static str,
    pub tip: &'static str,
    pub is_current: bool,
    pub cells: Vec<String>,
}

pub fn show(
    ui: &mut Ui,
    title: &str,
    columns: &[(&str, &str)],
    rows: impl Iterator<Item = Row>,
    row_height: f32,
) {
    let (palette, rows) = (style::palette(ui), rows.collect::<Vec<_>>());
    let size = vec2(ui.available_width(), row_height * (rows.len() + 1) as f32);
    let (whole, _) = ui.allocate_exact_size(size, Sense::hover());
    let names_width = (whole.width() * 0.22).max(130.0);
    let width = (whole.width() - names_width - MARGIN) / columns.len() as f32;
    let span = |row: usize, left: f32, width: f32| {
        Rect::from_min_size(whole.min + vec2(left, row_height * row as f32), vec2(width, row_height))
    };
    let cell = |row, column: usize| span(row, names_width + width * column as f32, width);
    let painter = ui.painter_at(whole);
    let write = |rect: Rect, anchor: Align2, text: &str, weight, ink: Colour| {
        painter.text(anchor.pos_in_rect(&rect), anchor, text, style::font(12.0, weight), ink.into());
    };
    write(span(0, MARGIN, names_width), Align2::LEFT_CENTER, title, Weight::Bold, palette.text);
    for (column, &(name, tip)) in columns.iter().enumerate() {
        write(cell(0, column), Align2::RIGHT_CENTER, name, Weight::Regular, palette.muted);
        ui.interact(cell(0, column), ui.id().with((title, name)), Sense::hover()).on_hover_text(tip);
    }
    for (place, row) in (1..).zip(rows) {
        let line = span(place, 0.0, whole.width());
        if row.is_current {
            painter.rect_filled(line, 3, palette.accent.faded(0.14));
        }
        let ink = if row.is_current { palette.accent } else { palette.muted };
        write(span(place, MARGIN, names_width), Align2::LEFT_CENTER, row.name, Weight::Regular, ink);
        ui.interact(line, ui.id().with((title, row.name)), Sense::hover()).on_hover_text(row.tip);
        for (column, text) in row.cells.iter().enumerate() {
            let ink = if text == BLANK { palette.muted } else { palette.text };
            write(cell(place, column), Align2::RIGHT_CENTER, text, Weight::Regular, ink);
        }
    }
}
