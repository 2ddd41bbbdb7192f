//! A running transaction: its beginning, its reads and its writes.

use super::super::stats::{Cause, Stats, Stopwatch};
use super::descriptor::{Descriptor, Status};
use super::orecs::Orecs;
use super::{Abort, Conflict, ConflictListener, Engine, Policy};
use crate::runtime::primitives::{Cores, Ordering, store_load_order};
use std::ops::Range;

/// Catching up validates every read again. Past this many, it counts as a hold-up, or a long scan among busy writers
/// could take time in proportion to the square of its length.
const LONG_READ_SET: usize = 1024;

/// One thread's logs and counts, kept from one transaction to the next so that they stop allocating.
#[derive(Default)]
pub struct Context {
    pub stats: Stats,
    /// Nobody will look at the counts of commits, or at the times.
    pub is_uncounted: bool,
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
    pub(super) orecs_read: u32,
    pub(super) retries: u32,
    pub(super) hold_ups: u32,
    pub(super) runs_alone: bool,
    /// Set by whatever returned `Abort`, and kept until `recover`, so that ignoring it changes nothing.
    pub(super) failure: Option<(Cause, Conflict)>,
}

/// Logged only where it may be validated: under `Tl2`, or under partial rollback.
pub(super) struct Read {
    pub orecs: Range<usize>,
    /// Of visible reads.
    pub version_sum: u64,
}

pub(super) struct Write {
    pub orec: usize,
    /// This entry took the orec's lock, and must give it back. A repeated write does not.
    pub holds_lock: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Savepoint {
    pub reads: usize,
    pub writes: usize,
    pub marks: usize,
    pub orecs_read: u32,
}

/// A transaction, through all its retries. Dropping it gives back all that it holds.
pub struct Attempt<'a, W: ConflictListener> {
    pub(super) engine: &'a Engine,
    pub(super) policy: Policy,
    pub(super) thread: usize,
    pub(super) me: &'a Descriptor,
    pub(super) context: &'a mut Context,
    pub watch: W,
}

impl Context {
    /// For use with another engine, which has another clock.
    pub fn forget_time(&mut self) {
        self.time = 0;
    }
}

impl Engine {
    /// The attempt must be started before it is used.
    ///
    /// `label` names the transaction to its rivals' watchers. No two threads may use one `thread` at once.
    #[inline(always)]
    pub fn prepare<'a, W: ConflictListener>(
        &'a self,
        thread: usize,
        context: &'a mut Context,
        label: u32,
        watch: W,
    ) -> Attempt<'a, W> {
        let me = &*self.descriptors[thread];
        me.introduce(W::CORES, label, if self.policy.older_wins { self.next_age() } else { 0 });
        if !context.is_uncounted {
            context.stopwatch.start(W::ON);
        }
        Attempt { engine: self, policy: self.policy, thread, me, context, watch }
    }

    pub(super) fn next_age(&self) -> u64 {
        self.births.fetch_add(1, Ordering::Relaxed) + 1
    }

    #[inline(always)]
    pub(super) fn has_irrevocable(&self, cores: Cores) -> bool {
        self.irrevocable[0].on(cores).load(Ordering::SeqCst)
            != self.irrevocable[1].on(cores).load(Ordering::SeqCst)
    }
}

