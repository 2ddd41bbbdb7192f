mod blocking;
mod collections;
mod values;

use super::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

fn protocols() -> impl Iterator<Item = Protocol> {
    let visible = [
        Protocol::Pessimistic,
        Protocol::PartlyReadOptimistic,
        Protocol::ReadOptimistic,
        Protocol::Optimistic,
    ];
    visible
        .into_iter()
        .flat_map(|protocol| [protocol(Readers::Wait), protocol(Readers::Abort)])
        .chain([Protocol::Tl2])
}

fn configs() -> impl Iterator<Item = Config> {
    let variants = [
        (Contention::Backoff, false),
        (Contention::Backoff, true),
        (Contention::OlderWins, false),
        (Contention::OlderWins, true),
    ];
    protocols().flat_map(move |protocol| {
        variants.map(|(contention, partial_rollback)| Config {
            protocol,
            contention,
            partial_rollback,
            units: 256,
            ..Config::default()
        })
    })
}

/// Those under which a writer does not wait for readers, so that a reader can wait for a writer.
fn overtaking() -> impl Iterator<Item = Config> {
    let waits = |protocol| {
        matches!(
            protocol,
            Protocol::Pessimistic(Readers::Wait)
                | Protocol::PartlyReadOptimistic(Readers::Wait)
                | Protocol::ReadOptimistic(Readers::Wait)
                | Protocol::Optimistic(Readers::Wait)
        )
    };
    configs().filter(move |config| !waits(config.protocol) && config.contention == Contention::Backoff)
}

fn memories() -> impl Iterator<Item = Stm> {
    configs().filter(|config| !config.partial_rollback).map(Stm::new)
}

fn value_of<T: Value>(stm: &Stm, variable: &Shared<T>) -> T {
    stm.worker().unwrap().atomically(|transaction| transaction.read(variable))
}

