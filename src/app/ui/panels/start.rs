//! The first screen's panel: three ways in, the few switches that matter, and two figures.

use super::{cores, inspector, readings, switches};
use crate::app::ui::{App, learn, markdown, scaling, studio, style, widgets};
use crate::services::picture::Weight;
use egui::text::LayoutJob;
use egui::{TextFormat, Ui};

type Enter = fn(&mut App);

const WAYS_IN: [(&str, &str, Enter); 3] = [
    ("Learn", "A course, from one lock to your own STM", learn::go_on),
    ("Paint", "Draw walls, and watch the crowds find a way", studio::take_brush),
    ("Measure", "Compare strategies on 64 simulated cores", |app| app.dock_tab = Some(scaling::SCALING)),
];

pub fn show(app: &mut App, ui: &mut Ui) {
    ui.add_space(6.0);
    let text = "Each dot is a player, in the colour of the thread that runs its actions. A ring or a cross is a conflict between two threads.";
    markdown::show(ui, text, 13.0);
    readings::briefly(app, ui);
    if widgets::button(ui, "Go to the last conflict", "Pause on it, and see why it happened (C)") {
        inspector::go_to_last_conflict(app);
    }
    widgets::section(ui, "Where to begin");
    let palette = app.palette();
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
        for (name, summary, enter) in WAYS_IN {
            let mut text = LayoutJob::default();
            text.append(
                &format!("{name}\n"),
                0.0,
                TextFormat::simple(style::font(16.0, Weight::Bold), palette.accent.into()),
            );
            text.append(
                summary,
                0.0,
                TextFormat::simple(style::font(12.0, Weight::Regular), palette.text.into()),
            );
            if ui.add(egui::Button::new(text).min_size(egui::vec2(0.0, 48.0))).clicked() {
                enter(app);
            }
        }
    });
    widgets::section(ui, "Change it while it runs");
    switches::strategy(app, ui);
    cores::show(app, ui);
    switches::players(app, ui);
}
