//! The messages that steer the game. Places and lengths are in world units, with y pointing down.

use super::readings::{int, is_within, map, place};
use super::{MapEdit, Steer};
use crate::engine::probe::Snapshot;
use crate::engine::server::{Change, Newcomer};
use crate::engine::world::{EntityId, Point, Quest, Rect};
use crate::error::Error;
use crate::limits;
use crate::services::scene::Value;

const SET_QUESTS: &str = "game.set_quests";
const ADD_QUEST: &str = "game.add_quest";
const BUILD: &str = "game.build_walls";
const CLEAR: &str = "game.clear_walls";
const ADD_PLAYERS: &str = "game.add_players";
const REMOVE_PLAYERS: &str = "game.remove_players";
const LOOK: &str = "game.look";
pub const TOPICS: [&str; 7] = [SET_QUESTS, ADD_QUEST, BUILD, CLEAR, ADD_PLAYERS, REMOVE_PLAYERS, LOOK];

/// That of a scenario's quests.
const USUAL_RADIUS: f64 = 32.0;
/// So many fit in one message.
const MOST_SEEN: usize = 256;

pub enum Request {
    Steer(Steer),
    /// With its answer.
    Look(Value),
}

pub fn read(topic: &str, value: &Value, world: &Snapshot) -> Result<Request, String> {
    let edit = match (topic, value) {
        (SET_QUESTS, Value::List(quests)) => {
            MapEdit::SetQuests(quests.iter().map(|fields| quest(fields, world)).collect::<Result<_, _>>()?)
        }
        (SET_QUESTS, _) => return Err("its value must be a list of quests".into()),
        (ADD_QUEST, _) => MapEdit::AddQuest(quest(value, world)?),
        (BUILD | CLEAR, _) => {
            let fields = Fields::of(value, &["at", "size"])?;
            let (at, size) = (fields.point("at")?, fields.point("size")?);
            MapEdit::Walls(Rect::new(at.x, at.y, size.x, size.y), topic == BUILD)
        }
        (LOOK, _) => return look(value, world).map(Request::Look),
        _ => return Ok(Request::Steer(Steer::Change(roster(topic, value, world)?))),
    };
    Ok(Request::Steer(Steer::Map(edit)))
}

fn quest(value: &Value, world: &Snapshot) -> Result<Quest, String> {
    let (fields, map) = (Fields::of(value, &["at", "radius", "frames"])?, &world.map);
    let cell = map.cell_at(fields.place_on(world)?);
    let radius = (fields.radius()? as u32).div_ceil(map.cell_size);
    let frames = fields.number("frames", 1.0, limits::FRAMES as f64)?;
    let quest = Quest::lasting(cell, radius);
    Ok(match frames {
        Some(frames) => Quest { start: world.frame, end: Some(world.frame + frames as u64), ..quest },
        None => quest,
    })
}

fn roster(topic: &str, value: &Value, world: &Snapshot) -> Result<Change, String> {
    if topic == ADD_PLAYERS {
        let fields = Fields::of(value, &["at", "count", "life"])?;
        let life = fields.number("life", 1.0, 100.0)?.map(|life| life as u8);
        let count = fields.number("count", 0.0, limits::SCENE_NEWCOMERS as f64)?.unwrap_or(1.0);
        return Ok(Change::AddPlayers(vec![Newcomer { at: fields.place_on(world)?, life }; count as usize]));
    }
    let fields = Fields::of(value, &["at", "radius", "count"])?;
    let most =
        fields.number("count", 0.0, limits::PLAYERS.into())?.map_or(usize::MAX, |count| count as usize);
    let near = players_near(fields.point("at")?, fields.radius()?, world);
    Ok(Change::RemovePlayers(near.into_iter().take(most).map(|id| EntityId(id as u32)).collect()))
}

/// The nearest first.
fn players_near(centre: Point, radius: i32, world: &Snapshot) -> Vec<usize> {
    let at = |id: usize| world.players[id].at;
    let mut near: Vec<usize> =
        (0..world.players.len()).filter(|&id| is_within(at(id), centre, radius)).collect();
    near.sort_by_key(|&id| i64::from(at(id).x - centre.x).pow(2) + i64::from(at(id).y - centre.y).pow(2));
    near
}

fn look(value: &Value, world: &Snapshot) -> Result<Value, String> {
    let fields = Fields::of(value, &["at", "radius"])?;
    let (centre, radius) = (fields.place_on(world)?, fields.radius()?);
    let near = players_near(centre, radius, world);
    let player = |&id: &usize| {
        map([("at", place(world.players[id].at)), ("id", int(id)), ("life", int(world.players[id].life))])
    };
    Ok(map([
        ("apples", int(world.apples.iter().filter(|apple| is_within(apple.at, centre, radius)).count())),
        ("at", place(centre)),
        ("crowd", int(near.len())),
        ("players", Value::List(near.iter().take(MOST_SEEN).map(player).collect())),
        ("wall", Value::Bool(world.map.walls.get(world.map.cell_at(centre)))),
    ]))
}

struct Fields<'a>(&'a [(String, Value)]);

impl<'a> Fields<'a> {
    fn of(value: &'a Value, known: &[&str]) -> Result<Self, String> {
        let Value::Map(fields) = value else {
            return Err(format!("it needs a map with {}", known.join(", ")));
        };
        match fields.iter().find(|field| !known.contains(&field.0.as_str())) {
            Some(stray) => Err(Error::unknown_name("field", &stray.0, known.iter().copied()).to_string()),
            None => Ok(Self(fields)),
        }
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    fn number(&self, name: &str, least: f64, most: f64) -> Result<Option<f64>, String> {
        let fitting = |value: &Value| value.as_float().filter(|number| (least..=most).contains(number));
        let refusal = || format!("`{name}` must be a number from {least} to {most}");
        self.get(name).map(|value| fitting(value).ok_or_else(refusal)).transpose()
    }

    fn radius(&self) -> Result<i32, String> {
        Ok(self.number("radius", 0.0, limits::MAP_SIDE_UNITS.into())?.unwrap_or(USUAL_RADIUS) as i32)
    }

    fn point(&self, name: &str) -> Result<Point, String> {
        let parts = self.get(name).and_then(Value::as_vector).ok_or(format!("`{name}` must be a vector"))?;
        let most = f64::from(limits::MAP_SIDE_UNITS);
        let [x, y] = parts.map(|part| part.clamp(-most, most).floor() as i32);
        Ok(Point::new(x, y))
    }

    fn place_on(&self, world: &Snapshot) -> Result<Point, String> {
        let (at, bounds) = (self.point("at")?, world.map.bounds());
        let outside =
            || format!("({}, {}) is outside the map of {} x {}", at.x, at.y, bounds.width(), bounds.height());
        bounds.contains(at).then_some(at).ok_or_else(outside)
    }
}
