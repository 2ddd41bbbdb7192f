//! The open lesson, in a panel of its own, so that its words stay in view whichever tab it sends the user to.

use super::{Open, Place, progress, stepping, task};
use crate::app::learn::lesson::{Demonstration, Task};
use crate::app::learn::stepper::Preset;
use crate::app::ui::{App, markdown, style, widgets};
use crate::services::picture::Weight;
use egui::{Context, RichText, Ui};

const WIDTH: f32 = 320.0;
/// In a narrow window it takes no more than this share of what the side panel leaves.
const LARGEST_SHARE: f32 = 0.5;

/// What a button asked for. It is done once the lesson is no longer borrowed.
pub type Wish = Box<dyn FnOnce(&mut App)>;

/// The panel that a lesson has, whether it is read or written.
pub fn frame(app: &App, ctx: &Context) -> egui::SidePanel {
    let panel = egui::SidePanel::left("lesson").frame(style::panel(app.palette(), 14, 6)).resizable(false);
    panel.exact_width(WIDTH.min(ctx.available_rect().width() * LARGEST_SHARE))
}

pub fn foot(app: &App) -> egui::TopBottomPanel {
    egui::TopBottomPanel::bottom("lesson buttons")
        .frame(style::panel(app.palette(), 0, 6))
        .show_separator_line(false)
}

pub fn show(app: &mut App, ctx: &Context) {
    let Some(mut open) = app.learn.open.take() else { return };
    let mut wishes = Vec::new();
    frame(app, ctx).show(ctx, |ui| {
        foot(app).show_inside(ui, |ui| buttons(&open.place, ui, &mut wishes));
        let scroll = egui::ScrollArea::vertical()
            .id_salt((&open.place.lesson().title, open.place.step))
            .auto_shrink(false);
        ui.spacing_mut().scroll.floating_allocated_width = 6.0;
        scroll.show(ui, |ui| words(app, &mut open, ui, &mut wishes));
    });
    app.learn.open = Some(open);
    wishes.into_iter().for_each(|wish| wish(app));
}

fn words(app: &mut App, open: &mut Open, ui: &mut Ui, wishes: &mut Vec<Wish>) {
    let (place, size) = (open.place.clone(), if app.is_presenting { 15.0 } else { 13.5 });
    let (lesson, step) = (place.lesson(), place.step());
    let of = |what: &str, index: usize, count: usize| {
        (count > 1).then(|| format!("{what} {} of {count}", index + 1))
    };
    let parts = [
        of("Lesson", place.lesson, place.course.lessons.len()).or(Some("Lesson".into())),
        of("step", place.step, lesson.steps.len()),
    ];
    widgets::section(ui, &Vec::from_iter(parts.into_iter().flatten()).join(" · "));
    ui.label(RichText::new(&lesson.title).font(style::font(18.0, Weight::Bold)));
    markdown::show(ui, &step.text, size);
    if !step.to_try.is_empty() {
        let accent = app.palette().accent;
        widgets::callout(ui, accent, |ui| {
            ui.label(widgets::bold("Try this").color(accent));
            markdown::show(ui, &step.to_try, size);
        });
    }
    if let Some(demonstration) = step.stepper.clone() {
        let text = match demonstration {
            Demonstration::Preset(name) => {
                format!("Step through it: {}", Preset::named(name).map_or(name, |it| it.title).to_lowercase())
            }
            Demonstration::Scene(_) => "Step through it".into(),
        };
        if widgets::button(ui, text, "A few players, and you choose which thread takes each step") {
            wishes.push(Box::new(move |app| stepping::open_demonstration(app, &demonstration)));
        }
    }
    task::show(app, ui, &place, &mut open.work, size, wishes);
    if let Some(frame) = lesson.stop_at.filter(|_| !app.learn.keeps_last_frame) {
        open.runs.watch(&app.session, frame);
        open.runs.show(app, ui, frame);
    }
}

fn buttons(place: &Place, ui: &mut Ui, wishes: &mut Vec<Wish>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        // It keeps its place on the first step, so that Next stays under the pointer.
        let obstacle = place.neighbour(false).is_none().then_some("This is the first step");
        if widgets::unless(ui, obstacle, |ui| widgets::button(ui, "Back", "The step before (Shift+Page Up)"))
        {
            wishes.push(Box::new(|app| super::turn(app, false)));
        }
        match place.neighbour(true) {
            Some(next) => {
                let text = if next.step == 0 { "Next lesson" } else { "Next" };
                if widgets::main_button(ui, text, &format!("{} (Shift+Page Down)", next.lesson().title)) {
                    wishes.push(Box::new(|app| super::go_to(app, next)));
                }
            }
            None if crate::app::learn::marking::tasks(&place.course).next().is_some()
                && widgets::main_button(ui, "Hand in", "Export your answers") =>
            {
                wishes.push(Box::new(|app| {
                    (app.side_tab, app.settings.side_panel, app.is_presenting) = (super::LEARN, true, false)
                }));
            }
            None => {}
        }
        if widgets::button(ui, "Reset", "Go back to the step's own world, options and overlays") {
            let place = place.clone();
            wishes.push(Box::new(|app| {
                let options = place.step().options.clone();
                if matches!(place.step().task, Some(Task::Goal(_))) && !progress::answer(app, &place).is_done
                {
                    crate::app::ui::script::keep_running(app);
                }
                super::go_to_with(app, place, options);
            }));
        }
        if widgets::button(ui, "Close", "Put the lesson away. The world goes on") {
            wishes.push(Box::new(super::close));
        }
    });
}
