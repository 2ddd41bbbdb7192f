use super::*;
use crate::engine::config::{Contention, Granularity, Physics, Protocol};
use crate::engine::world::{EntityId, Point};

fn switch_of_sharing(rng: &mut Rng) -> Switch {
    match rng.below(11) {
        0 | 1 => Switch::Sync(rng.pick(&Vec::from_iter(sound_strategies())).to_string()),
        2 => Switch::Balancer(rng.pick(balance::balancers()).name.into()),
        3 => Switch::Threads(*rng.pick(&THREAD_COUNTS)),
        4 => Switch::Protocol(*rng.pick(Protocol::ALL)),
        5 => Switch::Granularity(*rng.pick(Granularity::ALL)),
        6 => Switch::Contention(*rng.pick(Contention::ALL)),
        7 | 8 => Switch::Scheduler(*rng.pick(Scheduler::ALL)),
        9 => Switch::Batch(1 << rng.below(10)),
        _ => Switch::Depth(rng.below(11)),
    }
}

fn change_of_world(rng: &mut Rng, map: &Map) -> Change {
    let place = Point::new(rng.below(300) as i32 - 20, rng.below(300) as i32 - 20);
    match rng.below(8) {
        0 => Change::Switch(Switch::Players(rng.below(600))),
        1 => Change::Switch(Switch::Apples(rng.below(300))),
        2 => Change::Switch(Switch::Range(*rng.pick(Range::ALL))),
        3 => Change::Switch(Switch::Physics(*rng.pick(&[Physics::Off, Physics::On]))),
        4 => Change::AddPlayers(vec![Newcomer { at: place, life: None }; 30]),
        5 => Change::RemovePlayers((0..40).map(|_| EntityId(rng.below(900))).collect()),
        6 => Change::SetMap(Arc::new(Map::new(
            "resized",
            rng.between(3, 6),
            Bitmap::new(rng.between(50, 90), rng.between(50, 90)),
        ))),
        _ => {
            let (mut map, left, top, is_wall) = (map.clone(), rng.below(50), rng.below(50), rng.percent(60));
            for cell in (0..100).map(|index| Cell::new(left + index % 10, top + index / 10)) {
                map.walls.set(cell, is_wall);
                map.orchard.set(cell, !is_wall && rng.percent(10));
            }
            map.quests = vec![Quest::lasting(Cell::new(left, top), 3)];
            Change::SetMap(Arc::new(map))
        }
    }
}

#[test]
fn a_switch_of_how_work_is_shared_keeps_the_world() {
    let (mut rng, mut server) = (Rng::new(1), start(crowd("stm", 2)));
    for _ in 0..120 {
        let (hash, chosen) = (server.world_hash(), switch_of_sharing(&mut rng));
        switch(&mut server, chosen.clone());
        assert_eq!(server.world_hash(), hash, "{chosen}");
        run(&mut server, 2);
        assert_passes_audit(&server);
    }
}

#[test]
fn any_run_of_edits_and_switches_leaves_a_sound_world() {
    for seed in 0..4 {
        let (mut rng, mut server) = (Rng::new(seed), start(crowd("stm", 3)));
        for _ in 0..60 {
            let change = change_of_world(&mut rng, &server.snapshot().map);
            server.apply(change.clone()).unwrap();
            assert_eq!(server.core.game.validate(), Ok(()), "seed {seed}: {change:?}");
            switch(&mut server, switch_of_sharing(&mut rng));
            run(&mut server, 2);
            assert_passes_audit(&server);
        }
    }
}

/// What a worker remembers from before must not mislead it once the strategy's tables are new.
#[test]
fn every_strategy_and_protocol_stays_sound_when_its_tables_are_resized() {
    let strategies = sound_strategies().map(|sync| (sync, Protocol::OptimisticAbort));
    for (sync, stm) in strategies.chain(Protocol::ALL.iter().map(|&stm| ("stm", stm))) {
        let mut server = start(Options { stm, ..crowd(sync, 3) });
        for change in [Switch::Players(500), Switch::Depth(3), Switch::Players(450), Switch::Depth(8)] {
            run_under_each_scheduler(&mut server, 8);
            switch(&mut server, change);
        }
        run(&mut server, 25);
        assert_passes_audit(&server);
    }
}

#[test]
fn routes_rebuilt_in_the_background_do_not_make_the_world_depend_on_timing() {
    let hash = |threads, frames_at_a_time| {
        let (mut rng, mut server) = (Rng::new(9), start(crowd("regions", threads)));
        for _ in 0..25 {
            server.apply(change_of_world(&mut rng, &server.snapshot().map)).unwrap();
            (0..4 / frames_at_a_time).for_each(|_| drop(run(&mut server, frames_at_a_time)));
        }
        server.world_hash()
    };
    assert_eq!(hash(1, 4), hash(3, 1));
}

#[test]
fn a_refused_change_changes_nothing() {
    let mut server = start(crowd("locks", 2));
    run(&mut server, 3);
    let (hash, options) = (server.world_hash(), server.options().clone());
    let solid = Map::new("solid", 4, Bitmap::from_fn(64, 64, |cell| cell.y > 0));
    let refused = [
        (Change::Switch(Switch::Threads(0)), "threads"),
        (Change::Switch(Switch::Sync("lokcs".into())), "`locks`"),
        (Change::Switch(Switch::Players(50_000)), "do not fit"),
        (Change::SetMap(Arc::new(solid)), "no room"),
        (
            Change::Open(Box::new(Options { players: Some(50_000), ..Options::default() }), small_map()),
            "do not fit",
        ),
    ];
    for (change, cause) in refused {
        let error = server.apply(change).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!((server.world_hash(), server.options()), (hash, &options));
    }
}

#[test]
fn leaving_none_mends_the_world() {
    let mut server = start(Options { audit: false, ..crowd("none", 2) });
    run_under_each_scheduler(&mut server, 33);
    // Whether or not the threads happened to race, this much damage is certain.
    let world = server.core.game.world();
    world.set_amount(EntityId(0), world.amount(EntityId(0)) % 100 + 1);
    switch(&mut server, Switch::Sync("precise".into()));
    switch(&mut server, Switch::Audit(true));
    run(&mut server, 5);
    assert_passes_audit(&server);
}

#[test]
fn a_restart_gives_the_first_run_again() {
    let mut server = start(crowd("regions", 2));
    run(&mut server, 10);
    let hash = server.world_hash();
    server.apply(Change::Restart).unwrap();
    run(&mut server, 10);
    assert_eq!(server.world_hash(), hash);
}
