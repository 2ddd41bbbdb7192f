//! Granularity: which of the STM's units guards each word of the board.
//!
//! An entity's unit goes by its place in its list, so the units of a list are one run, and a scan
//! registers with all of them at once. A move to another list thus remaps the entity. That is safe
//! because the move writes the header of both lists, and no transaction uses an entry's unit
//! without having read its list's header first.

use crate::engine::probe::Contested;
use crate::engine::world::{Board, EntityId, List, Rect};
use std::ops::Range;

/// Each entry of a list has `UNITS` units of its own for its place. It is a constant, so that each
/// granularity is compiled without the others' bookkeeping.
#[derive(Clone, Copy, Default)]
pub struct Grain<const UNITS: usize> {
    /// By word, the units of the amounts begin here.
    first_amount: usize,
}

pub const BY_WORD: usize = 2;
pub const BY_ENTITY: usize = 1;
pub const BY_GRID_UNIT: usize = 0;

impl<const UNITS: usize> Grain<UNITS> {
    pub fn new(board: &Board) -> Self {
        Self { first_amount: BY_WORD * board.tree.arena_len() }
    }

    pub fn unit_count(self, board: &Board) -> usize {
        if self.is_by_word() { self.first_amount + board.entity_count() } else { board.tree.arena_len() }
    }

    #[inline]
    pub fn is_by_word(self) -> bool {
        UNITS == BY_WORD
    }

    /// The unit of the header at `block`, which guards the list's membership.
    #[inline]
    pub fn header(self, block: usize) -> usize {
        if self.is_by_word() { 2 * block + 1 } else { block }
    }

    /// All that a scan reads: the header and every entry's place.
    #[inline]
    pub fn scan(self, list: List<'_>) -> Range<usize> {
        let header = self.header(list.block);
        header..header + 1 + UNITS * list.len()
    }

    /// The unit of an entry, or by word the unit of its x, which that of its y follows. Without an index, the header's.
    #[inline]
    pub fn entry(self, block: usize, index: impl FnOnce() -> Option<usize>) -> usize {
        if UNITS == BY_GRID_UNIT { block } else { UNITS * (block + index().map_or(0, |index| index + 1)) }
    }

    /// By word alone.
    #[inline]
    pub fn amount(self, id: EntityId) -> usize {
        self.first_amount + id.index()
    }

    /// What a unit guards, found among the lists near `area`. They may have changed since the
    /// conflict, so this is for telling people, and nothing else.
    pub fn describe(self, unit: usize, board: &Board, area: Rect) -> Option<Contested> {
        let mut guarded = None;
        board.layout().nodes_near(area, |node| {
            let list = board.tree.list(node);
            let word = if self.is_by_word() { unit / 2 } else { unit };
            if self.is_by_word() && unit >= self.first_amount {
                let mut things = list.things();
                guarded =
                    guarded.or(things.find(|thing| self.amount(thing.id()) == unit).map(Contested::Entity));
            } else if (list.block..=list.block + list.len() + 1).contains(&word) {
                let entry = (word - list.block).checked_sub(1).and_then(|index| list.get(index));
                guarded = Some(entry.map_or(Contested::Node(node), Contested::Entity));
            }
        });
        guarded
    }
}
