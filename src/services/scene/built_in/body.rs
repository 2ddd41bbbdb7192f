//! An entity's variables, read as a rigid body and its collider.

use super::outline::{Outline, Variables, unknown};
use crate::services::scene::{EntityId, Outcome};
use rapier2d::prelude::{
    ActiveCollisionTypes, Collider, ColliderBuilder, InteractionGroups, PhysicsWorld, Real, RigidBody,
    RigidBodyBuilder, RigidBodyHandle, RigidBodyType, Rotation, Vector,
};

use std::f32::consts::{FRAC_PI_2, PI};

/// A change to one of these, or to the outline, makes a new collider.
pub const MATERIAL: [&str; 4] = ["density", "friction", "bounce", "solid"];
pub const MOTION: [&str; 7] = ["body", "position", "angle", "velocity", "spin", "force", "impulse"];

const EARTH: [f32; 2] = [0.0, -9.81];
/// Stands for a density of 0, since rapier moves no body that has no mass.
const AIR: f32 = 0.001;

pub fn set_up(world: &mut PhysicsWorld, step_seconds: Real) {
    world.integration_parameters.dt = step_seconds;
    // Rapier would slow every body to 400 units a second.
    world.integration_parameters.normalized_max_linear_velocity = Real::MAX;
}

/// The scene's gravity, and whether bodies at rest may sleep.
pub fn surroundings(Variables(context, _): Variables<'_>) -> Outcome<(Vector, bool)> {
    let scene = Variables(context, EntityId::SCENE);
    Ok((scene.vector("gravity")?.unwrap_or(EARTH).into(), scene.bool("sleeping")?.unwrap_or(true)))
}

pub fn body_type(own: Variables<'_>) -> Outcome<RigidBodyType> {
    match own.text("body")?.as_deref().unwrap_or("dynamic") {
        "dynamic" => Ok(RigidBodyType::Dynamic),
        "fixed" => Ok(RigidBodyType::Fixed),
        "kinematic" => Ok(RigidBodyType::KinematicPositionBased),
        other => Err(unknown("kind of body", other, &["dynamic", "fixed", "kinematic"])),
    }
}

pub fn rigid_body(own: Variables<'_>) -> Outcome<RigidBodyBuilder> {
    Ok(RigidBodyBuilder::new(body_type(own)?)
        .translation(own.vector("position")?.unwrap_or_default().into())
        .rotation(own.float("angle")?.unwrap_or_default())
        .linvel(own.vector("velocity")?.unwrap_or_default().into())
        .angvel(own.float("spin")?.unwrap_or_default())
        .allow_fast_rotation(true)
        .can_sleep(surroundings(own)?.1))
}

pub fn collider(own: Variables<'_>) -> Outcome<ColliderBuilder> {
    let amount = |name: &str, usual: f32| -> Outcome<f32> {
        let amount = own.float(name)?.unwrap_or(usual);
        if amount >= 0.0 { Ok(amount) } else { Err(format!("`{name}` cannot be negative").into()) }
    };
    let shaped = match Outline::of(own)? {
        Outline::Box { width, height } => ColliderBuilder::cuboid(width / 2.0, height / 2.0),
        Outline::Circle { radius } => ColliderBuilder::ball(radius),
    };
    let density = Some(amount("density", 1.0)?).filter(|&density| density > 0.0).unwrap_or(AIR);
    let mass = shaped.shape.mass_properties(density);
    if body_type(own)?.is_dynamic() && !(mass.inv_mass.is_normal() && mass.inv_principal_inertia.is_normal())
    {
        return Err("its size and density give a mass that cannot be computed with".into());
    }
    // A collider that is turned off has no mass either, so one that is not solid stays on and meets nothing.
    let meets =
        if own.bool("solid")?.unwrap_or(true) { InteractionGroups::all() } else { InteractionGroups::none() };
    Ok(shaped
        .density(density)
        .friction(amount("friction", 0.5)?)
        .restitution(amount("bounce", 0.0)?)
        .collision_groups(meets)
        .active_collision_types(ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED))
}

/// Gives a body the kind that its variables name, with the motion that rapier ignored under its old kind.
pub fn change_kind(rigid: &mut RigidBody, own: Variables<'_>) -> Outcome {
    rigid.set_body_type(body_type(own)?, true);
    own.vector("velocity")?.inspect(|&velocity| rigid.set_linvel(velocity.into(), true));
    own.float("spin")?.inspect(|&spin| rigid.set_angvel(spin, true));
    set_force(rigid, own.vector("force")?.unwrap_or_default());
    Ok(())
}

