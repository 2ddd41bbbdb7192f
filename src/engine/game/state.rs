//! A game between two frames: its state, and what is derived from that to run the next one.

use super::routes::{DigestedMap, Knowledge, Routes, digest};
use super::{People, Rules};
use crate::engine::config::Workload;
use crate::engine::world::{
    Direction, Entity, EntityId, Floor, Layout, Map, PipelineEntities, Point, Rng, World,
};
use std::sync::Arc;

/// What a player is besides its place and its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player {
    pub speed: u8,
    pub heading: Direction,
    /// Its last action got it nowhere.
    pub was_blocked: bool,
}

/// The named sources and sinks of life and food. Actions only move them about, so the entities
/// always hold [`Ledger::total`] between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    /// Brought by entities that were added, less what left with those that were removed.
    pub brought: i64,
    pub grown: i64,
    pub hunger: i64,
    /// Lost, or made from nothing, by actions that were not synchronised.
    pub lost_in_races: i64,
}

impl Ledger {
    pub fn total(&self) -> i64 {
        self.brought + self.grown - self.hunger - self.lost_in_races
    }
}

/// Keeps one entity's random numbers in one frame apart.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Birth,
    Choice,
    Regrowth,
    Displacement,
    PipelineEntities,
    Script,
}

impl Purpose {
    #[inline]
    pub fn rng(self, frame_rng: Rng, id: EntityId) -> Rng {
        frame_rng.keyed((self as u64) << 32 | u64::from(id.0))
    }
}

/// All of the state but life and food, which workers write and which therefore live on the world.
#[derive(Clone)]
pub(super) struct State {
    pub frame: u64,
    pub rules: Rules,
    pub chart: DigestedMap,
    pub knowledge: Knowledge,
    /// By id, as of the last frame's end. The tree holds the places that actions see.
    pub places: Vec<Point>,
    pub players: Vec<Player>,
    pub people: People,
    /// Present while the pipelines are on.
    pub pipeline_entities: Option<PipelineEntities>,
    pub ledger: Ledger,
}

impl State {
    pub fn post_guards(&self, world: &mut World) {
        let People { persons, guards } = &self.people;
        world.post(guards.iter().map(|guard| {
            let owner = self.people.index_of(guard.owner).expect("a guard goes when its owner does");
            (guard.square, persons[owner].player, guard.strength)
        }));
    }

    #[inline]
    pub fn rng(&self, purpose: Purpose, id: EntityId) -> Rng {
        purpose.rng(self.frame_rng(), id)
    }

    #[inline]
    pub fn frame_rng(&self) -> Rng {
        Rng::new(self.rules.seed).keyed(self.frame)
    }
}

pub struct Game {
    pub(super) state: State,
    pub(super) world: World,
    pub(super) routes: Routes,
    /// See [`People::seats`].
    pub(super) seats: Vec<Option<u32>>,
}

/// A game's whole state as plain data.
#[derive(Clone)]
pub struct Saved {
    pub(super) state: State,
    pub(super) amounts: Vec<u8>,
}

impl Saved {
    pub fn frame(&self) -> u64 {
        self.state.frame
    }

    pub fn map(&self) -> &Arc<Map> {
        &self.state.chart.map
    }

    pub fn rules(&self) -> &Rules {
        &self.state.rules
    }

    /// Life, food and the guards' strength, by id.
    pub fn amounts(&self) -> impl Iterator<Item = u8> + '_ {
        self.amounts.iter().copied().chain(self.state.people.guards.iter().map(|guard| guard.strength))
    }

    /// The memory that it takes, without its map.
    pub fn bytes(&self) -> usize {
        let State { places, players, people, pipeline_entities, .. } = &self.state;
        let pipeline_entities = pipeline_entities
            .as_ref()
            .map_or(0, |it| size_of_val(&it.agents[..]) + size_of_val(&it.crates[..]));
        let people = size_of_val(&people.persons[..]) + size_of_val(&people.guards[..]);
        size_of_val(&places[..]) + size_of_val(&players[..]) + self.amounts.len() + people + pipeline_entities
    }

    /// A world on which the next frame's actions can run.
    pub fn world(&self, layout: Arc<Layout>) -> World {
        let mut world = World::new(
            self.state.chart.terrain.clone(),
            layout,
            &self.state.places,
            &self.amounts,
            self.state.players.len() as u32,
        );
        self.state.post_guards(&mut world);
        world
    }
}

