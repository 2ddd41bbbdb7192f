//! The two workers, each on a simulated core that is run by hand, and the audit of what they did.

use super::{Setup, Summary};
use crate::engine::game::{Game, Request, Saved};
use crate::engine::server::record::FrameRecord;
use crate::engine::server::{audit, explain};
use crate::engine::sync::{DynStrategy, Finding, FrameContext, Log, Recorder, Schedule, YieldPoint};
use crate::engine::world::World;
use crate::error::{Error, Result};
use crate::runtime::primitives::native::AtomicU64;
use crate::runtime::simulator::{self, Costs, Simulator};
use std::cell::RefCell;
use std::rc::Rc;

/// What came of a worker's step.
#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// The step that it is held before. `None` once it has ended.
    pub next: Option<YieldPoint>,
}

pub struct Pair {
    cores: Simulator<'static>,
    shared: Rc<Shared>,
    before: Saved,
    requests: [Request; 2],
}

struct Shared {
    game: Game,
    strategy: Box<dyn DynStrategy>,
    tickets: AtomicU64,
    splits_commit: bool,
    report: RefCell<Report>,
    ended: RefCell<[Option<(Log, Recorder)>; 2]>,
}

impl Pair {
    /// Both workers are held before their action's first instruction.
    pub fn start(setup: &Setup, mut strategy: Box<dyn DynStrategy>) -> Result<Self> {
        let (game, requests) = (setup.stage.game(&setup.options)?, setup.stage.requests());
        strategy.prepare(game.world());
        let (before, splits_commit, (tickets, report, ended)) =
            (game.save(), setup.splits_commit, Default::default());
        let shared = Rc::new(Shared { game, strategy, tickets, splits_commit, report, ended });
        let programs = [0, 1].map(|thread| {
            let shared = shared.clone();
            move || shared.act(thread, requests[thread])
        });
        Ok(Self {
            cores: Simulator::new(Costs::default(), programs).map_err(Error::failed)?,
            shared,
            before,
            requests,
        })
    }

    pub fn world(&self) -> &World {
        self.shared.game.world()
    }

    pub fn run_to_next_yield_point(&mut self, thread: usize) -> Result<Report> {
        self.cores
            .advance(thread)
            .map_err(|_| Error::failed(format!("thread {thread} never came to its next step")))?;
        Ok(self.shared.report.take())
    }

    /// For when both actions have ended. It checks them as the admin stage checks a frame.
    pub fn sum_up(&mut self, is_sound: bool) -> Result<Summary> {
        let Some(Shared { game, ended, .. }) = Rc::get_mut(&mut self.shared) else {
            return Err(Error::failed("a stepped thread has not ended"));
        };
        let mut record = gather(self.requests, ended.get_mut().iter().flatten());
        game.take_in(&record.outcomes, &record.effects, &mut Vec::new());

        // Without synchronisation a ticket says only which thread was started first, so the other order may explain it.
        let mut audits = Vec::new();
        for _ in 0..if is_sound { 1 } else { 2 } {
            audits.push((record.order[0] as usize, audit::replay_actions(&self.before, &record, game)));
            record.order.reverse();
        }
        let anomalies = audit::relink_and_list_anomalies(&self.before, &record, game);
        Ok(Summary { audits, anomalies, conflicts: explain::detail(&record, game).conflicts })
    }
}

impl Shared {
    fn act(&self, thread: usize, request: Request) {
        let (mut log, mut recorder) = (Log::default(), Recorder::new(thread));
        let (world, rules) = (self.game.world(), self.game.rules());
        let frame = FrameContext { world, rules, tickets: Some(&self.tickets), schedule: Some(self) };
        self.strategy.run(frame, thread, &[request], &mut log, Some(&mut recorder));
        self.ended.borrow_mut()[thread] = Some((log, recorder));
    }
}

impl Schedule for Shared {
    fn before(&self, _thread: usize, step: YieldPoint) {
        if self.splits_commit || !matches!(step, YieldPoint::Validate | YieldPoint::WriteBack) {
            self.report.borrow_mut().next = Some(step);
            simulator::hold();
        }
    }

    fn found(&self, _thread: usize, finding: Finding) {
        self.report.borrow_mut().findings.push(finding);
    }
}

fn gather<'a>(requests: [Request; 2], ended: impl Iterator<Item = &'a (Log, Recorder)>) -> FrameRecord {
    let mut record = FrameRecord { requests: requests.into(), threads: vec![0, 1], ..FrameRecord::default() };
    let mut tickets = Vec::new();
    for (log, recorder) in ended {
        record.outcomes.extend_from_slice(&log.outcomes);
        record.effects.extend_from_slice(&log.buffers.effects);
        record.timings.extend_from_slice(&recorder.timings);
        record.conflicts.extend_from_slice(&recorder.conflicts);
        tickets.extend_from_slice(&log.tickets);
    }
    record.order = if tickets[0] < tickets[1] { vec![0, 1] } else { vec![1, 0] };
    record
}
