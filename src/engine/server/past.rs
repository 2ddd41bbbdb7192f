//! Looking back at a past frame, and going back to it.

use super::record::FrameRecord;
use super::{Server, Setup, explain};
use crate::engine::config::Options;
use crate::engine::game::{Game, Saved, effects_by_player};
use crate::engine::probe::{FrameStats, Snapshot, StrategyView};
use crate::engine::world::Layout;
use crate::error::{Error, Result};
use std::ops::RangeInclusive;
use std::sync::Arc;

#[derive(Clone)]
pub struct Past {
    /// The same as the previous frame's `after`, unless a change came between them.
    pub before: Arc<Saved>,
    pub after: Arc<Saved>,
    pub layout: Arc<Layout>,
    pub record: Arc<FrameRecord>,
    pub stats: FrameStats,
    pub is_damaged: bool,
    /// Those that it ran under.
    pub options: Options,
    pub strategy: StrategyView,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub frame: u64,
    /// Only so many of the frame's actions, in their order of effect. `None` is the whole frame.
    pub actions: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HistoryView {
    pub frames: RangeInclusive<u64>,
    pub slowest_frame: u64,
    /// Frames that have fallen off the far end.
    pub dropped: u64,
}

/// Where the server puts each frame as it ends. How many are kept is up to the implementation.
pub trait FrameHistory: Send + Sync {
    fn push(&mut self, past: Past);
    fn find(&self, frame: u64) -> Option<&Past>;
    fn forget_after(&mut self, frame: u64);
    /// Forgets everything, for another world.
    fn clear(&mut self);
    fn view(&self) -> Option<HistoryView>;
}

impl Server {
    /// One that is being kept already stays.
    pub fn keep_history(&mut self, history: impl FrameHistory + 'static) {
        self.core.history.get_or_insert_with(|| Box::new(history));
    }

    pub fn stop_history(&mut self) {
        self.core.history = None;
    }

    pub fn history(&self) -> Option<HistoryView> {
        self.core.history.as_ref()?.view()
    }

    /// How the world looked at a past moment. The server is left as it is.
    pub fn look_back(&self, moment: Moment) -> Result<Snapshot> {
        let past = self.past(moment.frame)?;
        let record = &past.record;
        let game = match moment.actions {
            None => self.core.game.restore(Saved::clone(&past.after), past.layout.clone()),
            Some(count) => self.game_within(past, count),
        };
        let (detail, mut stats) = (explain::detail(record, &game), past.stats.clone());
        stats.sharing = stats.recorded.then(|| explain::sharing(&detail));
        let mut snapshot = self.snapshot_of(&game, &record.threads_by_player());
        (snapshot.options, snapshot.strategy) = (past.options.clone(), past.strategy);
        super::describe_game(&game, &mut snapshot.options);
        Ok(Snapshot { frame: moment.frame, stats: Some(stats), detail: Some(Arc::new(detail)), ..snapshot })
    }

    /// The world after the first `count` actions of a past frame, in their order of effect.
    pub fn game_within(&self, past: &Past, count: usize) -> Game {
        let (record, mut game) =
            (&past.record, self.core.game.restore(Saved::clone(&past.before), past.layout.clone()));
        let shown =
            Vec::from_iter(record.order.iter().take(count).map(|&action| record.outcomes[action as usize]));
        let effects = effects_by_player(&record.effects, record.requests.len());
        let effects = shown.iter().flat_map(|outcome| effects[outcome.player.id().index()]).copied();
        game.show_outcomes(&shown, &Vec::from_iter(effects));
        game
    }

    /// A second server on a copy of the world as it was at the end of `frame`.
    pub fn fork_at(&self, frame: u64) -> Result<Self> {
        let past = self.past(frame)?;
        let game = self.core.game.restore(Saved::clone(&past.after), past.layout.clone());
        Self::resume(Setup { is_damaged: past.is_damaged, ..self.setup() }, game)
    }

    /// Makes the end of a past frame the present, under the strategy that is now in force.
    pub fn go_back(&mut self, frame: u64) -> Result<()> {
        let (past, snapshot) = (self.past(frame)?, self.look_back(Moment { frame, actions: None })?);
        let game = self.core.game.restore(Saved::clone(&past.after), past.layout.clone());
        (self.core.is_damaged, self.core.origins, self.core.game) =
            (past.is_damaged, past.record.origins.clone(), game);
        self.core.options.set_workload(snapshot.options.workload, snapshot.options.rules_of_workload());
        self.core.options.quests = snapshot.options.quests;
        self.chosen_depth = self.chosen_depth.and(snapshot.options.depth);
        self.core.threads_of = snapshot.players.iter().map(|player| player.thread).collect();
        (self.last_stats, self.last_detail, self.failure) = (snapshot.stats, snapshot.detail, None);
        self.core.history.iter_mut().for_each(|history| history.forget_after(frame));
        let mended = self.mend_for(self.core.info);
        self.catch_up_with_game();
        self.tell_save_sink(None);
        mended
    }

    pub fn past(&self, frame: u64) -> Result<&Past> {
        let past = self.core.history.as_ref().and_then(|history| history.find(frame));
        past.ok_or_else(|| Error::refused(format!("frame {frame} is not in the history")))
    }
}
