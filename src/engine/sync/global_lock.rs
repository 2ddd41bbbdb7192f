//! One lock round every action: plainly right, and never parallel.

use super::StrategyInfo;
use super::gate::Step;
use super::recorder::Probe;
use super::strategy::Atomically;
use super::turn::{Finally, Turn};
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

impl Atomically for GlobalLock {
    type Scratch = ();

    #[inline]
    fn act<P: Probe>(&self, turn: &mut Turn<'_, P>, _: &mut (), request: &Request) -> Outcome {
        turn.usher().before(Step::Lock(Contested::World));
        turn.lock(&self.0, Contested::World);
        let _held = Finally(|| self.0.unlock());
        turn.probe.locked(|| turn.stage.board.map.bounds());
        let outcome = turn.perform_directly(request);
        turn.usher().before(Step::Unlock);
        outcome
    }
}
