//! Granularity: which of the STM's orecs guards each word of the world.
//!
//! An entity's orec goes by its place in its list, so the orecs of a list are one run, and a scan
//! registers with all of them at once. A move to another list thus remaps the entity. That is safe
//! because the move writes the header of both lists, and no transaction uses an entry's orec
//! without having read its list's header first.

use crate::engine::probe::Contested;
use crate::engine::world::{EntityId, List, Rect, World};
use std::ops::Range;

/// Each entry of a list has `ORECS` orecs of its own for its place. It is a constant, so that each
/// granularity is compiled without the others' bookkeeping.
#[derive(Clone, Copy, Default)]
pub struct Grain<const ORECS: usize> {
    /// By word, the orecs of the amounts begin here.
    first_amount: usize,
}

pub const BY_WORD: usize = 2;
pub const BY_ENTITY: usize = 1;
pub const BY_GRID_UNIT: usize = 0;

impl<const ORECS: usize> Grain<ORECS> {
    pub fn new(world: &World) -> Self {
        Self { first_amount: BY_WORD * world.tree.arena_len() }
    }

    pub fn orec_count(self, world: &World) -> usize {
        if self.is_by_word() { self.first_amount + world.entity_count() } else { world.tree.arena_len() }
    }

    #[inline]
    pub fn is_by_word(self) -> bool {
        ORECS == BY_WORD
    }

    /// The orec of the header at `block`, which guards the list's membership.
    #[inline]
    pub fn header(self, block: usize) -> usize {
        if self.is_by_word() { 2 * block + 1 } else { block }
    }

    /// All that a scan reads: the header and every entry's place.
    #[inline]
    pub fn scan(self, list: List<'_>) -> Range<usize> {
        let header = self.header(list.block);
        header..header + 1 + ORECS * list.len()
    }

    /// The orec of an entry, or by word the orec of its x, which that of its y follows. Without an index, the header's.
    #[inline]
    pub fn entry(self, block: usize, index: impl FnOnce() -> Option<usize>) -> usize {
        if ORECS == BY_GRID_UNIT { block } else { ORECS * (block + index().map_or(0, |index| index + 1)) }
    }

    /// By word alone.
    #[inline]
    pub fn amount(self, id: EntityId) -> usize {
        self.first_amount + id.index()
    }

    /// What an orec guards, found among the lists near `area`. They may have changed since the
    /// conflict, so this is for telling people, and nothing else.
    pub fn describe(self, orec: usize, world: &World, area: Rect) -> Option<Contested> {
        let mut guarded = None;
        world.layout().nodes_near(area, |node| {
            let list = world.tree.list(node);
            let word = if self.is_by_word() { orec / 2 } else { orec };
            if self.is_by_word() && orec >= self.first_amount {
                let mut entities = list.entities();
                guarded = guarded
                    .or(entities.find(|entity| self.amount(entity.id()) == orec).map(Contested::Entity));
            } else if (list.block..=list.block + list.len() + 1).contains(&word) {
                let entry = (word - list.block).checked_sub(1).and_then(|index| list.get(index));
                guarded = Some(entry.map_or(Contested::Node(node), Contested::Entity));
            }
        });
        guarded
    }
}
