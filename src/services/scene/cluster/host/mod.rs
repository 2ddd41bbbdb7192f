//! The host's side of a step over nodes.

mod calling;
mod membership;
mod router;
mod served;

use super::children::Child;
use super::demand::{Demand, is_withheld};
use super::endpoint::Endpoint;
use super::secret::Secret;
use super::wire::{Done, Extract, StepRequest, ToNode};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::scene::aspect_set::{AspectSet, Saved};
use crate::services::scene::context::Remote;
use crate::services::scene::director::Director;
use crate::services::scene::effects::{Change, Effects, News};
use crate::services::scene::executor::Executor;
use crate::services::scene::world::World;
use crate::services::scene::{AspectId, Assets, Cluster, EntityId, Figure, NodeId, NodeStatus, Notice};
use calling::{Caller, Source};
use router::Router;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub struct Host {
    cluster: Cluster,
    aspect_set: AspectSet,
    router: Arc<Mutex<Router>>,
    caller: Caller,
    children_started: usize,
    /// For each write in the director's news, the nodes that are to get it.
    routes: Vec<u32>,
    snapshot: membership::SceneSnapshot,
    /// Aspects of the snapshot that have no node yet.
    orphans: Vec<Saved>,
    /// What each node takes over in the next step.
    adoptions: BTreeMap<NodeId, Vec<Saved>>,
    /// The nodes that have died, as they were last.
    departed: Vec<NodeStatus>,
}

/// Aspects that move to a node that has just joined, once this step is done. They are sorted.
struct Handover {
    to: NodeId,
    aspects: Vec<AspectId>,
}

impl Host {
    /// Returns when every node has joined or been tried once, so that the first placing sees them all.
    pub fn start(cluster: Cluster, director: &mut Director, assets: Arc<dyn Assets>) -> Result<Self> {
        if cluster.local_nodes == 0 || cluster.local_nodes + cluster.endpoints.len() > limits::NODES {
            return Err(Error::refused(format!("a scene runs on 1 to {} nodes", limits::NODES)));
        }
        cluster.offer.check_against(director.registry.kinds().iter().map(|kind| kind.name))?;
        let endpoints = cluster.endpoints.iter().map(|text| Endpoint::parse(text, cluster.secret.is_some()));
        let endpoints = endpoints.collect::<Result<Vec<_>>>()?;
        director.placement.join(NodeId::HOST, cluster.offer.clone());
        let mut host = Self {
            aspect_set: AspectSet::new(NodeId::HOST, |_| true, director.registry.clone(), assets.clone()),
            router: Arc::new(Mutex::new(Router::new(
                Arc::new(served::Served::new(assets, &director.registry)),
                cluster.patience,
            ))),
            caller: Caller::new(cluster.secret.as_deref().map(Secret::read).transpose()?),
            children_started: 0,
            routes: Vec::new(),
            snapshot: membership::SceneSnapshot { mark: director.mark(), saved: Vec::new() },
            orphans: Vec::new(),
            adoptions: BTreeMap::new(),
            departed: Vec::new(),
            cluster,
        };
        host.take_snapshot(director, Vec::new());
        let children =
            (1..host.cluster.local_nodes).map(|_| host.start_child()).collect::<Result<Vec<_>>>()?;
        let sources = children.into_iter().chain(endpoints.into_iter().map(Source::Endpoint));
        let calls = sources.map(|source| host.caller.call_first(source)).collect::<Result<Vec<_>>>()?;
        for (index, call) in calls.iter().filter_map(|outcome| outcome.recv().ok()).enumerate() {
            match call {
                Err((name, cause)) if index + 1 < host.cluster.local_nodes => {
                    return Err(Error::failed(Notice::Refused { name, cause }));
                }
                call => drop(host.admit(director, call)),
            }
        }
        Ok(host)
    }

    fn start_child(&mut self) -> Result<Source> {
        self.children_started += 1;
        Child::start(self.cluster.program.as_deref(), &format!("local-{}", self.children_started))
            .map(Source::Child)
    }

