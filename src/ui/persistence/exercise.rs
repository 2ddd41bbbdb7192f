//! The exercise's dialog: a schedule, an algorithm, and its arrays one tick at a time.

use super::comparison::{self, Comparison};
use crate::config::Choice;
use crate::limits;
use crate::persist::exercise::{self, Explanation, Method, SHEET, Schedule, Slot, Tick};
use crate::picture::{Colour, Weight};
use crate::ui::time::caption;
use crate::ui::{style, widgets, words};
use egui::{Align2, Context, Key, Rect, RichText, Sense, Ui, pos2, vec2};

const WIDTH: f32 = 940.0;
/// The same for every tick and page, so that no button moves under the pointer.
const HEIGHT: f32 = 500.0;
const SCHEDULE_WIDTH: f32 = 290.0;
const CELL_HEIGHT: f32 = 26.0;

pub struct Exercise {
    pub is_open: bool,
    compares: bool,
    method: Method,
    text: String,
    /// What is wrong with the text. The last schedule that was sound stays on show.
    mistake: Option<String>,
    schedule: Schedule,
    explanation: Explanation,
    tick: usize,
    comparison: Comparison,
}

impl Default for Exercise {
    fn default() -> Self {
        let (method, schedule) = (Method::ALL[0], Schedule::of_sheet());
        Self {
            is_open: false,
            compares: false,
            explanation: exercise::explain(method, &schedule),
            method,
            text: SHEET.into(),
            mistake: None,
            schedule,
            tick: 0,
            comparison: Comparison::default(),
        }
    }
}

impl Exercise {
    pub fn set_text(&mut self, text: String) {
        self.text = text;
        let parsed = Schedule::parse(&self.text).map(|schedule| self.schedule = schedule);
        self.mistake =
            parsed.err().map(|fault| format!("Line {}: {}.", fault.line.unwrap_or(1), fault.cause));
        self.explain();
    }

    fn explain(&mut self) {
        self.explanation = exercise::explain(self.method, &self.schedule);
        self.tick = self.tick.min(self.explanation.end() as usize);
    }

    /// The nearest tick, before or after this one, in which something happens.
    fn eventful(&self, is_later: bool) -> usize {
        let is_eventful = |&tick: &usize| !self.explanation.ticks[tick].events.is_empty();
        let (mut earlier, mut later) = (0..self.tick, self.tick + 1..self.explanation.ticks.len());
        if is_later { later.find(is_eventful) } else { earlier.rfind(is_eventful) }.unwrap_or(self.tick)
    }
}

pub fn show(exercise: &mut Exercise, ctx: &Context) {
    if !exercise.is_open {
        return;
    }
    // Escape and a click outside belong to an open list first.
    let list_was_open = ctx.memory(|memory| memory.any_popup_open());
    let (closed, dismissed) = widgets::dialog(ctx, "The checkpoint exercise", WIDTH, |ui| {
        let pages = [
            ("Step through", "One algorithm, tick by tick"),
            ("Compare", "All of them, on this schedule and measured"),
        ];
        let closed = ui.horizontal(|ui| {
            let page = ui.allocate_ui(vec2(SCHEDULE_WIDTH, 24.0), |ui| {
                widgets::segments(ui, exercise.compares.into(), &pages)
            });
            exercise.compares = page.inner.map_or(exercise.compares, |page| page == 1);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                widgets::button(ui, "Close", "Back to the world (Esc)")
            })
            .inner
        });
        ui.vertical(|ui| {
            ui.set_min_height(HEIGHT);
            if exercise.compares {
                return comparison::show(&mut exercise.comparison, &exercise.schedule, exercise.method, ui);
            }
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(SCHEDULE_WIDTH.min(ui.available_width() / 2.0));
                    setup(exercise, ui);
                });
                ui.add_space(14.0);
                ui.vertical(|ui| stepper(exercise, ui));
            });
        });
        closed.inner
    });
    exercise.is_open = !(closed || dismissed && !list_was_open);
}

