//! Assigns players like cards: the load is even, and neighbours are almost never together.

use super::{Assignment, Balancer, BalancerInfo, Job};
use crate::engine::world::{Layout, mix};

pub const INFO: BalancerInfo = BalancerInfo {
    name: "round-robin",
    summary: "Players are given out in turn: an even load, but neighbours land on different threads.",
    has_graph: false,
    parameters: &[],
    build: |_| Box::new(RoundRobin),
};

struct RoundRobin;

impl Balancer for RoundRobin {
    fn assign(&mut self, _: &Layout, jobs: &[Job], assignments: &mut [Assignment]) {
        let threads = assignments.len();
        // Quests go by id too. If every round began at thread 0, four crowds on two or four threads
        // would each land on one thread, and this would pass for the most local balancer of all.
        for (round, first) in (0..jobs.len()).step_by(threads).enumerate() {
            let (late, early) = assignments.split_at_mut(mix(round as u64) as usize % threads);
            early
                .iter_mut()
                .chain(late)
                .zip(first..jobs.len())
                .for_each(|(assignment, job)| assignment.push(job as u32));
        }
    }
}
