//! Committing: lock the writes, settle with readers, decide, and release.

use super::super::stats::Cause;
use super::attempt::{Read, Write};
use super::descriptor::Status;
use super::orecs::Record;
use super::{Abort, Attempt, ConflictListener};
use crate::runtime::primitives::native::AtomicU64;
use crate::runtime::primitives::{Ordering, store_load_order};

/// Proof that the transaction has committed, so that its writes may be made.
#[must_use]
pub struct Decision {
    /// Its place in the order of effect, if tickets are drawn.
    pub ticket: u64,
    /// Under `Tl2`, the version that its writes get.
    version: Option<u64>,
}

impl<W: ConflictListener> Attempt<'_, W> {
    /// After this, no other transaction can read or write what this one writes.
    #[inline(always)]
    pub fn lock_writes(&mut self) -> Result<(), Abort> {
        self.check_not_failed()?;
        if self.policy.clears_early {
            return Ok(());
        }
        for index in 0..self.context.writes.len() {
            self.lock(index, true)?;
        }
        if self.policy.visible_readers {
            for index in 0..self.context.writes.len() {
                self.clear_readers(self.context.writes[index].orec)?;
            }
        }
        Ok(())
    }

    /// The point at which the transaction takes effect, or fails for the last time.
    #[inline(always)]
    pub fn decide(&mut self, tickets: Option<&AtomicU64>) -> Result<Decision, Abort> {
        let ticket = tickets.map_or(0, |tickets| tickets.fetch_add(1, Ordering::SeqCst));
        if self.policy.visible_readers {
            if !self.me.try_change(W::CORES, Status::active(self.context.attempts), Status::COMMITTED) {
                self.check_status()?;
            }
            return Ok(Decision { ticket, version: None });
        }
        // Without tickets, a transaction that only read takes effect at `time`, and one that finds
        // the clock unmoved has nothing to fear. A ticket claims that the reads hold now.
        let writes = !self.context.writes.is_empty();
        if writes && self.policy.defers_clock {
            // A reader whose time covers this version took that time after we had locked.
            let now = self.engine.clock.on(W::CORES).load(Ordering::SeqCst);
            let (table, time, thread) = (self.orecs(), self.context.time, self.thread);
            let holds = |record: Record| {
                record.0 <= time || record.version() <= time && record.owner() == Some(thread)
            };
            for read in &self.context.reads {
                if read.orecs.end != read.orecs.start + 1 || !holds(table.get(read.orecs.start)) {
                    self.validate_slowly()?;
                    break;
                }
            }
            return Ok(Decision { ticket, version: Some(now + 1) });
        }
        let now = if writes {
            self.engine.clock.on(W::CORES).fetch_add(1, Ordering::SeqCst)
        } else {
            self.context.time
        };
        if tickets.is_some() || now != self.context.time {
            store_load_order();
            self.validate()?;
        }
        self.context.time = now + u64::from(writes);
        Ok(Decision { ticket, version: Some(now + 1) })
    }

    /// Adds an orec that the write-back is about to bring into use, and that nobody can have reached.
    pub fn adopt(&mut self, orec: usize, _proof: &Decision) {
        let table = self.orecs();
        table.set(orec, table.get(orec).owned_by(self.thread, true));
        self.context.writes.push(Write { orec, holds_lock: true });
    }

    /// Comes once the writes are made, with `Release`. The marks go when the attempt is dropped.
    #[inline(always)]
    pub fn finish(&mut self, decision: Decision) {
        let table = self.orecs();
        for write in self.context.writes.iter().filter(|write| write.holds_lock) {
            if W::ON {
                self.engine.orecs.note_writer(write.orec, self.me.label());
            }
            table.set(write.orec, Record(decision.version.unwrap_or(table.get(write.orec).version() + 1)));
        }
        let context = &mut *self.context;
        if !context.is_uncounted {
            context.stats.count_commit(context.retries, context.orecs_read, context.writes.len() as u32);
        }
        self.context.writes.clear();
    }

    /// Takes the orec of one write, or makes its lock exclusive if it is ours already.
    #[inline(always)]
    pub(super) fn lock(&mut self, index: usize, exclusive: bool) -> Result<(), Abort> {
        let (table, orec) = (self.orecs(), self.context.writes[index].orec);
        loop {
            let record = table.get(orec);
            let ours = record.owned_by(self.thread, exclusive);
            match record.owner() {
                Some(owner) if owner != self.thread => self.contend_for_lock(owner, orec)?,
                _ if record == ours => return Ok(()),
                owner if table.try_replace(orec, record, ours) => {
                    self.context.writes[index].holds_lock |= owner.is_none();
                    store_load_order();
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    /// Aborts or outwaits every other reader of an orec that we have locked exclusively.
    #[inline(always)]
    pub(super) fn clear_readers(&mut self, orec: usize) -> Result<(), Abort> {
        for reader in 0..self.engine.descriptors.len() {
            if reader != self.thread && self.orecs().is_marked(orec, reader) {
                self.contend_with_reader(reader, orec)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn validate_slowly(&mut self) -> Result<(), Abort> {
        self.validate()
    }

    #[inline(always)]
    pub(super) fn validate(&mut self) -> Result<(), Abort> {
        let is_settled = |read: &Read| {
            read.orecs.len() > 1 && self.orecs().are_settled_by(self.context.time, read.orecs.clone())
        };
        match self
            .context
            .reads
            .iter()
            .filter(|read| !is_settled(read))
            .find_map(|read| self.stale_orec(read))
        {
            None => Ok(()),
            Some(orec) => Err(self.fail(Cause::Validation, self.blame(orec))),
        }
    }

    /// An orec of `read` that has been written since, or is about to be.
    #[inline(always)]
    pub(super) fn stale_orec(&self, read: &Read) -> Option<usize> {
        let (table, mut orecs) = (self.orecs(), read.orecs.clone());
        if !self.policy.visible_readers {
            return orecs.find(|&orec| {
                let record = table.get(orec);
                record.0 > self.context.time
                    && (record.version() > self.context.time
                        || record.exclusive_against(self.thread).is_some())
            });
        }
        // Locks first: a writer that releases between the two looks has changed the sum.
        let exclusive = orecs.find(|&orec| table.get(orec).exclusive_against(self.thread).is_some());
        exclusive.or_else(|| {
            (table.version_sum(read.orecs.clone()) != read.version_sum).then_some(read.orecs.start)
        })
    }
}
