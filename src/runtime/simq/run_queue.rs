//! Whose turn it is: every queue, and the rules by which a worker picks one. No thread appears here.

use super::queue::Queue;
use super::{Message, Placement, QueueStats, ServiceId, Spec, Specs};
use std::time::{Duration, Instant};

pub struct RunQueue<M> {
    service_states: Vec<ServiceState<M>>,
    workers: usize,
    /// The services that have messages or are having a turn.
    busy: u64,
    /// Those with a full queue.
    full: u64,
    /// Those that wait for upstream.
    patient: u64,
}

struct ServiceState<M> {
    spec: Spec<M>,
    queues: Vec<Queue<M>>,
    turns_running: usize,
    next_tick: Option<Instant>,
    stats: QueueStats,
}

/// A message on its way to one of a service's queues.
pub struct Envelope<M> {
    pub to: ServiceId,
    pub worker: usize,
    pub message: M,
}

impl<M: Message> RunQueue<M> {
    pub fn new(specs: Specs<M>, workers: usize) -> Self {
        let now = Instant::now();
        let service_state = |spec: Spec<M>| {
            let is_split = matches!(spec.placement, Placement::OnEach | Placement::Shared);
            ServiceState {
                queues: (0..if is_split { workers } else { 1 }).map(|_| Queue::default()).collect(),
                turns_running: 0,
                next_tick: spec.timer.and_then(|(period, _)| now.checked_add(period)),
                stats: QueueStats { name: spec.name, ..QueueStats::default() },
                spec,
            }
        };
        let mut run_queue = Self {
            service_states: specs.0.into_iter().map(service_state).collect(),
            workers,
            busy: 0,
            full: 0,
            patient: 0,
        };
        run_queue.patient = run_queue.services_where(|spec| spec.waits_for_upstream);
        run_queue
    }

    fn services_where(&self, holds: impl Fn(&Spec<M>) -> bool) -> u64 {
        self.service_states
            .iter()
            .enumerate()
            .map(|(index, service_state)| u64::from(holds(&service_state.spec)) << index)
            .sum()
    }

    pub fn spec(&self, service: ServiceId) -> &Spec<M> {
        &self.service_states[service.0].spec
    }

    pub fn is_idle(&self, services: u64) -> bool {
        self.busy & services == 0
    }

    /// The services that would stand still without `worker`.
    pub fn tied_to(&self, worker: usize) -> u64 {
        self.services_where(|spec| match spec.placement {
            Placement::On(chosen) => chosen % self.workers == worker,
            Placement::OnEach => true,
            Placement::Anywhere | Placement::Shared => self.workers == 1,
        })
    }

    /// Whether a post or a tick may be added to this service's queue.
    pub fn admits(&self, service: ServiceId) -> bool {
        self.full & service.bit() == 0
            && members(self.full & self.patient).all(|full| self.spec(full).upstream & service.bit() == 0)
    }

    pub fn deliver(&mut self, envelopes: impl Iterator<Item = Envelope<M>>) {
        let mut reached = 0;
        for Envelope { to, worker, message } in envelopes {
            let ServiceState { queues, stats, .. } = &mut self.service_states[to.0];
            let queue = worker.min(queues.len() - 1);
            count(stats, queues[queue].push(message.object(), message));
            reached |= to.bit();
        }
        members(reached).for_each(|service| self.review(service));
    }

    /// Sends the ticks that are due, and says whether there were any.
    pub fn fire_timers(&mut self) -> bool {
        let mut has_fired = false;
        for service in (0..self.service_states.len()).map(ServiceId) {
            let (is_admitted, service_state) = (self.admits(service), &mut self.service_states[service.0]);
            let (Some((period, tick)), Some(due)) = (service_state.spec.timer, service_state.next_tick)
            else {
                continue;
            };
            let now = Instant::now();
            if due > now {
                continue;
            }
            // A late tick is not made up for by a burst.
            service_state.next_tick =
                due.checked_add(period).filter(|&next| next > now).or(now.checked_add(period));
            if is_admitted {
                service_state
                    .queues
                    .iter_mut()
                    .for_each(|queue| count(&mut service_state.stats, queue.push_tick(tick())));
                self.review(service);
                has_fired = true;
            }
        }
        has_fired
    }

