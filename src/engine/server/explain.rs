//! Turns what the workers recorded into sub-actions and verdicts.
//!
//! A conflict is true sharing when one of the two actions wrote something on which the other's
//! outcome depended. Both are judged as they finally ran, and both ways round.

use super::record::FrameRecord;
use crate::engine::config::{Hits, Verb};
use crate::engine::game::{ActionKind, Effect, EffectKind, Game, Outcome, Request, Trace, effects_by_player};
use crate::engine::probe::{
    ActionRecord, ConflictRecord, Contact, Contested, FrameDetail, OverlapOrigin, Sharing, SubAction,
    SubActionKind, Verdict,
};
use crate::engine::world::{Entity, EntityId, Rect};
use rayon::prelude::*;
use std::sync::Arc;

/// Fewer actions than this are explained sooner than other threads would wake.
const PARALLEL_FROM: usize = 10_000;

/// `game` is the world just before or just after the frame; only its map and rules are used.
///
/// The actions are in the order of their players' ids, which in a whole frame are their indexes.
pub fn detail(record: &FrameRecord, game: &Game) -> FrameDetail {
    let players = record.requests.iter().map(|request| request.player.id().index());
    let mut index_of = vec![usize::MAX; players.clone().max().map_or(0, |last| last + 1)];
    players.enumerate().for_each(|(index, player)| index_of[player] = index);
    let effects = effects_by_player(&record.effects, index_of.len());
    index_of.retain(|&index| index != usize::MAX);
    let action_of =
        |&index: &usize| action(record, index, effects[record.requests[index].player.id().index()], game);
    let actions: Vec<ActionRecord> = if index_of.len() < PARALLEL_FROM {
        index_of.iter().map(action_of).collect()
    } else {
        index_of.par_iter().map(action_of).collect()
    };
    let rank_of = |player: EntityId| actions.binary_search_by_key(&player, |action| action.player).ok();
    let footprint = |rank: usize| {
        Footprint::of(&actions[rank], &record.requests[index_of[rank]], &record.outcomes[index_of[rank]])
    };
    let judged = |conflict: &ConflictRecord| {
        // A strategy names the rival from a hint that can be stale: a player who has since left the
        // world, or one whose action ran earlier on the same thread and so was in nobody's way.
        let rival = conflict
            .other
            .and_then(rank_of)
            .filter(|&rank| record.is_batch || actions[rank].thread != conflict.thread);
        let verdict = rank_of(conflict.player).zip(rival).map_or(Verdict::Unknown, |(ours, theirs)| {
            judge(&footprint(ours), &footprint(theirs), conflict.over)
        });
        ConflictRecord { other: rival.map(|rank| actions[rank].player), verdict, ..conflict.clone() }
    };
    FrameDetail {
        conflicts: record.conflicts.iter().map(judged).collect(),
        conflicts_dropped: record.conflicts_dropped,
        stages: record.schedule.iter().flat_map(|schedule| schedule.stages()).collect(),
        schedule: record.schedule.clone(),
        anomalies: record.anomalies.clone(),
        origins: record.origins.clone(),
        graph: record.graph.clone(),
        order: record.order.iter().map(|&action| record.requests[action as usize].player.id()).collect(),
        actions,
    }
}

fn action(record: &FrameRecord, index: usize, effects: &[Effect], game: &Game) -> ActionRecord {
    let mut action = ActionRecord { thread: record.threads[index], ..ActionRecord::default() };
    describe(&record.requests[index], &record.outcomes[index], effects, game, &mut action);
    if let Some(timing) = record.timings.get(index) {
        (action.time_ns, action.locked, action.held_ns) =
            (timing.time_ns.clone(), timing.locked, timing.held_ns);
        (action.waits, action.aborts) = (timing.waits, timing.aborts);
    }
    action
}

