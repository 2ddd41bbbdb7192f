use super::*;
use crate::limits;
use crate::services::scene::placement::Placement;

fn alone(entities: impl IntoIterator<Item = EntitySpec>, kinds: impl IntoIterator<Item = Kind>) -> Runner {
    open(&scene(entities), registry(kinds), Mode::Standalone)
}

#[test]
fn a_read_sees_the_last_step_even_after_a_write() {
    let swap = |name, from, to| {
        ticking(name, move |context| {
            let old = context.get(id(1), to);
            context.set(id(1), to, context.get(id(1), from).unwrap())?;
            assert_eq!(context.get(id(1), to), old);
            Ok(())
        })
    };
    let pair = entity("pair", &[("x", Value::Int(1)), ("y", Value::Int(2))], &["forth", "back"]);
    let mut runner = alone([pair], [swap("forth", "x", "y"), swap("back", "y", "x")]);
    assert_eq!(run(&mut runner, 2), [""; 0]);
    assert_eq!(runner.variables(id(1)), [("x".into(), Value::Int(2)), ("y".into(), Value::Int(1))]);
}

#[test]
fn writes_and_messages_apply_in_entity_and_then_aspect_order() {
    // The last of them writes first, from an earlier kind of hook.
    let writer = |name: &'static str, on: &'static str| {
        kind(name, move |context, hook| match hook {
            "start" => context
                .set_timer("now", 1, false)
                .and(context.subscribe("go"))
                .and(context.publish("go", Value::Int(0))),
            _ if hook.starts_with(on) && context.get(id(1), "x") == Some(Value::text("")) => {
                context.unsubscribe("go")?;
                context.set(id(1), "x", Value::text(name)).and(context.publish("who", Value::text(name)))
            }
            _ => Ok(()),
        })
    };
    let ear = kind("ear", |context, hook| match hook {
        "start" => context.watch(id(1), "x").and(context.subscribe("who")),
        _ => context.say(hook),
    });
    let entities = [entity("one", &[("x", Value::text(""))], &["a", "b", "ear"]), entity("two", &[], &["c"])];
    let mut runner =
        alone(entities, [writer("a", "timer"), writer("b", "timer"), writer("c", "message"), ear]);
    let mut heard = run(&mut runner, 3);
    heard.dedup();
    let expected = ["set x a", "set x b", "set x c", "message who a", "message who b", "message who c"];
    assert_eq!(heard, expected.map(|hook| format!("`ear` of `one`: {hook}")));
    assert_eq!(value(&mut runner, id(1), "x"), Value::text("c"));
}

#[test]
fn hooks_come_when_they_are_due() {
    let diary = kind("diary", |context, hook| {
        if hook == "start" {
            context.set_timer("once", 2, false)?;
            context.set_timer("often", 3, true)?;
            context.set_timer("never", 1, false)?;
            context.cancel_timer("never")?;
            context.watch(context.entity(), "later")?;
        }
        let later = context.get(context.entity(), "later").unwrap_or_default();
        context.say(&format!("{} {hook} ({later})", context.step()))
    });
    let mut runner = alone([entity("e", &[], &["diary"])], [diary]);
    let mut told = run(&mut runner, 4);
    runner.edit(Edit::Set(id(1), "later".into(), Value::Int(7))).unwrap();
    told.extend(run(&mut runner, 3));
    runner.edit(Edit::Despawn(id(1))).unwrap();
    told.extend(run(&mut runner, 5));
    let told: Vec<_> = told.iter().map(|line| line.split_once(": ").unwrap().1).collect();
    let expected = [
        "1 start (nothing)",
        "3 timer once (nothing)",
        "4 timer often (nothing)",
        "5 set later 7 (7)",
        "7 timer often (7)",
        "8 stop (7)",
    ];
    assert_eq!(told, expected);
}

