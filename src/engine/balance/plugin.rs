//! Balancers from other crates.

#![warn(missing_docs)]

use super::{Assignment, BalancerInfo};
use crate::engine::config::{Info, Setup};
use crate::engine::world::{Layout, NodeId};
use crate::error::Error;
use crate::runtime::primitives::panic_cause;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Decides, before every frame, which thread runs which player.
pub trait Balancer: Send + Sync + 'static {
    /// Its name and its parameters.
    const INFO: Info;

    /// It then lives from frame to frame.
    fn new(setup: &Setup) -> Self;

    /// Sets each job's `thread`. A thread runs its jobs in the order of this list.
    fn assign(&mut self, jobs: &mut [Job]);
}

/// Work that cannot be divided: a player, or under the strategy `regions` a whole region. Players are in the order of their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// In world units from the map's left edge.
    pub x: i32,
    /// From its top edge.
    pub y: i32,
    /// How many players it stands for.
    pub players: u32,
    /// It comes holding the last frame's choice for this place in the list, or 0, and must be left below `Setup::threads`.
    pub thread: usize,
}

pub const fn of_balancer<B: Balancer>() -> BalancerInfo {
    let Info { name, summary, parameters, .. } = B::INFO;
    BalancerInfo {
        name,
        summary,
        has_graph: false,
        parameters,
        build: |options| {
            Box::new(Adapter::<B> {
                setup: Setup::of(&B::INFO, 0, &options.parameters),
                balancer: None,
                jobs: Vec::new(),
                failure: None,
            })
        },
    }
}

struct Adapter<B> {
    setup: Setup,
    balancer: Option<B>,
    jobs: Vec<Job>,
    failure: Option<Error>,
}

impl<B: Balancer> super::Balancer for Adapter<B> {
    fn assign(&mut self, layout: &Layout, jobs: &[super::Job], assignments: &mut [Assignment]) {
        let (map, setup) = (layout.region(NodeId::ROOT), &mut self.setup);
        let now = (assignments.len(), map.width(), map.height());
        if now != (setup.threads, setup.width, setup.height) {
            ((setup.threads, setup.width, setup.height), self.balancer) = (now, None);
            self.jobs.clear();
        }
        self.jobs.resize(jobs.len(), Job { x: 0, y: 0, players: 0, thread: 0 });
        for (theirs, ours) in self.jobs.iter_mut().zip(jobs) {
            // The middle of a region at the map's edge can lie beyond it.
            (theirs.x, theirs.y, theirs.players) =
                (ours.at.x.min(now.1 - 1), ours.at.y.min(now.2 - 1), ours.load);
        }
        // It is also called between frames, where nothing else would catch a panic.
        let assign = || self.balancer.get_or_insert_with(|| B::new(setup)).assign(&mut self.jobs);
        let panic = catch_unwind(AssertUnwindSafe(assign)).err();
        let stray = self.jobs.iter().find(|job| job.thread >= now.0);
        let cause = (panic.map(|panic| format!("failed: {}", panic_cause(&*panic))))
            .or_else(|| stray.map(|job| format!("chose thread {} of {}", job.thread, now.0)));
        if let Some(cause) = cause {
            self.failure.get_or_insert(Error::failed(format!("the balancer `{}` {cause}", B::INFO.name)));
        }
        (0..).zip(&self.jobs).for_each(|(index, job)| assignments[job.thread.min(now.0 - 1)].push(index));
    }

    fn failure(&self) -> Option<Error> {
        self.failure.clone()
    }
}
