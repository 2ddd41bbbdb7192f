//! The kinds of aspect that this process can run, by name.

use super::aspect::{Aspect, Outcome};
use super::built_in;
use super::description::AspectSpec;
use crate::error::Error;
use std::sync::Arc;

type Make = dyn Fn(&AspectSpec) -> Outcome<Box<dyn Aspect>> + Send + Sync;

#[derive(Clone)]
pub struct Kind {
    pub name: &'static str,
    /// One instance serves all aspects of this kind, as the paper's physics and graphics servers do.
    /// So they all run on one node.
    pub is_shared: bool,
    /// It needs something that only the process that opened the scene has.
    pub is_host_only: bool,
    /// What one such aspect adds to its node's load. A drawn shape counts 1.
    pub weight: u32,
    pub(super) make: Arc<Make>,
    /// The extensions of the files that it loads. A host serves its nodes no others.
    pub(super) file_types: &'static [&'static str],
    pub(super) external: Option<Arc<dyn External>>,
}

/// What a kind's aspects act on outside the scene, and so outside their snapshots.
pub(super) trait External: Send + Sync {
    /// The scene has taken a snapshot.
    fn mark(&self);
    /// The scene has gone back to that snapshot, and repeats steps until [`Self::go_on`].
    fn wind_back(&self);
    fn go_on(&self);
}

impl Kind {
    /// A kind with an instance for each aspect, which any node may run.
    pub fn new(
        name: &'static str,
        make: impl Fn(&AspectSpec) -> Outcome<Box<dyn Aspect>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            is_shared: false,
            is_host_only: false,
            file_types: &[],
            external: None,
            weight: 10,
            make: Arc::new(make),
        }
    }

    pub fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    pub fn host_only(self) -> Self {
        Self { is_host_only: true, ..self }
    }

    pub fn weighing(self, weight: u32) -> Self {
        Self { weight, ..self }
    }

    /// Names the extensions, without a dot, of the files that it loads on other nodes.
    pub fn loading(self, file_types: &'static [&'static str]) -> Self {
        Self { file_types, ..self }
    }
}

#[derive(Clone)]
pub struct Registry {
    kinds: Vec<Kind>,
}

impl Registry {
    pub(super) fn externals(&self) -> impl Iterator<Item = &dyn External> {
        self.kinds.iter().filter_map(|kind| kind.external.as_deref())
    }

    /// What every node can run.
    pub fn built_in() -> Self {
        Self { kinds: built_in::kinds() }
    }

    /// Adds a kind, in the place of any that has its name.
    pub fn register(&mut self, kind: Kind) {
        self.kinds.retain(|known| known.name != kind.name);
        self.kinds.push(kind);
    }

    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }

    pub fn find(&self, name: &str) -> Result<&Kind, String> {
        let names = self.kinds.iter().map(|kind| kind.name);
        let found = self.kinds.iter().find(|kind| kind.name == name);
        found.ok_or_else(|| Error::unknown_name("kind of aspect", name, names).to_string())
    }
}
