//! A running transaction: its beginning, its reads and its writes.

use super::super::stats::{Cause, Stats, Stopwatch};
use super::peer::{Peer, Status};
use super::{Abort, Clash, Engine, Policy, Watch};
use crate::runtime::primitives::{Ordering, fence, store_load_order};
use std::ops::Range;

/// One thread's logs and counts, kept from one transaction to the next so that they stop allocating.
#[derive(Default)]
pub struct Context {
    pub stats: Stats,
    pub(super) attempts: u64,
    pub(super) reads: Vec<Read>,
    pub(super) writes: Vec<Write>,
    /// The mark words that this attempt changed, with their old values.
    pub(super) marks: Vec<(usize, u64)>,
    /// Where each step began. Kept only under partial rollback.
    pub(super) savepoints: Vec<Savepoint>,
    pub(super) stopwatch: Stopwatch,
    /// Under `Tl2`, a value of the clock at which all reads so far hold together. Any past value
    /// will do to begin with, so it is carried over, and a transaction need not fetch the clock.
    pub(super) time: u64,
    pub(super) units_read: u32,
    pub(super) retries: u32,
    pub(super) hold_ups: u32,
    pub(super) runs_alone: bool,
    /// Set by whatever returned `Abort`, and kept until `recover`, so that ignoring it changes nothing.
    pub(super) failure: Option<(Cause, Clash)>,
}

/// Logged only where it may be validated: under `Tl2`, or under partial rollback.
pub(super) struct Read {
    pub units: Range<usize>,
    /// Of visible reads.
    pub version_sum: u64,
}

pub(super) struct Write {
    pub unit: usize,
    /// This entry took the unit's lock, and must give it back. A repeated write does not.
    pub holds_lock: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Savepoint {
    pub reads: usize,
    pub writes: usize,
    pub marks: usize,
    pub units_read: u32,
}

/// A transaction, through all its retries. Dropping it gives back all that it holds.
pub struct Attempt<'a, W: Watch> {
    pub(super) engine: &'a Engine,
    pub(super) policy: Policy,
    pub(super) thread: usize,
    pub(super) me: &'a Peer,
    pub(super) context: &'a mut Context,
    pub watch: W,
}

impl Engine {
    /// The attempt must be started before it is used.
    ///
    /// `label` names the transaction to its rivals' watchers. No two threads may use one `thread` at once.
    #[inline(always)]
    pub fn prepare<'a, W: Watch>(
        &'a self,
        thread: usize,
        context: &'a mut Context,
        label: u32,
        watch: W,
    ) -> Attempt<'a, W> {
        let me = &*self.peers[thread];
        me.introduce(label, if self.policy.older_wins { self.next_age() } else { 0 });
        context.stopwatch.start(W::ON);
        Attempt { engine: self, policy: self.policy, thread, me, context, watch }
    }

    pub(super) fn next_age(&self) -> u64 {
        self.births.fetch_add(1, Ordering::Relaxed) + 1
    }

    #[inline(always)]
    pub(super) fn has_soloist(&self) -> bool {
        self.solo[0].load(Ordering::SeqCst) != self.solo[1].load(Ordering::SeqCst)
    }
}

