//! Turns what the workers recorded into sub-actions and verdicts.
//!
//! A conflict is true sharing when one of the two actions wrote something on which the other's
//! outcome depended. Both are judged as they finally ran, and both ways round.

use super::record::FrameRecord;
use crate::game::{Deed, Game, Outcome, Request};
use crate::probe::{
    ActionRecord, ConflictRecord, Contact, Contested, FrameDetail, Sharing, SubAction, SubActionKind, Verdict,
};
use crate::world::{EntityId, Point, Rect};

/// `game` is the world just before or just after the frame; only its map and rules are used.
pub fn detail(record: &FrameRecord, game: &Game) -> FrameDetail {
    let mut actions = vec![ActionRecord::default(); record.requests.len()];
    let mut index_of = vec![0; actions.len()];
    for (index, (request, outcome)) in record.requests.iter().zip(&record.outcomes).enumerate() {
        let player = request.player.id();
        index_of[player.index()] = index;
        let action = &mut actions[player.index()];
        describe(request, outcome, game, action);
        action.thread = record.threads[index];
        if let Some(timing) = record.timings.get(index) {
            (action.time_ns, action.locked, action.held_ns) =
                (timing.time_ns.clone(), timing.locked, timing.held_ns);
            (action.waits, action.aborts) = (timing.waits, timing.aborts);
        }
    }
    let footprint = |player: EntityId| {
        let index = index_of[player.index()];
        Footprint::of(&actions[player.index()], &record.requests[index], &record.outcomes[index], game)
    };
    let judged = |conflict: &ConflictRecord| {
        let verdict = conflict.other.map_or(Verdict::Unknown, |other| {
            judge(&footprint(conflict.player), &footprint(other), conflict.over)
        });
        ConflictRecord { verdict, ..conflict.clone() }
    };
    FrameDetail {
        conflicts: record.conflicts.iter().map(judged).collect(),
        conflicts_dropped: record.conflicts_dropped,
        stages: record.stages.clone(),
        anomalies: record.anomalies.clone(),
        graph: record.graph.clone(),
        order: record.order.iter().map(|&action| record.requests[action as usize].player.id()).collect(),
        actions,
    }
}

fn describe(request: &Request, outcome: &Outcome, game: &Game, action: &mut ActionRecord) {
    (action.player, action.from, action.area_of_interest) =
        (request.player.id(), request.player.at(), request.area_of_interest());
    let contact = outcome.target().map(|target| Contact { target, gained: outcome.gained });
    let mut slots = action.sub_actions.iter_mut();
    game.rules().retrace(&game.board().map, request, outcome, |trace| {
        let kind = match (trace.moved, request.deed) {
            (Some((direction, to, stopped)), _) => SubActionKind::Move { direction, to, stopped },
            (None, Deed::Eat) => SubActionKind::Eat(contact),
            (None, Deed::Shoot) => SubActionKind::Shoot(contact),
            (None, Deed::Attack | Deed::Nothing) => SubActionKind::Attack(contact),
        };
        slots
            .next()
            .into_iter()
            .for_each(|slot| *slot = Some(SubAction { kind, asked: trace.asked, touched: trace.touched }));
    });
}

/// What an action wrote, and what its outcome depended on.
struct Footprint<'a> {
    action: &'a ActionRecord,
    /// The places that its player left and took, if it moved.
    moved: Option<[Point; 2]>,
    /// Whose life or food it read, and whether it changed them.
    amounts: Option<[EntityId; 2]>,
    changed_amounts: bool,
}

impl<'a> Footprint<'a> {
    fn of(action: &'a ActionRecord, request: &Request, outcome: &Outcome, game: &Game) -> Self {
        let reached = outcome
            .target()
            .filter(|&target| game.rules().gets_through(game.board(), request.deed, outcome.player, target));
        Self {
            action,
            moved: (outcome.player != request.player).then_some([request.player.at(), outcome.player.at()]),
            amounts: reached.map(|target| [action.player, target.id()]),
            changed_amounts: outcome.gained != 0,
        }
    }

