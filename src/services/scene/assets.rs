//! How an aspect gets at the scene's files. The host answers, whichever node asks.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asset {
    /// The file as errors should name it.
    pub path: String,
    pub bytes: Vec<u8>,
}

/// The file service. Requests come from other nodes too, so it must keep to the scene's own folders.
pub trait Assets: Send + Sync {
    /// The file that `request` means: an absolute path, a relative path or a name.
    fn load(&self, request: &str) -> Result<Asset, String>;

    /// Requests for all the files of a type, in a fixed order.
    fn list(&self, file_type: &str) -> Result<Vec<String>, String>;
}

/// For a scene that has no files.
pub struct NoAssets;

impl Assets for NoAssets {
    fn load(&self, request: &str) -> Result<Asset, String> {
        Err(format!("the scene has no file `{request}`"))
    }

    fn list(&self, _: &str) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }
}
