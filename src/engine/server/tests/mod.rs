mod correctness;
mod people;
mod pipelines;
mod rewind;
mod rivals;
mod schedulers;
mod simulated;
mod switching;
mod workloads;

use super::*;
use crate::engine::balance;
use crate::engine::config::{Choice, Range, Scheduler};
use crate::engine::probe::Snapshot;
use crate::engine::world::{Bitmap, Cell, Quest, Rng};

const THREAD_COUNTS: [usize; 4] = [1, 2, 3, 8];

/// 256 units square, with scattered walls and one quest where the root's split lines cross.
fn small_map() -> Arc<Map> {
    let mut rng = Rng::new(7);
    let mut map =
        Map::new("small", 4, Bitmap::from_fn(64, 64, |cell| cell != Cell::new(32, 32) && rng.percent(3)));
    map.quests.push(Quest::lasting(Cell::new(32, 32), 4));
    Arc::new(map)
}

/// Small leaves, so that many entities lie across split lines and many moves change lists.
pub fn crowd(sync: &str, threads: usize) -> Options {
    Options {
        sync: sync.into(),
        threads,
        players: Some(400),
        apples: Some(200),
        depth: Some(6),
        balancer: "round-robin".into(),
        audit: true,
        ..Options::default()
    }
}

pub fn start(options: Options) -> Server {
    Server::new(options, small_map()).unwrap()
}

fn run(server: &mut Server, frames: u64) -> Vec<FrameStats> {
    server.run(Plan { frames, deadline: None, record_last: true }, &|| false).unwrap()
}

pub fn hash_after(options: Options, frames: u64) -> u64 {
    let mut server = start(options);
    run(&mut server, frames);
    server.world_hash()
}

fn switch(server: &mut Server, switch: Switch) {
    server.apply(Change::Switch(switch)).unwrap();
}

fn schedulers() -> impl Iterator<Item = Scheduler> + Clone {
    Scheduler::ALL.iter().copied()
}

fn run_under_each_scheduler(server: &mut Server, frames: u64) -> Vec<FrameStats> {
    let run_under = |scheduler| {
        switch(server, Switch::Scheduler(scheduler));
        run(server, frames)
    };
    schedulers().flat_map(run_under).collect()
}

pub fn sound_strategies() -> impl Iterator<Item = &'static str> {
    sync::strategies().iter().filter(|info| info.is_sound).map(|info| info.name)
}

#[track_caller]
fn assert_passes_audit(server: &Server) {
    let audit = server.audit().expect("the audit is on");
    assert!(audit.frames_checked > 0 && audit.frames_failed == 0, "{:?}: {audit:?}", server.options());
}
