//! Marking: a student's answers, and what they come to when they are run again. The window and `grade` use the same code.

mod hand_in;
#[cfg(test)]
pub mod tests;

pub use hand_in::{Answer, HandIn};

use super::explorer::{self, Exploration};
use super::lesson::{
    Course, Figure, Goal, OptionValues, Prediction, Step, Task, Trend, changes, with_values,
};
use crate::engine::config::{Options, Role, Scripts, is_script};
use crate::engine::probe::{Counters, FrameStats, Sharing};
use crate::engine::server::{Plan, Server};
use crate::error::{Error, Result};

/// A figure covers so many simulated frames.
const FRAMES: u64 = 4;
/// For a goal. It is fewer than the explorer's usual, so that a class is marked in minutes.
const SCHEDULES: u64 = 8000;

pub type Interrupted<'a> = &'a (dyn Fn() -> bool + Sync);

/// By [`Figure`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured([f64; Figure::ALL.len()]);

impl Measured {
    pub fn of(&self, figure: Figure) -> f64 {
        self.0[figure as usize]
    }
}

/// Runs a step's world under `options`, which must be simulated.
pub fn measure(step: &Step, options: &Options, interrupted: Interrupted) -> Result<Measured> {
    let options = Options { audit: true, explain: true, ..step.settled(options.clone())? };
    let run = |options: Options| {
        let mut server = Server::new(options, step.map.clone())?;
        let mut frames: Vec<FrameStats> = Vec::new();
        while (frames.len() as u64) < FRAMES {
            if interrupted() {
                return Err(Error::failed("stopped"));
            }
            frames.extend(server.run(Plan { frames: 1, deadline: None, record_last: false }, interrupted)?);
        }
        Ok(frames)
    };
    let (sync, balancer, scripts) = ("serial".into(), "round-robin".into(), Scripts::default());
    // The baseline keeps the step's own tree, or a worse tree would count as a better speed-up.
    let serial = run(Options { sync, balancer, scripts, depth: step.options.depth, ..options.clone() })?;
    let (frames, (mut counters, mut sharing)) = (run(options)?, <(Counters, Sharing)>::default());
    for stats in &frames {
        counters += &stats.counters;
        sharing += &stats.sharing.unwrap_or_default();
    }
    let request_ns =
        |frames: &[FrameStats]| frames.iter().map(|stats| stats.request_ns).sum::<u64>().max(1) as f64;
    let per_100 = |count: u64| 100.0 * count as f64 / counters.actions.max(1) as f64;
    let mean = |figure: fn(&FrameStats) -> f64| frames.iter().map(figure).sum::<f64>() / FRAMES as f64;
    Ok(Measured(Figure::ALL.map(|figure| match figure {
        Figure::Speedup => request_ns(&serial) / request_ns(&frames),
        Figure::Waits => per_100(counters.lock_waits),
        Figure::Aborts => per_100(counters.aborts()),
        Figure::Imbalance => mean(FrameStats::imbalance),
        Figure::FalseSharing => 100.0 * sharing.false_share().unwrap_or(0.0),
        Figure::WrongFrames => mean(|stats| if stats.audit_ok == Some(true) { 0.0 } else { 100.0 }),
    })))
}

/// A prediction's figure, before its change and after.
pub fn outcome(step: &Step, prediction: &Prediction, interrupted: Interrupted) -> Result<[f64; 2]> {
    let changed = with_values(&step.options, &prediction.change, &Scripts::default())?;
    let [before, after] = [&step.options, &changed].map(|options| measure(step, options, interrupted));
    Ok([before?, after?].map(|measured| measured.of(prediction.figure)))
}

#[derive(Clone, Debug)]
pub struct Assessment {
    /// Each condition in words, and whether it holds.
    pub conditions: Vec<(String, bool)>,
    pub exploration: Option<Exploration>,
}

impl Assessment {
    pub fn is_met(&self) -> bool {
        self.conditions.iter().all(|condition| condition.1)
    }
}

impl Goal {
    /// What a student who has set `options` hands in: the changes that this goal allows.
    pub fn answer(&self, step: &Step, options: &Options) -> (OptionValues, Scripts) {
        let (mut values, mut scripts) = (changes(&step.options, options), Scripts::default());
        values.retain(|name, _| self.allows(name));
        for role in Role::ALL.into_iter().filter(|role| self.allows(role.option())) {
            *scripts.slot(role) = options.scripts.of(role).cloned();
        }
        (values, scripts)
    }

    /// The step's options with an answer's changes. One that the goal does not allow is refused.
    pub fn options(&self, step: &Step, answer: &Answer) -> Result<Options> {
        let scripted =
            Role::ALL.into_iter().filter(|&role| answer.scripts.of(role).is_some()).map(Role::option);
        match answer
            .options
            .keys()
            .map(String::as_str)
            .chain(scripted.map(|name| name as &str))
            .find(|name| !self.allows(name))
        {
            Some(name) => {
                Err(Error::refused(format!("it changes `{name:.40}`, which this goal does not allow")))
            }
            None => with_values(&step.options, &answer.options, &answer.scripts),
        }
    }

