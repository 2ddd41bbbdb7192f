//! Spreads whole leaves over the threads, with no regard for which leaves are neighbours.

use super::census::Census;
use super::{Assignment, Balancer, BalancerInfo, Job, lightest};
use crate::engine::world::Layout;
use std::cmp::Reverse;

pub const INFO: BalancerInfo = BalancerInfo {
    name: "spread",
    summary: "Each leaf goes whole to one thread, the fullest first, to even out the load.",
    has_graph: false,
    parameters: &[],
    build: |_| Box::<Spread>::default(),
};

#[derive(Default)]
struct Spread {
    census: Census,
    fullest_first: Vec<usize>,
    owners: Vec<u8>,
}

impl Balancer for Spread {
    fn assign(&mut self, layout: &Layout, jobs: &[Job], assignments: &mut [Assignment]) {
        self.census.take(layout, jobs);
        self.fullest_first.clear();
        self.fullest_first.extend(self.census.occupied());
        self.fullest_first.sort_unstable_by_key(|&leaf| (Reverse(self.census.loads[leaf]), leaf));
        self.owners.resize(self.census.loads.len(), 0);
        let mut loads = vec![0; assignments.len()];
        for &leaf in &self.fullest_first {
            let thread = lightest(&loads);
            loads[thread] += self.census.loads[leaf];
            self.owners[leaf] = thread as u8;
        }
        self.census.assign(|leaf| self.owners[leaf].into(), assignments);
    }
}
