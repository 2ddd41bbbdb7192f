use super::*;
use crossbeam::channel::{bounded, unbounded};
use proptest::prelude::*;
use std::io;

/// Wider than a word, so that a torn copy would show.
type Record = [u32; 5];

fn filled(algorithm: Algorithm, records: usize) -> Checkpointer<Record> {
    let mut state = Checkpointer::new(algorithm, vec![[0; 5]; records]).unwrap();
    assert_eq!(written(&mut state), (true, (0..records).collect()));
    state
}

/// Takes a checkpoint, and gives whether it was full and the indexes that it held.
fn written(state: &mut Checkpointer<Record>) -> (bool, Vec<usize>) {
    let (sender, receiver) = bounded(1);
    assert!(state.begin(move |checkpoint| {
        sender
            .send((checkpoint.is_full(), checkpoint.map(|(index, _)| index).collect()))
            .map_err(io::Error::other)
    }));
    state.wait().unwrap();
    receiver.recv().unwrap()
}

#[derive(Clone, Debug)]
enum Step {
    Update(prop::sample::Index),
    Begin,
    /// The writer may take so many more records.
    Write(usize),
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: prop::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_slow_writer_stores_exactly_the_state_at_the_boundary(
        records in prop_oneof![1..6_usize, 60..330_usize],
        steps in prop::collection::vec(
            prop_oneof![6 => any::<prop::sample::Index>().prop_map(Step::Update), 1 => Just(Step::Begin), 2 => (1..70_usize).prop_map(Step::Write)],
            0..300,
        ),
    ) {
        for &algorithm in Algorithm::ALL {
            let mut model = vec![[0; 5]; records];
            let mut state = Checkpointer::new(algorithm, model.clone()).unwrap();
            let ((permit, permits), (taken, takings)) = (unbounded::<()>(), unbounded());
            let (mut disk, mut expected, mut left) = (vec![[9; 5]; records], Vec::new(), 0);
            let ending = [Step::Write(records), Step::Begin, Step::Write(records)];
            for (number, step) in (1..).zip(steps.iter().chain(&ending)) {
                match *step {
                    Step::Update(index) => {
                        model[index.index(records)] = [number; 5];
                        state.set(index.index(records), [number; 5]);
                    }
                    Step::Begin => {
                        let (permits, taken, (count, counted)) = (permits.clone(), taken.clone(), bounded(1));
                        let began = state.begin(move |checkpoint| {
                            count.send(checkpoint.len()).unwrap();
                            while checkpoint.len() > 0 && permits.recv().is_ok() {
                                _ = taken.send(checkpoint.next().unwrap());
                            }
                            Ok(())
                        });
                        prop_assert_eq!(began, left == 0);
                        if began {
                            (expected, left) = (model.clone(), counted.recv().unwrap());
                        }
                    }
                    Step::Write(most) => {
                        let count = most.min(left);
                        (0..count).for_each(|_| permit.send(()).unwrap());
                        takings.iter().take(count).for_each(|(index, record)| disk[index] = record);
                        left -= count;
                    }
                }
                if left == 0 && !expected.is_empty() {
                    state.wait().unwrap();
                    prop_assert_eq!(&disk, &expected, "{:?}", algorithm);
                }
            }
            prop_assert!((0..records).all(|index| state.get(index) == model[index]) && disk == model);
        }
    }
}

#[test]
fn a_writer_that_races_the_updates_sees_one_round_only() {
    for &algorithm in Algorithm::ALL {
        let (mut state, mut round) = (filled(algorithm, 250), 0);
        while state.stats().begun < 100 {
            round += 1;
            (0..250).rev().for_each(|index| state.set(index, [round; 5]));
            if state.is_busy() {
                continue;
            }
            state.wait().unwrap();
            state.begin(move |checkpoint| {
                let exact = checkpoint.filter(|(_, record)| *record == [round; 5]).count();
                if exact == 250 { Ok(()) } else { Err(io::Error::other(format!("{algorithm:?}: {exact}"))) }
            });
        }
        state.wait().unwrap();
    }
}

