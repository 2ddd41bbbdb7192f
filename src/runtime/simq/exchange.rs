//! The run queue behind one lock, and the loop in which a worker takes turns.
//!
//! A worker holds the lock once for each turn, to deliver what the last one sent and to pick the next.
//! So a turn's output arrives all at once, and a consumer that takes all never sees half of it.

use super::run_queue::{Envelope, RunQueue};
use super::{Message, QueueStats, ServiceId, Specs};
use crate::runtime::primitives::{Backoff, lock, panic_cause, past_poison};
use crossbeam::utils::CachePadded;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

const ALL: u64 = u64::MAX;

/// The messages of one turn, oldest first. Those that the handler leaves are dropped.
pub type Inbox<'a, M> = std::vec::Drain<'a, M>;

/// What a turn sends. It is delivered when the turn ends.
pub struct Outbox<M> {
    worker: usize,
    pipes: u64,
    envelopes: Vec<Envelope<M>>,
}

impl<M> Outbox<M> {
    /// Panics unless this service feeds `to`.
    #[inline]
    pub fn send(&mut self, to: ServiceId, message: M) {
        self.send_at(to, self.worker, message);
    }

    /// To the queue that `to` has for `worker`, if it has one for each.
    #[inline]
    pub fn send_at(&mut self, to: ServiceId, worker: usize, message: M) {
        assert!(self.pipes & to.bit() != 0, "no pipe leads to service {}", to.index());
        self.envelopes.push(Envelope { to, worker, message });
    }
}

/// A handler panicked. No turn starts after that, and every call returns this.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panicked {
    pub service: &'static str,
    pub cause: String,
}

impl fmt::Display for Panicked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the service `{}` failed: {}", self.service, self.cause)
    }
}

impl std::error::Error for Panicked {}

/// Until when a worker works.
#[derive(Clone, Copy)]
pub(super) enum Until {
    AllIdle,
    /// This service and all upstream of it are idle.
    Settled(ServiceId),
    Admits(ServiceId),
    Time(Instant),
    Stopped,
}

pub struct Exchange<M> {
    state: CachePadded<Mutex<State<M>>>,
    /// Rises, under the lock, whenever a waiting worker should look again. The lock orders all else,
    /// so `Relaxed` is enough.
    news: CachePadded<AtomicU64>,
    bell: Condvar,
    /// By worker, and kept so that a turn allocates nothing.
    trays: Vec<CachePadded<Mutex<Tray<M>>>>,
}

struct State<M> {
    run_queue: RunQueue<M>,
    sleepers: usize,
    /// Workers that wait for idleness, which ticks could put off for ever.
    settlers: usize,
    is_stopped: bool,
    failure: Option<Panicked>,
}

struct Tray<M> {
    inbox: Vec<M>,
    outbox: Outbox<M>,
}

type Guard<'a, M> = MutexGuard<'a, State<M>>;

impl<M: Message> Exchange<M> {
    pub fn new(specs: Specs<M>, workers: usize) -> Self {
        let workers = workers.max(1);
        let state = State {
            run_queue: RunQueue::new(specs, workers),
            sleepers: 0,
            settlers: 0,
            is_stopped: false,
            failure: None,
        };
        let tray =
            |worker| Tray { inbox: Vec::new(), outbox: Outbox { worker, pipes: 0, envelopes: Vec::new() } };
        Self {
            state: Mutex::new(state).into(),
            news: CachePadded::default(),
            bell: Condvar::new(),
            trays: (0..workers).map(|worker| Mutex::new(tray(worker)).into()).collect(),
        }
    }

    /// Adds messages from outside, each for a worker's queue, whether or not there is room.
    pub fn post(&self, to: ServiceId, messages: impl IntoIterator<Item = (usize, M)>) {
        let mut state = self.lock();
        state.run_queue.deliver(messages.into_iter().map(|(worker, message)| Envelope {
            to,
            worker,
            message,
        }));
        self.announce(&state);
    }

