//! The window for a projector: the map, the lesson's text and three figures that the back row can read.

use super::figures::Figures;
use super::panels::{controls, inspector, readings, switches, transport};
use super::{App, learn, markdown, style, widgets};
use crate::services::picture::Weight;
use egui::{Context, RichText, TopBottomPanel};

/// Everything is scaled so that the screen is this many points high, whatever its pixels.
const HEIGHT: f32 = 600.0;

/// Of text and controls.
pub fn scale(app: &App, screen_height: f32) -> f32 {
    app.settings.scale.max(if app.is_presenting { screen_height / HEIGHT } else { 0.0 })
}

pub fn show(app: &mut App, ctx: &Context) {
    let palette = app.palette();
    TopBottomPanel::top("presentation bar").frame(style::panel(palette, 10, 4)).show(ctx, |ui| {
        ui.horizontal(|ui| {
            app.is_presenting ^= widgets::button(ui, "Leave", "End the presentation (F11)");
            if !app.scenes.is_in_view() {
                transport::show(app, ui);
            }
        });
    });
    if app.scenes.is_in_view() {
        return;
    }
    learn::panel(app, ctx);
    TopBottomPanel::bottom("key figures").frame(style::panel(palette, 14, 6)).show(ctx, |ui| {
        let figures = readings::key_figures(&Figures::shown(app));
        ui.columns(figures.len(), |columns| {
            for (ui, (name, figure)) in columns.iter_mut().zip(figures) {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.label(RichText::new(name).size(15.0).color(palette.muted));
                ui.add(
                    egui::Label::new(RichText::new(figure).font(style::font(25.0, Weight::Bold))).truncate(),
                );
            }
        });
    });
    TopBottomPanel::top("presented switches").frame(style::panel(palette, 14, 4)).show(ctx, |ui| {
        ui.columns_const(|[left, right]| {
            switches::steer(app, left, controls::strategy);
            switches::steer(app, right, controls::balancer);
        });
    });
    let explanation = inspector::explanation(app);
    if !explanation.is_empty() {
        TopBottomPanel::bottom("explanation").frame(style::panel(palette, 14, 6)).show(ctx, |ui| {
            markdown::show(ui, &explanation.join(" "), 15.0);
        });
    }
}