impl<W: Watch> Attempt<'_, W> {
    /// A soloist draws its ticket and then looks for active threads; we announce ourselves and then
    /// look for a ticket. One of the two must see the other.
    #[inline(always)]
    pub fn start(&mut self) {
        self.become_active();
        while self.engine.has_soloist() && !self.context.runs_alone {
            self.stand_aside();
            self.become_active();
        }
    }

    #[inline(always)]
    pub(super) fn become_active(&mut self) {
        (self.context.attempts, self.context.hold_ups) = (self.context.attempts + 1, 0);
        self.me.announce(Status::active(self.context.attempts));
        store_load_order();
    }

    /// Notes where a step begins, so that a conflict can come back to it.
    #[inline(always)]
    pub fn begin_step(&mut self) {
        if self.policy.partial_rollback {
            let Context { reads, writes, marks, savepoints, units_read, .. } = self.context;
            savepoints.push(Savepoint {
                reads: reads.len(),
                writes: writes.len(),
                marks: marks.len(),
                units_read: *units_read,
            });
        }
    }

    /// Comes before loading what `units` guard. The range must not be empty.
    #[inline(always)]
    pub fn open_read(&mut self, units: Range<usize>) -> Result<(), Abort> {
        let mut version_sum = 0;
        if self.policy.visible_readers {
            version_sum = self.mark(units.clone())?;
        } else if !self.engine.units.are_settled_by(self.context.time, units.clone()) {
            self.catch_up(units.clone())?;
        }
        self.context.units_read = self.context.units_read.saturating_add(units.len() as u32);
        if !self.policy.visible_readers || self.policy.partial_rollback {
            self.context.reads.push(Read { units, version_sum });
        }
        Ok(())
    }

    /// We mark and then look for a seal; a writer seals and then looks for marks. The fence makes
    /// sure that one of the two sees the other.
    #[inline(always)]
    fn mark(&mut self, units: Range<usize>) -> Result<u64, Abort> {
        let (table, marked) = (&self.engine.units, self.context.marks.len());
        loop {
            table.mark(self.thread, units.clone(), &mut self.context.marks);
            fence(Ordering::SeqCst);
            if !table.may_be_sealed(units.clone()) || !self.await_unsealed(units.clone(), marked)? {
                return Ok(if self.policy.partial_rollback { table.version_sum(units) } else { 0 });
            }
        }
    }

    /// Waits for one writer that has sealed any of `units`, and says whether there was one. New marks
    /// are taken back first, or that writer would wait for them in turn.
    #[cold]
    fn await_unsealed(&mut self, units: Range<usize>, marked: usize) -> Result<bool, Abort> {
        let (table, thread) = (&self.engine.units, self.thread);
        let Some((unit, owner)) =
            units.into_iter().find_map(|unit| Some((unit, table.get(unit).sealed_against(thread)?)))
        else {
            return Ok(false);
        };
        table.restore_marks(&mut self.context.marks, marked);
        self.wait_for(owner, unit, self.policy.older_wins, || {
            table.get(unit).sealed_against(thread) != Some(owner)
        })?;
        Ok(true)
    }

    /// Under `Tl2`, moves `time` on to the present, if all that was read so far still holds.
    #[cold]
    fn catch_up(&mut self, units: Range<usize>) -> Result<(), Abort> {
        while !self.engine.units.are_settled_by(self.context.time, units.clone()) {
            if !self.await_unsealed(units.clone(), 0)? {
                let now = self.engine.clock.load(Ordering::SeqCst);
                self.validate()?;
                self.context.time = now;
                if !self.engine.units.are_settled_by(now, units.clone()) {
                    self.count_hold_up(self.blame(units.start))?;
                }
            }
        }
        Ok(())
    }

    /// Comes after loading what `units` guard, with `Acquire`, and before acting on it. A writer
    /// aborts us, or takes the lock, before it writes; so if we loaded its data, we see that here.
    #[inline(always)]
    pub fn confirm(&mut self, units: Range<usize>) -> Result<(), Abort> {
        if self.policy.visible_readers {
            self.check_status()
        } else if self.engine.units.are_settled_by(self.context.time, units.clone()) {
            Ok(())
        } else {
            // The unit may have been released unchanged since, and the load still cannot be trusted.
            let unit = self.stale_unit(&Read { units: units.clone(), version_sum: 0 }).unwrap_or(units.start);
            Err(self.fail(Cause::Validation, self.blame(unit)))
        }
    }

    /// Declares a write to what `unit` guards. Eager protocols lock it here.
    #[inline(always)]
    pub fn open_write(&mut self, unit: usize) -> Result<(), Abort> {
        self.context.writes.push(Write { unit, holds_lock: false });
        if self.policy.owns_early {
            self.lock(self.context.writes.len() - 1, self.policy.seals_early)?;
            if self.policy.clears_early {
                self.clear_readers(unit)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn check_status(&mut self) -> Result<(), Abort> {
        match self.me.status().abort_reason() {
            None => Ok(()),
            Some((cause, clash)) => Err(self.fail(cause, clash)),
        }
    }

    /// Gives the `Abort` again, if the caller has ignored one.
    #[inline(always)]
    pub fn check_not_failed(&self) -> Result<(), Abort> {
        if self.context.failure.is_some() { Err(Abort(())) } else { Ok(()) }
    }

    /// Dooms this attempt. The first reason is the one that counts.
    #[cold]
    pub fn fail(&mut self, cause: Cause, clash: Clash) -> Abort {
        self.context.failure.get_or_insert((cause, clash));
        Abort(())
    }

    pub(super) fn blame(&self, unit: usize) -> Clash {
        let owner = self.engine.units.get(unit).owner().filter(|&owner| owner != self.thread);
        Clash {
            unit: Some(unit),
            rival: owner
                .map(|owner| self.engine.peers[owner].label())
                .or(self.engine.units.last_writer(unit)),
        }
    }
}
