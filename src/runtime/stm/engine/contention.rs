//! What happens when two transactions meet: who waits, who aborts, and why no wait lasts for ever.

use super::super::stats::Cause;
use super::descriptor::Status;
use super::{Abort, Attempt, Conflict, ConflictListener};
use crate::runtime::primitives::{Backoff, Instant, Ordering, store_load_order};

/// Locks are not fair, so a wait alone could be overtaken for ever. An attempt that has been held up
/// this often aborts, which in the end lets it run alone.
const MOST_HOLD_UPS: u32 = 32;

impl<W: ConflictListener> Attempt<'_, W> {
    /// Returns once `owner` has let go of `orec`.
    #[cold]
    pub(super) fn contend_for_lock(&mut self, owner: usize, orec: usize) -> Result<(), Abort> {
        // An invisible reader cannot be aborted from outside, so the loser has to abort itself.
        if !self.policy.visible_readers && self.policy.older_wins && !self.is_older_than(owner) {
            return Err(self.fail(Cause::Contention, self.blame(orec)));
        }
        let table = self.orecs();
        self.wait_for(owner, orec, self.policy.older_wins, || table.get(orec).owner() != Some(owner))
    }

    /// Returns once `reader` can no longer act on what it read under `orec`.
    #[cold]
    pub(super) fn contend_with_reader(&mut self, reader: usize, orec: usize) -> Result<(), Abort> {
        let (table, descriptor) = (self.orecs(), &*self.engine.descriptors[reader]);
        // A doomed writer should take nobody with it.
        self.check_status()?;
        let may_abort = self.policy.aborts_readers && (!self.policy.older_wins || self.is_older_than(reader));
        let doom = Status::aborted(Cause::Invalidated, orec, self.me.label());
        // The status is read before the mark, so the mark belongs to that attempt or a later one.
        // A reader that has committed is past aborting, and is waited for: it may be writing back.
        let is_gone = || {
            let status = descriptor.status(W::CORES);
            !table.is_marked(orec, reader)
                || status.abort_reason().is_some()
                || may_abort && status.is_active() && descriptor.try_change(W::CORES, status, doom)
        };
        if is_gone() { Ok(()) } else { self.wait_for(reader, orec, false, is_gone) }
    }

    /// Waits until `is_over`. With `wounds`, a younger rival is aborted to hurry it up.
    #[cold]
    pub(super) fn wait_for(
        &mut self,
        rival: usize,
        orec: usize,
        wounds: bool,
        is_over: impl Fn() -> bool,
    ) -> Result<(), Abort> {
        let (since, descriptor) = (Instant::now(), &*self.engine.descriptors[rival]);
        let conflict = Conflict { orec: Some(orec), rival: Some(descriptor.label()) };
        if self.me.age().is_none() {
            self.me.introduce(W::CORES, self.me.label(), self.engine.next_age());
        }
        self.me.set_awaits(Some(rival));
        let (mut backoff, mut version) = (Backoff::default(), None);
        let result = loop {
            let (status, now) = (descriptor.status(W::CORES), self.orecs().get(orec).version());
            if version.replace(now) != Some(now)
                && let Err(abort) = self.count_hold_up(conflict)
            {
                break Err(abort);
            }
            if is_over() {
                break Ok(());
            }
            if let Err(abort) = self.check_status() {
                break Err(abort);
            }
            if wounds && self.policy.visible_readers && status.is_active() && self.is_older_than(rival) {
                descriptor.try_change(
                    W::CORES,
                    status,
                    Status::aborted(Cause::Contention, orec, self.me.label()),
                );
            }
            // While a wait is short, the chain of waits is more likely stale than a cycle.
            if (W::ON || !backoff.is_spinning()) && self.is_youngest_in_cycle() {
                break Err(self.fail(Cause::Deadlock, conflict));
            }
            self.watch.blocked();
            backoff.snooze();
        };
        self.me.set_awaits(None);
        self.count_wait(conflict, since);
        result
    }

    /// Counts a wait, or a commit that got in ahead of this attempt.
    pub(super) fn count_hold_up(&mut self, conflict: Conflict) -> Result<(), Abort> {
        self.context.hold_ups += 1;
        if self.context.hold_ups > MOST_HOLD_UPS {
            Err(self.fail(Cause::Contention, conflict))
        } else {
            Ok(())
        }
    }

    fn is_older_than(&self, rival: usize) -> bool {
        self.me.age().unwrap_or(u64::MAX) < self.engine.descriptors[rival].age().unwrap_or(u64::MAX)
    }

    /// Follows who waits for whom. Every member of a cycle does this, and just one finds itself the youngest.
    fn is_youngest_in_cycle(&self) -> bool {
        let descriptors = &self.engine.descriptors;
        let chain = std::iter::successors(self.me.awaits(), |&thread| descriptors[thread].awaits())
            .take(descriptors.len());
        chain
            .take_while(|&thread| thread == self.thread || !self.is_older_than(thread))
            .any(|thread| thread == self.thread)
    }

    /// Waits, holding nothing, while others run alone.
    #[cold]
    pub(super) fn stand_aside(&mut self) {
        self.me.retire(W::CORES);
        let engine = self.engine;
        self.wait_for_all(|| !engine.has_irrevocable(W::CORES));
    }

    /// Shuts out new transactions, and waits for those that are running. Nothing can then abort this one.
    #[cold]
    pub(super) fn go_alone(&mut self) {
        let engine = self.engine;
        let ticket = engine.irrevocable[0].fetch_add(1, Ordering::SeqCst);
        store_load_order();
        self.wait_for_all(|| engine.irrevocable[1].load(Ordering::SeqCst) == ticket);
        self.context.runs_alone = true;
        self.context.stats.ran_alone += 1;
        for descriptor in &engine.descriptors {
            self.wait_for_all(|| descriptor.status(W::CORES) == Status::IDLE);
        }
    }

    fn wait_for_all(&mut self, is_over: impl Fn() -> bool) {
        if is_over() {
            return;
        }
        let (since, mut backoff) = (Instant::now(), Backoff::default());
        while !is_over() {
            self.watch.blocked();
            backoff.snooze();
        }
        self.count_wait(Conflict { orec: None, rival: None }, since);
    }

    fn count_wait(&mut self, conflict: Conflict, since: Instant) {
        self.context.stats.waits += 1;
        self.context.stats.waited += since.elapsed();
        self.watch.waited(conflict, since);
    }
}
