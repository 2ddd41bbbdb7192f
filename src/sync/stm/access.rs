//! The game's access to the board inside a transaction.

use super::grain::Grain;
use crate::game::Access;
use crate::stm::Abort;
use crate::stm::engine::{Attempt, Watch};
use crate::sync::pending::Pending;
use crate::world::{Board, Found, List, NodeId, Point, Rect, Sieve, Thing};
use std::ops::Range;

/// A list that this attempt has registered as a reader of.
#[derive(Clone)]
pub struct Opened {
    node: NodeId,
    block: usize,
    units: Range<usize>,
}

pub struct Tracked<'a, W: Watch> {
    pub attempt: Attempt<'a, W>,
    pub board: &'a Board,
    pub grain: Grain,
    pub found: &'a mut Found,
    pub opened: &'a mut Vec<Opened>,
    pub pending: Pending,
}

impl<'a, W: Watch> Tracked<'a, W> {
    /// Registers with a list and all its entries, once in each attempt. Gives the units to confirm.
    #[inline]
    fn open(&mut self, node: NodeId) -> Result<(List<'a>, Range<usize>), Abort> {
        let tree = &self.board.tree;
        if let Some(opened) = self.opened.iter().find(|opened| opened.node == node) {
            return Ok((tree.list_at(opened.block), opened.units.clone()));
        }
        let mut list = tree.list(node);
        loop {
            let units = self.grain.scan(list);
            self.attempt.open_read(units.clone())?;
            // The list may have changed before we registered with it.
            let before = std::mem::replace(&mut list, tree.list(node));
            if (list.block, list.len()) == (before.block, before.len()) {
                self.opened.push(Opened { node, block: list.block, units: units.clone() });
                return Ok((list, units));
            }
        }
    }

    /// The list that holds `thing`, and the unit of its entry.
    #[inline]
    fn locate(&mut self, thing: Thing) -> Result<(List<'a>, usize), Abort> {
        let (list, _) = self.open(self.board.layout().home_of(thing.at()))?;
        // A thing can be missing only from the view of a doomed attempt, for which any unit will do.
        Ok((list, self.grain.entry(list.block, || list.position(thing).unwrap_or(0))))
    }
}

impl<W: Watch> Access for Tracked<'_, W> {
    type Conflict = Abort;

    #[inline]
    fn query(&mut self, area: Rect) -> Result<&[Thing], Abort> {
        let (board, sieve, mut result) = (self.board, Sieve::new(area), Ok(()));
        self.found.clear();
        board.layout().nodes_near(area, |node| {
            if result.is_ok() {
                result = self.open(node).and_then(|(list, units)| {
                    list.collect(sieve, self.found);
                    self.attempt.confirm(units)
                });
            }
        });
        result.map(|()| self.found.things())
    }

    #[inline]
    fn read(&mut self, thing: Thing) -> Result<u8, Abort> {
        let units = if self.grain.is_by_word() {
            let unit = self.grain.amount(thing.id());
            self.attempt.open_read(unit..unit + 1)?;
            unit..unit + 1
        } else {
            // The unit that guards the entity's place guards its amount too.
            self.open(self.board.layout().home_of(self.pending.as_stored(thing).at()))?.1
        };
        let amount = self.board.amount(thing.id());
        self.attempt.confirm(units).map(|()| amount)
    }

    #[inline]
    fn write(&mut self, thing: Thing, amount: u8) -> Result<(), Abort> {
        let unit = if self.grain.is_by_word() {
            self.grain.amount(thing.id())
        } else {
            self.locate(self.pending.as_stored(thing))?.1
        };
        self.pending.set_amount(thing, amount);
        self.attempt.open_write(unit)
    }

    #[inline]
    fn relocate(&mut self, thing: Thing, to: Point) -> Result<(), Abort> {
        let (list, unit) = self.locate(thing)?;
        self.pending.moved = Some((thing, to));
        if !self.grain.is_by_word() || to.y == thing.at().y || to.x != thing.at().x {
            self.attempt.open_write(unit)?;
        }
        if self.grain.is_by_word() && to.y != thing.at().y {
            self.attempt.open_write(unit + 1)?;
        }
        let (onto, _) = self.open(self.board.layout().home_of(to))?;
        if onto.block != list.block {
            self.attempt.open_write(self.grain.header(list.block))?;
            self.attempt.open_write(self.grain.header(onto.block))?;
        }
        Ok(())
    }
}
