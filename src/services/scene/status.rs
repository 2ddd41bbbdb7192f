//! Plain records of a running scene, for the window and for reports.

use super::aspect::Fault;
use super::description::AspectSpec;
use super::id::{AspectId, EntityId, NodeId};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct EntityStatus {
    pub id: EntityId,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AspectStatus {
    pub id: AspectId,
    pub spec: AspectSpec,
    pub state: AspectState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AspectState {
    Running(NodeId),
    /// No node is able to run it. It starts when one joins.
    Waiting,
    Failed(Fault),
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeStatus {
    pub id: NodeId,
    pub name: String,
    pub is_alive: bool,
    pub strength: f64,
    /// The kinds that it is able to run.
    pub kinds: Vec<String>,
    /// How many aspects of each kind it runs.
    pub running: Vec<(String, usize)>,
    /// The weight of its aspects over its strength.
    pub load: f64,
    /// From the host to it, since it joined. All traffic passes through the host.
    pub sent: Traffic,
    /// From it to the host.
    pub received: Traffic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Traffic {
    pub messages: u64,
    pub bytes: u64,
    /// Writes to variables that the messages carried.
    pub updates: u64,
    /// The share of `bytes` that was recovery snapshots.
    pub snapshot_bytes: u64,
}

impl Traffic {
    /// All of a scene's, in both directions.
    pub fn of(nodes: &[NodeStatus]) -> Self {
        nodes.iter().fold(Self::default(), |sum, node| sum + node.sent + node.received)
    }
}

impl std::ops::Add for Traffic {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            messages: self.messages + other.messages,
            bytes: self.bytes + other.bytes,
            updates: self.updates + other.updates,
            snapshot_bytes: self.snapshot_bytes + other.snapshot_bytes,
        }
    }
}

/// Something that the user should be told. `who` reads like "`script` of `dropper`".
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Said {
        who: String,
        text: String,
    },
    Failed {
        aspect: AspectId,
        who: String,
        fault: Fault,
    },
    Waiting {
        kind: String,
    },
    Joined {
        node: NodeId,
        name: String,
    },
    /// A node that was turned away or could not be reached.
    Refused {
        name: String,
        cause: String,
    },
    Died {
        node: NodeId,
        name: String,
        cause: String,
        aspects: usize,
        steps_lost: u64,
    },
    /// So many more came than were taken.
    Dropped(usize),
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count: u64, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match self {
            Self::Said { who, text } => write!(out, "{who}: {text}"),
            Self::Failed { who, fault, .. } => write!(out, "{fault}. That stopped {who}"),
            Self::Waiting { kind } => write!(out, "no node can run `{kind}`: its aspects wait for one"),
            Self::Joined { node, name } => write!(out, "{name} joined as {node}"),
            Self::Refused { name, cause } => write!(out, "{name} did not join: {cause}"),
            Self::Died { node, name, cause, aspects, steps_lost } => write!(
                out,
                "{node} ({name}) is gone: {cause}. It ran {}. The scene goes back {}, and runs them again",
                plural(*aspects as u64, "aspect"),
                plural(*steps_lost, "step")
            ),
            Self::Dropped(count) => write!(out, "{} not shown", plural(*count as u64, "more notice")),
        }
    }
}
