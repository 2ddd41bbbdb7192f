use super::*;
use proptest::prelude::*;

fn held(explanation: &Explanation) -> Vec<(u32, Vec<Version>)> {
    explanation.checkpoints.iter().map(|stored| (stored.start, stored.versions.clone())).collect()
}

fn sound() -> impl Iterator<Item = Method> {
    CheckpointAlgorithm::ALL.iter().copied().map(Method::Sound)
}

#[test]
fn every_sound_algorithm_stores_the_sheets_three_states() {
    for method in sound() {
        let expected = [(10, vec![1, 1, 0]), (20, vec![2, 1, 2]), (30, vec![2, 2, 3])];
        assert_eq!(held(&explain(method, &Schedule::of_sheet())), expected, "{method:?}");
    }
}

#[test]
fn zigzags_bits_flip_as_on_the_sheet() {
    let explanation = explain(Method::Sound(CheckpointAlgorithm::Zigzag), &Schedule::of_sheet());
    let bits = |tick: usize, name| -> String {
        let row = explanation.ticks[tick].rows.iter().find(|row| row.name == name).unwrap();
        row.slots.iter().map(|&flag| slot(0, flag)).collect()
    };
    let found = [0, 10, 20].map(|tick| [bits(tick, "MR"), bits(tick, "MW")]);
    assert_eq!(found, [["000", "111"], ["110", "001"], ["011", "100"]]);
    assert_eq!(explanation.ticks[6].events[0].effects, ["GS[1][O1] = o1'", "MR[O1] = 1"]);
}

#[test]
fn the_sheets_copy_on_update_stores_a_state_that_never_existed() {
    let explanation = explain(Method::Sheet, &Schedule::of_sheet());
    let expected = [(10, vec![1, 1, 0]), (20, vec![2, 1, 1]), (30, vec![2, 2, 2]), (40, vec![2, 2, 3])];
    assert_eq!(held(&explanation), expected);
    let existed: Vec<bool> = explanation.checkpoints.iter().map(|stored| stored.existed).collect();
    assert_eq!((existed, explanation.end()), (vec![true, true, false, true], 42));
}

#[test]
fn sound_copy_on_update_keeps_the_old_value_of_an_object_that_is_still_owed() {
    let schedule = Schedule::parse("t1 O1 O2\nt11 O2").unwrap();
    let explanation = explain(Method::Sound(CheckpointAlgorithm::CopyOnUpdate), &schedule);
    assert!(explanation.ticks[11].events[0].effects.contains(&"shadow[O2] = o2'".into()));
}

#[test]
fn a_schedule_as_it_is_pasted_or_typed_reads_like_the_clean_one() {
    for text in [
        "Time\tObject\tNew Value\nt_6\tO_1\to'_1\nt_9\tO_2\to'_2\nt_{12}\tO_3\to'_3\nt_{15}\tO_1\to''_1\nt_{16}\tO_3\to''_3\nt_{22}\tO_2\to''_2\nt_{22}\tO_3\to'''_3",
        "tick,object\r\n22,2\r\n22,3\r\n6,1\r\n9,2\r\n12,3\r\n15,1\r\n16,3\r\n",
        "Every = 10\n\n  T6: o1\nt9: o2 # note\nt12: O3\nt15: O1\nt16: O3\nt22: O2, O3",
        "6.0,1.0\nt9 o2’\nt12 O3 o3'\nt15 o1''\nt16 O3\nt22 O2 o3'''",
        include_str!("../../../../tests/data/schedule-1.txt"),
    ] {
        assert_eq!(Schedule::parse(text), Ok(Schedule::of_sheet()), "{text}");
    }
}

#[test]
fn a_bad_line_is_refused_by_number() {
    for bad in [
        "t0 O1",
        "t1001 O1",
        "t5",
        "t5 O13",
        "t5 O4",
        "t5 x",
        "every 0",
        "write",
        "format 2",
        "evry 3",
        "#N/A,1",
        "t5 O1 #REF!",
    ] {
        assert_eq!(Schedule::parse(&format!("objects 3\n{bad}\nt1 O1")).unwrap_err().line, Some(2), "{bad}");
    }
    assert!(Schedule::parse("").is_err() && Schedule::parse(&"t1 O1\n".repeat(1001)).is_err());
}

#[test]
fn a_mutant_of_a_schedule_can_be_explained_or_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    crate::fuzz::file(file.path(), include_bytes!("../../../../tests/data/schedule-1.txt"), 300, |path| {
        let schedule = Schedule::read(path)?;
        sound().for_each(|method| assert_eq!(explain(method, &schedule).flawed(), 0));
        Ok(())
    });
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: prop::test_runner::RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn under_any_schedule_a_checkpoint_is_the_state_at_its_start(
        (every, write) in (1..12_u32, 1..5_u32),
        updates in prop::collection::vec((1..50_u32, 1..=5_u32), 1..30),
    ) {
        let lines: String = updates.iter().map(|(tick, object)| format!("t{tick} O{object}\n")).collect();
        let schedule = Schedule::parse(&format!("objects 5\nevery {every}\nwrite {write}\n{lines}")).unwrap();
        let before = |tick, object| updates.iter().filter(|&&update| update.0 < tick && update.1 == object).count() as u32;
        for method in sound() {
            for (start, versions) in held(&explain(method, &schedule)) {
                prop_assert_eq!(versions, (1..=5).map(|object| before(start, object)).collect::<Vec<_>>());
            }
        }
        let last = explain(Method::Sheet, &schedule).checkpoints.pop().unwrap();
        prop_assert_eq!(last.versions, (1..=5).map(|object| before(50, object)).collect::<Vec<_>>());
    }
}
