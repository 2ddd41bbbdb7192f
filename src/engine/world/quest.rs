//! Quests: places that draw players, each for a span of frames.

use super::{Cell, Point};
use crate::limits;

/// A quest that never ends goes round its path for ever, at this many world units a frame.
const PATROL_SPEED: u64 = 2;

/// Places and the radius are in cells, and times in frames.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quest {
    pub at: Cell,
    pub radius: u32,
    pub start: u64,
    /// The first frame in which it is over. Without one it lasts.
    pub end: Option<u64>,
    /// It comes round again after this many frames.
    pub every: Option<u64>,
    /// Where it travels from `at`, reaching the last waypoint as it ends.
    pub path: Vec<Cell>,
}

/// A quest as it stands in one frame, in world units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActiveQuest {
    /// Its place in the map's list.
    pub index: usize,
    pub centre: Point,
    pub radius: i32,
    /// The nearest waypoint, to which bots find their way before they head straight for the centre.
    pub waypoint: Cell,
}

impl ActiveQuest {
    /// Under rules that may give every quest one radius.
    pub fn with_radius(self, radius: Option<u32>) -> Self {
        Self { radius: radius.map_or(self.radius, |radius| radius as i32), ..self }
    }
}

impl Quest {
    /// A quest that stays in one place from the first frame on.
    pub fn lasting(at: Cell, radius: u32) -> Self {
        Self { at, radius, start: 0, end: None, every: None, path: Vec::new() }
    }

    /// Its place, then its path.
    pub fn waypoints(&self) -> impl Iterator<Item = Cell> + Clone + '_ {
        std::iter::once(self.at).chain(self.path.iter().copied())
    }

    /// Says why this quest cannot be on a map of this many cells.
    pub fn check(&self, width: u32, height: u32) -> Result<(), String> {
        if let Some(Cell { x, y }) = self.waypoints().find(|cell| cell.x >= width || cell.y >= height) {
            return Err(format!("({x}, {y}) is outside the map of {width} x {height} cells"));
        }
        if self.path.len() > limits::WAYPOINTS {
            return Err(format!(
                "its path has {} waypoints, and the limit is {}",
                self.path.len(),
                limits::WAYPOINTS
            ));
        }
        if self.radius > limits::MAP_SIDE_CELLS {
            return Err(format!(
                "its radius is {}, and the limit is {}",
                self.radius,
                limits::MAP_SIDE_CELLS
            ));
        }
        if self.start.max(self.end.unwrap_or(0)).max(self.every.unwrap_or(0)) > limits::FRAMES {
            return Err(format!("it names a frame past the limit of {}", limits::FRAMES));
        }
        match (self.end, self.every) {
            (Some(end), _) if end <= self.start => {
                Err(format!("it must end after its start at {}, not at {end}", self.start))
            }
            (None, Some(_)) => Err("it needs an `end` to come round again".into()),
            (Some(end), Some(every)) if every < end - self.start => {
                Err(format!("it lasts {} frames, so it cannot come round every {every}", end - self.start))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn at_frame(&self, index: usize, frame: u64, cell_size: u32) -> Option<ActiveQuest> {
        let age = frame.checked_sub(self.start)?;
        let age = self.every.map_or(age, |every| age % every);
        let life = self.end.map(|end| end - self.start);
        if life.is_some_and(|life| age >= life) {
            return None;
        }
        let (centre, waypoint) = self.place_at(age, life, cell_size);
        Some(ActiveQuest { index, centre, radius: (self.radius * cell_size) as i32, waypoint })
    }

    fn place_at(&self, age: u64, life: Option<u64>, cell_size: u32) -> (Point, Cell) {
        let middle = |cell: Cell| {
            Point::new(
                (cell.x * cell_size + cell_size / 2) as i32,
                (cell.y * cell_size + cell_size / 2) as i32,
            )
        };
        let length = |(from, to): (Cell, Cell)| {
            let (from, to) = (middle(from), middle(to));
            (u64::from(from.x.abs_diff(to.x)).pow(2) + u64::from(from.y.abs_diff(to.y)).pow(2)).isqrt()
        };
        let way_home = life.is_none().then_some(self.at);
        let legs = self.waypoints().zip(self.path.iter().copied().chain(way_home));
        let total: u64 = legs.clone().map(length).sum();
        let mut travelled = match life {
            Some(life) => (u128::from(total) * u128::from(age) / u128::from(life)) as u64,
            None => age.wrapping_mul(PATROL_SPEED) % total.max(1),
        };
        for leg in legs {
            let (from, to, length) = (middle(leg.0), middle(leg.1), length(leg));
            if travelled < length {
                let along = |from: i32, to: i32| {
                    from + (i64::from(to - from) * travelled as i64 / length as i64) as i32
                };
                let waypoint = if travelled * 2 < length { leg.0 } else { leg.1 };
                return (Point::new(along(from.x, to.x), along(from.y, to.y)), waypoint);
            }
            travelled -= length;
        }
        (middle(self.at), self.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn centre(quest: &Quest, frame: u64) -> Option<(i32, i32)> {
        quest.at_frame(0, frame, 2).map(|active| (active.centre.x, active.centre.y))
    }

    #[test]
    fn a_quest_is_on_from_its_start_until_its_end_and_comes_round_again() {
        let quest = Quest { start: 10, end: Some(20), every: Some(30), ..Quest::lasting(Cell::new(1, 1), 1) };
        let on: Vec<u64> = (0..60).filter(|&frame| centre(&quest, frame).is_some()).collect();
        assert_eq!(on, (10..20).chain(40..50).collect::<Vec<_>>());
    }

    #[test]
    fn a_quest_that_ends_covers_its_path_at_an_even_pace() {
        let quest = Quest {
            end: Some(100),
            path: vec![Cell::new(30, 0), Cell::new(30, 20)],
            ..Quest::lasting(Cell::new(0, 0), 1)
        };
        assert_eq!(
            [0, 30, 60, 99].map(|frame| centre(&quest, frame).unwrap()),
            [(1, 1), (31, 1), (61, 1), (61, 40)]
        );
    }

    #[test]
    fn a_lasting_quest_goes_round_its_path() {
        let quest = Quest { path: vec![Cell::new(10, 0)], ..Quest::lasting(Cell::new(0, 0), 1) };
        assert_eq!(
            [0, 10, 15, 20].map(|frame| centre(&quest, frame).unwrap()),
            [(1, 1), (21, 1), (11, 1), (1, 1)]
        );
    }
}
