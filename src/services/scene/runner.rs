//! A scene that runs. This is all that the window and the command line see of it.

use super::aspect::Message;
use super::aspect_set::AspectSet;
use super::assets::{Assets, NoAssets};
use super::built_in::{Figure, GRAPHICS, Input};
use super::description::{AspectSpec, Description, EntitySpec};
use super::director::Director;
use super::effects::{Act, Change};
use super::executor::Executor;
use super::id::{AspectId, EntityId, NodeId};
use super::nodes::{Cluster, Offer};
use super::registry::{External, Registry};
use super::services::OnServices;
use super::status::{AspectStatus, EntityStatus, NodeStatus, Notice};
use super::value::Value;
use super::world::Attached;
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::simq::QueueStats;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Mode {
    /// Every aspect on the caller's thread.
    Standalone,
    /// On SimQ, with physics, scripts and graphics as services.
    Services,
    /// Over several processes. Refused without the `cluster` feature.
    Nodes(Cluster),
}

#[derive(Clone)]
pub struct Settings {
    pub mode: Mode,
    pub registry: Registry,
    pub assets: Arc<dyn Assets>,
    /// Keeps the graphics in this process, so that `figures` has them.
    pub is_watched: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Standalone,
            registry: Registry::built_in(),
            assets: Arc::new(NoAssets),
            is_watched: false,
        }
    }
}

/// A change from outside, between two steps. It shows at once, and aspects hear of it in the next step.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Set(EntityId, String, Value),
    Despawn(EntityId),
    Attach(EntityId, AspectSpec),
    /// Stops the aspect, if it runs, and starts this one in its place in the order.
    Replace(AspectId, AspectSpec),
    Detach(AspectId),
    Publish(String, Value),
}

pub struct Runner {
    pub(super) director: Director,
    executor: Box<dyn Executor>,
    /// How many entities came from outside.
    spawned: u32,
    /// What has come from outside since the last snapshot, each after so many steps.
    history: Vec<(u64, Outside)>,
}

#[derive(Clone)]
enum Outside {
    Edit(Edit),
    Spawn(EntityId, EntitySpec),
}

impl Runner {
    pub fn open(description: &Description, settings: Settings) -> Result<Self> {
        let Settings { mode, mut registry, assets, is_watched } = settings;
        let (least, most) = limits::STEP_SECONDS;
        if !(least..=most).contains(&description.step_seconds) {
            return Err(Error::refused(format!("a step must take from {least} to {most} seconds")));
        }
        if let Ok(graphics) = registry.find(GRAPHICS).cloned()
            && is_watched
        {
            registry.register(graphics.host_only());
        }
        let mut director = Director::new(description, registry.clone());
        director.placement.join(NodeId::HOST, Offer::named("host"));
        let executor: Box<dyn Executor> = match mode {
            Mode::Standalone => Box::new(AspectSet::new(NodeId::HOST, |_| true, registry, assets)),
            Mode::Services => {
                let cores = std::thread::available_parallelism().map_or(1, usize::from);
                Box::new(OnServices::start(&registry, &assets, cores.clamp(2, 3))?)
            }
            #[cfg(feature = "cluster")]
            Mode::Nodes(cluster) => Box::new(super::cluster::Host::start(cluster, &mut director, assets)?),
            #[cfg(not(feature = "cluster"))]
            Mode::Nodes(_) => return Err(Cluster::missing_from_build()),
        };
        let mut runner = Self { director, executor, spawned: 0, history: Vec::new() };
        let (variables, aspects) = (description.variables.clone(), description.aspects.clone());
        let scene = EntitySpec { name: "scene".into(), variables, aspects };
        for (number, spec) in [&scene].into_iter().chain(&description.entities).enumerate() {
            runner.spawn(spec).map_err(|cause| {
                let entity =
                    if spec.name.is_empty() { number.to_string() } else { format!("`{}`", spec.name) };
                Error::refused(format!("{}: entity {entity}: {cause}", description.name))
            })?;
        }
        runner.director.place();
        Ok(runner)
    }

    pub fn step(&mut self) {
        let done = self.steps();
        self.executor.step(&mut self.director);
        self.recover(done, done + 1);
        let oldest = self.executor.snapshot_step().unwrap_or_default();
        self.history.retain(|&(step, _)| step >= oldest);
    }

    /// If a node has died, goes back to the last snapshot and runs on to the step `goal`, with all that came from
    /// outside. The first `told` steps had ended, and what was said in them is not said again.
    fn recover(&mut self, told: u64, goal: u64) -> bool {
        if !self.executor.wind_back(&mut self.director) {
            return false;
        }
        loop {
            let now = self.steps();
            self.director.is_repeating = true;
            for (_, outside) in self.history.clone().into_iter().filter(|&(step, _)| step == now) {
                // It was refused, or not, the first time.
                drop(self.take(outside));
            }
            self.director.is_repeating = now < told;
            if now == goal {
                break;
            }
            self.executor.step(&mut self.director);
            self.executor.wind_back(&mut self.director);
        }
        self.director.registry.externals().for_each(External::go_on);
        true
    }

    /// Asks the other nodes for their values, of one entity or of all.
    fn refresh(&mut self, entity: Option<EntityId>) {
        let done = self.steps();
        self.executor.refresh(&mut self.director, entity);
        while self.recover(done, done) {
            self.executor.refresh(&mut self.director, entity);
        }
    }

