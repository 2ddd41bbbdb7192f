//! Changes to a game from outside: who is in it, its map and its rules.
//!
//! Each works on a copy of the state, which takes over only if all of the change could be made.

use super::action::{LEAST_SPEED, MOST_SPEED};
use super::placement::{Placer, capacity, orchard_spot};
use super::state::{Player, Purpose};
use super::{Game, Rules, Saved};
use crate::engine::config::Options;
use crate::engine::world::{
    Cell, Direction, EntityId, Floor, Layout, MAX_FOOD, MAX_LIFE, MIN_LIFE, Map, Point, Rng,
};
use crate::error::{Error, Result};
use crate::limits;
use std::collections::HashSet;
use std::sync::Arc;

const USUAL_PLAYERS: u64 = 2000;
/// On a small map, players take this share of its capacity by default, and apples half as much.
const USUAL_SHARE: u64 = 12;
const LEAST_LIFE_AT_BIRTH: u32 = 30;

/// A player to be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Newcomer {
    pub at: Point,
    /// Drawn at random if it is not given.
    pub life: Option<u8>,
}

impl Game {
    /// A world at frame 0, with the players and apples that the options ask for.
    pub fn new(map: Arc<Map>, options: &Options) -> Result<Self> {
        let mut game = Self::empty(map, Rules::of(options), options.depth);
        let (usual_players, usual_apples) = game.usual_counts();
        let players = options.players.unwrap_or(if options.placed.is_empty() {
            usual_players
        } else {
            options.placed.len() as u32
        });
        let placed = options.placed.iter().take(players as usize);
        let placed: Vec<_> =
            placed.map(|it| Newcomer { at: Point::new(it.x, it.y), life: Some(it.life) }).collect();
        if !placed.is_empty() {
            game.add_players(&placed)?;
        }
        game.set_counts(players, options.apples.unwrap_or(usual_apples)).map(|()| game)
    }

    /// How many players and apples suit this map, when the user names no number.
    pub fn usual_counts(&self) -> (u32, u32) {
        let room = capacity(&self.world.map, self.floor());
        let players = (room / USUAL_SHARE).clamp(room.min(1), USUAL_PLAYERS);
        let orchard =
            (self.state.chart.orchard.len() as u64).min((room - players) / 2).min(limits::APPLES.into());
        (players as u32, (players / 2).max(orchard) as u32)
    }

    /// Adds players and apples at random places, or removes the last ones. People stay, and those
    /// from the network are not among `residents`.
    pub fn set_counts(&mut self, residents: u32, apples: u32) -> Result<()> {
        let players = residents + (self.state.players.len() as u32 - self.resident_count());
        let (old_players, old_apples) = (self.state.players.len(), self.apple_count() as usize);
        if players as usize > old_players || apples as usize > old_apples {
            self.check_room(players as usize, apples as usize)?;
        }
        let mut next = self.save();
        let bots = (0..old_players as u32).map(EntityId).filter(|&id| self.person_of(id).is_none());
        let first_to_go = { bots }.nth((players as usize).saturating_sub(self.persons().len()));
        let stays = |id: EntityId| first_to_go.is_none_or(|first| id < first) || self.person_of(id).is_some();
        next.retain(|index, _| {
            index
                .checked_sub(old_players)
                .map_or(stays(EntityId(index as u32)), |apple| apple < apples as usize)
        });
        let (map, floor) = (self.world.map.clone(), self.floor().clone());
        let mut placer = Placer::new(&map, next.state.places.iter().copied());
        let no_room = || {
            Error::refused(format!("there is no free place left for {players} players and {apples} apples"))
        };
        // Apples come first, so that the orchard is still free for them. Their random numbers go by their
        // number among the apples, counted down from the top, whatever the number of players.
        for number in old_apples..apples as usize {
            let mut rng = next.state.rng(Purpose::Birth, EntityId(!(number as u32)));
            let in_orchard =
                self.state.chart.orchard.get(number).and_then(|&cell| placer.near(orchard_spot(&map, cell)));
            let at = in_orchard.or_else(|| placer.anywhere(&floor, &mut rng)).ok_or_else(no_room)?;
            next.add_apple(at, &mut rng);
        }
        let newcomers = (old_players as u32..players).map(|id| {
            let mut rng = next.state.rng(Purpose::Displacement, EntityId(id));
            Ok(Newcomer { at: placer.anywhere(&floor, &mut rng).ok_or_else(no_room)?, life: None })
        });
        let newcomers = newcomers.collect::<Result<Vec<_>>>()?;
        next.add_players(&newcomers);
        self.adopt(next);
        Ok(())
    }

