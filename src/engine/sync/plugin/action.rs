//! One player's action, as a plug-in runs it. Counting, recording and stepping happen in here.

use super::attempt::Attempt;
use super::data::{Entity, Found, Rect};
use crate::engine::config::Work;
use crate::engine::game::{Access, ActionBuffers, Choice, Request};
use crate::engine::probe::{ConflictKind, ConflictRecord, Contested, Verdict};
use crate::engine::sync::context::{FrameContext, ReleaseOnDrop};
use crate::engine::sync::list_locks::PerNode;
use crate::engine::sync::recorder::{Recorder, Timing, worked_ps};
use crate::engine::sync::schedule::{Finding, Stepped, YieldPoint, Yielder};
use crate::engine::sync::stm::abort_cause;
use crate::engine::sync::strategy::Log;
use crate::engine::sync::write_set::WriteSet;
use crate::engine::world::{self, EntityId, NodeId, charge};
use crate::runtime::primitives::{Backoff, Cores, Instant, Ordering, SpinLock, native};
use crate::runtime::stm::Cause;
use crate::runtime::stm::stats::Stopwatch;
use std::convert::Infallible;
use std::ops::Range;

/// What filling an [`Attempt`] costs a simulated core. It is the difference that one real thread shows.
const ATTEMPT_STEPS: usize = 12;

/// What the adapter keeps for each worker.
#[derive(Default)]
pub(super) struct Local {
    /// `None` during an attempt.
    buffers: Option<Box<ActionBuffers>>,
    spare: Attempt,
    stopwatch: Stopwatch,
}

/// What all workers know of an action under a batch strategy, which may pass it from one to another.
#[derive(Default)]
pub(super) struct Progress {
    pub is_committed: native::AtomicBool,
    pub aborts: native::AtomicU32,
    /// When its first attempt began, plus one.
    pub began_ns: native::AtomicU64,
}

/// One player's action in one frame, and the strategy's way to the shared world.
///
/// A strategy [attempts](Self::attempt) the action until an attempt is free of conflicts, takes its
/// [ticket](Self::take_ticket), and [commits](Self::commit) it. The frame must equal its actions run one at a time in
/// the order of their tickets. The audit checks that, and saves and rewinding rest on it.
pub struct Action<'a> {
    pub(super) frame: FrameContext<'a>,
    thread: usize,
    lists: &'a PerNode<SpinLock>,
    pub(super) log: &'a mut Log,
    recorder: Option<&'a mut Recorder>,
    local: &'a mut Local,
    request: Request,
    /// Present under a batch strategy.
    progress: Option<&'a Progress>,
    ticket: Option<u64>,
    pub(super) is_committed: bool,
    timing: Timing,
    locked_at_ns: u64,
    waited_ns: u64,
}

impl<'a> Action<'a> {
    pub(super) fn new(
        frame: FrameContext<'a>,
        thread: usize,
        lists: &'a PerNode<SpinLock>,
        log: &'a mut Log,
        recorder: Option<&'a mut Recorder>,
        local: &'a mut Local,
    ) -> Self {
        local.buffers.get_or_insert_default();
        let (request, timing) = (Choice::default().of(world::Entity::default()), Timing::default());
        let (progress, ticket, is_committed, locked_at_ns, waited_ns) = Default::default();
        Self {
            frame,
            thread,
            lists,
            log,
            recorder,
            local,
            request,
            progress,
            ticket,
            is_committed,
            timing,
            locked_at_ns,
            waited_ns,
        }
    }

    #[inline]
    pub(super) fn begin(&mut self, request: Request) {
        (self.request, self.ticket, self.is_committed, self.timing.aborts) = (request, None, false, 0);
        if let Some(recorder) = &mut self.recorder {
            let now = recorder.read_clock();
            self.timing = Timing { time_ns: now..now, ..Timing::default() };
        }
    }

    #[inline]
    pub(super) fn begin_in_batch(&mut self, request: Request, progress: &'a Progress) {
        self.begin(request);
        self.progress = Some(progress);
    }

