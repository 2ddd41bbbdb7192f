//! A scene's bodies in rapier alone: the yardstick for what the engine costs.
//!
//! It has no variables, scripts, graphics or collision events, and reads no pose. It does only what a
//! recording of the scene says that the physics aspect did to make and shape the bodies.

use super::outline::{Outline, Variables};
use super::{PHYSICS, body};
use crate::services::scene::{Context, EntityId, NoAssets, Outcome, Runner, Value};
use rapier2d::prelude::{Collider, PhysicsWorld, Real, RigidBody, RigidBodyHandle, Vector};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Bodies are counted in the order in which they were made.
#[derive(Clone)]
enum Call {
    Make(Box<RigidBody>),
    Move(usize, Vector),
    Shape(usize, Box<Collider>),
    /// By the angle that rapier missed in the last step.
    Turn(usize, Real),
}

pub struct BareLoop {
    gravity: Vector,
    step_seconds: Real,
    /// What comes before each step.
    calls: Vec<Vec<Call>>,
    /// Where each body ended in the scene.
    ends: Vec<(usize, [f64; 2])>,
}

impl BareLoop {
    /// Runs a scene that has just been opened, in which no body is pushed or removed.
    pub fn record(mut runner: Runner, steps: u64) -> Outcome<Self> {
        let (mut known, mut calls) = (BTreeMap::new(), Vec::new());
        let look = |runner: &Runner| Context::new(runner.director.world.clone(), Arc::new(NoAssets), None);
        for _ in 0..steps {
            calls.push(calls_before(&look(&runner), &mut known)?);
            runner.step();
        }
        let context = look(&runner);
        let end = |(&entity, &(place, _)): (&EntityId, &(usize, _))| {
            Some((place, context.get(entity, "position").as_ref().and_then(Value::as_vector)?))
        };
        let (gravity, _) = body::surroundings(Variables::own(&context))?;
        let (step_seconds, ends) = (context.step_seconds() as Real, known.iter().filter_map(end).collect());
        let mut bare = Self { gravity, step_seconds, calls, ends };
        // Looking for fast bodies is the engine's work, so it is done here and is not timed.
        let (mut world, mut handles) = (bare.empty_world(), Vec::<RigidBodyHandle>::new());
        for calls in &mut bare.calls {
            let turn =
                |(place, &handle)| Some(Call::Turn(place, body::missed_turn(&world, &world.bodies[handle])?));
            calls.splice(..0, handles.iter().enumerate().filter_map(turn));
            step(&mut world, &mut handles, calls.clone());
        }
        Ok(bare)
    }

    fn empty_world(&self) -> PhysicsWorld {
        let mut world = PhysicsWorld::new();
        world.gravity = self.gravity;
        body::set_up(&mut world, self.step_seconds);
        world
    }

    /// `None` if a body ended anywhere but exactly where it did in the scene, for the work then differed.
    pub fn time(&self) -> Option<Duration> {
        let (mut world, mut handles) = (self.empty_world(), Vec::new());
        let (steps, started) = (self.calls.clone(), Instant::now());
        steps.into_iter().for_each(|calls| step(&mut world, &mut handles, calls));
        let time = started.elapsed();
        let end = |place: usize| world.bodies[handles[place]].translation().to_array().map(f64::from);
        let is_same =
            |&(place, [x, y]): &(usize, [f64; 2])| end(place) == [x as f32, y as f32].map(f64::from);
        self.ends.iter().all(is_same).then_some(time)
    }
}

fn step(world: &mut PhysicsWorld, handles: &mut Vec<RigidBodyHandle>, calls: Vec<Call>) {
    for call in calls {
        match call {
            Call::Make(rigid) => handles.push(world.insert_body(*rigid)),
            Call::Move(place, to) => world.bodies[handles[place]].set_translation(to, true),
            Call::Shape(place, collider) => body::refit(world, handles[place], *collider),
            Call::Turn(place, angle) => body::turn(&mut world.bodies[handles[place]], angle),
        }
    }
    world.step();
}

/// Each body's number, and the last place and outline of one that does not move by itself.
type Known = BTreeMap<EntityId, (usize, Option<(Vector, Outline)>)>;

fn calls_before(context: &Context, known: &mut Known) -> Outcome<Vec<Call>> {
    let mut calls = Vec::new();
    for (id, _) in context.world.aspects.iter().filter(|(_, attached)| attached.spec.kind == PHYSICS) {
        let (own, before) = (Variables(context, id.entity), known.get(&id.entity).copied());
        if matches!(before, Some((_, None))) {
            continue;
        }
        let (rigid, outline) = (body::rigid_body(own)?.build(), Outline::of(own)?);
        let place = before.map_or(known.len(), |(place, _)| place);
        known.insert(id.entity, (place, (!rigid.is_dynamic()).then(|| (rigid.translation(), outline))));
        let before = before.and_then(|(_, still)| still);
        match before {
            None => calls.push(Call::Make(Box::new(rigid))),
            Some((position, _)) if position != rigid.translation() => {
                calls.push(Call::Move(place, rigid.translation()))
            }
            Some(_) => {}
        }
        if before.is_none_or(|(_, old)| old != outline) {
            calls.push(Call::Shape(place, Box::new(body::collider(own)?.build())));
        }
    }
    Ok(calls)
}
