//! A balancer that is a script.

use super::{Assignment, Balancer, BalancerInfo, Job};
use crate::engine::config::{Program, Role};
use crate::engine::world::{Layout, NodeId};
use crate::error::Error;
use std::sync::Arc;

pub const INFO: BalancerInfo = BalancerInfo {
    name: "script",
    summary: "A script of your own.",
    has_graph: false,
    parameters: &[],
    build: |options| {
        let program = options.scripts.program(Role::Balancer).expect("the options were checked").clone();
        Box::new(Scripted { program, is_timed: !options.simulate.is_on(), owners: Vec::new(), failure: None })
    },
};

struct Scripted {
    program: Arc<dyn Program>,
    is_timed: bool,
    /// By job.
    owners: Vec<usize>,
    failure: Option<Error>,
}

impl Balancer for Scripted {
    fn assign(&mut self, layout: &Layout, jobs: &[Job], assignments: &mut [Assignment]) {
        let map = layout.region(NodeId::ROOT);
        self.owners.resize(jobs.len(), 0);
        // The middle of a region at the map's edge can lie beyond it.
        let players = jobs.iter().zip(&self.owners).map(|(job, &owner)| {
            [job.at.x.min(map.width() - 1).into(), job.at.y.min(map.height() - 1).into(), owner as i64]
        });
        let size = [map.width().into(), map.height().into()];
        // After a failure the last choice stands, and the server runs no frame.
        let chosen = self.program.assign(&Vec::from_iter(players), assignments.len(), size, self.is_timed);
        self.failure = chosen.map(|owners| self.owners = owners).err();
        (0..).zip(&self.owners).for_each(|(job, &owner)| assignments[owner].push(job));
    }

    fn failure(&self) -> Option<Error> {
        self.failure.clone()
    }
}
