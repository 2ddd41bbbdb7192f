//! The engine's rules, tried with aspects written in Rust.

mod bodies;
pub mod chaos;
mod rules;

use super::*;
use std::sync::Arc;

/// What a test aspect is told: `start`, `stop`, `timer NAME`, `set NAME VALUE` or `message TOPIC VALUE`.
type Behaviour = dyn Fn(&mut Context, &str) -> Outcome + Send + Sync;

struct Told(Arc<Behaviour>);

impl Aspect for Told {
    fn start(&mut self, context: &mut Context) -> Outcome {
        self.0(context, "start")
    }

    fn stop(&mut self, context: &mut Context) -> Outcome {
        self.0(context, "stop")
    }

    fn timer(&mut self, context: &mut Context, name: &str) -> Outcome {
        self.0(context, &format!("timer {name}"))
    }

    fn variable_set(&mut self, context: &mut Context, written: Written<'_>) -> Outcome {
        self.0(context, &format!("set {} {}", written.name, written.value))
    }

    fn message(&mut self, context: &mut Context, message: &Message) -> Outcome {
        self.0(context, &format!("message {} {}", message.topic, message.value))
    }
}

pub fn kind(
    name: &'static str,
    behaviour: impl Fn(&mut Context, &str) -> Outcome + Send + Sync + 'static,
) -> Kind {
    let behaviour: Arc<Behaviour> = Arc::new(behaviour);
    Kind::new(name, move |_| Ok(Box::new(Told(behaviour.clone()))))
}

/// Does `work` in every step from the second on.
pub fn ticking(name: &'static str, work: impl Fn(&mut Context) -> Outcome + Send + Sync + 'static) -> Kind {
    kind(name, move |context, hook| match hook {
        "start" => context.set_timer("tick", 1, true),
        "stop" => Ok(()),
        _ => work(context),
    })
}

pub fn registry(kinds: impl IntoIterator<Item = Kind>) -> Registry {
    let mut registry = Registry::built_in();
    kinds.into_iter().for_each(|kind| registry.register(kind));
    registry
}

pub fn entity(name: &str, variables: &[(&str, Value)], kinds: &[&str]) -> EntitySpec {
    EntitySpec {
        name: name.into(),
        variables: variables.iter().map(|(name, value)| (name.to_string(), value.clone())).collect(),
        aspects: kinds.iter().map(|kind| AspectSpec::of(kind)).collect(),
    }
}

pub fn scene(entities: impl IntoIterator<Item = EntitySpec>) -> Description {
    Description { entities: entities.into_iter().collect(), ..Description::default() }
}

pub fn open(description: &Description, registry: Registry, mode: Mode) -> Runner {
    Runner::open(description, Settings { mode, registry, ..Settings::default() }).unwrap()
}

/// The file's entities, from 1.
pub const fn id(number: u32) -> EntityId {
    EntityId { creator: 0, number }
}

/// Takes the steps, and returns all that the user was told.
pub fn run(runner: &mut Runner, steps: u64) -> Vec<String> {
    (0..steps).for_each(|_| runner.step());
    runner.take_notices().iter().map(Notice::to_string).collect()
}

pub fn value(runner: &mut Runner, entity: EntityId, name: &str) -> Value {
    runner
        .variables(entity)
        .into_iter()
        .find(|(own, _)| own == name)
        .map_or(Value::Nothing, |(_, value)| value)
}
