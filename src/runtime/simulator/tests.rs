use super::*;
use crate::runtime::primitives::Ordering::{Relaxed, SeqCst};
use crate::runtime::primitives::{AtomicU64, Backoff, Barrier, Instant, SpinLock};
use crossbeam::utils::CachePadded;
use std::cell::{Cell, RefCell};

pub fn costs() -> Costs {
    let ns = Cost::from_ns;
    Costs {
        cores_per_cluster: 2,
        transfers: Transfers { within_cluster: ns(20.0), between_clusters: ns(100.0), overlapped: ns(3.0) },
        steps: Steps {
            access: ns(1.0),
            update: ns(7.0),
            fence: ns(5.0),
            line: ns(1.0),
            pause: ns(10.0),
            yield_core: ns(300.0),
        },
        work: vec![ns(1.0)],
    }
}

fn work(ns: u64) {
    seam::with_host(|host| host.work(0, ns));
}

fn run(cores: usize, program: impl Fn(usize)) -> Result<(), Halt> {
    let program = &program;
    Simulator::new(costs(), (0..cores).map(|core| move || program(core)))?.run()
}

fn timed(steps: impl FnOnce()) -> u128 {
    let began = Instant::now();
    steps();
    began.elapsed().as_nanos()
}

#[test]
fn a_step_costs_more_the_farther_its_cache_line_is() {
    let (words, times) = (<[CachePadded<AtomicU64>; 2]>::default(), RefCell::new(Vec::new()));
    let load = |word: usize| _ = words[word].load(Relaxed);
    run(4, |core| {
        work(1000 * core as u64);
        let time = match core {
            0 => timed(|| words.iter().for_each(|word| word.store(1, Relaxed))),
            1 => timed(|| [0, 0].into_iter().for_each(load)),
            2 => timed(|| [0, 1].into_iter().for_each(load)),
            _ => timed(|| _ = words[0].fetch_add(1, Relaxed)),
        };
        times.borrow_mut().push(time);
    })
    .unwrap();
    assert_eq!(times.into_inner(), [1 + 1, 20 + 1 + 1, 100 + 1 + 3 + 1, 100 + 7]);
}

#[test]
fn a_race_really_loses_updates_and_a_lock_really_stops_it() {
    for cores in [2, 3, 8, 64] {
        let count = |is_locked: bool| {
            let (lock, sum, end) =
                (CachePadded::<SpinLock>::default(), CachePadded::<AtomicU64>::default(), Cell::new(0));
            let program = |core: usize| {
                for _ in 0..20 {
                    is_locked.then(|| lock.lock(core as u32, || ()));
                    let before = sum.load(Relaxed);
                    work(30);
                    sum.store(before + 1, Relaxed);
                    is_locked.then(|| lock.unlock(crate::runtime::primitives::Cores::ANY));
                }
            };
            run(cores, |core| end.set(timed(|| program(core)).max(end.get()))).unwrap();
            (sum.load(Relaxed), end.get())
        };
        let (raced, locked) = (count(false), count(true));
        assert!(raced.0 < locked.0 && locked.0 == 20 * cores as u64 && locked.1 >= 30 * 20 * cores as u128);
        assert_eq!((raced, locked), (count(false), count(true)), "the same run on other addresses");
    }
}

#[test]
fn a_long_wait_sleeps_and_is_charged_for_the_time() {
    let (flag, looks, waited) = (AtomicU64::new(0), Cell::new(0), Cell::new(0));
    run(2, |core| {
        if core == 0 {
            work(1_000_000_000);
            return flag.store(1, SeqCst);
        }
        let mut backoff = Backoff::default();
        waited.set(timed(|| {
            while flag.load(SeqCst) == 0 {
                looks.set(looks.get() + 1);
                backoff.snooze();
            }
        }));
    })
    .unwrap();
    assert!(
        looks.get() < 12 && (1_000_000_000..1_000_000_400).contains(&waited.get()),
        "{looks:?} {waited:?}"
    );
}

#[test]
fn a_deadlock_is_reported_and_its_programs_are_unwound() {
    let (locks, alive) = (<[SpinLock; 2]>::default(), std::rc::Rc::new(()));
    let halt = run(3, |core| {
        let _alive = alive.clone();
        (core < 2).then(|| [core, 1 - core].map(|lock| locks[lock].lock(core as u32, || ())));
    });
    assert!(matches!(halt, Err(Halt::Deadlock(cores)) if cores == [0, 1]));
    assert_eq!(std::rc::Rc::strong_count(&alive), 1);
}

#[test]
fn a_wait_that_gives_up_is_no_deadlock_and_an_endless_loop_is_a_livelock() {
    let (flag, barrier) = (AtomicU64::new(0), Barrier::new(3, 3));
    let patient = |_| {
        let mut backoff = Backoff::default();
        (0..30).take_while(|_| flag.load(SeqCst) == 0).for_each(|_| backoff.snooze());
        barrier.wait(|| 0).unwrap();
    };
    run(3, patient).unwrap();
    assert!(matches!(run(1, |_| while flag.load(SeqCst) == 0 {}), Err(Halt::Livelock)));
}

#[test]
fn a_programs_panic_comes_out_and_leaves_the_thread_as_it_was() {
    let word = AtomicU64::new(0);
    let program = |core| {
        word.fetch_add(1, SeqCst);
        assert!(core != 3, "out of luck");
    };
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| run(8, program))).unwrap_err();
    assert_eq!(crate::runtime::primitives::panic_cause(&*panic), "out of luck");
    assert!(seam::with_host(|_| ()).is_none() && run(3, program).is_ok());
}

#[test]
fn by_hand_a_core_runs_from_one_hold_to_the_next() {
    let word = AtomicU64::new(1);
    let program = |factor: u64| {
        let word = &word;
        move || {
            word.fetch_add(factor, SeqCst);
            hold();
            word.store(word.load(SeqCst) * factor, SeqCst);
        }
    };
    let mut simulator = Simulator::new(Costs::default(), [2, 10].map(program)).unwrap();
    let steps = [1, 0, 0, 0, 1].map(|core| (simulator.advance(core).unwrap(), word.load(SeqCst)));
    assert_eq!(
        steps,
        [(Stop::Held, 11), (Stop::Held, 13), (Stop::Ended, 26), (Stop::Ended, 26), (Stop::Ended, 260)]
    );
}
