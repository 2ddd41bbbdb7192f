//! Four plots over recent frames, with a mark at every switch. A click goes back to the frame under it.

mod series;

use super::{caption, caption_width, multiples, rewind, round_step};
use crate::app::ui::timeline::Mark;
use crate::app::ui::{App, style, widgets, words};
use crate::engine::config::Info;
use crate::limits;
use crate::services::picture::{Colour, Palette, Weight};
use egui::{Align, Align2, Layout, Painter, Rect, RichText, Ui, UiBuilder, pos2, vec2};
use egui_plot::{AxisHints, GridMark, Line, Plot, PlotPoints, PlotTransform};
use series::Sample;

/// How many frames back the plots can reach.
const REACHES: [usize; 3] = [300, 3000, limits::LIVE_STATS_FRAMES];
/// A dock at least this tall has two rows of plots.
const TWO_ROWS_FROM: f32 = 300.0;
const GAP: f32 = 14.0;
/// A plot keeps this much room for a title under its lower axis, which ours do not have.
const UNUSED_AXIS: f32 = 20.0;

#[derive(Default)]
pub struct Plots {
    reach: usize,
    /// The frame under the pointer in any of the plots. All of them show their figures for it.
    hovered: Option<u64>,
}

#[derive(Clone, Copy)]
struct Chart<'a> {
    title: &'static str,
    tip: &'static str,
    curves: &'a [Curve],
    /// The foot of the axis, and the least value at its head.
    range: [f64; 2],
    /// The unit of an axis that reaches up to a value, and that unit's size.
    unit: fn(f64) -> (&'static str, f64),
}

#[derive(Clone, Copy)]
struct Curve {
    name: &'static str,
    value: fn(&Sample) -> f64,
    colour: fn(&Palette) -> Colour,
}

const CHARTS: [Chart<'static>; 4] = [
    Chart {
        title: "Frame time",
        tip: "The median and the 99th percentile of the last 100 frames, or of those since the last switch",
        curves: &[
            Curve { name: "p50", value: |sample| sample.p50_ns, colour: |palette| palette.accent },
            Curve { name: "p99", value: |sample| sample.p99_ns, colour: |palette| palette.caution },
        ],
        range: [0.0, 1000.0],
        unit: |top| if top < 1e6 { ("µs", 1e3) } else { ("ms", 1e6) },
    },
    Chart {
        title: "Throughput",
        tip: "Actions a second while the request stage runs, whatever the speed at which the world is played",
        curves: &[Curve {
            name: "",
            value: |sample| sample.actions_per_second,
            colour: |palette| palette.good,
        }],
        range: [0.0, 1000.0],
        unit: |top| if top < 1e6 { ("k actions/s", 1e3) } else { ("M actions/s", 1e6) },
    },
    Chart {
        title: "Conflicts",
        tip: "The share of attempts that were thrown away, and the lock waits in a hundred actions",
        curves: &[
            Curve { name: "aborts", value: |sample| sample.abort_rate, colour: |palette| palette.alarm },
            Curve {
                name: "waits",
                value: |sample| sample.waits_per_action,
                colour: |palette| palette.caution,
            },
        ],
        range: [0.0, 0.001],
        unit: |_| ("%", 0.01),
    },
    Chart {
        title: "Imbalance",
        tip: "The busiest thread's time in the request stage over the mean. 1 is perfect balance",
        curves: &[Curve { name: "", value: |sample| sample.imbalance, colour: |palette| palette.accent }],
        range: [1.0, 1.2],
        unit: |_| ("× the mean", 1.0),
    },
];

const fn counter<const INDEX: usize>() -> Curve {
    Curve { name: "", value: |sample| sample.own[INDEX], colour: |palette| palette.thread(INDEX) }
}

const COUNTERS: [Curve; Info::MOST_COUNTERS] = [
    counter::<0>(),
    counter::<1>(),
    counter::<2>(),
    counter::<3>(),
    counter::<4>(),
    counter::<5>(),
    counter::<6>(),
    counter::<7>(),
];

