//! The bar under the map, and the dock that its tabs open.

use super::{DOCK_TABS, DockTab};
use crate::app::ui::{App, export, persistence, style, widgets, words};
use egui::{Context, RichText, TopBottomPanel};

/// In a narrower bar the tabs close ranks.
const NARROWEST_WITH_GAPS: f32 = 800.0;
/// The bars above the map, and a little of it.
const ROOM_FOR_MAP: f32 = 130.0;
const LOWEST: f32 = 60.0;
/// A command that takes longer than this is said to be waiting.
const NOTICEABLE: std::time::Duration = std::time::Duration::from_millis(500);

pub fn show(app: &mut App, ctx: &Context) {
    let palette = app.palette();
    if app.session.kept_waiting().is_some_and(|waited| waited < NOTICEABLE) {
        ctx.request_repaint_after(NOTICEABLE);
    }
    TopBottomPanel::bottom("status").frame(style::panel(palette, 10, 4)).show(ctx, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 0.0);
        if ui.available_width() < NARROWEST_WITH_GAPS {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 4.0);
        }
        ui.horizontal_wrapped(|ui| {
            tabs(app, ui);
            status(app, ui);
        });
    });
    if let Some(tab) = DOCK_TABS.iter().find(|tab| app.dock_tab == Some(tab.name)) {
        dock(app, ctx, tab);
    }
}

fn tabs(app: &mut App, ui: &mut egui::Ui) {
    for tab in DOCK_TABS {
        if widgets::chip(ui, app.dock_tab == Some(tab.name), tab.name, tab.tip) {
            app.toggle_dock(tab.name);
        }
    }
}

fn dock(app: &mut App, ctx: &Context, tab: &DockTab) {
    let (id, room) = (egui::Id::new("dock"), ctx.available_rect().height());
    let tallest = (room * 0.7).min(room - ROOM_FOR_MAP).max(LOWEST);
    // egui would remember the height to which a small window squeezed the dock.
    ctx.data_mut(|data| data.remove::<egui::panel::PanelState>(id));
    let height = app.dock_heights.get(tab.name).unwrap_or(&tab.height).clamp(LOWEST, tallest);
    let dock = TopBottomPanel::bottom(id).frame(style::panel(app.palette(), 14, 8)).resizable(true);
    let shown = dock.default_height(height).height_range(LOWEST..=tallest).show(ctx, |ui| {
        // Whatever a tab holds, the dock keeps the height that the user gave it.
        let room = ui.available_rect_before_wrap();
        (tab.show)(app, &mut ui.new_child(egui::UiBuilder::new().id_salt(tab.name).max_rect(room)));
        ui.advance_cursor_after_rect(room);
    });
    let dragged_to = shown.response.rect.height();
    if ctx.dragged_id().is_some() && (dragged_to - height).abs() > 1.0 {
        app.dock_heights.insert(tab.name, dragged_to);
    }
}

/// In the room that the tabs leave: what is going on, and where the pointer is.
fn status(app: &App, ui: &mut egui::Ui) {
    let is_slow = app.session.kept_waiting().is_some_and(|waited| waited >= NOTICEABLE);
    let slow = is_slow.then(|| "Waiting for the server…".into());
    let busy = [slow, export::progress(&app.exports), persistence::progress(app)];
    let (mut parts, room) = (Vec::from_iter(busy.into_iter().flatten()), ui.available_size_before_wrap());
    parts.extend((parts.is_empty() || room.x >= 300.0).then(|| whereabouts(app)));
    let text = parts.join("  ·  ");
    if room.x >= 60.0 {
        let label = egui::Label::new(RichText::new(text).small().color(app.palette().muted)).truncate();
        ui.allocate_ui_with_layout(room, egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.add(label)
        });
    }
}

fn whereabouts(app: &App) -> String {
    let (bounds, snapshot) = (app.session.map().bounds(), app.shown());
    match app.canvas.hover().map(|spot| spot.floor()).filter(|&at| bounds.contains(at)) {
        Some(at) => format!("({}, {}) in {}", at.x, at.y, words::node(snapshot, snapshot.layout.leaf_at(at))),
        None => format!("{} × {} units", bounds.width(), bounds.height()),
    }
}
