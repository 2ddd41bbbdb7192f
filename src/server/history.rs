//! The latest frames, kept whole so that they can be looked at again and gone on from.

use super::live::{HistoryView, Moment};
use super::record::FrameRecord;
use super::{Server, Setup, explain};
use crate::config::Options;
use crate::error::{Error, Result};
use crate::game::Saved;
use crate::limits;
use crate::probe::{FrameStats, Snapshot, StrategyView};
use crate::world::Layout;
use std::collections::VecDeque;
use std::sync::Arc;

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

/// Consecutive frames, bounded in number and in bytes.
#[derive(Default)]
pub struct History {
    /// Each with the bytes that it added.
    frames: VecDeque<(Past, usize)>,
    bytes: usize,
    dropped: u64,
}

impl History {
    pub fn push(&mut self, past: Past) {
        let previous = self.frames.back().map(|(previous, _)| &previous.after);
        let mut bytes = past.after.bytes() + past.record.bytes();
        if previous.is_none_or(|previous| !Arc::ptr_eq(previous, &past.before)) {
            bytes += past.before.bytes();
        }
        if previous.is_none_or(|previous| !Arc::ptr_eq(previous.map(), past.after.map())) {
            // Six bits a cell: the walls, the orchard, and the terrain's four copies of the walls.
            bytes += past.after.map().width() as usize * past.after.map().height() as usize * 6 / 8;
        }
        self.bytes += bytes;
        self.frames.push_back((past, bytes));
        while self.frames.len() > limits::HISTORY_FRAMES
            || self.bytes > limits::HISTORY_BYTES && self.frames.len() > 1
        {
            self.bytes -= self.frames.pop_front().map_or(0, |(_, bytes)| bytes);
            self.dropped += 1;
        }
    }

    fn find(&self, frame: u64) -> Option<&Past> {
        let first = self.frames.front()?.0.stats.frame;
        self.frames.get(usize::try_from(frame.checked_sub(first)?).ok()?).map(|(past, _)| past)
    }

    fn forget_after(&mut self, frame: u64) {
        while let Some((_, bytes)) = self.frames.pop_back_if(|(past, _)| past.stats.frame > frame) {
            self.bytes -= bytes;
        }
    }

    fn view(&self) -> Option<HistoryView> {
        let stats = || self.frames.iter().map(|(past, _)| &past.stats);
        let slowest_frame = stats().max_by_key(|stats| stats.frame_ns())?.frame;
        Some(HistoryView {
            frames: stats().next()?.frame..=stats().next_back()?.frame,
            slowest_frame,
            dropped: self.dropped,
        })
    }
}

impl Server {
    pub fn keep_history(&mut self, on: bool) {
        self.core.history = on.then(|| self.core.history.take().unwrap_or_default());
    }

    pub fn history(&self) -> Option<HistoryView> {
        self.core.history.as_ref()?.view()
    }

    /// How the world looked at a past moment. The server is left as it is.
    pub fn look_back(&self, moment: Moment) -> Result<Snapshot> {
        let past = self.past(moment.frame)?;
        let (record, restore) =
            (&past.record, |saved: &Saved| self.core.game.restore(saved.clone(), past.layout.clone()));
        let game = match moment.actions {
            None => restore(&past.after),
            Some(count) => {
                let mut game = restore(&past.before);
                let shown = record.order.iter().take(count).map(|&action| record.outcomes[action as usize]);
                game.show_outcomes(&Vec::from_iter(shown));
                game
            }
        };
        let (detail, mut stats) = (explain::detail(record, &game), past.stats.clone());
        stats.sharing = stats.recorded.then(|| explain::sharing(&detail));
        let mut snapshot = self.snapshot_of(&game, &record.threads_by_player());
        (snapshot.options, snapshot.strategy) = (past.options.clone(), past.strategy);
        super::describe_game(&game, &mut snapshot.options);
        Ok(Snapshot { frame: moment.frame, stats: Some(stats), detail: Some(Arc::new(detail)), ..snapshot })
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
        self.core.options.quests = snapshot.options.quests;
        self.chosen_depth = self.chosen_depth.and(snapshot.options.depth);
        self.core.threads_of = snapshot.players.iter().map(|player| player.thread).collect();
        (self.last_stats, self.last_detail, self.failure) = (snapshot.stats, snapshot.detail, None);
        self.core.history.iter_mut().for_each(|history| history.forget_after(frame));
        let mended = self.mend_for(self.core.info);
        self.catch_up_with_game();
        self.tell_keeper(None);
        mended
    }

    pub(super) fn past(&self, frame: u64) -> Result<&Past> {
        let past = self.core.history.as_ref().and_then(|history| history.find(frame));
        past.ok_or_else(|| Error::refused(format!("frame {frame} is not in the history")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::config::Options;
    use crate::server::Plan;
    use crate::world::{Bitmap, Map};

    /// Tries `HISTORY_BYTES`.
    #[test]
    fn the_oldest_frame_goes_when_one_more_would_not_fit() {
        let options = Options { players: Some(20), threads: 1, ..Options::default() };
        let mut server = Server::new(options, Map::new("", 4, Bitmap::new(32, 32)).into()).unwrap();
        server.keep_history(true);
        let mut run = |bytes_before: Option<usize>| {
            let history = server.core.history.as_mut().unwrap();
            // As if the oldest frame were of a far larger world.
            if let (Some(bytes), Some((_, oldest))) = (bytes_before, history.frames.front_mut()) {
                (*oldest, history.bytes) = (*oldest + bytes - history.bytes, bytes);
            }
            server.run(Plan { frames: 1, deadline: None, record_last: false }, &|| false).unwrap();
            server.history().unwrap().frames
        };
        assert_eq!(run(None), 1..=1);
        assert_eq!(run(Some(limits::HISTORY_BYTES - 10_000)), 1..=2);
        assert_eq!(run(Some(limits::HISTORY_BYTES)), 2..=3);
    }
}
