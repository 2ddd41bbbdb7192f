//! Deterministic parallelism: only actions that cannot meet ever run side by side.
//!
//! The map is a chequerboard of four colours, with regions twice as wide as an action can reach.
//! The colours take turns, and within a region players act in id order, so the world comes out the
//! same on any number of threads. The price is that a crowd inside one region runs serially.

use super::context::ActionContext;
use super::list_locks::PerNode;
use super::recorder::Probe;
use super::strategy::Strategy;
use super::{Concurrency, StrategyInfo};
use crate::engine::config::Family;
use crate::engine::game::{Outcome, Rules};
use crate::engine::world::{Point, Rect, World};
use crate::runtime::primitives::SpinLock;

pub const INFO: StrategyInfo = StrategyInfo {
    family: Family::Deterministic,
    concurrency: Concurrency::ByRegion,
    ..StrategyInfo::new(
        "regions",
        "Distant regions run side by side, colour by colour: the same world on any number of threads.",
        |options| Regions::default().boxed(options),
    )
};

/// It depends only on the map's size and the longest reach.
#[derive(Clone, Copy)]
pub struct RegionGrid {
    side: i32,
    columns: i32,
}

impl RegionGrid {
    pub const COLOURS: usize = 4;

    pub fn new(bounds: Rect, rules: &Rules) -> Self {
        let side = 2 * rules.longest_reach();
        Self { side, columns: (bounds.width() + side - 1) / side }
    }

    #[inline]
    pub fn region_at(self, at: Point) -> usize {
        (at.y / self.side * self.columns + at.x / self.side) as usize
    }

    pub fn area(self, region: usize) -> Rect {
        Rect::new(
            region as i32 % self.columns * self.side,
            region as i32 / self.columns * self.side,
            self.side,
            self.side,
        )
    }

    pub fn colour(self, region: usize) -> usize {
        region % self.columns as usize % 2 + region / self.columns as usize % 2 * 2
    }
}

/// Two regions can still share a node's list, though none of the entities in it. Changing a list
/// takes its lock; scanning one needs none.
#[derive(Default)]
struct Regions(PerNode<SpinLock>);

impl Strategy for Regions {
    type Scratch = ();

    fn prepare(&mut self, world: &World) {
        self.0.fit(world);
    }

    #[inline(always)]
    fn run(&self, action: &mut ActionContext<impl Probe>, _: &mut ()) -> Outcome {
        action.perform_locking_lists(&self.0)
    }
}
