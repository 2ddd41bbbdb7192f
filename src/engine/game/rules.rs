//! What an action does. Every strategy runs this code, and none has a copy of it.
//!
//! A query's results come in any order, so each rule takes a minimum, and ties go to the lower id.

use super::action::{ARM_REACH, SHOT_REACH};
use super::{Access, Deed, Outcome, Request, physics};
use crate::engine::config::{Options, Physics, Range};
use crate::engine::world::{BODY, Board, Direction, MAX_LIFE, MIN_LIFE, Point, Rect, Thing};

/// The options that the game reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub seed: u64,
    pub range: Range,
    pub physics: Physics,
    /// Changes what a strategy sees, but never the result.
    pub always_write: bool,
}

/// One sub-action of a finished action, for those who explain it.
pub struct Trace {
    /// Of a move: its direction, its end, and whether it was stopped. `None` is the deed.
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
        }
    }

    #[inline(always)]
    pub fn perform<A: Access>(
        &self,
        board: &Board,
        request: &Request,
        access: &mut A,
    ) -> Result<Outcome, A::Conflict> {
        let mut outcome = Outcome::begin(request);
        for index in 0..request.sub_actions() {
            self.perform_sub_action(board, request, index, &mut outcome, access)?;
        }
        Ok(outcome)
    }

    #[inline(always)]
    pub fn perform_sub_action<A: Access>(
        &self,
        board: &Board,
        request: &Request,
        index: usize,
        outcome: &mut Outcome,
        access: &mut A,
    ) -> Result<(), A::Conflict> {
        if index >= request.moves() {
            return self.do_deed(board, request.deed, outcome, access);
        }
        if index == 0 {
            physics::extra_work(self.physics, request.player.at());
        }
        let (heading, stride) = (outcome.next_heading(request), request.stride.into());
        let (distance, _) = self.cast(board, outcome.player, heading, stride, access)?;
        outcome.player = Thing::new(outcome.player.id(), outcome.player.at().moved(heading, distance));
        (outcome.legs[index], outcome.heading, outcome.stopped) =
            (distance as u8, heading, distance < stride);
        if index + 1 == request.moves() && (outcome.player != request.player || self.always_write) {
            access.relocate(request.player, outcome.player.at())?;
        }
        Ok(())
    }

    /// How far, up to `wanted`, nothing that stands for the whole frame is in a player's way.
    #[inline(always)]
    fn clearance(&self, board: &Board, player: Thing, heading: Direction, wanted: i32) -> i32 {
        let clear = physics::clearance(&board.terrain, self.physics, player.at(), heading, wanted);
        if board.guards.is_empty() { clear } else { board.guards.clearance(player, heading, clear) }
    }

    /// Slides a player's body up to `wanted` units. Gives how far it got, and the entity that stopped it.
    #[inline(always)]
    fn cast<A: Access>(
        &self,
        board: &Board,
        player: Thing,
        heading: Direction,
        wanted: i32,
        access: &mut A,
    ) -> Result<(i32, Option<Thing>), A::Conflict> {
        let clear = self.clearance(board, player, heading, wanted);
        if clear == 0 {
            return Ok((0, None));
        }
        let things = access.query(player.body().swept(heading, clear))?;
        // Without synchronisation another body can overlap the player's own, and the gap is negative.
        let gap = |thing: Thing| (player.at().lead_of(thing.at(), heading) - BODY).max(0);
        let first = closest(things, |thing| (thing.id() != player.id()).then(|| gap(thing) as u32));
        Ok((first.map_or(clear, gap), first))
    }

    #[inline(always)]
    fn do_deed<A: Access>(
        &self,
        board: &Board,
        deed: Deed,
        outcome: &mut Outcome,
        access: &mut A,
    ) -> Result<(), A::Conflict> {
        if deed.is_on_guard() {
            return self.do_guard_deed(board, deed, outcome, access);
        }
        let player = outcome.player;
        let target = if deed == Deed::Shoot {
            self.cast(board, player, outcome.heading, SHOT_REACH, access)?.1
        } else {
            let suits = |thing: Thing| {
                (thing.id() != player.id()) & (board.is_player(thing.id()) == (deed == Deed::Attack))
            };
            let things = access.query(player.body().grown(ARM_REACH))?;
            let distance = |thing| suits(thing).then(|| player.at().steps_to(thing.at()));
            if board.guards.is_empty() {
                closest(things, distance)
            } else {
                closest_in_sight(board, player, things, &distance)
            }
        };
        let Some(target) = target else { return Ok(()) };
        outcome.set_target(target);
        if !self.gets_through(board, deed, player, target) {
            return Ok(());
        }
        let (ours, theirs) = (access.read(player)?, access.read(target)?);
        outcome.gained =
            if deed == Deed::Eat { i8::from(theirs > 0 && ours < MAX_LIFE) } else { spoils(ours, theirs) };
        if outcome.gained != 0 {
            access.write(player, ours.wrapping_add_signed(outcome.gained))?;
            access.write(target, theirs.wrapping_add_signed(-outcome.gained))?;
        }
        Ok(())
    }

    /// Whether a deed that found `target` goes on to read both amounts. An apple only stops a shot.
    #[inline]
    pub fn gets_through(&self, board: &Board, deed: Deed, player: Thing, target: Thing) -> bool {
        if deed == Deed::Shoot {
            board.is_player(target.id())
                && (board.guards.is_empty() || !board.guards.hide(target, player.id()))
        } else if deed.is_on_guard() {
            true
        } else {
            !physics::is_shielded(&board.terrain, self.physics, player.at(), target.at())
        }
    }

    /// The sub-actions of a finished action, with the boxes that each one asked about and needed.
    pub fn retrace(&self, board: &Board, request: &Request, outcome: &Outcome, mut each: impl FnMut(Trace)) {
        let slide = |at: Point, heading, wanted, went: i32| {
            let clear = self.clearance(board, Thing::new(request.player.id(), at), heading, wanted);
            (at.body().swept(heading, clear), at.body().swept(heading, clear.min(went + 1)))
        };
        let (mut so_far, mut at) = (Outcome::begin(request), request.player.at());
        for &leg in &outcome.legs[..request.moves()] {
            so_far.heading = so_far.next_heading(request);
            so_far.stopped = leg < request.stride;
            let (asked, touched) = slide(at, so_far.heading, request.stride.into(), leg.into());
            at = at.moved(so_far.heading, leg.into());
            each(Trace { moved: Some((so_far.heading, at, so_far.stopped)), asked, touched });
        }
        let target = outcome.target().map(Thing::at);
        let (asked, touched) = match request.deed {
            Deed::Nothing => return,
            Deed::Deploy | Deed::Retrieve | Deed::Assault => {
                let both = at.body().union(target.unwrap_or(at).body());
                (both, both)
            }
            Deed::Shoot => slide(
                at,
                so_far.heading,
                SHOT_REACH,
                target.map_or(SHOT_REACH, |hit| (at.lead_of(hit, so_far.heading) - BODY).max(0)),
            ),
            Deed::Eat | Deed::Attack => {
                // Nothing farther away than the target could have taken its place.
                let needed = target.map_or(ARM_REACH, |target| {
                    (at.steps_to(target) as i32 - (BODY - 1)).clamp(0, ARM_REACH)
                });
                (at.body().grown(ARM_REACH), at.body().grown(needed))
            }
        };
        each(Trace { moved: None, asked, touched });
    }
}

