//! Lu, Yu, Cao and Madden, "Aria: A Fast and Practical Deterministic OLTP Database" (VLDB 2020).
//!
//! A batch of actions runs on one snapshot, and each reserves the keys that it touched: the earliest action wins a key.
//! After a barrier, each commits unless an earlier one writes what it writes, or it would have to come both before and
//! after earlier ones. That is the paper's deterministic reordering. The losers lead the next batch. Nothing depends on
//! which thread ran what, so every number of threads gives one world.
//!
//! Where ours departs: keys are cells of the map and amounts. An action that writes nothing commits at once, ahead of its
//! batch, and reserves nothing. A batch that mostly loses is followed by a smaller one, and in place of the paper's
//! fallback to ordered locks, one thread then runs some actions by itself.

use std::convert::Infallible;
use std::ops::Range;
use synquake::plugin::Ordering::Relaxed;
use synquake::plugin::{
    Action, AtomicU64, Attempt, BatchStrategy, Cause, Entity, Family, Found, Info, Keys, Parameter, Reads,
    Rect, Setup, Stage, Table, charge,
};

const BATCHES: usize = 0;
const SERIAL_ACTIONS: usize = 1;
const SMALLEST_BATCH: usize = 32;
/// Actions that the fallback runs before a batch is tried again.
const FALLBACK: usize = 256;

/// Barriers stand between the writes and the reads of its atomics, so they are `Relaxed`.
pub struct Aria {
    keys: Keys,
    largest_batch: usize,
    reservations: Table<Reservation>,
    /// For each share of the batch, a bit for each action that lost.
    losers: Table<AtomicU64>,
}

/// Each holds a batch's number above the inverse of a place in it, so the greatest is the latest batch's earliest action.
#[derive(Default)]
struct Reservation {
    read: AtomicU64,
    write: AtomicU64,
}

/// Every thread works out the same queue and batches for itself.
#[derive(Default)]
pub struct Worker {
    /// The players who have lost, or were passed over, and then the first who has not had a turn.
    queue: Vec<u32>,
    next: u32,
    batches: u64,
    /// The logical time at which this batch begins.
    time: u32,
    /// This thread's attempts that write: their places in the batch, and their parts of `reads`.
    writers: Vec<(usize, Range<usize>)>,
    attempts: Vec<Attempt>,
    reads: Vec<usize>,
}

impl BatchStrategy for Aria {
    const INFO: Info = Info::new("aria", "Aria: batches run on a snapshot, and losers run again. One world on any threads, and parallel inside a crowd.")
        .family(Family::Deterministic)
        .parameters(&[
            Parameter::new("batch", "The most actions that run on one snapshot", SMALLEST_BATCH as u32..=4096, 256),
            Parameter::new("cell", "The side of the cells that are reserved as one, in world units", 4..=256, 8),
        ])
        .counters(&["batches", "serial_actions"]);

    type Worker = Worker;

    fn new(setup: &Setup) -> Self {
        let (keys, largest_batch) =
            (Keys::new(setup, setup.parameter("cell")), setup.parameter("batch") as usize);
        let losers = Table::new(largest_batch.div_ceil(64).max(setup.threads));
        Self { keys, largest_batch, reservations: Table::new(keys.count()), losers }
    }

    fn run(&self, stage: &mut Stage<'_>, worker: &mut Worker) {
        (worker.next, worker.time) = (0, 0);
        let mut size = self.largest_batch;
        while let count @ 1.. = worker.fill(size, stage.actions()) {
            let lost = self.run_batch(stage, worker, count);
            if 2 * lost > count && count <= SMALLEST_BATCH {
                worker.fall_back(stage);
            } else if 2 * lost > count {
                size = (count / 2).max(SMALLEST_BATCH);
            } else if 8 * lost < count {
                size = (2 * size).min(self.largest_batch);
            }
        }
    }
}

impl Worker {
    /// Makes the queue at least so long, if there are actions left. Gives how many of them are to run.
    fn fill(&mut self, size: usize, actions: u32) -> usize {
        let end = actions.min(self.next + size.saturating_sub(self.queue.len()) as u32);
        self.queue.extend(std::mem::replace(&mut self.next, end)..end);
        self.queue.len().min(size)
    }

    fn fall_back(&mut self, stage: &mut Stage<'_>) {
        let count = self.fill(FALLBACK, stage.actions());
        if stage.thread() == 0 {
            stage.count(SERIAL_ACTIONS, count as u64);
            for &player in &self.queue[..count] {
                let action = stage.action(player);
                action.take_ticket_at(self.time);
                action.perform();
            }
        }
        self.queue.drain(..count);
        self.time += 1;
        stage.barrier();
    }
}

