//! Maps of the Tiled editor. Walls are told by layer and by tile number, so tilesets are never opened.
//!
//! Only the chosen layer is unpacked, and never past the size that it claims.

mod choice;
mod tiles;
mod tmj;
mod tmx;

pub use tmj::{WALL_TILE_FILE, read as read_tmj, write as write_tmj};
pub use tmx::{read as read_tmx, wall_tile, write as write_tmx};

use super::DEFAULT_CELL_SIZE;
use super::grid::blank;
use crate::engine::config::TileList;
use crate::engine::world::{Cell, Map};
use crate::limits;
use crate::services::formats::fault::{Fault, Parsed, quoted};
use std::collections::BTreeMap;
use tiles::Tiles;

/// Right and down, in pixels of the screen.
type Offset = [f64; 2];

/// A layer as walls.
pub struct Walls {
    pub map: Map,
    pub layer: String,
    /// How many cells each tile fills, by its number.
    pub tiles: BTreeMap<u32, u32>,
    /// Walls that the layer's offset moves off the map.
    pub cut_off: u32,
}

pub struct Layers {
    /// The top left cell. That of an infinite map may be negative.
    origin: (i64, i64),
    size: (u64, u64),
    layers: Vec<Layer>,
    /// For each layer, its offset in whole cells.
    shifts: Vec<(i64, i64)>,
}

struct Layer {
    name: String,
    /// Its groups' names and its own, joined by `/`.
    path: String,
    /// Its groups' offsets and its own, summed.
    offset: Offset,
    chunks: Vec<Chunk>,
}

/// A box of tiles. A finite map's layer is one chunk.
struct Chunk {
    line: usize,
    x: i32,
    y: i32,
    width: u32,
    height: u32,
    tiles: Tiles,
}

/// What a map says of itself, in either syntax.
struct Header<'a> {
    /// Where it gives its size.
    line: usize,
    /// Each after its line.
    version: (usize, &'a str),
    orientation: (usize, &'a str),
    /// `None` for an infinite map, which is as large as its chunks.
    size: Option<(u64, u64)>,
    /// A tile's width and height, in pixels.
    tile: [f64; 2],
    /// How far an oblique map leans with each row and each column, in pixels.
    skew: [f64; 2],
}

impl Header<'_> {
    fn check(&self) -> Parsed<()> {
        let (line, version) = self.version;
        if version.split('.').next().is_some_and(|major| major.parse::<u64>().is_ok_and(|major| major > 1)) {
            let cause =
                format!("Tiled's format version {version} is newer than the version 1 that can be read");
            return Err(Fault::at(line, cause));
        }
        let (line, orientation) = self.orientation;
        if !["", "orthogonal", "isometric", "oblique"].contains(&orientation) {
            let orientation = quoted(orientation);
            let cause = format!("maps of orientation {orientation} are not square grids, and cannot be read");
            return Err(Fault::at(line, cause));
        }
        self.size.map_or(Ok(()), |size| self.check_size(size))
    }

    /// The nearest whole cells to a layer's offset.
    fn shift(&self, layer: &Layer) -> Parsed<(i64, i64)> {
        let ([x, y], [width, height]) = (layer.offset, self.tile);
        if layer.offset == [0.0; 2] {
            return Ok((0, 0));
        }
        // Where one column on, and one row down, lie on the screen.
        let (column, row) = match self.orientation.1 {
            "isometric" => ([width / 2.0, height / 2.0], [-width / 2.0, height / 2.0]),
            "oblique" => ([width, self.skew[1]], [self.skew[0], height]),
            _ => ([width, 0.0], [0.0, height]),
        };
        let area = column[0] * row[1] - column[1] * row[0];
        let cells = [x * row[1] - y * row[0], y * column[0] - x * column[1]].map(|it| (it / area).round());
        if cells.iter().all(|cells| cells.abs() <= f64::from(i32::MAX)) {
            return Ok((cells[0] as i64, cells[1] as i64));
        }
        let (name, tile) = (quoted(&layer.name), format!("{width:?} x {height:?}"));
        Err(Fault::at(
            self.line,
            format!("layer {name} cannot be offset by ({x:?}, {y:?}) on tiles of {tile}"),
        ))
    }

    fn check_size(&self, (width, height): (u64, u64)) -> Parsed<()> {
        Map::check_size(width, height, DEFAULT_CELL_SIZE).map_err(|cause| Fault::at(self.line, cause))
    }
}

