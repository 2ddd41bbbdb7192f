//! What a task's body sees of the run, and how its items get into batches.

use super::Channel;
use super::batch::{Batch, OrderKey, Work};
use super::state::InstanceState;
use super::worker::Worker;
use std::sync::atomic::Ordering::Relaxed;

/// Batches shorter than this fill faster item by item than by `extend`.
const SHORTEST_EXTENSION: usize = 4;

/// One of the running copies of a task.
pub struct Instance<'r> {
    pub(super) worker: &'r Worker<'r>,
    pub(super) task: usize,
    pub(super) index: usize,
    pub(super) local: &'r mut InstanceState,
}

impl Instance<'_> {
    /// No two instances of a task that run at once have the same index. It is below the task's number of
    /// instances.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The worker that it runs on: under rayon, the thread's index in its pool.
    pub fn worker(&self) -> usize {
        self.worker.index
    }

    /// Stops the run, and hands `error` to its caller unless another task has failed first. Batches that are running
    /// finish, no other starts, and the items that are under way are dropped.
    pub fn fail(&self, error: impl Into<super::error::BoxedError>) {
        let error = super::TaskError {
            task: self.worker.plan.tasks[self.task].name.to_string(),
            error: error.into(),
        };
        super::lock(&self.worker.state.error).get_or_insert(error);
        self.worker.state.abandon();
    }

    /// Adds `item` to a batch, which leaves when it is full or this instance stops. If the channel is full,
    /// the receiver may run inside this call.
    ///
    /// # Panics
    /// If the task did not declare that it [`sends`](super::NewTask::sends) on `channel`.
    #[inline]
    pub fn send<T: Send + 'static>(&mut self, channel: Channel<T>, item: T) {
        let mut at = self.first_outbox(channel);
        if let Some(copy) = channel.copy {
            while self.local.outboxes.get(at + 1).is_some_and(|next| next.channel == channel.id) {
                self.put(at, copy(&item));
                at += 1;
            }
        }
        self.put(at, item);
    }

    /// As [`send`](Self::send) for each item, and quicker.
    #[inline]
    pub fn send_all<T: Send + 'static>(&mut self, channel: Channel<T>, items: impl IntoIterator<Item = T>) {
        let (at, mut items) = (self.first_outbox(channel), items.into_iter());
        if channel.copy.is_some() {
            return items.for_each(|item| self.send(channel, item));
        }
        let size = self.local.outboxes[at].size;
        if size < SHORTEST_EXTENSION {
            return items.for_each(|item| self.put(at, item));
        }
        loop {
            let batch = self.local.outboxes[at].batch.items.typed::<T>();
            let room = size - batch.len();
            // `take` would slow the loop, and moving the iterator would stall on the stores that made it.
            if items.size_hint().1.is_some_and(|most| most <= room) {
                batch.extend(&mut items);
                let filled = batch.len();
                return self.note_filled(at, filled);
            }
            batch.extend(items.by_ref().take(room));
            let filled = batch.len();
            self.note_filled(at, filled);
            if filled < size {
                return;
            }
        }
    }

    /// Sends the batches that are not yet full, so that their receivers need not wait for a long step.
    #[inline]
    pub fn flush(&mut self) {
        for at in 0..self.local.outboxes.len() {
            if !self.local.outboxes[at].is_empty {
                self.dispatch(at);
            }
        }
    }

    /// Comes before the slot is given up, and so before the task can end.
    #[inline]
    pub(super) fn stop(&mut self) {
        self.flush();
        for outbox in &mut self.local.outboxes {
            outbox.passing = 0;
            if outbox.unbooked > 0 {
                // Relaxed: the sender's end orders this before its weight is taken off.
                let pending = &self.worker.state.tasks[outbox.receiver].pending;
                pending.fetch_add(std::mem::take(&mut outbox.unbooked), Relaxed);
            }
        }
    }

    #[inline]
    fn first_outbox<T>(&self, channel: Channel<T>) -> usize {
        let at = self.local.outboxes.iter().position(|outbox| outbox.channel == channel.id);
        at.unwrap_or_else(|| self.refuse_channel())
    }

    #[inline]
    fn put<T: 'static>(&mut self, at: usize, item: T) {
        let items = self.local.outboxes[at].batch.items.typed::<T>();
        items.push(item);
        let filled = items.len();
        self.note_filled(at, filled);
    }

    #[inline]
    fn note_filled(&mut self, at: usize, items: usize) {
        let outbox = &mut self.local.outboxes[at];
        outbox.is_empty = items == 0;
        if items >= outbox.size {
            self.dispatch(at);
        }
    }

    #[cold]
    fn refuse_channel(&self) -> ! {
        let task = &self.worker.plan.tasks[self.task].name;
        panic!("`{task}` sent on a channel that it did not declare with `sends`")
    }

    fn dispatch(&mut self, at: usize) {
        let InstanceState { outboxes, lineage, .. } = &mut *self.local;
        let outbox = &mut outboxes[at];
        let receiver = &self.worker.plan.tasks[outbox.receiver];
        if receiver.is_ordered || receiver.is_traced {
            outbox.batch.lineage.clone_from(lineage);
            outbox.batch.lineage.push(OrderKey { task: self.task, number: outbox.sent });
            outbox.sent += 1;
        }
        outbox.is_empty = true;
        self.worker.deliver(self.task, outbox);
    }

    /// Does work that begins a lineage. `number` is its place among the task's.
    pub(super) fn originate(&mut self, number: usize, work: &mut Work<'_>) {
        self.perform(&[OrderKey { task: self.task, number }], work);
    }

    #[inline]
    pub(super) fn consume(&mut self, batch: &mut Batch) {
        let batch = &mut **batch;
        self.perform(&batch.lineage, &mut Work::Items(&mut batch.items));
    }

    #[inline]
    fn perform(&mut self, lineage: &[OrderKey], work: &mut Work<'_>) {
        let worker = self.worker;
        if worker.state.event_log.is_on() {
            worker.state.tasks[self.task].tally.count(work);
        }
        if !worker.plan.tasks[self.task].is_traced {
            return worker.bodies.call(self.task, work, self);
        }
        self.perform_traced(lineage, work);
    }

    fn perform_traced(&mut self, lineage: &[OrderKey], work: &mut Work<'_>) {
        self.local.lineage.clear();
        self.local.lineage.extend_from_slice(lineage);
        self.local.outboxes.iter_mut().for_each(|outbox| outbox.sent = 0);
        self.worker.bodies.call(self.task, work, self);
        // A batch has one lineage, so it cannot hold the output of two inputs.
        self.flush();
    }
}
