//! The frame as a Cascade graph. Once the upkeep is done, worker 0 balances while the others build
//! views, which stream into the bots and the updates. A worker that runs out of views takes another's.

use super::flow::Flow;
use super::{Schedule, Shape, logical, reads_the_logs, streaming};
use crate::engine::probe::{Task, TaskEdge};
use crate::engine::server::pipelines::PipelineStep;
use crate::engine::server::pool::RequestQueues;
use crate::engine::server::runner::{FrameRunner, OnPanic, task_of};
use crate::engine::server::stream::Batch;
use crate::engine::world::EntityId;
use crate::runtime::cascade;
use crate::runtime::cascade::{Builder, Channel, Context, Graph, NewTask};
use crate::runtime::primitives::Broken;
use std::sync::Arc;

pub struct Dataflow {
    graph: Graph<AnyFrameRunner>,
    edges: Vec<TaskEdge>,
    flow: Arc<Flow>,
}

/// Names `FrameRunner` whatever it borrows.
struct AnyFrameRunner(#[allow(dead_code, reason = "it only makes the type unsized")] [()]);

impl Context for AnyFrameRunner {
    type Data<'a> = FrameRunner<'a>;
}

/// Builds the graph, and keeps a list of its edges for the probe.
struct Wiring {
    builder: Builder<AnyFrameRunner>,
    edges: Vec<TaskEdge>,
    flow: Arc<Flow>,
    shape: Shape,
}

/// A task, by the probe's name for it and by the graph's.
type Node = (Task, cascade::Task);

type Place = fn(NewTask<'_, AnyFrameRunner>) -> NewTask<'_, AnyFrameRunner>;

const ANYWHERE: Place = |task| task;
const ON_FIRST: Place = |task| task.on_worker(0);
const ON_EACH: Place = |task| task.on_each_worker();

impl Dataflow {
    pub fn new(shape: Shape) -> Self {
        let flow = Arc::new(Flow::new(shape.workers, shape.batch));
        let mut wiring = Wiring { builder: Builder::new(), edges: Vec::new(), flow: flow.clone(), shape };
        wiring.frame();
        let mut graph =
            wiring.builder.build().expect("the frame has no cycle, and its sizes are within limits");
        graph.set_workers(shape.workers);
        graph.set_batch(shape.batch);
        Self { graph, edges: wiring.edges, flow }
    }
}

impl Schedule for Dataflow {
    fn prepare(&self, next_requests: &RequestQueues) {
        self.flow.stream.prepare(next_requests);
    }

    fn work(&self, runner: &FrameRunner<'_>, thread: usize) -> Result<(), Broken> {
        let _on_panic = OnPanic(|| self.graph.abandon());
        runner.each_frame(|| {
            self.graph.work(thread, runner).map_err(|_| Broken)?;
            // The others wait at the start of the next run.
            if thread == 0 {
                runner.close_frame(&self.edges, self.flow.end_frame());
            }
            Ok(())
        })
    }
}

impl Wiring {
    fn frame(&mut self) {
        let requests = self.step(Task::Requests, &[], ON_EACH, |_, runner, thread| {
            // It fails only if another worker has panicked, which abandons the graph.
            runner.run_requests(thread).ok();
        });
        // On one worker, the places and the balancer's tables stay in one cache.
        let upkeep =
            self.step(Task::Upkeep, &[requests], ON_FIRST, |_, runner, thread| runner.run_upkeep(thread));
        let balance = self.step(Task::Balance, &[upkeep], ON_FIRST, |flow, runner, thread| {
            flow.stream.balance(runner, thread);
        });
        let mut before_collect = vec![balance, self.replies(upkeep)];
        for chore in self.shape.chores() {
            let place = if self.shape.stays_with_the_upkeep(chore) { ON_FIRST } else { ANYWHERE };
            let node =
                self.step(chore, &[upkeep], place, move |_, runner, thread| runner.run_chore(thread, chore));
            before_collect.extend(reads_the_logs(chore).then_some(node));
        }
        self.step(Task::Collect, &before_collect, ON_EACH, |flow, runner, thread| {
            flow.stream.collect(runner, thread);
        });
        self.shape.chains().for_each(|chain| self.pipeline(upkeep, chain));
    }

    /// A task without channels.
    fn step(
        &mut self,
        task: Task,
        after: &[Node],
        place: Place,
        body: impl Fn(&Flow, &FrameRunner<'_>, usize) + Send + Sync + 'static,
    ) -> Node {
        let flow = self.flow.clone();
        (
            task,
            place(self.task(task, after)).run(move |runner, instance| body(&flow, runner, instance.worker())),
        )
    }

    fn task(&mut self, task: Task, after: &[Node]) -> NewTask<'_, AnyFrameRunner> {
        self.edges.extend(after.iter().map(|&(first, _)| logical(first, task)));
        after.iter().fold(self.builder.task(task.name()), |new, &(_, first)| new.after(first))
    }

    /// It holds a batch for each worker. When it is full a sender runs the receiver itself, on what is in its cache.
    fn channel<T: Send + 'static>(&mut self, from: Task, to: Task) -> Channel<T> {
        self.edges.push(streaming(from, to));
        self.builder.channel(to.name(), self.shape.workers)
    }

    /// Views, bots and updates. Gives the bots. Both receivers are eager: a batch that waited would go cold.
    fn replies(&mut self, upkeep: Node) -> Node {
        let views = self.channel::<Box<Batch>>(Task::Views, Task::Bots);
        let people = self.shape.sends_updates.then(|| self.channel::<u32>(Task::Views, Task::Updates));
        let (flow, workers) = (self.flow.clone(), self.shape.workers);
        let task = self.task(Task::Views, &[upkeep]).instances(workers).sends(views);
        people.into_iter().fold(task, NewTask::sends).run(move |runner, instance| {
            flow.build_views(runner, instance, views, people);
        });
        if let Some(people) = people {
            let flow = self.flow.clone();
            self.task(Task::Updates, &[]).eager().receive_batch(people, move |runner, players, instance| {
                flow.gauge(Task::Updates).leave(players.len());
                flow.stream.send_updates(runner, instance.worker(), players.map(EntityId));
            });
        }
        let flow = self.flow.clone();
        let bots =
            self.task(Task::Bots, &[]).batch(1).eager().receive(views, move |runner, batch, instance| {
                flow.gauge(Task::Bots).leave(batch.len());
                flow.stream.run_bots(runner, instance.worker(), batch);
            });
        (Task::Bots, bots)
    }

    fn pipeline(&mut self, upkeep: Node, chain: &[PipelineStep]) {
        let mut input = None;
        for (place, &step) in chain.iter().enumerate() {
            let next = chain.get(place + 1).copied().map(task_of);
            let output = next.map(|next| (next, self.channel::<u32>(task_of(step), next)));
            let (flow, after) = (self.flow.clone(), input.is_none().then_some(upkeep));
            let task = self.task(task_of(step), after.as_slice());
            let task = output.into_iter().fold(task, |task, (_, channel)| task.sends(channel));
            match input {
                None => task.for_each_batch(
                    move |runner| runner.admin().core.pipelines.len(step),
                    move |runner, items, instance| {
                        flow.run_pipeline(runner, instance, step, items.map(|item| item as u32), output);
                    },
                ),
                Some((_, channel)) => task.receive_batch(channel, move |runner, items, instance| {
                    flow.gauge(task_of(step)).leave(items.len());
                    flow.run_pipeline(runner, instance, step, items, output);
                }),
            };
            input = output;
        }
    }
}
