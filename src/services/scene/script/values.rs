//! A script's values and a scene's. Whatever a script keeps or hands over must be both.

use crate::limits;
use crate::services::scene::{EntityId, Value};
use crate::services::script::Outcome;
use rhai::{Dynamic, Engine};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector(pub [f64; 2]);

pub fn to_script(value: &Value) -> Dynamic {
    match value {
        Value::Nothing => Dynamic::UNIT,
        Value::Bool(value) => (*value).into(),
        Value::Int(value) => (*value).into(),
        Value::Float(value) => (*value).into(),
        Value::Vector(parts) => Dynamic::from(Vector(*parts)),
        Value::Entity(id) => Dynamic::from(*id),
        Value::Text(text) => (**text).into(),
        Value::List(items) => Dynamic::from_array(items.iter().map(to_script).collect()),
        Value::Map(items) => {
            Dynamic::from_map(items.iter().map(|(key, item)| (key.into(), to_script(item))).collect())
        }
    }
}

pub fn from_script(value: &Dynamic) -> Outcome<Value> {
    if let Ok(letter) = value.as_char() {
        return Ok(Value::Text(letter.to_string().into()));
    }
    weigh(value).map_err(|cause| format!("the value {cause}"))?;
    Ok(weighed(value))
}

/// Converts a value that has passed [`weigh`].
pub fn weighed(value: &Dynamic) -> Value {
    if let Ok(items) = value.as_array_ref() {
        Value::List(items.iter().map(weighed).collect())
    } else if let Ok(items) = value.as_map_ref() {
        Value::Map(items.iter().map(|(key, item)| (key.to_string(), weighed(item))).collect())
    } else if let Ok(text) = value.as_immutable_string_ref() {
        Value::text(&text)
    } else {
        plain(value).unwrap_or_default()
    }
}

fn plain(value: &Dynamic) -> Option<Value> {
    (value.as_int().ok().map(Value::Int))
        .or_else(|| value.as_float().ok().map(Value::Float))
        .or_else(|| value.as_bool().ok().map(Value::Bool))
        .or_else(|| value.as_unit().ok().map(|()| Value::Nothing))
        .or_else(|| value.read_lock::<Vector>().map(|vector| Value::Vector(vector.0)))
        .or_else(|| value.read_lock::<EntityId>().map(|id| Value::Entity(*id)))
}

/// The bytes that a value counts as, or why it cannot be kept.
pub fn weigh(value: &Dynamic) -> Result<usize, String> {
    let bytes = weigh_within(value, limits::SCENE_VALUE_DEPTH)?;
    if bytes > limits::SCRIPT_STATE_BYTES {
        return Err(format!("is larger than the limit of {} MiB", limits::SCRIPT_STATE_BYTES >> 20));
    }
    Ok(bytes)
}

fn weigh_within(value: &Dynamic, depth: usize) -> Result<usize, String> {
    if depth == 0 && (value.is_array() || value.is_map()) {
        return Err(format!("nests arrays and maps deeper than the limit of {}", limits::SCENE_VALUE_DEPTH));
    }
    let contents = if let Ok(items) = value.as_array_ref() {
        items.iter().map(|item| weigh_within(item, depth - 1)).sum::<Result<usize, _>>()?
    } else if let Ok(items) = value.as_map_ref() {
        let keys: usize = items.keys().map(|key| size_of::<String>() + key.len()).sum();
        keys + items.values().map(|item| weigh_within(item, depth - 1)).sum::<Result<usize, _>>()?
    } else if let Ok(text) = value.as_immutable_string_ref() {
        text.len()
    } else if plain(value).is_some() {
        0
    } else {
        let what = if value.is_fnptr() { "function" } else { value.type_name() };
        return Err(format!(
            "holds a {what}, but only numbers, bools, strings, vectors, entities, arrays and maps can be kept"
        ));
    };
    Ok(size_of::<Value>() + contents)
}

/// A number, whichever way it was written.
pub fn number(value: &Dynamic) -> Outcome<f64> {
    let number = value.as_float().or_else(|_| value.as_int().map(|whole| whole as f64));
    number.map_err(|other| format!("a number is needed here, not {other}").into())
}

pub fn register(engine: &mut Engine) {
    let scaled = |Vector(parts): Vector, by: f64| Vector(parts.map(|part| part * by));
    let sum = |Vector([x, y]): Vector, Vector([right, up]): Vector| Vector([x + right, y + up]);
    engine
        .register_type_with_name::<Vector>("vector")
        .register_fn("vector", |x: Dynamic, y: Dynamic| -> Outcome<_> {
            Ok(Vector([number(&x)?, number(&y)?]))
        })
        .register_fn("+", sum)
        .register_fn("-", move |left: Vector, right: Vector| sum(left, scaled(right, -1.0)))
        .register_fn("-", move |vector: Vector| scaled(vector, -1.0))
        .register_fn("*", move |vector: Vector, by: Dynamic| number(&by).map(|by| scaled(vector, by)))
        .register_fn("*", move |by: Dynamic, vector: Vector| number(&by).map(|by| scaled(vector, by)))
        .register_fn("/", |Vector(parts): Vector, by: Dynamic| {
            number(&by).map(|by| Vector(parts.map(|part| part / by)))
        })
        .register_fn("==", |left: Vector, right: Vector| left == right)
        .register_fn("!=", |left: Vector, right: Vector| left != right)
        .register_fn("length", |Vector([x, y]): Vector| (x * x + y * y).sqrt())
        .register_type_with_name::<EntityId>("entity")
        .register_fn("==", |left: EntityId, right: EntityId| left == right)
        .register_fn("!=", |left: EntityId, right: EntityId| left != right);
    for (axis, name) in ["x", "y"].into_iter().enumerate() {
        engine.register_get(name, move |vector: &mut Vector| vector.0[axis]);
        engine.register_set(name, move |vector: &mut Vector, to: Dynamic| {
            number(&to).map(|to| vector.0[axis] = to)
        });
    }
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |vector: Vector| format!("({})", Value::Vector(vector.0)));
        engine.register_fn(name, |entity: EntityId| entity.to_string());
    }
}
