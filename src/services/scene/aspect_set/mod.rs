//! The first half of a step: an aspect set runs the hooks of the aspects that were placed with it.
//!
//! A node has one aspect set, or under SimQ one for each service. What an aspect hears, and in which order,
//! depends only on the news, and never on which other aspects share its aspect set.

mod members;
mod saving;

pub use saving::Saved;

use super::aspect::{Aspect, Fault, Outcome, Written};
use super::assets::Assets;
use super::bindings::{Binding, Bindings};
use super::built_in::Figure;
use super::context::{Context, Remote};
use super::effects::{Change, Effects, News, Write};
use super::id::{AspectId, NodeId};
use super::registry::Registry;
use super::world::World;
use crate::limits;
use crate::runtime::primitives::panic_cause;
use members::Member;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub struct AspectSet {
    node: NodeId,
    /// Which of its node's kinds are this aspect set's.
    takes: fn(&str) -> bool,
    registry: Registry,
    assets: Arc<dyn Assets>,
    members: BTreeMap<AspectId, Member>,
    /// The one instance of each shared kind, and how many members it has.
    shared: BTreeMap<&'static str, (Box<dyn Aspect>, usize)>,
    bindings: Bindings,
    /// Watches and subscriptions of this step. They must not catch the last step's news.
    deferred: Vec<(AspectId, Binding)>,
    last_writes: usize,
    /// Room for the next step's writes. Fresh memory would have to be faulted in, step after step.
    room: Vec<Write>,
}

impl AspectSet {
    pub fn new(node: NodeId, takes: fn(&str) -> bool, registry: Registry, assets: Arc<dyn Assets>) -> Self {
        Self {
            node,
            takes,
            registry,
            assets,
            members: BTreeMap::new(),
            shared: BTreeMap::new(),
            bindings: Bindings::default(),
            deferred: Vec::new(),
            last_writes: 0,
            room: Vec::new(),
        }
    }

    /// `world` already shows the news. `adopted` are aspects that ran on another node until now.
    pub fn run(
        &mut self,
        world: &Arc<World>,
        news: &News,
        adopted: Vec<Saved>,
        remote: Option<Arc<dyn Remote>>,
    ) -> Effects {
        let context = &mut Context::new(world.clone(), self.assets.clone(), remote);
        context.effects.writes = std::mem::take(&mut self.room);
        context.effects.writes.reserve(self.last_writes);
        self.update_members(context, news, adopted);
        self.tell_writes(context, world, news);
        let mut listeners = Vec::new();
        for message in &news.messages {
            listeners.extend(self.bindings.subscribers(&message.topic));
            for id in listeners.drain(..) {
                self.call(context, id, |aspect, context| aspect.message(context, message));
            }
        }
        while let Some((id, name)) = self.bindings.next_due(context) {
            self.call(context, id, |aspect, context| aspect.timer(context, &name));
        }
        self.advance_shared(context);
        for (id, binding) in std::mem::take(&mut self.deferred) {
            self.bind(context, id, binding);
        }
        self.last_writes = context.effects.writes.len();
        std::mem::take(&mut context.effects)
    }

    /// Takes news that everyone has heard.
    pub fn recycle(&mut self, mut news: News) {
        news.clear_writes();
        self.room = std::mem::take(&mut news.writes);
    }

    /// Back to front.
    pub fn figures(&self) -> Vec<Figure> {
        let mut figures = Vec::new();
        self.shared.values().for_each(|(aspect, _)| aspect.draw(&mut figures));
        figures.sort_by(|one, other| one.layer.total_cmp(&other.layer));
        figures
    }

    pub fn topics(&self) -> Vec<String> {
        self.bindings.topics().cloned().collect()
    }

    fn tell_writes(&mut self, context: &mut Context, world: &World, news: &News) {
        let (mut due, mut watchers) = (Vec::new(), Vec::new());
        let mut note = |bindings: &mut Bindings, variable, writer, value| {
            let Some((entity, name)) = world.owner(variable).filter(|&(entity, _)| world.exists(entity))
            else {
                return false;
            };
            watchers.clear();
            bindings.find_watchers(variable, entity, name, &mut watchers);
            let others = watchers.iter().filter(|&&watcher| watcher != writer);
            due.extend(others.map(|&watcher| ((watcher, writer, variable), Written { entity, name, value })));
            !watchers.is_empty()
        };
        let mut writes = news.writes.iter();
        while let Some(write) =
            writes.find(|write| self.bindings.may_concern_others(write.variable, write.writer))
        {
            note(&mut self.bindings, write.variable, write.writer, &write.value);
        }
        for change in &news.changes {
            match change {
                Change::Set { entity, name, writer, value } => {
                    let Some(variable) = world.variable(*entity, name) else { continue };
                    if note(&mut self.bindings, variable, *writer, value) {
                        context.follow(variable);
                    }
                }
                Change::Despawn(entity) => self.bindings.despawned(*entity),
                _ => {}
            }
        }
        // Writes reach a node in any order, but those of one writer to one variable stay in theirs.
        due.sort_by_key(|&(order, _)| order);
        for ((watcher, ..), written) in due {
            self.call(context, watcher, |aspect, context| aspect.variable_set(context, written));
        }
    }

    fn advance_shared(&mut self, context: &mut Context) {
        let mut broken = Vec::new();
        for (&kind, (aspect, _)) in &mut self.shared {
            if let Err(fault) = attempt(context, |context| aspect.advance(context)) {
                broken.push((kind, fault));
            }
        }
        for (kind, fault) in broken {
            self.shared.remove(kind);
            for id in self.members_of(kind) {
                self.fail(context, id, fault.clone());
            }
        }
    }

    fn call(
        &mut self,
        context: &mut Context,
        id: AspectId,
        hook: impl FnOnce(&mut dyn Aspect, &mut Context) -> Outcome,
    ) {
        let Some(aspect) = self.instance(id) else { return };
        context.aspect = id;
        if let Err(fault) = attempt(context, |context| hook(aspect, context)) {
            return self.fail(context, id, fault);
        }
        for binding in std::mem::take(&mut context.bindings) {
            match binding {
                Binding::Timer { .. } | Binding::Cancel(_) => self.bind(context, id, binding),
                _ => self.deferred.push((id, binding)),
            }
        }
    }

    fn bind(&mut self, context: &mut Context, id: AspectId, binding: Binding) {
        if !self.members.contains_key(&id) {
            return;
        }
        self.bindings.add(context, id, binding);
        if self.bindings.count(id) > limits::ASPECT_BINDINGS {
            let most = limits::ASPECT_BINDINGS;
            self.fail(
                context,
                id,
                format!("an aspect may have {most} timers, watches and subscriptions").into(),
            );
        }
    }

    fn fail(&mut self, context: &mut Context, id: AspectId, fault: Fault) {
        self.dismiss(id);
        context.aspect = id;
        context.fail(fault);
    }
}

/// Runs a hook, and takes back what it did if it fails or panics.
fn attempt<T>(context: &mut Context, hook: impl FnOnce(&mut Context) -> Outcome<T>) -> Outcome<T> {
    let (writes, acts) = (context.effects.writes.len(), context.effects.acts.len());
    let outcome = catch_unwind(AssertUnwindSafe(|| hook(context)))
        .unwrap_or_else(|panic| Err(format!("it broke down: {}", panic_cause(&*panic)).into()));
    if outcome.is_err() {
        context.effects.writes.truncate(writes);
        context.effects.acts.truncate(acts);
        context.bindings.clear();
    }
    outcome
}
