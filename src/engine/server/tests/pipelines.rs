//! Agents and crates in running worlds.

use super::*;
use crate::engine::probe::Task;

fn watched(sync: &str, threads: usize) -> Options {
    Options { pipelines: true, apples: Some(40), ..crowd(sync, threads) }
}

#[test]
fn every_scheduler_thread_count_and_batch_gives_one_world() {
    let mut reference = start(watched("regions", 1));
    let first = reference.game().pipeline_entities().unwrap().clone();
    run(&mut reference, 30);
    let last = reference.game().pipeline_entities().unwrap();
    assert!(last.agents.iter().any(|agent| agent.is_hunting) && last.crates != first.crates);
    for scheduler in schedulers() {
        for (threads, batch) in THREAD_COUNTS.into_iter().zip([64, 1, 5, 2]) {
            let mut server = start(Options { scheduler, batch, ..watched("regions", threads) });
            let stats = [run(&mut server, 1), run(&mut server, 29)].concat();
            assert_eq!(server.world_hash(), reference.world_hash(), "{scheduler} on {threads}");
            assert_passes_audit(&server);
            for task in [Task::Sight, Task::Alertness, Task::Hunt, Task::Contacts, Task::Response] {
                assert!(
                    stats.iter().any(|frame| frame.tasks[task].busy_ns > 0),
                    "{task:?} under {scheduler}"
                );
            }
        }
    }
}

#[test]
fn pipeline_entities_are_hashed_and_never_affect_an_action() {
    let [mut with, mut without] =
        [true, false].map(|pipelines| start(Options { pipelines, ..watched("serial", 1) }));
    run_under_each_scheduler(&mut with, 10);
    run_under_each_scheduler(&mut without, 10);
    let hash = with.world_hash();
    assert_ne!(hash, without.world_hash());
    with.core.game.pipeline_entities_mut().unwrap().agents[1].fatigue += 1;
    assert_ne!(hash, with.world_hash());
    switch(&mut with, Switch::Pipelines(false));
    assert_eq!(with.world_hash(), without.world_hash());
}

#[test]
fn every_strategy_runs_with_the_pipelines() {
    for info in sync::strategies() {
        let mut server = start(Options { audit: info.is_sound, ..watched(info.name, 3) });
        run_under_each_scheduler(&mut server, 3);
        assert_eq!(server.audit().map_or(0, |audit| audit.frames_failed), 0, "{}", info.name);
    }
}

#[test]
fn a_rewind_brings_back_the_pipeline_entities_and_the_switch() {
    for scheduler in schedulers() {
        let mut server = start(Options { scheduler, pipelines: false, ..watched("regions", 2) });
        server.keep_history(crate::app::live::History::default());
        run(&mut server, 3);
        switch(&mut server, Switch::Pipelines(true));
        run(&mut server, 12);
        let hash = server.world_hash();
        server.go_back(8).unwrap();
        run(&mut server, 7);
        assert_eq!(server.world_hash(), hash, "{scheduler}");
        server.go_back(2).unwrap();
        run(&mut server, 1);
        assert!(!server.options().pipelines && server.snapshot().pipeline_entities.is_none());
    }
}

#[test]
fn pipeline_entities_stay_on_the_floor_through_edits_and_resizes() {
    let (mut server, mut rng) =
        (start(Options { players: Some(0), apples: Some(0), ..watched("stm", 2) }), Rng::new(3));
    let mut side = 64;
    for (round, scheduler) in (0..40).zip(schedulers().cycle()) {
        if round % 4 == 3 {
            side = rng.between(2, 90);
        }
        let share = [0, 5, 30, 70, 100][rng.below(5) as usize];
        let walls = Bitmap::from_fn(side, side, |cell| cell != Cell::new(1, 1) && rng.percent(share));
        server.apply(Change::SetMap(Arc::new(Map::new("edited", 4, walls)))).unwrap();
        switch(&mut server, Switch::Scheduler(scheduler));
        run(&mut server, 3);
        // The audit checks that they are on the floor.
        assert_passes_audit(&server);
        let all = server.game().pipeline_entities().unwrap();
        assert!(!all.agents.is_empty() && (!all.crates.is_empty() || share > 5), "round {round}");
        for (index, one) in all.crates.iter().enumerate() {
            assert!(
                all.crates[..index].iter().all(|other| !other.body().overlaps(one.body())),
                "round {round}"
            );
        }
    }
}
