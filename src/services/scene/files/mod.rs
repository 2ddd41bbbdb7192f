//! The file service: a scene's assets by absolute path, relative path, name or type.
//!
//! Each file is read once and kept. So all nodes see one version, and a half-saved file reaches none
//! of them: a new version is served only once it has been accepted.

mod folder;
#[cfg(test)]
mod tests;

use super::assets::{Asset, Assets};
use super::shipped::{SHIPPED_SCENES, ShippedScene};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::primitives::lock;
use folder::Folder;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub struct Files(Source);

enum Source {
    Disk(Folder, Mutex<Served>),
    Shipped(&'static ShippedScene),
}

/// A file's name here is its path from the scene's folder, with `/` between the parts.
#[derive(Default)]
struct Served {
    assets: BTreeMap<String, Asset>,
    /// The name that a request has led to, so that the folders are searched once.
    names: BTreeMap<String, String>,
}

impl Files {
    /// The files of a scene, given its XML file or the name of a built-in one. A file wins.
    pub fn open(scene: impl AsRef<Path>) -> Result<Self> {
        let (path, word) = (scene.as_ref(), scene.as_ref().to_string_lossy());
        if !path.is_file() {
            if let Some(shipped) = ShippedScene::named(&word.to_lowercase()) {
                return Ok(Self::of_shipped(shipped));
            }
            if !path.exists() && word.chars().all(|letter| letter.is_alphanumeric() || letter == '-') {
                let names = SHIPPED_SCENES.iter().map(|scene| scene.name);
                return Err(Error::unknown_name("file or built-in scene", &word, names));
            }
        }
        let (folder, scene) = Folder::of_scene(path)?;
        let served = Served { assets: [(folder.scene_name().into(), scene)].into(), ..Served::default() };
        Ok(Self(Source::Disk(folder, served.into())))
    }

    pub fn of_shipped(scene: &'static ShippedScene) -> Self {
        Self(Source::Shipped(scene))
    }

    pub fn shipped(&self) -> Option<&'static ShippedScene> {
        if let Source::Shipped(scene) = self.0 { Some(scene) } else { None }
    }

    /// The scene's XML file.
    pub fn scene(&self) -> Asset {
        match &self.0 {
            Source::Disk(folder, served) => lock(served).assets[folder.scene_name()].clone(),
            Source::Shipped(scene) => shipped_asset(&scene.files[0]),
        }
    }

    /// A file by its absolute path, its path from the scene's folder, or its name in any folder
    /// below that, with or without its extension.
    fn read(&self, wanted: &str) -> Result<Asset> {
        match &self.0 {
            Source::Disk(folder, served) => lock(served).read(folder, wanted),
            Source::Shipped(scene) => {
                let mut files = scene.files.iter();
                let found = files.rfind(|file| folder::answers_to(file.0, wanted.trim_start_matches("./")));
                found.map(shipped_asset).ok_or_else(|| folder::missing(wanted))
            }
        }
    }

    /// The names of the files that have been served, and where they lie. Only these can change.
    pub fn on_disk(&self) -> Vec<(String, PathBuf)> {
        let Source::Disk(folder, served) = &self.0 else { return Vec::new() };
        lock(served).assets.keys().map(|name| (name.clone(), folder.place_of(name))).collect()
    }

    /// What a served file holds now, if that is not what is being served.
    pub fn newer(&self, name: &str) -> Result<Option<Asset>> {
        let Source::Disk(folder, served) = &self.0 else { return Ok(None) };
        let asset = folder.load(name)?;
        Ok((lock(served).assets.get(name) != Some(&asset)).then_some(asset))
    }

    /// Serves this version from now on.
    pub fn accept(&self, name: &str, asset: Asset) {
        if let Source::Disk(_, served) = &self.0 {
            lock(served).assets.insert(name.into(), asset);
        }
    }
}

impl Assets for Files {
    fn load(&self, request: &str) -> std::result::Result<Asset, String> {
        self.read(request).map_err(|error| error.to_string())
    }

    fn list(&self, file_type: &str) -> std::result::Result<Vec<String>, String> {
        let mut names = match &self.0 {
            Source::Disk(folder, _) => folder.names().map_err(|error| error.to_string())?,
            Source::Shipped(scene) => scene.files.iter().map(|file| file.0.into()).collect(),
        };
        let wanted = file_type.trim_start_matches(['*', '.']);
        names.retain(|name| Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted)));
        Ok(names)
    }
}

impl Served {
    fn read(&mut self, folder: &Folder, wanted: &str) -> Result<Asset> {
        let name = self.names.get(wanted).cloned().map_or_else(|| folder.find(wanted), Ok)?;
        if !self.assets.contains_key(&name) {
            let asset = folder.load(&name)?;
            let held: usize = self.assets.values().map(|asset| asset.bytes.len()).sum();
            if held + asset.bytes.len() > limits::SCENE_ASSET_BYTES {
                let most = limits::SCENE_ASSET_BYTES >> 20;
                let cause = format!("with it the scene's files pass the limit of {most} MiB");
                return Err(Error::file(Path::new(&asset.path), None, cause));
            }
            self.assets.insert(name.clone(), asset);
        }
        if self.names.len() < limits::SCENE_FOLDER_ENTRIES {
            self.names.insert(wanted.into(), name.clone());
        }
        Ok(self.assets[&name].clone())
    }
}

fn shipped_asset(&(name, text): &(&str, &str)) -> Asset {
    Asset { path: name.into(), bytes: text.into() }
}
