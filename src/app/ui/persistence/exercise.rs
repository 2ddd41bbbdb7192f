//! The exercise's dialog: a schedule, an algorithm, and its arrays one tick at a time.

use super::comparison::Comparison;
use super::ticks;
use crate::app::ui::{style, widgets, words};
use crate::engine::config::Choice;
use crate::limits;
use crate::services::persist::exercise;
use crate::services::persist::exercise::{Explanation, Method, SHEET, Schedule};
use egui::{Context, Key, RichText, Ui, vec2};

const WIDTH: f32 = 940.0;
/// The same for every tick and page, so that no button moves under the pointer.
const HEIGHT: f32 = 500.0;
const SCHEDULE_WIDTH: f32 = 290.0;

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
                return exercise.comparison.show(&exercise.schedule, exercise.method, ui);
            }
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(SCHEDULE_WIDTH.min(ui.available_width() / 3.0));
                    setup(exercise, ui);
                });
                ui.add_space(14.0);
                ui.vertical(|ui| stepper(exercise, ui));
            });
        });
        closed.inner
    });
    exercise.is_open = !(closed || dismissed);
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
    let field =
        egui::TextEdit::multiline(&mut text).desired_rows(14).char_limit(limits::SMALL_FILE_BYTES as usize);
    let tip = "Type or paste your own: a line for each tick, with the objects that change in it";
    let scroll =
        egui::ScrollArea::vertical().id_salt("schedule").max_height(250.0).min_scrolled_height(250.0);
    if scroll.show(ui, |ui| widgets::field(ui, field, tip)).inner.changed() {
        exercise.set_text(text);
    }
    match &exercise.mistake {
        Some(mistake) => widgets::tinted_note(ui, mistake, palette.alarm),
        None => widgets::note(
            ui,
            "In a tick, a write finishes, a checkpoint starts, updates apply, and the writer takes its next object.",
        ),
    };
    let tip = "Put the exercise sheet's schedule in place of this one";
    if exercise.text != SHEET && widgets::button(ui, "Back to the sheet's", tip) {
        exercise.set_text(SHEET.into());
    }
}

fn stepper(exercise: &mut Exercise, ui: &mut Ui) {
    ui.add_space(6.0);
    transport(exercise, ui);
    let Exercise { schedule, explanation, tick, .. } = exercise;
    ticks::timeline(schedule, explanation, tick, ui);
    ticks::arrays(&explanation.ticks[*tick], &explanation.ticks[tick.saturating_sub(1)], ui);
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
    let [earlier, later] = [false, true].map(|is_later| exercise.eventful(is_later));
    let moves = [
        ("Start", "Back to tick 0 (Home)", Key::Home, 0),
        ("Previous event", "The last tick in which something happened (↑)", Key::ArrowUp, earlier),
        ("Back", "One tick back (←)", Key::ArrowLeft, tick.saturating_sub(1)),
        ("Next tick", "One tick on (→)", Key::ArrowRight, end.min(tick + 1)),
        ("Next event", "The next tick in which something happens (↓)", Key::ArrowDown, later),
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
        ui.add(egui::Label::new(RichText::new(format!("t{} of {end}", exercise.tick)).heading()).extend());
    });
}