pub fn show(app: &mut App, ui: &mut Ui) {
    let room = ui.available_rect_before_wrap();
    let (grid, foot) = room.split_top_bottom_at_y((room.bottom() - 24.0).max(room.top()));
    let samples = series::samples(app.session.timeline(), REACHES[app.time.plots.reach]);
    if samples.is_empty() {
        widgets::note(ui, "Once frames have run, they are plotted here.");
        return;
    }
    let curves = Vec::from_iter(
        app.session.strategy().counters.iter().zip(COUNTERS).map(|(name, it)| Curve { name, ..it }),
    );
    let tip = "What the running strategy counts for itself. Before a switch, they were another strategy's";
    let own =
        Chart { title: "Its counters", tip, curves: &curves, range: [0.0, 1.0], unit: |_| ("a frame", 1.0) };
    let charts = Vec::from_iter(CHARTS.into_iter().chain((!curves.is_empty()).then_some(own)));
    let rows = if grid.height() >= TWO_ROWS_FROM || grid.width() < 600.0 { 2 } else { 1 };
    let columns = charts.len().div_ceil(rows);
    let cell = vec2((grid.width() + GAP) / columns as f32, grid.height() / rows as f32);
    let mut hovered = None;
    for (index, chart) in charts.iter().enumerate() {
        let corner = grid.min + cell * vec2((index % columns) as f32, (index / columns) as f32);
        let rect = Rect::from_min_size(corner, (cell - vec2(GAP, 4.0)).max(vec2(1.0, 1.0)));
        let mut ui = ui.new_child(UiBuilder::new().id_salt(chart.title).max_rect(rect));
        hovered = hovered.or(chart.show(app, &mut ui, &samples));
    }
    if std::mem::replace(&mut app.time.plots.hovered, hovered) != hovered {
        ui.ctx().request_repaint();
    }
    ui.scope_builder(UiBuilder::new().max_rect(foot).layout(Layout::left_to_right(Align::Center)), |ui| {
        controls(app, ui)
    });
}

fn controls(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.x = 4.0;
    widgets::note(ui, "Frames");
    for (index, frames) in REACHES.map(|frames| words::count(frames as u64)).iter().enumerate() {
        if widgets::chip(ui, app.time.plots.reach == index, frames, &format!("Plot the last {frames} frames"))
        {
            app.time.plots.reach = index;
        }
    }
    let reach = app.session.timeline().frames().iter().rev().take(REACHES[app.time.plots.reach]);
    let simulated =
        match (reach.clone().any(|stats| stats.simulated), reach.clone().all(|stats| stats.simulated)) {
            (true, true) => Some("Simulated"),
            (true, false) => Some("Partly simulated"),
            _ => None,
        };
    simulated.into_iter().for_each(|text| _ = widgets::tinted_note(ui, text, app.palette().simulated));
    let text = footnote(app);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.add(egui::Label::new(RichText::new(text).small().color(app.palette().muted)).truncate());
    });
}

fn is_kept(app: &App, frame: u64) -> bool {
    app.session.view().history.as_ref().is_some_and(|history| history.frames.contains(&frame))
}

/// It stands in for the plots' tooltip, which would cover the figures that the pointer asks for.
fn footnote(app: &App) -> String {
    let timeline = app.session.timeline();
    let Some(frame) = app.time.plots.hovered else {
        return match timeline.dropped() {
            0 => "A line marks each switch. Point at a plot to read it.".into(),
            dropped => format!(
                "A line marks each switch. The figures of {} frames were dropped.",
                words::count(dropped)
            ),
        };
    };
    let crate::engine::config::Options { sync, balancer, threads, simulate, .. } = timeline.options_at(frame);
    let simulated = if simulate.is_on() { ", simulated" } else { "" };
    let offer = if is_kept(app, frame) { "Click to go back to it." } else { "It is not in the history." };
    format!(
        "Frame {} ran under {sync}, {balancer}, threads {threads}{simulated}. {offer}",
        words::count(frame)
    )
}

fn nearest(samples: &[Sample], frame: u64) -> &Sample {
    samples
        .iter()
        .min_by_key(|sample| sample.frame.abs_diff(frame))
        .expect("nothing is plotted without samples")
}

/// Grid lines about `gap` points apart or more, along an axis of `points`.
fn grid(gap: f32, points: f32, least_step: f64) -> impl Fn(egui_plot::GridInput) -> Vec<GridMark> {
    move |input| {
        let (from, to) = input.bounds;
        let step_size = round_step((to - from) * f64::from(gap / points.max(gap))).max(least_step);
        multiples(step_size, from, to).map(|value| GridMark { value, step_size }).collect()
    }
}

