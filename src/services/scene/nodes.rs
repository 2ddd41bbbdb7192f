//! What the user says about nodes. A build without the `cluster` feature can say it, and is refused.

use crate::error::{Error, Result};
use crate::limits;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

/// What a node declares about itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub name: String,
    /// A node that is twice as strong is given twice the load.
    pub strength: f64,
    /// The kinds of aspect that it can run. `None` is all that it knows.
    pub kinds: Option<Vec<String>>,
}

impl Offer {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), strength: 1.0, kinds: None }
    }

    /// As `check`, and every kind that it names must be known.
    pub fn check_against<'a>(&self, known: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        match self.kinds.iter().flatten().find(|kind| !known.clone().any(|own| own == *kind)) {
            Some(unknown) => Err(Error::unknown_name("kind of aspect", unknown, known)),
            None => self.check(),
        }
    }

    pub fn check(&self) -> Result<()> {
        let (least, most) = limits::NODE_STRENGTH;
        if !(least..=most).contains(&self.strength) {
            return Err(Error::refused(format!("a node's strength must be from {least} to {most}")));
        }
        let mut names = self.kinds.iter().flatten().chain([&self.name]);
        names.try_for_each(|name| super::context::checked_name(name).map(drop)).map_err(Error::refused)
    }
}

#[derive(Clone, Debug)]
pub struct Cluster {
    /// Processes on this machine, this one included.
    pub local_nodes: usize,
    /// What the others are started from. `None` is this program.
    pub program: Option<PathBuf>,
    /// Where `synquake node` listens. One that does not answer is tried again until it does.
    pub endpoints: Vec<String>,
    /// The file with the secret that those nodes share.
    pub secret: Option<PathBuf>,
    /// Sends every update to every node, read or not.
    pub is_eager: bool,
    /// Steps between a node's recovery snapshots.
    pub snapshot_steps: u64,
    /// A node that keeps the others waiting for this long is given up.
    pub patience: Duration,
    /// This process's own.
    pub offer: Offer,
}

impl Cluster {
    pub const SNAPSHOT_STEPS: u64 = 120;
    pub const PATIENCE: Duration = Duration::from_secs(30);

    pub fn local(nodes: usize) -> Self {
        Self {
            local_nodes: nodes,
            program: None,
            endpoints: Vec::new(),
            secret: None,
            is_eager: false,
            snapshot_steps: Self::SNAPSHOT_STEPS,
            patience: Self::PATIENCE,
            offer: Offer::named("host"),
        }
    }

    #[cfg(not(feature = "cluster"))]
    pub fn missing_from_build() -> Error {
        Error::refused(
            "this build runs a scene in one process only. For nodes, build with `--features cluster`",
        )
    }
}
