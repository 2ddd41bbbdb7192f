//! What the workers of a graph share. All of it is allocated beforehand, and reset between runs.
//!
//! A task is *open* once its blockers have ended, and ends when nothing is `pending`. Both counts fall
//! by `AcqRel`, so whoever takes one to zero has seen, and passes on, all that was written before.

use super::batch::{Batch, Step};
use super::plan::{Id, Kind, Placement, Plan, TaskPlan};
use super::queue::Queue;
use super::recording::{Tally, Tape};
use super::wait::Bell;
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
pub struct Desk {
    pub outboxes: Vec<Outbox>,
    /// Of the input that is being worked on.
    pub lineage: Vec<Step>,
    /// Of a task that runs once on each worker.
    pub has_run: bool,
}

/// A worker's desks, by task. It locks them once for a whole run, so that sitting down costs no atomics.
pub type OwnDesks = Vec<CachePadded<RefCell<Desk>>>;

/// A place for one instance to run, which workers share.
pub struct Seat {
    pub is_taken: AtomicBool,
    pub desk: Mutex<Desk>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seating {
    /// Every worker has a desk of its own, and there are no seats.
    Own,
    Shared,
    /// There is one seat, for this worker.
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
    pub seating: Seating,
    pub seats: Vec<CachePadded<Seat>>,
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
    pub own_desks: Vec<CachePadded<Mutex<OwnDesks>>>,
    pub unfinished: CachePadded<AtomicUsize>,
    /// Goes up when a task opens, which is a reason for a busy worker to look around.
    pub openings: CachePadded<AtomicUsize>,
    pub bell: Bell,
    pub tape: Tape,
    is_abandoned: AtomicBool,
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
        let own_desks = |_| {
            let desks = plan.tasks.iter().map(|task| RefCell::new(Desk::new(builder, plan, task)).into());
            Mutex::new(desks.collect()).into()
        };
        Self {
            workers,
            own_desks: (0..workers).map(own_desks).collect(),
            tasks: plan.tasks.iter().map(|task| TaskState::new(builder, plan, task, workers)).collect(),
            unfinished: CachePadded::default(),
            openings: CachePadded::default(),
            bell: Bell::new(workers),
            tape: Tape::new(workers, plan.tasks.len()),
            is_abandoned: AtomicBool::new(false),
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
            self.bell.ring();
        } else {
            self.bell.wait_until(|| self.round.load(Acquire) != round || self.is_abandoned());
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
        self.tape.reset(settings.records);
    }

    fn resize_batches(&self, task: &TaskPlan, receiver: usize, size: usize) {
        let Some(inbox) = &self.tasks[receiver].inbox else { return };
        let spares: Vec<_> = std::iter::from_fn(|| inbox.spares.pop()).collect();
        for mut spare in spares {
            inbox.make_room(&mut spare, size);
            inbox.spares.push_or_overflow(spare);
        }
        let resize = |desk: &mut Desk| {
            for outbox in desk.outboxes.iter_mut().filter(|outbox| outbox.receiver == receiver) {
                outbox.size = size;
                inbox.make_room(&mut outbox.batch, size);
            }
        };
        for &sender in &task.senders {
            self.tasks[sender].seats.iter().for_each(|seat| resize(&mut lock(&seat.desk)));
            if self.tasks[sender].seating == Seating::Own {
                self.own_desks.iter().for_each(|desks| resize(lock(desks)[sender].get_mut()));
            }
        }
    }

    pub fn abandon_on_panic(&self) -> AbandonOnPanic<'_> {
        AbandonOnPanic(self)
    }

    pub fn abandon(&self) {
        self.is_abandoned.store(true, Release);
        self.bell.ring();
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Acquire)
    }

    pub fn check(&self) -> Result<(), Abandoned> {
        if self.is_abandoned() { Err(Abandoned) } else { Ok(()) }
    }
}

impl Desk {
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
        let (seating, seats) = match (task.placement, task.limit()) {
            (Placement::Worker(worker), _) => (Seating::Pinned(worker % workers), 1),
            (_, Some(limit)) if task.kind != Kind::Once && (limit == 1 || limit < workers) => {
                (Seating::Shared, limit)
            }
            _ => (Seating::Own, 0),
        };
        let seat = |_| Seat { is_taken: false.into(), desk: Desk::new(builder, plan, task).into() }.into();
        Self {
            seating,
            seats: (0..seats).map(seat).collect(),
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

    pub fn has_free_seat(&self) -> bool {
        self.seats.iter().any(|seat| !seat.is_taken.load(Relaxed))
    }

    pub fn admits(&self, worker: usize) -> bool {
        !matches!(self.seating, Seating::Pinned(other) if other != worker)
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
