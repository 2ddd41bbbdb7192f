//! Where the scene's panels go. A wide window that shows the scene has room for all of them at once.

use super::{Open, browser, nodes, one_line, output, stage, transport};
use crate::app::ui::app::Input;
use crate::app::ui::{App, style, widgets};
use egui::{Align, Context, Layout, RichText, SidePanel, TopBottomPanel, Ui};

const WIDTH: f32 = 290.0;
const OUTPUT_HEIGHT: f32 = 104.0;
const NARROWEST_WITH_ALL: f32 = 1050.0;
/// A window narrower than this keeps all its room for the view.
const NARROWEST_WITH_PANEL: f32 = 520.0;

/// In a lower panel the output is a tab of its own.
const LOWEST_WITH_OUTPUT: f32 = 380.0;

const TABS: [(&str, &str); 3] = [
    ("Entities", "Their variables and aspects"),
    ("Nodes", "Where the aspects run, and the traffic between them"),
    ("Output", "What scripts print, and their errors"),
];

/// All below the top bar, while the scene is in view.
pub fn show(app: &mut App, ctx: &Context, input: &Input) {
    let (palette, is_wide) = (app.palette(), ctx.screen_rect().width() >= NARROWEST_WITH_ALL);
    left_panel(app, ctx, is_wide);
    let Some(open) = &mut app.scenes.open else { return };
    if is_wide {
        let side = SidePanel::right("scene nodes").frame(style::panel(palette, 14, 8)).resizable(false);
        side.exact_width(WIDTH).show(ctx, |ui| contained(ui, |ui| nodes::show(open, ui)));
        let dock = TopBottomPanel::bottom("scene output").frame(style::panel(palette, 14, 6)).resizable(true);
        let tallest = (ctx.available_rect().height() * 0.7).max(OUTPUT_HEIGHT);
        dock.default_height(OUTPUT_HEIGHT)
            .height_range(60.0..=tallest)
            .show(ctx, |ui| contained(ui, |ui| output::show(open, ui)));
    }
    egui::CentralPanel::default().frame(egui::Frame::NONE.fill(palette.floor.into())).show(ctx, |ui| {
        stage::show(open, ui, input, &mut app.canvas.textures, app.settings.scroll_pans);
    });
}

/// Beside the map.
pub fn panel(app: &mut App, ctx: &Context) {
    left_panel(app, ctx, false);
}

/// Whatever a panel holds, it keeps its size.
fn contained(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let room = ui.available_rect_before_wrap();
    contents(&mut ui.new_child(egui::UiBuilder::new().max_rect(room)));
    ui.advance_cursor_after_rect(room);
}

fn left_panel(app: &mut App, ctx: &Context, has_others: bool) {
    let frame = style::panel(app.palette(), 14, 8);
    let Some(open) =
        app.scenes.open.as_mut().filter(|_| ctx.available_rect().width() >= NARROWEST_WITH_PANEL)
    else {
        return;
    };
    let mut is_closed = false;
    SidePanel::left("scene").frame(frame).resizable(false).exact_width(WIDTH).show(ctx, |ui| {
        contained(ui, |ui| {
            is_closed = heading(open, ui);
            if has_others { browser::show(open, ui) } else { tabs(open, ui) }
        });
    });
    if is_closed {
        app.scenes.close();
        ctx.request_repaint();
    }
}

/// Says whether the user closed the scene.
fn heading(open: &mut Open, ui: &mut Ui) -> bool {
    let mut is_closed = false;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            is_closed = widgets::button(ui, "Close", "Stop the scene, and go back to the map");
            let (other, tip) = match open.is_in_view {
                true => ("Map", "Show the game's world, while the scene goes on (F10)"),
                false => ("Scene", "Show what the scene draws, while the world goes on (F10)"),
            };
            open.is_in_view ^= widgets::button(ui, other, tip);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(
                    egui::Label::new(RichText::new(one_line(&open.view.listing.name)).heading()).truncate(),
                );
            });
        });
    });
    if !open.is_in_view {
        transport::row(open, ui);
    }
    output::troubles(open, ui);
    is_closed
}

fn tabs(open: &mut Open, ui: &mut Ui) {
    let is_low = ui.available_height() < LOWEST_WITH_OUTPUT;
    let tabs = &TABS[..if is_low { 3 } else { 2 }];
    open.tab %= tabs.len();
    open.tab = widgets::segments(ui, open.tab, tabs).unwrap_or(open.tab);
    let mut room = ui.available_rect_before_wrap();
    if !is_low {
        let foot = room.with_min_y(room.bottom() - (room.height() / 4.0).min(150.0));
        ui.painter().hline(room.x_range(), foot.top() - 1.0, style::palette(ui).border.stroke(1.0));
        output::show(open, &mut widgets::pane(ui, "output", foot));
        room.set_bottom(foot.top() - 4.0);
    }
    [browser::show, nodes::show, output::show][open.tab](open, &mut widgets::pane(ui, "tab", room));
}

pub fn scroll_area(name: &str) -> egui::ScrollArea {
    egui::ScrollArea::vertical()
        .id_salt(name)
        .auto_shrink(false)
        .drag_to_scroll(false)
        .min_scrolled_height(0.0)
}
