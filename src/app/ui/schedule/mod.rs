//! The Schedule tab: the running scheduler's graph and queues, and every scheduler's timeline.

mod comparison;
mod reading;
#[cfg(test)]
mod tests;

use super::canvas::paint;
use super::files::FileRequest;
use super::panels::controls;
use super::{App, widgets};
use crate::engine::config::{Choice, Options, Scheduler};
use crate::engine::server::Switch;
use crate::services::picture::schedule::{Diagram, Drawing};
use crate::services::picture::{Area, Format, schedule};
use comparison::Comparison;
use egui::{Rect, Sense, Ui, vec2};
use reading::Reading;

pub const SCHEDULE: &str = "Schedule";
/// In a narrower dock the drawing scrolls sideways.
const NARROWEST: f32 = 700.0;
const SCHEDULERS_WIDTH: f32 = 216.0;
const BATCH_WIDTH: f32 = 232.0;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    Tasks,
    Timeline,
    Queues,
}

const PAGES: [(Page, &str, &str); 3] = [
    (Page::Tasks, "Tasks", "The running scheduler's graph, with queue depths and the critical path"),
    (
        Page::Timeline,
        "Timeline",
        "What each thread does under each scheduler, measured on copies of this world",
    ),
    (Page::Queues, "Queues", "What each task's queue received, coalesced and held"),
];

#[derive(Default)]
pub struct Schedule {
    page: Page,
    reading: Reading,
    comparison: Comparison,
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let (width, height) = (ui.available_width().max(NARROWEST), ui.available_height());
    let scroll =
        egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).min_scrolled_height(0.0);
    scroll.show(ui, |ui| {
        let used =
            ui.horizontal_wrapped(|ui| bar(app, ui)).response.rect.height() + ui.spacing().item_spacing.y;
        reading::refresh(app);
        if app.schedule.page == Page::Timeline {
            comparison::refresh(app);
        }
        draw(app, ui, vec2(width, height - used));
    });
}

fn bar(app: &mut App, ui: &mut Ui) {
    for (page, name, tip) in PAGES {
        if widgets::chip(ui, app.schedule.page == page, name, tip) {
            app.schedule.page = page;
        }
    }
    let (options, height) = (app.session.options().clone(), ui.spacing().interact_size.y);
    let names: Vec<_> = Scheduler::ALL.iter().map(|it| (it.name(), it.summary())).collect();
    let current = Scheduler::ALL.iter().position(|&it| it == options.scheduler_in_force()).unwrap_or(0);
    let chosen = ui.allocate_ui(vec2(SCHEDULERS_WIDTH, height), |ui| {
        widgets::unless(ui, controls::without_schedulers(&options), |ui| {
            widgets::segments(ui, current, &names)
        })
    });
    if let Some(index) = chosen.inner {
        app.session.switch(Switch::Scheduler(Scheduler::ALL[index]));
    }

    // The timeline runs every scheduler, so there the batch always counts.
    let is_timeline = app.schedule.page == Page::Timeline;
    let options = if is_timeline { Options { scheduler: Scheduler::Dataflow, ..options } } else { options };
    let chosen = ui.allocate_ui(vec2(BATCH_WIDTH, height), |ui| controls::batch(ui, &options));
    chosen.inner.into_iter().for_each(|switch| app.session.switch(switch));

    if options.simulate.is_on() {
        widgets::tinted_note(ui, "Simulated", app.palette().simulated);
    }
    if widgets::button(ui, "Export…", "What this tab has measured, as PNG or SVG") {
        ask_for_picture(app);
    }
    let tip = "Compare the schedulers from the world as it is now. It stands still meanwhile";
    if is_timeline && widgets::button(ui, "Measure again", tip) {
        app.schedule.comparison.outdate();
    }
}

impl Schedule {
    fn drawing(&self, page: Page) -> Option<Drawing<'_>> {
        match page {
            Page::Tasks => self.reading.workload().map(Drawing::Graph),
            Page::Timeline => self.comparison.contest().map(|contest| Drawing::Timeline(&contest.workloads)),
            Page::Queues => self.reading.workload().map(Drawing::Queues),
        }
    }
}

fn draw(app: &mut App, ui: &mut Ui, room: egui::Vec2) {
    let Some(drawing) = app.schedule.drawing(app.schedule.page) else {
        let waiting = match app.schedule.page {
            Page::Timeline => app.schedule.comparison.excuse(),
            _ => "No frame has been recorded under these settings. Run or step the world.".into(),
        };
        widgets::note(ui, waiting);
        return;
    };
    let (least, most) = drawing.heights();
    let (size, mut diagram) = (vec2(room.x, room.y.clamp(least, most)), Diagram::new(app.settings.theme));
    egui::ScrollArea::horizontal().drag_to_scroll(false).show(ui, |ui| {
        let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
        drawing.draw(Area::from(rect), &mut diagram);
        paint(&ui.painter_at(rect), &diagram.sketch.shapes, &mut app.canvas.textures);
        let pointed =
            |pointer| diagram.tips.iter().rev().find(|(area, _)| Rect::from(*area).contains(pointer));
        if let Some((_, tip)) = response.hover_pos().and_then(pointed) {
            response.on_hover_text_at_pointer(tip);
        }
    });
}

fn ask_for_picture(app: &mut App) {
    let suggested = format!("synquake-schedule-{}.png", app.shown().frame).into();
    let request =
        FileRequest { title: "Export the schedule", saving: true, extensions: &["png", "svg"], suggested };
    app.files.ask(request, |app, path| {
        let is_current = |&page: &Page| page != Page::Timeline || comparison::is_current(app);
        let pages = [Page::Timeline, Page::Tasks, Page::Queues].into_iter().filter(is_current);
        let drawings: Vec<_> = pages.filter_map(|page| app.schedule.drawing(page)).collect();
        if drawings.is_empty() {
            return Err(crate::error::Error::refused("there is nothing to export until a frame has run"));
        }
        let (format, picture) =
            (Format::of(path)?, schedule::page(app.shown(), &drawings, app.settings.theme, None)?);
        app.exports.write(path, move || picture.encode(format))
    });
}
