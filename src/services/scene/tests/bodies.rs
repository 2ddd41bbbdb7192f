//! The built-in aspects.

use super::*;

const BALL: EntityId = id(2);

fn yard(more: &[&str], kinds: impl IntoIterator<Item = Kind>) -> Runner {
    let floor = [("body", Value::text("fixed")), ("size", Value::Vector([100.0, 2.0]))];
    let ball = [("shape", Value::text("circle")), ("position", Value::Vector([0.0, 3.0]))];
    let entities = [
        entity("floor", &floor, &["physics"]),
        entity("ball", &ball, &[&["physics", "graphics"], more].concat()),
    ];
    open(&scene(entities), registry(kinds), Mode::Standalone)
}

fn place(runner: &mut Runner, entity: EntityId) -> [f64; 2] {
    value(runner, entity, "position").as_vector().unwrap()
}

fn set(runner: &mut Runner, entity: EntityId, name: &str, value: Value) {
    runner.edit(Edit::Set(entity, name.into(), value)).unwrap();
}

#[test]
fn a_ball_lands_once_and_is_drawn_where_it_lies() {
    let ear = kind(
        "ear",
        |context, hook| if hook == "start" { context.subscribe("collision") } else { context.say(hook) },
    );
    let mut runner = yard(&["ear"], [ear]);
    let told = run(&mut runner, 200);
    assert!(matches!(&told[..], [line] if line.contains("message collision #0.")), "{told:?}");
    let [_, height] = place(&mut runner, BALL);
    assert!((height - 1.5).abs() < 0.02, "{height}");
    set(&mut runner, BALL, "colour", Value::text("#10203040"));
    runner.step();
    let [figure] = &runner.figures()[..] else { panic!() };
    assert_eq!((figure.position[1], figure.colour), (height as f32, Some([0x10, 0x20, 0x30, 0x40])));
    set(&mut runner, BALL, "visible", Value::Bool(false));
    runner.step();
    assert_eq!(runner.figures(), []);
}

#[test]
fn a_sleeping_body_writes_nothing_until_sleeping_is_turned_off() {
    let mut runner = yard(&[], []);
    run(&mut runner, 400);
    assert_eq!(runner.director.news.writes.len(), 0);
    set(&mut runner, EntityId::SCENE, "sleeping", Value::Bool(false));
    run(&mut runner, 400);
    assert_eq!(runner.director.news.writes.len(), 4);
}

#[test]
fn a_write_moves_a_body_even_if_physics_writes_after_it() {
    let mover = kind("mover", |context, hook| match hook {
        "start" => context.set_timer("go", 5, false),
        _ => context.set(BALL, "position", Value::Vector([20.0, 9.0])),
    });
    let mut runner = yard(&[], [mover]);
    runner.edit(Edit::Attach(id(1), AspectSpec::of("mover"))).unwrap();
    run(&mut runner, 8);
    assert_eq!(place(&mut runner, BALL)[0], 20.0);
    set(&mut runner, BALL, "impulse", Value::Vector([5.0, 0.0]));
    run(&mut runner, 8);
    assert!(place(&mut runner, BALL)[0] > 20.5);
}

#[test]
fn a_wrong_variable_stops_one_body_and_not_the_physics() {
    for (name, wrong, cause) in [
        ("shape", Value::text("cirlce"), "Did you mean `circle`?"),
        ("density", Value::Int(-1), "negative"),
        ("size", Value::Vector([0.0, 1.0]), "at least"),
        ("velocity", Value::Vector([1e30, 0.0]), "must lie within"),
        ("position", Value::Int(3), "the type vector, not int"),
    ] {
        let mut runner = yard(&[], []);
        runner.spawn(&entity("odd", &[(name, wrong)], &["physics"])).unwrap();
        let told = run(&mut runner, 20);
        assert!(matches!(&told[..], [line] if line.contains(cause)), "{told:?}");
        assert!(place(&mut runner, BALL)[1] < 2.9);
    }
}

#[test]
fn the_pointer_drags_a_kinematic_body_through_the_others() {
    let mut runner = yard(&[], []);
    let mut spoon = entity(
        "spoon",
        &[("body", Value::text("kinematic")), ("position", Value::Vector([-3.0, 1.6]))],
        &["physics"],
    );
    spoon.aspects.push(AspectSpec::of("input").with("pointer", Value::text("position")));
    let spoon = runner.spawn(&spoon).unwrap();
    run(&mut runner, 60);
    for step in 0..60 {
        runner.input(Input::Pointer { position: [f64::from(step) / 10.0 - 3.0, 1.6], is_pressed: true });
        runner.step();
    }
    assert_eq!(value(&mut runner, spoon, "pressed"), Value::Bool(true));
    assert!(place(&mut runner, BALL)[0] > 3.0);
}

/// One body, whose id is 1, among others and without gravity unless it `falls`.
fn bodies(falls: bool, all: &[&[(&str, Value)]]) -> Runner {
    let entities: Vec<_> = all.iter().map(|variables| entity("probe", variables, &["physics"])).collect();
    let mut runner = open(&scene(entities), registry([]), Mode::Standalone);
    if !falls {
        set(&mut runner, EntityId::SCENE, "gravity", Value::Vector([0.0; 2]));
    }
    runner
}

