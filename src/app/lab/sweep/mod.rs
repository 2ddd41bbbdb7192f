//! A sweep: every combination of some options' values, each run several times.

mod file;
mod plots;
mod report;
mod shard;

pub use file::{OptionReader, option_names, read_literally};
pub use report::Findings;
pub use shard::{Merged, Shard, merge};

use super::Run;
use super::journal::{self, Journal};
use super::metric::Metric;
use super::results::Results;
use super::runner::{Runner, Watch};
use super::setup::{FRAMES, SYNC, Setup, THREADS};
use crate::engine::config::Choice;
use crate::engine::config::Options;
use crate::engine::server;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

const DEFAULT_FRAMES: u64 = 1000;
/// The axis whose values are the contenders' names.
const CONTENDER: &str = "contender";
const SEED: &str = "seed";
const SIMULATE: &str = "simulate";
/// The options whose values may be files.
const INPUTS: [&str; 4] = ["map", "quests", "sync", "balancer"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sweep {
    pub title: String,
    pub repeats: u32,
    pub warmup: u64,
    pub settle: u64,
    /// The options along the plots' bottom and in their legend, if the user chose them.
    pub x: Option<String>,
    pub series: Option<String>,
    /// Without any, those that have something to show.
    pub plots: Vec<Metric>,
    pub axes: Vec<Axis>,
    /// By name, each with its own options, which have one value and win over the sweep's.
    pub contenders: BTreeMap<String, Vec<Axis>>,
    /// The checksum of each file that the options name, as [`Sweep::check`] found it.
    pub inputs: BTreeMap<String, u32>,
    /// The build whose runs count, once it has been checked. The journal of a build without a checksum has none.
    #[serde(default)]
    pub build: Option<String>,
}

/// One option and the values that it takes, as a report's `config` spells them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub name: String,
    pub values: Vec<Value>,
}

/// One combination.
#[derive(Clone, Debug)]
struct Cell {
    /// For each axis, the index of its value.
    picks: Vec<usize>,
    /// One for each seed that is pooled.
    setups: Vec<Setup>,
}

impl Cell {
    /// For what all its seeds have in common.
    fn setup(&self) -> &Setup {
        &self.setups[0]
    }
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            title: "SynQuake sweep".into(),
            repeats: 6,
            warmup: 100,
            settle: 0,
            x: None,
            series: None,
            plots: Vec::new(),
            axes: Vec::new(),
            contenders: BTreeMap::new(),
            inputs: BTreeMap::new(),
            build: None,
        }
    }
}

impl Sweep {
    /// A simulated combination runs only once.
    pub fn run_count(&self) -> u64 {
        let others = self.axes.iter().filter(|axis| ![SIMULATE, CONTENDER].contains(&axis.name.as_str()));
        let each =
            self.simulated().map(|is_simulated| if is_simulated { 1 } else { u64::from(self.repeats) });
        others.fold(each.sum(), |count: u64, axis| count.saturating_mul(axis.values.len() as u64))
    }

