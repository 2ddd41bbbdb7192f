mod anomalies;
mod excerpts;
mod strategies;
mod verdicts;

use super::presets::*;
use super::*;
use crate::engine::config::{Choice, Contention, Granularity, Protocol};
use crate::engine::game::ActionKind;
use crate::engine::world::Direction::{Down, Left, Right, Up};
use crate::engine::world::{Direction, EntityId, Point, Rng};

/// Far more than two actions need, even if each is aborted until it runs alone.
const MOST_STEPS: usize = 2000;

fn pair(first: Actor, second: Actor) -> Scene {
    pair_with_apples(first, second, &[])
}

fn pair_with_apples(first: Actor, second: Actor, apples: &'static [(Point, u8)]) -> Scene {
    Scene { actors: vec![first, second].into(), ..Scene::with_apples(&[], apples) }
}

fn under(sync: &str) -> Options {
    Options { sync: sync.into(), ..Options::default() }
}

/// Every protocol at every granularity.
fn stm_settings() -> impl Iterator<Item = Options> {
    Protocol::ALL.iter().flat_map(|&stm| {
        Granularity::ALL.iter().map(move |&granularity| Options { stm, granularity, ..under("stm") })
    })
}

fn sound_settings() -> impl Iterator<Item = Options> {
    let others = strategies().filter(|info| info.is_sound && !info.uses_stm);
    others.map(|info| under(info.name)).chain(stm_settings())
}

fn start(scene: &Scene, options: Options) -> Stepper {
    Stepper::new(Setup::new(Stage::Scene(scene.clone()), options)).unwrap()
}

#[track_caller]
fn drive(mut stepper: Stepper, mut choose: impl FnMut(&Stepper) -> usize) -> Stepper {
    for _ in 0..MOST_STEPS {
        if stepper.ending().is_some() {
            return stepper;
        }
        stepper.advance(choose(&stepper));
    }
    panic!("no end in sight: {}", story(&stepper));
}

#[track_caller]
fn follow(stepper: Stepper, script: &[Cue]) -> Stepper {
    drive(stepper, |stepper| stepper.suggestion(script).unwrap())
}

#[track_caller]
fn play(preset: &Preset, options: Options) -> Stepper {
    follow(start(&preset.scene, options), preset.script)
}

/// Each run has its own liking for staying on one thread.
#[track_caller]
fn play_at_random(stepper: Stepper, rng: &mut Rng) -> Stepper {
    let (mut thread, fickleness) = (rng.below(2) as usize, rng.between(15, 90));
    drive(stepper, |_| {
        thread ^= usize::from(rng.percent(fickleness));
        thread
    })
}

/// Two players and an apple or two, close together and often across a split line.
fn random_scene(rng: &mut Rng) -> Scene {
    let mut places: Vec<Point> = Vec::new();
    while places.len() < 4 {
        let at = Point::new(rng.between(16, 30) as i32, rng.between(7, 15) as i32);
        if places.iter().all(|taken| !taken.body().overlaps(at.body())) {
            places.push(at);
        }
    }
    let actors = [0, 1].map(|id| Actor {
        at: places[id],
        life: [2, 50, 51, 99][rng.below(4) as usize],
        heading: Direction::ALL[rng.below(4) as usize],
        stride: rng.between(1, 12) as u8,
        kind: [ActionKind::Nothing, ActionKind::Eat, ActionKind::Attack, ActionKind::Shoot]
            [rng.below(4) as usize],
    });
    let apples = places[2..].iter().take(rng.below(3) as usize).map(|&at| (at, rng.between(1, 3) as u8));
    Scene { actors: actors.to_vec().into(), apples: apples.collect(), depth: rng.below(6) }
}

fn story(stepper: &Stepper) -> String {
    let entries: Vec<_> = stepper.entries().iter().map(|entry| format!("{entry:?}")).collect();
    format!("{:?}\n{}\n{:?}", stepper.setup(), entries.join("\n"), stepper.ending())
}

#[track_caller]
fn summary(stepper: &Stepper) -> &Summary {
    match stepper.ending() {
        Some(Ending::Finished(summary)) => summary,
        _ => panic!("it did not finish: {}", story(stepper)),
    }
}

#[track_caller]
fn assert_serializable(stepper: &Stepper) {
    let summary = summary(stepper);
    assert!(summary.serial_order().is_some() && summary.anomalies.is_empty(), "{}", story(stepper));
}

fn places(stepper: &Stepper) -> [Point; 2] {
    [0, 1].map(|id| stepper.entities()[id].0.at())
}

fn amounts(stepper: &Stepper) -> Vec<u8> {
    stepper.entities().iter().map(|&(_, amount)| amount).collect()
}
