//! Starts from fixed blocks, and moves leaves only when a thread is overloaded.

use super::blocks::block_owner;
use super::census::Census;
use super::{Assignment, Balancer, BalancerInfo, Job, lightest};
use crate::engine::world::Layout;

pub const INFO: BalancerInfo = BalancerInfo {
    name: "lightest",
    summary: "A thread above 1.1 times the mean load gives leaves to the least loaded one.",
    has_graph: false,
    parameters: &[],
    build: |_| Box::<Lightest>::default(),
};

const OVERLOAD: f64 = 1.1;

#[derive(Default)]
struct Lightest {
    census: Census,
    /// Kept from frame to frame.
    owners: Vec<usize>,
}

impl Balancer for Lightest {
    fn assign(&mut self, layout: &Layout, jobs: &[Job], assignments: &mut [Assignment]) {
        self.census.take(layout, jobs);
        let (leaves, threads) = (self.census.loads.len(), assignments.len());
        if self.owners.len() != leaves {
            self.owners = (0..leaves).map(|leaf| block_owner(leaf, leaves, threads)).collect();
        }
        let mut loads = vec![0; threads];
        self.census.occupied().for_each(|leaf| loads[self.owners[leaf]] += self.census.loads[leaf]);
        let most = loads.iter().sum::<u64>() as f64 / threads as f64 * OVERLOAD;
        for leaf in self.census.occupied() {
            let (from, to, load) = (self.owners[leaf], lightest(&loads), self.census.loads[leaf]);
            // A leaf that would only carry the overload to its new owner stays.
            if loads[from] as f64 > most && loads[to] + load < loads[from] {
                (loads[from], loads[to], self.owners[leaf]) = (loads[from] - load, loads[to] + load, to);
            }
        }
        self.census.assign(|leaf| self.owners[leaf], assignments);
    }
}
