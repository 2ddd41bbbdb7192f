//! Up to four threads, each with one action, that move only when they are told to.
//!
//! They run the same strategy code as the server's workers, on simulated cores that are held at the yield point before
//! every read, write, lock and commit. So a person can choose an interleaving, and a test can force one.

mod excerpt;
mod presets;
mod pseudocode;
mod scene;
mod sets;
mod workers;

pub use excerpt::{Excerpt, Reenactment};
pub use presets::{Cue, PRESETS, Preset, cues_of};
pub use scene::{Actor, Scene, SceneFile, Stage};
pub use sets::Datum;

use crate::engine::config::Options;
use crate::engine::probe::{AbortCause, Anomaly, ConflictRecord};
use crate::engine::sync;
use crate::engine::sync::{Concurrency, Finding, StrategyInfo, YieldPoint};
use crate::engine::world::{Entity, EntityId, World};
use crate::error::{Error, Result};
use crate::limits;
use workers::Workers;

/// A waiting thread looks this many times in one step: more than any strategy does before it gives up.
const LOOKS: usize = 24;
/// The strategy whose order of locking can be turned off.
const ORDERED: &str = "locks";

#[derive(Clone, Debug)]
pub struct Setup {
    pub stage: Stage,
    /// The strategy and its settings.
    pub options: Options,
    /// Off, an action locks the leaf that it stands in first.
    pub lock_ordering: bool,
    pub detail: Detail,
}

/// How fine the steps are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    /// Each query, read, write, lock and commit.
    #[default]
    Accesses,
    /// A commit is up to three steps: lock, validate and write back.
    Commits,
    /// Each atomic operation too.
    Atomics,
}

impl Setup {
    pub fn new(stage: Stage, options: Options) -> Self {
        Self { stage, options, lock_ordering: true, detail: Detail::Accesses }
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
    /// The step is not over, because another thread is in the way.
    pub waits: bool,
    /// Of the script.
    pub line: Option<usize>,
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
        !self.waits && !self.is_aborted() && !self.findings.contains(&Finding::Refused)
    }
}

#[derive(Clone, Debug)]
pub enum Ending {
    Finished(Summary),
    /// Every thread that has not ended waits for ever.
    Deadlock,
    /// Steps are taken without end.
    Livelock,
    /// A script was stopped, or a plug-in panicked.
    Failed(Error),
}

#[derive(Clone, Debug)]
pub struct Summary {
    /// For each serial order that was tried: its players, and what differed.
    pub audits: Vec<(Vec<EntityId>, std::result::Result<(), String>)>,
    pub anomalies: Vec<Anomaly>,
    pub conflicts: Vec<ConflictRecord>,
}

impl Summary {
    /// The players in a serial order with the same result, if there is such an order.
    pub fn serial_order(&self) -> Option<&[EntityId]> {
        self.audits.iter().find(|(_, audit)| audit.is_ok()).map(|(order, _)| &order[..])
    }
}

pub struct Stepper {
    setup: Setup,
    info: &'static StrategyInfo,
    workers: Workers,
    threads: Vec<Thread>,
    entries: Vec<Entry>,
    /// The thread of each call of [`Self::advance`].
    choices: Vec<usize>,
    ending: Option<Ending>,
}

#[derive(Clone, Copy, Default)]
struct Thread {
    /// The step that it is held before or waiting in.
    next: Option<YieldPoint>,
    is_waiting: bool,
    line: Option<usize>,
}

/// Those under which each thread runs its own action, and any two may run at once.
pub fn strategies() -> impl Iterator<Item = &'static StrategyInfo> + Clone {
    sync::strategies().iter().filter(|info| info.concurrency == Concurrency::Any)
}

impl Stepper {
    pub fn new(mut setup: Setup) -> Result<Self> {
        let info = sync::named(&setup.options.sync)?;
        if matches!(info.concurrency, Concurrency::OneThread | Concurrency::ByRegion) {
            let cause = "never runs two neighbours at once, so their steps cannot be interleaved";
            return Err(Error::refused(format!("`{}` {cause}", info.name)));
        }
        let count = setup.stage.requests().len();
        setup.options.threads = count;
        let is_unordered = setup.heeds_lock_ordering() && !setup.lock_ordering;
        let build = if is_unordered { sync::unordered_locks } else { info.build };
        let (workers, (threads, entries, choices, ending)) =
            (Workers::start(&setup, build(&setup.options))?, Default::default());
        let mut stepper = Self { setup, info, workers, threads, entries, choices, ending };
        stepper.threads.resize(count, Thread::default());
        for thread in 0..count {
            match stepper.workers.run_to_next_yield_point(thread) {
                Ok(report) => {
                    let is_waiting = report.next == Some(YieldPoint::Wait);
                    stepper.threads[thread] = Thread { next: report.next, is_waiting, line: report.line }
                }
                Err(ending) => return Ok(Self { ending: Some(ending), ..stepper }),
            }
        }
        stepper.settle(false);
        Ok(stepper)
    }

