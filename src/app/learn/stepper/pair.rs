//! The two worker threads, and the audit of what they did.

use super::manual::{ManualSchedule, Report};
use super::{Setup, Summary};
use crate::engine::game::{Game, Request, Saved};
use crate::engine::server::record::FrameRecord;
use crate::engine::server::{audit, explain};
use crate::engine::sync::{DynStrategy, FrameContext, Log, Recorder};
use crate::engine::world::World;
use crate::error::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::thread::JoinHandle;

pub struct Pair {
    shared: Arc<Shared>,
    before: Saved,
    requests: [Request; 2],
    workers: Vec<JoinHandle<(Log, Recorder)>>,
}

struct Shared {
    game: Game,
    strategy: Box<dyn DynStrategy>,
    tickets: AtomicU64,
    manual: ManualSchedule,
}

impl Pair {
    /// Both threads are held before their action's first instruction.
    pub fn start(setup: &Setup, mut strategy: Box<dyn DynStrategy>) -> Result<Self> {
        let game = setup.scene.game(&setup.options);
        game.validate().map_err(Error::refused)?;
        strategy.prepare(game.world());
        let mut pair = Self {
            before: game.save(),
            shared: Arc::new(Shared {
                game,
                strategy,
                tickets: AtomicU64::new(0),
                manual: ManualSchedule::default(),
            }),
            requests: setup.scene.requests(),
            workers: Vec::new(),
        };
        for (thread, request) in pair.requests.into_iter().enumerate() {
            let shared = pair.shared.clone();
            let worker = std::thread::Builder::new()
                .name(format!("stepped {thread}"))
                .spawn(move || shared.manual.carry(thread, || shared.act(thread, request)));
            pair.workers
                .push(worker.map_err(|cause| Error::failed(format!("cannot start a thread: {cause}")))?);
        }
        Ok(pair)
    }

    pub fn world(&self) -> &World {
        self.shared.game.world()
    }

    pub fn run_to_next_gate(&mut self, thread: usize) -> Result<Report> {
        self.shared.manual.lend(thread).ok_or_else(|| {
            // Joining such a thread would never return.
            self.workers.clear();
            Error::failed(format!("thread {thread} never came to its next step"))
        })
    }

    /// Ends both threads, wherever they are held.
    pub fn unwind(&mut self) {
        self.shared.manual.dismiss();
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
    }

    /// For when both actions have ended. It checks them as the admin stage checks a frame.
    pub fn sum_up(&mut self, is_sound: bool) -> Result<Summary> {
        let failed = || Error::failed("a stepped thread failed");
        let ended: Vec<_> = self.workers.drain(..).filter_map(|worker| worker.join().ok()).collect();
        let mut record = gather(self.requests, &ended.try_into().map_err(|_| failed())?);
        let game = &mut Arc::get_mut(&mut self.shared).ok_or_else(failed)?.game;
        game.take_in(&record.outcomes, &record.effects, &mut Vec::new());

        // Without synchronisation a ticket says only which thread was started first, so the other order may explain it.
        let mut audits = Vec::new();
        for _ in 0..if is_sound { 1 } else { 2 } {
            audits.push((record.order[0] as usize, audit::replay(&self.before, &record, game)));
            record.order.reverse();
        }
        let anomalies = audit::relink_and_list_anomalies(&self.before, &record, game);
        Ok(Summary { audits, anomalies, conflicts: explain::detail(&record, game).conflicts })
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        self.unwind();
    }
}

impl Shared {
    fn act(&self, thread: usize, request: Request) -> (Log, Recorder) {
        let (mut log, mut recorder) = (Log::default(), Recorder::new(thread));
        let stage = FrameContext {
            world: self.game.world(),
            rules: self.game.rules(),
            tickets: Some(&self.tickets),
            schedule: Some(&self.manual),
        };
        self.strategy.run(stage, thread, &[request], &mut log, Some(&mut recorder));
        (log, recorder)
    }
}

fn gather(requests: [Request; 2], ended: &[(Log, Recorder); 2]) -> FrameRecord {
    let mut record = FrameRecord { requests: requests.into(), threads: vec![0, 1], ..FrameRecord::default() };
    for (log, recorder) in ended {
        record.outcomes.extend_from_slice(&log.outcomes);
        record.effects.extend_from_slice(&log.buffers.effects);
        record.timings.extend_from_slice(&recorder.timings);
        record.conflicts.extend_from_slice(&recorder.conflicts);
    }
    record.order = if ended[0].0.tickets < ended[1].0.tickets { vec![0, 1] } else { vec![1, 0] };
    record
}
