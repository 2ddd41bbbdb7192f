//! A scene on SimQ, with physics, scripts and graphics as services.
//!
//! Physics and scripts get a tick for each step and run side by side; the step waits for both. Graphics
//! is only a consumer, so nothing waits for it. It keeps a world of its own, fed through its queue, where
//! a variable's newer value replaces one that it has not yet got to.

use super::aspect_set::AspectSet;
use super::assets::Assets;
use super::built_in::{Figure, GRAPHICS, PHYSICS, is_drawn};
use super::director::Director;
use super::effects::{Change, Effects, News, Write};
use super::executor::Executor;
use super::id::{EntityId, NodeId, VariableId};
use super::registry::Registry;
use super::value::Value;
use super::world::{Stamp, World};
use crate::error::{Error, Result};
use crate::runtime::primitives::lock;
use crate::runtime::simq;
use crate::runtime::simq::{Panicked, Placement, QueueStats, Running, ServiceId, Services, Spec};
use std::sync::{Arc, Mutex};

enum ServiceMessage {
    Tick(Arc<World>, Arc<News>),
    /// A step's changes, which must all arrive.
    Changes(u64, Arc<News>),
    Update(VariableId, Stamp, Value),
}

impl simq::Message for ServiceMessage {
    fn object(&self) -> Option<u64> {
        if let Self::Update(variable, ..) = self { Some(variable.0.into()) } else { None }
    }
}

/// The graphics service's state.
struct GraphicsState {
    world: Arc<World>,
    aspect_set: AspectSet,
}

impl GraphicsState {
    /// An update takes the place of an older one, and so may stand before the change that declares its
    /// variable. So changes go first, and stamps keep an old value out of a variable whose id was reused.
    fn take(&mut self, posts: impl Iterator<Item = ServiceMessage>) -> Effects {
        let (mut updates, mut effects) = (Vec::new(), Effects::default());
        for post in posts {
            match post {
                ServiceMessage::Update(variable, stamp, value) => updates.push((variable, stamp, value)),
                ServiceMessage::Changes(step, news) => {
                    let world = Arc::make_mut(&mut self.world);
                    world.advance(&[]);
                    world.step = step;
                    news.changes.iter().for_each(|change| world.apply(change));
                    let news =
                        News { writes: Vec::new(), changes: news.changes.clone(), messages: Vec::new() };
                    effects.append(&mut self.aspect_set.run(&self.world, &news, Vec::new(), None));
                }
                ServiceMessage::Tick(..) => {}
            }
        }
        let (world, mut news) = (Arc::make_mut(&mut self.world), News::default());
        for (variable, stamp, value) in updates {
            if world.owner(variable).is_some() {
                world.offer(variable, stamp, &value);
                news.writes.push(Write { variable, writer: stamp.writer, value });
            }
        }
        effects.append(&mut self.aspect_set.run(&self.world, &news, Vec::new(), None));
        effects
    }
}

pub struct OnServices {
    running: Running<ServiceMessage>,
    physics: ServiceId,
    scripts: ServiceId,
    graphics: ServiceId,
    graphics_state: Arc<Mutex<GraphicsState>>,
    effects: Arc<Mutex<Effects>>,
    /// By `VariableId`: whether graphics needs its updates.
    is_drawn: Vec<bool>,
}

impl OnServices {
    pub fn start(registry: &Registry, assets: &Arc<dyn Assets>, workers: usize) -> Result<Self> {
        let aspect_set = |takes| AspectSet::new(NodeId::HOST, takes, registry.clone(), assets.clone());
        let (mut services, effects) = (Services::default(), Arc::<Mutex<Effects>>::default());
        let mut ticked = |name, worker, mut aspect_set: AspectSet| {
            let effects = effects.clone();
            services.add(Spec::new(name).placed(Placement::On(worker)), move |posts, _| {
                for post in posts {
                    let ServiceMessage::Tick(world, news) = post else { continue };
                    let mut own = aspect_set.run(&world, &news, Vec::new(), None);
                    lock(&effects).append(&mut own);
                }
            })
        };
        let physics = ticked(PHYSICS, 0, aspect_set(|kind| kind == PHYSICS));
        let scripts = ticked("scripts", 1, aspect_set(|kind| kind != PHYSICS && kind != GRAPHICS));
        let graphics_state = Arc::new(Mutex::new(GraphicsState {
            world: Arc::default(),
            aspect_set: aspect_set(|kind| kind == GRAPHICS),
        }));
        let (own, faults) = (graphics_state.clone(), effects.clone());
        // Were it ever the caller's, it would get turns only when its queue is full.
        let spec = Spec::new(GRAPHICS).placed(Placement::On(workers - 1));
        let graphics = services.add(spec, move |posts, _| {
            let mut failures = lock(&own).take(posts);
            lock(&faults).append(&mut failures);
        });
        let running = services
            .start(workers)
            .map_err(|error| Error::failed(format!("no thread can be started: {error}")))?;
        Ok(Self { running, physics, scripts, graphics, graphics_state, effects, is_drawn: Vec::new() })
    }

    fn run(&mut self, world: &Arc<World>, news: Arc<News>) -> std::result::Result<(), Panicked> {
        self.running.post(self.scripts, [ServiceMessage::Tick(world.clone(), news.clone())])?;
        for change in &news.changes {
            let Change::Set { entity, name, .. } = change else { continue };
            let Some(variable) = world.variable(*entity, name) else { continue };
            self.is_drawn.resize(world.slots.len(), false);
            self.is_drawn[variable.index()] = is_drawn(name);
        }
        let changes = (!news.changes.is_empty()).then(|| ServiceMessage::Changes(world.step, news.clone()));
        let updates = news.writes.iter().filter(|write| self.is_drawn[write.variable.index()]).map(|write| {
            let slot = &world.slots[write.variable.index()];
            ServiceMessage::Update(write.variable, slot.stamp, slot.value.clone())
        });
        self.running.post(self.graphics, changes.into_iter().chain(updates))?;
        self.running.post(self.physics, [ServiceMessage::Tick(world.clone(), news)])?;
        self.running.settle(self.physics)?;
        self.running.settle(self.scripts)
    }
}

impl Executor for OnServices {
    fn step(&mut self, director: &mut Director) {
        director.place();
        unbroken(self.run(&director.world, Arc::new(std::mem::take(&mut director.news))));
        let effects = std::mem::take(&mut *lock(&self.effects));
        director.commit(effects);
    }

    fn figures(&self) -> Vec<Figure> {
        lock(&self.graphics_state).aspect_set.figures()
    }

    fn refresh(&mut self, _: &mut Director, entity: Option<EntityId>) {
        if entity.is_none() {
            unbroken(self.running.settle_all());
        }
    }

    fn queues(&self) -> Vec<QueueStats> {
        self.running.stats()
    }
}

/// An aspect set catches its aspects' panics, so this one is the engine's own, as it would be on one thread.
fn unbroken(outcome: std::result::Result<(), Panicked>) {
    if let Err(Panicked { service, cause }) = outcome {
        panic!("the {service} service broke down: {cause}");
    }
}
