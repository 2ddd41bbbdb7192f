//! A new size for a map. Cells keep their size: edges are added or cut off.

use super::{Area, Spot};
use crate::engine::world::{Bitmap, Cell, Map, Quest};

/// Where the old map sits in the new, along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resize {
    pub width: u32,
    pub height: u32,
    pub cell_size: u32,
    /// Across, then down.
    pub anchor: [Anchor; 2],
}

impl Anchor {
    pub const ALL: [Self; 3] = [Self::Start, Self::Middle, Self::End];
}

impl Resize {
    pub fn check(&self) -> Result<(), String> {
        Map::check_size(self.width.into(), self.height.into(), self.cell_size)
    }

    /// How far the cells of `map` move.
    pub fn shift(&self, map: &Map) -> Spot {
        let along = |anchor: Anchor, old: u32, new: u32| (new as i32 - old as i32) * anchor as i32 / 2;
        Spot::new(
            along(self.anchor[0], map.width(), self.width),
            along(self.anchor[1], map.height(), self.height),
        )
    }

    /// A quest or a waypoint that is cut off moves to the edge.
    pub fn apply(&self, map: &Map) -> Map {
        let shift = self.shift(map);
        let frame = Area::new(Spot::default() - shift, self.width, self.height);
        let mut resized = Map {
            orchard: cut(&map.orchard, frame),
            ..Map::new(&*map.name, self.cell_size, cut(&map.walls, frame))
        };
        resized.quests = map.quests.iter().map(|quest| shifted(quest, shift, &resized)).collect();
        resized
    }

    /// How many of the map's quests would be moved to the edge, themselves or by a waypoint.
    pub fn quests_cut_off(&self, map: &Map) -> usize {
        let frame = Area::new(Spot::default() - self.shift(map), self.width, self.height);
        map.quests.iter().filter(|quest| !quest.waypoints().all(|cell| frame.contains(cell.into()))).count()
    }
}

/// The quest moved by `shift`, but not off the map.
pub fn shifted(quest: &Quest, shift: Spot, map: &Map) -> Quest {
    let moved = |cell: &Cell| (Spot::from(*cell) + shift).nearest_on(map);
    Quest { at: moved(&quest.at), path: quest.path.iter().map(moved).collect(), ..*quest }
}

/// The cells under `frame`, which may reach past the edges, as a bitmap of their own.
pub(super) fn cut(cells: &Bitmap, frame: Area) -> Bitmap {
    let mut part = Bitmap::new(frame.width(), frame.height());
    let (first_word, bit) = (frame.min.x.div_euclid(64), frame.min.x.rem_euclid(64));
    for y in frame.min.y.max(0)..frame.max.y.min(cells.height() as i32) {
        let word_at = |index: i32| u128::from(cells.row(y as u32).get(index as usize).copied().unwrap_or(0));
        for word in 0..frame.width().div_ceil(64) as i32 {
            let pair = word_at(first_word + word) | word_at(first_word + word + 1) << 64;
            part.flip((y - frame.min.y) as u32, word as usize, (pair >> bit) as u64);
        }
    }
    part
}
