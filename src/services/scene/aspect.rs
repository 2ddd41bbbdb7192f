//! Behaviour that attaches to an entity.

use super::built_in::Figure;
use super::context::Context;
use super::description::Origin;
use super::id::{AspectId, EntityId};
use super::value::Value;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt;

/// The hooks of an aspect. Within a step they come in this order: `stop` or `start`, `variable_set`,
/// `message`, `timer`, `advance`. A hook that fails or panics has no effect, and stops its aspect.
#[allow(unused_variables)]
pub trait Aspect: Send {
    /// In the step after it was attached.
    fn start(&mut self, context: &mut Context) -> Outcome {
        Ok(())
    }

    /// In the step after it or its entity was removed. The entity's variables can still be read.
    fn stop(&mut self, context: &mut Context) -> Outcome {
        Ok(())
    }

    /// See `Context::set_timer`.
    fn timer(&mut self, context: &mut Context, name: &str) -> Outcome {
        Ok(())
    }

    /// For each write of the last step that another aspect made to a variable that this one watches.
    fn variable_set(&mut self, context: &mut Context, written: Written<'_>) -> Outcome {
        Ok(())
    }

    /// For each message of the last step on a topic to which this aspect subscribes.
    fn message(&mut self, context: &mut Context, message: &Message) -> Outcome {
        Ok(())
    }

    /// What `restore` needs to go on from here on another node. Timers, watches and subscriptions are
    /// kept for it.
    fn snapshot(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Takes the place of `start` in an aspect that ran elsewhere before.
    fn restore(&mut self, context: &mut Context, snapshot: &[u8]) -> Outcome {
        Ok(())
    }

    /// Only for a shared kind: once in each step, for all its members.
    fn advance(&mut self, context: &mut Context) -> Outcome {
        Ok(())
    }

    /// Only for a shared kind: a member has gone, whether or not `stop` was called for it.
    fn forget(&mut self, member: AspectId) {}

    /// Only for a shared kind: adds what it shows.
    fn draw(&self, figures: &mut Vec<Figure>) {}
}

pub type Outcome<T = ()> = Result<T, Fault>;

/// Why an aspect stopped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub origin: Option<Origin>,
    pub cause: String,
}

impl Fault {
    pub fn at(file: &str, line: Option<usize>, cause: impl fmt::Display) -> Self {
        Self { origin: Some(Origin { file: file.into(), line }), cause: cause.to_string() }
    }
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self { origin: None, cause }
    }
}

impl From<&str> for Fault {
    fn from(cause: &str) -> Self {
        cause.to_owned().into()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Some(Origin { file, line: Some(line) }) => write!(out, "{file}, line {line}: {}", self.cause),
            Some(Origin { file, line: None }) => write!(out, "{file}: {}", self.cause),
            None => write!(out, "{}", self.cause),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub topic: Cow<'static, str>,
    /// The entity of the aspect that published it, or the scene for one from outside.
    pub sender: EntityId,
    pub value: Value,
}

/// One write. A later one in the same step may have replaced its value since.
#[derive(Clone, Copy, Debug)]
pub struct Written<'a> {
    pub entity: EntityId,
    pub name: &'a str,
    pub value: &'a Value,
}
