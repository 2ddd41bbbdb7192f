//! Agents and crates as a part of the game's state: where they come from, and what keeps them on the floor.
//!
//! What they do in a frame is worked out beside the replies, by the server's pipelines.

pub(super) mod crates;

use super::Game;
use super::pipeline_entities::crates::CRATE_SPEED;
use super::placement::{Placer, anywhere, capacity};
use super::state::{Purpose, State};
use crate::engine::world::{
    Agent, CRATE_SIDE, Crate, Direction, EntityId, Floor, MAX_ALERTNESS, Map, PACK, PipelineEntities, Point,
    Rng,
};
use crate::limits;

/// A map gets a pack, and a crate, for so much of its room for entities.
const ROOM_PER_PACK: u64 = 5000;
const ROOM_PER_CRATE: u64 = 400;
const LEAST_CRATES: u64 = 4;

impl Game {
    /// Present while the pipelines are on.
    pub fn pipeline_entities(&self) -> Option<&PipelineEntities> {
        self.state.pipeline_entities.as_ref()
    }

    /// For the pipelines to put their results in, as a frame ends.
    pub fn pipeline_entities_mut(&mut self) -> Option<&mut PipelineEntities> {
        self.state.pipeline_entities.as_mut()
    }

    /// Scatters agents and crates over the map, unless they are there already, or takes them all away.
    pub fn set_pipelines(&mut self, on: bool) {
        let present = self.state.pipeline_entities.take();
        self.state.pipeline_entities = on.then(|| present.unwrap_or_else(|| self.state.scatter()));
    }

    /// What the agents draw on in this frame.
    pub fn agents_rng(&self) -> Rng {
        self.state.rng(Purpose::PipelineEntities, EntityId(0))
    }
}

impl State {
    fn scatter(&self) -> PipelineEntities {
        let (map, mut rng) = (&*self.chart.map, self.rng(Purpose::PipelineEntities, EntityId(1)));
        let (floor, mut placer) = (Floor::largest(map), Placer::new(map, []));
        let (room, mut all) = (capacity(map, &floor), PipelineEntities::default());
        for _ in 0..(room / ROOM_PER_PACK).clamp(1, limits::PACKS as u64) {
            let Some(den) = anywhere(map, &floor, &mut rng, |_| true) else { continue };
            let heading = Direction::Right.turned(rng.below(4));
            let member = |_| {
                let at = placer.near(den).unwrap_or(den);
                Agent { at, heading, alertness: 0, quarry: at, is_hunting: false, fatigue: 0 }
            };
            all.agents.extend((0..PACK).map(member));
        }
        for _ in 0..(room / ROOM_PER_CRATE).clamp(LEAST_CRATES, limits::CRATES as u64) {
            let mut speed =
                || rng.between(1, CRATE_SPEED as u32) as i32 * if rng.percent(50) { 1 } else { -1 };
            let velocity = Point::new(speed(), speed());
            let at = anywhere(map, &floor, &mut rng, |at| has_room(map, &all.crates, Crate { at, velocity }));
            all.crates.extend(at.map(|at| Crate { at, velocity }));
        }
        all
    }

    /// Comes after an edit of the map. Those in a new wall step out, and a resized map gets its own.
    pub(super) fn settle_pipeline_entities(&mut self, has_same_grid: bool) {
        let Some(mut all) = self.pipeline_entities.take() else { return };
        let stays = has_same_grid && !all.agents.is_empty() && step_out(&self.chart.map, &mut all).is_some();
        self.pipeline_entities = Some(if stays { all } else { self.scatter() });
    }

    /// Nothing at all while the pipelines are off, so that such a world hashes as if there were none.
    pub(super) fn pipeline_entity_words(&self) -> impl Iterator<Item = u64> {
        self.pipeline_entities.iter().flat_map(|PipelineEntities { agents, crates }| {
            let pair = |point: Point| u64::from(point.x as u16) | u64::from(point.y as u16) << 16;
            let agents_words = agents.iter().flat_map(move |agent| {
                let mind =
                    [agent.heading as u8, agent.alertness, agent.is_hunting.into(), agent.fatigue as u8];
                [pair(agent.at) | pair(agent.quarry) << 32, u32::from_le_bytes(mind).into()]
            });
            let crates_words = crates.iter().map(move |it| pair(it.at) | pair(it.velocity) << 32);
            [agents.len() as u64, crates.len() as u64].into_iter().chain(agents_words).chain(crates_words)
        })
    }

    /// Refuses pipeline entities on which the pipelines could not run.
    pub(super) fn check_pipeline_entities(&self) -> Result<(), String> {
        let (Some(PipelineEntities { agents, crates }), map) = (&self.pipeline_entities, &self.chart.map)
        else {
            return Ok(());
        };
        let is_sound = |agent: &Agent| map.is_clear(agent.at.body()) && agent.alertness <= MAX_ALERTNESS;
        let can_move = |it: &Crate| {
            map.is_clear(it.body()) && it.velocity.x.abs().max(it.velocity.y.abs()) <= CRATE_SPEED
        };
        if !agents.len().is_multiple_of(PACK) {
            Err("a pack is not whole".into())
        } else if let Some(index) = agents.iter().position(|agent| !is_sound(agent)) {
            Err(format!("agent {index} is off the floor or too alert"))
        } else if let Some(index) = crates.iter().position(|it| !can_move(it)) {
            Err(format!("crate {index} is off the floor or too fast"))
        } else {
            Ok(())
        }
    }
}

fn has_room(map: &Map, others: &[Crate], new: Crate) -> bool {
    map.is_clear(new.body()) && !others.iter().any(|other| other.body().overlaps(new.body()))
}

/// Fails if some agent has nowhere to go. A crate that has nowhere near is crushed.
fn step_out(map: &Map, PipelineEntities { agents, crates }: &mut PipelineEntities) -> Option<()> {
    let mut placer = None;
    let mut near = |at| placer.get_or_insert_with(|| Placer::new(map, [])).near(at);
    for agent in agents.iter_mut().filter(|agent| !map.is_clear(agent.at.body())) {
        agent.at = near(agent.at)?;
    }
    let buried: Vec<Crate> = crates.extract_if(.., |it| !map.is_clear(it.body())).collect();
    for old in buried {
        // Each try takes its spot, so the next is a little farther out.
        let tries = std::iter::from_fn(|| near(old.at)).take((4 * CRATE_SIDE * CRATE_SIDE) as usize);
        let moved = tries.map(|at| Crate { at, ..old }).find(|&new| has_room(map, crates, new));
        crates.extend(moved);
    }
    Some(())
}
