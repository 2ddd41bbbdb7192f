//! The map: what a person paints and saves. Players and apples are not part of it.

use super::{ActiveQuest, BODY, Bitmap, Cell, Point, Quest, Rect};
use crate::limits;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    pub name: String,
    /// World units along the side of a cell.
    pub cell_size: u32,
    pub walls: Bitmap,
    /// Cells where an apple grows. The same size as `walls`, and never on one.
    pub orchard: Bitmap,
    pub quests: Vec<Quest>,
}

impl Map {
    /// A map of these walls, with no orchard and no quests.
    pub fn new(name: impl Into<String>, cell_size: u32, walls: Bitmap) -> Self {
        let orchard = Bitmap::new(walls.width(), walls.height());
        Self { name: name.into(), cell_size, walls, orchard, quests: Vec::new() }
    }

    /// Says why a map of this size cannot be. Readers ask before they take any memory.
    pub fn check_size(width: u64, height: u64, cell_size: u32) -> Result<(), String> {
        let (most_cells, most_units) = (limits::MAP_SIDE_CELLS, limits::MAP_SIDE_UNITS);
        if !(1..=limits::CELL_SIZE).contains(&cell_size) {
            return Err(format!("the cell size must be from 1 to {}, not {cell_size}", limits::CELL_SIZE));
        }
        if width.min(height) == 0 || width.max(height) > most_cells.into() {
            return Err(format!(
                "the map is {width} x {height} cells, and each side must be from 1 to {most_cells}"
            ));
        }
        let (short, long) =
            (width.min(height) * u64::from(cell_size), width.max(height) * u64::from(cell_size));
        if long > most_units.into() {
            return Err(format!(
                "a cell size of {cell_size} makes the map {long} units long, and the limit is {most_units}"
            ));
        }
        if short < BODY as u64 {
            return Err(format!("a cell size of {cell_size} makes the map narrower than a player"));
        }
        Ok(())
    }

    /// Says why this map cannot be run or saved.
    pub fn check(&self) -> Result<(), String> {
        Self::check_size(self.width().into(), self.height().into(), self.cell_size)?;
        if self.name.chars().count() > limits::MAP_NAME_CHARS {
            return Err(format!("the name is longer than {} characters", limits::MAP_NAME_CHARS));
        }
        let most_quests =
            limits::QUESTS.min((limits::QUEST_CELLS / u64::from(self.width() * self.height())) as usize);
        if self.quests.len() > most_quests {
            return Err(format!(
                "there are {} quests, and the limit is {most_quests} on a map of this size",
                self.quests.len()
            ));
        }
        self.quests.iter().enumerate().try_for_each(|(index, quest)| {
            quest.check(self.width(), self.height()).map_err(|cause| format!("quest {}: {cause}", index + 1))
        })
    }

    /// In cells.
    pub fn width(&self) -> u32 {
        self.walls.width()
    }

    /// In cells.
    pub fn height(&self) -> u32 {
        self.walls.height()
    }

    /// The whole map, in world units.
    #[inline]
    pub fn bounds(&self) -> Rect {
        Rect::new(0, 0, (self.width() * self.cell_size) as i32, (self.height() * self.cell_size) as i32)
    }

    /// The cell under a point on the map.
    #[inline]
    pub fn cell_at(&self, point: Point) -> Cell {
        Cell::new(point.x as u32 / self.cell_size, point.y as u32 / self.cell_size)
    }

    #[inline]
    pub fn cell_rect(&self, cell: Cell) -> Rect {
        let side = self.cell_size as i32;
        Rect::new(cell.x as i32 * side, cell.y as i32 * side, side, side)
    }

    /// Whether any wall lies under a box that is on the map.
    pub fn has_wall_in(&self, area: Rect) -> bool {
        let (first, last) =
            (self.cell_at(area.min), self.cell_at(Point::new(area.max.x - 1, area.max.y - 1)));
        (first.y..=last.y).any(|y| (first.x..=last.x).any(|x| self.walls.get(Cell::new(x, y))))
    }

    /// Whether a box is on the map and clear of walls.
    pub fn is_clear(&self, area: Rect) -> bool {
        self.bounds().encloses(area) && !self.has_wall_in(area)
    }

    /// The walls as boxes that do not overlap, with equal runs in successive rows joined.
    pub fn wall_rects(&self) -> Vec<Rect> {
        let mut runs: Vec<Rect> = Vec::new();
        for cell in self.walls.cells().map(|cell| self.cell_rect(cell)) {
            match runs.last_mut() {
                Some(run) if run.min.y == cell.min.y && run.max.x == cell.min.x => run.max.x = cell.max.x,
                _ => runs.push(cell),
            }
        }
        runs.sort_by_key(|run| (run.min.x, run.max.x, run.min.y));
        runs.dedup_by(|below, above| {
            let joins = (below.min.x, below.max.x, below.min.y) == (above.min.x, above.max.x, above.max.y);
            if joins {
                above.max.y = below.max.y;
            }
            joins
        });
        runs
    }

    /// The quests that are on in `frame`, in the map's order.
    pub fn active_quests(&self, frame: u64) -> impl Iterator<Item = ActiveQuest> + '_ {
        self.quests
            .iter()
            .enumerate()
            .filter_map(move |(index, quest)| quest.at_frame(index, frame, self.cell_size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries `QUEST_CELLS`.
    #[test]
    fn the_largest_map_takes_fewer_quests() {
        for (side, most) in [(1024, limits::QUESTS), (limits::MAP_SIDE_CELLS, 32)] {
            let mut map = Map::new("", 4, Bitmap::new(side, side));
            map.quests = vec![Quest::lasting(Cell::new(1, 1), 1); most];
            assert_eq!(map.check(), Ok(()));
            map.quests.push(Quest::lasting(Cell::new(1, 1), 1));
            assert!(map.check().is_err_and(|cause| cause.contains(&format!("the limit is {most}"))));
        }
    }
}