    /// Whether a player at `at` would have mattered to it. Only apples matter to an eat.
    fn depends_on(&self, at: Point) -> bool {
        self.action.sub_actions().any(|sub_action| {
            sub_action.touched.overlaps(at.body())
                && match sub_action.kind {
                    SubActionKind::Eat(_) => false,
                    SubActionKind::Attack(Some(contact)) => {
                        self.action.to().steps_to(at) <= self.action.to().steps_to(contact.target.at())
                    }
                    _ => true,
                }
        })
    }

    /// How this action's writes bore on `reader`, if they did.
    fn bearing_on(&self, reader: &Self) -> Option<Verdict> {
        let writer = self.action.player;
        if self.moved.into_iter().flatten().any(|at| reader.depends_on(at)) {
            return Some(Verdict::MovedInTheWay { writer });
        }
        let mut written = self.amounts.filter(|_| self.changed_amounts).into_iter().flatten();
        written
            .find(|entity| reader.amounts.is_some_and(|read| read.contains(entity)))
            .map(|entity| Verdict::ChangedAmount { writer, entity })
    }
}

fn judge(ours: &Footprint<'_>, theirs: &Footprint<'_>, over: Contested) -> Verdict {
    let written = || [ours, theirs].into_iter().flat_map(|footprint| footprint.moved).flatten();
    let was_asked_about = |at: Point, by: &Footprint<'_>| {
        by.action.from != at
            && by.action.to() != at
            && by.action.sub_actions().any(|sub_action| sub_action.asked.overlaps(at.body()))
    };
    theirs.bearing_on(ours).or_else(|| ours.bearing_on(theirs)).unwrap_or_else(|| match over {
        _ if ours.action.locked.is_some() => Verdict::SharedLock,
        Contested::World => Verdict::SharedLock,
        Contested::Entity(_) => Verdict::ScannedPast,
        Contested::Node(_)
            if written().any(|at| was_asked_about(at, ours) || was_asked_about(at, theirs)) =>
        {
            Verdict::ScannedPast
        }
        Contested::Node(_) => Verdict::SharedGridUnit,
    })
}

pub fn sharing(detail: &FrameDetail) -> Sharing {
    let mut sharing = Sharing::default();
    for is_true in detail.conflicts.iter().filter_map(|conflict| conflict.verdict.is_true_sharing()) {
        *(if is_true { &mut sharing.true_sharing } else { &mut sharing.false_sharing }) += 1;
    }
    for (action, locked) in detail.actions.iter().filter_map(|action| Some((action, action.locked?))) {
        sharing.area_locked += locked.area();
        sharing.area_touched += area_of_union(
            action
                .sub_actions
                .map(|sub_action| sub_action.map_or(Rect::default(), |sub_action| sub_action.touched)),
        );
        sharing.held_ns += action.held_ns;
        sharing.holds += 1;
    }
    sharing
}

/// By inclusion and exclusion: each box, less what it shares with the later ones.
fn area_of_union<const N: usize>(boxes: [Rect; N]) -> u64 {
    let first_and_later = |first: usize| {
        std::array::from_fn::<_, N, _>(|index| {
            if index > first { boxes[index].intersection(boxes[first]) } else { Rect::default() }
        })
    };
    (0..N)
        .filter(|&index| boxes[index].area() > 0)
        .map(|index| boxes[index].area() - area_of_union(first_and_later(index)))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Dice;

    #[test]
    fn the_area_of_a_union_equals_a_count_of_its_units() {
        let mut dice = Dice::new(1);
        for _ in 0..300 {
            let mut number = || dice.below(10) as i32;
            let boxes: [Rect; 4] = std::array::from_fn(|_| Rect::new(number(), number(), number(), number()));
            let covered = (0..400)
                .filter(|unit| boxes.iter().any(|area| area.contains(Point::new(unit % 20, unit / 20))));
            assert_eq!(area_of_union(boxes), covered.count() as u64);
        }
    }
}
