//! Nodes that come and go, and the aspects that move because of it.

use super::calling::{Arrival, Call, Source};
use super::router::Peer;
use super::{Handover, Host};
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::scene::aspect_set::Saved;
use crate::services::scene::director::{Director, Mark};
use crate::services::scene::effects::Change;
use crate::services::scene::registry::External;
use crate::services::scene::world::World;
use crate::services::scene::{AspectId, AspectState, NodeId, NodeStatus, Notice};
use std::collections::BTreeMap;

impl Host {
    pub(super) fn admit(&mut self, director: &mut Director, call: Call) -> Option<NodeId> {
        let mut router = lock(&self.router);
        // A dead node's number is used again only when there is no other, to keep the two apart in lists.
        let free = (1..limits::NODES as u8).map(NodeId).filter(|id| !router.peers.contains_key(id));
        let free = free.min_by_key(|id| self.departed.iter().any(|node| node.id == *id));
        let (name, cause) = match (call, free) {
            (Ok(Arrival { link, offer, source }), Some(node)) => {
                router.peers.insert(node, Peer::new(link, source));
                self.departed.retain(|departed| departed.id != node);
                director.tell(Notice::Joined { node, name: offer.name.clone() });
                director.placement.join(node, offer);
                director.should_place = true;
                return Some(node);
            }
            (Ok(arrival), None) => {
                (arrival.offer.name, format!("a scene runs on {} nodes at most", limits::NODES))
            }
            (Err(refusal), _) => refusal,
        };
        director.tell(Notice::Refused { name, cause });
        None
    }

    pub(super) fn hand_over(
        &mut self,
        director: &mut Director,
        released: Vec<Saved>,
        from: NodeId,
        to: NodeId,
    ) {
        for saved in released {
            for &(id, ..) in &saved.members {
                if director.world.aspects.get(&id).is_some_and(|now| now.state == AspectState::Running(from))
                {
                    director.change(Change::Become(id, AspectState::Running(to)));
                }
            }
            self.adoptions.entry(to).or_default().push(saved);
        }
    }

    /// Sends the snapshots that wait for a node after their aspects, once those have been placed.
    pub(super) fn house_orphans(&mut self, director: &Director) {
        for saved in std::mem::take(&mut self.orphans) {
            let state = states(&director.world, &saved).next().cloned();
            match state {
                Some(AspectState::Running(node)) => self.adoptions.entry(node).or_default().push(saved),
                Some(_) => self.orphans.push(saved),
                None => {}
            }
        }
    }

    /// At the end of a step. `saved` is what the nodes have sent.
    pub(super) fn take_snapshot(&mut self, director: &Director, mut saved: Vec<(NodeId, Saved)>) {
        let own = self.aspect_set.save(|_| true).into_iter().chain(self.orphans.iter().cloned());
        saved.extend(own.map(|it| (NodeId::HOST, it)));
        saved.extend(
            self.adoptions.iter().flat_map(|(&node, all)| all.iter().map(move |it| (node, it.clone()))),
        );
        self.snapshot = SceneSnapshot { mark: director.mark(), saved };
        director.registry.externals().for_each(External::mark);
    }

    pub(super) fn has_lost_a_node(&self) -> bool {
        lock(&self.router).peers.values().any(|peer| peer.fault.is_some())
    }

    /// Every aspect on every node starts again from the snapshot, with the next step.
    pub(super) fn restore_snapshot(&mut self, director: &mut Director) {
        director.wind_back(&self.snapshot.mark);
        director.registry.externals().for_each(External::wind_back);
        self.aspect_set.clear();
        (self.orphans, self.adoptions) = Default::default();
        let mut router = lock(&self.router);
        router.peers.values_mut().for_each(|peer| (peer.is_welcomed, peer.late) = (false, Vec::new()));
        for gone in (1..limits::NODES as u8).map(NodeId).filter(|node| !router.peers.contains_key(node)) {
            director.world_mut().apply(&Change::Left(gone));
        }
        for (node, saved) in self.snapshot.saved.iter().cloned() {
            if states(&director.world, &saved).next().is_some() {
                self.orphans.push(saved);
            } else {
                // Its aspects were taken off in the snapshot's own step, and have yet to stop.
                let node = if router.peers.contains_key(&node) { node } else { NodeId::HOST };
                self.adoptions.entry(node).or_default().push(saved);
            }
        }
    }

