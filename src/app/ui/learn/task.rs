//! A step's question, prediction or goal, as the student meets it.

use super::card::Wish;
use super::{Place, progress, stepping};
use crate::app::learn::lesson::{Goal, Prediction, Question, Step, Task, Trend, with_values};
use crate::app::learn::marking::{self, Assessment};
use crate::app::ui::background::Background;
use crate::app::ui::{App, markdown, script, style, widgets};
use crate::engine::config::Options;
use crate::error::Result;
use egui::{RichText, Ui};

/// What is measured for the open step.
pub struct Work {
    outcome: Background<(Step, Prediction), Result<[f64; 2]>>,
    /// With the options that the student has asked to have checked.
    check: Option<(Options, Check)>,
    /// The result has been scrolled into view.
    was_shown: bool,
}

type Check = Background<(Step, Goal, Options), Assessment>;

impl Default for Work {
    fn default() -> Self {
        let outcome = Background::new(|(step, prediction), interrupted| {
            marking::outcome(step, prediction, interrupted)
        });
        Self { outcome, check: None, was_shown: true }
    }
}

impl Work {
    fn reveal(&mut self, ui: &Ui) {
        if !std::mem::replace(&mut self.was_shown, true) {
            ui.scroll_to_cursor(Some(egui::Align::BOTTOM));
        }
    }
}

pub fn show(app: &mut App, ui: &mut Ui, place: &Place, work: &mut Work, size: f32, wishes: &mut Vec<Wish>) {
    let (Some(task), colour) = (&place.step().task, app.palette().caution) else { return };
    widgets::callout(ui, colour, |ui| {
        let heading = match task {
            Task::Question(_) => "Question",
            Task::Prediction(_) => "Predict",
            Task::Goal(_) => "Goal",
        };
        ui.label(widgets::bold(heading).color(colour));
        match task {
            Task::Question(it) => question(app, ui, place, it, work, size),
            Task::Prediction(it) => prediction(app, ui, place, it, work, size, wishes),
            Task::Goal(it) => goal(app, ui, place, it, work, wishes),
        }
    });
}

/// Gives the choice, counted from 1. One that `is_final` cannot be changed, since the answer is then shown.
fn choices<'a>(
    app: &mut App,
    ui: &mut Ui,
    place: &Place,
    texts: impl Iterator<Item = &'a str>,
    is_final: bool,
    work: &mut Work,
) -> Option<usize> {
    let chosen = progress::answer(app, place).choice;
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
        for (number, text) in (1..).zip(texts) {
            let button = egui::Button::new(markdown::plain(text)).selected(chosen == Some(number)).wrap();
            let is_open = chosen.is_none() || !is_final;
            if ui.add_enabled(is_open || chosen == Some(number), button).clicked() && is_open {
                progress::record(app, place, |answer| (answer.choice, answer.is_done) = (Some(number), true));
                work.was_shown = false;
            }
        }
    });
    chosen
}

fn verdict(ui: &mut Ui, is_good: bool, text: &str) {
    let palette = style::palette(ui);
    ui.label(widgets::bold(text).color(if is_good { palette.good } else { palette.alarm }));
}

fn question(app: &mut App, ui: &mut Ui, place: &Place, question: &Question, work: &mut Work, size: f32) {
    markdown::show(ui, &question.ask, size);
    let mut answer = progress::answer(app, place);
    if question.choices.is_empty() {
        if widgets::prose_field(
            ui,
            "Your answer",
            "Your teacher reads it in the hand-in",
            &mut answer.text,
            4,
        )
        .changed()
        {
            progress::record(app, place, |kept| {
                (kept.is_done, kept.text) = (!answer.text.trim().is_empty(), answer.text)
            });
        }
    } else if let Some(chosen) =
        choices(app, ui, place, question.choices.iter().map(String::as_str), question.answer.is_some(), work)
    {
        match question.answer {
            Some(right) if right == chosen => verdict(ui, true, "Right"),
            Some(right) => verdict(
                ui,
                false,
                &format!("No. The answer is: {}", markdown::plain(&question.choices[right - 1])),
            ),
            None => _ = widgets::note(ui, "Your choice is kept for the hand-in."),
        }
        markdown::show(ui, &question.why, size);
        work.reveal(ui);
    }
}

