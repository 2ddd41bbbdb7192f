//! An entity's shape, and the typed reads that physics and graphics share.

use crate::limits;
use crate::services::scene::{Context, EntityId, Outcome, Value};

/// Centred on the entity's position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outline {
    Box { width: f32, height: f32 },
    Circle { radius: f32 },
}

impl Outline {
    pub(super) const VARIABLES: [&str; 3] = ["shape", "size", "radius"];

    pub(super) fn of(own: Variables<'_>) -> Outcome<Self> {
        let length = |name: &str, length: f32| {
            if length >= LEAST_LENGTH {
                Ok(length)
            } else {
                Err(format!("`{name}` must be {LEAST_LENGTH} at least"))
            }
        };
        match own.text("shape")?.as_deref().unwrap_or("box") {
            "box" => {
                let [width, height] = own.vector("size")?.unwrap_or([1.0, 1.0]);
                Ok(Self::Box { width: length("size", width)?, height: length("size", height)? })
            }
            "circle" => Ok(Self::Circle { radius: length("radius", own.float("radius")?.unwrap_or(0.5))? }),
            other => Err(unknown("shape", other, &["box", "circle"])),
        }
    }
}

const LEAST_LENGTH: f32 = 0.001;

pub(super) fn unknown(what: &str, given: &str, valid: &[&str]) -> crate::services::scene::Fault {
    crate::error::Error::unknown_name(what, given, valid.iter().copied()).to_string().into()
}

/// One entity's variables. Each read gives `None` for one that is missing, and a fault for a wrong type.
#[derive(Clone, Copy)]
pub(super) struct Variables<'a>(pub &'a Context, pub EntityId);

impl<'a> Variables<'a> {
    pub fn own(context: &'a Context) -> Self {
        Self(context, context.entity())
    }

    pub fn float(self, name: &str) -> Outcome<Option<f32>> {
        self.0.get(self.1, name).map(|value| float(name, &value)).transpose()
    }

    pub fn vector(self, name: &str) -> Outcome<Option<[f32; 2]>> {
        self.0.get(self.1, name).map(|value| vector(name, &value)).transpose()
    }

    pub fn bool(self, name: &str) -> Outcome<Option<bool>> {
        self.0.get(self.1, name).map(|value| typed(name, "bool", &value, Value::as_bool)).transpose()
    }

    pub fn text(self, name: &str) -> Outcome<Option<String>> {
        let owned = |value: &Value| value.as_text().map(str::to_owned);
        self.0.get(self.1, name).map(|value| typed(name, "text", &value, owned)).transpose()
    }
}

pub(super) fn float(name: &str, value: &Value) -> Outcome<f32> {
    bounded(name, typed(name, "float", value, Value::as_float)?)
}

pub(super) fn vector(name: &str, value: &Value) -> Outcome<[f32; 2]> {
    let [x, y] = typed(name, "vector", value, Value::as_vector)?;
    Ok([bounded(name, x)?, bounded(name, y)?])
}

fn typed<T>(name: &str, wanted: &str, value: &Value, take: impl Fn(&Value) -> Option<T>) -> Outcome<T> {
    take(value)
        .ok_or_else(|| format!("`{name}` must have the type {wanted}, not {}", value.type_name()).into())
}

/// Products of larger numbers would overflow in the solver, and take every other body with them.
fn bounded(name: &str, number: f64) -> Outcome<f32> {
    if number.abs() > limits::SCENE_MAGNITUDE {
        return Err(format!("`{name}` must lie within {} of 0", limits::SCENE_MAGNITUDE).into());
    }
    Ok(number as f32)
}
