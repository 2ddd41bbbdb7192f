//! The largest connected area of a map. Real maps have sealed pockets, and nothing should start in one.

use super::{BODY, Bitmap, Cell, Map, Rng, Sets};

pub struct Floor {
    cells: Bitmap,
    /// How many of the cells lie in each row and those above it.
    running_count: Vec<u32>,
}

/// Open cells side by side in one row.
struct Run {
    y: u32,
    columns: std::ops::Range<u32>,
}

impl Floor {
    pub fn largest(map: &Map) -> Self {
        let (runs, mut areas) = connected_runs(&Self::open_cells(map));
        let mut sizes = vec![0; runs.len()];
        runs.iter().enumerate().for_each(|(index, run)| sizes[areas.root(index)] += run.columns.len());
        let largest = (0..runs.len()).rev().max_by_key(|&root| sizes[root]);
        let mut cells = Bitmap::new(map.width(), map.height());
        for (_, run) in runs.iter().enumerate().filter(|&(index, _)| Some(areas.root(index)) == largest) {
            run.columns.clone().for_each(|x| cells.set(Cell::new(x, run.y), true));
        }
        let mut total = 0;
        let running_count = (0..map.height()).map(|y| {
            total += cells.row(y).iter().map(|word| word.count_ones()).sum::<u32>();
            total
        });
        Self { running_count: running_count.collect(), cells }
    }

    /// The cells at whose corner a player fits, connected or not.
    pub fn open_cells(map: &Map) -> Bitmap {
        if map.cell_size >= BODY as u32 {
            return Bitmap::from_fn(map.width(), map.height(), |cell| !map.walls.get(cell));
        }
        Bitmap::from_fn(map.width(), map.height(), |cell| map.is_clear(map.cell_rect(cell).min.body()))
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.cells.get(cell)
    }

    pub fn count(&self) -> u32 {
        self.running_count.last().copied().unwrap_or(0)
    }

    /// The cell of this area that is closest to `wanted`, if it has any.
    pub fn nearest(&self, wanted: Cell) -> Option<Cell> {
        if self.contains(wanted) {
            return Some(wanted);
        }
        self.cells.cells().min_by_key(|cell| cell.squared_distance_to(wanted))
    }

    /// Any cell of this area, each as likely as the next.
    pub fn random_cell(&self, rng: &mut Rng) -> Option<Cell> {
        let rank = rng.below(self.count());
        let y = self.running_count.partition_point(|&count| count <= rank);
        let mut from_right = self.running_count.get(y)? - rank;
        for (index, &word) in self.cells.row(y as u32).iter().enumerate().rev() {
            if from_right <= word.count_ones() {
                let rest = (from_right..word.count_ones()).fold(word, |rest, _| rest & (rest - 1));
                return Some(Cell::new(index as u32 * 64 + rest.trailing_zeros(), y as u32));
            }
            from_right -= word.count_ones();
        }
        None
    }
}

/// Every run of `open`, joined by union-find to the runs that it touches in the row above.
fn connected_runs(open: &Bitmap) -> (Vec<Run>, Sets) {
    let mut runs: Vec<Run> = Vec::new();
    for cell in open.cells() {
        match runs.last_mut() {
            Some(run) if run.y == cell.y && run.columns.end == cell.x => run.columns.end += 1,
            _ => runs.push(Run { y: cell.y, columns: cell.x..cell.x + 1 }),
        }
    }
    let (mut above, mut areas) = (0, Sets::default());
    areas.reset(runs.len());
    for index in 0..runs.len() {
        let (y, columns) = (runs[index].y, runs[index].columns.clone());
        while (runs[above].y + 1, runs[above].columns.end) <= (y, columns.start) {
            above += 1;
        }
        let mut touching = above;
        while runs[touching].y + 1 == y && runs[touching].columns.start < columns.end {
            areas.join(index, touching);
            touching += 1;
        }
    }
    (runs, areas)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Direction;
    use std::collections::BTreeSet;

    fn flood(map: &Map, from: Cell) -> BTreeSet<Cell> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(cell) = pending.pop() {
            if map.walls.covers(cell) && !map.walls.get(cell) && seen.insert(cell) {
                pending.extend(Direction::ALL.map(|direction| cell.neighbour(direction)));
            }
        }
        seen
    }

    #[test]
    fn the_floor_is_the_largest_flood_and_random_cells_cover_it() {
        for seed in 0..40 {
            let mut rng = Rng::new(seed);
            let map =
                Map::new("", 4, Bitmap::from_fn(rng.between(1, 70), rng.between(1, 6), |_| rng.percent(35)));
            let floor = Floor::largest(&map);
            let largest =
                Floor::open_cells(&map).cells().map(|cell| flood(&map, cell).len()).max().unwrap_or(0);
            let drawn: BTreeSet<Cell> = (0..5000).filter_map(|_| floor.random_cell(&mut rng)).collect();
            assert_eq!((floor.count() as usize, drawn.len()), (largest, largest), "seed {seed}");
            assert!(drawn.first().is_none_or(|&cell| flood(&map, cell) == drawn), "seed {seed}");
        }
    }
}
