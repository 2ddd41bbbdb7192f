//! Strategies: the ways in which an action is made atomic. Each one is a file here, which gives the
//! game's rules an [`Access`](crate::engine::game::Access) of its own.
//! The [`rivals`] and users' own go through [`plugin`] instead.

mod context;
mod global_lock;
mod list_locks;
mod locks;
mod none;
pub mod plugin;
mod precise;
mod recorder;
mod regions;
mod rivals;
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
pub use schedule::{Finding, Hold, Schedule, YieldPoint};
pub use strategy::{DynStrategy, Log};
pub use unordered_locks::unordered_locks;

use crate::engine::config::{Family, Options, Parameter, Registry, is_script};
use crate::error::{Error, Result};

static STRATEGIES: Registry<StrategyInfo> = Registry::new(&[
    serial::INFO,
    global_lock::INFO,
    locks::INFO,
    rw_locks::INFO,
    plugin::of_strategy::<rivals::WoundWait>(),
    stm::INFO,
    precise::INFO,
    plugin::of_strategy::<rivals::NoRec>(),
    plugin::of_strategy::<rivals::TicToc>(),
    regions::INFO,
    plugin::of_batch_strategy::<rivals::BlockStm>(),
    plugin::of_batch_strategy::<rivals::Aria>(),
    none::INFO,
]);

/// Every strategy. The side panel, `--help` and the tests all read this list.
pub fn strategies() -> &'static [StrategyInfo] {
    STRATEGIES.all()
}

pub fn register(info: StrategyInfo) {
    STRATEGIES.add(info);
}

#[derive(Clone, Copy)]
pub struct StrategyInfo {
    pub name: &'static str,
    pub summary: &'static str,
    pub family: Family,
    pub parameters: &'static [Parameter],
    pub counters: &'static [&'static str],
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
    /// It owns the whole request stage, and decides for itself who runs what and when.
    Batch,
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
            family: Family::Other,
            parameters: &[],
            counters: &[],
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
    if is_script(name) {
        return Ok(&plugin::SCRIPT);
    }
    let found = strategies().iter().find(|info| info.name == name);
    let names = strategies().iter().map(|info| info.name).chain(["FILE.rhai"]);
    found.ok_or_else(|| Error::unknown_name("strategy", name, names))
}
