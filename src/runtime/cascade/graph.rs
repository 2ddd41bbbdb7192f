//! A checked graph, and the ways to run it.

use super::TaskError;
use super::batch::Work;
use super::plan::Plan;
use super::state::{Settings, State};
use super::worker::{Bodies, Worker};
use super::{Abandoned, Instance, MAX_BATCH, Recording, lock};
use rayon::ThreadPool;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError, RwLock};

const DEFAULT_BATCH: usize = 16;

/// Says what a run lends to its tasks. Any `Sync` type that borrows nothing is its own context.
///
/// Data that borrows has another type in every run, so it needs a name that outlasts them. Any unsized
/// type will do, such as a trait object or a marker:
///
/// ```
/// use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
/// use synquake::cascade::{Builder, Context};
///
/// struct Frame<'a> {
///     terms: &'a [u32],
///     sum: &'a AtomicU32,
/// }
///
/// struct AnyFrame([()]);
///
/// impl Context for AnyFrame {
///     type Data<'a> = Frame<'a>;
/// }
///
/// let mut builder = Builder::<AnyFrame>::new();
/// builder.task("add").for_each(|frame| frame.terms.len(), |frame, at, _| {
///     frame.sum.fetch_add(frame.terms[at], Relaxed);
/// });
/// let mut graph = builder.build().unwrap();
/// for last in [3, 100] {
///     let (terms, sum) = (Vec::from_iter(1..=last), AtomicU32::new(0));
///     graph.run_here(&Frame { terms: &terms, sum: &sum });
///     assert_eq!(sum.into_inner(), last * (last + 1) / 2);
/// }
/// ```
pub trait Context: 'static {
    /// What the tasks get a reference to.
    type Data<'a>: Sync + ?Sized;
}

impl<T: Sync + 'static> Context for T {
    type Data<'a> = T;
}

