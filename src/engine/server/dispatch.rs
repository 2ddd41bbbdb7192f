//! Turns the balancer's decision into each worker's list of players.

use super::crew::Deals;
use crate::engine::balance::{Balancer, BalancerInfo, Hand, Job};
use crate::engine::game::Game;
use crate::engine::probe::LocalityGraph;
use crate::engine::sync::{RegionGrid, Schedule};
use crate::engine::world::Layout;

pub struct Dispatcher {
    info: &'static BalancerInfo,
    /// One for each phase of the request stage, since a balancer may remember its last deal.
    balancers: Vec<Box<dyn Balancer>>,
    jobs: Vec<Job>,
    hands: Vec<Hand>,
    /// Under `regions`: (colour, region, id) of every player, in order.
    by_region: Vec<(u8, u32, u32)>,
}

impl Dispatcher {
    pub fn new(info: &'static BalancerInfo) -> Self {
        Self { info, balancers: Vec::new(), jobs: Vec::new(), hands: Vec::new(), by_region: Vec::new() }
    }

    pub fn deal(&mut self, game: &Game, schedule: Schedule, deals: &Deals) {
        let phases = if schedule == Schedule::ByRegion { RegionGrid::COLOURS } else { 1 };
        self.balancers.resize_with(phases, self.info.build);
        self.hands.resize_with(deals.count(), Hand::new);
        deals.each(|_, deal| {
            deal.hand.clear();
            deal.phase_ends.clear();
        });
        if schedule == Schedule::ByRegion {
            return self.deal_regions(game, deals);
        }
        self.jobs.clear();
        self.jobs.extend(game.places()[..game.players().len()].iter().map(|&at| Job { at, load: 1 }));
        self.hands.iter_mut().for_each(Hand::clear);
        self.balancers[0].deal(game.board().layout(), &self.jobs, &mut self.hands);
        deals.each(|thread, deal| {
            std::mem::swap(&mut deal.hand, &mut self.hands[thread]);
            deal.phase_ends.push(deal.hand.len());
        });
    }

    /// Each colour is balanced by itself, because the workers meet at a barrier after it.
    fn deal_regions(&mut self, game: &Game, deals: &Deals) {
        let grid = RegionGrid::new(game.board().map.bounds(), game.rules().range);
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
            self.hands.iter_mut().for_each(Hand::clear);
            balancer.deal(game.board().layout(), &self.jobs, &mut self.hands);
            deals.each(|thread, deal| {
                deal.hand.extend(
                    self.hands[thread].iter().flat_map(|&job| regions[job as usize]).map(|player| player.2),
                );
                deal.phase_ends.push(deal.hand.len());
            });
        }
    }

    /// Whole regions make no graph worth showing.
    pub fn graph(&self, layout: &Layout) -> Option<LocalityGraph> {
        self.balancers.first().filter(|_| self.balancers.len() == 1)?.graph(layout)
    }
}
