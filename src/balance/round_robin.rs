//! Deals players like cards: the load is even, and neighbours are almost never together.

use super::{Balancer, BalancerInfo, Hand, Job};
use crate::world::Layout;

pub const INFO: BalancerInfo = BalancerInfo {
    name: "round-robin",
    summary: "Players are dealt out in turn: an even load, but neighbours land on different threads.",
    has_graph: false,
    build: || Box::new(RoundRobin),
};

struct RoundRobin;

impl Balancer for RoundRobin {
    fn deal(&mut self, _: &Layout, jobs: &[Job], hands: &mut [Hand]) {
        let threads = hands.len();
        for (first, hand) in (0..).zip(hands) {
            hand.extend((first..jobs.len() as u32).step_by(threads));
        }
    }
}
