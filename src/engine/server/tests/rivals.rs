//! What each of the field's algorithms promises beyond passing the audit, which every strategy is tested for elsewhere.

use super::*;
use crate::engine::config::Preset;

fn machines() -> impl Iterator<Item = Options> {
    let simulated =
        [2, 8, 64].map(|threads| Options { simulate: "server".parse().unwrap(), ..crowd("", threads) });
    THREAD_COUNTS.map(|threads| crowd("", threads)).into_iter().chain(simulated)
}

#[test]
fn the_batch_strategies_give_one_world_on_any_machine_and_balancer() {
    for workload in [Preset::Bots, Preset::WriteHeavy] {
        let hash = |sync: &str, options| {
            hash_after(Options { sync: sync.into(), workload, players: Some(250), ..options }, 6)
        };
        let (serial, aria) = (hash("serial", crowd("", 1)), hash("aria", crowd("", 1)));
        for (options, balancer) in machines().zip(balance::balancers().iter().cycle()) {
            let options = Options { balancer: balancer.name.into(), ..options };
            assert_eq!(
                [hash("block-stm", options.clone()), hash("aria", options.clone())],
                [serial, aria],
                "{options:?}"
            );
        }
    }
}

#[test]
fn every_parameter_passes_the_audit_at_both_ends_of_its_range() {
    for (owner, parameter) in parameters() {
        for (value, simulate) in
            [parameter.least, parameter.most].into_iter().flat_map(|it| [(it, "off"), (it, "paper")])
        {
            let mut server =
                start(Options { simulate: simulate.parse().unwrap(), range: Range::Long, ..crowd(owner, 3) });
            switch(&mut server, Switch::Parameter(parameter.key(owner), value));
            run(&mut server, 3);
            assert_passes_audit(&server);
        }
        let too_large = Switch::Parameter(parameter.key(owner), parameter.most + 1);
        assert!(start(crowd(owner, 1)).apply(Change::Switch(too_large)).is_err());
    }
}

#[test]
fn every_counter_counts_and_most_aborts_get_a_verdict() {
    for info in sync::strategies().iter().filter(|info| !info.counters.is_empty()) {
        let simulate = "paper".parse().unwrap();
        let mut server = start(Options { simulate, workload: Preset::WriteHeavy, ..crowd(info.name, 8) });
        let counters = run(&mut server, 4).pop().unwrap().counters;
        assert!(
            counters.own[..info.counters.len()].iter().all(|&count| count > 0),
            "{}: {counters:?}",
            info.name
        );
        let detail = server.snapshot().detail.unwrap();
        let judged = detail.conflicts.iter().filter(|it| it.verdict.is_true_sharing().is_some()).count();
        assert!(2 * judged > detail.conflicts.len(), "{}: {judged} of {}", info.name, detail.conflicts.len());
    }
}

#[test]
fn tictoc_commits_some_actions_before_ones_that_really_came_earlier() {
    let mut server = start(crowd("tictoc", 1));
    run(&mut server, 2);
    assert_passes_audit(&server);
    assert!(!server.snapshot().detail.unwrap().order.is_sorted());
}
