//! Tiled's XML: a `<map>` holds `<layer>`s, perhaps in `<group>`s, and each layer's `<data>` holds
//! its tiles, perhaps in `<chunk>`s.

use super::tiles::{Tiles, pack};
use super::{Chunk, Header, Layer, Layers, Offset, check_room, nested};
use crate::engine::world::{Bitmap, Map};
use crate::limits;
use crate::services::formats::fault::{Fault, Parsed, quoted};
use crate::services::formats::map::{MapFormat, picture};
use crate::services::formats::text::{LineCounter, check_marks, line_at};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use roxmltree::{Document, Node, ParsingOptions};
use std::str::FromStr;

/// Pixels along a tile of the maps that we write.
pub const TILE_PIXELS: u32 = 16;

struct Reader<'a> {
    text: &'a str,
    lines: LineCounter<'a>,
    layers: Vec<Layer>,
}

pub fn read(text: &str) -> Parsed<Layers> {
    // XML allows nothing before its declaration, but a pasted file often has a blank line there.
    let text = &text.replacen("<?xml ", "<?top ", 1);
    let document = parse(text)?;
    let root = document.root_element();
    let mut reader = Reader { text, lines: LineCounter::new(text), layers: Vec::new() };
    if !root.has_tag_name("map") {
        let name = quoted(root.tag_name().name());
        return Err(reader.fault(root, format!("this is not a Tiled map: it holds a {name}, not a `map`")));
    }
    let is_infinite = matches!(root.attribute("infinite"), Some("1" | "true"));
    let size = (!is_infinite)
        .then(|| Ok::<_, Fault>((reader.number(root, "width")?, reader.number(root, "height")?)));
    let line = reader.lines.line_at(root.range().start);
    let header = Header {
        line,
        version: (line, root.attribute("version").unwrap_or_default()),
        orientation: (line, root.attribute("orientation").unwrap_or_default()),
        size: size.transpose()?,
        tile: reader.pair(root, ["tilewidth", "tileheight"])?,
        skew: reader.pair(root, ["skewx", "skewy"])?,
    };
    header.check()?;
    reader.read_group(root, "", [0.0; 2], 0)?;
    Layers::new(&header, reader.layers)
}

fn parse(text: &str) -> Parsed<Document<'_>> {
    if let Some(offset) = text.find("<!ENTITY") {
        return Err(Fault::at(line_at(text, offset), "a Tiled map declares no XML entities"));
    }
    check_marks(text, b"<", limits::TILED_ELEMENTS, "XML elements: save the layers as CSV or base64")?;
    // Old versions of Tiled wrote a DOCTYPE.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
            Fault::at(text.trim_end().lines().count(), "the file ends before its `</map>`")
        }
        _ => Fault::at(error.pos().row as usize, format!("the XML is damaged: {error}")),
    })
}

impl Reader<'_> {
    fn read_group(&mut self, group: Node, path: &str, [left, top]: Offset, depth: usize) -> Parsed<()> {
        for node in group.children().filter(|node| node.has_tag_name("group") || node.has_tag_name("layer")) {
            let name = node.attribute("name").unwrap_or_default();
            let path = nested(path, name, depth).map_err(|cause| self.fault(node, cause))?;
            let [x, y] = self.pair(node, ["offsetx", "offsety"])?;
            let offset = [left + x, top + y];
            if node.has_tag_name("group") {
                self.read_group(node, &path, offset, depth + 1)?;
            } else {
                check_room(&self.layers).map_err(|cause| self.fault(node, cause))?;
                let chunks = self.read_chunks(node)?;
                self.layers.push(Layer { name: name.to_owned(), path, offset, chunks });
            }
        }
        Ok(())
    }

    fn read_chunks(&mut self, layer: Node) -> Parsed<Vec<Chunk>> {
        let data = layer.children().find(|node| node.has_tag_name("data"));
        let data = data.ok_or_else(|| self.fault(layer, "the layer has no `data`".into()))?;
        let root = layer.document().root_element();
        let parts: Vec<Node> = data.children().filter(|node| node.has_tag_name("chunk")).collect();
        if parts.is_empty() && !matches!(root.attribute("infinite"), Some("1" | "true")) {
            let sized = if layer.has_attribute("width") { layer } else { root };
            return Ok(vec![self.read_chunk(data, data, sized, (0, 0))?]);
        }
        let read =
            |part| self.read_chunk(data, part, part, (self.number(part, "x")?, self.number(part, "y")?));
        parts.into_iter().map(read).collect()
    }

    /// `data` names the encoding, `part` holds the tiles and `sized` has the width and height.
    fn read_chunk(&mut self, data: Node, part: Node, sized: Node, (x, y): (i32, i32)) -> Parsed<Chunk> {
        let text = || part.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
        let tiles = match data.attribute("encoding").unwrap_or_default() {
            "csv" => Tiles::Csv(text()),
            "base64" => {
                let compression =
                    data.attribute("compression").unwrap_or_default().chars().take(50).collect();
                Tiles::Base64 { text: text(), compression }
            }
            "" => {
                let tiles = part.children().filter(|node| node.has_tag_name("tile"));
                let gid =
                    |tile: Node| if tile.has_attribute("gid") { self.number(tile, "gid") } else { Ok(0) };
                Tiles::Listed(tiles.map(gid).collect::<Parsed<_>>()?)
            }
            other => return Err(self.fault(data, format!("the encoding {} is unknown", quoted(other)))),
        };
        let (width, height) = (self.number(sized, "width")?, self.number(sized, "height")?);
        Ok(Chunk { line: self.lines.line_at(part.range().start), x, y, width, height, tiles })
    }

    fn number<T: FromStr>(&self, node: Node, name: &str) -> Parsed<T> {
        let word = node.attribute(name).ok_or_else(|| self.fault(node, format!("`{name}` is missing")))?;
        word.trim().parse().map_err(|_| self.fault(node, format!("`{name}` cannot be {}", quoted(word))))
    }

    /// Two attributes that are 0 unless given.
    fn pair(&self, node: Node, [x, y]: [&str; 2]) -> Parsed<[f64; 2]> {
        let number = |name| if node.has_attribute(name) { self.number(node, name) } else { Ok(0.0) };
        Ok([number(x)?, number(y)?])
    }

    fn fault(&self, node: Node, cause: String) -> Fault {
        Fault::at(line_at(self.text, node.range().start), cause)
    }
}

/// The picture of the one tile that we write: a black square, as PNG.
pub fn wall_tile() -> Vec<u8> {
    let square = Bitmap::from_fn(TILE_PIXELS, TILE_PIXELS, |_| true);
    picture::write(&square, MapFormat::Png).expect("a small picture can be written to memory")
}

pub fn write(map: &Map) -> String {
    let size = format!(r#"width="{}" height="{}""#, map.width(), map.height());
    let tile_size = format!(r#"tilewidth="{TILE_PIXELS}" tileheight="{TILE_PIXELS}""#);
    let (tile, tiles) = (STANDARD.encode(wall_tile()), pack(&map.walls));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" renderorder="right-down" {size} {tile_size} infinite="0" nextlayerid="2" nextobjectid="1">
 <tileset firstgid="1" name="Wall" {tile_size} tilecount="1" columns="0">
  <tile id="0">
   <image format="png" width="{TILE_PIXELS}" height="{TILE_PIXELS}"><data encoding="base64">{tile}</data></image>
  </tile>
 </tileset>
 <layer id="1" name="Walls" {size}>
  <data encoding="base64" compression="zlib">{tiles}</data>
 </layer>
</map>
"#
    )
}
