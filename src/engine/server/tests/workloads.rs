//! Rules as data, and actions of any shape.

use super::*;
use crate::engine::config::{Actions, Contention, Granularity, Hits, Movement, Preset, Protocol, Skew, Verb};
use crate::engine::probe::SubActionKind;
use crate::engine::world::Rng;

pub fn any_workload(rng: &mut Rng, options: Options) -> Options {
    let cuts = [0, 1, 2].map(|_| rng.below(101));
    let [a, c] = [cuts.iter().min(), cuts.iter().max()].map(|cut| *cut.unwrap());
    let b = cuts.iter().sum::<u32>() - a - c;
    let mut actions = match rng.below(5) {
        0 => Actions::BOTS,
        1 => Actions::fixed(&Vec::from_iter((0..rng.between(1, 16)).map(|_| *rng.pick(Verb::ALL)))).unwrap(),
        _ => Actions::drawn(rng.between(1, 16).into(), [a, b - a, c - b, 100 - c]).unwrap(),
    };
    (actions.stops, actions.is_straight) =
        (actions.count() > 0 && rng.percent(25), actions.count() > 0 && rng.percent(25));
    let far = |rng: &mut Rng| if rng.percent(10) { rng.below(256) } else { rng.below(20) };
    let least = far(rng).max(1);
    Options {
        actions: Some(actions),
        movement: Some(*rng.pick(Movement::ALL)),
        speed: Some(format!("{least}-{}", least.max(far(rng))).parse().unwrap()),
        reach: Some(far(rng)),
        sight: Some(far(rng)),
        hits: Some(*rng.pick(Hits::ALL)),
        focus: Some(rng.below(101)),
        skew: Some(Skew { hundredths: rng.below(300) }),
        quest_radius: rng.percent(50).then(|| far(rng)),
        range: *rng.pick(Range::ALL),
        always_write: rng.percent(20),
        ..options
    }
}

#[test]
fn every_strategy_passes_the_audit_on_any_workload() {
    for (seed, threads) in (0..24).zip(THREAD_COUNTS.into_iter().cycle()) {
        for sync in sound_strategies() {
            let mut rng = Rng::new(seed);
            let options = Options {
                players: Some(120),
                stm: *rng.pick(Protocol::ALL),
                granularity: *rng.pick(Granularity::ALL),
                contention: *rng.pick(Contention::ALL),
                partial_rollback: rng.percent(50),
                explain: rng.percent(30),
                balancer: "round-robin".into(),
                ..crowd(sync, threads)
            };
            let mut server = start(any_workload(&mut rng, options));
            run_under_each_scheduler(&mut server, 2);
            assert_passes_audit(&server);
        }
    }
}

#[test]
fn an_action_stays_within_its_area_of_interest_and_that_within_the_longest_reach() {
    for seed in 0..60 {
        let options = Options { explain: true, players: Some(60), ..crowd("serial", 1) };
        let mut server = start(any_workload(&mut Rng::new(seed), options));
        run(&mut server, 3);
        let reach = server.game().rules().longest_reach();
        for action in &server.snapshot().detail.unwrap().actions {
            assert!(
                action.from.body().grown(reach - 2).encloses(action.area_of_interest),
                "seed {seed}: {action:?}"
            );
            assert!(
                action.sub_actions().all(|it| action.area_of_interest.encloses(it.asked.grown(2))),
                "seed {seed}: {action:?}"
            );
        }
    }
}

#[test]
fn a_workload_gives_one_world_under_regions_and_is_switched_rewound_and_hashed() {
    let hashes = THREAD_COUNTS.map(|threads| {
        let mut server = start(Options { players: Some(100), ..crowd("regions", threads) });
        server.keep_history(crate::app::live::History::default());
        let mut hashes = Vec::new();
        for &preset in Preset::ALL {
            switch(&mut server, Switch::Workload(preset, crate::engine::config::Workload::of(preset)));
            run(&mut server, 2);
            hashes.push(server.world_hash());
        }
        assert_passes_audit(&server);
        server.go_back(4).unwrap();
        assert_eq!(
            (server.world_hash(), server.options().workload, server.options().reach),
            (hashes[1], Preset::Original, None)
        );
        hashes
    });
    assert!(hashes.iter().all(|them| *them == hashes[0]));
}

#[test]
fn the_record_and_the_counts_follow_the_real_sub_actions() {
    let actions = Some("look,move,attack,move,eat".parse().unwrap());
    let mut server = start(Options { actions, hits: Some(Hits::All), explain: true, ..crowd("stm", 2) });
    run(&mut server, 2);
    let snapshot = server.snapshot();
    let (detail, counters) = (snapshot.detail.unwrap(), snapshot.stats.unwrap().counters);
    for action in &detail.actions {
        use SubActionKind::{HitAll, Look, Move};
        let kinds: Vec<_> = action.sub_actions().map(|it| it.kind).collect();
        assert!(matches!(
            kinds[..],
            [
                Look,
                Move { .. },
                HitAll { verb: Verb::Attack, .. },
                Move { .. },
                HitAll { verb: Verb::Eat, .. }
            ]
        ));
    }
    let count = |is: fn(&crate::engine::probe::ActionRecord) -> bool| {
        detail.actions.iter().filter(|it| is(it)).count() as u64
    };
    assert_eq!(counters.sub_actions, [2, 1, 1, 1].map(|each| each * counters.actions));
    assert_eq!(counters.moved, count(|it| it.to() != it.from));
    assert_eq!(
        counters.wrote,
        count(|it| it.to() != it.from || it.contacts.iter().any(|hit| hit.gained != 0))
    );
    assert!(detail.actions.iter().any(|it| it.contacts.iter().filter(|hit| hit.gained != 0).count() > 3));
}

#[test]
fn a_move_or_a_reach_longer_than_a_word_of_cells_still_meets_just_the_walls() {
    use crate::engine::world::{Bitmap, Direction, Map, Point, Terrain};
    let terrain = Terrain::new(Map::new("", 1, Bitmap::from_fn(400, 8, |cell| cell.x == 200)).into());
    let at = |x| Point::new(x, 2);
    assert_eq!([150, 255].map(|wanted| terrain.clear_of_walls(at(10), Direction::Right, wanted)), [150, 188]);
    assert_eq!([190, 210].map(|x| terrain.has_wall_between(at(10), at(x))), [false, true]);
}
