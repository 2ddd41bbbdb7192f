use super::*;
use crate::engine::config::{Contention, Granularity, Physics, Protocol};
use crate::engine::game::Request;
use crate::engine::sync::{FrameContext, Log, Recorder};
use crate::engine::world::World;

#[test]
fn every_strategy_balancer_scheduler_and_range_passes_the_audit() {
    for (sync, threads) in sound_strategies().flat_map(|sync| THREAD_COUNTS.map(|threads| (sync, threads))) {
        for (balancer, &range) in
            balance::balancers().iter().flat_map(|info| Range::ALL.iter().map(|range| (info.name, range)))
        {
            let mut server = start(Options { balancer: balancer.into(), range, ..crowd(sync, threads) });
            run_under_each_scheduler(&mut server, 7);
            assert_passes_audit(&server);
        }
    }
}

#[test]
fn every_protocol_and_granularity_passes_the_audit() {
    let mut rng = Rng::new(1);
    for (&stm, threads) in Protocol::ALL.iter().flat_map(|stm| THREAD_COUNTS.map(|threads| (stm, threads))) {
        for (&granularity, &contention) in Granularity::ALL
            .iter()
            .flat_map(|grain| Contention::ALL.iter().map(move |manager| (grain, manager)))
        {
            let mut server = start(Options { stm, granularity, contention, ..crowd("stm", threads) });
            for partial_rollback in [false, true] {
                switch(&mut server, Switch::PartialRollback(partial_rollback));
                switch(&mut server, Switch::AlwaysWrite(rng.percent(30)));
                for range in [Range::Short, Range::Long] {
                    switch(&mut server, Switch::Range(range));
                    run_under_each_scheduler(&mut server, 2);
                }
                assert_passes_audit(&server);
            }
        }
    }
}

/// Drawing a ticket is a fence, which could hide an ordering bug from the audit.
#[test]
fn without_tickets_nothing_overlaps_and_the_ledger_balances() {
    let strategies = sound_strategies()
        .map(|sync| (sync, Protocol::OptimisticAbort))
        .chain(Protocol::ALL.iter().map(|&stm| ("stm", stm)));
    for ((sync, stm), threads) in
        strategies.flat_map(|strategy| THREAD_COUNTS.map(|threads| (strategy, threads)))
    {
        let mut server =
            start(Options { stm, audit: false, partial_rollback: threads == 3, ..crowd(sync, threads) });
        for frame in 0..60 {
            if frame % 20 == 0 {
                switch(&mut server, Switch::Scheduler(Scheduler::ALL[frame / 20]));
            }
            server.run(Plan { frames: 1, deadline: None, record_last: false }, &|| false).unwrap();
            assert_eq!(
                server.core.game.validate(),
                Ok(()),
                "{sync}, {stm}, {threads} threads, frame {frame}"
            );
        }
    }
}

#[test]
fn on_one_thread_every_strategy_that_does_not_reorder_gives_the_serial_world() {
    for (range, physics) in [(Range::Short, Physics::On), (Range::Long, Physics::Off)] {
        let hash = |sync, scheduler| {
            hash_after(Options { range, physics, scheduler, audit: false, ..crowd(sync, 1) }, 40)
        };
        let expected = hash("serial", Scheduler::Barriers);
        for info in sync::strategies().iter().filter(|info| !["regions", "aria"].contains(&info.name)) {
            assert!(schedulers().all(|scheduler| hash(info.name, scheduler) == expected), "{}", info.name);
        }
    }
    assert_ne!(hash_after(crowd("serial", 1), 5), hash_after(Options { seed: 2, ..crowd("serial", 1) }, 5));
}

#[test]
fn the_world_does_not_depend_on_the_tree_or_on_extra_work() {
    let hash = |depth, physics, always_write| {
        hash_after(Options { depth: Some(depth), physics, always_write, ..crowd("serial", 1) }, 40)
    };
    for other in [hash(0, Physics::On, false), hash(13, Physics::On, false), hash(6, Physics::Extra(3), true)]
    {
        assert_eq!(other, hash(6, Physics::On, false));
    }
}

#[test]
fn regions_gives_one_world_on_any_threads_balancer_and_scheduler() {
    // Wide enough for two regions of one colour at long range too.
    let map = Arc::new(Map::new("wide", 4, Bitmap::new(250, 200)));
    for &range in Range::ALL {
        let hashes = THREAD_COUNTS
            .into_iter()
            .flat_map(|threads| balance::balancers().iter().map(move |info| (threads, info.name)))
            .zip(schedulers().cycle())
            .map(|((threads, balancer), scheduler)| {
                let options = Options {
                    scheduler,
                    range,
                    balancer: balancer.into(),
                    players: Some(1500),
                    depth: Some(2),
                    audit: false,
                    ..crowd("regions", threads)
                };
                let mut server = Server::new(options, map.clone()).unwrap();
                run(&mut server, 15);
                server.world_hash()
            });
        assert_eq!(hashes.collect::<std::collections::HashSet<_>>().len(), 1, "{range}");
    }
}

