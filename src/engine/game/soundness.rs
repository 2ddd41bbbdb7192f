//! What must hold of any world, and how one is mended after running without synchronisation.

use super::Game;
use crate::engine::world::{Found, MAX_FOOD, MAX_LIFE, MIN_LIFE, Thing};
use crate::error::Result;

impl Game {
    /// Says what is wrong with the world, if anything is.
    pub fn validate(&self) -> std::result::Result<(), String> {
        if let Some(thing) = self.unlinked().first() {
            return Err(format!("entity {thing:?} is not in its areanode"));
        }
        if self.board.tree.entries().count() != self.state.places.len() {
            return Err("the tree lists an entity twice".into());
        }
        if let Some((one, other)) = self.overlaps().first() {
            return Err(format!("entities {one:?} and {other:?} overlap"));
        }
        for (thing, amount) in self.things().zip(self.board.amounts()) {
            let is_player = self.board.is_player(thing.id());
            if (self.state.rules.physics.has_walls() || !is_player)
                && !self.board.map.is_clear(thing.at().body())
            {
                return Err(format!("entity {thing:?} is in a wall or off the map"));
            }
            if !(if is_player { MIN_LIFE..=MAX_LIFE } else { 1..=MAX_FOOD }).contains(&amount) {
                return Err(format!("entity {thing:?} holds {amount}"));
            }
        }
        self.state.people.check(self.state.players.len(), self.board.map.bounds())?;
        self.state.check_bystanders()?;
        match self.ledger_error() {
            0 => Ok(()),
            error => Err(format!("life and food differ from the ledger by {error}")),
        }
    }

    /// How much more life and food there is than the ledger accounts for.
    pub fn ledger_error(&self) -> i64 {
        self.board.all_amounts().map(i64::from).sum::<i64>() - self.state.ledger.total()
    }

    /// Each pair once, with the lower id first.
    pub fn overlaps(&self) -> Vec<(Thing, Thing)> {
        let (mut found, mut pairs) = (Found::default(), Vec::new());
        for thing in self.things() {
            let later = self
                .board
                .tree
                .query(thing.body(), &mut found)
                .iter()
                .filter(|other| other.id() > thing.id());
            pairs.extend(later.map(|&other| (thing, other)));
        }
        pairs
    }

    /// The entities that the tree does not list at their place.
    pub fn unlinked(&self) -> Vec<Thing> {
        let mut is_linked = vec![false; self.state.places.len()];
        for (node, thing) in self.board.tree.entries() {
            let index = thing.id().index();
            is_linked[index] |=
                self.state.places[index] == thing.at() && node == self.board.layout().home_of(thing.at());
        }
        self.things().filter(|thing| !is_linked[thing.id().index()]).collect()
    }

    /// Builds the tree again from the outcomes that were taken in, whatever races did to its lists.
    pub fn relink(&mut self) {
        self.board.tree.rebuild(&self.state.places);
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
