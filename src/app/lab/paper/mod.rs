//! The evaluation of Lupei et al., "Transactional Memory Support for Scalable and Transparent
//! Parallelization of Multiplayer Games", measured again here and judged claim by claim. The experiments of
//! the other papers follow it, each as a [`Section`].

mod anatomy;
pub mod cascade;
mod claims;
mod evaluation;
mod evidence;
mod figures;
pub mod scenes;
mod section;
pub mod simq;
mod tables;
mod workloads;

#[cfg(test)]
use claims::Verdict;
pub use evaluation::published_speedup;
pub use evidence::Effort;
pub use section::EXPERIMENTS;

use super::document::Document;
use super::forecast::{self, LEFT_OUT, TOLERANCE};
use super::journal::Journal;
use super::machine::Machine;
use super::outputs;
use super::runner::{Runner, Watch, pending};
use super::setup::{Setup, THREADS};
use super::{calibration, ceiling};
use crate::engine::config::{MachineModel, Simulate};
use crate::error::Result;
use crate::services::picture::chart::figure;
use anatomy::Anatomy;
use claims::Claim;
use evidence::Evidence;
use section::{Experiment, Occasion, Section};
use serde_json::{Value, json};
use std::path::Path;

const TITLE: &str =
    "Transactional Memory Support for Scalable and Transparent Parallelization of Multiplayer Games";

pub struct Reproduction {
    evidence: Evidence,
    setups: Vec<Setup>,
    /// Each runs once.
    simulations: Vec<Setup>,
    anatomy: Vec<Anatomy>,
    /// A model of this computer, and pairs of a run on it and the real one.
    calibrated: Option<MachineModel>,
    checks: Vec<(Setup, Setup)>,
    sections: Vec<Section>,
}

impl Reproduction {
    /// Runs what the folder lacks, and then writes the report, however it ended.
    pub fn run(effort: Effort, others: &[Experiment], folder: &Path, watch: &mut Watch<'_>) -> Result<Self> {
        let (mut journal, mut results) = Journal::open(folder, None, None)?;
        let (mut study, mut runner) = (Self::planned(effort, Machine::this()), Runner::default());
        // Every claim is a comparison, so what another machine measured is of no use.
        results.retain(|run| run.machine == study.evidence.machine && run.error.is_none());
        let mut keep = |run: &mut super::Run| {
            let threads = run.config[THREADS].as_u64().unwrap_or(1) as usize;
            if threads > 1 && !run.oversubscribed && !run.setup.is_simulated() && run.repeat % 2 == 1 {
                run.figures.insert(evidence::CEILING.into(), ceiling::measure(threads).into());
            }
            journal.add(run)
        };
        runner.complete((&study.setups, effort.repeats), &mut results, watch, &mut keep)?;
        study.evidence.results = results;
        for repeats in [2, 3, 5].map(|times| times * effort.repeats) {
            let setups = study.worth_repeating(repeats);
            if !setups.is_empty() && !(watch.interrupted)() {
                runner.complete((&setups, repeats), &mut study.evidence.results, watch, &mut keep)?;
            }
        }
        runner.complete((&study.simulations, 1), &mut study.evidence.results, watch, &mut keep)?;
        study.evidence.is_complete = study.missing() + study.failed() == 0;
        study.anatomy = anatomy::measure(&study.evidence, &mut runner, watch.interrupted)?;
        study.check_model(&mut runner, watch)?;
        let measured = study.add_sections(others, watch);
        outputs::write(folder, &study.document(), &study.json(), &study.runs())?;
        measured.map(|()| study)
    }

    /// The paper's machine is not here to compare with, so the simulator is checked as a model of this one.
    fn check_model(&mut self, runner: &mut Runner, watch: &mut Watch<'_>) -> Result<()> {
        if !self.evidence.has_cores(2) {
            return Ok(());
        }
        let calibrated =
            match calibration::calibrate(self.evidence.effort.calibration, None, watch.interrupted) {
                Err(_) if (watch.interrupted)() => return Ok(()),
                calibration => calibration?.machine,
            };
        self.checks = self.evidence.model_checks(&Simulate::on(calibrated.clone()).to_string());
        self.calibrated = Some(calibrated);
        let runs = self.checks.iter().flat_map(|(model, _)| [model.with(THREADS, 1), model.clone()]);
        runner.complete((&Vec::from_iter(runs), 1), &mut self.evidence.results, watch, |_| Ok(()))
    }

