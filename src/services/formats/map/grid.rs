//! Rows of characters, one for each cell. On their own they are the plain text format: `#` is a wall,
//! `.` is floor and `a` is where an apple grows. The native and Moving AI formats wrap such rows.

use super::DEFAULT_CELL_SIZE;
use crate::engine::world::{Bitmap, Cell, Map};
use crate::services::formats::fault::{Fault, Parsed};
use crate::services::formats::text::lines;

/// The characters for each kind of cell. The first of each is the one that is written.
pub struct Legend {
    pub wall: &'static str,
    pub floor: &'static str,
    pub apple: &'static str,
}

pub const PLAIN: Legend = Legend { wall: "#", floor: ".", apple: "aA" };

impl Legend {
    /// Sets row `y` of a blank map, or says what is wrong with the row.
    pub fn read_row(&self, map: &mut Map, y: u32, row: &str) -> Result<(), String> {
        let is_in = |letters: &str, letter: char| letters.bytes().any(|known| char::from(known) == letter);
        let mut length = 0;
        for letter in row.chars() {
            if is_in(self.wall, letter) {
                map.walls.set(Cell::new(length, y), true);
            } else if is_in(self.apple, letter) {
                map.orchard.set(Cell::new(length, y), true);
            } else if !is_in(self.floor, letter) {
                let (wall, floor, column) = (self.wall, self.floor, length + 1);
                return Err(format!(
                    "{letter:?} in column {column} is neither a wall (`{wall}`) nor floor (`{floor}`)"
                ));
            }
            length += 1;
        }
        if length != map.width() {
            return Err(format!("this row has {length} cells, and the map is {} wide", map.width()));
        }
        Ok(())
    }

    /// Every row of the map, each between `before` and `after`.
    pub fn write_rows(&self, map: &Map, before: &str, after: &str) -> String {
        let first = |letters: &str| letters.chars().chain(self.floor.chars()).next().unwrap_or('.');
        let (wall, floor, apple) = (first(self.wall), first(self.floor), first(self.apple));
        let mut text = String::new();
        for y in 0..map.height() {
            text += before;
            text.extend((0..map.width()).map(|x| Cell::new(x, y)).map(|cell| {
                match (map.walls.get(cell), map.orchard.get(cell)) {
                    (true, _) => wall,
                    (false, true) => apple,
                    (false, false) => floor,
                }
            }));
            text += after;
        }
        text
    }
}

/// A map with nothing on it, if one of this size may be.
pub fn blank(name: &str, width: u64, height: u64, cell_size: u32) -> Result<Map, String> {
    Map::check_size(width, height, cell_size)?;
    Ok(Map::new(name, cell_size, Bitmap::new(width as u32, height as u32)))
}

pub fn read(text: &str, name: &str) -> Parsed<Map> {
    let (first_line, first) = lines(text).next().ok_or_else(|| Fault::new("the file is empty"))?;
    let mut map = blank(name, first.chars().count() as u64, lines(text).count() as u64, DEFAULT_CELL_SIZE)
        .map_err(|cause| Fault::at(first_line, cause))?;
    for (y, (line, row)) in (0..).zip(lines(text)) {
        PLAIN.read_row(&mut map, y, row).map_err(|cause| Fault::at(line, cause))?;
    }
    Ok(map)
}

pub fn write(map: &Map) -> String {
    PLAIN.write_rows(map, "", "\n")
}
