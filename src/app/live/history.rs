//! The recent frames that the window can look back at.

use crate::engine::server::{FrameHistory, HistoryView, Past};
use crate::limits;
use std::collections::VecDeque;
use std::sync::Arc;

/// Consecutive frames, bounded in number and in bytes.
#[derive(Default)]
pub struct History {
    /// Each with the bytes that it added.
    frames: VecDeque<(Past, usize)>,
    bytes: usize,
    dropped: u64,
}

impl FrameHistory for History {
    fn push(&mut self, past: Past) {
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

    fn clear(&mut self) {
        *self = Self::default();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::config::Options;
    use crate::engine::server::{Plan, Server};
    use crate::engine::world::{Bitmap, Map};

    /// Tries `HISTORY_BYTES`.
    #[test]
    fn the_oldest_frame_goes_when_one_more_would_not_fit() {
        let options = Options { players: Some(20), threads: 1, ..Options::default() };
        let mut server = Server::new(options, Map::new("", 4, Bitmap::new(32, 32)).into()).unwrap();
        server.keep_history(History::default());
        server.run(Plan { frames: 3, deadline: None, record_last: false }, &|| false).unwrap();
        let mut history = History::default();
        let mut push = |frame, bytes_before: Option<usize>| {
            // As if the oldest frame were of a far larger world.
            if let (Some(bytes), Some((_, oldest))) = (bytes_before, history.frames.front_mut()) {
                (*oldest, history.bytes) = (*oldest + bytes - history.bytes, bytes);
            }
            history.push(server.past(frame).unwrap().clone());
            history.view().unwrap().frames
        };
        assert_eq!(push(1, None), 1..=1);
        assert_eq!(push(2, Some(limits::HISTORY_BYTES - 10_000)), 1..=2);
        assert_eq!(push(3, Some(limits::HISTORY_BYTES)), 2..=3);
    }
}
