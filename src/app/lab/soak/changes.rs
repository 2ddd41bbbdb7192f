//! Any switch and any edit, at random.

use crate::engine::balance::BALANCERS;
use crate::engine::config::{Choice, Physics};
use crate::engine::server::{Change, Newcomer, Switch};
use crate::engine::sync::STRATEGIES;
use crate::engine::world::{Bitmap, Cell, Dice, EntityId, Map, Point, Quest};
use std::sync::Arc;

fn any<T: Choice>(dice: &mut Dice) -> T {
    *dice.pick(T::ALL)
}

pub fn switch(dice: &mut Dice) -> Switch {
    match dice.below(22) {
        0..3 => Switch::Sync(dice.pick(STRATEGIES).name.into()),
        3..6 => Switch::Scheduler(any(dice)),
        6 | 7 => Switch::Threads(*dice.pick(&[1, 2, 3, 8])),
        8 => Switch::Balancer(dice.pick(BALANCERS).name.into()),
        9 => Switch::Protocol(any(dice)),
        10 => Switch::Granularity(any(dice)),
        11 => Switch::Contention(any(dice)),
        12 => Switch::Checkpoint(any(dice)),
        13 => Switch::CheckpointEvery(dice.between(1, 30).into()),
        14 => Switch::Batch(dice.between(1, 100) as _),
        15 => Switch::Depth(dice.below(11)),
        16 => Switch::Players(dice.below(500)),
        17 => Switch::Apples(dice.below(300)),
        18 => Switch::Range(any(dice)),
        19 => Switch::Physics(*dice.pick(&[Physics::Off, Physics::On, Physics::On])),
        20 => Switch::Pipelines(dice.percent(60)),
        _ => [Switch::PartialRollback, Switch::AlwaysWrite, Switch::Explain][dice.below(3) as usize](
            dice.percent(50),
        ),
    }
}

/// Some of these leave no room for the players, and are refused.
pub fn edit(dice: &mut Dice, map: &Map) -> Change {
    match dice.below(10) {
        0 => {
            let at = Point::new(dice.below(300) as i32 - 20, dice.below(300) as i32 - 20);
            Change::AddPlayers(vec![Newcomer { at, life: None }; 30])
        }
        1 => Change::RemovePlayers((0..40).map(|_| EntityId(dice.below(600))).collect()),
        2 => {
            let walls = Bitmap::new(dice.between(10, 90), dice.between(10, 90));
            Change::SetMap(Arc::new(Map::new("resized", dice.between(1, 6), walls)))
        }
        3 => Change::Restart,
        _ => {
            let (mut map, is_wall) = (map.clone(), dice.percent(50));
            let corner = Cell::new(dice.below(map.width() - 9), dice.below(map.height() - 9));
            for cell in (0..100).map(|index| Cell::new(corner.x + index % 10, corner.y + index / 10)) {
                map.walls.set(cell, is_wall);
                map.orchard.set(cell, !is_wall && dice.percent(5));
            }
            map.quests = vec![Quest::lasting(corner, 3)];
            Change::SetMap(Arc::new(map))
        }
    }
}
