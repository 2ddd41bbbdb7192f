//! The first screen's panel: the few switches that matter, two figures, and the lessons.

use super::{cores, readings, switches};
use crate::app::ui::{App, learn, widgets};
use egui::Ui;

pub fn show(app: &mut App, ui: &mut Ui) {
    ui.add_space(6.0);
    ui.label("Each dot is a player, in the colour of the thread that runs it. Change how the threads share the world, while it runs.");
    ui.add_space(2.0);
    switches::strategy(app, ui);
    cores::show(app, ui);
    switches::players(app, ui);
    readings::briefly(app, ui);
    widgets::section(ui, "Lessons");
    learn::lessons(app, ui);
}
