//! The game's part of the admin stage: taking in a frame's outcomes, regrowth and hunger.

use super::placement::{anywhere, orchard_spot};
use super::state::Purpose;
use super::{Effect, Game, Outcome, Transfer};
use crate::engine::world::{Entity, EntityId, MAX_FOOD, MIN_LIFE, Point, QueryBuffer};

/// Every player who is not away loses 1 life once in this many frames.
const HUNGER_FRAMES: u64 = 16;
/// An apple tries this many orchard cells before it grows elsewhere.
const ORCHARD_TRIES: usize = 8;

impl Game {
    /// Notes where the frame's actions left their players. Adds to `eaten` the apples that were eaten up.
    pub fn take_in(&mut self, outcomes: &[Outcome], effects: &[Effect], eaten: &mut Vec<EntityId>) {
        let bitten = Transfer::all(&[], effects).map(|transfer| transfer.target.id());
        eaten.extend(bitten.filter(|&id| self.world.is_apple(id) && self.world.amount(id) == 0));
        for outcome in outcomes {
            let index = outcome.player.id().index();
            self.state.places[index] = outcome.player.at();
            let player = &mut self.state.players[index];
            (player.heading, player.was_blocked) = (outcome.heading, outcome.legs == [0; 3]);
            let target = outcome.target().unwrap_or(outcome.player).id();
            if (outcome.gained > 0) & self.world.is_apple(target) && self.world.amount(target) == 0 {
                eaten.push(target);
            }
        }
    }

    /// Makes the world look as it did after these actions of the next frame. Only more actions of that frame may follow.
    pub fn show_outcomes(&mut self, outcomes: &[Outcome], effects: &[Effect]) {
        self.take_in(outcomes, &[], &mut Vec::new());
        for (id, change) in Transfer::all(outcomes, effects).flat_map(Transfer::changes) {
            self.world.set_amount(id, self.world.amount(id).saturating_add_signed(change));
        }
        self.settle_people();
        self.relink();
    }

    /// Ends the frame whose outcomes were taken in.
    pub fn end_frame(&mut self, eaten: &mut Vec<EntityId>) {
        eaten.sort_unstable();
        eaten.dedup();
        self.keep_room_in_tree();
        let mut found = QueryBuffer::default();
        eaten.iter().for_each(|&apple| self.regrow(apple, &mut found));
        self.keep_room_in_tree();
        self.settle_people();
        self.state.frame += 1;
        if self.was_hungry() {
            for id in (0..self.state.players.len() as u32).map(EntityId) {
                if self.world.amount(id) > MIN_LIFE && self.person_of(id).is_none_or(|it| !it.is_away) {
                    self.world.set_amount(id, self.world.amount(id) - 1);
                    self.state.ledger.hunger += 1;
                }
            }
        }
        self.update_routes();
    }

    /// Whether hunger took its toll as the last frame ended.
    pub fn was_hungry(&self) -> bool {
        self.state.frame.is_multiple_of(HUNGER_FRAMES)
    }

    fn keep_room_in_tree(&mut self) {
        assert!(!self.world.tree.has_overflowed(), "the areanode tree ran out of room, and lost an entity");
        if !self.world.tree.has_room() {
            self.world.tree.rebuild(&self.state.places);
        }
    }

    /// In the orchard if one of a few cells drawn is free, otherwise anywhere, and failing that where it was.
    fn regrow(&mut self, apple: EntityId, found: &mut QueryBuffer) {
        let (map, orchard) = (&self.world.map, &self.state.chart.orchard);
        let mut rng = self.state.rng(Purpose::Regrowth, apple);
        let mut is_free =
            |at: Point| self.world.tree.query(at.body(), found).iter().all(|entity| entity.id() == apple);
        let in_orchard = (0..ORCHARD_TRIES.min(orchard.len()))
            .map(|_| orchard_spot(map, orchard[rng.below(orchard.len() as u32) as usize]))
            .find(|&at| map.is_clear(at.body()) && is_free(at));
        if let Some(to) = in_orchard.or_else(|| anywhere(map, self.routes.floor(), &mut rng, is_free)) {
            let from = std::mem::replace(&mut self.state.places[apple.index()], to);
            self.world.tree.relocate(self.world.tree.plan(Entity::new(apple, from), to), |_| ());
        }
        let food = rng.between(1, MAX_FOOD.into());
        self.world.set_amount(apple, food as u8);
        self.state.ledger.grown += i64::from(food);
    }
}
