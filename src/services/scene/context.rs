//! All that a hook can see and do. It reads the world as the last step left it, so an aspect does
//! not see even its own writes until the next step.

use super::aspect::{Fault, Message, Outcome};
use super::assets::{Asset, Assets};
use super::bindings::{Binding, Names};
use super::description::{AspectSpec, EntitySpec};
use super::effects::{Act, Effects, Write};
use super::id::{AspectId, EntityId, NodeId, VariableId};
use super::value::Value;
use super::world::World;
use crate::engine::world::Rng;
use crate::limits;
use crate::runtime::primitives::lock;
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// The other nodes, as a node that syncs on demand sees them.
pub trait Remote: Send + Sync {
    fn node(&self) -> NodeId;

    /// Has the variable's updates sent here from now on. If another node may hold a newer value than
    /// `world` does, this waits for it and returns it.
    fn read(&self, world: &World, variable: VariableId) -> Option<Value>;
}

/// What one aspect has used in this step.
#[derive(Default)]
struct Spent {
    bytes: usize,
    spawned: u32,
}

pub struct Context {
    pub(super) world: Arc<World>,
    pub(super) aspect: AspectId,
    pub(super) effects: Effects,
    /// What the running hook has asked for. The aspect set takes them when it returns.
    pub(super) bindings: Vec<Binding>,
    spent: HashMap<AspectId, Spent>,
    /// By all aspects in this step.
    spent_in_all: usize,
    assets: Arc<dyn Assets>,
    remote: Option<(u32, Arc<dyn Remote>)>,
}

impl Context {
    pub(super) fn new(world: Arc<World>, assets: Arc<dyn Assets>, remote: Option<Arc<dyn Remote>>) -> Self {
        Self {
            world,
            aspect: AspectId::OUTSIDE,
            effects: Effects::default(),
            bindings: Vec::new(),
            spent: HashMap::new(),
            spent_in_all: 0,
            assets,
            remote: remote.map(|remote| (remote.node().bit(), remote)),
        }
    }