    fn send_news(
        &mut self,
        director: &Director,
        news: &News,
        handover: Option<&Handover>,
        wants_snapshot: bool,
    ) {
        for (&id, peer) in &mut lock(&self.router).peers {
            if !peer.is_welcomed {
                let world = Box::new(World::clone(&director.world));
                peer.send(&ToNode::<News>::Welcome { node: id, is_eager: self.cluster.is_eager, world }, 0);
            }
            let adopted = self.adoptions.remove(&id).unwrap_or_default();
            let is_heard = |topic: &str| !adopted.is_empty() || peer.topics.iter().any(|own| own == topic);
            let routed = news.writes.iter().zip(&self.routes).filter(|&(_, route)| route & id.bit() != 0);
            let mut writes = Vec::with_capacity(news.writes.len());
            if peer.is_welcomed {
                writes.extend(routed.map(|(write, _)| write));
            } else if !adopted.is_empty() {
                // They are in its world, but the aspects that it restores have yet to hear of them.
                writes.extend(&news.writes);
            }
            let messages = news.messages.iter().filter(|message| is_heard(&message.topic)).collect();
            let updates = writes.len();
            let step = StepRequest {
                news: Extract { writes, changes: &news.changes, messages },
                repairs: Vec::new(),
                adopted,
                release: handover.map(|handover| handover.aspects.clone()).unwrap_or_default(),
                // Wherever an aspect goes on, it must hear of the writes of the step before.
                sends_all: handover.is_some() || wants_snapshot,
                wants_snapshot,
            };
            peer.send(&ToNode::StepRequest(step), updates);
            (peer.is_welcomed, peer.owes_step) = (true, true);
        }
    }

    fn run_own_aspect_set(
        &mut self,
        director: &mut Director,
        news: &News,
        handover: Option<&Handover>,
    ) -> Done {
        let router = self.router.clone();
        let fetch = move |world: &World, variable| lock(&router).fetch(world, variable);
        let demand = Arc::new(Demand::new(NodeId::HOST, fetch));
        let remote = (!self.cluster.is_eager).then(|| demand.clone() as Arc<dyn Remote>);
        let adopted = self.adoptions.remove(&NodeId::HOST).unwrap_or_default();
        let effects = self.aspect_set.run(&director.world, news, adopted, remote);
        let released = handover
            .map(|handover| self.aspect_set.release(|id| handover.aspects.binary_search(&id).is_ok()));
        let reads = demand.settle(director.world_mut());
        Done { effects, reads, released: released.unwrap_or_default(), ..Done::default() }
    }

    /// Waits for the other nodes, and returns what each has done.
    fn gather(&mut self, director: &mut Director) -> Vec<(NodeId, Done)> {
        let router = &mut *lock(&self.router);
        router.collect(&director.world);
        let mut gathered = Vec::new();
        for (&id, peer) in &mut router.peers {
            let Some(mut done) = peer.done.take() else { continue };
            done.effects.writes.append(&mut peer.late);
            peer.topics = std::mem::take(&mut done.topics);
            done.snapshot.iter_mut().for_each(|snapshot| router.learned.append(&mut snapshot.values));
            gathered.push((id, done));
        }
        router.learned.drain(..).for_each(|value| value.offer_to(director.world_mut()));
        gathered
    }

    /// Commits the step, notes who now reads and writes what, and decides who gets each write.
    fn commit(&mut self, director: &mut Director, shares: &mut [(NodeId, Done)], sends_all: bool) {
        let (mut effects, mut origins) = (Effects::default(), Vec::new());
        for (node, done) in shares.iter_mut() {
            origins.push((*node, effects.writes.len()..effects.writes.len() + done.effects.writes.len()));
            effects.append(&mut done.effects);
        }
        director.commit(effects);
        for (node, done) in shares.iter() {
            done.reads.iter().for_each(|&variable| director.change(Change::Reads(variable, *node)));
        }
        self.routes.clear();
        for (node, range) in origins {
            if self.cluster.is_eager {
                self.routes.resize(range.end, !node.bit());
                continue;
            }
            let (mut firsts, slots) = (Vec::new(), &director.world.slots);
            self.routes.extend(director.news.writes[range].iter().map(|write| {
                let slot = &slots[write.variable.index()];
                let is_first = slot.writers & node.bit() == 0;
                if is_first {
                    firsts.push(write.variable);
                }
                !node.bit() & if is_first || sends_all { u32::MAX } else { slot.readers }
            }));
            firsts.into_iter().for_each(|variable| director.change(Change::Writes(variable, node)));
        }
    }
}

