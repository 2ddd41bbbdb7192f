//! The Learn tab: the course with the student's progress, the stepper's presets, and a teacher's tools.

use super::{Place, author, course_form, progress, ring, stepping};
use crate::app::learn::lesson::BUILT_IN;
use crate::app::learn::stepper::PRESETS;
use crate::app::ui::files::FileRequest;
use crate::app::ui::{App, markdown, widgets};
use egui::{RichText, Ui};

pub fn show(app: &mut App, ui: &mut Ui) {
    lessons(app, ui);
    progress::hand_in(app, ui);
    ui.horizontal_wrapped(|ui| {
        if widgets::button(
            ui,
            "Open a lesson…",
            "A lesson's or a course's file, which a teacher has handed out",
        ) {
            let request = FileRequest {
                title: "Open a lesson",
                saving: false,
                extensions: &["toml"],
                suggested: "".into(),
            };
            app.files.ask(request, super::begin_file);
        }
        let is_another = super::course(app).title != BUILT_IN.title;
        app.learn.course.take_if(|_| is_another && widgets::button(ui, "Built-in course", &BUILT_IN.title));
    });

    widgets::section(ui, "Threads, step by step");
    widgets::note(ui, "You choose which thread takes the next read, write, lock or commit.");
    for pair in PRESETS.chunks(2) {
        ui.columns(2, |columns| {
            for (ui, preset) in columns.iter_mut().zip(pair) {
                if widgets::button(ui, preset.title, preset.story) {
                    stepping::open(app, preset);
                }
            }
        });
    }

    widgets::section(ui, "A real bug");
    ui.columns_const(|[ui]| {
        if widgets::button(
            ui,
            ring::TITLE,
            "Two real threads lose updates to bit fields that they do not share",
        ) {
            ring::open(app);
        }
    });

    widgets::section(ui, "For teachers");
    ui.horizontal_wrapped(|ui| {
        if widgets::button(ui, "Write a lesson", "From this world, or from the lesson that is open") {
            author::open(app);
        }
        if widgets::button(ui, "Order a course…", "Put lessons in order, in a file to hand out") {
            course_form::open(app);
        }
    });
}

fn lessons(app: &mut App, ui: &mut Ui) {
    let (course, palette) = (super::course(app), app.palette());
    widgets::section(ui, &course.title);
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (index, lesson) in course.lessons.iter().enumerate() {
            let is_open =
                app.learn.open.as_ref().is_some_and(|open| open.place.lesson().title == lesson.title);
            let state = match progress::of(app).steps_done(lesson) {
                0 => RichText::default(),
                done if done == lesson.steps.len() => RichText::new("✔").color(palette.good),
                done => RichText::new(format!("{done}/{}", lesson.steps.len())).small(),
            };
            let button = egui::Button::new(format!("{}. {}", index + 1, lesson.title))
                .shortcut_text(state)
                .selected(is_open)
                .truncate();
            let opening = lesson.steps[0].text.split("\n\n").next().unwrap_or_default();
            if ui.add(button).on_hover_ui(|ui| _ = ui.label(markdown::plain(opening))).clicked() {
                super::go_to(app, Place { course: course.clone(), lesson: index, step: 0 });
            }
        }
    });
}
