//! What a sweep found, as plots: one option along the bottom, another in the legend, and a plot for each of the rest.

use super::report::FAILED_AUDIT;
use super::{Cell, Findings};
use crate::app::lab::machine::Machine;
use crate::app::lab::results::Metric;
use crate::app::lab::setup::{DEFAULTS, SYNC, plain};
use crate::engine::config::Choice;
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style};
use std::collections::BTreeSet;

impl Findings<'_> {
    /// One for each combination of the axes that a plot has no room for, and each kind of machine.
    pub fn charts(&self, metric: Metric) -> Vec<Chart> {
        let size = |axis: Option<usize>| axis.map_or(1, |axis| self.sweep.axes[axis].values.len());
        let (mut charts, intervals) = (Vec::new(), self.intervals());
        for cells in self.cells.chunks(size(self.x) * size(self.series)) {
            let machines: BTreeSet<_> =
                cells.iter().flat_map(|cell| self.results.machines_of(&cell.setup)).collect();
            for kind in machines.iter().map(|machine| machine.kind()).collect::<BTreeSet<_>>() {
                let machines: Vec<_> =
                    machines.iter().copied().filter(|machine| machine.kind() == kind).collect();
                charts.push(self.chart(metric, cells, &machines, &intervals));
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
        let marked = self.x.filter(|&x| axes[x].name == SYNC).or(self.series);
        let label = |axis: usize, pick: usize| {
            let fails = |cell: &Cell| cell.picks[axis] == pick && self.fails_audit(cell);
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
        let empty =
            |(look, label)| Series { name: named(label), look, style: Style::Measured, points: Vec::new() };
        let mut series: Vec<Series> = labels(self.series).into_iter().enumerate().map(empty).collect();
        for (cell, machine) in
            cells.iter().flat_map(|cell| machines.iter().map(move |machine| (cell, machine)))
        {
            let crowded = self.results.is_oversubscribed(&cell.setup, machine);
            let found = self.results.read(&cell.setup, machine, metric).estimate();
            series[pick(cell, self.series)]
                .points
                .extend(found.map(|found| Point::of(pick(cell, self.x), found, crowded)));
        }
        let fixed = (0..axes.len()).filter(|&axis| ![self.x, self.series].contains(&Some(axis)));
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
        if marked.is_none() && cells.iter().any(|cell| self.fails_audit(cell)) {
            fixed.insert(0, FAILED_AUDIT.into());
        }
        match cells.iter().filter(|cell| cell.setup.is_simulated()).count() {
            0 => {}
            count => {
                fixed.insert(0, if count == cells.len() { "Simulated" } else { "Partly simulated" }.into())
            }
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
            note: format!("{intervals} {}.{hosts}", machines[0].kind()),
        }
    }
}

fn capitalised(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}
