//! Brings saved changes into a scene that runs. A file that cannot be used changes nothing.

mod difference;
#[cfg(test)]
mod tests;

use super::files::Files;
use super::shipped::ShippedScene;
use super::{AspectState, Asset, Assets, Description, Edit, EntityId, Registry, Runner, Value, script, xml};
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::{Fault, read_text};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// The time between two looks. A file must look the same twice, so that half a save is never read.
pub const PACE: Duration = Duration::from_millis(150);

/// A scene as its file describes it, with the files that go with it.
#[derive(Clone)]
pub struct Loaded {
    pub description: Description,
    pub files: Arc<Files>,
}

/// Reads a scene, given its XML file or the name of a built-in one.
pub fn load(scene: impl AsRef<Path>) -> Result<Loaded> {
    Loaded::from_files(Files::open(scene)?)
}

impl Loaded {
    /// Refuses a scene that names a kind of aspect or a script that there is not.
    pub fn check(&self, registry: &Registry) -> Result<()> {
        let path = self.files.scene().path;
        self.description.all_aspects().try_for_each(|aspect| {
            let line = aspect.origin.as_ref().and_then(|origin| origin.line);
            let found = script::file_of(aspect).map_or(Ok(()), |file| self.files.load(file).map(drop));
            registry.find(&aspect.kind).and(found).map_err(|cause| Error::file(Path::new(&path), line, cause))
        })
    }

    pub(super) fn from_files(files: Files) -> Result<Self> {
        Ok(Self { description: xml::read(&files.scene())?, files: files.into() })
    }
}

/// Whether the window should take this file or name for a scene, and not for a map.
pub fn is_scene(path: &Path) -> bool {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xml")) {
        return !path.is_file() && ShippedScene::named(&path.to_string_lossy().to_lowercase()).is_some();
    }
    // Tiled's maps may end in .xml too.
    let text = read_text(path, limits::MAP_FILE_BYTES).unwrap_or_default();
    text.contains("<scene") || !text.contains("<map")
}

/// When a file was written, and its length.
type Stamp = Option<(SystemTime, u64)>;

pub struct Reloader {
    /// The last version that was taken in.
    scene: Loaded,
    /// The running entities that stand for those of the file, in its order.
    ids: Vec<EntityId>,
    registry: Registry,
    /// By file: what the last look saw, and whether that version has been dealt with.
    seen: HashMap<String, (Stamp, bool)>,
    /// The files whose last save was refused.
    refused: HashSet<String>,
    looked_at: Instant,
}

impl Reloader {
    /// For a runner that was opened on this scene, with these kinds of aspect.
    pub fn new(scene: Loaded, registry: Registry) -> Self {
        let ids = (1..=scene.description.entities.len() as u32).map(|number| EntityId { creator: 0, number });
        Self {
            ids: ids.collect(),
            scene,
            registry,
            seen: HashMap::new(),
            refused: HashSet::new(),
            looked_at: Instant::now(),
        }
    }

    /// The scene as it was last saved without a fault.
    pub fn scene(&self) -> &Loaded {
        &self.scene
    }

    /// Call it between steps, as often as you like. For each saved file it says what came of it.
    pub fn poll(&mut self, runner: &mut Runner) -> Vec<Result<String>> {
        if self.looked_at.elapsed() < PACE { Vec::new() } else { self.look(runner) }
    }

    fn look(&mut self, runner: &mut Runner) -> Vec<Result<String>> {
        self.looked_at = Instant::now();
        let mut news = Vec::new();
        for (name, path) in self.scene.files.on_disk() {
            let stamp = path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
            let before = self.seen.get(&name).copied();
            self.seen.insert(name.clone(), (stamp, before.is_some_and(|before| before.0 == stamp)));
            if before == Some((stamp, false)) {
                let undone = self.refused.remove(&name).then(|| Ok(format!("{name} is as it was")));
                let outcome = self.take_in(&name, runner).transpose().or(undone);
                self.refused.extend(matches!(outcome, Some(Err(_))).then_some(name));
                news.extend(outcome);
            }
        }
        news
    }

    fn take_in(&mut self, name: &str, runner: &mut Runner) -> Result<Option<String>> {
        let Some(file) = self.scene.files.newer(name)? else { return Ok(None) };
        let path = file.path.clone();
        let remark = if path == self.scene.files.scene().path {
            self.take_scene(name, file, runner)?
        } else {
            self.take_script(name, file, runner).map(|()| "")?
        };
        Ok(Some(format!("Reloaded {path}{remark}")))
    }

    fn take_scene(&mut self, name: &str, file: Asset, runner: &mut Runner) -> Result<&'static str> {
        let new = Loaded { description: xml::read(&file)?, files: self.scene.files.clone() };
        new.check(&self.registry)?;
        let is_whole = difference::apply(&self.scene.description, &new.description, &mut self.ids, runner);
        self.scene = new;
        self.scene.files.accept(name, file);
        Ok(if is_whole { "" } else { ". Restart the scene for all of the change to take effect" })
    }

    /// Running scripts keep their state and take the new code. Those that an error stopped start afresh.
    fn take_script(&mut self, name: &str, file: Asset, runner: &mut Runner) -> Result<()> {
        let (files, path) = (&self.scene.files, file.path.clone());
        script::check(file.clone()).map_err(|fault| {
            Fault { line: fault.origin.and_then(|origin| origin.line), cause: fault.cause }
                .in_file(Path::new(&path))
        })?;
        files.accept(name, file);
        let stopped = runner.aspects().filter(|aspect| matches!(aspect.state, AspectState::Failed(_)));
        let is_this_file = |wanted: &str| files.load(wanted).is_ok_and(|file| file.path == path);
        for aspect in stopped
            .filter(|aspect| script::file_of(&aspect.spec).is_some_and(is_this_file))
            .collect::<Vec<_>>()
        {
            runner.edit(Edit::Replace(aspect.id, aspect.spec))?;
        }
        runner.edit(Edit::Publish(script::RELOAD.into(), Value::text(&path)))
    }
}
