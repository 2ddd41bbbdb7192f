//! Worlds that stop or crash on a sound disk.

use super::*;
use crate::engine::config::{Physics, Range, Scheduler};
use crate::engine::server::tests::sound_strategies;
use crate::engine::server::{Newcomer, is_replayable};
use crate::engine::world::{EntityId, Point};

const NEVER: u64 = crate::limits::CHECKPOINT_FRAMES;

#[test]
fn a_stop_and_resume_at_each_of_the_first_200_frames_changes_nothing() {
    let options = options("regions", 2, CheckpointAlgorithm::Naive, 7);
    let expected = hashes(&mut start(options.clone()), 200);
    let (mut server, folder) = saved(options);
    for (frame, algorithm) in (0..200).zip(algorithms().cycle()) {
        if frame % 2 == 0 {
            server.stop_saving().unwrap();
        }
        leave_log_only(server);
        let switch = |server: &mut Server| server.apply(Change::Switch(Switch::Checkpoint(algorithm)));
        let resumed = resume(folder.path(), switch).unwrap();
        assert_eq!(resumed.recovery.warnings, [""; 0]);
        server = resumed.server;
        assert_eq!(status(&server).safe_frame, frame as u64);
        assert_eq!(hashes(&mut server, 1), expected[frame..=frame + 1], "at frame {frame}");
    }
    assert!(names(&folder).len() < 8, "{:?}", names(&folder));
}

#[test]
fn the_log_alone_brings_back_every_strategy_at_any_thread_count() {
    for sync in sound_strategies() {
        for (threads, range) in [(1, Range::Short), (2, Range::Long), (3, Range::Short), (8, Range::Long)] {
            let (mut server, folder) =
                saved(Options { range, ..options(sync, threads, CheckpointAlgorithm::Zigzag, NEVER) });
            for &scheduler in Scheduler::ALL {
                server.apply(Change::Switch(Switch::Scheduler(scheduler))).unwrap();
                run(&mut server, 7);
            }
            let hash = server.world_hash();
            leave_log_only(server);
            let Recovered { server, recovery, .. } = recovered(&folder);
            assert_eq!((recovery.replayed_frames, server.world_hash()), (21, hash), "{} on {threads}", sync);
        }
    }
}

#[test]
fn every_checkpoint_is_the_world_at_its_frame_and_old_ones_are_pruned() {
    for (algorithm, sync) in algorithms().zip(["stm", "locks", "none", "precise", "regions"]) {
        let (mut server, folder) = saved(options(sync, 2, algorithm, 3));
        for _ in 0..30 {
            run_unhurried(&mut server, 3);
            let newest = *names(&folder).iter().rfind(|name| name.kind != Kind::Log).unwrap();
            let image = checkpoint_file::load(folder.path(), newest).ok().unwrap();
            let expected = (status(&server).checkpoint_frame, image.head.summary.hash);
            assert_eq!(image.server().map(|it| (it.frame(), it.world_hash())), Ok(expected), "{algorithm}");
        }
        let fulls = names(&folder).iter().filter(|name| name.kind == Kind::Full).count();
        let writes_all = matches!(algorithm, CheckpointAlgorithm::Naive | CheckpointAlgorithm::Zigzag);
        let compacts =
            status(&server).spans.iter().any(|span| span.work == crate::engine::probe::SaveWork::Compaction);
        assert_eq!((fulls, compacts), (2, !writes_all), "{algorithm}");
    }
}

#[test]
fn old_pieces_of_the_log_are_pruned() {
    let folder = tempdir().unwrap();
    let name = |epoch, step, kind| Name { epoch, step, kind };
    let old = [name(1, 90, Kind::Log), name(2, 1, Kind::Log), name(2, 40, Kind::Delta)];
    let kept =
        [name(2, 45, Kind::Log), name(2, 50, Kind::Full), name(2, 52, Kind::Log), name(2, 60, Kind::Full)];
    old.iter().chain(&kept).for_each(|name| std::fs::write(name.within(folder.path()), "").unwrap());
    std::fs::write(folder.path().join("1-2.log"), "not ours").unwrap();
    Folder::lock(folder.path()).unwrap().prune(kept[1]);
    assert_eq!((names(&folder), folder.path().join("1-2.log").exists()), (kept.into(), true));
}

fn random_change(rng: &mut Rng, server: &Server) -> Change {
    let mut map = Map::clone(&server.game().world().map);
    let cell = Cell::new(rng.below(60), rng.below(40));
    match rng.below(12) {
        0 | 1 => (0..8).for_each(|x| {
            map.walls.set(Cell::new(cell.x + x, cell.y), !map.orchard.get(Cell::new(cell.x + x, cell.y)))
        }),
        2 => map.orchard.set(cell, !map.walls.get(cell)),
        3 => map.quests.push(Quest {
            end: Some(40),
            every: Some(50),
            path: vec![Cell::new(3, 3)],
            ..Quest::lasting(cell, 2)
        }),
        4 => map = Map::new("résized", 4, Bitmap::new(64 + rng.below(70), 45)),
        5 => {
            return Change::AddPlayers(vec![
                Newcomer {
                    at: Point::new(cell.x as i32 - 2, 9),
                    life: rng.percent(50).then_some(9)
                };
                3
            ]);
        }
        6 => return Change::RemovePlayers(vec![EntityId(rng.below(200)), EntityId(3)]),
        7 => return Change::Switch(Switch::Players(rng.below(200))),
        8 => {
            return Change::Switch(Switch::Physics(if rng.percent(50) { Physics::Off } else { Physics::On }));
        }
        9 => return Change::Switch(Switch::Checkpoint(CheckpointAlgorithm::ALL[rng.below(5) as usize])),
        10 => {
            return Change::Switch(Switch::Sync(["stm", "locks", "regions"][rng.below(3) as usize].into()));
        }
        _ => return Change::Switch(Switch::Depth(rng.below(8))),
    }
    Change::SetMap(Arc::new(map))
}

