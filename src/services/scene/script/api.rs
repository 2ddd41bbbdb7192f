//! The functions through which a script sees and changes its scene. `docs/scenes.md` lists them.

use super::values::{from_script, number, to_script};
use crate::engine::world::Rng;
use crate::runtime::primitives::lock;
use crate::services::scene;
use crate::services::scene::{AspectSpec, Context, EntityId, EntitySpec, Origin, Value};
use crate::services::script::{Outcome, off_the_clock};
use rhai::{Array, Dynamic, Engine, Map, NativeCallContext};
use std::cell::RefCell;
use std::sync::{Arc, Mutex};

/// What belongs to the running hook, besides its context.
pub struct Call {
    pub rng: Rng,
    pub spec: Arc<AspectSpec>,
    /// The script's file.
    pub path: Arc<str>,
    pub sender: Option<EntityId>,
    /// What `scripts()` gave, so that a call waits for the host only once.
    pub scripts: Option<Result<Vec<String>, String>>,
}

thread_local! {
    static CONTEXT: Mutex<Option<Context>> = const { Mutex::new(None) };
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// Opens the scene to the script that `work` runs, and gives back the random numbers as it left them.
pub fn during<T>(context: &mut Context, call: Call, work: impl FnOnce() -> T) -> (T, Option<Rng>) {
    CALL.set(Some(call));
    let done = CONTEXT.with(|place| context.lend(place, work));
    (done, CALL.take().map(|call| call.rng))
}

const OUTSIDE: &str = "the scene can be reached only from within a hook, such as `fn on_start()`";

fn act<T>(work: impl FnOnce(&mut Context) -> scene::Outcome<T>) -> Outcome<T> {
    CONTEXT.with(|place| {
        let mut context = lock(place);
        work(context.as_mut().ok_or(OUTSIDE)?).map_err(|fault| fault.cause.into())
    })
}

fn look<T>(work: impl FnOnce(&Context) -> T) -> Outcome<T> {
    act(|context| Ok(work(context)))
}

fn of_call<T>(work: impl FnOnce(&mut Call) -> T) -> Outcome<T> {
    CALL.with_borrow_mut(|call| call.as_mut().map(work).ok_or_else(|| OUTSIDE.into()))
}

fn me() -> Outcome<EntityId> {
    look(Context::entity)
}

fn or_nothing(value: Option<impl Clone + Send + Sync + 'static>) -> Dynamic {
    value.map_or(Dynamic::UNIT, Dynamic::from)
}

pub fn register(engine: &mut Engine) {
    register_variables(engine);
    register_entities(engine);
    register_events(engine);
    engine
        .register_fn("step", || look(|context| context.step() as i64))
        .register_fn("time", || look(|context| context.step() as f64 * context.step_seconds()))
        .register_fn("parameter", |name: &str| {
            of_call(|call| or_nothing(call.spec.parameter(name).map(to_script)))
        })
        .register_fn("random", fraction)
        .register_fn("random", random);
    // A script that has said all that it may in one step is stopped by its next effect.
    engine.on_print(|text| _ = act(|context| context.say(text)));
    engine.on_debug(|text, _, place| {
        _ = act(|context| context.say(&format!("line {}: {text}", place.line().unwrap_or(0))))
    });
}

fn register_variables(engine: &mut Engine) {
    let get =
        |entity, name: &str| look(|context| or_nothing(context.get(entity, name).as_ref().map(to_script)));
    let set = |entity, name: &str, value: Dynamic| {
        from_script(&value).and_then(|value| act(|context| context.set(entity, name, value)))
    };
    let watch = |entity, name: &str| act(|context| context.watch(entity, name));
    engine
        .register_fn("get", get)
        .register_fn("get", move |name: &str| get(me()?, name))
        .register_fn("set", set)
        .register_fn("set", move |name: &str, value: Dynamic| set(me()?, name, value))
        .register_fn("watch", watch)
        .register_fn("watch", move |name: &str| watch(me()?, name));
}

fn register_entities(engine: &mut Engine) {
    let attach = |from: NativeCallContext, entity: EntityId, aspect: Dynamic| {
        aspect_of(&from, &aspect).and_then(|spec| act(|context| context.attach(entity, spec)))
    };
    engine
        .register_fn("me", me)
        .register_fn("scene", || EntityId::SCENE)
        .register_fn("find", |name: &str| look(|context| or_nothing(context.named(name).next())))
        .register_fn("find_all", |name: &str| {
            look(|context| context.named(name).map(Dynamic::from).collect::<Array>())
        })
        .register_fn("entities", || look(|context| context.entities().map(Dynamic::from).collect::<Array>()))
        .register_fn("exists", |entity: EntityId| look(|context| context.exists(entity)))
        .register_fn("name", |entity: EntityId| {
            look(|context| or_nothing(context.name_of(entity).map(str::to_owned)))
        })
        .register_fn("create", create)
        .register_fn("create", |from: NativeCallContext, name: &str, variables: Map| {
            create(from, name, variables, Array::new())
        })
        .register_fn("remove", |entity: EntityId| act(|context| context.despawn(entity)))
        .register_fn("scripts", scripts)
        .register_fn("attach", attach)
        .register_fn("detach", |entity: EntityId, name: &str| act(|context| context.detach(entity, name)));
}

fn register_events(engine: &mut Engine) {
    for (function, repeats) in [("after", false), ("every", true)] {
        engine.register_fn(function, move |steps: i64, name: &str| {
            act(|context| context.set_timer(name, steps.max(0) as u64, repeats))
        });
    }
    let publish = |topic: &str, value: Dynamic| {
        from_script(&value).and_then(|value| act(|context| context.publish(topic, value)))
    };
    engine
        .register_fn("cancel", |name: &str| act(|context| context.cancel_timer(name)))
        .register_fn("subscribe", |topic: &str| act(|context| context.subscribe(topic)))
        .register_fn("unsubscribe", |topic: &str| act(|context| context.unsubscribe(topic)))
        .register_fn("publish", publish)
        .register_fn("publish", move |topic: &str| publish(topic, Dynamic::UNIT))
        .register_fn("sender", || of_call(|call| or_nothing(call.sender)));
}

fn create(from: NativeCallContext, name: &str, variables: Map, aspects: Array) -> Outcome<EntityId> {
    let aspects = aspects.iter().map(|aspect| aspect_of(&from, aspect)).collect::<Outcome<_>>()?;
    let Value::Map(variables) = from_script(&variables.into())? else { unreachable!("a map stays a map") };
    let spec = EntitySpec { name: name.into(), variables: variables.into(), aspects };
    act(|context| context.spawn(spec))
}

/// The names of the scene's script files, for `attach`.
fn scripts() -> Outcome<Array> {
    let names = match of_call(|call| call.scripts.take())? {
        Some(names) => names,
        None => look(|context| off_the_clock(|| context.assets_of_type("rhai")))?,
    };
    of_call(|call| call.scripts.insert(names).clone())?
        .map(|names| names.into_iter().map(Dynamic::from).collect())
        .map_err(Into::into)
}

/// A kind's name, or a map of `kind`, `name` and parameters.
fn aspect_of(from: &NativeCallContext, aspect: &Dynamic) -> Outcome<AspectSpec> {
    let origin =
        Some(Origin { file: of_call(|call| call.path.to_string())?, line: from.call_position().line() });
    let mut parameters = match from_script(aspect)? {
        Value::Text(kind) => return Ok(AspectSpec { origin, ..AspectSpec::of(&kind) }),
        Value::Map(parameters) => parameters.into_vec(),
        _ => Vec::new(),
    };
    let mut take =
        |key: &str| Some(parameters.extract_if(.., |entry| entry.0 == key).next()?.1.as_text()?.to_owned());
    let kind =
        take("kind").ok_or(r#"write an aspect as "physics", or as #{ kind: "script", file: "a.rhai" }"#)?;
    Ok(AspectSpec { name: take("name").unwrap_or_else(|| kind.clone()), kind, parameters, origin })
}

/// From 0 up to, but not including, 1.
fn fraction() -> Outcome<f64> {
    of_call(|call| f64::from(call.rng.below(u32::MAX)) / f64::from(u32::MAX))
}

/// From `least` up to, but not including, `end`. It is whole if both are.
fn random(least: Dynamic, end: Dynamic) -> Outcome<Dynamic> {
    let (Ok(first), Ok(last)) = (least.as_int(), end.as_int()) else {
        let (least, end) = (number(&least)?, number(&end)?);
        return Ok((least + fraction()? * (end - least)).into());
    };
    match last.checked_sub(first).and_then(|count| u32::try_from(count).ok()) {
        Some(count @ 1..) => of_call(|call| (first + i64::from(call.rng.below(count))).into()),
        _ => {
            Err(format!("`random({first}, {last})` needs from 1 to {} numbers to choose from", u32::MAX)
                .into())
        }
    }
}
