//! What an action does. Every strategy runs this code, and none has a copy of it.
//!
//! A query's results come in any order, so each rule takes a minimum, and ties go to the lower id.

use super::action::{GUARD_REACH, LEAST_SPEED, LONG_MOVES, MOST_SPEED, SHOT_REACH};
use super::{Access, ActionKind, Outcome, Request, physics};
use crate::engine::config::{Options, Physics, Range, Workload};
use crate::engine::world::{BODY, Direction, Entity, MAX_LIFE, MIN_LIFE, Point, Rect, Search, World};

/// The options that the game reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub seed: u64,
    pub range: Range,
    pub physics: Physics,
    /// Changes what a strategy sees, but never the result.
    pub always_write: bool,
    pub workload: Workload,
}

/// One sub-action of a finished action, for those who explain it.
pub struct Trace {
    /// Of a move: its direction, its end, and whether it was stopped. `None` is the kind of action.
    pub moved: Option<(Direction, Point, bool)>,
    pub asked: Rect,
    /// The part of `asked` in which a change could have changed the outcome.
    pub touched: Rect,
}

impl Rules {
    pub fn of(options: &Options) -> Self {
        Self {
            seed: options.seed,
            range: options.range,
            physics: options.physics,
            always_write: options.always_write,
            workload: options.rules_of_workload(),
        }
    }

    /// A player's speed under these rules, from the one that it was born with.
    #[inline]
    pub fn speed_of(&self, born_with: u8) -> u8 {
        let (speed, span) = (self.workload.speed, u32::from(MOST_SPEED - LEAST_SPEED));
        speed.least
            + ((u32::from(born_with - LEAST_SPEED) * u32::from(speed.most - speed.least) + span / 2) / span)
                as u8
    }

    /// The tightest box round every way that the action can go, grown by an entity's size so that
    /// whatever it can touch lies wholly inside. Without `SCRIPTS`, the rules must have none.
    #[inline(always)]
    pub fn area_of_interest<const SCRIPTS: bool>(&self, request: &Request) -> Rect {
        if SCRIPTS && let Some(script) = self.script(request) {
            return script.area().grown(BODY);
        }
        let (body, stride) = (request.player.body(), i32::from(request.stride));
        if request.kind == ActionKind::Shoot {
            let ahead = body.swept(request.heading, 3 * stride + SHOT_REACH);
            return ahead.swept(request.aside, 2 * stride + SHOT_REACH).grown(BODY);
        }
        // The kind cannot be predicted, so this does not branch on it.
        let searches = matches!(request.kind, ActionKind::Eat | ActionKind::Attack);
        let reach = i32::from(searches) * self.workload.reach as i32
            + i32::from(request.kind.is_on_guard()) * GUARD_REACH;
        body.swept(request.heading, stride).grown(reach + BODY)
    }

    /// The farthest from its player's corner that any area of interest extends.
    pub fn longest_reach(&self) -> i32 {
        let Workload { actions, speed, reach, sight, .. } = self.workload;
        let speed = i32::from(speed.most);
        let long = if self.range == Range::Long { LONG_MOVES as i32 * speed + SHOT_REACH } else { 0 };
        let generated = if actions.count() > 0 {
            actions.most_moves() as i32 * speed + reach.max(sight) as i32
        } else {
            0
        };
        // A guard is dealt with standing still.
        2 * BODY + (speed + reach as i32).max(GUARD_REACH).max(long).max(generated)
    }

    #[inline(always)]
    pub fn sub_actions<const SCRIPTS: bool>(&self, request: &Request) -> usize {
        self.script(request).filter(|_| SCRIPTS).map_or(request.sub_actions(), |script| script.len())
    }

    /// Leaving out `SCRIPTS`, where the rules have none, keeps their code out of the usual action's way.
    #[inline(always)]
    pub fn perform<const SCRIPTS: bool, A: Access>(
        &self,
        world: &World,
        request: &Request,
        access: &mut A,
    ) -> Result<Outcome, A::Conflict> {
        let mut outcome = Outcome::begin(request);
        for index in 0..self.sub_actions::<SCRIPTS>(request) {
            self.perform_sub_action::<SCRIPTS, A>(world, request, index, &mut outcome, access)?;
        }
        Ok(outcome)
    }

