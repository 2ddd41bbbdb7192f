//! All that workers share while they run actions: the map, the tree, and each entity's life or food.

use super::{EntityId, Layout, Map, Point, Terrain, Tree};
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub struct Board {
    pub map: Arc<Map>,
    pub terrain: Arc<Terrain>,
    pub tree: Tree,
    amounts: Vec<Amount>,
    players: u32,
}

/// Life or food. Entities with neighbouring ids are seldom on one thread, so each has a cache line.
#[repr(align(64))]
struct Amount(AtomicU8);

impl Board {
    /// `places` and `amounts` are by id, and the first `players` of them are players.
    pub fn new(
        terrain: Arc<Terrain>,
        layout: Arc<Layout>,
        places: &[Point],
        amounts: &[u8],
        players: u32,
    ) -> Self {
        let amounts = amounts.iter().map(|&amount| Amount(amount.into())).collect();
        Self { map: terrain.map().clone(), terrain, tree: Tree::new(layout, places), amounts, players }
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.tree.layout()
    }

    #[inline]
    pub fn is_player(&self, id: EntityId) -> bool {
        id.0 < self.players
    }

    pub fn entity_count(&self) -> usize {
        self.amounts.len()
    }

    /// A player's life or an apple's food. `Acquire`, as for the tree's entries: an optimistic reader who
    /// sees a write must also see the lock or the abort that came before it.
    #[inline]
    pub fn amount(&self, id: EntityId) -> u8 {
        self.amounts[id.index()].0.load(Acquire)
    }

    #[inline]
    pub fn set_amount(&self, id: EntityId, amount: u8) {
        self.amounts[id.index()].0.store(amount, Release);
    }

    /// By id.
    pub fn amounts(&self) -> impl Iterator<Item = u8> + '_ {
        self.amounts.iter().map(|amount| amount.0.load(Relaxed))
    }
}
