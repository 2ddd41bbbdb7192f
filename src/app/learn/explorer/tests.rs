use super::*;
use crate::app::learn::marking::tests::with_script;
use crate::engine::config::{Choice, Granularity, Protocol, Role};
use crate::engine::sync::{Concurrency, strategies};

const OPTIMISTIC: &str = include_str!("../../../../assets/scripts/optimistic.rhai");
const OWN_LOCK: &str = include_str!("../../../../assets/scripts/own-lock.rhai");
const ORDERED: &str = include_str!("../../../../assets/scripts/leaf-locks.rhai");

fn explore_script(text: &str, most: u64) -> Exploration {
    explore(&with_script(Options::default(), Role::Strategy, text), most, &|| false).unwrap()
}

#[track_caller]
fn changed(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replace(old, new)
}

#[test]
fn every_strategy_of_ours_passes_and_none_does_not() {
    let named =
        strategies().iter().filter(|info| matches!(info.concurrency, Concurrency::Any | Concurrency::Batch));
    let named =
        named.map(|info| (Options { sync: info.name.into(), ..Options::default() }, info.is_sound, 4000));
    let protocols = Protocol::ALL.iter().enumerate().map(|(index, &stm)| {
        let (granularity, partial_rollback) = (Granularity::ALL[index % 3], index % 2 == 0);
        (Options { stm, granularity, partial_rollback, ..Options::default() }, true, 1200)
    });
    for (mut options, is_sound, most) in named.chain(protocols) {
        // Or one task would hold all of a small world's actions.
        options.parameters.set("block-stm-group", 1);
        let found = explore(&options, most, &|| false).unwrap();
        assert_eq!(
            found.failure.is_none(),
            is_sound,
            "{} {}: {}",
            options.sync,
            options.stm,
            found.in_words()
        );
        assert!(!is_sound || found.schedules == most && found.random_schedules > 0);
    }
    assert!(explore(&Options { sync: "regions".into(), ..Options::default() }, 1, &|| false).is_err());
}

#[test]
fn right_scripts_pass_with_their_spin_loops_and_their_retries() {
    let try_and_retreat =
        "fn run(action) { let leaves = action.leaves(); if action.player() % 2 == 0 { leaves.reverse(); }
        loop { let held = []; for leaf in leaves { if try_lock(leaf) { held.push(leaf); } else { break; } }
            let has_all = held.len() == leaves.len(); if has_all { action.perform(); }
            for leaf in held { unlock(leaf); } if has_all { return; } } }";
    let tickets = "fn run(action) { let mine = fetch_add(0, 1); while load(1) != mine {} action.perform(); store(1, mine + 1); }";
    for text in [ORDERED, OWN_LOCK, OPTIMISTIC, try_and_retreat, tickets] {
        let found = explore_script(text, 2500);
        assert!(
            found.failure.is_none() && found.in_words().contains("no proof"),
            "{text}\n{}",
            found.in_words()
        );
    }
}

/// Tries `SCHEDULE_STEPS`.
#[test]
fn each_classic_bug_is_found_shrunk_and_happens_again_in_the_stepper() {
    use FailureKind::*;
    let early_unlock =
        "fn run(action) { for leaf in action.leaves() { lock(leaf); } let attempt = action.attempt();
        for leaf in action.leaves() { unlock(leaf); } attempt.commit(); }";
    let own_leaf_first = changed(
        ORDERED,
        "action.leaves();",
        "action.leaves(); if leaves[0] != action.home() { leaves.reverse(); }",
    );
    let test_then_set = changed(
        OWN_LOCK,
        "while !compare_and_swap(leaf, 0, 1) {}",
        "while load(leaf) != 0 {} store(leaf, 1);",
    );
    for (bug, text, kind, players) in [
        ("lost update", "fn run(action) { action.perform(); }".into(), NotSerializable, 2),
        (
            "write skew",
            changed(OPTIMISTIC, "attempt.read_leaves()", "attempt.written_leaves()"),
            NotSerializable,
            2,
        ),
        ("phantom", changed(ORDERED, "action.leaves()", "[action.home()]"), NotSerializable, 2),
        ("early unlock", early_unlock.into(), NotSerializable, 2),
        ("test, then set", test_then_set, NotSerializable, 2),
        ("lock order", own_leaf_first, Deadlock, 2),
        ("own lock kept", changed(OWN_LOCK, "store(leaf, 0);", ""), Deadlock, 2),
        ("lock kept", changed(ORDERED, "unlock(leaf);", ""), Error, 1),
        ("never commits", "fn run(action) { loop { action.attempt().abort(); } }".into(), Livelock, 2),
    ] {
        let failure = explore_script(&text, 2500).failure.unwrap_or_else(|| panic!("{bug} was missed"));
        assert_eq!((failure.kind, failure.players()), (kind, players), "{bug}: {}", failure.cause);
        assert!(kind == Livelock || failure.switches() <= 4, "{bug}: {:?}", failure.order);
        let again = Stepper::after(failure.setup.clone(), &failure.order).unwrap();
        assert_eq!(Failure::of(&again).map(|it| it.kind), Some(kind), "{bug}");
    }
}
