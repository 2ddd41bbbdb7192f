//! Conflicts whose verdict is known.

use super::*;
use crate::engine::probe::Verdict;

/// Thread 0 has asked about everything when thread 1 runs.
const OVERTAKEN: &[Cue] = &[(0, Until::Queries(2)), (1, Until::Ended)];

#[track_caller]
fn assert_verdict(stepper: &Stepper, is_expected: impl Fn(Verdict) -> bool) {
    let conflicts = &summary(stepper).conflicts;
    let is_right = conflicts.iter().all(|conflict| is_expected(conflict.verdict));
    assert!(!conflicts.is_empty() && is_right, "{}", story(stepper));
}

#[test]
fn a_move_into_the_way_is_true_sharing_under_every_strategy() {
    // TicToc commits the overtaken action at an earlier time, so it has no conflict to judge.
    for options in sound_settings().filter(|options| options.sync != "tictoc") {
        assert_verdict(&play(&PHANTOM, options), |verdict| matches!(verdict, Verdict::MovedInTheWay { .. }));
    }
}

#[test]
fn a_move_out_of_the_way_is_true_sharing() {
    let scene = pair(Actor::walking(2, 10, Right, 16), Actor::walking(10, 10, Down, 8));
    let stepper = follow(start(&scene, under("stm")), PHANTOM.script);
    assert_verdict(&stepper, |verdict| verdict == Verdict::MovedInTheWay { writer: EntityId(1) });
}

#[test]
fn two_bites_of_one_apple_are_true_sharing_under_every_strategy() {
    for options in sound_settings() {
        let over_food = |verdict| matches!(verdict, Verdict::ChangedAmount { entity: EntityId(2), .. });
        assert_verdict(&play(&LOST_UPDATE, options), over_food);
    }
}

#[test]
fn a_fight_is_true_sharing_of_life() {
    let fighter = |x, life| Actor::walking(x, 0, Up, 8).and(ActionKind::Attack).with_life(life);
    let stepper = follow(start(&pair(fighter(4, 60), fighter(10, 40)), under("stm")), LOST_UPDATE.script);
    assert_verdict(&stepper, |verdict| matches!(verdict, Verdict::ChangedAmount { .. }));
}

#[test]
fn paths_that_never_meet_are_false_sharing_of_whatever_the_strategy_guards() {
    let by = |granularity| Options { granularity, ..under("stm") };
    for (options, expected) in [
        (under("global-lock"), Verdict::SharedLock),
        (under("locks"), Verdict::SharedLock),
        (under("rw-locks"), Verdict::SharedLock),
        (by(Granularity::GridUnit), Verdict::SharedGridUnit),
        (by(Granularity::Entity), Verdict::ScannedPast),
        (by(Granularity::Word), Verdict::ScannedPast),
    ] {
        assert_verdict(&play(&FALSE_SHARING, options), |verdict| verdict == expected);
    }
    assert_eq!(summary(&play(&FALSE_SHARING, under("precise"))).conflicts, []);
}

#[test]
fn a_move_beyond_what_stopped_the_other_is_only_scanned_past() {
    const APPLE: &[(Point, u8)] = &[(Point::new(8, 10), 5)];
    let scene = pair_with_apples(Actor::walking(2, 10, Right, 18), Actor::walking(16, 2, Down, 8), APPLE);
    let stepper = follow(start(&scene, under("precise")), PHANTOM.script);
    assert_verdict(&stepper, |verdict| verdict == Verdict::ScannedPast);
}

#[test]
fn a_bite_of_an_apple_that_only_stood_in_the_way_is_scanned_past() {
    const APPLE: &[(Point, u8)] = &[(Point::new(12, 6), 5)];
    let eater = Actor::walking(12, 0, Up, 8).and(ActionKind::Eat);
    let scene = pair_with_apples(Actor::walking(2, 6, Right, 18), eater, APPLE);
    let stepper = follow(start(&scene, under("precise")), PHANTOM.script);
    assert_verdict(&stepper, |verdict| verdict == Verdict::ScannedPast);
}

#[test]
fn a_player_who_moves_where_the_other_looks_only_for_apples_is_scanned_past() {
    let scene = pair(Actor::walking(2, 10, Right, 8).and(ActionKind::Eat), Actor::walking(20, 16, Left, 8));
    let stepper = follow(start(&scene, under("precise")), OVERTAKEN);
    assert_verdict(&stepper, |verdict| verdict == Verdict::ScannedPast);
}

/// Sharing is false only if both could have run at once, and then their order cannot matter.
#[test]
fn actions_that_share_falsely_give_the_same_world_in_either_order() {
    let (mut rng, mut counts) = (Rng::new(5), [0; 2]);
    for _ in 0..500 {
        let scene = random_scene(&mut rng);
        let [one, other] = [0, 1].map(|first| {
            let script = [(first, Until::Steps(1)), (1 - first, Until::Ended)];
            follow(start(&scene, under("global-lock")), &script)
        });
        for stepper in [&one, &other] {
            let is_true = summary(stepper).conflicts[0].verdict.is_true_sharing().unwrap();
            assert!(is_true || one.entities() == other.entities(), "{}", story(stepper));
            counts[usize::from(is_true)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}