    #[inline(always)]
    pub fn perform_sub_action<const SCRIPTS: bool, A: Access>(
        &self,
        world: &World,
        request: &Request,
        index: usize,
        outcome: &mut Outcome,
        access: &mut A,
    ) -> Result<(), A::Conflict> {
        if SCRIPTS && let Some(script) = self.script(request) {
            return self.perform_scripted(world, &script, index, outcome, access);
        }
        if index >= request.moves() {
            return self.do_kind(world, request.kind, outcome, access);
        }
        if index == 0 {
            physics::extra_work(self.physics, request.player.at());
        }
        let (heading, stride) = (outcome.next_heading(request), request.stride.into());
        let (distance, _) = self.cast(world, outcome.player, heading, stride, access)?;
        outcome.player = Entity::new(outcome.player.id(), outcome.player.at().moved(heading, distance));
        (outcome.legs[index], outcome.heading, outcome.stopped) =
            (distance as u8, heading, distance < stride);
        if index + 1 == request.moves() && (outcome.player != request.player || self.always_write) {
            access.relocate(request.player, outcome.player.at())?;
        }
        Ok(())
    }

    /// How far, up to `wanted`, nothing that stands for the whole frame is in a player's way.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn clearance(&self, world: &World, player: Entity, heading: Direction, wanted: i32) -> i32 {
        let clear = physics::clearance(&world.terrain, self.physics, player.at(), heading, wanted);
        if world.guards.is_empty() { clear } else { world.guards.clearance(player, heading, clear) }
    }

    /// Slides a player's body up to `wanted` units. Gives how far it got, and the entity that stopped it.
    #[inline(always)]
    pub(super) fn cast<A: Access>(
        &self,
        world: &World,
        player: Entity,
        heading: Direction,
        wanted: i32,
        access: &mut A,
    ) -> Result<(i32, Option<Entity>), A::Conflict> {
        let clear = self.clearance(world, player, heading, wanted);
        if clear == 0 {
            return Ok((0, None));
        }
        let entities = access.query(player.body().swept(heading, clear))?;
        let first = Search::ahead(player, heading).nearest(world.tree.vector_path(), entities);
        Ok(first.map_or((clear, None), |(entity, gap)| (gap, Some(entity))))
    }

    #[inline(always)]
    fn do_kind<A: Access>(
        &self,
        world: &World,
        kind: ActionKind,
        outcome: &mut Outcome,
        access: &mut A,
    ) -> Result<(), A::Conflict> {
        if kind.is_on_guard() {
            return self.do_guard_kind(world, kind, outcome, access);
        }
        let player = outcome.player;
        let target = if kind == ActionKind::Shoot {
            self.cast(world, player, outcome.heading, SHOT_REACH, access)?.1
        } else {
            let entities = access.query(player.body().grown(self.workload.reach as i32))?;
            nearest_target(world, player, kind == ActionKind::Attack, entities)
        };
        let Some(target) = target else { return Ok(()) };
        outcome.set_target(target);
        if !self.gets_through(world, kind, player, target) {
            return Ok(());
        }
        let (ours, theirs) = (access.read(player)?, access.read(target)?);
        outcome.gained = gain(kind, ours, theirs);
        if outcome.gained != 0 {
            access.write(player, ours.wrapping_add_signed(outcome.gained))?;
            access.write(target, theirs.wrapping_add_signed(-outcome.gained))?;
        }
        Ok(())
    }

    /// Whether a kind of action that found `target` goes on to read both amounts. An apple only stops a shot.
    #[inline(always)]
    pub fn gets_through(&self, world: &World, kind: ActionKind, player: Entity, target: Entity) -> bool {
        if kind == ActionKind::Shoot {
            world.is_player(target.id())
                && (world.guards.is_empty() || !world.guards.hide(target, player.id()))
        } else if kind.is_on_guard() {
            true
        } else {
            !physics::is_shielded(&world.terrain, self.physics, player.at(), target.at())
        }
    }

    /// The sub-actions of a finished action, with the boxes that each one asked about and needed.
    pub fn retrace(&self, world: &World, request: &Request, outcome: &Outcome, mut each: impl FnMut(Trace)) {
        let slide = |at, heading, wanted, went| {
            self.boxes_of_slide(world, Entity::new(request.player.id(), at), heading, wanted, went)
        };
        let (mut so_far, mut at) = (Outcome::begin(request), request.player.at());
        for &leg in &outcome.legs[..request.moves()] {
            so_far.heading = so_far.next_heading(request);
            so_far.stopped = leg < request.stride;
            let (asked, touched) = slide(at, so_far.heading, request.stride.into(), leg.into());
            at = at.moved(so_far.heading, leg.into());
            each(Trace { moved: Some((so_far.heading, at, so_far.stopped)), asked, touched });
        }
        let target = outcome.target().map(Entity::at);
        let (asked, touched) = match request.kind {
            ActionKind::Nothing | ActionKind::Generated => return,
            ActionKind::Deploy | ActionKind::Retrieve | ActionKind::Assault => {
                let both = at.body().union(target.unwrap_or(at).body());
                (both, both)
            }
            ActionKind::Shoot => slide(
                at,
                so_far.heading,
                SHOT_REACH,
                target.map_or(SHOT_REACH, |hit| (at.lead_of(hit, so_far.heading) - BODY).max(0)),
            ),
            ActionKind::Eat | ActionKind::Attack => boxes_of_search(at, self.workload.reach as i32, target),
        };
        each(Trace { moved: None, asked, touched });
    }

    /// The box that a move or a shot asked about, and the part of it that mattered.
    pub(super) fn boxes_of_slide(
        &self,
        world: &World,
        from: Entity,
        heading: Direction,
        wanted: i32,
        went: i32,
    ) -> (Rect, Rect) {
        let clear = self.clearance(world, from, heading, wanted);
        (from.body().swept(heading, clear), from.body().swept(heading, clear.min(went + 1)))
    }
}