impl Game {
    /// Frame 0 of a world with nobody in it.
    pub fn empty(map: Arc<Map>, rules: Rules, depth: Option<u32>) -> Self {
        let (layout, chart) = (Arc::new(Layout::new(map.bounds(), depth)), DigestedMap::new(map));
        let (routes, knowledge) = (Routes::new(&chart), Knowledge::of(&chart));
        let state = State {
            frame: 0,
            rules,
            chart,
            knowledge,
            places: Vec::new(),
            players: Vec::new(),
            people: People::default(),
            pipeline_entities: None,
            ledger: Ledger::default(),
        };
        Self::assemble(Saved { state, amounts: Vec::new() }, layout, routes)
    }

    pub fn save(&self) -> Saved {
        Saved { state: self.state.clone(), amounts: self.world.amounts().collect() }
    }

    /// The game that was saved, borrowing this one's flow fields where they still hold.
    pub fn restore(&self, saved: Saved, layout: Arc<Layout>) -> Self {
        Self::assemble(saved, layout, self.routes.share())
    }

    fn assemble(saved: Saved, layout: Arc<Layout>, routes: Routes) -> Self {
        let (world, seats) = (saved.world(layout), saved.state.people.seats());
        let mut game = Self { world, state: saved.state, routes, seats };
        game.update_routes();
        game
    }

    pub(super) fn update_routes(&mut self) {
        let State { frame, rules, chart, knowledge, .. } = &mut self.state;
        knowledge.follow(chart, *frame);
        self.routes.update(knowledge, &chart.map, *frame, rules.physics.has_walls());
        self.routes.share_out(rules.workload.skew);
    }

    pub fn frame(&self) -> u64 {
        self.state.frame
    }

    pub fn rules(&self) -> &Rules {
        &self.state.rules
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn floor(&self) -> &Arc<Floor> {
        self.routes.floor()
    }

    pub fn players(&self) -> &[Player] {
        &self.state.players
    }

    /// Of players and then apples, by id.
    pub fn places(&self) -> &[Point] {
        &self.state.places
    }

    pub fn apple_count(&self) -> u32 {
        (self.state.places.len() - self.state.players.len()) as u32
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        (0..).zip(&self.state.places).map(|(id, &at)| Entity::new(EntityId(id), at))
    }

    /// Covers the state alone: not the tree's depth, the order of its lists or who ran what.
    pub fn hash(&self) -> u64 {
        let State { frame, rules, chart, knowledge, players, people, ledger, .. } = &self.state;
        let (due, pending) = knowledge.pending.as_ref().map_or((0, 0), |(due, chart)| (*due, chart.digest));
        let options = [rules.seed, rules.range as u64, rules.physics.has_walls().into()];
        let heading = [*frame, chart.digest, knowledge.known.digest, due, pending, players.len() as u64];
        let books =
            [ledger.brought, ledger.grown, ledger.hunger, ledger.lost_in_races].map(i64::cast_unsigned);
        let entities = self
            .entities()
            .zip(self.world.amounts())
            .map(|(entity, amount)| entity.to_bits() ^ u64::from(amount).rotate_right(7));
        let memories = players.iter().map(|player| {
            u64::from(player.speed) << 8 | (player.heading as u64) << 1 | u64::from(player.was_blocked)
        });
        let Workload { actions, movement, speed, reach, sight, hits, focus, skew, quest_radius } =
            rules.workload;
        let numbers = [
            movement as u32,
            speed.least.into(),
            speed.most.into(),
            reach,
            sight,
            hits as u32,
            focus,
            skew.hundredths,
        ];
        // The usual rules add nothing, so that their worlds keep the hashes that saves hold.
        let workload = numbers
            .into_iter()
            .chain(quest_radius)
            .map(u64::from)
            .chain([actions.word()])
            .filter(|_| rules.workload != Workload::BOTS);
        let words = options.into_iter().chain(heading).chain(books).chain(entities).chain(memories);
        digest(words.chain(people.words()).chain(self.state.pipeline_entity_words()).chain(workload))
    }
}
