//! What the agents' CDML calls to look for players.

use super::translated::{self};
use crate::engine::world::{Point, QueryBuffer, World};
use std::cell::RefCell;

/// The nearest player within `reach` that `accepts`, and its distance. Ties go by place, not by the tree's order.
pub fn nearest_player(
    world: &World,
    eye: translated::Point,
    reach: i32,
    accepts: impl Fn(translated::Point) -> bool,
) -> Option<(i32, translated::Point)> {
    thread_local!(static FOUND: RefCell<QueryBuffer> = RefCell::default());
    FOUND.with_borrow_mut(|found| {
        let mut nearest = None;
        let entities = world.tree.query(Point::from(eye).body().grown(reach), found);
        for Point { x, y } in
            entities.iter().filter(|entity| world.is_player(entity.id())).map(|entity| entity.at())
        {
            let key = ((x - eye.x).pow(2) + (y - eye.y).pow(2), x, y);
            if key.0 <= reach * reach
                && nearest.is_none_or(|best| key < best)
                && accepts(translated::Point { x, y })
            {
                nearest = Some(key);
            }
        }
        nearest.map(|(squared, x, y)| (i32::isqrt(squared), translated::Point { x, y }))
    })
}
