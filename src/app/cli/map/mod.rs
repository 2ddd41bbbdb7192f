//! `synquake map`: describing, converting, searching and generating maps, without a world.

mod path;

use super::terminal::{note, print, printable, say};
use crate::engine::config::{Choice, Options, TileList};
use crate::engine::edit::{Landscape, Recipe};
use crate::engine::world::Floor;
use crate::error::{Error, Result};
use crate::services::formats;
use crate::services::formats::{BUILT_IN_MAPS, DEFAULT_CELL_SIZE, Loaded, MapFormat};
use crate::services::picture::words;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, Command, FromArgMatches, Subcommand};
use path::PathArguments;
use serde_json::json;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  synquake map info level.tmx --layer Walls
  synquake map convert plan.png plan.toml --threshold 200 --quests centre
  synquake map path arena.map --scen arena.map.scen
  synquake map generate caves.toml --kind caves --size 512x256 --seed 7";

#[derive(Subcommand)]
enum MapCommand {
    /// Describes any map that can be read
    Info {
        #[command(flatten)]
        source: Source,
        /// Prints the result as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Writes a map in the format that OUT's extension names
    Convert {
        #[command(flatten)]
        source: Source,
        /// A .toml, .map, .tmx, .tmj, .txt, .png, .pgm or .bmp file
        out: PathBuf,
        /// Describes what was written, as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Finds shortest paths: eight neighbours, diagonals of √2 and no cut corners
    Path(PathArguments),
    /// Makes a maze, rooms, caves or scattered walls, whose floor is all connected
    Generate(GenerateArguments),
    /// Lists the built-in maps
    List {
        /// Prints the result as one JSON object
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
struct Source {
    /// A map's file, or the name of a built-in map
    map: String,
    /// World units per cell [default: the map's own, or 4]
    #[arg(long, value_name = "N")]
    cell_size: Option<u32>,
    /// The Tiled layer that holds the walls
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    /// The tiles of that layer that are walls, such as 2,5-9 [default: all]
    #[arg(long, value_name = "LIST")]
    wall_tiles: Option<TileList>,
    /// A picture's pixel is a wall below this brightness [default: 128]
    #[arg(long, value_name = "0-255")]
    threshold: Option<u8>,
    /// Makes a picture's light pixels the walls
    #[arg(long)]
    invert: bool,
    #[command(flatten)]
    quests: QuestArguments,
}

#[derive(Args)]
struct QuestArguments {
    /// Puts these quests on the map: none, one, centre, quadrants, moving, or a quest file
    #[arg(long, value_name = "QUESTS")]
    quests: Option<String>,
    /// How long each phase of `moving` or of a quest file lasts
    #[arg(long, value_name = "N", default_value_t = Options::default().phase_frames)]
    phase_frames: u64,
}

#[derive(Args)]
struct GenerateArguments {
    /// A .toml, .map, .tmx, .tmj, .txt, .png, .pgm or .bmp file
    out: PathBuf,
    /// What to make
    #[arg(long, default_value = "rooms", value_parser = landscape())]
    kind: Landscape,
    /// In cells: one number for a square, or two, such as 512x256
    #[arg(long, value_name = "WxH", default_value = "256", value_parser = size)]
    size: (u32, u32),
    /// More gives more wall [default: 85 for a maze, 40 for rooms and caves, 10 for scatter]
    #[arg(long, value_name = "0-100")]
    density: Option<u32>,
    /// The same seed gives the same map
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// World units per cell
    #[arg(long, value_name = "N", default_value_t = DEFAULT_CELL_SIZE)]
    cell_size: u32,
    #[command(flatten)]
    quests: QuestArguments,
    /// Describes what was written, as one JSON object
    #[arg(long)]
    json: bool,
}

fn pair(text: &str) -> std::result::Result<(u32, u32), &'static str> {
    let (first, second) = text.split_once([',', 'x', 'X', '×']).unwrap_or((text, ""));
    first.trim().parse().ok().zip(second.trim().parse().ok()).ok_or("expected two whole numbers")
}

fn size(text: &str) -> std::result::Result<(u32, u32), &'static str> {
    text.trim().parse().map(|side| (side, side)).or_else(|_| pair(text))
}

fn landscape() -> impl TypedValueParser<Value = Landscape> {
    let values =
        Landscape::ALL.iter().map(|landscape| PossibleValue::new(landscape.name()).help(landscape.summary()));
    PossibleValuesParser::new(values).try_map(|name| Landscape::read("kind", &name))
}

pub fn command() -> Command {
    MapCommand::augment_subcommands(Command::new("map"))
        .about("Describes, converts, searches and generates maps")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .after_help(EXAMPLES)
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    match MapCommand::from_arg_matches(matches).map_err(Error::refused)? {
        MapCommand::Info { source, json } => print(&describe(&source.load()?, json)),
        MapCommand::Convert { source, out, json } => write(&out, json, || source.load()),
        MapCommand::Path(arguments) => arguments.run(),
        MapCommand::Generate(arguments) => write(&arguments.out, arguments.json, || arguments.generate()),
        MapCommand::List { json: true } => {
            let maps = BUILT_IN_MAPS.iter().map(|map| json!({ "name": map.name, "summary": map.summary }));
            print(&json!({ "maps": maps.collect::<Vec<_>>() }).to_string())
        }
        MapCommand::List { json: false } => {
            BUILT_IN_MAPS.iter().try_for_each(|map| print(&format!("{:12}{}", map.name, map.summary)))
        }
    }
}

impl Source {
    fn load(self) -> Result<Loaded> {
        let Self {
            map,
            cell_size,
            layer,
            wall_tiles,
            threshold,
            invert,
            quests: QuestArguments { quests, phase_frames },
        } = self;
        let options = Options {
            map,
            cell_size,
            layer,
            wall_tiles,
            threshold,
            invert,
            quests,
            phase_frames,
            ..Options::default()
        };
        options.check_limits()?;
        formats::read_map(&options).inspect(|loaded| note(&loaded.notes))
    }
}

impl GenerateArguments {
    fn generate(&self) -> Result<Loaded> {
        let Self { kind: landscape, size: (width, height), cell_size, seed, .. } = *self;
        let density = self.density.unwrap_or(landscape.usual_density());
        let mut map = Recipe { landscape, width, height, cell_size, density, seed }
            .generate()
            .map_err(Error::refused)?;
        if let Some(quests) = &self.quests.quests {
            let mut notes = Vec::new();
            map.quests = formats::load_quests(quests, &map, self.quests.phase_frames, &mut notes)?;
            note(&notes);
        }
        Ok(Loaded::new(map, None))
    }
}

fn write(out: &Path, json: bool, make: impl FnOnce() -> Result<Loaded>) -> Result<()> {
    let format = MapFormat::for_writing(out)?;
    formats::check_writable(out)?;
    let written = Loaded { format: Some(format), ..make()? };
    let map = &written.map;
    formats::write_map(out, map)?;
    if let Some(losses) = format.losses(map) {
        say(&format!("note: a {} file does not keep the map's {losses}; a .toml file does", format.name()));
    }
    if json {
        return print(&describe(&written, true));
    }
    say(&format!("wrote {}: {} x {} cells", printable(&out.to_string_lossy()), map.width(), map.height()));
    Ok(())
}

fn describe(loaded: &Loaded, json: bool) -> String {
    let Loaded { map, format, layer, .. } = loaded;
    let (floor, format) = (Floor::largest(map), format.map_or("built-in", MapFormat::name));
    let (cells, walls, apples) =
        (u64::from(map.width() * map.height()), map.walls.count(), map.orchard.count());
    let sealed = cells - walls - u64::from(floor.count());
    let unreachable =
        (1..).zip(&map.quests).filter(|(_, quest)| !quest.waypoints().all(|cell| floor.contains(cell)));
    let unreachable: Vec<u32> = unreachable.map(|(number, _)| number).collect();
    if json {
        let report = json!({
            "name": map.name, "format": format, "width": map.width(), "height": map.height(),
            "cell_size": map.cell_size, "wall_cells": walls, "apple_cells": apples,
            "connected_cells": floor.count(), "sealed_cells": sealed,
            "quests": map.quests.len(), "unreachable_quests": unreachable, "layer": layer,
            "tiles": loaded.tiles.iter().map(|(tile, cells)| json!({ "tile": tile, "cells": cells })).collect::<Vec<_>>(),
        });
        return report.to_string();
    }
    let (units, share) = (map.bounds().max, 100.0 * walls as f64 / cells as f64);
    let mut lines = vec![
        format!("name     {}", printable(&map.name)),
        format!("format   {format}"),
        format!(
            "size     {} x {} cells of {} units: {} x {}",
            map.width(),
            map.height(),
            map.cell_size,
            units.x,
            units.y
        ),
        format!("walls    {} cells ({share:.1}%)", words::count(walls)),
        format!(
            "floor    {} cells connected, {} sealed off",
            words::count(floor.count().into()),
            words::count(sealed)
        ),
        format!("apples   {} cells", words::count(apples)),
        format!("quests   {}", map.quests.len()),
    ];
    if let Some(layer) = layer {
        lines
            .extend([format!("layer    {}", printable(layer)), format!("tiles    {}", loaded.tile_shares())]);
    }
    lines.extend(unreachable.iter().map(|number| format!("warning  quest {number} cannot be reached")));
    lines.join("\n")
}
