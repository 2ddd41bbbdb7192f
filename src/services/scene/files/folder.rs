//! The folder that holds a scene's file, and those below it. Nothing else is ever read.
//!
//! A path is judged by where it leads once links and `..` are followed. Hidden files are left out
//! too, because a scene that is saved in a home folder has `.ssh` below it.

use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::read_bytes;
use crate::services::scene::Asset;
use std::path::{Component, Path, PathBuf, Prefix};

/// No system opens a longer path.
const LONGEST_PATH: usize = 4096;

pub struct Folder {
    /// Absolute, and without links.
    root: PathBuf,
    /// The same folder as the user named it.
    shown: PathBuf,
    scene_name: String,
}

impl Folder {
    pub fn of_scene(path: &Path) -> Result<(Self, Asset)> {
        let bytes = read_bytes(path, limits::SCENE_FILE_BYTES)?;
        let real = path.canonicalize().map_err(|error| Error::unusable(path, &error))?;
        let root = real.parent().unwrap_or(&real).to_owned();
        let named = if path.is_symlink() { &real } else { path };
        let scene_name = real.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = Self { root, shown: named.parent().unwrap_or(named).into(), scene_name };
        let scene = folder.asset(&folder.scene_name, bytes);
        Ok((folder, scene))
    }

    pub fn scene_name(&self) -> &str {
        &self.scene_name
    }

    pub fn place_of(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// The name of the one file that `wanted` means.
    pub fn find(&self, wanted: &str) -> Result<String> {
        // A scene that was written on Windows runs anywhere.
        let path = wanted.replace('\\', "/");
        if let Some(name) = self.name_of(&path) {
            return Ok(name);
        }
        if path.contains('/') {
            return Err(missing(wanted));
        }
        let mut names = self.names()?;
        names.retain(|name| *name != self.scene_name && answers_to(name, wanted));
        match names.as_slice() {
            [] => Err(missing(wanted)),
            [name] => self.name_of(name).ok_or_else(|| missing(wanted)),
            [one, other, ..] => Err(Error::refused(format!(
                "`{}` could be `{}` or `{}`: give its path",
                wanted.escape_debug(),
                one.escape_debug(),
                other.escape_debug()
            ))),
        }
    }

    /// Looks again where the name leads, since a link may have taken the file's place.
    pub fn load(&self, name: &str) -> Result<Asset> {
        let real = self.place_of(&self.name_of(name).ok_or_else(|| missing(name))?);
        match read_bytes(&real, limits::SCENE_FILE_BYTES) {
            Ok(bytes) => Ok(self.asset(name, bytes)),
            Err(Error::File { cause, .. }) => Err(Error::file(&self.shown.join(name), None, cause)),
            Err(error) => Err(error),
        }
    }

    fn asset(&self, name: &str, bytes: Vec<u8>) -> Asset {
        Asset { path: self.shown.join(name).to_string_lossy().into(), bytes }
    }

    /// `None` unless the path leads to an ordinary file that may be served.
    fn name_of(&self, path: &str) -> Option<String> {
        // Merely to look for `\\host\share` would have Windows log in there, so such a name is refused unseen.
        let is_remote = matches!(Path::new(path).components().next(), Some(Component::Prefix(it)) if !matches!(it.kind(), Prefix::Disk(_)));
        let path = Some(path).filter(|path| path.len() <= LONGEST_PATH && !is_remote)?;
        let real = self.root.join(path).canonicalize().ok().filter(|real| real.is_file())?;
        let parts: Option<Vec<&str>> =
            real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str()).collect();
        let name = parts?.join("/");
        (name == self.scene_name || !name.split('/').any(is_hidden)).then_some(name)
    }

    /// Every file that may be served, in order. Links to folders are not followed, so none can loop.
    pub fn names(&self) -> Result<Vec<String>> {
        let (mut names, mut folders, mut seen) = (Vec::new(), vec![String::new()], 0);
        while let Some(folder) = folders.pop() {
            for entry in self.root.join(&folder).read_dir().into_iter().flatten().flatten() {
                seen += 1;
                if seen > limits::SCENE_FOLDER_ENTRIES {
                    return Err(Error::refused(format!(
                        "the scene's folders hold more than {} files, which is too many to search: give a path",
                        limits::SCENE_FOLDER_ENTRIES
                    )));
                }
                let part = entry.file_name().into_string().ok().filter(|part| !is_hidden(part));
                let (Some(part), Ok(kind)) = (part, entry.file_type()) else { continue };
                let name = format!("{folder}{part}");
                if kind.is_dir() {
                    folders.push(name + "/");
                } else if kind.is_file() || self.name_of(&name).is_some() {
                    names.push(name);
                }
            }
        }
        names.sort();
        Ok(names)
    }
}

fn is_hidden(part: &str) -> bool {
    part.starts_with('.')
}

pub fn answers_to(name: &str, wanted: &str) -> bool {
    let name = Path::new(name);
    [name.file_name(), name.file_stem()].contains(&Some(wanted.as_ref()))
}

/// The same words whether or not the file exists elsewhere, so that a node learns nothing by asking.
pub fn missing(wanted: &str) -> Error {
    let shown: String = wanted.chars().take(200).map(|it| if it.is_control() { ' ' } else { it }).collect();
    Error::refused(format!("there is no file `{shown}` in the scene's own folders"))
}