#[test]
fn edits_and_switches_come_back_from_the_log_and_from_checkpoints() {
    for (seed, algorithm) in (0..20).zip(algorithms().cycle()) {
        let every = if seed % 2 == 0 { NEVER } else { 2 };
        let ((mut server, folder), mut rng) = (saved(options("stm", 2, algorithm, every)), Rng::new(seed));
        for _ in 0..15 {
            _ = server.apply(random_change(&mut rng, &server));
            run(&mut server, rng.below(3).into());
        }
        let expected = (server.world_hash(), server.setup(), server.game().world().map.clone());
        leave_log_only(server);
        let Recovered { server, recovery, .. } = recovered(&folder);
        assert_eq!(recovery.warnings, [""; 0], "seed {seed}");
        assert!(
            (server.world_hash(), server.setup(), server.game().world().map.clone()) == expected,
            "seed {seed}"
        );
    }
}

#[test]
fn the_log_is_synced_unasked_and_a_crash_comes_back_to_it() {
    let (mut server, folder) = saved(options("stm", 2, CheckpointAlgorithm::PingPong, NEVER));
    let expected = hashes(&mut server, 30);
    until(&mut server, "the log", |server| status(server).safe_frame == 30);
    server.cut_off_save_sink();
    assert_eq!(recovered(&folder).server.world_hash(), expected[30]);
}

#[test]
fn a_rewind_and_a_restart_are_saved_without_another_frame() {
    let (mut server, folder) = saved(options("stm", 2, CheckpointAlgorithm::DirtyBlocks, 4));
    server.keep_history(crate::app::live::History::default());
    let expected = hashes(&mut server, 30);
    server.go_back(11).unwrap();
    until(&mut server, "the rewind", |server| status(server).checkpoint_frame == 11);
    assert_eq!(recovered(&folder).server.world_hash(), expected[11]);
    server.apply(Change::Restart).unwrap();
    until(&mut server, "the restart", |server| status(server).checkpoint_frame == 0);
    let hash = hashes(&mut server, 3)[3];
    leave_log_only(server);
    assert_eq!(recovered(&folder).server.world_hash(), hash);
}

#[test]
fn frames_without_synchronisation_are_kept_by_checkpoints_alone() {
    let (mut server, folder) = saved(options("none", 8, CheckpointAlgorithm::CopyOnUpdate, NEVER));
    let hash = hashes(&mut server, 25)[25];
    until(&mut server, "a checkpoint", |server| status(server).safe_frame == 25);
    server.cut_off_save_sink();
    let Recovered { mut server, recovery, .. } = recovered(&folder);
    assert!(!is_replayable(server.options()) && recovery.warnings[0].contains("checkpoints alone"));
    assert_eq!((server.world_hash(), recovery.replayed_frames), (hash, 0));
    server.apply(Change::Switch(Switch::Sync("stm".into()))).unwrap();
    assert_eq!(server.game().validate(), Ok(()));
}

#[test]
fn a_world_that_is_replaced_stays_whole_in_a_subfolder_however_long_the_next_runs() {
    let (mut server, folder) = saved(options("stm", 2, CheckpointAlgorithm::PingPong, 2));
    let other = Options { seed: 9, players: Some(7), ..server.options().clone() };
    let larger = crate::services::formats::BUILT_IN_MAPS[2].map().into();
    let mut replaced = Vec::new();
    for change in [Change::Restart, Change::Open(other.into(), larger), Change::Restart] {
        replaced.push(hashes(&mut server, 21)[21]);
        server.apply(change).unwrap();
    }
    let last = hashes(&mut server, 30)[30];
    server.stop_saving().unwrap();
    let hash_in = |path: &std::path::Path| resume(path, |_| Ok(())).unwrap().server.world_hash();
    assert_eq!(
        [1, 2, 3].map(|number| hash_in(&folder.path().join(format!("replaced-{number}"))))[..],
        replaced
    );
    assert_eq!(hash_in(folder.path()), last);
}

#[test]
fn a_folder_has_one_writer_and_one_world() {
    let options = options("stm", 1, CheckpointAlgorithm::PingPong, 100);
    let (mut server, folder) = saved(options.clone());
    let refusal = resume(folder.path(), |_| Ok(())).err().unwrap();
    assert!(refusal.to_string().contains("in use"), "{refusal}");
    server.stop_saving().unwrap();
    let before = names(&folder);
    assert!(save(&mut start(options), folder.path()).unwrap_err().to_string().contains("never overwritten"));
    assert!(resume(folder.path(), |_| Err(Error::refused("no"))).is_err());
    assert_eq!(names(&folder), before);
}

#[test]
fn a_large_world_takes_checkpoints_sooner_unless_it_is_told_when() {
    let every = |players, checkpoint_every| {
        Options { players: Some(players), checkpoint_every, ..Options::default() }
            .frames_between_checkpoints()
    };
    assert_eq!([0, 2000, 20_000, 1_000_000].map(|players| every(players, None)), [100, 100, 10, 1]);
    assert_eq!(every(20_000, Some(500)), 500);
}
