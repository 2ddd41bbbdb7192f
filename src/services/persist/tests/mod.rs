mod damage;
mod faults;
mod resuming;
mod stored;

use super::folder::{Kind, Name, Operation};
use super::*;
use crate::engine::config::{Choice, Options};
use crate::engine::server::{Change, Plan, Switch};
use crate::engine::world::{Bitmap, Cell, Map, Quest, Rng};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tempfile::{TempDir, tempdir};

/// Crowded enough that players fight, eat and get in each other's way.
fn small_map() -> Arc<Map> {
    let mut rng = Rng::new(7);
    let mut map =
        Map::new("small", 4, Bitmap::from_fn(70, 40, |cell| cell != Cell::new(32, 20) && rng.percent(3)));
    map.quests.push(Quest::lasting(Cell::new(32, 20), 4));
    Arc::new(map)
}

fn options(sync: &str, threads: usize, checkpoint: CheckpointAlgorithm, every: u64) -> Options {
    let (players, apples, checkpoint_every) = (Some(150), Some(200), Some(every));
    Options {
        sync: sync.into(),
        threads,
        players,
        apples,
        checkpoint,
        checkpoint_every,
        ..Options::default()
    }
}

fn algorithms() -> impl Iterator<Item = CheckpointAlgorithm> + Clone {
    CheckpointAlgorithm::ALL.iter().copied()
}

fn start(options: Options) -> Server {
    Server::new(options, small_map()).unwrap()
}

fn saved(options: Options) -> (Server, TempDir) {
    let (mut server, folder) = (start(options), tempdir().unwrap());
    save(&mut server, folder.path()).unwrap();
    (server, folder)
}

fn run(server: &mut Server, frames: u64) {
    server.run(Plan { frames, deadline: None, record_last: false }, &|| false).unwrap();
}

/// The hash now, and after each frame.
fn hashes(server: &mut Server, frames: u64) -> Vec<u64> {
    let mut hashes = vec![server.world_hash()];
    for _ in 0..frames {
        run(server, 1);
        hashes.push(server.world_hash());
    }
    hashes
}

#[track_caller]
fn until(server: &mut Server, what: &str, is_done: impl Fn(&Server) -> bool) {
    let start = Instant::now();
    while !is_done(server) {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(1));
        server.tend_save_sink();
    }
}

fn status(server: &Server) -> crate::engine::probe::SaveStatus {
    server.save_sink().unwrap().status()
}

/// Runs frames, and lets each checkpoint finish, so that none is skipped.
fn run_unhurried(server: &mut Server, frames: u64) -> Vec<u64> {
    let mut found = vec![server.world_hash()];
    for _ in 0..frames {
        run(server, 1);
        found.push(server.world_hash());
        until(server, "the writer", |server| {
            status(server).tallies.iter().all(|(_, it)| it.written == it.begun)
        });
    }
    found
}

/// Ends with all of the log on the disk, but no last checkpoint.
fn leave_log_only(server: Server) {
    drop(server);
}

fn names(folder: &TempDir) -> Vec<Name> {
    folder::list(folder.path()).unwrap()
}

fn recovered(folder: &TempDir) -> Recovered {
    recover(folder.path()).unwrap()
}
