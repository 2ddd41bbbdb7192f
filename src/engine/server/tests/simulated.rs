//! On simulated cores conflicts are certain, so these tests can insist that the audit has seen them.

use super::*;
use crate::engine::config::{Contention, Granularity, Protocol};
use crate::engine::probe::{AbortCause, Counters};

fn simulated(sync: &str, threads: usize) -> Options {
    Options { simulate: "paper".parse().unwrap(), ..crowd(sync, threads) }
}

fn audited(options: Options, frames: u64) -> Counters {
    let (mut server, mut counters) = (start(options), Counters::default());
    run(&mut server, frames).iter().for_each(|frame| counters += &frame.counters);
    assert_passes_audit(&server);
    counters
}

/// All that a frame's figures say.
fn figures(frames: &[FrameStats]) -> Vec<String> {
    frames
        .iter()
        .map(|it| format!("{:?}", (it.frame_ns(), it.request_ns, &it.counters, it.split, &it.threads)))
        .collect()
}

#[test]
fn every_strategy_passes_the_audit_while_its_threads_collide() {
    for info in sync::strategies().iter().filter(|info| info.is_sound) {
        for threads in [1, 2, 3, 8, 64] {
            let counters = audited(simulated(info.name, threads), 12);
            let (waits, aborts) = (counters.lock_waits, counters.aborts());
            if info.concurrency == sync::Concurrency::Batch {
                assert!(aborts > 0 || threads == 1, "{}", info.name);
            } else if threads == 1 || info.concurrency != sync::Concurrency::Any {
                assert!(aborts == 0 && (waits == 0 || threads > 1), "{} on {threads}", info.name);
            } else if threads >= 8 {
                assert!(
                    (waits > 0 || !info.holds_locks) && (aborts > 0) == info.can_abort,
                    "{}: {counters:?}",
                    info.name
                );
            }
        }
    }
}

#[test]
fn the_audit_passes_with_aborts_of_every_cause_and_under_every_protocol() {
    let mut all = Counters::default();
    for (index, &stm) in Protocol::ALL.iter().enumerate() {
        for (place, &granularity) in Granularity::ALL.iter().enumerate() {
            let (contention, partial_rollback) = (Contention::ALL[place % 2], (index + place) % 2 == 0);
            let actions = partial_rollback.then(|| "move,attack,move".parse().unwrap());
            let counters = audited(
                Options { stm, granularity, contention, partial_rollback, actions, ..simulated("stm", 8) },
                6,
            );
            assert!(counters.aborts() > 0, "{stm}, by {granularity}");
            all += &counters;
        }
    }
    all += &audited(simulated("rw-locks", 8), 6);
    all += &audited(Options { depth: Some(0), range: Range::Long, ..simulated("precise", 64) }, 3);
    for (cause, count) in AbortCause::ALL.iter().zip(all.aborts_by_cause) {
        assert!(count > 0, "{cause:?}");
    }
    assert!(all.lock_waits > 0 && all.partial_rollbacks > 0, "{all:?}");
}

#[test]
fn without_synchronisation_the_world_really_goes_wrong() {
    let mut server = start(simulated("none", 8));
    run(&mut server, 10);
    assert!(server.audit().unwrap().frames_failed > 0);
}

#[test]
fn the_figures_follow_from_the_world_and_the_options_alone() {
    for sync in sound_strategies().chain(["none"]) {
        let options = Options { balancer: "spread".into(), ..simulated(sync, 8) };
        let (mut plain, mut watched) =
            (start(Options { audit: false, ..options.clone() }), start(Options { explain: true, ..options }));
        let first = figures(&run(&mut plain, 6));
        let in_parts = [run(&mut watched, 1), run(&mut watched, 2)].concat();
        let mut copy = watched.fork().unwrap();
        assert_eq!(first, figures(&[in_parts, run(&mut watched, 3)].concat()), "{sync}");
        assert_eq!(first[3..], figures(&run(&mut copy, 3)), "{sync}");
        assert_eq!([watched.world_hash(), copy.world_hash()], [plain.world_hash(); 2], "{sync}");
    }
}

#[test]
fn one_simulated_core_gives_the_world_of_one_real_thread() {
    for sync in sound_strategies() {
        assert_eq!(hash_after(simulated(sync, 1), 10), hash_after(crowd(sync, 1), 10), "{sync}");
    }
}
