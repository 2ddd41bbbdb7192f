//! What goes wrong, on purpose.

use super::*;

/// What the audit said with thread 0 first, and with thread 1 first.
#[track_caller]
fn complaints(stepper: &Stepper) -> [&str; 2] {
    [0, 1].map(|first| match summary(stepper).audits.iter().find(|audit| audit.0[0].0 == first) {
        Some((_, Err(complaint))) => complaint.as_str(),
        _ => panic!("the audit did not fail: {}", story(stepper)),
    })
}

#[test]
fn without_synchronisation_a_lost_update_fails_the_audit_and_is_listed() {
    let stepper = play(&LOST_UPDATE, under("none"));
    assert_eq!(amounts(&stepper), [51, 51, 9]);
    assert_eq!(
        complaints(&stepper)[0],
        "after action 1, of player 1 on thread 1, the food of apple 2 is 9; run serially it is 8"
    );
    let apple = stepper.entities()[2].0;
    assert_eq!(summary(&stepper).anomalies, [Anomaly::LostUpdate { entity: apple, error: 1 }]);
}

#[test]
fn without_synchronisation_write_skew_fails_the_audit_though_nothing_overlaps() {
    let stepper = play(&WRITE_SKEW, under("none"));
    assert_eq!(places(&stepper), [Point::new(32, 11), Point::new(14, 11)]);
    let [first, second] = complaints(&stepper);
    assert!(first.starts_with("action 1, of player 1 on thread 1,"), "{first}");
    assert!(second.starts_with("action 1, of player 0 on thread 0,"), "{second}");
    assert_eq!(summary(&stepper).anomalies, []);
}

#[test]
fn without_synchronisation_a_phantom_fails_the_audit_and_its_overlap_is_listed() {
    let stepper = play(&PHANTOM, under("none"));
    assert!(complaints(&stepper)[0].starts_with("action 1, of player 1 on thread 1,"));
    let things = stepper.entities();
    assert_eq!(summary(&stepper).anomalies, [Anomaly::Overlap(things[0].0, things[1].0)]);
}

#[test]
fn without_synchronisation_one_action_after_the_other_passes_in_either_order() {
    for preset in PRESETS {
        for first in [0, 1] {
            assert_serializable(&follow(start(&preset.scene, under("none")), &[(first, Until::Ended)]));
        }
    }
    let stepper = follow(start(&WRITE_SKEW.scene, under("none")), &[(1, Until::Ended)]);
    assert_eq!(summary(&stepper).serial_order(), Some(&[EntityId(1), EntityId(0)][..]));
}

/// This also shows that the random runs of the sound strategies have something to catch.
#[test]
fn without_synchronisation_random_interleavings_fail_often_and_whenever_an_anomaly_is_listed() {
    let (mut rng, mut failures) = (Rng::new(1), 0);
    for _ in 0..300 {
        let stepper = play_at_random(start(&random_scene(&mut rng), under("none")), &mut rng);
        let summary = summary(&stepper);
        assert!(summary.anomalies.is_empty() || summary.serial_order().is_none(), "{}", story(&stepper));
        failures += usize::from(summary.serial_order().is_none());
    }
    assert!(failures >= 15, "{failures}");
}

#[test]
fn unordered_locks_deadlock_and_can_be_stepped_back_out_of_it() {
    let stepper = follow(Stepper::new(DEADLOCK.setup()).unwrap(), DEADLOCK.script);
    assert!(matches!(stepper.ending(), Some(Ending::Deadlock)), "{}", story(&stepper));
    let waits: Vec<_> = stepper.entries().iter().map(|entry| (entry.thread, entry.waits)).collect();
    assert_eq!(waits, [(0, false), (1, false), (0, true), (1, true)]);
    assert_eq!([0, 1].map(|thread| stepper.next(thread)), [None; 2]);

    let earlier = stepper.stepped_back().unwrap();
    assert!(earlier.ending().is_none() && earlier.entries() == &stepper.entries()[..3]);
    assert_serializable(&follow(Stepper::new(DEADLOCK.setup()).unwrap(), &[]));
}

#[test]
fn a_stepper_can_be_dropped_at_any_step_and_the_same_choices_give_the_same_steps() {
    for info in strategies() {
        let mut stepper = play(&LOST_UPDATE, under(info.name));
        let whole = stepper.entries().to_vec();
        while !stepper.entries().is_empty() {
            stepper = stepper.stepped_back().unwrap();
            assert!(whole.starts_with(stepper.entries()), "{}", story(&stepper));
        }
    }
}

#[test]
fn a_strategy_that_never_runs_neighbours_at_once_is_refused() {
    for sync in ["serial", "regions", "lock"] {
        assert!(Stepper::new(Setup { options: under(sync), ..PHANTOM.setup() }).is_err());
    }
}
