//! Maps in every format: which reader a file needs, and what the options then do to the map.

mod format;
mod grid;
mod moving_ai;
pub(super) mod native;
mod picture;
mod ros;
#[cfg(test)]
mod tests;
mod tiled;

pub use format::MapFormat;
pub use picture::DEFAULT_THRESHOLD;
pub use ros::picture_of;

use super::fault::{Fault, Parsed, quoted};
use super::text::{decode, read_bytes, read_text};
use super::{BUILT_IN_MAPS, BuiltInMap, quest_file, write_atomically};
use crate::engine::config::{Choice, Options, TileList};
use crate::engine::edit::{Landscape, Recipe};
use crate::engine::world::{Map, Quest, Scenario};
use crate::error::{Error, Result};
use crate::limits;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// World units per cell of a map whose file does not say.
pub const DEFAULT_CELL_SIZE: u32 = 4;

/// What a file may leave open. Each format looks only at what concerns it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Import {
    pub cell_size: Option<u32>,
    pub layer: Option<String>,
    pub wall_tiles: Option<TileList>,
    pub threshold: Option<u8>,
    pub invert: bool,
}

impl From<&Options> for Import {
    fn from(options: &Options) -> Self {
        let Options { cell_size, threshold, invert, .. } = *options;
        Self {
            cell_size,
            layer: options.layer.clone(),
            wall_tiles: options.wall_tiles.clone(),
            threshold,
            invert,
        }
    }
}

/// A map, and how it was read.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub map: Map,
    /// A built-in map has none.
    pub format: Option<MapFormat>,
    /// The Tiled layer that was taken.
    pub layer: Option<String>,
    /// Each tile of that layer with the cells that it fills, the commonest first.
    pub tiles: Vec<(u32, u32)>,
    /// What the user should be told.
    pub notes: Vec<String>,
}

impl Loaded {
    pub fn new(map: Map, format: Option<MapFormat>) -> Self {
        Self { map, format, layer: None, tiles: Vec::new(), notes: Vec::new() }
    }

    pub fn has_floor(&self) -> bool {
        self.map.walls.count() < u64::from(self.map.width() * self.map.height())
    }

    /// A count of cells as a percentage of the map.
    pub fn share(&self, cells: u32) -> f64 {
        100.0 * f64::from(cells) / f64::from(self.map.width() * self.map.height())
    }

    /// The commonest tiles, such as `1 (84%), 2 (16%)`.
    pub fn tile_shares(&self) -> String {
        const SHOWN: usize = 8;
        let shares =
            self.tiles.iter().take(SHOWN).map(|&(tile, cells)| format!("{tile} ({:.1}%)", self.share(cells)));
        let rest = (self.tiles.len() > SHOWN).then(|| format!("and {} more", self.tiles.len() - SHOWN));
        shares.chain(rest).collect::<Vec<_>>().join(", ")
    }

    fn check_floor(&self) -> Parsed<()> {
        let advice = match (&self.layer, self.format) {
            _ if self.has_floor() => return Ok(()),
            (Some(layer), _) => format!(
                ", since layer {} fills every cell. Choose another with --layer, or say with --wall-tiles \
                 which of its tiles are walls: {}",
                quoted(layer),
                self.tile_shares()
            ),
            (None, Some(format)) if format.is_picture() => ": try --threshold or --invert".into(),
            _ => ": every cell is a wall".into(),
        };
        Err(Fault::new(format!("the map has no floor{advice}")))
    }
}

/// A file that has been read once, and can give a map for any choice of layer or threshold.
pub struct MapFile {
    path: PathBuf,
    format: MapFormat,
    contents: Contents,
}

enum Contents {
    Map(Map),
    Layers(tiled::Layers),
    Picture(picture::Shades),
}