type Call<C> = dyn Fn(&<C as Context>::Data<'_>, &mut Work<'_>, &mut Instance<'_>) + Send + Sync;
type Count<C> = dyn Fn(&<C as Context>::Data<'_>) -> usize + Send + Sync;

pub(super) struct Body<C: Context + ?Sized> {
    call: Box<Call<C>>,
    count: Box<Count<C>>,
}

impl<C: Context + ?Sized> Body<C> {
    pub fn new(
        call: impl Fn(&C::Data<'_>, &mut Work<'_>, &mut Instance<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self { call: Box::new(call), count: Box::new(|_| 0) }
    }

    pub fn counted_by(self, count: impl Fn(&C::Data<'_>) -> usize + Send + Sync + 'static) -> Self {
        Self { count: Box::new(count), ..self }
    }
}

/// The bodies, with one run's data.
struct Bound<'r, 'a, C: Context + ?Sized>(&'r [Body<C>], &'r C::Data<'a>);

impl<C: Context + ?Sized> Bodies for Bound<'_, '_, C> {
    fn count(&self, task: usize) -> usize {
        (self.0[task].count)(self.1)
    }

    fn call(&self, task: usize, work: &mut Work<'_>, instance: &mut Instance<'_>) {
        (self.0[task].call)(self.1, work, instance);
    }
}

/// Tasks and their edges, made by a [`Builder`](super::Builder), to be run again and again.
///
/// A panic in a task ends the run and goes on in the caller. Items that were under way are dropped before
/// the next run, which starts afresh. The same holds for a task's [error](super::Instance::fail), which the methods that
/// begin with `try_` return. The other ways to run panic with it, so that it is never lost.
pub struct Graph<C: Context + ?Sized = ()> {
    serial: u32,
    plan: Plan,
    bodies: Vec<Body<C>>,
    state: State,
    // Both are read by the last worker to arrive for a run, so the meeting orders them.
    batch: AtomicUsize,
    records: AtomicBool,
}

impl<C: Context + ?Sized> fmt::Debug for Graph<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tasks: Vec<_> = self.plan.tasks.iter().map(|task| &task.name).collect();
        f.debug_struct("Graph").field("tasks", &tasks).finish_non_exhaustive()
    }
}

impl<C: Context + ?Sized> Graph<C> {
    pub(super) fn new(serial: u32, plan: Plan, bodies: Vec<Body<C>>) -> Self {
        let state = State::new(serial, &plan, 1);
        Self { serial, plan, bodies, state, batch: DEFAULT_BATCH.into(), records: false.into() }
    }

    /// Runs the graph once, with every thread of `pool` as a worker.
    ///
    /// Rayon allocates a little to wake the threads. The other ways to run allocate nothing once warm.
    pub fn run(&mut self, pool: &ThreadPool, data: &C::Data<'_>) {
        self.try_run(pool, data).unwrap_or_else(|error| panic!("{error}"));
    }

    /// As [`run`](Self::run), and returns the error of a task that fails.
    pub fn try_run(&mut self, pool: &ThreadPool, data: &C::Data<'_>) -> Result<(), TaskError> {
        self.set_workers(pool.current_num_threads());
        // A worker is abandoned only by a failure, or by another's panic, which `broadcast` passes on.
        pool.broadcast(|worker| self.work(worker.index(), data).ok());
        self.take_error().map_or(Ok(()), Err)
    }

    /// Runs the graph once, with the calling thread as the only worker.
    pub fn run_here(&mut self, data: &C::Data<'_>) {
        self.try_run_here(data).unwrap_or_else(|error| panic!("{error}"));
    }

    /// As [`run_here`](Self::run_here), and returns the error of a task that fails.
    pub fn try_run_here(&mut self, data: &C::Data<'_>) -> Result<(), TaskError> {
        self.set_workers(1);
        self.work(0, data).ok();
        self.take_error().map_or(Ok(()), Err)
    }

    /// Why [`work`](Self::work) was abandoned, if a task failed. It is given once.
    pub fn take_error(&self) -> Option<TaskError> {
        lock(&self.state.error).take()
    }

    /// Runs the graph on `pool` for as long as `goes_on` says so. It is asked before each run, while all
    /// workers wait, so it may change the data and the graph's settings.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    ///
    /// let mut builder = synquake::cascade::Builder::<AtomicU32>::new();
    /// builder.task("count").instances(4).run(|calls, _| _ = calls.fetch_add(1, Relaxed));
    /// let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    /// let mut calls = AtomicU32::new(0);
    /// builder.build().unwrap().run_while(&pool, &mut calls, |calls, _| *calls.get_mut() < 100);
    /// assert_eq!(calls.into_inner(), 100);
    /// ```
    pub fn run_while<'a>(
        &mut self,
        pool: &ThreadPool,
        data: &mut C::Data<'a>,
        goes_on: impl FnMut(&mut C::Data<'a>, &Self) -> bool + Send,
    ) where
        C::Data<'a>: Send,
    {
        self.try_run_while(pool, data, goes_on).unwrap_or_else(|error| panic!("{error}"));
    }

    /// As [`run_while`](Self::run_while), and returns the error of a task that fails.
    pub fn try_run_while<'a>(
        &mut self,
        pool: &ThreadPool,
        data: &mut C::Data<'a>,
        goes_on: impl FnMut(&mut C::Data<'a>, &Self) -> bool + Send,
    ) -> Result<(), TaskError>
    where
        C::Data<'a>: Send,
    {
        self.set_workers(pool.current_num_threads());
        let (data, goes_on, is_over) = (RwLock::new(data), Mutex::new(goes_on), AtomicBool::new(false));
        let between_runs = |worker| {
            let mut data = data.write().unwrap_or_else(PoisonError::into_inner);
            match lock(&goes_on)(&mut data, self) {
                true => self.as_worker(worker, &data, |worker| worker.begin_run(self.settings())),
                false => is_over.store(true, Relaxed),
            }
        };
        pool.broadcast(|thread| -> Result<(), Abandoned> {
            let (worker, _on_panic) = (thread.index(), self.state.abandon_on_panic());
            loop {
                self.state.meet(|| between_runs(worker))?;
                if is_over.load(Relaxed) {
                    return Ok(());
                }
                let data = data.read().unwrap_or_else(PoisonError::into_inner);
                self.as_worker(worker, &data, |worker| worker.work())?;
            }
        });
        self.take_error().map_or(Ok(()), Err)
    }

    /// Takes part in one run, for threads that the caller has started, such as those of one long
    /// `broadcast`. Each of the [workers](Self::set_workers) calls this with its own number and the same data.
    ///
    /// The run starts when all have come, and each call returns when the whole run has ended. So whatever
    /// a worker does between two calls, no task is running. A task's panic goes on in the worker that ran
    /// it, and the others get [`Abandoned`].
    pub fn work(&self, worker: usize, data: &C::Data<'_>) -> Result<(), Abandoned> {
        let (workers, _on_panic) = (self.state.workers, self.state.abandon_on_panic());
        assert!(worker < workers, "there is no worker {worker} among {workers}; call `set_workers` first");
        self.as_worker(worker, data, |worker| {
            self.state.meet(|| worker.begin_run(self.settings()))?;
            worker.work()
        })
    }

    /// Prepares for so many callers of [`work`](Self::work), at least one, and makes an abandoned graph
    /// usable again. It costs nothing if there is nothing to change.
    pub fn set_workers(&mut self, workers: usize) {
        if workers.max(1) != self.state.workers || self.state.is_abandoned() {
            self.state = State::new(self.serial, &self.plan, workers.max(1));
        }
    }

    /// Ends every call of [`work`](Self::work), now and until [`set_workers`](Self::set_workers), with
    /// [`Abandoned`]. It is for a worker that fails between runs, and so will never come.
    pub fn abandon(&self) {
        self.state.abandon();
    }

    /// From the next run on, the batch size of every task that has none of its own. It starts at 16, and is
    /// kept between 1 and [`MAX_BATCH`].
    pub fn set_batch(&self, items: usize) {
        self.batch.store(items.clamp(1, MAX_BATCH), Relaxed);
    }

    /// Whether runs are recorded, from the next one on.
    pub fn set_recording(&self, records: bool) {
        self.records.store(records, Relaxed);
    }

    /// What happened in the last run, if it was recorded and has ended.
    pub fn recording(&self) -> Option<Recording> {
        Recording::of(&self.plan, &self.state)
    }

    fn settings(&self) -> Settings {
        Settings { batch: self.batch.load(Relaxed), records: self.records.load(Relaxed) }
    }

    fn as_worker<R>(&self, index: usize, data: &C::Data<'_>, act: impl FnOnce(&Worker<'_>) -> R) -> R {
        act(&Worker {
            index,
            plan: &self.plan,
            state: &self.state,
            locals: &[],
            bodies: &Bound::<C>(&self.bodies, data),
        })
    }
}
