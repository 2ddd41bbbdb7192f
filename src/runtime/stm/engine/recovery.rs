//! After a conflict: how much of the transaction is thrown away, and when it tries again.

use super::super::stats::Cause;
use super::attempt::Savepoint;
use super::orecs::Record;
use super::{Attempt, Conflict, ConflictListener};
use crate::runtime::primitives::{Backoff, Ordering};

/// A transaction that has aborted this often runs alone.
pub const ABORTS_BEFORE_IRREVOCABLE: u32 = 8;

impl<W: ConflictListener> Attempt<'_, W> {
    /// Undoes what a conflict spoilt. Gives the step to go on from; the caller drops its own
    /// record of that step and the later ones.
    #[cold]
    pub fn recover(&mut self) -> usize {
        let (cause, conflict) =
            self.context.failure.take().unwrap_or((Cause::Validation, Conflict { orec: None, rival: None }));
        self.context.retries += 1;
        self.context.stats.aborts[cause as usize] += 1;
        if let Some(since) = self.context.stopwatch.started() {
            self.watch.aborted(cause, conflict, since);
        }
        // Losing a lock or a cycle is cured only by letting go of everything.
        let is_stale_read = matches!(cause, Cause::Invalidated | Cause::Validation);
        let may_keep_steps =
            self.policy.partial_rollback && is_stale_read && self.context.retries < ABORTS_BEFORE_IRREVOCABLE;
        let step = if may_keep_steps { self.first_spoilt_step() } else { 0 };
        self.roll_back_to(step);
        self.context.stats.wasted += self.context.stopwatch.lap();
        if step > 0 {
            self.context.stats.partial_rollbacks += 1;
            return step;
        }
        self.me.retire(W::CORES);
        if self.context.retries >= ABORTS_BEFORE_IRREVOCABLE && !self.context.runs_alone {
            self.go_alone();
        } else if !self.policy.older_wins {
            self.pause();
        }
        self.start();
        0
    }

    /// The earliest step that read anything now invalid, or the latest step if none did.
    fn first_spoilt_step(&mut self) -> usize {
        // Active again first: a writer that passed us over as aborted still holds its exclusive lock or has
        // changed the version, and any later one will abort us anew.
        self.become_active();
        W::CORES.fence(Ordering::SeqCst);
        let now = self.engine.clock.load(Ordering::SeqCst);
        let stale = self.context.reads.iter().position(|read| self.stale_orec(read).is_some());
        self.context.time = now;
        self.context
            .savepoints
            .iter()
            .rposition(|savepoint| savepoint.reads <= stale.unwrap_or(usize::MAX))
            .unwrap_or(0)
    }

    /// Drops the writes, locks and marks of `step` and those after it, and the locks of a failed commit.
    fn roll_back_to(&mut self, step: usize) {
        let kept = if step == 0 { Savepoint::default() } else { self.context.savepoints[step] };
        let table = self.orecs();
        for (index, write) in self.context.writes.iter_mut().enumerate().filter(|(_, write)| write.holds_lock)
        {
            let free = Record(table.get(write.orec).version());
            write.holds_lock = index < kept.writes && self.policy.owns_early;
            table.set(
                write.orec,
                if write.holds_lock {
                    free.owned_by(self.thread, self.policy.locks_out_readers_early)
                } else {
                    free
                },
            );
        }
        self.context.writes.truncate(kept.writes);
        self.forget_reads_since(kept);
        self.context.savepoints.truncate(step);
    }

    #[inline(always)]
    fn forget_reads_since(&mut self, kept: Savepoint) {
        self.orecs().restore_marks(&mut self.context.marks, kept.marks);
        self.context.reads.truncate(kept.reads);
        self.context.orecs_read = kept.orecs_read;
    }

    #[cold]
    fn clean_up_after_trouble(&mut self) {
        self.roll_back_to(0);
        (self.context.retries, self.context.failure) = (0, None);
        if std::mem::take(&mut self.context.runs_alone) {
            self.engine.irrevocable[1].fetch_add(1, Ordering::SeqCst);
        }
    }

    /// Longer after each abort, and not the same on two threads that aborted each other.
    fn pause(&mut self) {
        let jitter = (self.context.attempts + self.thread as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 62;
        let mut backoff = Backoff::default();
        (0..self.context.retries + jitter as u32).for_each(|_| backoff.snooze());
    }
}

/// Also the way out of a panic, which thus leaves no lock held.
impl<W: ConflictListener> Drop for Attempt<'_, W> {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.context.writes.is_empty() | (self.context.retries > 0) | self.context.failure.is_some() {
            self.clean_up_after_trouble();
        }
        self.forget_reads_since(Savepoint::default());
        self.context.savepoints.clear();
        self.me.retire(W::CORES);
    }
}
