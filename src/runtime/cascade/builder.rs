//! Declaring tasks and the edges between them.

use super::batch::Work;
use super::error::BoxedError;
use super::graph::{Body, Context, Graph};
use super::plan::{ChannelPlan, Id, Kind, Placement, Plan, TaskPlan};
use super::{BuildError, Instance, batch};
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::vec::Drain;

/// Names a task that has been added to a [`Builder`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Task(Id);

impl Task {
    /// Its place among the graph's tasks, in the order in which they were added, as in a
    /// [`Recording`](super::Recording).
    pub fn index(self) -> usize {
        self.0.index as usize
    }
}

/// Names a channel that carries items of type `T`. Any number of tasks may send on it.
pub struct Channel<T> {
    pub(super) id: Id,
    /// Only a broadcast has it.
    pub(super) copy: Option<fn(&T) -> T>,
}

impl<T> Clone for Channel<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Channel<T> {}

impl<T> fmt::Debug for Channel<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Channel").field(&self.id.index).finish()
    }
}

/// Collects the tasks and channels of a [`Graph`] whose runs are lent a `C`.
///
/// Its methods panic when given a task or a channel of another builder.
pub struct Builder<C: Context + ?Sized = ()> {
    serial: u32,
    plan: Plan,
    bodies: Vec<Body<C>>,
}

impl<C: Context + ?Sized> Default for Builder<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Context + ?Sized> Builder<C> {
    /// A builder with no tasks.
    pub fn new() -> Self {
        static BUILDERS: AtomicU32 = AtomicU32::new(0);
        Self { serial: BUILDERS.fetch_add(1, Ordering::Relaxed), plan: Plan::default(), bodies: Vec::new() }
    }

    /// A channel to one receiving task, with room for `capacity` batches.
    pub fn channel<T: Send + 'static>(&mut self, name: &str, capacity: usize) -> Channel<T> {
        self.add_channel(name, capacity, None)
    }

    /// A channel that gives each of its receiving tasks a copy of every item, and `capacity` batches of room.
    pub fn broadcast<T: Clone + Send + 'static>(&mut self, name: &str, capacity: usize) -> Channel<T> {
        self.add_channel(name, capacity, Some(T::clone))
    }

    /// Begins a task, which is added when it is given its body.
    pub fn task(&mut self, name: &str) -> NewTask<'_, C> {
        NewTask { builder: self, plan: TaskPlan { name: name.into(), ..TaskPlan::default() } }
    }

    /// A logical edge between tasks that exist already: `then` starts when `first` has ended.
    pub fn order(&mut self, first: Task, then: Task) {
        let (first, then) = (self.own(first.0), self.own(then.0));
        add_once(&mut self.plan.tasks[then].after, first);
    }

    /// Puts every channel under a mutex, to measure what the lock-free queues save.
    pub fn use_mutex_queues(&mut self) {
        self.plan.has_mutex_queues = true;
    }

    /// Checks the graph.
    ///
    /// ```
    /// let mut builder = synquake::cascade::Builder::<()>::new();
    /// let hen = builder.task("hen").run(|_, _| {});
    /// let egg = builder.task("egg").after(hen).run(|_, _| {});
    /// builder.order(egg, hen);
    /// assert_eq!(builder.build().unwrap_err().to_string(), "the tasks form a cycle: hen -> egg -> hen");
    /// ```
    pub fn build(mut self) -> Result<Graph<C>, BuildError> {
        self.plan.complete()?;
        Ok(Graph::new(self.serial, self.plan, self.bodies))
    }

    fn add_channel<T: Send + 'static>(
        &mut self,
        name: &str,
        capacity: usize,
        copy: Option<fn(&T) -> T>,
    ) -> Channel<T> {
        let id = Id { builder: self.serial, index: self.plan.channels.len() as u32 };
        let (is_broadcast, empty_batch) = (copy.is_some(), batch::empty::<T>);
        self.plan.channels.push(ChannelPlan { name: name.into(), capacity, is_broadcast, empty_batch });
        Channel { id, copy }
    }

    fn own(&self, id: Id) -> usize {
        assert!(id.builder == self.serial, "this task or channel belongs to another builder");
        id.index as usize
    }
}

fn add_once(list: &mut Vec<usize>, entry: usize) {
    if !list.contains(&entry) {
        list.push(entry);
    }
}

/// A task that lacks only its body: [`run`](Self::run), [`for_each`](Self::for_each),
/// [`receive`](Self::receive), or their forms that take a batch at a time.
#[must_use = "a task is added only when it is given a body"]
pub struct NewTask<'b, C: Context + ?Sized> {
    builder: &'b mut Builder<C>,
    plan: TaskPlan,
}

