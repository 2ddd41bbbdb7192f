//! The host's end of every line. Whatever it waits for, it serves the nodes' requests meanwhile, so no
//! two of them can wait for each other.

use super::calling::Source;
use crate::services::scene::cluster::demand::is_withheld;
use crate::services::scene::cluster::link::{LOST, Link};
use crate::services::scene::cluster::wire;
use crate::services::scene::cluster::wire::{Done, Stamped, ToHost, ToNode};
use crate::services::scene::effects::{News, Write};
use crate::services::scene::id::VariableId;
use crate::services::scene::world::World;
use crate::services::scene::{Assets, NodeId, Traffic};
use crossbeam::channel::Select;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// An answer is usually about to come, so a wait yields for this long before it parks.
const LINGER: Duration = Duration::from_micros(200);

pub struct Peer {
    pub link: Link,
    pub source: Source,
    pub sent: Traffic,
    pub received: Traffic,
    pub topics: Vec<String>,
    /// Why it is given up. It is buried once the step is committed.
    pub fault: Option<String>,
    pub is_welcomed: bool,
    pub owes_step: bool,
    pub owes_peek: bool,
    pub done: Option<Done>,
    /// Writes of this step that came apart from `done`.
    pub late: Vec<Write>,
}

impl Peer {
    pub fn new(link: Link, source: Source) -> Self {
        Self {
            link,
            source,
            sent: Traffic::default(),
            received: Traffic::default(),
            topics: Vec::new(),
            fault: None,
            is_welcomed: false,
            owes_step: false,
            owes_peek: false,
            done: None,
            late: Vec::new(),
        }
    }

    pub fn send<N: Serialize>(&mut self, message: &ToNode<N>, updates: usize) {
        if self.fault.is_none() {
            match self.link.send(message) {
                Ok(bytes) => self.sent = self.sent + traffic(bytes, updates),
                Err(cause) => self.fault = Some(cause),
            }
        }
    }
}

fn traffic(bytes: usize, updates: usize) -> Traffic {
    Traffic { messages: 1, bytes: bytes as u64, updates: updates as u64, snapshot_bytes: 0 }
}

/// A first read that waits for the variable's writers.
struct Fetch {
    newest: Stamped,
    /// The nodes that have yet to answer.
    awaited: u32,
}

pub struct Router {
    pub peers: BTreeMap<NodeId, Peer>,
    /// Values that nodes have told, for the host's world once it may change.
    pub learned: Vec<Stamped>,
    /// By the node that asked, which waits and so has one at most.
    fetches: BTreeMap<NodeId, Fetch>,
    assets: Arc<dyn Assets>,
    patience: Duration,
}

impl Router {
    pub fn new(assets: Arc<dyn Assets>, patience: Duration) -> Self {
        Self { peers: BTreeMap::new(), learned: Vec::new(), fetches: BTreeMap::new(), assets, patience }
    }

    /// The host's own first read.
    pub fn fetch(&mut self, world: &World, variable: VariableId) -> Option<Stamped> {
        self.ask(world, NodeId::HOST, variable);
        self.wait(world, |router| router.fetches.get(&NodeId::HOST).map_or(0, |fetch| fetch.awaited));
        self.fetches.remove(&NodeId::HOST).map(|fetch| fetch.newest)
    }

    /// Waits until no living node owes anything.
    pub fn collect(&mut self, world: &World) {
        self.wait(world, |router| {
            router.owing_answers() | router.those(|peer| peer.owes_step || peer.owes_peek)
        });
    }

    fn those(&self, is_meant: impl Fn(&Peer) -> bool) -> u32 {
        let meant = self.peers.iter().filter(|(_, peer)| peer.fault.is_none() && is_meant(peer));
        meant.fold(0, |set, (id, _)| set | id.bit())
    }

    fn owing_answers(&self) -> u32 {
        self.fetches.values().fold(0, |set, fetch| set | fetch.awaited)
    }

