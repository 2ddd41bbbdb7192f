//! A frame's actions as steps that the model can play: locks, work, and cache lines.
//!
//! A script does not depend on the number of threads. What its steps cost, and whom they meet, is
//! found when it is replayed.

use crate::engine::probe::Snapshot;
use crate::engine::world::{NodeId, Point, Rect};
use std::collections::HashMap;
use std::ops::Range;

/// A cache line's number.
pub type Line = u32;

#[derive(Clone, Debug, PartialEq)]
pub enum ModelOp {
    Work(f64),
    /// Lines that are fetched together, so that their transfers overlap. The range is of [`Script::lines`].
    Load(Range<usize>),
    Store(Range<usize>),
    /// A lock is known by its line.
    Lock {
        lock: Line,
        shared: bool,
    },
    Unlock(Line),
    /// From now on, a commit in this node, or in this box of it, spoils the attempt.
    Depend(NodeId, Option<Rect>),
    /// A spoiled attempt starts again here.
    Validate,
    /// The attempt takes effect with a write in this place.
    Publish(NodeId, Point),
}

#[derive(Default)]
pub struct Script {
    pub steps: Vec<ModelOp>,
    pub lines: Vec<Line>,
    /// Each player's steps, and the lines that its view reads afterwards.
    pub actions: Vec<Range<usize>>,
    pub views: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Lock(NodeId),
    /// A line of a node's list, of its ownership records, or of its reader marks.
    List(NodeId, usize),
    Records(NodeId, usize),
    Marks(NodeId, usize),
    Amount(u32),
    /// The global lock, or the clock of `tl2`.
    World,
}

/// Numbers the lines, alike in all the frames of a stretch: first each entity's, and then the rest as they are met.
pub struct Memory {
    entities: usize,
    others: HashMap<Place, Line>,
}

impl Memory {
    pub fn new(world: &Snapshot) -> Self {
        Self { entities: world.players.len() + world.apples.len(), others: HashMap::new() }
    }

    pub fn line_count(&self) -> usize {
        self.entities + self.others.len()
    }

    pub fn line(&mut self, place: Place) -> Line {
        let next = self.line_count() as Line;
        if let Place::Amount(id) = place { id } else { *self.others.entry(place).or_insert(next) }
    }
}
