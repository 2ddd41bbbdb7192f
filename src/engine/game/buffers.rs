//! What a worker keeps from one action to the next, so that no action allocates.

use super::Outcome;
use crate::engine::config::Verb;
use crate::engine::world::{Direction, Entity, EntityId, QueryBuffer, WrittenAmounts};

#[derive(Default)]
pub struct ActionBuffers {
    pub found: QueryBuffer,
    /// Those that a sub-action is about to read, each once.
    pub(super) targets: Vec<Entity>,
    /// Of the frame's scripted actions so far. Whoever throws an attempt away truncates them.
    pub effects: Vec<Effect>,
    /// The part of a write set that has no fixed size.
    pub written: WrittenAmounts,
}

/// One thing that a scripted action did. An action's effects follow each other in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    /// Where the player stood once it had happened.
    pub player: Entity,
    pub kind: EffectKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    Moved {
        heading: Direction,
        wanted: u8,
        went: u8,
    },
    /// An eat, an attack or a look began. `seen` is the sum of the amounts that a look read.
    Searched {
        verb: Verb,
        seen: u32,
    },
    /// The eat or the attack before it found this target, and won so much life from it.
    Hit {
        target: Entity,
        gained: i8,
    },
}

/// Life that changed hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub player: EntityId,
    pub target: Entity,
    pub gained: i8,
}

impl Transfer {
    /// All of those in some actions, of which the scripted ones had these effects.
    pub fn all<'a>(outcomes: &'a [Outcome], effects: &'a [Effect]) -> impl Iterator<Item = Self> + 'a {
        let plain = outcomes.iter().filter(|outcome| outcome.gained != 0).filter_map(|outcome| {
            Some(Self { player: outcome.player.id(), target: outcome.target()?, gained: outcome.gained })
        });
        plain.chain(effects.iter().filter_map(|effect| match effect.kind {
            EffectKind::Hit { target, gained } if gained != 0 => {
                Some(Self { player: effect.player.id(), target, gained })
            }
            _ => None,
        }))
    }

    /// What it added to the player's life, and to the target's life or food.
    pub fn changes(self) -> [(EntityId, i8); 2] {
        [(self.player, self.gained), (self.target.id(), -self.gained)]
    }
}

/// Each player's effects, by id.
pub fn effects_by_player(effects: &[Effect], players: usize) -> Vec<&[Effect]> {
    let mut runs = vec![&[][..]; players];
    for run in effects.chunk_by(|one, other| one.player.id() == other.player.id()) {
        runs[run[0].player.id().index()] = run;
    }
    runs
}
