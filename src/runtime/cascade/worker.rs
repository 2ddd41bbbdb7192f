//! The scheduler, which every worker runs for itself: there is no run queue, only the tasks' own counters.
//!
//! A worker stays with a task while that has work. When it finds a channel full it runs the receiver, or a
//! task downstream of that, on its own stack, and nothing else. So a stack leads downstream. It waits only for an instance
//! that is running on another stack, whose top is then further downstream. The graph has no cycle, so
//! the worker that is furthest downstream never waits.

use super::batch::{Work, serial_order};
use super::plan::{Kind, Placement, Plan};
use super::state::{InstanceState, Outbox, SENDER, Settings, SlotLayout, State};
use super::{Abandoned, Instance, lock};
use crossbeam::utils::CachePadded;
use std::cell::RefCell;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

/// The tasks' closures, bound to a run's data.
pub trait Bodies {
    fn count(&self, task: usize) -> usize;
    fn call(&self, task: usize, work: &mut Work<'_>, instance: &mut Instance<'_>);
}

pub struct Worker<'r> {
    pub index: usize,
    pub plan: &'r Plan,
    pub state: &'r State,
    pub bodies: &'r dyn Bodies,
    /// It has none until it [works](Self::work).
    pub locals: &'r [CachePadded<RefCell<InstanceState>>],
}