/// Commits these writes the first time that it is called, in the middle of the caller's transaction.
fn interloper<'a>(stm: &'a Stm, writes: Vec<(&'a Shared<i64>, i64)>) -> impl FnMut() + 'a {
    let mut writes = Some(writes);
    move || {
        if let Some(writes) = writes.take() {
            let write = || {
                stm.atomically(|t| writes.iter().try_for_each(|&(variable, value)| t.write(variable, value)))
            };
            std::thread::scope(|scope| drop(scope.spawn(write)));
        }
    }
}

#[test]
fn transfers_keep_the_total_and_no_reader_ever_sees_another() {
    for (config, threads) in
        configs().flat_map(|config| [1, 2, 3, 8].map(|threads| (config.clone(), threads)))
    {
        let stm = Stm::new(config.clone());
        let accounts: Vec<_> = (0..6).map(|_| stm.shared(100_i64)).collect();
        let homes: Vec<_> = (0..3).map(|_| stm.shared(())).collect();
        let teller = |thread: usize| {
            let amount = Private::new(0);
            let mut worker = stm.worker().unwrap();
            for turn in 0..400 {
                let pick = |salt: usize| &accounts[(turn * 7 + thread * 5 + salt * (turn % 5 + 1)) % 6];
                match turn % 8 {
                    0 => worker.atomically(|transaction| {
                        // Checked inside the attempt, since even a doomed one must not see a torn state.
                        assert_eq!(
                            accounts
                                .iter()
                                .map(|account| transaction.read(account))
                                .sum::<Result<i64, _>>()?,
                            600,
                            "{config:?}"
                        );
                        Ok(())
                    }),
                    1 => worker.atomically(|transaction| transaction.remap(pick(0), &homes[turn % 3])),
                    _ => worker.in_steps(2, |step, transaction| {
                        let balance = transaction.read(pick(step))?;
                        if turn % 50 == 2 {
                            std::thread::yield_now();
                        }
                        if step == 0 {
                            transaction.set(&amount, balance / 2);
                        }
                        transaction
                            .write(pick(step), balance + if step == 0 { -amount.get() } else { amount.get() })
                    }),
                }
            }
            assert_eq!(worker.stats().commits, 400);
        };
        std::thread::scope(|scope| (0..threads).for_each(|thread| drop(scope.spawn(move || teller(thread)))));
        assert_eq!(
            accounts.iter().map(|account| value_of(&stm, account)).sum::<i64>(),
            600,
            "{config:?}, {threads} threads"
        );
    }
}

#[test]
fn an_update_is_not_lost() {
    for config in overtaking() {
        let stm = Stm::new(config.clone());
        let counter = stm.shared(0_i64);
        let mut overtake = interloper(&stm, vec![(&counter, 10)]);
        stm.worker().unwrap().atomically(|transaction| {
            let seen = transaction.read(&counter)?;
            overtake();
            transaction.write(&counter, seen + 1)
        });
        assert_eq!(value_of(&stm, &counter), 11, "{config:?}");
    }
}

#[test]
fn write_skew_is_prevented() {
    for config in overtaking() {
        let stm = Stm::new(config.clone());
        let on_call = [stm.shared(1_i64), stm.shared(1)];
        let mut colleague_leaves = interloper(&stm, vec![(&on_call[1], 0)]);
        stm.worker().unwrap().atomically(|transaction| {
            let is_covered = transaction.read(&on_call[1])? == 1;
            colleague_leaves();
            if is_covered { transaction.write(&on_call[0], 0) } else { Ok(()) }
        });
        assert_eq!(value_of(&stm, &on_call[0]), 1, "{config:?}");
    }
}

#[test]
fn a_doomed_reader_is_stopped_before_it_sees_a_torn_state() {
    for config in overtaking() {
        let stm = Stm::new(config.clone());
        let pair = [stm.shared(0_i64), stm.shared(0)];
        let (mut overtake, mut worker) =
            (interloper(&stm, vec![(&pair[0], 1), (&pair[1], 1)]), stm.worker().unwrap());
        worker.atomically(|transaction| {
            let first = transaction.read(&pair[0])?;
            overtake();
            assert_eq!(transaction.read(&pair[1])?, first, "{config:?}");
            Ok(())
        });
        let cause = if config.protocol == Protocol::Tl2 { Cause::Validation } else { Cause::Invalidated };
        assert_eq!(
            (worker.stats().aborts_by(cause), &worker.stats().retries.buckets()[..2]),
            (1, &[0, 1][..])
        );
    }
}

#[test]
fn ignoring_an_abort_does_not_let_the_attempt_commit() {
    for config in overtaking() {
        let stm = Stm::new(config);
        let (source, copy) = (stm.shared(1_i64), stm.shared(0_i64));
        let mut overtake = interloper(&stm, vec![(&source, 2)]);
        stm.worker().unwrap().atomically(|transaction| {
            transaction.read(&source)?;
            overtake();
            let value = transaction.read(&source).unwrap_or(-1);
            drop(transaction.write(&copy, value));
            Ok(())
        });
        assert_eq!(value_of(&stm, &copy), 2);
    }
}

#[test]
fn a_step_that_ignored_an_abort_is_the_last_of_its_attempt() {
    for config in overtaking() {
        let stm = Stm::new(config);
        let source = stm.shared(1_i64);
        let (mut overtake, mut steps) = (interloper(&stm, vec![(&source, 2)]), Vec::new());
        stm.worker().unwrap().in_steps(2, |step, transaction| {
            steps.push(step);
            drop(transaction.read(&source));
            overtake();
            drop(transaction.read(&source));
            Ok(())
        });
        assert_eq!(steps, [0, 0, 1]);
    }
}

#[test]
fn a_thread_that_keeps_retaking_a_lock_starves_no_reader_or_writer() {
    for config in configs().filter(|config| !config.partial_rollback) {
        let stm = Stm::new(config);
        let (hot, is_held, is_done) = (stm.shared(0_u64), AtomicBool::new(false), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let mut hog = stm.worker().unwrap();
                while !is_done.load(Ordering::SeqCst) {
                    hog.atomically(|transaction| {
                        transaction.write(&hot, 1)?;
                        is_held.store(true, Ordering::SeqCst);
                        std::thread::sleep(std::time::Duration::from_micros(500));
                        Ok(())
                    });
                }
            });
            while !is_held.load(Ordering::SeqCst) {
                std::thread::yield_now();
            }
            let mut worker = stm.worker().unwrap();
            worker.atomically(|transaction| transaction.write(&hot, 2));
            worker.atomically(|transaction| transaction.read(&hot));
            is_done.store(true, Ordering::SeqCst);
            assert_eq!(worker.stats().commits, 2);
        });
    }
}

