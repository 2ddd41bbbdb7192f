//! What the workers of a graph share. All of it is allocated beforehand, and reset between runs.
//!
//! A task is *open* once its blockers have ended, and ends when nothing is `pending`. Both counts fall
//! by `AcqRel`, so whoever takes one to zero has seen, and passes on, all that was written before.

use super::batch::{Batch, OrderKey};
use super::plan::{Id, Kind, Placement, Plan, TaskPlan};
use super::queue::Queue;
use super::recording::{EventLog, Tally};
use super::wait::EventCount;
use super::{Abandoned, lock};
use crossbeam::utils::CachePadded;
use std::cell::RefCell;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// A channel with room for more items than this gets its buffers' memory only as they fill.
const MOST_ITEMS_RESERVED: usize = 1 << 22;

/// A sender books its batches only when an instance stops, and they may be done with before that. So it
/// weighs more than all the batches that it could ever send.
pub const SENDER: u64 = 1 << 52;

#[derive(Clone, Copy)]
pub struct Settings {
    pub batch: usize,
    pub records: bool,
}

/// The batch that one instance is filling for one receiver.
pub struct Outbox {
    pub channel: Id,
    pub receiver: usize,
    pub batch: Batch,
    /// The receiver's batch size.
    pub size: usize,
    pub is_empty: bool,
    /// Batches sent of the present input.
    pub sent: usize,
    /// Batches put in the queue and not yet added to what the receiver has pending.
    pub unbooked: u64,
    /// The queue is looked at again when so many more batches have gone into it, or have passed it by.
    pub room: usize,
    pub passing: usize,
}

/// One instance's own data.
pub struct InstanceState {
    pub outboxes: Vec<Outbox>,
    /// Of the input that is being worked on.
    pub lineage: Vec<OrderKey>,
    /// Of a task that runs once on each worker.
    pub has_run: bool,
}

/// A worker's instance states, by task. It locks them once for a whole run, so that sitting down costs no atomics.
pub type OwnStates = Vec<CachePadded<RefCell<InstanceState>>>;

/// A place for one instance to run, which workers share.
pub struct Slot {
    pub is_taken: AtomicBool,
    pub local: Mutex<InstanceState>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlotLayout {
    /// Every worker has an instance state of its own, and there are no slots.
    Own,
    Shared,
    /// There is one slot, for this worker.
    Pinned(usize),
}

pub struct Inbox {
    pub queue: Queue,
    /// Empty batches, enough that a sender finds one unless the queue has overflowed.
    pub spares: Queue,
    /// Where a task that receives in order sorts its batches.
    pub sorted: Mutex<Vec<Batch>>,
    empty_batch: fn() -> Batch,
    longest_lineage: usize,
}

pub struct TaskState {
    pub layout: SlotLayout,
    pub slots: Vec<CachePadded<Slot>>,
    pub inbox: Option<Inbox>,
    pub batch: AtomicUsize,
    pub is_open: AtomicBool,
    pub blockers: AtomicUsize,
    /// Indices or instances to hand out, set before it opens.
    pub count: AtomicUsize,
    pub handed_out: CachePadded<AtomicUsize>,
    /// Batches and indices not yet done with, [`SENDER`] for each sender that has not ended, and one until it opens.
    pub pending: CachePadded<AtomicU64>,
    pub tally: CachePadded<Tally>,
}

pub struct State {
    pub workers: usize,
    pub tasks: Vec<TaskState>,
    pub own_locals: Vec<CachePadded<Mutex<OwnStates>>>,
    pub unfinished: CachePadded<AtomicUsize>,
    /// Goes up when a task opens, which is a reason for a busy worker to look around.
    pub openings: CachePadded<AtomicUsize>,
    pub event_count: EventCount,
    pub event_log: EventLog,
    is_abandoned: AtomicBool,
    /// The first that a task has failed with.
    pub error: Mutex<Option<super::TaskError>>,
    arrived: CachePadded<AtomicUsize>,
    round: CachePadded<AtomicUsize>,
}

pub struct AbandonOnPanic<'s>(&'s State);

impl Drop for AbandonOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.abandon();
        }
    }
}

impl State {
    pub fn new(builder: u32, plan: &Plan, workers: usize) -> Self {
        let own_locals = |_| {
            let locals =
                plan.tasks.iter().map(|task| RefCell::new(InstanceState::new(builder, plan, task)).into());
            Mutex::new(locals.collect()).into()
        };
        Self {
            workers,
            own_locals: (0..workers).map(own_locals).collect(),
            tasks: plan.tasks.iter().map(|task| TaskState::new(builder, plan, task, workers)).collect(),
            unfinished: CachePadded::default(),
            openings: CachePadded::default(),
            event_count: EventCount::new(workers),
            event_log: EventLog::new(workers, plan.tasks.len()),
            is_abandoned: AtomicBool::new(false),
            error: Mutex::default(),
            arrived: CachePadded::default(),
            round: CachePadded::default(),
        }
    }

    /// Returns when all workers have come. The last one calls `alone` first.
    pub fn meet(&self, alone: impl FnOnce()) -> Result<(), Abandoned> {
        self.check()?;
        let round = self.round.load(Acquire);
        // AcqRel: the last to arrive gathers everyone's writes, and publishes them with the round.
        if self.arrived.fetch_add(1, AcqRel) + 1 == self.workers {
            self.arrived.store(0, Relaxed);
            alone();
            self.round.store(round.wrapping_add(1), Release);
            self.event_count.notify();
        } else {
            self.event_count.wait_until(|| self.round.load(Acquire) != round || self.is_abandoned());
        }
        self.check()
    }

