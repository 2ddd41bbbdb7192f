//! A lesson's file. Only `format` and `title` are needed.
//!
//! ```toml
//! format = 1
//! title = "One crowd"
//! text = "A few sentences."
//! try = "A thing to try."
//! overlays = ["leaves", "conflicts"]
//! speed = 20                # frames a second
//! stop_at = 100             # a frame at which runs are compared
//! stepper = "lost-update"
//! map = "paper"             # or a [map] table with the keys of a map's file
//!
//! [options]                 # by the names of the flags
//! sync = "locks"
//! ```

use super::{Lesson, VERSION};
use crate::app::learn::stepper::PRESETS;
use crate::engine::config::{Choice, Options, PlacedPlayer, as_name};
use crate::engine::game::Game;
use crate::engine::server;
use crate::engine::world::{MAX_LIFE, Map, Scenario};
use crate::error::Error;
use crate::limits;
use crate::services::formats;
use crate::services::formats::{BuiltInMap, Fault, Parsed, line_at, quoted};
use crate::services::picture::{Overlay, Overlays};
use serde_json::Value;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const KEYS: [&str; 11] =
    ["format", "title", "text", "try", "overlays", "speed", "stop_at", "stepper", "placed", "map", "options"];

/// One key of the file, with its value.
struct Field<'a> {
    name: String,
    value: &'a Spanned<DeValue<'a>>,
    /// The file's text, and where in it the key stands.
    text: &'a str,
    offset: usize,
}

/// `path` is where the files that it names are looked for.
pub fn parse(text: &str, path: &Path) -> Parsed<Lesson> {
    let table = formats::parse_toml(text)?;
    let fields = fields_of(table.get_ref(), text)?;
    let field = |name: &str| fields.iter().find(|field| field.name == name);
    let title = field("title").ok_or_else(|| Fault::new("a lesson needs a `title`"))?;
    // Format 1 joined the lines of a paragraph, so its texts were wrapped to suit the file.
    let line_end = if version(field("format"))? == 1 { " " } else { "\n" };
    if let Some(stray) = fields.iter().find(|field| !KEYS.contains(&field.name.as_str())) {
        return Err(stray.misplaced());
    }
    let prose =
        |name| field(name).map_or(Ok(String::new()), |it| it.prose(limits::LESSON_TEXT_CHARS, line_end));
    let number = |name, most| field(name).map(|field| field.number(most)).transpose();
    let presets = PRESETS.iter().map(|preset| preset.name);
    let (mut options, map) = world(field("options"), field("map"), path)?;
    if let Some(placed) = field("placed") {
        options.placed = placed.placed_players(&map)?.into();
        check_room(&options, &map).map_err(|error| placed.fault(error))?;
    }
    Ok(Lesson {
        title: Some(title.prose(limits::LESSON_TITLE_CHARS, " ")?.replace("\n\n", " "))
            .filter(|title| !title.is_empty())
            .ok_or_else(|| title.fault("the title is empty"))?,
        text: prose("text")?,
        to_try: prose("try")?,
        overlays: field("overlays").map_or(Ok(Overlays::default()), Field::overlays)?,
        speed: number("speed", limits::LESSON_SPEED.into())?.map(|speed| speed as u32),
        stop_at: number("stop_at", limits::FRAMES)?,
        stepper: field("stepper").map(|it| it.among("stepper preset", it.string()?, presets)).transpose()?,
        options,
        map: map.into(),
    })
}

/// A key as we spell it, however it was typed.
pub fn spelling(key: &str) -> String {
    key.trim().trim_matches(['"', '\'']).trim_start_matches('-').to_lowercase().replace('-', "_")
}

/// In the order of their lines.
fn fields_of<'a>(table: &'a DeTable<'a>, text: &'a str) -> Parsed<Vec<Field<'a>>> {
    let field = |(key, value): (&Spanned<toml::de::DeString>, _)| Field {
        name: spelling(key.get_ref()),
        value,
        text,
        offset: key.span().start,
    };
    let mut fields: Vec<_> = table.iter().map(field).collect();
    fields.sort_by_key(|field| field.offset);
    let mut seen = std::collections::HashSet::new();
    match fields.iter().find(|field| !seen.insert(field.name.clone())) {
        Some(again) => Err(again.fault(format!("{} is given twice", quoted(&again.name)))),
        None => Ok(fields),
    }
}

/// It is looked at before the other keys, since a newer file may hold some that we do not know.
fn version(format: Option<&Field>) -> Parsed<u64> {
    let format = format.ok_or_else(|| Fault::at(1, format!("a lesson begins with `format = {VERSION}`")))?;
    match format.number(u64::MAX) {
        Ok(known @ 1..=VERSION) => Ok(known),
        Ok(newer) => {
            Err(format
                .fault(format!("format {newer} needs a newer SynQuake; this one reads format {VERSION}")))
        }
        Err(_) => Err(format.fault(format!("the format must be the number {VERSION}"))),
    }
}

