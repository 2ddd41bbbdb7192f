//! Pause, step, restart and speed, for the scene.

use super::Open;
use super::worker::Order;
use crate::app::ui::panels::transport::{Icon, icon_button};
use crate::app::ui::{App, style, widgets, words};
use egui::{Align, Layout, RichText, Ui, vec2};

/// Simulated seconds in a second.
const SPEEDS: [(f64, &str); 7] = [
    (0.1, "A tenth of real time"),
    (0.25, "A quarter of real time"),
    (0.5, "Half of real time"),
    (1.0, "Real time"),
    (2.0, "Twice real time"),
    (4.0, "Four times real time"),
    (f64::INFINITY, "Flat out"),
];
pub const REAL_TIME: usize = 3;
/// With less room than this after the buttons, the speed goes without its words.
const ROOM_FOR_WORDS: f32 = 420.0;

pub fn set_speed(open: &mut Open, notch: usize) {
    open.speed = notch.min(SPEEDS.len() - 1);
    open.send(Order::Speed(SPEEDS[open.speed].0));
}

/// Takes the place of the world's controls while the scene is in view.
pub fn top_bar(app: &mut App, ui: &mut Ui) {
    const TIP: &str = "How fast the scene is played (Page Up, Page Down)";
    let Some(open) = &mut app.scenes.open else { return };
    ui.add_space(10.0);
    buttons(open, ui);
    ui.spacing_mut().item_spacing.x = 10.0;
    ui.add_space(8.0);
    let (is_wide, mut chosen) = (ui.available_size_before_wrap().x >= ROOM_FOR_WORDS, open.speed);
    ui.spacing_mut().slider_width = if is_wide { 110.0 } else { 56.0 };
    if widgets::slider(ui, egui::Slider::new(&mut chosen, 0..=SPEEDS.len() - 1)).on_hover_text(TIP).changed()
    {
        set_speed(open, chosen);
    }
    if is_wide {
        let text = RichText::new(if open.is_paused { "Paused" } else { SPEEDS[open.speed].1 });
        ui.add(egui::Label::new(text.color(style::palette(ui).muted)).extend()).on_hover_text(TIP);
    }
    let room = vec2(ui.available_size_before_wrap().x.max(90.0), 24.0);
    ui.allocate_ui_with_layout(room, Layout::right_to_left(Align::Center), |ui| counter(open, ui));
}

/// For the panel beside the map, where the top bar and the keys are the world's.
pub fn row(open: &mut Open, ui: &mut Ui) {
    ui.horizontal(|ui| {
        buttons(open, ui);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| counter(open, ui));
    });
}

fn buttons(open: &mut Open, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.x = 4.0;
    let toggle = if open.is_paused { (Icon::Run, "Run the scene") } else { (Icon::Pause, "Pause the scene") };
    for ((icon, tip), key, order) in [
        (toggle, "Space", Order::Pause(!open.is_paused)),
        ((Icon::Step, "One step of the scene"), ".", Order::Step),
        ((Icon::Restart, "Restart the scene from its file"), "R", Order::Restart(open.spread)),
    ] {
        if icon_button(ui, icon, &if open.is_in_view { format!("{tip} ({key})") } else { tip.into() }) {
            open.send(order);
        }
    }
}

fn counter(open: &Open, ui: &mut Ui) {
    ui.label(widgets::bold(format!("Step {}", words::count(open.view.step))))
        .on_hover_text("Steps since the scene began");
}
