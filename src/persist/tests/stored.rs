//! A world as format 1 stored it, which every later release must open.

use super::*;
use crate::game::RULES_VERSION;
use crate::server::Newcomer;
use crate::world::{EntityId, Point};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/world-1");

fn edited(server: &Server, cell: Cell) -> Change {
    let mut map = Map::clone(&server.game().board().map);
    map.walls.set(cell, true);
    Change::SetMap(Arc::new(map))
}

#[test]
fn a_world_of_format_1_still_opens() {
    let Recovered { server, recovery, .. } = recover(Path::new(STORED)).unwrap();
    assert!(recovery.checkpoint.ends_with(".delta") && recovery.checkpoint_frame == 10, "{recovery:?}");
    assert!(server.game().board().map.walls.get(Cell::new(1, 1)));
    assert_eq!(server.game().validate(), Ok(()));
    if RULES_VERSION == 1 {
        // The log's own hashes have been checked, up to that of its last change.
        assert_eq!(recovery.warnings, [""; 0], "if the rules have changed, raise RULES_VERSION");
        assert_eq!((server.frame(), recovery.replayed_changes, server.game().players().len()), (70, 5, 41));
    }
}

/// `cargo test --lib store_a_world -- --ignored`, when a new format needs a folder of its own.
#[test]
#[ignore = "it writes the test data"]
fn store_a_world() {
    let (players, apples) = (Some(40), Some(20));
    let mut server =
        start(Options { players, apples, ..options("stm", 2, CheckpointAlgorithm::PingPong, 10) });
    save(&mut server, Path::new(STORED)).unwrap();
    run(&mut server, 9);
    // The bots have not learnt of it by the checkpoint, which therefore holds all three maps.
    server.apply(edited(&server, Cell::new(1, 1))).unwrap();
    run_unhurried(&mut server, 1);
    for change in [
        Change::Switch(Switch::CheckpointEvery(1000)),
        edited(&server, Cell::new(66, 2)),
        Change::AddPlayers(vec![Newcomer { at: Point::new(9, 9), life: Some(7) }; 2]),
        Change::RemovePlayers(vec![EntityId(3)]),
    ] {
        server.apply(change).unwrap();
        run(&mut server, 15);
    }
    server.apply(Change::Switch(Switch::Sync("locks".into()))).unwrap();
    leave_log_only(server);
    std::fs::remove_file(Path::new(STORED).join("synquake.lock")).unwrap();
}
