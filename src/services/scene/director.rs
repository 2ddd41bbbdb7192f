//! The second half of a step: the director applies the aspects' effects in order, and places new aspects.
//!
//! There is one director, on the host. It has the paper's server's job.

use super::aspect::{Fault, Message};
use super::context::checked_name;
use super::description::{AspectSpec, Description, EntitySpec};
use super::effects::{Act, Change, Effects, News};
use super::id::{AspectId, EntityId, NodeId};
use super::placement::Placement;
use super::registry::Registry;
use super::status::{AspectState, Notice};
use super::value::Value;
use super::world::World;
use crate::limits;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

type Verdict = Result<(), String>;

pub struct Director {
    /// Aspect sets hold it only while they run, so changing it copies nothing.
    pub world: Arc<World>,
    /// What the aspect sets have yet to hear.
    pub news: News,
    pub registry: Registry,
    pub placement: Placement,
    waiting: BTreeSet<AspectId>,
    /// An aspect or a node has come since the last placing.
    pub should_place: bool,
    /// The kinds for which the user has been told that no node is able.
    unplaced: BTreeSet<&'static str>,
    serials: u32,
    notices: Vec<Notice>,
    dropped_notices: usize,
    /// The steps are ones that have run before, and whose notices have been told.
    pub is_repeating: bool,
}

/// All that a director must have to go back to the end of a step.
#[cfg(feature = "cluster")]
pub struct Mark {
    pub world: Arc<World>,
    news: News,
    serials: u32,
}

#[cfg(feature = "cluster")]
impl Director {
    pub fn mark(&self) -> Mark {
        Mark { world: self.world.clone(), news: self.news.clone(), serials: self.serials }
    }

    /// Aspects go back to the nodes that they were on, or wait if those can no longer run them.
    pub fn wind_back(&mut self, mark: &Mark) {
        let ids = |world: &World| Vec::from_iter(world.aspects.keys().copied());
        ids(&self.world).into_iter().for_each(|id| self.book(id, -1));
        (self.world, self.news, self.serials) = (mark.world.clone(), mark.news.clone(), mark.serials);
        for (&id, attached) in &mark.world.aspects {
            if let (&AspectState::Running(node), Ok(kind)) =
                (&attached.state, self.registry.find(&attached.spec.kind))
                && !self.placement.able(kind).any(|able| able == node)
            {
                self.world_mut().apply(&Change::Become(id, AspectState::Waiting));
            }
            self.book(id, 1);
        }
    }
}

impl Director {
    pub fn new(description: &Description, registry: Registry) -> Self {
        let mut world = World::default();
        (world.step_seconds, world.seed) = (description.step_seconds, description.seed);
        Self {
            world: Arc::new(world),
            news: News::default(),
            registry,
            placement: Placement::default(),
            waiting: BTreeSet::new(),
            should_place: false,
            unplaced: BTreeSet::new(),
            serials: 0,
            notices: Vec::new(),
            dropped_notices: 0,
            is_repeating: false,
        }
    }

    pub fn world_mut(&mut self) -> &mut World {
        Arc::make_mut(&mut self.world)
    }

    pub fn commit(&mut self, Effects { writes, mut acts }: Effects) {
        self.world_mut().advance(&writes);
        self.news.writes = writes;
        acts.sort_by_key(|&(aspect, _)| aspect);
        for (aspect, act) in acts {
            if let Err(cause) = self.perform(aspect, act) {
                self.fail(aspect, cause.into());
            }
        }
    }

    pub fn perform(&mut self, actor: AspectId, act: Act) -> Verdict {
        match act {
            Act::Declare { entity, name, value } => return self.set(entity, &name, actor, value),
            Act::Spawn(entity, spec) => return self.spawn(entity, &spec, actor),
            Act::Attach(entity, spec) => return self.attach(entity, *spec),
            Act::Publish(message) => return self.publish(message),
            Act::Despawn(entity) => self.despawn(entity),
            Act::Detach(entity, name) => self.detach(entity, |spec| spec.name == name),
            Act::Say(text) => self.tell(Notice::Said { who: self.who(actor), text }),
            Act::Fail(fault) => self.fail(actor, fault),
        }
        Ok(())
    }

