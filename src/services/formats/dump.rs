//! A world as JSON, in world units, with a line for each thing so that two dumps diff well.
//!
//! ```json
//! {"width": 1024, "height": 1024, "frame": 1000, "world_hash": "9f2c41d07a6be513", "config": {},
//!  "players": [{"id": 0, "x": 5, "y": 9, "w": 2, "h": 2, "life": 80, "thread": 1}],
//!  "apples": [{"id": 2000, "x": 40, "y": 7, "w": 2, "h": 2, "food": 3}],
//!  "walls": [{"x": 16, "y": 0, "w": 4, "h": 64}],
//!  "quests": [{"x": 512, "y": 512, "radius": 32}]}
//! ```
//!
//! With the pipelines on, `agents` and `crates` follow.

use super::write_atomically_with;
use crate::engine::probe::Snapshot;
use crate::engine::world::{PACK, PipelineEntities, Rect};
use crate::error::Result;
use std::io::{self, Write};
use std::path::Path;

pub fn write_dump(path: &Path, snapshot: &Snapshot) -> Result<()> {
    let Snapshot { frame, world_hash, map, players, apples, .. } = snapshot;
    let (width, height) = (map.bounds().width(), map.bounds().height());
    let players = players.iter().enumerate().map(|(id, player)| {
        format!(r#""id":{id},{},"life":{},"thread":{}"#, place(player.at.body()), player.life, player.thread)
    });
    let apples = (players.len()..)
        .zip(apples)
        .map(|(id, apple)| format!(r#""id":{id},{},"food":{}"#, place(apple.at.body()), apple.food));
    let quests = map
        .active_quests(*frame)
        .map(|quest| quest.with_radius(snapshot.options.quest_radius))
        .map(|quest| format!(r#""x":{},"y":{},"radius":{}"#, quest.centre.x, quest.centre.y, quest.radius));
    write_atomically_with(path, |out| {
        write!(out, r#"{{"width":{width},"height":{height},"frame":{frame},"#)?;
        write!(out, "\"world_hash\":\"{world_hash:016x}\",\"build\":\"{}\",\n\"config\":", *super::BUILD)?;
        serde_json::to_writer(&mut *out, &snapshot.options)?;
        list(out, "players", players)?;
        list(out, "apples", apples)?;
        list(out, "walls", map.wall_rects().into_iter().map(place))?;
        list(out, "quests", quests)?;
        snapshot.pipeline_entities.iter().try_for_each(|all| list_pipeline_entities(out, all))?;
        writeln!(out, "}}")
    })
}

fn list_pipeline_entities(
    out: &mut dyn Write,
    PipelineEntities { agents, crates }: &PipelineEntities,
) -> io::Result<()> {
    let agents = agents.iter().enumerate().map(|(index, agent)| {
        let mind = format!(r#""alertness":{},"hunting":{}"#, agent.alertness, agent.is_hunting);
        format!(r#"{},"pack":{},{mind}"#, place(agent.at.body()), index / PACK)
    });
    list(out, "agents", agents)?;
    let crates = crates
        .iter()
        .map(|it| format!(r#"{},"vx":{},"vy":{}"#, place(it.body()), it.velocity.x, it.velocity.y));
    list(out, "crates", crates)
}

fn place(area: Rect) -> String {
    format!(r#""x":{},"y":{},"w":{},"h":{}"#, area.min.x, area.min.y, area.width(), area.height())
}

fn list(out: &mut dyn Write, name: &str, objects: impl Iterator<Item = String>) -> io::Result<()> {
    write!(out, ",\n\"{name}\":[")?;
    for (index, fields) in objects.enumerate() {
        write!(out, "{}\n{{{fields}}}", if index == 0 { "" } else { "," })?;
    }
    write!(out, "]")
}
