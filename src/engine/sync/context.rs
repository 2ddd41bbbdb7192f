//! The context in which a strategy runs an action. Recording, tickets and stepping happen in here, so that
//! a strategy need only say what it locks or checks.

use super::recorder::Probe;
use super::schedule::{Finding, Schedule, Stepped, YieldPoint, Yielder};
use super::write_set::{Deferred, Scans, WriteSet};
use crate::engine::game::{Access, ActionBuffers, Direct, Outcome, Request, Rules};
use crate::engine::probe::{AbortCause, ConflictKind, Contested, Counters};
use crate::engine::world::{EntityId, NodeId, Rect, World};
use crate::runtime::primitives::native::AtomicU64;
use crate::runtime::primitives::{Backoff, Instant, Ordering, SpinLock};

/// What all workers share in a request stage.
#[derive(Clone, Copy)]
pub struct FrameContext<'a> {
    pub world: &'a World,
    pub rules: &'a Rules,
    /// If present, every action draws from it at the point where it takes effect. That costs a simulated core nothing,
    /// so that an audit or a history changes no figure.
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
    #[inline(always)]
    pub(super) fn perform<P: Probe, A: Access>(
        &self,
        thread: usize,
        request: &Request,
        access: &mut A,
    ) -> Result<Outcome, A::Conflict> {
        if P::ON {
            self.rules.perform::<true, _>(
                self.world,
                request,
                &mut Stepped(self.yielder::<P>(thread), access),
            )
        } else if P::SCRIPTS {
            self.rules.perform::<true, _>(self.world, request, access)
        } else {
            self.rules.perform::<false, _>(self.world, request, access)
        }
    }
}

