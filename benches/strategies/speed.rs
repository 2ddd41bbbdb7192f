//! The request stage under each strategy, on the paper's setup.

use crate::costs::peak_megabytes;
use crate::measure::{
    FRAMES_PER_ROUND, ROUNDS, Series, Target, interleave, ratio_row, request_cost, request_costs, row, run,
    setup, start, with,
};
use synquake::internals::strategies;
use synquake::{Granularity, Physics, Protocol, Range};

const SCENARIOS: [&str; 3] = ["none", "centre", "one"];

/// Nanoseconds per action for every strategy.
pub fn times() {
    let strategies: Vec<&str> =
        strategies().iter().filter(|info| info.is_sound).map(|info| info.name).collect();
    println!(
        "{:<20}{}",
        "ns per action",
        strategies.iter().map(|name| format!("{name:>12}")).collect::<String>()
    );
    for (quests, threads) in SCENARIOS.into_iter().flat_map(|quests| [(quests, 1), (quests, 2)]) {
        let costs = request_costs(
            &strategies.iter().map(|sync| setup(sync, threads, quests, Physics::On)).collect::<Vec<_>>(),
        );
        let label = format!("{quests}, {threads} thread{}", if threads > 1 { "s" } else { "" });
        println!(
            "{label:<20}{}",
            costs.iter().map(|cost| format!("{:>12.0}", cost.median())).collect::<String>()
        );
    }
}

/// What synchronisation costs when nothing is gained by it: one thread, and no physics.
pub fn overhead() {
    for quests in SCENARIOS {
        let alone = |sync| setup(sync, 1, quests, Physics::Off);
        let stm = |stm, granularity| {
            with(alone("stm"), |options| (options.stm, options.granularity) = (stm, granularity))
        };
        let tuned = [Granularity::Entity, Granularity::GridUnit].map(|granularity| {
            [Protocol::OptimisticAbort, Protocol::Tl2].map(|protocol| stm(protocol, granularity))
        });
        let contenders =
            [&[alone("serial"), alone("locks"), alone("precise")], tuned.as_flattened()].concat();
        let costs = request_costs(&contenders);
        ratio_row(&format!("{quests}: precise over serial"), &costs[2], &costs[0], Target::None);
        ratio_row(
            &format!("{quests}: stm at the paper's default over locks"),
            &costs[3],
            &costs[1],
            Target::AtMost(3.0),
        );
        // The best of each pair of protocols, at the default granularity and at the coarsest.
        for first in [3, 5] {
            let best = if costs[first].median() < costs[first + 1].median() { first } else { first + 1 };
            let name = format!(
                "{quests}: stm ({}, {}) over serial",
                contenders[best].stm, contenders[best].granularity
            );
            ratio_row(&name, &costs[best], &costs[0], Target::None);
        }
    }
}

/// Speed-ups on two threads, beside the most that this machine allows.
pub fn scaling() {
    for quests in SCENARIOS {
        let pair = |sync| setup(sync, 2, quests, Physics::On);
        let mut servers = [pair("serial"), pair("precise"), pair("locks"), pair("serial"), pair("serial")]
            .map(|options| start(&options));
        let costs = interleave(4, ROUNDS, |contender| match &mut servers[contender..] {
            [one, other] => std::thread::scope(|scope| {
                let other = scope.spawn(|| request_cost(other));
                request_cost(one).max(other.join().unwrap()) / 2.0
            }),
            servers => request_cost(&mut servers[0]),
        });
        ratio_row(
            &format!("{quests}: the ceiling, two serial runs at once"),
            &costs[0],
            &costs[3],
            Target::None,
        );
        ratio_row(
            &format!("{quests}: precise on 2 threads, speed-up over serial"),
            &costs[0],
            &costs[1],
            Target::None,
        );
        ratio_row(
            &format!("{quests}: precise over locks on 2 threads, speed-up"),
            &costs[2],
            &costs[1],
            if quests == "one" { Target::AtLeast(1.6) } else { Target::None },
        );
    }
    for (balancer, target) in [("locality", Target::AtLeast(1.6)), ("round-robin", Target::None)] {
        let long = |sync| {
            with(setup(sync, 2, "centre", Physics::On), |options| {
                (options.range, options.balancer) = (Range::Long, balancer.into())
            })
        };
        let costs = request_costs(&["locks", "precise", "serial"].map(long));
        ratio_row(
            &format!("centre, long range, {balancer}: precise over locks"),
            &costs[0],
            &costs[1],
            target,
        );
        ratio_row("  and the speed-up of those locks over serial", &costs[2], &costs[0], Target::None);
    }
}

/// Whole frames, and more threads than cores.
pub fn server() {
    let mut server = start(&setup("stm", 2, "none", Physics::On));
    let rates = interleave(1, ROUNDS, |_| {
        let began = std::time::Instant::now();
        run(&mut server, FRAMES_PER_ROUND).len() as f64 / began.elapsed().as_secs_f64()
    });
    row("stm on 2 threads, no quest: frames a second", &rates[0], Target::AtLeast(500.0), "");
    if let Some(megabytes) = peak_megabytes("stm", 1) {
        row("its peak memory, MB", &Series(vec![megabytes]), Target::AtMost(100.0), "");
    }
    for sync in ["locks", "stm"] {
        let costs = request_costs(&[1, 2, 8].map(|threads| setup(sync, threads, "none", Physics::On)));
        ratio_row(
            &format!("{sync}: speed-up of 2 threads over 1"),
            &costs[0],
            &costs[1],
            Target::AtLeast(1.4),
        );
        ratio_row(&format!("{sync}: time on 8 threads over 2"), &costs[2], &costs[1], Target::AtMost(2.0));
    }
}
