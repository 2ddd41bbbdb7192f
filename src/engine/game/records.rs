//! A game as plain records, for those who keep it: one word for each entity, and a summary of the rest.
//!
//! Bits 0 to 15 of a record hold x, 16 to 31 y and 32 to 39 life or food. A player also has its speed
//! in bits 40 to 47, its heading in 48 and 49, and in bit 50 whether it was blocked.

use super::action::{LEAST_SPEED, MOST_SPEED};
use super::routes::{DigestedMap, Knowledge};
use super::state::{Ledger, Player, State};
use super::{Direct, Game, Outcome, People, Request, Rules, Saved, ViewBuffers};
use crate::engine::world::{Direction, EntityId, Layout, Map, PipelineEntities, Point};
use rayon::prelude::*;
use std::sync::Arc;

/// Raise it whenever the same state and the same order of actions would lead to another world, or
/// the same world to another hash. A log is replayed only under the rules that wrote it.
pub const RULES_VERSION: u32 = 1;

/// Life or food, and speed: the bits that an action which gained nothing leaves alone.
const UNMOVED: u64 = 0xffff << 32;
/// Bots are replayed on several threads in batches of at least so many.
const LEAST_BATCH: usize = 500;

/// All of the state but the entities and the rules, which the options hold.
#[derive(Clone)]
pub struct Summary {
    pub frame: u64,
    /// Of the whole state.
    pub hash: u64,
    pub players: u32,
    pub apples: u32,
    pub ledger: Ledger,
    pub people: People,
    pub pipeline_entities: Option<PipelineEntities>,
    pub map: Arc<Map>,
    /// The map that bots go by, and the one that they will go by from some frame on.
    pub known: Arc<Map>,
    pub pending: Option<(u64, Arc<Map>)>,
}

#[inline]
fn motion(at: Point, heading: Direction, was_blocked: bool) -> u64 {
    at.x as u64 | (at.y as u64) << 16 | (heading as u64) << 48 | u64::from(was_blocked) << 50
}

impl Game {
    pub fn summary(&self) -> Summary {
        let State { frame, chart, knowledge, players, ledger, .. } = &self.state;
        Summary {
            frame: *frame,
            hash: self.hash(),
            players: players.len() as u32,
            apples: self.apple_count(),
            ledger: *ledger,
            people: self.state.people.clone(),
            pipeline_entities: self.state.pipeline_entities.clone(),
            map: chart.map.clone(),
            known: knowledge.known.map.clone(),
            pending: knowledge.pending.as_ref().map(|(due, chart)| (*due, chart.map.clone())),
        }
    }

    #[inline]
    pub fn record(&self, id: EntityId) -> u64 {
        let apple = Player { speed: 0, heading: Direction::Right, was_blocked: false };
        let Player { speed, heading, was_blocked } = *self.state.players.get(id.index()).unwrap_or(&apple);
        motion(self.state.places[id.index()], heading, was_blocked)
            | u64::from(self.world.amount(id)) << 32
            | u64::from(speed) << 40
    }

    pub fn records(&self) -> Vec<u64> {
        (0..self.state.places.len() as u32).map(|id| self.record(EntityId(id))).collect()
    }

    /// A player's record now, given the one before the frame, if its life has not changed. Most have
    /// not, and reading it would fetch a cache line from another core.
    #[inline]
    pub fn moved_record(&self, player: EntityId, before: u64) -> u64 {
        let Player { heading, was_blocked, .. } = self.state.players[player.index()];
        before & UNMOVED | motion(self.state.places[player.index()], heading, was_blocked)
    }

    /// Refuses records on which the rules could not run.
    pub fn from_records(
        summary: &Summary,
        records: &[u64],
        rules: Rules,
        depth: Option<u32>,
    ) -> Result<Self, String> {
        if records.len() as u64 != u64::from(summary.players) + u64::from(summary.apples) {
            return Err("it does not hold every entity".into());
        }
        let place = |&record: &u64| Point::new((record as u16).into(), ((record >> 16) as u16).into());
        let player = |&record: &u64| Player {
            speed: (record >> 40) as u8,
            heading: Direction::Right.turned((record >> 48) as u32 & 3),
            was_blocked: record >> 50 & 1 == 1,
        };
        let chart = |map: &Arc<Map>| DigestedMap::new(map.clone());
        let state = State {
            frame: summary.frame,
            rules,
            chart: chart(&summary.map),
            knowledge: Knowledge {
                known: chart(&summary.known),
                pending: summary.pending.as_ref().map(|(due, map)| (*due, chart(map))),
            },
            places: records.iter().map(place).collect(),
            players: records[..summary.players as usize].iter().map(player).collect(),
            people: summary.people.clone(),
            pipeline_entities: summary.pipeline_entities.clone(),
            ledger: summary.ledger,
        };
        let bounds = summary.map.bounds();
        if let Some(id) = state.places.iter().position(|at| !bounds.encloses(at.body())) {
            return Err(format!("entity {id} is off the map"));
        }
        if let Some(id) = state.players.iter().position(|it| !(LEAST_SPEED..=MOST_SPEED).contains(&it.speed))
        {
            return Err(format!("player {id} has a speed that no player can have"));
        }
        state.people.check(state.players.len(), bounds)?;
        state.check_pipeline_entities()?;
        let saved = Saved { state, amounts: records.iter().map(|record| (record >> 32) as u8).collect() };
        Ok(Self::empty(summary.known.clone(), rules, Some(0))
            .restore(saved, Arc::new(Layout::new(bounds, depth))))
    }

    /// Runs a whole frame, with the players' actions in this order. Each must be named once.
    pub fn replay(&mut self, order: &[EntityId]) -> Result<(), String> {
        let mut has_acted = vec![false; self.state.players.len()];
        let acts_first =
            |id: &EntityId| has_acted.get_mut(id.index()).is_some_and(|has| !std::mem::replace(has, true));
        if order.len() != self.state.players.len() || !order.iter().all(acts_first) {
            return Err("a frame does not name each player once".into());
        }
        let choose = |buffers: &mut ViewBuffers, &id: &EntityId| self.next_action(id, buffers);
        let requests: Vec<Request> =
            order.par_iter().with_min_len(LEAST_BATCH).map_init(ViewBuffers::default, choose).collect();
        let (world, mut buffers) = (&self.world, super::ActionBuffers::default());
        let perform = |request| {
            let Ok(outcome) = self.state.rules.perform::<true, _>(
                world,
                request,
                &mut Direct { world, buffers: &mut buffers },
            );
            outcome
        };
        let (outcomes, mut eaten): (Vec<Outcome>, _) = (requests.iter().map(perform).collect(), Vec::new());
        self.take_in(&outcomes, &buffers.effects, &mut eaten);
        self.end_frame(&mut eaten);
        Ok(())
    }
}
