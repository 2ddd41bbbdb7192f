//! The four things that an action can do to shared data. Each strategy does them in its own way.

use crate::engine::game::ActionBuffers;
use crate::engine::world::{Entity, Point, Rect, World};
use std::convert::Infallible;

/// An action moves its own player at most once, and ignores its own player in what a query finds. So a strategy
/// may hold writes back until the end, if `read` gives an action the amounts that it has written itself.
/// It reads an amount only after a query that covered the place where that entity is stored.
pub trait Access {
    /// The attempt cannot go on, and must be run again.
    type Conflict;

    /// Every entity that overlaps `area`, in any order, and perhaps more than once.
    fn query(&mut self, area: Rect) -> Result<&[Entity], Self::Conflict>;
    /// A player's life or an apple's food.
    fn read(&mut self, entity: Entity) -> Result<u8, Self::Conflict>;
    fn write(&mut self, entity: Entity, amount: u8) -> Result<(), Self::Conflict>;
    fn relocate(&mut self, entity: Entity, to: Point) -> Result<(), Self::Conflict>;
    /// Their `found` holds the result of the last query.
    fn buffers(&mut self) -> &mut ActionBuffers;
}

/// Access with no synchronisation at all.
pub struct Direct<'a> {
    pub world: &'a World,
    pub buffers: &'a mut ActionBuffers,
}

impl Access for Direct<'_> {
    type Conflict = Infallible;

    #[inline(always)]
    fn query(&mut self, area: Rect) -> Result<&[Entity], Infallible> {
        Ok(self.world.tree.query(area, &mut self.buffers.found))
    }

    #[inline]
    fn read(&mut self, entity: Entity) -> Result<u8, Infallible> {
        Ok(self.world.amount(entity.id()))
    }

    #[inline]
    fn write(&mut self, entity: Entity, amount: u8) -> Result<(), Infallible> {
        self.world.set_amount(entity.id(), amount);
        Ok(())
    }

    #[inline(always)]
    fn relocate(&mut self, entity: Entity, to: Point) -> Result<(), Infallible> {
        self.world.tree.relocate(self.world.tree.plan(entity, to), |_| ());
        Ok(())
    }

    #[inline(always)]
    fn buffers(&mut self) -> &mut ActionBuffers {
        self.buffers
    }
}
