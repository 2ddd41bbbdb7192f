//! How a lane looks: its stages, under them its actions, and under those its waits and aborted attempts.

use super::axis::{Axis, Block};
use crate::app::ui::time::{caption, caption_width, multiples, round_step};
use crate::app::ui::words;
use crate::engine::probe::{Activity, Lane, Snapshot, Span, Stage};
use crate::services::picture::{Colour, Palette};
use egui::{Align2, Mesh, Painter, Pos2, Rangef, Rect, StrokeKind, pos2};

/// A row lower than this has no room for text.
const LABELLED_FROM: f32 = 11.0;
/// How near the pointer must be to a thin span, in points.
const REACH: f32 = 3.0;
/// A lower lane draws its three rows over each other.
const THREE_ROWS_FROM: f32 = 18.0;
const BETWEEN_TICKS: f64 = 80.0;
const BETWEEN_HATCHES: f32 = 6.0;

/// The heights that one lane's rows take up.
pub struct LaneRows {
    pub all: Rangef,
    stages: Rangef,
    actions: Rangef,
    conflicts: Rangef,
}

impl LaneRows {
    pub fn new(top: f32, height: f32) -> Self {
        if height < THREE_ROWS_FROM {
            let all = Rangef::new(top, top + height - if height > 2.0 { 1.0 } else { 0.0 });
            return Self { all, stages: all, actions: all, conflicts: all };
        }
        let row = ((height - (height / 9.0).max(2.0)) / 3.0).floor();
        let nth = |index: f32| Rangef::new(top + row * index, top + row * (index + 1.0) - 1.0);
        Self {
            all: Rangef::new(top, top + 3.0 * row),
            stages: nth(0.0),
            actions: nth(1.0),
            conflicts: nth(2.0),
        }
    }

    fn is_one_row(&self) -> bool {
        self.stages == self.conflicts
    }

    fn of(&self, activity: Activity) -> Rangef {
        match activity {
            Activity::Stage(_) => self.stages,
            Activity::Idle => self.all,
            Activity::Action(_) => self.actions,
            Activity::Wait(_) | Activity::Abort(_) => self.conflicts,
        }
    }

    /// Where a row is blank, the stage above it answers.
    pub fn span_at<'a>(&self, lane: &'a Lane, axis: &Axis, pointer: Pos2) -> Option<&'a Span> {
        let near = |spans: &'a [Span], reach| axis.span_near(spans, pointer.x, reach);
        let in_row = match pointer.y {
            _ if self.is_one_row() => {
                [&lane.waits, &lane.aborts, &lane.actions].into_iter().find_map(|spans| near(spans, 0.0))
            }
            y if y >= self.conflicts.min => [0.0, REACH]
                .into_iter()
                .find_map(|reach| near(&lane.waits, reach).or(near(&lane.aborts, reach))),
            y if y >= self.actions.min => near(&lane.actions, REACH),
            _ => None,
        };
        in_row.or_else(|| near(&lane.stages, 0.0))
    }
}

pub struct Pen<'a> {
    pub painter: Painter,
    pub palette: &'static Palette,
    pub axis: &'a Axis,
}