#[test]
fn recording_sees_every_action_and_every_conflict() {
    for (info, scheduler) in sync::strategies().iter().flat_map(|info| schedulers().map(move |it| (info, it)))
    {
        let mut server = start(Options { scheduler, explain: true, audit: false, ..crowd(info.name, 3) });
        let stats = run(&mut server, 15).pop().unwrap();
        let (snapshot, counters) = (server.snapshot(), stats.counters);
        let detail = snapshot.detail.unwrap();
        assert_eq!(
            detail.conflicts.len() as u64 + detail.conflicts_dropped,
            counters.aborts() + counters.lock_waits,
            "{}",
            info.name
        );
        assert_eq!(detail.stages.len(), info.workers(3));
        for (action, player) in detail.actions.iter().zip(&snapshot.players) {
            // It locks only what an action comes to need.
            if info.name == "wound-wait" {
                continue;
            }
            assert_eq!(
                (action.to(), action.thread, action.locked.is_some()),
                (player.at, player.thread, info.holds_locks),
                "{}",
                info.name
            );
            let area = action.area_of_interest.intersection(snapshot.map.bounds());
            assert!(action.locked.is_none_or(|locked| locked.intersection(area) == area));
        }
    }
}

/// Passes its requests on, unless it is told to do otherwise on worker 1.
struct Faulty(Box<dyn DynStrategy>, fn(&[Request]) -> &[Request]);

impl DynStrategy for Faulty {
    fn prepare(&mut self, world: &World) {
        self.0.prepare(world);
    }

    fn run(
        &self,
        stage: FrameContext<'_>,
        thread: usize,
        requests: &[Request],
        log: &mut Log,
        recorder: Option<&mut Recorder>,
    ) {
        self.0.run(stage, thread, if thread == 1 { self.1(requests) } else { requests }, log, recorder);
    }
}

#[test]
fn a_workers_panic_ends_the_run_with_its_message_and_a_restart_recovers() {
    for (sync, scheduler) in
        ["locks", "stm", "regions"].into_iter().flat_map(|sync| schedulers().map(move |it| (sync, it)))
    {
        let mut server = start(Options { scheduler, ..crowd(sync, 3) });
        server.core.strategy =
            Box::new(Faulty((server.core.info.build)(server.options()), |_| panic!("out of luck")));
        server.catch_up_with_game();
        let error =
            server.run(Plan { frames: 5, deadline: None, record_last: false }, &|| false).unwrap_err();
        assert!(error.to_string().contains("out of luck"), "{error}");
        server.apply(Change::Restart).unwrap();
        assert_eq!(run(&mut server, 2).len(), 2);
    }
}

#[test]
fn an_empty_world_and_one_with_more_threads_than_players_run() {
    for (info, players) in sync::strategies().iter().flat_map(|info| [0, 1].map(|players| (info, players))) {
        let mut server = start(Options {
            players: Some(players),
            apples: Some(players),
            balancer: "locality".into(),
            ..crowd(info.name, 8)
        });
        assert_eq!(
            run_under_each_scheduler(&mut server, 2).iter().map(|stats| stats.counters.actions).sum::<u64>(),
            6 * u64::from(players)
        );
        assert_passes_audit(&server);
    }
}

#[test]
fn an_overlap_keeps_the_actions_and_the_frame_that_made_it() {
    use crate::engine::server::explain;
    use crate::engine::server::record::FrameRecord;
    let mut server = start(crowd("regions", 2));
    server.keep_history(crate::app::live::History::default());
    run(&mut server, 1);
    let past = &server.past(1).unwrap().record;
    let (requests, mut outcomes) = (past.requests[..2].to_vec(), past.outcomes[..2].to_vec());
    // As if both had found one place free.
    outcomes[1].player = crate::engine::world::Entity::new(outcomes[1].player.id(), outcomes[0].player.at());
    let game = &mut server.core.game;
    game.show_outcomes(&outcomes, &[]);
    game.relink();
    let mut record = FrameRecord { requests, outcomes, threads: vec![0, 1], ..FrameRecord::default() };
    let made = explain::origins(&[], &record, game);
    let starts: std::collections::HashSet<_> =
        made[0].actions.iter().map(|it| (it.thread, it.from)).collect();
    assert_eq!(starts, [0, 1].map(|it| (it as u8, record.requests[it].player.at())).into());
    assert_eq!((made.len(), made[0].frame), (1, 2));

    // In a later frame both stand still, on one thread.
    (0..2).for_each(|it| record.requests[it].player = record.outcomes[it].player);
    record.threads = vec![0, 0];
    assert_eq!(explain::origins(&made, &record, game), made);
    assert_eq!(explain::origins(&[], &record, game), []);
}