    pub(super) fn bury(&mut self, director: &mut Director) {
        let dead: Vec<_> = lock(&self.router).peers.extract_if(.., |_, peer| peer.fault.is_some()).collect();
        for (node, peer) in dead {
            let Some(last) = status(director, node, &peer) else { continue };
            let aspects = director.aspects_on(node);
            aspects.iter().for_each(|&id| director.change(Change::Become(id, AspectState::Waiting)));
            director.placement.leave(node);
            director.tell(Notice::Died {
                node,
                name: last.name.clone(),
                cause: peer.fault.unwrap_or_default(),
                aspects: aspects.len(),
                steps_lost: director.world.step - self.snapshot.mark.world.step,
            });
            self.departed.push(NodeStatus { is_alive: false, running: Vec::new(), load: 0.0, ..last });
            if let Source::Endpoint(endpoint) = peer.source {
                drop(self.caller.call_again(endpoint));
            }
            // Closing a session waits for the other end, which may never answer.
            let link = peer.link;
            drop(std::thread::Builder::new().spawn(move || drop(link)));
        }
    }
}

/// The whole scene at the end of a step.
pub(super) struct SceneSnapshot {
    pub mark: Mark,
    /// Every aspect, with the node that ran it.
    pub saved: Vec<(NodeId, Saved)>,
}

pub fn status(director: &Director, id: NodeId, peer: &Peer) -> Option<NodeStatus> {
    Some(NodeStatus {
        sent: peer.sent,
        received: peer.received,
        ..director.placement.status(id, &director.registry)?
    })
}

/// Where the saved aspects are now, but for those that have since failed, gone or been replaced.
fn states<'a>(world: &'a World, saved: &Saved) -> impl Iterator<Item = &'a AspectState> {
    let same = saved
        .members
        .iter()
        .filter_map(|(id, spec, _)| world.aspects.get(id).filter(|now| now.spec == *spec));
    same.map(|now| &now.state).filter(|state| !matches!(state, AspectState::Failed(_)))
}

/// Picks what moves to a newcomer: the lightest first, for as long as it ends up less loaded than the
/// node that gives it up was.
pub(super) fn share_with(director: &Director, newcomer: NodeId) -> Option<Handover> {
    let placement = &director.placement;
    // What can move only as a whole: one aspect, or all of a shared kind.
    let mut units: BTreeMap<_, (u64, Vec<AspectId>)> = BTreeMap::new();
    for (&id, attached) in &director.world.aspects {
        if let (&AspectState::Running(node), Ok(kind)) =
            (&attached.state, director.registry.find(&attached.spec.kind))
            && node != newcomer
            && placement.able(kind).any(|able| able == newcomer)
        {
            let (weight, members) =
                units.entry((node, kind.name, (!kind.is_shared).then_some(id))).or_default();
            *weight += u64::from(kind.weight);
            members.push(id);
        }
    }
    let mut units: Vec<_> = units.into_iter().collect();
    units.sort_by_key(|(_, (weight, _))| *weight);
    let (mut taken, mut given, mut aspects) = (0, BTreeMap::<NodeId, i64>::new(), Vec::new());
    for ((node, ..), (weight, mut members)) in units {
        let (given, weight) = (given.entry(node).or_default(), weight.cast_signed());
        if placement.load_with(newcomer, taken + weight) < placement.load_with(node, -*given) {
            (taken, *given) = (taken + weight, *given + weight);
            aspects.append(&mut members);
        }
    }
    aspects.sort_unstable();
    (!aspects.is_empty()).then_some(Handover { to: newcomer, aspects })
}
