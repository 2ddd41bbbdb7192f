//! The game: its rules, its bots, and what happens to the world between frames.
//!
//! The rules are written once, against [`Access`]. How they are made atomic is not decided here.

mod access;
mod action;
mod bot;
mod buffers;
mod edits;
mod flow;
mod people;
mod physics;
mod pipeline_entities;
mod placement;
mod records;
mod replies;
mod routes;
mod rules;
mod script;
mod soundness;
mod staging;
mod state;
mod surroundings;
mod upkeep;

pub use access::{Access, Direct};
pub use action::{ActionKind, Choice, Outcome, Request};
pub use buffers::{ActionBuffers, Effect, EffectKind, Transfer, effects_by_player};
pub use edits::Newcomer;
pub use people::autopilot::{Autopilot, Flight, Goal};
pub use people::hits::Hit;
pub use people::passage::Passage;
pub use people::sight::{Identity, SIGHT_REACH, Seen, Sight};
pub use people::{Guard, Intent, Order, People, Person, PersonKey};
pub use physics::clearance;
pub use pipeline_entities::crates::{BroadPhase, Contacts};
pub use records::{RULES_VERSION, Summary};
pub use replies::{ViewBuffers, Views};
pub use rules::{Rules, Trace};
pub use state::{Game, Ledger, Saved};

#[cfg(test)]
mod tests;
