//! `synquake forecast`: the model of one world, beside measured runs on the cores that there are.

use super::{LEFT_OUT, Prediction, Question, TOLERANCE, predict};
use crate::app::lab::calibration::{self, Effort};
use crate::app::lab::document::{Document, Table};
use crate::app::lab::estimate::{Estimate, intervals_in_words};
use crate::app::lab::machine::Machine;
use crate::app::lab::metric::Metric;
use crate::app::lab::results::Results;
use crate::app::lab::runner::{Runner, Watch};
use crate::app::lab::setup::{Setup, THREADS};
use crate::app::lab::{journal, outputs, paper};
use crate::engine::config::{Choice, MachineModel, Simulate};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::primitives::Backoff;
use crate::services::formats;
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style, figure};
use serde_json::{Value, json};
use std::path::Path;

const SAMPLES: u64 = 8;
const CHECK_REPEATS: u32 = 7;

/// One curve to forecast.
pub struct Subject {
    pub name: String,
    pub setup: Setup,
}

pub struct Study {
    subjects: Vec<(Subject, Vec<Prediction>)>,
    threads: Vec<usize>,
    model: MachineModel,
    machine: Machine,
    measured: Results,
}

impl Study {
    /// The model is the subjects' own simulated machine, or else one of this computer. Only that one can be checked:
    /// with `check`, each subject also really runs at each thread count for which there are cores.
    pub fn make(
        subjects: Vec<Subject>,
        transfer_ns: Option<f64>,
        check: bool,
        watch: &mut Watch<'_>,
    ) -> Result<Self> {
        let (machine, mut runner, mut measured) = (Machine::this(), Runner::default(), Results::default());
        let asked = subjects
            .iter()
            .map(|subject| Ok(subject.setup.options()?.threads))
            .collect::<Result<Vec<_>>>()?;
        let mut threads: Vec<usize> =
            (0..=limits::THREADS.ilog2()).map(|power| 1 << power).chain(asked).collect();
        threads.sort_unstable();
        threads.dedup();
        let given = subjects[0].setup.options()?.simulate.machine().cloned();
        let check = check && given.is_none();
        let model = match (given, transfer_ns) {
            (Some(model), Some(ns)) => {
                MachineModel { transfer: calibration::with_transfer_ns(Some(model.transfer), ns), ..model }
            }
            (Some(model), None) => model,
            (None, _) => calibration::calibrate(Effort::QUICK, transfer_ns, watch.interrupted)?.machine,
        };
        let real = threads.iter().filter(|&&count| check && machine.cores > 1 && count <= machine.cores);
        let setups: Vec<_> = subjects
            .iter()
            .flat_map(|subject| real.clone().map(|&count| subject.setup.with(THREADS, count)))
            .collect();
        let mut predicted = Vec::new();
        for subject in subjects {
            let question = Question { setup: &subject.setup, threads: &threads, samples: SAMPLES };
            let predictions =
                predict(&mut runner, question, &Simulate::on(model.clone()), watch.interrupted)?;
            predicted.extend((!predictions.is_empty()).then_some((subject, predictions)));
        }
        match predicted.is_empty() {
            true if (watch.interrupted)() => {
                return Err(Error::failed("stopped before there was a forecast"));
            }
            true => return Err(Error::refused("a world without players has nothing to forecast")),
            false => runner.complete((&setups, CHECK_REPEATS), &mut measured, watch, |_| Ok(()))?,
        }
        Ok(Self { subjects: predicted, threads, model, machine, measured })
    }

    fn measured(&self, subject: &Subject, threads: usize) -> Option<Estimate> {
        self.measured.read(&subject.setup.with(THREADS, threads), &self.machine, Metric::Speedup).estimate()
    }

    fn rows(&self) -> impl Iterator<Item = (&Subject, &Prediction, Option<Estimate>)> {
        self.subjects.iter().flat_map(move |(subject, predictions)| {
            predictions.iter().map(move |row| {
                (subject, row, self.measured(subject, row.threads).filter(|_| row.threads > 1))
            })
        })
    }