    /// Comes when a strategy that runs action by action has returned.
    #[inline]
    pub(super) fn end(&mut self) {
        assert!(self.is_committed, "the strategy did not commit the action of player {}", self.player().id());
        if let Some(recorder) = &mut self.recorder {
            self.timing.time_ns.end = recorder.read_clock();
            self.timing.held_ns =
                self.timing.locked.map_or(0, |_| self.timing.time_ns.end - self.locked_at_ns);
            recorder.timings.push(self.timing.clone());
        }
    }

    #[inline]
    pub(super) fn yielder(&self) -> Yielder<'a> {
        Yielder { schedule: self.frame.schedule, thread: self.thread }
    }

    /// Whose action it is, where that player stood when the frame began.
    #[inline]
    pub fn player(&self) -> Entity {
        Entity(self.request.player)
    }

    /// The thread that is running it, counted from 0.
    #[inline]
    pub fn thread(&self) -> usize {
        self.thread
    }

    /// A box round all that the action could possibly touch.
    #[inline]
    pub fn area(&self) -> Rect {
        Rect::of(self.frame.rules.area_of_interest::<true>(&self.request))
    }

    /// Replaces what `found` holds with the entities that overlap `area` now.
    ///
    /// Other threads may commit meanwhile. The scan then still finds every entity that stays where it is.
    #[inline(always)]
    pub fn scan(&self, area: Rect, found: &mut Found) {
        found.0.clear();
        if area.inner().overlaps(self.frame.world.map.bounds()) {
            self.frame.world.tree.query(area.inner(), &mut found.0);
        }
    }

    /// An entity's life, food or strength now.
    #[inline]
    pub fn amount(&self, entity: Entity) -> u8 {
        self.frame.world.amount(entity.0.id())
    }

    /// Runs the game's rules, reading through `reads`. Nothing is written but `attempt`.
    ///
    /// The rules bear any view of the world, even one that no serial order gives.
    ///
    /// # Errors
    /// `reads` reported a conflict. The attempt can then only be [aborted](Self::abort).
    #[inline]
    pub fn attempt<R: Reads>(&mut self, reads: &mut R, attempt: &mut Attempt) -> Result<(), R::Conflict> {
        let (FrameContext { world, rules, .. }, request, yielder) =
            (self.frame, self.request, self.yielder());
        let mut buffers = self.local.buffers.take().expect("an attempt cannot be made inside another");
        let is_recorded = self.recorder.is_some();
        self.local.stopwatch.start(is_recorded);
        if is_recorded {
            self.begin_recording(attempt);
        }
        let write_set = WriteSet::new(world, request.player);
        let mut access = Redirected { reads, action: self, buffers: &mut buffers, write_set, count: 0 };
        let outcome = if is_recorded || rules.has_scripts() {
            rules.perform::<true, _>(world, &request, &mut Stepped(yielder, &mut access))
        } else {
            rules.perform::<false, _>(world, &request, &mut access)
        };
        let Redirected { write_set, count, .. } = access;
        let (from, to) = (Entity(write_set.relocation.old), Entity(write_set.relocation.new));
        (attempt.outcome, attempt.reads) = (outcome.as_ref().ok().copied(), count);
        attempt.moved = write_set.moves.then_some((from, to));
        attempt.amounts.clear();
        write_set.life().into_iter().for_each(|life| attempt.amounts.push((from, life)));
        write_set
            .targets(&buffers.written, |target, _, amount| attempt.amounts.push((Entity(target), amount)));
        attempt.effects.clear();
        if attempt.effects.capacity() < buffers.effects.len() {
            // A batch keeps an attempt for each action, so each should grow but once.
            attempt.effects.reserve(buffers.effects.capacity().min(64));
            attempt.amounts.reserve(attempt.effects.capacity());
        }
        attempt.effects.append(&mut buffers.effects);
        self.local.buffers = Some(buffers);
        if self.progress.is_some() {
            attempt.lost_ns = self.local.stopwatch.lap().as_nanos() as u64;
        }
        if let Some(recorder) = &mut self.recorder {
            charge(Work::Step, ATTEMPT_STEPS);
            (attempt.time_ns.end, attempt.worked_ps) =
                (recorder.read_clock(), worked_ps() - attempt.worked_ps);
            attempt.waited_ns = self.waited_ns;
        }
        outcome.map(|_| yielder.before(YieldPoint::Commit))
    }

    #[cold]
    fn begin_recording(&mut self, attempt: &mut Attempt) {
        let now = self.recorder.as_mut().map_or(0, |recorder| recorder.read_clock());
        (attempt.thread, attempt.time_ns, attempt.worked_ps, self.waited_ns) =
            (self.thread, now..now, worked_ps(), 0);
        if let Some(progress) = self.progress {
            _ = progress.began_ns.compare_exchange(0, now + 1, Ordering::Relaxed, Ordering::Relaxed);
        }
        charge(Work::Action, 1);
    }

    /// Fixes the action's place in the frame's serial order: after every action that has taken its ticket already.
    ///
    /// An optimistic strategy takes it after it has locked its writes and before it validates its reads. The last ticket
    /// before the commit is the one that counts, and a commit takes one if there is none.
    #[inline]
    pub fn take_ticket(&mut self) {
        self.take_ticket_at(0);
    }

    /// The same for a strategy whose serial order is a logical one. A frame's actions are ranked by `time`, and those
    /// with equal times by when they took their tickets.
    #[inline]
    pub fn take_ticket_at(&mut self, time: u32) {
        self.ticket =
            self.frame.tickets.map(|next| u64::from(time) << 32 | next.fetch_add(1, Ordering::SeqCst));
    }

    /// Makes the attempt's writes, and counts the action as done.
    ///
    /// The strategy must see to it that no other action reads or writes the same places and amounts meanwhile.
    ///
    /// # Panics
    /// The action is committed already, or the attempt is another action's or did not run to its end.
    #[inline]
    pub fn commit(&mut self, attempt: &Attempt) {
        let (world, id) = (self.frame.world, self.request.player.id());
        let outcome = attempt.outcome.filter(|outcome| outcome.player.id() == id);
        let outcome =
            outcome.expect("the strategy committed an attempt that is unfinished, or another action's");
        let was_committed = match self.progress {
            Some(progress) => progress.is_committed.swap(true, Ordering::Relaxed),
            None => std::mem::replace(&mut self.is_committed, true),
        };
        assert!(!was_committed, "the strategy committed the action of player {} twice", id.0);
        if self.ticket.is_none() {
            self.take_ticket();
        }
        self.yielder().before(YieldPoint::WriteBack);
        attempt.amounts().for_each(|(entity, amount)| world.set_amount(entity.0.id(), amount));
        if let Some((from, to)) = attempt.moved {
            let relocation = world.tree.plan(from.0, to.0.at());
            if relocation.changes_list() {
                self.change_list(relocation.old_home, || world.tree.unlink(relocation.old_home, from.0));
                self.change_list(relocation.new_home, || world.tree.link(relocation.new_home, to.0, |_| ()));
            } else {
                self.change_list(relocation.old_home, || world.tree.relocate(relocation, |_| ()));
            }
        }
        if let Some(progress) = self.progress {
            self.timing.aborts = progress.aborts.load(Ordering::Relaxed);
            self.log.committed.push(self.request);
        }
        let log = &mut *self.log;
        log.outcomes.push(outcome);
        log.tickets.extend(self.ticket);
        log.buffers.effects.extend_from_slice(&attempt.effects);
        log.histograms.add(
            self.timing.aborts,
            attempt.reads as usize,
            attempt.amounts.len() + usize::from(attempt.moved.is_some()),
        );
        (log.counters.actions, log.counters.commits) = (log.counters.actions + 1, log.counters.commits + 1);
        if let Some(recorder) = &mut self.recorder {
            recorder.note_commit(attempt.worked_ps);
            if let Some(progress) = self.progress {
                let (time_ns, began) =
                    (attempt.time_ns.clone(), progress.began_ns.load(Ordering::Relaxed) - 1);
                let pending_ns =
                    (recorder.read_clock().saturating_sub(began)).saturating_sub(time_ns.end - time_ns.start);
                recorder.timings.push(Timing { time_ns, pending_ns, ..self.timing.clone() });
            }
        }
    }

    /// Attempts the action on the world as it is, and commits it. It is for a strategy that has locked its [area](Self::area).
    pub fn perform(&mut self) {
        let mut attempt = std::mem::take(&mut self.local.spare);
        let Ok(()) = self.attempt(&mut (), &mut attempt);
        self.commit(&attempt);
        self.local.spare = attempt;
    }

    #[inline]
    fn change_list(&mut self, node: NodeId, change: impl FnOnce()) {
        let (lock, player) = (&self.lists[node], self.player().id());
        if let Err(holder) = lock.try_lock(Cores::ANY, player) {
            self.count_wait(Some(holder), node, || lock.lock(player, || ()));
        }
        let _held = ReleaseOnDrop(|| lock.unlock(Cores::ANY));
        change();
    }

    /// Counts an attempt as thrown away. `rival` is the player whose action was in the way, if that is known.
    #[cold]
    pub fn abort(&mut self, attempt: &Attempt, cause: Cause, rival: Option<u32>) {
        let (cause, is_batch) = (abort_cause(cause), self.progress.is_some());
        self.log.counters.aborts_by_cause[cause as usize] += 1;
        self.log.counters.wasted_ns +=
            if is_batch { attempt.lost_ns } else { self.local.stopwatch.lap().as_nanos() as u64 };
        (self.ticket, self.timing.aborts, self.timing.locked) = (None, self.timing.aborts + 1, None);
        self.progress.inspect(|progress| _ = progress.aborts.fetch_add(1, Ordering::Relaxed));
        if let Some(recorder) = &mut self.recorder {
            let (end, waited_ns) = if is_batch {
                (attempt.time_ns.end, attempt.waited_ns)
            } else {
                (recorder.read_clock(), self.waited_ns)
            };
            recorder.aborted_ns += (end - attempt.time_ns.start).saturating_sub(waited_ns);
            self.record(
                ConflictKind::Abort(cause),
                attempt.thread,
                rival,
                self.own_leaf(),
                attempt.time_ns.start..end,
            );
        }
        self.yielder().found(|| Finding::Aborted(cause));
    }

    /// Returns once `is_over` says so, and counts a wait unless it does at once. `rival` is as for [`abort`](Self::abort).
    ///
    /// `is_over` must look at this module's atomics, since a simulated core sleeps until one of those changes.
    #[inline]
    pub fn wait(&mut self, rival: Option<u32>, mut is_over: impl FnMut() -> bool) {
        if !is_over() {
            self.wait_over(self.own_leaf(), rival, is_over);
        }
    }

    /// For a wait that has begun.
    pub(super) fn wait_over(&mut self, node: NodeId, rival: Option<u32>, mut is_over: impl FnMut() -> bool) {
        let (yielder, mut backoff) = (self.yielder(), Backoff::default());
        self.count_wait(rival, node, || {
            loop {
                yielder.before(YieldPoint::Wait);
                backoff.snooze();
                if is_over() {
                    break;
                }
            }
        });
    }

    #[cold]
    fn count_wait(&mut self, rival: Option<u32>, node: NodeId, wait: impl FnOnce()) {
        let since = Instant::now();
        wait();
        let waited_ns = since.elapsed().as_nanos() as u64;
        self.log.counters.lock_waits += 1;
        self.log.counters.wait_ns += waited_ns;
        if let Some(now) = self.recorder.as_mut().map(|recorder| recorder.read_clock()) {
            (self.timing.waits, self.waited_ns) = (self.timing.waits + 1, self.waited_ns + waited_ns);
            self.record(ConflictKind::Wait, self.thread, rival, node, now.saturating_sub(waited_ns)..now);
        }
    }

    pub(super) fn own_leaf(&self) -> NodeId {
        self.frame.world.layout().leaf_at(self.request.player.at())
    }

    fn record(
        &mut self,
        kind: ConflictKind,
        thread: usize,
        rival: Option<u32>,
        node: NodeId,
        time_ns: Range<u64>,
    ) {
        let (player, thread, other, over) =
            (self.request.player.id(), thread as u8, rival.map(EntityId), Contested::Node(node));
        if let Some(recorder) = &mut self.recorder {
            recorder.note(ConflictRecord {
                kind,
                player,
                thread,
                other,
                over,
                time_ns,
                verdict: Verdict::Unknown,
            });
        }
    }

    /// Tells the overlays that the action now holds locks on this area too, and keeps them until it ends or aborts.
    #[inline]
    pub fn note_locked(&mut self, area: impl FnOnce() -> Rect) {
        if let Some(recorder) = &mut self.recorder {
            if self.timing.locked.is_none() {
                self.locked_at_ns = recorder.read_clock();
            }
            let area = area().inner();
            self.timing.locked = Some(self.timing.locked.map_or(area, |held| held.union(area)));
            self.yielder().found(|| Finding::Locked(area));
        }
    }

    /// Adds to one of the strategy's [counters](crate::plugin::Info::counters), by its place in their list.
    #[inline]
    pub fn count(&mut self, counter: usize, more: u64) {
        self.log.counters.own[counter] += more;
    }
}