#[test]
fn partial_rollback_reruns_from_the_step_that_was_touched_and_private_variables_go_back_too() {
    for (config, touched) in
        overtaking().flat_map(|config| [0, 1, 2].map(|touched| (config.clone(), touched)))
    {
        let stm = Stm::new(config.clone());
        let (inputs, outputs, sum) = (
            [1_i64, 2, 3].map(|value| stm.shared(value)),
            [0_i64; 3].map(|value| stm.shared(value)),
            Private::new(0),
        );
        let (mut overtake, mut runs) = (interloper(&stm, vec![(&inputs[touched], 10)]), [0; 3]);
        stm.worker().unwrap().in_steps(3, |step, transaction| {
            runs[step] += 1;
            let input = transaction.read(&inputs[step])?;
            transaction.set(&sum, sum.get() + input);
            if step == 2 {
                overtake();
            }
            transaction.write(&outputs[step], input)
        });
        let first_rerun = if config.partial_rollback { touched } else { 0 };
        assert_eq!(runs, [0, 1, 2].map(|step| 1 + i32::from(step >= first_rerun)), "{config:?}");
        let expected = 15 - touched as i64;
        assert_eq!(
            (sum.get(), outputs.iter().map(|output| value_of(&stm, output)).sum()),
            (expected, expected)
        );
    }
}

#[test]
fn a_panic_leaves_no_write_visible_and_no_lock_held() {
    for config in configs() {
        let stm = Stm::new(config);
        let (shared, private) = (stm.shared(1), Private::new(1));
        let mut worker = stm.worker().unwrap();
        let doomed = || {
            worker.atomically::<()>(|transaction| {
                transaction.read(&shared)?;
                transaction.write(&shared, 2)?;
                transaction.set(&private, 2);
                std::panic::resume_unwind(Box::new(()))
            })
        };
        assert!(catch_unwind(AssertUnwindSafe(doomed)).is_err());
        assert_eq!((value_of(&stm, &shared), private.get()), (1, 1));
        stm.worker().unwrap().atomically(|transaction| transaction.write(&shared, 3));
        assert_eq!(worker.atomically(|transaction| transaction.read(&shared)), 3);
    }
}

#[test]
fn a_transaction_that_keeps_aborting_ends_up_running_alone() {
    for config in configs() {
        let stm = Stm::new(config.clone());
        let (hot, is_done) = (stm.shared(0_u64), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let mut worker = stm.worker().unwrap();
                while !is_done.load(Ordering::SeqCst) {
                    worker.atomically(|transaction| {
                        transaction.read(&hot).and_then(|count| transaction.write(&hot, count + 1))
                    });
                }
            });
            let mut slow = stm.worker().unwrap();
            slow.atomically(|transaction| {
                let count = transaction.read(&hot)?;
                std::thread::sleep(std::time::Duration::from_millis(2));
                transaction.write(&hot, count + 1)
            });
            is_done.store(true, Ordering::SeqCst);
            assert!(
                slow.stats().aborts() <= 8 && slow.stats().ran_alone == slow.stats().aborts() / 8,
                "{config:?}: {:?}",
                slow.stats()
            );
        });
    }
}

#[test]
fn remapped_variables_conflict_as_one() {
    for (config, is_remapped) in
        overtaking().flat_map(|config| [false, true].map(|is_remapped| (config.clone(), is_remapped)))
    {
        let stm = Stm::new(config);
        let (ours, theirs, result) = (stm.shared(0_i64), stm.shared(0_i64), stm.shared(0_i64));
        let (mut overtake, mut worker) = (interloper(&stm, vec![(&theirs, 1)]), stm.worker().unwrap());
        if is_remapped {
            worker.atomically(|transaction| transaction.remap(&ours, &theirs));
        }
        worker.atomically(|transaction| {
            let value = transaction.read(&ours)?;
            overtake();
            transaction.write(&result, value)
        });
        assert_eq!(worker.stats().aborts(), u64::from(is_remapped));
    }
}

#[test]
fn a_nested_transaction_is_part_of_the_outer_one_and_accesses_are_counted() {
    let stm = Stm::new(Config::default());
    let numbers = [1.5, 2.0, 4.0].map(|value: f64| stm.shared(value));
    let mut worker = stm.worker().unwrap();
    let seen = worker.atomically(|outer| {
        outer.atomically(|inner| {
            let sum = numbers.iter().map(|number| inner.read(number)).sum::<Result<f64, _>>()?;
            inner.write(&numbers[0], sum)
        })?;
        outer.read(&numbers[0])
    });
    let stats = worker.stats();
    assert_eq!((seen, stats.commits, stats.write_ratio()), (7.5, 1, 0.25));
    assert_eq!((stats.read_set.buckets()[2], stats.write_set.buckets()[1]), (1, 1));
}

