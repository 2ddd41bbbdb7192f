//! The stepper's workers, each on a simulated core that is run by hand, and the audit of what they did.

use super::{Detail, Ending, Setup, Summary};
use crate::engine::game::{Game, Request, Saved};
use crate::engine::server::record::FrameRecord;
use crate::engine::server::{audit, explain};
use crate::engine::sync::{DynStrategy, Finding, FrameContext, Hold, Log, Recorder, Schedule, YieldPoint};
use crate::engine::world::World;
use crate::error::{Error, Result};
use crate::runtime::primitives::native::AtomicU64;
use crate::runtime::primitives::panic_cause;
use crate::runtime::simulator::{self, Costs, Simulator, Stop};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

/// What came of a worker's step.
#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// The step that it is held before. `None` once it has ended.
    pub next: Option<YieldPoint>,
    /// The last that a script has come to, if it has gone on.
    pub line: Option<usize>,
}

pub struct Workers {
    cores: Simulator<'static>,
    shared: Rc<Shared>,
    before: Saved,
}

struct Shared {
    game: Game,
    strategy: Box<dyn DynStrategy>,
    tickets: AtomicU64,
    /// The yield points at which no thread is held.
    passed_over: &'static [YieldPoint],
    report: RefCell<Report>,
    /// By thread.
    ended: RefCell<Vec<Option<Ended>>>,
}

/// The actions that a thread has run, and what it recorded of them.
type Ended = (Vec<Request>, Log, Recorder);

impl Workers {
    /// Each is held before its action's first instruction.
    pub fn start(setup: &Setup, mut strategy: Box<dyn DynStrategy>) -> Result<Self> {
        let (game, requests) = (setup.stage.game(&setup.options)?, setup.stage.requests());
        strategy.prepare(game.world());
        let passed_over: &[YieldPoint] = match setup.detail {
            // A script's commit is only its writing.
            _ if setup.options.scripts.sync.is_some() => &[YieldPoint::Commit],
            Detail::Accesses => &[YieldPoint::Validate, YieldPoint::WriteBack],
            Detail::Commits | Detail::Atomics => &[],
        };
        let (before, (tickets, report)) = (game.save(), Default::default());
        let ended = RefCell::new(requests.iter().map(|_| None).collect());
        let shared = Rc::new(Shared { game, strategy, tickets, passed_over, report, ended });
        let programs = requests.into_iter().enumerate().map(|(thread, request)| {
            let shared = shared.clone();
            move || shared.act(thread, request)
        });
        let mut cores = Simulator::new(Costs::default(), programs).map_err(Error::failed)?;
        if setup.detail == Detail::Atomics {
            cores.stop_at_every_step();
        }
        Ok(Self { cores, shared, before })
    }

    pub fn world(&self) -> &World {
        self.shared.game.world()
    }

    pub fn holds(&self) -> Vec<Hold> {
        self.shared.strategy.holds(self.world())
    }

    pub fn run_to_next_yield_point(&mut self, thread: usize) -> std::result::Result<Report, Ending> {
        let stop = catch_unwind(AssertUnwindSafe(|| self.cores.advance(thread))).map_err(|panic| {
            let failed =
                |panic: Box<_>| Error::failed(format!("thread {thread} failed: {}", panic_cause(&*panic)));
            Ending::Failed(panic.downcast().map_or_else(failed, |stopped: Box<Error>| *stopped))
        })?;
        let mut report = self.shared.report.take();
        match stop.map_err(|_| Ending::Livelock)? {
            Stop::BeforeStep => report.next = Some(YieldPoint::Atomic),
            Stop::Waiting => report.next = Some(YieldPoint::Wait),
            Stop::Held | Stop::Ended => {}
        }
        Ok(report)
    }

    /// For when every action has ended. It checks them as the admin stage checks a frame.
    pub fn sum_up(&mut self) -> Summary {
        let Shared { game, ended, .. } =
            Rc::get_mut(&mut self.shared).expect("every worker has let go of it");
        let mut record = gather(ended.get_mut().iter().flatten());
        game.take_in(&record.outcomes, &record.effects, &mut Vec::new());
        let (mut audits, by_ticket) = (Vec::new(), record.order.clone());
        for order in permutations(&by_ticket) {
            record.order = order;
            let audit = audit::replay_actions(&self.before, &record, game);
            let (players, has_passed) =
                (record.order.iter().map(|&it| record.requests[it as usize].player.id()), audit.is_ok());
            audits.push((players.collect(), audit));
            if has_passed {
                break;
            }
        }
        record.order = by_ticket;
        let anomalies = audit::relink_and_list_anomalies(&self.before, &record, game);
        Summary { audits, anomalies, conflicts: explain::detail(&record, game).conflicts }
    }
}

/// The order of `items` itself comes first.
fn permutations(items: &[u32]) -> Vec<Vec<u32>> {
    if items.is_empty() {
        return vec![Vec::new()];
    }
    let starting_with = |first: usize| {
        let rest = [&items[..first], &items[first + 1..]].concat();
        permutations(&rest).into_iter().map(move |tail| [vec![items[first]], tail].concat())
    };
    (0..items.len()).flat_map(starting_with).collect()
}

impl Shared {
    fn act(&self, thread: usize, request: Request) {
        let (mut log, mut recorder) = (Log::default(), Recorder::new(thread));
        let (world, rules) = (self.game.world(), self.game.rules());
        let frame = FrameContext { world, rules, tickets: Some(&self.tickets), schedule: Some(self) };
        self.strategy.run(frame, thread, &[request], &mut log, Some(&mut recorder));
        // A batch strategy may have passed the actions from thread to thread.
        let is_own = log.committed.is_empty() && !log.outcomes.is_empty();
        let requests = if is_own { vec![request] } else { std::mem::take(&mut log.committed) };
        self.ended.borrow_mut()[thread] = Some((requests, log, recorder));
    }
}

impl Schedule for Shared {
    fn before(&self, _thread: usize, step: YieldPoint) {
        if !self.passed_over.contains(&step) {
            self.report.borrow_mut().next = Some(step);
            simulator::hold();
        }
    }

    fn found(&self, _thread: usize, finding: Finding) {
        self.report.borrow_mut().findings.push(finding);
    }

    fn reached(&self, line: usize) {
        self.report.borrow_mut().line = Some(line);
    }
}

fn gather<'a>(ended: impl Iterator<Item = &'a (Vec<Request>, Log, Recorder)>) -> FrameRecord {
    let (mut record, mut tickets) = (FrameRecord::default(), Vec::new());
    for (thread, (requests, log, recorder)) in (0..).zip(ended) {
        record.requests.extend_from_slice(requests);
        record.threads.resize(record.requests.len(), thread);
        record.outcomes.extend_from_slice(&log.outcomes);
        record.effects.extend_from_slice(&log.buffers.effects);
        record.timings.extend_from_slice(&recorder.timings);
        record.conflicts.extend_from_slice(&recorder.conflicts);
        tickets.extend_from_slice(&log.tickets);
    }
    record.order = (0..tickets.len() as u32).collect();
    record.order.sort_by_key(|&action| tickets[action as usize]);
    record
}
