//! Collisions with walls and the border. They change only between frames, so none of this is synchronised.

use crate::config::Physics;
use crate::world::{BODY, Cell, Direction, Map, Point, mix};

/// How far, up to `wanted`, a body at `at` can go before it meets the border or a wall.
#[inline]
pub fn clearance(map: &Map, physics: Physics, at: Point, direction: Direction, wanted: i32) -> i32 {
    let far = map.bounds().max;
    let to_border = [far.x - BODY - at.x, far.y - BODY - at.y, at.x, at.y][direction as usize];
    let wanted = wanted.min(to_border);
    if physics.has_walls() && wanted > 0 { distance_to_wall(map, at, direction, wanted) } else { wanted }
}

fn distance_to_wall(map: &Map, at: Point, direction: Direction, wanted: i32) -> i32 {
    // The two units just ahead of the body's leading edge.
    let lead = [BODY, BODY, 1, 1][direction as usize];
    let front = at.moved(direction, lead);
    let beside = if direction.is_horizontal() { Direction::Down } else { Direction::Right };
    let mut cells: [Cell; 2] = [map.cell_at(front), map.cell_at(front.moved(beside, BODY - 1))];
    let first = map.cell_rect(cells[0]);
    let left_in_first =
        [first.max.x - front.x, first.max.y - front.y, front.x - first.min.x + 1, front.y - first.min.y + 1];
    let (mut free, mut next) = (0, left_in_first[direction as usize]);
    while free < wanted && !(map.walls.get(cells[0]) | map.walls.get(cells[1])) {
        (free, next) = (next, next + map.cell_size as i32);
        cells = cells.map(|cell| cell.neighbour(direction));
    }
    free.min(wanted)
}

/// Whether a wall comes between two entities. Any wall in the box round both does.
#[inline]
pub fn is_shielded(map: &Map, physics: Physics, one: Point, other: Point) -> bool {
    physics.has_walls() && map.has_wall_in(one.body().union(other.body()))
}

/// Arithmetic that stands for a richer game's physics. Each round needs the one before.
#[inline]
pub fn extra_work(physics: Physics, at: Point) {
    if let Physics::Extra(rounds) = physics {
        std::hint::black_box((0..rounds).fold(at.x as u64, |state, _| mix(state)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::{Bitmap, Dice};

    #[test]
    fn clearance_equals_walking_one_unit_at_a_time() {
        for seed in 0..60 {
            let mut dice = Dice::new(seed);
            let walls = Bitmap::from_fn(dice.between(2, 150), dice.between(2, 150), |_| dice.percent(4));
            let map = Map::new("", dice.between(1, 9), walls);
            let fits =
                |at: Point| at.body().intersection(map.bounds()) == at.body() && !map.has_wall_in(at.body());
            for _ in 0..300 {
                let at = Point::new(
                    dice.below(map.bounds().max.x as u32) as i32,
                    dice.below(map.bounds().max.y as u32) as i32,
                );
                let (direction, wanted) = (Direction::Right.turned(dice.below(4)), dice.below(65) as i32);
                if fits(at) {
                    let walked = (1..=wanted)
                        .take_while(|&distance| fits(at.moved(direction, distance)))
                        .count() as i32;
                    assert_eq!(
                        clearance(&map, Physics::On, at, direction, wanted),
                        walked,
                        "seed {seed}: {at:?} {direction:?}"
                    );
                }
            }
        }
    }
}