pub fn set_force(rigid: &mut RigidBody, force: [f32; 2]) {
    rigid.reset_forces(true);
    rigid.add_force(force.into(), true);
}

/// Sends a kinematic body on by its `velocity` and `spin`, unless a write has sent it elsewhere for this step.
/// Says whether it has either.
pub fn drive(rigid: &mut RigidBody, own: Variables<'_>, seconds: Real) -> Outcome<bool> {
    let velocity = Vector::from(own.vector("velocity")?.unwrap_or_default());
    let (spin, now, next) =
        (own.float("spin")?.unwrap_or_default(), *rigid.position(), *rigid.next_position());
    if velocity != Vector::ZERO && next.translation == now.translation {
        rigid.set_next_kinematic_translation(now.translation + velocity * seconds);
    }
    if spin != 0.0 && next.rotation == now.rotation {
        rigid.set_next_kinematic_rotation(Rotation::new(angle_of(&now.rotation) + spin * seconds));
    }
    Ok(velocity != Vector::ZERO || spin != 0.0)
}

/// The angle by which a fast body has turned too little in this step. Rapier turns it along the tangent in each
/// substep, which is 1% short at an eighth of a turn a step, and ever more beyond.
pub fn missed_turn(world: &PhysicsWorld, rigid: &RigidBody) -> Option<Real> {
    let (turn, substeps) = (
        rigid.angvel() * world.integration_parameters.dt,
        world.integration_parameters.num_solver_iterations as Real,
    );
    (turn.abs() > FRAC_PI_2 / 2.0 && rigid.is_dynamic()).then(|| turn - substeps * (turn / substeps).atan())
}

pub fn turn(rigid: &mut RigidBody, angle: Real) {
    rigid.set_rotation(Rotation::new(angle_of(rigid.rotation()) + angle), true);
}

/// Whether a body that still moves, and touches nothing, is about to be put to sleep for being slow.
pub fn is_nodding_off_adrift(world: &PhysicsWorld, rigid: &RigidBody) -> bool {
    let left = rigid.activation().time_until_sleep - rigid.activation().time_since_can_sleep;
    let touches =
        |&collider| world.narrow_phase.contact_pairs_with(collider).any(|pair| pair.has_any_active_contact());
    (0.0..2.0 * world.integration_parameters.dt).contains(&left)
        && rigid.is_moving()
        && !rigid.colliders().iter().any(touches)
}

/// Gives a body this collider, in the place of any that it has.
pub fn refit(world: &mut PhysicsWorld, handle: RigidBodyHandle, collider: Collider) {
    if let Some(&old) = world.bodies[handle].colliders().first() {
        world.remove_collider(old);
    }
    world.insert_collider(collider, Some(handle));
    // At once, for an impulse that comes before the next step.
    world.bodies[handle].recompute_mass_properties_from_colliders(&world.colliders);
}

/// The system's `atan2` was a tenth of all that the engine adds to a step, and differs between systems.
/// The polynomial is 4.4.49 of Abramowitz and Stegun's *Handbook of Mathematical Functions*.
#[inline]
pub fn angle_of(rotation: &Rotation) -> f32 {
    const TERMS: [f32; 9] = [
        1.0,
        -0.333_331_45,
        0.199_935_51,
        -0.142_089,
        0.106_562_64,
        -0.075_289_64,
        0.042_909_615,
        -0.016_165_737,
        0.002_866_225_7,
    ];
    let (across, up) = (rotation.re.abs(), rotation.im.abs());
    let slope = across.min(up) / across.max(up);
    let octant = slope * TERMS.iter().rev().fold(0.0, |sum, term| sum * (slope * slope) + term);
    let quadrant = if up > across { FRAC_PI_2 - octant } else { octant };
    (if rotation.re < 0.0 { PI - quadrant } else { quadrant }).copysign(rotation.im)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_angle_is_right_to_a_millionth_all_the_way_round() {
        for angle in (-3141..=3141).map(|thousandths| thousandths as f32 / 1000.0) {
            assert!((angle_of(&Rotation::new(angle)) - angle).abs() < 1e-6, "{angle}");
        }
    }
}
