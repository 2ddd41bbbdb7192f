//! The checkpoint algorithms that share plain records between their owner and the writer.

use crate::checkpoint::copy_on_update::CopyOnUpdate;
use crate::checkpoint::zigzag::Zigzag;

/// Two checkpoints, each taken by another thread while the owner goes on writing.
macro_rules! check {
    ($store:expr) => {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(3);
        model.check(move || {
            let mut store = $store;
            for (round, expected) in [(1, [0, 0]), (2, [12, 11])] {
                let checkpoint = store.begin(round == 1);
                let writer =
                    loom::thread::spawn(move || Vec::from_iter(checkpoint.map(|(_, record)| record)));
                [(0, 0), (1, 1), (0, 2)]
                    .into_iter()
                    .for_each(|(index, turn)| store.set(index, 10 * round + turn));
                assert_eq!((store.get(0), writer.join().unwrap()), (10 * round + 2, expected.into()));
            }
        });
    };
}

#[test]
fn copy_on_update_never_races_with_its_writer() {
    for has_blocks in [false, true] {
        check!(CopyOnUpdate::new(vec![0; 2], has_blocks));
    }
}

#[test]
fn zigzag_never_races_with_its_writer() {
    check!(Zigzag::new(vec![0; 2]));
}
