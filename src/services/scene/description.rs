//! A scene as plain data, before it runs.

use super::value::Value;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub name: String,
    /// The simulated time that a step takes.
    pub step_seconds: f64,
    /// Fixes what `Context::rng` gives.
    pub seed: u64,
    /// The variables of `EntityId::SCENE`.
    pub variables: Vec<(String, Value)>,
    /// The aspects of `EntityId::SCENE`.
    pub aspects: Vec<AspectSpec>,
    /// They get the ids #0.1, #0.2 and so on.
    pub entities: Vec<EntitySpec>,
}

impl Description {
    /// Those of the scene itself, and then those of each entity.
    pub fn all_aspects(&self) -> impl Iterator<Item = &AspectSpec> {
        self.aspects.iter().chain(self.entities.iter().flat_map(|entity| &entity.aspects))
    }

    pub fn has_aspect(&self, kind: &str) -> bool {
        self.all_aspects().any(|aspect| aspect.kind == kind)
    }
}

impl Default for Description {
    fn default() -> Self {
        Self {
            name: String::new(),
            step_seconds: 1.0 / 60.0,
            seed: 1,
            variables: Vec::new(),
            aspects: Vec::new(),
            entities: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntitySpec {
    /// It may be empty, and need not be unique.
    pub name: String,
    pub variables: Vec<(String, Value)>,
    pub aspects: Vec<AspectSpec>,
}

/// All that a node needs to make an aspect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AspectSpec {
    /// A name in the registry.
    pub kind: String,
    /// Tells it from the entity's other aspects, for `Context::detach` and in lists.
    pub name: String,
    pub parameters: Vec<(String, Value)>,
    /// Where it was declared. A fault that has no place of its own is given this one.
    pub origin: Option<Origin>,
}

impl AspectSpec {
    /// An aspect that is named after its kind.
    pub fn of(kind: &str) -> Self {
        Self { kind: kind.into(), name: kind.into(), ..Self::default() }
    }

    #[cfg(test)]
    pub fn with(mut self, parameter: &str, value: Value) -> Self {
        self.parameters.push((parameter.into(), value));
        self
    }

    pub fn parameter(&self, name: &str) -> Option<&Value> {
        self.parameters.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
}
