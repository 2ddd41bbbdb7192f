//! What a strategy has to write, and the loop that runs one worker's actions under it.

use super::context::{ActionContext, FrameContext};
use super::recorder::{Probe, Recorder};
use super::schedule::Hold;
use crate::engine::config::{Hits, Options, Verb};
use crate::engine::game::{ActionBuffers, ActionKind, EffectKind, Outcome, Request};
use crate::engine::probe::{Counters, Histograms};
use crate::engine::world::World;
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

    /// For the stepper: the locks that it takes inside its steps, and that are held now.
    fn holds(&self, _world: &World) -> Vec<Hold> {
        Vec::new()
    }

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
    fn holds(&self, _world: &World) -> Vec<Hold> {
        Vec::new()
    }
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
    pub buffers: ActionBuffers,
    /// Under a batch strategy: the requests of `outcomes`, and the time in which the worker had nothing to do.
    pub committed: Vec<Request>,
    pub idle_ns: u64,
}

impl Log {
    /// The admin has read the last outcomes, so their cache lines must be won back before they are
    /// written. In one sweep those misses overlap; among actions, each would stall the next lock.
    pub fn make_room_for(&mut self, requests: &[Request]) {
        self.outcomes.clear();
        self.outcomes.extend(requests.iter().map(Outcome::begin));
        self.tickets.fill(0);
    }

    /// Of the latest actions, which were these requests. One pass afterwards costs less than counting in each.
    pub(super) fn count_sub_actions(
        &mut self,
        frame: FrameContext<'_>,
        requests: &[Request],
        first_effect: usize,
    ) {
        let (counters, outcomes) =
            (&mut self.counters, &self.outcomes[self.outcomes.len() - requests.len()..]);
        let (mut kinds, mut moved, mut wrote) = ([0; ActionKind::Generated as usize + 1], 0, 0);
        for (request, outcome) in requests.iter().zip(outcomes) {
            let has_moved = outcome.player != request.player;
            kinds[request.kind as usize] += 1;
            (moved, wrote) =
                (moved + u64::from(has_moved), wrote + u64::from(has_moved | (outcome.gained != 0)));
        }
        let [_, eats, attacks, shots, _, _, assaults, generated] = kinds;
        // Scripted actions are counted by their effects.
        let (eats, attacks, scripted) = if frame.rules.workload.hits == Hits::All {
            (0, 0, generated + eats + attacks)
        } else {
            (eats, attacks, generated)
        };
        counters.sub_actions[Verb::Move as usize] += requests.len() as u64 - scripted + 2 * shots;
        counters.sub_actions[Verb::Eat as usize] += eats;
        counters.sub_actions[Verb::Attack as usize] += attacks + shots + assaults;
        let mut actions = requests.iter().zip(outcomes);
        for effects in
            self.buffers.effects[first_effect..].chunk_by(|one, other| one.player.id() == other.player.id())
        {
            let mut has_gained = false;
            for effect in effects {
                match effect.kind {
                    EffectKind::Moved { .. } => counters.sub_actions[Verb::Move as usize] += 1,
                    EffectKind::Searched { verb, .. } => counters.sub_actions[verb as usize] += 1,
                    EffectKind::Hit { gained, .. } => has_gained |= gained != 0,
                }
            }
            let action = actions.find(|(request, _)| request.player.id() == effects[0].player.id());
            wrote += u64::from(
                has_gained && action.is_some_and(|(request, outcome)| request.player == outcome.player),
            );
        }
        (counters.moved, counters.wrote) = (counters.moved + moved, counters.wrote + wrote);
    }

    pub fn begin_frame(&mut self) {
        self.outcomes.clear();
        self.tickets.clear();
        self.buffers.effects.clear();
        self.committed.clear();
        (self.counters, self.idle_ns) = (Counters::default(), 0);
    }
}

/// It is aligned so that which of the strategy's atomics share a cache line does not depend on the allocator.
#[repr(align(64))]
struct Runner<S: Strategy> {
    strategy: S,
    /// By thread. Each mutex is only ever taken by its own worker.
    scratches: Vec<CachePadded<Mutex<S::Scratch>>>,
}

impl<S: Strategy> DynStrategy for Runner<S> {
    fn prepare(&mut self, world: &World) {
        self.strategy.prepare(world);
    }

    fn holds(&self, world: &World) -> Vec<Hold> {
        self.strategy.holds(world)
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
            None if frame.rules.has_scripts() => {
                self.run_with(frame, thread, requests, log, &mut super::recorder::Scripted)
            }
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
        let Log { outcomes, tickets, counters, buffers, .. } = log;
        let first_effect = buffers.effects.len();
        counters.actions += requests.len() as u64;
        let Some(request) = requests.first() else { return };
        let mut action = ActionContext { frame, thread, request, ticket: 0, buffers, counters, probe };
        for request in requests {
            action.request = request;
            action.probe.begin(request.player.id());
            outcomes.push(self.strategy.run(&mut action, &mut scratch));
            action.probe.end();
            if frame.tickets.is_some() {
                tickets.push(action.ticket);
            }
        }
        log.count_sub_actions(frame, requests, first_effect);
        S::tally(&mut scratch, log);
    }
}
