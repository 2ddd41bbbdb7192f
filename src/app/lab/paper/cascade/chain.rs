//! The Cascade paper's microbenchmark: a source, and three kernels in a row that each work on every item.
//!
//! Every way of running it is checked against the sum that a plain loop gives.

use crate::runtime::cascade::{Builder, Channel, Graph, NewTask, Task};
use crossbeam::utils::CachePadded;
use rayon::ThreadPool;
use rayon::prelude::*;
use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// A copy, a shift, an exclusive or and a multiplication, for each of two values, and one for the loop.
const INSTRUCTIONS_PER_ROUND: u32 = 9;
/// In batches.
const CAPACITY: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chain {
    pub items: usize,
    /// For each item in each kernel.
    pub instructions: u32,
    /// The first kernel has one instance, as in the paper's Figure 3, so a barrier after it leaves cores idle.
    pub has_serial_kernel: bool,
}

/// How the graph is put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wiring {
    LockFree,
    Mutex,
    /// A logical edge beside each channel, which is how the paper emulates parallel-for.
    HeldBack,
    /// Each kernel takes its batches on the sender's worker, which suits work that is less than a cache miss.
    #[cfg_attr(not(feature = "internals"), allow(dead_code))]
    Eager,
}

impl Wiring {
    fn kernel<'b>(self, builder: &'b mut Builder<Sums>, name: &str) -> NewTask<'b, Sums> {
        if self == Self::Eager { builder.task(name).eager() } else { builder.task(name) }
    }
}

type Sums = Vec<CachePadded<AtomicU64>>;

/// Adds 1, as the paper's kernel does, and then works.
#[inline(never)]
pub fn kernel(item: u64, instructions: u32) -> u64 {
    let stir = |value: u64| (value ^ (value >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let rounds = 0..instructions / INSTRUCTIONS_PER_ROUND;
    let (one, other) = rounds.fold((item.wrapping_add(1), item), |(one, other), _| (stir(one), stir(other)));
    one.wrapping_add(other)
}

/// Nanoseconds for each of `runs`, after one more to warm up.
pub fn time(runs: u32, mut run: impl FnMut()) -> f64 {
    run();
    let began = Instant::now();
    (0..runs).for_each(|_| run());
    began.elapsed().as_nanos() as f64 / f64::from(runs)
}

impl Chain {
    /// What a run adds up to.
    pub fn sum(self) -> u64 {
        let through_all = |item| (0..3).fold(item, |item, _| kernel(item, self.instructions));
        (0..self.items as u64).map(through_all).fold(0, u64::wrapping_add)
    }

    /// The time of a run if the pool's threads shared it perfectly: each makes runs of its own, all at once.
    pub fn ceiling_ns(self, pool: &ThreadPool, runs: u32) -> f64 {
        let times = pool.broadcast(|_| time(runs, || _ = black_box(black_box(self).sum())));
        times.into_iter().map(f64::recip).sum::<f64>().recip()
    }

    /// The time of a run as one parallel loop after another, in place.
    pub fn loops_ns(self, pool: &ThreadPool, batch: usize, runs: u32, expected: u64) -> f64 {
        let (mut items, work) = (vec![0; self.items], |item| kernel(item, self.instructions));
        let run = || {
            let first = |(index, item): (usize, &mut u64)| *item = work(index as u64);
            if self.has_serial_kernel {
                items.iter_mut().enumerate().for_each(first);
            } else {
                items.par_iter_mut().enumerate().with_min_len(batch).for_each(first);
            }
            items.par_iter_mut().with_min_len(batch).for_each(|item| *item = work(*item));
            let last = items.par_iter().with_min_len(batch).map(|&item| work(item));
            assert_eq!(last.reduce(|| 0, u64::wrapping_add), expected, "the loops lost or repeated an item");
        };
        pool.install(|| time(runs, run))
    }

    /// The time of a run as a graph.
    pub fn dataflow_ns(
        self,
        pool: &ThreadPool,
        wiring: Wiring,
        batch: usize,
        runs: u32,
        expected: u64,
    ) -> f64 {
        let mut graph = self.graph(wiring);
        let mut sums: Sums = (0..pool.current_num_threads()).map(|_| CachePadded::default()).collect();
        let (mut begun, mut began, mut elapsed_ns) = (0, Instant::now(), 0.0);
        graph.set_batch(batch);
        graph.run_while(pool, &mut sums, |sums, _| {
            let sum = sums.iter_mut().map(|sum| std::mem::take(sum.get_mut())).fold(0, u64::wrapping_add);
            assert!(begun == 0 || sum == expected, "the graph lost or repeated an item");
            if begun == 1 {
                began = Instant::now();
            }
            (begun, elapsed_ns) = (begun + 1, began.elapsed().as_nanos() as f64);
            begun <= runs + 1
        });
        elapsed_ns / f64::from(runs)
    }

    fn graph(self, wiring: Wiring) -> Graph<Sums> {
        let mut builder = Builder::<Sums>::new();
        let [to_b, to_c, to_d] = ["to B", "to C", "to D"].map(|name| builder.channel::<u64>(name, CAPACITY));
        let source = builder.task("A").sends(to_b);
        let a = source.run(move |_, instance| instance.send_all(to_b, 0..self.items as u64));
        let first = wiring.kernel(&mut builder, "B");
        let b = self.relay(if self.has_serial_kernel { first.instances(1) } else { first }, to_b, to_c);
        let c = self.relay(wiring.kernel(&mut builder, "C"), to_c, to_d);
        let d = wiring.kernel(&mut builder, "D").receive_batch(to_d, move |sums, items, instance| {
            // No other worker writes this sum.
            let sum = &sums[instance.worker()];
            let worked = items.map(|item| kernel(item, self.instructions));
            sum.store(worked.fold(sum.load(Relaxed), u64::wrapping_add), Relaxed);
        });
        match wiring {
            Wiring::LockFree | Wiring::Eager => {}
            Wiring::Mutex => builder.use_mutex_queues(),
            Wiring::HeldBack => {
                [(a, b), (b, c), (c, d)].into_iter().for_each(|(one, next)| builder.order(one, next))
            }
        }
        builder.build().expect("a chain has no cycle")
    }

    fn relay(self, task: NewTask<'_, Sums>, from: Channel<u64>, to: Channel<u64>) -> Task {
        task.sends(to).receive_batch(from, move |_, items, instance| {
            instance.send_all(to, items.map(|item| kernel(item, self.instructions)));
        })
    }
}
