//! The game as variables.

use super::Steer;
use super::link::Recent;
use crate::engine::config::Options;
use crate::engine::probe::{Counters, Snapshot};
use crate::engine::server::{Change, Switch, check_options};
use crate::engine::world::Point;
use crate::error::Error;
use crate::services::scene::Value;

/// An option of the world, which a scene can both read and write.
pub struct Setting {
    pub name: &'static str,
    pub read: fn(&Options) -> Value,
    switch: fn(&str) -> Result<Switch, Error>,
}

const fn setting(
    name: &'static str,
    read: fn(&Options) -> Value,
    switch: fn(&str) -> Result<Switch, Error>,
) -> Setting {
    Setting { name, read, switch }
}

pub const SETTINGS: [Setting; 8] = [
    setting("sync", |options| Value::text(&options.sync), |name| Ok(Switch::Sync(name.into()))),
    setting("stm", |options| text(options.stm), |name| name.parse().map(Switch::Protocol)),
    setting("granularity", |options| text(options.granularity), |name| name.parse().map(Switch::Granularity)),
    setting("balancer", |options| Value::text(&options.balancer), |name| Ok(Switch::Balancer(name.into()))),
    setting("range", |options| text(options.range), |name| name.parse().map(Switch::Range)),
    setting("threads", |options| int(options.threads), |digits| count(digits).map(Switch::Threads)),
    setting(
        "players",
        |options| int(options.players.unwrap_or(0)),
        |digits| count(digits).map(Switch::Players),
    ),
    setting("apples", |options| int(options.apples.unwrap_or(0)), |digits| count(digits).map(Switch::Apples)),
];

fn text(value: impl ToString) -> Value {
    Value::Text(value.to_string().into())
}

pub fn int(value: impl TryInto<i64>) -> Value {
    Value::Int(value.try_into().unwrap_or(i64::MAX))
}

pub fn place(point: Point) -> Value {
    Value::Vector([point.x.into(), point.y.into()])
}

pub fn map<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

pub fn is_within(point: Point, centre: Point, radius: i32) -> bool {
    let square = |length: i32| i64::from(length).pow(2);
    square(point.x - centre.x) + square(point.y - centre.y) <= square(radius)
}

fn count<T: std::str::FromStr>(digits: &str) -> Result<T, Error> {
    digits
        .parse()
        .map_err(|_| Error::refused(format!("{} is not a count", crate::services::formats::quoted(digits))))
}

/// What a write to a setting asks for. It is checked here, since the window would refuse it out of the scene's hearing.
pub fn switch(name: &str, value: &Value) -> Result<Steer, String> {
    let setting = SETTINGS.iter().find(|setting| setting.name == name).ok_or("that is no setting")?;
    let switch = (setting.switch)(&value.to_string()).map_err(|error| error.to_string())?;
    let mut options = Options::default();
    switch.apply_to(&mut options);
    check_options(&options).map_err(|error| error.to_string())?;
    Ok(Steer::Change(Change::Switch(switch)))
}

pub fn counts(totals: &Counters, recent: &Recent, is_timed: bool) -> Vec<(&'static str, Value)> {
    let mut counts = vec![
        ("abort_rate", Value::Float(recent.counters.abort_rate())),
        ("actions", int(totals.actions)),
        ("aborts", int(totals.aborts())),
        ("lock_waits", int(totals.lock_waits)),
    ];
    let frame_ms = recent.frame_ns as f64 / recent.frames.max(1) as f64 / 1e6;
    counts.extend(is_timed.then_some(("frame_ms", Value::Float(frame_ms))));
    counts
}

pub fn world(world: &Snapshot) -> [(&'static str, Value); 6] {
    let quests = world
        .map
        .active_quests(world.frame)
        .map(|quest| quest.with_radius(world.options.quest_radius))
        .map(|quest| {
            let crowd =
                world.players.iter().filter(|player| is_within(player.at, quest.centre, quest.radius));
            map([("at", place(quest.centre)), ("crowd", int(crowd.count())), ("radius", int(quest.radius))])
        });
    let life: u64 = world.players.iter().map(|player| u64::from(player.life)).sum();
    [
        ("frame", int(world.frame)),
        ("map_size", place(world.map.bounds().max)),
        ("cell_size", int(world.map.cell_size)),
        ("walls", int(world.map.walls.count())),
        ("quests", Value::List(quests.collect())),
        ("life", Value::Float(life as f64 / world.players.len().max(1) as f64)),
    ]
}
