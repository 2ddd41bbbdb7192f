//! One lock round every action, which threads get in the order in which they asked.

use super::StrategyInfo;
use super::context::{ActionContext, Finally};
use super::recorder::Probe;
use super::schedule::YieldPoint;
use super::strategy::Strategy;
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

impl Strategy for FairLock {
    type Scratch = ();

    fn run<P: Probe>(&self, action: &mut ActionContext<'_, P>, _: &mut (), request: &Request) -> Outcome {
        action.yielder().before(YieldPoint::Lock(Contested::World));
        let place = self.arrived.fetch_add(1, SeqCst);
        let is_our_turn = || self.served.load(SeqCst) == place;
        if !is_our_turn() {
            action.wait_until(None, Contested::World, |_| is_our_turn());
        }
        let _held = Finally(|| self.served.store(place + 1, SeqCst));
        action.probe.locked(|| action.frame.world.map.bounds());
        let outcome = action.perform_directly(request);
        action.yielder().before(YieldPoint::Unlock);
        outcome
    }
}
