//! Collisions with walls and the border. They change only between frames, so none of this is synchronised.

use crate::engine::config::{Physics, Work};
use crate::engine::world::{Direction, Point, Terrain, charge, mix};

/// How far, up to `wanted`, a body at `at` can go before it meets the border or a wall.
#[inline(always)]
pub fn clearance(terrain: &Terrain, physics: Physics, at: Point, direction: Direction, wanted: i32) -> i32 {
    let wanted = wanted.min(terrain.distance_to_border(at, direction));
    if physics.has_walls() { terrain.clear_of_walls(at, direction, wanted) } else { wanted }
}

/// Whether a wall comes between two entities within arm's reach. Any wall in the box round both does.
#[inline]
pub fn is_shielded(terrain: &Terrain, physics: Physics, one: Point, other: Point) -> bool {
    physics.has_walls() && terrain.has_wall_between(one, other)
}

/// Arithmetic that stands for a richer game's physics. Each round needs the one before.
#[inline]
pub fn extra_work(physics: Physics, at: Point) {
    if let Physics::Extra(rounds) = physics
        && !charge(Work::PhysicsRound, rounds as usize)
    {
        std::hint::black_box((0..rounds).fold(at.x as u64, |state, _| mix(state)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::{Bitmap, Map, Rng};
    use std::sync::Arc;

    #[test]
    fn clearance_equals_walking_one_unit_at_a_time() {
        for seed in 0..60 {
            let mut rng = Rng::new(seed);
            let walls = Bitmap::from_fn(rng.between(2, 150), rng.between(2, 150), |_| rng.percent(4));
            let map = Arc::new(Map::new("", if seed < 3 { 255 } else { rng.between(1, 9) }, walls));
            let before_edit = Map {
                walls: Bitmap::from_fn(map.width(), map.height(), |_| rng.percent(50)),
                ..Map::clone(&map)
            };
            let terrain = Terrain::new(before_edit.into()).edited(map.clone());
            let fits = |at: Point| map.is_clear(at.body());
            for _ in 0..300 {
                let at = Point::new(
                    rng.below(map.bounds().max.x as u32) as i32,
                    rng.below(map.bounds().max.y as u32) as i32,
                );
                let (direction, wanted) = (Direction::Right.turned(rng.below(4)), rng.below(65) as i32);
                let other = at
                    .moved(direction, rng.below(10) as i32)
                    .moved(direction.turned(1), rng.below(10) as i32);
                if fits(at) && fits(other) {
                    assert_eq!(
                        terrain.has_wall_between(at, other),
                        map.has_wall_in(at.body().union(other.body()))
                    );
                    let walked = (1..=wanted)
                        .take_while(|&distance| fits(at.moved(direction, distance)))
                        .count() as i32;
                    assert_eq!(
                        clearance(&terrain, Physics::On, at, direction, wanted),
                        walked,
                        "seed {seed}: {at:?} {direction:?}"
                    );
                }
            }
        }
    }
}
