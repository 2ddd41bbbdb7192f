//! Actions of any shape: those that `--actions` generates, and a bot's own when it hits all within reach.
//!
//! Such an action follows a *script*, which is a pure function of its request. It may move several times, read
//! what it has written, and write many targets. Its player leaves its old place only once, at the end.

use super::buffers::{Effect, EffectKind};
use super::rules::{Trace, gain};
use super::{Access, ActionKind, Outcome, Request, Rules, physics};
use crate::engine::config::{Hits, Movement, Verb};
use crate::engine::world::{Direction, Entity, Rect, Rng, World};

/// In a request's `draw`: the player has a quest, and `heading` leads to it.
pub const HAS_QUEST: u32 = 1;
/// In a request's `draw`: under the original's movement, the first move is one of the random ones.
pub const STARTS_AT_RANDOM: u32 = 2;

pub struct Script<'a> {
    rules: &'a Rules,
    request: &'a Request,
}

impl Script<'_> {
    pub fn len(&self) -> usize {
        if self.request.kind == ActionKind::Generated { self.rules.workload.actions.count() } else { 2 }
    }

    fn rng(&self, index: usize) -> Rng {
        Rng::new(self.request.draw.into()).keyed(index as u64)
    }

    fn verb(&self, index: usize) -> Verb {
        match (self.request.kind, index) {
            (ActionKind::Generated, _) => self.rules.workload.actions.verb(index, self.rng(index).below(100)),
            (_, 0) => Verb::Move,
            (ActionKind::Eat, _) => Verb::Eat,
            _ => Verb::Attack,
        }
    }

    /// The way and the length of the action's `number`th move. `None` is a bot's way: it keeps its heading,
    /// and turns aside when it is stopped.
    fn course(&self, number: usize) -> (Option<Direction>, u8) {
        let (workload, request) = (&self.rules.workload, self.request);
        if request.kind != ActionKind::Generated || workload.movement == Movement::Bots {
            return (
                (number == 0 || workload.actions.is_straight).then_some(request.heading),
                request.stride,
            );
        }
        let (heading, stride) =
            self.rules.original_move(request, if workload.actions.is_straight { 0 } else { number });
        (Some(heading), stride)
    }

    /// The tightest box round every way that the action can go, and all that it can reach from there.
    pub fn area(&self) -> Rect {
        let (mut places, mut moves) = (self.request.player.body(), 0);
        let mut reached = places;
        for index in 0..self.len() {
            match self.verb(index) {
                Verb::Move => {
                    places = match self.course(moves) {
                        (Some(heading), stride) => places.swept(heading, stride.into()),
                        (None, stride) => places
                            .swept(self.request.heading, stride.into())
                            .swept(self.request.aside, stride.into()),
                    };
                    moves += 1;
                }
                verb => reached = reached.union(places.grown(self.rules.range_of(verb))),
            }
        }
        reached.union(places)
    }
}

impl Rules {
    /// Whether any request can follow a script under these rules.
    pub fn has_scripts(&self) -> bool {
        self.workload.actions.count() > 0 || self.workload.hits == Hits::All
    }

    #[inline]
    pub fn script<'a>(&'a self, request: &'a Request) -> Option<Script<'a>> {
        let hits_all =
            self.workload.hits == Hits::All && matches!(request.kind, ActionKind::Eat | ActionKind::Attack);
        (request.kind == ActionKind::Generated || hits_all).then_some(Script { rules: self, request })
    }

    /// Under a quest, every second move heads for it and the others go a random way at the least speed.
    /// Without one, every move goes a random way.
    pub(super) fn original_move(&self, request: &Request, number: usize) -> (Direction, u8) {
        let random = Direction::Right.turned(Rng::new(request.draw.into()).keyed(!(number as u64)).below(4));
        match (
            request.draw & HAS_QUEST != 0,
            number.is_multiple_of(2) == (request.draw & STARTS_AT_RANDOM != 0),
        ) {
            (false, _) => (random, request.stride),
            (true, true) => (random, self.workload.speed.least),
            (true, false) => (request.heading, request.stride),
        }
    }

    fn range_of(&self, verb: Verb) -> i32 {
        (if verb == Verb::Look { self.workload.sight } else { self.workload.reach }) as i32
    }

