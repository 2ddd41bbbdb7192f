//! Where waits and aborts have been: a count for each square of the map, which fades with each frame added.

use super::{Sketch, Stroke, conflict_place};
use crate::engine::probe::Snapshot;
use crate::engine::world::Rect;

/// Squares along the map's longer side.
const SQUARES: i32 = 64;
/// What is left of a count after one more frame, so that it halves in about 35.
const KEPT: f32 = 0.98;
/// A count below this is not drawn.
const COLD: f32 = 0.05;

#[derive(Clone, Debug, Default)]
pub struct Heat {
    bounds: Rect,
    /// Row by row, [`SQUARES`] to a row.
    counts: Vec<f32>,
}

impl Heat {
    pub(super) fn of(snapshot: &Snapshot) -> Self {
        let mut heat = Self::default();
        heat.add(snapshot);
        heat
    }

    /// Counts one more recorded frame. A map of another size starts afresh.
    pub fn add(&mut self, snapshot: &Snapshot) {
        let Some(detail) = &snapshot.detail else { return };
        if self.bounds != snapshot.map.bounds() {
            *self = Self { bounds: snapshot.map.bounds(), counts: vec![0.0; (SQUARES * SQUARES) as usize] };
        }
        self.counts.iter_mut().for_each(|count| *count = if *count < COLD { 0.0 } else { *count * KEPT });
        let (side, bounds) = (self.side(), self.bounds);
        let places = detail.conflicts.iter().filter_map(|conflict| conflict_place(snapshot, conflict));
        for place in places.filter(|&place| bounds.contains(place)) {
            self.counts[(place.y / side * SQUARES + place.x / side) as usize] += 1.0;
        }
    }

    fn side(&self) -> i32 {
        (self.bounds.width().max(self.bounds.height()) + SQUARES - 1) / SQUARES
    }

    pub(super) fn draw(&self, sketch: &mut Sketch) {
        let (side, hottest) = (self.side(), self.counts.iter().copied().fold(1.0, f32::max));
        for (index, &count) in (0..).zip(&self.counts).filter(|&(_, &count)| count >= COLD) {
            let square = Rect::new(index % SQUARES * side, index / SQUARES * side, side, side);
            let fill = sketch.palette.alarm.faded(0.85 * (count / hottest).powf(0.7));
            sketch.world_box(square.intersection(self.bounds), fill, Stroke::NONE);
        }
    }
}
