//! One lock round every action: plainly right, and never parallel.

use super::StrategyInfo;
use super::context::{ActionContext, Finally};
use super::recorder::Probe;
use super::schedule::YieldPoint;
use super::strategy::Strategy;
use crate::engine::game::{Outcome, Request};
use crate::engine::probe::Contested;
use crate::runtime::primitives::SpinLock;
use crossbeam::utils::CachePadded;

pub const INFO: StrategyInfo = StrategyInfo {
    holds_locks: true,
    ..StrategyInfo::new(
        "global-lock",
        "One lock for the whole world: correct, but the threads only take turns.",
        |options| GlobalLock::default().boxed(options),
    )
};

#[derive(Default)]
struct GlobalLock(CachePadded<SpinLock>);

impl Strategy for GlobalLock {
    type Scratch = ();

    #[inline]
    fn run<P: Probe>(&self, action: &mut ActionContext<'_, P>, _: &mut (), request: &Request) -> Outcome {
        action.yielder().before(YieldPoint::Lock(Contested::World));
        action.lock(&self.0, Contested::World);
        let _held = Finally(|| self.0.unlock());
        action.probe.locked(|| action.frame.world.map.bounds());
        let outcome = action.perform_directly(request);
        action.yielder().before(YieldPoint::Unlock);
        outcome
    }
}
