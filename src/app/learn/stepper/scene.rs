//! A world for a few actions: small enough to take in at a glance.

use super::{Detail, Excerpt, Setup};
use crate::engine::config::{Actions, Options};
use crate::engine::game::{ActionKind, Game, Request, Rules};
use crate::engine::world::{BODY, Bitmap, Direction, Entity, EntityId, MAX_FOOD, MAX_LIFE, Map, Point, Rect};
use crate::error::{Error, Result};
use crate::limits;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::sync::Arc;

/// Where the actions come from.
#[derive(Clone, Debug)]
pub enum Stage {
    Scene(Scene),
    Excerpt(Arc<Excerpt>),
}

impl Stage {
    /// By thread.
    pub fn requests(&self) -> Vec<Request> {
        match self {
            Self::Scene(scene) => scene.requests(),
            Self::Excerpt(excerpt) => excerpt.requests.into(),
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
            Self::Scene(scene) => scene.check().map(|()| scene.game(options)).map_err(Error::refused),
            Self::Excerpt(excerpt) => Ok(excerpt.game()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// Thread `n` runs the action of player `n`.
    pub actors: Cow<'static, [Actor]>,
    /// Each with its food.
    pub apples: Cow<'static, [(Point, u8)]>,
    /// Of the areanode tree. At 1 there is a left leaf and a right one.
    pub depth: u32,
}

/// A player, and the action that it asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Actor {
    pub at: Point,
    pub life: u8,
    pub heading: Direction,
    pub stride: u8,
    pub kind: ActionKind,
}

impl Actor {
    /// What it may do after its move.
    pub const KINDS: [ActionKind; 5] =
        [ActionKind::Nothing, ActionKind::Eat, ActionKind::Attack, ActionKind::Shoot, ActionKind::Generated];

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

    /// Leaves of 6 units are the smallest that the picture can show.
    pub const DEEPEST: u32 = 5;

    /// With two leaves.
    pub const fn with_apples(actors: &'static [Actor], apples: &'static [(Point, u8)]) -> Self {
        Self { actors: Cow::Borrowed(actors), apples: Cow::Borrowed(apples), depth: 1 }
    }

    pub fn requests(&self) -> Vec<Request> {
        let request = |(id, &Actor { at, heading, stride, kind, .. })| Request {
            player: Entity::new(EntityId(id), at),
            heading,
            aside: heading.turned(1),
            stride,
            kind,
            draw: 0,
        };
        (0..).zip(self.actors.iter()).map(request).collect()
    }

    pub fn check(&self) -> std::result::Result<(), String> {
        let places =
            Vec::from_iter(self.actors.iter().map(|it| it.at).chain(self.apples.iter().map(|it| it.0)));
        let (width, height) = (Self::BOUNDS.width() - BODY, Self::BOUNDS.height() - BODY);
        if !(1..=limits::STEPPED_THREADS).contains(&self.actors.len())
            || self.apples.len() > limits::STEPPED_THREADS
        {
            Err(format!("a scene has from 1 to {0} players, and up to {0} apples", limits::STEPPED_THREADS))
        } else if places.iter().any(|at| !(0..=width).contains(&at.x) || !(0..=height).contains(&at.y)) {
            Err(format!("in a scene, x goes from 0 to {width} and y from 0 to {height}"))
        } else if (0..places.len())
            .any(|one| places[..one].iter().any(|it| it.body().overlaps(places[one].body())))
        {
            Err(format!("two things in the scene overlap: each is {BODY} units square"))
        } else if self.actors.iter().any(|it| !(1..=MAX_LIFE).contains(&it.life))
            || self.apples.iter().any(|it| !(1..=MAX_FOOD).contains(&it.1))
        {
            Err(format!("life goes from 1 to {MAX_LIFE}, and food from 1 to {MAX_FOOD}"))
        } else if self.depth > Self::DEEPEST {
            Err(format!("a scene's depth is at most {}", Self::DEEPEST))
        } else {
            Ok(())
        }
    }

    fn game(&self, options: &Options) -> Game {
        let map = Map::new("", 1, Bitmap::new(Self::BOUNDS.width() as u32, Self::BOUNDS.height() as u32));
        let players = self.actors.iter().map(|actor| (actor.at, actor.life));
        let entities: Vec<_> = players.chain(self.apples.iter().copied()).collect();
        Game::staged(Arc::new(map), Rules::of(options), self.depth, &entities, self.actors.len())
    }
}

/// A scene as a lesson's file has it. It runs under the strategy of the world beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SceneFile {
    pub story: String,
    players: Vec<PlayerRow>,
    apples: Vec<AppleRow>,
    depth: u32,
    detail: Detail,
    lock_ordering: bool,
    /// The thread of each step that is suggested.
    pub order: Vec<usize>,
    /// The stepper opens with the lesson's step, and those steps have been taken.
    pub opens: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PlayerRow {
    x: i32,
    y: i32,
    heading: Heading,
    stride: u8,
    #[serde(default = "usual_life")]
    life: u8,
    #[serde(default)]
    then: Then,
}

fn usual_life() -> u8 {
    50
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct AppleRow {
    x: i32,
    y: i32,
    food: u8,
}

/// In the order of [`Direction::ALL`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Heading {
    Right,
    Down,
    Left,
    Up,
}

/// In the order of [`Actor::KINDS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Then {
    #[default]
    Nothing,
    Eat,
    Attack,
    Shoot,
    Generated,
}

impl Default for SceneFile {
    fn default() -> Self {
        let (story, players, apples, detail, order, opens) = Default::default();
        Self { story, players, apples, depth: 1, detail, lock_ordering: true, order, opens }
    }
}

impl SceneFile {
    /// A real frame's excerpt has none.
    pub fn of(setup: &Setup) -> Option<Self> {
        let Stage::Scene(scene) = &setup.stage else { return None };
        let player = |&Actor { at: Point { x, y }, life, heading, stride, kind }| {
            let heading = [Heading::Right, Heading::Down, Heading::Left, Heading::Up][heading as usize];
            let then = [Then::Nothing, Then::Eat, Then::Attack, Then::Shoot, Then::Generated];
            PlayerRow {
                x,
                y,
                heading,
                stride,
                life,
                then: then[Actor::KINDS.iter().position(|&it| it == kind).unwrap_or(0)],
            }
        };
        Some(Self {
            players: scene.actors.iter().map(player).collect(),
            apples: scene.apples.iter().map(|&(Point { x, y }, food)| AppleRow { x, y, food }).collect(),
            depth: scene.depth,
            detail: setup.detail,
            lock_ordering: setup.lock_ordering,
            ..Self::default()
        })
    }

