//! The dock's tab of quests: the selected one's numbers, beside the timeline of them all.

use super::tool::{self, Tool};
use super::{clipboard, timeline};
use crate::app::ui::{App, widgets};
use crate::engine::world::Quest;
use crate::limits;
use egui::{DragValue, Ui};
use std::ops::RangeInclusive;

pub const QUESTS: &str = "Quests";
/// Frames that a quest lasts when it is first given an end.
const FIRST_LIFE: u64 = 250;

/// Whether the quests' handles are on the map.
pub fn shows_quests(app: &App) -> bool {
    app.studio.tool.edits_quests() || app.dock_tab == Some(QUESTS)
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let [mut numbers, mut bars] = widgets::panes(ui, ui.available_rect_before_wrap(), 240.0);
    egui::ScrollArea::vertical().show(&mut numbers, |ui| selected(app, ui));
    timeline::show(app, &mut bars);
    // A number or a bar that is being dragged makes one step, like a stroke.
    if app.studio.gesture.is_none()
        && app.studio.sweep.is_empty()
        && !ui.input(|input| input.pointer.any_down())
    {
        app.studio.editor().commit();
    }
}

fn selected(app: &mut App, ui: &mut Ui) {
    let map = app.studio.map().clone();
    let Some((index, quest)) = app.studio.quest.and_then(|index| Some((index, map.quests.get(index)?)))
    else {
        widgets::note(
            ui,
            "Select a quest on the map or on the timeline. Drag its bar to move it in time, and the bar's ends to set its start and end.",
        );
        if app.studio.tool != Tool::Quest && widgets::button(ui, "Place quests", Tool::Quest.hint()) {
            tool::choose(app, Tool::Quest);
        }
        return;
    };
    let mut edited = quest.clone();
    ui.spacing_mut().item_spacing.y = 4.0;
    let deleted = ui.horizontal(|ui| {
        ui.label(widgets::bold(format!("Quest {}", index + 1)));
        if widgets::button(ui, "Add path", Tool::Path.hint()) {
            tool::choose(app, Tool::Path);
        }
        widgets::button(ui, "Delete", "Remove this quest (Delete)")
    });
    widgets::row(ui, "Place", "Its column and row, and its radius, in cells", |ui| {
        number(ui, &mut edited.at.x, 0..=map.width() - 1, "", "The column");
        number(ui, &mut edited.at.y, 0..=map.height() - 1, "", "The row");
        number(ui, &mut edited.radius, 0..=limits::MAP_SIDE_CELLS, "r ", "The radius, in cells");
    });
    times(ui, &mut edited);
    if !quest.path.is_empty() && widgets::button(ui, "Clear its path", "It stays in one place") {
        edited.path.clear();
    }
    if deleted.inner {
        app.studio.selection = None;
        clipboard::delete(app);
    } else {
        change(app, index, edited);
    }
}

fn times(ui: &mut Ui, quest: &mut Quest) {
    let last_start = quest.end.map_or(limits::FRAMES - FIRST_LIFE, |end| end - 1);
    let tip = "The frame in which it appears";
    widgets::row(ui, "Start", tip, |ui| number(ui, &mut quest.start, 0..=last_start, "frame ", tip));
    let (tip, start) = ("Without an end it lasts, and goes round its path for ever", quest.start);
    widgets::row(ui, "End", tip, |ui| {
        optional(ui, &mut quest.end, [start + 1, start + FIRST_LIFE], "frame ", tip)
    });
    let (tip, life) = ("It comes round again after this many frames", quest.end.map_or(0, |end| end - start));
    quest.every = quest.every.filter(|_| life > 0);
    widgets::unless(ui, (life == 0).then_some("A quest needs an end to come round again"), |ui| {
        widgets::row(ui, "Repeat", tip, |ui| optional(ui, &mut quest.every, [life, 2 * life], "every ", tip));
    });
}

/// A check box, and then a number of frames that is `first` to begin with.
fn optional(ui: &mut Ui, frames: &mut Option<u64>, [least, first]: [u64; 2], prefix: &str, tip: &str) {
    if let Some(on) = widgets::toggle(ui, frames.is_some(), "", tip) {
        *frames = on.then_some(first);
    }
    if let Some(frames) = frames {
        number(ui, frames, least..=limits::FRAMES, prefix, tip);
    }
}

fn number<T: egui::emath::Numeric>(
    ui: &mut Ui,
    value: &mut T,
    range: RangeInclusive<T>,
    prefix: &str,
    tip: &str,
) {
    ui.add(DragValue::new(value).range(range).prefix(prefix).update_while_editing(false)).on_hover_text(tip);
}

/// Puts `quest` in place of the map's, within the open step, if it differs and is sound.
pub fn change(app: &mut App, index: usize, mut quest: Quest) {
    quest.every = quest.every.zip(quest.end).map(|(every, end)| every.max(end.saturating_sub(quest.start)));
    let map = app.studio.map();
    if map.quests.get(index).is_some_and(|old| *old != quest)
        && quest.check(map.width(), map.height()).is_ok()
    {
        app.studio.editor().change("change of a quest", |map| map.quests[index] = quest);
    }
}
