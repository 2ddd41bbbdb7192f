//! Turns the balancer's decision into each worker's list of players.

use super::pool::RequestQueues;
use crate::engine::balance::{self, Assignment, Balancer, BalancerInfo, Job};
use crate::engine::config::Options;
use crate::engine::game::Game;
use crate::engine::probe::LocalityGraph;
use crate::engine::sync::{Concurrency, RegionGrid};
use crate::engine::world::Layout;
use crate::error::{Error, Result};

pub struct Dispatcher {
    info: &'static BalancerInfo,
    options: Options,
    /// One for each phase of the request stage, since a balancer may remember its last assign.
    balancers: Vec<Box<dyn Balancer>>,
    jobs: Vec<Job>,
    assignments: Vec<Assignment>,
    /// Under `regions`: (colour, region, id) of every player, in order.
    by_region: Vec<(u8, u32, u32)>,
}

impl Dispatcher {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            info: balance::named(&options.balancer)?,
            options: options.clone(),
            balancers: Vec::new(),
            jobs: Vec::new(),
            assignments: Vec::new(),
            by_region: Vec::new(),
        })
    }

    pub fn assign(&mut self, game: &Game, schedule: Concurrency, next_requests: &RequestQueues) {
        let phases = if schedule == Concurrency::ByRegion { RegionGrid::COLOURS } else { 1 };
        self.balancers.resize_with(phases, || (self.info.build)(&self.options));
        self.assignments.resize_with(next_requests.count(), Assignment::new);
        next_requests.each(|_, assign| {
            assign.assignment.clear();
            assign.phase_ends.clear();
        });
        if schedule == Concurrency::ByRegion {
            return self.assign_regions(game, next_requests);
        }
        self.jobs.clear();
        self.jobs.extend(game.places()[..game.players().len()].iter().map(|&at| Job { at, load: 1 }));
        self.assignments.iter_mut().for_each(Assignment::clear);
        self.balancers[0].assign(game.world().layout(), &self.jobs, &mut self.assignments);
        next_requests.each(|thread, assign| {
            std::mem::swap(&mut assign.assignment, &mut self.assignments[thread]);
            assign.phase_ends.push(assign.assignment.len());
        });
    }

    /// Each colour is balanced by itself, because the workers meet at a barrier after it.
    fn assign_regions(&mut self, game: &Game, next_requests: &RequestQueues) {
        let grid = RegionGrid::new(game.world().map.bounds(), game.rules());
        self.by_region.clear();
        self.by_region.extend(game.places()[..game.players().len()].iter().zip(0..).map(|(&at, id)| {
            let region = grid.region_at(at);
            (grid.colour(region) as u8, region as u32, id)
        }));
        self.by_region.sort_unstable();
        for (colour, balancer) in (0..).zip(&mut self.balancers) {
            let regions: Vec<_> = self
                .by_region
                .chunk_by(|one, other| one.1 == other.1)
                .filter(|region| region[0].0 == colour)
                .collect();
            self.jobs.clear();
            self.jobs.extend(regions.iter().map(|region| Job {
                at: grid.area(region[0].1 as usize).centre(),
                load: region.len() as u32,
            }));
            self.assignments.iter_mut().for_each(Assignment::clear);
            balancer.assign(game.world().layout(), &self.jobs, &mut self.assignments);
            next_requests.each(|thread, assign| {
                assign.assignment.extend(
                    self.assignments[thread]
                        .iter()
                        .flat_map(|&job| regions[job as usize])
                        .map(|player| player.2),
                );
                assign.phase_ends.push(assign.assignment.len());
            });
        }
    }

    pub fn failure(&self) -> Option<Error> {
        self.balancers.iter().find_map(|balancer| balancer.failure())
    }

    /// Whole regions make no graph worth showing.
    pub fn graph(&self, layout: &Layout) -> Option<LocalityGraph> {
        self.balancers.first().filter(|_| self.balancers.len() == 1)?.graph(layout)
    }
}
