//! Where a person can go: past walls and other people's guards, which stand for longer than a frame.
//!
//! A search looks only at a lattice of places. Its step divides the cells, so it misses no way
//! between walls.

use crate::engine::world::{BODY, Direction, GUARD_SQUARE, Map, Point, Rect, Square};
use std::collections::VecDeque;
use std::sync::Arc;

/// A lattice has no more places than this, unless the map has more cells.
const MOST_PLACES: u64 = 1 << 20;

pub struct NavGrid {
    pub map: Arc<Map>,
    pub has_walls: bool,
    /// Other people's guards, in order.
    pub barred: Vec<Square>,
}

impl NavGrid {
    pub fn is_clear(&self, area: Rect) -> bool {
        let is_barred = |x, y| self.barred.binary_search(&Square::at(Point::new(x, y))).is_ok();
        let along = |least: i32, end: i32| (least..end).step_by(GUARD_SQUARE as usize).chain([end - 1]);
        let meets_guard =
            || along(area.min.y, area.max.y).any(|y| along(area.min.x, area.max.x).any(|x| is_barred(x, y)));
        let is_open = if self.has_walls { self.map.is_clear(area) } else { self.map.bounds().encloses(area) };
        is_open && (self.barred.is_empty() || !meets_guard())
    }

    /// The step of a lattice for the whole map.
    pub fn step(&self) -> i32 {
        let (area, cell) = (self.map.bounds().area(), self.map.cell_size as i32);
        let suits = |&step: &i32| cell % step == 0 && area / (step * step) as u64 <= MOST_PLACES;
        (BODY..cell).find(suits).unwrap_or(cell)
    }

    /// A place of the lattice beside `at`, with nothing between the two. Guards' squares do not line up
    /// with the lattice, so the nearest may be under one.
    pub fn on_lattice(&self, at: Point, step: i32) -> Option<Point> {
        let (left, top) = (at.x - at.x % step, at.y - at.y % step);
        let corners =
            [(0, 0), (step, 0), (0, step), (step, step)].map(|(x, y)| Point::new(left + x, top + y));
        corners.into_iter().find(|corner| self.is_clear(corner.body().union(at.body())))
    }

    /// Where a body can stand so as to cover `point`.
    pub fn place_over(&self, point: Point) -> Option<Point> {
        let places = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| Point::new(point.x - x, point.y - y));
        places.into_iter().find(|at| self.is_clear(at.body()))
    }

    /// Breadth first over every `step`-th place of `area`. Gives the places after `start`, up to the nearest end.
    pub fn search(
        &self,
        start: Point,
        area: Rect,
        step: i32,
        bumps: &[Rect],
        is_end: impl Fn(Point) -> bool,
    ) -> Option<VecDeque<Point>> {
        let columns = (area.width() / step + 1) as usize;
        let index = |at: Point| {
            ((at.y - area.min.y) / step) as usize * columns + ((at.x - area.min.x) / step) as usize
        };
        let mut came = vec![None; columns * (area.height() / step + 1) as usize];
        came[index(start)] = Some(Direction::Right);
        let mut pending = VecDeque::from([start]);
        while let Some(at) = pending.pop_front() {
            if is_end(at) {
                let back = |&at: &Point| Some(at.moved(came[index(at)]?, -step));
                let mut way: VecDeque<_> =
                    std::iter::successors(Some(at), back).take_while(|&at| at != start).collect();
                way.make_contiguous().reverse();
                return Some(way);
            }
            // Straight on first, which makes for few turns: each turn costs a frame.
            let straight = came[index(at)]?;
            for heading in [0, 1, 3, 2].map(|quarters| straight.turned(quarters)) {
                let next = at.moved(heading, step);
                if area.contains(next)
                    && came[index(next)].is_none()
                    && self.is_clear(at.body().swept(heading, step))
                    && !bumps.iter().any(|bump| bump.overlaps(next.body()))
                {
                    came[index(next)] = Some(heading);
                    pending.push_back(next);
                }
            }
        }
        None
    }
}
