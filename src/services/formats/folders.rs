//! Where the program keeps what belongs to its user and to no world.

use std::path::PathBuf;

/// The program's own folders. They may not exist yet.
#[derive(Clone, Debug)]
pub struct Folders {
    /// For settings.
    pub config: PathBuf,
    /// For autosaves and the like.
    pub data: PathBuf,
}

impl Folders {
    /// The folder that `SYNQUAKE_HOME` names, or else the system's usual places.
    pub fn of_user() -> Self {
        if let Some(home) = std::env::var_os("SYNQUAKE_HOME").filter(|home| !home.is_empty()) {
            return Self::within(home.into());
        }
        let ours =
            |folder: Option<PathBuf>| folder.map_or(".synquake".into(), |folder| folder.join("synquake"));
        Self { config: ours(dirs::config_dir()), data: ours(dirs::data_dir()) }
    }

    pub fn within(folder: PathBuf) -> Self {
        Self { config: folder.clone(), data: folder }
    }
}
