//! The open lesson, in a panel of its own, so that its words stay in view whichever tab it sends the user to.

use super::{Open, stepping};
use crate::app::learn::lesson::BUILT_IN;
use crate::app::learn::stepper::Preset;
use crate::app::ui::{App, style, widgets};
use crate::services::picture::Weight;
use egui::{Context, RichText, Ui};

const WIDTH: f32 = 300.0;
/// In a narrow window it takes no more than this share of what the side panel leaves.
const LARGEST_SHARE: f32 = 0.5;

/// What a button asked for. It is done once the lesson is no longer borrowed.
type Wish = Box<dyn FnOnce(&mut App)>;

pub fn show(app: &mut App, ctx: &Context) {
    let Some(mut open) = app.learn.open.take() else { return };
    if let Some(frame) = open.lesson.stop_at {
        open.runs.watch(&app.session, frame);
    }
    let width = WIDTH.min(ctx.available_rect().width() * LARGEST_SHARE);
    let panel = egui::SidePanel::left("lesson").frame(style::panel(app.palette(), 14, 6)).resizable(false);
    let mut wish = None;
    panel.exact_width(width).show(ctx, |ui| {
        let foot = egui::TopBottomPanel::bottom("lesson buttons").frame(style::panel(app.palette(), 0, 6));
        wish = foot.show_separator_line(false).show_inside(ui, |ui| buttons(&open, ui)).inner;
        let scroll = egui::ScrollArea::vertical().id_salt(&open.lesson.title).auto_shrink(false);
        scroll.show(ui, |ui| words(app, &open, ui));
    });
    app.learn.open = Some(open);
    if let Some(wish) = wish {
        wish(app);
    }
}

/// Its place among the built-in lessons.
fn place(open: &Open) -> Option<usize> {
    BUILT_IN
        .iter()
        .position(|built_in| (&built_in.title, &built_in.text) == (&open.lesson.title, &open.lesson.text))
}

fn words(app: &mut App, open: &Open, ui: &mut Ui) {
    let Open { lesson, runs, .. } = open;
    let heading =
        place(open).map_or("Lesson".into(), |place| format!("Lesson {} of {}", place + 1, BUILT_IN.len()));
    widgets::section(ui, &heading);
    ui.label(RichText::new(&lesson.title).font(style::font(18.0, Weight::Bold)));
    paragraphs(ui, &lesson.text);
    if !lesson.to_try.is_empty() {
        ui.add_space(2.0);
        let accent = app.palette().accent;
        widgets::callout(ui, accent, |ui| {
            ui.label(widgets::bold("Try this").color(accent));
            paragraphs(ui, &lesson.to_try);
        });
    }
    if let Some(frame) = lesson.stop_at {
        runs.show(app, ui, frame);
    }
    if let Some(preset) = lesson.stepper.and_then(Preset::named) {
        ui.add_space(2.0);
        let text = format!("Step through it: {}", preset.title.to_lowercase());
        if widgets::button(ui, text, "Two players, and you choose which thread takes each step") {
            stepping::open(app, preset);
        }
    }
}

fn paragraphs(ui: &mut Ui, text: &str) {
    for paragraph in text.split_terminator("\n\n") {
        ui.add(egui::Label::new(RichText::new(paragraph).size(13.5).line_height(Some(19.0))).wrap());
    }
}

fn buttons(open: &Open, ui: &mut Ui) -> Option<Wish> {
    let mut wish: Option<Wish> = None;
    ui.horizontal_wrapped(|ui| {
        if let Some(next) = place(open).and_then(|place| BUILT_IN.get(place + 1))
            && widgets::main_button(ui, "Next lesson", &next.title)
        {
            wish = Some(Box::new(|app| super::begin(app, next.clone())));
        }
        if widgets::button(ui, "Reset", "Go back to the lesson's own world, options and overlays") {
            let lesson = open.lesson.clone();
            wish = Some(Box::new(|app| super::begin(app, lesson)));
        }
        if widgets::button(ui, "Close", "Put the lesson away. The world goes on") {
            wish = Some(Box::new(super::close));
        }
    });
    wish
}