/// The thing at the least distance, among those that have one.
#[inline]
fn closest(things: &[Thing], distance: impl Fn(Thing) -> Option<u32>) -> Option<Thing> {
    // A thing's bits begin with its id, so this orders by distance and then id, without a branch.
    let rank =
        |&thing: &Thing| u128::from(distance(thing).unwrap_or(u32::MAX)) << 64 | u128::from(thing.to_bits());
    let best = things.iter().map(rank).fold(u128::MAX, u128::min);
    ((best >> 64) < u128::from(u32::MAX)).then(|| Thing::from_bits(best as u64))
}

#[cold]
fn closest_in_sight(
    board: &Board,
    player: Thing,
    things: &[Thing],
    distance: &dyn Fn(Thing) -> Option<u32>,
) -> Option<Thing> {
    closest(things, |thing| distance(thing).filter(|_| !board.guards.hide(thing, player.id())))
}

/// What a fight gives the player with life `ours`: 1 goes from the weaker to the stronger, if the
/// one can spare it and the other can hold it.
#[inline]
fn spoils(ours: u8, theirs: u8) -> i8 {
    let possible = ours.min(theirs) > MIN_LIFE && ours.max(theirs) < MAX_LIFE;
    i8::from(possible) * ours.cmp(&theirs) as i8
}
