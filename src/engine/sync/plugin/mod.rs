//! The traits of strategies from other crates, and the adapters that make ours of them.

#![warn(missing_docs)]

mod action;
mod attempt;
mod data;
mod keys;
mod script;
mod shared;
mod stage;
mod waits;

pub use action::{Action, Reads};
pub use attempt::Attempt;
pub use data::{Entity, Found, Point, Rect};
pub use keys::Keys;
pub(crate) use script::SCRIPT;
pub use shared::{Mutex, MutexGuard, Table, charge};
pub use stage::Stage;

use super::context::FrameContext;
use super::list_locks::PerNode;
use super::recorder::Recorder;
use super::strategy::{DynStrategy, Log};
use super::{Concurrency, StrategyInfo};
use crate::engine::config::{Family, Info, Options, Setup};
use crate::engine::game::Request;
use crate::engine::world::World;
use crate::runtime::primitives::{SpinLock, lock};
use action::Local;
use crossbeam::utils::CachePadded;
use stage::Board;

/// Makes each action atomic, one action at a time. The balancer decides which thread runs which.
pub trait Strategy: Send + Sync + 'static {
    /// Its name, its parameters and its counters.
    const INFO: Info;

    /// What each thread keeps from one action to the next, such as buffers.
    type Worker: Default + Send;

    /// It then lives from frame to frame, except on simulated cores, where each frame has a new one.
    fn new(setup: &Setup) -> Self;

    /// Comes before each frame, while no action runs.
    fn begin_frame(&mut self) {}

    /// Runs one action until it has been [committed](Action::commit).
    fn run(&self, action: &mut Action<'_>, worker: &mut Self::Worker);
}

/// Owns a frame's whole request stage, and decides for itself which thread runs what and when.
pub trait BatchStrategy: Send + Sync + 'static {
    /// Its name, its parameters and its counters.
    const INFO: Info;

    /// What each thread keeps from one frame to the next.
    type Worker: Default + Send;

    /// It then lives from frame to frame, except on simulated cores, where each frame has a new one.
    fn new(setup: &Setup) -> Self;

    /// Comes before each frame, while no action runs. It may come more than once.
    fn begin_frame(&mut self) {}

    /// Every thread calls it once a frame. Together they must [commit](Action::commit) every action once.
    fn run(&self, stage: &mut Stage<'_>, worker: &mut Self::Worker);
}

pub const fn of_strategy<S: Strategy>() -> StrategyInfo {
    described(S::INFO, Concurrency::Any, |options| {
        Adapter::<S, S::Worker>::boxed(
            &S::INFO,
            options,
            (S::new, S::begin_frame),
            |built, mut action, requests, worker| {
                for &request in requests {
                    action.begin(request);
                    built.strategy.run(&mut action, worker);
                    action.end();
                }
            },
        )
    })
}

pub const fn of_batch_strategy<S: BatchStrategy>() -> StrategyInfo {
    described(S::INFO, Concurrency::Batch, |options| {
        Adapter::<S, S::Worker>::boxed(
            &S::INFO,
            options,
            (S::new, S::begin_frame),
            |built, action, requests, worker| {
                Stage::run(action, &built.board, requests, |stage| built.strategy.run(stage, worker));
            },
        )
    })
}

const fn described(
    info: Info,
    concurrency: Concurrency,
    build: fn(&Options) -> Box<dyn DynStrategy>,
) -> StrategyInfo {
    let Info { name, summary, family, parameters, counters } = info;
    let (holds_locks, usual) = (matches!(family, Family::Locks), StrategyInfo::new(name, summary, build));
    StrategyInfo { family, parameters, counters, holds_locks, can_abort: true, concurrency, ..usual }
}

type Run<S, W> = fn(&Built<S, W>, Action<'_>, &[Request], &mut W);
/// A plug-in's `new` and `begin_frame`.
type Hooks<S> = (fn(&Setup) -> S, fn(&mut S));

struct Adapter<S, W> {
    setup: Setup,
    is_batch: bool,
    cores: usize,
    hooks: Hooks<S>,
    run: Run<S, W>,
    built: Option<Built<S, W>>,
    /// A plug-in thinks of places and amounts. Keeping the tree's lists whole is left to these.
    lists: PerNode<SpinLock>,
}

struct Built<S, W> {
    /// Aligned, so that which of its atomics share a cache line does not depend on the allocator.
    strategy: CachePadded<S>,
    board: Board,
    /// By thread. Each mutex is only ever taken by its own worker.
    workers: Vec<CachePadded<std::sync::Mutex<(Local, W)>>>,
}

impl<S: Send + Sync + 'static, W: Default + Send + 'static> Adapter<S, W> {
    fn boxed(info: &Info, options: &Options, hooks: Hooks<S>, run: Run<S, W>) -> Box<dyn DynStrategy> {
        Box::new(Self {
            setup: Setup::of(info, options.threads, &options.parameters),
            is_batch: super::named(info.name).is_ok_and(|it| it.concurrency == Concurrency::Batch),
            cores: if options.simulate.is_on() { usize::MAX } else { crate::engine::config::cores() },
            hooks,
            run,
            built: None,
            lists: PerNode::default(),
        })
    }
}

impl<S: Send + Sync, W: Default + Send> DynStrategy for Adapter<S, W> {
    fn prepare(&mut self, world: &World) {
        let (map, setup) = (world.map.bounds(), &mut self.setup);
        let now = (
            map.width(),
            map.height(),
            world.player_count(),
            world.entity_count() + world.strengths().count(),
        );
        if now != (setup.width, setup.height, setup.players, setup.entities) {
            ((setup.width, setup.height, setup.players, setup.entities), self.built) = (now, None);
        }
        let built = self.built.get_or_insert_with(|| Built {
            strategy: self.hooks.0(setup).into(),
            board: Board::new(if self.is_batch { setup.players } else { 0 }, setup.threads, self.cores),
            workers: (0..setup.threads).map(|_| CachePadded::default()).collect(),
        });
        self.hooks.1(&mut built.strategy);
        self.lists.fit(world);
    }

    fn run(
        &self,
        frame: FrameContext<'_>,
        thread: usize,
        requests: &[Request],
        log: &mut Log,
        recorder: Option<&mut Recorder>,
    ) {
        let built = self.built.as_ref().expect("a strategy is prepared before it runs");
        let (local, worker) = &mut *lock(&built.workers[thread]);
        let first_effect = log.buffers.effects.len();
        (self.run)(built, Action::new(frame, thread, &self.lists, log, recorder, local), requests, worker);
        let committed = std::mem::take(&mut log.committed);
        log.count_sub_actions(frame, if self.is_batch { &committed } else { requests }, first_effect);
        log.committed = committed;
    }
}
