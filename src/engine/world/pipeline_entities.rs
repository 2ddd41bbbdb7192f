//! Agents and crates: what the pipelines move. They are in no list of the tree, so no action meets them.

use super::{Direction, Point, Rect};

/// The side of a crate, in world units. An agent is as large as a player.
pub const CRATE_SIDE: i32 = 4;
/// Agents in a pack. They follow each other in the list, and the first leads.
pub const PACK: usize = 6;
pub const MAX_ALERTNESS: u8 = 100;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PipelineEntities {
    pub agents: Vec<Agent>,
    pub crates: Vec<Crate>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Agent {
    pub at: Point,
    /// The way that a leader roams.
    pub heading: Direction,
    pub alertness: u8,
    /// Where its leader last saw a player.
    pub quarry: Point,
    pub is_hunting: bool,
    /// The frames for which a leader has hunted, or below 0, those for which it has yet to rest.
    pub fatigue: i8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crate {
    pub at: Point,
    /// In units a frame.
    pub velocity: Point,
}

impl Crate {
    #[inline]
    pub fn body(self) -> Rect {
        Rect::new(self.at.x, self.at.y, CRATE_SIDE, CRATE_SIDE)
    }
}