    /// For each pair of a contender and a machine, whether it is simulated.
    pub fn simulated(&self) -> impl Iterator<Item = bool> {
        fn values<'a>(axes: &'a [Axis], name: &str) -> Option<&'a [Value]> {
            axes.iter().find(|axis| axis.name == name).map(|axis| &axis.values[..])
        }
        let all = |name| values(&self.axes, name).unwrap_or(&[Value::Null]);
        all(CONTENDER).iter().flat_map(move |contender| {
            let own = values(self.own_options(contender), SIMULATE).and_then(<[_]>::first);
            all(SIMULATE)
                .iter()
                .map(move |machine| own.unwrap_or(machine).as_str().is_some_and(|name| name != "off"))
        })
    }

    /// Refuses all that can be refused without reading a map.
    pub fn check_shape(&self) -> Result<()> {
        if self.axes.is_empty() {
            return Err(Error::refused("the sweep names no option. Add one, such as `threads = [1, 2]`"));
        }
        let (count, most) = (if self.repeats == 0 { 0 } else { self.run_count() }, limits::SWEEP_RUNS);
        if !(1..=most).contains(&count) {
            return Err(Error::refused(format!(
                "a sweep has from 1 to {most} runs, and this one would have {count}"
            )));
        }
        for (key, name) in [("x", &self.x), ("series", &self.series)] {
            if let Some(name) =
                name.as_deref().filter(|&name| self.varied().all(|axis| self.axes[axis].name != name))
            {
                return Err(Error::refused(format!(
                    "{key} must name an option with several values, not `{name}`"
                )));
            }
        }
        let names = self.axes.iter().filter(|axis| axis.name == CONTENDER).flat_map(|axis| &axis.values);
        if let Some(name) = names.filter_map(Value::as_str).find(|&name| !self.contenders.contains_key(name))
        {
            return Err(Error::unknown_name(CONTENDER, name, self.contenders.keys().map(String::as_str)));
        }
        if self.x.is_some() && self.x == self.series {
            return Err(Error::refused("x and series name the same option"));
        }
        Ok(())
    }

    /// Refuses, before anything runs, a combination that names nothing or a file that cannot be used.
    /// Gives what there is to say of how the maps were read.
    pub fn check(&mut self) -> Result<Vec<String>> {
        self.check_shape()?;
        let (mut loaded, mut notes) = (HashSet::new(), Vec::new());
        for cell in self.cells() {
            let options = cell.setup().options()?;
            server::check_options(&options)?;
            let unmeasured = self.plots.iter().filter(|metric| metric.needs_explaining(&options));
            notes.extend(
                unmeasured.map(|metric| {
                    format!("the plot `{}` stays empty without `explain = true`", metric.name())
                }),
            );
            let Options { map, quests, layer, wall_tiles, threshold, invert, cell_size, .. } =
                options.clone();
            if loaded.insert((map, quests, layer, wall_tiles, threshold, invert, cell_size)) {
                let said = formats::load_map(&options)?.notes.into_iter();
                notes.extend(said.map(|note| format!("{}: {note}", options.map)));
            }
        }
        (self.inputs, self.build) = (self.checksums(), Some(formats::BUILD.clone()));
        notes.sort();
        notes.dedup();
        Ok(notes)
    }

    /// Of each map, quest file and script, by the name that the sweep gives it.
    fn checksums(&self) -> BTreeMap<String, u32> {
        let inputs = self
            .axes
            .iter()
            .chain(self.contenders.values().flatten())
            .filter(|axis| INPUTS.contains(&axis.name.as_str()));
        let names = inputs.flat_map(|axis| &axis.values).filter_map(Value::as_str);
        names.filter_map(|name| Some((name.to_owned(), checksum(Path::new(name))?))).collect()
    }

    /// Whether a run that the folder holds is one of this sweep's, if its setup is.
    fn counts(&self, run: &Run) -> bool {
        run.repeat <= self.repeats && self.build.as_ref().is_none_or(|build| *build == run.machine.version)
    }

    fn own_options<'a>(&'a self, contender: &Value) -> &'a [Axis] {
        contender.as_str().and_then(|name| self.contenders.get(name)).map_or(&[], Vec::as_slice)
    }

    /// The seeds' axis, if they all go into one interval: unless the user plots by seed, or nothing else varies.
    fn pooled(&self) -> Option<usize> {
        let is_plotted = [&self.x, &self.series].into_iter().any(|name| name.as_deref() == Some(SEED));
        let has_others = self.axes.iter().any(|axis| axis.name != SEED && axis.values.len() > 1);
        self.axes
            .iter()
            .position(|axis| axis.name == SEED && axis.values.len() > 1)
            .filter(|_| has_others && !is_plotted)
    }

    fn varied(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        let pooled = self.pooled();
        (0..self.axes.len()).filter(move |&axis| self.axes[axis].values.len() > 1 && Some(axis) != pooled)
    }

    /// The axes along the plots' bottom and in their legend. Each of the others that vary makes more plots.
    fn roles(&self) -> (Option<usize>, Option<usize>) {
        let named =
            |name: Option<&str>| self.varied().find(|&axis| Some(self.axes[axis].name.as_str()) == name);
        let (x, series) = (named(self.x.as_deref()), named(self.series.as_deref()));
        let free = self.varied().filter(|&axis| Some(axis) != series);
        let x = x.or_else(|| {
            free.min_by_key(|&axis| {
                let Axis { name, values } = &self.axes[axis];
                (
                    name != THREADS,
                    name == SEED || !values.iter().all(Value::is_number),
                    name == CONTENDER,
                    name == SYNC,
                )
            })
        });
        let free = self.varied().filter(|&axis| Some(axis) != x);
        (
            x,
            series.or_else(|| {
                free.min_by_key(|&axis| [CONTENDER, SYNC].map(|name| self.axes[axis].name != name))
            }),
        )
    }

    /// In an order that keeps together what one plot compares, so that it runs close in time and in one shard.
    fn cells(&self) -> Vec<Cell> {
        let (x, series) = self.roles();
        let mut order: Vec<usize> = (0..self.axes.len()).collect();
        order.sort_by_key(|&axis| (Some(axis) == series, Some(axis) == x));
        let setup =
            Setup { settle: self.settle, warmup: self.warmup, frames: DEFAULT_FRAMES, ..Setup::default() };
        let mut cells = vec![Cell { picks: vec![0; self.axes.len()], setups: vec![setup] }];
        for axis in order.into_iter().filter(|&axis| Some(axis) != self.pooled()) {
            let branch = |cell: &Cell, pick: usize| {
                let mut cell = Cell {
                    picks: cell.picks.clone(),
                    setups: vec![self.with(cell.setup(), &self.axes[axis], pick)],
                };
                cell.picks[axis] = pick;
                cell
            };
            let picks = 0..self.axes[axis].values.len();
            cells = cells.iter().flat_map(|cell| picks.clone().map(move |pick| branch(cell, pick))).collect();
        }
        for cell in &mut cells {
            let own = cell.setup().contender.clone().map_or(&[][..], |name| self.own_options(&name.into()));
            let setup = own.iter().fold(cell.setup().clone(), |setup, axis| self.with(&setup, axis, 0));
            cell.setups = match self.pooled().map(|axis| &self.axes[axis]) {
                Some(seeds) => (0..seeds.values.len()).map(|pick| self.with(&setup, seeds, pick)).collect(),
                None => vec![setup],
            };
        }
        cells
    }

    fn with(&self, setup: &Setup, Axis { name, values }: &Axis, pick: usize) -> Setup {
        let (value, text) = (values[pick].clone(), values[pick].as_str());
        if name == CONTENDER {
            return Setup { contender: text.map(String::from), ..setup.clone() };
        }
        let input = text.filter(|_| INPUTS.contains(&name.as_str())).and_then(|name| self.inputs.get(name));
        Setup { inputs: setup.inputs ^ input.unwrap_or(&0), ..setup.with(name, value) }
    }

    pub fn setups(&self, shard: Option<Shard>) -> Vec<Setup> {
        let cells = self.cells();
        let part = shard.map_or(0..cells.len(), |shard| shard.part_of(cells.len()));
        cells[part].iter().flat_map(|cell| cell.setups.clone()).collect()
    }

    /// Runs what the folder lacks, and then writes the outputs, however it ended.
    pub fn run(&self, folder: &Path, part: Part, watch: &mut Watch<'_>) -> Result<Findings<'_>> {
        let (mut journal, mut results) = Journal::open(folder, Some(self), part.shard)?;
        formats::check_writable(&folder.join(super::REPORT_FILE))?;
        results.retain(|run| self.counts(run) && !(part.retry && run.error.is_some()));
        let setups = self.setups(part.shard);
        Runner::default().complete((&setups, self.repeats), &mut results, watch, |run| {
            let now = self.checksums();
            match self.inputs.iter().find(|&(name, checksum)| now.get(name) != Some(checksum)) {
                Some((name, _)) => Err(Error::file(
                    Path::new(name),
                    None,
                    "it changed while the sweep ran. Run the sweep again",
                )),
                None => journal.add(run),
            }
        })?;
        // Other shards may have ended meanwhile, so all is read again.
        drop(results);
        let findings = self.findings(journal::results_in(folder)?);
        findings.write(folder)?;
        Ok(findings)
    }

    pub fn findings(&self, mut results: Results) -> Findings<'_> {
        results.retain(|run| self.counts(run));
        Findings::new(self, results)
    }
}

/// Which of a sweep's runs a command is to do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub shard: Option<Shard>,
    /// Runs that failed are done again.
    pub retry: bool,
}

/// Covers the picture that a ROS map names, too.
fn checksum(path: &Path) -> Option<u32> {
    let mut sum = crc32fast::Hasher::new();
    for file in [path.is_file().then(|| path.to_owned())?].into_iter().chain(formats::picture_of(path)) {
        sum.update(&formats::read_bytes(&file, limits::MAP_FILE_BYTES).ok()?);
    }
    Some(sum.finalize())
}

impl Axis {
    /// Its name as a flag spells it.
    pub fn label(&self) -> String {
        self.name.replace('_', "-")
    }

    fn is_frames(&self) -> bool {
        self.name == FRAMES
    }
}