/// For each overlap after a frame's actions: those actions if it is new, and otherwise its `earlier` origin.
pub fn origins(earlier: &[Arc<OverlapOrigin>], record: &FrameRecord, game: &Game) -> Vec<Arc<OverlapOrigin>> {
    let index_of =
        |entity: Entity| record.requests.iter().position(|request| request.player.id() == entity.id());
    let effects = effects_by_player(&record.effects, game.players().len());
    let origin = |pair: (Entity, Entity)| {
        let indexes = [pair.0, pair.1].map(|entity| (entity, index_of(entity)));
        let [one, other] =
            indexes.map(|(entity, index)| index.map_or(entity, |index| record.requests[index].player));
        if !one.body().overlaps(other.body()) {
            let actions = indexes
                .iter()
                .filter_map(|&(entity, index)| {
                    Some(action(record, index?, effects[entity.id().index()], game))
                })
                .collect();
            return Some(Arc::new(OverlapOrigin { pair, frame: game.frame() + 1, actions }));
        }
        let origin = earlier.iter().find(|origin| origin.pair == (one, other))?;
        Some(if origin.pair == pair {
            origin.clone()
        } else {
            Arc::new(OverlapOrigin { pair, ..(**origin).clone() })
        })
    };
    game.overlaps().into_iter().filter_map(origin).collect()
}

fn describe(
    request: &Request,
    outcome: &Outcome,
    effects: &[Effect],
    game: &Game,
    action: &mut ActionRecord,
) {
    let (rules, world) = (game.rules(), game.world());
    (action.player, action.from, action.area_of_interest) =
        (request.player.id(), request.player.at(), rules.area_of_interest::<true>(request));
    let ActionRecord { sub_actions, contacts, .. } = action;
    let mut add = |trace: Trace, otherwise: SubActionKind| {
        let kind = trace.moved.map_or(otherwise, |(direction, to, stopped)| SubActionKind::Move {
            direction,
            to,
            stopped,
        });
        sub_actions.push(SubAction { kind, asked: trace.asked, touched: trace.touched });
    };
    if rules.script(request).is_none() {
        let contact = outcome.target().map(|target| Contact { target, gained: outcome.gained });
        contacts
            .extend(contact.filter(|it| rules.gets_through(world, request.kind, outcome.player, it.target)));
        let last = match request.kind {
            ActionKind::Eat => SubActionKind::Eat(contact),
            ActionKind::Shoot => SubActionKind::Shoot(contact),
            kind if kind.is_on_guard() => SubActionKind::Guard(contact),
            _ => SubActionKind::Attack(contact),
        };
        return rules.retrace(world, request, outcome, |trace| add(trace, last));
    }
    for run in effects.chunk_by(|_, next| matches!(next.kind, EffectKind::Hit { .. })) {
        let hits = run.iter().filter_map(|effect| match effect.kind {
            EffectKind::Hit { target, gained } => Some(Contact { target, gained }),
            _ => None,
        });
        let first = hits.clone().next();
        let kind = match run[0].kind {
            EffectKind::Searched { verb: Verb::Look, .. } => SubActionKind::Look,
            EffectKind::Searched { verb, .. } if rules.workload.hits == Hits::All => SubActionKind::HitAll {
                verb,
                targets: run.len() as u32 - 1,
                gained: hits.clone().map(|hit| i32::from(hit.gained)).sum(),
            },
            EffectKind::Searched { verb: Verb::Eat, .. } => SubActionKind::Eat(first),
            _ => SubActionKind::Attack(first),
        };
        contacts.extend(
            hits.filter(|hit| rules.gets_through(world, ActionKind::Attack, run[0].player, hit.target)),
        );
        rules
            .retrace_effect(world, run[0], first.map(|hit| hit.target))
            .into_iter()
            .for_each(|trace| add(trace, kind));
    }
}

/// What an action wrote, and what its outcome depended on.
struct Footprint<'a> {
    action: &'a ActionRecord,
    outcome: &'a Outcome,
    /// Its player at the place that it left and at the one that it took, if it moved.
    moved: Option<[Entity; 2]>,
}

