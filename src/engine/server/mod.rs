//! The server: a game, a strategy, a balancer, and the pool of workers that runs its frames.

mod accounts;
mod admin;
pub mod audit;
mod change;
mod dispatch;
pub mod explain;
mod frame;
mod gateway;
mod meter;
mod names;
mod past;
mod pilot;
mod pipelines;
mod pool;
pub mod record;
mod runner;
mod save_sink;
mod schedulers;
mod seat;
mod snapshot;
mod stream;
mod switching;

pub use crate::engine::game::Newcomer;
pub use accounts::{Accounts, HostFiles};
pub use change::{Change, Switch};
pub use gateway::Gateway;
pub use names::{check_options, parameters, parameters_in_force, replace_absent};
pub use past::{FrameHistory, HistoryView, Moment, Past};
pub use pilot::{Pilot, PilotNews, Planner};
pub use save_sink::{SaveSink, Setup, is_replayable};
pub use seat::LocalSeat;

use crate::engine::config::Options;
use crate::engine::game::{Game, Rules};
use crate::engine::probe::{AuditStatus, FrameDetail, FrameStats};
use crate::engine::sync;
use crate::engine::sync::{DynStrategy, StrategyInfo};
use crate::engine::world::Map;
use crate::error::{Error, Result};
use dispatch::Dispatcher;
use pipelines::Pipelines;
use pool::WorkerPool;
use schedulers::{Schedule, Shape};
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub struct Server {
    accounts: Arc<dyn Accounts>,
    core: Core,
    pool: WorkerPool,
    /// The scheduler's graph or queues, kept from one run to the next.
    schedule: Option<(Shape, Box<dyn Schedule>)>,
    /// The depth that the user named, which a resized map keeps.
    chosen_depth: Option<u32>,
    last_stats: Option<FrameStats>,
    last_detail: Option<Arc<FrameDetail>>,
    /// The workers' next actions were chosen before the latest change, or not at all.
    needs_replies: bool,
    /// Set by a worker's panic, after which the world cannot be trusted.
    failure: Option<Error>,
    /// Why a script was stopped, kept for the next run because the frames before it had to be handed over.
    deferred: Option<Error>,
}

/// What the workers read during their stages, and the admin stage changes.
struct Core {
    options: Options,
    game: Game,
    info: &'static StrategyInfo,
    strategy: Box<dyn DynStrategy>,
    /// It may assign while others read the rest.
    dispatcher: Mutex<Dispatcher>,
    pipelines: Pipelines,
    audit: Option<AuditStatus>,
    history: Option<Box<dyn FrameHistory>>,
    save_sink: Option<Box<dyn SaveSink>>,
    gateways: Vec<Box<dyn Gateway>>,
    /// It races a server that is kept, and so pays for tickets as that one does.
    races_a_saved_world: bool,
    /// The worker of each player's latest action.
    threads_of: Vec<u8>,
    /// Frames have run without synchronisation since the world was last mended.
    is_damaged: bool,
    /// Of the overlaps that stood after the last frame that was kept.
    origins: Vec<Arc<crate::engine::probe::OverlapOrigin>>,
}

impl Server {
    /// Frame 0 of a new world. The map already holds the quests that the options name.
    pub fn new(options: Options, map: Arc<Map>) -> Result<Self> {
        check_options(&options)?;
        map.check().map_err(Error::refused)?;
        let mut game = Game::new(map, &options)?;
        game.set_pipelines(options.pipelines);
        Self::of_game(options, game)
    }

    fn of_game(mut options: Options, game: Game) -> Result<Self> {
        let info = sync::named(&options.sync)?;
        let (pool, chosen_depth) = (WorkerPool::new(info.workers(options.threads), &options)?, options.depth);
        options.pin = pool.is_pinned;
        let core = Core {
            game,
            info,
            strategy: (info.build)(&options),
            dispatcher: Dispatcher::new(&options)?.into(),
            pipelines: Pipelines::default(),
            audit: options.audit.then(AuditStatus::default),
            history: None,
            save_sink: None,
            gateways: Vec::new(),
            races_a_saved_world: false,
            threads_of: Vec::new(),
            is_damaged: false,
            origins: Vec::new(),
            options,
        };
        let mut server = Self {
            accounts: Arc::new(HostFiles::default()),
            core,
            pool,
            schedule: None,
            chosen_depth,
            last_stats: None,
            last_detail: None,
            needs_replies: true,
            failure: None,
            deferred: None,
        };
        server.catch_up_with_game();
        Ok(server)
    }

    /// A second server on a copy of this world.
    pub fn fork(&self) -> Result<Self> {
        let game = &self.core.game;
        Self::resume(self.setup(), game.restore(game.save(), game.world().tree.layout().clone()))
    }

    /// The same, sharing its work as `options` say. Their rules and counts must be this world's.
    pub fn fork_with(&self, options: Options) -> Result<Self> {
        let game = &self.core.game;
        let copy = game.restore(game.save(), game.world().tree.layout().clone());
        let mut fork = Self::resume(Setup { options, ..self.setup() }, copy)?;
        fork.mend_for(fork.core.info)?;
        fork.catch_up_with_game();
        Ok(fork)
    }

    /// Comes after any change from outside a frame.
    fn catch_up_with_game(&mut self) {
        let Core { options, game, .. } = &mut self.core;
        describe_game(game, options);
        self.core.prepare_frame();
        self.core.assign(&self.pool.next_requests);
        if self.last_stats.is_none() || self.core.threads_of.len() != self.core.game.players().len() {
            self.last_detail = None;
            self.core.note_threads(&self.pool.next_requests);
        }
        (self.needs_replies, self.deferred) = (true, None);
    }

    /// The options in force, with the counts and the depth filled in.
    pub fn options(&self) -> &Options {
        &self.core.options
    }

    pub fn frame(&self) -> u64 {
        self.core.game.frame()
    }

    pub fn world_hash(&self) -> u64 {
        self.core.game.hash()
    }

    pub fn audit(&self) -> Option<&AuditStatus> {
        self.core.audit.as_ref()
    }
}

/// Sets the options that are part of a game's state to that game's.
fn describe_game(game: &Game, options: &mut Options) {
    options.players = Some(game.resident_count());
    options.apples = Some(game.apple_count());
    options.pipelines = game.pipeline_entities().is_some();
    options.depth = Some(game.world().layout().depth());
    let Rules { seed, range, physics, always_write, workload } = *game.rules();
    if workload != options.rules_of_workload() {
        options.set_workload(options.workload, workload);
    }
    (options.seed, options.range, options.physics, options.always_write) =
        (seed, range, physics, always_write);
}

#[cfg(test)]
pub mod tests;

/// How long to run.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// At most so many.
    pub frames: u64,
    /// The first frame that begins after this is the last.
    pub deadline: Option<Instant>,
    /// Records the last frame in detail.
    pub record_last: bool,
}
