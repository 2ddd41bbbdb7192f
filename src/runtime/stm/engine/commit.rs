//! Committing: lock the writes, settle with readers, decide, and release.

use super::super::stats::Cause;
use super::attempt::{Read, Write};
use super::peer::Status;
use super::units::Record;
use super::{Abort, Attempt, Watch};
use crate::runtime::primitives::{AtomicU64, Ordering, store_load_order};

/// Proof that the transaction has committed, so that its writes may be made.
#[must_use]
pub struct Decision {
    /// Its place in the order of effect, if tickets are drawn.
    pub ticket: u64,
    /// Under `Tl2`, the version that its writes get.
    version: Option<u64>,
}

impl<W: Watch> Attempt<'_, W> {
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
                self.clear_readers(self.context.writes[index].unit)?;
            }
        }
        Ok(())
    }

    /// The point at which the transaction takes effect, or fails for the last time.
    #[inline(always)]
    pub fn decide(&mut self, tickets: Option<&AtomicU64>) -> Result<Decision, Abort> {
        let ticket = tickets.map_or(0, |tickets| tickets.fetch_add(1, Ordering::SeqCst));
        if self.policy.visible_readers {
            if !self.me.try_change(Status::active(self.context.attempts), Status::COMMITTED) {
                self.check_status()?;
            }
            return Ok(Decision { ticket, version: None });
        }
        // Without tickets, a transaction that only read takes effect at `time`, and one that finds
        // the clock unmoved has nothing to fear. A ticket claims that the reads hold now.
        let writes = !self.context.writes.is_empty();
        let now = if writes { self.engine.clock.fetch_add(1, Ordering::SeqCst) } else { self.context.time };
        if tickets.is_some() || now != self.context.time {
            store_load_order();
            self.validate()?;
        }
        self.context.time = now + u64::from(writes);
        Ok(Decision { ticket, version: Some(now + 1) })
    }

    /// Adds a unit that the write-back is about to bring into use, and that nobody can have reached.
    pub fn adopt(&mut self, unit: usize, _proof: &Decision) {
        let table = &self.engine.units;
        table.set(unit, table.get(unit).owned_by(self.thread, true));
        self.context.writes.push(Write { unit, holds_lock: true });
    }

    /// Comes once the writes are made, with `Release`. The marks go when the attempt is dropped.
    #[inline(always)]
    pub fn finish(&mut self, decision: Decision) {
        let table = &self.engine.units;
        for write in self.context.writes.iter().filter(|write| write.holds_lock) {
            if W::ON {
                table.note_writer(write.unit, self.me.label());
            }
            table.set(write.unit, Record(decision.version.unwrap_or(table.get(write.unit).version() + 1)));
        }
        self.context.stats.count_commit(
            self.context.retries,
            self.context.units_read,
            self.context.writes.len() as u32,
        );
        self.context.writes.clear();
    }

    /// Takes the unit of one write, or seals it if it is ours already.
    #[inline(always)]
    pub(super) fn lock(&mut self, index: usize, sealed: bool) -> Result<(), Abort> {
        let (table, unit) = (&self.engine.units, self.context.writes[index].unit);
        loop {
            let record = table.get(unit);
            let ours = record.owned_by(self.thread, sealed);
            match record.owner() {
                Some(owner) if owner != self.thread => self.contend_for_lock(owner, unit)?,
                _ if record == ours => return Ok(()),
                owner if table.try_replace(unit, record, ours) => {
                    self.context.writes[index].holds_lock |= owner.is_none();
                    store_load_order();
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    /// Aborts or outwaits every other reader of a unit that we have sealed.
    #[inline(always)]
    pub(super) fn clear_readers(&mut self, unit: usize) -> Result<(), Abort> {
        for reader in 0..self.engine.peers.len() {
            if reader != self.thread && self.engine.units.is_marked(unit, reader) {
                self.contend_with_reader(reader, unit)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn validate(&mut self) -> Result<(), Abort> {
        let is_settled = |read: &Read| {
            read.units.len() > 1 && self.engine.units.are_settled_by(self.context.time, read.units.clone())
        };
        match self
            .context
            .reads
            .iter()
            .filter(|read| !is_settled(read))
            .find_map(|read| self.stale_unit(read))
        {
            None => Ok(()),
            Some(unit) => Err(self.fail(Cause::Validation, self.blame(unit))),
        }
    }

    /// A unit of `read` that has been written since, or is about to be.
    #[inline(always)]
    pub(super) fn stale_unit(&self, read: &Read) -> Option<usize> {
        let (table, mut units) = (&self.engine.units, read.units.clone());
        if !self.policy.visible_readers {
            return units.find(|&unit| {
                let record = table.get(unit);
                record.0 > self.context.time
                    && (record.version() > self.context.time || record.sealed_against(self.thread).is_some())
            });
        }
        // Seals first: a writer that releases between the two looks has changed the sum.
        let sealed = units.find(|&unit| table.get(unit).sealed_against(self.thread).is_some());
        sealed.or_else(|| {
            (table.version_sum(read.units.clone()) != read.version_sum).then_some(read.units.start)
        })
    }
}
