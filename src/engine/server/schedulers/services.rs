//! The frame as SimQ services, driven by a tick for each frame.
//!
//! Every action announces the players that it wrote, and their views wait in a queue until the upkeep is
//! done. So a player who moved and was also struck is announced twice, and looked round once. Only those
//! announcements and people's updates can be coalesced. All else is an event.

use super::{Schedule, Shape, logical, reads_the_logs, streaming};
use crate::engine::probe::{Task, TaskEdge, TaskLoads};
use crate::engine::server::pipelines::PipelineStep;
use crate::engine::server::pool::RequestQueues;
use crate::engine::server::runner::{FrameRunner, task_of};
use crate::engine::server::stream::{Batch, Stream};
use crate::engine::world::EntityId;
use crate::runtime::primitives::Broken;
use crate::runtime::simq::{Exchange, Inbox, Message, Outbox, Placement, ServiceId, Spec, Specs};

enum Mail {
    Tick,
    /// The view of the player in this seat is out of date.
    Stale(u32),
    Views(Box<Batch>),
    /// The person who steers this player is owed an update.
    Owed(u32),
    /// Of a pipeline.
    Item(u32),
}

impl Message for Mail {
    #[inline]
    fn object(&self) -> Option<u64> {
        match *self {
            Self::Stale(object) | Self::Owed(object) => Some(object.into()),
            Self::Tick | Self::Views(_) | Self::Item(_) => None,
        }
    }
}

impl Mail {
    fn number(self) -> Option<u32> {
        match self {
            Self::Stale(number) | Self::Owed(number) | Self::Item(number) => Some(number),
            Self::Tick | Self::Views(_) => None,
        }
    }
}

pub struct Services {
    exchange: Exchange<Mail>,
    directory: Directory,
    stream: Stream,
    shape: Shape,
}

/// Which service does which task.
#[derive(Default)]
struct Directory {
    /// By service.
    tasks: Vec<Task>,
    /// By task.
    services: [Option<ServiceId>; Task::ALL.len()],
    edges: Vec<TaskEdge>,
}

impl Directory {
    /// Consumers come first, and of two services that are ready, the earlier runs.
    fn of(shape: Shape) -> (Self, Specs<Mail>) {
        use Task::*;
        let (mut directory, mut specs) = (Self::default(), Specs::default());
        let mut add = |task: Task, spec: &dyn Fn(Spec<Mail>) -> Spec<Mail>, edges: &[TaskEdge]| {
            let piped = |spec: Spec<Mail>, edge: &TaskEdge| spec.feeds(directory.service(edge.to));
            let service = specs.add(edges.iter().fold(spec(Spec::new(task.name())), piped));
            directory.services[task as usize] = Some(service);
            directory.tasks.push(task);
            directory.edges.extend(edges);
        };
        let in_batches = |spec: Spec<Mail>| spec.placed(Placement::Shared).batch(shape.batch);
        let mut after_upkeep = vec![logical(Upkeep, Balance), logical(Upkeep, Views)];
        let mut after_views = vec![streaming(Views, Bots)];

        add(Collect, &|spec| spec.placed(Placement::OnEach).after_upstream(), &[]);
        add(Balance, &|spec| spec.placed(Placement::On(0)), &[logical(Balance, Collect)]);
        for chore in shape.chores() {
            let place =
                if shape.stays_with_the_upkeep(chore) { Placement::On(0) } else { Placement::Anywhere };
            add(
                chore,
                &|spec| spec.placed(place),
                reads_the_logs(chore).then(|| logical(chore, Collect)).as_slice(),
            );
            after_upkeep.push(logical(Upkeep, chore));
        }
        if shape.sends_updates {
            add(Updates, &in_batches, &[]);
            after_views.push(streaming(Views, Updates));
        }
        add(Bots, &|spec| in_batches(spec).batch(1).capacity(2 * shape.workers), &[logical(Bots, Collect)]);
        add(Views, &|spec| in_batches(spec).after_upstream(), &after_views);
        for chain in shape.chains() {
            let mut next = None;
            for task in chain.iter().rev().copied().map(task_of) {
                add(task, &in_batches, next.replace(task).map(|next| streaming(task, next)).as_slice());
            }
            after_upkeep.extend(next.map(|first| logical(Upkeep, first)));
        }
        add(Upkeep, &|spec| spec.placed(Placement::On(0)).after_upstream(), &after_upkeep);
        add(
            Requests,
            &|spec| spec.placed(Placement::OnEach),
            &[logical(Requests, Upkeep), streaming(Requests, Views)],
        );
        (directory, specs)
    }

    fn service(&self, task: Task) -> ServiceId {
        self.services[task as usize].expect("nothing is sent to a task that the shape leaves out")
    }
}

impl Schedule for Services {
    fn prepare(&self, next_requests: &RequestQueues) {
        self.stream.prepare(next_requests);
    }

