//! Granularity: which of the STM's units guards each word of the board.
//!
//! An entity's unit goes by its place in its list, so the units of a list are one run, and a scan
//! registers with all of them at once. A move to another list thus remaps the entity. That is safe
//! because the move writes the header of both lists, and no transaction uses an entry's unit
//! without having read its list's header first.

use crate::config::Granularity;
use crate::probe::Contested;
use crate::world::{Board, EntityId, List, Rect};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Grain {
    pub granularity: Granularity,
    /// By word, each arena word has two units, for x and y. The amounts' units begin here.
    pub first_amount: usize,
}

impl Grain {
    pub fn new(granularity: Granularity, board: &Board) -> Self {
        Self { granularity, first_amount: 2 * board.tree.arena_len() }
    }

    pub fn unit_count(self, board: &Board) -> usize {
        if self.is_by_word() { self.first_amount + board.entity_count() } else { board.tree.arena_len() }
    }

    #[inline]
    pub fn is_by_word(self) -> bool {
        self.granularity == Granularity::Word
    }

    /// The unit of the header at `block`, which guards the list's membership.
    #[inline]
    pub fn header(self, block: usize) -> usize {
        if self.is_by_word() { 2 * block + 1 } else { block }
    }

    /// All that a scan reads: the header and every entry's place.
    #[inline]
    pub fn scan(self, list: List<'_>) -> Range<usize> {
        let per_entry = match self.granularity {
            Granularity::Word => 2,
            Granularity::Entity => 1,
            Granularity::GridUnit => 0,
        };
        let header = self.header(list.block);
        header..header + 1 + per_entry * list.len()
    }

    /// The unit of an entry, or by word the unit of its x, which that of its y follows.
    #[inline]
    pub fn entry(self, block: usize, index: impl FnOnce() -> usize) -> usize {
        match self.granularity {
            Granularity::Word => 2 * (block + 1 + index()),
            Granularity::Entity => block + 1 + index(),
            Granularity::GridUnit => block,
        }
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
