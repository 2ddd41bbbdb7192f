//! Searches schedules of small, dense worlds for one that breaks a strategy. Each schedule is a run of the
//! [stepper](super::stepper), so a failure opens there as it was found. Finding nothing is no proof.

mod scenes;
mod schedules;
mod shrink;
#[cfg(test)]
mod tests;

use super::stepper::{Detail, Ending, Setup, Stepper};
use crate::engine::config::Options;
use crate::engine::world::Rng;
use crate::error::Result;
use schedules::{BoundedSearch, run_with_priorities};

/// A few seconds' worth. It is a count and not a time, so that the verdict is the same on every computer.
pub const USUAL_SCHEDULES: u64 = 20_000;
/// Few bugs need more: see Musuvathi and Qadeer, "Iterative Context Bounding for Systematic Testing of Multithreaded
/// Programs" (PLDI 2007).
const MOST_PREEMPTIONS: usize = 2;

#[derive(Clone, Debug)]
pub struct Exploration {
    /// Up to the first failure. Shrinking it takes more.
    pub schedules: u64,
    /// The worlds of two players in which every order is tried.
    pub small_worlds: usize,
    /// Every order with up to so many preemptions was tried in all of them, if any was.
    pub complete_preemptions: Option<usize>,
    /// Those with random priorities, and two to four players.
    pub random_schedules: u64,
    pub was_interrupted: bool,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub setup: Setup,
    /// The thread of each step.
    pub order: Vec<usize>,
    /// What went wrong, in a sentence.
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    NotSerializable,
    Deadlock,
    Livelock,
    Error,
}

impl FailureKind {
    pub fn name(self) -> &'static str {
        ["not-serializable", "deadlock", "livelock", "error"][self as usize]
    }
}

impl Failure {
    /// Of a stepper that has ended.
    fn of(stepper: &Stepper) -> Option<Self> {
        let (kind, cause) = match stepper.ending()? {
            Ending::Finished(summary) if summary.serial_order().is_some() => return None,
            Ending::Finished(_) => (
                FailureKind::NotSerializable,
                "no order of the actions, run one at a time, gives this result".into(),
            ),
            Ending::Deadlock => {
                let at_line =
                    |thread| stepper.line(thread).map(|line| format!(" at line {line}")).unwrap_or_default();
                let stuck = (0..stepper.thread_count()).filter(|&thread| stepper.is_waiting(thread));
                let stuck = Vec::from_iter(stuck.map(|thread| format!("thread {thread}{}", at_line(thread))));
                (FailureKind::Deadlock, format!("deadlock: {} will wait for ever", stuck.join(" and ")))
            }
            Ending::Livelock => {
                (FailureKind::Livelock, "livelock: the threads take step after step, and never finish".into())
            }
            Ending::Failed(error) => (FailureKind::Error, error.to_string()),
        };
        Some(Self { kind, setup: stepper.setup().clone(), order: stepper.choices().into(), cause })
    }

    pub fn players(&self) -> usize {
        self.setup.stage.requests().len()
    }

    /// How often the running thread changes.
    pub fn switches(&self) -> usize {
        self.order.windows(2).filter(|pair| pair[0] != pair[1]).count()
    }
}

impl Exploration {
    /// What was searched, and what came of it.
    pub fn in_words(&self) -> String {
        let count = crate::services::picture::words::count;
        if let Some(failure) = &self.failure {
            let counted = |number: usize, one: &str, many: &str| {
                format!("{number} {}", if number == 1 { one } else { many })
            };
            return format!(
                "Schedule {} breaks it: {}. It takes {}, {} and {} between threads.",
                count(self.schedules),
                failure.cause,
                counted(failure.players(), "player", "players"),
                counted(failure.order.len(), "step", "steps"),
                counted(failure.switches(), "switch", "switches"),
            );
        }
        let complete = self.complete_preemptions.map(|most| {
            format!(
                " They include every order with up to {most} preemption{} in {} worlds of two players.",
                if most == 1 { "" } else { "s" },
                self.small_worlds
            )
        });
        format!(
            "No bug in {} schedules{}.{} {} had random priorities and up to four players. This is no proof that there is none.",
            count(self.schedules),
            if self.was_interrupted { ", before the search was stopped" } else { "" },
            complete.unwrap_or_default(),
            count(self.random_schedules),
        )
    }
}

/// Tries up to `most` schedules under the strategy of `options`. Their seed chooses the worlds.
pub fn explore(options: &Options, most: u64, interrupted: &dyn Fn() -> bool) -> Result<Exploration> {
    let mut rng = Rng::new(options.seed);
    let small = scenes::small(options, &mut rng)?;
    let (schedules, complete_preemptions, random_schedules, was_interrupted, failure) = Default::default();
    let mut found = Exploration {
        schedules,
        small_worlds: small.len(),
        complete_preemptions,
        random_schedules,
        was_interrupted,
        failure,
    };
    let goes_on =
        |found: &Exploration, end: u64| found.failure.is_none() && found.schedules < end && !interrupted();

    // Each step of a script on shared data is a yield point already.
    let is_script = options.scripts.sync.is_some();
    let bounded =
        [(Detail::Commits, most * if is_script { 3 } else { 2 } / 4), (Detail::Atomics, most * 3 / 4)];
    for (detail, end) in bounded {
        let mut search =
            BoundedSearch::new(small.iter().map(|setup| Setup { detail, ..setup.clone() }).collect());
        while goes_on(&found, end)
            && let Some(stepper) = search.run_next(&mut rng)?
        {
            (found.schedules, found.failure) = (found.schedules + 1, Failure::of(&stepper));
        }
        if detail == Detail::Commits {
            found.complete_preemptions = search.complete_preemptions();
        }
    }
    while goes_on(&found, most) {
        let detail = *rng.pick(&[Detail::Commits, Detail::Atomics]);
        let setup = Setup { detail, ..scenes::random(options, rng.between(2, 4) as usize, &mut rng)? };
        let mut steps = 20;
        for _ in 0..25 {
            if goes_on(&found, most) {
                let stepper = run_with_priorities(&setup, steps, &mut rng)?;
                (steps, found.failure) = (stepper.choices().len(), Failure::of(&stepper));
                (found.schedules, found.random_schedules) = (found.schedules + 1, found.random_schedules + 1);
            }
        }
    }
    found.was_interrupted = found.failure.is_none() && found.schedules < most;
    found.failure =
        found.failure.map(|failure| shrink::shrunk(failure, &mut rng, interrupted)).transpose()?;
    Ok(found)
}
