//! What a bot makes of its view, worked out 8 entities at a time.

use super::action::ARM_REACH;
use crate::engine::world::{Point, View};
use crate::limits;
use fearless_simd::{Simd, i16x16, i32x8, prelude::*, u16x16, u32x8};

/// A neighbour with this much more life is worth fleeing from.
const FEARSOME_LEAD: u8 = 20;

/// An entity's rank is its distance in steps, then its y, then its x, each in 10 bits. The least rank is the nearest
/// entity, whatever the order of the view. Adding this to an offset from the bot makes it positive.
const BIAS: i32 = 512;
const _: () = assert!(limits::REACH_OR_SIGHT as i32 + 1 < BIAS);
const NOTHING: i32 = i32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    /// The bot's own.
    pub at: Point,
    pub life: u8,
    pub sees_weaker: bool,
    /// The least rank of each.
    apple: i32,
    threat: i32,
}

impl Surroundings {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, view: View<'_>, at: Point, life: u8) -> Self {
        let (apple, threat, sees_weaker) = least_ranks(simd, view, at, life);
        Self { at, life, sees_weaker, apple, threat }
    }

    #[inline(always)]
    pub fn nearest_apple(&self) -> Option<Point> {
        (self.apple != NOTHING).then_some(self.place(self.apple))
    }

    #[inline(always)]
    pub fn nearest_threat(&self) -> Option<Point> {
        (self.threat >> 20 <= ARM_REACH).then_some(self.place(self.threat))
    }

    #[inline(always)]
    fn place(&self, rank: i32) -> Point {
        Point::new(self.at.x + (rank & 1023) - BIAS, self.at.y + (rank >> 10 & 1023) - BIAS)
    }
}

/// Of apples and of threats, and whether any player is weaker.
#[inline(always)]
fn least_ranks<S: Simd>(simd: S, view: View<'_>, at: Point, life: u8) -> (i32, i32, bool) {
    let bot: i16x16<S> = u32x8::splat(simd, View::pack(at)).bitcast();
    let (equal, nothing) = (u32x8::splat(simd, View::tag_of_life(life)), i32x8::splat(simd, NOTHING));
    // Apples' tags are negative, and so are below every player's when signed, and above when not.
    let fearsome = i32x8::splat(simd, View::tag_of_life(life.saturating_add(FEARSOME_LEAD)) as i32 - 1);
    let (ones, y_then_x): (i16x16<S>, i16x16<S>) =
        (u16x16::splat(simd, 1).bitcast(), u32x8::splat(simd, 1024 << 16 | 1).bitcast());
    let (mut apple, mut threat, mut weakest) = (nothing, nothing, equal);
    let mut take = |places: &[u32; 8], tags: u32x8<S>| {
        let offset = u32x8::load_array_ref(simd, places).bitcast::<i16x16<S>>() - bot;
        let rank = (offset.abs().pairwise_dot_product(ones) << 20)
            | (offset + BIAS as i16).pairwise_dot_product(y_then_x);
        let signed: i32x8<S> = tags.bitcast();
        apple = apple.min(signed.simd_lt(0).select(rank, nothing));
        threat = threat.min(signed.simd_gt(fearsome).select(rank, nothing));
        weakest = weakest.min(tags);
    };
    let ((places, tags), whole) = (view.vectors(), view.len() / 8);
    for index in 0..whole {
        take(&places[index], u32x8::load_array_ref(simd, &tags[index]));
    }
    // Past the view's end stand players as strong as the bot, which are nothing to it.
    let in_view = i32x8::from_fn(simd, |lane| lane as i32).simd_lt((view.len() % 8) as i32);
    take(&places[whole], in_view.select(u32x8::load_array_ref(simd, &tags[whole]), equal));
    (apple.reduce_min(), threat.reduce_min(), !weakest.simd_eq(equal).all_true())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::{Entity, EntityId, Rng, SeenList, VectorPath};

    #[test]
    fn every_vector_path_finds_what_a_plain_search_does() {
        for seed in 0..600 {
            let mut rng = Rng::new(seed);
            let (sight, life) = (*rng.pick(&[3, 17, 256]), rng.between(1, 100) as u8);
            let at = Point::new(*rng.pick(&[0, 700, 32_767, 65_534]), *rng.pick(&[0, 32_768, 65_534]));
            let (mut seen, mut plain) = (SeenList::default(), Vec::new());
            for id in 0..rng.between(1, 60) {
                let mut near =
                    |at: i32| (at + rng.below(2 * sight + 1) as i32 - sight as i32).clamp(0, 65_534);
                let place = Point::new(near(at.x), near(at.y));
                let (is_player, amount) = (rng.percent(70), rng.below(101) as u8);
                seen.push(Entity::new(EntityId(id), place), is_player, amount);
                plain.push((place, is_player, amount));
            }
            // What follows a view in its list must not count.
            plain.truncate(rng.below(60) as usize);
            let nearest = |suits: &dyn Fn(bool, u8) -> bool| {
                let places = plain.iter().filter(|it| suits(it.1, it.2)).map(|it| it.0);
                places.min_by_key(|&place| (at.steps_to(place), place.y, place.x))
            };
            let expected = (
                nearest(&|is_player, _| !is_player),
                nearest(&|is_player, amount| is_player && amount >= life + FEARSOME_LEAD)
                    .filter(|&threat| at.steps_to(threat) <= ARM_REACH as u32),
                plain.iter().any(|it| it.1 && it.2 < life),
            );
            for path in VectorPath::all() {
                let view = seen.view(0..plain.len());
                let around = fearless_simd::dispatch!(path.0, simd => Surroundings::of(simd, view, at, life));
                let found = (around.nearest_apple(), around.nearest_threat(), around.sees_weaker);
                assert_eq!(found, expected, "seed {seed}, {}", path.name());
            }
        }
    }
}
