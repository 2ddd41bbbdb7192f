//! Which hooks are due to whom: the timers, watches and subscriptions of one aspect set's aspects.

use super::context::Context;
use super::id::{AspectId, EntityId, VariableId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Names of variables, in groups.
pub type Names = &'static [&'static [&'static str]];

/// In `Bindings::only`, where any other number is the serial of the one watcher.
const NOBODY: u32 = 0;
const ANYBODY: u32 = u32::MAX - 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Binding {
    Subscribe(String),
    Unsubscribe(String),
    Watch(EntityId, String),
    Timer {
        name: String,
        due: u64,
        period: Option<u64>,
    },
    Cancel(String),
    /// Every body watches a score of its entity's variables, most of which never exist. This is all of
    /// them at the price of one. Between nodes it travels as a `Watch` for each.
    #[serde(skip)]
    WatchOwn(Names),
}

#[derive(Default)]
struct Held {
    topics: BTreeSet<String>,
    watches: BTreeSet<(EntityId, String)>,
    own: Names,
    /// When each is due, and its period.
    timers: BTreeMap<String, (u64, Option<u64>)>,
}

impl Held {
    fn watches_own(&self, name: &str) -> bool {
        self.own.iter().any(|group| group.contains(&name))
    }
}

/// The aspects that have asked for each name.
type Audiences = BTreeMap<String, BTreeSet<AspectId>>;

#[derive(Default)]
pub struct Bindings {
    held: BTreeMap<AspectId, Held>,
    subscribers: Audiences,
    watchers: BTreeMap<EntityId, Audiences>,
    /// By `VariableId`: its watchers in a word, for every write is looked up here. It may err toward too many.
    only: Vec<u32>,
    timers: BTreeSet<(u64, AspectId, String)>,
}

impl Bindings {
    pub fn add(&mut self, context: &Context, aspect: AspectId, binding: Binding) {
        let held = self.held.entry(aspect).or_default();
        match binding {
            Binding::Subscribe(topic) => {
                self.subscribers.entry(topic.clone()).or_default().insert(aspect);
                held.topics.insert(topic);
            }
            Binding::Unsubscribe(topic) => {
                held.topics.remove(&topic);
                leave(&mut self.subscribers, &topic, aspect);
            }
            Binding::Timer { name, due, period } => {
                if let Some((replaced, _)) = held.timers.insert(name.clone(), (due, period)) {
                    self.timers.remove(&(replaced, aspect, name.clone()));
                }
                self.timers.insert((due, aspect, name));
            }
            Binding::Cancel(name) => {
                if let Some((due, _)) = held.timers.remove(&name) {
                    self.timers.remove(&(due, aspect, name));
                }
            }
            Binding::Watch(entity, _) if context.world.is_leaving(entity) => {}
            Binding::Watch(entity, name) => {
                if let Some(variable) = context.variable(entity, &name) {
                    begin_to_watch(&mut self.only, context, variable);
                }
                self.watchers.entry(entity).or_default().entry(name.clone()).or_default().insert(aspect);
                held.watches.insert((entity, name));
            }
            Binding::WatchOwn(names) => {
                held.own = names;
                let variables = context.world.variables(aspect.entity).iter();
                for &(_, variable) in variables.filter(|(name, _)| held.watches_own(name)) {
                    begin_to_watch(&mut self.only, context, variable);
                }
            }
        }
    }

    /// Ends the watches of an entity's variables.
    pub fn despawned(&mut self, entity: EntityId) {
        for (name, aspects) in self.watchers.remove(&entity).unwrap_or_default() {
            let watch = (entity, name);
            for aspect in aspects {
                self.held.entry(aspect).and_modify(|held| _ = held.watches.remove(&watch));
            }
        }
    }

    pub fn remove(&mut self, aspect: AspectId) {
        let Some(held) = self.held.remove(&aspect) else { return };
        held.topics.iter().for_each(|topic| leave(&mut self.subscribers, topic, aspect));
        for (name, (due, _)) in held.timers {
            self.timers.remove(&(due, aspect, name));
        }
        for (entity, name) in held.watches {
            let Some(audiences) = self.watchers.get_mut(&entity) else { continue };
            leave(audiences, &name, aspect);
            if audiences.is_empty() {
                self.watchers.remove(&entity);
            }
        }
    }

    pub fn count(&self, aspect: AspectId) -> usize {
        self.held.get(&aspect).map_or(0, |held| held.topics.len() + held.watches.len() + held.timers.len())
    }

    /// False only if no aspect but the writer watches the variable.
    #[inline]
    pub fn may_concern_others(&self, variable: VariableId, writer: AspectId) -> bool {
        self.only.get(variable.index()).is_some_and(|&only| (only != writer.serial) & (only != NOBODY))
    }

    /// Adds those who watch `variable`, which is the entity's of this name, to `found`. Call it for each new
    /// variable, whose id may have been another's.
    pub fn find_watchers(
        &mut self,
        variable: VariableId,
        entity: EntityId,
        name: &str,
        found: &mut Vec<AspectId>,
    ) {
        let (before, own) = (found.len(), self.held.range(AspectId::all_of(entity)));
        found.extend(own.filter(|(_, held)| held.watches_own(name)).map(|(&aspect, _)| aspect));
        found.extend(
            self.watchers.get(&entity).and_then(|audiences| audiences.get(name)).into_iter().flatten(),
        );
        *word_of(&mut self.only, variable) = match found[before..] {
            [] => NOBODY,
            [only] => only.serial,
            _ => ANYBODY,
        };
    }

    pub fn subscribers(&self, topic: &str) -> impl Iterator<Item = AspectId> {
        self.subscribers.get(topic).into_iter().flatten().copied()
    }

    pub fn topics(&self) -> impl Iterator<Item = &String> {
        self.subscribers.keys()
    }

    /// Takes the next timer that is due in this step, and winds it up again if it repeats.
    pub fn next_due(&mut self, context: &Context) -> Option<(AspectId, String)> {
        let step = context.step();
        let (_, aspect, name) = self.timers.first().filter(|(due, ..)| *due <= step)?.clone();
        let next = match self.held[&aspect].timers[&name] {
            (_, Some(period)) => Binding::Timer {
                name: name.clone(),
                due: step.saturating_add(period.max(1)),
                period: Some(period),
            },
            (_, None) => Binding::Cancel(name.clone()),
        };
        self.add(context, aspect, next);
        Some((aspect, name))
    }

    /// What would bind `aspect` in another aspect set as it is bound here.
    pub fn of(&self, aspect: AspectId) -> Vec<Binding> {
        let Some(held) = self.held.get(&aspect) else { return Vec::new() };
        let topics = held.topics.iter().cloned().map(Binding::Subscribe);
        let watches = held.watches.iter().map(|(entity, name)| Binding::Watch(*entity, name.clone()));
        let own = held.own.iter().copied().flatten().map(|&name| Binding::Watch(aspect.entity, name.into()));
        let timers = held.timers.iter();
        let timers = timers.map(|(name, &(due, period))| Binding::Timer { name: name.clone(), due, period });
        topics.chain(watches).chain(own).chain(timers).collect()
    }
}

fn leave(audiences: &mut Audiences, name: &str, aspect: AspectId) {
    if audiences.get_mut(name).is_some_and(|all| all.remove(&aspect) && all.is_empty()) {
        audiences.remove(name);
    }
}

fn word_of(only: &mut Vec<u32>, variable: VariableId) -> &mut u32 {
    only.resize(only.len().max(variable.index() + 1), NOBODY);
    &mut only[variable.index()]
}

fn begin_to_watch(only: &mut Vec<u32>, context: &Context, variable: VariableId) {
    *word_of(only, variable) = ANYBODY;
    context.follow(variable);
}
