//! The audit: was this frame serializable?
//!
//! The frame's actions are run again, one at a time in ticket order, on the world as it was before.
//! Every action must come out the same, and so must the world.

use super::record::FrameRecord;
use crate::engine::game::{ActionBuffers, Direct, Game, Outcome, Saved, Transfer, effects_by_player};
use crate::engine::probe::{Anomaly, AuditStatus};
use crate::engine::world::{Entity, EntityId};

/// `game` has taken in the frame's outcomes, but has not ended it. Names the first thing that differs.
pub fn replay(before: &Saved, record: &FrameRecord, game: &Game) -> Result<(), String> {
    let mut has_acted = vec![false; game.players().len()];
    for &action in &record.order {
        let player = record.requests[action as usize].player.id();
        if std::mem::replace(&mut has_acted[player.index()], true) {
            return Err(format!("player {} acted twice", player.0));
        }
    }
    match has_acted.iter().position(|acted| !acted) {
        Some(player) => Err(format!("player {player} did not act")),
        None => replay_actions(before, record, game),
    }
}

/// The same for the actions of only some players.
pub fn replay_actions(before: &Saved, record: &FrameRecord, game: &Game) -> Result<(), String> {
    let (world, mut buffers) = (before.world(game.world().tree.layout().clone()), ActionBuffers::default());
    let effects = effects_by_player(&record.effects, game.players().len());
    for (place, &action) in record.order.iter().enumerate() {
        let (request, actual) = (&record.requests[action as usize], &record.outcomes[action as usize]);
        buffers.effects.clear();
        let Ok(expected) = before.rules().perform::<true, _>(
            &world,
            request,
            &mut Direct { world: &world, buffers: &mut buffers },
        );
        let player = request.player.id();
        if expected != *actual {
            let (thread, actual, expected) =
                (record.threads[action as usize], describe(actual), describe(&expected));
            return Err(format!(
                "action {place}, of player {} on thread {thread}, {actual}; run serially it {expected}",
                player.0
            ));
        }
        let (actual, expected) = (effects[player.index()], &buffers.effects[..]);
        if actual != expected {
            let index = actual.iter().zip(expected).take_while(|(one, other)| one == other).count();
            let [actual, expected] =
                [actual, expected].map(|effects| effects.get(index).map(|effect| effect.kind));
            return Err(format!(
                "action {place}, of player {}, had the effect {actual:?}; run serially it had {expected:?}",
                player.0
            ));
        }
    }
    match game
        .world()
        .all_amounts()
        .zip(world.all_amounts())
        .enumerate()
        .find(|(_, (actual, expected))| actual != expected)
    {
        Some((id, (actual, expected))) => {
            let culprit = last_writer(record, EntityId(id as u32)).unwrap_or("the frame".into());
            let what = match EntityId(id as u32) {
                id if world.is_player(id) => "life of player",
                id if world.is_apple(id) => "food of apple",
                _ => "strength of guard",
            };
            Err(format!("after {culprit}, the {what} {id} is {actual}; run serially it is {expected}"))
        }
        None => Ok(()),
    }
}

/// Names the last action that changed an entity's life or food.
fn last_writer(record: &FrameRecord, entity: EntityId) -> Option<String> {
    let transfers = Transfer::all(&record.outcomes, &record.effects);
    let writers: Vec<_> =
        transfers.filter(|it| it.changes().iter().any(|&(id, _)| id == entity)).map(|it| it.player).collect();
    let writes = |&action: &u32| writers.contains(&record.requests[action as usize].player.id());
    let place = record.order.iter().rposition(writes)?;
    let action = record.order[place] as usize;
    let (player, thread) = (record.requests[action].player.id().0, record.threads[action]);
    Some(format!("action {place}, of player {player} on thread {thread}"))
}

fn describe(outcome: &Outcome) -> String {
    let (at, gained) = (outcome.player.at(), outcome.gained);
    let result = format!("{} {} life", if gained < 0 { "lost" } else { "won" }, gained.abs());
    let contact = outcome.target().map(|target| format!(", met entity {} and {result}", target.id().0));
    let legs = Vec::from_iter(outcome.legs.iter().filter(|&&leg| leg != 0).map(ToString::to_string));
    let legs = if legs.is_empty() { "0".into() } else { legs.join(" + ") };
    format!("moved {legs} units to ({}, {}){}", at.x, at.y, contact.unwrap_or_default())
}

/// Counts a frame's result, and says whether it passed.
pub fn note(status: &mut AuditStatus, frame: u64, result: Result<(), String>) -> bool {
    status.frames_checked += 1;
    status.frames_failed += u64::from(result.is_err());
    result
        .map_err(|cause| status.first_failure.get_or_insert_with(|| format!("frame {frame}: {cause}")))
        .is_ok()
}

/// What running without synchronisation did. Overlaps can be looked for only once the tree is whole again.
pub fn relink_and_list_anomalies(before: &Saved, record: &FrameRecord, game: &mut Game) -> Vec<Anomaly> {
    let mut anomalies: Vec<Anomaly> = game.unlinked().into_iter().map(Anomaly::Unlinked).collect();
    game.relink();
    anomalies.extend(game.overlaps().into_iter().map(|(one, other)| Anomaly::Overlap(one, other)));
    let mut expected: Vec<i32> = before.amounts().map(i32::from).collect();
    Transfer::all(&record.outcomes, &record.effects)
        .flat_map(Transfer::changes)
        .for_each(|(id, change)| expected[id.index()] += i32::from(change));
    let places = game.places().iter().copied().chain(game.guards().iter().map(|guard| guard.square.corner()));
    let entities = (0..).map(EntityId).zip(places).map(|(id, at)| Entity::new(id, at));
    for ((entity, actual), expected) in entities.zip(game.world().all_amounts()).zip(expected) {
        let error = i32::from(actual) - expected;
        anomalies.extend((error != 0).then_some(Anomaly::LostUpdate { entity, error }));
    }
    anomalies
}
