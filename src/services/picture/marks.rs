//! The marks of a frame's conflicts. Those that would overlap become one, with a count.

use super::{Colour, Sketch, Spot, Viewport, Weight};
use crate::engine::probe::{ConflictRecord, Contested, Snapshot};
use crate::engine::world::Point;
use std::cmp::Reverse;

/// Marks of one kind are at least this many points apart.
const SPACING: f32 = 46.0;

pub(super) struct Mark {
    /// The costliest of those that it stands for, by its place among the frame's conflicts.
    pub conflict: usize,
    pub at: Spot,
    count: usize,
    is_true_sharing: Option<bool>,
}

/// Where a conflict is marked: on the contested entity, or else where the loser's action began.
pub fn conflict_place(snapshot: &Snapshot, conflict: &ConflictRecord) -> Option<Point> {
    match conflict.over {
        Contested::Entity(thing) => Some(thing.at()),
        Contested::Node(_) | Contested::World => {
            Some(snapshot.detail.as_ref()?.actions.get(conflict.player.index())?.from)
        }
    }
}

/// Those in view, from the top down: true sharing first, and within a kind the costliest.
pub(super) fn of(snapshot: &Snapshot, viewport: Viewport) -> Vec<Mark> {
    let (conflicts, visible) =
        (snapshot.detail.iter().flat_map(|detail| &detail.conflicts), viewport.visible());
    let mut in_view = Vec::from_iter(conflicts.enumerate().filter_map(|(index, conflict)| {
        let at = viewport
            .body_centre(conflict_place(snapshot, conflict).filter(|&place| visible.contains(place))?);
        let mark =
            Mark { conflict: index, at, count: 1, is_true_sharing: conflict.verdict.is_true_sharing() };
        Some((conflict.time_ns.end.saturating_sub(conflict.time_ns.start), mark))
    }));
    in_view.sort_by_key(|(lost_ns, mark)| Reverse((mark.is_true_sharing, *lost_ns)));
    let mut marks: Vec<Mark> = Vec::new();
    for (_, mark) in in_view {
        let mut of_its_kind =
            marks.iter_mut().rev().take_while(|it| it.is_true_sharing == mark.is_true_sharing);
        match of_its_kind.find(|it| (it.at.x - mark.at.x).abs().max((it.at.y - mark.at.y).abs()) < SPACING) {
            Some(near) => near.count += 1,
            None => marks.push(mark),
        }
    }
    marks
}

pub(super) fn draw(marks: &[Mark], sketch: &mut Sketch) {
    let palette = sketch.palette;
    for mark in marks.iter().rev() {
        if mark.count > 1 {
            let (count, ink) = (
                mark.count.to_string(),
                if mark.is_true_sharing == Some(true) { palette.alarm } else { palette.text },
            );
            let plate = super::Area::new(
                mark.at.x + 4.0,
                mark.at.y - 7.0,
                Weight::Bold.width_of(&count, 11.0) + 7.0,
                14.0,
            );
            sketch.area(plate, palette.floor.faded(0.9), super::Stroke::NONE);
            sketch.text(mark.at.offset(8.5, 0.0), count, 11.0, Weight::Bold, ink);
        }
        sketch.verdict_mark(mark.at, mark.is_true_sharing);
    }
    if let Some(example) = marks.first() {
        sketch.circle(example.at, 13.0, Colour::CLEAR, palette.floor.faded(0.8).stroke(5.0));
        sketch.circle(example.at, 13.0, Colour::CLEAR, palette.accent.stroke(2.5));
    }
}
