//! Random graphs against a model that runs one task after another.

use super::pools;
use crate::runtime::cascade::{Builder, Channel, Graph, Instance, Task};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Once(usize),
    Indices(usize),
    /// The channel's number.
    Receiver(usize),
}

#[derive(Clone, Debug)]
struct Node {
    role: Role,
    instances: Option<usize>,
    worker: Option<usize>,
    batch: Option<usize>,
    is_ordered: bool,
    after: Vec<usize>,
    sends: Vec<usize>,
}

/// Channel `n` is received by task `n`, and by some of those straight after it.
fn nodes() -> impl Strategy<Value = Vec<Node>> {
    let some = |range: std::ops::Range<usize>| proptest::option::weighted(0.3, range);
    let picks = || vec(0..100usize, 0..3);
    let raw = (0..8usize, 0..40usize, some(1..4), some(0..8), some(1..6), 0..4usize, some(0..100), picks());
    vec(raw, 1..9).prop_map(|raw| {
        let mut nodes: Vec<Node> = Vec::new();
        for (at, &(role, count, instances, worker, batch, order, after, _)) in raw.iter().enumerate() {
            let role = match (role, nodes.last().map(|node| node.role)) {
                (0, _) => Role::Once(instances.unwrap_or(1)),
                (1, _) | (_, None) => Role::Indices(count),
                (2, Some(Role::Receiver(shared))) => Role::Receiver(shared),
                _ => Role::Receiver(at),
            };
            let after = after.and_then(|pick| pick.checked_rem(at)).into_iter().collect();
            nodes.push(Node { role, instances, worker, batch, is_ordered: order == 0, after, sends: vec![] });
        }
        for (at, (.., picks)) in raw.iter().enumerate() {
            let later: Vec<_> =
                (at + 1..nodes.len()).filter(|&to| nodes[to].role == Role::Receiver(to)).collect();
            nodes[at].sends =
                picks.iter().filter_map(|pick| Some(later[pick.checked_rem(later.len())?])).collect();
        }
        nodes
    })
}

/// None, one or two items for each channel.
fn outputs(task: usize, node: &Node, item: u64) -> impl Iterator<Item = (usize, u64)> {
    node.sends.iter().flat_map(move |&channel| {
        let mixed = (item + (task * 31 + channel) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 20;
        (0..mixed % 3).map(move |copy| (channel, mixed + copy))
    })
}

fn model(nodes: &[Node]) -> Vec<Vec<u64>> {
    let mut channels = vec![Vec::new(); nodes.len()];
    let inputs_of = |(task, node): (usize, &Node)| {
        let inputs = match node.role {
            Role::Once(count) | Role::Indices(count) => (0..count as u64).collect(),
            Role::Receiver(channel) => channels[channel].clone(),
        };
        for (channel, item) in inputs.iter().flat_map(|&item| outputs(task, node, item)) {
            channels[channel].push(item);
        }
        inputs
    };
    nodes.iter().enumerate().map(inputs_of).collect()
}

struct Log {
    expected: Vec<Vec<u64>>,
    seen: Vec<Mutex<Vec<u64>>>,
    running: Vec<AtomicUsize>,
    workers: usize,
}

fn visit(log: &Log, task: usize, node: &Node, channels: &[Channel<u64>], item: u64, instance: &mut Instance) {
    let others = log.running[task].fetch_add(1, SeqCst);
    assert!(node.instances.is_none_or(|limit| others < limit && instance.index() < limit));
    assert_eq!(Some(instance.worker()), rayon::current_thread_index());
    assert!(node.worker.is_none_or(|worker| worker % log.workers == instance.worker()));
    for &earlier in &node.after {
        assert_eq!(log.seen[earlier].lock().unwrap().len(), log.expected[earlier].len());
    }
    outputs(task, node, item).for_each(|(channel, item)| instance.send(channels[channel], item));
    log.seen[task].lock().unwrap().push(item);
    log.running[task].fetch_sub(1, SeqCst);
}

fn build(nodes: &[Node], capacity: usize, has_mutex_queues: bool) -> Graph<Log> {
    let mut builder = Builder::<Log>::new();
    if has_mutex_queues {
        builder.use_mutex_queues();
    }
    let channels: Vec<_> = nodes.iter().map(|_| builder.broadcast::<u64>("channel", capacity)).collect();
    let mut tasks: Vec<Task> = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        let mut task = builder.task("task");
        task = node.after.iter().fold(task, |task, &earlier| task.after(tasks[earlier]));
        task = node.sends.iter().fold(task, |task, &channel| task.sends(channels[channel]));
        task = node.instances.into_iter().fold(task, |task, limit| task.instances(limit));
        task = node.worker.into_iter().fold(task, |task, worker| task.on_worker(worker));
        task = node.batch.into_iter().fold(task, |task, batch| task.batch(batch));
        task = if node.is_ordered { task.in_order() } else { task };
        task = if at % 3 == 2 { task.eager() } else { task };
        let (own, all) = (node.clone(), channels.clone());
        let body = move |log: &Log, item, instance: &mut Instance| visit(log, at, &own, &all, item, instance);
        tasks.push(match node.role {
            Role::Once(_) => task.run(move |log, instance| body(log, instance.index() as u64, instance)),
            Role::Indices(count) => {
                task.for_each(move |_| count, move |log, at, instance| body(log, at as u64, instance))
            }
            Role::Receiver(channel) => task.receive(channels[channel], body),
        });
    }
    builder.build().unwrap()
}

#[test]
fn random_graphs_deliver_every_item_once_and_keep_every_promise() {
    let pools = pools();
    let config = ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(nodes in nodes(), capacity in 1..4usize, has_mutex_queues in proptest::bool::weighted(0.2))| {
        let mut graph = build(&nodes, capacity, has_mutex_queues);
        for (pool, batch) in pools.iter().flat_map(|pool| [(pool, 1), (pool, 7)]) {
            let log = Log {
                expected: model(&nodes),
                seen: nodes.iter().map(|_| Mutex::default()).collect(),
                running: nodes.iter().map(|_| AtomicUsize::new(0)).collect(),
                workers: pool.current_num_threads(),
            };
            graph.set_batch(batch);
            graph.set_recording(batch == 7);
            graph.run(pool, &log);
            if let Some(recording) = graph.recording() {
                let items = recording.tasks.iter().map(|task| task.items as usize);
                prop_assert!(items.eq(log.expected.iter().map(Vec::len)));
            }
            for ((node, seen), mut expected) in nodes.iter().zip(log.seen).zip(log.expected) {
                let mut seen = seen.into_inner().unwrap();
                if !node.is_ordered || matches!(node.role, Role::Once(_)) {
                    seen.sort_unstable();
                    expected.sort_unstable();
                }
                prop_assert_eq!(seen, expected);
            }
        }
    });
}
