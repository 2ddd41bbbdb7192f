//! Disks that fail or stall while the world runs.

use super::*;
use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

fn saved_behind(
    options: Options,
    obstacle: impl Fn(Operation, Kind) -> io::Result<()> + Send + Sync + 'static,
) -> (Server, TempDir) {
    let (mut server, folder, is_armed) =
        (start(options), tempdir().unwrap(), Arc::new(AtomicBool::new(false)));
    let (mut disk, armed) = (Folder::create(folder.path()).unwrap(), is_armed.clone());
    disk.obstacle = Some(Box::new(
        move |operation, kind| if armed.load(SeqCst) { obstacle(operation, kind) } else { Ok(()) },
    ));
    save_in(&mut server, disk).unwrap();
    is_armed.store(true, SeqCst);
    (server, folder)
}

fn problem(server: &Server) -> Option<String> {
    server.save_sink().unwrap().problem()
}

#[track_caller]
fn assert_is_real(folder: &TempDir, hashes: &[u64], at_least: u64) {
    let server = recovered(folder).server;
    assert!(server.frame() >= at_least, "frame {} was lost", at_least);
    assert_eq!(server.world_hash(), hashes[server.frame() as usize]);
}

#[test]
fn a_failing_disk_is_reported_while_the_world_runs_on_and_saving_recovers_with_it() {
    use Operation::{Create, Rename, Sync, SyncFolder, Write};
    let of_checkpoints = [Create, Write, Sync, Rename, SyncFolder].map(|operation| (operation, false));
    let cases = of_checkpoints
        .into_iter()
        .chain([Create, Write, Sync, SyncFolder].map(|operation| (operation, true)));
    std::thread::scope(|scope| {
        for ((failing, of_log), algorithm) in cases.zip(algorithms().cycle()) {
            scope.spawn(move || {
                let is_full = Arc::new(AtomicBool::new(true));
                let disk = is_full.clone();
                let (mut server, folder) =
                    saved_behind(options("stm", 2, algorithm, 10), move |operation, kind| {
                        let fails = disk.load(SeqCst) && (operation, kind == Kind::Log) == (failing, of_log);
                        if fails { Err(io::Error::other("No space left")) } else { Ok(()) }
                    });
                let mut expected = hashes(&mut server, 25);
                until(&mut server, "the report", |server| {
                    problem(server).is_some_and(|it| it.contains("no space"))
                });
                // Whichever of the two still works covers for the other.
                until(&mut server, "the other file", |server| status(server).safe_frame == 25);
                assert_is_real(&folder, &expected, 25);
                is_full.store(false, SeqCst);
                expected.extend(&hashes(&mut server, 18)[1..]);
                until(&mut server, "the disk", |server| {
                    problem(server).is_none() && status(server).safe_frame == 43
                });
                server.cut_off_save_sink();
                assert_is_real(&folder, &expected, 43);
            });
        }
    });
}

#[test]
fn a_disk_that_dies_at_any_operation_leaves_a_real_frame_and_all_that_was_called_safe() {
    for (lifetime, algorithm) in (0..60).zip(algorithms().cycle()) {
        let operations = AtomicU32::new(0);
        let (mut server, folder) = saved_behind(options("locks", 1, algorithm, 1), move |_, _| {
            if operations.fetch_add(1, SeqCst) < lifetime { Ok(()) } else { Err(io::Error::other("gone")) }
        });
        let mut expected = vec![server.world_hash()];
        while status(&server).problem.is_none_or(|problem| !problem.contains("gone")) {
            expected.push(hashes(&mut server, 1)[1]);
            std::thread::sleep(Duration::from_millis(1));
        }
        expected.push(hashes(&mut server, 1)[1]);
        let safe_frame = status(&server).safe_frame;
        assert!(server.stop_saving().unwrap_err().to_string().contains("would resume at frame"));
        assert_is_real(&folder, &expected, safe_frame);
    }
}

#[test]
fn a_stalled_disk_holds_up_no_frame_and_is_reported() {
    let (release, released) = crossbeam::channel::bounded::<()>(0);
    let (mut server, folder) =
        saved_behind(options("stm", 2, CheckpointAlgorithm::CopyOnUpdate, 5), move |_, _| {
            _ = released.recv();
            Ok(())
        });
    // Bound after the server, so that a failed assertion frees the disk before the server waits for it.
    let release = release;
    let expected = hashes(&mut server, 50);
    server.apply(Change::Switch(Switch::Checkpoint(CheckpointAlgorithm::Zigzag))).unwrap();
    until(&mut server, "the report", |server| problem(server).is_some_and(|it| it.contains("slow")));
    assert_eq!((status(&server).tallies[0].1.skipped, status(&server).safe_frame), (9, 0));
    drop(release);
    until(&mut server, "the disk", |server| problem(server).is_none() && status(server).safe_frame == 50);
    server.cut_off_save_sink();
    assert_is_real(&folder, &expected, 50);
}

/// Tries `LOG_BACKLOG_BYTES`.
#[test]
fn the_log_that_waits_for_a_stalled_disk_is_bounded() {
    let (folder, (release, released)) = (tempdir().unwrap(), crossbeam::channel::bounded::<()>(0));
    let mut disk = Folder::create(folder.path()).unwrap();
    disk.obstacle = Some(Box::new(move |_, _| released.recv().map_err(io::Error::other)));
    let journal = journal::Journal::start(Arc::new(disk), 1, Arc::new(monitor::Monitor::new())).unwrap();
    let body = vec![0; 1 << 20];
    let taken = (1..200)
        .filter(|&step| journal.add(&log_file::Entry { step, kind: 0, hash: None, body: &body }, step))
        .count();
    drop(release);
    // One block is with the disk, and one waits.
    let room = crate::limits::LOG_BACKLOG_BYTES / body.len();
    assert!((room - 1..=2 * room).contains(&taken), "{taken}");
}

#[test]
fn a_base_that_rots_is_found_by_compaction_and_the_one_before_it_is_kept() {
    let (mut server, folder) = saved(options("serial", 1, CheckpointAlgorithm::PingPong, 1));
    let fulls = || names(&folder).into_iter().filter(|name| name.kind == Kind::Full).collect::<Vec<_>>();
    while fulls().len() < 2 {
        run_unhurried(&mut server, 1);
    }
    let before = fulls();
    std::fs::write(before[1].within(folder.path()), "rot").unwrap();
    while fulls() == before {
        run(&mut server, 1);
        let is_idle = |server: &Server| {
            status(server)
                .spans
                .iter()
                .rfind(|it| it.work != crate::engine::probe::SaveWork::LogSync)
                .is_some_and(|it| it.work != crate::engine::probe::SaveWork::Pause)
        };
        until(&mut server, "the writer", is_idle);
    }
    assert!(fulls().contains(&before[0]) && status(&server).spans.iter().any(|span| span.has_failed));
}