    fn wait(&mut self, world: &World, awaited: impl Fn(&Self) -> u32) {
        let mut deadline = Instant::now() + self.patience;
        loop {
            self.answer_fetches();
            if awaited(self) == 0 {
                return;
            }
            if let Some((id, delivery)) = self.receive(deadline) {
                let taken = delivery.ok_or(LOST.into()).and_then(|bytes| self.take(world, id, &bytes));
                self.peers.entry(id).and_modify(|peer| peer.fault = peer.fault.take().or(taken.err()));
                continue;
            }
            // One that waits for another's answer is not to blame.
            let late = Some(self.owing_answers()).filter(|&set| set != 0).unwrap_or(awaited(self));
            for (_, peer) in self.peers.iter_mut().filter(|(id, _)| late & id.bit() != 0) {
                peer.fault = Some(format!("it did not answer for {} s", self.patience.as_secs_f64()));
            }
            deadline = Instant::now() + self.patience;
        }
    }

    fn receive(&self, deadline: Instant) -> Option<(NodeId, Option<Vec<u8>>)> {
        let living = || self.peers.iter().filter(|(_, peer)| peer.fault.is_none());
        let started = Instant::now();
        while started.elapsed() < LINGER && living().all(|(_, peer)| peer.link.inbox.is_empty()) {
            std::thread::yield_now();
        }
        let mut select = Select::new();
        for (_, peer) in living() {
            select.recv(&peer.link.inbox);
        }
        let ready =
            select.ready_deadline(deadline).ok().filter(|_| Instant::now() < deadline + self.patience)?;
        let (&id, peer) = living().nth(ready)?;
        Some((id, peer.link.inbox.recv().ok().flatten()))
    }

    fn take(&mut self, world: &World, id: NodeId, bytes: &[u8]) -> Result<(), String> {
        let (message, peer) = (wire::decode(bytes)?, self.peers.get_mut(&id).expect("it has just spoken"));
        peer.received = peer.received + traffic(bytes.len(), 0);
        let are_known =
            |writes: &[Write]| writes.iter().all(|write| write.variable.index() < world.slots.len());
        match message {
            ToHost::Done(done) if peer.owes_step && are_known(&done.effects.writes) => {
                peer.received.updates += done.effects.writes.len() as u64;
                if let Some(snapshot) = &done.snapshot {
                    let size =
                        postcard::serialize_with_flavor(snapshot, postcard::ser_flavors::Size::default());
                    peer.received.snapshot_bytes += size.unwrap_or(0) as u64;
                }
                (peer.owes_step, peer.done) = (false, Some(done));
            }
            ToHost::Answer { asker, held, mut late } if are_known(&late) => {
                let fetch = self.fetches.get_mut(&asker).filter(|fetch| fetch.awaited & id.bit() != 0);
                let fetch = fetch.ok_or("it answered what was not asked")?;
                peer.received.updates += 1 + late.len() as u64;
                peer.late.append(&mut late);
                fetch.awaited &= !id.bit();
                if held.stamp >= fetch.newest.stamp {
                    fetch.newest = held.clone();
                    self.learned.push(held);
                }
            }
            ToHost::Peeked(mut values) if peer.owes_peek => {
                peer.owes_peek = false;
                self.learned.append(&mut values);
            }
            ToHost::Fetch(variable) if variable.index() < world.slots.len() => self.ask(world, id, variable),
            ToHost::Load(request) => peer.send(&<ToNode>::Loaded(self.assets.load(&request)), 0),
            ToHost::List(file_type) => peer.send(&<ToNode>::Listed(self.assets.list(&file_type)), 0),
            ToHost::Refusal(cause) => return Err(cause.chars().take(200).collect()),
            _ => return Err("it spoke out of turn".into()),
        }
        Ok(())
    }

    fn ask(&mut self, world: &World, asker: NodeId, variable: VariableId) {
        let Some(newest) = Stamped::of(world, variable) else { return };
        let mut awaited = 0;
        for (&id, peer) in &mut self.peers {
            if id != asker && is_withheld(&world.slots[variable.index()], id) {
                peer.send(&ToNode::<News>::Ask { asker, variable }, 0);
                awaited |= id.bit();
            }
        }
        self.fetches.insert(asker, Fetch { newest, awaited });
    }

    /// A dead writer is not waited for. The step will not count.
    fn answer_fetches(&mut self) {
        let living = self.those(|_| true);
        self.fetches.retain(|asker, fetch| {
            fetch.awaited &= living;
            let Some(peer) = self.peers.get_mut(asker).filter(|_| fetch.awaited == 0) else { return true };
            peer.send(&<ToNode>::Fetched(fetch.newest.clone()), 1);
            false
        });
    }
}
