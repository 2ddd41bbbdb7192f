//! The examples of `docs/extending.md`. They are in no list, so they are put into a server by hand.

use super::*;

#[test]
fn the_manual_shows_the_examples_that_are_run() {
    let manual = include_str!("../../../../docs/extending.md");
    for example in [include_str!("../../balance/example.rs"), include_str!("../../sync/example.rs")] {
        assert!(manual.contains(example), "docs/extending.md should show:\n{example}");
    }
}

#[test]
fn the_example_balancer_passes_the_audit_under_every_strategy_and_gives_each_thread_a_column() {
    for (sync, threads) in sound_strategies().flat_map(|sync| THREAD_COUNTS.map(|threads| (sync, threads))) {
        let mut server = start(crowd(sync, threads));
        server.core.dispatcher = Dispatcher::new(&balance::example::INFO).into();
        run_under_each_scheduler(&mut server, 3);
        assert_passes_audit(&server);
        if server.core.info.concurrency == sync::Concurrency::Any {
            for action in &server.snapshot().detail.unwrap().actions {
                assert_eq!(usize::from(action.thread), action.from.x as usize * threads / 256, "{sync}");
            }
        }
    }
}

#[test]
fn the_example_strategy_passes_the_audit_and_records_its_lock() {
    let info = &sync::example::INFO;
    for (threads, &range) in THREAD_COUNTS.into_iter().zip(Range::ALL.iter().cycle()) {
        let mut server = start(Options { range, ..crowd("locks", threads) });
        (server.core.info, server.core.strategy) = (info, (info.build)(server.options()));
        run_under_each_scheduler(&mut server, 2);
        assert_passes_audit(&server);
        let Snapshot { detail, map, .. } = server.snapshot();
        assert!(detail.unwrap().actions.iter().all(|action| action.locked == Some(map.bounds())));
    }
}
