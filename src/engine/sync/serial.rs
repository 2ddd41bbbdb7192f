//! One thread and no synchronisation: the baseline for speed, and the reference for what is right.

use super::context::ActionContext;
use super::recorder::Probe;
use super::strategy::Strategy;
use super::{Concurrency, StrategyInfo};
use crate::engine::game::Outcome;

pub const INFO: StrategyInfo = StrategyInfo {
    concurrency: Concurrency::OneThread,
    ..StrategyInfo::new(
        "serial",
        "One thread runs every action: the baseline, and the reference for the audit.",
        |options| Unsynchronised.boxed(options),
    )
};

pub struct Unsynchronised;

impl Strategy for Unsynchronised {
    type Scratch = ();

    #[inline(always)]
    fn run(&self, action: &mut ActionContext<impl Probe>, _: &mut ()) -> Outcome {
        action.perform()
    }
}
