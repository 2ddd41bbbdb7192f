//! Joins all the floor of a map: crumbs are filled in, and every other pocket gets the tunnel that
//! passes through least wall.

use crate::engine::edit::paint::{inverse, take_region};
use crate::engine::edit::{Area, Brush, Ink, Shape, Spot, paint};
use crate::engine::world::{Bitmap, Cell, Direction, Map};
use std::collections::VecDeque;

/// A pocket of fewer cells is not worth a tunnel.
const CRUMB_CELLS: usize = 16;
const TUNNEL: Brush = Brush { size: 4, round: true };

pub fn join_floor(map: &mut Map) {
    let middle = Spot::new(map.width() as i32 / 2, map.height() as i32 / 2);
    if map.walls.count() == u64::from(map.width() * map.height()) {
        paint(map, &Area::between(middle - Spot::new(4, 4), middle + Spot::new(4, 4)).filled(), Ink::Floor);
    }
    let mut pockets = pockets(&map.walls);
    pockets.sort_by_cached_key(|(_, shape)| shape.spots().count());
    let Some((home, _)) = pockets.pop() else { return };
    let crumbs = pockets.partition_point(|(_, shape)| shape.spots().count() < CRUMB_CELLS);
    pockets.drain(..crumbs).for_each(|(_, shape)| paint(map, &shape, Ink::Wall));
    if pockets.is_empty() {
        return;
    }
    let (walls, mut ways) = (map.walls.clone(), ways_to(home, &map.walls));
    for (mut cell, _) in pockets {
        // A way that has been walked is forgotten, so the next tunnel ends where it meets this one.
        while let Some(way) = ways[(cell.y * walls.width() + cell.x) as usize].take() {
            if walls.get(cell) {
                paint(map, &TUNNEL.stroke(cell.into(), cell.into()), Ink::Floor);
            }
            cell = cell.neighbour(way);
        }
    }
}

/// Each connected area of floor, with one of its cells.
fn pockets(walls: &Bitmap) -> Vec<(Cell, Shape)> {
    let floor = inverse(walls);
    let mut unseen = floor.clone();
    let mut pockets = Vec::new();
    for cell in floor.cells() {
        if unseen.get(cell) {
            pockets.push((cell, take_region(&mut unseen, cell)));
        }
    }
    pockets
}

/// For each cell but `home`, the first step of the way there that passes through least wall.
fn ways_to(home: Cell, walls: &Bitmap) -> Vec<Option<Direction>> {
    let mut ways = vec![None; (walls.width() * walls.height()) as usize];
    let (mut near, mut beyond_a_wall) = (VecDeque::from([home]), VecDeque::new());
    while let Some(cell) = near.pop_front().or_else(|| beyond_a_wall.pop_front()) {
        for direction in Direction::ALL {
            let next = cell.neighbour(direction);
            if walls.covers(next) && next != home {
                ways[(next.y * walls.width() + next.x) as usize].get_or_insert_with(|| {
                    if walls.get(next) { &mut beyond_a_wall } else { &mut near }.push_back(next);
                    direction.turned(2)
                });
            }
        }
    }
    ways
}