impl Executor for Host {
    fn step(&mut self, director: &mut Director) {
        let newcomer = self.caller.next().and_then(|call| self.admit(director, call));
        director.place();
        self.house_orphans(director);
        let handover = newcomer.and_then(|node| membership::share_with(director, node));
        let news = std::mem::take(&mut director.news);
        let wants_snapshot = (director.world.step + 1).is_multiple_of(self.cluster.snapshot_steps);
        self.send_news(director, &news, handover.as_ref(), wants_snapshot);
        let mut shares = vec![(NodeId::HOST, self.run_own_aspect_set(director, &news, handover.as_ref()))];
        self.aspect_set.recycle(news);
        shares.extend(self.gather(director));
        if self.has_lost_a_node() {
            return;
        }
        self.commit(director, &mut shares, handover.is_some());
        let mut saved = Vec::new();
        for (node, done) in shares {
            saved
                .extend(done.snapshot.into_iter().flat_map(|snapshot| snapshot.aspects).map(|it| (node, it)));
            handover.as_ref().inspect(|handover| self.hand_over(director, done.released, node, handover.to));
        }
        if wants_snapshot {
            self.take_snapshot(director, saved);
        }
    }

    fn snapshot_step(&self) -> Option<u64> {
        Some(self.snapshot.mark.world.step)
    }

    fn wind_back(&mut self, director: &mut Director) -> bool {
        let has_lost_a_node = self.has_lost_a_node();
        if has_lost_a_node {
            self.bury(director);
            self.restore_snapshot(director);
        }
        has_lost_a_node
    }

    fn figures(&self) -> Vec<Figure> {
        self.aspect_set.figures()
    }

    fn refresh(&mut self, director: &mut Director, entity: Option<EntityId>) {
        let (mut router, world) = (lock(&self.router), &director.world);
        let variables: Option<Vec<_>> =
            entity.map(|entity| world.variables(entity).iter().map(|&(_, variable)| variable).collect());
        // One that is yet to be welcomed holds nothing that the host lacks.
        for (&id, peer) in router.peers.iter_mut().filter(|(_, peer)| peer.is_welcomed) {
            peer.owes_peek = match &variables {
                Some(variables) => {
                    variables.iter().any(|variable| is_withheld(&world.slots[variable.index()], id))
                }
                None => world.slots.iter().any(|slot| is_withheld(slot, id)),
            };
            if peer.owes_peek {
                peer.send(&<ToNode>::Peek(variables.clone()), 0);
            }
        }
        drop(router);
        self.gather(director);
    }

    fn nodes(&self, director: &Director) -> Vec<NodeStatus> {
        let router = lock(&self.router);
        let peers = router.peers.iter().filter_map(|(&id, peer)| membership::status(director, id, peer));
        let host = director.placement.status(NodeId::HOST, &director.registry);
        host.into_iter().chain(peers).chain(self.departed.iter().cloned()).collect()
    }

    fn add_local_node(&mut self) -> Result<()> {
        if lock(&self.router).peers.len() + 1 >= limits::NODES {
            return Err(Error::refused(format!("a scene runs on {} nodes at most", limits::NODES)));
        }
        let child = self.start_child()?;
        self.caller.call(child)
    }

    fn kill_local_node(&mut self, node: NodeId) -> Result<()> {
        match lock(&self.router).peers.get_mut(&node).map(|peer| &mut peer.source) {
            Some(Source::Child(child)) => child.kill(),
            _ => return Err(Error::refused(format!("{node} is not a process that this scene started"))),
        }
        Ok(())
    }
}
