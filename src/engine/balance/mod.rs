//! Balancers, which give each player to a thread. They trade an even load against keeping
//! neighbours together, since neighbours on different threads are what conflicts.

mod blocks;
mod census;
mod lightest;
mod locality;
pub mod plugin;
mod round_robin;
mod script;
mod spread;

use crate::engine::config::{Options, Parameter, Registry, is_script};
use crate::engine::probe::LocalityGraph;
use crate::engine::world::{Layout, Point};
use crate::error::{Error, Result};

static BALANCERS: Registry<BalancerInfo> =
    Registry::new(&[round_robin::INFO, spread::INFO, locality::INFO, blocks::INFO, lightest::INFO]);

/// Every balancer. The side panel, `--help` and the tests all read this list.
pub fn balancers() -> &'static [BalancerInfo] {
    BALANCERS.all()
}

pub fn register(info: BalancerInfo) {
    BALANCERS.add(info);
}

#[derive(Clone, Copy)]
pub struct BalancerInfo {
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether it has a [`LocalityGraph`] to show.
    pub has_graph: bool,
    pub parameters: &'static [Parameter],
    pub build: fn(&Options) -> Box<dyn Balancer>,
}

pub fn named(name: &str) -> Result<&'static BalancerInfo> {
    if is_script(name) {
        return Ok(&script::INFO);
    }
    let found = balancers().iter().find(|info| info.name == name);
    let names = balancers().iter().map(|info| info.name).chain(["FILE.rhai"]);
    found.ok_or_else(|| Error::unknown_name("balancer", name, names))
}

/// Work that cannot be divided: a player, or under `regions` a whole region.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub at: Point,
    /// In players.
    pub load: u32,
}

/// One thread's jobs, as indexes, in the order in which it will run them.
pub type Assignment = Vec<u32>;

pub trait Balancer: Send + Sync {
    /// Adds each job to exactly one of the `assignments`, which start empty.
    fn assign(&mut self, layout: &Layout, jobs: &[Job], assignments: &mut [Assignment]);

    /// Why the last assign is not the one that was asked for.
    fn failure(&self) -> Option<Error> {
        None
    }

    /// What the last assign was based on.
    fn graph(&self, _layout: &Layout) -> Option<LocalityGraph> {
        None
    }
}

/// The thread with the least load, and the first of those.
fn lightest(loads: &[u64]) -> usize {
    (0..loads.len()).min_by_key(|&thread| loads[thread]).unwrap_or(0)
}

#[cfg(test)]
mod tests;
