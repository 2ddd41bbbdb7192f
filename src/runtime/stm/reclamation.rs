//! Frees an old value once every transaction that could have loaded it has ended.
//!
//! If no transaction is running, that is at once. Otherwise it waits in a bag. A bag is sealed with a list of the seats that
//! are taken, and is emptied when all of those have been given back.

use super::engine::CORES;
use super::seats::{Occupant, Seats};
use super::value::Garbage;
use crate::runtime::primitives::{AtomicU64, Mutex, Ordering, past_poison};
use crossbeam::utils::CachePadded;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

/// Each look at another thread's seat costs both a cache miss. So a thread that keeps finding one taken looks only once in
/// so many of its own transactions.
const LOOK_EVERY: u32 = 32;

/// One thread's habits.
#[derive(Default)]
pub(super) struct Pace {
    looks: u32,
    /// It rises with each look that finds a seat taken, and falls more slowly with the others.
    pressure: u32,
    pub to_skip: u32,
}

impl Pace {
    pub fn skipping(skips: bool) -> Self {
        Self { to_skip: skips.into(), ..Self::default() }
    }
}

pub(super) struct Reclaimer {
    /// One for each seat, so that threads do not contend for them.
    bags: Box<[CachePadded<Mutex<Bag>>]>,
    /// A bit for each bag that holds anything. It changes under that bag's lock.
    filled: CachePadded<AtomicU64>,
}

#[derive(Default)]
struct Bag {
    open: Vec<Garbage>,
    sealed: Vec<Garbage>,
    readers: Vec<Occupant>,
}

impl Reclaimer {
    pub fn new(seats: usize) -> Self {
        Self { bags: (0..seats).map(|_| CachePadded::default()).collect(), filled: CachePadded::default() }
    }

    #[inline(always)]
    pub fn has_garbage(&self) -> bool {
        self.filled.on(CORES).load(Ordering::Relaxed) != 0
    }

    /// Takes `garbage`, which no later transaction can reach, and frees whatever is due.
    #[inline]
    pub fn collect(&self, seats: &Seats, bag: usize, garbage: &mut Vec<Garbage>, pace: &mut Pace) {
        let looks = pace.to_skip == 0;
        let is_quiet = looks && seats.occupants().next().is_none();
        if !is_quiet && !garbage.is_empty() {
            self.with_bag(bag, |bag| bag.open.append(garbage));
        }
        if !looks {
            pace.to_skip -= 1;
            return;
        }
        pace.pressure =
            if is_quiet { pace.pressure.saturating_sub(1) } else { (pace.pressure + 4).min(8 * LOOK_EVERY) };
        (pace.looks, pace.to_skip) = (
            pace.looks.wrapping_add(1),
            if !is_quiet && pace.pressure > 4 * LOOK_EVERY { LOOK_EVERY } else { 0 },
        );
        // A value is best freed by the thread that replaced it, but that thread may never come again.
        let tended = if is_quiet || pace.looks.is_multiple_of(8) { u64::MAX } else { 1 << bag };
        let mut filled = self.filled.on(CORES).load(Ordering::Relaxed) & tended;
        while filled != 0 {
            self.with_bag(filled.trailing_zeros() as usize, |bag| bag.take_due(seats, garbage));
            filled &= filled - 1;
        }
        free(garbage);
    }

    /// Simulated cores share a thread, so none may run while another holds the lock.
    fn with_bag(&self, number: usize, change: impl FnOnce(&mut Bag)) {
        crate::runtime::primitives::unsimulated(|| {
            let (mut bag, bit) = (past_poison(self.bags[number].lock()), 1 << number);
            let is_empty = |bag: &Bag| bag.open.is_empty() && bag.sealed.is_empty();
            let was_empty = is_empty(&bag);
            change(&mut bag);
            match (was_empty, is_empty(&bag)) {
                (true, false) => _ = self.filled.fetch_or(bit, Ordering::Relaxed),
                (false, true) => _ = self.filled.fetch_and(!bit, Ordering::Relaxed),
                _ => {}
            }
        });
    }
}

impl Bag {
    fn take_due(&mut self, seats: &Seats, due: &mut Vec<Garbage>) {
        while self.readers.iter().all(|&reader| seats.has_left(reader)) {
            due.append(&mut self.sealed);
            self.readers.clear();
            if self.open.is_empty() {
                return;
            }
            std::mem::swap(&mut self.open, &mut self.sealed);
            self.readers.extend(seats.occupants());
        }
    }
}

/// Dropping a value can drop the next variable of a list, and so on. Past a small depth those are put off, so that a long
/// list does not overflow the stack.
fn free(garbage: &mut Vec<Garbage>) {
    const DEEPEST: usize = 32;
    thread_local! {
        static DEPTH: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
        // With no destructor, it is there for other thread-locals' destructors too. It is emptied before the outermost call ends.
        static PUT_OFF: RefCell<ManuallyDrop<Vec<Garbage>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
    }
    struct Level(usize);

    impl Drop for Level {
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }

    let level = Level(DEPTH.replace(DEPTH.get() + 1));
    if level.0 >= DEEPEST {
        return PUT_OFF.with_borrow_mut(|later| later.append(garbage));
    }
    garbage.clear();
    while level.0 == 0 && PUT_OFF.with_borrow(|later| !later.is_empty()) {
        drop(PUT_OFF.with_borrow_mut(|later| std::mem::take(&mut **later)));
    }
}
