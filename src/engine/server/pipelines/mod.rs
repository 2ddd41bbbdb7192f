//! The two producer and consumer pipelines of the Cascade paper: AI, and collisions among crates.
//!
//! Like the bots' next actions, their results are a pure function of the world as a frame left it. They
//! are worked out beside the replies, and become the game's state in the next admin stage. Item `i` of
//! a step needs only item `i` of the step before, so a scheduler may stream them or wait between steps.

mod ai;
mod collisions;
mod sight;
// The `Program` in it is run only by the tests: a frame calls the same bodies from its own scheduler.
#[rustfmt::skip]
#[allow(dead_code, clippy::all)]
mod translated;
#[cfg(test)]
mod tests;

use crate::engine::game::Game;
use ai::Ai;
use collisions::Collisions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PipelineStep {
    Sight,
    Alertness,
    Hunt,
    Contacts,
    Response,
}

pub const CHAINS: [&[PipelineStep]; 2] = [
    &[PipelineStep::Sight, PipelineStep::Alertness, PipelineStep::Hunt],
    &[PipelineStep::Contacts, PipelineStep::Response],
];

#[derive(Default)]
pub struct Pipelines {
    is_on: bool,
    ai: Ai,
    collisions: Collisions,
}

impl Pipelines {
    /// Comes after each frame's admin stage, and after any change.
    pub fn begin(&mut self, game: &Game) {
        self.is_on = game.pipeline_entities().is_some();
        self.ai.begin(game.pipeline_entities().map_or(&[], |all| &all.agents));
        self.collisions.begin(game.pipeline_entities().map_or(&[], |all| &all.crates));
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn len(&self, step: PipelineStep) -> usize {
        match step {
            PipelineStep::Sight | PipelineStep::Alertness | PipelineStep::Hunt => self.ai.len(),
            PipelineStep::Contacts | PipelineStep::Response => self.collisions.len(),
        }
    }

    /// Says whether `item` goes on to the next step of its chain. That step passes over one that does not.
    pub fn run(&self, game: &Game, step: PipelineStep, item: u32) -> bool {
        let index = item as usize;
        match step {
            PipelineStep::Sight => return self.ai.look(game, index),
            PipelineStep::Alertness => return self.ai.distribute_alertness(game, index),
            PipelineStep::Contacts => return self.collisions.find_contacts(game, index),
            PipelineStep::Hunt => self.ai.hunt(game, index),
            PipelineStep::Response => self.collisions.respond(game, index),
        }
        false
    }

    pub fn run_serially(&self, game: &Game) {
        for &step in CHAINS.into_iter().flatten() {
            (0..self.len(step) as u32).for_each(|item| _ = self.run(game, step, item));
        }
    }

    /// Every step must have run since [`Self::begin`].
    pub fn commit(&mut self, game: &mut Game) {
        if let Some(all) = game.pipeline_entities_mut() {
            self.ai.commit(&mut all.agents);
            self.collisions.commit(&mut all.crates);
        }
    }
}

/// What the steps have made of one item so far. They take it in turn, so nobody waits for its lock.
type Slot<T> = std::sync::Mutex<T>;