    fn set(&mut self, entity: EntityId, name: &str, writer: AspectId, value: Value) -> Verdict {
        if !self.world.exists(entity) {
            return Ok(());
        }
        let held = self.world.value(entity, name);
        if held.is_none() {
            within(
                self.world.entities[&entity].variables.len(),
                limits::ENTITY_VARIABLES,
                "an entity",
                "variables",
            )?;
            within(self.world.variable_count(), limits::SCENE_VARIABLES, "a scene", "variables")?;
        }
        let value = value.fitted(name, held)?;
        self.change(Change::Set { entity, name: checked_name(name)?, writer, value });
        Ok(())
    }

    /// An entity that cannot be made whole is removed again.
    fn spawn(&mut self, entity: EntityId, spec: &EntitySpec, creator: AspectId) -> Verdict {
        // The scene itself is kept as an entity, and is not counted.
        within(self.world.entities.len().saturating_sub(1), limits::SCENE_ENTITIES, "a scene", "entities")?;
        if self.world.entities.contains_key(&entity) {
            return Err(format!("{entity} exists already"));
        }
        self.change(Change::Spawn { entity, name: checked_name(&spec.name)?, creator });
        let made = (spec.variables.iter())
            .try_for_each(|(name, value)| self.set(entity, name, creator, value.clone()))
            .and_then(|()| spec.aspects.iter().try_for_each(|aspect| self.attach(entity, aspect.clone())));
        made.inspect_err(|_| self.despawn(entity))
    }

    fn despawn(&mut self, entity: EntityId) {
        if self.world.exists(entity) && entity != EntityId::SCENE {
            self.detach(entity, |_| true);
            self.change(Change::Despawn(entity));
        }
    }

    fn attach(&mut self, entity: EntityId, spec: AspectSpec) -> Verdict {
        if !self.world.exists(entity) {
            return Ok(());
        }
        within(self.world.aspects.len(), limits::SCENE_ASPECTS, "a scene", "aspects")?;
        within(self.serials as usize, u32::MAX as usize - 2, "a scene", "aspects over its whole life")?;
        self.serials += 1;
        self.install(AspectId { entity, serial: self.serials }, spec)
    }

    /// An unknown kind is that aspect's own fault, and not its creator's.
    pub fn install(&mut self, id: AspectId, spec: AspectSpec) -> Verdict {
        checked_name(&spec.name)?;
        spec.parameters.iter().try_for_each(|(_, value)| value.check())?;
        let known = self.registry.find(&spec.kind).map(drop);
        self.change(Change::Attach(id, Box::new(spec)));
        if let Err(cause) = known {
            self.fail(id, cause.into());
        }
        Ok(())
    }

    pub fn detach(&mut self, entity: EntityId, chosen: impl Fn(&AspectSpec) -> bool) {
        let aspects = self.world.aspects_of(entity).filter(|(_, attached)| chosen(&attached.spec));
        for id in aspects.map(|(id, _)| id).collect::<Vec<_>>() {
            self.change(Change::Detach(id));
        }
    }

    fn publish(&mut self, message: Message) -> Verdict {
        within(self.news.messages.len(), limits::SCENE_MESSAGES, "a step", "messages")?;
        message.value.check()?;
        self.news.messages.push(message);
        Ok(())
    }

    fn fail(&mut self, aspect: AspectId, mut fault: Fault) {
        let Some(attached) = self.world.aspects.get(&aspect) else { return };
        if !matches!(attached.state, AspectState::Failed(_)) {
            fault.origin = fault.origin.or_else(|| attached.spec.origin.clone());
            self.change(Change::Become(aspect, AspectState::Failed(fault.clone())));
            self.tell(Notice::Failed { aspect, who: self.who(aspect), fault });
        }
    }

