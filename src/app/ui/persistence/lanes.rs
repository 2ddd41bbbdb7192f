//! The three threads that save the world, each as a lane over the latest stretch of time.

use crate::app::ui::time::caption;
use crate::app::ui::{style, words};
use crate::engine::probe::{SaveSpan, SaveStatus, SaveWork};
use crate::services::picture::{Colour, Palette};
use egui::{Align2, Rangef, Rect, Sense, Ui, pos2, vec2};

const LANES: [(&str, &str); 3] = [
    ("Admin", "The pauses in which worker 0 began a checkpoint, and in yellow those that it skipped"),
    (
        "Writer",
        "The thread that writes checkpoints: full ones in blue, deltas in violet and compactions in green",
    ),
    ("Log", "The thread that appends to the action log and syncs it"),
];
/// The stretches of time that can be shown, in nanoseconds.
const ZOOMS: [(&str, u64); 3] = [("20 s", 20_000_000_000), ("2 s", 2_000_000_000), ("200 ms", 200_000_000)];
const LANE_HEIGHT: f32 = 18.0;
const NAMES_WIDTH: f32 = 52.0;
/// A span is drawn at least this wide, and the pointer finds it from this far.
const THINNEST: f32 = 2.0;
const REACH: f32 = 4.0;

fn look(span: &SaveSpan, palette: &Palette) -> (usize, &'static str, Colour) {
    let (lane, name, colour) = match span.work {
        SaveWork::Pause => (0, "Pause to begin a checkpoint", palette.text),
        SaveWork::Skip => (0, "Skipped: the writer was busy", palette.caution),
        SaveWork::Full => (1, "Full checkpoint", palette.accent),
        SaveWork::Delta => (1, "Delta", palette.quest),
        SaveWork::Compaction => (1, "Compaction", palette.good),
        SaveWork::LogSync => (2, "Log appended and synced", palette.muted),
    };
    (lane, name, if span.has_failed { palette.alarm } else { colour })
}

fn describe(span: &SaveSpan, name: &str) -> String {
    let mut parts = vec![format!("frame {}", words::count(span.frame))];
    parts.extend(
        (span.work != SaveWork::Skip).then(|| words::time((span.time_ns.end - span.time_ns.start) as f64)),
    );
    parts.extend((span.bytes > 0).then(|| words::bytes(span.bytes as f64)));
    parts.extend(span.has_failed.then(|| "failed".into()));
    format!("{name}\n{}", parts.join(", "))
}

pub fn show(status: &SaveStatus, zoom: &mut usize, ui: &mut Ui) {
    let palette = style::palette(ui);
    let (whole, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), 3.0 * LANE_HEIGHT + 20.0), Sense::hover());
    let (painter, x) = (ui.painter_at(whole), Rangef::new(whole.left() + NAMES_WIDTH, whole.right()));
    let y = |lane: usize| whole.top() + LANE_HEIGHT * lane as f32;
    let track = |lane, x: Rangef| Rect::from_x_y_ranges(x, y(lane)..=y(lane) + LANE_HEIGHT - 2.0);
    for (lane, (name, tip)) in LANES.into_iter().enumerate() {
        let label = track(lane, Rangef::new(whole.left() + 6.0, x.min));
        painter.rect_filled(track(lane, x), 2, palette.raised);
        caption(&painter, label.left_center(), Align2::LEFT_CENTER, name, palette.text);
        ui.interact(label, ui.id().with(name), Sense::hover()).on_hover_text(tip);
    }

    let (end_ns, length_ns) = (status.spans.last().map_or(0, |span| span.time_ns.end), ZOOMS[*zoom].1);
    let x_of =
        |ns: u64| x.max - THINNEST - x.span() * (end_ns.saturating_sub(ns) as f64 / length_ns as f64) as f32;
    let response = ui.interact(track(0, x).union(track(2, x)), ui.id().with("spans"), Sense::hover());
    let mut nearest = (REACH, None);
    for span in status.spans.iter().filter(|span| x_of(span.time_ns.end) >= x.min) {
        let ((lane, name, colour), left) = (look(span, palette), x_of(span.time_ns.start).max(x.min));
        let rect = track(lane, Rangef::new(left, x_of(span.time_ns.end).max(left + THINNEST)));
        painter.rect_filled(rect, 0, colour);
        let pointer = response.hover_pos().filter(|pointer| rect.y_range().contains(pointer.y));
        if let Some(distance) =
            pointer.map(|at| rect.distance_to_pos(at)).filter(|&distance| distance <= nearest.0)
        {
            nearest = (distance, Some((span, name)));
        }
    }
    if let Some((span, name)) = nearest.1 {
        response.on_hover_text_at_pointer(describe(span, name));
    }
    foot(Rect::from_x_y_ranges(x, y(3)..=whole.bottom()), zoom, ui);
}

/// The choice of how much time is shown, and what the writer's colours mean.
fn foot(rect: Rect, zoom: &mut usize, ui: &mut Ui) {
    let (palette, painter, middle) = (style::palette(ui), ui.painter(), rect.center().y - 2.0);
    let mut left =
        caption(painter, pos2(rect.left(), middle), Align2::LEFT_CENTER, "The last", palette.muted).right();
    for (index, (name, _)) in ZOOMS.into_iter().enumerate() {
        let colour = if index == *zoom { palette.accent } else { palette.muted };
        let place = caption(painter, pos2(left + 12.0, middle), Align2::LEFT_CENTER, name, colour)
            .expand2(vec2(5.0, 1.0));
        let response = ui
            .interact(place, ui.id().with(name), Sense::click())
            .on_hover_text("How much time the lanes show");
        if index == *zoom || response.hovered() {
            painter.rect_filled(place, 4, palette.accent.faded(0.18));
        }
        (*zoom, left) = (if response.clicked() { index } else { *zoom }, place.right() - 5.0);
    }
    let key = [
        ("failed", palette.alarm),
        ("skipped", palette.caution),
        ("compaction", palette.good),
        ("delta", palette.quest),
        ("full", palette.accent),
    ];
    let mut right = rect.right();
    for (name, colour) in key {
        right = caption(painter, pos2(right, middle), Align2::RIGHT_CENTER, name, palette.muted).left() - 8.0;
        painter.rect_filled(Rect::from_center_size(pos2(right, middle), vec2(7.0, 7.0)), 1, colour);
        right -= 14.0;
    }
}