impl Worker<'_> {
    pub fn begin_run(&self, settings: Settings) {
        self.state.reset(self.plan, settings);
        let roots = self.plan.tasks.iter().enumerate().filter(|(_, task)| task.blockers == 0);
        roots.for_each(|(task, _)| self.open(task));
    }

    /// Returns when the run has ended.
    pub fn work(&self) -> Result<(), Abandoned> {
        let mut locals = lock(&self.state.own_locals[self.index]);
        locals.iter_mut().for_each(|local| local.get_mut().has_run = false);
        Worker { locals: &locals, ..*self }.take_turns()
    }

    fn take_turns(&self) -> Result<(), Abandoned> {
        let state = self.state;
        let next = || self.plan.by_urgency.iter().copied().find(|&task| self.has_work(task));
        let has_ended = || state.unfinished.load(Acquire) == 0;
        while !has_ended() {
            state.check()?;
            let openings = state.openings.load(Acquire);
            match next() {
                Some(task) => self.take_turn(task, || state.openings.load(Relaxed) == openings),
                None => {
                    state.event_count.wait_until(|| has_ended() || state.is_abandoned() || next().is_some())
                }
            }
        }
        Ok(())
    }

    fn has_work(&self, task: usize) -> bool {
        let (plan, state) = (&self.plan.tasks[task], &self.state.tasks[task]);
        let is_left = || match (plan.kind, plan.placement) {
            (Kind::Receiver(_), _) => !state.inbox().queue.is_empty(),
            (Kind::Once, Placement::EachWorker) => !self.locals[task].borrow().has_run,
            _ => state.handed_out.load(Relaxed) < state.count.load(Relaxed),
        };
        state.is_open.load(Acquire)
            && state.admits(self.index)
            && (state.layout == SlotLayout::Own || state.has_free_slot())
            && is_left()
    }

    /// Works on an open task until it has nothing to hand out, or `stays` says no after a batch.
    #[inline(never)]
    fn take_turn(&self, task: usize, mut stays: impl FnMut() -> bool) {
        let plan = &self.plan.tasks[task];
        let stays = || stays() && !self.state.is_abandoned();
        let done = self.as_instance(task, |instance| match plan.kind {
            Kind::Once => self.run_once(instance),
            Kind::Indices => self.run_indices(instance, stays),
            Kind::Receiver(_) if plan.is_ordered => self.run_sorted(instance),
            Kind::Receiver(_) => self.run_batches(instance, stays),
        });
        if let Some(done @ 1..) = done {
            self.settle(task, done as u64);
        }
    }

    /// Calls `act` in a slot of the task, if one is free.
    fn as_instance<R>(&self, task: usize, act: impl FnOnce(&mut Instance<'_>) -> R) -> Option<R> {
        let state = &self.state.tasks[task];
        if state.layout == SlotLayout::Own {
            return Some(self.at_local(task, self.index, &mut self.locals[task].borrow_mut(), act));
        }
        let index = state.slots.iter().position(|slot| !slot.is_taken.swap(true, Acquire))?;
        let result = self.at_local(task, index, &mut lock(&state.slots[index].local), act);
        state.slots[index].is_taken.store(false, Release);
        self.state.event_count.notify();
        Some(result)
    }

    #[inline(always)]
    fn at_local<R>(
        &self,
        task: usize,
        index: usize,
        local: &mut InstanceState,
        act: impl FnOnce(&mut Instance<'_>) -> R,
    ) -> R {
        let interrupted = self.state.event_log.turn_to(self.index, Some(task));
        let mut instance = Instance { worker: self, task, index, local };
        let result = act(&mut instance);
        instance.stop();
        self.state.event_log.turn_to(self.index, interrupted);
        result
    }

    // Each of the four returns how much of what is pending it has done.

    fn run_once(&self, instance: &mut Instance<'_>) -> usize {
        let state = &self.state.tasks[instance.task];
        if self.plan.tasks[instance.task].placement == Placement::EachWorker {
            instance.local.has_run = true;
        } else {
            instance.index = state.handed_out.fetch_add(1, Relaxed);
            if instance.index >= state.count.load(Relaxed) {
                return 0;
            }
        }
        instance.originate(instance.index, &mut Work::Once);
        1
    }

    fn run_indices(&self, instance: &mut Instance<'_>, mut stays: impl FnMut() -> bool) -> usize {
        let state = &self.state.tasks[instance.task];
        let (count, batch, mut done) = (state.count.load(Relaxed), state.batch.load(Relaxed), 0);
        loop {
            let first = state.handed_out.fetch_add(batch, Relaxed);
            if first >= count {
                return done;
            }
            let indices = first..count.min(first + batch);
            done += indices.len();
            instance.originate(first, &mut Work::Indices(indices));
            if !stays() {
                return done;
            }
        }
    }

    fn run_batches(&self, instance: &mut Instance<'_>, mut stays: impl FnMut() -> bool) -> usize {
        let state = &self.state.tasks[instance.task];
        let (inbox, mut done) = (state.inbox(), 0);
        while let Some(mut batch) = inbox.queue.pop() {
            if state.layout != SlotLayout::Own {
                // A sender may be waiting for this room.
                self.state.event_count.notify();
            }
            instance.consume(&mut batch);
            inbox.spares.push_or_overflow(batch);
            done += 1;
            if !stays() {
                break;
            }
        }
        done
    }

    /// The senders have ended, so every batch is in the queue.
    fn run_sorted(&self, instance: &mut Instance<'_>) -> usize {
        let inbox = self.state.tasks[instance.task].inbox();
        let mut batches = lock(&inbox.sorted);
        batches.extend(std::iter::from_fn(|| inbox.queue.pop()));
        batches.sort_unstable_by(|a, b| serial_order(&a.lineage, &b.lineage));
        let done = batches.len();
        for (number, mut batch) in batches.drain(..).enumerate() {
            instance.originate(number, &mut Work::Items(&mut batch.items));
            inbox.spares.push_or_overflow(batch);
        }
        done
    }

    /// Leaves `outbox` empty. Its receiver cannot end meanwhile, since `sender` has not.
    pub fn deliver(&self, sender: usize, outbox: &mut Outbox) {
        let (task, event_log) = (outbox.receiver, &self.state.event_log);
        let receiver = &self.state.tasks[task];
        let queue = &receiver.inbox().queue;
        if event_log.is_on() {
            receiver.tally.note_sent(&self.plan.tasks[task], sender, outbox.batch.items.count());
        }
        while !self.state.is_abandoned() {
            let is_open = receiver.is_open.load(Acquire);
            let can_hand_over = is_open && receiver.layout == SlotLayout::Own;
            if can_hand_over && outbox.passing > 0 {
                outbox.passing -= 1;
            } else if !(can_hand_over && self.plan.tasks[task].is_eager) {
                // Each look at the queue, and each push that fails, takes cache lines from its receivers.
                // So it is filled in bursts of a quarter or more, with one look before each.
                if outbox.room == 0 {
                    let (room, least) = (queue.room(), if can_hand_over { queue.capacity() / 4 } else { 0 });
                    outbox.room = if room >= least { room } else { 0 };
                }
                if outbox.room > 0 && self.enqueue(outbox, false) {
                    outbox.room -= 1;
                    return;
                }
                (outbox.room, outbox.passing) =
                    (0, (queue.capacity() / self.state.workers).saturating_sub(1));
            }
            if can_hand_over {
                // The queue has work enough for the others, and this batch is warm in the cache.
                let local = &mut self.locals[task].borrow_mut();
                self.at_local(task, self.index, local, |instance| instance.consume(&mut outbox.batch));
                return;
            }
            if is_open && !receiver.has_free_slot() {
                self.help_downstream(task);
            } else if is_open && receiver.admits(self.index) {
                // Oldest first, and only one queueful, since other senders may keep filling it.
                let mut turns = 1..queue.capacity();
                self.take_turn(task, || turns.next().is_some());
            } else {
                self.enqueue(outbox, true);
                return;
            }
        }
        outbox.batch.items.discard();
    }

    /// The queue of `task` is full and its instances are busy, perhaps with work that they had to do for a
    /// task further down. Does a batch of such work, or waits until something changes.
    #[inline(never)]
    fn help_downstream(&self, task: usize) {
        let (state, receiver) = (self.state, &self.state.tasks[task]);
        let next = || self.plan.tasks[task].downstream.iter().copied().find(|&other| self.has_work(other));
        if let Some(other) = next() {
            return self.take_turn(other, || false);
        }
        let can_send = || receiver.inbox().queue.room() > 0 || receiver.has_free_slot();
        let can_go_on = || can_send() || next().is_some() || state.is_abandoned();
        let interrupted = state.event_log.turn_to(self.index, None);
        state.event_count.wait_until(can_go_on);
        state.event_log.turn_to(self.index, interrupted);
    }

    /// Says whether there was room.
    #[inline(never)]
    fn enqueue(&self, outbox: &mut Outbox, may_overflow: bool) -> bool {
        let receiver = &self.state.tasks[outbox.receiver];
        let inbox = receiver.inbox();
        let batch = std::mem::replace(&mut outbox.batch, inbox.take_spare(outbox.size));
        // The spare comes from another core's cache. Asked for now, it arrives while the push waits for ours.
        std::hint::black_box(outbox.batch.items.count());
        if may_overflow {
            inbox.queue.push_or_overflow(batch);
        } else if let Err(batch) = inbox.queue.push(batch) {
            inbox.spares.push_or_overflow(std::mem::replace(&mut outbox.batch, batch));
            return false;
        }
        outbox.unbooked += 1;
        if self.state.event_log.is_on() {
            receiver.tally.note_depth(inbox.queue.len());
        }
        self.state.event_count.notify();
        true
    }

    fn open(&self, task: usize) {
        let (plan, state) = (&self.plan.tasks[task], &self.state.tasks[task]);
        let count = match (plan.kind, plan.placement) {
            (Kind::Receiver(_), _) => 0,
            (Kind::Indices, _) => self.bodies.count(task),
            (Kind::Once, Placement::EachWorker) => self.state.workers,
            (Kind::Once, _) => plan.instances.unwrap_or(1),
        };
        assert!(count <= isize::MAX as usize, "`{}` has too many indices to count", plan.name);
        state.count.store(count, Relaxed);
        state.pending.fetch_add(count as u64, Relaxed);
        state.is_open.store(true, Release);
        self.state.openings.fetch_add(1, Release);
        self.state.event_count.notify();
        self.settle(task, 1);
    }

    /// Takes `done` off what is pending, and ends the task if that was all.
    fn settle(&self, task: usize, done: u64) {
        let (plan, state) = (&self.plan.tasks[task], &self.state.tasks[task]);
        // After a panic, batches are discarded, and no task may start on what is left.
        if state.pending.fetch_sub(done, AcqRel) != done || self.state.is_abandoned() {
            return;
        }
        self.state.event_log.note_end(self.index, &state.tally);
        for &blocked in &plan.blocks {
            if self.state.tasks[blocked].blockers.fetch_sub(1, AcqRel) == 1 {
                self.open(blocked);
            }
        }
        plan.receivers.iter().for_each(|&receiver| self.settle(receiver, SENDER));
        if self.state.unfinished.fetch_sub(1, AcqRel) == 1 {
            self.state.event_count.notify();
        }
    }
}