    pub fn change(&mut self, change: Change) {
        let aspect = match change {
            Change::Attach(id, _) | Change::Detach(id) | Change::Become(id, _) => Some(id),
            _ => None,
        };
        aspect.inspect(|&id| self.book(id, -1));
        self.world_mut().apply(&change);
        aspect.inspect(|&id| self.book(id, 1));
        self.news.changes.push(change);
    }

    /// Adds the aspect, as it is now, to the nodes' loads or to the waiting, or takes it off them.
    fn book(&mut self, id: AspectId, change: i8) {
        let Some(attached) = self.world.aspects.get(&id) else { return };
        match (&attached.state, self.registry.find(&attached.spec.kind)) {
            (AspectState::Running(node), Ok(kind)) => self.placement.count(*node, kind, change),
            (AspectState::Waiting, _) if change > 0 => self.should_place |= self.waiting.insert(id),
            (AspectState::Waiting, _) => drop(self.waiting.remove(&id)),
            _ => {}
        }
    }

    /// Gives the waiting aspects to nodes: first those with the least choice, then the heaviest.
    pub fn place(&mut self) {
        if !std::mem::take(&mut self.should_place) {
            return;
        }
        let registry = self.registry.clone();
        let kind_of = |&id| Some((id, registry.find(&self.world.aspects[&id].spec.kind).ok()?));
        let mut waiting: Vec<_> = self.waiting.iter().filter_map(kind_of).collect();
        waiting.sort_by_cached_key(|(_, kind)| (self.placement.able(kind).count(), Reverse(kind.weight)));
        for (id, kind) in waiting {
            match self.placement.choose(kind) {
                Some(node) => {
                    self.unplaced.remove(kind.name);
                    self.change(Change::Become(id, AspectState::Running(node)));
                }
                None if self.unplaced.insert(kind.name) => {
                    self.tell(Notice::Waiting { kind: kind.name.into() })
                }
                None => {}
            }
        }
    }

    pub fn stranded(&self) -> usize {
        let kinds =
            self.waiting.iter().filter_map(|id| self.registry.find(&self.world.aspects[id].spec.kind).ok());
        kinds.filter(|kind| self.placement.choose(kind).is_none()).count()
    }

    pub fn aspects_on(&self, node: NodeId) -> Vec<AspectId> {
        let here =
            self.world.aspects.iter().filter(|(_, attached)| attached.state == AspectState::Running(node));
        here.map(|(&id, _)| id).collect()
    }

    fn who(&self, aspect: AspectId) -> String {
        let entity = match self.world.entities.get(&aspect.entity) {
            Some(entity) if !entity.name.is_empty() => format!("`{}`", entity.name),
            _ => aspect.entity.to_string(),
        };
        match self.world.aspects.get(&aspect) {
            Some(attached) => format!("`{}` of {entity}", attached.spec.name),
            None => entity,
        }
    }

    /// Chatter may fill only half the room, so that it never crowds out a failure.
    pub fn tell(&mut self, notice: Notice) {
        if self.is_repeating && matches!(notice, Notice::Said { .. } | Notice::Failed { .. }) {
            return;
        }
        let room = limits::SCENE_NOTICES / if matches!(notice, Notice::Said { .. }) { 2 } else { 1 };
        if self.notices.len() < room {
            self.notices.push(notice);
        } else {
            self.dropped_notices += 1;
        }
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        if self.dropped_notices > 0 {
            self.notices.push(Notice::Dropped(std::mem::take(&mut self.dropped_notices)));
        }
        std::mem::take(&mut self.notices)
    }
}

/// Refuses one more when there are already as many as there may be.
fn within(count: usize, most: usize, holder: &str, things: &str) -> Verdict {
    if count < most { Ok(()) } else { Err(format!("{holder} may have {most} {things} at most")) }
}