fn world(table: Option<&Field>, map: Option<&Field>, path: &Path) -> Parsed<(Options, Map)> {
    let fields = match table.map(|table| (table, table.value.get_ref())) {
        Some((table, DeValue::Table(inner))) => fields_of(inner, table.text)?,
        Some((table, _)) => {
            return Err(table.fault("the options stand on lines of their own, under `[options]`"));
        }
        None => Vec::new(),
    };
    let option = |name: &str| fields.iter().find(|field| field.name == name);
    if let (Some(_), Some(again)) = (map, option("map")) {
        return Err(again.fault("the map is given twice"));
    }
    let inline = map.filter(|map| map.value.get_ref().is_table());
    let mut options = options_of(map.filter(|_| inline.is_none()).into_iter().chain(&fields), path)?;
    if option("threads").is_none() {
        options.take_machines_cores();
    }
    let blame =
        |field: Option<&Field>, cause: String| field.map_or(Fault::new(&cause), |it| it.fault(&cause));
    let mut loaded = match inline {
        Some(inline) => {
            // As a map's file, a lesson gives the map that it holds.
            options.map = path.to_string_lossy().into();
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let name: String = stem.chars().take(limits::MAP_NAME_CHARS).collect();
            let mut held = formats::read_native_map(inline.text, &name)?;
            held.cell_size = options.cell_size.unwrap_or(held.cell_size);
            held.check().map_err(|cause| blame(option("cell_size"), cause))?;
            held
        }
        None => formats::load_map(&Options { quests: None, ..options.clone() })
            .map(|loaded| loaded.map)
            .map_err(|error| blame(map.or(option("map")).or(option("cell_size")), error.to_string()))?,
    };
    if let Some(count) = option("players").or(option("apples")) {
        check_room(&options, &loaded).map_err(|error| count.fault(error))?;
    }
    if let Some(quests) = &options.quests {
        loaded.quests = formats::load_quests(quests, &loaded, options.phase_frames, &mut Vec::new())
            .map_err(|error| blame(option("quests"), error.to_string()))?;
    }
    Ok((options, loaded))
}

fn options_of<'a>(mut fields: impl Iterator<Item = &'a Field<'a>>, path: &Path) -> Parsed<Options> {
    let mut options = fields.try_fold(Options::default(), |options, field| field.set_in(&options, path))?;
    if BuiltInMap::named(&options.map).is_none() {
        options.map = beside(path, &options.map);
    }
    if let Some(quests) = options.quests.as_mut().filter(|quests| Scenario::named(quests).is_none()) {
        *quests = beside(path, quests);
    }
    Ok(options)
}

/// A lesson travels with its files, so they are looked for beside it. A word that is no file there
/// is taken for a name, however it was typed.
fn beside(lesson: &Path, name: &str) -> String {
    let file = lesson.with_file_name("").join(name);
    if name.contains(['.', '/', '\\']) || file.is_file() {
        file.to_string_lossy().into()
    } else {
        as_name(name)
    }
}

/// Whether the players and apples fit shows only when they are placed.
fn check_room(options: &Options, map: &Map) -> Result<(), Error> {
    let bare = Map { quests: Vec::new(), ..map.clone() };
    Game::new(bare.into(), &Options { depth: Some(0), ..options.clone() }).map(drop)
}