impl Layers {
    fn new(header: &Header, mut layers: Vec<Layer>) -> Parsed<Self> {
        if layers.is_empty() {
            return Err(Fault::at(header.line, "the map has no tile layer to take the walls from"));
        }
        tell_namesakes_apart(&mut layers);
        let shifts = layers.iter().map(|layer| header.shift(layer)).collect::<Parsed<Vec<_>>>()?;
        let boxes = layers.iter().zip(&shifts).flat_map(|(layer, &(x, y))| {
            let placed =
                move |it: &Chunk| [(i64::from(it.x) + x, it.width), (i64::from(it.y) + y, it.height)];
            layer.chunks.iter().map(placed)
        });
        let [across, down] = [0, 1].map(|axis| {
            let ranges = boxes.clone().map(|sides| sides[axis]);
            let start = ranges.clone().map(|range| range.0).min().unwrap_or(0);
            (start, ranges.map(|range| range.0 + i64::from(range.1) - start).max().unwrap_or(0) as u64)
        });
        let (origin, size) =
            header.size.map_or(((across.0, down.0), (across.1, down.1)), |size| ((0, 0), size));
        header.check_size(size)?;
        Ok(Self { origin, size, layers, shifts })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.layers.iter().map(|layer| layer.name.as_str())
    }

    /// The layer that is `wanted`, or the obvious one. Every tile is a wall unless `wall_tiles` lists some.
    pub fn walls(&self, name: &str, wanted: Option<&str>, wall_tiles: Option<&TileList>) -> Parsed<Walls> {
        let index = self.choose(wanted)?;
        let mut map = blank(name, self.size.0, self.size.1, DEFAULT_CELL_SIZE)?;
        let (mut tiles, mut cut_off) = (BTreeMap::new(), 0);
        self.for_each_tile(index, |cell, tile| {
            *tiles.entry(tile).or_default() += u32::from(cell.is_some());
            match cell {
                _ if wall_tiles.is_some_and(|listed| !listed.contains(tile)) => {}
                Some(cell) => map.walls.set(cell, true),
                None => cut_off += 1,
            }
        })?;
        Ok(Walls { map, layer: self.layers[index].name.clone(), tiles, cut_off })
    }

    /// Visits each tile of a layer with its cell, which is `None` off the map.
    fn for_each_tile(&self, index: usize, mut visit: impl FnMut(Option<Cell>, u32)) -> Parsed<()> {
        let (layer, shift, (width, height)) = (&self.layers[index], self.shifts[index], self.size);
        let on_map = |place: i64, side: u64| (0..side as i64).contains(&place).then_some(place as u32);
        let mut cells_left = width * height;
        for chunk in &layer.chunks {
            let fault = |cause| Fault::at(chunk.line, format!("layer {}: {cause}", quoted(&layer.name)));
            let count = u64::from(chunk.width) * u64::from(chunk.height);
            if count > cells_left || u64::from(chunk.width) > width || u64::from(chunk.height) > height {
                return Err(fault(format!("it is larger than the map of {width} x {height}")));
            }
            cells_left -= count;
            let left = i64::from(chunk.x) + shift.0 - self.origin.0;
            let top = i64::from(chunk.y) + shift.1 - self.origin.1;
            let mut filled = |place: u32, tile: u32| {
                let x = on_map(left + i64::from(place % chunk.width), width);
                let y = on_map(top + i64::from(place / chunk.width), height);
                visit(x.zip(y).map(|(x, y)| Cell::new(x, y)), tile);
            };
            chunk.tiles.for_each_filled(count as u32, &mut filled).map_err(fault)?;
        }
        Ok(())
    }
}

/// Layers of one name go by their paths, and by a number where those are the same too.
fn tell_namesakes_apart(layers: &mut [Layer]) {
    let originals: Vec<String> = layers.iter().map(|layer| layer.name.clone()).collect();
    for (index, name) in originals.iter().enumerate() {
        if originals.iter().filter(|other| *other == name).count() > 1 {
            let path = &layers[index].path;
            layers[index].name = match layers[..index].iter().filter(|other| other.path == *path).count() {
                0 => path.clone(),
                earlier => format!("{path} ({})", earlier + 1),
            };
        }
    }
}

fn check_room(layers: &[Layer]) -> Result<(), String> {
    let most = limits::TILED_LAYERS;
    if layers.len() < most { Ok(()) } else { Err(format!("there are more than {most} tile layers")) }
}

/// The path of a layer or group called `name` inside the group at `parent`, which is `depth` deep.
fn nested(parent: &str, name: &str, depth: usize) -> Result<String, String> {
    if depth > limits::TILED_GROUP_DEPTH {
        return Err(format!("groups are nested more than {} deep", limits::TILED_GROUP_DEPTH));
    }
    let name: String = name.chars().take(limits::MAP_NAME_CHARS).collect();
    Ok(if depth == 0 { name } else { format!("{parent}/{name}") })
}
