//! What a service is besides its handler: its queue, its pipes, its timer and where it may run.

use std::time::Duration;

/// A set of services is the bits of one word.
const MOST_SERVICES: usize = 64;
const USUAL_CAPACITY: usize = 1 << 16;
/// A faster timer would keep idle workers from ever sleeping.
const SHORTEST_PERIOD: Duration = Duration::from_micros(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ServiceId(pub(super) usize);

impl ServiceId {
    /// Its place among the services, in the order in which they were added.
    pub fn index(self) -> usize {
        self.0
    }

    pub(super) fn bit(self) -> u64 {
        1 << self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// One queue, served by any worker, one at a time.
    Anywhere,
    /// One queue, served by this worker alone, counted round the workers that there are.
    On(usize),
    /// A queue for each worker, which no other serves.
    OnEach,
    /// A queue for each worker. One that has nothing else to do helps with another's.
    Shared,
}

pub struct Spec<M> {
    pub(super) name: &'static str,
    pub(super) placement: Placement,
    pub(super) capacity: usize,
    pub(super) batch: usize,
    pub(super) waits_for_upstream: bool,
    pub(super) feeds: u64,
    /// The services that feed it, directly or not.
    pub(super) upstream: u64,
    pub(super) timer: Option<(Duration, fn() -> M)>,
}

impl<M> Spec<M> {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            placement: Placement::Anywhere,
            capacity: USUAL_CAPACITY,
            batch: usize::MAX,
            waits_for_upstream: false,
            feeds: 0,
            upstream: 0,
            timer: None,
        }
    }

    /// Lays a pipe to `consumer`.
    pub fn feeds(self, consumer: ServiceId) -> Self {
        Self { feeds: self.feeds | consumer.bit(), ..self }
    }

    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// While this many messages wait, those who feed it get no turn. If it is more than there are
    /// objects, updates alone never hold a producer up.
    pub fn capacity(self, messages: usize) -> Self {
        Self { capacity: messages.max(1), ..self }
    }

    /// The most messages in one turn. Unless told, a turn takes all that are waiting.
    pub fn batch(self, messages: usize) -> Self {
        Self { batch: messages.max(1), ..self }
    }

    /// It gets a turn only when every service upstream is idle. These must then be free to finish,
    /// so when its queue is full it holds up their timers and posts instead of their turns.
    pub fn after_upstream(self) -> Self {
        Self { waits_for_upstream: true, ..self }
    }

    /// Sends it `tick()` once a period. A tick replaces one that is still waiting.
    pub fn every(self, period: Duration, tick: fn() -> M) -> Self {
        Self { timer: Some((period.max(SHORTEST_PERIOD), tick)), ..self }
    }
}

/// Services and their pipes. Of two that could have a turn, the one that was added first gets it.
pub struct Specs<M>(pub(super) Vec<Spec<M>>);

impl<M> Default for Specs<M> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<M> Specs<M> {
    pub fn add(&mut self, spec: Spec<M>) -> ServiceId {
        assert!(self.0.len() < MOST_SERVICES, "there can be at most {MOST_SERVICES} services");
        let id = ServiceId(self.0.len());
        let fed = spec.feeds;
        for (index, other) in self.0.iter_mut().enumerate() {
            if (other.upstream | ServiceId(index).bit()) & fed != 0 {
                other.upstream |= id.bit();
            }
        }
        self.0.push(spec);
        id
    }
}
