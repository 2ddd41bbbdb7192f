//! The lesson on ring indexes that share a word: both packings, measured over and over while it is open.

use crate::app::learn::lesson::ring;
use crate::app::learn::lesson::ring::{Packing, Tally};
use crate::app::live::Command;
use crate::app::ui::background::Background;
use crate::app::ui::{App, style, widgets, words};
use crate::error::Result;
use crate::services::picture::Weight;
use egui::{Align2, Context, Rect, Sense, Ui, vec2};
use std::collections::BTreeMap;
use std::time::Duration;

pub const TITLE: &str = "Two indexes, one word";
/// For each packing in turn.
const BURST: Duration = Duration::from_millis(120);
const FIRST_SIZE: u32 = 16;
const STORY: &str = "One thread writes messages into a ring and advances its head. Another reads them and advances its \
    tail. Neither assigns to the other's index, yet if the two are bit fields of one word, each assignment loads and \
    stores both, and can put the other's old value back. The game Space Tyrant had this bug, and only on its one \
    machine with several processors.";

pub struct RingLesson {
    size: u32,
    /// By size, one for each packing.
    tallies: BTreeMap<u32, [Tally; 2]>,
    /// A burst is asked for by its size and its number.
    bursts: Background<(u32, u64), Result<[Tally; 2]>>,
    done: u64,
    was_paused: bool,
}

/// The world pauses meanwhile, so that the two threads have the cores.
pub fn open(app: &mut App) {
    let bursts = Background::new(|&(size, _), _| {
        Ok([ring::run(size, Packing::OneWord, BURST)?, ring::run(size, Packing::WordEach, BURST)?])
    });
    let was_paused = app.session.paused();
    app.learn.ring =
        Some(RingLesson { size: FIRST_SIZE, tallies: BTreeMap::new(), bursts, done: 0, was_paused });
    app.session.send(Command::Pause(true));
}

pub fn show(app: &mut App, ctx: &Context) {
    let Some(mut lesson) = app.learn.ring.take() else { return };
    let measured = lesson.measure(ctx).inspect_err(|error| app.notices.fail(error));
    let (closed, dismissed) = widgets::dialog(ctx, TITLE, 680.0, |ui| lesson.show(ui));
    if !closed && !dismissed && measured.is_ok() {
        app.learn.ring = Some(lesson);
    } else if !lesson.was_paused {
        app.session.send(Command::Pause(false));
    }
}

impl RingLesson {
    fn measure(&mut self, ctx: &Context) -> Result<()> {
        if let Some(burst) = self.bursts.want(ctx, &(self.size, self.done)).cloned() {
            self.tallies
                .entry(self.size)
                .or_default()
                .iter_mut()
                .zip(burst?)
                .for_each(|(sum, more)| *sum += more);
            self.done += 1;
            ctx.request_repaint();
        }
        Ok(())
    }

    fn show(&mut self, ui: &mut Ui) -> bool {
        ui.label(STORY);
        ui.add_space(4.0);
        let tip = "An index has just the bits that make it wrap round by itself";
        widgets::row(ui, "Ring size", tip, |ui| {
            let mut bits = self.size.ilog2();
            ui.spacing_mut().slider_width = (ui.available_width() - 90.0).max(20.0);
            widgets::slider(ui, egui::Slider::new(&mut bits, 2..=crate::limits::RING_SLOTS.ilog2()))
                .on_hover_text(tip);
            self.size = 1 << bits;
            ui.label(format!("{} slots", words::count(self.size.into())));
        });
        let tallies = self.tallies.get(&self.size).copied().unwrap_or_default();
        ui.spacing_mut().item_spacing.x = 28.0;
        ui.columns(2, |columns| {
            for ((ui, packing), tally) in columns.iter_mut().zip(Packing::ALL).zip(tallies) {
                widgets::section(ui, packing.name());
                draw_words(ui, packing, self.size.ilog2());
                figures(ui, tally);
            }
        });
        self.by_size(ui);
        if crate::engine::config::cores() < 2 {
            widgets::note(ui, "This machine has one core, so the threads take turns and seldom collide.");
        }
        ui.add_space(8.0);
        widgets::main_button(ui, "Close", "Back to the world (Esc)")
    }

    fn by_size(&self, ui: &mut Ui) {
        widgets::section(ui, "Lost updates in one word, for every 1,000 messages");
        let rate = |size| {
            self.tallies.get(&size).map(|[it, _]| 1e3 * it.lost_updates as f64 / it.sent.max(1) as f64)
        };
        let (most, palette) =
            (ring::sizes().filter_map(rate).fold(f64::MIN_POSITIVE, f64::max), style::palette(ui));
        ui.spacing_mut().item_spacing = vec2(8.0, 3.0);
        for size in ring::sizes() {
            let (name, rate) = (format!("{} slots", words::count(size.into())), rate(size));
            let colour = palette.alarm.faded(if size == self.size { 1.0 } else { 0.5 });
            let value = rate.map_or("not tried".into(), words::amount);
            widgets::meter(
                ui,
                &name,
                rate.unwrap_or(0.0) / most,
                colour,
                &value,
                "Slide to a size to measure it",
            );
        }
    }
}

/// Two words of 32 bits, with the lowest bit at the right.
fn draw_words(ui: &mut Ui, packing: Packing, bits: u32) {
    let palette = style::palette(ui);
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 44.0), Sense::hover());
    let field = |word: u32, lowest: u32, bits: u32| {
        let bit = whole.width() / 32.0;
        let corner = whole.right_top() + vec2(-bit * (lowest + bits) as f32, 24.0 * word as f32);
        Rect::from_min_size(corner, vec2(bit * bits as f32, 20.0))
    };
    let (painter, font) = (ui.painter(), style::font(12.0, Weight::Regular));
    let (tail, names) = match packing {
        Packing::OneWord => (field(0, bits, bits), ["tail, head", "unused"]),
        Packing::WordEach => (field(1, 0, bits), ["head", "tail"]),
    };
    for (word, name) in (0..).map(|word| field(word, 0, 32)).zip(names) {
        painter.rect_filled(word, 3, palette.raised);
        painter.text(
            word.left_center() + vec2(6.0, 0.0),
            Align2::LEFT_CENTER,
            name,
            font.clone(),
            palette.muted.into(),
        );
    }
    painter.rect_filled(field(0, 0, bits), 3, palette.thread(0));
    painter.rect_filled(tail, 3, palette.thread(1));
}

fn figures(ui: &mut Ui, Tally { sent, lost_updates, skipped, repeated }: Tally) {
    let palette = style::palette(ui);
    widgets::fact(ui, "Messages sent", words::count(sent), "By two real threads, on this machine");
    for (name, count, tip) in [
        ("Lost updates", lost_updates, "A thread found its own index other than it had left it"),
        ("Messages skipped", skipped, "The head fell back, and they were written over"),
        ("Messages repeated", repeated, "The tail fell back, and they were read again"),
    ] {
        let colour = if count > 0 { palette.alarm } else { palette.good };
        widgets::fact(ui, name, widgets::bold(words::count(count)).color(colour), tip);
    }
}
