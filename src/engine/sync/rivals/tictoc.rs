//! Yu, Pavlo, Sanchez and Devadas, "TicToc: Time Traveling Optimistic Concurrency Control" (SIGMOD 2016).
//!
//! Each key's value is known to hold from a write time to a read time. A transaction works out its commit time from the
//! keys that it touched, and stretches their read times if it needs to. There is no shared clock, and a transaction can
//! commit *before* a write that really came earlier.
//!
//! Where ours departs: the paper's tuples are cells of the map and amounts, so that phantoms are conflicts too. It has the
//! paper's no-wait locking, and neither its timestamp history nor its preemptive aborts. Of two validations that find each
//! other's locks, the lower thread's waits, so that they cannot abort each other for ever.

use std::convert::Infallible;
use synquake::plugin::Ordering::{Acquire, Relaxed, Release, SeqCst};
use synquake::plugin::{
    Action, AtomicU32, AtomicU64, Attempt, Cause, Entity, Family, Found, Info, Keys, Parameter, Reads, Rect,
    Setup, Strategy, Table, charge,
};

const EXTENSIONS: usize = 0;

pub struct TicToc {
    keys: Keys,
    tuples: Table<Tuple>,
    /// By thread, its latest commit time.
    latest: Table<AtomicU64>,
    /// Later than every commit of the frames before.
    first: u64,
}

#[derive(Default)]
struct Tuple {
    word: AtomicU64,
    /// The players who locked it last and who wrote it last, for the overlays.
    locker: AtomicU32,
    writer: AtomicU32,
}

/// From the top: the locking thread plus one, the read time less the write time, and the write time.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Word(u64);

impl Word {
    const DELTA_SHIFT: u32 = 42;
    const OWNER_SHIFT: u32 = 57;
    const MOST_DELTA: u64 = (1 << (Self::OWNER_SHIFT - Self::DELTA_SHIFT)) - 1;

    fn owner(self) -> Option<usize> {
        ((self.0 >> Self::OWNER_SHIFT) as usize).checked_sub(1)
    }

    fn write_time(self) -> u64 {
        self.0 & ((1 << Self::DELTA_SHIFT) - 1)
    }

    fn read_time(self) -> u64 {
        self.write_time() + (self.0 >> Self::DELTA_SHIFT & Self::MOST_DELTA)
    }

    /// If the difference does not fit, the write time moves up, as if the same value had been written again.
    fn read_until(self, time: u64) -> Self {
        let write_time = self.write_time().max(time.saturating_sub(Self::MOST_DELTA));
        Self((time - write_time) << Self::DELTA_SHIFT | write_time)
    }
}

impl Tuple {
    #[inline]
    fn get(&self) -> Word {
        Word(self.word.load(SeqCst))
    }

    #[inline]
    fn unlocked(&self, action: &mut Action<'_>) -> Word {
        let mut word = self.get();
        if word.owner().is_some() {
            action.wait(Some(self.locker.load(Relaxed)), || {
                word = self.get();
                word.owner().is_none()
            });
        }
        word
    }

    #[inline]
    fn replace(&self, old: Word, new: Word) -> bool {
        self.word.compare_exchange(old.0, new.0, SeqCst, Acquire).is_ok()
    }
}

#[derive(Default)]
pub struct Worker {
    /// Keys, each with its word when it was read or locked.
    reads: Vec<(usize, Word)>,
    locked: Vec<(usize, Word)>,
    writes: Vec<usize>,
    attempt: Attempt,
    latest: u64,
}

impl Strategy for TicToc {
    const INFO: Info = Info::new(
        "tictoc",
        "TicToc: each action works out its commit time from the data that it touched, with no shared clock.",
    )
    .family(Family::Optimistic)
    .parameters(&[Parameter::new(
        "cell",
        "The side of the cells that share a timestamp, in world units",
        4..=256,
        32,
    )])
    .counters(&["extensions"]);

    type Worker = Worker;

    fn new(setup: &Setup) -> Self {
        let keys = Keys::new(setup, setup.parameter("cell"));
        Self { keys, tuples: Table::new(keys.count()), latest: Table::new(setup.threads), first: 0 }
    }

    fn begin_frame(&mut self) {
        self.first = self.latest.iter().map(|time| time.load(Relaxed) + 1).max().unwrap_or(0);
    }

