//! Services that own their handlers, and the threads that run them.

use super::exchange::Until;
use super::{Exchange, Inbox, Message, Outbox, Panicked, QueueStats, ServiceId, Spec, Specs};
use crate::runtime::primitives::lock;
use std::io;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;

type Handler<M> = Box<dyn FnMut(Inbox<'_, M>, &mut Outbox<M>) + Send>;

/// Services that have not started yet.
pub struct Services<M> {
    specs: Specs<M>,
    handlers: Vec<Mutex<Handler<M>>>,
}

impl<M> Default for Services<M> {
    fn default() -> Self {
        Self { specs: Specs::default(), handlers: Vec::new() }
    }
}

impl<M: Message + 'static> Services<M> {
    /// `handle` has one turn at a time, wherever the service is placed.
    pub fn add(
        &mut self,
        spec: Spec<M>,
        handle: impl FnMut(Inbox<'_, M>, &mut Outbox<M>) + Send + 'static,
    ) -> ServiceId {
        self.handlers.push(Mutex::new(Box::new(handle)));
        self.specs.add(spec)
    }

    /// The caller is worker 0, and works only while it waits in a call of [`Running`]. Each of the
    /// other workers is a thread, so with one worker there is none.
    pub fn start(self, workers: usize) -> io::Result<Running<M>> {
        let shared =
            Arc::new(Shared { exchange: Exchange::new(self.specs, workers), handlers: self.handlers });
        let mut running = Running { shared, threads: Vec::new() };
        for worker in 1..workers {
            let shared = running.shared.clone();
            let thread = std::thread::Builder::new().name(format!("service worker {worker}"));
            // A failure stays in the exchange, for the caller's next call.
            running.threads.push(thread.spawn(move || drop(shared.work(worker, Until::Stopped)))?);
        }
        Ok(running)
    }
}

struct Shared<M> {
    exchange: Exchange<M>,
    handlers: Vec<Mutex<Handler<M>>>,
}

impl<M: Message> Shared<M> {
    fn work(&self, worker: usize, until: Until) -> Result<(), Panicked> {
        self.exchange.work(worker, until, |service, inbox, outbox| {
            lock(&self.handlers[service.index()])(inbox, outbox);
        })
    }
}

/// Dropping it lets the turns that are running end, and drops the messages that still wait.
pub struct Running<M: Message> {
    shared: Arc<Shared<M>>,
    threads: Vec<JoinHandle<()>>,
}

impl<M: Message> Running<M> {
    /// Waits for room, and then delivers the messages all at once.
    pub fn post(&mut self, to: ServiceId, messages: impl IntoIterator<Item = M>) -> Result<(), Panicked> {
        self.shared.work(0, Until::Admits(to))?;
        self.shared.exchange.post(to, messages.into_iter().map(|message| (0, message)));
        Ok(())
    }

    /// Works until `service` and all upstream of it are idle, while the others go on at their own
    /// pace. Timers wait meanwhile.
    pub fn settle(&mut self, service: ServiceId) -> Result<(), Panicked> {
        self.shared.work(0, Until::Settled(service))
    }

    pub fn settle_all(&mut self) -> Result<(), Panicked> {
        self.shared.work(0, Until::AllIdle)
    }

    /// Works, and lets the timers drive.
    pub fn run_until(&mut self, end: Instant) -> Result<(), Panicked> {
        self.shared.work(0, Until::Time(end))
    }

    /// One for each service, in the order in which they were added.
    pub fn stats(&self) -> Vec<QueueStats> {
        self.shared.exchange.stats()
    }
}

impl<M: Message> Drop for Running<M> {
    fn drop(&mut self) {
        self.shared.exchange.stop();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