    pub fn next_tick(&self) -> Option<Instant> {
        self.service_states.iter().filter_map(|service_state| service_state.next_tick).min()
    }

    /// Starts a turn of one of the `allowed` services, with its messages in `inbox`. A worker's own
    /// queues, whose data is in its cache, come before any other's.
    pub fn start_turn(&mut self, worker: usize, allowed: u64, inbox: &mut Vec<M>) -> Option<ServiceId> {
        let ready = || members(self.busy & allowed).filter(|&service| self.may_run(service));
        let (service, queue) = ready()
            .find_map(|service| Some((service, self.own_queue(service, worker)?)))
            .or_else(|| ready().find_map(|service| Some((service, self.longest_shared_queue(service)?))))?;
        let service_state = &mut self.service_states[service.0];
        service_state.stats.depth -= service_state.queues[queue].take(service_state.spec.batch, inbox);
        service_state.turns_running += 1;
        self.review(service);
        Some(service)
    }

    /// Comes after the turn's output was delivered.
    pub fn end_turn(&mut self, service: ServiceId, took: Duration) {
        let service_state = &mut self.service_states[service.0];
        service_state.turns_running -= 1;
        service_state.stats.turns += 1;
        service_state.stats.busy += took;
        self.review(service);
    }

    fn may_run(&self, service: ServiceId) -> bool {
        let spec = self.spec(service);
        spec.feeds & self.full & !self.patient == 0
            && (!spec.waits_for_upstream || self.is_idle(spec.upstream))
    }

    fn own_queue(&self, service: ServiceId, worker: usize) -> Option<usize> {
        let service_state = &self.service_states[service.0];
        let queue = match service_state.spec.placement {
            Placement::Anywhere => (service_state.turns_running == 0).then_some(0),
            Placement::On(chosen) => (chosen % self.workers == worker).then_some(0),
            Placement::OnEach | Placement::Shared => Some(worker),
        };
        queue.filter(|&queue| service_state.queues[queue].len() > 0)
    }

    fn longest_shared_queue(&self, service: ServiceId) -> Option<usize> {
        let service_state = &self.service_states[service.0];
        let has_work = service_state.spec.placement == Placement::Shared && service_state.stats.depth > 0;
        (0..self.workers).filter(|_| has_work).max_by_key(|&queue| service_state.queues[queue].len())
    }

    fn review(&mut self, service: ServiceId) {
        let ServiceState { spec, turns_running, stats, .. } = &mut self.service_states[service.0];
        stats.peak_depth = stats.peak_depth.max(stats.depth);
        let mark = |set: u64, is_in: bool| set & !service.bit() | u64::from(is_in) << service.0;
        self.busy = mark(self.busy, stats.depth + *turns_running > 0);
        self.full = mark(self.full, stats.depth >= spec.capacity);
    }

    pub fn stats(&self) -> impl Iterator<Item = QueueStats> {
        self.service_states.iter().map(|service_state| service_state.stats)
    }

    pub fn reset_stats(&mut self) {
        for ServiceState { stats, .. } in &mut self.service_states {
            let QueueStats { name, depth, .. } = *stats;
            *stats = QueueStats { name, depth, peak_depth: depth, ..QueueStats::default() };
        }
    }
}

#[inline]
fn count(stats: &mut QueueStats, was_coalesced: bool) {
    stats.received += 1;
    stats.coalesced += u64::from(was_coalesced);
    stats.depth += usize::from(!was_coalesced);
}

/// In the order in which they were added.
fn members(mut set: u64) -> impl Iterator<Item = ServiceId> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| ServiceId(set.trailing_zeros() as usize))?;
        set &= set - 1;
        Some(first)
    })
}
