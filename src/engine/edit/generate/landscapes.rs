//! The four landscapes. Each draws on a blank map, in whole numbers, so a seed means the same everywhere.

use crate::engine::edit::{Area, Brush, Ink, Spot, paint};
use crate::engine::world::{Bitmap, Cell, Direction, Map, Rng};

/// The size of a landscape's features: `usual` cells, or fewer on a small map.
fn grain(map: &Map, usual: u32, least: u32) -> u32 {
    (usual * map.width().min(map.height()).min(128) / 128).max(least)
}

/// A depth-first walk over a grid of chambers opens a tree of doors, and chance opens more.
pub fn maze(map: &mut Map, density: u32, rng: &mut Rng) {
    let pitch = grain(map, 12, 2);
    let thickness = pitch.div_ceil(6);
    let inner = [map.width(), map.height()].map(|side| side.saturating_sub(thickness));
    let [columns, rows] = inner.map(|side| (side / pitch).max(1));
    let corner =
        |column: u32, row: u32| Spot::from(Cell::new(column * inner[0] / columns, row * inner[1] / rows));
    let open = |map: &mut Map, one: Cell, other: Cell| {
        let min = corner(one.x.min(other.x), one.y.min(other.y)) + Cell::new(thickness, thickness).into();
        let max = corner(one.x.max(other.x) + 1, one.y.max(other.y) + 1);
        paint(map, &Area { min, max }.filled(), Ink::Floor);
    };
    paint(map, &Area::of(map).filled(), Ink::Wall);
    let all = Bitmap::from_fn(columns, rows, |_| true);
    let (mut unvisited, mut trail) = (all.clone(), vec![Cell::new(rng.below(columns), rng.below(rows))]);
    while let Some(&chamber) = trail.last() {
        unvisited.set(chamber, false);
        let ways: Vec<Cell> = Direction::ALL
            .map(|way| chamber.neighbour(way))
            .into_iter()
            .filter(|&next| unvisited.get(next))
            .collect();
        let next = ways.get(rng.below(ways.len() as u32) as usize).copied();
        open(map, chamber, next.unwrap_or(chamber));
        match next {
            Some(next) => trail.push(next),
            None => drop(trail.pop()),
        }
    }
    for chamber in all.cells() {
        for next in [Direction::Right, Direction::Down].map(|way| chamber.neighbour(way)) {
            if all.covers(next) && !rng.percent(density) {
                open(map, chamber, next);
            }
        }
    }
}

pub fn rooms(map: &mut Map, density: u32, rng: &mut Rng) {
    let (whole, least_side) = (Area::of(map), grain(map, 26, 6));
    paint(map, &whole.filled(), Ink::Wall);
    divide(map, whole, least_side, density, rng);
}

/// Splits a plot until it holds one room, and joins the nearest rooms of each two halves by a passage.
/// Returns the middles of its rooms.
fn divide(map: &mut Map, plot: Area, least_side: u32, density: u32, rng: &mut Rng) -> Vec<Spot> {
    let (width, height) = (plot.width(), plot.height());
    if width.max(height) < 2 * least_side {
        // Margins of a quarter of the density leave a room of about the rest of the plot.
        let mut margin =
            |side: u32| (u32::from(side > 2) + rng.between(side * density / 2, side * density) / 330) as i32;
        let (min, max) = (Spot::new(margin(width), margin(height)), Spot::new(margin(width), margin(height)));
        let room = Area { min: plot.min + min, max: plot.max - max };
        paint(map, &room.filled(), Ink::Floor);
        return vec![Spot::new(room.min.x.midpoint(room.max.x), room.min.y.midpoint(room.max.y))];
    }
    let cut = rng.between(least_side, width.max(height) - least_side) as i32;
    let (mut first, mut second) = (plot, plot);
    if width >= height {
        (first.max.x, second.min.x) = (plot.min.x + cut, plot.min.x + cut);
    } else {
        (first.max.y, second.min.y) = (plot.min.y + cut, plot.min.y + cut);
    }
    let [first, second] = [first, second].map(|half| divide(map, half, least_side, density, rng));
    let nearest = |rooms: &[Spot], to: Spot| {
        rooms.iter().copied().min_by_key(|room| room.x.abs_diff(to.x) + room.y.abs_diff(to.y)).unwrap_or(to)
    };
    // Large halves get more than one passage, so that the map has loops.
    for _ in 0..(first.len().min(second.len()) + 1).isqrt() {
        let to = nearest(&second, first[rng.below(first.len() as u32) as usize]);
        let from = nearest(&first, to);
        let (bend, passage) = (Spot::new(to.x, from.y), Brush { size: least_side / 5, round: false });
        paint(map, &passage.stroke(from, bend), Ink::Floor);
        paint(map, &passage.stroke(bend, to), Ink::Floor);
    }
    [first, second].concat()
}

/// Smooth noise at two scales, flooded to the height that leaves the wanted share as rock.
pub fn caves(map: &mut Map, density: u32, rng: &mut Rng) {
    let (width, height, grain) = (map.width(), map.height(), grain(map, 18, 4));
    let (broad, fine) = (rng.keyed(0), rng.keyed(1));
    let mut heights = Vec::with_capacity((width * height) as usize);
    for y in 0..height {
        heights.extend((0..width).map(|x| {
            let to_edge = x.min(y).min(width - 1 - x).min(height - 1 - y);
            let rim = 400 * (grain / 2).saturating_sub(to_edge) / grain;
            (noise(broad, x, y, grain) * 3 + noise(fine, x, y, grain / 2) + rim * 2) as u16
        }));
    }
    let floor_cells = heights.len() * (100 - density as usize) / 100;
    let lowest_rock =
        (floor_cells < heights.len()).then(|| *heights.clone().select_nth_unstable(floor_cells).1);
    map.walls = Bitmap::from_fn(width, height, |cell| {
        lowest_rock.is_some_and(|rock| heights[(cell.y * width + cell.x) as usize] >= rock)
    });
}

/// From 0 to 255: random at every `pitch` cells, and eased in between.
fn noise(rng: Rng, x: u32, y: u32, pitch: u32) -> u32 {
    let knot =
        |dx: u32, dy: u32| rng.keyed(u64::from(x / pitch + dx) << 32 | u64::from(y / pitch + dy)).below(256);
    let blend = |from: u32, to: u32, along: u32| {
        let (part, whole) = (along % pitch, pitch.pow(3));
        let eased = part * part * (3 * pitch - 2 * part);
        (from * (whole - eased) + to * eased) / whole
    };
    blend(blend(knot(0, 0), knot(1, 0), x), blend(knot(0, 1), knot(1, 1), x), y)
}

pub fn scatter(map: &mut Map, density: u32, rng: &mut Rng) {
    let (width, height, longest) = (map.width(), map.height(), grain(map, 10, 2));
    // The last few cells would take for ever to hit, and be crumbs anyway.
    let mut wanted = (u64::from(width * height) * u64::from(density.min(95)) / 100) as usize;
    while wanted > 0 {
        let (long, short) =
            (rng.between(longest / 2, longest), rng.between(longest.div_ceil(5), longest / 2));
        let (across, down) = if rng.percent(50) { (long, short) } else { (short, long) };
        let corner = Spot::from(Cell::new(rng.below(width), rng.below(height)))
            - Cell::new(across / 2, down / 2).into();
        let block = Area::new(corner, across, down).filled();
        let fresh =
            block.spots().filter_map(|spot| spot.on(map)).filter(|&cell| !map.walls.get(cell)).count();
        wanted = wanted.saturating_sub(fresh);
        paint(map, &block, Ink::Wall);
    }
}