    /// Takes one step on `thread`, unless it has none left.
    pub fn advance(&mut self, thread: usize) {
        let Some(step) = self.next(thread) else { return };
        self.choices.push(thread);
        let (entry, line) = (self.try_step(thread), self.line(thread));
        let was_in_vain = entry.is_none();
        self.entries.push(entry.unwrap_or(Entry {
            thread,
            step,
            is_retry: true,
            findings: Vec::new(),
            waits: true,
            line,
        }));
        self.settle(was_in_vain);
    }

    /// New threads, taken through all but the last step of these.
    pub fn stepped_back(&self) -> Result<Self> {
        Self::after(self.setup.clone(), &self.choices[..self.choices.len().saturating_sub(1)])
    }

    /// New threads that have taken a step on each of `choices`.
    pub fn after(setup: Setup, choices: &[usize]) -> Result<Self> {
        let mut stepper = Self::new(setup)?;
        choices.iter().for_each(|&thread| stepper.advance(thread));
        Ok(stepper)
    }

    /// `None` when the thread was waiting and still is, with nothing to show for it.
    fn try_step(&mut self, thread: usize) -> Option<Entry> {
        let Thread { next, is_waiting: is_retry, line } = self.threads[thread];
        let step = next?;
        for _ in 0..LOOKS {
            let report = self.workers.run_to_next_yield_point(thread).unwrap_or_else(|ending| {
                self.ending = Some(ending);
                Default::default()
            });
            let waits = report.next == Some(YieldPoint::Wait);
            if !(is_retry && waits && report.findings.is_empty()) {
                let next = if waits { Some(step) } else { report.next };
                self.threads[thread] = Thread { next, is_waiting: waits, line: report.line.or(line) };
                return Some(Entry { thread, step, is_retry, findings: report.findings, waits, line });
            }
        }
        None
    }

    /// When no thread can do anything but wait, finds out whether that will ever end. A thread that is the only one
    /// left first gets its own chance to try again.
    fn settle(&mut self, was_in_vain: bool) {
        // A look can dislodge another thread without freeing the one that looked, hence two rounds. A script's own loop
        // may give up after many more.
        let rounds =
            if self.setup.options.scripts.sync.is_some() { limits::SPIN_ROUNDS / LOOKS + 2 } else { 2 };
        let mut looks = 0;
        loop {
            let live = Vec::from_iter(self.live_threads());
            if live.len() < 2 - usize::from(was_in_vain)
                || !live.iter().all(|&thread| self.is_waiting(thread))
            {
                break;
            } else if looks == rounds * live.len() {
                self.ending = Some(Ending::Deadlock);
            } else if let Some(entry) = self.try_step(live[looks % live.len()]) {
                self.entries.push(entry);
                looks = 0;
            } else {
                looks += 1;
            }
            self.give_up_if_endless();
        }
        self.give_up_if_endless();
        if self.ending.is_none() && self.live_threads().next().is_none() {
            self.ending = Some(Ending::Finished(self.workers.sum_up()));
        }
    }

    fn give_up_if_endless(&mut self) {
        if self.entries.len() >= limits::SCHEDULE_STEPS {
            self.ending.get_or_insert(Ending::Livelock);
        }
    }

    pub fn thread_count(&self) -> usize {
        self.threads.len()
    }

    /// Those that have a step left to take.
    pub fn live_threads(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.threads.len()).filter(|&thread| self.next(thread).is_some())
    }

    pub fn choices(&self) -> &[usize] {
        &self.choices
    }

    /// The line of the script that `thread` is held at, or ended at.
    pub fn line(&self, thread: usize) -> Option<usize> {
        self.threads[thread].line
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn strategy(&self) -> &'static StrategyInfo {
        self.info
    }

    /// The step that `thread` would take, or try again.
    pub fn next(&self, thread: usize) -> Option<YieldPoint> {
        self.threads.get(thread)?.next.filter(|_| self.ending.is_none())
    }

    pub fn is_waiting(&self, thread: usize) -> bool {
        self.threads[thread].is_waiting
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
        self.workers.world()
    }

    /// The thread that runs this player's action, if one does.
    pub fn thread_of(&self, player: EntityId) -> Option<usize> {
        self.setup.stage.requests().iter().position(|request| request.player.id() == player)
    }

    /// What shared memory holds now: each entity on the stage with its life or food, by id.
    pub fn entities(&self) -> Vec<(Entity, u8)> {
        let (world, bounds) = (self.workers.world(), self.setup.stage.bounds());
        let on_stage = world.tree.entries().filter(|(_, entity)| entity.body().overlaps(bounds));
        let mut entities: Vec<_> = on_stage.map(|(_, entity)| (entity, world.amount(entity.id()))).collect();
        entities.sort_by_key(|(entity, _)| entity.id());
        entities
    }
}

#[cfg(test)]
mod tests;