#[test]
fn workers_run_out_and_come_back() {
    let stm = Stm::new(Config { workers: 1, ..Config::default() });
    let first = stm.worker();
    assert!(first.is_some() && stm.worker().is_none());
    drop(first);
    assert!(stm.worker().is_some());
}

#[test]
#[should_panic = "belongs to another Stm"]
fn a_variable_of_another_memory_is_refused() {
    value_of(&Stm::new(Config::default()), &Stm::new(Config::default()).shared(0));
}

/// Tries `MOST_WORKERS`.
#[test]
fn the_most_workers_can_all_commit_and_one_more_is_refused() {
    for config in configs() {
        let stm = Stm::new(Config { workers: Config::MOST_WORKERS, ..config });
        let counter = stm.shared(0_i64);
        let mut workers: Vec<_> = std::iter::from_fn(|| stm.worker()).collect();
        for worker in &mut workers {
            worker.atomically(|transaction| {
                let count = transaction.read(&counter)?;
                transaction.write(&counter, count + 1)
            });
        }
        drop(workers);
        assert_eq!(value_of(&stm, &counter), Config::MOST_WORKERS as i64);
    }
    assert!(
        catch_unwind(|| Stm::new(Config { workers: Config::MOST_WORKERS + 1, ..Config::default() })).is_err()
    );
}

#[test]
fn nesting_on_one_thread_is_refused_at_once_and_leaves_the_memory_usable() {
    for stm in memories() {
        let variable = stm.shared(1);
        let nest = || {
            stm.atomically(|t| {
                t.write(&variable, 2).map(|()| stm.worker().unwrap().atomically(|t| t.read(&variable)))
            })
        };
        assert!(
            catch_unwind(AssertUnwindSafe(nest))
                .unwrap_err()
                .downcast_ref::<&str>()
                .unwrap()
                .contains("inside another")
        );
        assert_eq!(value_of(&stm, &variable), 1);
    }
}

#[test]
fn more_threads_than_seats_all_commit() {
    let (stm, usual) = (Stm::builder().workers(2).build(), Shared::new(0));
    let own = stm.shared(0);
    rayon::ThreadPoolBuilder::new().num_threads(70).build().unwrap().broadcast(|_| {
        for _ in 0..20 {
            stm.atomically(|t| t.update(&own, |count| count + 1).map(|()| std::thread::yield_now()));
            atomically(|t| t.update(&usual, |count| count + 1));
        }
    });
    assert_eq!((value_of(&stm, &own), atomically(|t| t.read(&usual))), (1400, 1400));
}

#[test]
fn a_large_transaction_reads_its_own_writes_and_a_long_scan_finishes_among_busy_writers() {
    for protocol in protocols() {
        let (stm, is_done) = (Stm::builder().protocol(protocol).build(), AtomicBool::new(false));
        let accounts = Vec::from_iter((0..100_000).map(|_| stm.shared(0_i64)));
        stm.atomically(|t| {
            accounts.iter().try_for_each(|it| t.update(it, |balance| balance + 1))?;
            let undone = |t: &mut Transaction| {
                accounts[..50].iter().try_for_each(|it| t.update(it, |_| 9)).and_then(|()| t.retry())
            };
            t.or_else(undone, |t| accounts.iter().try_for_each(|it| t.update(it, |balance| balance + 1)))
        });
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for turn in (0..).take_while(|_| !is_done.load(Ordering::SeqCst)) {
                    let [from, to] =
                        [7919, 104_729].map(|step: usize| &accounts[turn * step % accounts.len()]);
                    stm.atomically(|t| t.update(from, |it| it - 1).and_then(|()| t.update(to, |it| it + 1)));
                }
            });
            let total = stm.atomically(|t| accounts.iter().map(|it| t.read(it)).sum::<Result<i64, _>>());
            is_done.store(true, Ordering::SeqCst);
            assert_eq!(total, 200_000, "{protocol:?}");
        });
    }
}
