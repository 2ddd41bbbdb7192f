//! Putting ink on a shape, and finding the shape that a fill would cover. Both work a word at a time.

use super::{Shape, Span, Spot};
use crate::engine::world::{Bitmap, Cell, Map};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Wall,
    /// Takes away walls and apples alike.
    Floor,
    /// Leaves walls as they are.
    Apple,
    /// Takes away apples alone.
    NoApple,
}

pub fn paint(map: &mut Map, shape: &Shape, ink: Ink) {
    for &span in &shape.0 {
        for (y, word, mask) in words_under(span, map.width(), map.height()) {
            let (walls, orchard) = (map.walls.row(y)[word], map.orchard.row(y)[word]);
            let (wall_flips, orchard_flips) = match ink {
                Ink::Wall => (!walls, orchard),
                Ink::Floor => (walls, orchard),
                Ink::Apple => (0, !walls & !orchard),
                Ink::NoApple => (0, orchard),
            };
            map.walls.flip(y, word, wall_flips & mask);
            map.orchard.flip(y, word, orchard_flips & mask);
        }
    }
}

/// The row, the word and the bits in it, for the part of a span that is on a map of this size.
fn words_under(span: Span, width: u32, height: u32) -> impl Iterator<Item = (u32, usize, u64)> {
    let (left, right) = (span.left.max(0), span.right.min(width as i32));
    let is_on_map = left < right && (0..height as i32).contains(&span.y);
    let words = if is_on_map { left / 64..(right + 63) / 64 } else { 0..0 };
    words.map(move |word| {
        let (first, end) = ((left - word * 64).max(0), (right - word * 64).min(64));
        (span.y as u32, word as usize, u64::MAX >> (64 - (end - first)) << first)
    })
}

/// The connected wall, or the connected floor, that `cell` is part of.
pub fn region_at(map: &Map, cell: Cell) -> Shape {
    let mut alike = if map.walls.get(cell) { map.walls.clone() } else { inverse(&map.walls) };
    take_region(&mut alike, cell)
}

pub(super) fn inverse(cells: &Bitmap) -> Bitmap {
    let mut inverse = cells.clone();
    for y in 0..cells.height() {
        (0..cells.row(y).len()).for_each(|word| inverse.flip(y, word, u64::MAX));
    }
    inverse
}

/// Removes from `cells` those that are connected to `start`, and returns them.
pub(super) fn take_region(cells: &mut Bitmap, start: Cell) -> Shape {
    let Spot { x, y } = start.into();
    let (width, height) = (cells.width(), cells.height());
    let (mut taken, mut to_search) = (Vec::new(), vec![Span { y, left: x, right: x + 1 }]);
    while let Some(searched) = to_search.pop() {
        for (y, word, mask) in words_under(searched, width, height) {
            while let found @ 1.. = cells.row(y)[word] & mask {
                let (left, right) = run_round(cells.row(y), word, found.trailing_zeros());
                let run = Span { y: searched.y, left, right };
                words_under(run, width, height).for_each(|(y, word, mask)| cells.flip(y, word, mask));
                to_search.extend([Span { y: run.y - 1, ..run }, Span { y: run.y + 1, ..run }]);
                taken.push(run);
            }
        }
    }
    Shape(taken)
}

/// The ends of the run of ones that holds this bit.
fn run_round(row: &[u64], word: usize, bit: u32) -> (i32, i32) {
    let zeros_before = |index: usize| !row[index] & if index == word { !(u64::MAX << bit) } else { u64::MAX };
    let zeros_after = |index: usize| !row[index] & if index == word { u64::MAX << bit } else { u64::MAX };
    let left = (0..=word).rev().find(|&index| zeros_before(index) != 0);
    let right = (word..row.len()).find(|&index| zeros_after(index) != 0);
    (
        left.map_or(0, |index| index * 64 + 64 - zeros_before(index).leading_zeros() as usize) as i32,
        right.map_or(row.len() * 64, |index| index * 64 + zeros_after(index).trailing_zeros() as usize)
            as i32,
    )
}