/// How an attempt reads the shared world. A strategy notes, locks or redirects the reads here.
///
/// The engine gives an attempt the amounts that it has written itself, and does not ask for those.
pub trait Reads {
    /// Why an attempt cannot go on. Use [`Infallible`] if it always can.
    type Conflict;

    /// Fills `found` with every entity that overlaps `area`, as [`Action::scan`] does.
    fn query(&mut self, action: &mut Action<'_>, area: Rect, found: &mut Found)
    -> Result<(), Self::Conflict>;

    /// Gives a player's life, an apple's food or a guard's strength, as [`Action::amount`] does.
    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<u8, Self::Conflict>;

    /// Hears that the attempt will write this entity's amount. The write itself is held back.
    #[inline]
    fn will_write(&mut self, _action: &mut Action<'_>, _entity: Entity) -> Result<(), Self::Conflict> {
        Ok(())
    }

    /// Hears that the attempt will move its player, which it does at most once. That too is held back.
    #[inline]
    fn will_move(
        &mut self,
        _action: &mut Action<'_>,
        _from: Entity,
        _to: Entity,
    ) -> Result<(), Self::Conflict> {
        Ok(())
    }
}

/// Reads the world as it is, and notes nothing.
impl Reads for () {
    type Conflict = Infallible;

    #[inline]
    fn query(&mut self, action: &mut Action<'_>, area: Rect, found: &mut Found) -> Result<(), Infallible> {
        action.scan(area, found);
        Ok(())
    }

