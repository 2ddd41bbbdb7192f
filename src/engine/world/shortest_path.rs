//! Shortest paths by the rules of the Moving AI benchmarks: eight neighbours, diagonals of √2, and
//! no cut corners. Bots do not use this; it shows that a map was read as its authors meant it.
//!
//! The search is A* over jump points (Harabor and Grastien, "The JPS Pathfinding System"): of the many
//! equal paths across open ground it follows one, and stops only where a wall's corner opens a new way.

use super::{Bitmap, Cell};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// Lengths are in fixed point, so that equal paths tie exactly.
const STRAIGHT: u64 = 1 << 36;
const DIAGONAL: u64 = (STRAIGHT as f64 * std::f64::consts::SQRT_2) as u64;

type Step = (i32, i32);
const STEPS: [Step; 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

struct Search<'a> {
    walls: &'a Bitmap,
    goal: Cell,
}

/// In cells, or `None` if there is no path.
pub fn shortest_path(walls: &Bitmap, from: Cell, to: Cell) -> Option<f64> {
    let search = Search { walls, goal: to };
    if !search.is_open(from, (0, 0)) || !search.is_open(to, (0, 0)) {
        return None;
    }
    let mut best = HashMap::from([(from, 0)]);
    let mut pending = BinaryHeap::from([(Reverse(0), 0, from, (0, 0))]);
    while let Some((_, length, cell, came)) = pending.pop() {
        if cell == to {
            return Some(length as f64 / STRAIGHT as f64);
        }
        if length > best[&cell] {
            continue;
        }
        for step in STEPS.into_iter().filter(|step| step.0 * came.0 + step.1 * came.1 >= 0) {
            let Some(next) = search.jump(cell, step) else { continue };
            let length = length + octile(cell, next);
            if best.get(&next).is_none_or(|&known| length < known) {
                best.insert(next, length);
                pending.push((Reverse(length + octile(next, to)), length, next, step));
            }
        }
    }
    None
}

impl Search<'_> {
    /// The first cell in this direction at which a path may have to turn.
    fn jump(&self, mut cell: Cell, step @ (dx, dy): Step) -> Option<Cell> {
        while self.can_step(cell, step) {
            let behind = cell;
            cell = moved(behind, step);
            let may_turn = if dx != 0 && dy != 0 {
                self.jump(cell, (dx, 0)).or_else(|| self.jump(cell, (0, dy))).is_some()
            } else {
                [(dy, dx), (-dy, -dx)]
                    .into_iter()
                    .any(|side| !self.is_open(behind, side) && self.is_open(cell, side))
            };
            if may_turn || cell == self.goal {
                return Some(cell);
            }
        }
        None
    }

    fn can_step(&self, cell: Cell, (dx, dy): Step) -> bool {
        self.is_open(cell, (dx, dy))
            && (dx * dy == 0 || self.is_open(cell, (dx, 0)) && self.is_open(cell, (0, dy)))
    }

    fn is_open(&self, cell: Cell, step: Step) -> bool {
        let cell = moved(cell, step);
        self.walls.covers(cell) && !self.walls.get(cell)
    }
}

fn moved(cell: Cell, (dx, dy): Step) -> Cell {
    Cell::new(cell.x.wrapping_add_signed(dx), cell.y.wrapping_add_signed(dy))
}

/// The length of the shortest path where there are no walls.
fn octile(from: Cell, to: Cell) -> u64 {
    let (across, down) = (u64::from(from.x.abs_diff(to.x)), u64::from(from.y.abs_diff(to.y)));
    across.min(down) * DIAGONAL + across.abs_diff(down) * STRAIGHT
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Rng;

    /// Dijkstra's search, cell by cell.
    fn every_length(walls: &Bitmap, from: Cell) -> HashMap<Cell, f64> {
        let is_open = |cell: Cell| walls.covers(cell) && !walls.get(cell);
        let (mut lengths, mut pending) = (HashMap::new(), BinaryHeap::from([(Reverse(0), from)]));
        while let Some((Reverse(length), cell)) = pending.pop() {
            if is_open(cell) && !lengths.contains_key(&cell) {
                lengths.insert(cell, length as f64 / STRAIGHT as f64);
                for (dx, dy) in STEPS {
                    if is_open(moved(cell, (dx, 0))) && is_open(moved(cell, (0, dy))) {
                        let cost = if dx * dy == 0 { STRAIGHT } else { DIAGONAL };
                        pending.push((Reverse(length + cost), moved(cell, (dx, dy))));
                    }
                }
            }
        }
        lengths
    }

    #[test]
    fn jumping_finds_the_same_lengths_as_a_search_of_every_cell() {
        for seed in 0..80 {
            let mut rng = Rng::new(seed);
            let walls = Bitmap::from_fn(17, 13, |_| rng.percent(seed as u32 / 2));
            let from = Cell::new(rng.below(17), rng.below(13));
            let expected = every_length(&walls, from);
            for to in Bitmap::from_fn(17, 13, |_| true).cells() {
                assert_eq!(
                    shortest_path(&walls, from, to),
                    expected.get(&to).copied(),
                    "seed {seed} to {to:?}"
                );
            }
        }
    }
}
