//! The quests in time: a bar for each, whose ends and whole can be dragged.

use super::quest_panel;
use crate::app::ui::time::caption;
use crate::app::ui::{App, style, words};
use crate::engine::world::Quest;
use crate::services::picture::Weight;
use egui::{Align2, CursorIcon, Rangef, Rect, Response, Sense, Ui, pos2, vec2};

const ROW: f32 = 20.0;
const NAMES: f32 = 66.0;
/// How near a bar's end the pointer must be, in points.
const SLACK: f32 = 7.0;
const SHORTEST_SPAN: u64 = 1000;

/// Frames from 0 to `span`, laid along `x`.
#[derive(Clone, Copy)]
struct Axis {
    x: Rangef,
    span: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Start,
    Whole,
    End,
}

/// A drag, with the quest and the span as they were at the press, so that the axis keeps still.
#[derive(Clone)]
struct Held {
    part: Part,
    quest: Quest,
    from: f32,
    span: u64,
}

impl Axis {
    fn place(self, frame: u64) -> f32 {
        self.x.min + (frame as f64 / self.span as f64).min(1.0) as f32 * self.x.span()
    }

    /// The frames in a distance, rounded to a 200th of the span.
    fn frames(self, points: f32) -> i64 {
        (points / self.x.span() * 200.0).round() as i64 * (self.span / 200) as i64
    }
}

/// A round number of frames that shows every start, end and first return, with room to drag into.
fn span_of(quests: &[Quest]) -> u64 {
    let last = |quest: &Quest| quest.end.unwrap_or(quest.start).max(quest.every.unwrap_or(0));
    let needed = quests.iter().map(last).max().unwrap_or(0);
    let round = (0..15).flat_map(|power| [1, 2, 5].map(|digit| digit * SHORTEST_SPAN * 10u64.pow(power)));
    round.into_iter().find(|&span| span > needed + needed / 8).unwrap_or(needed)
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let (map, id) = (app.studio.map().clone(), egui::Id::new("held quest bar"));
    let is_down = ui.input(|input| input.pointer.any_down());
    let mut held: Option<Held> = ui.data(|data| data.get_temp(id)).flatten().filter(|_| is_down);
    let (ruler, _) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
    let x = Rangef::new(ruler.left() + NAMES, (ruler.right() - 24.0).max(ruler.left() + NAMES + 1.0));
    let axis = Axis { x, span: held.as_ref().map_or_else(|| span_of(&map.quests), |held| held.span) };
    let height = Rangef::new(ruler.bottom(), ui.max_rect().bottom());
    draw_ruler(ui, ruler, axis, height);
    let unreachable = app.studio.unreachable_quests();
    egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, quest) in map.quests.iter().enumerate() {
            let (row, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click_and_drag());
            draw_row(app, ui, row, axis, index, unreachable.contains(&index));
            if response.clicked() || response.is_pointer_button_down_on() {
                app.studio.quest = Some(index);
            }
            if let Some(moved) = pointer_on_row(&response, axis, quest, &mut held) {
                quest_panel::change(app, index, moved);
            }
        }
    });
    ui.data_mut(|data| data.insert_temp(id, held));
    if app.shown().frame <= axis.span {
        ui.painter().vline(axis.place(app.shown().frame), height, app.palette().text.stroke(1.5));
    }
}

/// Gives the quest as a drag of its bar would have it.
fn pointer_on_row(row: &Response, axis: Axis, quest: &Quest, held: &mut Option<Held>) -> Option<Quest> {
    let (latest, pressed) = row.ctx.input(|input| (input.pointer.latest_pos(), input.pointer.press_origin()));
    let x = latest?.x;
    match part_at(quest, axis, x).filter(|_| row.hovered()) {
        Some(Part::Whole) => row.ctx.set_cursor_icon(CursorIcon::Move),
        Some(Part::Start | Part::End) => row.ctx.set_cursor_icon(CursorIcon::ResizeHorizontal),
        None => {}
    }
    let from = pressed.filter(|_| row.is_pointer_button_down_on())?.x;
    let grabbed =
        || Some(Held { part: part_at(quest, axis, from)?, quest: quest.clone(), from, span: axis.span });
    *held = held.take().filter(|held| held.from == from).or_else(grabbed);
    held.as_ref().map(|held| dragged(held, axis, x))
}

fn draw_ruler(ui: &Ui, ruler: Rect, axis: Axis, height: Rangef) {
    let (painter, palette) = (ui.painter(), style::palette(ui));
    caption(painter, ruler.left_center(), Align2::LEFT_CENTER, "Frame", palette.muted);
    let ticks = if axis.x.span() < 250.0 { 2 } else { 5 };
    for frame in (0..=ticks).map(|tick| axis.span / ticks * tick) {
        let at = pos2(axis.place(frame), ruler.center().y);
        caption(painter, at, Align2::CENTER_CENTER, &words::count(frame), palette.muted);
        painter.vline(at.x, height, palette.border.stroke(1.0));
    }
}

fn draw_row(app: &App, ui: &Ui, row: Rect, axis: Axis, index: usize, unreachable: bool) {
    let (quest, palette, painter) = (&app.studio.map().quests[index], app.palette(), ui.painter());
    let colour = if app.studio.quest == Some(index) { palette.accent } else { palette.quest };
    let ink = if unreachable { palette.alarm } else { colour };
    painter.text(
        row.left_center(),
        Align2::LEFT_CENTER,
        format!("Quest {}", index + 1),
        style::font(12.0, Weight::Regular),
        ink.into(),
    );
    let bar = |delay: u64| {
        let (left, right) =
            (axis.place(quest.start + delay), axis.place(quest.end.map_or(axis.span, |end| end + delay)));
        Rect::from_x_y_ranges(left..=right.max(left + 2.0), row.y_range().shrink(4.0))
    };
    let returns =
        (1..100).map_while(|turn| Some(quest.every? * turn).filter(|delay| quest.start + delay < axis.span));
    returns.for_each(|delay| _ = painter.rect_filled(bar(delay), 3, colour.faded(0.18)));
    painter.rect_filled(bar(0), 3, colour.faded(0.5));
    for x in [bar(0).left() + 1.5, bar(0).right() - 1.5] {
        painter.vline(x, bar(0).y_range(), colour.stroke(3.0));
    }
}

fn part_at(quest: &Quest, axis: Axis, x: f32) -> Option<Part> {
    let (left, right) = (axis.place(quest.start), axis.place(quest.end.unwrap_or(axis.span)));
    match ((x - left).abs(), (x - right).abs()) {
        (to_start, to_end) if to_end <= SLACK && to_end <= to_start => Some(Part::End),
        (to_start, _) if to_start <= SLACK => Some(Part::Start),
        _ => (left..right).contains(&x).then_some(Part::Whole),
    }
}

/// An end that is dragged to the edge of the axis is no end: the quest lasts.
fn dragged(held: &Held, axis: Axis, x: f32) -> Quest {
    let (mut quest, frames) =
        (held.quest.clone(), axis.frames(x.clamp(axis.x.min - SLACK, axis.x.max + SLACK) - held.from));
    let (end, start) = (quest.end.unwrap_or(axis.span), quest.start.saturating_add_signed(frames));
    match held.part {
        Part::Start => quest.start = start.min(end - 1),
        Part::Whole => (quest.end, quest.start) = (quest.end.map(|end| end - quest.start + start), start),
        Part::End => {
            quest.end =
                Some(end.saturating_add_signed(frames).max(quest.start + 1)).filter(|&end| end < axis.span)
        }
    }
    quest
}
