//! Tiled's JSON: `layers` of type `tilelayer` or `group`, whose `data` or `chunks` hold the tiles as
//! a list of numbers or as base64.

use super::tiles::{Tiles, is_filled, pack};
use super::tmx::{TILE_PIXELS, wall_tile};
use super::{Chunk, Header, Layer, Layers, nested};
use crate::formats::fault::{Fault, Parsed, quoted};
use crate::limits;
use crate::world::Map;
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::json;

#[derive(Deserialize)]
struct MapObject {
    /// A number in old files and a string in new ones.
    #[serde(default)]
    version: serde_json::Value,
    #[serde(default)]
    orientation: String,
    #[serde(default)]
    infinite: bool,
    width: u64,
    height: u64,
    layers: Vec<LayerObject>,
}

/// A layer, a group or a chunk.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LayerObject {
    #[serde(rename = "type")]
    kind: String,
    name: String,
    x: f64,
    y: f64,
    width: u32,
    height: u32,
    compression: String,
    data: Option<Data>,
    chunks: Vec<LayerObject>,
    layers: Vec<LayerObject>,
}

/// Read by hand, since an untagged enum would first copy every tile into 32 bytes.
enum Data {
    Listed(Vec<bool>),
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
        let cells = std::iter::from_fn(|| tiles.next_element().transpose()).map(|tile| tile.map(is_filled));
        cells.collect::<Result<_, _>>().map(Data::Listed)
    }
}

pub fn read(text: &str) -> Parsed<Layers> {
    if text.bytes().filter(|byte| matches!(byte, b'{' | b'[')).count() > limits::MAP_FILE_ITEMS {
        return Err(Fault::new(format!("there are more than {} objects and lists", limits::MAP_FILE_ITEMS)));
    }
    let map: MapObject = serde_json::from_str(text.trim_end()).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let kind = if error.is_eof() { "the file is cut short" } else { "this is not a Tiled map" };
        Fault::at(error.line(), format!("{kind}: {cause}"))
    })?;
    let version = map.version.to_string();
    let header = Header {
        line: None,
        version: version.trim_matches('"'),
        orientation: &map.orientation,
        size: (!map.infinite).then_some((map.width, map.height)),
    };
    header.check()?;
    let mut layers = Vec::new();
    read_group(map.layers, "", 0, map.infinite, &mut layers)?;
    Layers::new(&header, layers)
}

fn read_group(
    group: Vec<LayerObject>,
    path: &str,
    depth: usize,
    infinite: bool,
    layers: &mut Vec<Layer>,
) -> Parsed<()> {
    for mut object in group {
        let path = nested(path, &object.name, depth)?;
        if object.kind == "group" {
            read_group(object.layers, &path, depth + 1, infinite, layers)?;
        } else if object.kind == "tilelayer" && layers.len() <= limits::TILED_LAYERS {
            let (name, compression) =
                (object.name.clone(), object.compression.chars().take(50).collect::<String>());
            let parts = match std::mem::take(&mut object.chunks) {
                parts if parts.is_empty() && !infinite => vec![LayerObject { x: 0.0, y: 0.0, ..object }],
                parts => parts,
            };
            let chunks = parts.into_iter().map(|part| part.into_chunk(&compression)).collect::<Option<_>>();
            let chunks = chunks.ok_or_else(|| format!("layer {} has no `data`", quoted(&name)))?;
            layers.push(Layer { name, path, chunks });
        }
    }
    Ok(())
}

impl LayerObject {
    fn into_chunk(self, compression: &str) -> Option<Chunk> {
        let tiles = match self.data? {
            Data::Listed(cells) => Tiles::Listed(cells),
            Data::Base64(text) => Tiles::Base64 { text, compression: compression.to_owned() },
        };
        Some(Chunk {
            line: None,
            x: self.x as i32,
            y: self.y as i32,
            width: self.width,
            height: self.height,
            tiles,
        })
    }
}

pub fn write(map: &Map) -> String {
    let (width, height, image) =
        (map.width(), map.height(), format!("data:image/png;base64,{}", wall_tile()));
    let document = json!({
        "type": "map", "version": "1.10", "orientation": "orthogonal", "renderorder": "right-down",
        "width": width, "height": height, "tilewidth": TILE_PIXELS, "tileheight": TILE_PIXELS,
        "infinite": false, "nextlayerid": 2, "nextobjectid": 1,
        "tilesets": [{
            "firstgid": 1, "name": "Wall", "tilewidth": TILE_PIXELS, "tileheight": TILE_PIXELS,
            "tilecount": 1, "columns": 0, "margin": 0, "spacing": 0,
            "tiles": [{ "id": 0, "image": image, "imagewidth": TILE_PIXELS, "imageheight": TILE_PIXELS }],
        }],
        "layers": [{
            "type": "tilelayer", "id": 1, "name": "Walls", "x": 0, "y": 0, "width": width, "height": height,
            "opacity": 1, "visible": true, "encoding": "base64", "compression": "zlib", "data": pack(&map.walls),
        }],
    });
    format!("{document:#}\n")
}
