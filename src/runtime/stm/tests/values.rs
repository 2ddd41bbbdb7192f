//! Values of any type, and when they are dropped.

use super::*;
use std::sync::Arc;

#[test]
fn values_of_every_shape_come_back_as_they_went_in_and_print() {
    fn check<T: Value + PartialEq + std::fmt::Debug>(first: T, second: T) {
        let variable = Shared::new(first.clone());
        assert_eq!(
            atomically(|t| Ok((t.read(&variable)?, t.write(&variable, second.clone())?, t.read(&variable)?))),
            (first, (), second.clone())
        );
        assert_eq!(format!("{:?}", variable.clone()), format!("Shared({second:?})"));
    }
    check((1_u8, 2_u32), (3, 4));
    check(None, Some(7_u32));
    check(&1_u8, &2);
    check("a".to_owned(), "b".into());
    check([0_u128; 3], [u128::MAX; 3]);
    check((), ());
}

#[test]
fn each_value_is_dropped_once_and_at_once_however_its_transaction_ends() {
    for stm in memories() {
        let token = Arc::new(());
        let (variable, held) = (stm.shared(token.clone()), || Arc::strong_count(&token) - 1);
        stm.atomically(|t| {
            t.write(&variable, token.clone()).and_then(|()| t.write(&variable, token.clone()))
        });
        stm.atomically(|t| {
            t.or_else(|t| t.write(&variable, token.clone()).and_then(|()| t.retry()), |_| Ok(()))
        });
        assert_eq!(
            stm.try_atomically(|t| t.write(&variable, token.clone()).and_then(|()| t.fail::<()>(5))),
            Err(5)
        );
        // This variable is gone before its commit.
        stm.atomically(|t| t.write(&t.shared(token.clone()), token.clone()));
        assert_eq!(held(), 1);
        let panics = || {
            stm.atomically::<()>(|t| {
                t.write(&variable, token.clone()).map(|()| std::panic::resume_unwind(Box::new(())))
            })
        };
        assert!(catch_unwind(AssertUnwindSafe(panics)).is_err() && held() == 1);
        drop((stm, variable));
        assert_eq!(held(), 0);
    }
}

#[test]
fn a_lent_value_outlives_its_replacement_and_goes_when_its_reader_ends() {
    let (stm, token) = (Stm::builder().protocol(Protocol::Tl2).build(), Arc::new(7));
    let variable = stm.shared(token.clone());
    stm.atomically(|t| {
        t.inspect(&variable, |_, lent| {
            std::thread::scope(|scope| {
                drop(
                    scope.spawn(|| {
                        (0..100).for_each(|new| stm.atomically(|t| t.write(&variable, Arc::new(new))))
                    }),
                )
            });
            assert_eq!((**lent, Arc::strong_count(&token)), (7, 2));
            Ok(())
        })
    });
    assert_eq!(Arc::strong_count(&token), 1);
}

#[derive(Clone)]
struct Node(Arc<()>, Shared<Option<Node>>);

#[test]
fn threads_share_a_linked_list_and_a_long_one_is_freed_without_a_deep_stack() {
    for (stm, threads) in memories().zip([1, 2, 3, 8].into_iter().cycle()) {
        let (token, top) = (Arc::new(()), stm.shared(None::<Node>));
        let push = |t: &mut Transaction| {
            t.read(&top).and_then(|below| t.write(&top, Some(Node(token.clone(), t.shared(below)))))
        };
        let work = || {
            for _ in 0..200 {
                stm.atomically(|t| push(t).and_then(|()| push(t)));
                stm.atomically(|t| {
                    t.read(&top)?
                        .map_or(Ok(()), |Node(_token, below)| t.read(&below).and_then(|it| t.write(&top, it)))
                });
            }
        };
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        stm.drop_old_values();
        assert_eq!(Arc::strong_count(&token), 1 + 200 * threads);
        (0..if threads == 8 { 50_000 } else { 0 }).for_each(|_| stm.atomically(push));
        drop(top);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn a_hook_runs_once_after_the_commit_and_never_after_a_failure_or_an_undone_choice() {
    for stm in overtaking().map(Stm::new) {
        let (source, heard) = (stm.shared(1_i64), std::cell::RefCell::new(Vec::new()));
        let mut overtake = interloper(&stm, vec![(&source, 2)]);
        let (stm, source, heard) = (&stm, &source, &heard);
        stm.atomically(|t| {
            let seen = t.read(source)?;
            t.after_commit(move || heard.borrow_mut().extend([seen, stm.atomically(|t| t.read(source))]));
            overtake();
            let undone = |t: &mut Transaction| {
                t.after_commit(|| panic!("it was undone"));
                t.retry()
            };
            t.or_else(undone, |t| t.write(source, seen * 10))
        });
        let failed = stm.try_atomically(|t| {
            t.after_commit(|| panic!("it failed"));
            drop(t.fail::<()>("no"));
            t.write(source, 0)
        });
        assert_eq!((heard.take(), failed, value_of(stm, source)), (vec![2, 20], Err("no"), 20));
    }
}

#[test]
fn a_small_value_with_a_cell_in_it_is_one_value_and_a_ring_prints_to_an_end() {
    use std::sync::atomic::AtomicU32;
    struct Counter(AtomicU32);
    impl Clone for Counter {
        fn clone(&self) -> Self {
            Self(self.0.load(Ordering::Relaxed).into())
        }
    }
    let counter = Shared::new(Counter(0.into()));
    assert_eq!(
        [(); 2]
            .map(|()| atomically(|t| t.inspect(&counter, |_, it| Ok(it.0.fetch_add(1, Ordering::Relaxed))))),
        [0, 1]
    );

    #[derive(Clone, Debug)]
    struct Ring(#[allow(dead_code, reason = "it is printed")] Vec<Shared<Ring>>);
    let ring = Shared::new(Ring(Vec::new()));
    atomically(|t| t.write(&ring, Ring(vec![ring.clone(), ring.clone()])));
    assert_eq!(format!("{ring:?}"), "Shared(Ring([Shared(..), Shared(..)]))");
    atomically(|t| t.write(&ring, Ring(Vec::new())));
}

#[test]
fn a_destructor_may_run_a_transaction_and_one_that_panics_costs_no_hook() {
    #[derive(Clone)]
    struct OnDrop(fn());
    impl Drop for OnDrop {
        fn drop(&mut self) {
            self.0()
        }
    }
    let (stm, has_run) = (Stm::new(Config::default()), std::cell::Cell::new(false));
    stm.atomically(|t| t.write(&t.shared(None), Some(OnDrop(|| atomically(|_| Ok(()))))));
    let variable = stm.shared(Some(OnDrop(|| std::panic::resume_unwind(Box::new(())))));
    let replace =
        || stm.atomically(|t| t.write(&variable, None).map(|()| t.after_commit(|| has_run.set(true))));
    assert!(catch_unwind(AssertUnwindSafe(replace)).is_err() && has_run.get());
}