    /// Takes turns as `worker` until every service is idle. Every worker must call it.
    pub fn work_until_idle(
        &self,
        worker: usize,
        handle: impl FnMut(ServiceId, Inbox<'_, M>, &mut Outbox<M>),
    ) -> Result<(), Panicked> {
        self.work(worker, Until::AllIdle, handle)
    }

    /// One for each service, in the order in which they were added.
    pub fn stats(&self) -> Vec<QueueStats> {
        self.lock().run_queue.stats().collect()
    }

    /// Hands over the figures, and starts them afresh.
    pub fn take_stats(&self, take: impl FnMut(QueueStats)) {
        let mut state = self.lock();
        state.run_queue.stats().for_each(take);
        state.run_queue.reset_stats();
    }

    pub(super) fn stop(&self) {
        let mut state = self.lock();
        state.is_stopped = true;
        self.announce(&state);
    }

    pub(super) fn work(
        &self,
        worker: usize,
        until: Until,
        mut handle: impl FnMut(ServiceId, Inbox<'_, M>, &mut Outbox<M>),
    ) -> Result<(), Panicked> {
        let Tray { inbox, outbox } = &mut *lock(&self.trays[worker]);
        let mut state = self.lock();
        let settles = usize::from(matches!(until, Until::AllIdle | Until::Settled(_)));
        state.settlers += settles;
        let allowed = until.allowed(&state.run_queue, worker);
        while state.failure.is_none() && !until.has_come(&state) {
            if state.settlers == 0 && state.run_queue.fire_timers() {
                self.announce(&state);
            }
            let Some(service) = state.run_queue.start_turn(worker, allowed, inbox) else {
                state = self.wait(state, until);
                continue;
            };
            // Taking the messages may have made room for a producer.
            self.announce(&state);
            outbox.pipes = state.run_queue.spec(service).feeds;
            drop(state);
            let began = Instant::now();
            let ended = catch_unwind(AssertUnwindSafe(|| handle(service, inbox.drain(..), outbox)));
            let took = began.elapsed();
            state = self.lock();
            state.run_queue.deliver(outbox.envelopes.drain(..));
            state.run_queue.end_turn(service, took);
            if let Err(panic) = ended {
                let service = state.run_queue.spec(service).name;
                state.failure.get_or_insert(Panicked { service, cause: panic_cause(&*panic).into() });
            }
            self.announce(&state);
        }
        state.settlers -= settles;
        if settles > 0 && state.run_queue.next_tick().is_some() {
            self.announce(&state);
        }
        state.failure.clone().map_or(Ok(()), Err)
    }

    /// Spins, yields and then sleeps, until there is news or a time has come.
    fn wait<'a>(&'a self, state: Guard<'a, M>, until: Until) -> Guard<'a, M> {
        let end = if let Until::Time(end) = until { Some(end) } else { None };
        let alarm = state.run_queue.next_tick().filter(|_| state.settlers == 0).into_iter().chain(end).min();
        let time_left = || alarm.map(|alarm| alarm.saturating_duration_since(Instant::now()));
        let seen = self.news.load(Ordering::Relaxed);
        let is_quiet = || self.news.load(Ordering::Relaxed) == seen && time_left() != Some(Duration::ZERO);
        drop(state);
        let mut backoff = Backoff::default();
        while is_quiet() && !backoff.is_ready_to_park() {
            backoff.snooze();
        }
        let mut state = self.lock();
        if is_quiet() {
            state.sleepers += 1;
            state = match time_left() {
                Some(left) => past_poison(self.bell.wait_timeout(state, left)).0,
                None => past_poison(self.bell.wait(state)),
            };
            state.sleepers -= 1;
        }
        state
    }

    fn announce(&self, state: &State<M>) {
        self.news.fetch_add(1, Ordering::Relaxed);
        if state.sleepers > 0 {
            self.bell.notify_all();
        }
    }

    /// The lock is held for less time than waking a thread takes, so it is worth a spin.
    fn lock(&self) -> Guard<'_, M> {
        let mut backoff = Backoff::default();
        while !backoff.is_ready_to_park() {
            match self.state.try_lock() {
                Ok(state) => return state,
                Err(TryLockError::Poisoned(state)) => return state.into_inner(),
                Err(TryLockError::WouldBlock) => backoff.snooze(),
            }
        }
        lock(&self.state)
    }
}

impl Until {
    fn has_come<M: Message>(self, state: &State<M>) -> bool {
        match self {
            Self::AllIdle => state.run_queue.is_idle(ALL),
            Self::Settled(service) => {
                state.run_queue.is_idle(state.run_queue.spec(service).upstream | service.bit())
            }
            Self::Admits(service) => state.run_queue.admits(service),
            Self::Time(end) => Instant::now() >= end,
            Self::Stopped => state.is_stopped,
        }
    }

    /// A worker that waits for one service keeps out of the others' turns, which may be long.
    fn allowed<M: Message>(self, run_queue: &RunQueue<M>, worker: usize) -> u64 {
        match self {
            Self::Settled(service) | Self::Admits(service) => {
                run_queue.spec(service).upstream | service.bit() | run_queue.tied_to(worker)
            }
            Self::AllIdle | Self::Time(_) | Self::Stopped => ALL,
        }
    }
}
