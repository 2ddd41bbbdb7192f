//! What a strategy has at hand while one worker runs its actions.

use super::recorder::Probe;
use super::schedule::{Finding, Schedule, Stepped, YieldPoint, Yielder};
use crate::engine::game::{Access, Direct, Outcome, Request, Rules};
use crate::engine::probe::{AbortCause, ConflictKind, Contested, Counters};
use crate::engine::world::{EntityId, QueryBuffer, World};
use crate::runtime::primitives::{AtomicU64, Backoff, Instant, Ordering, SpinLock};

/// What all workers share in a request stage.
#[derive(Clone, Copy)]
pub struct FrameContext<'a> {
    pub world: &'a World,
    pub rules: &'a Rules,
    /// If present, every action draws from it at the point where it takes effect.
    pub tickets: Option<&'a AtomicU64>,
    /// Heeded only in a recorded frame.
    pub schedule: Option<&'a dyn Schedule>,
}

impl<'a> FrameContext<'a> {
    #[inline]
    pub(super) fn yielder<P: Probe>(&self, thread: usize) -> Yielder<'a> {
        Yielder { schedule: self.schedule.filter(|_| P::ON), thread }
    }

    /// Runs the rules.
    #[inline]
    pub(super) fn perform<P: Probe, A: Access>(
        &self,
        thread: usize,
        request: &Request,
        access: &mut A,
    ) -> Result<Outcome, A::Conflict> {
        if P::ON {
            self.rules.perform(self.world, request, &mut Stepped(self.yielder::<P>(thread), access))
        } else {
            self.rules.perform(self.world, request, access)
        }
    }
}

pub struct ActionContext<'a, P> {
    pub frame: FrameContext<'a>,
    pub thread: usize,
    /// Whose action is running.
    pub player: EntityId,
    /// The ticket of that action's latest attempt.
    pub ticket: u64,
    pub found: &'a mut QueryBuffer,
    pub counters: &'a mut Counters,
    pub probe: &'a mut P,
}

impl<'a, P: Probe> ActionContext<'a, P> {
    #[inline]
    pub fn yielder(&self) -> Yielder<'a> {
        self.frame.yielder::<P>(self.thread)
    }

    #[inline]
    pub fn draw_ticket(&mut self) {
        if let Some(tickets) = self.frame.tickets {
            self.ticket = tickets.fetch_add(1, Ordering::SeqCst);
        }
    }

    /// Runs an action that nothing can disturb, or whose strategy does not care.
    #[inline]
    pub fn perform_directly(&mut self, request: &Request) -> Outcome {
        self.draw_ticket();
        let Ok(outcome) = self.frame.perform::<P, _>(
            self.thread,
            request,
            &mut Direct { world: self.frame.world, found: self.found },
        );
        outcome
    }

    /// Takes a lock, and accounts for the wait if there is one.
    #[inline]
    pub fn lock(&mut self, lock: &SpinLock, over: Contested) {
        if let Err(holder) = lock.try_lock(self.player.0) {
            self.wait_for_lock(lock, holder, over);
        }
    }

    #[cold]
    fn wait_for_lock(&mut self, lock: &SpinLock, holder: u32, over: Contested) {
        let (since, yielder) = (Instant::now(), self.yielder());
        lock.lock(self.player.0, || yielder.before(YieldPoint::Wait));
        self.count_wait(Some(EntityId(holder)), over, since);
    }

    /// Waits for `other` to get out of the way.
    #[cold]
    pub fn wait_until(
        &mut self,
        other: Option<EntityId>,
        over: Contested,
        mut is_over: impl FnMut(&Backoff) -> bool,
    ) {
        let (since, mut backoff) = (Instant::now(), Backoff::default());
        while !is_over(&backoff) {
            self.yielder().before(YieldPoint::Wait);
            backoff.snooze();
        }
        self.count_wait(other, over, since);
    }

    fn count_wait(&mut self, other: Option<EntityId>, over: Contested, since: Instant) {
        self.counters.lock_waits += 1;
        self.counters.wait_ns += since.elapsed().as_nanos() as u64;
        self.probe.conflict(ConflictKind::Wait, other, over, since);
    }

    /// Accounts for an attempt that `stopwatch` was timing.
    #[cold]
    pub fn count_abort(
        &mut self,
        cause: AbortCause,
        other: Option<EntityId>,
        over: Contested,
        stopwatch: &mut crate::runtime::stm::stats::Stopwatch,
    ) {
        self.counters.aborts_by_cause[cause as usize] += 1;
        if let Some(since) = stopwatch.started() {
            self.probe.conflict(ConflictKind::Abort(cause), other, over, since);
        }
        self.counters.wasted_ns += stopwatch.lap().as_nanos() as u64;
        self.yielder().found(|| Finding::Aborted(cause));
    }
}

/// Runs a closure when it goes out of scope, so that a panic leaves no lock held.
pub struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    #[inline]
    fn drop(&mut self) {
        self.0();
    }
}
