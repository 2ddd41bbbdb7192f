//! The menu bar.

use crate::app::ui::keys::{Chord, KeyCode};
use crate::app::ui::{App, export, studio, widgets};
use crate::services::picture::Theme;
use egui::Ui;

/// A menu of the menu bar.
pub fn menu(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.menu_button(name, |ui| {
        ui.set_width(290.0);
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.spacing_mut().button_padding.x = 8.0;
        ui.spacing_mut().scroll.floating_allocated_width = 8.0;
        let room = (ui.ctx().screen_rect().height() - 64.0).max(40.0);
        egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, contents);
    });
}

pub fn show(app: &mut App, ui: &mut Ui) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        if ui.available_width() < 700.0 {
            ui.spacing_mut().button_padding.x = 4.0;
        }
        ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
        menu(ui, "File", |ui| {
            studio::file_menu(app, ui);
            crate::app::ui::persistence::file_menu(app, ui);
            if widgets::menu_item(ui, "Quit", &Chord::Command(KeyCode::Q).to_string(), "Close the window") {
                app.request_close();
            }
        });
        if !app.scenes.is_in_view() {
            studio::menus(app, ui);
        }
        menu(ui, "Scene", |ui| crate::app::ui::scene::menu(app, ui));
        menu(ui, "View", |ui| view(app, ui));
        menu(ui, "Export", |ui| export::menu(app, ui));
        app.help_open |= widgets::button(ui, "Keys", "Every key, and what the mouse does (?)");
    });
}

fn view(app: &mut App, ui: &mut Ui) {
    let settings = &mut app.settings;
    ui.spacing_mut().item_spacing.y = 6.0;
    let themes = [("Dark", "Light marks on a dark map"), ("Light", "For projectors and for print")];
    if let Some(index) = widgets::row(ui, "Theme", "The colours of the window and of exports", |ui| {
        widgets::segments(ui, usize::from(settings.theme == Theme::Light), &themes)
    }) {
        settings.theme = [Theme::Dark, Theme::Light][index];
    }
    widgets::row(ui, "Scale", "The size of text and controls", |ui| {
        let percent = format!("{:.0}%", settings.scale * 100.0);
        let steps = [("−", "Smaller"), (&percent, "The size of text and controls"), ("+", "Larger")];
        if let Some(index) = widgets::segments(ui, 1, &steps) {
            settings.step_scale(index as isize - 1);
        }
    });
    let tip = "The whole screen for the map, three figures and the lesson's text";
    app.is_presenting ^= widgets::menu_item(ui, "Presentation", "F11", tip);
    ui.separator();
    let obstacle =
        (!super::has_room_for_side(ui.ctx())).then_some("The window is too narrow for it at this scale");
    widgets::unless(ui, obstacle, |ui| {
        ui.checkbox(&mut settings.side_panel, "Side panel")
            .on_hover_text("Without it the map has all the room (F9)")
    });
    ui.checkbox(&mut settings.legend, "Legend").on_hover_text("What the colours and marks on the map mean");
    ui.checkbox(&mut settings.scroll_pans, "Scrolling pans the map")
        .on_hover_text(format!("For a trackpad. Hold {} to zoom", crate::app::ui::keys::COMMAND));
    ui.checkbox(&mut settings.system_dialogs, "System file dialogs")
        .on_hover_text("Without them, paths are typed");
}
