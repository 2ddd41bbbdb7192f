//! Our own map file: TOML, so that it reads well and diffs well. It alone holds everything of a map.
//!
//! ```toml
//! format = 1
//! name = "Two rooms"
//! cell_size = 8           # world units per cell
//! rows = ["#..a#", "#...#"]
//!
//! [[quest]]               # places and the radius in cells, times in frames
//! x = 1
//! y = 1
//! radius = 2
//! start = 0
//! end = 500               # without it the quest lasts
//! every = 800             # it comes round again after this many frames
//! path = [[3, 1], [3, 0]] # where it travels
//! ```
//!
//! A lesson holds the same keys under `[map]`, and read as a map it gives that one.

use super::DEFAULT_CELL_SIZE;
use super::grid::{PLAIN, blank};
use crate::engine::world::{Cell, Map, Quest};
use crate::services::formats::fault::{Fault, Parsed};
use crate::services::formats::text::line_at;
use crate::services::formats::toml_text::{parse_toml, toml_fault};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

const VERSION: u64 = 1;
const DEFAULT_RADIUS: u32 = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MapFile {
    #[serde(rename = "format")]
    _format: Option<u64>,
    name: Option<Spanned<String>>,
    cell_size: Option<Spanned<u32>>,
    rows: Spanned<Vec<Spanned<String>>>,
    #[serde(default)]
    quest: Vec<Spanned<QuestTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QuestTable {
    x: u32,
    y: u32,
    radius: Option<u32>,
    #[serde(default)]
    start: u64,
    end: Option<u64>,
    every: Option<u64>,
    #[serde(default)]
    path: Vec<Vec<u32>>,
}

pub fn read(text: &str, unnamed: &str) -> Parsed<Map> {
    build(text, parse(text, parse_toml(text)?)?, unnamed)
}

fn build(text: &str, file: MapFile, unnamed: &str) -> Parsed<Map> {
    let fault = |offset: usize, cause: String| Fault::at(line_at(text, offset), cause);
    let rows = file.rows.get_ref();
    let width = rows.first().map_or(0, |row| row.get_ref().trim().chars().count());
    let mut map = blank(unnamed, width as u64, rows.len() as u64, DEFAULT_CELL_SIZE)
        .map_err(|cause| fault(file.rows.span().start, cause))?;
    if let Some(cell_size) = file.cell_size {
        map.cell_size = *cell_size.get_ref();
        map.check().map_err(|cause| fault(cell_size.span().start, cause))?;
    }
    if let Some(name) = file.name {
        map.name.clone_from(name.get_ref());
        map.check().map_err(|cause| fault(name.span().start, cause))?;
    }
    for (y, row) in (0..).zip(rows) {
        PLAIN.read_row(&mut map, y, row.get_ref().trim()).map_err(|cause| fault(row.span().start, cause))?;
    }
    for table in file.quest {
        let offset = table.span().start;
        map.quests.push(table.into_inner().into_quest().map_err(|cause| fault(offset, cause))?);
        map.check().map_err(|cause| fault(offset, cause))?;
    }
    Ok(map)
}

/// The version is looked at first, since a newer file may hold keys that we do not know.
fn parse(text: &str, mut table: Spanned<DeTable>) -> Parsed<MapFile> {
    let fault = |error| toml_fault(text, &error);
    if let Some(held) = table.get_mut().remove("map") {
        return match (held.span(), held.into_inner()) {
            (span, DeValue::Table(held)) => {
                MapFile::deserialize(Deserializer::from(Spanned::new(span, held))).map_err(fault)
            }
            (span, _) => {
                Err(Fault::at(line_at(text, span.start), "this file only names a map, and holds none"))
            }
        };
    }
    let Some((_, format)) = table.get_ref().iter().find(|(key, _)| key.get_ref() == "format") else {
        return Err(Fault::new(format!(
            "this is not a SynQuake map: it has no `format = {VERSION}`. A config file goes with --config, and a sweep \
             with `synquake sweep`"
        )));
    };
    let version = format.get_ref().as_integer().and_then(|number| number.as_str().parse::<u64>().ok());
    let cause = match version {
        Some(VERSION) => return MapFile::deserialize(Deserializer::from(table)).map_err(fault),
        Some(newer @ 1..) => {
            format!("format {newer} needs a newer SynQuake; this one reads format {VERSION}")
        }
        _ => format!("the format must be the number {VERSION}"),
    };
    Err(Fault::at(line_at(text, format.span().start), cause))
}

impl QuestTable {
    fn into_quest(self) -> Result<Quest, String> {
        let path = self.path.iter().map(|pair| match pair[..] {
            [x, y] => Ok(Cell::new(x, y)),
            _ => Err("each waypoint of a path must be a pair, `[x, y]`".to_owned()),
        });
        Ok(Quest {
            at: Cell::new(self.x, self.y),
            radius: self.radius.unwrap_or(DEFAULT_RADIUS),
            start: self.start,
            end: self.end,
            every: self.every,
            path: path.collect::<Result<_, _>>()?,
        })
    }
}

pub fn write(map: &Map) -> String {
    format!("format = {VERSION}\n{}", keys(map, ""))
}

/// All but the version. `within` is the name of the table that they stand in, with a dot.
pub fn keys(map: &Map, within: &str) -> String {
    let (name, rows) = (toml::Value::from(map.name.as_str()), PLAIN.write_rows(map, "  \"", "\",\n"));
    let mut text = format!("name = {name}\ncell_size = {}\nrows = [\n{rows}]\n", map.cell_size);
    for Quest { at, radius, start, end, every, path } in &map.quests {
        text +=
            &format!("\n[[{within}quest]]\nx = {}\ny = {}\nradius = {radius}\nstart = {start}\n", at.x, at.y);
        text.extend(end.map(|end| format!("end = {end}\n")));
        text.extend(every.map(|every| format!("every = {every}\n")));
        if !path.is_empty() {
            let pairs: Vec<String> = path.iter().map(|Cell { x, y }| format!("[{x}, {y}]")).collect();
            text += &format!("path = [{}]\n", pairs.join(", "));
        }
    }
    text
}
