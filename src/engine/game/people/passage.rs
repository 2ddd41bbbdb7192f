//! How people come and go. All who do so before one frame are let through on one copy of the state.

use crate::engine::game::placement::Placer;
use crate::engine::game::state::Purpose;
use crate::engine::game::{Game, Newcomer, Person, PersonKey, Saved};
use crate::engine::world::EntityId;

/// Everyone starts level.
const LIFE_ON_ENTERING: u8 = 50;

/// Someone comes or goes. One that cannot be made, as into a full world, is passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    /// As a new player, or back to one that was parked.
    Enter(PersonKey),
    Park(PersonKey),
    /// The player and its guards leave the world.
    Leave(PersonKey),
    /// A bot's player becomes this person's.
    TakeOver(PersonKey, EntityId),
    /// A bot runs the player from now on, and the guards go.
    Release(PersonKey),
}

impl Game {
    pub fn let_pass(&mut self, passages: &[Passage]) {
        let (mut next, map) = (self.save(), self.world.map.clone());
        let mut placer = Placer::new(&map, self.state.places.iter().copied());
        passages.iter().for_each(|&passage| next.pass(passage, &mut placer, self));
        self.adopt(next);
    }
}

impl Saved {
    fn pass(&mut self, passage: Passage, placer: &mut Placer, game: &Game) {
        let (Passage::Enter(key)
        | Passage::Park(key)
        | Passage::Leave(key)
        | Passage::TakeOver(key, _)
        | Passage::Release(key)) = passage;
        let seat = |player| Person { key, player, is_away: false, order: None };
        let (players, people) = (self.state.players.len(), &mut self.state.people);
        match (passage, people.index_of(key)) {
            _ if key.0 >= PersonKey::END => {}
            (Passage::Enter(_), Ok(index)) => people.persons[index].is_away = false,
            (Passage::Park(_), Ok(index)) => {
                (people.persons[index].is_away, people.persons[index].order) = (true, None)
            }
            (Passage::Leave(_), Ok(index)) => {
                let player = people.persons[index].player;
                self.retain(|entity, _| entity != player.index());
            }
            (Passage::Release(_), Ok(index)) => {
                people.persons.remove(index);
                self.disband_strays();
            }
            (Passage::TakeOver(_, player), Err(index))
                if player.index() < players
                    && people.persons.iter().all(|person| person.player != player) =>
            {
                people.persons.insert(index, seat(player));
            }
            (Passage::Enter(_), Err(index)) => {
                let (player, apples) = (EntityId(players as u32), self.amounts.len() - players);
                let mut rng = self.state.rng(Purpose::Displacement, player).keyed(key.0.into());
                let room = game.check_room(players + 1, apples).ok();
                if let Some(at) = room.and_then(|()| placer.anywhere(game.floor(), &mut rng)) {
                    self.add_players(&[Newcomer { at, life: Some(LIFE_ON_ENTERING) }]);
                    self.state.people.persons.insert(index, seat(player));
                }
            }
            _ => {}
        }
    }
}
