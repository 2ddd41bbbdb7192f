//! What a variable holds and a message carries.

use super::id::EntityId;
use crate::engine::world::mix;
use crate::limits;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::cell::Cell;
use std::fmt;
use std::mem::discriminant;

/// A variable keeps the type of its first value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// The content of a message that has none. No variable holds it.
    #[default]
    Nothing,
    Bool(bool),
    Int(i64),
    Float(f64),
    Vector([f64; 2]),
    Entity(EntityId),
    Text(Box<str>),
    List(#[serde(deserialize_with = "nested")] Box<[Value]>),
    Map(#[serde(deserialize_with = "nested")] Box<[(String, Value)]>),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Vector(_) => "vector",
            Self::Entity(_) => "entity",
            Self::Text(_) => "text",
            Self::List(_) => "list",
            Self::Map(_) => "map",
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = *self { Some(value) } else { None }
    }

    /// An int counts too.
    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Float(value) => Some(value),
            Self::Int(value) => Some(value as f64),
            _ => None,
        }
    }

    pub fn as_vector(&self) -> Option<[f64; 2]> {
        if let Self::Vector(value) = *self { Some(value) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(value) = self { Some(value) } else { None }
    }

    /// This value as the variable `name`, which holds `held`, would store it. An int becomes a float.
    pub(super) fn fitted(self, name: &str, held: Option<&Self>) -> Result<Self, String> {
        match (self, held) {
            (Self::Nothing, _) => Err(format!("`{name}` cannot be set to nothing")),
            (Self::Int(value), Some(Self::Float(_))) => Ok(Self::Float(value as f64)),
            (value, Some(held)) if discriminant(&value) != discriminant(held) => {
                Err(format!("`{name}` has the type {}, not {}", held.type_name(), value.type_name()))
            }
            (value, _) => value.check().map(|()| value).map_err(|cause| format!("`{name}`: {cause}")),
        }
    }

    /// Refuses a value that is too large, too deep or not a number.
    pub(super) fn check(&self) -> Result<(), String> {
        self.check_within(limits::SCENE_VALUE_DEPTH)?;
        if self.heap_bytes() > limits::SCENE_VALUE_BYTES {
            return Err(format!("a value may take {} bytes at most", limits::SCENE_VALUE_BYTES));
        }
        Ok(())
    }

    fn check_within(&self, depth: usize) -> Result<(), String> {
        match self {
            Self::Float(value) if !value.is_finite() => Err(format!("{value} is not a finite number")),
            Self::Vector(parts) => parts.iter().try_for_each(|&part| Self::Float(part).check_within(depth)),
            Self::List(_) | Self::Map(_) if depth == 0 => Err(too_deep()),
            Self::List(items) => items.iter().try_for_each(|item| item.check_within(depth - 1)),
            Self::Map(items) => items.iter().try_for_each(|(_, item)| item.check_within(depth - 1)),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn is_inline(&self) -> bool {
        !matches!(self, Self::Text(_) | Self::List(_) | Self::Map(_))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let with_own = |item: &Self| size_of::<Self>() + item.heap_bytes();
        match self {
            Self::Text(text) => text.len(),
            Self::List(items) => items.iter().map(with_own).sum(),
            Self::Map(items) => items.iter().map(|(key, item)| key.len() + with_own(item)).sum(),
            _ => 0,
        }
    }

    /// Folds this value into `hash`, the same way on every platform.
    pub(super) fn hashed(&self, hash: u64) -> u64 {
        let fold = |words: &[u64]| words.iter().fold(hash, |hash, &word| mix(hash ^ word));
        match self {
            Self::Nothing => fold(&[1]),
            Self::Bool(value) => fold(&[2, u64::from(*value)]),
            Self::Int(value) => fold(&[3, value.cast_unsigned()]),
            Self::Float(value) => fold(&[4, value.to_bits()]),
            Self::Vector([x, y]) => fold(&[5, x.to_bits(), y.to_bits()]),
            Self::Entity(id) => fold(&[6, id.creator.into(), id.number.into()]),
            Self::Text(text) => hashed_text(fold(&[7]), text),
            Self::List(items) => {
                items.iter().fold(fold(&[8, items.len() as u64]), |hash, item| item.hashed(hash))
            }
            Self::Map(items) => items.iter().fold(fold(&[9, items.len() as u64]), |hash, (key, item)| {
                item.hashed(hashed_text(hash, key))
            }),
        }
    }
}

pub(super) fn hashed_text(hash: u64, text: &str) -> u64 {
    text.bytes().fold(mix(hash ^ text.len() as u64), |hash, byte| mix(hash ^ u64::from(byte)))
}

fn too_deep() -> String {
    format!("lists and maps may nest {} deep at most", limits::SCENE_VALUE_DEPTH)
}

/// Counts the levels while reading, or a few bytes from another node could exhaust the stack.
fn nested<'de, D: Deserializer<'de>, T: Deserialize<'de>>(source: D) -> Result<T, D::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth >= limits::SCENE_VALUE_DEPTH {
        return Err(de::Error::custom(too_deep()));
    }
    DEPTH.set(depth + 1);
    let items = T::deserialize(source);
    DEPTH.set(depth);
    items
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => write!(out, "nothing"),
            Self::Bool(value) => write!(out, "{value}"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Float(value) => write!(out, "{value:?}"),
            Self::Vector([x, y]) => write!(out, "{x:?}, {y:?}"),
            Self::Entity(id) => write!(out, "{id}"),
            Self::Text(text) => write!(out, "{text}"),
            Self::List(items) => {
                write!(out, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join("; "))
            }
            Self::Map(items) => {
                let items: Vec<String> = items.iter().map(|(key, item)| format!("{key}: {item}")).collect();
                write!(out, "{{{}}}", items.join("; "))
            }
        }
    }
}
