//! A piece of a map, lifted off it: what the clipboard holds, and what a selection is while it moves.

use super::resize::cut;
use super::{Area, Ink, Spot, paint};
use crate::engine::world::{Bitmap, Cell, Map, Quest};
use crate::limits;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub walls: Bitmap,
    pub orchard: Bitmap,
    /// Each with its waypoints, measured from the stamp's corner. A path may lead out of the stamp.
    quests: Vec<(Quest, Vec<Spot>)>,
}

impl Stamp {
    pub fn copy(map: &Map, area: Area) -> Self {
        let inside = map.quests.iter().filter(|quest| area.contains(quest.at.into()));
        let lift = |quest: &Quest| {
            (quest.clone(), quest.waypoints().map(|cell| Spot::from(cell) - area.min).collect())
        };
        Self {
            walls: cut(&map.walls, area),
            orchard: cut(&map.orchard, area),
            quests: inside.map(lift).collect(),
        }
    }

    /// Takes away all that [`Self::copy`] would copy.
    pub fn clear(map: &mut Map, area: Area) {
        paint(map, &area.filled(), Ink::Floor);
        map.quests.retain(|quest| !area.contains(quest.at.into()));
    }

    /// What it covers with its top left corner here.
    pub fn area(&self, corner: Spot) -> Area {
        Area::new(corner, self.walls.width(), self.walls.height())
    }

    /// Replaces the cells under it, floor and all. What falls off the map is left out.
    pub fn paste(&self, map: &mut Map, corner: Spot) {
        paint(map, &self.area(corner).filled(), Ink::Floor);
        let frame = Area::new(Spot::default() - corner, map.width(), map.height());
        for (ours, theirs) in [(&self.walls, &mut map.walls), (&self.orchard, &mut map.orchard)] {
            let placed = cut(ours, frame);
            for y in 0..placed.height() {
                placed.row(y).iter().enumerate().for_each(|(word, &cells)| theirs.flip(y, word, cells));
            }
        }
        for (quest, waypoints) in &self.quests {
            if let Some(at) = (corner + waypoints[0]).on(map).filter(|_| map.quests.len() < limits::QUESTS) {
                let path = waypoints[1..].iter().map(|&spot| (corner + spot).nearest_on(map)).collect();
                map.quests.push(Quest { at, path, ..*quest });
            }
        }
    }

    /// Left for right.
    pub fn mirrored(&self) -> Self {
        let (width, height) = (self.walls.width(), self.walls.height());
        self.rearranged(width, height, |spot| Spot::new(width as i32 - 1 - spot.x, spot.y))
    }

    /// Top for bottom.
    pub fn flipped(&self) -> Self {
        let (width, height) = (self.walls.width(), self.walls.height());
        self.rearranged(width, height, |spot| Spot::new(spot.x, height as i32 - 1 - spot.y))
    }

    /// A quarter turn clockwise.
    pub fn turned(&self) -> Self {
        let (width, height) = (self.walls.width(), self.walls.height());
        self.rearranged(height, width, |spot| Spot::new(height as i32 - 1 - spot.y, spot.x))
    }

    fn rearranged(&self, width: u32, height: u32, moved: impl Fn(Spot) -> Spot) -> Self {
        let rearrange = |cells: &Bitmap| {
            let mut result = Bitmap::new(width, height);
            for spot in cells.cells().map(|cell| moved(cell.into())) {
                result.set(Cell::new(spot.x as u32, spot.y as u32), true);
            }
            result
        };
        let mut quests = self.quests.clone();
        quests.iter_mut().flat_map(|(_, waypoints)| waypoints).for_each(|spot| *spot = moved(*spot));
        Self { walls: rearrange(&self.walls), orchard: rearrange(&self.orchard), quests }
    }
}
