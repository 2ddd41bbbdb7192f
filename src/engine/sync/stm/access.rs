//! The game's access to the world inside a transaction.

use super::grain::Grain;
use crate::engine::game::{Access, ActionBuffers};
use crate::engine::sync::write_set::WriteSet;
use crate::engine::world::{BoxFilter, Entity, List, NodeId, Point, Rect, Relocation, World};
use crate::runtime::stm::Abort;
use crate::runtime::stm::engine::{Attempt, ConflictListener};

/// The lists that this attempt has registered as a reader of.
#[derive(Default)]
pub struct Opened {
    /// For each node, the latest attempt that opened it.
    attempts: Vec<u64>,
    attempt: u64,
}

impl Opened {
    #[inline]
    pub fn forget_all(&mut self, world: &World) {
        self.attempt += 1;
        if self.attempts.len() < world.layout().leaf_ids().end as usize {
            self.attempts.resize(world.layout().leaf_ids().end as usize, 0);
        }
    }
}

pub struct Tracked<'a, W: ConflictListener, const ORECS: usize> {
    pub attempt: Attempt<'a, W>,
    pub world: &'a World,
    pub grain: Grain<ORECS>,
    pub buffers: &'a mut ActionBuffers,
    pub opened: &'a mut Opened,
    pub write_set: WriteSet,
}

impl<'a, W: ConflictListener, const ORECS: usize> Tracked<'a, W, ORECS> {
    /// Registers with a list and all its entries, once in each attempt. If the list has changed
    /// since then, so has its header, and the attempt is doomed.
    #[inline(always)]
    fn open(&mut self, node: NodeId) -> Result<List<'a>, Abort> {
        let tree = &self.world.tree;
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
            Ok(self.world.tree.list(node))
        } else {
            self.open_late(node)
        }
    }

    #[cold]
    fn open_late(&mut self, node: NodeId) -> Result<List<'a>, Abort> {
        self.open(node)
    }

    /// A guard is in no list, so the header of the list at its place stands for it. Anything else can
    /// be missing only from the view of a doomed attempt, for which any orec will do.
    #[inline(always)]
    fn orec_of(&self, list: List<'_>, entity: Entity) -> usize {
        self.grain.entry(list.block, || list.position(entity))
    }

    #[inline(always)]
    fn scan(&mut self, node: NodeId, filter: BoxFilter) -> Result<(), Abort> {
        let list = self.open(node)?;
        list.collect(&filter, &mut self.buffers.found);
        self.attempt.confirm(self.grain.scan(list))
    }
}

impl<W: ConflictListener, const ORECS: usize> Access for Tracked<'_, W, ORECS> {
    type Conflict = Abort;

    #[inline(always)]
    fn query(&mut self, area: Rect) -> Result<&[Entity], Abort> {
        let (world, filter, mut result) = (self.world, BoxFilter::new(area), Ok(()));
        self.buffers.found.clear();
        world.layout().nodes_near(
            area,
            #[inline(always)]
            |node| {
                if result.is_ok() {
                    result = self.scan(node, filter);
                }
            },
        );
        result.map(|()| self.buffers.found.entities())
    }

    #[inline(always)]
    fn read(&mut self, entity: Entity) -> Result<u8, Abort> {
        if let Some(own) = self.write_set.amount(&self.buffers.written, entity) {
            return Ok(own);
        }
        let orecs = if self.grain.is_by_word() {
            let orec = self.grain.amount(entity.id());
            self.attempt.open_read(orec..orec + 1)?;
            orec..orec + 1
        } else {
            // The orec that guards the entity's place guards its amount too.
            let list = self.reopen(self.write_set.as_stored(self.world, entity).1)?;
            self.grain.scan(list)
        };
        let amount = self.world.amount(entity.id());
        self.attempt.confirm(orecs).map(|()| amount)
    }

    #[inline]
    fn write(&mut self, entity: Entity, amount: u8) -> Result<(), Abort> {
        self.write_set.set_amount(self.world, &mut self.buffers.written, entity, amount);
        if self.grain.is_by_word() {
            return self.attempt.open_write(self.grain.amount(entity.id()));
        }
        let (entity, home) = self.write_set.as_stored(self.world, entity);
        let list = self.reopen(home)?;
        self.attempt.open_write(self.orec_of(list, entity))
    }

    #[inline(always)]
    fn relocate(&mut self, entity: Entity, to: Point) -> Result<(), Abort> {
        self.write_set.relocate(self.world, entity, to);
        let Relocation { old_home, new_home, .. } = self.write_set.relocation;
        let list = self.reopen(old_home)?;
        let orec = self.orec_of(list, entity);
        if self.grain.is_by_word() && to.y != entity.at().y {
            self.attempt.open_write(orec + 1)?;
        }
        if !self.grain.is_by_word() || to.y == entity.at().y || to.x != entity.at().x {
            self.attempt.open_write(orec)?;
        }
        if new_home != old_home {
            let onto = self.reopen(new_home)?;
            if orec != self.grain.header(list.block) {
                self.attempt.open_write(self.grain.header(list.block))?;
            }
            self.attempt.open_write(self.grain.header(onto.block))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn buffers(&mut self) -> &mut ActionBuffers {
        self.buffers
    }
}
