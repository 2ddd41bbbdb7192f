//! The interleavings that break `none`, and many more, forced on every sound strategy.

use super::*;

#[test]
fn no_update_is_lost() {
    for options in sound_settings() {
        let stepper = play(&LOST_UPDATE, options);
        assert_serializable(&stepper);
        assert_eq!(amounts(&stepper), [51, 51, 8], "{}", story(&stepper));
    }
}

#[test]
fn write_skew_cannot_take_two_players_through_each_other() {
    for options in sound_settings() {
        let stepper = play(&WRITE_SKEW, options);
        assert_serializable(&stepper);
        let [left, right] = places(&stepper);
        assert_eq!(right.x - left.x, 2, "{}", story(&stepper));
    }
}

#[test]
fn a_player_who_steps_into_a_box_that_was_already_queried_is_noticed() {
    // At these depths it comes from the same leaf, from the next one and from afar.
    for (options, depth) in
        sound_settings().flat_map(|options| [0, 1, 5].map(|depth| (options.clone(), depth)))
    {
        let stepper = follow(start(&Scene { depth, ..PHANTOM.scene }, options), PHANTOM.script);
        assert_serializable(&stepper);
        let [one, other] = places(&stepper);
        assert!(one.steps_to(other) == 2 && !summary(&stepper).conflicts.is_empty(), "{}", story(&stepper));
    }
}

#[test]
fn a_doomed_reader_never_sees_half_of_a_fight() {
    // Both stand at the border and so cannot move: the only writes are of life.
    let fighter = |x, life| Actor::walking(x, 0, Up, 8).and(ActionKind::Attack).with_life(life);
    let scene = pair(fighter(20, 60), fighter(26, 40));
    let script = [(0, Until::Reads(1)), (1, Until::Ended)];
    let saw_half = |stepper: &Stepper| {
        let findings: Vec<_> = stepper.entries_of(0).flat_map(|entry| &entry.findings).collect();
        findings.windows(2).any(
            |pair| matches!(pair, [Finding::Amount(ours), Finding::Amount(theirs)] if ours + theirs != 100),
        )
    };
    assert!(saw_half(&follow(start(&scene, under("none")), &script)));
    for options in sound_settings() {
        let stepper = follow(start(&scene, options), &script);
        assert_serializable(&stepper);
        assert_eq!(amounts(&stepper), [62, 38], "{}", story(&stepper));
        // These two promise less: a doomed attempt runs on, but never commits.
        assert!(
            !saw_half(&stepper) || ["precise", "tictoc"].contains(&stepper.strategy().name),
            "{}",
            story(&stepper)
        );
    }
}

#[test]
fn partial_rollback_reruns_only_from_the_sub_action_that_was_touched() {
    let queries_after_abort = |stepper: &Stepper| -> Vec<i32> {
        let rerun = stepper.entries_of(0).skip_while(|entry| !entry.is_aborted()).skip(1);
        rerun
            .filter_map(
                |entry| if let YieldPoint::Query(area) = entry.step { Some(area.min.x) } else { None },
            )
            .collect()
    };
    // Under the other protocols the writer waits, and nobody is aborted.
    for options in stm_settings().filter(|options| !options.stm.name().ends_with("wait")) {
        // The third move is the first to look into the leaf that is written.
        for (partial_rollback, rerun) in [(false, &[2, 10, 18, 26][..]), (true, &[18, 26])] {
            let stepper = play(&RERUN, Options { partial_rollback, ..options.clone() });
            assert_serializable(&stepper);
            if summary(&stepper).serial_order().is_some_and(|order| order[0].0 == 1) {
                assert_eq!(queries_after_abort(&stepper), rerun, "{}", story(&stepper));
                assert_eq!(amounts(&stepper), [61, 39]);
            } else {
                // Eager protocols have locked the lists by then, so the newcomer cannot get in first.
                assert!(
                    !matches!(options.stm, Protocol::OptimisticAbort | Protocol::Tl2),
                    "{}",
                    story(&stepper)
                );
            }
        }
    }
}

#[test]
fn every_preset_passes_the_audit_whichever_thread_leads() {
    for options in sound_settings() {
        for preset in PRESETS {
            let mirrored: Vec<Cue> =
                preset.script.iter().map(|&(thread, until)| (1 - thread, until)).collect();
            assert_serializable(&play(preset, options.clone()));
            assert_serializable(&follow(start(&preset.scene, options.clone()), &mirrored));
        }
    }
}

#[test]
fn random_interleavings_of_random_scenes_finish_and_pass_the_audit() {
    for (seed, options) in (0..).zip(sound_settings()) {
        let (mut rng, mut conflicts) = (Rng::new(seed), 0);
        for _ in 0..if options.sync == "stm" { 60 } else { 200 } {
            let options = Options {
                contention: Contention::ALL[rng.below(2) as usize],
                partial_rollback: rng.percent(50),
                always_write: rng.percent(25),
                ..options.clone()
            };
            let stepper = play_at_random(start(&random_scene(&mut rng), options), &mut rng);
            assert_serializable(&stepper);
            conflicts += summary(&stepper).conflicts.len();
        }
        assert!(conflicts >= 10, "{options:?} met only {conflicts} conflicts");
    }
}
