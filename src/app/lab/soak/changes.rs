//! Any switch and any edit, at random.

use crate::app::learn::marking::tests::with_script;
use crate::engine::balance::balancers;
use crate::engine::config::{Choice, Options, Physics, Role, Workload};
use crate::engine::server::{Change, Newcomer, Switch};
use crate::engine::sync::strategies;
use crate::engine::world::{Bitmap, Cell, EntityId, Map, Point, Quest, Rng};
use std::sync::Arc;

const SCRIPTS: [(Role, &str); 3] = [
    (Role::Strategy, include_str!("../../../../assets/scripts/own-lock.rhai")),
    (Role::Strategy, include_str!("../../../../assets/scripts/optimistic.rhai")),
    (Role::Balancer, include_str!("../../../../assets/scripts/rows.rhai")),
];

fn any<T: Choice>(rng: &mut Rng) -> T {
    *rng.pick(T::ALL)
}

pub fn switch(rng: &mut Rng) -> Switch {
    match rng.below(27) {
        0..3 => Switch::Sync(rng.pick(strategies()).name.into()),
        3..6 => Switch::Scheduler(any(rng)),
        6 | 7 => Switch::Threads(*rng.pick(&[1, 2, 3, 8])),
        8 => Switch::Balancer(rng.pick(balancers()).name.into()),
        9 => Switch::Protocol(any(rng)),
        10 => Switch::Granularity(any(rng)),
        11 => Switch::Contention(any(rng)),
        12 => Switch::Checkpoint(any(rng)),
        13 => Switch::CheckpointEvery(rng.between(1, 30).into()),
        14 => Switch::Batch(rng.between(1, 100) as _),
        15 => Switch::Depth(rng.below(11)),
        16 => Switch::Players(rng.below(500)),
        17 => Switch::Apples(rng.below(300)),
        18 => Switch::Range(any(rng)),
        19 => Switch::Physics(*rng.pick(&[Physics::Off, Physics::On, Physics::On])),
        20 => Switch::Pipelines(rng.percent(60)),
        21 | 22 => {
            let preset = any(rng);
            Switch::Workload(preset, Workload::of(preset))
        }
        23 | 24 => Switch::Simulate(rng.pick(&["off", "off", "laptop", "server"]).parse().unwrap()),
        25 => {
            let (role, text) = *rng.pick(&SCRIPTS);
            Switch::of_role(role, &with_script(Options::default(), role, text))
        }
        _ => [Switch::PartialRollback, Switch::AlwaysWrite, Switch::Explain][rng.below(3) as usize](
            rng.percent(50),
        ),
    }
}

/// Some of these leave no room for the players, and are refused.
pub fn edit(rng: &mut Rng, map: &Map) -> Change {
    match rng.below(10) {
        0 => {
            let at = Point::new(rng.below(300) as i32 - 20, rng.below(300) as i32 - 20);
            Change::AddPlayers(vec![Newcomer { at, life: None }; 30])
        }
        1 => Change::RemovePlayers((0..40).map(|_| EntityId(rng.below(600))).collect()),
        2 => {
            let walls = Bitmap::new(rng.between(10, 90), rng.between(10, 90));
            Change::SetMap(Arc::new(Map::new("resized", rng.between(1, 6), walls)))
        }
        3 => Change::Restart,
        _ => {
            let (mut map, is_wall) = (map.clone(), rng.percent(50));
            let corner = Cell::new(rng.below(map.width() - 9), rng.below(map.height() - 9));
            for cell in (0..100).map(|index| Cell::new(corner.x + index % 10, corner.y + index / 10)) {
                map.walls.set(cell, is_wall);
                map.orchard.set(cell, !is_wall && rng.percent(5));
            }
            map.quests = vec![Quest::lasting(corner, 3)];
            Change::SetMap(Arc::new(map))
        }
    }
}
