//! What a strategy has to write, and the loop that runs one worker's actions under it.

use super::context::{ActionContext, FrameContext};
use super::recorder::{Probe, Recorder};
use crate::engine::config::Options;
use crate::engine::game::{Outcome, Request};
use crate::engine::probe::{Counters, Histograms};
use crate::engine::world::{QueryBuffer, World};
use crossbeam::utils::CachePadded;
use std::sync::{Mutex, PoisonError};

/// A way to make each action atomic.
pub trait Strategy: Send + Sync + Sized + 'static {
    /// What each worker keeps from one action to the next, so that none allocates.
    type Scratch: Default + Send;

    /// Runs in the admin stage, to size any tables to the world.
    fn prepare(&mut self, _board: &World) {}

    /// Runs one action to its end. It must draw the action's ticket where the action takes effect.
    fn run(&self, action: &mut ActionContext<impl Probe>, scratch: &mut Self::Scratch) -> Outcome;

    /// Hands over whatever was counted in the scratch.
    fn tally(_scratch: &mut Self::Scratch, _log: &mut Log) {}

    fn boxed(self, options: &Options) -> Box<dyn DynStrategy> {
        Box::new(Runner {
            strategy: self,
            scratches: (0..options.threads).map(|_| CachePadded::default()).collect(),
        })
    }
}

/// A strategy as the server uses it: one dynamic call for each worker and stage, and none for each action.
pub trait DynStrategy: Send + Sync {
    fn prepare(&mut self, world: &World);
    /// Adds the outcomes of `requests` to `log`, in their order.
    fn run(
        &self,
        frame: FrameContext<'_>,
        thread: usize,
        requests: &[Request],
        log: &mut Log,
        recorder: Option<&mut Recorder>,
    );
}

/// What one worker's actions came to.
#[derive(Default)]
pub struct Log {
    pub outcomes: Vec<Outcome>,
    /// One for each outcome, if they were drawn.
    pub tickets: Vec<u64>,
    pub counters: Counters,
    /// Not cleared between frames.
    pub histograms: Histograms,
    found: QueryBuffer,
}

impl Log {
    /// The admin has read the last outcomes, so their cache lines must be won back before they are
    /// written. In one sweep those misses overlap; among actions, each would stall the next lock.
    pub fn make_room_for(&mut self, requests: &[Request]) {
        self.outcomes.clear();
        self.outcomes.extend(requests.iter().map(Outcome::begin));
        self.tickets.fill(0);
    }

    pub fn begin_frame(&mut self) {
        self.outcomes.clear();
        self.tickets.clear();
        self.counters = Counters::default();
    }
}

struct Runner<S: Strategy> {
    strategy: S,
    /// By thread. Each mutex is only ever taken by its own worker.
    scratches: Vec<CachePadded<Mutex<S::Scratch>>>,
}

impl<S: Strategy> DynStrategy for Runner<S> {
    fn prepare(&mut self, world: &World) {
        self.strategy.prepare(world);
    }

    fn run(
        &self,
        frame: FrameContext<'_>,
        thread: usize,
        requests: &[Request],
        log: &mut Log,
        recorder: Option<&mut Recorder>,
    ) {
        match recorder {
            None => self.run_with(frame, thread, requests, log, &mut ()),
            Some(recorder) => {
                recorder.read_clock();
                self.run_with(frame, thread, requests, log, recorder);
            }
        }
    }
}

impl<S: Strategy> Runner<S> {
    #[inline(never)]
    fn run_with<P: Probe>(
        &self,
        frame: FrameContext<'_>,
        thread: usize,
        requests: &[Request],
        log: &mut Log,
        probe: &mut P,
    ) {
        let mut scratch = self.scratches[thread].lock().unwrap_or_else(PoisonError::into_inner);
        let Log { outcomes, tickets, counters, found, .. } = log;
        counters.actions += requests.len() as u64;
        let Some(request) = requests.first() else { return };
        let mut action = ActionContext { frame, thread, request, ticket: 0, found, counters, probe };
        for request in requests {
            action.request = request;
            action.probe.begin(request.player.id());
            outcomes.push(self.strategy.run(&mut action, &mut scratch));
            action.probe.end();
            if frame.tickets.is_some() {
                tickets.push(action.ticket);
            }
        }
        S::tally(&mut scratch, log);
    }
}