impl Chart<'_> {
    /// Gives the frame under the pointer.
    fn show(&self, app: &mut App, ui: &mut Ui, samples: &[Sample]) -> Option<u64> {
        let values = self.curves.iter().flat_map(|curve| samples.iter().map(curve.value));
        let top = values.fold(self.range[1], f64::max);
        let (unit, unit_size) = (self.unit)(top);
        let current = nearest(samples, app.time.plots.hovered.unwrap_or(app.shown().frame));
        self.heading(ui, current, unit, unit_size);
        if ui.available_height() < 30.0 {
            return None;
        }
        let shown = self.plot(ui, samples, top, unit_size);
        let (transform, painter) = (shown.transform, ui.painter_at(*shown.transform.frame()));
        marks(app, &painter, &transform);
        if app.time.plots.hovered.is_some() || app.session.view().rewound.is_some() {
            let x = transform.position_from_point_x(current.frame as f64);
            painter.vline(x, transform.frame().y_range(), app.palette().text.faded(0.6).stroke(1.0));
        }
        let pointed = transform.value_from_position(shown.response.hover_pos()?).x.round() as u64;
        let frame = pointed.clamp(samples[0].frame, samples[samples.len() - 1].frame);
        if shown.response.clicked() && is_kept(app, frame) {
            rewind::go_to_frame(app, frame);
        }
        Some(frame)
    }

    fn heading(&self, ui: &mut Ui, current: &Sample, unit: &str, unit_size: f64) {
        let palette = style::palette(ui);
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 30.0), egui::Sense::hover());
        let (painter, small) = (ui.painter_at(rect), style::font(12.0, Weight::Regular));
        let title = painter.text(
            rect.left_top(),
            Align2::LEFT_TOP,
            self.title,
            style::font(12.0, Weight::Bold),
            palette.text.into(),
        );
        painter.text(
            title.right_top() + vec2(6.0, 0.0),
            Align2::LEFT_TOP,
            unit,
            small.clone(),
            palette.muted.into(),
        );
        for (index, curve) in self.curves.iter().enumerate() {
            let text = format!("{} {}", curve.name, words::amount((curve.value)(current) / unit_size));
            let at = rect.left_bottom() + vec2((rect.width() / 2.0).min(84.0) * index as f32, 0.0);
            painter.text(at, Align2::LEFT_BOTTOM, text.trim(), small.clone(), (curve.colour)(palette).into());
        }
        response.on_hover_text(self.tip);
    }

    fn plot(&self, ui: &mut Ui, samples: &[Sample], top: f64, unit_size: f64) -> egui_plot::PlotResponse<()> {
        let (palette, size) = (style::palette(ui), ui.available_size());
        // The plot takes the look of its axes from the text round it.
        ui.style_mut().text_styles.insert(egui::TextStyle::Body, style::font(11.0, Weight::Regular));
        ui.visuals_mut().override_text_color = Some(palette.muted.into());
        let (first, last, foot) =
            (samples[0].frame as f64, samples[samples.len() - 1].frame as f64, self.range[0]);
        let frames = AxisHints::new_x().formatter(|mark, _| words::count(mark.value as u64));
        let amounts =
            AxisHints::new_y().formatter(|mark, _| format!("{} ", (mark.value * 1e6).round() / 1e6));
        let plot = Plot::new(self.title)
            .width(size.x)
            .height(size.y + UNUSED_AXIS)
            .min_size(vec2(1.0, 1.0))
            .custom_x_axes(vec![frames.label_spacing(0.0..=1.0).min_thickness(UNUSED_AXIS + 10.0)])
            .custom_y_axes(vec![amounts.label_spacing(0.0..=1.0).min_thickness(28.0)])
            .x_grid_spacer(grid(52.0, size.x - 28.0, 1.0))
            .y_grid_spacer(grid(18.0, size.y - 16.0, 0.0))
            .show_grid([false, true])
            .allow_zoom(false)
            .allow_drag(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_double_click_reset(false)
            .show_x(false)
            .show_y(false);
        plot.show(ui, |plot| {
            // The room above the curves is for the names of the switches.
            let head = top + (top - foot) * 0.2;
            plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
                [first, foot / unit_size],
                [last.max(first + 1.0), head / unit_size],
            ));
            for curve in self.curves.iter().rev() {
                let points: PlotPoints = samples
                    .iter()
                    .map(|sample| [sample.frame as f64, (curve.value)(sample) / unit_size])
                    .collect();
                plot.line(Line::new(curve.name, points).color((curve.colour)(palette)).width(1.5));
            }
        })
    }
}

/// The newest switch is named first. Older names step down a line while there is one, and then give way.
fn marks(app: &App, painter: &Painter, transform: &PlotTransform) {
    let (palette, frame) = (app.palette(), *transform.frame());
    let x_of = |mark: &Mark| transform.position_from_point_x(mark.frame as f64);
    let marks = app.session.timeline().marks().iter().rev();
    let marks = marks.filter(|mark| frame.x_range().expand(1.0).contains(x_of(mark)));
    for mark in marks.clone() {
        painter.vline(x_of(mark).min(frame.right() - 1.0), frame.y_range(), palette.quest.stroke(1.0));
    }
    let mut free_until = [frame.right(); 3];
    for mark in marks.take(40) {
        let width = caption_width(painter, &mark.label);
        let left = (x_of(mark) + 3.0).min(frame.right() - width - 3.0);
        let Some(line) = free_until.iter().position(|&free| left + width < free) else { continue };
        let behind = Rect::from_min_size(
            pos2(left - 1.0, frame.top() + 1.0 + 13.0 * line as f32),
            vec2(width + 2.0, 13.0),
        );
        painter.rect_filled(behind, 0, palette.floor.faded(0.85));
        caption(painter, behind.center(), Align2::CENTER_CENTER, &mark.label, palette.quest);
        free_until[line] = left - 3.0;
    }
}
