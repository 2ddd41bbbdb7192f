//! Small worlds in which everything stands exactly where it is told to.

use super::action::LEAST_SPEED;
use super::state::Player;
use super::{Game, Rules};
use crate::engine::world::{Direction, Map, Point};
use std::sync::Arc;

impl Game {
    /// Frame 0 of a world with these places and amounts, by id. The first `players` are players.
    pub fn staged(map: Arc<Map>, rules: Rules, depth: u32, entities: &[(Point, u8)], players: usize) -> Self {
        let mut game = Self::empty(map, rules, Some(depth));
        let mut next = game.save();
        let player = Player { speed: LEAST_SPEED, heading: Direction::Right, was_blocked: false };
        next.state.players = vec![player; players];
        (next.state.places, next.amounts) = entities.iter().copied().unzip();
        next.state.ledger.brought = next.amounts.iter().copied().map(i64::from).sum();
        game.adopt(next);
        game
    }
}
