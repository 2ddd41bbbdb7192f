//! A world as each format stored it, which every later release must open.

use super::*;
use crate::engine::config::Scheduler;
use crate::engine::game::{Passage, PersonKey, RULES_VERSION};
use crate::engine::server::Newcomer;
use crate::engine::world::{EntityId, Point};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/world-1");
pub const STORED_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/world-2");

fn edited(server: &Server, cell: Cell) -> Change {
    let mut map = Map::clone(&server.game().world().map);
    map.walls.set(cell, true);
    Change::SetMap(Arc::new(map))
}

#[test]
fn a_world_of_format_1_still_opens() {
    let Recovered { server, recovery, .. } = recover(Path::new(STORED)).unwrap();
    assert!(recovery.checkpoint.ends_with(".delta") && recovery.checkpoint_frame == 10, "{recovery:?}");
    assert!(server.game().world().map.walls.get(Cell::new(1, 1)));
    assert_eq!(server.game().validate(), Ok(()));
    if RULES_VERSION == 1 {
        // The log's own hashes have been checked, up to that of its last change.
        assert_eq!(recovery.warnings, [""; 0], "if the rules have changed, raise RULES_VERSION");
        assert_eq!((server.frame(), recovery.replayed_changes, server.game().players().len()), (70, 5, 41));
    }
}

#[test]
fn a_world_of_format_2_still_opens_with_its_people_and_guards() {
    let Recovered { server, recovery, .. } = recover(Path::new(STORED_2)).unwrap();
    assert_eq!((recovery.checkpoint_frame, server.game().validate()), (10, Ok(())));
    assert!(server.game().person(PersonKey(1)).is_some_and(|person| person.is_away));
    assert!(!server.game().guards().is_empty());
    if RULES_VERSION == 1 {
        assert_eq!(recovery.warnings, [""; 0], "if the rules have changed, raise RULES_VERSION");
        assert_eq!((server.frame(), server.game().persons().len()), (70, 5));
    }
}

#[test]
fn a_stored_world_with_agents_and_crates_still_opens_and_goes_on_as_it_did() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/world-2-pipelines");
    let Recovered { mut server, recovery, .. } = recover(Path::new(folder)).unwrap();
    assert_eq!((recovery.checkpoint_frame, server.game().validate()), (40, Ok(())));
    assert!(
        server.game().pipeline_entities().is_some_and(|all| !all.agents.is_empty() && !all.crates.is_empty())
    );
    run(&mut server, 100);
    if RULES_VERSION == 1 {
        assert_eq!(
            server.world_hash(),
            0xfaab_59fb_64dc_2c47,
            "if the rules have changed, raise RULES_VERSION"
        );
    }
}

fn play(server: &mut Server, frames: u32, rng: &mut Rng) {
    for _ in 0..frames {
        server.apply(Change::Orders(server.game().random_orders(rng))).unwrap();
        run_unhurried(server, 1);
    }
}

#[test]
fn people_their_orders_and_their_guards_come_back_from_checkpoints_and_the_log() {
    for (seed, algorithm) in (0..).zip(algorithms()) {
        let ((mut server, folder), mut rng) = (saved(options("stm", 3, algorithm, 7)), Rng::new(seed));
        for _ in 0..6 {
            let passage = |_| {
                let key = PersonKey(rng.below(30));
                let bot = Passage::TakeOver(key, EntityId(rng.below(200)));
                let enter = Passage::Enter(key);
                [enter, enter, bot, bot, Passage::Park(key), Passage::Leave(key), Passage::Release(key)]
                    [rng.below(7) as usize]
            };
            server.apply(Change::People((0..20).map(passage).collect())).unwrap();
            play(&mut server, 4, &mut rng);
        }
        // Orders that have yet to run are kept too.
        server.apply(Change::Orders(server.game().random_orders(&mut rng))).unwrap();
        let (hash, guards) = (server.world_hash(), server.game().guards().to_vec());
        if seed % 2 == 0 {
            leave_log_only(server)
        } else {
            server.stop_saving().unwrap()
        }
        let Recovered { server, recovery, .. } = recovered(&folder);
        assert_eq!(
            (server.world_hash(), server.game().guards(), &recovery.warnings[..]),
            (hash, &guards[..], &[][..])
        );
        assert!(!guards.is_empty());
    }
}

#[test]
fn agents_and_crates_come_back_from_checkpoints_and_the_log() {
    for ((every, algorithm), &scheduler) in
        [4, 1000].into_iter().cycle().zip(algorithms()).zip(Scheduler::ALL.iter().cycle())
    {
        let (mut server, folder) = saved(Options { scheduler, ..options("stm", 3, algorithm, every) });
        run_unhurried(&mut server, 2);
        server.apply(Change::Switch(Switch::Pipelines(true))).unwrap();
        run_unhurried(&mut server, 9);
        let buried =
            server.game().world().map.cell_at(server.game().pipeline_entities().unwrap().crates[0].at);
        server.apply(edited(&server, buried)).unwrap();
        run_unhurried(&mut server, 10);
        let (hash, pipeline_entities) = (server.world_hash(), server.game().pipeline_entities().cloned());
        leave_log_only(server);
        let Recovered { server, recovery, .. } = recovered(&folder);
        assert_eq!(recovery.warnings, [""; 0]);
        assert!(recovery.replayed_frames > 0 && server.options().pipelines, "{recovery:?}");
        assert_eq!(
            (server.world_hash(), server.game().pipeline_entities()),
            (hash, pipeline_entities.as_ref())
        );
    }
}

/// `cargo test --lib store_a_world -- --ignored`, when a new format needs a folder of its own.
#[test]
#[ignore = "it writes the test data"]
fn store_a_world() {
    let (players, apples) = (Some(40), Some(20));
    let mut server =
        start(Options { players, apples, ..options("stm", 2, CheckpointAlgorithm::PingPong, 10) });
    // The stored world is never overwritten. To write it again, delete it first.
    let spare = tempfile::tempdir().unwrap();
    let folder = if Path::new(STORED_2).exists() { spare.path() } else { Path::new(STORED_2) };
    save(&mut server, folder).unwrap();
    let (mut rng, key) = (Rng::new(1), PersonKey);
    server.apply(Change::People((1..=6).map(|number| Passage::Enter(key(number))).collect())).unwrap();
    play(&mut server, 9, &mut rng);
    // The bots have not learnt of it by the checkpoint, which therefore holds all three maps.
    server.apply(edited(&server, Cell::new(1, 1))).unwrap();
    run_unhurried(&mut server, 1);
    for change in [
        Change::Switch(Switch::CheckpointEvery(1000)),
        edited(&server, Cell::new(66, 2)),
        Change::AddPlayers(vec![Newcomer { at: Point::new(9, 9), life: Some(7) }; 2]),
        Change::RemovePlayers(vec![EntityId(3)]),
        Change::People(vec![Passage::Park(key(1)), Passage::Leave(key(2)), Passage::Release(key(3))]),
        Change::People(vec![Passage::TakeOver(key(0), EntityId(5))]),
    ] {
        server.apply(change).unwrap();
        play(&mut server, 10, &mut rng);
    }
    server.apply(Change::Switch(Switch::Sync("locks".into()))).unwrap();
    leave_log_only(server);
    std::fs::remove_file(folder.join("synquake.lock")).unwrap();
}
