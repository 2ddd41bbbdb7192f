//! The form in which a teacher sets a step's question, prediction or goal.

use crate::app::learn::lesson::{Figure, Goal, Prediction, Question, Task, changes, with_values};
use crate::app::ui::panels::controls;
use crate::app::ui::widgets;
use crate::engine::config::Options;
use egui::Ui;
use std::collections::BTreeMap;

const KINDS: [(&str, &str); 4] = [
    ("No task", "Only text"),
    ("Question", "With choices, or an answer in the student's own words"),
    ("Predict", "The student says how a figure will change, and it is measured only then"),
    ("Goal", "The student changes options or a script until the figures are reached"),
];

/// `others` keeps what was typed under the kinds that are not chosen.
pub fn show(task: &mut Option<Task>, others: &mut Vec<Task>, options: &Options, ui: &mut Ui) {
    let blank = [
        None,
        Some(Task::Question(Question::default())),
        Some(Task::Prediction(Prediction::default())),
        Some(Task::Goal(Goal::default())),
    ];
    let kind_of = |task: &Option<Task>| task.as_ref().map(std::mem::discriminant);
    let current = blank.iter().position(|it| kind_of(it) == kind_of(task)).unwrap_or(0);
    if let Some(kind) = widgets::segments(ui, current, &KINDS) {
        others.extend(task.take());
        let earlier = others.iter().position(|it| Some(std::mem::discriminant(it)) == kind_of(&blank[kind]));
        *task = earlier.map(|place| others.remove(place)).or(blank[kind].clone());
    }
    match task {
        None => {}
        Some(Task::Question(it)) => question(it, ui),
        Some(Task::Prediction(it)) => prediction(it, options, ui),
        Some(Task::Goal(it)) => goal(it, ui),
    }
}

fn question(Question { ask, choices, answer, why }: &mut Question, ui: &mut Ui) {
    widgets::prose_field(
        ui,
        "The question",
        "Without choices, the student writes an answer for you to read",
        ask,
        2,
    );
    for (number, choice) in (1..).zip(choices.iter_mut()) {
        ui.horizontal(|ui| {
            ui.radio_value(answer, Some(number), "").on_hover_text("This one is right");
            widgets::field(ui, egui::TextEdit::singleline(choice), "A choice");
        });
    }
    ui.horizontal(|ui| {
        choices.extend(widgets::button(ui, "Add a choice", "At the end").then(String::new));
        if !choices.is_empty() && widgets::button(ui, "Remove the last", "Delete the last choice") {
            answer.take_if(|right| *right == choices.len());
            choices.pop();
        }
    });
    widgets::prose_field(ui, "Why", "Shown once the student has chosen", why, 2);
}

fn prediction(Prediction { ask, figure, why, change }: &mut Prediction, options: &Options, ui: &mut Ui) {
    widgets::prose_field(ui, "The question", "Name the change and the figure", ask, 2);
    let figures = Figure::ALL.map(|figure| (figure.words().0, figure.words().2));
    let chosen = widgets::row(ui, "Figure", "What is measured", |ui| {
        widgets::list(ui, "figure", figure.words().0, figures)
    });
    *figure = chosen.map_or(*figure, |index| Figure::ALL[index]);
    widgets::note(ui, "The options after the change");
    let mut changed = with_values(options, change, &Default::default()).unwrap_or_else(|_| options.clone());
    for control in [
        controls::strategy,
        controls::balancer,
        controls::threads,
        controls::depth,
        controls::protocol,
        controls::granularity,
    ] {
        if let Some(switch) = control(ui, &changed) {
            switch.apply_to(&mut changed);
            *change = changes(options, &changed);
        }
    }
    widgets::prose_field(ui, "Why", "Shown with the result", why, 2);
}

fn goal(goal: &mut Goal, ui: &mut Ui) {
    widgets::note(ui, "The student may change");
    ui.horizontal_wrapped(|ui| {
        for name in Goal::CHANGEABLE {
            match (
                widgets::chip(ui, goal.allows(name), name, "All other options stay the step's own"),
                goal.allows(name),
            ) {
                (true, true) => goal.may_change.retain(|other| other.replace('_', "-") != name),
                (true, false) => goal.may_change.push(name.into()),
                (false, _) => {}
            }
        }
    });
    ui.checkbox(&mut goal.explorer, "The explorer must find no bug")
        .on_hover_text("Every frame must pass the audit in any case");
    bound(&mut goal.at_least, Figure::Speedup, "at least", ui);
    for figure in [Figure::Waits, Figure::Aborts, Figure::Imbalance, Figure::FalseSharing] {
        bound(&mut goal.at_most, figure, "at most", ui);
    }
}

fn bound(bounds: &mut BTreeMap<Figure, f64>, figure: Figure, side: &str, ui: &mut Ui) {
    let (name, unit, meaning) = figure.words();
    ui.horizontal(|ui| {
        match widgets::toggle(ui, bounds.contains_key(&figure), &format!("{name} {side}"), meaning) {
            Some(true) => _ = bounds.insert(figure, 2.0),
            Some(false) => _ = bounds.remove(&figure),
            None => {}
        }
        if let Some(bound) = bounds.get_mut(&figure) {
            ui.add(egui::DragValue::new(bound).range(0.0..=1000.0).speed(0.05).max_decimals(2))
                .on_hover_text(unit.trim());
        }
    });
}
