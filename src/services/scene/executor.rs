//! The ways in which a step's first half can be run. The simplest is here: one aspect set, called directly.

use super::aspect_set::AspectSet;
use super::built_in::Figure;
use super::director::Director;
use super::id::{EntityId, NodeId};
use super::status::NodeStatus;
use crate::error::{Error, Result};
use crate::runtime::simq::QueueStats;

#[allow(unused_variables)]
pub trait Executor: Send {
    /// Has every aspect hear the director's news and run, and commits their effects.
    fn step(&mut self, director: &mut Director);

    fn figures(&self) -> Vec<Figure>;

    /// The step after which the last snapshot was taken, if the scene may ever go back to one.
    fn snapshot_step(&self) -> Option<u64> {
        None
    }

    /// If a node has died, puts the scene back to its last snapshot and says so. The step in which it died is not done.
    fn wind_back(&mut self, director: &mut Director) -> bool {
        false
    }

    /// Brings the director's world up to date, for one entity or for all.
    fn refresh(&mut self, director: &mut Director, entity: Option<EntityId>) {}

    fn nodes(&self, director: &Director) -> Vec<NodeStatus> {
        director.placement.status(NodeId::HOST, &director.registry).into_iter().collect()
    }

    fn queues(&self) -> Vec<QueueStats> {
        Vec::new()
    }

    fn add_local_node(&mut self) -> Result<()> {
        Err(Error::refused("this scene does not run on nodes"))
    }

    fn kill_local_node(&mut self, node: NodeId) -> Result<()> {
        Err(Error::refused("this scene does not run on nodes"))
    }
}

impl Executor for AspectSet {
    fn step(&mut self, director: &mut Director) {
        director.place();
        let news = std::mem::take(&mut director.news);
        let effects = self.run(&director.world, &news, Vec::new(), None);
        self.recycle(news);
        director.commit(effects);
    }

    fn figures(&self) -> Vec<Figure> {
        AspectSet::figures(self)
    }
}
