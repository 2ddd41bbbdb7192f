//! What can be done to a running world. Every change takes effect between two frames, or not at all.

use crate::engine::config::{
    CheckpointAlgorithm, Contention, Granularity, Options, Physics, Preset, Protocol, Range, Role, Scheduler,
    Script, Simulate, Workload,
};
use crate::engine::game::{Newcomer, Order, Passage, PersonKey};
use crate::engine::world::{EntityId, Map};
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Switch(Switch),
    /// An edited map, of any size. Whatever stands in a new wall or off the map steps to the
    /// nearest free place. A new orchard cell grows an apple, and an erased one loses its apple.
    SetMap(Arc<Map>),
    /// They take the next ids, in order, each at the free place nearest to the one it asks for.
    AddPlayers(Vec<Newcomer>),
    /// The others keep their order and close ranks. Ids that no player has are passed over.
    RemovePlayers(Vec<EntityId>),
    /// People who come and go, in this order.
    People(Vec<Passage>),
    /// What people ask of the next frame.
    Orders(Vec<(PersonKey, Order)>),
    /// Back to frame 0 with the same seed, on the map and with the options that are now in force.
    Restart,
    /// A new world. The map already holds the quests that the options name.
    Open(Box<Options>, Arc<Map>),
}

/// One option, changed while the world is kept. The action log stores it by these names.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Switch {
    Sync(String),
    Balancer(String),
    /// With its name.
    Script(Role, String, Script),
    Scheduler(Scheduler),
    Batch(u32),
    Threads(usize),
    Pin(bool),
    Simulate(Simulate),
    /// Of a plug-in, by its key among the options.
    Parameter(String, u32),
    Protocol(Protocol),
    Granularity(Granularity),
    Contention(Contention),
    PartialRollback(bool),
    AlwaysWrite(bool),
    Players(u32),
    Apples(u32),
    Range(Range),
    Physics(Physics),
    Pipelines(bool),
    /// A preset, and the rules that are to be in force.
    Workload(Preset, Workload),
    Depth(u32),
    Audit(bool),
    Explain(bool),
    Checkpoint(CheckpointAlgorithm),
    CheckpointEvery(u64),
    /// Only names where the quests came from; the quests themselves arrive with the map.
    Quests(Option<String>),
    /// Only names the map's file, after it was saved under another name.
    Map(String),
}

impl Switch {
    /// The switch to the strategy or the balancer of `options`.
    pub fn of_role(role: Role, options: &Options) -> Self {
        let name = options.name_of(role).to_owned();
        match (options.scripts.of(role), role) {
            (Some(script), _) => Self::Script(role, name, script.clone()),
            (None, Role::Strategy) => Self::Sync(name),
            (None, Role::Balancer) => Self::Balancer(name),
        }
    }