    pub fn told(self, story: String, order: Vec<usize>, opens: bool) -> Self {
        Self { story, order, opens, ..self }
    }

    pub fn setup(&self, options: &Options) -> std::result::Result<Setup, String> {
        let actor = |&PlayerRow { x, y, heading, stride, life, then }| {
            Actor::walking(x, y, Direction::ALL[heading as usize], stride)
                .and(Actor::KINDS[then as usize])
                .with_life(life)
        };
        let apples = self.apples.iter().map(|&AppleRow { x, y, food }| (Point::new(x, y), food)).collect();
        let scene = Scene { actors: self.players.iter().map(actor).collect(), apples, depth: self.depth };
        scene.check()?;
        if self.order.len() > limits::SCHEDULE_STEPS
            || self.order.iter().any(|&thread| thread >= self.players.len())
        {
            return Err(format!(
                "the `order` is a list of up to {} threads' numbers, counted from 0",
                limits::SCHEDULE_STEPS
            ));
        } else if self.players.iter().any(|player| player.then == Then::Generated)
            && options.rules_of_workload().actions == Actions::BOTS
        {
            return Err("a player whose action is `generated` needs the option `actions`".into());
        }
        Ok(Setup {
            stage: Stage::Scene(scene),
            options: options.clone(),
            lock_ordering: self.lock_ordering,
            detail: self.detail,
        })
    }
}
