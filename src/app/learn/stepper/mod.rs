//! Two threads, each with one action, that move only when they are told to.
//!
//! They run the same strategy code as the server's workers, on simulated cores that are held at the yield point before
//! every read, write, lock and commit. So a person can choose an interleaving, and a test can force one.

mod excerpt;
mod pair;
mod presets;
mod scene;

pub use excerpt::{Excerpt, Reenactment};
pub use presets::{Cue, PRESETS, Preset};
pub use scene::{Actor, Scene, Stage};

use crate::engine::config::Options;
use crate::engine::probe::{AbortCause, Anomaly, ConflictRecord};
use crate::engine::sync;
use crate::engine::sync::{Concurrency, Finding, StrategyInfo, YieldPoint};
use crate::engine::world::{Entity, EntityId, World};
use crate::error::{Error, Result};
use pair::Pair;

/// A waiting thread looks this many times in one step: more than any strategy does before it gives up.
const LOOKS: usize = 12;
/// The strategy whose order of locking can be turned off.
const ORDERED: &str = "locks";

#[derive(Clone, Debug)]
pub struct Setup {
    pub stage: Stage,
    /// The strategy and its settings.
    pub options: Options,
    /// Off, an action locks the leaf that it stands in first.
    pub lock_ordering: bool,
    /// On, a commit is up to three steps: lock, validate and write back.
    pub splits_commit: bool,
}

impl Setup {
    pub fn new(stage: Stage, options: Options) -> Self {
        Self { stage, options, lock_ordering: true, splits_commit: false }
    }

    pub fn heeds_lock_ordering(&self) -> bool {
        self.options.sync == ORDERED
    }
}

/// A step that a thread has taken, or tried to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub thread: usize,
    /// Never [`YieldPoint::Wait`]: looking again is another try at the step that had to wait.
    pub step: YieldPoint,
    pub is_retry: bool,
    pub findings: Vec<Finding>,
    /// The step is not over, because the other thread is in the way.
    pub waits: bool,
}

impl Entry {
    pub fn abort_cause(&self) -> Option<AbortCause> {
        self.findings.iter().find_map(|it| if let Finding::Aborted(cause) = it { Some(*cause) } else { None })
    }

    pub fn is_aborted(&self) -> bool {
        self.abort_cause().is_some()
    }

    /// It was carried out.
    pub fn succeeded(&self) -> bool {
        !self.waits && !self.is_aborted()
    }
}

#[derive(Clone, Debug)]
pub enum Ending {
    Finished(Summary),
    /// Each waits for the other.
    Deadlock,
}

#[derive(Clone, Debug)]
pub struct Summary {
    /// For each serial order that was tried: the thread that goes first in it, and what differed.
    pub audits: Vec<(usize, std::result::Result<(), String>)>,
    pub anomalies: Vec<Anomaly>,
    pub conflicts: Vec<ConflictRecord>,
}

impl Summary {
    /// The thread that goes first in a serial order with the same result, if there is such an order.
    pub fn serial_first(&self) -> Option<usize> {
        self.audits.iter().find(|(_, audit)| audit.is_ok()).map(|&(first, _)| first)
    }
}

pub struct Stepper {
    setup: Setup,
    info: &'static StrategyInfo,
    pair: Pair,
    /// By thread, the step that it is held before or waiting in.
    next: [Option<YieldPoint>; 2],
    waiting: [bool; 2],
    entries: Vec<Entry>,
    /// The thread of each call of [`Self::advance`].
    choices: Vec<usize>,
    ending: Option<Ending>,
}

/// Those under which any two actions may run at once.
pub fn strategies() -> impl Iterator<Item = &'static StrategyInfo> + Clone {
    sync::strategies().iter().filter(|info| info.concurrency == Concurrency::Any)
}

