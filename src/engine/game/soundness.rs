//! What must hold of any world, and how one is mended after running without synchronisation.

use super::Game;
use crate::engine::world::{Entity, MAX_FOOD, MAX_LIFE, MIN_LIFE, QueryBuffer};
use crate::error::Result;

impl Game {
    /// Says what is wrong with the world, if anything is.
    pub fn validate(&self) -> std::result::Result<(), String> {
        if let Some(entity) = self.unlinked().first() {
            return Err(format!("entity {entity:?} is not in its areanode"));
        }
        if self.world.tree.entries().count() != self.state.places.len() {
            return Err("the tree lists an entity twice".into());
        }
        if let Some((one, other)) = self.overlaps().first() {
            return Err(format!("entities {one:?} and {other:?} overlap"));
        }
        for (entity, amount) in self.entities().zip(self.world.amounts()) {
            let is_player = self.world.is_player(entity.id());
            if (self.state.rules.physics.has_walls() || !is_player)
                && !self.world.map.is_clear(entity.at().body())
            {
                return Err(format!("entity {entity:?} is in a wall or off the map"));
            }
            if !(if is_player { MIN_LIFE..=MAX_LIFE } else { 1..=MAX_FOOD }).contains(&amount) {
                return Err(format!("entity {entity:?} holds {amount}"));
            }
        }
        self.state.people.check(self.state.players.len(), self.world.map.bounds())?;
        self.state.check_pipeline_entities()?;
        match self.ledger_error() {
            0 => Ok(()),
            error => Err(format!("life and food differ from the ledger by {error}")),
        }
    }

    /// How much more life and food there is than the ledger accounts for.
    pub fn ledger_error(&self) -> i64 {
        self.world.all_amounts().map(i64::from).sum::<i64>() - self.state.ledger.total()
    }

    /// Each pair once, with the lower id first.
    pub fn overlaps(&self) -> Vec<(Entity, Entity)> {
        let (mut found, mut pairs) = (QueryBuffer::default(), Vec::new());
        for entity in self.entities() {
            let later = self
                .world
                .tree
                .query(entity.body(), &mut found)
                .iter()
                .filter(|other| other.id() > entity.id());
            pairs.extend(later.map(|&other| (entity, other)));
        }
        pairs
    }

    /// The entities that the tree does not list at their place.
    pub fn unlinked(&self) -> Vec<Entity> {
        let mut is_linked = vec![false; self.state.places.len()];
        for (node, entity) in self.world.tree.entries() {
            let index = entity.id().index();
            is_linked[index] |=
                self.state.places[index] == entity.at() && node == self.world.layout().home_of(entity.at());
        }
        self.entities().filter(|entity| !is_linked[entity.id().index()]).collect()
    }

    /// Builds the tree again from the outcomes that were taken in, whatever races did to its lists.
    pub fn relink(&mut self) {
        self.world.tree.rebuild(&self.state.places);
    }

    /// Separates whatever overlaps, and books the ledger's error as lost in races.
    pub fn mend(&mut self) -> Result<()> {
        let mut marked = vec![false; self.state.places.len()];
        self.overlaps().iter().for_each(|(_, later)| marked[later.id().index()] = true);
        let mut next = self.save();
        next.displace(&marked)?;
        next.state.ledger.lost_in_races -= self.ledger_error();
        self.adopt(next);
        Ok(())
    }
}
