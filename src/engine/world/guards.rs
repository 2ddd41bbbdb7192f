//! Where guards stand, as actions see it.
//!
//! Like a wall, a guard stands or falls only between frames, so asking about its square needs no
//! synchronisation. Its strength is an amount on the world, which actions read and write like life.

use super::{BODY, Direction, Entity, EntityId, Point, Rect};

/// The side of a guard's square. The squares tile the map from its corner.
pub const GUARD_SQUARE: i32 = 16;
/// Below the most life, or nobody could ever beat a guard.
pub const MAX_GUARD: u8 = 80;

/// One of those squares, by its corner. They sort by rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Square {
    y: i32,
    x: i32,
}

impl Square {
    pub fn at(point: Point) -> Self {
        let corner = |place: i32| place - place.rem_euclid(GUARD_SQUARE);
        Self { x: corner(point.x), y: corner(point.y) }
    }

    pub fn corner(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// Different for each square of the largest map, and below 2^24.
    pub fn number(self) -> u32 {
        ((self.y / GUARD_SQUARE) << 12 | (self.x / GUARD_SQUARE)) as u32
    }

    pub fn area(self) -> Rect {
        Rect::new(self.x, self.y, GUARD_SQUARE, GUARD_SQUARE)
    }

    /// The place of a body in the square that is nearest to `from`.
    pub fn nearest_to(self, from: Point) -> Point {
        let last = GUARD_SQUARE - BODY;
        Point::new(from.x.clamp(self.x, self.x + last), from.y.clamp(self.y, self.y + last))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Post {
    pub square: Square,
    /// Guards' ids follow the apples'. No list of the tree holds them.
    pub id: EntityId,
    pub owner: EntityId,
    /// It had strength when the frame began. Otherwise it is only the place for one being deployed.
    pub stands: bool,
}

impl Post {
    /// What an action reads and writes. Whoever does has queried this place, which orders it with the others.
    pub fn entity(&self) -> Entity {
        Entity::new(self.id, self.square.corner())
    }
}

/// In the order of their squares.
#[derive(Default)]
pub struct Guards(pub(super) Vec<Post>);

impl Guards {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn on(&self, square: Square) -> Option<&Post> {
        self.0.binary_search_by_key(&square, |post| post.square).ok().map(|index| &self.0[index])
    }

    /// Those that stand on a square that overlaps `area`.
    pub fn over(&self, area: Rect) -> impl Iterator<Item = &Post> {
        let first = Square::at(area.min);
        (first.y..area.max.y).step_by(GUARD_SQUARE as usize).flat_map(move |y| {
            let row = &self.0[self.0.partition_point(|post| post.square < Square { y, ..first })..];
            let in_area = move |post: &&Post| post.square.y == y && post.square.x < area.max.x;
            row.iter().take_while(in_area).filter(|post| post.stands)
        })
    }

    /// Whether someone else's guard keeps `viewer` from seeing or touching a thing.
    pub fn hide(&self, entity: Entity, viewer: EntityId) -> bool {
        entity.id() != viewer && self.over(entity.body()).any(|post| post.owner != viewer)
    }

    /// How far, up to `wanted`, a player can go before it would enter someone else's square. One
    /// that it is in already does not hold it.
    #[cold]
    pub fn clearance(&self, player: Entity, heading: Direction, wanted: i32) -> i32 {
        let (at, body) = (player.at(), player.body());
        let bars = |post: &&Post| post.owner != player.id() && !post.square.area().overlaps(body);
        let gap = |post: &Post| at.lead_of(post.square.nearest_to(at), heading) - BODY;
        self.over(body.swept(heading, wanted)).filter(bars).map(gap).fold(wanted, i32::min)
    }
}
