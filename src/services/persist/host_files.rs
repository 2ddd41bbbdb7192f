//! The accounts and the server's key in a world's folder.

use crate::engine::server::HostFiles;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::private;
use std::path::Path;

pub fn read(folder: &Path) -> Result<HostFiles> {
    let mut files = HostFiles { folder: folder.into(), ..HostFiles::default() };
    for (name, text) in files.by_name() {
        *text = private::read(&folder.join(name), limits::ACCOUNTS_FILE_BYTES)?;
    }
    Ok(files)
}

/// Writes them to a folder that may have been given a key or accounts by hand. Those are never overwritten.
pub fn write(folder: &Path, mut files: HostFiles) -> Result<()> {
    let mut present = read(folder)?;
    let mut missing = Vec::new();
    for ((name, ours), (_, theirs)) in files.by_name().into_iter().zip(present.by_name()) {
        match (ours.take(), theirs) {
            (Some(ours), None) => missing.push((name, ours)),
            (Some(ours), Some(theirs)) if ours != *theirs => {
                let cause =
                    "the world has its own, and this file is never overwritten. Choose another folder";
                return Err(Error::file(&folder.join(name), None, cause));
            }
            _ => {}
        }
    }
    missing
        .into_iter()
        .try_for_each(|(name, text)| private::write(&folder.join(name), text.as_bytes()).map(drop))
}