impl Pen<'_> {
    pub fn ruler(&self, rect: Rect) {
        let step = round_step(self.axis.ns_per_point() * BETWEEN_TICKS).max(1.0);
        let (unit_ns, unit) = match self.axis.ns.end {
            ..1e3 => (1.0, "ns"),
            end if end < 1e6 || step < 1e4 => (1e3, "µs"),
            _ => (1e6, "ms"),
        };
        let decimals = (unit_ns / step).log10().ceil().max(0.0) as usize;
        for ns in multiples(step, self.axis.ns.start, self.axis.ns.end) {
            let (x, text) = (self.axis.x_of(ns), format!("{:.decimals$} {unit}", ns / unit_ns));
            self.painter.vline(x, rect.y_range(), self.palette.border.stroke(1.0));
            if x + 4.0 + caption_width(&self.painter, &text) <= rect.right() {
                caption(
                    &self.painter,
                    pos2(x + 4.0, rect.center().y),
                    Align2::LEFT_CENTER,
                    &text,
                    self.palette.muted,
                );
            }
        }
    }

    pub fn lane(&self, lane: &Lane, rows: &LaneRows, colour: Colour, snapshot: &Snapshot) {
        let palette = self.palette;
        self.painter.rect_filled(Rect::from_x_y_ranges(self.axis.x, rows.all), 0, palette.floor);
        for span in self.axis.visible(&lane.stages) {
            let rect = Rect::from_x_y_ranges(self.axis.place(&span.time_ns), rows.of(span.activity));
            if span.activity == Activity::Idle {
                if rect.height() >= BETWEEN_HATCHES {
                    hatch(&self.painter, rect, palette);
                }
                self.label(rect, &["Idle"], palette.muted);
            } else if !(rows.is_one_row()
                && span.activity == Activity::Stage(Stage::Requests)
                && !lane.actions.is_empty())
            {
                self.painter.rect_filled(
                    rect.with_max_x((rect.right() - 1.0).max(rect.left() + 1.0)),
                    0,
                    colour.faded(0.25),
                );
                let name = span.activity.name();
                self.label(
                    rect,
                    &[&format!("{name}  {}", words::time(span.length_ns() as f64)), name],
                    palette.text,
                );
            }
        }
        // Some threads' colours are too like those of waits and aborts to stand beside them.
        // In one row, a label would show through the conflicts that are drawn over it.
        let (labels, work) = if rows.is_one_row() {
            (None, palette.accent.faded(0.6))
        } else {
            (Some(snapshot), palette.accent)
        };
        self.row(&lane.actions, rows.actions, work, labels);
        // A little taller, so that an attempt that spent nearly all its time waiting still shows as aborted.
        self.row(
            &lane.aborts,
            Rangef::new(rows.conflicts.min, rows.conflicts.max + if rows.is_one_row() { 0.0 } else { 2.0 }),
            palette.alarm,
            labels,
        );
        self.row(&lane.waits, rows.conflicts, palette.caution, labels);
    }

    fn row(&self, spans: &[Span], y: Rangef, colour: Colour, labels: Option<&Snapshot>) {
        let (blocks, mut mesh) = (self.axis.blocks(spans), Mesh::default());
        for Block { x, cover, span } in &blocks {
            // A gap tells one span from the next. A crowded column is as strong as it is full.
            let right = if span.is_some() { x.max - 1.0 } else { x.max };
            mesh.add_colored_rect(
                Rect::from_x_y_ranges(x.min..=right, y),
                colour.faded(0.4 + 0.6 * cover).into(),
            );
        }
        self.painter.add(mesh);
        let Some(snapshot) = labels else { return };
        for block in blocks.iter().filter(|block| block.x.span() > 24.0 && y.span() >= LABELLED_FROM) {
            let names = block.span.map(|span| names(span, snapshot)).unwrap_or_default();
            self.label(
                Rect::from_x_y_ranges(block.x, y),
                &names.each_ref().map(String::as_str),
                ink_on(colour),
            );
        }
    }

    /// The first of `texts` that fits.
    fn label(&self, rect: Rect, texts: &[&str], colour: Colour) {
        let fitting = texts.iter().find(|text| caption_width(&self.painter, text) + 8.0 <= rect.width());
        if let Some(text) = fitting.filter(|_| rect.height() >= LABELLED_FROM) {
            caption(
                &self.painter,
                rect.left_center() + egui::vec2(4.0, 0.0),
                Align2::LEFT_CENTER,
                text,
                colour,
            );
        }
    }

    /// Never too thin to see. Out of view if the span is.
    pub fn box_of(&self, span: &Span, rows: &LaneRows) -> Rect {
        let [left, right] = [span.time_ns.start, span.time_ns.end]
            .map(|ns| self.axis.x.expand(9.0).clamp(self.axis.x_of(ns as f64)));
        Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.0), rows.of(span.activity))
    }

    /// Slow motion's instant. What is still to come is veiled.
    pub fn cursor(&self, ns: f64, field: Rect) {
        let x = self.axis.x_of(ns);
        self.painter.rect_filled(field.with_min_x(x), 0, self.palette.panel.faded(0.62));
        self.painter.vline(x, field.y_range(), self.palette.text.stroke(2.0));
    }

    pub fn hovered(&self, rect: Rect) {
        self.painter.rect_stroke(rect, 0, self.palette.text.stroke(1.0), StrokeKind::Outside);
    }

    /// Marks what is selected. `linked` joins a conflict, which is first, to the action that was in its way.
    pub fn chosen(&self, boxes: &[Rect], linked: bool) {
        let palette = self.palette;
        if let [one, rest @ ..] = boxes
            && rest.len() <= 1
        {
            let band = Rect::from_x_y_ranges(one.x_range().expand(3.0), self.painter.clip_rect().y_range());
            self.painter.rect_filled(band, 0, palette.accent.faded(0.18));
        }
        if let (true, [conflict, other]) = (linked, boxes) {
            // Upright where the two overlap in time, which is where they met.
            let to =
                pos2(other.x_range().clamp(conflict.center().x), other.y_range().clamp(conflict.center().y));
            let from = pos2(conflict.x_range().clamp(to.x), conflict.y_range().clamp(to.y));
            self.painter.line_segment([from, to], palette.text.stroke(1.5));
            self.painter.circle_filled(to, 2.5, palette.text);
        }
        let mut last = Rect::NOTHING;
        for &rect in boxes {
            // A leaf may choose thousands of spans, most of them on the same few pixels.
            if !last.expand(1.5).contains_rect(rect) {
                self.painter.rect_stroke(rect, 0, palette.text.stroke(1.5), StrokeKind::Outside);
                last = rect;
            }
        }
    }
}