impl<C: Context + ?Sized> NewTask<'_, C> {
    /// A logical edge: this task starts when `first` has ended, and sees all that it wrote.
    pub fn after(mut self, first: Task) -> Self {
        add_once(&mut self.plan.after, self.builder.own(first.0));
        self
    }

    /// A dataflow edge: this task may [`send`](Instance::send) on `channel`.
    pub fn sends<T>(mut self, channel: Channel<T>) -> Self {
        add_once(&mut self.plan.sends, self.builder.own(channel.id));
        self
    }

    /// At most so many instances run at once, where the default is one for each worker. A single instance
    /// gets the items of a single instance in the order in which they were sent.
    ///
    /// A task given its body by [`run`](Self::run) has exactly so many instances, by default one.
    pub fn instances(mut self, instances: usize) -> Self {
        self.plan.instances = Some(instances);
        self
    }

    /// How many items or indices an instance takes at a time, whatever [`Graph::set_batch`] says.
    pub fn batch(mut self, items: usize) -> Self {
        self.plan.batch = Some(items);
        self
    }

    /// Runs the task on this worker alone. The number is taken modulo the number of workers.
    pub fn on_worker(mut self, worker: usize) -> Self {
        self.plan.placement = Placement::Worker(worker);
        self
    }

    /// Gives the task one instance for each worker, which runs there and nowhere else.
    pub fn on_each_worker(mut self) -> Self {
        self.plan.placement = Placement::EachWorker;
        self
    }

    /// Has a receiver take each batch at once, inside its sender's [`send`](Instance::send), as if the channel
    /// were full. The items are then still in that worker's cache, but no other worker can help with them.
    /// It applies while the receiver has started and has an instance for each worker.
    pub fn eager(mut self) -> Self {
        self.plan.is_eager = true;
        self
    }

    /// Makes what a receiver sees the same at any number of threads and any batch size. It gets one
    /// instance, which starts when its senders have ended. Items come sender by sender, in the order in
    /// which those were added, and from each as if every task upstream had worked through its input in order.
    pub fn in_order(mut self) -> Self {
        self.plan.is_ordered = true;
        self
    }

    /// Each instance calls `body` once in a run.
    pub fn run(self, body: impl Fn(&C::Data<'_>, &mut Instance<'_>) + Send + Sync + 'static) -> Task {
        self.add(Kind::Once, Body::new(move |data, _, instance| body(data, instance)))
    }

    /// The instances share the indices below `count`, which is asked when the task starts.
    pub fn for_each(
        self,
        count: impl Fn(&C::Data<'_>) -> usize + Send + Sync + 'static,
        body: impl Fn(&C::Data<'_>, usize, &mut Instance<'_>) + Send + Sync + 'static,
    ) -> Task {
        self.for_each_batch(count, move |data, range, instance| range.for_each(|at| body(data, at, instance)))
    }

    /// As [`run`](Self::run), with a body whose error [stops the run](Instance::fail).
    pub fn try_run<E: Into<BoxedError>>(
        self,
        body: impl Fn(&C::Data<'_>, &mut Instance<'_>) -> Result<(), E> + Send + Sync + 'static,
    ) -> Task {
        self.run(move |data, instance| body(data, instance).unwrap_or_else(|error| instance.fail(error)))
    }

    /// As [`for_each`](Self::for_each), with a body whose error [stops the run](Instance::fail).
    pub fn try_for_each<E: Into<BoxedError>>(
        self,
        count: impl Fn(&C::Data<'_>) -> usize + Send + Sync + 'static,
        body: impl Fn(&C::Data<'_>, usize, &mut Instance<'_>) -> Result<(), E> + Send + Sync + 'static,
    ) -> Task {
        self.for_each_batch(count, move |data, mut range, instance| {
            range.try_for_each(|at| body(data, at, instance)).unwrap_or_else(|error| instance.fail(error));
        })
    }

    /// As [`receive`](Self::receive), with a body whose error [stops the run](Instance::fail).
    pub fn try_receive<T: Send + 'static, E: Into<BoxedError>>(
        self,
        channel: Channel<T>,
        body: impl Fn(&C::Data<'_>, T, &mut Instance<'_>) -> Result<(), E> + Send + Sync + 'static,
    ) -> Task {
        self.receive_batch(channel, move |data, mut items, instance| {
            items
                .try_for_each(|item| body(data, item, instance))
                .unwrap_or_else(|error| instance.fail(error));
        })
    }

    /// As [`for_each`](Self::for_each), a batch of indices at a time.
    pub fn for_each_batch(
        self,
        count: impl Fn(&C::Data<'_>) -> usize + Send + Sync + 'static,
        body: impl Fn(&C::Data<'_>, Range<usize>, &mut Instance<'_>) + Send + Sync + 'static,
    ) -> Task {
        let body = Body::new(move |data, work, instance| {
            if let Work::Indices(range) = work {
                body(data, range.clone(), instance);
            }
        });
        self.add(Kind::Indices, body.counted_by(count))
    }

    /// The instances share the items of `channel`, as they arrive. The task ends when its senders have
    /// ended and the channel is empty.
    pub fn receive<T: Send + 'static>(
        self,
        channel: Channel<T>,
        body: impl Fn(&C::Data<'_>, T, &mut Instance<'_>) + Send + Sync + 'static,
    ) -> Task {
        self.receive_batch(channel, move |data, items, instance| {
            items.for_each(|item| body(data, item, instance));
        })
    }

    /// As [`receive`](Self::receive), a batch at a time. A batch is never empty, and may be short.
    pub fn receive_batch<T: Send + 'static>(
        self,
        channel: Channel<T>,
        body: impl Fn(&C::Data<'_>, Drain<'_, T>, &mut Instance<'_>) + Send + Sync + 'static,
    ) -> Task {
        let kind = Kind::Receiver(self.builder.own(channel.id));
        let body = Body::new(move |data, work, instance| {
            if let Work::Items(items) = work {
                body(data, items.typed::<T>().drain(..), instance);
            }
        });
        self.add(kind, body)
    }

    fn add(self, kind: Kind, body: Body<C>) -> Task {
        let Self { builder, plan } = self;
        builder.plan.tasks.push(TaskPlan { kind, ..plan });
        builder.bodies.push(body);
        Task(Id { builder: builder.serial, index: builder.bodies.len() as u32 - 1 })
    }
}
