//! The strip of overlays above the map, and what is said when one has nothing to show.

use crate::app::ui::session::Session;
use crate::app::ui::{App, style, widgets, words};
use crate::engine::balance;
use crate::engine::balance::balancers;
use crate::engine::config::Choice;
use crate::engine::server::{Change, Switch};
use crate::engine::sync::Concurrency;
use crate::error::Error;
use crate::services::picture::Overlay;
use egui::Ui;

/// In a strip narrower than this, the overlays go into a menu.
const NARROWEST_WITH_CHIPS: f32 = 530.0;

pub fn show(app: &mut App, ui: &mut Ui) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        if ui.available_width() >= NARROWEST_WITH_CHIPS {
            chips(app, ui);
        } else {
            ui.menu_button("Overlays", |ui| chips(app, ui))
                .response
                .on_hover_text("What is drawn over the map");
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| zoom(app, ui));
    });
}

fn chips(app: &mut App, ui: &mut Ui) {
    for (key, &overlay) in (1..).zip(Overlay::ALL) {
        let (name, tip) = (words::capitalised(&overlay.name().replace('-', " ")), overlay.summary());
        if widgets::chip(ui, app.settings.overlays.has(overlay), &name, &format!("{tip} ({key})")) {
            app.settings.overlays.toggle(overlay);
        }
    }
}

fn zoom(app: &mut App, ui: &mut Ui) {
    if widgets::button(ui, "Fit", "Show the whole map (0)") {
        app.canvas.camera.fit();
    }
    for (sign, tip, factor) in
        [("+", "Zoom in (+, or the wheel)", 1.5), ("−", "Zoom out (-, or the wheel)", 1.0 / 1.5)]
    {
        if widgets::button(ui, sign, tip) {
            app.canvas.zoom(factor);
        }
    }
}

/// Why an overlay can show nothing as things are, and the switch that would feed it.
fn unfed(overlay: Overlay, session: &Session) -> Option<(String, Switch)> {
    let (strategy, options) = (session.strategy(), session.options());
    let instead = |why: &str, name: &str| {
        Some((format!("The strategy “{}” {why}.", strategy.name), Switch::Sync(name.into())))
    };
    match overlay {
        Overlay::LockBoxes if !strategy.holds_locks => instead("takes no lock boxes", "locks"),
        Overlay::Conflicts | Overlay::Heat if !strategy.holds_locks && !strategy.can_abort => {
            instead("has no waits or aborts to show", "stm")
        }
        Overlay::Conflicts | Overlay::Heat if options.threads == 1 => {
            Some(("One thread has nobody to conflict with.".into(), Switch::Threads(2)))
        }
        Overlay::Graph if strategy.concurrency == Concurrency::ByRegion => {
            instead("assigns whole regions, which make no graph", "stm")
        }
        Overlay::Graph if !balance::named(&options.balancer).is_ok_and(|balancer| balancer.has_graph) => {
            let with_graph = balancers().iter().find(|balancer| balancer.has_graph)?;
            let why = format!("The balancer “{}” builds no graph.", options.balancer);
            Some((why, Switch::Balancer(with_graph.name.into())))
        }
        _ => None,
    }
}

/// Over the top of the map: a crash, and the overlays that are on but cannot be fed.
pub fn hints(app: &mut App, ctx: &egui::Context) {
    let mut hints: Vec<(String, String, Option<Change>)> = Vec::new();
    hints.extend(app.session.crash().map(|error| match error {
        Error::Script { .. } => {
            (format!("{error}. The world is as it was before that frame."), "Edit the script".into(), None)
        }
        _ => (format!("The server stopped: {error}"), "Restart".into(), Some(Change::Restart)),
    }));
    for (why, switch) in app.settings.overlays.iter().filter_map(|overlay| unfed(overlay, &app.session)) {
        let offer = if let Switch::Threads(count) = switch {
            format!("Use {count}")
        } else {
            format!("Switch to {switch}")
        };
        hints.push((why, offer, Some(Change::Switch(switch))));
    }
    hints.dedup();
    let (map, palette) = (app.canvas.rect(), app.palette());
    let mut top = map.center_top() + egui::vec2(0.0, 8.0);
    for (why, offer, change) in hints {
        let area =
            egui::Area::new(egui::Id::new(&why)).order(egui::Order::Middle).pivot(egui::Align2::CENTER_TOP);
        let shown = area.fixed_pos(top).show(ctx, |ui| {
            ui.set_max_width((map.width() - 40.0).max(100.0));
            style::floating(palette).show(ui, |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.label(egui::RichText::new(why).color(palette.muted));
                    let tip =
                        if change == Some(Change::Restart) { "Back to frame 0" } else { "The world is kept" };
                    if widgets::button(ui, offer, tip) {
                        match change {
                            Some(Change::Restart) => super::transport::restart(app),
                            Some(change) => _ = app.session.change(change),
                            None => crate::app::ui::script::open(app),
                        }
                    }
                });
            });
        });
        top.y += shown.response.rect.height() + 4.0;
    }
}
