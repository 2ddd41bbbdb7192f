//! The scene's own thread. As with the server, the window sends orders and takes the newest view,
//! and neither waits for the other.

use super::listing::Listing;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::scene::{
    AspectState, Cluster, Edit, EntityId, Figure, GameLink, Input, Loaded, Mode, NodeId, Notice, Registry,
    Reloader, Runner, Settings,
};
use crossbeam::channel::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Lists and figures are made anew this often. Nobody reads them faster.
const LISTING_PACE: Duration = Duration::from_millis(250);
/// In a pause the files are still watched.
const IDLE_PACE: Duration = Duration::from_millis(80);

/// Where the aspects run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spread {
    #[default]
    Standalone,
    Services,
    Nodes {
        count: usize,
        is_eager: bool,
    },
}

pub enum Order {
    Pause(bool),
    Step,
    /// Simulated seconds in a second. Infinity is flat out.
    Speed(f64),
    Restart(Spread),
    Select(Option<EntityId>),
    Edit(Edit),
    /// Starts every aspect that has stopped again.
    Revive,
    Input(Input),
    AddNode,
    KillNode(NodeId),
}

pub enum Event {
    Notice(Notice),
    Reloaded(Result<String>),
    Refused(Error),
}

#[derive(Clone, Default)]
pub struct View {
    pub step: u64,
    pub figures: Arc<Vec<Figure>>,
    pub listing: Arc<Listing>,
    /// Why nothing runs.
    pub failure: Option<Error>,
    pub orders_done: u64,
}

#[derive(Default)]
struct Shared {
    /// The newest view, and the events since the window last looked.
    outbox: Mutex<(Option<View>, Vec<Event>)>,
    is_closed: AtomicBool,
}

impl Shared {
    fn outbox(&self) -> MutexGuard<'_, (Option<View>, Vec<Event>)> {
        crate::runtime::primitives::lock(&self.outbox)
    }

    fn report(&self, events: impl IntoIterator<Item = Event>) {
        let waiting = &mut self.outbox().1;
        waiting.extend(events);
        waiting.drain(..waiting.len().saturating_sub(limits::SCENE_OUTPUT_LINES));
    }
}

/// The window's end.
pub struct Worker {
    orders: Sender<Order>,
    pub orders_sent: u64,
    shared: Arc<Shared>,
    thread: JoinHandle<()>,
}

impl Worker {
    /// Nothing runs until the first [`Order::Restart`].
    pub fn start(scene: Loaded, game: &GameLink) -> Result<Self> {
        let mut registry = Registry::built_in();
        registry.register(game.kind());
        scene.check(&registry)?;
        let ((orders, inbox), shared) = (channel::unbounded(), Arc::<Shared>::default());
        let theirs = shared.clone();
        let work = move || {
            let run = || SceneWorker::new(scene, registry, theirs.clone()).serve(&inbox);
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err() {
                let failure = Some(Error::failed("the scene's thread has failed; open the scene again"));
                theirs.outbox().0 = Some(View { failure, orders_done: u64::MAX, ..View::default() });
            }
        };
        let thread = std::thread::Builder::new().name("scene".into()).spawn(work);
        let thread =
            thread.map_err(|cause| Error::failed(format!("cannot start the scene's thread: {cause}")))?;
        Ok(Self { orders, orders_sent: 0, shared, thread })
    }

    pub fn send(&mut self, order: Order) {
        // The other end is gone only after a failure, which the view tells.
        drop(self.orders.send(order));
        self.orders_sent += 1;
    }

    pub fn take(&self) -> (Option<View>, Vec<Event>) {
        std::mem::take(&mut *self.shared.outbox())
    }

    /// The thread ends once it has stopped its nodes.
    pub fn close(self) -> JoinHandle<()> {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        self.thread
    }
}

struct SceneWorker {
    shared: Arc<Shared>,
    registry: Registry,
    reloader: Reloader,
    runner: Option<Runner>,
    view: View,
    is_paused: bool,
    speed: f64,
    selected: Option<EntityId>,
    /// When the last step was due.
    last_due: Instant,
    listed_at: Instant,
    /// The time in steps since then.
    busy: Duration,
}

impl SceneWorker {
    fn new(scene: Loaded, registry: Registry, shared: Arc<Shared>) -> Self {
        Self {
            shared,
            reloader: Reloader::new(scene, registry.clone()),
            registry,
            runner: None,
            view: View::default(),
            is_paused: false,
            speed: 1.0,
            selected: None,
            last_due: Instant::now(),
            listed_at: Instant::now(),
            busy: Duration::ZERO,
        }
    }