    /// Each gets the free place nearest to the one that it asks for.
    pub fn add_players(&mut self, newcomers: &[Newcomer]) -> Result<()> {
        self.check_room(self.state.players.len() + newcomers.len(), self.apple_count() as usize)?;
        let mut placer = Placer::new(&self.world.map, self.state.places.iter().copied());
        let placed =
            newcomers.iter().map(|newcomer| Some(Newcomer { at: placer.near(newcomer.at)?, ..*newcomer }));
        let placed: Vec<_> = placed
            .collect::<Option<_>>()
            .ok_or_else(|| Error::refused("there is no free place for more players there"))?;
        let mut next = self.save();
        next.add_players(&placed);
        self.adopt(next);
        Ok(())
    }

    /// People stay: only a [`super::Passage`] takes one out of the world.
    pub fn remove_players(&mut self, ids: &[EntityId]) {
        let mut leaves = vec![false; self.state.places.len()];
        let is_bot = |&&id: &&EntityId| self.world.is_player(id) && self.person_of(id).is_none();
        ids.iter().filter(is_bot).for_each(|id| leaves[id.index()] = true);
        let mut next = self.save();
        next.retain(|index, _| !leaves[index]);
        self.adopt(next);
    }

    /// Turning physics on moves players out of walls.
    pub fn set_rules(&mut self, rules: Rules) -> Result<()> {
        let mut next = self.save();
        next.state.rules = rules;
        next.step_out_of_walls()?;
        self.adopt(next);
        Ok(())
    }

    /// `depth` is that of the tree if the map's size has changed.
    pub fn set_map(&mut self, map: Arc<Map>, depth: Option<u32>) -> Result<()> {
        map.check().map_err(Error::refused)?;
        let (old, players) = (self.world.map.clone(), self.state.players.len());
        let mut next = self.save();
        next.state.chart = self.state.chart.edited(map.clone());
        // After a resize or a shift, cells cannot be matched up, and apples stay as they are.
        let same_grid =
            (old.width(), old.height(), old.cell_size) == (map.width(), map.height(), map.cell_size);
        let changed: Vec<Cell> =
            if same_grid { old.orchard.differences(&map.orchard).collect() } else { Vec::new() };
        let (planted, erased): (Vec<Cell>, Vec<Cell>) =
            changed.into_iter().partition(|&cell| map.orchard.get(cell));
        // A cell smaller than an apple has its apple beside it.
        let cleared: HashSet<Cell> =
            erased.iter().flat_map(|&cell| [cell, old.cell_at(orchard_spot(&old, cell))]).collect();
        if !cleared.is_empty() {
            next.retain(|index, at| index < players || !cleared.contains(&old.cell_at(at)));
        }
        next.step_out_of_walls()?;
        next.disband_strays();
        next.state.settle_pipeline_entities(same_grid);
        next.grow_orchard(planted, self.room());
        let layout = if same_grid {
            self.world.tree.layout().clone()
        } else {
            Arc::new(Layout::new(map.bounds(), depth))
        };
        *self = self.restore(next, layout);
        Ok(())
    }

    pub fn set_depth(&mut self, depth: u32) {
        *self = self.restore(self.save(), Arc::new(Layout::new(self.world.map.bounds(), Some(depth))));
    }

    pub(super) fn adopt(&mut self, next: Saved) {
        *self = self.restore(next, self.world.tree.layout().clone());
    }

    fn room(&self) -> usize {
        capacity(&self.world.map, self.floor()) as usize
    }

    pub(super) fn check_room(&self, players: usize, apples: usize) -> Result<()> {
        let room = self.room();
        if players > limits::PLAYERS as usize {
            Err(Error::refused(format!("players must be at most {}, not {players}", limits::PLAYERS)))
        } else if players + apples > room {
            Err(Error::refused(format!(
                "{players} players and {apples} apples do not fit: the map's largest connected area has room for {room} in all. \
                 Ask for fewer, or for a larger map or cell size"
            )))
        } else {
            Ok(())
        }
    }
}