    /// Whether it chooses a strategy or a balancer, and which.
    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Sync(_) => Some(Role::Strategy),
            Self::Balancer(_) => Some(Role::Balancer),
            Self::Script(role, ..) => Some(*role),
            _ => None,
        }
    }

    /// The switches that set how `options` share the work, and leave the game as it is.
    pub fn of_sharing(options: &Options) -> Vec<Self> {
        let mut switches = vec![
            Self::of_role(Role::Strategy, options),
            Self::of_role(Role::Balancer, options),
            Self::Scheduler(options.scheduler),
            Self::Batch(options.batch),
            Self::Threads(options.threads),
            Self::Pin(options.pin),
            Self::Protocol(options.stm),
            Self::Granularity(options.granularity),
            Self::Contention(options.contention),
            Self::PartialRollback(options.partial_rollback),
            Self::AlwaysWrite(options.always_write),
        ];
        switches.extend(options.depth.map(Self::Depth));
        switches.extend(options.parameters.0.iter().map(|(key, &value)| Self::Parameter(key.clone(), value)));
        switches
    }

    pub fn apply_to(&self, options: &mut Options) {
        match self.clone() {
            Self::Sync(name) => options.choose(Role::Strategy, name, None),
            Self::Balancer(name) => options.choose(Role::Balancer, name, None),
            Self::Script(role, name, script) => options.choose(role, name, Some(script)),
            Self::Scheduler(scheduler) => options.scheduler = scheduler,
            Self::Batch(views) => options.batch = views,
            Self::Threads(count) => options.threads = count,
            Self::Pin(on) => options.pin = on,
            Self::Simulate(machine) => options.simulate = machine,
            Self::Parameter(key, value) => options.parameters.set(&key, value),
            Self::Protocol(protocol) => options.stm = protocol,
            Self::Granularity(granularity) => options.granularity = granularity,
            Self::Contention(manager) => options.contention = manager,
            Self::PartialRollback(on) => options.partial_rollback = on,
            Self::AlwaysWrite(on) => options.always_write = on,
            Self::Players(count) => options.players = Some(count),
            Self::Apples(count) => options.apples = Some(count),
            Self::Range(range) => options.range = range,
            Self::Physics(physics) => options.physics = physics,
            Self::Pipelines(on) => options.pipelines = on,
            Self::Workload(preset, rules) => options.set_workload(preset, rules),
            Self::Depth(depth) => options.depth = Some(depth),
            Self::Audit(on) => options.audit = on,
            Self::Explain(on) => options.explain = on,
            Self::Checkpoint(algorithm) => options.checkpoint = algorithm,
            Self::CheckpointEvery(frames) => options.checkpoint_every = Some(frames),
            Self::Quests(name) => options.quests = name,
            Self::Map(name) => options.map = name,
        }
    }
}

/// A few words, for a mark on a plot.
impl fmt::Display for Switch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = |on: &bool| if *on { "on" } else { "off" };
        match self {
            Self::Sync(name) | Self::Balancer(name) | Self::Script(_, name, _) => write!(formatter, "{name}"),
            Self::Scheduler(scheduler) => write!(formatter, "{scheduler}"),
            Self::Batch(views) => write!(formatter, "batch {views}"),
            Self::Threads(count) => write!(formatter, "threads {count}"),
            Self::Pin(on) => write!(formatter, "pin {}", state(on)),
            Self::Simulate(machine) => match machine.name() {
                Some(name) => write!(formatter, "simulated {name}"),
                None => write!(formatter, "real threads"),
            },
            Self::Parameter(key, value) => write!(formatter, "{} {value}", key.replace('_', "-")),
            Self::Protocol(protocol) => write!(formatter, "{protocol}"),
            Self::Granularity(granularity) => write!(formatter, "by {granularity}"),
            Self::Contention(manager) => write!(formatter, "{manager}"),
            Self::PartialRollback(on) => write!(formatter, "partial rollback {}", state(on)),
            Self::AlwaysWrite(on) => write!(formatter, "always write {}", state(on)),
            Self::Players(count) => write!(formatter, "players {count}"),
            Self::Apples(count) => write!(formatter, "apples {count}"),
            Self::Range(range) => write!(formatter, "{range} range"),
            Self::Physics(physics) => write!(formatter, "physics {physics}"),
            Self::Pipelines(on) => write!(formatter, "pipelines {}", state(on)),
            Self::Workload(preset, rules) if *rules == Workload::of(*preset) => write!(formatter, "{preset}"),
            Self::Workload(..) => write!(formatter, "workload"),
            Self::Depth(depth) => write!(formatter, "depth {depth}"),
            Self::Audit(on) => write!(formatter, "audit {}", state(on)),
            Self::Explain(on) => write!(formatter, "explain {}", state(on)),
            Self::Checkpoint(algorithm) => write!(formatter, "{algorithm}"),
            Self::CheckpointEvery(frames) => write!(formatter, "checkpoint every {frames}"),
            Self::Quests(name) => write!(formatter, "quests {}", name.as_deref().unwrap_or("of the map")),
            Self::Map(name) => write!(formatter, "map {name}"),
        }
    }
}
