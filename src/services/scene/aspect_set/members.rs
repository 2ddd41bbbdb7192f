//! How aspects come to an aspect set and leave it.

use super::{AspectSet, Saved, attempt};
use crate::services::scene::effects::{Change, News};
use crate::services::scene::{Aspect, AspectId, AspectSpec, AspectState, Context, Outcome};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

pub struct Member {
    pub spec: AspectSpec,
    pub instance: Instance,
}

pub enum Instance {
    Own(Box<dyn Aspect>),
    Shared(&'static str),
}

impl AspectSet {
    /// Makes the members those that the world says should run here.
    pub(super) fn update_members(&mut self, context: &mut Context, news: &News, adopted: Vec<Saved>) {
        // Each aspect that may have changed, and whether the instance that it had is to stop.
        let mut touched: BTreeMap<AspectId, bool> = BTreeMap::new();
        for change in &news.changes {
            match change {
                Change::Attach(id, _) | Change::Detach(id) => drop(touched.insert(*id, true)),
                Change::Become(id, _) => drop(touched.entry(*id).or_default()),
                _ => {}
            }
        }
        for saved in adopted {
            self.adopt(context, saved, &mut touched);
        }
        let world = context.world.clone();
        let (here, takes) = (AspectState::Running(self.node), self.takes);
        let wanted = |id| {
            let attached = world.aspects.get(&id).filter(|attached| attached.state == here);
            attached.map(|attached| &attached.spec).filter(|spec| takes(&spec.kind))
        };
        for (&id, &has_ended) in &touched {
            if has_ended {
                self.stop(context, id);
            } else if self.members.get(&id).map(|member| &member.spec) != wanted(id) {
                self.dismiss(id);
            }
        }
        self.shared.retain(|_, (_, members)| *members > 0);
        for &id in touched.keys() {
            let Some(spec) = wanted(id).filter(|_| !self.members.contains_key(&id)) else { continue };
            match self.instantiate(context, id, spec) {
                Ok(()) => self.call(context, id, |aspect, context| aspect.start(context)),
                Err(fault) => self.fail(context, id, fault),
            }
        }
    }

    pub(super) fn instantiate(&mut self, context: &mut Context, id: AspectId, spec: &AspectSpec) -> Outcome {
        let kind = self.registry.find(&spec.kind)?;
        let mut make = || attempt(context, |_| (kind.make)(spec));
        let instance = if kind.is_shared {
            match self.shared.entry(kind.name) {
                Entry::Occupied(entry) => entry.into_mut().1 += 1,
                Entry::Vacant(entry) => drop(entry.insert((make()?, 1))),
            }
            Instance::Shared(kind.name)
        } else {
            Instance::Own(make()?)
        };
        self.members.insert(id, Member { spec: spec.clone(), instance });
        Ok(())
    }

    /// A fault here is only told: the id may belong to the aspect's successor by now.
    fn stop(&mut self, context: &mut Context, id: AspectId) {
        let Some(aspect) = self.instance(id) else { return };
        context.aspect = id;
        if let Err(fault) = attempt(context, |context| aspect.stop(context)) {
            drop(context.say(&fault.to_string()));
        }
        context.bindings.clear();
        self.dismiss(id);
    }

    pub(super) fn dismiss(&mut self, id: AspectId) {
        self.bindings.remove(id);
        if let Some(Member { instance: Instance::Shared(kind), .. }) = self.members.remove(&id)
            && let Some((aspect, members)) = self.shared.get_mut(kind)
        {
            aspect.forget(id);
            *members -= 1;
        }
    }

    pub(super) fn instance(&mut self, id: AspectId) -> Option<&mut dyn Aspect> {
        match &mut self.members.get_mut(&id)?.instance {
            Instance::Own(aspect) => Some(aspect.as_mut()),
            Instance::Shared(kind) => Some(self.shared.get_mut(kind)?.0.as_mut()),
        }
    }

    pub(super) fn members_of(&self, kind: &str) -> Vec<AspectId> {
        self.members.iter().filter(|(_, member)| member.spec.kind == kind).map(|(&id, _)| id).collect()
    }
}
