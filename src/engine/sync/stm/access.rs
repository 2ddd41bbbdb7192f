//! The game's access to the board inside a transaction.

use super::grain::Grain;
use crate::engine::game::Access;
use crate::engine::sync::pending::Pending;
use crate::engine::world::{Board, Found, List, NodeId, Point, Rect, Relocation, Sieve, Thing};
use crate::runtime::stm::Abort;
use crate::runtime::stm::engine::{Attempt, Watch};

/// The lists that this attempt has registered as a reader of.
#[derive(Default)]
pub struct Opened {
    /// For each node, the latest attempt that opened it.
    attempts: Vec<u64>,
    attempt: u64,
}

impl Opened {
    #[inline]
    pub fn forget_all(&mut self, board: &Board) {
        self.attempt += 1;
        if self.attempts.len() < board.layout().leaf_ids().end as usize {
            self.attempts.resize(board.layout().leaf_ids().end as usize, 0);
        }
    }
}

pub struct Tracked<'a, W: Watch, const UNITS: usize> {
    pub attempt: Attempt<'a, W>,
    pub board: &'a Board,
    pub grain: Grain<UNITS>,
    pub found: &'a mut Found,
    pub opened: &'a mut Opened,
    pub pending: Pending,
}

impl<'a, W: Watch, const UNITS: usize> Tracked<'a, W, UNITS> {
    /// Registers with a list and all its entries, once in each attempt. If the list has changed
    /// since then, so has its header, and the attempt is doomed.
    #[inline(always)]
    fn open(&mut self, node: NodeId) -> Result<List<'a>, Abort> {
        let tree = &self.board.tree;
        let mut list = tree.list(node);
        while self.opened.attempts[node.index()] != self.opened.attempt {
            self.attempt.open_read(self.grain.scan(list))?;
            // The list may have changed before we registered with it.
            let before = std::mem::replace(&mut list, tree.list(node));
            if (list.block, list.len()) == (before.block, before.len()) {
                self.opened.attempts[node.index()] = self.opened.attempt;
                break;
            }
        }
        Ok(list)
    }

    /// For a list that an earlier query has all but surely opened.
    #[inline(always)]
    fn reopen(&mut self, node: NodeId) -> Result<List<'a>, Abort> {
        if self.opened.attempts[node.index()] == self.opened.attempt {
            Ok(self.board.tree.list(node))
        } else {
            self.open_late(node)
        }
    }

    #[cold]
    fn open_late(&mut self, node: NodeId) -> Result<List<'a>, Abort> {
        self.open(node)
    }

    /// A guard is in no list, so the header of the list at its place stands for it. Anything else can
    /// be missing only from the view of a doomed attempt, for which any unit will do.
    #[inline(always)]
    fn unit_of(&self, list: List<'_>, thing: Thing) -> usize {
        self.grain.entry(list.block, || list.position(thing))
    }

    #[inline(always)]
    fn scan(&mut self, node: NodeId, sieve: Sieve) -> Result<(), Abort> {
        let list = self.open(node)?;
        list.collect(sieve, self.found);
        self.attempt.confirm(self.grain.scan(list))
    }
}

impl<W: Watch, const UNITS: usize> Access for Tracked<'_, W, UNITS> {
    type Conflict = Abort;

    #[inline]
    fn query(&mut self, area: Rect) -> Result<&[Thing], Abort> {
        let (board, sieve, mut result) = (self.board, Sieve::new(area), Ok(()));
        self.found.clear();
        board.layout().nodes_near(
            area,
            #[inline(always)]
            |node| {
                if result.is_ok() {
                    result = self.scan(node, sieve);
                }
            },
        );
        result.map(|()| self.found.things())
    }

    #[inline(always)]
    fn read(&mut self, thing: Thing) -> Result<u8, Abort> {
        let units = if self.grain.is_by_word() {
            let unit = self.grain.amount(thing.id());
            self.attempt.open_read(unit..unit + 1)?;
            unit..unit + 1
        } else {
            // The unit that guards the entity's place guards its amount too.
            let list = self.reopen(self.pending.as_stored(self.board, thing).1)?;
            self.grain.scan(list)
        };
        let amount = self.board.amount(thing.id());
        self.attempt.confirm(units).map(|()| amount)
    }

    #[inline]
    fn write(&mut self, thing: Thing, amount: u8) -> Result<(), Abort> {
        self.pending.set_amount(self.board, thing, amount);
        if self.grain.is_by_word() {
            return self.attempt.open_write(self.grain.amount(thing.id()));
        }
        let (thing, home) = self.pending.as_stored(self.board, thing);
        let list = self.reopen(home)?;
        self.attempt.open_write(self.unit_of(list, thing))
    }

    #[inline(always)]
    fn relocate(&mut self, thing: Thing, to: Point) -> Result<(), Abort> {
        self.pending.relocate(self.board, thing, to);
        let Relocation { old_home, new_home, .. } = self.pending.relocation;
        let list = self.reopen(old_home)?;
        let unit = self.unit_of(list, thing);
        if self.grain.is_by_word() && to.y != thing.at().y {
            self.attempt.open_write(unit + 1)?;
        }
        if !self.grain.is_by_word() || to.y == thing.at().y || to.x != thing.at().x {
            self.attempt.open_write(unit)?;
        }
        if new_home != old_home {
            let onto = self.reopen(new_home)?;
            if unit != self.grain.header(list.block) {
                self.attempt.open_write(self.grain.header(list.block))?;
            }
            self.attempt.open_write(self.grain.header(onto.block))?;
        }
        Ok(())
    }
}
