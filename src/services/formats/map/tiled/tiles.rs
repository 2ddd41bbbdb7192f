//! The encodings of a layer's tiles. A tile is a 32-bit number, row by row, and 0 is no tile.

use crate::engine::world::{Bitmap, Cell};
use crate::services::formats::fault::quoted;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use flate2::read::{GzDecoder, ZlibDecoder, ZlibEncoder};
use ruzstd::decoding::StreamingDecoder;
use std::io::{BufReader, ErrorKind, Read};

/// The top four bits of a tile say how it is flipped and turned.
const FLIPS: u32 = 0xf000_0000;
/// The Zstandard specification asks every decoder to accept a window this large.
const LEAST_ZSTD_WINDOW: u64 = 8 << 20;

pub enum Tiles {
    Listed(Vec<u32>),
    Csv(String),
    Base64 { text: String, compression: String },
}

impl Tiles {
    /// Calls `filled` with the place and the number of every tile. There must be `count` cells.
    pub fn for_each_filled(&self, count: u32, filled: &mut dyn FnMut(u32, u32)) -> Result<(), String> {
        match self {
            Self::Listed(cells) => visit(cells.iter().copied().map(Ok), count, filled),
            Self::Csv(text) => {
                let words = text.split([',', '\n']).map(str::trim).filter(|word| !word.is_empty());
                let parse = |word: &str| word.parse().map_err(|_| format!("{} is not a tile", quoted(word)));
                visit(words.map(parse), count, filled)
            }
            Self::Base64 { text, compression } => {
                let letters: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
                let packed = STANDARD_PAD_INDIFFERENT
                    .decode(letters)
                    .map_err(|error| format!("its base64 is damaged: {error}"))?;
                let mut bytes = BufReader::new(unpack(&packed, compression, u64::from(count) * 4)?);
                let tiles = std::iter::from_fn(|| {
                    let mut tile = [0; 4];
                    match bytes.read_exact(&mut tile) {
                        Ok(()) => Some(Ok(u32::from_le_bytes(tile))),
                        Err(error) if error.kind() == ErrorKind::UnexpectedEof => None,
                        Err(error) => Some(Err(format!("it cannot be unpacked: {error}"))),
                    }
                });
                visit(tiles, count, filled)
            }
        }
    }
}

fn visit(
    cells: impl Iterator<Item = Result<u32, String>>,
    count: u32,
    filled: &mut dyn FnMut(u32, u32),
) -> Result<(), String> {
    let mut seen = 0;
    for cell in cells {
        match cell? & !FLIPS {
            _ if seen == count => return Err(format!("it holds more than its {count} tiles")),
            0 => {}
            tile => filled(seen, tile),
        }
        seen += 1;
    }
    if seen < count { Err(format!("it ends after {seen} of its {count} tiles")) } else { Ok(()) }
}

fn unpack<'a>(packed: &'a [u8], compression: &str, size: u64) -> Result<Box<dyn Read + 'a>, String> {
    Ok(match compression {
        "" => Box::new(packed),
        "gzip" => Box::new(GzDecoder::new(packed)),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        // The decoder fills its whole window before it yields a byte.
        "zstd" => Box::new(
            StreamingDecoder::new_with_max_window_size(
                packed,
                size.next_power_of_two().max(LEAST_ZSTD_WINDOW),
            )
            .map_err(|error| format!("it cannot be unpacked: {error}"))?,
        ),
        _ => return Err(format!("the compression {} is unknown", quoted(compression))),
    })
}

/// Tile 1 on every wall, as base64 of zlib.
pub fn pack(walls: &Bitmap) -> String {
    let cells = (0..walls.height()).flat_map(|y| (0..walls.width()).map(move |x| Cell::new(x, y)));
    let tiles: Vec<u8> = cells.flat_map(|cell| u32::from(walls.get(cell)).to_le_bytes()).collect();
    let mut packed = Vec::new();
    let mut encoder = ZlibEncoder::new(&tiles[..], flate2::Compression::default());
    encoder.read_to_end(&mut packed).expect("reading from memory cannot fail");
    STANDARD.encode(packed)
}
