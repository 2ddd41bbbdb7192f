//! Gives each thread a fixed block of the map, however many players stand in it.

use super::census::Census;
use super::{Assignment, Balancer, BalancerInfo, Job};
use crate::engine::world::Layout;

pub const INFO: BalancerInfo = BalancerInfo {
    name: "blocks",
    summary: "Each thread keeps a fixed block of the map: few borders, but a crowd overloads its owner.",
    has_graph: false,
    parameters: &[],
    build: |_| Box::<Blocks>::default(),
};

#[derive(Default)]
struct Blocks(Census);

/// Leaves that are close in tree order are close on the map, so equal runs of them make blocks.
pub fn block_owner(leaf: usize, leaves: usize, threads: usize) -> usize {
    leaf * threads / leaves
}

impl Balancer for Blocks {
    fn assign(&mut self, layout: &Layout, jobs: &[Job], assignments: &mut [Assignment]) {
        self.0.take(layout, jobs);
        let (leaves, threads) = (self.0.loads.len(), assignments.len());
        self.0.assign(|leaf| block_owner(leaf, leaves, threads), assignments);
    }
}
