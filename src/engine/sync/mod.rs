//! Strategies: the ways in which an action is made atomic. Each one is a file here, which gives the
//! game's rules an [`Access`](crate::engine::game::Access) of its own. `docs/extending.md` shows how to add one.

mod context;
#[cfg(test)]
pub mod example;
mod global_lock;
mod list_locks;
mod locks;
mod none;
mod precise;
mod recorder;
mod regions;
mod rw_locks;
mod schedule;
mod serial;
mod stm;
mod strategy;
mod unordered_locks;
mod write_log;
mod write_set;

pub use context::FrameContext;
pub use recorder::{Recorder, Timing};
pub use regions::RegionGrid;
pub use schedule::{Finding, Schedule, YieldPoint};
pub use strategy::{DynStrategy, Log};
pub use unordered_locks::unordered_locks;

use crate::engine::config::Options;
use crate::error::{Error, Result};

/// Every strategy. The side panel, `--help` and the tests all read this list.
pub const STRATEGIES: &[StrategyInfo] = &[
    serial::INFO,
    global_lock::INFO,
    locks::INFO,
    rw_locks::INFO,
    stm::INFO,
    precise::INFO,
    regions::INFO,
    none::INFO,
];

pub struct StrategyInfo {
    pub name: &'static str,
    pub summary: &'static str,
    /// It locks an area for the length of an action.
    pub holds_locks: bool,
    /// It may throw an attempt away.
    pub can_abort: bool,
    /// The STM's options apply to it.
    pub uses_stm: bool,
    /// Its frames equal some serial order of their actions.
    pub is_sound: bool,
    pub concurrency: Concurrency,
    pub build: fn(&Options) -> Box<dyn DynStrategy>,
}

/// Which actions a strategy can bear to have running at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concurrency {
    Any,
    OneThread,
    /// Those in different regions of one colour. See [`RegionGrid`].
    ByRegion,
}

impl StrategyInfo {
    /// A sound strategy with nothing special about it.
    const fn new(
        name: &'static str,
        summary: &'static str,
        build: fn(&Options) -> Box<dyn DynStrategy>,
    ) -> Self {
        Self {
            name,
            summary,
            holds_locks: false,
            can_abort: false,
            uses_stm: false,
            is_sound: true,
            concurrency: Concurrency::Any,
            build,
        }
    }

    /// How many workers it uses when `threads` are asked for.
    pub fn workers(&self, threads: usize) -> usize {
        if self.concurrency == Concurrency::OneThread { 1 } else { threads }
    }

    pub(crate) fn view(&self, threads: usize) -> crate::engine::probe::StrategyView {
        crate::engine::probe::StrategyView {
            workers: self.workers(threads),
            uses_stm: self.uses_stm,
            is_sound: self.is_sound,
        }
    }
}

pub fn named(name: &str) -> Result<&'static StrategyInfo> {
    let found = STRATEGIES.iter().find(|info| info.name == name);
    found.ok_or_else(|| Error::unknown_name("strategy", name, STRATEGIES.iter().map(|info| info.name)))
}
