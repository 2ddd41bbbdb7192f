//! What an action does to a guard. Life only changes hands here too, so the ledger needs no new entry.

use crate::engine::game::action::{ARM_REACH, GUARD_REACH};
use crate::engine::game::{Access, ActionKind, Outcome, Rules};
use crate::engine::world::{BODY, Entity, MAX_GUARD, MAX_LIFE, MIN_LIFE, Point, Post, Square, World};

/// The most life that one action puts into a guard or takes back.
const HANDFUL: u8 = 10;

impl Rules {
    /// The nearest guard of someone else's within arm's reach, with no wall between.
    pub(in crate::engine::game) fn foe_in_reach<'a>(
        &self,
        world: &'a World,
        player: Entity,
    ) -> Option<&'a Post> {
        let (at, body) = (player.at(), player.body());
        let is_open = |post: &&Post| {
            // Only what lies outside the square counts, or a wall within it would make the guard unreachable.
            let (area, bounds) = (post.square.area(), world.map.bounds());
            let edge = Point::new(
                at.x.clamp(area.min.x - BODY, area.max.x),
                at.y.clamp(area.min.y - BODY, area.max.y),
            );
            !self.physics.has_walls() || !world.map.has_wall_in(body.union(edge.body()).intersection(bounds))
        };
        let foes = world.guards.over(body.grown(ARM_REACH)).filter(|post| post.owner != player.id());
        foes.filter(is_open).min_by_key(|post| (at.steps_to(post.square.nearest_to(at)), post.id))
    }

    #[cold]
    pub(in crate::engine::game) fn do_guard_kind<A: Access>(
        &self,
        world: &World,
        kind: ActionKind,
        outcome: &mut Outcome,
        access: &mut A,
    ) -> Result<(), A::Conflict> {
        let player = outcome.player;
        let post = if kind == ActionKind::Assault {
            self.foe_in_reach(world, player)
        } else {
            world.guards.on(Square::at(player.at())).filter(|post| post.owner == player.id())
        };
        let Some(guard) = post.map(Post::entity) else { return Ok(()) };
        outcome.set_target(guard);
        debug_assert!(player.body().grown(GUARD_REACH).contains(guard.at()));
        access.query(player.body().union(guard.body()))?;
        let (life, strength) = (access.read(player)?, access.read(guard)?);
        // Without synchronisation either can be out of range, so nothing here may overflow.
        let can_give = life.saturating_sub(MIN_LIFE).min(MAX_GUARD.saturating_sub(strength));
        let can_take = strength.min(MAX_LIFE.saturating_sub(life));
        outcome.gained = match kind {
            ActionKind::Deploy => -(can_give.min(HANDFUL) as i8),
            ActionKind::Retrieve => can_take.min(HANDFUL) as i8,
            _ if life > strength => can_take.min(1) as i8,
            _ if life < strength => -(can_give.min(1) as i8),
            _ => 0,
        };
        if outcome.gained != 0 {
            access.write(player, life.wrapping_add_signed(outcome.gained))?;
            access.write(guard, strength.wrapping_add_signed(-outcome.gained))?;
        }
        Ok(())
    }
}
