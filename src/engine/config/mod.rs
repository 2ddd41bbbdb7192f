//! The options of a world, as plain data. Flags, config files and reports all use these names.

#![warn(missing_docs)]

mod actions;
mod choices;
#[allow(missing_docs, reason = "only `Simulate` is public")]
mod machine;
mod physics;
mod plugin;
#[allow(missing_docs, reason = "none of it is public")]
mod script;
mod tile_list;
mod workload;

pub use actions::{Actions, Verb};
pub use choices::{
    CheckpointAlgorithm, Choice, Contention, Granularity, Hits, Movement, Preset, Protocol, Range, Scheduler,
    as_name,
};
pub use machine::{BUILT_IN_MACHINES, MachineModel, Simulate, Work};
pub use physics::Physics;
pub use plugin::{Family, Info, Parameter, Parameters, Setup};
pub(crate) use plugin::{Registry, intern};
pub use script::{Answer, Call, Program, Role, Running, Script, Scripts, SharedOperation, is_script};
pub use tile_list::TileList;
pub use workload::{Skew, Speeds, Workload};

use crate::error::{Error, Result};
use crate::limits;
use serde::{Deserialize, Serialize};

/// What to run and how. Start from [`Options::default`] and change the fields that matter.
///
/// A field that is `None` is decided by the map. A report holds the values that came into force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Options {
    /// A file, or the name of a built-in map.
    pub map: String,
    /// World units per cell of an imported map.
    pub cell_size: Option<u32>,
    /// The layer of a Tiled map that holds the walls.
    pub layer: Option<String>,
    /// The brightness, 0 to 255, below which a picture's pixel is a wall.
    pub threshold: Option<u8>,
    /// Makes a picture's light pixels the walls.
    pub invert: bool,
    /// The name of a scenario, or a quest file, in place of the map's own quests.
    pub quests: Option<String>,
    /// How long each phase of `moving` or of a quest file lasts.
    pub phase_frames: u64,
    /// How many players there are.
    pub players: Option<u32>,
    /// How many apples there are.
    pub apples: Option<u32>,
    /// How far an action reaches.
    pub range: Range,
    /// Work per action that needs no synchronisation.
    pub physics: Physics,
    /// Levels of the areanode tree below its root.
    pub depth: Option<u32>,
    /// Worker threads.
    pub threads: usize,
    /// Fixes each worker to a core.
    pub pin: bool,
    /// The name of the strategy that makes actions atomic, or the file of a script.
    pub sync: String,
    /// What one ownership record of the STM guards.
    pub granularity: Granularity,
    /// When the STM finds conflicts, and what it does about readers.
    pub stm: Protocol,
    /// Which of two transactions gives way.
    pub contention: Contention,
    /// Reruns a transaction from the sub-action that a conflict touched.
    pub partial_rollback: bool,
    /// Writes a player's position even when it did not move.
    pub always_write: bool,
    /// The name of the balancer that gives players to threads, or the file of a script.
    pub balancer: String,
    /// How the stages of a frame are put on the threads.
    pub scheduler: Scheduler,
    /// All randomness follows from this.
    pub seed: u64,
    /// Checks every frame against a serial replay.
    pub audit: bool,
    /// Tells true sharing from false in every frame.
    pub explain: bool,
    /// How a world that is being saved is kept apart from its checkpoint.
    pub checkpoint: CheckpointAlgorithm,
    /// Frames between the checkpoints of a world that is being saved. `None` suits the number of players.
    pub checkpoint_every: Option<u64>,
    // The fields are the last columns of a stats file, so new ones go at the end.
    /// Adds packs of agents and loose crates, which the AI and collision pipelines move.
    pub pipelines: bool,
    /// How many views the `dataflow` and `services` schedulers pass on at a time.
    pub batch: u32,
    /// The tiles of `layer` that are walls. `None` takes them all.
    pub wall_tiles: Option<TileList>,
    /// A preset of the rules below. Any of them that is given wins over it.
    pub workload: Preset,
    /// What each action is made of.
    pub actions: Option<Actions>,
    /// How players choose their way.
    pub movement: Option<Movement>,
    /// The slowest player's speed, and the fastest's.
    pub speed: Option<Speeds>,
    /// How far round itself a player eats and attacks, in world units.
    pub reach: Option<u32>,
    /// How far round itself a bot sees.
    pub sight: Option<u32>,
    /// Whom an eat or an attack hits.
    pub hits: Option<Hits>,
    /// The percentage of a bot's moves that head for its quest.
    pub focus: Option<u32>,
    /// How unequal the quests' crowds are.
    pub skew: Option<Skew>,
    /// In world units, in place of each quest's own.
    pub quest_radius: Option<u32>,
    /// Makes the `paper` map anew, so many world units along each side.
    pub map_size: Option<u32>,
    /// Makes the `paper` map anew, with walls on this percentage of it.
    pub walls: Option<u32>,
    /// Runs the workers on a simulated machine, as so many `threads` cores.
    pub simulate: Simulate,
    #[serde(skip_serializing_if = "Scripts::is_empty")]
    pub(crate) scripts: Scripts,
    /// Of strategies and balancers.
    #[serde(flatten)]
    pub parameters: Parameters,
    /// Where the first players start, as a lesson may say. The others start at random. It has no flag.
    #[serde(skip)]
    pub placed: std::sync::Arc<[PlacedPlayer]>,
}