    /// Moves this context into `place` while `work` runs, for callbacks that cannot borrow it.
    pub fn lend<R>(&mut self, place: &Mutex<Option<Self>>, work: impl FnOnce() -> R) -> R {
        struct Loan<'a>(&'a mut Context, &'a Mutex<Option<Context>>);
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                if let Some(lent) = lock(self.1).take() {
                    *self.0 = lent;
                }
            }
        }
        let blank = Self::new(self.world.clone(), self.assets.clone(), None);
        *lock(place) = Some(std::mem::replace(self, blank));
        let _loan = Loan(self, place);
        work()
    }

    /// The entity to which the running aspect is attached.
    pub fn entity(&self) -> EntityId {
        self.aspect.entity
    }

    pub fn aspect(&self) -> AspectId {
        self.aspect
    }

    /// The number of this step, from 1.
    pub fn step(&self) -> u64 {
        self.world.step + 1
    }

    pub fn step_seconds(&self) -> f64 {
        self.world.step_seconds
    }

    /// Numbers that depend on the seed, this aspect and this step alone. Each call starts them anew.
    pub fn rng(&self) -> Rng {
        Rng::new(self.world.seed).keyed(self.aspect.serial.into()).keyed(self.step())
    }

    pub fn exists(&self, entity: EntityId) -> bool {
        self.world.exists(entity)
    }

    pub fn name_of(&self, entity: EntityId) -> Option<&str> {
        self.world.entities.get(&entity).map(|entity| entity.name.as_str())
    }

    /// The entities of this name, in order.
    pub fn named(&self, name: &str) -> impl Iterator<Item = EntityId> {
        self.world.named(name)
    }

    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.world.living().map(|(id, _)| id)
    }

    pub fn get(&self, entity: EntityId, name: &str) -> Option<Value> {
        self.variable(entity, name).map(|variable| self.read(variable, Value::clone))
    }

    /// Creates the variable if need be. A write to an entity that has gone is ignored.
    pub fn set(&mut self, entity: EntityId, name: &str, value: Value) -> Outcome {
        if self.world.is_leaving(entity) {
            return Ok(());
        }
        let variable = self.variable(entity, name);
        let value = value.fitted(name, variable.map(|variable| &self.world.slots[variable.index()].value))?;
        self.spend(name.len() + value.heap_bytes())?;
        match variable {
            Some(variable) => self.write(variable, || value),
            None => self.act(Act::Declare { entity, name: checked_name(name)?, value }),
        }
        Ok(())
    }

    /// The entity exists from the next step on, but `set` and `attach` take its id at once.
    pub fn spawn(&mut self, spec: EntitySpec) -> Outcome<EntityId> {
        let variables =
            spec.variables.iter().map(|(name, value)| ENTRY_BYTES + name.len() + value.heap_bytes());
        self.spend(spec.name.len() + variables.chain(spec.aspects.iter().map(spec_bytes)).sum::<usize>())?;
        let before = self.world.spawned_by(self.aspect).ok_or("it was removed long ago")?;
        let spent = self.spent.entry(self.aspect).or_default();
        let number = before.checked_add(spent.spawned).filter(|&number| number < u32::MAX);
        let id = EntityId { creator: self.aspect.serial, number: number.ok_or("it has run out of ids")? };
        spent.spawned += 1;
        self.act(Act::Spawn(id, Box::new(spec)));
        Ok(id)
    }

    pub fn despawn(&mut self, entity: EntityId) -> Outcome {
        if entity == EntityId::SCENE {
            return Err("the scene's own entity cannot be removed".into());
        }
        self.spend(0).map(|()| self.act(Act::Despawn(entity)))
    }

    pub fn attach(&mut self, entity: EntityId, spec: AspectSpec) -> Outcome {
        self.spend(spec_bytes(&spec)).map(|()| self.act(Act::Attach(entity, Box::new(spec))))
    }

    /// Removes the entity's aspects of this name.
    pub fn detach(&mut self, entity: EntityId, name: &str) -> Outcome {
        self.spend(name.len()).map(|()| self.act(Act::Detach(entity, name.into())))
    }

    /// Subscribers hear it in the next step.
    pub fn publish(&mut self, topic: &str, value: Value) -> Outcome {
        value.check()?;
        self.spend(topic.len() + value.heap_bytes())?;
        self.announce(checked_name(topic)?.into(), value);
        Ok(())
    }

    /// Tells the user.
    pub fn say(&mut self, text: &str) -> Outcome {
        let text: String = text.chars().take(limits::SCENE_SAID_CHARS).collect();
        self.spend(text.len()).map(|()| self.act(Act::Say(text)))
    }

    /// Asks for the messages on a topic, from those of this step on.
    pub fn subscribe(&mut self, topic: &str) -> Outcome {
        self.bind(Binding::Subscribe(checked_name(topic)?))
    }

    pub fn unsubscribe(&mut self, topic: &str) -> Outcome {
        self.bind(Binding::Unsubscribe(checked_name(topic)?))
    }

    /// Asks for the writes to a variable, from those of this step on. It need not exist yet.
    pub fn watch(&mut self, entity: EntityId, name: &str) -> Outcome {
        self.bind(Binding::Watch(entity, checked_name(name)?))
    }

    /// Calls `timer` after so many steps, and every so many if it `repeats`. It replaces one of its name.
    pub fn set_timer(&mut self, name: &str, steps: u64, repeats: bool) -> Outcome {
        if steps == 0 {
            return Err("a timer needs at least 1 step".into());
        }
        let (due, period) = (self.step().saturating_add(steps), repeats.then_some(steps));
        self.bind(Binding::Timer { name: checked_name(name)?, due, period })
    }

    pub fn cancel_timer(&mut self, name: &str) -> Outcome {
        self.bind(Binding::Cancel(checked_name(name)?))
    }

    /// See `Assets::load`.
    pub fn asset(&self, request: &str) -> Result<Asset, String> {
        self.assets.load(request)
    }

    /// Tells apart the scenes that one process serves at once.
    pub(super) fn assets_id(&self) -> usize {
        Arc::as_ptr(&self.assets).addr()
    }

    /// See `Assets::list`.
    pub fn assets_of_type(&self, file_type: &str) -> Result<Vec<String>, String> {
        self.assets.list(file_type)
    }

    fn bind(&mut self, binding: Binding) -> Outcome {
        self.spend(0).map(|()| self.bindings.push(binding))
    }

    fn act(&mut self, act: Act) {
        self.effects.acts.push((self.aspect, act));
    }

    fn spend(&mut self, bytes: usize) -> Outcome {
        let spent = &mut self.spent.entry(self.aspect).or_default().bytes;
        *spent += ENTRY_BYTES + bytes;
        // A script can catch its own refusals, which must not use up the others' share.
        if *spent <= limits::SCENE_EFFECT_BYTES {
            self.spent_in_all += ENTRY_BYTES + bytes;
        }
        let (holder, most, span) = if *spent > limits::SCENE_EFFECT_BYTES {
            ("an aspect may write, create and publish", limits::SCENE_EFFECT_BYTES, "one step")
        } else if *spent > MODEST_BYTES && self.spent_in_all > STEP_BYTES {
            ("a node's aspects may write, create and publish", STEP_BYTES, "one step")
        } else if bytes > 2 * limits::SCENE_NAME_BYTES && self.world.heap_bytes > limits::SCENE_HEAP_BYTES {
            ("a scene's variables and parameters may hold", limits::SCENE_HEAP_BYTES, "all")
        } else {
            return Ok(());
        };
        Err(format!("{holder} {} MiB in {span}", most >> 20).into())
    }
}

