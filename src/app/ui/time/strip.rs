//! The history as a bar for each frame, as tall as the frame was slow. It is also the slider that rewinds.

use super::{caption, rewind};
use crate::app::live::Command;
use crate::app::ui::{App, style, widgets, words};
use crate::engine::probe::FrameStats;
use crate::engine::server::{HistoryView, Moment};
use egui::{Align, Align2, Event, Layout, Painter, PointerButton, Pos2, Rect, Sense, Ui, pos2, vec2};

/// A short history gets bars of this width, and grows to the right.
const WIDEST_BAR: f32 = 8.0;
/// The strip is this many median frames tall. Slower frames are cut off, and coloured.
const CEILING: f32 = 3.0;

pub fn show(app: &mut App, ui: &mut Ui, height: f32) {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), height),
        Layout::right_to_left(Align::Center),
        |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let history = app.session.view().history.clone();
            widgets::unless(ui, rewind::why_no_history(app), |ui| buttons(app, ui));
            ui.add_space(4.0);
            let (rect, response) =
                ui.allocate_exact_size(vec2(ui.available_width().max(1.0), height), Sense::click_and_drag());
            ui.painter().rect_filled(rect, style::RADIUS, app.palette().floor);
            match history {
                Some(history) => Strip::new(rect.shrink2(vec2(5.0, 2.0)), history).show(app, ui, response),
                None => {
                    let why = rewind::why_no_history(app).unwrap_or_default();
                    let at = rect.left_center() + vec2(8.0, 0.0);
                    caption(&ui.painter_at(rect), at, Align2::LEFT_CENTER, why, app.palette().muted);
                    response.on_hover_text(why);
                }
            }
        },
    );
}

/// From the right.
fn buttons(app: &mut App, ui: &mut Ui) {
    let view = app.session.view();
    let obstacle = (view.rewound.is_none() && view.history.is_some()).then_some("This is the latest frame");
    if widgets::unless(ui, obstacle, |ui| widgets::button(ui, "Latest", "Back to the present (End)")) {
        rewind::to_latest(app);
    }
    if widgets::button(ui, "Slowest", "Show the slowest frame that is kept (Home)") {
        rewind::to_slowest(app);
    }
    if widgets::button(ui, "→", "On one frame (.)") {
        app.session.send(Command::Step);
    }
    if widgets::button(ui, "←", "Back one frame (,)") {
        rewind::previous_frame(app);
    }
}

/// Where the user is holding the strip, and whether that is where it was let go. It is read from the
/// events, because egui sees only where the pointer ended up, and loses a drag that fits in one picture.
fn held_at(ui: &Ui, response: &egui::Response) -> Option<(Pos2, bool)> {
    let (events, is_down, latest) =
        ui.input(|input| (input.events.clone(), input.pointer.primary_down(), input.pointer.latest_pos()));
    let is_ours = |at| {
        response.rect.contains(at) && ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
    };
    let (mut is_held, mut released) = (ui.data(|data| data.get_temp(response.id)).unwrap_or(false), None);
    for event in events {
        if let Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } = event {
            released = (is_held && !pressed).then_some((pos, true)).or(released);
            is_held = pressed && is_ours(pos);
        }
    }
    ui.data_mut(|data| data.insert_temp(response.id, is_held && is_down));
    released.or(latest.filter(|_| is_held && is_down).map(|at| (at, false)))
}

struct Strip {
    rect: Rect,
    history: HistoryView,
    bar_width: f32,
}

impl Strip {
    fn new(rect: Rect, history: HistoryView) -> Self {
        let count = history.frames.end().saturating_sub(*history.frames.start()) + 1;
        Self { rect, history, bar_width: (rect.width() / count as f32).clamp(1e-3, WIDEST_BAR) }
    }

    fn left_of(&self, frame: u64) -> f32 {
        self.rect.left() + frame.saturating_sub(*self.history.frames.start()) as f32 * self.bar_width
    }

    fn frame_at(&self, x: f32) -> u64 {
        let frames = &self.history.frames;
        (frames.start() + ((x - self.rect.left()) / self.bar_width) as u64).min(*frames.end())
    }

    fn show(&self, app: &mut App, ui: &Ui, response: egui::Response) {
        if let Some((pointer, is_last)) = held_at(ui, &response) {
            rewind::drag_to(app, Moment { frame: self.frame_at(pointer.x), actions: None }, is_last);
        }
        let (painter, palette) = (ui.painter_at(response.rect), app.palette());
        let frames = app.session.timeline().frames().iter().rev();
        let kept: Vec<&FrameStats> = frames
            .take_while(|stats| stats.frame >= *self.history.frames.start())
            .filter(|stats| self.history.frames.contains(&stats.frame))
            .collect();
        let shown = rewind::position(app).frame;
        self.bars(app, &painter, &kept, shown);
        for mark in
            app.session.timeline().marks().iter().filter(|mark| self.history.frames.contains(&mark.frame))
        {
            painter.vline(self.left_of(mark.frame + 1), response.rect.y_range(), palette.quest.stroke(1.0));
        }
        let x = self.left_of(shown) + self.bar_width / 2.0;
        painter.vline(x, response.rect.y_range(), palette.accent.stroke(2.0));
        painter.circle_filled(pos2(x, response.rect.top() + 4.0), 4.0, palette.accent);
        if let Some(pointer) = response.hover_pos() {
            let frame = self.frame_at(pointer.x);
            let took = kept
                .iter()
                .find(|stats| stats.frame == frame)
                .map(|stats| words::time(stats.frame_ns() as f64));
            let took = took.map_or(String::new(), |time| format!(" took {time}"));
            let switches = app
                .session
                .timeline()
                .marks()
                .iter()
                .filter(|mark| mark.frame.abs_diff(frame) as f32 * self.bar_width < 4.0);
            let switches: String =
                switches.take(8).map(|mark| format!("\nSwitched to {}.", mark.label)).collect();
            response.on_hover_text_at_pointer(format!(
                "Frame {}{took}. Click or drag to go back to it.{switches}",
                words::count(frame)
            ));
        }
    }

    fn bars(&self, app: &App, painter: &Painter, kept: &[&FrameStats], shown: u64) {
        let palette = app.palette();
        let mut times: Vec<u64> = kept.iter().map(|stats| stats.frame_ns()).collect();
        times.sort_unstable();
        let ceiling = CEILING * super::percentile(&times, 0.5).unwrap_or(0).max(1) as f32;
        let mut mesh = egui::Mesh::default();
        for stats in kept {
            let share = stats.frame_ns() as f32 / ceiling;
            let colour = match stats.frame {
                frame if frame == self.history.slowest_frame => palette.alarm,
                _ if share > 1.0 => palette.caution,
                _ => palette.muted.faded(0.6),
            };
            let (left, gap) = (self.left_of(stats.frame), if self.bar_width >= 4.0 { 1.0 } else { 0.0 });
            let top = self.rect.bottom() - (self.rect.height() * share.min(1.0)).max(1.0);
            let bar = Rect::from_x_y_ranges(
                left..=left + (self.bar_width - gap).max(1.0),
                top..=self.rect.bottom(),
            );
            // Going on from here would forget the later frames.
            mesh.add_colored_rect(bar, if stats.frame > shown { colour.faded(0.4) } else { colour }.into());
        }
        painter.add(mesh);
    }
}
