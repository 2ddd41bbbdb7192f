//! Makes a failure as plain as it can be: the fewest players, the coarsest steps and the fewest switches.

use super::schedules::{BoundedSearch, run_from};
use super::{Failure, FailureKind};
use crate::app::learn::stepper::{Detail, Scene, Setup, Stage};
use crate::engine::world::Rng;
use crate::error::Result;

/// For each simpler world that is tried.
const SCHEDULES: usize = 1500;

pub(super) fn shrunk(mut failure: Failure, rng: &mut Rng, interrupted: &dyn Fn() -> bool) -> Result<Failure> {
    // Each run of one takes long, and its steps are too many to read anyway.
    if failure.kind == FailureKind::Livelock {
        return Ok(failure);
    }
    let mut search = |setup: Setup, kind| -> Result<Option<Failure>> {
        let mut search = BoundedSearch::new(vec![setup]);
        for _ in (0..SCHEDULES).take_while(|_| !interrupted()) {
            let Some(stepper) = search.run_next(rng)? else { break };
            if let Some(found) = Failure::of(&stepper).filter(|found| found.kind == kind) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    };
    'simpler: loop {
        for setup in simpler(&failure.setup) {
            if let Some(found) = search(setup, failure.kind)? {
                failure = found;
                continue 'simpler;
            }
        }
        break;
    }
    let fewest = search(failure.setup.clone(), failure.kind)?;
    without_needless_switches(fewest.filter(|found| found.switches() < failure.switches()).unwrap_or(failure))
}

fn simpler(setup: &Setup) -> Vec<Setup> {
    let Stage::Scene(scene) = &setup.stage else { return Vec::new() };
    let without_player = |gone: usize| Scene {
        actors: [&scene.actors[..gone], &scene.actors[gone + 1..]].concat().into(),
        ..scene.clone()
    };
    let fewer = (0..scene.actors.len()).filter(|_| scene.actors.len() > 1).map(without_player);
    let bare = (!scene.apples.is_empty()).then(|| Scene { apples: Vec::new().into(), ..scene.clone() });
    let coarser =
        [Detail::Accesses, Detail::Commits].into_iter().take_while(|&detail| detail != setup.detail);
    let scenes = fewer.chain(bare).map(|scene| Setup { stage: Stage::Scene(scene), ..setup.clone() });
    scenes.chain(coarser.map(|detail| Setup { detail, ..setup.clone() })).collect()
}

/// Swaps two turns, which joins each to another of its thread, for as long as the failure stays.
fn without_needless_switches(failure: Failure) -> Result<Failure> {
    let turns = Vec::from_iter(failure.order.chunk_by(|one, other| one == other));
    for turn in 1..turns.len() {
        let mut swapped = turns.clone();
        swapped.swap(turn - 1, turn);
        let found = Failure::of(&run_from(&failure.setup, &swapped.concat())?);
        if let Some(found) =
            found.filter(|found| found.kind == failure.kind && found.switches() < failure.switches())
        {
            return without_needless_switches(found);
        }
    }
    Ok(failure)
}
