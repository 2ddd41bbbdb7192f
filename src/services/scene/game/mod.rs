//! The SynQuake aspect. It keeps the game's figures in its entity's variables, passes on what others
//! write to the settings among them, and does what the messages `game.*` ask.

mod link;
mod readings;
mod requests;
#[cfg(test)]
mod tests;

pub use link::{GameLink, MapEdit, Steer};

use super::{Aspect, Context, EntityId, Kind, Message, Outcome, Value, Written};
use crate::engine::probe::{Counters, Snapshot};
use link::Reading;
use readings::SETTINGS;
use std::sync::Arc;

pub const SYNQUAKE: &str = "synquake";
/// The window's world follows a change within this many steps, or has refused it.
const PATIENCE_STEPS: u64 = 30;

impl GameLink {
    pub fn kind(&self) -> Kind {
        let link = self.clone();
        let kind = Kind::new(SYNQUAKE, move |spec| {
            let is_timed = spec.parameter("timed").map_or(Some(false), Value::as_bool);
            let is_timed = is_timed.ok_or("the parameter `timed` must be a bool")?;
            Ok(Box::new(Game {
                link: link.clone(),
                is_timed,
                seen: None,
                totals: Counters::default(),
                settled_at: 0,
            }))
        });
        let mut kind = kind.host_only().weighing(0);
        kind.external = Some(std::sync::Arc::new(self.clone()));
        kind
    }
}

struct Game {
    link: GameLink,
    /// Times differ from run to run, and would take the scene's hash with them.
    is_timed: bool,
    /// The world that the variables describe.
    seen: Option<Arc<Snapshot>>,
    totals: Counters,
    /// Until this step a setting keeps the value that was asked for, though the world has another.
    settled_at: u64,
}

impl Game {
    fn read(&mut self, context: &mut Context) -> Outcome {
        let Reading { snapshot, recent } =
            self.link.read(context.step()).map_err(|error| error.to_string())?;
        self.totals += &recent.counters;
        let mut variables = Vec::new();
        if recent.frames > 0 || self.seen.is_none() {
            variables.extend(readings::counts(&self.totals, &recent, self.is_timed));
        }
        if self.seen.as_ref().is_none_or(|seen| !Arc::ptr_eq(seen, &snapshot)) {
            variables.extend(readings::world(&snapshot));
        }
        let is_settled = context.step() >= self.settled_at;
        let settings =
            SETTINGS.iter().filter(|it| is_settled || context.get(context.entity(), it.name).is_none());
        variables.extend(settings.map(|setting| (setting.name, (setting.read)(&snapshot.options))));
        self.seen = Some(snapshot);
        // Only changes are written, so that a script can watch a variable for them.
        variables.retain(|(name, value)| context.get(context.entity(), name).as_ref() != Some(value));
        variables.into_iter().try_for_each(|(name, value)| context.set(context.entity(), name, value))
    }

    /// Another aspect's slip must not stop this one, so a refusal is only told.
    fn steer(
        &mut self,
        context: &mut Context,
        what: &str,
        from: Option<EntityId>,
        steer: Result<Steer, String>,
    ) -> Outcome {
        let Err(cause) = steer.and_then(|steer| self.link.steer(steer).map_err(|error| error.to_string()))
        else {
            return Ok(());
        };
        let sender = from.and_then(|sender| context.name_of(sender)).map(|name| format!(" from `{name}`"));
        let text = format!("refused `{what}`{}: {cause}", sender.unwrap_or_default());
        context.say(&text)?;
        context.publish("game.refused", Value::text(&text))
    }

    fn set(&mut self, context: &mut Context, name: &str, value: &Value) -> Outcome {
        if !self.link.is_prompt() {
            self.settled_at = context.step() + PATIENCE_STEPS;
        }
        self.steer(context, name, None, readings::switch(name, value))
    }
}

impl Aspect for Game {
    fn start(&mut self, context: &mut Context) -> Outcome {
        for setting in &SETTINGS {
            context.watch(context.entity(), setting.name)?;
            if let Some(declared) = context.get(context.entity(), setting.name) {
                self.set(context, setting.name, &declared)?;
            }
        }
        requests::TOPICS.iter().try_for_each(|topic| context.subscribe(topic))?;
        context.set_timer("read", 1, true)?;
        self.read(context)
    }

    fn snapshot(&self) -> Vec<u8> {
        postcard::to_stdvec(&(self.totals, self.settled_at)).unwrap_or_default()
    }

    fn restore(&mut self, _: &mut Context, snapshot: &[u8]) -> Outcome {
        (self.totals, self.settled_at) = postcard::from_bytes(snapshot).map_err(|error| error.to_string())?;
        self.seen = self.link.snapshot();
        Ok(())
    }

    fn timer(&mut self, context: &mut Context, _: &str) -> Outcome {
        self.read(context)
    }

    fn variable_set(&mut self, context: &mut Context, written: Written<'_>) -> Outcome {
        self.set(context, written.name, written.value)
    }

    fn message(&mut self, context: &mut Context, message: &Message) -> Outcome {
        let Some(world) = self.seen.clone() else { return Ok(()) };
        let steer = match requests::read(&message.topic, &message.value, &world) {
            Ok(requests::Request::Look(seen)) => return context.publish("game.seen", seen),
            Ok(requests::Request::Steer(steer)) => Ok(steer),
            Err(cause) => Err(cause),
        };
        self.steer(context, &message.topic, Some(message.sender), steer)
    }
}
