//! What a simulated machine's steps cost.

use serde::{Deserialize, Serialize};

/// A length of time in whole picoseconds, so that sums are the same on every host. Files give it in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Cost(u32);

impl Cost {
    const MOST_NS: f64 = 1e6;

    /// The nearest that there is.
    pub fn from_ns(ns: f64) -> Self {
        Self((ns.min(Self::MOST_NS) * 1000.0).round() as u32)
    }

    pub fn ns(self) -> f64 {
        f64::from(self.0) / 1000.0
    }

    pub(super) fn ps(self) -> u64 {
        self.0.into()
    }
}

impl TryFrom<f64> for Cost {
    type Error = String;

    fn try_from(ns: f64) -> Result<Self, String> {
        let refusal = || format!("a cost is from 0 to 1,000,000 nanoseconds, not {ns}");
        (0.0..=Self::MOST_NS).contains(&ns).then(|| Self::from_ns(ns)).ok_or_else(refusal)
    }
}

impl From<Cost> for f64 {
    fn from(cost: Cost) -> Self {
        cost.ns()
    }
}

/// Passing a cache line from one core to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transfers {
    pub within_cluster: Cost,
    pub between_clusters: Cost,
    /// Each further line in a run of loads, whose transfers overlap.
    pub overlapped: Cost,
}

/// Steps whose cache line is at hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Steps {
    /// A load or a store, with the bookkeeping round it.
    pub access: Cost,
    /// A read-modify-write.
    pub update: Cost,
    pub fence: Cost,
    /// Going through one cache line of words in a scan.
    pub line: Cost,
    /// One pause instruction.
    pub pause: Cost,
    /// Asking the system to run another thread, when there is none.
    #[serde(rename = "yield")]
    pub yield_core: Cost,
}

#[derive(Clone, Debug, Default)]
pub struct Costs {
    /// Cores are numbered cluster by cluster. 0 counts as 1.
    pub cores_per_cluster: usize,
    pub transfers: Transfers,
    pub steps: Steps,
    /// Of each kind of work that the programs announce. Other kinds are free.
    pub work: Vec<Cost>,
}
