//! The Learn tab: every built-in lesson, the stepper's presets, and a teacher's own files.

use super::{author, ring, stepping};
use crate::app::learn::lesson::BUILT_IN;
use crate::app::learn::stepper::PRESETS;
use crate::app::ui::files::FileRequest;
use crate::app::ui::{App, style, widgets};
use crate::services::picture::Weight;
use egui::text::LayoutJob;
use egui::{TextFormat, Ui};

pub fn show(app: &mut App, ui: &mut Ui) {
    widgets::section(ui, "Lessons");
    widgets::note(ui, "Each sets up a world, says what to look for, and gives you a thing to try.");
    lessons(app, ui);

    widgets::section(ui, "Two threads, step by step");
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

    widgets::section(ui, "Your own");
    ui.columns_const(|[left, right]| {
        if widgets::button(left, "Open a lesson…", "A lesson is one file, which a teacher can hand out") {
            let request = FileRequest {
                title: "Open a lesson",
                saving: false,
                extensions: &["toml"],
                suggested: "".into(),
            };
            app.files.ask(request, super::begin_file);
        }
        if widgets::button(
            right,
            "Save as a lesson…",
            "This map, these options and overlays, and your own words",
        ) {
            author::open(app);
        }
    });
}

pub fn lessons(app: &mut App, ui: &mut Ui) {
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.spacing_mut().button_padding.y = 8.0;
        for (number, lesson) in (1..).zip(BUILT_IN.iter()) {
            let is_open = app.learn.open.as_ref().is_some_and(|open| open.lesson.title == lesson.title);
            let (palette, font) = (app.palette(), style::font(13.0, Weight::Bold));
            let mut text = LayoutJob::default();
            text.append(&number.to_string(), 0.0, TextFormat::simple(font.clone(), palette.accent.into()));
            text.append(&lesson.title, 10.0, TextFormat::simple(font, palette.text.into()));
            let opening = lesson.text.split("\n\n").next().unwrap_or_default();
            if ui.add(egui::Button::new(text).selected(is_open)).on_hover_text(opening).clicked() {
                super::begin(app, lesson.clone());
            }
        }
    });
}
