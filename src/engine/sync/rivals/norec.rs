//! Dalessandro, Spear and Scott, "NOrec: Streamlining STM by Abolishing Ownership Records" (PPoPP 2010).
//!
//! One sequence lock orders all commits. A transaction logs the values that it has read, and whenever the lock has moved
//! on it reads them all again and compares. So there is no metadata for each location, and no false conflict.
//!
//! Where ours departs: the value of a query is the set of entities that it found, so asking again also catches a player
//! who has moved into the box.

use std::ops::Range;
use synquake::plugin::Ordering::{Acquire, Relaxed, Release, SeqCst};
use synquake::plugin::{
    Action, AtomicU32, AtomicU64, Attempt, Cause, Entity, Family, Found, Info, Reads, Rect, Setup, Strategy,
    charge,
};

const VALIDATIONS: usize = 0;

#[derive(Default)]
pub struct NoRec {
    /// Odd while a commit writes back.
    sequence: AtomicU64,
    /// The player of the latest commit, for the overlays.
    writer: AtomicU32,
    /// The sequence as the frame began.
    first: u64,
}

#[derive(Default)]
pub struct Log {
    /// A value of the sequence at which all that is logged held.
    snapshot: u64,
    /// Each with its part of `seen`.
    queries: Vec<(Rect, Range<usize>)>,
    seen: Vec<Entity>,
    amounts: Vec<(Entity, u8)>,
    again: Found,
    sorted: [Vec<Entity>; 2],
}

impl Strategy for NoRec {
    const INFO: Info = Info::new(
        "norec",
        "NOrec: one sequence lock, and after every commit the others compare what they have read, by value.",
    )
    .family(Family::Optimistic)
    .counters(&["validations"]);

    type Worker = (Log, Attempt);

    fn new(_: &Setup) -> Self {
        Self::default()
    }

    fn begin_frame(&mut self) {
        self.first = self.sequence.load(Relaxed);
    }

    fn run(&self, action: &mut Action<'_>, (log, attempt): &mut Self::Worker) {
        loop {
            log.queries.clear();
            log.seen.clear();
            log.amounts.clear();
            log.snapshot = self.settled(action);
            let mut transaction = Transaction { shared: self, log };
            match action.attempt(&mut transaction, attempt).and_then(|()| transaction.commit(action, attempt))
            {
                Ok(()) => return,
                Err(rival) => action.abort(attempt, Cause::Validation, Some(rival)),
            }
        }
    }
}

impl NoRec {
    /// Waits until no commit is under way.
    #[inline]
    fn settled(&self, action: &mut Action<'_>) -> u64 {
        let mut now = self.sequence.load(Acquire);
        if now % 2 == 1 {
            action.wait(Some(self.writer.load(Relaxed)), || {
                now = self.sequence.load(Acquire);
                now.is_multiple_of(2)
            });
        }
        now
    }
}

/// Its errors are the player who was in the way.
struct Transaction<'a> {
    shared: &'a NoRec,
    log: &'a mut Log,
}

impl Transaction<'_> {
    #[inline]
    fn is_current(&self) -> bool {
        self.shared.sequence.load(Acquire) == self.log.snapshot
    }

    #[cold]
    fn validate(&mut self, action: &mut Action<'_>) -> Result<(), u32> {
        loop {
            action.count(VALIDATIONS, 1);
            let Log { snapshot, queries, seen, amounts, again, sorted } = self.log;
            *snapshot = self.shared.settled(action);
            if amounts.iter().any(|&(entity, amount)| action.amount(entity) != amount) {
                return Err(self.shared.writer.load(Relaxed));
            }
            for (area, part) in queries.iter() {
                action.scan(*area, again);
                difference(&seen[part.clone()], again, sorted).map_or(Ok(()), Err)?;
            }
            if self.is_current() {
                return Ok(());
            }
        }
    }

    #[inline]
    fn commit(&mut self, action: &mut Action<'_>, attempt: &Attempt) -> Result<(), u32> {
        let NoRec { sequence, writer, first } = self.shared;
        if attempt.is_read_only() {
            action.take_ticket_at((self.log.snapshot - first) as u32);
            action.commit(attempt);
            return Ok(());
        }
        while sequence.compare_exchange(self.log.snapshot, self.log.snapshot + 1, SeqCst, Relaxed).is_err() {
            self.validate(action)?;
        }
        writer.store(action.player().id(), Relaxed);
        action.take_ticket_at((self.log.snapshot + 1 - first) as u32);
        action.commit(attempt);
        sequence.store(self.log.snapshot + 2, Release);
        Ok(())
    }
}

impl Reads for Transaction<'_> {
    type Conflict = u32;

    #[inline]
    fn query(&mut self, action: &mut Action<'_>, area: Rect, found: &mut Found) -> Result<(), u32> {
        action.scan(area, found);
        while !self.is_current() {
            self.validate(action)?;
            action.scan(area, found);
        }
        let start = self.log.seen.len();
        self.log.seen.extend(found.iter());
        self.log.queries.push((area, start..self.log.seen.len()));
        charge(1 + found.iter().len() / 16);
        Ok(())
    }

    #[inline]
    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<u8, u32> {
        let mut amount = action.amount(entity);
        while !self.is_current() {
            self.validate(action)?;
            amount = action.amount(entity);
        }
        self.log.amounts.push((entity, amount));
        Ok(amount)
    }
}

/// A player who is in one answer and not in the other. The same entities may come in another order.
fn difference(before: &[Entity], now: &Found, sorted: &mut [Vec<Entity>; 2]) -> Option<u32> {
    charge(1 + before.len() / 4);
    if now.iter().eq(before.iter().copied()) {
        return None;
    }
    charge(4 * before.len());
    sorted.iter_mut().for_each(Vec::clear);
    sorted[0].extend_from_slice(before);
    sorted[1].extend(now.iter());
    for entities in sorted.iter_mut() {
        entities.sort_unstable_by_key(|entity| entity.id());
        entities.dedup();
    }
    let same = sorted[0].iter().zip(&sorted[1]).take_while(|(one, other)| one == other).count();
    sorted.iter().filter_map(|entities| Some(entities.get(same)?.id())).min()
}
