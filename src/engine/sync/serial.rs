//! One thread and no synchronisation: the baseline for speed, and the reference for what is right.

use super::recorder::Probe;
use super::strategy::Atomically;
use super::turn::Turn;
use super::{Schedule, StrategyInfo};
use crate::engine::game::{Outcome, Request};

pub const INFO: StrategyInfo = StrategyInfo {
    schedule: Schedule::OneThread,
    ..StrategyInfo::new(
        "serial",
        "One thread runs every action: the baseline, and the reference for the audit.",
        |options| Unguarded.boxed(options),
    )
};

pub struct Unguarded;

impl Atomically for Unguarded {
    type Scratch = ();

    #[inline]
    fn act<P: Probe>(&self, turn: &mut Turn<'_, P>, _: &mut (), request: &Request) -> Outcome {
        turn.perform_directly(request)
    }
}
