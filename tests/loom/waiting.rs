//! The spin lock and the barrier. loom's cell fails a check when two accesses to it are not ordered.

use crate::check_two;
use crate::primitives::barrier::Barrier;
use crate::primitives::spin_lock::SpinLock;
use loom::cell::Cell;

/// A plain number, which only the primitive under test makes safe to share.
pub struct Plain(pub Cell<u64>);

// SAFETY: loom runs one thread at a time, and reports any pair of accesses that would race.
unsafe impl Sync for Plain {}

#[test]
fn the_spin_lock_admits_one_at_a_time_and_publishes_its_writes() {
    let increment = |(lock, count): &(SpinLock, Plain), thread: usize| {
        lock.lock(thread as u32, || ());
        count.0.set(count.0.get() + 1);
        lock.unlock(crate::primitives::Cores);
    };
    check_two(
        || (SpinLock::default(), Plain(Cell::new(0))),
        increment,
        |(_, count), _| assert_eq!(count.0.get(), 2),
    );
}

#[test]
fn the_barrier_orders_each_stage_before_the_next_whether_it_spins_or_parks() {
    for cores in [1, 2] {
        let stages = |(barrier, cells): &(Barrier, [Plain; 2]), thread: usize| {
            cells[thread].0.set(1);
            assert_eq!(barrier.wait(|| 7).unwrap(), 7);
            cells[1 - thread].0.set(cells[1 - thread].0.get() + 1);
            assert_eq!(barrier.wait(|| 8).unwrap(), 8);
            cells[thread].0.get()
        };
        check_two(
            move || (Barrier::new(2, cores), [0, 0].map(|value| Plain(Cell::new(value)))),
            stages,
            |_, seen| assert_eq!(seen, [2, 2]),
        );
    }
}

#[test]
fn breaking_the_barrier_wakes_whoever_waits() {
    let wait_or_break = |barrier: &Barrier, thread| {
        if thread == 0 {
            barrier.break_down();
        }
        thread == 0 || barrier.wait(|| 0).is_err()
    };
    check_two(|| Barrier::new(2, 1), wait_or_break, |_, returned| assert_eq!(returned, [true, true]));
}
