//! The walls, which are no secret and are sent whole. The orchard is not: it tells where apples are.
//!
//! ```text
//! postcard (name, cell size, width, height), then raw DEFLATE of the rows
//! ```
//! A row is padded to whole words of 8 bytes, and the lowest bit of its first byte is the leftmost cell.

use super::text::Text;
use crate::engine::world::{Bitmap, Map};
use crate::limits;
use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use std::io::Read;

pub fn pack(map: &Map) -> Vec<u8> {
    let heading = (Text::from(map.name.as_str()), map.cell_size, map.width(), map.height());
    let mut packed = postcard::to_stdvec(&heading).expect("a vector takes any message");
    let rows: Vec<u8> =
        (0..map.height()).flat_map(|y| map.walls.row(y)).flat_map(|word| word.to_le_bytes()).collect();
    DeflateEncoder::new(&rows[..], Compression::fast()).read_to_end(&mut packed).expect("all is in memory");
    packed
}

/// It inflates no more than the size in the heading takes, and checks that size first.
pub fn unpack(packed: &[u8]) -> Option<Map> {
    let ((name, cell_size, width, height), rows): ((Text, u32, u32, u32), _) =
        postcard::take_from_bytes(packed).ok()?;
    Map::check_size(width.into(), height.into(), cell_size).ok()?;
    let (mut walls, mut rows) = (Bitmap::new(width, height), DeflateDecoder::new(rows));
    let mut row = vec![0; width.div_ceil(64) as usize * 8];
    for y in 0..height {
        rows.read_exact(&mut row).ok()?;
        for (index, &word) in row.as_chunks().0.iter().enumerate() {
            walls.flip(y, index, u64::from_le_bytes(word));
        }
    }
    Some(Map::new(name.to_string(), cell_size, walls))
}

/// Puts the pieces together.
#[derive(Clone, Default)]
pub struct Pieces(Vec<u8>);

impl Pieces {
    /// The map, with its last piece. `None` if the piece does not fit.
    pub fn add(&mut self, offset: u32, total: u32, bytes: &[u8]) -> Option<Option<Map>> {
        if offset == 0 {
            self.0.clear();
        }
        let (end, total) = (self.0.len() + bytes.len(), total as usize);
        if offset as usize != self.0.len() || end > total || total > limits::PACKED_WALLS_BYTES {
            return None;
        }
        self.0.extend_from_slice(bytes);
        if end < total { Some(None) } else { unpack(&std::mem::take(&mut self.0)).map(Some) }
    }
}
