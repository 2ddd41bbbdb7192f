//! An action's writes, held back until it is known to count.

use crate::engine::game::{Access, ActionBuffers};
use crate::engine::world::{BoxFilter, Entity, NodeId, Point, Rect, Relocation, World, WrittenAmounts};
use std::convert::Infallible;

/// An action moves its own player once, and changes any amounts. Those of its targets are in the worker's
/// [`WrittenAmounts`], so that this is small enough to be copied as a savepoint.
#[derive(Clone, Copy)]
pub struct WriteSet {
    /// From the player's place to the same place, until it moves.
    pub relocation: Relocation,
    pub moves: bool,
    life: Option<u8>,
    /// How many of the written amounts are this action's. Any more are left from an earlier attempt.
    pub target_writes: u32,
}

impl WriteSet {
    #[inline(always)]
    pub fn new(world: &World, player: Entity) -> Self {
        let home = world.layout().home_of(player.at());
        Self {
            relocation: Relocation { old: player, new: player, old_home: home, new_home: home },
            moves: false,
            life: None,
            target_writes: 0,
        }
    }

    /// The entity as the tree still has it, before this action moved it, and the node that lists it.
    #[inline(always)]
    pub fn as_stored(&self, world: &World, entity: Entity) -> (Entity, NodeId) {
        if self.is_player(entity) {
            (self.relocation.old, self.relocation.old_home)
        } else {
            (entity, world.layout().home_of(entity.at()))
        }
    }

    #[inline(always)]
    pub fn relocate(&mut self, world: &World, entity: Entity, to: Point) {
        debug_assert!(self.is_player(entity));
        (self.relocation.new, self.relocation.new_home, self.moves) =
            (Entity::new(entity.id(), to), world.layout().home_of(to), true);
    }

    #[inline(always)]
    pub fn set_amount(&mut self, world: &World, written: &mut WrittenAmounts, entity: Entity, amount: u8) {
        if self.is_player(entity) {
            self.life = Some(amount);
        } else {
            written.truncate(self.target_writes as usize);
            written.push(entity, world.layout().home_of(entity.at()), amount);
            self.target_writes += 1;
        }
    }

    /// The amount that the action has written itself, if it has.
    #[inline(always)]
    pub fn amount(&self, written: &WrittenAmounts, entity: Entity) -> Option<u8> {
        if self.is_player(entity) {
            self.life
        } else if self.target_writes > 0 {
            written.get(entity.id())
        } else {
            None
        }
    }

    /// Visits each target once, with its node and its new amount.
    #[inline(always)]
    pub fn targets(&self, written: &WrittenAmounts, mut visit: impl FnMut(Entity, NodeId, u8)) {
        if self.target_writes > 0 {
            written.iter().for_each(|(target, home, amount)| visit(target, home, amount));
        }
    }

    /// A target that is written twice counts twice.
    #[inline(always)]
    pub fn len(&self) -> usize {
        usize::from(self.moves) + usize::from(self.life.is_some()) + self.target_writes as usize
    }

    /// The player's own life, if it was written.
    #[inline(always)]
    pub fn life(&self) -> Option<u8> {
        self.life
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        !self.moves & self.life.is_none() & (self.target_writes == 0)
    }

    /// Visits the old and the new place of all that is written, each with its node.
    #[inline(always)]
    pub fn places(&self, written: &WrittenAmounts, mut visit: impl FnMut(Point, NodeId)) {
        if !self.is_empty() {
            visit(self.relocation.old.at(), self.relocation.old_home);
        }
        if self.moves {
            visit(self.relocation.new.at(), self.relocation.new_home);
        }
        self.targets(written, |target, home, _| visit(target.at(), home));
    }

    #[inline(always)]
    pub fn store_amounts(&self, world: &World, written: &WrittenAmounts) {
        if let Some(life) = self.life {
            world.set_amount(self.relocation.old.id(), life);
        }
        self.targets(written, |target, _, amount| world.set_amount(target.id(), amount));
    }

    /// For one who holds every list that is written. `on_growth` is as for `Tree::relocate`.
    #[inline(always)]
    pub fn write_back(&self, world: &World, written: &WrittenAmounts, on_growth: impl FnOnce(usize)) {
        self.store_amounts(world, written);
        if self.moves {
            world.tree.relocate(self.relocation, on_growth);
        }
    }

    #[inline(always)]
    fn is_player(&self, entity: Entity) -> bool {
        entity.id() == self.relocation.old.id()
    }
}

/// What an action keeps of its scans, to check them later. `()` keeps nothing.
pub trait Scans {
    /// Comes just before the node's list is scanned.
    #[inline(always)]
    fn note(&mut self, _node: NodeId, _filter: BoxFilter) {}

    /// Whether a write to `entity` would be noticed.
    fn cover(&self, _entity: Entity) -> bool {
        true
    }
}

impl Scans for () {}

/// Access that reads the world as it is and only notes its writes.
pub struct Deferred<'a, S> {
    world: &'a World,
    buffers: &'a mut ActionBuffers,
    scans: S,
    pub write_set: WriteSet,
}

impl<'a, S> Deferred<'a, S> {
    #[inline(always)]
    pub fn new(world: &'a World, buffers: &'a mut ActionBuffers, player: Entity, scans: S) -> Self {
        Self { world, buffers, scans, write_set: WriteSet::new(world, player) }
    }
}

impl<S: Scans> Access for Deferred<'_, S> {
    type Conflict = Infallible;

    #[inline(always)]
    fn query(&mut self, area: Rect) -> Result<&[Entity], Infallible> {
        let (tree, filter) = (&self.world.tree, BoxFilter::new(area));
        self.buffers.found.clear();
        tree.layout().nodes_near(
            area,
            #[inline(always)]
            |node| {
                self.scans.note(node, filter);
                tree.list(node).collect(&filter, &mut self.buffers.found);
            },
        );
        Ok(self.buffers.found.entities())
    }

    /// A read by id is a query of that entity's box, and the rules have always made one already.
    #[inline(always)]
    fn read(&mut self, entity: Entity) -> Result<u8, Infallible> {
        debug_assert!(self.scans.cover(self.write_set.as_stored(self.world, entity).0));
        Ok(self
            .write_set
            .amount(&self.buffers.written, entity)
            .unwrap_or_else(|| self.world.amount(entity.id())))
    }

    #[inline]
    fn write(&mut self, entity: Entity, amount: u8) -> Result<(), Infallible> {
        self.write_set.set_amount(self.world, &mut self.buffers.written, entity, amount);
        Ok(())
    }

    #[inline(always)]
    fn relocate(&mut self, entity: Entity, to: Point) -> Result<(), Infallible> {
        self.write_set.relocate(self.world, entity, to);
        Ok(())
    }

    #[inline(always)]
    fn buffers(&mut self) -> &mut ActionBuffers {
        self.buffers
    }
}
