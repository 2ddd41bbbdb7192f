//! The exercise's two pictures: all ticks on a line, and the algorithm's arrays in one of them.

use crate::app::ui::style;
use crate::app::ui::time::caption;
use crate::services::persist::exercise;
use crate::services::persist::exercise::{Explanation, Schedule, Slot, Tick};
use crate::services::picture::{Colour, Weight};
use egui::{Align2, Rect, Sense, StrokeKind, Ui, pos2, vec2};

const NAMES_WIDTH: f32 = 84.0;
const CELL_HEIGHT: f32 = 26.0;

/// The updates and the writer's work. A click or a drag moves `tick`.
pub fn timeline(schedule: &Schedule, explanation: &Explanation, tick: &mut usize, ui: &mut Ui) {
    let (palette, Explanation { ticks, checkpoints, skipped }) = (style::palette(ui), explanation);
    let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), 54.0), Sense::click_and_drag());
    let (painter, left) = (ui.painter_at(whole), whole.left() + NAMES_WIDTH);
    let width = (whole.right() - left) / ticks.len() as f32;
    let cell = |lane: f32, from: u32, to: u32| {
        let corner = pos2(left + width * from as f32, whole.top() + 2.0 + 18.0 * lane);
        Rect::from_min_size(corner, vec2((width * (to - from) as f32 - 1.0).max(2.0), 15.0))
    };
    for (lane, name) in [(0.0, "updates"), (1.0, "writer")] {
        let track = cell(lane, 0, ticks.len() as u32);
        painter.rect_filled(track, 2, palette.raised);
        caption(&painter, pos2(whole.left(), track.center().y), Align2::LEFT_CENTER, name, palette.muted);
    }
    for &(at, _) in &schedule.updates {
        painter.rect_filled(cell(0.0, at, at + 1), 2, palette.quest);
    }
    let mut labelled_to = left;
    for stored in checkpoints {
        let bar = cell(1.0, stored.start, stored.end);
        painter.rect_filled(bar, 2, if stored.flaw().is_some() { palette.alarm } else { palette.good });
        if bar.left() >= labelled_to {
            let (at, text) = (bar.left_bottom() + vec2(0.0, 3.0), format!("t{}", stored.start));
            labelled_to = caption(&painter, at, Align2::LEFT_TOP, &text, palette.muted).right() + 6.0;
        }
    }
    for &at in skipped {
        painter.rect_filled(cell(1.0, at, at), 0, palette.caution);
    }
    let [top, bottom] = [0.0, 1.0].map(|lane| cell(lane, *tick as u32, *tick as u32 + 1));
    painter.rect_stroke(top.union(bottom), 2, palette.text.stroke(1.5), StrokeKind::Outside);
    if let Some(pointer) = response.on_hover_text("Click or drag to go to a tick").interact_pointer_pos() {
        *tick = (((pointer.x - left) / width) as usize).min(ticks.len() - 1);
    }
}

/// A row for each of the algorithm's arrays, with what changed in this tick lit up.
pub fn arrays(now: &Tick, before: &Tick, ui: &mut Ui) {
    let (palette, objects) = (style::palette(ui), now.rows[0].slots.len());
    let size = vec2(ui.available_width(), CELL_HEIGHT * (now.rows.len() as f32 + 1.0));
    let (whole, response) = ui.allocate_exact_size(size, Sense::hover());
    let (painter, left) = (ui.painter_at(whole), whole.left() + NAMES_WIDTH);
    let width = ((whole.right() - left) / objects as f32).min(120.0);
    let cell = |row: usize, object: usize, across: usize| {
        let corner = pos2(left + width * object as f32, whole.top() + CELL_HEIGHT * row as f32);
        Rect::from_min_size(corner, vec2(width * across as f32 - 3.0, CELL_HEIGHT - 3.0))
    };
    let font = style::font(if width < 60.0 { 11.0 } else { 13.0 }, Weight::Regular);
    let write = |rect: Rect, text: String, ink: Colour| {
        painter.text(rect.center(), Align2::CENTER_CENTER, text, font.clone(), ink.into());
    };
    (0..objects).for_each(|object| write(cell(0, object, 1), format!("O{}", object + 1), palette.muted));
    for (place, (row, old)) in (1..).zip(now.rows.iter().zip(&before.rows)) {
        let at = pos2(whole.left(), cell(place, 0, 1).center().y);
        caption(&painter, at, Align2::LEFT_CENTER, row.name, palette.text);
        for (object, (&slot, &old)) in row.slots.iter().zip(&old.slots).enumerate() {
            // One block's flag stands for all of the objects.
            let rect = cell(place, object, objects / row.slots.len());
            let is_new = slot != old && slot != Slot::Unused;
            painter.rect_filled(rect, 4, if is_new { palette.accent.faded(0.25) } else { palette.raised });
            let mut text = exercise::slot(object, slot);
            if let Some((_, version)) = now.writing.filter(|it| it.0 == object && place == now.rows.len()) {
                painter.rect_stroke(rect, 4, palette.good.stroke(1.5), StrokeKind::Inside);
                text.extend((width >= 90.0).then(|| format!(" → {}", exercise::value(object, version))));
            }
            let is_quiet = matches!(slot, Slot::Unused | Slot::Flag(false)) && !is_new;
            write(rect, text, if is_quiet { palette.muted } else { palette.text });
        }
    }
    response.on_hover_text(
        "The algorithm's arrays at the end of this tick. Blue has just changed, and green is being written",
    );
}