    fn work(&self, runner: &FrameRunner<'_>, thread: usize) -> Result<(), Broken> {
        runner.each_frame(|| {
            let serve = |service: ServiceId, inbox: Inbox<'_, Mail>, outbox: &mut Outbox<Mail>| {
                self.serve(runner, thread, self.directory.tasks[service.index()], inbox, outbox);
            };
            if let Err(failure) = self.exchange.work_until_idle(thread, serve) {
                std::panic::resume_unwind(Box::new(failure.to_string()));
            }
            runner.wait_at_barrier_and(|| runner.close_frame(&self.directory.edges, self.end_frame()))
        })
    }
}

impl Services {
    pub fn new(shape: Shape) -> Self {
        let (directory, specs) = Directory::of(shape);
        let exchange = Exchange::new(specs, shape.workers);
        let services = Self { exchange, directory, stream: Stream::new(shape.workers), shape };
        services.tick();
        services
    }

    /// The next frame's tick waits in the queue until workers come, in this frame runner or a later one.
    fn tick(&self) {
        let ticks = (0..self.shape.workers).map(|thread| (thread, Mail::Tick));
        self.exchange.post(self.directory.service(Task::Requests), ticks);
    }

    /// Gives the queues' counts.
    fn end_frame(&self) -> TaskLoads {
        self.stream.end_frame();
        let (mut loads, mut tasks) = (TaskLoads::default(), self.directory.tasks.iter());
        self.exchange.take_stats(|stats| {
            let load = &mut loads[*tasks.next().expect("each service has a task")];
            (load.received, load.coalesced, load.peak_depth) =
                (stats.received, stats.coalesced, stats.peak_depth as u64);
        });
        self.tick();
        loads
    }

    fn serve(
        &self,
        runner: &FrameRunner<'_>,
        thread: usize,
        task: Task,
        inbox: Inbox<'_, Mail>,
        outbox: &mut Outbox<Mail>,
    ) {
        let (stream, service) = (&self.stream, |task| self.directory.service(task));
        match task {
            Task::Requests => {
                // It fails only if another worker has panicked, which ends every service.
                if runner.run_requests(thread).is_ok() {
                    self.announce_writes(runner, thread, outbox);
                    outbox.send(service(Task::Upkeep), Mail::Tick);
                }
            }
            Task::Upkeep => {
                runner.run_upkeep(thread);
                self.start_the_rest(runner, outbox);
            }
            Task::Balance => {
                stream.balance(runner, thread);
                (0..self.shape.workers)
                    .for_each(|other| outbox.send_at(service(Task::Collect), other, Mail::Tick));
            }
            Task::Save | Task::Stats | Task::Snapshot => runner.run_chore(thread, task),
            Task::Views => {
                let batch = stream.build_views(runner, thread, inbox.filter_map(Mail::number));
                if self.shape.sends_updates {
                    stream.people_in(runner, &batch, |player| {
                        outbox.send(service(Task::Updates), Mail::Owed(player.0))
                    });
                }
                outbox.send(service(Task::Bots), Mail::Views(batch));
            }
            Task::Bots => inbox.for_each(|mail| {
                if let Mail::Views(batch) = mail {
                    stream.run_bots(runner, thread, batch);
                }
            }),
            Task::Updates => {
                stream.send_updates(runner, thread, inbox.filter_map(Mail::number).map(EntityId))
            }
            Task::Collect => stream.collect(runner, thread),
            _ => {
                let (step, next) = self.step_of(task).expect("every other service is a step of a pipeline");
                let pass_on = |item| next.into_iter().for_each(|next| outbox.send(next, Mail::Item(item)));
                runner.run_pipeline(thread, step, inbox.filter_map(Mail::number), pass_on);
            }
        }
    }

    /// With the service that it feeds.
    fn step_of(&self, task: Task) -> Option<(PipelineStep, Option<ServiceId>)> {
        self.shape.chains().find_map(|chain| {
            let place = chain.iter().position(|&step| task_of(step) == task)?;
            Some((chain[place], chain.get(place + 1).map(|&next| self.directory.service(task_of(next)))))
        })
    }

    /// Every player acts in every frame, so every view is announced at least once.
    fn announce_writes(&self, runner: &FrameRunner<'_>, thread: usize, outbox: &mut Outbox<Mail>) {
        let (views, index_of_assignments) =
            (self.directory.service(Task::Views), self.stream.index_of_assignments());
        index_of_assignments.seats_of(thread).for_each(|seat| outbox.send(views, Mail::Stale(seat)));
        let log = &runner.pool.lanes.read(thread).log;
        let struck = crate::engine::game::Transfer::all(&log.outcomes, &log.buffers.effects)
            .map(|transfer| transfer.target);
        for (owner, seat) in struck.filter_map(|target| index_of_assignments.find(target.id())) {
            outbox.send_at(views, owner, Mail::Stale(seat));
        }
    }

    fn start_the_rest(&self, runner: &FrameRunner<'_>, outbox: &mut Outbox<Mail>) {
        for chore in self.shape.chores().chain([Task::Balance]) {
            outbox.send(self.directory.service(chore), Mail::Tick);
        }
        for &first in self.shape.chains().filter_map(<[PipelineStep]>::first) {
            let (service, count) =
                (self.directory.service(task_of(first)), runner.admin().core.pipelines.len(first));
            for item in 0..count {
                outbox.send_at(service, item * self.shape.workers / count, Mail::Item(item as u32));
            }
        }
    }
}
