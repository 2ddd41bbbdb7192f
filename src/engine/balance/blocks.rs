//! Gives each thread a fixed block of the map, however many players stand in it.

use super::census::Census;
use super::{Assignment, Balancer, BalancerInfo, Job};
use crate::engine::world::Layout;

pub const INFO: BalancerInfo = BalancerInfo {
    name: "blocks",
    summary: "Each thread keeps a fixed block of the map: few borders, but a crowd overloads its owner.",
    has_graph: false,
    build: || Box::<Blocks>::default(),
};

#[derive(Default)]
struct Blocks(Census);

/// Units that are close in tree order are close on the map, so equal runs of them make blocks.
pub fn block_owner(unit: usize, units: usize, threads: usize) -> usize {
    unit * threads / units
}

impl Balancer for Blocks {
    fn assign(&mut self, layout: &Layout, jobs: &[Job], assignments: &mut [Assignment]) {
        self.0.take(layout, jobs);
        let (units, threads) = (self.0.loads.len(), assignments.len());
        self.0.assign(|unit| block_owner(unit, units, threads), assignments);
    }
}
