//! Tiled's JSON: `layers` of type `tilelayer` or `group`, whose `data` or `chunks` hold the tiles as
//! a list of numbers or as base64.

use super::tiles::{Tiles, pack};
use super::tmx::TILE_PIXELS;
use super::{Chunk, Header, Layer, Layers, Offset, check_room, nested};
use crate::engine::world::Map;
use crate::limits;
use crate::services::formats::fault::{Fault, Parsed, quoted, without_type_names};
use crate::services::formats::text::{LineCounter, check_marks};
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::error::Category;
use serde_json::json;
use std::borrow::Cow;

/// Tiled loads no picture from inside a JSON map, so the tile's is a file beside it.
pub const WALL_TILE_FILE: &str = "synquake-wall.png";

/// The map, a group, a layer or a chunk. The parser gives no positions, but a key that it lends is a
/// slice of the file, and so tells where it stands. That is why this is read by hand.
#[derive(Default)]
struct Object<'a> {
    /// Those that are known, each once.
    keys: Vec<&'a str>,
    /// A number in old files and a string in new ones.
    version: serde_json::Value,
    orientation: String,
    infinite: bool,
    kind: String,
    name: String,
    x: f64,
    y: f64,
    width: u32,
    height: u32,
    offset: Offset,
    tile: [f64; 2],
    skew: [f64; 2],
    compression: String,
    data: Option<Data>,
    chunks: Vec<Object<'a>>,
    layers: Vec<Object<'a>>,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object in braces")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(Key(key)) = entries.next_key()? {
            match &*key {
                key if self.keys.contains(&key) => {
                    return Err(serde::de::Error::custom(format!("`{key}` is given twice")));
                }
                "version" => self.version = entries.next_value()?,
                "orientation" => self.orientation = entries.next_value()?,
                "infinite" => self.infinite = entries.next_value()?,
                "type" => self.kind = entries.next_value()?,
                "name" => self.name = entries.next_value()?,
                "x" => self.x = entries.next_value()?,
                "y" => self.y = entries.next_value()?,
                "width" => self.width = entries.next_value::<Whole>()?.0,
                "height" => self.height = entries.next_value::<Whole>()?.0,
                "offsetx" => self.offset[0] = entries.next_value()?,
                "offsety" => self.offset[1] = entries.next_value()?,
                "tilewidth" => self.tile[0] = entries.next_value()?,
                "tileheight" => self.tile[1] = entries.next_value()?,
                "skewx" => self.skew[0] = entries.next_value()?,
                "skewy" => self.skew[1] = entries.next_value()?,
                "compression" => self.compression = entries.next_value()?,
                "data" => self.data = entries.next_value()?,
                "chunks" => self.chunks = entries.next_value()?,
                "layers" => self.layers = entries.next_value()?,
                _ => {
                    entries.next_value::<IgnoredAny>()?;
                    continue;
                }
            }
            if let Cow::Borrowed(key) = key {
                self.keys.push(key);
            }
        }
        Ok(self)
    }
}

/// Scripts write 30 as `30.0`.
#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Whole(u32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let whole = Some(number as u32).filter(|&whole| f64::from(whole) == number);
        whole.map(Self).ok_or_else(|| format!("a side or a tile cannot be {number:?}"))
    }
}

/// Read by hand, since an untagged enum would first copy every tile into 32 bytes.
enum Data {
    Listed(Vec<u32>),
    Base64(String),
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DataVisitor)
    }
}

struct DataVisitor;

impl<'de> Visitor<'de> for DataVisitor {
    type Value = Data;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list of tiles, or base64")
    }

    fn visit_str<E>(self, text: &str) -> Result<Data, E> {
        Ok(Data::Base64(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut tiles: A) -> Result<Data, A::Error> {
        let cells = std::iter::from_fn(|| tiles.next_element().transpose());
        cells.map(|tile| tile.map(|Whole(tile)| tile)).collect::<Result<_, _>>().map(Data::Listed)
    }
}

pub fn read(text: &str) -> Parsed<Layers> {
    check_marks(text, b"{[", limits::MAP_FILE_ITEMS, "objects and lists")?;
    let map: Object = serde_json::from_str(text.trim_end()).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let kind = match error.classify() {
            Category::Eof => "the file is cut short",
            Category::Data => "this is not as Tiled writes it",
            _ => "the JSON is damaged",
        };
        Fault::at(error.line(), format!("{kind}: {}", without_type_names(cause)))
    })?;
    let mut reader =
        Reader { text, lines: LineCounter::new(text), infinite: map.infinite, layers: Vec::new() };
    if let Some(key) = ["layers", "width", "height"].into_iter().find(|key| !map.keys.contains(key)) {
        return Err(Fault::at(
            reader.line_of(&map, "type"),
            format!("this is not a Tiled map: it has no `{key}`"),
        ));
    }
    let version = map.version.to_string();
    let header = Header {
        line: reader.line_of(&map, if map.width < map.height { "height" } else { "width" }),
        version: (reader.line_of(&map, "version"), version.trim_matches('"')),
        orientation: (reader.line_of(&map, "orientation"), &map.orientation),
        size: (!map.infinite).then_some((map.width.into(), map.height.into())),
        tile: map.tile,
        skew: map.skew,
    };
    header.check()?;
    reader.read_group(map.layers, "", [0.0; 2], 0)?;
    Layers::new(&header, reader.layers)
}