impl MapFile {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path, limits::MAP_FILE_BYTES)?;
        let (format, contents) = parse(path, &bytes).map_err(|fault| fault.in_file(path))?;
        Ok(Self { path: path.to_owned(), format, contents })
    }

    pub fn format(&self) -> MapFormat {
        self.format
    }

    /// The names of a Tiled map's tile layers.
    pub fn layers(&self) -> Vec<&str> {
        match &self.contents {
            Contents::Layers(layers) => layers.names().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether there are several layers, and none of them plainly holds the walls.
    pub fn needs_layer(&self) -> bool {
        matches!(&self.contents, Contents::Layers(layers) if layers.obvious().is_none())
    }

    pub fn load(&self, import: &Import) -> Result<Loaded> {
        self.read(import).map_err(|fault| fault.in_file(&self.path))
    }

    fn read(&self, import: &Import) -> Parsed<Loaded> {
        let (name, format) = (name_of(&self.path), Some(self.format));
        let loaded = match &self.contents {
            Contents::Map(map) => Loaded::new(map.clone(), format),
            Contents::Layers(layers) => {
                let wall_tiles = import.wall_tiles.as_ref();
                of_layer(layers.walls(&name, import.layer.as_deref(), wall_tiles)?, self.format, wall_tiles)?
            }
            Contents::Picture(shades) => {
                let map = shades.map(&name, import.threshold.unwrap_or(DEFAULT_THRESHOLD), import.invert);
                let hint = ros::description_of(&self.path).map(|yaml| {
                    format!(
                        "{} describes this picture as a ROS map: open that to tell unknown space from floor",
                        quoted(&yaml)
                    )
                });
                Loaded { notes: hint.into_iter().collect(), ..Loaded::new(map, format) }
            }
        };
        Ok(Loaded { map: with_cell_size(loaded.map, import.cell_size)?, ..loaded })
    }
}

fn of_layer(walls: tiled::Walls, format: MapFormat, wall_tiles: Option<&TileList>) -> Parsed<Loaded> {
    let tiled::Walls { map, layer, tiles, cut_off } = walls;
    let (name, mut tiles) = (quoted(&layer), Vec::from_iter(tiles));
    tiles.sort_by_key(|&(_, cells)| Reverse(cells));
    let mut notes = vec![match wall_tiles {
        None => format!("the walls are layer {name}"),
        Some(listed) => format!("the walls are tiles {listed} of layer {name}"),
    }];
    notes.extend(
        (cut_off > 0).then(|| format!("the layer's offset moves {cut_off} of its walls off the map")),
    );
    let loaded = Loaded { map, format: Some(format), layer: Some(layer), tiles, notes };
    match wall_tiles {
        Some(listed)
            if *listed != TileList::default()
                && !loaded.tiles.iter().any(|&(tile, _)| listed.contains(tile)) =>
        {
            Err(Fault::new(format!(
                "layer {name} has none of the tiles {listed}. It has: {}",
                loaded.tile_shares()
            )))
        }
        _ => Ok(loaded),
    }
}

fn parse(path: &Path, bytes: &[u8]) -> Parsed<(MapFormat, Contents)> {
    let named = MapFormat::of_path(path);
    if let Some(format) = MapFormat::of_picture(bytes).or(named.filter(|format| format.is_picture())) {
        return Ok((format, Contents::Picture(picture::Shades::read(bytes)?)));
    }
    let (text, name) = (decode(bytes)?, name_of(path));
    let format = MapFormat::of_text(&text, named)?;
    let contents = match format {
        MapFormat::Native => Contents::Map(native::read(&text, &name)?),
        MapFormat::MovingAi => Contents::Map(moving_ai::read(&text, &name)?),
        MapFormat::Tmx => Contents::Layers(tiled::read_tmx(&text)?),
        MapFormat::Tmj => Contents::Layers(tiled::read_tmj(&text)?),
        MapFormat::Ros => Contents::Map(ros::read(&text, &name, path)?),
        _ => Contents::Map(grid::read(&text, &name)?),
    };
    Ok((format, contents))
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().chars().take(limits::MAP_NAME_CHARS).collect()
}

/// The map that the options name, for a world to run on. See [`read_map`].
pub fn load_map(options: &Options) -> Result<Loaded> {
    let loaded = read_map(options)?;
    loaded.check_floor().map_err(|fault| fault.in_file(Path::new(&options.map)))?;
    Ok(loaded)
}

/// The map that the options name, built in or a file, with the quests that they name. It may have no floor.
pub fn read_map(options: &Options) -> Result<Loaded> {
    let mut loaded = match BuiltInMap::named(&options.map) {
        built_in if options.map_size.or(options.walls).is_some() => {
            let paper = built_in.filter(|it| it.name == Options::default().map);
            let paper = paper
                .ok_or_else(|| Error::refused("--map-size and --walls are for the map `paper` alone"))?;
            Loaded::new(like_the_paper(paper.map(), options).map_err(Error::refused)?, None)
        }
        Some(built_in) => {
            Loaded::new(with_cell_size(built_in.map(), options.cell_size).map_err(Error::refused)?, None)
        }
        None => {
            check_input_name("map", &options.map)?;
            MapFile::open(Path::new(&options.map))?.load(&options.into())?
        }
    };
    if let Some(quests) = &options.quests {
        loaded.map.quests = load_quests(quests, &loaded.map, options.phase_frames, &mut loaded.notes)?;
    }
    Ok(loaded)
}

/// The paper's map at another size, or with another share of walls. They are scattered by the world's seed.
fn like_the_paper(paper: Map, options: &Options) -> std::result::Result<Map, String> {
    const USUAL_WALLS: u32 = 5;
    let cell_size = options.cell_size.unwrap_or(paper.cell_size);
    let side = options.map_size.unwrap_or(paper.bounds().width() as u32).div_ceil(cell_size);
    let (landscape, density) = (Landscape::Scatter, options.walls.unwrap_or(USUAL_WALLS));
    let map =
        Recipe { landscape, width: side, height: side, cell_size, density, seed: options.seed }.generate()?;
    Ok(Map { name: paper.name, quests: Scenario::Centre.quests(&map, options.phase_frames), ..map })
}

/// The quests of a scenario or of a quest file, laid on `map`. Lines that were ignored go to `notes`.
pub fn load_quests(name: &str, map: &Map, phase_frames: u64, notes: &mut Vec<String>) -> Result<Vec<Quest>> {
    Options { phase_frames, ..Options::default() }.check_limits()?;
    if let Some(scenario) = Scenario::named(name) {
        return Ok(scenario.quests(map, phase_frames));
    }
    check_input_name("quests", name)?;
    let path = Path::new(name);
    let (quests, ignored) = quest_file::read(&read_text(path, limits::SMALL_FILE_BYTES)?, map, phase_frames)
        .map_err(|fault| fault.in_file(path))?;
    notes.extend(ignored.map(|fault| fault.in_file(path).to_string()));
    Ok(quests)
}

/// Refuses, with the choices, a `map` or `quests` that is neither built in nor like a file's name.
/// Any other option passes.
pub fn check_input_name(option: &str, name: &str) -> Result<()> {
    let (what, names): (_, Vec<&str>) = match option {
        "map" if BuiltInMap::named(name).is_none() => {
            ("file or built-in map", BUILT_IN_MAPS.iter().map(|map| map.name).collect())
        }
        "quests" if Scenario::named(name).is_none() => {
            ("quest file or scenario", Scenario::ALL.iter().map(|scenario| scenario.name()).collect())
        }
        _ => return Ok(()),
    };
    if is_mistyped_name(name) { Err(Error::unknown_name(what, name, names)) } else { Ok(()) }
}

fn is_mistyped_name(name: &str) -> bool {
    let path = Path::new(name);
    path.extension().is_none_or(|extension| extension.is_empty())
        && path.components().count() <= 1
        && !path.exists()
}

fn with_cell_size(mut map: Map, cell_size: Option<u32>) -> std::result::Result<Map, String> {
    map.cell_size = cell_size.unwrap_or(map.cell_size);
    map.check().map(|()| map)
}

/// Writes the map in the format that the extension names. See [`MapFormat::losses`].
pub fn write_map(path: &Path, map: &Map) -> Result<()> {
    let unwritable = |cause: String| Error::unwritable(path, cause);
    map.check().map_err(unwritable)?;
    let bytes = match MapFormat::for_writing(path)? {
        MapFormat::Native => native::write(map).into(),
        MapFormat::MovingAi => moving_ai::write(map).into(),
        MapFormat::Text => grid::write(map).into(),
        MapFormat::Tmx => tiled::write_tmx(map).into(),
        MapFormat::Tmj => {
            write_atomically(&path.with_file_name(tiled::WALL_TILE_FILE), tiled::wall_tile())?;
            tiled::write_tmj(map).into()
        }
        format => picture::write(&map.walls, format).map_err(unwritable)?,
    };
    write_atomically(path, bytes)
}