impl Saved {
    /// Keeps the entities that `stays` picks by index and place.
    pub(super) fn retain(&mut self, stays: impl Fn(usize, Point) -> bool) {
        let stays: Vec<bool> =
            self.state.places.iter().enumerate().map(|(index, &at)| stays(index, at)).collect();
        let leaving = self.amounts.iter().zip(&stays).filter(|(_, stays)| !**stays);
        self.state.ledger.brought -= leaving.map(|(&amount, _)| i64::from(amount)).sum::<i64>();
        fn sift<T>(items: &mut Vec<T>, stays: &[bool]) {
            let mut stays = stays.iter();
            items.retain(|_| stays.next() == Some(&true));
        }
        sift(&mut self.state.places, &stays);
        sift(&mut self.state.players, &stays);
        sift(&mut self.amounts, &stays);
        let gone: Vec<usize> = (0..stays.len()).filter(|&index| !stays[index]).collect();
        self.state.people.persons.retain_mut(|person| {
            let gone_before = gone.binary_search(&person.player.index()).err();
            person.player.0 -= gone_before.unwrap_or(0) as u32;
            gone_before.is_some()
        });
        self.disband_strays();
    }

    fn add(&mut self, index: usize, entities: &[(Point, u8)]) {
        self.state.places.splice(index..index, entities.iter().map(|entity| entity.0));
        self.amounts.splice(index..index, entities.iter().map(|entity| entity.1));
        self.state.ledger.brought += entities.iter().map(|entity| i64::from(entity.1)).sum::<i64>();
    }

    fn add_apple(&mut self, at: Point, rng: &mut Rng) {
        self.add(self.amounts.len(), &[(at, rng.between(1, MAX_FOOD.into()) as u8)]);
    }

    /// Their places must be free.
    pub(super) fn add_players(&mut self, newcomers: &[Newcomer]) {
        let first = self.state.players.len();
        let mut entities = Vec::with_capacity(newcomers.len());
        for (id, newcomer) in (first as u32..).zip(newcomers) {
            let mut rng = self.state.rng(Purpose::Birth, EntityId(id));
            let speed = rng.between(LEAST_SPEED.into(), MOST_SPEED.into()) as u8;
            self.state.players.push(Player {
                speed,
                heading: Direction::Right.turned(rng.below(4)),
                was_blocked: false,
            });
            let life = newcomer.life.unwrap_or(rng.between(LEAST_LIFE_AT_BIRTH, MAX_LIFE.into()) as u8);
            entities.push((newcomer.at, life.clamp(MIN_LIFE, MAX_LIFE)));
        }
        self.add(first, &entities);
    }

    /// An apple for each cell, while the world has room.
    fn grow_orchard(&mut self, cells: Vec<Cell>, room: usize) {
        if cells.is_empty() {
            return;
        }
        let map = self.map().clone();
        let mut placer = Placer::new(&map, self.state.places.iter().copied());
        let room =
            room.min(self.state.players.len() + limits::APPLES as usize).saturating_sub(self.amounts.len());
        for at in cells.into_iter().take(room).map_while(|cell| placer.near(orchard_spot(&map, cell))) {
            self.add_apple(at, &mut self.state.rng(Purpose::Birth, EntityId(self.amounts.len() as u32)));
        }
    }

    /// With physics off, players may stay in walls, though not off the map.
    fn step_out_of_walls(&mut self) -> Result<()> {
        let map = self.map().clone();
        let ghosts = if self.state.rules.physics.has_walls() { 0 } else { self.state.players.len() };
        let stands = |index: usize, at: Point| {
            map.is_clear(at.body()) || index < ghosts && map.bounds().encloses(at.body())
        };
        let misplaced: Vec<bool> =
            self.state.places.iter().enumerate().map(|(index, &at)| !stands(index, at)).collect();
        self.displace(&misplaced)
    }

    /// Moves each entity that is marked to the nearest free place.
    pub(super) fn displace(&mut self, marked: &[bool]) -> Result<()> {
        if !marked.contains(&true) {
            return Ok(());
        }
        let (map, floor) = (self.map().clone(), std::cell::OnceCell::new());
        let standing = self.state.places.iter().zip(marked).filter(|(_, marked)| !**marked);
        let mut placer = Placer::new(&map, standing.map(|(&at, _)| at));
        for index in (0..marked.len()).filter(|&index| marked[index]) {
            let mut rng = self.state.rng(Purpose::Displacement, EntityId(index as u32));
            let place = placer
                .near(self.state.places[index])
                .or_else(|| placer.anywhere(floor.get_or_init(|| Floor::largest(&map)), &mut rng));
            self.state.places[index] = place.ok_or_else(|| {
                let (players, apples) = (self.state.players.len(), marked.len() - self.state.players.len());
                Error::refused(format!(
                    "that would leave no room for the {players} players and {apples} apples"
                ))
            })?;
        }
        Ok(())
    }
}
