//! A node's part in one scene: a copy of the world, an aspect set, and a loop that answers the host.

use super::demand::{Demand, is_withheld};
use super::link::{LOST, Link};
use super::wire::{Done, Snapshot, Stamped, StepRequest, ToHost, ToNode};
use crate::runtime::primitives::lock;
use crate::services::scene::aspect_set::AspectSet;
use crate::services::scene::context::Remote;
use crate::services::scene::effects::{Effects, News, Write};
use crate::services::scene::id::VariableId;
use crate::services::scene::world::{Stamp, World};
use crate::services::scene::{Asset, Assets, NodeId, Registry};
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

const OUT_OF_TURN: &str = "the host spoke out of turn";

/// Returns a line on how it ended.
pub fn serve(link: Link, registry: Registry) -> String {
    let Ok(ToNode::Welcome { node, is_eager, world }) = link.receive::<ToNode>() else {
        return "the scene has left before it began".into();
    };
    let world = Arc::from(world);
    let line =
        Line { link, node, world, own: Vec::new(), asked: BTreeSet::new(), sends_all: is_eager, fault: None };
    let line = Arc::new(Mutex::new(line));
    let aspect_set = AspectSet::new(node, |_| true, registry, Arc::new(HostFiles(line.clone())));
    let mut visit = Visit { line, aspect_set, is_eager, steps: 0, is_fresh: true };
    let Err(cause) = visit.run();
    // The node itself lives on, so the host would otherwise wait out its patience.
    if cause != LOST {
        drop(lock(&visit.line).link.send(&ToHost::Refusal(cause.clone())));
    }
    let cause = if cause == LOST { String::new() } else { format!(": {cause}") };
    format!("the scene has left, after {} steps here{cause}", visit.steps)
}

/// What answering the host takes. A hook that waits for a value or a file goes on answering.
struct Line {
    link: Link,
    node: NodeId,
    /// It stays as the aspects saw it until the next step's news come.
    world: Arc<World>,
    /// This step's writes, once the aspect set has finished.
    own: Vec<Write>,
    /// Variables that another node has begun to read in this step.
    asked: BTreeSet<VariableId>,
    sends_all: bool,
    fault: Option<String>,
}

impl Line {
    /// The next message that is not a question.
    fn next(&mut self) -> Result<ToNode, String> {
        loop {
            let answer = match self.link.receive()? {
                ToNode::Ask { asker, variable } => {
                    let held = Stamped::of(&self.world, variable).ok_or(OUT_OF_TURN)?;
                    let late =
                        self.own.iter().filter(|write| write.variable == variable && !self.sends(variable));
                    let late = late.cloned().collect();
                    self.asked.insert(variable);
                    ToHost::Answer { asker, held, late }
                }
                ToNode::Peek(None) => ToHost::Peeked(self.withheld(|_| true)),
                ToNode::Peek(Some(wanted)) => {
                    ToHost::Peeked(self.withheld(|variable| wanted.contains(&variable)))
                }
                other => return Ok(other),
            };
            self.link.send(&answer)?;
        }
    }

    fn request<T>(&mut self, request: &ToHost, take: fn(ToNode) -> Option<T>) -> Result<T, String> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let reply = self.link.send(request).and_then(|_| self.next());
        reply
            .and_then(|reply| take(reply).ok_or(OUT_OF_TURN.into()))
            .inspect_err(|fault| self.fault = Some(fault.clone()))
    }

    fn sends(&self, variable: VariableId) -> bool {
        self.sends_all
            || !is_withheld(&self.world.slots[variable.index()], self.node)
            || self.asked.contains(&variable)
    }

    /// The newest values that the host may not have, this step's included.
    fn withheld(&self, is_wanted: impl Fn(VariableId) -> bool) -> Vec<Stamped> {
        let variables = (0..).map(VariableId).zip(&self.world.slots);
        let variables =
            variables.filter(|&(variable, slot)| is_withheld(slot, self.node) && is_wanted(variable));
        let mut held: BTreeMap<_, _> = variables
            .filter_map(|(variable, _)| Some((variable, Stamped::of(&self.world, variable)?)))
            .collect();
        for write in &self.own {
            let stamp = Stamp { step: self.world.step + 1, writer: write.writer };
            if let Some(held) = held.get_mut(&write.variable).filter(|held| held.stamp <= stamp) {
                (held.stamp, held.value) = (stamp, write.value.clone());
            }
        }
        held.into_values().collect()
    }

    /// Commits the last step, as the director did.
    fn catch_up(&mut self, news: &mut News, repairs: &[Stamped]) {
        news.writes.append(&mut self.own);
        let world = Arc::make_mut(&mut self.world);
        world.advance(&news.writes);
        news.changes.iter().for_each(|change| world.apply(change));
        repairs.iter().for_each(|repair| repair.offer_to(world));
        self.asked.clear();
    }
}