struct Reader<'a> {
    text: &'a str,
    lines: LineCounter<'a>,
    infinite: bool,
    layers: Vec<Layer>,
}

impl Reader<'_> {
    /// The line of one of an object's keys, or of its first if it lacks that one.
    fn line_of(&mut self, object: &Object, key: &str) -> usize {
        let found = object.keys.iter().find(|&&known| known == key).or(object.keys.first());
        self.lines.line_at(found.map_or(0, |key| key.as_ptr().addr() - self.text.as_ptr().addr()))
    }

    fn read_group(
        &mut self,
        group: Vec<Object>,
        path: &str,
        [left, top]: Offset,
        depth: usize,
    ) -> Parsed<()> {
        for object in group.into_iter().filter(|object| matches!(&*object.kind, "group" | "tilelayer")) {
            let line = self.line_of(&object, "name");
            let path = nested(path, &object.name, depth).map_err(|cause| Fault::at(line, cause))?;
            let offset = [left + object.offset[0], top + object.offset[1]];
            if object.kind == "group" {
                self.read_group(object.layers, &path, offset, depth + 1)?;
            } else {
                check_room(&self.layers).map_err(|cause| Fault::at(line, cause))?;
                let name = object.name.clone();
                let chunks = self.read_chunks(object);
                let chunks = chunks
                    .ok_or_else(|| Fault::at(line, format!("layer {} has no `data`", quoted(&name))))?;
                self.layers.push(Layer { name, path, offset, chunks });
            }
        }
        Ok(())
    }

    fn read_chunks(&mut self, mut layer: Object) -> Option<Vec<Chunk>> {
        let compression: String = layer.compression.chars().take(50).collect();
        let parts = match std::mem::take(&mut layer.chunks) {
            parts if parts.is_empty() && !self.infinite => vec![Object { x: 0.0, y: 0.0, ..layer }],
            parts => parts,
        };
        parts.into_iter().map(|part| self.read_chunk(part, &compression)).collect()
    }

    fn read_chunk(&mut self, mut part: Object, compression: &str) -> Option<Chunk> {
        let tiles = match part.data.take()? {
            Data::Listed(cells) => Tiles::Listed(cells),
            Data::Base64(text) => Tiles::Base64 { text, compression: compression.to_owned() },
        };
        let Object { x, y, width, height, .. } = part;
        Some(Chunk { line: self.line_of(&part, "data"), x: x as i32, y: y as i32, width, height, tiles })
    }
}

pub fn write(map: &Map) -> String {
    let (width, height) = (map.width(), map.height());
    let document = json!({
        "type": "map", "version": "1.10", "orientation": "orthogonal", "renderorder": "right-down",
        "width": width, "height": height, "tilewidth": TILE_PIXELS, "tileheight": TILE_PIXELS,
        "infinite": false, "nextlayerid": 2, "nextobjectid": 1,
        "tilesets": [{
            "firstgid": 1, "name": "Wall", "tilewidth": TILE_PIXELS, "tileheight": TILE_PIXELS,
            "tilecount": 1, "columns": 0, "margin": 0, "spacing": 0,
            "tiles": [{ "id": 0, "image": WALL_TILE_FILE, "imagewidth": TILE_PIXELS, "imageheight": TILE_PIXELS }],
        }],
        "layers": [{
            "type": "tilelayer", "id": 1, "name": "Walls", "x": 0, "y": 0, "width": width, "height": height,
            "opacity": 1, "visible": true, "encoding": "base64", "compression": "zlib", "data": pack(&map.walls),
        }],
    });
    format!("{document:#}\n")
}
