//! What the server tells whoever keeps its world on a disk, and how a kept world is brought back.

use super::pool::Lanes;
use super::{Change, Core, HostFiles, Server, check_options};
use crate::engine::config::Options;
use crate::engine::game::{Game, Outcome, Summary};
use crate::engine::probe::SaveStatus;
use crate::engine::sync;
use crate::engine::sync::Concurrency;
use crate::engine::world::EntityId;
use crate::error::{Error, Result};

/// All that a server needs besides its game, to go on as it was.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub options: Options,
    /// The depth that the user named, which a resized map keeps.
    pub chosen_depth: Option<u32>,
    /// Frames have run without synchronisation since the world was last mended.
    pub is_damaged: bool,
}

/// Every call but `close` returns without waiting for a disk.
pub trait SaveSink: Send + Sync {
    /// Some of the actions of the frame that has just ended. Without tickets, they took effect in
    /// this order, after those that came before.
    fn take_actions(&mut self, game: &Game, outcomes: &[Outcome], tickets: &[u64]);
    /// What the frame's scripted actions did, in any order.
    fn take_effects(&mut self, game: &Game, effects: &[crate::engine::game::Effect]);
    /// Follows the frame's actions. One that is not serializable cannot be replayed.
    fn end_frame(&mut self, game: &Game, regrown: &[EntityId], is_serializable: bool);
    /// The world was changed between frames: by `change`, or in a way that no change describes.
    fn take_change(&mut self, game: &Game, setup: Setup, change: Option<&Change>);
    /// Keeps the world where the next will not prune it, with a last checkpoint if it can be trusted.
    fn set_aside(&mut self, last: Option<Summary>, host_files: &HostFiles) -> Result<()>;
    /// Does what is overdue while no frame runs. Says whether the status has changed.
    fn tend(&mut self, game: &Game) -> bool;
    fn problem(&self) -> Option<String>;
    fn status(&self) -> SaveStatus;
    /// Waits until all is on the disk, with a last checkpoint if the world can be trusted.
    fn close(self: Box<Self>, last: Option<Summary>) -> Result<()>;
    /// Stops as a killed process would: nothing more reaches the disk.
    fn cut_off(self: Box<Self>);
}

/// Whether frames under these options equal some serial order of their actions.
pub fn is_replayable(options: &Options) -> bool {
    sync::named(&options.sync).is_ok_and(|info| info.is_sound)
}

impl Server {
    /// A server on a world that was kept.
    pub fn resume(setup: Setup, game: Game) -> Result<Self> {
        check_options(&setup.options)?;
        let mut server = Self::of_game(setup.options, game)?;
        (server.chosen_depth, server.core.is_damaged) = (setup.chosen_depth, setup.is_damaged);
        Ok(server)
    }

    /// Runs a frame serially, with the players' actions in this order.
    pub fn replay(&mut self, order: &[EntityId]) -> Result<()> {
        let Core { game, pipelines, .. } = &mut self.core;
        pipelines.run_serially(game);
        game.replay(order).map_err(Error::failed)?;
        pipelines.commit(game);
        self.catch_up_with_game();
        Ok(())
    }

    pub fn game(&self) -> &Game {
        &self.core.game
    }

    pub fn setup(&self) -> Setup {
        let Core { options, is_damaged, .. } = &self.core;
        Setup { options: options.clone(), chosen_depth: self.chosen_depth, is_damaged: *is_damaged }
    }

    /// For the rival of a world that is being saved, so that both do the same work.
    pub fn draw_tickets_as_if_saved(&mut self, on: bool) {
        self.core.races_a_saved_world = on;
    }

    pub fn save_sink(&self) -> Option<&dyn SaveSink> {
        self.core.save_sink.as_deref()
    }

    /// The save sink must hold the world as it is now. One that was there before is closed.
    pub fn save_to(&mut self, save_sink: Box<dyn SaveSink>) -> Result<()> {
        let closed = self.stop_saving();
        let moved = self.accounts.keep_in(Some(&save_sink.status().folder));
        self.core.save_sink = Some(save_sink);
        closed.and(moved)
    }

    /// Waits until the world as it is now is on the disk, if it is being kept.
    pub fn stop_saving(&mut self) -> Result<()> {
        let Some(save_sink) = self.core.save_sink.take() else { return Ok(()) };
        let flushed = self.accounts.keep_in(None);
        save_sink.close(self.trusted_summary()).and(flushed)
    }

    /// Leaves the disk as a crash would.
    pub fn cut_off_save_sink(&mut self) {
        _ = self.accounts.keep_in(None);
        self.core.save_sink.take().into_iter().for_each(SaveSink::cut_off);
    }

    pub fn tend_save_sink(&mut self) -> bool {
        let Core { save_sink, game, .. } = &mut self.core;
        self.failure.is_none() && save_sink.as_mut().is_some_and(|save_sink| save_sink.tend(game))
    }

    fn trusted_summary(&self) -> Option<Summary> {
        self.failure.is_none().then(|| self.core.game.summary())
    }

    /// Puts a new world in this one's place. If this one is being kept it is set aside, and the new one
    /// is kept from now on. The accounts go to both.
    pub(super) fn succeed_with(&mut self, mut next: Self) -> Result<()> {
        let last = self.trusted_summary();
        if let Some(save_sink) = &mut self.core.save_sink {
            save_sink.set_aside(last, &self.accounts.files())?;
        }
        (next.core.save_sink, next.accounts) = (self.core.save_sink.take(), self.accounts.clone());
        next.core.history = self.core.history.take();
        next.core.history.iter_mut().for_each(|history| history.clear());
        self.replace_with(next);
        self.tell_save_sink(None);
        Ok(())
    }

    pub(super) fn tell_save_sink(&mut self, change: Option<&Change>) {
        let setup = self.setup();
        if let (Some(save_sink), None) = (&mut self.core.save_sink, &self.failure) {
            save_sink.take_change(&self.core.game, setup, change);
        }
    }
}

impl Core {
    /// One worker's order is known without tickets, and so is that of regions.
    pub(super) fn save_sink_needs_tickets(&self) -> bool {
        (self.save_sink.is_some() || self.races_a_saved_world)
            && self.info.is_sound
            && (self.info.concurrency == Concurrency::Batch
                || self.info.concurrency == Concurrency::Any && self.options.threads > 1)
    }

    /// Comes after the game's frame has ended, and before the logs are written over.
    pub(super) fn save_frame(
        &self,
        save_sink: &mut dyn SaveSink,
        lanes: &Lanes,
        regrown: &[EntityId],
        has_tickets: bool,
    ) {
        let phases = lanes.read(0).log_ends.len();
        for phase in 0..phases {
            lanes.read_each(|_, lane| {
                let actions =
                    phase.checked_sub(1).map_or(0, |last| lane.log_ends[last])..lane.log_ends[phase];
                let tickets = if has_tickets { &lane.log.tickets[actions.clone()] } else { &[] };
                save_sink.take_actions(&self.game, &lane.log.outcomes[actions], tickets);
            });
        }
        lanes.read_each(|_, lane| save_sink.take_effects(&self.game, &lane.log.buffers.effects));
        save_sink.end_frame(&self.game, regrown, self.info.is_sound);
    }
}