impl<'a> Footprint<'a> {
    fn of(action: &'a ActionRecord, request: &Request, outcome: &'a Outcome) -> Self {
        Self {
            action,
            outcome,
            moved: (outcome.player != request.player).then_some([request.player, outcome.player]),
        }
    }

    fn changed_amounts(&self) -> impl Iterator<Item = Entity> {
        let changed = self.action.contacts.iter().filter(|contact| contact.gained != 0);
        changed.flat_map(|contact| [self.outcome.player, contact.target])
    }

    fn has_read_amount_of(&self, entity: Entity) -> bool {
        let looks_at = |it: &SubAction| it.kind == SubActionKind::Look && it.asked.overlaps(entity.body());
        self.action
            .contacts
            .iter()
            .any(|contact| [self.action.player, contact.target.id()].contains(&entity.id()))
            || entity.id() != self.action.player && self.action.sub_actions().any(looks_at)
    }

    /// Whether `player`, standing there, would have mattered to it. Only apples matter to an eat, and
    /// a fight goes to the nearest, with ties to the lower id.
    fn depends_on(&self, player: Entity) -> bool {
        let mut from = self.action.from;
        self.action.sub_actions().any(|sub_action| {
            if let SubActionKind::Move { to, .. } = sub_action.kind {
                from = to;
            }
            let in_reach = |entity: Entity| (from.steps_to(entity.at()), entity.id());
            let in_line = |entity: Entity| (from.lead_of(entity.at(), self.outcome.heading), entity.id());
            sub_action.touched.overlaps(player.body())
                && match sub_action.kind {
                    SubActionKind::Eat(_)
                    | SubActionKind::Guard(_)
                    | SubActionKind::HitAll { verb: Verb::Eat, .. } => false,
                    SubActionKind::Attack(Some(hit)) => in_reach(player) <= in_reach(hit.target),
                    SubActionKind::Shoot(Some(hit)) => in_line(player) <= in_line(hit.target),
                    _ => true,
                }
        })
    }

    /// How this action's writes bore on `reader`, if they did.
    fn bearing_on(&self, reader: &Self) -> Option<Verdict> {
        let writer = self.action.player;
        if self.moved.into_iter().flatten().any(|player| reader.depends_on(player)) {
            return Some(Verdict::MovedInTheWay { writer });
        }
        self.changed_amounts()
            .find(|&entity| reader.has_read_amount_of(entity))
            .map(|entity| Verdict::ChangedAmount { writer, entity: entity.id() })
    }

    /// Whether it wrote anything, a place or an amount, inside a box that `reader` asked about.
    fn wrote_in_sight_of(&self, reader: &Self) -> bool {
        let mut written = self.moved.into_iter().flatten().chain(self.changed_amounts());
        written.any(|entity| reader.action.sub_actions().any(|it| it.asked.overlaps(entity.body())))
    }
}