fn setup(exercise: &mut Exercise, ui: &mut Ui) {
    let palette = style::palette(ui);
    widgets::section(ui, "Algorithm");
    if let Some(method) = widgets::choice(ui, "exercise", exercise.method) {
        exercise.method = method;
        exercise.explain();
    }
    let ink = if exercise.method == Method::Sheet { palette.alarm } else { palette.muted };
    ui.scope(|ui| {
        ui.set_min_height(45.0);
        widgets::tinted_note(ui, exercise.method.summary(), ink);
    });
    widgets::section(ui, "Schedule");
    let mut text = exercise.text.clone();
    let field = egui::TextEdit::multiline(&mut text).desired_width(f32::INFINITY).desired_rows(14).margin(6);
    let field = field.char_limit(limits::SMALL_FILE_BYTES as usize);
    let shown = egui::ScrollArea::vertical()
        .id_salt("schedule")
        .max_height(250.0)
        .min_scrolled_height(250.0)
        .show(ui, |ui| style::floating(palette).inner_margin(1).show(ui, |ui| ui.add(field)).inner);
    if shown
        .inner
        .on_hover_text("Type or paste your own: a line for each tick, with the objects that change in it")
        .changed()
    {
        exercise.set_text(text);
    }
    match &exercise.mistake {
        Some(mistake) => widgets::tinted_note(ui, mistake, palette.alarm),
        None => widgets::note(
            ui,
            "In a tick, a write finishes, a checkpoint starts, updates apply, and the writer takes its next object.",
        ),
    };
    if exercise.text != SHEET
        && widgets::button(
            ui,
            "Back to the sheet's",
            "Put the exercise sheet's schedule in place of this one",
        )
    {
        exercise.set_text(SHEET.into());
    }
}

fn stepper(exercise: &mut Exercise, ui: &mut Ui) {
    ui.add_space(6.0);
    transport(exercise, ui);
    timeline(exercise, ui);
    let ticks = &exercise.explanation.ticks;
    arrays(&ticks[exercise.tick], &ticks[exercise.tick.saturating_sub(1)], ui);
    ui.spacing_mut().item_spacing = vec2(20.0, 3.0);
    // A column of its own would justify its text.
    ui.columns_const(|[left, right]| {
        left.vertical(|ui| events(exercise, ui));
        right.vertical(|ui| finished(exercise, ui));
    });
}

fn events(exercise: &Exercise, ui: &mut Ui) {
    let now = &exercise.explanation.ticks[exercise.tick];
    widgets::section(ui, &format!("In tick {}", exercise.tick));
    if now.events.is_empty() {
        widgets::note(ui, if now.writing.is_some() { "The write goes on." } else { "Nothing happens." });
    }
    for event in &now.events {
        ui.add(egui::Label::new(&event.what).wrap());
        if !event.effects.is_empty() {
            let unbroken: Vec<String> =
                event.effects.iter().map(|effect| effect.replace(' ', "\u{a0}")).collect();
            widgets::tinted_note(ui, unbroken.join(",  "), style::palette(ui).accent);
        }
    }
}

fn finished(exercise: &Exercise, ui: &mut Ui) {
    const MOST_SHOWN: usize = 6;
    widgets::section(ui, "Finished checkpoints");
    let all = &exercise.explanation.checkpoints;
    let count = all.partition_point(|stored| stored.end as usize <= exercise.tick);
    for stored in &all[count.saturating_sub(MOST_SHOWN)..count] {
        ui.label(format!("t{} to t{}:   {}", stored.start, stored.end, exercise::values(&stored.versions)));
        if let Some(flaw) = stored.flaw() {
            widgets::tinted_note(ui, words::capitalised(&flaw), style::palette(ui).alarm);
        }
    }
}

fn transport(exercise: &mut Exercise, ui: &mut Ui) {
    let (tick, end) = (exercise.tick, exercise.explanation.end() as usize);
    let moves = [
        ("Start", "Back to tick 0 (Home)", Key::Home, 0),
        (
            "Previous event",
            "The last tick in which something happened (↑)",
            Key::ArrowUp,
            exercise.eventful(false),
        ),
        ("Back", "One tick back (←)", Key::ArrowLeft, tick.saturating_sub(1)),
        ("Next tick", "One tick on (→)", Key::ArrowRight, end.min(tick + 1)),
        (
            "Next event",
            "The next tick in which something happens (↓)",
            Key::ArrowDown,
            exercise.eventful(true),
        ),
        ("End", "To when the last update is on the disk (End)", Key::End, end),
    ];
    let is_typing = ui.ctx().wants_keyboard_input();
    ui.horizontal_wrapped(|ui| {
        for (name, tip, key, target) in moves {
            let is_pressed = !is_typing && ui.input(|input| input.key_pressed(key));
            let clicked = if name == "Next tick" {
                widgets::main_button(ui, name, tip)
            } else {
                widgets::button(ui, name, tip)
            };
            exercise.tick = if clicked || is_pressed { target } else { exercise.tick };
        }
        ui.label(RichText::new(format!("t{} of {end}", exercise.tick)).font(style::font(16.0, Weight::Bold)));
    });
}

