//! What a sweep found, as plots: one option along the bottom, another in the legend, and a plot for each of the rest.

use super::report::FAILED_AUDIT;
use super::{CONTENDER, Cell, Findings};
use crate::app::lab::estimate::Difference;
use crate::app::lab::machine::Machine;
use crate::app::lab::metric::Metric;
use crate::app::lab::setup::{DEFAULTS, SYNC, plain};
use crate::engine::config::Choice;
use crate::engine::probe::AbortCause;
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style, TIME_PARTS};
use std::collections::BTreeSet;

const PARTLY: &str = "Partly simulated";

impl Findings<'_> {
    /// One for each combination of the axes that a plot has no room for, and each kind of machine.
    pub fn charts(&self, metric: Metric) -> Vec<Chart> {
        let size = |axis: Option<usize>| axis.map_or(1, |axis| self.sweep.axes[axis].values.len());
        let (mut charts, intervals) = (Vec::new(), self.intervals());
        // The winners of all the combinations share one picture.
        let at_once =
            if metric == Metric::Winner { self.cells.len() } else { size(self.x) * size(self.series) };
        for cells in self.cells.chunks(at_once) {
            let machines: BTreeSet<_> = cells.iter().flat_map(|cell| self.machines_of(cell)).collect();
            for kind in machines.iter().map(|machine| machine.kind()).collect::<BTreeSet<_>>() {
                let machines: Vec<_> =
                    machines.iter().copied().filter(|machine| machine.kind() == kind).collect();
                let chart = self.chart(metric, cells, &machines, &intervals);
                match metric {
                    Metric::Winner => charts.push(self.winners(chart, cells, &machines)),
                    _ if metric.is_one_figure() => charts.push(chart),
                    _ => charts.extend(self.stacks(chart, metric, cells, &machines)),
                }
            }
        }
        if charts.len() > 1 {
            (1..).zip(&mut charts).for_each(|(number, chart)| chart.name += &format!("-{number}"));
        }
        charts
    }

    fn chart(&self, metric: Metric, cells: &[Cell], machines: &[&Machine], intervals: &str) -> Chart {
        let axes = &self.sweep.axes;
        // A failed audit is marked on the strategy's name if that is along the bottom, and else in the legend.
        let marked = self.x.filter(|&x| [SYNC, CONTENDER].contains(&axes[x].name.as_str())).or(self.series);
        let label = |axis: usize, pick: usize| {
            let fails = |cell: &Cell| cell.picks[axis] == pick && self.is_unsound(cell);
            let name = plain(&axes[axis].values[pick]);
            if Some(axis) == marked && cells.iter().any(fails) {
                format!("{name} ({FAILED_AUDIT})")
            } else {
                name
            }
        };
        let labels = |axis: Option<usize>| {
            axis.map_or(vec![String::new()], |axis| {
                (0..axes[axis].values.len()).map(|pick| label(axis, pick)).collect()
            })
        };
        let pick = |cell: &Cell, axis: Option<usize>| axis.map_or(0, |axis| cell.picks[axis]);
        // A strategy's name speaks for itself, but a bare number or `on` does not.
        let named = |label: String| match self.series.map(|axis| &axes[axis]) {
            Some(axis)
                if ["physics", "simulate"].contains(&axis.name.as_str()) || !axis.values[0].is_string() =>
            {
                format!("{} {label}", axis.label())
            }
            _ => label,
        };
        let is_simulated = |cell: &Cell| cell.setup().is_simulated();
        let is_all_simulated = cells.iter().all(is_simulated);
        let empty = |(look, label)| {
            let mut own = cells.iter().filter(|cell| pick(cell, self.series) == look);
            let style =
                if !is_all_simulated && own.all(is_simulated) { Style::Model } else { Style::Measured };
            Series { name: named(label), look, style, points: Vec::new() }
        };
        let mut series: Vec<Series> = labels(self.series).into_iter().enumerate().map(empty).collect();
        for (cell, machine) in
            cells.iter().flat_map(|cell| machines.iter().map(move |machine| (cell, machine)))
        {
            let crowded = self.results.is_oversubscribed(cell.setup(), machine);
            let found = self.read(cell, machine, metric).estimate();
            series[pick(cell, self.series)]
                .points
                .extend(found.map(|found| Point::of(pick(cell, self.x), found, crowded)));
        }
        let fixed = (0..axes.len()).filter(|&axis| {
            let is_a_row = metric == Metric::Winner && axes[axis].values.len() > 1;
            !is_a_row && ![self.x, self.series, self.sweep.pooled()].contains(&Some(axis))
        });
        let mut fixed: Vec<usize> = fixed.collect();
        fixed.sort_by_key(|&axis| (axes[axis].name != "map", axes[axis].values.len() == 1));
        let mut fixed: Vec<_> = fixed
            .iter()
            .map(|&axis| {
                // A long path would push the rest out of the picture.
                let value = plain(self.value(&cells[0], axis));
                let file = std::path::Path::new(&value).file_name().filter(|_| axes[axis].values.len() == 1);
                format!(
                    "{} {}",
                    axes[axis].label(),
                    file.map_or(value.as_str().into(), |name| name.to_string_lossy())
                )
            })
            .collect();
        if !axes.iter().any(|axis| axis.name == "map") {
            fixed.insert(0, format!("map {}", plain(&DEFAULTS["map"])));
        }
        if marked.is_none() && cells.iter().any(|cell| self.is_unsound(cell)) {
            fixed.insert(0, FAILED_AUDIT.into());
        }
        if cells.iter().any(is_simulated) {
            fixed.insert(0, if is_all_simulated { "Simulated" } else { PARTLY }.into());
        }
        let hosts = match machines.len() {
            1 => String::new(),
            count => format!(" The points come from {count} such machines, and each from only one."),
        };
        Chart {
            name: metric.name().into(),
            title: self.sweep.title.clone(),
            subtitle: fixed.join(", "),
            x_label: self.x.map(|axis| capitalised(&axes[axis].label())).unwrap_or_default(),
            y_label: metric.summary().into(),
            x: Scale::of(labels(self.x)),
            series,
            rule: (metric == Metric::Speedup).then_some(1.0),
            note: format!("{intervals} {}.{hosts}", origin(machines[0], is_all_simulated)),
            rows: Vec::new(),
        }
    }

    /// Stacked bars, in a chart for each of `whole`'s series. Parts are means, so that they add up.
    fn stacks(&self, whole: Chart, metric: Metric, cells: &[Cell], machines: &[&Machine]) -> Vec<Chart> {
        let parts = match metric {
            Metric::Breakdown => Vec::from_iter(
                TIME_PARTS.map(|(field, name, look)| (format!("breakdown_{field}"), name, look)),
            ),
            _ => AbortCause::ALL
                .iter()
                .enumerate()
                .map(|(look, it)| (format!("aborts_by_cause_{}", it.name()), it.name(), look))
                .collect(),
        };
        let pick = |cell: &Cell, axis: Option<usize>| axis.map_or(0, |axis| cell.picks[axis]);
        let chart = |(index, of): (usize, &Series)| {
            let bars = cells.iter().filter(|cell| pick(cell, self.series) == index).map(|cell| {
                let runs = cell.setups.iter().flat_map(|setup| self.results.runs_of(setup));
                let runs = Vec::from_iter(
                    runs.filter(|run| run.error.is_none() && machines.contains(&&run.machine)),
                );
                let sum = |name: &str| runs.iter().filter_map(|run| run.figure(name)).sum::<f64>();
                let whole = if metric == Metric::Breakdown { runs.len() as f64 } else { sum("actions") };
                (pick(cell, self.x), Vec::from_iter(parts.iter().map(|part| 100.0 * sum(&part.0) / whole)))
            });
            let series = Series::stacked(parts.iter().map(|&(_, name, look)| (name, look)), bars);
            let mut own = cells.iter().filter(|cell| pick(cell, self.series) == index);
            let is_simulated = own.clone().all(|cell| cell.setup().is_simulated());
            let source = match own.any(|cell| cell.setup().is_simulated()) {
                _ if is_simulated => "Simulated",
                true => PARTLY,
                false => "Measured",
            };
            let setting = whole.subtitle.replacen(PARTLY, source, 1);
            let subtitle = [of.name.as_str(), &setting].into_iter().filter(|it| !it.is_empty());
            let (subtitle, x) = (Vec::from_iter(subtitle).join(": "), whole.x.evenly());
            Chart {
                series,
                subtitle,
                x,
                note: format!("Means of the runs. {}.", origin(machines[0], is_simulated)),
                ..whole.clone()
            }
        };
        whole.series.iter().enumerate().map(chart).collect()
    }

    /// A heat map: a column for each value along the bottom, and a row for each combination of the other options.
    fn winners(&self, mut chart: Chart, cells: &[Cell], machines: &[&Machine]) -> Chart {
        let others =
            Vec::from_iter(self.sweep.varied().filter(|&axis| ![self.x, self.series].contains(&Some(axis))));
        let (contenders, columns) = (chart.series.len(), chart.x.ticks.len());
        chart.series.iter_mut().for_each(|series| (series.style, series.points) = (Style::Tiles, Vec::new()));
        for (row, cells) in cells.chunks(contenders * columns).enumerate() {
            let name = |&axis: &usize| {
                format!("{} {}", self.sweep.axes[axis].label(), plain(self.value(&cells[0], axis)))
            };
            chart.rows.push(Vec::from_iter(others.iter().map(name)).join(", "));
            for (column, cells) in cells.chunks(contenders).enumerate() {
                // The fastest wrong result is no winner, and a model does not race a measurement.
                let is_rival = |cell: &Cell| {
                    !self.is_unsound(cell) && cell.setup().is_simulated() == cells[0].setup().is_simulated()
                };
                let sound = cells.iter().enumerate().filter(|(_, cell)| is_rival(cell));
                let ranked = |machine: &&Machine| {
                    let times =
                        sound.clone().map(|(look, cell)| (look, self.read(cell, machine, self.yardstick())));
                    let mut ranked = times
                        .map(|(look, times)| Some((times.median()?, look, times)))
                        .collect::<Option<Vec<_>>>()?;
                    ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
                    Some((ranked.first()?.1, ranked.get(1)?.2.over(&ranked[0].2).estimate()?))
                };
                if let Some((winner, lead)) = machines.iter().find_map(ranked) {
                    let is_unsure = lead.against_one() != Difference::Higher;
                    chart.series[winner].points.push(Point::tile(column, row, lead.median, is_unsure));
                }
            }
        }
        chart.series.retain(|series| !series.points.is_empty());
        (0..).zip(&mut chart.series).for_each(|(look, series)| series.look = look);
        Chart { x: chart.x.evenly(), ..chart }
    }
}

/// The computer has no part in a simulated figure.
fn origin(machine: &Machine, is_simulated: bool) -> String {
    if is_simulated { format!("SynQuake {}", machine.version) } else { machine.kind() }
}

fn capitalised(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}
