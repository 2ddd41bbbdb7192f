//! Finding a free place for an entity.
//!
//! Entities are put on even coordinates only. They then pack without gaps, and one bit for each
//! such spot tells whether it is taken.

use crate::engine::world::{BODY, Bitmap, Cell, Floor, Map, Point, Rect, Rng};

/// A world is at most half full, so that this many random tries all but never fail.
const TRIES: u32 = 400;
/// The search for a near place gives up this many spots away, and takes any place instead.
const FARTHEST_RING: i32 = 256;

/// How many entities a floor takes: half of its spots, which leaves room to move.
pub fn capacity(map: &Map, floor: &Floor) -> u64 {
    u64::from(floor.count()) * u64::from(map.cell_size).pow(2) / (2 * BODY * BODY) as u64
}

/// Any place in the largest connected area for which `is_free` holds.
pub fn anywhere(
    map: &Map,
    floor: &Floor,
    rng: &mut Rng,
    mut is_free: impl FnMut(Point) -> bool,
) -> Option<Point> {
    let candidates = (0..TRIES).filter_map(|_| {
        let corner = map.cell_rect(floor.random_cell(rng)?).min;
        Some(spot_at(Point::new(
            corner.x + rng.below(map.cell_size) as i32,
            corner.y + rng.below(map.cell_size) as i32,
        )))
    });
    candidates
        .filter(|&at| map.is_clear(at.body()) && floor.contains(map.cell_at(at)))
        .find(|&at| is_free(at))
}

/// Where the apple of an orchard cell stands.
pub fn orchard_spot(map: &Map, cell: Cell) -> Point {
    spot_at(map.cell_rect(cell).centre())
}

fn spot_at(point: Point) -> Point {
    Point::new(point.x - point.x % BODY, point.y - point.y % BODY)
}

/// Places many entities without asking the tree about each try.
pub struct Placer<'a> {
    map: &'a Map,
    /// The spots that some entity covers, wholly or in part.
    taken: Bitmap,
}

impl<'a> Placer<'a> {
    pub fn new(map: &'a Map, standing: impl IntoIterator<Item = Point>) -> Self {
        let spots = |length: i32| (length / BODY) as u32;
        let mut placer =
            Self { map, taken: Bitmap::new(spots(map.bounds().width()), spots(map.bounds().height())) };
        standing.into_iter().for_each(|at| placer.take(at));
        placer
    }

    pub fn anywhere(&mut self, floor: &Floor, rng: &mut Rng) -> Option<Point> {
        anywhere(self.map, floor, rng, |at| self.is_free(at)).inspect(|&at| self.take(at))
    }

    /// The free spot nearest to `wanted`, which may be in a wall or off the map.
    pub fn near(&mut self, wanted: Point) -> Option<Point> {
        let inside = |point: Point, area: Rect| {
            Point::new(point.x.clamp(area.min.x, area.max.x - 1), point.y.clamp(area.min.y, area.max.y - 1))
        };
        let wanted = inside(wanted, self.map.bounds());
        let open = self.map.walls.nearest_clear(self.map.cell_at(wanted))?;
        let centre = spot_at(inside(wanted, self.map.cell_rect(open)));
        let nearest_in_ring = |ring: i32| {
            let sides = (-ring..=ring)
                .flat_map(|along| [(along, -ring), (ring, along), (along, ring), (-ring, along)]);
            let spots = sides.map(|(x, y)| Point::new(centre.x + x * BODY, centre.y + y * BODY));
            spots
                .filter(|&at| self.is_free(at) && self.map.is_clear(at.body()))
                .min_by_key(|&at| at.steps_to(wanted))
        };
        (0..=FARTHEST_RING).find_map(nearest_in_ring).inspect(|&at| self.take(at))
    }

    fn is_free(&self, at: Point) -> bool {
        !self.taken.get(Self::spot(at))
    }

    fn take(&mut self, at: Point) {
        for (x, y) in [(0, 0), (BODY - 1, 0), (0, BODY - 1), (BODY - 1, BODY - 1)] {
            self.taken.set(Self::spot(Point::new(at.x + x, at.y + y)), true);
        }
    }

    fn spot(point: Point) -> Cell {
        Cell::new((point.x / BODY) as u32, (point.y / BODY) as u32)
    }
}