struct Visit {
    line: Arc<Mutex<Line>>,
    aspect_set: AspectSet,
    is_eager: bool,
    steps: u64,
    /// The next step's news are in the world already, since that came with a welcome.
    is_fresh: bool,
}

impl Visit {
    fn run(&mut self) -> Result<Infallible, String> {
        loop {
            let message = lock(&self.line).next()?;
            match message {
                ToNode::StepRequest(step) => {
                    let done = self.step(step)?;
                    lock(&self.line).link.send(&ToHost::Done(done))?;
                    self.steps += 1;
                }
                // Another node has died, and the scene has gone back to its last snapshot.
                ToNode::Welcome { world, .. } => {
                    self.aspect_set.clear();
                    let mut line = lock(&self.line);
                    (line.world, line.own, line.asked) = (world.into(), Vec::new(), BTreeSet::new());
                    self.is_fresh = true;
                }
                _ => return Err(OUT_OF_TURN.into()),
            }
        }
    }

    fn step(&mut self, mut step: StepRequest<News>) -> Result<Done, String> {
        let mut line = lock(&self.line);
        if !std::mem::take(&mut self.is_fresh) {
            line.catch_up(&mut step.news, &step.repairs);
        }
        line.sends_all = self.is_eager || step.sends_all;
        let (world, asking) = (line.world.clone(), self.line.clone());
        let demand = Arc::new(Demand::new(line.node, move |_: &World, variable| {
            let take = |reply| if let ToNode::Fetched(value) = reply { Some(value) } else { None };
            lock(&asking).request(&ToHost::Fetch(variable), take).ok()
        }));
        drop(line);
        let remote = (!self.is_eager).then(|| demand.clone() as Arc<dyn Remote>);
        let Effects { writes, acts } = self.aspect_set.run(&world, &step.news, step.adopted, remote);
        drop(world);
        let mut line = lock(&self.line);
        line.fault.take().map_or(Ok(()), Err)?;
        let reads = demand.settle(Arc::make_mut(&mut line.world));
        line.own = writes;
        let writes = line.own.iter().filter(|write| line.sends(write.variable)).cloned().collect();
        let released = match &step.release[..] {
            [] => Vec::new(),
            release => self.aspect_set.release(|id| release.binary_search(&id).is_ok()),
        };
        let snapshot =
            || Snapshot { aspects: self.aspect_set.save(|_| true), values: line.withheld(|_| true) };
        let snapshot = step.wants_snapshot.then(snapshot);
        Ok(Done {
            effects: Effects { writes, acts },
            reads,
            topics: self.aspect_set.topics(),
            released,
            snapshot,
        })
    }
}

/// The host's file service, as seen from here. Nothing is kept, so a reload gets the new file.
struct HostFiles(Arc<Mutex<Line>>);

impl Assets for HostFiles {
    fn load(&self, request: &str) -> Result<Asset, String> {
        let take = |reply| if let ToNode::Loaded(asset) = reply { Some(asset) } else { None };
        lock(&self.0).request(&ToHost::Load(request.into()), take)?
    }

    fn list(&self, file_type: &str) -> Result<Vec<String>, String> {
        let take = |reply| if let ToNode::Listed(names) = reply { Some(names) } else { None };
        lock(&self.0).request(&ToHost::List(file_type.into()), take)?
    }
}
