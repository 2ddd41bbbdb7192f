//! One lock round every action, which threads get in the order in which they asked.

use super::StrategyInfo;
use super::context::ActionContext;
use super::recorder::Probe;
use super::strategy::Strategy;
use crate::engine::game::Outcome;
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

    fn run(&self, action: &mut ActionContext<impl Probe>, _: &mut ()) -> Outcome {
        let place = self.arrived.fetch_add(1, SeqCst);
        action.acquire(Contested::World, || None, || self.served.load(SeqCst) == place);
        let _held = action.holding_world(|| self.served.store(place + 1, SeqCst));
        action.perform()
    }
}
