//! A sweep as it is being typed.

use crate::app::lab::sweep::{Axis, OptionReader, Sweep};
use crate::app::lab::{Setup, plain};
use crate::engine::balance::balancers;
use crate::engine::config::{
    Choice, Contention, Granularity, Hits, Movement, Options, Preset, Protocol, Range, Scheduler, cores,
};
use crate::engine::sync::strategies;
use crate::engine::world::Scenario;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::{BUILT_IN_MAPS, option_values};

pub struct Draft {
    /// All but its axes, which are the rows.
    pub sweep: Sweep,
    pub rows: Vec<Row>,
    /// The options that do not vary follow the world on screen, until the user sets one or opens a file.
    follows_world: bool,
    /// Those options as they were last taken from it.
    taken: Vec<Row>,
    world: Option<Options>,
}

#[derive(Clone, PartialEq)]
pub struct Row {
    /// As its flag spells it.
    pub name: String,
    /// Values with commas between. One that holds a comma is in double quotes.
    pub text: String,
}

impl Default for Draft {
    fn default() -> Self {
        let threads = (0..=cores().clamp(2, limits::THREADS).ilog2()).map(|power| (1 << power).to_string());
        let rows = [
            Row::new("sync", ["locks", "stm", "precise"]),
            Row::new("threads", threads),
            Row::new("frames", ["100"]),
        ];
        Self {
            sweep: Sweep::default(),
            rows: rows.into(),
            follows_world: true,
            taken: Vec::new(),
            world: None,
        }
    }
}

impl Draft {
    pub fn of(sweep: Sweep) -> Self {
        let rows =
            sweep.axes.iter().map(|axis| Row::new(&axis.label(), axis.values.iter().map(plain))).collect();
        Self { sweep, rows, follows_world: false, taken: Vec::new(), world: None }
    }

    pub fn sweep(&self, reader: OptionReader) -> Result<Sweep> {
        let axes = self.rows.iter().map(|row| row.axis(reader)).collect::<Result<Vec<_>>>()?;
        // What an opened file chose for its plots holds for as long as that option varies.
        let varied = |name: &Option<String>| {
            name.clone().filter(|name| axes.iter().any(|axis| axis.name == *name && axis.values.len() > 1))
        };
        let sweep = Sweep {
            x: varied(&self.sweep.x),
            series: varied(&self.sweep.series),
            axes,
            ..self.sweep.clone()
        };
        sweep.check_shape().map(|()| sweep)
    }

    pub fn has(&self, name: &str) -> bool {
        self.rows.iter().any(|row| row.name == name)
    }

    /// Adds an option, at the value that it has in `options`.
    pub fn add(&mut self, name: &str, options: &Options) {
        let value = option_values(options).remove(&name.replace('-', "_")).filter(|value| !value.is_null());
        self.rows.push(Row::new(name, value.iter().map(plain)));
    }

    /// Sets every option that does not vary to what it is in `options`.
    pub fn adopt(&mut self, options: &Options) {
        self.rows.retain(|row| row.name == "frames" || row.values().len() > 1);
        for name in Setup::of(options, 0).given.keys().map(|name| name.replace('_', "-")) {
            if !self.has(&name) {
                self.add(&name, options);
            }
        }
        (self.follows_world, self.taken, self.world) = (true, self.fixed_rows(), Some(options.clone()));
    }

    /// Adopts `options`, and adds their values to the options that vary.
    pub fn use_world(&mut self, options: &Options) {
        self.adopt(options);
        let values = option_values(options);
        for row in self.rows.iter_mut().filter(|row| row.values().len() > 1) {
            let own = values.get(&row.name.replace('-', "_")).filter(|value| !value.is_null()).map(plain);
            own.filter(|own| !row.values().contains(own)).inspect(|own| row.toggle(own));
        }
    }

    /// Adopts `options`, unless the user has taken over.
    pub fn follow(&mut self, options: &Options) {
        self.follows_world &= self.fixed_rows() == self.taken;
        if self.follows_world && self.world.as_ref() != Some(options) {
            self.adopt(options);
        }
    }

    /// Whether its options came from the world on screen, and not from a file.
    pub fn is_of_world(&self) -> bool {
        self.world.is_some()
    }

    fn fixed_rows(&self) -> Vec<Row> {
        self.rows.iter().filter(|row| row.name != "frames" && row.values().len() == 1).cloned().collect()
    }
}

impl Row {
    fn new(name: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let quoted = |value: String| if value.contains(',') { format!("\"{value}\"") } else { value };
        let values: Vec<String> = values.into_iter().map(|value| quoted(value.into())).collect();
        Self { name: name.into(), text: values.join(", ") }
    }

    pub fn values(&self) -> Vec<String> {
        let mut is_quoted = false;
        // Only a file's or a layer's name can hold a space.
        let splits_at_space = !matches!(self.name.as_str(), "map" | "quests" | "layer");
        let parts = self.text.split(|letter: char| {
            is_quoted ^= letter == '"';
            !is_quoted && (letter == ',' || splits_at_space && letter.is_whitespace())
        });
        parts.map(|part| part.trim().trim_matches('"').to_owned()).filter(|part| !part.is_empty()).collect()
    }

    fn axis(&self, reader: OptionReader) -> Result<Axis> {
        let values = self.values();
        if values
            .iter()
            .any(|value| value.len() == 3 && value.starts_with('0') && value.parse::<u32>().is_ok())
        {
            return Err(Error::refused(format!(
                "{}: commas part values, so write 2000 and not 2,000",
                self.name
            )));
        }
        Axis::read(&self.name, &values, reader)
    }

    pub fn toggle(&mut self, value: &str) {
        let mut values = self.values();
        if values.extract_if(.., |other| other == value).count() == 0 {
            values.push(value.into());
        }
        *self = Self::new(&self.name, values);
    }

    /// The names that this option takes, each with its explanation.
    pub fn choices(&self) -> Vec<(&'static str, &'static str)> {
        fn of<C: Choice>() -> Vec<(&'static str, &'static str)> {
            C::ALL.iter().map(|choice| (choice.name(), choice.summary())).collect()
        }
        match self.name.as_str() {
            "sync" => strategies().iter().map(|info| (info.name, info.summary)).collect(),
            "balancer" => balancers().iter().map(|info| (info.name, info.summary)).collect(),
            "map" => BUILT_IN_MAPS.iter().map(|map| (map.name, map.summary)).collect(),
            "quests" => of::<Scenario>(),
            "range" => of::<Range>(),
            "workload" => of::<Preset>(),
            "movement" => of::<Movement>(),
            "hits" => of::<Hits>(),
            "stm" => of::<Protocol>(),
            "granularity" => of::<Granularity>(),
            "contention" => of::<Contention>(),
            "scheduler" => of::<Scheduler>(),
            _ => Vec::new(),
        }
    }
}
