//! `retry`, `or_else` and timeouts.

use super::*;
use std::time::{Duration, Instant};

#[test]
fn producers_and_consumers_lose_no_item_and_no_wake_up_even_with_one_seat() {
    let shapes = [(1, 1), (2, 8), (3, 1), (8, 3), (2, 2)].into_iter().cycle();
    for (config, (threads, workers)) in configs().zip(shapes) {
        let stm = &Stm::new(Config { workers, ..config });
        let queues = &[(); 2].map(|()| Queue::bounded_in(stm, 2));
        let total: usize = std::thread::scope(|scope| {
            for producer in 0..threads {
                scope.spawn(move || {
                    for item in 1..=60 {
                        stm.atomically(|t| queues[(producer + item) % 2].push(t, item));
                        // Long enough for the consumers to fall asleep.
                        std::thread::sleep(Duration::from_micros(if item % 20 == 0 { 2000 } else { 0 }));
                    }
                });
            }
            let consume = || {
                (0..60)
                    .map(|_| stm.atomically(|t| t.or_else(|t| queues[0].pop(t), |t| queues[1].pop(t))))
                    .sum::<usize>()
            };
            Vec::from_iter((0..threads).map(|_| scope.spawn(consume)))
                .into_iter()
                .map(|it| it.join().unwrap())
                .sum()
        });
        assert_eq!(total, threads * 1830);
    }
}

#[test]
fn a_sleeper_is_not_run_again_for_another_variable_and_gives_up_at_its_timeout() {
    for stm in memories() {
        let (awaited, other, mut attempts) = (stm.shared(false), stm.shared(0), 0);
        let (began, timeout) = (Instant::now(), Duration::from_millis(15));
        std::thread::scope(|scope| {
            scope.spawn(|| (0..100).for_each(|count| stm.atomically(|t| t.write(&other, count))));
            stm.atomically(|t| {
                attempts += 1;
                t.read(&awaited).and_then(|_| t.retry_for(timeout))
            });
        });
        assert!(began.elapsed() >= timeout && attempts == 2, "{attempts}");
    }
}

#[test]
fn a_transaction_that_runs_alone_lets_the_others_in_when_it_retries() {
    for stm in overtaking().map(Stm::new) {
        let (hot, is_open, has_retried, mut attempts) =
            (stm.shared(0_i64), stm.shared(false), AtomicBool::new(false), 0);
        let mut worker = stm.worker().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !has_retried.load(Ordering::SeqCst) {
                    std::thread::yield_now();
                }
                stm.atomically(|t| t.write(&is_open, true));
            });
            worker.atomically(|t| {
                attempts += 1;
                t.read(&hot)?;
                if attempts <= 8 {
                    interloper(&stm, vec![(&hot, attempts)])();
                }
                t.read(&hot)?;
                has_retried.store(true, Ordering::SeqCst);
                if t.read(&is_open)? { Ok(()) } else { t.retry() }
            });
        });
        assert_eq!((attempts, worker.stats().ran_alone), (10, 1));
    }
}

#[test]
#[should_panic = "for ever"]
fn a_retry_that_nothing_could_wake_is_refused() {
    atomically::<()>(|t| t.retry());
}