impl Stepper {
    pub fn new(mut setup: Setup) -> Result<Self> {
        let name = &setup.options.sync;
        let info = strategies().find(|info| info.name == name).ok_or_else(|| {
            Error::unknown_name("strategy to step called", name, strategies().map(|info| info.name))
        })?;
        setup.options.threads = 2;
        let is_unordered = setup.heeds_lock_ordering() && !setup.lock_ordering;
        let build = if is_unordered { sync::unordered_locks } else { info.build };
        let mut pair = Pair::start(&setup, build(&setup.options))?;
        let next = [pair.run_to_next_yield_point(0)?.next, pair.run_to_next_yield_point(1)?.next];
        let (entries, choices) = Default::default();
        let mut stepper =
            Self { setup, info, pair, next, waiting: [false; 2], entries, choices, ending: None };
        stepper.settle()?;
        Ok(stepper)
    }

    /// Takes one step on `thread`, unless it has none left.
    pub fn advance(&mut self, thread: usize) -> Result<()> {
        let Some(step) = self.next(thread) else { return Ok(()) };
        self.choices.push(thread);
        let entry = self.try_step(thread)?;
        let in_vain = Entry { thread, step, is_retry: true, findings: Vec::new(), waits: true };
        self.entries.push(entry.unwrap_or(in_vain));
        self.settle()
    }

    /// A new pair of threads, taken through all but the last step of this one.
    pub fn stepped_back(&self) -> Result<Self> {
        Self::after(self.setup.clone(), &self.choices[..self.choices.len().saturating_sub(1)])
    }

    /// A new pair of threads that has taken a step on each of `choices`.
    pub fn after(setup: Setup, choices: &[usize]) -> Result<Self> {
        let mut stepper = Self::new(setup)?;
        choices.iter().try_for_each(|&thread| stepper.advance(thread)).map(|()| stepper)
    }

    /// `None` when the thread was waiting and still is, with nothing to show for it.
    fn try_step(&mut self, thread: usize) -> Result<Option<Entry>> {
        let (Some(step), is_retry) = (self.next[thread], self.waiting[thread]) else { return Ok(None) };
        for _ in 0..LOOKS {
            let report = self.pair.run_to_next_yield_point(thread)?;
            let waits = report.next == Some(YieldPoint::Wait);
            if !(is_retry && waits && report.findings.is_empty()) {
                self.next[thread] = if waits { Some(step) } else { report.next };
                self.waiting[thread] = waits;
                return Ok(Some(Entry { thread, step, is_retry, findings: report.findings, waits }));
            }
        }
        Ok(None)
    }

    /// When no thread can do anything but wait, finds out whether that will ever end.
    fn settle(&mut self) -> Result<()> {
        // A look can dislodge the other thread without freeing the one that looked, hence two rounds.
        let mut lookers = [0, 1, 0, 1].into_iter();
        while self.waiting == [true; 2] {
            let Some(thread) = lookers.next() else {
                self.ending = Some(Ending::Deadlock);
                return Ok(());
            };
            if let Some(entry) = self.try_step(thread)? {
                self.entries.push(entry);
                lookers = [0, 1, 0, 1].into_iter();
            }
        }
        if self.next == [None; 2] {
            self.ending = Some(Ending::Finished(self.pair.sum_up(self.info.is_sound)?));
        }
        Ok(())
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn strategy(&self) -> &'static StrategyInfo {
        self.info
    }

    /// The step that `thread` would take, or try again.
    pub fn next(&self, thread: usize) -> Option<YieldPoint> {
        self.next[thread].filter(|_| self.ending.is_none())
    }

    pub fn is_waiting(&self, thread: usize) -> bool {
        self.waiting[thread]
    }

    /// In the order in which they were taken.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn entries_of(&self, thread: usize) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.thread == thread)
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    pub fn world(&self) -> &World {
        self.pair.world()
    }

    /// The thread that runs this player's action, if one does.
    pub fn thread_of(&self, player: EntityId) -> Option<usize> {
        self.setup.stage.requests().iter().position(|request| request.player.id() == player)
    }

    /// What shared memory holds now: each entity on the stage with its life or food, by id.
    pub fn entities(&self) -> Vec<(Entity, u8)> {
        let (world, bounds) = (self.pair.world(), self.setup.stage.bounds());
        let on_stage = world.tree.entries().filter(|(_, entity)| entity.body().overlaps(bounds));
        let mut entities: Vec<_> = on_stage.map(|(_, entity)| (entity, world.amount(entity.id()))).collect();
        entities.sort_by_key(|(entity, _)| entity.id());
        entities
    }
}

#[cfg(test)]
mod tests;
