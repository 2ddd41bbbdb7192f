//! The worlds that are searched: a few players within reach of each other, across the borders of leaves.

use crate::app::learn::stepper::{Actor, Ending, PRESETS, Scene, Setup, Stage, Stepper};
use crate::engine::config::{Options, Role};
use crate::engine::game::ActionKind;
use crate::engine::world::{Direction, Point, Rng};
use crate::error::Result;

/// Besides the stepper's presets.
const RANDOM_SMALL: usize = 8;
/// Write skew between leaves: each player stays in its own, and looks into the other's for a rival that is not there yet.
const ACROSS_THE_BORDER: [Actor; 2] = [
    Actor::walking(6, 11, Direction::Right, 14).and(ActionKind::Attack).with_life(60),
    Actor::walking(40, 11, Direction::Left, 14).and(ActionKind::Attack),
];

/// Worlds of two players. The presets come first, since each shows one anomaly plainly.
pub(super) fn small(options: &Options, rng: &mut Rng) -> Result<Vec<Setup>> {
    let presets = PRESETS.iter().map(|preset| Ok(setup(preset.scene.clone(), options, preset.actions)));
    let border = Ok(setup(Scene::with_apples(&ACROSS_THE_BORDER, &[]), options, "bots"));
    presets.chain([border]).chain((0..RANDOM_SMALL).map(|_| random(options, 2, rng))).collect()
}

/// Only how the strategy works is taken from `options`. The rules are the usual ones.
fn setup(scene: Scene, options: &Options, actions: &str) -> Setup {
    let Options { granularity, stm, contention, partial_rollback, always_write, .. } = *options;
    let (parameters, actions) =
        (options.parameters.clone(), actions.parse().ok().filter(|_| actions != "bots"));
    let mut plain = Options {
        granularity,
        stm,
        contention,
        partial_rollback,
        always_write,
        parameters,
        actions,
        ..Options::default()
    };
    plain.choose(Role::Strategy, &options.sync, options.scripts.sync.clone());
    Setup::new(Stage::Scene(scene), plain)
}

/// A world that goes wrong without synchronisation. In any other, there would be little to find.
pub(super) fn random(options: &Options, players: usize, rng: &mut Rng) -> Result<Setup> {
    loop {
        let actions = *rng.pick(&["bots", "bots", "move,attack,move,eat"]);
        let mut place = || Point::new(rng.between(15, 31) as i32, rng.between(6, 16) as i32);
        let places = Vec::from_iter((0..=players).map(|_| place()));
        let actor = |&at: &Point| {
            let kind = if actions == "bots" { *rng.pick(&Actor::KINDS[..4]) } else { ActionKind::Generated };
            let (heading, stride, life) =
                (*rng.pick(&Direction::ALL), rng.between(1, 14) as u8, rng.between(30, 70) as u8);
            Actor { at, life, heading, stride, kind }
        };
        let (actors, apples) =
            (places[1..].iter().map(actor).collect(), vec![(places[0], rng.between(1, 9) as u8)].into());
        let scene = Scene { actors, apples, depth: rng.below(4) };
        if scene.check().is_ok() && needs_synchronisation(&scene, actions)? {
            return Ok(setup(scene, options, actions));
        }
    }
}

fn needs_synchronisation(scene: &Scene, actions: &str) -> Result<bool> {
    let mut stepper =
        Stepper::new(setup(scene.clone(), &Options { sync: "none".into(), ..Options::default() }, actions))?;
    while stepper.ending().is_none() {
        (0..scene.actors.len()).for_each(|thread| stepper.advance(thread));
    }
    Ok(matches!(stepper.ending(), Some(Ending::Finished(summary)) if summary.serial_order().is_none()))
}
