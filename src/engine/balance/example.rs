//! Gives each thread a column of the map.

use super::{Assignment, Balancer, BalancerInfo, Job};
use crate::engine::world::{Layout, NodeId};

pub const INFO: BalancerInfo = BalancerInfo {
    name: "columns",
    summary: "Each thread keeps a column of the map, however many players stand in it.",
    has_graph: false,
    build: || Box::new(Columns),
};

struct Columns;

impl Balancer for Columns {
    fn assign(&mut self, layout: &Layout, jobs: &[Job], assignments: &mut [Assignment]) {
        let (width, threads) = (layout.region(NodeId::ROOT).width() as usize, assignments.len());
        for (index, job) in (0..).zip(jobs) {
            // The middle of a region at the map's edge can lie beyond it.
            let column = (job.at.x as usize * threads / width).min(threads - 1);
            assignments[column].push(index);
        }
    }
}