    fn serve(mut self, inbox: &Receiver<Order>) {
        while !self.shared.is_closed.load(Ordering::SeqCst) {
            let pace = Duration::from_secs_f64(self.reloader.scene().description.step_seconds / self.speed);
            let due = self.is_running().then(|| self.last_due + pace);
            let idle = Instant::now() + IDLE_PACE;
            let first = match inbox.recv_deadline(due.map_or(idle, |due| due.min(idle))) {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            let mut must_list = false;
            for order in first.into_iter().chain(inbox.try_iter().take(inbox.len())) {
                must_list |= !matches!(order, Order::Input(_));
                self.view.orders_done += 1;
                let obeyed = self.obey(order);
                self.shared.report(obeyed.err().map(Event::Refused));
            }
            let now = Instant::now();
            let due = due.filter(|&due| due <= now && self.is_running());
            if let Some(due) = due {
                // A late step is made up for by the next one alone, never by a burst.
                self.last_due = due.max(now.checked_sub(pace).unwrap_or(now));
                self.step();
            }
            must_list |= self.listen();
            if must_list || due.is_some() {
                self.publish(must_list);
            }
        }
        self.runner.map(Runner::close);
    }

    fn is_running(&self) -> bool {
        !self.is_paused && self.runner.is_some()
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        match (order, &mut self.runner) {
            (Order::Pause(is_paused), _) => self.is_paused = is_paused,
            (Order::Step, _) => {
                self.is_paused = true;
                self.step();
            }
            (Order::Speed(speed), _) => self.speed = speed,
            (Order::Restart(spread), _) => self.restart(spread),
            (Order::Select(entity), _) => self.selected = entity,
            (_, None) => {}
            (Order::Edit(edit), Some(runner)) => runner.edit(edit)?,
            (Order::Revive, Some(runner)) => {
                let stopped: Vec<_> =
                    runner.aspects().filter(|it| matches!(it.state, AspectState::Failed(_))).collect();
                stopped.into_iter().try_for_each(|it| runner.edit(Edit::Replace(it.id, it.spec)))?;
            }
            (Order::Input(input), Some(runner)) => runner.input(input),
            (Order::AddNode, Some(runner)) => runner.add_local_node()?,
            (Order::KillNode(node), Some(runner)) => runner.kill_local_node(node)?,
        }
        Ok(())
    }

    fn restart(&mut self, spread: Spread) {
        self.shared.report(self.runner.take().into_iter().flat_map(Runner::close).map(Event::Notice));
        let mode = match spread {
            Spread::Standalone => Mode::Standalone,
            Spread::Services => Mode::Services,
            Spread::Nodes { count, is_eager } => Mode::Nodes(Cluster { is_eager, ..Cluster::local(count) }),
        };
        let scene = self.reloader.scene().clone();
        let settings =
            Settings { mode, registry: self.registry.clone(), assets: scene.files.clone(), is_watched: true };
        let opened = Runner::open(&scene.description, settings);
        self.view = View {
            failure: opened.as_ref().err().cloned(),
            orders_done: self.view.orders_done,
            ..View::default()
        };
        (self.runner, self.reloader) = (opened.ok(), Reloader::new(scene, self.registry.clone()));
        (self.listed_at, self.busy) = (Instant::now(), Duration::ZERO);
    }

    fn step(&mut self) {
        let start = Instant::now();
        self.runner.iter_mut().for_each(Runner::step);
        self.busy += start.elapsed();
    }

    /// Passes on what has happened, and says whether the lists should show it at once.
    fn listen(&mut self) -> bool {
        let Some(runner) = &mut self.runner else { return false };
        let (reloads, notices) = (self.reloader.poll(runner), runner.take_notices());
        let is_news =
            !reloads.is_empty() || notices.iter().any(|notice| !matches!(notice, Notice::Said { .. }));
        self.shared
            .report(reloads.into_iter().map(Event::Reloaded).chain(notices.into_iter().map(Event::Notice)));
        is_news
    }

    fn publish(&mut self, must_list: bool) {
        let is_unseen = self.shared.outbox().0.is_some();
        if let Some(runner) = &mut self.runner {
            // A script sets the camera in its first steps.
            if must_list || runner.steps() < 3 || self.listed_at.elapsed() >= LISTING_PACE {
                let name = &self.reloader.scene().description.name;
                let busy = std::mem::take(&mut self.busy);
                self.view.listing = Listing::of(runner, name, self.selected, &self.view.listing, busy).into();
                self.listed_at = Instant::now();
            } else if is_unseen && self.speed > 1.0 {
                return;
            }
            (self.view.step, self.view.figures) = (runner.steps(), runner.figures().into());
        }
        let unseen = self.shared.outbox().0.replace(self.view.clone());
        drop(unseen);
    }
}
