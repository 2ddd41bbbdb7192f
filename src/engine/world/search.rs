//! Picking the nearest entity out of a query's result.

use super::{BODY, Direction, Entity, EntityId, Point, VectorPath};
use fearless_simd::{Simd, dispatch, i32x8, prelude::*, u32x8, u64x8};
use std::ops::Range;

/// A rank is a distance above an id, so ties go to the lower id and the order of a query's result does not matter.
const ID_BITS: u32 = 21;
const _: () = assert!(crate::limits::PLAYERS + crate::limits::APPLES <= 1 << ID_BITS);
const NO_RANK: i32 = i32::MAX;
const LANES: usize = 8;

/// Which entities count, and how far away each is: the steps from its corner to a box. All must be under 1,024.
#[derive(Clone)]
pub struct Search {
    least: Point,
    most: Point,
    ids: Range<u32>,
    searcher: EntityId,
}

impl Search {
    /// All round `player`, for others with these ids.
    #[inline(always)]
    pub fn round(player: Entity, ids: Range<u32>) -> Self {
        Self { least: player.at(), most: player.at(), ids, searcher: player.id() }
    }

    /// By the gap that `player` could close along `heading`. A body that overlaps its own leaves no gap.
    #[inline(always)]
    pub fn ahead(player: Entity, heading: Direction) -> Self {
        // The box is all that lies behind the player's front, so it is open on three sides.
        const FAR: i32 = 1 << 20;
        const LEAST: [[i32; 2]; 4] = [[-FAR, -FAR], [-FAR, -FAR], [-BODY, -FAR], [-FAR, -BODY]];
        const MOST: [[i32; 2]; 4] = [[BODY, FAR], [FAR, BODY], [FAR, FAR], [FAR, FAR]];
        let corner = |[x, y]: [i32; 2]| Point::new(player.at().x + x, player.at().y + y);
        let (least, most) = (corner(LEAST[heading as usize]), corner(MOST[heading as usize]));
        Self { least, most, ids: 0..1 << ID_BITS, searcher: player.id() }
    }

    #[inline(always)]
    fn rank(&self, entity: Entity) -> i32 {
        let (at, id) = (entity.at(), entity.id());
        let steps = (at.x - self.most.x).max(self.least.x - at.x).max(0)
            + (at.y - self.most.y).max(self.least.y - at.y).max(0);
        let counts =
            (id != self.searcher) & (id.0.wrapping_sub(self.ids.start) < self.ids.end - self.ids.start);
        std::hint::select_unpredictable(counts, steps << ID_BITS | id.0 as i32, NO_RANK)
    }

    /// With its distance.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn nearest(&self, path: VectorPath, entities: &[Entity]) -> Option<(Entity, i32)> {
        if entities.len() < LANES {
            self.nearest_of(entities.iter().copied())
        } else {
            let (rank, index) = dispatch!(path.0, simd => self.least_rank(simd, entities));
            (rank != NO_RANK).then(|| (entities[index], rank >> ID_BITS))
        }
    }

    #[inline(always)]
    pub fn nearest_of(&self, entities: impl Iterator<Item = Entity>) -> Option<(Entity, i32)> {
        let (rank, entity) = entities.fold((NO_RANK, Entity::default()), |best, entity| {
            std::hint::select_unpredictable(self.rank(entity) < best.0, (self.rank(entity), entity), best)
        });
        (rank != NO_RANK).then_some((entity, rank >> ID_BITS))
    }

    /// [`Self::rank`], a vector at a time. Gives the index too.
    #[inline(always)]
    fn least_rank<S: Simd>(&self, simd: S, entities: &[Entity]) -> (i32, usize) {
        let all = |value: i32| i32x8::splat(simd, value);
        let (least, most) = ([all(self.least.x), all(self.least.y)], [all(self.most.x), all(self.most.y)]);
        let (mut best, mut best_first, last) = (all(NO_RANK), all(0), entities.len() - LANES);
        for first in (0..entities.len()).step_by(LANES) {
            // The last vector overlaps the one before it.
            let first = first.min(last);
            let some: &[Entity; LANES] = entities[first..].first_chunk().expect("there is a whole vector");
            let (early, late) = u64x8::load_array(simd, some.map(|entity| entity.0)).split();
            let (low, high) = early.bitcast::<u32x8<S>>().deinterleave(late.bitcast::<u32x8<S>>());
            let x = (low & 0xffff).cast_signed();
            let y = (low >> Entity::Y_SHIFT | (high & 0xf) << (32 - Entity::Y_SHIFT)).cast_signed();
            let id = (high >> (Entity::ID_SHIFT - 32)).cast_signed();
            let steps = (x - most[0]).max(least[0] - x).max(0) + (y - most[1]).max(least[1] - y).max(0);
            let rank = steps << ID_BITS | id;
            let counts = id.simd_gt(self.ids.start as i32 - 1)
                & id.simd_lt(self.ids.end as i32)
                & !id.simd_eq(self.searcher.0 as i32);
            let rank = counts.select(rank, all(NO_RANK));
            best_first = rank.simd_lt(best).select(all(first as i32), best_first);
            best = best.min(rank);
        }
        let rank = best.reduce_min();
        let lane = best.simd_eq(rank).to_bitmask().trailing_zeros() as usize % LANES;
        (rank, best_first[lane] as usize + lane)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Rng;

    #[test]
    fn every_vector_path_picks_what_a_plain_search_does() {
        for seed in 0..1000 {
            let mut rng = Rng::new(seed);
            let mut edge = || *rng.pick(&[0, 4095, 32_768, 65_534]);
            let (at, range) = (Point::new(edge(), edge()), *rng.pick(&[2, 9, 256]));
            let (first, count) = (*rng.pick(&[0, 1_999_900]), rng.below(70));
            let mut near = |at: i32| (at + rng.below(2 * range + 1) as i32 - range as i32).clamp(0, 65_534);
            let entities: Vec<_> = (0..count)
                .map(|id| Entity::new(EntityId(first + id * 37 % 71), Point::new(near(at.x), near(at.y))))
                .collect();
            let (player, heading) =
                (Entity::new(EntityId(first + rng.below(71)), at), *rng.pick(&Direction::ALL));
            let ids = first + rng.below(40)..first + rng.between(40, 80);
            let others = || entities.iter().copied().filter(|it| it.id() != player.id());
            let round =
                others().filter(|it| ids.contains(&it.id().0)).map(|it| (it, at.steps_to(it.at()) as i32));
            let ahead = others().map(|it| (it, (at.lead_of(it.at(), heading) - BODY).max(0)));
            let order = |found: &(Entity, i32)| (found.1, found.0.id());
            let expected = [round.min_by_key(order), ahead.min_by_key(order)];
            for path in VectorPath::all() {
                let searches = [Search::round(player, ids.clone()), Search::ahead(player, heading)];
                assert_eq!(
                    searches.map(|it| it.nearest(path, &entities)),
                    expected,
                    "seed {seed}, {}",
                    path.name()
                );
            }
        }
    }
}
