//! Maps in every format: which reader a file needs, and what the options then do to the map.

mod grid;
mod moving_ai;
pub(super) mod native;

use super::text::read_text;
use super::{BUILT_IN_MAPS, BuiltInMap, quest_file, write_atomically};
use crate::config::{Choice, Options};
use crate::error::{Error, Result};
use crate::limits;
use crate::world::{Map, Quest, Scenario};
use std::path::Path;

/// World units per cell of a map whose file does not say.
const DEFAULT_CELL_SIZE: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapFormat {
    Native,
    MovingAi,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Import {
    pub cell_size: Option<u32>,
}

/// The map that the options name, built in or a file, with the quests that they name.
pub fn load_map(options: &Options) -> Result<Map> {
    let path = Path::new(&options.map);
    let mut map = match BuiltInMap::named(&options.map) {
        Some(built_in) => with_cell_size(built_in.map(), options.cell_size).map_err(Error::refused)?,
        None if is_mistyped_name(path) => {
            let names = BUILT_IN_MAPS.iter().map(|map| map.name);
            return Err(Error::unknown_name("file or built-in map", &options.map, names));
        }
        None => read_map(path, &Import { cell_size: options.cell_size })?,
    };
    if let Some(quests) = &options.quests {
        map.quests = load_quests(quests, &map, options.phase_frames)?;
    }
    Ok(map)
}

/// The quests of a scenario or of a quest file, laid on `map`.
pub fn load_quests(name: &str, map: &Map, phase_frames: u64) -> Result<Vec<Quest>> {
    Options { phase_frames, ..Options::default() }.check_limits()?;
    let path = Path::new(name);
    match Scenario::named(name) {
        Some(scenario) => Ok(scenario.quests(map, phase_frames)),
        None if is_mistyped_name(path) => {
            let names = Scenario::ALL.iter().map(|scenario| scenario.name());
            Err(Error::unknown_name("quest file or scenario", name, names))
        }
        None => quest_file::read(&read_text(path, limits::SMALL_FILE_BYTES)?, map, phase_frames)
            .map_err(|fault| fault.in_file(path)),
    }
}

fn is_mistyped_name(path: &Path) -> bool {
    path.extension().is_none() && path.components().count() <= 1 && !path.exists()
}

fn with_cell_size(mut map: Map, cell_size: Option<u32>) -> std::result::Result<Map, String> {
    map.cell_size = cell_size.unwrap_or(map.cell_size);
    map.check().map(|()| map)
}

pub fn read_map(path: &Path, import: &Import) -> Result<Map> {
    let text = read_text(path, limits::MAP_FILE_BYTES)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let map = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "toml" => native::read(&text, &name),
        _ if moving_ai::has_header(&text) => moving_ai::read(&text, &name),
        _ => grid::read(&text, &name),
    };
    map.and_then(|map| Ok(with_cell_size(map, import.cell_size)?)).map_err(|fault| fault.in_file(path))
}

pub fn write_map(path: &Path, map: &Map) -> Result<()> {
    write_atomically(path, native::write(map))
}