impl<'a, W: ConflictListener> Attempt<'a, W> {
    #[inline(always)]
    pub(super) fn orecs(&self) -> Orecs<'a> {
        self.engine.orecs.on(W::CORES)
    }

    /// An irrevocable transaction draws its ticket and then looks for active threads; we announce ourselves and then
    /// look for a ticket. One of the two must see the other.
    #[inline(always)]
    pub fn start(&mut self) {
        self.become_active();
        while self.engine.has_irrevocable(W::CORES) && !self.context.runs_alone {
            self.stand_aside();
            self.become_active();
        }
    }

    #[inline(always)]
    pub(super) fn become_active(&mut self) {
        (self.context.attempts, self.context.hold_ups) = (self.context.attempts + 1, 0);
        self.me.announce(W::CORES, Status::active(self.context.attempts));
        store_load_order();
    }

    /// Notes where a step begins, so that a conflict can come back to it.
    #[inline(always)]
    pub fn begin_step(&mut self) {
        if self.policy.partial_rollback {
            let Context { reads, writes, marks, savepoints, orecs_read, .. } = self.context;
            savepoints.push(Savepoint {
                reads: reads.len(),
                writes: writes.len(),
                marks: marks.len(),
                orecs_read: *orecs_read,
            });
        }
    }

    /// [`open_read`](Self::open_read), `load` and [`confirm`](Self::confirm) in one, for the usual case of an invisible reader
    /// and an orec that is settled. Otherwise it has done nothing.
    #[inline(always)]
    pub fn try_read<R>(&mut self, orec: usize, load: impl FnOnce() -> Option<R>) -> Option<R> {
        let (table, time) = (self.orecs(), self.context.time);
        if self.policy.visible_readers || table.get(orec).0 > time {
            return None;
        }
        let loaded = load().filter(|_| table.get(orec).0 <= time)?;
        self.context.orecs_read = self.context.orecs_read.wrapping_add(1);
        self.context.reads.push(Read { orecs: orec..orec + 1, version_sum: 0 });
        Some(loaded)
    }

    /// Comes before loading what `orecs` guard. The range must not be empty.
    #[inline(always)]
    pub fn open_read(&mut self, orecs: Range<usize>) -> Result<(), Abort> {
        let mut version_sum = 0;
        if self.policy.visible_readers {
            version_sum = self.mark(orecs.clone())?;
        } else if !self.orecs().are_settled_by(self.context.time, orecs.clone()) {
            self.catch_up(orecs.clone())?;
        }
        self.context.orecs_read = self.context.orecs_read.saturating_add(orecs.len() as u32);
        if !self.policy.visible_readers || self.policy.partial_rollback {
            self.context.reads.push(Read { orecs, version_sum });
        }
        Ok(())
    }

    /// We mark and then look for an exclusive lock; a writer takes it and then looks for marks. The fence makes
    /// sure that one of the two sees the other.
    #[inline(always)]
    fn mark(&mut self, orecs: Range<usize>) -> Result<u64, Abort> {
        let (table, marked) = (self.orecs(), self.context.marks.len());
        loop {
            table.mark(self.thread, orecs.clone(), &mut self.context.marks);
            W::CORES.fence(Ordering::SeqCst);
            if !table.may_be_exclusive(orecs.clone()) || !self.await_release(orecs.clone(), marked)? {
                return Ok(if self.policy.partial_rollback { table.version_sum(orecs) } else { 0 });
            }
        }
    }

    /// Waits for one writer that has locked exclusively any of `orecs`, and says whether there was one. New marks
    /// are taken back first, or that writer would wait for them in turn.
    #[cold]
    fn await_release(&mut self, orecs: Range<usize>, marked: usize) -> Result<bool, Abort> {
        let (table, thread) = (self.orecs(), self.thread);
        let Some((orec, owner)) =
            orecs.into_iter().find_map(|orec| Some((orec, table.get(orec).exclusive_against(thread)?)))
        else {
            return Ok(false);
        };
        table.restore_marks(&mut self.context.marks, marked);
        self.wait_for(owner, orec, self.policy.older_wins, || {
            table.get(orec).exclusive_against(thread) != Some(owner)
        })?;
        Ok(true)
    }

    /// Under `Tl2`, moves `time` on to the present, if all that was read so far still holds.
    #[cold]
    fn catch_up(&mut self, orecs: Range<usize>) -> Result<(), Abort> {
        while !self.orecs().are_settled_by(self.context.time, orecs.clone()) {
            if !self.await_release(orecs.clone(), 0)? {
                let mut now = self.engine.clock.load(Ordering::SeqCst);
                if self.policy.defers_clock && !self.orecs().are_settled_by(now, orecs.clone()) {
                    now = self.engine.clock.fetch_max(now + 1, Ordering::SeqCst).max(now + 1);
                }
                store_load_order();
                self.validate()?;
                self.context.time = now;
                if self.context.reads.len() > LONG_READ_SET
                    || !self.orecs().are_settled_by(now, orecs.clone())
                {
                    self.count_hold_up(self.blame(orecs.start))?;
                }
            }
        }
        Ok(())
    }

    /// Comes after loading what `orecs` guard, with `Acquire`, and before acting on it. A writer
    /// aborts us, or takes the lock, before it writes; so if we loaded its data, we see that here.
    #[inline(always)]
    pub fn confirm(&mut self, orecs: Range<usize>) -> Result<(), Abort> {
        if self.policy.visible_readers {
            self.check_status()
        } else if self.orecs().are_settled_by(self.context.time, orecs.clone()) {
            Ok(())
        } else {
            // The orec may have been released unchanged since, and the load still cannot be trusted.
            let orec = self.stale_orec(&Read { orecs: orecs.clone(), version_sum: 0 }).unwrap_or(orecs.start);
            Err(self.fail(Cause::Validation, self.blame(orec)))
        }
    }

    /// Each orec that this attempt has read, with the version that it read.
    pub fn versions_read(&mut self) -> Result<Vec<(usize, u64)>, Abort> {
        let table = self.orecs();
        let mut orecs: Vec<usize> = if self.policy.visible_readers {
            self.context.marks.iter().flat_map(|&(word, old)| table.marked_since(word, old)).collect()
        } else {
            self.context.reads.iter().flat_map(|read| read.orecs.clone()).collect()
        };
        orecs.sort_unstable();
        orecs.dedup();
        let versions = orecs.into_iter().map(|orec| (orec, table.get(orec).version())).collect();
        // They are the versions that were read only if the reads still hold.
        if self.policy.visible_readers { self.check_status() } else { self.validate() }.map(|()| versions)
    }

    /// Declares a write to what `orec` guards. Eager protocols lock it here.
    #[inline(always)]
    pub fn open_write(&mut self, orec: usize) -> Result<(), Abort> {
        self.context.writes.push(Write { orec, holds_lock: false });
        if self.policy.owns_early {
            self.lock(self.context.writes.len() - 1, self.policy.locks_out_readers_early)?;
            if self.policy.clears_early {
                self.clear_readers(orec)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn check_status(&mut self) -> Result<(), Abort> {
        match self.me.status(W::CORES).abort_reason() {
            None => Ok(()),
            Some((cause, conflict)) => Err(self.fail(cause, conflict)),
        }
    }

    /// Gives the `Abort` again, if the caller has ignored one.
    #[inline(always)]
    pub fn check_not_failed(&self) -> Result<(), Abort> {
        if self.context.failure.is_some() { Err(Abort(())) } else { Ok(()) }
    }

    /// Dooms this attempt. The first reason is the one that counts.
    #[cold]
    pub fn fail(&mut self, cause: Cause, conflict: Conflict) -> Abort {
        self.context.failure.get_or_insert((cause, conflict));
        Abort(())
    }

    pub(super) fn blame(&self, orec: usize) -> Conflict {
        let owner = self.orecs().get(orec).owner().filter(|&owner| owner != self.thread);
        Conflict {
            orec: Some(orec),
            rival: owner
                .map(|owner| self.engine.descriptors[owner].label())
                .or(self.engine.orecs.last_writer(orec)),
        }
    }
}