impl Aria {
    /// Runs the first `count` of the queue, and leaves the losers there. Gives their number.
    fn run_batch(&self, stage: &mut Stage<'_>, worker: &mut Worker, count: usize) -> usize {
        let width = count.div_ceil(stage.threads()).min(64);
        let shares = (stage.thread()..count.div_ceil(width)).step_by(stage.threads());
        stage.count(BATCHES, u64::from(stage.thread() == 0));
        worker.batches += 1;
        worker.writers.clear();
        worker.reads.clear();
        for place in shares.clone().flat_map(|share| share * width..count.min((share + 1) * width)) {
            self.execute(stage.action(worker.queue[place]), worker, place);
        }
        stage.barrier();

        let mut writers = (0..worker.writers.len()).peekable();
        for share in shares {
            let mut lost = 0;
            while let Some(index) = writers.next_if(|&index| worker.writers[index].0 / width == share) {
                lost |=
                    u64::from(!self.commit(stage, worker, index, count)) << (worker.writers[index].0 % width);
            }
            self.losers[share].store(lost, Relaxed);
        }
        stage.barrier();

        let mut kept = 0;
        for share in 0..count.div_ceil(width) {
            let mut lost = self.losers[share].load(Relaxed);
            while lost != 0 {
                worker.queue[kept] = worker.queue[share * width + lost.trailing_zeros() as usize];
                (kept, lost) = (kept + 1, lost & (lost - 1));
            }
        }
        charge(kept / 2);
        worker.queue.drain(kept..count);
        worker.time += 2 * count as u32 + 1;
        kept
    }

    fn execute(&self, action: &mut Action<'_>, worker: &mut Worker, place: usize) {
        let Worker { writers, attempts, reads, batches, time, .. } = worker;
        if attempts.len() == writers.len() {
            attempts.push(Attempt::default());
        }
        let (attempt, start) = (&mut attempts[writers.len()], reads.len());
        let Ok(()) = action.attempt(&mut Reader { keys: self.keys, reads }, attempt);
        charge(10 + reads.len() - start);
        if attempt.is_read_only() {
            reads.truncate(start);
            action.take_ticket_at(*time);
            return action.commit(attempt);
        }
        let claim = claim_of(*batches, place);
        let reserve =
            |word: &AtomicU64| _ = (word.load(Relaxed) < claim).then(|| word.fetch_max(claim, Relaxed));
        reads[start..].iter().for_each(|&key| reserve(&self.reservations[key].read));
        self.keys.written(attempt).for_each(|key| reserve(&self.reservations[key].write));
        writers.push((place, start..reads.len()));
    }

    /// Says whether the worker's writer at `index` could commit.
    fn commit(&self, stage: &mut Stage<'_>, worker: &Worker, index: usize, count: usize) -> bool {
        let ((place, reads), attempt) = (worker.writers[index].clone(), &worker.attempts[index]);
        let (action, claim) = (stage.action(worker.queue[place]), claim_of(worker.batches, place));
        let earlier = |word: &AtomicU64| Some(word.load(Relaxed)).filter(|&theirs| theirs > claim);
        let writer = |key: usize| earlier(&self.reservations[key].write);
        let read_after_write = worker.reads[reads].iter().find_map(|&key| writer(key));
        let has_earlier_reader =
            || self.keys.written(attempt).any(|key| earlier(&self.reservations[key].read).is_some());
        if let Some(rival) =
            self.keys.written(attempt).find_map(writer).or(read_after_write.filter(|_| has_earlier_reader()))
        {
            action.abort(attempt, Cause::Validation, Some(worker.queue[!(rival as u32) as usize]));
            return false;
        }
        // Those who missed an earlier action's write come before it, the latest first. The others follow in order.
        let rank = if read_after_write.is_some() { count - place } else { count + 1 + place };
        action.take_ticket_at(worker.time + rank as u32);
        action.commit(attempt);
        true
    }
}

fn claim_of(batch: u64, place: usize) -> u64 {
    batch << 32 | u64::from(!(place as u32))
}

struct Reader<'a> {
    keys: Keys,
    reads: &'a mut Vec<usize>,
}

impl Reads for Reader<'_> {
    type Conflict = Infallible;

    #[inline]
    fn query(&mut self, action: &mut Action<'_>, area: Rect, found: &mut Found) -> Result<(), Infallible> {
        self.reads.extend(self.keys.of_area(area));
        ().query(action, area, found)
    }

    #[inline]
    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<u8, Infallible> {
        self.reads.push(self.keys.of_amount(entity));
        Ok(action.amount(entity))
    }
}
