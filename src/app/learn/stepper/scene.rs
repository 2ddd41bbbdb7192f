//! A world for two actions: small enough to take in at a glance.

use super::Excerpt;
use crate::engine::config::Options;
use crate::engine::game::{ActionKind, Game, Request, Rules};
use crate::engine::world::{Bitmap, Direction, Entity, EntityId, Map, Point, Rect};
use crate::error::{Error, Result};
use std::borrow::Cow;
use std::sync::Arc;

/// Where the two actions come from.
#[derive(Clone, Debug)]
pub enum Stage {
    Scene(Scene),
    Excerpt(Arc<Excerpt>),
}

impl Stage {
    /// By thread.
    pub fn requests(&self) -> [Request; 2] {
        match self {
            Self::Scene(scene) => scene.requests(),
            Self::Excerpt(excerpt) => excerpt.requests,
        }
    }

    /// The part of the world that is shown.
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Scene(_) => Scene::BOUNDS,
            Self::Excerpt(excerpt) => excerpt.bounds,
        }
    }

    pub(super) fn game(&self, options: &Options) -> Result<Game> {
        match self {
            Self::Scene(scene) => {
                let game = scene.game(options);
                game.validate().map(|()| game).map_err(Error::refused)
            }
            Self::Excerpt(excerpt) => Ok(excerpt.game()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Scene {
    /// Thread `n` runs the action of player `n`.
    pub actors: [Actor; 2],
    /// Each with its food.
    pub apples: Cow<'static, [(Point, u8)]>,
    /// Of the areanode tree. At 1 there is a left leaf and a right one.
    pub depth: u32,
}

/// A player, and the action that it asks for.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub at: Point,
    pub life: u8,
    pub heading: Direction,
    pub stride: u8,
    pub kind: ActionKind,
}

impl Actor {
    /// It only moves.
    pub const fn walking(x: i32, y: i32, heading: Direction, stride: u8) -> Self {
        Self { at: Point::new(x, y), life: 50, heading, stride, kind: ActionKind::Nothing }
    }

    pub const fn and(self, kind: ActionKind) -> Self {
        Self { kind, ..self }
    }

    pub const fn with_life(self, life: u8) -> Self {
        Self { life, ..self }
    }
}

impl Scene {
    pub const BOUNDS: Rect = Rect::new(0, 0, 48, 24);

    /// Two leaves and no apples.
    pub const fn of(first: Actor, second: Actor) -> Self {
        Self::with_apples(first, second, &[])
    }

    pub const fn with_apples(first: Actor, second: Actor, apples: &'static [(Point, u8)]) -> Self {
        Self { actors: [first, second], apples: Cow::Borrowed(apples), depth: 1 }
    }

    pub fn requests(&self) -> [Request; 2] {
        [0, 1].map(|id| {
            let Actor { at, heading, stride, kind, .. } = self.actors[id as usize];
            Request {
                player: Entity::new(EntityId(id), at),
                heading,
                aside: heading.turned(1),
                stride,
                kind,
                draw: 0,
            }
        })
    }

    fn game(&self, options: &Options) -> Game {
        let map = Map::new("", 1, Bitmap::new(Self::BOUNDS.width() as u32, Self::BOUNDS.height() as u32));
        let players = self.actors.iter().map(|actor| (actor.at, actor.life));
        let entities: Vec<_> = players.chain(self.apples.iter().copied()).collect();
        Game::staged(Arc::new(map), Rules::of(options), self.depth, &entities, self.actors.len())
    }
}