#[test]
fn a_fault_stops_that_aspect_alone_and_undoes_its_hook() {
    type Slip = fn(&mut Context) -> Outcome;
    let slips: [(Slip, &str); 9] = [
        (|_| Err(Fault::at("own.rhai", Some(3), "no")), "own.rhai, line 3: no"),
        (|_| panic!("oh"), "scene.xml, line 9: it broke down: oh"),
        (|context| context.set(id(1), "n", Value::Bool(true)), "`n` has the type int, not bool"),
        (|context| context.set(id(1), "f", Value::Float(f64::NAN)), "not a finite number"),
        (|context| context.set(id(1), &"n".repeat(999), Value::Int(1)), "a name may have"),
        (|context| context.publish("t", Value::text(&"n".repeat(1 << 20))), "a value may take"),
        (
            |context| context.publish("t", (0..20).fold(Value::Nothing, |v, _| Value::List([v].into()))),
            "nest",
        ),
        (|context| context.despawn(EntityId::SCENE), "cannot be removed"),
        (
            |context| (0..).try_for_each(|_| context.publish("t", Value::text(&"n".repeat(9999)))),
            "in one step",
        ),
    ];
    for (slip, cause) in slips {
        let count = ticking("count", |context| context.set(id(1), "n", Value::Int(context.step() as i64)));
        let bad = ticking("bad", move |context| {
            context.set(id(1), "trace", Value::Int(1)).and_then(|()| slip(context))
        });
        let mut spec = entity("e", &[("n", Value::Int(0))], &["count", "bad"]);
        spec.aspects[1].origin = Some(Origin { file: "scene.xml".into(), line: Some(9) });
        let mut runner = alone([spec], [count, bad]);
        let told = run(&mut runner, 5);
        assert!(
            matches!(&told[..], [line] if line.contains(cause) && line.ends_with("`bad` of `e`")),
            "{told:?}"
        );
        assert_eq!(runner.variables(id(1)), [("n".into(), Value::Int(5))]);
    }
}

#[test]
fn a_failed_aspect_starts_again_when_it_is_replaced() {
    let good = kind("good", |context, hook| context.say(hook));
    let mut runner = alone([entity("e", &[], &["god"])], [good]);
    assert!(run(&mut runner, 1)[0].contains("Did you mean `good`?"));
    let aspect = runner.aspects_of(id(1))[0].id;
    runner.edit(Edit::Replace(aspect, AspectSpec::of("good"))).unwrap();
    assert_eq!(run(&mut runner, 2), ["`good` of `e`: start"]);
    runner.edit(Edit::Replace(aspect, AspectSpec::of("good"))).unwrap();
    assert_eq!(run(&mut runner, 2), ["`good` of `e`: stop", "`good` of `e`: start"]);
    assert_eq!(runner.close().len(), 1);
}

#[test]
fn a_new_entity_has_its_id_at_once_and_reuses_no_watch() {
    let maker = ticking("maker", |context| {
        let made = context.spawn(entity("made", &[], &[]))?;
        context.set(made, "born", Value::Int(context.step() as i64))?;
        context.named("made").collect::<Vec<_>>().into_iter().try_for_each(|old| context.despawn(old))
    });
    let first = EntityId { creator: 1, number: 0 };
    let ear = kind(
        "ear",
        move |context, hook| if hook == "start" { context.watch(first, "born") } else { context.say(hook) },
    );
    let mut runner = alone([entity("e", &[], &["maker", "ear"])], [maker, ear]);
    assert_eq!(run(&mut runner, 50), ["`ear` of `e`: set born 2"]);
    assert_eq!(value(&mut runner, EntityId { creator: 1, number: 48 }, "born"), Value::Int(50));
    assert_eq!(runner.entities().len(), 3);
    assert!(runner.director.world.slots.len() <= 2);
}

#[test]
fn the_director_holds_a_scene_to_its_limits() {
    let hoard = kind("hoard", |context, _| {
        (0..=limits::ENTITY_VARIABLES).try_for_each(|n| context.set(id(1), &n.to_string(), Value::Int(0)))
    });
    let echo = kind("echo", |context, _| {
        context.subscribe("t")?;
        (0..500).try_for_each(|_| context.publish("t", Value::Nothing))
    });
    let mut runner = alone([entity("e", &[], &["hoard", "echo"])], [hoard, echo]);
    let told = run(&mut runner, 3);
    assert!(
        told[0].contains("256 variables") && told[1].contains("messages at most") && told.len() == 2,
        "{told:?}"
    );
}

#[test]
fn parameters_count_against_a_scenes_memory_for_as_long_as_their_aspects_last() {
    let bulky = AspectSpec::of("graphics").with("", Value::text(&"x".repeat(1000)));
    let hoard = ticking("hoard", move |context| context.attach(id(1), bulky.clone()));
    let mut runner = alone([entity("e", &[], &["hoard"])], [hoard]);
    let taken = limits::SCENE_HEAP_BYTES - 2500;
    runner.director.world_mut().heap_bytes = taken;
    let told = run(&mut runner, 9);
    assert!(matches!(&told[..], [line] if line.contains("parameters may hold 256 MiB")), "{told:?}");
    let [_, first, second, _] = runner.aspects_of(id(1)).try_into().unwrap();
    runner.edit(Edit::Replace(first.id, AspectSpec::of("graphics"))).unwrap();
    runner.edit(Edit::Detach(second.id)).unwrap();
    assert_eq!(runner.director.world.heap_bytes, taken + 1000);
}

