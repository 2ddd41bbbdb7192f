//! An action's writes, held back until it is known to count.

use crate::game::Access;
use crate::world::{Board, Found, Point, Rect, Thing};
use std::convert::Infallible;

/// An action moves one entity, and changes the amounts of that one and of one other.
#[derive(Clone, Copy, Default)]
pub struct Pending {
    pub moved: Option<(Thing, Point)>,
    amounts: [(Thing, u8); 2],
    amount_count: u8,
}

impl Pending {
    /// The entity as the tree still has it: where it was before this action moved it.
    #[inline]
    pub fn as_stored(&self, thing: Thing) -> Thing {
        self.moved.map(|(from, _)| from).filter(|from| from.id() == thing.id()).unwrap_or(thing)
    }

    #[inline]
    pub fn set_amount(&mut self, thing: Thing, amount: u8) {
        self.amounts[usize::from(self.amount_count)] = (self.as_stored(thing), amount);
        self.amount_count += 1;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.moved.is_none() && self.amount_count == 0
    }

    /// Visits the old and the new place of all that is written.
    #[inline]
    pub fn places(&self, mut visit: impl FnMut(Point)) {
        if let Some((from, to)) = self.moved {
            visit(from.at());
            visit(to);
        }
        for &(thing, _) in self.amounts() {
            if self.moved.is_none_or(|(from, _)| from != thing) {
                visit(thing.at());
            }
        }
    }

    #[inline]
    pub fn store_amounts(&self, board: &Board) {
        self.amounts().iter().for_each(|&(thing, amount)| board.set_amount(thing.id(), amount));
    }

    #[inline]
    fn amounts(&self) -> &[(Thing, u8)] {
        &self.amounts[..usize::from(self.amount_count)]
    }
}

/// Access that reads the board as it is and only notes its writes.
pub struct Deferred<'a> {
    pub board: &'a Board,
    pub found: &'a mut Found,
    pub pending: Pending,
}

impl Access for Deferred<'_> {
    type Conflict = Infallible;

    #[inline]
    fn query(&mut self, area: Rect) -> Result<&[Thing], Infallible> {
        Ok(self.board.tree.query(area, self.found))
    }

    #[inline]
    fn read(&mut self, thing: Thing) -> Result<u8, Infallible> {
        Ok(self.board.amount(thing.id()))
    }

    #[inline]
    fn write(&mut self, thing: Thing, amount: u8) -> Result<(), Infallible> {
        self.pending.set_amount(thing, amount);
        Ok(())
    }

    #[inline]
    fn relocate(&mut self, thing: Thing, to: Point) -> Result<(), Infallible> {
        self.pending.moved = Some((thing, to));
        Ok(())
    }
}
