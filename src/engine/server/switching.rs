//! Applying a change between two frames. One that is refused leaves the server as it was.

use super::dispatch::Dispatcher;
use super::pool::WorkerPool;
use super::{Change, Server, Switch, check_options};
use crate::engine::config::{Options, Role};
use crate::engine::game::Rules;
use crate::engine::probe::{AuditStatus, Histograms};
use crate::engine::sync;
use crate::engine::world::Map;
use crate::error::Result;
use std::sync::Arc;

impl Server {
    pub fn apply(&mut self, change: Change) -> Result<()> {
        // A new world tells the save sink itself, since no log could describe it.
        let is_logged =
            self.core.save_sink.is_some() && !matches!(change, Change::Restart | Change::Open(..));
        let logged = is_logged.then(|| change.clone());
        self.make(change)?;
        logged.inspect(|change| self.tell_save_sink(Some(change)));
        Ok(())
    }

    fn make(&mut self, change: Change) -> Result<()> {
        let game = &mut self.core.game;
        match change {
            Change::Restart => {
                let (options, map) = (
                    Options { depth: self.chosen_depth, ..self.core.options.clone() },
                    game.world().map.clone(),
                );
                return self.start_over(options, map);
            }
            Change::Open(options, map) => return self.start_over(*options, map),
            Change::SetMap(map) => {
                let layout = game.world().tree.layout().clone();
                game.set_map(map, self.chosen_depth)?;
                // A record names leaves, which a resized map does not have.
                self.last_detail.take_if(|_| !Arc::ptr_eq(&layout, game.world().tree.layout()));
            }
            Change::AddPlayers(newcomers) => game.add_players(&newcomers)?,
            Change::RemovePlayers(ids) => game.remove_players(&ids),
            Change::People(passages) => game.let_pass(&passages),
            Change::Orders(orders) => {
                game.give_orders(&orders);
                self.follow_orders();
                return Ok(());
            }
            Change::Switch(switch) => self.switch(&switch)?,
        }
        self.catch_up_with_game();
        Ok(())
    }

    fn start_over(&mut self, options: Options, map: Arc<Map>) -> Result<()> {
        self.succeed_with(Self::new(options, map)?)?;
        Ok(())
    }

    fn switch(&mut self, switch: &Switch) -> Result<()> {
        let mut options = self.core.options.clone();
        switch.apply_to(&mut options);
        check_options(&options)?;
        let game = &mut self.core.game;
        match *switch {
            Switch::Players(count) => game.set_counts(count, game.apple_count())?,
            Switch::Apples(count) => game.set_counts(game.resident_count(), count)?,
            Switch::Range(_) | Switch::Workload(..) | Switch::Physics(_) | Switch::AlwaysWrite(_) => {
                game.set_rules(Rules::of(&options))?
            }
            Switch::Pipelines(on) => game.set_pipelines(on),
            Switch::Depth(depth) => {
                game.set_depth(depth);
                (self.chosen_depth, self.last_detail) = (Some(depth), None);
            }
            Switch::Audit(on) => self.core.audit = on.then(|| self.core.audit.take().unwrap_or_default()),
            Switch::Balancer(_) | Switch::Script(Role::Balancer, ..) => {
                self.core.dispatcher = Dispatcher::new(&options)?.into()
            }
            Switch::Sync(_)
            | Switch::Script(Role::Strategy, ..)
            | Switch::Threads(_)
            | Switch::Pin(_)
            | Switch::Parameter(..)
            | Switch::Simulate(_)
            | Switch::Protocol(_)
            | Switch::Granularity(_)
            | Switch::Contention(_)
            | Switch::PartialRollback(_) => self.replace_strategy(&options)?,
            Switch::Scheduler(_) | Switch::Batch(_) => {}
            Switch::Explain(_) | Switch::Quests(_) | Switch::Map(_) => {}
            Switch::Checkpoint(_) | Switch::CheckpointEvery(_) => {}
        }
        self.core.options = options;
        Ok(())
    }

    fn replace_strategy(&mut self, options: &Options) -> Result<()> {
        let info = sync::named(&options.sync)?;
        let workers = info.workers(options.threads);
        let needs_pool = (workers, options.pin, options.simulate.is_on())
            != (self.pool.lanes.count(), self.core.options.pin, self.pool.threads.is_none());
        let pool = needs_pool.then(|| WorkerPool::new(workers, options)).transpose()?;
        if options.pin && pool.as_ref().is_some_and(|pool| !pool.is_pinned) {
            return Err(crate::error::Error::refused("this system does not let threads be pinned to cores"));
        }
        // A script may be right, and must not be blamed for what the strategy before it did.
        self.mend_if(info.is_sound || options.scripts.sync.is_some())?;
        if let Some(pool) = pool {
            self.pool = pool;
        }
        self.pool.lanes.each(|_, lane| lane.log.histograms = Histograms::default());
        let core = &mut self.core;
        (core.info, core.strategy) = (info, (info.build)(options));
        core.dispatcher = Dispatcher::new(options)?.into();
        core.audit = options.audit.then(AuditStatus::default);
        // What was recorded was the work of another strategy, or of other threads.
        (self.last_stats, self.last_detail) = (None, None);
        Ok(())
    }

    /// A sound strategy is never handed a world that races have damaged.
    pub(super) fn mend_for(&mut self, info: &sync::StrategyInfo) -> Result<()> {
        self.mend_if(info.is_sound)
    }

    fn mend_if(&mut self, is_needed: bool) -> Result<()> {
        if self.core.is_damaged && is_needed {
            self.core.game.mend()?;
            self.core.is_damaged = false;
        }
        Ok(())
    }
}