#[test]
fn many_aspects_share_one_limit_in_a_step_however_small_their_effects() {
    for size in [300, limits::SCENE_VALUE_BYTES] {
        let mut context = Context::new(Arc::default(), Arc::new(NoAssets), None);
        let (text, mut published) = (Value::text(&"x".repeat(size)), 0);
        let refusal = (1..100).find_map(|serial| {
            context.aspect = AspectId { entity: id(1), serial };
            context.effects.acts.clear();
            let mut publish = || context.publish("", text.clone()).map(|()| published += size);
            (0..limits::SCENE_EFFECT_BYTES / 2 / size).find_map(|_| publish().err())
        });
        assert!(refusal.unwrap().cause.contains("512 MiB in one step"));
        assert!((400 << 20..=512 << 20).contains(&published), "{published}");
        context.aspect.serial += 1;
        assert_eq!(context.set(id(1), "modest", Value::Int(1)), Ok(()));
    }
}

#[test]
fn what_one_aspect_is_refused_costs_the_others_nothing() {
    let mut context = Context::new(Arc::default(), Arc::new(NoAssets), None);
    let text = Value::text(&"x".repeat(limits::SCENE_VALUE_BYTES));
    for serial in [1, 2] {
        context.aspect = AspectId { entity: id(1), serial };
        let tries = (1 << 30) / limits::SCENE_VALUE_BYTES;
        let published = (0..tries).filter(|_| context.publish("", text.clone()).is_ok()).count();
        assert!((2..tries).contains(&published), "{published}");
    }
}

#[test]
fn a_watch_lasts_until_its_aspect_goes_whoever_else_comes_and_goes() {
    let ear = kind("ear", |context, hook| match hook {
        "start" => context.watch(id(1), "angle"),
        "stop" => Ok(()),
        _ => context.say("heard"),
    });
    let mut runner = alone([entity("body", &[], &["physics"])], [ear]);
    run(&mut runner, 3);
    let mut ears = Vec::new();
    for (is_added, listening) in [(true, 1), (true, 2), (false, 1), (false, 0), (true, 1)] {
        if is_added {
            ears.push(runner.spawn(&entity("", &[], &["ear"])).unwrap());
        } else {
            runner.edit(Edit::Despawn(ears.remove(0))).unwrap();
        }
        run(&mut runner, 1);
        assert_eq!(run(&mut runner, 2).len(), 2 * listening);
    }
}

#[test]
fn a_wrong_edit_is_refused_and_an_int_fits_a_float() {
    let mut runner = alone([entity("e", &[("f", Value::Float(0.5))], &[])], []);
    for edit in [
        Edit::Set(id(1), "f".into(), Value::text("x")),
        Edit::Set(id(2), "f".into(), Value::Int(1)),
        Edit::Despawn(EntityId::SCENE),
        Edit::Detach(AspectId { entity: id(1), serial: 1 }),
    ] {
        assert!(runner.edit(edit.clone()).is_err(), "{edit:?}");
    }
    runner.edit(Edit::Set(id(1), "f".into(), Value::Int(2))).unwrap();
    assert_eq!(value(&mut runner, id(1), "f"), Value::Float(2.0));
}

#[test]
fn an_aspect_goes_to_the_least_loaded_node_that_is_able() {
    let (own, mut placement) = (kind("own", |_, _| Ok(())), Placement::default());
    placement.join(NodeId(0), Offer::named("host"));
    placement.join(NodeId(1), Offer { strength: 3.0, ..Offer::named("strong") });
    placement.join(NodeId(2), Offer { kinds: Some(vec!["other".into()]), ..Offer::named("unable") });
    let mut place = |kind: &Kind| {
        let mut counts = [0; 3];
        for _ in 0..40 {
            let node = placement.choose(kind).unwrap();
            placement.count(node, kind, 1);
            counts[usize::from(node.0)] += 1;
        }
        counts
    };
    assert_eq!(place(&own), [10, 30, 0]);
    assert_eq!(place(&kind("other", |_, _| Ok(())).shared()), [0, 0, 40]);
    assert_eq!(place(&kind("near", |_, _| Ok(())).host_only()), [40, 0, 0]);
}
