//! The serial code on many threads, to show what goes wrong.
//!
//! All shared data is atomic words, so the races are real but never undefined behaviour. They
//! corrupt the tree's lists too, which the admin stage relinks after every frame.

use super::StrategyInfo;
use super::serial::Unsynchronised;
use super::strategy::Strategy;

pub const INFO: StrategyInfo = StrategyInfo {
    is_sound: false,
    ..StrategyInfo::new(
        "none",
        "No synchronisation: players overlap and life is lost, to show why it is needed.",
        |options| Unsynchronised.boxed(options),
    )
};
