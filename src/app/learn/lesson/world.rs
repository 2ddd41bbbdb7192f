//! A step's world: its options, its scripts and its map.

use super::field::{Field, named};
use crate::engine::config::{Choice, Options, PlacedPlayer, Role, Script, Scripts, as_name, is_script};
use crate::engine::game::Game;
use crate::engine::server;
use crate::engine::world::{MAX_LIFE, Map, Scenario};
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::{BuiltInMap, Fault, Parsed};
use crate::services::{formats, script};
use serde_json::Value;
use std::path::Path;
use toml::de::DeValue;

/// Some options by name.
pub type OptionValues = serde_json::Map<String, Value>;

/// Those in which `after` differs.
pub fn changes(before: &Options, after: &Options) -> OptionValues {
    let before = formats::option_values(before);
    formats::option_values(after).into_iter().filter(|(name, value)| *value != before[name]).collect()
}

/// `options` with some changed. A script that they then name is taken from `scripts`, or else stays. No file is read.
pub fn with_values(options: &Options, values: &OptionValues, scripts: &Scripts) -> Result<Options> {
    let mut all = formats::option_values(options);
    // A parameter that nobody has named stays unset.
    let keys = Vec::from_iter(server::parameters().map(|(owner, parameter)| parameter.key(owner)));
    all.retain(|key, _| !keys.contains(key) || options.parameters.0.contains_key(key));
    all.extend(values.clone());
    let changed: Options = serde_json::from_value(all.into())
        .map_err(|cause| Error::refused(in_plain_words(&cause.to_string())))?;
    let mut changed = Options { placed: options.placed.clone(), ..changed };
    for role in Role::ALL {
        let name = changed.name_of(role).to_owned();
        if is_script(&name) {
            let script =
                scripts.of(role).or(options.scripts.of(role).filter(|_| name == options.name_of(role)));
            let script =
                script.ok_or_else(|| Error::refused(format!("the text of `{name:.60}` is missing")))?;
            *changed.scripts.slot(role) = Some(script.clone());
        }
    }
    script::attach(&mut changed)?;
    server::check_options(&changed).map(|()| changed)
}

/// What all the steps of a lesson share.
pub(super) struct Source<'a> {
    /// Where the files that it names are looked for.
    pub path: &'a Path,
    pub map: Option<&'a Field<'a>>,
    pub options: Vec<Field<'a>>,
    /// The texts that it holds, by their names.
    pub scripts: Vec<Field<'a>>,
}

impl<'a> Source<'a> {
    /// The lesson's options, with a step's `own` laid over them.
    pub fn world(&self, own: &[Field<'a>], placed: Option<&Field>) -> Parsed<(Options, Map)> {
        let option = |name: &str| named(own, name).or(named(&self.options, name));
        if let (Some(_), Some(again)) = (self.map, named(&self.options, "map")) {
            return Err(again.fault("the map is given twice"));
        }
        let inline = self.map.filter(|map| map.value.get_ref().is_table() && option("map").is_none());
        let by_name = self.map.filter(|map| !map.value.get_ref().is_table());
        let mut options =
            self.set_all(Options::default(), by_name.into_iter().chain(&self.options).chain(own))?;
        if BuiltInMap::named(&options.map).is_none() {
            options.map = beside(self.path, &options.map);
        }
        if let Some(quests) = options.quests.as_mut().filter(|quests| Scenario::named(quests).is_none()) {
            *quests = beside(self.path, quests);
        }
        let (map, path) = (self.map, self.path);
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
        if let Some(placed) = placed {
            options.placed = placed_players(placed, &loaded)?.into();
            check_room(&options, &loaded).map_err(|error| placed.fault(error))?;
        }
        Ok((options, loaded))
    }

    /// Options are set one at a time, so that a refusal has a line.
    pub fn set_all<'f>(
        &self,
        options: Options,
        fields: impl IntoIterator<Item = &'f Field<'f>>,
    ) -> Parsed<Options> {
        fields.into_iter().try_fold(options, |options, field| self.set(&options, field))
    }