pub struct ActionContext<'a, P> {
    pub frame: FrameContext<'a>,
    pub thread: usize,
    /// What the player has asked for.
    pub request: &'a Request,
    /// The ticket of the action's latest attempt.
    pub ticket: u64,
    pub buffers: &'a mut ActionBuffers,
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

    #[inline]
    pub fn player(&self) -> EntityId {
        self.request.player.id()
    }

    #[inline]
    pub fn world(&self) -> &'a World {
        self.frame.world
    }

    /// A box round all that the action could possibly touch.
    #[inline(always)]
    pub fn area_of_interest(&self) -> Rect {
        let (rules, request) = (self.frame.rules, self.request);
        if P::SCRIPTS {
            rules.area_of_interest::<true>(request)
        } else {
            rules.area_of_interest::<false>(request)
        }
    }

    /// Whether the action may follow a script. It is known when the strategy is compiled.
    #[inline(always)]
    pub fn may_be_scripted(&self) -> bool {
        P::SCRIPTS
    }

    /// Draws the ticket and runs the rules straight on the world. No other action may be able to disturb this one.
    #[inline(always)]
    pub fn perform(&mut self) -> Outcome {
        self.draw_ticket();
        let access = &mut Direct { world: self.frame.world, buffers: self.buffers };
        let Ok(outcome) = self.frame.perform::<P, _>(self.thread, self.request, access);
        outcome
    }

    /// Runs the rules with their writes held back, to be committed next. `scans` hears of each list that they scan.
    #[inline(always)]
    pub fn perform_deferred(&mut self, scans: impl Scans) -> (Outcome, WriteSet) {
        if P::SCRIPTS {
            // What is there of this player is of an attempt that was thrown away.
            let (player, effects) = (self.player(), &mut self.buffers.effects);
            effects.truncate(
                effects.iter().rposition(|effect| effect.player.id() != player).map_or(0, |last| last + 1),
            );
        }
        let mut access = Deferred::new(self.frame.world, self.buffers, self.request.player, scans);
        let Ok(outcome) = self.frame.perform::<P, _>(self.thread, self.request, &mut access);
        (outcome, access.write_set)
    }

    /// Marks the start of a commit, where the stepper may run the other thread.
    #[inline]
    pub fn begin_commit(&self) {
        self.yielder().before(YieldPoint::Commit);
    }

    /// Lists the leaves that the action could possibly touch, in tree order.
    #[inline(always)]
    pub fn leaves_in_tree_order(&self, leaves: &mut Vec<NodeId>) {
        leaves.clear();
        self.world().layout().leaves_under(self.area_of_interest(), |leaf| leaves.push(leaf));
        // One row or column is visited in tree order already.
        if leaves.len() > 3 {
            leaves.sort_unstable();
        }
    }

    /// Takes one of a strategy's own locks: calls `try_take` until that succeeds. `holder` names who is in the way.
    #[inline]
    pub fn acquire(
        &mut self,
        over: Contested,
        holder: impl FnOnce() -> Option<EntityId>,
        mut try_take: impl FnMut() -> bool,
    ) {
        self.yielder().before(YieldPoint::Lock(over));
        if !try_take() {
            self.wait_until(holder(), over, |_| try_take());
        }
    }

    /// Records that the action holds the leaves of its area of interest.
    #[inline]
    pub fn note_leaves_held(&mut self) {
        if P::ON {
            let held = self.world().layout().cover(self.area_of_interest());
            self.probe.locked(|| held);
        }
    }

    /// Records that the action holds the whole world, until the guard calls `release`.
    #[inline]
    pub fn holding_world<F: FnMut()>(&mut self, release: F) -> Held<'a, ReleaseOnDrop<F>> {
        let (held, world) = (self.until_the_end(ReleaseOnDrop(release)), self.world());
        self.probe.locked(|| world.map.bounds());
        held
    }

    /// Takes a lock that stands for the whole world.
    #[inline]
    pub fn lock_world<'l>(
        &mut self,
        lock: &'l SpinLock,
    ) -> Held<'a, ReleaseOnDrop<impl FnMut() + use<'l, P>>> {
        self.yielder().before(YieldPoint::Lock(Contested::World));
        self.lock(lock, Contested::World);
        self.holding_world(|| lock.unlock(P::CORES))
    }

    /// Makes the release of `locks` a step of its own.
    #[inline]
    pub(super) fn until_the_end<L>(&self, locks: L) -> Held<'a, L> {
        Held { yielder: self.yielder(), _locks: locks }
    }

    /// Takes a lock, and accounts for the wait if there is one.
    #[inline]
    pub fn lock(&mut self, lock: &SpinLock, over: Contested) {
        if let Err(holder) = lock.try_lock(P::CORES, self.player().0) {
            self.wait_for_lock(lock, holder, over);
        }
    }

    #[cold]
    fn wait_for_lock(&mut self, lock: &SpinLock, holder: u32, over: Contested) {
        let (since, yielder) = (Instant::now(), self.yielder());
        lock.lock(self.player().0, || yielder.before(YieldPoint::Wait));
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

    /// Starts to time an attempt, so that an abort can say how much work it threw away.
    #[inline]
    pub fn start_timing(&self, stopwatch: &mut crate::runtime::stm::stats::Stopwatch) {
        stopwatch.start(P::ON);
    }

    /// Whether this frame is being recorded. What only serves to name a rival can be left out otherwise.
    #[inline]
    pub fn is_recorded(&self) -> bool {
        P::ON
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

/// The locks that an action holds to its end. Dropping it releases them.
#[must_use]
pub struct Held<'a, L> {
    yielder: Yielder<'a>,
    /// A field, so that they are released even if the yield point unwinds.
    _locks: L,
}

impl<L> Drop for Held<'_, L> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.yielder.schedule.is_some() && !std::thread::panicking() {
            self.yielder.before(YieldPoint::Unlock);
        }
    }
}

/// Runs a closure when it goes out of scope, so that a panic leaves no lock held.
pub struct ReleaseOnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for ReleaseOnDrop<F> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0();
    }
}
