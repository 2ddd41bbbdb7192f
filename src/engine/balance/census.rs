//! Jobs sorted into the tree's leaves, numbered from 0 in tree order.

use super::{Assignment, Job};
use crate::engine::world::{Layout, NodeId};

#[derive(Default)]
pub struct Census {
    /// Each job's leaf.
    pub leaves: Vec<u32>,
    /// Each leaf's load.
    pub loads: Vec<u64>,
    /// The jobs, leaf after leaf, and where each leaf's begin.
    sorted: Vec<u32>,
    starts: Vec<u32>,
}

impl Census {
    pub fn take(&mut self, layout: &Layout, jobs: &[Job]) {
        let leaves = layout.leaf_ids();
        self.leaves.clear();
        self.leaves.extend(jobs.iter().map(|job| layout.leaf_at(job.at).0 - leaves.start));
        self.loads.clear();
        self.loads.resize(leaves.len(), 0);
        self.starts.clear();
        self.starts.resize(leaves.len() + 1, 0);
        for (job, &leaf) in jobs.iter().zip(&self.leaves) {
            self.loads[leaf as usize] += u64::from(job.load);
            self.starts[leaf as usize] += 1;
        }
        // A counting sort: `starts` first holds where each leaf ends, and is then filled backwards.
        (1..self.starts.len()).for_each(|leaf| self.starts[leaf] += self.starts[leaf - 1]);
        self.sorted.resize(jobs.len(), 0);
        for (job, &leaf) in self.leaves.iter().enumerate().rev() {
            self.starts[leaf as usize] -= 1;
            self.sorted[self.starts[leaf as usize] as usize] = job as u32;
        }
    }

    pub fn jobs_in(&self, leaf: usize) -> &[u32] {
        &self.sorted[self.starts[leaf] as usize..self.starts[leaf + 1] as usize]
    }

    /// The leaves that hold any job.
    pub fn occupied(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.loads.len()).filter(|&leaf| self.starts[leaf] < self.starts[leaf + 1])
    }

    /// Gives each leaf's jobs to its owner. A thread runs one leaf after another, which keeps its cache warm.
    pub fn assign(&self, owner_of: impl Fn(usize) -> usize, assignments: &mut [Assignment]) {
        self.occupied().for_each(|leaf| assignments[owner_of(leaf)].extend_from_slice(self.jobs_in(leaf)));
    }
}

pub fn leaf_of(layout: &Layout, leaf: usize) -> NodeId {
    NodeId(layout.leaf_ids().start + leaf as u32)
}
