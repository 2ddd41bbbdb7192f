//! For tests: a scene in a folder of its own, and ways to ask how it stands.

use super::{
    AspectState, Edit, EntityId, GameLink, Loaded, Mode, Notice, Registry, Reloader, Runner, Settings, Value,
    load,
};
use crate::engine::config::Options;
use std::path::PathBuf;

pub struct Rehearsal {
    pub runner: Runner,
    pub reloader: Reloader,
    pub game: GameLink,
    folder: tempfile::TempDir,
}

/// A small world that is the same in every run.
pub fn small_world() -> Options {
    Options { players: Some(200), apples: Some(50), threads: 2, sync: "regions".into(), ..Options::default() }
}

/// A scene's file with this inside.
pub fn scene_of(contents: &str) -> String {
    format!("<scene format=\"1\">\n{contents}\n</scene>")
}

impl Rehearsal {
    /// The first file is the scene's.
    pub fn of_files(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let scene = load(folder.path().join(files[0].0)).unwrap();
        Self { folder, ..Self::new(scene, small_world(), Mode::Standalone) }
    }

    /// An entity `a` with this script in `a.rhai`, beside `others`.
    pub fn of_script(script: &str, others: &str) -> Self {
        let scene = scene_of(&format!(r#"<entity name="a"><script file="a.rhai"/></entity>{others}"#));
        Self::of_files(&[("scene.xml", &scene), ("a.rhai", script)])
    }

    pub fn new(scene: Loaded, world: Options, mode: Mode) -> Self {
        let (game, mut registry) = (GameLink::own(world), Registry::built_in());
        registry.register(game.kind());
        let settings =
            Settings { mode, registry: registry.clone(), assets: scene.files.clone(), is_watched: true };
        let runner = Runner::open(&scene.description, settings).unwrap();
        Self { runner, reloader: Reloader::new(scene, registry), game, folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn run(&mut self, steps: u64) -> &mut Self {
        (0..steps).for_each(|_| self.runner.step());
        self
    }

    pub fn named(&self, name: &str) -> Vec<EntityId> {
        self.runner
            .entities()
            .into_iter()
            .filter(|entity| entity.name == name)
            .map(|entity| entity.id)
            .collect()
    }

    #[track_caller]
    pub fn value(&mut self, entity: EntityId, name: &str) -> Value {
        let found = self.runner.variables(entity).into_iter().find(|variable| variable.0 == name);
        found.unwrap_or_else(|| panic!("{entity} has no `{name}`. Faults: {:?}", self.faults())).1
    }

    /// Of the first entity of this name.
    #[track_caller]
    pub fn get(&mut self, entity: &str, name: &str) -> Value {
        self.value(self.named(entity)[0], name)
    }

    pub fn set(&mut self, entity: &str, name: &str, value: Value) {
        self.runner.edit(Edit::Set(self.named(entity)[0], name.into(), value)).unwrap();
    }

    /// What has been printed since the last call.
    pub fn said(&mut self) -> Vec<String> {
        let text = |notice| if let Notice::Said { text, .. } = notice { Some(text) } else { None };
        self.runner.take_notices().into_iter().filter_map(text).collect()
    }

    /// Why aspects have stopped, with paths from the scene's folder.
    pub fn faults(&self) -> Vec<String> {
        let folder = self.path("").display().to_string();
        let fault =
            |state| if let AspectState::Failed(fault) = state { Some(fault.to_string()) } else { None };
        self.runner.aspects().filter_map(|aspect| Some(fault(aspect.state)?.replace(&folder, ""))).collect()
    }
}
