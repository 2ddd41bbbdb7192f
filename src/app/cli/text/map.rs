//! The world in letters. A letter is about twice as high as it is wide, and so is its patch of the map.

use super::console::Row;
use crate::engine::game::{Identity, SIGHT_REACH};
use crate::engine::world::{GUARD_SQUARE, Point, Rect};
use crate::services::net::Model;
use crossterm::style::Color;

pub const LEGEND: &str = "@ you  P person  b bot  o apple  # wall  : quest  + your guard  X another's";

/// World units across a letter.
pub struct Zoom(i32);

impl Default for Zoom {
    fn default() -> Self {
        Self(2)
    }
}

impl Zoom {
    pub fn closer(&mut self) {
        self.0 = (self.0 / 2).max(1);
    }

    pub fn farther(&mut self) {
        self.0 = (self.0 * 2).min(16);
    }
}

type Glyph = (char, Color);

struct Grid {
    glyphs: Vec<Vec<Glyph>>,
    /// The top left letter's column and row on the whole map, so that walls do not shimmer as one moves.
    first: Point,
    patch: Point,
}

impl Grid {
    fn fill(&mut self, area: Rect, glyph: Glyph) {
        let span = |least: i32, end: i32, size: i32, first: i32| {
            (least.div_euclid(size) - first).max(0) as usize
                ..((end - 1).div_euclid(size) - first + 1).max(0) as usize
        };
        let columns = span(area.min.x, area.max.x, self.patch.x, self.first.x);
        let rows = span(area.min.y, area.max.y, self.patch.y, self.first.y);
        for row in self.glyphs.iter_mut().take(rows.end).skip(rows.start) {
            row.iter_mut().take(columns.end).skip(columns.start).for_each(|letter| *letter = glyph);
        }
    }
}

fn point_of(place: [f32; 2]) -> Point {
    Point::new(place[0].round() as i32, place[1].round() as i32)
}

/// Each row is `columns` letters wide.
pub fn rows(model: &Model, zoom: &Zoom, (columns, rows): (usize, usize), progress: f32) -> Vec<Row> {
    let me = model.me().map(|me| point_of(me.place(progress)));
    let (centre, patch) = (me.unwrap_or_default(), Point::new(zoom.0, 2 * zoom.0));
    let first = Point::new(centre.x / patch.x - columns as i32 / 2, centre.y / patch.y - rows as i32 / 2);
    let row = |y| {
        let patches =
            (first.x..).take(columns).map(|x| Rect::new(x * patch.x, y * patch.y, patch.x, patch.y));
        patches.map(|area| me.map_or((' ', Color::Reset), |me| ground(model, area, me))).collect()
    };
    let mut grid = Grid { glyphs: (first.y..).take(rows).map(row).collect(), first, patch };
    // Backwards, so that guards lie under apples, and those under players.
    for thing in model.things.iter().rev() {
        let at = point_of(thing.place(progress));
        let (side, glyph) = match thing.seen.identity {
            Identity::Guard(_) if thing.seen.owner == model.key => (GUARD_SQUARE, ('+', Color::Blue)),
            Identity::Guard(_) => (GUARD_SQUARE, ('X', Color::Red)),
            Identity::Apple(_) => (1, ('o', Color::Green)),
            Identity::Person(_) => (1, ('P', Color::Magenta)),
            Identity::Bot(_) => (1, ('b', Color::DarkYellow)),
        };
        grid.fill(Rect::new(at.x, at.y, side, side), glyph);
    }
    me.into_iter().for_each(|me| grid.fill(Rect::new(me.x, me.y, 1, 1), ('@', Color::Cyan)));
    let runs = |row: &Vec<Glyph>| {
        row.chunk_by(|one, next| one.1 == next.1)
            .map(|run| (run[0].1, run.iter().map(|it| it.0).collect()))
            .collect()
    };
    grid.glyphs.iter().map(runs).collect()
}

/// The floor is dotted as far as one sees.
fn ground(model: &Model, area: Rect, me: Point) -> Glyph {
    let Some(map) = &model.map else { return (' ', Color::DarkGrey) };
    let is_within = |centre: Point, radius: i64| {
        let [x, y] = [area.centre().x - centre.x, area.centre().y - centre.y].map(i64::from);
        (x * x + y * y).isqrt() <= radius
    };
    let on_map = area.intersection(map.bounds());
    match () {
        () if on_map.area() == 0 => ('~', Color::DarkGrey),
        () if map.has_wall_in(on_map) => ('#', Color::Reset),
        () if model.quests.iter().any(|it| is_within(it.centre.into(), it.radius.into())) => {
            (':', Color::DarkCyan)
        }
        () if is_within(me, SIGHT_REACH.into()) => ('.', Color::DarkGrey),
        () => (' ', Color::DarkGrey),
    }
}