#[test]
fn a_stuck_writer_holds_up_no_update_and_checkpoints_are_skipped() {
    for &algorithm in Algorithm::ALL {
        let (mut state, (release, released)) = (filled(algorithm, 10), bounded::<()>(0));
        state.set(3, [1; 5]);
        state.begin(move |checkpoint| {
            _ = released.recv();
            assert!(checkpoint.any(|found| found == (3, [1; 5])));
            Ok(())
        });
        (0..10).for_each(|index| state.set(index, [2; 5]));
        assert!(state.is_busy() && !state.begin(|_| Ok(())));
        state.reset(Algorithm::PingPong, vec![[4; 5]; 2]);
        drop(release);
        state.wait().unwrap();
        assert_eq!((state.stats().skipped, written(&mut state)), (1, (true, vec![0, 1])));
    }
}

#[test]
fn the_checkpoint_after_any_failure_is_full() {
    type Write = fn(&mut Checkpoint<Record>) -> io::Result<()>;
    let failures: [Write; 3] =
        [|_| Err(io::ErrorKind::StorageFull.into()), |_| Ok(()), |_| panic!("on purpose")];
    for (&algorithm, failure) in Algorithm::ALL.iter().flat_map(|one| failures.map(|failure| (one, failure)))
    {
        let mut state = filled(algorithm, 300);
        state.set(205, [1; 5]);
        state.begin(failure);
        _ = state.wait();
        assert_eq!(written(&mut state), (true, (0..300).collect()));
        state.set(7, [1; 5]);
        assert!(state.is_dirty(7) && state.is_dirty(205) == (algorithm == Algorithm::Naive));
        let writes_all = matches!(algorithm, Algorithm::Naive | Algorithm::Zigzag);
        assert_eq!(written(&mut state), (writes_all, if writes_all { (0..300).collect() } else { vec![7] }));
    }
}

#[test]
fn dirty_blocks_read_a_hundredth_of_the_flags() {
    for (algorithm, flags) in [(Algorithm::CopyOnUpdate, 100_000), (Algorithm::DirtyBlocks, 1000 + 2 * 100)] {
        let mut store = store::Store::new(algorithm, vec![0_u8; 100_000]);
        [5, 99_999].into_iter().for_each(|index| store.set(index, 1));
        let mut checkpoint = store.begin(false);
        assert_eq!((checkpoint.by_ref().count(), checkpoint.flags_read()), (2, flags));
    }
}

#[test]
fn an_empty_array_has_empty_checkpoints() {
    for &algorithm in Algorithm::ALL {
        assert!(written(&mut filled(algorithm, 0)).1.is_empty());
    }
}

#[test]
fn a_saved_file_is_whole_after_deltas_failures_and_other_writers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("records");
    for &algorithm in Algorithm::ALL {
        let (mut records, mut model) =
            (Checkpointer::new(algorithm, vec![0_u32; 300]).unwrap(), vec![0; 300]);
        for turn in 1..13 {
            model[turn * 23] = turn as u32;
            records.set(turn * 23, turn as u32);
            let is_saved = match turn % 6 {
                2 => !records.begin(|checkpoint| checkpoint.try_for_each(|_| Ok(()))),
                5 => !records.save(folder.path().join("no/folder")),
                _ => records.save(&path),
            };
            assert_eq!(records.wait().is_err(), turn % 6 == 5);
            let restored = Checkpointer::<u32>::restore(algorithm, &path).unwrap();
            assert_eq!(
                (0..300).map(|index| restored.get(index)).eq(model.clone()),
                is_saved,
                "{algorithm:?} {turn}"
            );
        }
    }
}

#[test]
fn a_stored_file_is_restored_and_any_damage_to_it_is_refused() {
    let (stored, file) =
        (include_bytes!("../../../tests/data/records-1.bin"), tempfile::NamedTempFile::new().unwrap());
    let restore = |bytes: &[u8]| {
        std::fs::write(&file, bytes).and_then(|()| Checkpointer::<u32>::restore(Algorithm::Naive, &file))
    };
    assert_eq!(restore(stored).map(|records| (records.len(), records.get(2))).unwrap(), (3, 9));
    assert!(
        Checkpointer::<u64>::restore(Algorithm::Naive, &file).unwrap_err().to_string().contains("4 bytes")
    );
    for at in 0..stored.len() {
        let mut damaged = *stored;
        damaged[at] ^= 0x10;
        assert!(restore(&damaged).is_err() && restore(&stored[..at]).is_err());
    }
}