impl Field<'_> {
    fn fault(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::at(line_at(self.text, self.offset), cause)
    }

    fn misplaced(&self) -> Fault {
        if formats::option_values(&Options::default()).contains_key(&self.name) {
            return self.fault(format!("{} is an option: put it under `[options]`", quoted(&self.name)));
        }
        self.fault(Error::unknown_name("key", &self.name, KEYS))
    }

    fn string(&self) -> Parsed<&str> {
        self.value
            .get_ref()
            .as_str()
            .ok_or_else(|| self.fault(format!("`{}` takes text in quotes", self.name)))
    }

    /// Lines are joined, since the window wraps them again. A blank one parts two paragraphs.
    fn prose(&self, most: usize, line_end: &str) -> Parsed<String> {
        let lines: Vec<_> = self.string()?.lines().map(|line| line.replace(char::is_control, " ")).collect();
        let paragraphs = lines.split(|line| line.trim().is_empty()).filter(|lines| !lines.is_empty());
        let tidy = |line: &String| line.split_whitespace().collect::<Vec<_>>().join(" ");
        let joined = |lines: &[String]| lines.iter().map(tidy).collect::<Vec<_>>().join(line_end);
        let prose = paragraphs.map(joined).collect::<Vec<_>>().join("\n\n");
        if prose.chars().count() > most {
            return Err(self.fault(format!("`{}` is longer than {most} characters", self.name)));
        }
        Ok(prose)
    }

    fn placed_players(&self, map: &Map) -> Parsed<Vec<PlacedPlayer>> {
        let rows = self.value.get_ref().as_array();
        let rows = rows.ok_or_else(|| self.fault("`placed` is a list of players, each [x, y, life]"))?;
        let field = |value| Field { name: self.name.clone(), value, text: self.text, offset: 0 };
        let (width, height) = (map.bounds().width(), map.bounds().height());
        let player = |row| {
            let row: &Spanned<DeValue> = row;
            let numbers =
                row.get_ref().as_array()?.iter().map(|number| i32::try_from(field(number).whole()?).ok());
            let &[x, y, life] = &numbers.collect::<Option<Vec<_>>>()?[..] else { return None };
            let life = u8::try_from(life).ok().filter(|life| (1..=MAX_LIFE).contains(life))?;
            (x < width && y < height).then_some(PlacedPlayer { x, y, life })
        };
        let cause = format!(
            "a player is [x, y, life]: inside the map of {width} x {height} units, with 1 to {MAX_LIFE} life"
        );
        rows.iter()
            .map(|row| player(row).ok_or_else(|| Fault::at(line_at(self.text, row.span().start), &cause)))
            .collect()
    }

    /// A whole number, as people and scripts write it.
    fn whole(&self) -> Option<u64> {
        match self.value.get_ref() {
            DeValue::Integer(number) => u64::from_str_radix(number.as_str(), number.radix()).ok(),
            DeValue::Float(number) => number.as_str().strip_suffix(".0")?.parse().ok(),
            DeValue::String(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    fn number(&self, most: u64) -> Parsed<u64> {
        let refusal = || self.fault(format!("`{}` must be a whole number from 1 to {most}", self.name));
        self.whole().filter(|number| (1..=most).contains(number)).ok_or_else(refusal)
    }

    fn among(
        &self,
        what: &str,
        given: &str,
        names: impl Iterator<Item = &'static str> + Clone,
    ) -> Parsed<&'static str> {
        let found = names.clone().find(|&name| name == as_name(given));
        found.ok_or_else(|| self.fault(Error::unknown_name(what, given, names)))
    }

    fn overlays(&self) -> Parsed<Overlays> {
        let given: Option<Vec<&str>> = match self.value.get_ref() {
            DeValue::Array(items) => items.iter().map(|item| item.get_ref().as_str()).collect(),
            DeValue::String(text) => Some(text.split(',').collect()),
            _ => None,
        };
        let given =
            given.ok_or_else(|| self.fault("the overlays are a list, such as [\"leaves\", \"heat\"]"))?;
        let named = given.into_iter().filter(|name| !["", "none"].contains(&as_name(name).as_str()));
        named.map(|name| Overlay::read("overlay", name).map_err(|error| self.fault(error))).collect()
    }

    /// Options are set one at a time, so that a refusal has a line.
    fn set_in(&self, options: &Options, lesson: &Path) -> Parsed<Options> {
        let mut values = formats::option_values(options);
        if !values.contains_key(&self.name) {
            return Err(if KEYS.contains(&self.name.as_str()) {
                self.fault(format!("`{}` is not an option: put it above `[options]`", self.name))
            } else {
                self.fault(Error::unknown_name("option", &self.name, values.keys().map(String::as_str)))
            });
        }
        let is_users_own = matches!(self.name.as_str(), "map" | "quests" | "layer" | "wall_tiles");
        values[&self.name] = match (self.value.get_ref(), self.whole()) {
            (DeValue::String(text), _) if is_users_own => text.as_ref().into(),
            (_, Some(number)) => number.into(),
            (DeValue::String(text), _) if self.name == "actions" => text.as_ref().into(),
            (DeValue::String(text), _) if self.name == "simulate" => {
                let name = if text.starts_with('{') { text.to_string() } else { beside(lesson, text) };
                formats::load_machine(&name).map_err(|error| self.fault(error))?.to_string().into()
            }
            (DeValue::Float(number), _) if self.name == "skew" => number.as_str().parse::<f64>().ok().into(),
            (DeValue::Boolean(on), _) => (*on).into(),
            (DeValue::String(text), _) => match (as_name(text).as_str(), &values[&self.name]) {
                ("on" | "true", Value::Bool(_)) => true.into(),
                ("off" | "false", Value::Bool(_)) => false.into(),
                (word, _) => word.into(),
            },
            _ => {
                return Err(
                    self.fault(format!("`{}` takes a word, a whole number from 0, true or false", self.name))
                );
            }
        };
        // A parameter that the lesson does not name stays unset.
        let keys = Vec::from_iter(server::parameters().map(|(owner, parameter)| parameter.key(owner)));
        values.retain(|key, _| {
            !keys.contains(key) || *key == self.name || options.parameters.0.contains_key(key)
        });
        let set: Options = serde_json::from_value(values.into()).map_err(|cause| {
            self.fault(format!("`{}`: {}", self.name, in_plain_words(&cause.to_string())))
        })?;
        server::check_options(&set).map(|()| set).map_err(|error| self.fault(error))
    }
}

/// serde names Rust's types.
fn in_plain_words(cause: &str) -> String {
    match cause.rsplit_once(", expected ") {
        Some((_, "u8")) => "it takes a whole number from 0 to 255".into(),
        Some((_, "u32" | "u64" | "usize")) if cause.starts_with("invalid value") => {
            "that is too large".into()
        }
        Some((_, "u32" | "u64" | "usize")) => "it takes a whole number".into(),
        Some((_, "a boolean")) => "it takes true or false".into(),
        Some((_, "a string")) => "it takes a name in quotes".into(),
        _ => cause.into(),
    }
}
