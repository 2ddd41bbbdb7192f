//! The physics aspect: one rapier world for all the entities that have it.

use super::body::{self, MATERIAL, MOTION};
use super::outline::{Outline, Variables, float, vector};
use crate::runtime::primitives::{lock, past_poison};
use crate::services::scene::id::VariableId;
use crate::services::scene::{Aspect, AspectId, Context, EntityId, Outcome, Value, Written};
use rapier2d::prelude::{
    ActiveEvents, ColliderHandle, ColliderSet, CollisionEvent, ContactPair, EventHandler, PhysicsWorld, Real,
    RigidBody, RigidBodyActivation, RigidBodyHandle, RigidBodySet, Rotation, SoftBodySet, SoftBodyTearEvent,
    Vector,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, VecDeque};
use std::sync::Mutex;

const OUTPUTS: [&str; 4] = ["position", "angle", "velocity", "spin"];
const NOT_FINITE: &str = "its motion has grown past what can be computed";

#[derive(Serialize, Deserialize)]
struct Body {
    member: AspectId,
    handle: RigidBodyHandle,
    /// The ids of `OUTPUTS`, once they all exist.
    outputs: Option<[VariableId; 4]>,
    /// It has written the pose in which it sleeps.
    is_at_rest: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Physics {
    world: PhysicsWorld,
    /// Sorted by member.
    bodies: VecDeque<Body>,
    allows_sleep: bool,
}

impl Physics {
    fn place_of(&self, member: AspectId) -> Result<usize, usize> {
        self.bodies.binary_search_by_key(&member, |body| body.member)
    }

    /// Gives the current member's body a new collider.
    fn fit(&mut self, context: &Context, handle: RigidBodyHandle) -> Outcome {
        let collider = body::collider(Variables::own(context))?
            .active_events(ActiveEvents::COLLISION_EVENTS)
            .user_data(packed(context.aspect()));
        body::refit(&mut self.world, handle, collider.build());
        Ok(())
    }

    /// Gives those that move by themselves.
    fn drive_kinematic_bodies(&mut self, context: &mut Context) -> Vec<(AspectId, RigidBodyHandle)> {
        let (seconds, mut driven) = (self.world.integration_parameters.dt, Vec::new());
        for &Body { member, handle, .. } in &self.bodies {
            // Only a body that is borrowed mutably counts as changed.
            if self.world.bodies[handle].is_kinematic() {
                context.aspect = member;
                match body::drive(&mut self.world.bodies[handle], Variables::own(context), seconds) {
                    Ok(moves) => driven.extend(moves.then_some((member, handle))),
                    Err(fault) => context.fail(fault),
                }
            }
        }
        driven
    }

    /// Rapier turns such a body off where it last stood, and says so only when asked.
    fn stop_what_is_not_finite(&self, context: &mut Context) {
        let quarantine = self.world.quarantine();
        let of_bodies = quarantine
            .bodies()
            .iter()
            .filter_map(|&body| self.world.bodies.get(body))
            .flat_map(RigidBody::colliders);
        let colliders = of_bodies
            .chain(quarantine.colliders())
            .filter_map(|&collider| self.world.colliders.get(collider));
        for member in colliders.map(|collider| unpacked(collider.user_data)).collect::<BTreeSet<_>>() {
            context.aspect = member;
            context.fail(NOT_FINITE.into());
        }
    }

    /// A wrong setting is no one body's fault, so they all stop.
    fn follow_scene(&mut self, context: &Context) -> Outcome {
        let (gravity, allows_sleep) = body::surroundings(Variables::own(context))?;
        body::set_up(&mut self.world, context.step_seconds() as Real);
        if (gravity, allows_sleep) != (self.world.gravity, self.allows_sleep) {
            (self.world.gravity, self.allows_sleep) = (gravity, allows_sleep);
            let activation =
                if allows_sleep { RigidBodyActivation::active } else { RigidBodyActivation::cannot_sleep };
            // Before the first step the bodies were just made, and for these surroundings.
            for body in self.bodies.iter().filter(|body| body.outputs.is_some()) {
                let rigid = &mut self.world.bodies[body.handle];
                rigid.wake_up(true);
                *rigid.activation_mut() = activation();
            }
        }
        Ok(())
    }
}

impl Aspect for Physics {
    fn start(&mut self, context: &mut Context) -> Outcome {
        let (member, own) = (context.aspect(), Variables::own(context));
        let (rigid, force) = (body::rigid_body(own)?, own.vector("force")?);
        let handle = self.world.insert_body(rigid);
        let place = self.place_of(member).unwrap_or_else(|place| place);
        self.bodies.insert(place, Body { member, handle, outputs: None, is_at_rest: false });
        self.fit(context, handle)?;
        force.inspect(|&force| self.world.bodies[handle].add_force(force.into(), true));
        context.watch_own(&[&MOTION, &MATERIAL, &Outline::VARIABLES]);
        Ok(())
    }