    pub fn json(&self) -> Value {
        let row = |(subject, prediction, measured): (&Subject, &Prediction, Option<Estimate>)| {
            let (mut row, options) = (json!(prediction), subject.setup.options().unwrap_or_default());
            (row["sync"], row["balancer"]) = (options.sync.into(), options.balancer.into());
            row["measured"] = json!(measured);
            row["error"] = measured.map(|measured| prediction.speedup / measured.median - 1.0).into();
            row["paper"] = paper::published_speedup(&subject.setup, prediction.threads).into();
            row
        };
        let setup = &self.subjects[0].0.setup;
        let mut config = json!(setup.options().unwrap_or_default());
        config["frames"] = setup.frames.into();
        json!({
            "model": true,
            "config": config,
            "machine": self.machine,
            "simulated": self.model,
            "hardware": hardware(&self.model),
            "check_failed": self.largest_error().map(|error| error.abs() > TOLERANCE),
            "forecast": self.rows().map(row).collect::<Vec<_>>(),
            "left_out": LEFT_OUT,
        })
    }

    fn introduction(&self) -> String {
        format!(
            "A model, not a measurement: the request stage on the simulated machine {}, with one core for each thread \
             whatever its own count. A cache line moves between its cores in {} ns, and each further one in {} ns.",
            self.model.name,
            figure(self.model.transfer.within_cluster.ns()),
            figure(self.model.transfer.overlapped.ns())
        )
    }

    /// Of the model's speed-ups against the measured ones.
    fn largest_error(&self) -> Option<f64> {
        let errors = self.rows().filter_map(|(_, row, measured)| Some(row.speedup / measured?.median - 1.0));
        errors.max_by(|one, other| one.abs().total_cmp(&other.abs()))
    }

    fn check(&self) -> String {
        match self.largest_error().map(|error| (error.abs() > TOLERANCE, 100.0 * error)) {
            None => "The model was not checked against real threads.".into(),
            Some((false, percent)) => {
                format!("Checked against real threads, the model was off by at most {:.0}%.", percent.abs())
            }
            Some((true, percent)) => format!(
                "THE MODEL FAILED ITS CHECK: against real threads it was off by {percent:+.0}%, and {:.0}% is allowed. \
                 Either the computer was busy, or these figures are not to be trusted.",
                100.0 * TOLERANCE
            ),
        }
    }

    fn table(&self) -> Table {
        let mut table = Table::new([
            "",
            "Threads",
            "Model",
            "Measured",
            "Error",
            "Paper",
            "Frame",
            "Work",
            "Waits",
            "Aborts",
            "Transfers",
            "Barriers",
        ]);
        for (subject, row, measured) in self.rows() {
            let times = |ratio: f64| format!("{ratio:.2}×");
            let mut cells = vec![
                subject.name.clone(),
                row.threads.to_string(),
                times(row.speedup),
                measured.map(|measured| measured.show("×")).unwrap_or_default(),
                measured
                    .map(|measured| format!("{:+.0}%", (row.speedup / measured.median - 1.0) * 100.0))
                    .unwrap_or_default(),
                paper::published_speedup(&subject.setup, row.threads).map(times).unwrap_or_default(),
                times(row.frame_speedup),
            ];
            let shares = [row.working, row.waiting, row.aborted, row.transferring, row.at_barriers];
            cells.extend(shares.map(|share| format!("{:.0}%", share * 100.0)));
            table.rows.push(cells);
        }
        table
    }

    const KEY: &'static str = "Model, Measured and Paper are speed-ups over one thread. Frame is the model's for a whole \
        frame, with its serial stage. The last five columns are the model's shares of the threads' time.";

    pub fn lines(&self) -> Vec<String> {
        let ending = [String::new(), Self::KEY.into(), String::new(), "What the model leaves out:".into()];
        let opening =
            [self.introduction(), self.check(), String::new()].into_iter().chain(self.table().lines());
        opening.chain(ending).chain(LEFT_OUT.map(|line| format!("- {line}"))).collect()
    }

