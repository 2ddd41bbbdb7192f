//! Measures Cascade on two threads against the machine's ceiling, rayon's loops, a mutex queue, oneTBB
//! and Taskflow, and prints each figure beside its target. Name sections to run only those:
//!
//! ```text
//! TASKFLOW_INCLUDE=DIR cargo bench --features internals --bench cascade -- ceiling pipelines
//! ```

#[expect(dead_code, reason = "only its rounds and rows are used here")]
#[path = "../strategies/measure.rs"]
mod measure;
mod rivals;

use measure::{Series, Target, interleave, ratio_row, row};
use rayon::ThreadPool;
use synquake::internals::{BATCHES, Chain, INSTRUCTIONS, ITEMS, Wiring};

const THREADS: usize = 2;
const ROUNDS: usize = 15;
const RUNS: u32 = 4;
const LIGHT: Chain = Chain { items: ITEMS, instructions: INSTRUCTIONS[0], has_serial_kernel: false };
/// Nothing but overhead, and long enough that starting a run does not count.
const EMPTY: Chain = Chain { items: 50_000, instructions: 0, has_serial_kernel: false };

type Section = fn(&ThreadPool);

const SECTIONS: [(&str, Section); 4] =
    [("ceiling", ceiling), ("loops", loops), ("queues", queues), ("pipelines", pipelines)];

fn main() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap();
    measure::chosen(&SECTIONS).for_each(|section| section(&pool));
}

fn per_item(chain: Chain, count: usize, mut run_ns: impl FnMut(usize) -> f64) -> Vec<Series> {
    interleave(count, ROUNDS, |contender| run_ns(contender) / chain.items as f64)
}

/// The batch size with the least median, and its times.
fn best(by_batch: &[Series]) -> (usize, &Series) {
    BATCHES.into_iter().zip(by_batch).min_by(|a, b| a.1.median().total_cmp(&b.1.median())).unwrap()
}

fn ceiling(pool: &ThreadPool) {
    for instructions in INSTRUCTIONS {
        let chain = Chain { instructions, ..LIGHT };
        let (sum, runs) = (chain.sum(), (RUNS * LIGHT.instructions).div_ceil(instructions));
        let times = per_item(chain, BATCHES.len() + 1, |contender| match BATCHES.get(contender) {
            Some(&batch) => chain.dataflow_ns(pool, Wiring::LockFree, batch, runs, sum),
            None => chain.ceiling_ns(pool, runs),
        });
        for (batch, time) in BATCHES.into_iter().zip(&times) {
            let has_target = chain == LIGHT && batch == best(&times).0;
            let name = format!("{instructions} instructions, batch {batch}: share of the ceiling");
            ratio_row(
                &name,
                &times[BATCHES.len()],
                time,
                if has_target { Target::AtLeast(0.92) } else { Target::None },
            );
        }
    }
}

fn loops(pool: &ThreadPool) {
    for (name, has_serial_kernel, target) in
        [("serial", true, Target::AtLeast(1.0)), ("parallel", false, Target::None)]
    {
        let (chain, sum) = (Chain { has_serial_kernel, ..LIGHT }, LIGHT.sum());
        let times = per_item(chain, 3 * BATCHES.len(), |contender| {
            let batch = BATCHES[contender % BATCHES.len()];
            match contender / BATCHES.len() {
                0 => chain.dataflow_ns(pool, Wiring::LockFree, batch, RUNS, sum),
                1 => chain.loops_ns(pool, batch, RUNS, sum),
                _ => chain.dataflow_ns(pool, Wiring::HeldBack, batch, RUNS, sum),
            }
        });
        let bests: Vec<_> = times.chunks(BATCHES.len()).map(|by_batch| best(by_batch).1).collect();
        ratio_row(&format!("{name} first kernel: speed-up over rayon's loops"), bests[1], bests[0], target);
        ratio_row(&format!("{name} first kernel: speed-up over barriers"), bests[2], bests[0], Target::None);
    }
}

fn queues(pool: &ThreadPool) {
    for (chain, batch) in [EMPTY, LIGHT].into_iter().flat_map(|chain| [1, 10, 40].map(|batch| (chain, batch)))
    {
        let (wirings, sum) = ([Wiring::LockFree, Wiring::Mutex], chain.sum());
        let times =
            per_item(chain, 2, |contender| chain.dataflow_ns(pool, wirings[contender], batch, RUNS, sum));
        let name = format!("{} instructions, batch {batch}: speed-up over a mutex", chain.instructions);
        ratio_row(&name, &times[1], &times[0], Target::None);
    }
}

fn pipelines(pool: &ThreadPool) {
    let rivals = rivals::available();
    for (chain, batch) in [EMPTY, LIGHT].into_iter().flat_map(|chain| [1, 10, 40].map(|batch| (chain, batch)))
    {
        let sum = chain.sum();
        let tokens: Vec<_> = rivals.iter().map(|rival| rival.best_tokens(chain, batch, sum)).collect();
        // Eager kernels leave all to the source's worker, so they are only for work that is not worth sharing.
        let ours =
            &[("", Wiring::LockFree), (", eager", Wiring::Eager)][..if chain == EMPTY { 2 } else { 1 }];
        let times = per_item(chain, rivals.len() + ours.len(), |contender| match rivals.get(contender) {
            Some(rival) => rival.run_ns(chain, batch, tokens[contender], RUNS, sum),
            None => chain.dataflow_ns(pool, ours[contender - rivals.len()].1, batch, RUNS, sum),
        });
        for ((way, _), ours) in ours.iter().zip(&times[rivals.len()..]) {
            for ((rival, theirs), tokens) in rivals.iter().zip(&times).zip(&tokens) {
                row(
                    &format!(
                        "{} instructions, batch {batch}{way}: time over {}'s",
                        chain.instructions, rival.name
                    ),
                    &ours.over(theirs),
                    if chain == EMPTY { Target::AtMost(1.0) } else { Target::None },
                    &format!("{:.1} ns / {:.1} ns, with {tokens} tokens", ours.median(), theirs.median()),
                );
            }
        }
    }
}