    #[inline]
    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<u8, Infallible> {
        Ok(action.amount(entity))
    }
}

/// The rules' view of a plug-in's reads.
struct Redirected<'b, 'a, R> {
    reads: &'b mut R,
    action: &'b mut Action<'a>,
    buffers: &'b mut ActionBuffers,
    write_set: WriteSet,
    count: u32,
}

impl<R: Reads> Access for Redirected<'_, '_, R> {
    type Conflict = R::Conflict;

    #[inline(always)]
    fn query(&mut self, area: world::Rect) -> Result<&[world::Entity], R::Conflict> {
        self.count += 1;
        self.buffers.found.clear();
        self.reads.query(self.action, Rect::of(area), Found::of(&mut self.buffers.found))?;
        Ok(self.buffers.found.entities())
    }

    #[inline(always)]
    fn read(&mut self, entity: world::Entity) -> Result<u8, R::Conflict> {
        if let Some(amount) = self.write_set.amount(&self.buffers.written, entity) {
            return Ok(amount);
        }
        self.count += 1;
        self.reads.amount(self.action, Entity(entity))
    }

    #[inline]
    fn write(&mut self, entity: world::Entity, amount: u8) -> Result<(), R::Conflict> {
        self.reads.will_write(self.action, Entity(entity))?;
        self.write_set.set_amount(self.action.frame.world, &mut self.buffers.written, entity, amount);
        Ok(())
    }

    #[inline(always)]
    fn relocate(&mut self, entity: world::Entity, to: world::Point) -> Result<(), R::Conflict> {
        self.reads.will_move(self.action, Entity(entity), Entity(world::Entity::new(entity.id(), to)))?;
        self.write_set.relocate(self.action.frame.world, entity, to);
        Ok(())
    }

    #[inline(always)]
    fn buffers(&mut self) -> &mut ActionBuffers {
        self.buffers
    }
}
