//! The transactional memory: its settings, its counts and the sizes of its transactions.

use super::controls;
use super::switches::steer;
use crate::app::ui::figures::Figures;
use crate::app::ui::widgets::fact;
use crate::app::ui::{App, style, widgets, words};
use crate::engine::config::Choice;
use crate::engine::probe::{AbortCause, Histogram};
use crate::engine::server::Switch;
use crate::services::picture::Weight;
use egui::{Align2, Rect, Ui, vec2};

pub fn show(app: &mut App, ui: &mut Ui) {
    let strategy = app.session.strategy();
    if let Some(reason) = controls::without_stm(app.session.options()) {
        ui.add_space(4.0);
        widgets::callout(ui, app.palette().accent, |ui| {
            ui.label(format!("The strategy {reason}."));
            if widgets::button(ui, "Switch to stm", "The world is kept") {
                app.session.switch(Switch::Sync("stm".into()));
            }
        });
    }
    widgets::section(ui, "Settings");
    settings(app, ui);
    if strategy.can_abort {
        let figures = Figures::shown(app);
        counts(&figures, ui);
        for (name, sum) in strategy.counters.iter().zip(figures.counters.own) {
            let name = words::capitalised(&name.replace('_', " "));
            fact(ui, &name, words::amount(figures.per_frame(sum)), "A count of the strategy's own");
        }
        widgets::section(ui, "Transactions by size");
        let histograms = &app.shown().histograms;
        ui.spacing_mut().item_spacing.x = 20.0;
        ui.columns_const(|[retries, reads, writes]| {
            histogram(retries, "Retries", &histograms.retries);
            histogram(reads, "Read set", &histograms.read_set);
            histogram(writes, "Write set", &histograms.write_set);
        });
    }
}

fn settings(app: &mut App, ui: &mut Ui) {
    steer(app, ui, controls::protocol);
    widgets::note(ui, app.session.options().stm.summary());
    steer(app, ui, controls::granularity);
    widgets::note(ui, app.session.options().granularity.summary());
    steer(app, ui, controls::contention);
    widgets::note(ui, app.session.options().contention.summary());
    ui.horizontal(|ui| {
        steer(app, ui, controls::partial_rollback);
        steer(app, ui, controls::always_write);
    });
}

fn counts(figures: &Figures, ui: &mut Ui) {
    let counters = &figures.counters;
    let each_frame = |sum| words::amount(figures.per_frame(sum));
    widgets::section(ui, "In a frame");
    ui.spacing_mut().item_spacing.y = 3.0;
    fact(ui, "Commits", each_frame(counters.commits), "Transactions that took effect");
    let aborts = format!("{} ({})", each_frame(counters.aborts()), words::percent(counters.abort_rate()));
    fact(ui, "Aborts", aborts, "Attempts that were thrown away, and their share of all attempts");
    for (cause, count) in AbortCause::ALL.into_iter().zip(counters.aborts_by_cause) {
        fact(ui, &format!("    {}", cause.name()), each_frame(count), words::abort_cause(cause));
    }
    fact(
        ui,
        "Partial rollbacks",
        each_frame(counters.partial_rollbacks),
        "Aborts after which some sub-actions were kept",
    );
    fact(
        ui,
        "Ran alone",
        each_frame(counters.ran_alone),
        "Actions that aborted so often that they shut the others out",
    );
    fact(
        ui,
        "Wasted time",
        words::time(figures.per_frame(counters.wasted_ns)),
        "Spent in attempts that were thrown away",
    );
    let ratio = counters.write_ratio().map_or("–".into(), words::percent);
    fact(ui, "Write ratio", ratio, "The writes' share of the tracked accesses in committed transactions");
}

/// The least size that a bucket counts.
fn least(bucket: usize) -> u64 {
    (1 << bucket) >> 1
}

fn histogram(ui: &mut Ui, name: &str, counts: &Histogram) {
    let (palette, font) = (style::palette(ui), style::font(11.0, Weight::Regular));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 74.0), egui::Sense::hover());
    let (painter, plot) = (ui.painter(), rect.shrink2(vec2(0.0, 16.0)));
    let buckets = counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1).max(4);
    let (tallest, width) = (counts.iter().copied().max().unwrap_or(0).max(1), plot.width() / buckets as f32);
    painter.text(
        rect.left_top(),
        Align2::LEFT_TOP,
        name,
        style::font(12.0, Weight::Regular),
        palette.text.into(),
    );
    painter.text(rect.left_bottom(), Align2::LEFT_BOTTOM, "0", font.clone(), palette.muted.into());
    painter.text(
        rect.right_bottom(),
        Align2::RIGHT_BOTTOM,
        words::count(least(buckets) - 1),
        font,
        palette.muted.into(),
    );
    painter.hline(plot.x_range(), plot.bottom(), palette.border.stroke(1.0));
    let mut lines = vec!["Since the last switch".to_owned()];
    for (bucket, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
        let height = ((plot.height() - 2.0) * count as f32 / tallest as f32).max(1.5);
        let corner = plot.left_bottom() + vec2(bucket as f32 * width, -height);
        painter.rect_filled(Rect::from_min_size(corner, vec2(width - 1.5, height)), 1, palette.accent);
        let sizes = match bucket {
            0 | 1 => bucket.to_string(),
            _ if bucket + 1 == counts.len() => format!("{} or more", least(bucket)),
            _ => format!("{} to {}", least(bucket), least(bucket + 1) - 1),
        };
        lines.push(format!("{sizes}: {}", words::count(count)));
    }
    response.on_hover_text(lines.join("\n"));
}
