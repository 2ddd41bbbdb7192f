//! A sweep's chart or table in the window. The report draws the same ones.

use crate::app::lab::{Chart, Marker, Series, Table, figure};
use crate::app::ui::{style, widgets};
use egui::{Color32, RichText, Ui};
use egui_plot::{
    Bar, BarChart, GridMark, HLine, Line, MarkerShape, Plot, PlotBounds, PlotPoint, PlotUi, Points,
};

pub fn show(ui: &mut Ui, chart: &Chart) {
    let palette = style::palette(ui);
    ui.horizontal_wrapped(|ui| {
        ui.label(widgets::bold(&chart.y_label));
        for series in &chart.series {
            ui.label(RichText::new(&series.name).color(series.colour(palette)));
        }
        let hollow =
            chart.points().any(|point| point.oversubscribed).then_some("Hollow: more threads than cores");
        let notes: Vec<_> = [Some(chart.subtitle.as_str()), hollow]
            .into_iter()
            .flatten()
            .filter(|note| !note.is_empty())
            .collect();
        widgets::note(ui, notes.join(". ")).on_hover_text(&chart.note);
    });
    let ((left, right), (step, steps)) = (chart.x.span(), chart.y_steps());
    let label = |place: f64| chart.x.ticks.iter().find(|tick| tick.0 == place).map(|tick| tick.1.clone());
    let mark = |value| GridMark { value, step_size: 2.0 * (right - left) / chart.x.ticks.len() as f64 };
    let plot = Plot::new("sweep")
        .min_size(egui::vec2(1.0, 1.0))
        .x_axis_label(&chart.x_label)
        .x_grid_spacer(|_| chart.x.ticks.iter().map(|tick| mark(tick.0)).collect())
        .x_axis_formatter(|mark, _| label(mark.value).unwrap_or_default())
        .y_grid_spacer(|_| {
            (0..=steps)
                .map(|index| GridMark { value: step * f64::from(index), step_size: 2.0 * step })
                .collect()
        })
        .y_axis_formatter(|mark, _| format!("{:.*} ", (-step.log10().floor()).max(0.0) as usize, mark.value))
        .label_formatter(|name, point: &PlotPoint| format!("{name} {}", figure(point.y)))
        .show_grid(false)
        .show_x(false)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false);
    plot.show(ui, |plot| {
        plot.set_plot_bounds(PlotBounds::from_min_max(
            [left, -0.2 * step],
            [right, step * (f64::from(steps) + 0.3)],
        ));
        for level in (0..=steps).map(|index| step * f64::from(index)) {
            plot.hline(HLine::new("", level).color(palette.border).allow_hover(false));
        }
        for (index, series) in chart.series.iter().enumerate() {
            draw(plot, chart, index, series.colour(palette).into(), palette.text.into());
        }
    });
}

fn draw(plot: &mut PlotUi<'_>, chart: &Chart, index: usize, colour: Color32, ink: Color32) {
    let series = &chart.series[index];
    let mut corners = Vec::new();
    for point in &series.points {
        let (x, width) = chart.place(index, point);
        if chart.x.is_numeric {
            corners.push([x, point.y]);
            let marker = Points::new(&series.name, vec![[x, point.y]]).shape(shape(series)).radius(4.5);
            plot.points(marker.color(colour).filled(!point.oversubscribed));
        } else {
            let fill = if point.oversubscribed { Color32::TRANSPARENT } else { colour };
            let bar = Bar::new(x, point.y).width(width * 0.88).fill(fill).stroke((1.0, colour));
            plot.bar_chart(BarChart::new(&series.name, vec![bar]));
        }
        let interval = Line::new(&series.name, vec![[x, point.low], [x, point.high]]);
        plot.line(interval.color(if chart.x.is_numeric { colour } else { ink }).width(1.0));
    }
    corners.sort_by(|one, other| one[0].total_cmp(&other[0]));
    plot.line(Line::new(&series.name, corners).color(colour).width(1.8));
}

fn shape(series: &Series) -> MarkerShape {
    match series.marker() {
        Marker::Circle => MarkerShape::Circle,
        Marker::Square => MarkerShape::Square,
        Marker::Up => MarkerShape::Up,
        Marker::Diamond => MarkerShape::Diamond,
        Marker::Down => MarkerShape::Down,
    }
}

pub fn table(ui: &mut Ui, table: &Table) {
    if let Some(note) = table.footnote() {
        widgets::note(ui, note);
    }
    let (palette, height) = (style::palette(ui), 16.0);
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing) = (height, egui::vec2(14.0, 3.0));
    egui::ScrollArea::both().auto_shrink(false).show_rows(ui, height, table.rows.len() + 1, |ui, lines| {
        egui::Grid::new("medians").striped(true).min_col_width(20.0).start_row(lines.start).show(ui, |ui| {
            for line in lines {
                let (cells, ink) = match line.checked_sub(1) {
                    None => (&table.header, palette.muted),
                    Some(row) => (&table.rows[row], palette.text),
                };
                cells.iter().for_each(|cell| _ = ui.label(RichText::new(cell).small().color(ink)));
                ui.end_row();
            }
        });
    });
}