#[test]
fn a_body_moves_as_its_variables_say_for_a_second() {
    let (kinematic, fixed) = (("body", Value::text("kinematic")), ("body", Value::text("fixed")));
    let velocity = |x| ("velocity", Value::Vector([x, 0.0]));
    let force = ("force", Value::Vector([4.0, 0.0]));
    let dynamic = Some(("body", Value::text("dynamic")));
    for (falls, variables, later, expected) in [
        (true, vec![("solid", Value::Bool(false))], None, [0.0, -4.905]),
        (true, vec![("density", Value::Float(0.0))], None, [0.0, -4.905]),
        (false, vec![velocity(1000.0)], None, [1000.0, 0.0]),
        (false, vec![velocity(0.01)], None, [0.01, 0.0]),
        (true, vec![kinematic.clone(), velocity(5.0)], None, [5.0, 0.0]),
        (true, vec![kinematic.clone()], Some(velocity(5.0)), [5.0, 0.0]),
        (false, vec![kinematic, force.clone()], dynamic.clone(), [2.0, 0.0]),
        (false, vec![fixed, force, velocity(3.0)], dynamic, [5.0, 0.0]),
    ] {
        let mut runner = bodies(falls, &[&variables]);
        later.into_iter().for_each(|(name, value)| set(&mut runner, id(1), name, value));
        assert_eq!(run(&mut runner, 60), [""; 0], "{variables:?}");
        let [x, y] = place(&mut runner, id(1));
        let error = (x - expected[0]).hypot(y - expected[1]) / expected[0].hypot(expected[1]);
        assert!(error < 0.04, "{variables:?} ends at {x}, {y}");
    }
}

#[test]
fn a_fast_spin_is_kept_and_turns_the_body_that_far() {
    for kind in ["dynamic", "kinematic"] {
        let mut runner = bodies(false, &[&[("body", Value::text(kind)), ("spin", Value::Float(100.0))]]);
        run(&mut runner, 3);
        let [spin, angle] = ["spin", "angle"].map(|name| value(&mut runner, id(1), name).as_float().unwrap());
        assert!(
            spin == 100.0 && (angle - (5.0 - std::f64::consts::TAU)).abs() < 0.05,
            "{kind}: {spin}, {angle}"
        );
    }
}

#[test]
fn bare_rapier_follows_the_scene_even_when_a_body_spins_fast() {
    let floor = [("body", Value::text("fixed")), ("position", Value::Vector([0.0, -2.0]))];
    let runner = bodies(false, &[&[("spin", Value::Float(100.0))], &floor]);
    assert!(crate::services::scene::BareLoop::record(runner, 60).unwrap().time().is_some());
}

#[test]
fn every_kind_of_moving_body_hears_of_a_wall_unless_it_is_not_solid() {
    let ear = || {
        kind(
            "ear",
            |context, hook| if hook == "start" { context.subscribe("collision") } else { context.say(hook) },
        )
    };
    for (mover, wall, speed, solid) in [
        ("kinematic", "fixed", 5.0, true),
        ("kinematic", "kinematic", 5.0, true),
        ("dynamic", "fixed", 1000.0, true),
        ("dynamic", "fixed", 5.0, false),
    ] {
        let moving = [
            ("body", Value::text(mover)),
            ("velocity", Value::Vector([speed, 0.0])),
            ("solid", Value::Bool(solid)),
        ];
        let standing = [
            ("body", Value::text(wall)),
            ("position", Value::Vector([3.0, 0.0])),
            ("size", Value::Vector([1.0, 100.0])),
        ];
        let entities =
            [entity("mover", &moving, &["physics", "ear"]), entity("wall", &standing, &["physics"])];
        let told = run(&mut open(&scene(entities), registry([ear()]), Mode::Standalone), 60);
        assert_eq!(
            told.iter().any(|line| line.contains("collision")),
            solid,
            "{mover} {wall} {speed}: {told:?}"
        );
    }
}

#[test]
fn a_value_that_cannot_be_honoured_stops_that_body_alone_and_names_it() {
    for variables in [
        vec![("force", Value::Vector([3e38, 0.0])), ("density", Value::Float(1e-9))],
        vec![("velocity", Value::Vector([3e38, 0.0])), ("position", Value::Vector([3.3e38, 0.0]))],
        vec![
            ("body", Value::text("kinematic")),
            ("velocity", Value::Vector([3e38, 0.0])),
            ("position", Value::Vector([3.3e38, 0.0])),
        ],
        vec![("size", Value::Vector([1e-30, 1e-30]))],
        vec![("density", Value::Float(3e38)), ("size", Value::Vector([10.0, 10.0]))],
    ] {
        let mut runner = bodies(true, &[&variables, &[("position", Value::Vector([0.0, -100.0]))]]);
        let told = run(&mut runner, 60);
        assert!(matches!(&told[..], [line] if line.contains("`probe`")), "{variables:?}: {told:?}");
        assert!(place(&mut runner, id(2))[1] < -104.0);
    }
}
