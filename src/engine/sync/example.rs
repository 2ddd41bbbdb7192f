//! One lock round every action, which threads get in the order in which they asked.

use super::StrategyInfo;
use super::gate::Step;
use super::recorder::Probe;
use super::strategy::Atomically;
use super::turn::{Finally, Turn};
use crate::engine::game::{Outcome, Request};
use crate::engine::probe::Contested;
use crate::runtime::primitives::AtomicU64;
use crate::runtime::primitives::Ordering::SeqCst;

pub const INFO: StrategyInfo = StrategyInfo {
    holds_locks: true,
    ..StrategyInfo::new("fair-lock", "One lock for the whole world: first come, first served.", |options| {
        FairLock::default().boxed(options)
    })
};

#[derive(Default)]
struct FairLock {
    arrived: AtomicU64,
    served: AtomicU64,
}

impl Atomically for FairLock {
    type Scratch = ();

    fn act<P: Probe>(&self, turn: &mut Turn<'_, P>, _: &mut (), request: &Request) -> Outcome {
        turn.usher().before(Step::Lock(Contested::World));
        let place = self.arrived.fetch_add(1, SeqCst);
        let is_our_turn = || self.served.load(SeqCst) == place;
        if !is_our_turn() {
            turn.wait_until(None, Contested::World, |_| is_our_turn());
        }
        let _held = Finally(|| self.served.store(place + 1, SeqCst));
        turn.probe.locked(|| turn.stage.board.map.bounds());
        let outcome = turn.perform_directly(request);
        turn.usher().before(Step::Unlock);
        outcome
    }
}