    fn variable_set(&mut self, context: &mut Context, Written { name, value, .. }: Written<'_>) -> Outcome {
        let Ok(place) = self.place_of(context.aspect()) else { return Ok(()) };
        let handle = self.bodies[place].handle;
        let rigid = &mut self.world.bodies[handle];
        match name {
            "body" => {
                // Its size may give no mass, which only a dynamic body needs.
                _ = body::collider(Variables::own(context))?;
                body::change_kind(rigid, Variables::own(context))?;
            }
            "position" if rigid.is_kinematic() => {
                rigid.set_next_kinematic_translation(vector(name, value)?.into())
            }
            "position" => rigid.set_translation(vector(name, value)?.into(), true),
            "angle" if rigid.is_kinematic() => {
                rigid.set_next_kinematic_rotation(Rotation::new(float(name, value)?))
            }
            "angle" => rigid.set_rotation(Rotation::new(float(name, value)?), true),
            "velocity" => rigid.set_linvel(vector(name, value)?.into(), true),
            "spin" => rigid.set_angvel(float(name, value)?, true),
            "impulse" => rigid.apply_impulse(vector(name, value)?.into(), true),
            "force" => body::set_force(rigid, vector(name, value)?),
            _ => return self.fit(context, handle),
        }
        Ok(())
    }

    fn advance(&mut self, context: &mut Context) -> Outcome {
        self.follow_scene(context)?;
        let collisions = Collisions::default();
        let driven = self.drive_kinematic_bodies(context);
        self.world.step_with_events(&(), &collisions);
        self.stop_what_is_not_finite(context);
        for (member, handle) in driven {
            context.aspect = member;
            report_pose(&self.world.bodies[handle], context).unwrap_or_else(|fault| context.fail(fault));
        }
        for body in &mut self.bodies {
            if body::is_nodding_off_adrift(&self.world, &self.world.bodies[body.handle]) {
                self.world.bodies[body.handle].wake_up(true);
            }
            if let Some(angle) = body::missed_turn(&self.world, &self.world.bodies[body.handle]) {
                body::turn(&mut self.world.bodies[body.handle], angle);
            }
            let rigid = &self.world.bodies[body.handle];
            let was_at_rest = std::mem::replace(&mut body.is_at_rest, rigid.is_sleeping());
            if rigid.is_dynamic() && rigid.is_enabled() && !(was_at_rest && body.is_at_rest) {
                context.aspect = body.member;
                if let Err(fault) = body.report(rigid, context) {
                    context.fail(fault);
                }
            }
        }
        for pair in past_poison(collisions.0.into_inner()) {
            let [Some(one), Some(other)] = pair.map(|handle| self.world.colliders.get(handle)) else {
                continue;
            };
            context.aspect = unpacked(one.user_data);
            context.announce("collision".into(), Value::Entity(unpacked(other.user_data).entity));
        }
        Ok(())
    }

    fn snapshot(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }

    fn restore(&mut self, _: &mut Context, snapshot: &[u8]) -> Outcome {
        *self = postcard::from_bytes(snapshot)
            .map_err(|error| format!("its snapshot cannot be read: {error}"))?;
        Ok(())
    }

    fn forget(&mut self, member: AspectId) {
        if let Some(body) = self.place_of(member).ok().and_then(|place| self.bodies.remove(place)) {
            self.world.remove_body(body.handle);
        }
    }
}

impl Body {
    #[inline]
    fn report(&mut self, rigid: &RigidBody, context: &mut Context) -> Outcome {
        let (position, angle) = (rigid.translation(), body::angle_of(rigid.rotation()));
        let (velocity, spin) = (rigid.linvel(), rigid.angvel());
        if !(position.x + position.y + angle + velocity.x + velocity.y + spin).is_finite() {
            return Err(NOT_FINITE.into());
        }
        let vector = |vector: Vector| Value::Vector([vector.x.into(), vector.y.into()]);
        let float = |float: Real| Value::Float(float.into());
        let Some(outputs) = self.outputs else {
            return self.declare([vector(position), float(angle), vector(velocity), float(spin)], context);
        };
        context.write(outputs[0], || vector(position));
        context.write(outputs[1], || float(angle));
        context.write(outputs[2], || vector(velocity));
        context.write(outputs[3], || float(spin));
        Ok(())
    }

    /// The slow way, until all the variables exist.
    #[cold]
    fn declare(&mut self, values: [Value; 4], context: &mut Context) -> Outcome {
        let entity = self.member.entity;
        let variables = OUTPUTS.map(|name| context.variable(entity, name));
        self.outputs = variables.into_iter().collect::<Option<Vec<_>>>().and_then(|all| all.try_into().ok());
        for ((name, variable), value) in OUTPUTS.into_iter().zip(variables).zip(values) {
            match variable {
                Some(variable) => context.write(variable, || value),
                None => context.set(entity, name, value)?,
            }
        }
        Ok(())
    }
}

/// Of a kinematic body, whose `velocity` and `spin` are its user's to write.
fn report_pose(rigid: &RigidBody, context: &mut Context) -> Outcome {
    let (entity, position) = (context.aspect().entity, rigid.translation().to_array().map(f64::from));
    context.set(entity, "position", Value::Vector(position))?;
    context.set(entity, "angle", Value::Float(body::angle_of(rigid.rotation()).into()))
}

fn packed(AspectId { entity, serial }: AspectId) -> u128 {
    u128::from(entity.creator) << 64 | u128::from(entity.number) << 32 | u128::from(serial)
}

fn unpacked(bits: u128) -> AspectId {
    AspectId {
        entity: EntityId { creator: (bits >> 64) as u32, number: (bits >> 32) as u32 },
        serial: bits as u32,
    }
}

/// The pairs that began to touch in a step.
#[derive(Default)]
struct Collisions(Mutex<Vec<[ColliderHandle; 2]>>);

impl EventHandler for Collisions {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        _: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        if let CollisionEvent::Started(one, other, _) = event {
            lock(&self.0).push([one, other]);
        }
    }

    fn handle_contact_force_event(
        &self,
        _: Real,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: Real,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