/// The same for a search all round. Nothing farther away than the `nearest` could have taken its place.
pub(super) fn boxes_of_search(at: Point, range: i32, nearest: Option<Point>) -> (Rect, Rect) {
    let needed = nearest.map_or(range, |target| (at.steps_to(target) as i32 - (BODY - 1)).clamp(0, range));
    (at.body().grown(range), at.body().grown(needed))
}

/// The life that a player with `ours` wins from a target with `theirs`.
#[inline(always)]
pub(super) fn gain(kind: ActionKind, ours: u8, theirs: u8) -> i8 {
    if kind == ActionKind::Eat { i8::from(theirs > 0 && ours < MAX_LIFE) } else { spoils(ours, theirs) }
}

/// The nearest other player, or else the nearest apple, that no guard hides.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn nearest_target(
    world: &World,
    player: Entity,
    is_attack: bool,
    entities: &[Entity],
) -> Option<Entity> {
    let search = Search::round(player, world.ids(is_attack));
    let nearest = if world.guards.is_empty() {
        search.nearest(world.tree.vector_path(), entities)
    } else {
        std::hint::cold_path();
        search.nearest_of(entities.iter().copied().filter(|&entity| !world.guards.hide(entity, player.id())))
    };
    nearest.map(|(target, _)| target)
}

/// What a fight gives the player with life `ours`: 1 goes from the weaker to the stronger, if the
/// one can spare it and the other can hold it.
#[inline]
fn spoils(ours: u8, theirs: u8) -> i8 {
    let possible = ours.min(theirs) > MIN_LIFE && ours.max(theirs) < MAX_LIFE;
    i8::from(possible) * ours.cmp(&theirs) as i8
}