    fn chart(&self, name: &str, title: &str, read: fn(&Prediction) -> f64) -> Chart {
        let mut series = Vec::new();
        for (look, (subject, predictions)) in self.subjects.iter().enumerate() {
            let mut add =
                |name: String, style, points: Vec<Point>| series.push(Series { name, look, style, points });
            let points = predictions.iter().enumerate().map(|(tick, row)| Point::exact(tick, read(row)));
            add(subject.name.clone(), Style::Model, points.collect());
            if name == "requests" {
                let ticks = || self.threads.iter().copied().enumerate();
                let measured = ticks()
                    .filter_map(|(tick, count)| Some(Point::of(tick, self.measured(subject, count)?, false)));
                add(subject.name.clone(), Style::Measured, measured.collect());
                let published = |(tick, count)| {
                    Some(Point::exact(tick, paper::published_speedup(&subject.setup, count)?))
                };
                add(
                    format!("{} in the paper", subject.name),
                    Style::Published,
                    ticks().filter_map(published).collect(),
                );
            }
        }
        let is_checked =
            series.iter().any(|series| series.style == Style::Measured && !series.points.is_empty());
        Chart {
            name: format!("forecast-{name}"),
            title: title.into(),
            subtitle: self.world(),
            x_label: "Threads".into(),
            y_label: Metric::Speedup.summary().into(),
            x: Scale::of(&self.threads),
            series,
            rule: Some(1.0),
            rows: Vec::new(),
            note: if is_checked {
                format!("Solid: measured. {} {}.", intervals_in_words(CHECK_REPEATS), self.machine.kind())
            } else {
                format!("SynQuake {}.", self.machine.version)
            },
        }
    }

    /// What all the subjects have in common.
    fn world(&self) -> String {
        let mut setup = self.subjects[0].0.setup.clone();
        setup.given.retain(|name, value| {
            self.subjects.iter().all(|(other, _)| other.setup.given.get(name) == Some(value))
        });
        setup.given.remove(THREADS);
        let given = Some(setup.in_words()).filter(|words| !words.is_empty());
        format!("{}; {} frames", given.as_deref().unwrap_or("The default world"), setup.frames)
    }

    /// Finds, before any work, a folder that cannot be written.
    pub fn prepare(folder: &Path) -> Result<()> {
        journal::make_folder(folder)?;
        if !journal::find(folder)?.is_empty() {
            return Err(journal::taken(folder));
        }
        formats::check_writable(&folder.join(outputs::REPORT_FILE))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut document = Document::new("SynQuake forecast (a model)");
        document.warning(self.introduction());
        document.warning(self.check());
        document.charts(vec![
            self.chart("requests", "Model of the request stage", |row| row.speedup),
            self.chart("frame", "Model of the whole frame", |row| row.frame_speedup),
        ]);
        document.text(Self::KEY);
        document.table(self.table());
        document.heading("What the model leaves out");
        document.list(LEFT_OUT);
        let setups = self
            .subjects
            .iter()
            .flat_map(|(subject, _)| self.threads.iter().map(|&count| subject.setup.with(THREADS, count)));
        let runs: Vec<_> = setups.flat_map(|setup| self.measured.runs_of(&setup)).collect();
        outputs::describe_runs(&mut document, &runs);
        outputs::write(folder, &document, &self.json(), &runs)
    }
}

/// The machine's transfers, and the pauses of a waiting thread up to its first yield.
pub fn hardware(model: &MachineModel) -> Value {
    let spins = (0..Backoff::SPIN_ROUNDS).map(|round| f64::from(1 << round) * model.step.pause.ns());
    json!({
        "transfer_ns": model.transfer.within_cluster,
        "overlapped_ns": model.transfer.overlapped,
        "pauses_ns": Vec::from_iter(spins.chain([model.step.yield_core.ns()])),
    })
}
