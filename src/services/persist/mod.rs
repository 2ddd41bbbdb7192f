//! A world that survives: checkpoints and an action log in a folder, and recovery from them.
//!
//! Every frame and every change is one *step*. A checkpoint holds the world after some step, and the
//! log holds the steps, so recovery loads the newest sound checkpoint and replays what follows it.
//! A step that cannot be logged leaves a gap, at which replay stops, until a checkpoint bridges it.
//!
//! Three threads share the work: the admin stage ([`saver`]), which never waits for the disk, the
//! checkpoint writer ([`archive`]) and the log's own ([`journal`]).

mod archive;
mod bytes;
mod checkpoint_file;
pub mod comparison;
pub mod exercise;
mod folder;
mod host_files;
mod journal;
mod log_file;
mod map_bytes;
mod monitor;
mod people_bytes;
mod pipeline_entity_bytes;
mod recovery;
mod saver;
#[cfg(test)]
mod tests;

pub use folder::is_same_folder;
pub use recovery::{Recovered, Recovery, recover};

use crate::engine::config::CheckpointAlgorithm;
use crate::engine::server::Server;
use crate::error::{Error, Result};
use crate::runtime::checkpoint::Algorithm;
use folder::Folder;
use saver::Saver;
use std::path::Path;
use std::sync::Arc;

/// Keeps the server's world in a folder that holds none, from now on. Returns once it is on the disk.
pub fn save(server: &mut Server, path: &Path) -> Result<()> {
    save_in(server, Folder::create(path)?)
}

pub fn check_holds_no_world(path: &Path) -> Result<()> {
    if path.exists() && !folder::list(path)?.is_empty() {
        let cause = "there is a saved world here already, and it is never overwritten. Resume it, or choose another folder";
        return Err(Error::file(path, None, cause));
    }
    Ok(())
}

pub fn check_holds_world(path: &Path) -> Result<()> {
    recovery::names_in(path).map(drop)
}

fn save_in(server: &mut Server, folder: Folder) -> Result<()> {
    check_holds_no_world(folder.path())?;
    // First, so that no crash leaves the players without their accounts.
    host_files::write(folder.path(), server.accounts().files())?;
    if server.accounts().files().accounts.is_none() {
        server.set_accounts(Arc::new(host_files::read(folder.path())?))?;
    }
    let saver = Saver::start(server, folder, 1, None)?;
    server.save_to(Box::new(saver))
}

/// Recovers the world in one folder, which is left as it is, and keeps it in another.
pub fn copy(from: &Path, to: &Path, adjust: impl FnOnce(&mut Server) -> Result<()>) -> Result<Recovered> {
    let mut copy = recover_whole(from)?;
    adjust(&mut copy.server)?;
    save(&mut copy.server, to).map(|()| copy)
}

/// With its accounts and key. They are read last, so that every player's account is among them even if
/// a host is still at work in the folder.
fn recover_whole(path: &Path) -> Result<Recovered> {
    let mut recovered = recover(path)?;
    recovered.server.set_accounts(Arc::new(host_files::read(path)?)).map(|()| recovered)
}

/// Recovers the world in a folder, and goes on keeping it there. `adjust` comes before anything is
/// written, so if it refuses the world, the folder is as it was.
pub fn resume(path: &Path, adjust: impl FnOnce(&mut Server) -> Result<()>) -> Result<Recovered> {
    // Locking would leave a file in a folder that has nothing to do with us.
    check_holds_world(path)?;
    let folder = Folder::lock(path)?;
    let mut recovered = recover_whole(path)?;
    adjust(&mut recovered.server)?;
    let epoch = folder::list(path)?.last().map_or(0, |name| name.epoch).saturating_add(1);
    let saver = Saver::start(&recovered.server, folder, epoch, Some(recovered.base))?;
    recovered.server.save_to(Box::new(saver))?;
    Ok(recovered)
}

pub fn algorithm(choice: CheckpointAlgorithm) -> Algorithm {
    match choice {
        CheckpointAlgorithm::Naive => Algorithm::Naive,
        CheckpointAlgorithm::CopyOnUpdate => Algorithm::CopyOnUpdate,
        CheckpointAlgorithm::Zigzag => Algorithm::Zigzag,
        CheckpointAlgorithm::PingPong => Algorithm::PingPong,
        CheckpointAlgorithm::DirtyBlocks => Algorithm::DirtyBlocks,
    }
}
