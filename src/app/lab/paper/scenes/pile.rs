//! The built-in pile, timed in each of the ways in which it can run.

use crate::error::{Error, Result};
use crate::services::scene;
use crate::services::scene::{BareLoop, Cluster, Loaded, Mode, Notice, Runner, Settings, Traffic, Value};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The paper's, and one that it could not have run.
pub const BODIES: [u32; 6] = [10, 100, 200, 300, 400, 4000];
pub const STEPS: u64 = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Bare,
    Standalone,
    Services,
    /// Physics in this process; graphics, which reads every pose, and the script in another.
    Nodes,
    EagerNodes,
}

impl Way {
    pub const ALL: [Self; 5] = [Self::Bare, Self::Standalone, Self::Services, Self::Nodes, Self::EagerNodes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bare => "bare rapier",
            Self::Standalone => "standalone",
            Self::Services => "SimQ",
            Self::Nodes => "two nodes",
            Self::EagerNodes => "two nodes, eager",
        }
    }

    pub fn needs_nodes(self) -> bool {
        matches!(self, Self::Nodes | Self::EagerNodes)
    }
}

pub struct Pile {
    loaded: Loaded,
    steps: u64,
    bare: BareLoop,
    /// What nodes are started from. `None` is this program.
    program: Option<PathBuf>,
    /// The first run's, which every other must have too.
    hash: Cell<Option<u64>>,
}

impl Pile {
    pub fn new(bodies: u32, steps: u64, program: Option<&Path>) -> Result<Self> {
        let mut loaded = scene::load("pile")?;
        let own = [("bodies", Value::Int(bodies.into())), ("sleeping", Value::Bool(false))];
        loaded.description.variables.extend(own.map(|(name, value)| (name.to_owned(), value)));
        let bare = BareLoop::record(open(&loaded, Mode::Standalone)?, steps).map_err(Error::failed)?;
        Ok(Self { loaded, steps, bare, program: program.map(Path::to_owned), hash: Cell::new(None) })
    }

    /// The seconds that all the steps take, without start-up, and the traffic that they cause.
    pub fn run(&self, way: Way) -> Result<(f64, Traffic)> {
        let differs = || Error::failed(format!("the pile did not run as it should: {}", way.name()));
        let cluster =
            |is_eager| Mode::Nodes(Cluster { is_eager, program: self.program.clone(), ..Cluster::local(2) });
        let mode = match way {
            Way::Bare => {
                return Ok((self.bare.time().ok_or_else(differs)?.as_secs_f64(), Traffic::default()));
            }
            Way::Standalone => Mode::Standalone,
            Way::Services => Mode::Services,
            Way::Nodes => cluster(false),
            Way::EagerNodes => cluster(true),
        };
        let mut runner = open(&self.loaded, mode)?;
        let started = Instant::now();
        (0..self.steps).for_each(|_| runner.step());
        let (seconds, nodes) = (started.elapsed().as_secs_f64(), runner.nodes());
        let runs = |node: usize, kind| nodes[node].running.iter().any(|(own, _)| own == kind);
        let is_split = !way.needs_nodes() || runs(0, "physics") && runs(1, "graphics");
        let (hash, notices) = (runner.state_hash(), runner.take_notices());
        let is_same = self.hash.replace(Some(hash)).is_none_or(|first| first == hash);
        if !(is_same && is_split && notices.iter().all(|notice| matches!(notice, Notice::Joined { .. }))) {
            return Err(differs());
        }
        Ok((seconds, Traffic::of(&nodes)))
    }
}

fn open(loaded: &Loaded, mode: Mode) -> Result<Runner> {
    Runner::open(&loaded.description, Settings { mode, assets: loaded.files.clone(), ..Settings::default() })
}
