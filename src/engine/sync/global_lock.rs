//! One lock round every action: plainly right, and never parallel.

use super::StrategyInfo;
use super::context::ActionContext;
use super::recorder::Probe;
use super::strategy::Strategy;
use crate::engine::config::Family;
use crate::engine::game::Outcome;
use crate::runtime::primitives::SpinLock;
use crossbeam::utils::CachePadded;

pub const INFO: StrategyInfo = StrategyInfo {
    family: Family::Locks,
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

    #[inline(always)]
    fn run(&self, action: &mut ActionContext<impl Probe>, _: &mut ()) -> Outcome {
        let _held = action.lock_world(&self.0);
        action.perform()
    }
}