    /// Only while the other workers wait in `meet`, which publishes these stores.
    pub fn reset(&self, plan: &Plan, settings: Settings) {
        self.unfinished.store(self.tasks.len(), Relaxed);
        for (index, (task, state)) in plan.tasks.iter().zip(&self.tasks).enumerate() {
            state.is_open.store(false, Relaxed);
            state.blockers.store(task.blockers, Relaxed);
            state.handed_out.store(0, Relaxed);
            state.pending.store(task.senders.len() as u64 * SENDER + 1, Relaxed);
            if settings.records {
                state.tally.reset();
            }
            let batch = task.batch.unwrap_or(settings.batch);
            if state.batch.load(Relaxed) != batch {
                state.batch.store(batch, Relaxed);
                self.resize_batches(task, index, batch);
            }
        }
        self.event_log.reset(settings.records);
    }

    fn resize_batches(&self, task: &TaskPlan, receiver: usize, size: usize) {
        let Some(inbox) = &self.tasks[receiver].inbox else { return };
        let spares: Vec<_> = std::iter::from_fn(|| inbox.spares.pop()).collect();
        for mut spare in spares {
            inbox.make_room(&mut spare, size);
            inbox.spares.push_or_overflow(spare);
        }
        let resize = |local: &mut InstanceState| {
            for outbox in local.outboxes.iter_mut().filter(|outbox| outbox.receiver == receiver) {
                outbox.size = size;
                inbox.make_room(&mut outbox.batch, size);
            }
        };
        for &sender in &task.senders {
            self.tasks[sender].slots.iter().for_each(|slot| resize(&mut lock(&slot.local)));
            if self.tasks[sender].layout == SlotLayout::Own {
                self.own_locals.iter().for_each(|locals| resize(lock(locals)[sender].get_mut()));
            }
        }
    }

    pub fn abandon_on_panic(&self) -> AbandonOnPanic<'_> {
        AbandonOnPanic(self)
    }

    pub fn abandon(&self) {
        self.is_abandoned.store(true, Release);
        self.event_count.notify();
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Acquire)
    }

    pub fn check(&self) -> Result<(), Abandoned> {
        if self.is_abandoned() { Err(Abandoned) } else { Ok(()) }
    }
}

impl InstanceState {
    fn new(builder: u32, plan: &Plan, task: &TaskPlan) -> Self {
        let outbox = |&receiver: &usize| {
            let channel = plan.tasks[receiver].input()?;
            let (batch, index) = ((plan.channels[channel].empty_batch)(), channel as u32);
            Some(Outbox {
                channel: Id { builder, index },
                receiver,
                batch,
                size: 1,
                is_empty: true,
                sent: 0,
                unbooked: 0,
                room: 0,
                passing: 0,
            })
        };
        let outboxes = task.receivers.iter().filter_map(outbox).collect();
        Self { outboxes, lineage: Vec::with_capacity(task.depth + 1), has_run: false }
    }
}

impl TaskState {
    fn new(builder: u32, plan: &Plan, task: &TaskPlan, workers: usize) -> Self {
        let (layout, slots) = match (task.placement, task.limit()) {
            (Placement::Worker(worker), _) => (SlotLayout::Pinned(worker % workers), 1),
            (_, Some(limit)) if task.kind != Kind::Once && (limit == 1 || limit < workers) => {
                (SlotLayout::Shared, limit)
            }
            _ => (SlotLayout::Own, 0),
        };
        let slot =
            |_| Slot { is_taken: false.into(), local: InstanceState::new(builder, plan, task).into() }.into();
        Self {
            layout,
            slots: (0..slots).map(slot).collect(),
            inbox: task.input().map(|channel| Inbox::new(plan, task, channel, workers)),
            batch: AtomicUsize::default(),
            is_open: AtomicBool::default(),
            blockers: AtomicUsize::default(),
            count: AtomicUsize::default(),
            handed_out: CachePadded::default(),
            pending: CachePadded::default(),
            tally: Tally::new(task).into(),
        }
    }

    pub fn inbox(&self) -> &Inbox {
        self.inbox.as_ref().expect("only a receiver is sent batches")
    }

    pub fn has_free_slot(&self) -> bool {
        self.slots.iter().any(|slot| !slot.is_taken.load(Relaxed))
    }

    pub fn admits(&self, worker: usize) -> bool {
        !matches!(self.layout, SlotLayout::Pinned(other) if other != worker)
    }
}

impl Inbox {
    fn new(plan: &Plan, task: &TaskPlan, channel: usize, workers: usize) -> Self {
        let (channel, is_lock_free) = (&plan.channels[channel], !plan.has_mutex_queues);
        // Outside the queue and the outboxes, a worker holds at most one batch of a channel.
        let spares = Queue::new(channel.capacity + workers, is_lock_free);
        (0..spares.capacity()).for_each(|_| spares.push_or_overflow((channel.empty_batch)()));
        Self {
            queue: Queue::new(channel.capacity, is_lock_free),
            spares,
            sorted: Mutex::default(),
            empty_batch: channel.empty_batch,
            longest_lineage: if task.is_traced || task.is_ordered { task.depth + 1 } else { 0 },
        }
    }

    pub fn take_spare(&self, size: usize) -> Batch {
        self.spares.pop().unwrap_or_else(|| {
            let mut batch = (self.empty_batch)();
            self.make_room(&mut batch, size);
            batch
        })
    }

    fn make_room(&self, batch: &mut Batch, size: usize) {
        batch.lineage.clear();
        batch.lineage.reserve(self.longest_lineage);
        batch.items.make_room(size.min(MOST_ITEMS_RESERVED / self.spares.capacity()));
    }
}
