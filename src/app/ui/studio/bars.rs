//! The strip of tools beside the map, and the bar above it: the map's name and the tool's settings.

use super::gesture::spot_at;
use super::icons::{self, Icon};
use super::menus::{self, REDO, SAVE, UNDO};
use super::tool::{self, Tool, ToolOptions};
use crate::app::ui::{App, style, widgets};
use crate::limits;
use egui::{Align, Context, DragValue, Label, Layout, RichText, Ui};

const LARGEST_GROUP: u32 = 10_000;
/// In a narrower bar, a tool's settings take the place of the map's name.
const NARROWEST_WITH_BOTH: f32 = 420.0;

pub fn show(app: &mut App, ctx: &Context) {
    let palette = app.palette();
    let strip = egui::SidePanel::left("tools").frame(style::panel(palette, 5, 5)).resizable(false);
    strip.exact_width(42.0).show(ctx, |ui| {
        let hidden = egui::scroll_area::ScrollBarVisibility::AlwaysHidden;
        let height = (ui.available_height() / 13.0 - 1.0).clamp(18.0, 32.0).floor();
        egui::ScrollArea::vertical().scroll_bar_visibility(hidden).show(ui, |ui| tools(app, ui, height));
    });
    // The height is fixed, so that the map stays where it is when the tool changes.
    egui::TopBottomPanel::top("tool settings").frame(style::panel(palette, 10, 0)).exact_height(32.0).show(
        ctx,
        |ui| {
            ui.horizontal_centered(|ui| {
                if app.studio.tool == Tool::Inspect {
                    title(app, ui);
                } else if ui.available_width() >= NARROWEST_WITH_BOTH {
                    title(app, ui);
                    ui.separator();
                }
                settings(app.studio.tool, &mut app.studio.options, ui);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| status(app, ui));
            });
        },
    );
}

fn tools(app: &mut App, ui: &mut Ui, height: f32) {
    ui.spacing_mut().item_spacing.y = 1.0;
    for tool in Tool::ALL {
        let tip = format!("{} ({})\n{}", tool.name(), tool.chord(), tool.hint());
        if icons::button(ui, Icon::Tool(tool), app.studio.tool == tool, height).on_hover_text(tip).clicked() {
            tool::choose(app, tool);
        }
    }
    for (icon, binding, label) in
        [(Icon::Undo, UNDO, menus::undo_text(app)), (Icon::Redo, REDO, menus::redo_text(app))]
    {
        let tip = format!("{} ({})", label.as_deref().unwrap_or_default(), binding.chord);
        let button = |ui: &mut Ui| icons::button(ui, icon, false, height).on_hover_text(tip).clicked();
        if widgets::unless(ui, label.err(), button) {
            (binding.run)(app);
        }
    }
}

fn title(app: &mut App, ui: &mut Ui) {
    let (document, map) = (&app.studio.document, app.studio.map());
    let title: String = document.title().chars().filter(|letter| !letter.is_control()).collect();
    let place = document.source.as_ref().map_or("In no file yet".into(), |path| path.display().to_string());
    let tip = format!("{place}\n{} × {} cells of {} units", map.width(), map.height(), map.cell_size);
    ui.scope(|ui| {
        ui.set_max_width(170.0);
        ui.add(Label::new(widgets::bold(title)).truncate()).on_hover_text(tip);
    });
    if document.is_unsaved() {
        let mark =
            egui::Button::new(RichText::new("unsaved").small().color(app.palette().caution)).frame(false);
        if ui.add(mark).on_hover_text(format!("Save the changes ({})", SAVE.chord)).clicked() {
            (SAVE.run)(app);
        }
    }
}

fn settings(tool: Tool, options: &mut ToolOptions, ui: &mut Ui) {
    if tool == Tool::Inspect {
        return;
    }
    ui.label(RichText::new(tool.name()).color(style::palette(ui).accent));
    let number = |ui: &mut Ui, value: &mut u32, name: &str, most: u32, tip: &str| {
        ui.add(DragValue::new(value).range(1..=most).speed(0.2).prefix(name)).on_hover_text(tip);
    };
    if tool.has_brush() {
        number(
            ui,
            &mut options.brush.size,
            "size ",
            limits::BRUSH_CELLS,
            "Cells across. Drag, type, or press [ and ]",
        );
    }
    match tool {
        Tool::Rectangle => _ = ui.checkbox(&mut options.filled, "Solid").on_hover_text("A block, not a room"),
        Tool::Players => {
            number(ui, &mut options.group, "group ", LARGEST_GROUP, "How many players a click drops");
            number(
                ui,
                &mut options.reach,
                "radius ",
                limits::BRUSH_CELLS,
                "In cells. Drag, type, or press [ and ]",
            );
        }
        _ if tool.has_brush() => {
            _ = ui.checkbox(&mut options.brush.round, "Round").on_hover_text("Or else square")
        }
        _ => {}
    }
}

/// From right to left.
fn status(app: &App, ui: &mut Ui) {
    let (studio, muted) = (&app.studio, app.palette().muted);
    let small = |text: String| Label::new(RichText::new(text).small().color(muted)).truncate();
    if ui.available_width() < 80.0 {
        return;
    }
    if studio.tool != Tool::Inspect && ui.available_width() >= 300.0 {
        let cell = app.canvas.hover().and_then(|place| spot_at(studio.map(), place).on(studio.map()));
        let text = cell.map(|cell| format!("cell {}, {}", cell.x, cell.y)).unwrap_or_default();
        ui.add_sized([92.0, 16.0], small(text));
    }
    let hint = match studio.tool {
        _ if studio.floating.is_some() => "Click to put it down. X and Y flip; Z turns; Esc cancels".into(),
        Tool::Inspect => format!(
            "Press {} to paint walls, or {} to place quests",
            Tool::Brush.chord(),
            Tool::Quest.chord()
        ),
        tool => tool.hint().into(),
    };
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(small(hint)));
}