    /// The median of the model's errors, if it was checked.
    fn model_error(&self) -> Option<f64> {
        let errors = self.evidence.model_errors(&self.checks, None);
        errors.get(errors.len() / 2).map(|error| error.abs())
    }

    fn model_warning(&self) -> Option<String> {
        let error = self.model_error().filter(|&error| error > TOLERANCE)?;
        Some(format!(
            "THE MODEL FAILED ITS CHECK: simulating this computer, its speed-ups were off by {:.0}% in the median, and \
             {:.0}% is allowed. Either the computer was busy, or the simulated verdicts are not to be trusted.",
            100.0 * error,
            100.0 * TOLERANCE
        ))
    }

    fn add_sections(&mut self, experiments: &[Experiment], watch: &Watch<'_>) -> Result<()> {
        let (Effort { is_quick, repeats, .. }, cores) = (self.evidence.effort, self.evidence.machine.cores);
        let occasion = |repeats| Occasion::new(is_quick, repeats, cores, watch.interrupted);
        for experiment in experiments.iter().take_while(|_| !(watch.interrupted)()) {
            let first = experiment(&occasion(repeats))?;
            let is_open = first.iter().flat_map(|section| &section.claims).any(Claim::needs_repeats);
            let longer = if is_open { experiment(&occasion(2 * repeats))? } else { None };
            self.sections.extend(longer.or(first));
        }
        Ok(())
    }

    /// The setups of the claims that this many repeats might decide, the likeliest first. All the extra runs
    /// together are at most a third as many as the planned ones.
    fn worth_repeating(&self, repeats: u32) -> Vec<Setup> {
        let planned = self.setups.len() * self.evidence.effort.repeats as usize;
        let done = self.setups.iter().flat_map(|setup| self.evidence.results.runs_of(setup)).count();
        let allowed = (planned + planned / 3).saturating_sub(done);
        let mut open: Vec<Claim> =
            evaluation::claims(&self.evidence).into_iter().filter(Claim::needs_repeats).collect();
        open.sort_by(|one, other| other.margin.total_cmp(&one.margin));
        open.into_iter().fold(Vec::new(), |chosen, claim| {
            let with_it = Vec::from_iter(
                self.setups.iter().filter(|it| chosen.contains(*it) || claim.setups.contains(it)).cloned(),
            );
            if pending(&with_it, repeats, &self.evidence.results).len() <= allowed { with_it } else { chosen }
        })
    }

    fn planned(effort: Effort, machine: Machine) -> Self {
        let mut study = Self {
            evidence: Evidence::new(effort, machine),
            setups: Vec::new(),
            anatomy: Vec::new(),
            simulations: Vec::new(),
            calibrated: None,
            checks: Vec::new(),
            sections: Vec::new(),
        };
        study.document();
        study.setups = study.evidence.asked_runs.take();
        // What is compared shares a world, so it then runs close in time.
        let world = |setup: &Setup| {
            ["workload", "actions", "quests", "physics", "range", "players", "balancer"]
                .map(|name| setup.given.get(name).map(Value::to_string))
        };
        study.setups.sort_by_cached_key(world);
        study.simulations = study.evidence.asked_simulations.take();
        study
            .simulations
            .sort_by_cached_key(|setup| (setup.given.get("seed").map(Value::to_string), world(setup)));
        study
    }

    fn runs(&self) -> Vec<&super::Run> {
        self.setups
            .iter()
            .chain(&self.simulations)
            .flat_map(|setup| self.evidence.results.runs_of(setup))
            .collect()
    }

    pub fn missing(&self) -> usize {
        pending(&self.setups, self.evidence.effort.repeats, &self.evidence.results).len()
            + pending(&self.simulations, 1, &self.evidence.results).len()
    }

    pub fn failed(&self) -> usize {
        self.runs().iter().filter(|run| run.error.is_some()).count()
    }