    /// The conditions, before anything has been measured.
    pub fn in_words(&self, step: &Step) -> Vec<String> {
        let bounds = self.bounds().map(|(figure, bound, is_least)| bound_in_words(figure, bound, is_least));
        self.scripted_roles(step)
            .map(script_in_words)
            .chain(bounds)
            .chain([AUDIT.into()])
            .chain(self.explorer.then(|| EXPLORER.into()))
            .collect()
    }

    /// Where the step hands the student a script, choosing a built-in algorithm is no answer.
    pub fn scripted_roles(&self, step: &Step) -> impl Iterator<Item = Role> {
        Role::ALL
            .into_iter()
            .filter(|&role| self.allows(role.option()) && is_script(step.options.name_of(role)))
    }

    fn bounds(&self) -> impl Iterator<Item = (Figure, f64, bool)> {
        let least = self.at_least.iter().map(|(&figure, &bound)| (figure, bound, true));
        least.chain(self.at_most.iter().map(|(&figure, &bound)| (figure, bound, false)))
    }

    pub fn assess(&self, step: &Step, options: &Options, interrupted: Interrupted) -> Assessment {
        let is_scripted = |role| (script_in_words(role), is_script(options.name_of(role)));
        let mut conditions = Vec::from_iter(self.scripted_roles(step).map(is_scripted));
        match measure(step, options, interrupted) {
            Ok(measured) => {
                conditions.extend(self.bounds().map(|(figure, bound, is_least)| {
                    let value = measured.of(figure);
                    let words = format!(
                        "{}. Yours: {}",
                        bound_in_words(figure, bound, is_least),
                        figure.with_unit(value)
                    );
                    (words, if is_least { value >= bound } else { value <= bound })
                }));
                conditions.push((AUDIT.into(), measured.of(Figure::WrongFrames) == 0.0));
            }
            Err(error) => conditions.push((format!("The world must run, but it stopped: {error}"), false)),
        }
        let exploration = self.explorer.then(|| explorer::explore(options, SCHEDULES, interrupted));
        conditions.extend(exploration.as_ref().map(|found| match found {
            Ok(Exploration { failure: Some(failure), .. }) => {
                (format!("{EXPLORER}. It found one: {}", failure.cause), false)
            }
            Ok(found) => (EXPLORER.into(), !found.was_interrupted),
            Err(error) => (format!("{EXPLORER}. It could not search: {error}"), false),
        }));
        Assessment { conditions, exploration: exploration.and_then(Result::ok) }
    }
}

const AUDIT: &str = "Every frame passes the audit";
const EXPLORER: &str = "The explorer finds no bug";

fn script_in_words(role: Role) -> String {
    format!("The {} is your own script", role.noun())
}

fn bound_in_words(figure: Figure, bound: f64, is_least: bool) -> String {
    format!(
        "{}: at {} {bound}{}",
        figure.words().0,
        if is_least { "least" } else { "most" },
        figure.words().1
    )
}

/// What one task of a hand-in comes to.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// `None` for what earns no point: a prediction, or a question without a right choice.
    pub is_earned: Option<bool>,
    pub note: String,
}

/// Every task of a course, in order, with its lesson's place and its own, counted from 1.
pub fn tasks(course: &Course) -> impl Iterator<Item = ([usize; 2], &Step, &Task)> {
    (1..).zip(&course.lessons).flat_map(|(place, lesson)| {
        (1..)
            .zip(&lesson.steps)
            .filter_map(move |(number, step)| Some(([place, number], step, step.task.as_ref()?)))
    })
}

/// Trusts nothing in the answer but what the student chose or wrote.
pub fn mark(step: &Step, task: &Task, answer: Option<&Answer>, interrupted: Interrupted) -> Mark {
    let earns = match task {
        Task::Question(question) => question.answer.is_some(),
        Task::Prediction(_) => false,
        Task::Goal(_) => true,
    };
    let (is_right, note) = match (task, answer) {
        (_, None) => (false, "no answer".into()),
        (Task::Question(question), Some(answer)) => match answer.choice {
            Some(choice) => (Some(choice) == question.answer, format!("choice {choice}")),
            None => (false, answer.text.clone()),
        },
        (Task::Prediction(_), Some(answer)) => {
            let trend = answer.choice.and_then(|choice| Trend::ALL.get(choice.checked_sub(1)?));
            (false, trend.map_or("no answer", |trend| trend.words()).to_lowercase())
        }
        (Task::Goal(goal), Some(answer)) => match goal.options(step, answer) {
            Ok(options) => {
                let assessment = goal.assess(step, &options, interrupted);
                let is_met = assessment.is_met();
                let told = assessment.conditions.into_iter().filter(|condition| condition.1 == is_met);
                let told = Vec::from_iter(told.map(|condition| condition.0)).join("; ");
                (is_met, format!("{}: {told}", if is_met { "met" } else { "not met" }))
            }
            Err(error) => (false, format!("not met: {error}")),
        },
    };
    Mark { is_earned: earns.then_some(is_right), note }
}
