//! Integer geometry. x grows to the right and y downwards.

/// A place in world units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// A square of the map's grid, by column and row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub x: u32,
    pub y: u32,
}

/// A box in world units. It holds `min` and stops just short of `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

/// In clockwise order, so that turning is addition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Direction {
    #[default]
    Right,
    Down,
    Left,
    Up,
}

impl Point {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    #[inline]
    pub fn moved(self, direction: Direction, distance: i32) -> Self {
        let step = direction.step();
        Self::new(self.x + step.x * distance, self.y + step.y * distance)
    }

    /// The length of the shortest walk to `other` along the axes.
    #[inline]
    pub fn steps_to(self, other: Self) -> u32 {
        self.x.abs_diff(other.x) + self.y.abs_diff(other.y)
    }

    /// How far `other` lies ahead in `direction`; negative when it is behind.
    #[inline]
    pub fn lead_of(self, other: Self, direction: Direction) -> i32 {
        let step = direction.step();
        (other.x - self.x) * step.x + (other.y - self.y) * step.y
    }
}

impl Cell {
    pub const fn new(x: u32, y: u32) -> Self {
        Self { x, y }
    }

    /// The square of the distance to `other` in a straight line.
    pub fn squared_distance_to(self, other: Self) -> u64 {
        u64::from(self.x.abs_diff(other.x)).pow(2) + u64::from(self.y.abs_diff(other.y)).pow(2)
    }

    /// The next cell in `direction`. Past the top or left edge it wraps to a cell that no map has.
    #[inline]
    pub fn neighbour(self, direction: Direction) -> Self {
        let step = direction.step();
        Self::new(self.x.wrapping_add_signed(step.x), self.y.wrapping_add_signed(step.y))
    }
}

impl Rect {
    #[inline]
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { min: Point::new(x, y), max: Point::new(x + width, y + height) }
    }

    pub fn width(self) -> i32 {
        self.max.x - self.min.x
    }

    pub fn height(self) -> i32 {
        self.max.y - self.min.y
    }

    pub fn area(self) -> u64 {
        self.width().max(0) as u64 * self.height().max(0) as u64
    }

    pub fn centre(self) -> Point {
        Point::new(self.min.x + self.width() / 2, self.min.y + self.height() / 2)
    }

    #[inline]
    pub fn contains(self, point: Point) -> bool {
        (self.min.x..self.max.x).contains(&point.x) && (self.min.y..self.max.y).contains(&point.y)
    }

    /// Whether all of `other`, which must not be empty, lies inside this box.
    #[inline]
    pub fn encloses(self, other: Self) -> bool {
        self.intersection(other) == other
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.min.x < other.max.x
            && other.min.x < self.max.x
            && self.min.y < other.max.y
            && other.min.y < self.max.y
    }

    #[inline]
    pub fn grown(self, margin: i32) -> Self {
        Self {
            min: Point::new(self.min.x - margin, self.min.y - margin),
            max: Point::new(self.max.x + margin, self.max.y + margin),
        }
    }

    /// The box swept by moving this one `distance` in `direction`.
    #[inline]
    pub fn swept(self, direction: Direction, distance: i32) -> Self {
        let step = direction.step();
        let (dx, dy) = (step.x * distance, step.y * distance);
        Self {
            min: Point::new(self.min.x + dx.min(0), self.min.y + dy.min(0)),
            max: Point::new(self.max.x + dx.max(0), self.max.y + dy.max(0)),
        }
    }

    /// The tightest box round both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: Point::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Point::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    /// What both cover. Its area is 0 if they do not overlap.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: Point::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y)),
            max: Point::new(self.max.x.min(other.max.x), self.max.y.min(other.max.y)),
        }
    }
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];

    /// One unit in this direction.
    #[inline]
    pub fn step(self) -> Point {
        const STEPS: [Point; 4] = [Point::new(1, 0), Point::new(0, 1), Point::new(-1, 0), Point::new(0, -1)];
        STEPS[self as usize]
    }

    /// This direction after some clockwise quarter turns.
    #[inline]
    pub fn turned(self, quarters: u32) -> Self {
        Self::ALL[(self as usize + quarters as usize) % 4]
    }

    #[inline]
    pub fn is_horizontal(self) -> bool {
        matches!(self, Self::Right | Self::Left)
    }
}