    pub fn json(&self) -> Value {
        let Effort { repeats, settle, warmup, frames, .. } = self.evidence.effort;
        let section = |section: &Section| {
            (section.key.to_owned(), json!({ "claims": section.claims, "figures": section.figures }))
        };
        json!({
            "method": { "repeats": repeats, "settle": settle, "warmup": warmup, "frames": frames },
            "runs_done": self.runs().len(),
            "runs_missing": self.missing(),
            "claims": evaluation::claims(&self.evidence),
            "anatomy": self.anatomy,
            "hardware": self.calibrated.as_ref().map(forecast::hardware),
        "model_error": self.model_error(),
        "check_failed": self.model_error().map(|error| error > TOLERANCE),
            "physics": self.evidence.overtaking(),
            "sections": self.sections.iter().map(section).collect::<serde_json::Map<_, _>>(),
        })
    }

    /// The verdicts, for a terminal.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = claims::lines(&evaluation::claims(&self.evidence));
        lines.extend(self.model_warning());
        for section in self.sections.iter().filter(|section| !section.claims.is_empty()) {
            lines.extend([String::new(), section.document.title.clone()]);
            lines.extend(claims::lines(&section.claims));
        }
        lines
    }

    fn document(&self) -> Document {
        let (evidence, claims) = (&self.evidence, evaluation::claims(&self.evidence));
        let mut document = Document::new("The SynQuake paper, measured again");
        self.introduce(&mut document, &claims);
        for (heading, source, charts) in [
            ("Figure 9: contention, without physics", "Figure 9", evidence.figure_9()),
            ("Figure 10: the default setting", "Figure 10", evidence.figure_10()),
            ("Figure 11: load balancing", "Figure 11", evidence.figure_11()),
            ("Figure 12: overhead on one thread", "Figure 12", evidence.figure_12()),
            ("Figure 13: entities or grid units", "Figure 13", evidence.figure_13()),
        ] {
            document.heading(heading);
            document.table(claims::table(&claims, source));
            document.charts(charts);
        }
        document.heading("Table 1: aborts and writes");
        document.table(claims::table(&claims, "Table 1"));
        document.table(evidence.table_1());
        document.heading("Section 4.5.1: round-robin, and always writing");
        document.table(claims::table(&claims, "Section 4.5.1"));
        document.table(evidence.round_robin_table());
        document.heading("The original program's workload");
        document.table(claims::table(&claims, "Original"));
        evidence.describe_workloads(&mut document);
        self.explain(&mut document);
        for section in &self.sections {
            document.heading(&section.document.title);
            document.table(claims::table(&section.claims, ""));
            document.append(&section.document);
        }
        outputs::describe_runs(&mut document, &self.runs());
        document
    }

    fn introduce(&self, document: &mut Document, claims: &[Claim]) {
        let (Effort { repeats, settle, frames, seeds, simulated_frames, simulated_from, .. }, machine) =
            (self.evidence.effort, &self.evidence.machine);
        document.text(format!(
            "This tests section 4 of \u{201c}{TITLE}\u{201d}, by Lupei et al., on {}. The paper had 8 cores.",
            machine.kind()
        ));
        document.warning(claims::tally(claims));
        self.model_warning().into_iter().for_each(|warning| document.warning(warning));
        if self.missing() > 0 {
            document.warning(format!(
                "{} runs are not done yet. The same command goes on from here.",
                self.missing()
            ));
        }
        let span = if settle > 0 {
            format!(
                "{frames} frames from frame {} on, where the paper times 1,000",
                settle + self.evidence.effort.warmup
            )
        } else {
            format!("{frames} frames")
        };
        document.list([
            format!("Each run times the request stage of {span}. Each ran {repeats} times, or more where that might decide a claim, in interleaved order; brackets and bars are confidence intervals of the median."),
            "The paper's numbers are those of its Table 1 and its text. Its plots were not read, so their claims are tested by direction. The rule beside each claim is ours.".into(),
            format!("A claim about scaling that names no thread count is judged at 8. With fewer cores, it shows what those gave, and is judged on the simulated paper machine, over {simulated_frames} frames from frame {simulated_from} on in the worlds of {seeds} seeds. Such a verdict begins with “simulated”, and is counted apart."),
            "A claim is inconclusive if its interval lies on both sides of the rule, or if independent threads, timed beside its runs, did less than three quarters of what as many cores would.".into(),
            "precise and regions are not in the paper.".into(),
        ]);
    }

    fn explain(&self, document: &mut Document) {
        let evidence = &self.evidence;
        document.heading("What the write ratios are made of");
        document.text(
            "As in the paper's Figure 6, an action goes through every entity in every areanode that it reaches, and \
             each counts as a read. So the ratio depends on how many bodies fit in a leaf, which the paper does not \
             say, and on what a library counts. Two columns count the same actions in other ways: without apples, \
             whose places the paper does not track, and with only the entities in the boxes that an action asked \
             about, which is how its section 4.5.1 describes the reads.",
        );
        document.table(anatomy::reads_table(evidence, &self.anatomy));
        document.heading("Physics");
        document.text(
            "The paper's STM wins once physics hides its overhead. Our walls are a bitmap, so physics is a small \
             share of an action, and --physics N adds arithmetic to stand for more. No verdict above uses it.",
        );
        document.table(anatomy::physics_table(evidence, &self.anatomy));
        document.list(evidence.overtaking());
        document.charts(evidence.physics_figures());
        document.heading("The model");
        document.text(match &self.calibrated {
            Some(machine) => format!(
                "Dashed lines and the Simulated columns are of the paper machine, which is not here to compare with. So \
                 the same worlds were simulated on a model of this computer, with {} ns for a cache-line transfer. This \
                 is how far those speed-ups are from the measured ones.",
                figure(machine.transfer.within_cluster.ns())
            ),
            None => "The model was not checked against real threads.".into(),
        });
        document.table(evidence.model_table(&self.checks));
        document.text("It leaves these things out.");
        document.list(LEFT_OUT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TINY: Effort = Effort {
        is_quick: true,
        repeats: 1,
        settle: 2,
        warmup: 0,
        frames: 1,
        players: &[20, 40],
        physics_rounds: &[0, 8],
        samples: 1,
        seeds: 1,
        simulated_frames: 1,
        simulated_from: 2,
        calibration: calibration::Effort { players: 20, settle: 2, rounds: 1 },
    };

    #[test]
    fn a_claim_needs_more_cores_exactly_when_it_names_more_threads() {
        for cores in [1, 2, 6, 8, 64] {
            let study = Reproduction::planned(Effort::QUICK, Machine { cores, ..Machine::this() });
            for claim in evaluation::claims(&study.evidence) {
                let expected =
                    if claim.threads > cores { Verdict::NeedsMoreCores } else { Verdict::NotMeasured };
                assert_eq!(claim.verdict, expected, "{cores}: {claim:?}");
                assert_eq!(claim.simulated_verdict.is_some(), claim.threads > cores);
            }
            let crowded = study
                .setups
                .iter()
                .map(|setup| setup.options().unwrap())
                .filter(|options| options.threads > cores);
            assert!(
                crowded.into_iter().all(|options| options.sync == "stm"),
                "only the abort tables oversubscribe"
            );
        }
    }

    #[test]
    fn every_figure_gets_its_runs_and_shows_our_strategies() {
        let folder = tempfile::tempdir().unwrap();
        let study = Reproduction::run(
            TINY,
            &[],
            folder.path(),
            &mut Watch { interrupted: &|| false, on: &mut |_| () },
        )
        .unwrap();
        assert_eq!((study.missing(), study.failed()), (0, 0));
        let document = study.document();
        assert!(study.evidence.asked_runs.borrow().iter().all(|setup| study.setups.contains(setup)));
        for claim in evaluation::claims(&study.evidence) {
            assert_eq!(claim.simulated.is_some(), claim.verdict == Verdict::NeedsMoreCores, "{claim:?}");
        }
        for name in ["9a", "9b", "10", "11a", "11b", "12a", "12b", "13"] {
            assert!(
                document.all_charts().any(|chart| chart.name.starts_with(&format!("figure-{name}"))),
                "{name}"
            );
        }
        for chart in document.all_charts() {
            let shows = |name| chart.series.iter().any(|series| series.name == name);
            assert!(shows("precise") && shows("regions"), "{}", chart.name);
            roxmltree::Document::parse(
                &std::fs::read_to_string(folder.path().join(format!("plots/{}.svg", chart.name))).unwrap(),
            )
            .unwrap();
        }
    }
}