fn judge(ours: &Footprint<'_>, theirs: &Footprint<'_>, over: Contested) -> Verdict {
    theirs.bearing_on(ours).or_else(|| ours.bearing_on(theirs)).unwrap_or_else(|| match over {
        _ if ours.action.locked.is_some() => Verdict::SharedLock,
        Contested::World => Verdict::SharedLock,
        Contested::Entity(_) => Verdict::ScannedPast,
        Contested::Node(_) if theirs.wrote_in_sight_of(ours) || ours.wrote_in_sight_of(theirs) => {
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
        sharing.area_touched += match action.sub_actions.as_slice() {
            [only] => only.touched.area(),
            [one, other] => {
                one.touched.area() + other.touched.area() - one.touched.intersection(other.touched).area()
            }
            more => area_of_union(&mut Vec::from_iter(more.iter().map(|it| it.touched))),
        };
        sharing.held_ns += action.held_ns;
        sharing.holds += 1;
    }
    sharing
}

/// Strip by strip, between each upright edge and the next.
fn area_of_union(boxes: &mut [Rect]) -> u64 {
    boxes.sort_unstable_by_key(|area| area.min.y);
    let mut edges: Vec<i32> = boxes.iter().flat_map(|area| [area.min.x, area.max.x]).collect();
    edges.sort_unstable();
    let strip = |edges: &[i32]| {
        let across = boxes.iter().filter(|area| area.min.x <= edges[0] && edges[1] <= area.max.x);
        let (height, _) = across.fold((0, i32::MIN), |(height, bottom), area| {
            (height + (area.max.y - area.min.y.max(bottom)).max(0), bottom.max(area.max.y))
        });
        height as u64 * (edges[1] - edges[0]) as u64
    };
    edges.windows(2).map(strip).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::config::Options;
    use crate::engine::game::{Direct, Rules};
    use crate::engine::probe::ConflictKind;
    use crate::engine::world::{Bitmap, Direction, Map, Point, Rng};

    /// Player 2 and then player 0 act on thread 0, which waits for `other`. Player 1 acts on thread 1.
    fn judged(actions: [(i32, i32, Direction, ActionKind); 3], other: u32) -> ConflictRecord {
        let entities = actions.map(|(x, y, ..)| (Point::new(x, y), 50));
        let map = Map::new("", 1, Bitmap::new(64, 64)).into();
        let game = Game::staged(map, Rules::of(&Options::default()), 0, &entities, 3);
        let mut record = FrameRecord::default();
        for (id, thread) in [(2, 0), (1, 1), (0, 0)] {
            let (x, y, heading, kind) = actions[id as usize];
            let player = Entity::new(EntityId(id), Point::new(x, y));
            let request = Request { player, heading, aside: heading.turned(1), stride: 8, kind, draw: 0 };
            let mut access = Direct { world: game.world(), buffers: &mut Default::default() };
            let Ok(outcome) = game.rules().perform::<true, _>(game.world(), &request, &mut access);
            record.requests.push(request);
            record.outcomes.push(outcome);
            record.threads.push(thread);
        }
        record.conflicts.push(ConflictRecord {
            kind: ConflictKind::Wait,
            player: EntityId(0),
            thread: 0,
            other: Some(EntityId(other)),
            over: Contested::World,
            time_ns: 0..1,
            verdict: Verdict::Unknown,
        });
        detail(&record, &game).conflicts.remove(0)
    }

    /// Player 0 attacks at (20, 20), player 1 comes to within `rival` of it, and player 2 to within 6.
    fn fight(rival: i32) -> [(i32, i32, Direction, ActionKind); 3] {
        [
            (12, 20, Direction::Right, ActionKind::Attack),
            (20, 28 + rival, Direction::Up, ActionKind::Nothing),
            (20, 6, Direction::Down, ActionKind::Nothing),
        ]
    }

    #[test]
    fn a_player_matters_to_an_attack_only_if_it_would_be_the_target() {
        let in_the_way = Verdict::MovedInTheWay { writer: EntityId(1) };
        let verdicts = [5, 6, 7].map(|distance| judged(fight(distance), 1).verdict);
        assert_eq!(verdicts, [in_the_way, in_the_way, Verdict::SharedLock]);
    }

    #[test]
    fn a_rival_who_has_left_or_ran_on_the_same_thread_is_not_blamed() {
        for stale in [2, 3, 1 << 20] {
            let conflict = judged(fight(5), stale);
            assert_eq!((conflict.other, conflict.verdict), (None, Verdict::Unknown));
        }
    }

    #[test]
    fn the_area_of_a_union_equals_a_count_of_its_units() {
        let mut rng = Rng::new(1);
        for _ in 0..300 {
            let mut number = || rng.below(10) as i32;
            let boxes: [Rect; 4] = std::array::from_fn(|_| Rect::new(number(), number(), number(), number()));
            let covered = (0..400)
                .filter(|unit| boxes.iter().any(|area| area.contains(Point::new(unit % 20, unit / 20))));
            assert_eq!(area_of_union(&mut boxes.clone()), covered.count() as u64);
        }
    }
}
