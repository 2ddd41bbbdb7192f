//! Aspects packed up between two steps, to go on elsewhere: at once in a handover, or after a death.

use super::members::Instance;
use super::{AspectSet, attempt};
use crate::services::scene::bindings::Binding;
use crate::services::scene::{AspectId, AspectSpec, Context};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// One instance: a single aspect, or all of a shared kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub members: Vec<(AspectId, AspectSpec, Vec<Binding>)>,
    pub state: Vec<u8>,
}

impl AspectSet {
    /// Packs each instance that serves a `chosen` aspect.
    pub fn save(&self, chosen: impl Fn(AspectId) -> bool) -> Vec<Saved> {
        let pack = |ids: &[AspectId], state| {
            let member = |&id| (id, self.members[&id].spec.clone(), self.bindings.of(id));
            Saved { members: ids.iter().map(member).collect(), state }
        };
        let own = self.members.iter().filter_map(|(&id, member)| match &member.instance {
            Instance::Own(aspect) if chosen(id) => Some(pack(&[id], aspect.snapshot())),
            _ => None,
        });
        let shared = self.shared.iter().filter_map(|(kind, (aspect, _))| {
            let ids = self.members_of(kind);
            ids.iter().any(|&id| chosen(id)).then(|| pack(&ids, aspect.snapshot()))
        });
        own.chain(shared).collect()
    }

    /// Forgets every aspect without stopping it, for them to be restored from a snapshot.
    pub fn clear(&mut self) {
        *self = Self::new(self.node, self.takes, self.registry.clone(), self.assets.clone());
    }

    /// As `save`, and they leave this aspect set.
    pub fn release(&mut self, chosen: impl Fn(AspectId) -> bool) -> Vec<Saved> {
        let released = self.save(chosen);
        released.iter().flat_map(|saved| &saved.members).for_each(|(id, ..)| self.dismiss(*id));
        released
    }

    /// Members that have gone since the snapshot come in too, and are among the `touched` to be sent off.
    pub(super) fn adopt(
        &mut self,
        context: &mut Context,
        saved: Saved,
        touched: &mut BTreeMap<AspectId, bool>,
    ) {
        let Some(&(first, ..)) = saved.members.first() else { return };
        context.aspect = first;
        let instantiated =
            saved.members.iter().try_for_each(|(id, spec, _)| self.instantiate(context, *id, spec));
        let restored = instantiated.and_then(|()| {
            let aspect = self.instance(first).ok_or("it could not be made")?;
            attempt(context, |context| aspect.restore(context, &saved.state))
        });
        let asked = std::mem::take(&mut context.bindings).into_iter().map(|binding| (first, binding));
        self.deferred.extend(asked);
        for (id, _, bindings) in saved.members {
            match &restored {
                Ok(()) => bindings.into_iter().for_each(|binding| self.bind(context, id, binding)),
                Err(fault) => self.fail(context, id, fault.clone()),
            }
            match restored {
                Ok(()) => drop(touched.entry(id).or_default()),
                Err(_) => drop(touched.remove(&id)),
            }
        }
    }
}