    fn take_and_keep(&mut self, outside: Outside) -> Result<()> {
        if self.executor.snapshot_step().is_some() {
            self.history.push((self.steps(), outside.clone()));
        }
        self.take(outside)
    }

    fn take(&mut self, outside: Outside) -> Result<()> {
        match outside {
            Outside::Edit(edit) => self.make(edit),
            Outside::Spawn(entity, spec) => self
                .director
                .perform(AspectId::OUTSIDE, Act::Spawn(entity, spec.into()))
                .map_err(Error::refused),
        }
    }

    /// How many steps are done.
    pub fn steps(&self) -> u64 {
        self.director.world.step
    }

    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        self.take_and_keep(Outside::Edit(edit))
    }

    fn make(&mut self, edit: Edit) -> Result<()> {
        let world = &self.director.world;
        let act = match edit {
            Edit::Set(entity, ..) | Edit::Despawn(entity) | Edit::Attach(entity, _)
                if !world.exists(entity) =>
            {
                return Err(Error::refused(format!("the entity {entity} does not exist")));
            }
            Edit::Replace(id, _) | Edit::Detach(id) if !world.aspects.contains_key(&id) => {
                return Err(Error::refused(format!("the entity {} no longer has that aspect", id.entity)));
            }
            Edit::Despawn(EntityId::SCENE) => {
                return Err(Error::refused("the scene's own entity cannot be removed"));
            }
            Edit::Replace(id, spec) => return self.director.install(id, spec).map_err(Error::refused),
            Edit::Detach(id) => {
                self.director.change(Change::Detach(id));
                return Ok(());
            }
            Edit::Set(entity, name, value) => Act::Declare { entity, name, value },
            Edit::Despawn(entity) => Act::Despawn(entity),
            Edit::Attach(entity, spec) => Act::Attach(entity, Box::new(spec)),
            Edit::Publish(topic, value) => {
                Act::Publish(Message { topic: topic.into(), sender: EntityId::SCENE, value })
            }
        };
        self.director.perform(AspectId::OUTSIDE, act).map_err(Error::refused)
    }

    pub fn spawn(&mut self, spec: &EntitySpec) -> Result<EntityId> {
        let entity = EntityId { creator: 0, number: self.spawned };
        self.spawned += 1;
        self.take_and_keep(Outside::Spawn(entity, spec.clone())).map(|()| entity)
    }

    /// Input past a step's limit on messages is dropped, as by a full keyboard buffer.
    pub fn input(&mut self, input: Input) {
        let (topic, value) = input.message();
        drop(self.edit(Edit::Publish(topic, value)));
    }

    pub fn entities(&self) -> Vec<EntityStatus> {
        self.director
            .world
            .living()
            .map(|(id, entity)| EntityStatus { id, name: entity.name.clone() })
            .collect()
    }

    pub fn aspects(&self) -> impl Iterator<Item = AspectStatus> {
        self.director.world.aspects.iter().map(|(&id, attached)| status((id, attached)))
    }

    pub fn aspects_of(&self, entity: EntityId) -> Vec<AspectStatus> {
        self.director.world.aspects_of(entity).map(status).collect()
    }

    /// How many aspects wait because no node is able to run them.
    pub fn stranded_aspects(&self) -> usize {
        self.director.stranded()
    }

    /// Their current values. Other nodes are asked for them once, and need send no updates.
    pub fn variables(&mut self, entity: EntityId) -> Vec<(String, Value)> {
        self.refresh(Some(entity));
        let world = &self.director.world;
        let variables = world.variables(entity).iter();
        variables.map(|(name, id)| (name.clone(), world.slots[id.index()].value.clone())).collect()
    }

    /// What this process's graphics aspects saw in the last step, back to front.
    pub fn figures(&self) -> Vec<Figure> {
        self.executor.figures()
    }

    pub fn nodes(&self) -> Vec<NodeStatus> {
        self.executor.nodes(&self.director)
    }

    /// The services' queues, under `Mode::Services`.
    pub fn queues(&self) -> Vec<QueueStats> {
        self.executor.queues()
    }

    /// Starts another process, under `Mode::Nodes`. It joins at a later step.
    pub fn add_local_node(&mut self) -> Result<()> {
        self.executor.add_local_node()
    }

    /// Kills a process that this scene started, without warning, to show recovery.
    pub fn kill_local_node(&mut self, node: NodeId) -> Result<()> {
        self.executor.kill_local_node(node)
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.director.take_notices()
    }

    pub fn state_hash(&mut self) -> u64 {
        self.refresh(None);
        self.director.world.hash()
    }

    /// Takes one more step, in which every aspect stops.
    pub fn close(mut self) -> Vec<Notice> {
        for id in self.director.world.aspects.keys().copied().collect::<Vec<_>>() {
            drop(self.edit(Edit::Detach(id)));
        }
        self.step();
        self.take_notices()
    }
}

fn status((id, attached): (AspectId, &Attached)) -> AspectStatus {
    AspectStatus { id, spec: attached.spec.clone(), state: attached.state.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries `STEP_SECONDS`.
    #[test]
    fn a_step_may_be_neither_too_short_nor_too_long() {
        let (least, most) = limits::STEP_SECONDS;
        let opens = |step_seconds| {
            Runner::open(&Description { step_seconds, ..Description::default() }, Settings::default()).is_ok()
        };
        assert_eq!([least.next_down(), least, most, most.next_up()].map(opens), [false, true, true, false]);
    }
}
