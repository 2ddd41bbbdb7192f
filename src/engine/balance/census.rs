//! Jobs sorted into grid units, which are the tree's leaves, numbered from 0 in tree order.

use super::{Assignment, Job};
use crate::engine::world::{Layout, NodeId};

#[derive(Default)]
pub struct Census {
    /// Each job's unit.
    pub units: Vec<u32>,
    /// Each unit's load.
    pub loads: Vec<u64>,
    /// The jobs, unit after unit, and where each unit's begin.
    sorted: Vec<u32>,
    starts: Vec<u32>,
}

impl Census {
    pub fn take(&mut self, layout: &Layout, jobs: &[Job]) {
        let leaves = layout.leaf_ids();
        self.units.clear();
        self.units.extend(jobs.iter().map(|job| layout.leaf_at(job.at).0 - leaves.start));
        self.loads.clear();
        self.loads.resize(leaves.len(), 0);
        self.starts.clear();
        self.starts.resize(leaves.len() + 1, 0);
        for (job, &unit) in jobs.iter().zip(&self.units) {
            self.loads[unit as usize] += u64::from(job.load);
            self.starts[unit as usize] += 1;
        }
        // A counting sort: `starts` first holds where each unit ends, and is then filled backwards.
        (1..self.starts.len()).for_each(|unit| self.starts[unit] += self.starts[unit - 1]);
        self.sorted.resize(jobs.len(), 0);
        for (job, &unit) in self.units.iter().enumerate().rev() {
            self.starts[unit as usize] -= 1;
            self.sorted[self.starts[unit as usize] as usize] = job as u32;
        }
    }

    pub fn jobs_in(&self, unit: usize) -> &[u32] {
        &self.sorted[self.starts[unit] as usize..self.starts[unit + 1] as usize]
    }

    /// The units that hold any job.
    pub fn occupied(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.loads.len()).filter(|&unit| self.starts[unit] < self.starts[unit + 1])
    }

    /// Gives each unit's jobs to its owner. A thread runs one unit after another, which keeps its cache warm.
    pub fn assign(&self, owner_of: impl Fn(usize) -> usize, assignments: &mut [Assignment]) {
        self.occupied().for_each(|unit| assignments[owner_of(unit)].extend_from_slice(self.jobs_in(unit)));
    }
}

pub fn leaf_of(layout: &Layout, unit: usize) -> NodeId {
    NodeId(layout.leaf_ids().start + unit as u32)
}
