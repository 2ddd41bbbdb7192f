//! Rosenkrantz, Stearns and Lewis, "System Level Concurrency Control for Distributed Database Systems" (1978).
//!
//! Two-phase locking, with each lock taken when the action comes to need it. An older action that finds a younger one in
//! its way *wounds* it, and the younger one starts again; a younger one waits. So no cycle of waits can last, and an
//! action that keeps its age through its restarts becomes the oldest in the end.
//!
//! Where ours departs: the locks are of cells of the map and of amounts, so that phantoms are conflicts too. An action's
//! age is the count of actions that its thread has run, which needs no shared clock. A wounded action notices only when it
//! has to wait, and it stays out of the way until the older one has ended.

use synquake::plugin::Ordering::{Relaxed, Release, SeqCst};
use synquake::plugin::{
    Action, AtomicU64, Attempt, Cause, Entity, Family, Found, Info, Keys, Parameter, Reads, Rect, Setup,
    Strategy, Table,
};

const WOUNDS: usize = 0;
/// An age's low bits are the player's id.
const PLAYER_BITS: u32 = 24;

pub struct WoundWait {
    keys: Keys,
    locks: Table<Lock>,
    /// By thread.
    actions: Table<Running>,
}

/// A reader sets its bit and then looks for a writer, and a writer does the reverse. One must see the other.
#[derive(Default)]
struct Lock {
    /// Each has a bit for each thread, but `writer` has at most one set.
    readers: AtomicU64,
    writer: AtomicU64,
}

#[derive(Default)]
struct Running {
    /// The lower, the older. No two actions have the same, and it is 0 between actions.
    age: AtomicU64,
    /// The age of the action that was wounded last, and the thread that did it.
    wounded: AtomicU64,
    wounder: AtomicU64,
}

#[derive(Default)]
pub struct Worker {
    count: u64,
    /// The keys whose locks are held.
    read: Vec<usize>,
    written: Vec<usize>,
    attempt: Attempt,
}

impl Strategy for WoundWait {
    const INFO: Info = Info::new(
        "wound-wait",
        "Locks that are taken as the action goes. An older action restarts a younger one that is in its way.",
    )
    .family(Family::Locks)
    .parameters(&[Parameter::new(
        "cell",
        "The side of the cells that share a lock, in world units",
        4..=256,
        32,
    )])
    .counters(&["wounds"]);

    type Worker = Worker;

    fn new(setup: &Setup) -> Self {
        let keys = Keys::new(setup, setup.parameter("cell"));
        Self { keys, locks: Table::new(keys.count()), actions: Table::new(setup.threads) }
    }

    fn run(&self, action: &mut Action<'_>, Worker { count, read, written, attempt }: &mut Worker) {
        *count += 1;
        let (me, age) =
            (&self.actions[action.thread()], *count << PLAYER_BITS | u64::from(action.player().id()));
        me.age.store(age, Release);
        let mut held = Held { shared: self, bit: 1 << action.thread(), age, read, written };
        while action.attempt(&mut held, attempt).is_err() {
            held.release();
            me.wounded.store(0, SeqCst);
            let wounder = &self.actions[me.wounder.load(SeqCst) as usize].age;
            let theirs = wounder.load(SeqCst);
            action.abort(attempt, Cause::Contention, player_of(theirs));
            action.wait(player_of(theirs), || theirs == 0 || theirs >= age || wounder.load(SeqCst) != theirs);
        }
        action.commit(attempt);
        held.release();
        me.age.store(0, Release);
    }
}

fn player_of(age: u64) -> Option<u32> {
    (age != 0).then_some(age as u32 & ((1 << PLAYER_BITS) - 1))
}

struct Wounded;

struct Held<'a> {
    shared: &'a WoundWait,
    bit: u64,
    age: u64,
    read: &'a mut Vec<usize>,
    written: &'a mut Vec<usize>,
}

impl Held<'_> {
    #[inline]
    fn lock_to_read(&mut self, action: &mut Action<'_>, key: usize) -> Result<(), Wounded> {
        let lock = &self.shared.locks[key];
        while lock.readers.fetch_or(self.bit, SeqCst) & self.bit == 0 {
            if lock.writer.load(SeqCst) & !self.bit == 0 {
                self.read.push(key);
                break;
            }
            lock.readers.fetch_and(!self.bit, SeqCst);
            self.outlast(action, &lock.writer)?;
        }
        Ok(())
    }

    #[inline]
    fn lock_to_write(&mut self, action: &mut Action<'_>, key: usize) -> Result<(), Wounded> {
        let lock = &self.shared.locks[key];
        while let Err(writer) = lock.writer.compare_exchange(0, self.bit, SeqCst, SeqCst) {
            if writer == self.bit {
                return Ok(());
            }
            self.outlast(action, &lock.writer)?;
        }
        self.written.push(key);
        if lock.readers.load(SeqCst) & !self.bit == 0 { Ok(()) } else { self.outlast(action, &lock.readers) }
    }

    /// Waits until no other thread's bit is in `holders`, and wounds the younger of those that are.
    #[cold]
    fn outlast(&self, action: &mut Action<'_>, holders: &AtomicU64) -> Result<(), Wounded> {
        let (actions, thread, (mut is_wounded, mut wounds)) =
            (&self.shared.actions, action.thread(), (false, 0));
        let others = || {
            let bits = std::iter::successors(Some(holders.load(SeqCst) & !self.bit), |bits| {
                Some(bits & bits.wrapping_sub(1))
            });
            bits.take_while(|&bits| bits != 0).map(|bits| &actions[bits.trailing_zeros() as usize])
        };
        action.wait(others().next().and_then(|other| player_of(other.age.load(Relaxed))), || {
            let mut is_free = true;
            for other in others() {
                is_free = false;
                let age = other.age.load(SeqCst);
                if age > self.age && other.wounded.load(SeqCst) != age {
                    other.wounder.store(thread as u64, SeqCst);
                    other.wounded.store(age, SeqCst);
                    wounds += 1;
                }
            }
            is_wounded = !is_free && actions[thread].wounded.load(SeqCst) == self.age;
            is_free || is_wounded
        });
        action.count(WOUNDS, wounds);
        if is_wounded { Err(Wounded) } else { Ok(()) }
    }

    #[inline]
    fn release(&mut self) {
        self.written.drain(..).for_each(|key| self.shared.locks[key].writer.store(0, Release));
        self.read.drain(..).for_each(|key| _ = self.shared.locks[key].readers.fetch_and(!self.bit, Release));
    }
}

impl Reads for Held<'_> {
    type Conflict = Wounded;

    #[inline]
    fn query(&mut self, action: &mut Action<'_>, area: Rect, found: &mut Found) -> Result<(), Wounded> {
        self.shared.keys.of_area(area).try_for_each(|key| self.lock_to_read(action, key))?;
        action.note_locked(|| self.shared.keys.cover(area));
        action.scan(area, found);
        Ok(())
    }

    #[inline]
    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<u8, Wounded> {
        self.lock_to_read(action, self.shared.keys.of_amount(entity)).map(|()| action.amount(entity))
    }

    #[inline]
    fn will_write(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<(), Wounded> {
        self.lock_to_write(action, self.shared.keys.of_amount(entity))
    }

    #[inline]
    fn will_move(&mut self, action: &mut Action<'_>, from: Entity, to: Entity) -> Result<(), Wounded> {
        [from, to]
            .into_iter()
            .try_for_each(|place| self.lock_to_write(action, self.shared.keys.of_place(place)))
    }
}