/// The fast path, for the built-in aspects that touch every body in every step. It checks nothing.
impl Context {
    pub(super) fn variable(&self, entity: EntityId, name: &str) -> Option<VariableId> {
        self.world.variable(entity, name)
    }

    #[inline]
    pub(super) fn read<T>(&self, variable: VariableId, take: impl FnOnce(&Value) -> T) -> T {
        let slot = &self.world.slots[variable.index()];
        match &self.remote {
            Some((bit, remote)) if slot.readers & bit == 0 => {
                take(remote.read(&self.world, variable).as_ref().unwrap_or(&slot.value))
            }
            _ => take(&slot.value),
        }
    }

    /// Has other nodes send the variable's updates here, as any read does.
    pub(super) fn follow(&self, variable: VariableId) {
        self.read(variable, |_| ());
    }

    /// The value is made once there is room for it, and so in its place. `push` would build it on the stack.
    #[inline]
    pub(super) fn write(&mut self, variable: VariableId, value: impl FnOnce() -> Value) {
        let writer = self.aspect;
        self.effects.writes.extend(std::iter::once_with(|| Write { variable, writer, value: value() }));
    }

    pub(super) fn watch_own(&mut self, names: Names) {
        self.bindings.push(Binding::WatchOwn(names));
    }

    /// Stops the current aspect. A shared kind calls this for one member, and goes on for the others.
    pub(super) fn fail(&mut self, fault: Fault) {
        self.act(Act::Fail(fault));
    }

    pub(super) fn announce(&mut self, topic: Cow<'static, str>, value: Value) {
        self.act(Act::Publish(Message { topic, sender: self.entity(), value }));
    }
}

/// What any effect is taken to cost, besides its texts and lists.
const ENTRY_BYTES: usize = 64;
/// What all the effects of a step may take: enough to write anew all that a scene may hold.
const STEP_BYTES: usize = 2 * limits::SCENE_HEAP_BYTES;
/// An aspect that takes no more than this in a step is not stopped for the greed of others.
const MODEST_BYTES: usize = 1024;

fn spec_bytes(spec: &AspectSpec) -> usize {
    let parameters =
        spec.parameters.iter().map(|(name, value)| ENTRY_BYTES + name.len() + value.heap_bytes());
    ENTRY_BYTES + spec.kind.len() + spec.name.len() + parameters.sum::<usize>()
}

pub(super) fn checked_name(name: &str) -> Result<String, String> {
    if name.len() > limits::SCENE_NAME_BYTES {
        return Err(format!("a name may have {} bytes at most", limits::SCENE_NAME_BYTES));
    }
    Ok(name.to_owned())
}
