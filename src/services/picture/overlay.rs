//! What can be laid over the map.

use crate::engine::config::Choice;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Overlay {
    Leaves,
    Threads,
    LockBoxes,
    Conflicts,
    Heat,
    Graph,
}

impl Choice for Overlay {
    const ALL: &'static [Self] =
        &[Self::Leaves, Self::Threads, Self::LockBoxes, Self::Conflicts, Self::Heat, Self::Graph];

    fn name(self) -> &'static str {
        match self {
            Self::Leaves => "leaves",
            Self::Threads => "threads",
            Self::LockBoxes => "lock-boxes",
            Self::Conflicts => "conflicts",
            Self::Heat => "heat",
            Self::Graph => "graph",
        }
    }

    fn summary(self) -> &'static str {
        match self {
            Self::Leaves => "The leaves of the areanode tree.",
            Self::Threads => "Each player in the colour of the thread that ran its action.",
            Self::LockBoxes => "The box that an action had to lock. Those that waited stand out.",
            Self::Conflicts => "Each wait and abort: a cross for true sharing, a ring for false.",
            Self::Heat => "Where waits and aborts have been in recent frames.",
            Self::Graph => "The locality balancer's graph of leaves, and its components.",
        }
    }
}

/// The overlays that are on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Overlay>", into = "Vec<Overlay>")]
pub struct Overlays(u8);

impl Overlays {
    pub fn has(self, overlay: Overlay) -> bool {
        self.0 >> overlay as u8 & 1 == 1
    }

    pub fn toggle(&mut self, overlay: Overlay) {
        self.0 ^= 1 << overlay as u8;
    }

    pub fn iter(self) -> impl Iterator<Item = Overlay> {
        Overlay::ALL.iter().copied().filter(move |&overlay| self.has(overlay))
    }
}

impl Default for Overlays {
    fn default() -> Self {
        Self::from_iter([Overlay::Leaves, Overlay::Threads, Overlay::Conflicts])
    }
}

impl FromIterator<Overlay> for Overlays {
    fn from_iter<I: IntoIterator<Item = Overlay>>(overlays: I) -> Self {
        Self(overlays.into_iter().fold(0, |bits, overlay| bits | 1 << overlay as u8))
    }
}

impl From<Vec<Overlay>> for Overlays {
    fn from(overlays: Vec<Overlay>) -> Self {
        Self::from_iter(overlays)
    }
}

impl From<Overlays> for Vec<Overlay> {
    fn from(overlays: Overlays) -> Self {
        overlays.iter().collect()
    }
}
