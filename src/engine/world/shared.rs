//! All that workers share while they run actions: the map, the tree, the guards, and each one's amount.

use super::amounts::Amounts;
use super::guards::Post;
use super::{EntityId, Guards, Layout, Map, Point, Square, Terrain, Tree};
use crate::runtime::primitives::Ordering::{Acquire, Relaxed, Release};
use crate::runtime::primitives::native::AtomicU8;
use crate::runtime::primitives::seam::{Access, address_of, with_host};
use std::sync::Arc;

pub struct World {
    pub map: Arc<Map>,
    pub terrain: Arc<Terrain>,
    pub tree: Tree,
    pub guards: Guards,
    /// Of players, then apples, then guards.
    amounts: Amounts,
    players: u32,
    entities: usize,
}

impl World {
    /// `places` and `amounts` are by id, and the first `players` of them are players.
    pub fn new(
        terrain: Arc<Terrain>,
        layout: Arc<Layout>,
        places: &[Point],
        amounts: &[u8],
        players: u32,
    ) -> Self {
        let amounts = Amounts::new(amounts);
        let (map, tree) = (terrain.map().clone(), Tree::new(layout, places));
        Self { map, terrain, tree, guards: Guards::default(), amounts, players, entities: places.len() }
    }

    /// Replaces the guards by these, in the order of their squares, each with its owner and strength.
    pub fn post(&mut self, guards: impl Iterator<Item = (Square, EntityId, u8)>) {
        self.amounts.truncate(self.entities);
        self.guards.0.clear();
        for (square, owner, strength) in guards {
            self.guards.0.push(Post {
                square,
                id: EntityId(self.amounts.len() as u32),
                owner,
                stands: strength > 0,
            });
            self.amounts.push(strength);
        }
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.tree.layout()
    }

    #[inline]
    pub fn is_player(&self, id: EntityId) -> bool {
        id.0 < self.players
    }

    #[inline]
    pub fn is_apple(&self, id: EntityId) -> bool {
        !self.is_player(id) && id.index() < self.entities
    }

    pub fn player_count(&self) -> usize {
        self.players as usize
    }

    /// The ids of the players, or else of the apples.
    #[inline(always)]
    pub fn ids(&self, of_players: bool) -> std::ops::Range<u32> {
        std::hint::select_unpredictable(of_players, 0..self.players, self.players..self.entities as u32)
    }

    /// With the guards.
    pub fn entity_count(&self) -> usize {
        self.amounts.len()
    }

    /// A player's life or an apple's food. `Acquire`, as for the tree's entries: an optimistic reader who
    /// sees a write must also see the lock or the abort that came before it.
    #[inline]
    pub fn amount(&self, id: EntityId) -> u8 {
        self.announced(Access::Load, id).load(Acquire)
    }

    /// The same, in a stage in which nothing is written.
    #[inline]
    pub fn settled_amount(&self, id: EntityId) -> u8 {
        self.amounts.of(id.index()).load(Relaxed)
    }

    #[inline(always)]
    fn announced(&self, access: Access, id: EntityId) -> &AtomicU8 {
        let amount = self.amounts.of(id.index());
        with_host(move |host| host.touch(access, address_of(amount)));
        amount
    }

    #[inline]
    pub fn set_amount(&self, id: EntityId, amount: u8) {
        self.announced(Access::Store, id).store(amount, Release);
    }

    /// Of players and apples, by id.
    pub fn amounts(&self) -> impl Iterator<Item = u8> + '_ {
        self.all_amounts().take(self.entities)
    }

    /// Of the guards, in their order.
    pub fn strengths(&self) -> impl Iterator<Item = u8> + '_ {
        (self.entities..self.amounts.len()).map(|index| self.amounts.of(index).load(Relaxed))
    }

    /// Of players, apples and guards, by id.
    pub fn all_amounts(&self) -> impl Iterator<Item = u8> + '_ {
        (0..self.amounts.len()).map(|index| self.amounts.of(index).load(Relaxed))
    }
}
