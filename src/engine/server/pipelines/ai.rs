//! Runs the transformations of `ai.cdml` on the game's agents, one step of one agent at a time.

use super::Slot;
use super::translated::{self, Sighting};
use crate::engine::game::Game;
use crate::engine::world::{Agent, Direction, PACK, Point};
use crate::runtime::primitives::{lock, past_poison};

#[derive(Default)]
pub struct Ai {
    /// What `views: agents` sees.
    before: Vec<translated::Agent>,
    drafts: Vec<Slot<Draft>>,
}

/// An agent on its way down the flow, and the item that travels with it.
struct Draft {
    agent: translated::Agent,
    sighting: Option<Sighting>,
    goal: Option<translated::Point>,
}

impl Ai {
    pub fn begin(&mut self, agents: &[Agent]) {
        self.before.clear();
        self.before.extend(agents.iter().enumerate().map(|(index, agent)| for_cdml(index, agent)));
        self.drafts.clear();
        self.drafts
            .extend(self.before.iter().map(|&agent| Slot::new(Draft { agent, sighting: None, goal: None })));
    }

    pub fn len(&self) -> usize {
        self.drafts.len()
    }

    pub fn look(&self, game: &Game, index: usize) -> bool {
        let Draft { agent, sighting, .. } = &mut *lock(&self.drafts[index]);
        *agent = self.before[index];
        translated::ai_look(agent, game.world(), |sent| *sighting = Some(sent));
        sighting.is_some()
    }

    pub fn distribute_alertness(&self, game: &Game, index: usize) -> bool {
        let Draft { agent, sighting, goal } = &mut *lock(&self.drafts[index]);
        if let Some(sighting) = sighting.take() {
            let (rng, hunters) = (game.agents_rng(), |sent| *goal = Some(sent));
            translated::ai_distribute_alertness(
                sighting,
                agent,
                index,
                &self.before,
                game.world(),
                &rng,
                hunters,
            );
        }
        goal.is_some()
    }

    pub fn hunt(&self, game: &Game, index: usize) {
        let Draft { agent, goal, .. } = &mut *lock(&self.drafts[index]);
        if let Some(goal) = goal.take() {
            translated::ai_initiate_hunt(goal, agent, game.world());
        }
    }

    pub fn commit(&mut self, agents: &mut [Agent]) {
        agents
            .iter_mut()
            .zip(&mut self.drafts)
            .for_each(|(agent, draft)| *agent = for_game(&past_poison(draft.get_mut()).agent));
    }
}

pub fn for_cdml(index: usize, agent: &Agent) -> translated::Agent {
    translated::Agent {
        position: agent.at.into(),
        heading: agent.heading as i32,
        alertness: agent.alertness.into(),
        quarry: agent.quarry.into(),
        is_hunting: agent.is_hunting,
        fatigue: agent.fatigue.into(),
        is_leader: index.is_multiple_of(PACK),
        pack_leader: (index - index % PACK) as i32,
    }
}

pub fn for_game(agent: &translated::Agent) -> Agent {
    Agent {
        at: agent.position.into(),
        heading: Direction::Right.turned(agent.heading as u32),
        alertness: agent.alertness as u8,
        quarry: agent.quarry.into(),
        is_hunting: agent.is_hunting,
        fatigue: agent.fatigue as i8,
    }
}

impl From<Point> for translated::Point {
    fn from(Point { x, y }: Point) -> Self {
        Self { x, y }
    }
}

impl From<translated::Point> for Point {
    fn from(translated::Point { x, y }: translated::Point) -> Self {
        Self { x, y }
    }
}