fn prediction(
    app: &mut App,
    ui: &mut Ui,
    place: &Place,
    prediction: &Prediction,
    work: &mut Work,
    size: f32,
    wishes: &mut Vec<Wish>,
) {
    markdown::show(ui, &prediction.ask, size);
    let (name, _, meaning) = prediction.figure.words();
    widgets::note(ui, format!("{name}: {}.", meaning.to_lowercase()));
    let Some(chosen) = choices(app, ui, place, Trend::ALL.map(Trend::words).into_iter(), true, work) else {
        return;
    };
    match work.outcome.want(ui.ctx(), &(place.step().clone(), prediction.clone())).cloned() {
        None => {
            widgets::note(ui, "Measuring…");
            return;
        }
        Some(Err(error)) => verdict(ui, false, &error.to_string()),
        Some(Ok([before, after])) => {
            let trend = Trend::of(before, after);
            let is_right = trend as usize + 1 == chosen;
            verdict(
                ui,
                is_right,
                &format!("{}{}", trend.words(), if is_right { ", as you said" } else { "" }),
            );
            let before = crate::app::ui::words::amount(before);
            ui.label(
                RichText::new(format!("{name}: {before} → {}", prediction.figure.with_unit(after)))
                    .size(size)
                    .strong(),
            );
            markdown::show(ui, &prediction.why, size);
            if widgets::button(ui, "Watch it", "Run this world with the change")
                && let Ok(options) =
                    with_values(&place.step().options, &prediction.change, &Default::default())
            {
                let place = place.clone();
                wishes.push(Box::new(|app| super::go_to_with(app, place, options)));
            }
        }
    }
    work.reveal(ui);
}

fn goal(app: &mut App, ui: &mut Ui, place: &Place, goal: &Goal, work: &mut Work, wishes: &mut Vec<Wish>) {
    let (step, kept) = (place.step(), progress::answer(app, place));
    let (options, scripts) = goal.answer(step, app.session.options());
    let tried = marking::Answer { options, scripts, ..kept.clone() };
    let keep = |answer: &mut marking::Answer| {
        (answer.options, answer.scripts) = (tried.options.clone(), tried.scripts.clone())
    };
    // Once the goal is met, only another answer that meets it takes that one's place.
    if !kept.is_done && tried != kept {
        progress::record(app, place, keep);
    }
    work.check
        .take_if(|(checked, _)| goal.answer(step, checked) != (tried.options.clone(), tried.scripts.clone()));
    let is_checking = work.check.is_some();
    let found = work.check.as_mut().and_then(|(options, check)| {
        check.want(ui.ctx(), &(step.clone(), goal.clone(), options.clone())).cloned()
    });
    match &found {
        None => goal.in_words(step).iter().for_each(|condition| _ = ui.label(format!("• {condition}"))),
        Some(found) => {
            for (condition, holds) in &found.conditions {
                let (sign, palette) = (if *holds { "✔" } else { "✖" }, app.palette());
                ui.label(RichText::new(format!("{sign} {condition}")).color(if *holds {
                    palette.good
                } else {
                    palette.alarm
                }));
            }
        }
    }
    let names = goal.may_change.iter().map(|name| if name == "sync" { "strategy" } else { name });
    widgets::note(ui, format!("You may change: {}.", Vec::from_iter(names).join(", ")));
    if found.as_ref().is_some_and(Assessment::is_met) && (!kept.is_done || tried != kept) {
        progress::record(app, place, |answer| {
            keep(answer);
            answer.is_done = true;
        });
    }
    if kept.is_done {
        verdict(ui, true, if tried == kept { "Goal met" } else { "Goal met earlier. That answer is kept" });
    }
    let failure = found.as_ref().and_then(|found| found.exploration.as_ref()?.failure.clone());
    ui.horizontal_wrapped(|ui| {
        if is_checking && found.is_none() {
            widgets::note(ui, "Checking…");
            work.check.take_if(|_| widgets::button(ui, "Stop", "End the check"));
        } else if widgets::main_button(
            ui,
            "Check",
            "Run it on simulated cores, as your teacher's marking will",
        ) {
            wishes.push(Box::new(check));
        }
        if let Some(failure) = failure.filter(|_| {
            widgets::button(ui, "Show the bug", "Open the schedule that breaks it in the stepper")
        }) {
            wishes.push(Box::new(move |app| stepping::open_failure(app, &failure)));
        }
    });
    if found.is_some() {
        work.reveal(ui);
    }
}

fn check(app: &mut App) {
    let has_run = script::run_edits(app);
    let Some(open) = &mut app.learn.open else { return };
    let (step, Some(Task::Goal(goal))) = (open.place.step(), &open.place.step().task) else { return };
    let (options, scripts) = goal.answer(step, app.session.options());
    match has_run
        .and_then(|()| goal.options(step, &marking::Answer { options, scripts, ..Default::default() }))
    {
        Ok(options) => {
            let check =
                Check::new(|(step, goal, options), interrupted| goal.assess(step, options, interrupted));
            (open.work.check, open.work.was_shown) = (Some((options, check)), false);
        }
        Err(error) => app.notices.fail(&error),
    }
}
