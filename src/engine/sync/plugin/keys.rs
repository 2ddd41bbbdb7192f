//! The world as a store of numbered keys, which is what most algorithms of concurrency control expect.

use super::attempt::Attempt;
use super::data::{Entity, Point, Rect};
use crate::engine::config::Setup;
use crate::engine::world::BODY;

/// Along one side. On a larger map, distant cells share a key.
const MOST_CELLS: u32 = 512;

/// Numbers all that actions share: a key for each square cell of the map, and one for each entity's amount.
///
/// A cell's key stands for who is in the cell and where. A query reads the keys of all the cells under its box, even the
/// empty ones, and a move writes those of the cell that it leaves and of the one that it enters. So a strategy that
/// guards keys also catches a player who moves into a box that was already queried.
#[derive(Clone, Copy, Debug)]
pub struct Keys {
    /// The logarithms of a cell's side and of the keys in a row.
    shift: u32,
    column_bits: u32,
    rows: u32,
    last: Point,
    entities: usize,
}

impl Keys {
    /// A cell's `side` is in world units, and is rounded up to a power of two.
    pub fn new(setup: &Setup, side: u32) -> Self {
        let shift = side.clamp(1, 1 << 16).next_power_of_two().ilog2();
        let cells = |units: i32| (units as u32).div_ceil(1 << shift).next_power_of_two().min(MOST_CELLS);
        let last = Point { x: setup.width - 1, y: setup.height - 1 };
        Self {
            shift,
            column_bits: cells(setup.width).ilog2(),
            rows: cells(setup.height),
            last,
            entities: setup.entities,
        }
    }

    /// Every key is below this.
    pub fn count(&self) -> usize {
        self.cells() + self.entities
    }

    #[inline]
    fn cells(&self) -> usize {
        (self.rows as usize) << self.column_bits
    }

    #[inline]
    fn cell(&self, column: i32, row: i32) -> usize {
        ((row as u32 & (self.rows - 1)) << self.column_bits | column as u32 & ((1 << self.column_bits) - 1))
            as usize
    }

    /// The key of the cell that an entity stands in.
    #[inline]
    pub fn of_place(&self, entity: Entity) -> usize {
        self.cell(entity.at().x >> self.shift, entity.at().y >> self.shift)
    }

    /// The key of a player's life, an apple's food or a guard's strength.
    #[inline]
    pub fn of_amount(&self, entity: Entity) -> usize {
        self.cells() + entity.id() as usize
    }

    /// The first and the last cell that an entity in `area` can stand in.
    #[inline]
    fn corners(&self, area: Rect) -> [Point; 2] {
        let cell = |x: i32, y: i32| Point {
            x: x.clamp(0, self.last.x) >> self.shift,
            y: y.clamp(0, self.last.y) >> self.shift,
        };
        [cell(area.min.x - (BODY - 1), area.min.y - (BODY - 1)), cell(area.max.x - 1, area.max.y - 1)]
    }

    /// The keys that a query of `area` reads. Only a box of over 512 cells across has any twice.
    #[inline]
    pub fn of_area(&self, area: Rect) -> impl Iterator<Item = usize> + Clone + use<> {
        let (keys, [first, last]) = (*self, self.corners(area));
        let mut next = first;
        std::iter::from_fn(move || {
            let key = (next.y <= last.y).then(|| keys.cell(next.x, next.y));
            next = if next.x < last.x {
                Point { x: next.x + 1, ..next }
            } else {
                Point { x: first.x, y: next.y + 1 }
            };
            key
        })
    }

    /// The part of the map that those keys stand for.
    pub fn cover(&self, area: Rect) -> Rect {
        let [first, last] = self.corners(area);
        let corner = |cell: Point, more: i32| Point {
            x: (cell.x + more) << self.shift,
            y: (cell.y + more) << self.shift,
        };
        Rect { min: corner(first, 0), max: corner(last, 1) }
    }

    /// The keys that an attempt writes, each once.
    #[inline]
    pub fn written(&self, attempt: &Attempt) -> impl Iterator<Item = usize> + Clone {
        let [from, to] =
            attempt.moved().map_or([None; 2], |(from, to)| [from, to].map(|it| Some(self.of_place(it))));
        from.into_iter()
            .chain(to.filter(|_| to != from))
            .chain(attempt.amounts().map(|(entity, _)| self.of_amount(entity)))
    }
}