    pub(super) fn perform_scripted<A: Access>(
        &self,
        world: &World,
        script: &Script<'_>,
        index: usize,
        outcome: &mut Outcome,
        access: &mut A,
    ) -> Result<(), A::Conflict> {
        let request = script.request;
        if index == 0 {
            physics::extra_work(self.physics, request.player.at());
        }
        match script.verb(index) {
            _ if outcome.has_ended => {}
            Verb::Move => {
                // A scripted action keeps no legs, so they count its moves, and whether any went somewhere.
                let [has_gone, moves, _] = outcome.legs;
                let (heading, wanted) = script.course(moves.into());
                let heading = heading.unwrap_or_else(|| outcome.next_heading(request));
                let went = self.cast(world, outcome.player, heading, wanted.into(), access)?.0 as u8;
                outcome.player =
                    Entity::new(request.player.id(), outcome.player.at().moved(heading, went.into()));
                (outcome.legs, outcome.heading, outcome.stopped) =
                    ([has_gone | u8::from(went > 0), moves + 1, 0], heading, went < wanted);
                outcome.has_ended =
                    went == 0 && self.workload.actions.stops && request.kind == ActionKind::Generated;
                note(access, outcome.player, EffectKind::Moved { heading, wanted, went });
            }
            Verb::Look => self.look(world, outcome.player, access)?,
            verb => self.hit(world, verb, outcome.player, access)?,
        }
        if index + 1 == script.len() {
            let has_tried_to_move = std::mem::take(&mut outcome.legs[1]) > 0;
            if outcome.player != request.player || self.always_write && has_tried_to_move {
                access.relocate(request.player, outcome.player.at())?;
            }
        }
        Ok(())
    }

    /// Leaves in the buffers' `targets` the others that the verb is about, in the order of their ids, and counts them.
    fn find_targets<A: Access>(
        &self,
        world: &World,
        verb: Verb,
        player: Entity,
        access: &mut A,
    ) -> Result<usize, A::Conflict> {
        access.query(player.body().grown(self.range_of(verb)))?;
        let super::ActionBuffers { found, targets, .. } = access.buffers();
        let suits = |other: &&Entity| {
            other.id() != player.id()
                && (verb == Verb::Look || world.is_player(other.id()) == (verb == Verb::Attack))
                && (world.guards.is_empty() || !world.guards.hide(**other, player.id()))
        };
        targets.clear();
        if verb != Verb::Look && self.workload.hits == Hits::Nearest {
            targets.extend(super::rules::nearest_target(
                world,
                player,
                verb == Verb::Attack,
                found.entities(),
            ));
        } else {
            targets.extend(found.entities().iter().filter(suits));
            // A query may give an entity twice.
            targets.sort_unstable_by_key(|other| other.id());
            targets.dedup_by_key(|other| other.id());
        }
        Ok(targets.len())
    }

    fn look<A: Access>(&self, world: &World, player: Entity, access: &mut A) -> Result<(), A::Conflict> {
        let mut seen = 0;
        for index in 0..self.find_targets(world, Verb::Look, player, access)? {
            let other = access.buffers().targets[index];
            seen += u32::from(access.read(other)?);
        }
        note(access, player, EffectKind::Searched { verb: Verb::Look, seen });
        Ok(())
    }

    fn hit<A: Access>(
        &self,
        world: &World,
        verb: Verb,
        player: Entity,
        access: &mut A,
    ) -> Result<(), A::Conflict> {
        let count = self.find_targets(world, verb, player, access)?;
        note(access, player, EffectKind::Searched { verb, seen: 0 });
        let kind = if verb == Verb::Eat { ActionKind::Eat } else { ActionKind::Attack };
        // The player's life as it was read, and as it is now. It is written once, at the end.
        let mut life = None;
        for index in 0..count {
            let (target, mut gained) = (access.buffers().targets[index], 0);
            if self.gets_through(world, kind, player, target) {
                let (_, ours) = match &mut life {
                    Some(life) => life,
                    None => life.insert(access.read(player).map(|life| (life, life))?),
                };
                let theirs = access.read(target)?;
                gained = gain(kind, *ours, theirs);
                if gained != 0 {
                    *ours = ours.wrapping_add_signed(gained);
                    access.write(target, theirs.wrapping_add_signed(-gained))?;
                }
            }
            note(access, player, EffectKind::Hit { target, gained });
        }
        life.filter(|(before, now)| before != now).map_or(Ok(()), |(_, now)| access.write(player, now))
    }

    /// The sub-action that began with `effect`, and found `nearest` if it found anything.
    pub fn retrace_effect(&self, world: &World, effect: Effect, nearest: Option<Entity>) -> Option<Trace> {
        let at = effect.player.at();
        let (moved, (asked, touched)) = match effect.kind {
            EffectKind::Moved { heading, wanted, went } => {
                let from = Entity::new(effect.player.id(), at.moved(heading.turned(2), went.into()));
                (
                    Some((heading, at, went < wanted)),
                    self.boxes_of_slide(world, from, heading, wanted.into(), went.into()),
                )
            }
            EffectKind::Searched { verb, .. } => {
                let decisive = nearest.filter(|_| self.workload.hits == Hits::Nearest).map(Entity::at);
                (None, super::rules::boxes_of_search(at, self.range_of(verb), decisive))
            }
            EffectKind::Hit { .. } => return None,
        };
        Some(Trace { moved, asked, touched })
    }
}

fn note(access: &mut impl Access, player: Entity, kind: EffectKind) {
    access.buffers().effects.push(Effect { player, kind });
}