/// Lets serde store a type as the text that it parses and displays.
macro_rules! as_text {
    ($type:ty) => {
        impl TryFrom<String> for $type {
            type Error = String;

            fn try_from(text: String) -> std::result::Result<Self, String> {
                text.parse()
            }
        }

        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }
    };
}
use as_text;

/// Where a player starts, in world units. If that place is taken, it starts at the nearest that is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlacedPlayer {
    /// From the left edge.
    pub x: i32,
    /// From the top edge.
    pub y: i32,
    /// From 1 to 100.
    pub life: u8,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            map: "paper".into(),
            cell_size: None,
            layer: None,
            wall_tiles: None,
            workload: Preset::Bots,
            actions: None,
            movement: None,
            speed: None,
            reach: None,
            sight: None,
            hits: None,
            focus: None,
            skew: None,
            quest_radius: None,
            map_size: None,
            walls: None,
            simulate: Simulate::OFF,
            scripts: Scripts::default(),
            parameters: Parameters::default(),
            placed: Default::default(),
            threshold: None,
            invert: false,
            quests: None,
            phase_frames: 250,
            players: None,
            apples: None,
            range: Range::Short,
            physics: Physics::On,
            pipelines: false,
            depth: None,
            threads: cores().min(limits::THREADS),
            pin: false,
            sync: "stm".into(),
            granularity: Granularity::Entity,
            stm: Protocol::OptimisticAbort,
            contention: Contention::Backoff,
            partial_rollback: false,
            always_write: false,
            balancer: "locality".into(),
            scheduler: Scheduler::Barriers,
            batch: 128,
            seed: 1,
            audit: false,
            explain: false,
            checkpoint: CheckpointAlgorithm::PingPong,
            checkpoint_every: None,
        }
    }
}

impl Options {
    pub(crate) fn name_of(&self, role: Role) -> &str {
        [&self.sync, &self.balancer][role as usize]
    }

    /// A name that is a script's goes with its `script`, once that has been read.
    pub(crate) fn choose(&mut self, role: Role, name: impl Into<String>, script: Option<Script>) {
        *(if role == Role::Strategy { &mut self.sync } else { &mut self.balancer }) = name.into();
        *self.scripts.slot(role) = script;
    }

    /// Unless told, 100, or fewer in a large world: recovery takes time for each action since the last checkpoint.
    pub(crate) fn frames_between_checkpoints(&self) -> u64 {
        const ACTIONS: u64 = 200_000;
        let players = u64::from(self.players.unwrap_or(0).max(1));
        self.checkpoint_every.unwrap_or((ACTIONS / players).clamp(1, 100))
    }

    /// For options in which the threads were not given: a simulated machine then runs all its cores.
    pub(crate) fn take_machines_cores(&mut self) {
        self.threads = self.simulate.machine().map_or(self.threads, |machine| machine.cores);
    }

    /// Simulated cores always meet at barriers.
    pub(crate) fn scheduler_in_force(&self) -> Scheduler {
        if self.simulate.is_on() { Scheduler::Barriers } else { self.scheduler }
    }

    /// Checks every number against its limit. Names are checked by whoever keeps their list.
    pub(crate) fn check_limits(&self) -> Result<()> {
        within("threads", Some(self.threads as u64), 1, limits::THREADS as u64)?;
        within("players", self.players.map(u64::from), 0, limits::PLAYERS.into())?;
        within("apples", self.apples.map(u64::from), 0, limits::APPLES.into())?;
        within("reach", self.reach.map(u64::from), 0, limits::REACH_OR_SIGHT.into())?;
        within("sight", self.sight.map(u64::from), 0, limits::REACH_OR_SIGHT.into())?;
        within("focus", self.focus.map(u64::from), 0, 100)?;
        within("quest-radius", self.quest_radius.map(u64::from), 0, u16::MAX.into())?;
        within("map-size", self.map_size.map(u64::from), 32, u16::MAX.into())?;
        within("walls", self.walls.map(u64::from), 0, 50)?;
        within("batch", Some(self.batch.into()), 1, limits::BATCH.into())?;
        within("depth", self.depth.map(u64::from), 0, limits::TREE_DEPTH.into())?;
        within("cell-size", self.cell_size.map(u64::from), 1, limits::CELL_SIZE.into())?;
        within("physics", Some(self.physics.extra_rounds().into()), 0, limits::PHYSICS_ROUNDS.into())?;
        within("checkpoint-every", self.checkpoint_every, 1, limits::CHECKPOINT_FRAMES)?;
        within("phase-frames", Some(self.phase_frames), 1, limits::FRAMES / limits::QUESTS as u64)
    }
}

pub(crate) fn within(option: &str, value: Option<u64>, least: u64, most: u64) -> Result<()> {
    match value {
        Some(value) if !(least..=most).contains(&value) => {
            Err(Error::refused(format!("{option} must be from {least} to {most}, not {value}")))
        }
        _ => Ok(()),
    }
}

/// The cores that this process may use.
pub fn cores() -> usize {
    // The system is asked once: the answer is read from files, and shrinks on a pinned thread.
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}