    fn set(&self, options: &Options, field: &Field) -> Parsed<Options> {
        let (values, name, mut scripts) =
            (formats::option_values(options), field.name.as_str(), Scripts::default());
        if !values.contains_key(name) {
            return Err(if super::read::KEYS.contains(&name) {
                field.fault(format!("`{name}` is not an option: put it above `[options]`"))
            } else {
                field.fault(Error::unknown_name("option", name, values.keys().map(String::as_str)))
            });
        }
        let role = Role::ALL.into_iter().find(|role| role.option() == name);
        let value: Value = match (field.value.get_ref(), field.whole()) {
            (DeValue::String(text), _) if matches!(name, "map" | "quests" | "layer" | "wall_tiles") => {
                text.as_ref().into()
            }
            (DeValue::String(text), _)
                if is_script(text)
                    && let Some(role) = role =>
            {
                *scripts.slot(role) = Some(self.script(text).map_err(|error| field.fault(error))?);
                text.as_ref().into()
            }
            (_, Some(number)) => number.into(),
            (DeValue::String(text), _) if name == "actions" => text.as_ref().into(),
            (DeValue::String(text), _) if name == "simulate" => {
                let name = if text.starts_with('{') { text.to_string() } else { beside(self.path, text) };
                formats::load_machine(&name).map_err(|error| field.fault(error))?.to_string().into()
            }
            (DeValue::Float(number), _) if name == "skew" => number.as_str().parse::<f64>().ok().into(),
            (DeValue::Boolean(on), _) => (*on).into(),
            (DeValue::String(text), _) => match (as_name(text).as_str(), &values[name]) {
                ("on" | "true", Value::Bool(_)) => true.into(),
                ("off" | "false", Value::Bool(_)) => false.into(),
                (word, _) => word.into(),
            },
            _ => {
                return Err(
                    field.fault(format!("`{name}` takes a word, a whole number from 0, true or false"))
                );
            }
        };
        with_values(options, &OptionValues::from_iter([(name.into(), value)]), &scripts)
            .map_err(|error| field.fault(format!("`{name}`: {error}")))
    }

    fn script(&self, name: &str) -> Result<Script> {
        match named(&self.scripts, &super::field::spelling(name)) {
            Some(held) => held.string().map(Script::of_text).map_err(|fault| Error::refused(fault.cause)),
            None => {
                formats::read_text(beside(self.path, name).as_ref(), 2 * limits::SCRIPT_FILE_BYTES as u64)
                    .map(Script::of_text)
            }
        }
    }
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
fn check_room(options: &Options, map: &Map) -> Result<()> {
    let bare = Map { quests: Vec::new(), ..map.clone() };
    Game::new(bare.into(), &Options { depth: Some(0), ..options.clone() }).map(drop)
}

fn placed_players(placed: &Field, map: &Map) -> Parsed<Vec<PlacedPlayer>> {
    let (width, height) = (map.bounds().width(), map.bounds().height());
    let player = |row: &Field| {
        let numbers =
            row.items("numbers").ok()?.into_iter().map(|number| i32::try_from(number.whole()?).ok());
        let &[x, y, life] = &numbers.collect::<Option<Vec<_>>>()?[..] else { return None };
        let life = u8::try_from(life).ok().filter(|life| (1..=MAX_LIFE).contains(life))?;
        (x < width && y < height).then_some(PlacedPlayer { x, y, life })
    };
    let cause = format!(
        "a player is [x, y, life]: inside the map of {width} x {height} units, with 1 to {MAX_LIFE} life"
    );
    placed
        .items("players, each [x, y, life]")?
        .iter()
        .map(|row| player(row).ok_or_else(|| row.fault(&cause)))
        .collect()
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