/// Black or white, whichever reads better on `colour`.
fn ink_on(colour: Colour) -> Colour {
    let is_light = egui::Rgba::from(egui::Color32::from(colour)).intensity() > 0.19;
    Colour::hex(if is_light { 0x000000 } else { 0xffffff })
}

/// What to write on a span, at length and in short.
fn names(span: &Span, snapshot: &Snapshot) -> [String; 2] {
    let over = |index: usize| {
        let conflict = snapshot.detail.as_ref().and_then(|detail| detail.conflicts.get(index));
        conflict.map_or(String::new(), |conflict| words::contested(snapshot, conflict.over))
    };
    match span.activity {
        Activity::Action(player) => [format!("Player {}", player.0), player.0.to_string()],
        Activity::Wait(index) => [format!("Waits for {}", over(index)), "Wait".into()],
        Activity::Abort(index) => [format!("Aborted over {}", over(index)), "Abort".into()],
        Activity::Stage(_) | Activity::Idle => Default::default(),
    }
}

fn hatch(painter: &Painter, rect: Rect, palette: &Palette) {
    let painter = painter.with_clip_rect(rect);
    let first = ((rect.left() - rect.height()) / BETWEEN_HATCHES).floor() as i32;
    for x in (first..=(rect.right() / BETWEEN_HATCHES) as i32).map(|line| line as f32 * BETWEEN_HATCHES) {
        painter.line_segment(
            [pos2(x, rect.bottom()), pos2(x + rect.height(), rect.top())],
            palette.muted.faded(0.25).stroke(1.0),
        );
    }
}

/// A sample for the legend. A clear one stands for idling.
pub fn swatch(painter: &Painter, rect: Rect, colour: Colour, palette: &Palette) {
    painter.rect_filled(rect, 2, colour);
    if colour == Colour::CLEAR {
        hatch(painter, rect, palette);
        painter.rect_stroke(rect, 2, palette.muted.faded(0.6).stroke(1.0), StrokeKind::Inside);
    }
}