    fn run(&self, action: &mut Action<'_>, Worker { reads, writes, locked, attempt, latest }: &mut Worker) {
        loop {
            reads.clear();
            let Ok(()) = action.attempt(&mut Reader { shared: self, reads }, attempt);
            writes.clear();
            self.keys.written(attempt).for_each(|key| writes.push(key));
            writes.sort_unstable();
            charge(reads.len() + 4 * writes.len());
            self.lock_writes(action, writes, locked);
            let after_writes = locked.iter().map(|(_, word)| word.read_time() + 1);
            let time = after_writes
                .chain(reads.iter().map(|(_, word)| word.write_time()))
                .fold(self.first, u64::max);
            let mut stale = reads.iter().filter(|(_, word)| word.read_time() < time);
            if let Some(&(key, _)) = stale.find(|&&(key, word)| !self.extend(action, key, word, time)) {
                self.unlock(locked);
                let tuple = &self.tuples[key];
                let rival = if tuple.get().owner().is_some() { &tuple.locker } else { &tuple.writer };
                action.abort(attempt, Cause::Validation, Some(rival.load(Relaxed)));
                continue;
            }
            action.take_ticket_at((time - self.first) as u32);
            action.commit(attempt);
            for (key, _) in locked.drain(..) {
                self.tuples[key].writer.store(action.player().id(), Relaxed);
                self.tuples[key].word.store(time, Release);
            }
            if time > *latest {
                *latest = time;
                self.latest[action.thread()].store(time, Relaxed);
            }
            return;
        }
    }
}

impl TicToc {
    /// Never waits while it holds a lock. Out of order, two threads could keep each other out for ever.
    #[inline]
    fn lock_writes(&self, action: &mut Action<'_>, writes: &[usize], locked: &mut Vec<(usize, Word)>) {
        let (owner, player) = ((action.thread() as u64 + 1) << Word::OWNER_SHIFT, action.player().id());
        while let Some(&busy) = writes.iter().find(|&&key| {
            let (tuple, word) = (&self.tuples[key], self.tuples[key].get());
            let is_ours = word.owner().is_none() && tuple.replace(word, Word(word.0 | owner));
            if is_ours {
                tuple.locker.store(player, Relaxed);
                locked.push((key, word));
            }
            !is_ours
        }) {
            self.unlock(locked);
            self.tuples[busy].unlocked(action);
        }
    }

    fn unlock(&self, locked: &mut Vec<(usize, Word)>) {
        locked.drain(..).for_each(|(key, word)| self.tuples[key].word.store(word.0, Release));
    }

    /// Says whether the value that was read under `seen` can be made to hold at `time`.
    #[inline]
    fn extend(&self, action: &mut Action<'_>, key: usize, seen: Word, time: u64) -> bool {
        let tuple = &self.tuples[key];
        loop {
            let word = tuple.get();
            match word.owner() {
                _ if word.write_time() != seen.write_time() => return false,
                // Whoever has locked it will write after its read time.
                owner if owner == Some(action.thread()) || word.read_time() >= time => return true,
                Some(owner) if owner < action.thread() => return false,
                Some(_) => action.wait(Some(tuple.writer.load(Relaxed)), || tuple.get() != word),
                None if tuple.replace(word, word.read_until(time)) => {
                    action.count(EXTENSIONS, 1);
                    return true;
                }
                None => {}
            }
        }
    }
}

struct Reader<'a> {
    shared: &'a TicToc,
    reads: &'a mut Vec<(usize, Word)>,
}

impl Reader<'_> {
    /// Reads until it has a value together with the times of its keys.
    #[inline]
    fn read<T>(
        &mut self,
        action: &mut Action<'_>,
        keys: impl Iterator<Item = usize> + Clone,
        mut read: impl FnMut(&Action<'_>) -> T,
    ) -> T {
        let (tuples, start) = (&self.shared.tuples, self.reads.len());
        loop {
            keys.clone().for_each(|key| self.reads.push((key, tuples[key].unlocked(action))));
            let value = read(action);
            let holds = |&(key, seen): &(usize, Word)| {
                let word = tuples[key].get();
                word.owner().is_none() && word.write_time() == seen.write_time()
            };
            if self.reads[start..].iter().all(holds) {
                return value;
            }
            self.reads.truncate(start);
        }
    }
}

impl Reads for Reader<'_> {
    type Conflict = Infallible;

    #[inline]
    fn query(&mut self, action: &mut Action<'_>, area: Rect, found: &mut Found) -> Result<(), Infallible> {
        self.read(action, self.shared.keys.of_area(area), |action| action.scan(area, found));
        Ok(())
    }

    #[inline]
    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<u8, Infallible> {
        Ok(self.read(action, std::iter::once(self.shared.keys.of_amount(entity)), |action| {
            action.amount(entity)
        }))
    }
}
