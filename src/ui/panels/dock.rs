//! The bar under the map, and the dock that its tabs open.

use super::{DOCK_TABS, Tab};
use crate::ui::{App, export, style, widgets, words};
use egui::{Context, RichText, TopBottomPanel};

/// In a narrower bar the tabs take all the room, and wrap.
const NARROWEST_WITH_STATUS: f32 = 600.0;
const LOWEST: f32 = 60.0;
/// A command that takes longer than this is said to be waiting.
const NOTICEABLE: std::time::Duration = std::time::Duration::from_millis(500);

pub fn show(app: &mut App, ctx: &Context) {
    let palette = app.palette();
    if app.session.kept_waiting().is_some_and(|waited| waited < NOTICEABLE) {
        ctx.request_repaint_after(NOTICEABLE);
    }
    TopBottomPanel::bottom("status").frame(style::panel(palette, 10, 4)).show(ctx, |ui| {
        if ui.available_width() < NARROWEST_WITH_STATUS {
            (ui.spacing_mut().item_spacing, ui.spacing_mut().button_padding.x) = (egui::Vec2::ZERO, 5.0);
            ui.horizontal_wrapped(|ui| tabs(app, ui));
            return;
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            tabs(app, ui);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.add(egui::Label::new(RichText::new(status(app)).small().color(palette.muted)).truncate());
            });
        });
    });
    if let Some(tab) = DOCK_TABS.iter().find(|tab| app.dock_tab == Some(tab.name)) {
        dock(app, ctx, tab);
    }
}

fn tabs(app: &mut App, ui: &mut egui::Ui) {
    for tab in DOCK_TABS {
        let open = app.dock_tab == Some(tab.name);
        if widgets::chip(ui, open, tab.name, tab.tip) {
            app.dock_tab = (!open).then_some(tab.name);
        }
    }
}

fn dock(app: &mut App, ctx: &Context, tab: &Tab) {
    let (id, tallest) = (egui::Id::new("dock"), (ctx.available_rect().height() * 0.7).max(LOWEST));
    // egui would remember the height to which a small window squeezed the dock.
    ctx.data_mut(|data| data.remove::<egui::panel::PanelState>(id));
    let height = app.dock_height.clamp(LOWEST, tallest);
    let dock = TopBottomPanel::bottom(id).frame(style::panel(app.palette(), 14, 8)).resizable(true);
    let shown = dock.default_height(height).height_range(LOWEST..=tallest).show(ctx, |ui| {
        // Whatever a tab holds, the dock keeps the height that the user gave it.
        let room = ui.available_rect_before_wrap();
        (tab.show)(app, &mut ui.new_child(egui::UiBuilder::new().id_salt(tab.name).max_rect(room)));
        ui.advance_cursor_after_rect(room);
    });
    let dragged_to = shown.response.rect.height();
    if ctx.dragged_id().is_some() && (dragged_to - height).abs() > 1.0 {
        app.dock_height = dragged_to;
    }
}

fn status(app: &App) -> String {
    let (map, snapshot) = (app.session.map(), app.shown());
    let bounds = map.bounds();
    let pointer = app.canvas.hover().map(|spot| spot.floor()).filter(|&at| bounds.contains(at));
    let pointer = pointer
        .map(|at| format!("({}, {}) in {}", at.x, at.y, words::node(snapshot, snapshot.layout.leaf_at(at))));
    let name =
        format!("{}, {} × {}", map.name.replace(char::is_control, " "), bounds.width(), bounds.height());
    let slow = app
        .session
        .kept_waiting()
        .filter(|&waited| waited >= NOTICEABLE)
        .map(|_| "Waiting for the server…".into());
    let parts: Vec<String> =
        [slow, export::progress(&app.exports), crate::ui::persistence::progress(app), pointer, Some(name)]
            .into_iter()
            .flatten()
            .collect();
    parts.join("   ·   ")
}