/// The updates and the writer's work over all ticks. A click or a drag goes to a tick.
fn timeline(exercise: &mut Exercise, ui: &mut Ui) {
    let (palette, Explanation { ticks, checkpoints, skipped }) = (style::palette(ui), &exercise.explanation);
    let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), 54.0), Sense::click_and_drag());
    let (painter, left) = (ui.painter_at(whole), whole.left() + 84.0);
    let width = (whole.right() - left) / ticks.len() as f32;
    let cell = |lane: f32, from: u32, to: u32| {
        let corner = pos2(left + width * from as f32, whole.top() + 2.0 + 18.0 * lane);
        Rect::from_min_size(corner, vec2((width * (to - from) as f32 - 1.0).max(2.0), 15.0))
    };
    for (lane, name) in [(0.0, "updates"), (1.0, "writer")] {
        painter.rect_filled(cell(lane, 0, ticks.len() as u32), 2, palette.raised);
        caption(
            &painter,
            pos2(whole.left(), cell(lane, 0, 0).center().y),
            Align2::LEFT_CENTER,
            name,
            palette.muted,
        );
    }
    exercise
        .schedule
        .updates
        .iter()
        .for_each(|&(tick, _)| _ = painter.rect_filled(cell(0.0, tick, tick + 1), 2, palette.quest));
    let mut labelled_to = left;
    for stored in checkpoints {
        let bar = cell(1.0, stored.start, stored.end);
        painter.rect_filled(bar, 2, if stored.flaw().is_some() { palette.alarm } else { palette.good });
        if bar.left() >= labelled_to {
            labelled_to = caption(
                &painter,
                bar.left_bottom() + vec2(0.0, 3.0),
                Align2::LEFT_TOP,
                &format!("t{}", stored.start),
                palette.muted,
            )
            .right()
                + 6.0;
        }
    }
    skipped.iter().for_each(|&tick| _ = painter.rect_filled(cell(1.0, tick, tick), 0, palette.caution));
    let [top, bottom] = [0.0, 1.0].map(|lane| cell(lane, exercise.tick as u32, exercise.tick as u32 + 1));
    painter.rect_stroke(top.union(bottom), 2, palette.text.stroke(1.5), egui::StrokeKind::Outside);
    if let Some(pointer) = response.on_hover_text("Click or drag to go to a tick").interact_pointer_pos() {
        exercise.tick = (((pointer.x - left) / width) as usize).min(ticks.len() - 1);
    }
}

/// A row for each of the algorithm's arrays, with what changed in this tick lit up.
fn arrays(now: &Tick, before: &Tick, ui: &mut Ui) {
    let (palette, objects) = (style::palette(ui), now.rows[0].slots.len());
    let (whole, response) = ui.allocate_exact_size(
        vec2(ui.available_width(), CELL_HEIGHT * (now.rows.len() as f32 + 1.0)),
        Sense::hover(),
    );
    let (painter, left) = (ui.painter_at(whole), whole.left() + 84.0);
    let width = ((whole.right() - left) / objects as f32).min(120.0);
    let cell = |row: usize, object: usize, across: usize| {
        Rect::from_min_size(
            pos2(left + width * object as f32, whole.top() + CELL_HEIGHT * row as f32),
            vec2(width * across as f32 - 3.0, CELL_HEIGHT - 3.0),
        )
    };
    let size = if width < 60.0 { 11.0 } else { 13.0 };
    let write = |rect: Rect, text: String, ink: Colour| {
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            text,
            style::font(size, Weight::Regular),
            ink.into(),
        )
    };
    (0..objects).for_each(|object| _ = write(cell(0, object, 1), format!("O{}", object + 1), palette.muted));
    for (place, (row, old)) in (1..).zip(now.rows.iter().zip(&before.rows)) {
        caption(
            &painter,
            pos2(whole.left(), cell(place, 0, 1).center().y),
            Align2::LEFT_CENTER,
            row.name,
            palette.text,
        );
        for (object, (&slot, &old)) in row.slots.iter().zip(&old.slots).enumerate() {
            // One block's flag stands for all of the objects.
            let rect = cell(place, object, objects / row.slots.len());
            let is_new = slot != old && slot != Slot::Unused;
            painter.rect_filled(rect, 4, if is_new { palette.accent.faded(0.25) } else { palette.raised });
            let mut text = exercise::slot(object, slot);
            if let Some((_, version)) =
                now.writing.filter(|&(written, _)| written == object && place == now.rows.len())
            {
                painter.rect_stroke(rect, 4, palette.good.stroke(1.5), egui::StrokeKind::Inside);
                text = if width < 90.0 {
                    text
                } else {
                    format!("{text} → {}", exercise::value(object, version))
                };
            }
            write(
                rect,
                text,
                if matches!(slot, Slot::Unused | Slot::Flag(false)) && !is_new {
                    palette.muted
                } else {
                    palette.text
                },
            );
        }
    }
    response.on_hover_text(
        "The algorithm's arrays at the end of this tick. Blue has just changed, and green is being written",
    );
}
