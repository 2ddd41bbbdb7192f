//! One run of the game's rules, with its writes held back.

use super::data::Entity;
use crate::engine::game::{Effect, Outcome};
use smallvec::SmallVec;
use std::ops::Range;

/// What an action would do if it were committed. Use one again and again, and no action allocates.
#[derive(Debug, Default)]
pub struct Attempt {
    /// `None` unless it ran to its end.
    pub(super) outcome: Option<Outcome>,
    pub(super) effects: Vec<Effect>,
    pub(super) moved: Option<(Entity, Entity)>,
    pub(super) amounts: SmallVec<[(Entity, u8); 2]>,
    pub(super) reads: u32,
    /// Where and when it ran. Only `lost_ns` is known of a frame that is not recorded, and that by sampling.
    pub(super) thread: usize,
    pub(super) time_ns: Range<u64>,
    pub(super) waited_ns: u64,
    pub(super) worked_ps: u64,
    pub(super) lost_ns: u64,
}

impl Attempt {
    /// The player before and after, if the attempt writes its place.
    #[inline]
    pub fn moved(&self) -> Option<(Entity, Entity)> {
        self.moved
    }

    /// Each entity whose amount it writes, once, with the new amount.
    #[inline]
    pub fn amounts(&self) -> impl Iterator<Item = (Entity, u8)> + Clone {
        self.amounts.iter().copied()
    }

    /// Whether it writes nothing.
    #[inline]
    pub fn is_read_only(&self) -> bool {
        self.moved.is_none() && self.amounts.is_empty()
    }

    /// Drops writes of amounts, for a strategy that commits out of order and knows that a later action writes them too.
    pub fn retain_amounts(&mut self, mut keep: impl FnMut(Entity) -> bool) {
        self.amounts.retain(|&mut (entity, _)| keep(entity));
    }
}
