//! A map's walls, laid out for the one question that every move asks: how far is it to the next one?
//!
//! They are kept four times, each turned so that one direction runs along the rows. The answer is
//! then a count of trailing zeros, with no loop and no branch, whichever way the move goes.

use super::{BODY, Bitmap, Cell, Direction, Map, Point};
use std::sync::Arc;

/// The cells that one word of a bitmap holds.
const WORD_CELLS: i32 = 64;

#[derive(Clone)]
pub struct Terrain {
    map: Arc<Map>,
    /// Multiplying by this and shifting by 32 divides any coordinate by the cell size exactly.
    reciprocal: u64,
    /// By [`Direction`]. Each row has two spare words, so that 64 cells can be read from anywhere in it.
    turned: [Bitmap; 4],
}

impl Terrain {
    pub fn new(map: Arc<Map>) -> Self {
        let turned = Direction::ALL.map(|direction| {
            let (along, across) = if direction.is_horizontal() {
                (map.width(), map.height())
            } else {
                (map.height(), map.width())
            };
            Bitmap::new(along + 128, across)
        });
        let mut terrain =
            Self { reciprocal: (1_u64 << 32).div_ceil(map.cell_size.into()), map: map.clone(), turned };
        map.walls.cells().for_each(|cell| terrain.copy_cell(cell));
        terrain
    }

    /// The terrain of an edited map, for the price of what has changed.
    pub fn edited(&self, map: Arc<Map>) -> Self {
        if (map.bounds(), map.cell_size) != (self.map.bounds(), self.map.cell_size) {
            return Self::new(map);
        }
        let mut terrain = Self { map: map.clone(), ..self.clone() };
        map.walls.differences(&self.map.walls).for_each(|cell| terrain.copy_cell(cell));
        terrain
    }

    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    fn copy_cell(&mut self, cell: Cell) {
        let (Cell { x, y }, right, bottom) = (cell, self.map.width() - 1, self.map.height() - 1);
        for (walls, (along, across)) in
            self.turned.iter_mut().zip([(x, y), (y, x), (right - x, y), (bottom - y, x)])
        {
            walls.set(Cell::new(along, across), self.map.walls.get(cell));
        }
    }

    /// How far a body at `at` is from the border in `direction`.
    #[inline(always)]
    pub fn distance_to_border(&self, at: Point, direction: Direction) -> i32 {
        let far = self.map.bounds().max;
        [far.x - BODY - at.x, far.y - BODY - at.y, at.x, at.y][direction as usize]
    }

    /// How far it is from the first wall, or 64 units at least if there is none that near.
    #[inline(always)]
    pub fn distance_to_wall(&self, at: Point, direction: Direction) -> i32 {
        let far = self.map.bounds().max;
        let front = [at.x + BODY, at.y + BODY, far.x - at.x, far.y - at.y][direction as usize];
        let side = [at.y, at.x][direction as usize % 2];
        let (walls, first) = (&self.turned[direction as usize], self.cell_of(front));
        let ahead = |across: usize| {
            let words = &walls.row(across as u32)[first / 64..][..2];
            ((u128::from(words[1]) << 64 | u128::from(words[0])) >> (first % 64)) as u64
        };
        let free_cells = (ahead(self.cell_of(side)) | ahead(self.cell_of(side + BODY - 1))).trailing_zeros();
        (((first as u32 + free_cells) * self.map.cell_size) as i32 - front).max(0)
    }

    /// Whether any wall is in the box round two bodies, which are under 32 cells apart.
    #[inline]
    pub fn has_wall_between(&self, one: Point, other: Point) -> bool {
        let area = one.body().union(other.body());
        let (left, right) = (self.cell_of(area.min.x), self.cell_of(area.max.x - 1));
        if right - left >= WORD_CELLS as usize {
            return self.has_wall_in_wide(area);
        }
        let rows = (self.cell_of(area.min.y)..=self.cell_of(area.max.y - 1)).fold(0, |walls, y| {
            let words = &self.turned[Direction::Right as usize].row(y as u32)[left / 64..][..2];
            walls | u128::from(words[1]) << 64 | u128::from(words[0])
        });
        (rows >> (left % 64)) as u64 & ((2 << (right - left)) - 1) != 0
    }

    #[cold]
    fn has_wall_in_wide(&self, area: super::Rect) -> bool {
        let cells = |from: i32, to: i32| self.cell_of(from) as u32..=self.cell_of(to - 1) as u32;
        cells(area.min.y, area.max.y)
            .any(|y| cells(area.min.x, area.max.x).any(|x| self.map.walls.get(super::Cell::new(x, y))))
    }

    /// How far, up to `wanted`, a body can go before a wall. The border must be no nearer than `wanted`.
    #[inline(always)]
    pub fn clear_of_walls(&self, at: Point, direction: Direction, wanted: i32) -> i32 {
        let clear = self.distance_to_wall(at, direction).min(wanted);
        if wanted <= WORD_CELLS { clear } else { self.clear_from(at, direction, clear, wanted) }
    }

    /// One look ahead covers a word of cells, so a long move takes several.
    #[cold]
    fn clear_from(&self, at: Point, direction: Direction, mut clear: i32, wanted: i32) -> i32 {
        while clear < wanted
            && let further @ 1.. = self.distance_to_wall(at.moved(direction, clear), direction)
        {
            clear = (clear + further).min(wanted);
        }
        clear
    }

    #[inline]
    fn cell_of(&self, coordinate: i32) -> usize {
        ((coordinate as u64 * self.reciprocal) >> 32) as usize
    }
}
