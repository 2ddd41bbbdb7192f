//! The `.map` files of the Moving AI pathfinding benchmarks.
//!
//! ```text
//! type octile
//! height 2
//! width 4
//! map
//! @..T
//! @.@@
//! ```
//! Out of bounds (`@`, `O`), trees (`T`) and water (`W`) block; ground (`.`, `G`) and swamp (`S`) do not.

use super::DEFAULT_CELL_SIZE;
use super::grid::{Legend, blank};
use crate::engine::world::Map;
use crate::services::formats::fault::{Fault, Parsed, quoted};
use crate::services::formats::text::{lines, whole_number};

const LEGEND: Legend = Legend { wall: "@OTW", floor: ".GS", apple: "" };

pub fn has_header(text: &str) -> bool {
    lines(text).next().is_some_and(|(_, line)| matches!(field(line).0.as_str(), "type" | "width" | "height"))
}

pub fn read(text: &str, name: &str) -> Parsed<Map> {
    let mut lines = lines(text);
    let (mut map, mut last_line) = read_header(&mut lines, name)?;
    let height = map.height();
    for y in 0..height {
        let (line, row) = lines
            .next()
            .ok_or_else(|| Fault::at(last_line, format!("the file ends after {y} of its {height} rows")))?;
        LEGEND.read_row(&mut map, y, row).map_err(|cause| Fault::at(line, cause))?;
        last_line = line;
    }
    match lines.next() {
        Some((line, _)) => Err(Fault::at(line, format!("there are more rows than the height of {height}"))),
        None => Ok(map),
    }
}

/// A blank map of the size that the header gives, and the header's last line.
fn read_header<'a>(lines: impl Iterator<Item = (usize, &'a str)>, name: &str) -> Parsed<(Map, usize)> {
    let (mut width, mut height, mut last_line) = (None::<(u64, usize)>, None, 1);
    for (line, content) in lines {
        last_line = line;
        let (key, value) = field(content);
        match key.as_str() {
            "type" if value.eq_ignore_ascii_case("octile") => {}
            "type" => {
                let cause = format!("maps of type {} cannot be read, only `octile` ones", quoted(value));
                return Err(Fault::at(line, cause));
            }
            "width" if width.is_none() => width = Some((whole_number(line, "the width", value)?, line)),
            "height" if height.is_none() => height = Some((whole_number(line, "the height", value)?, line)),
            "width" | "height" => return Err(Fault::at(line, format!("the {key} is given twice"))),
            "map" => {
                let (width, height) = width
                    .zip(height)
                    .ok_or_else(|| Fault::at(line, "`width` and `height` must come before `map`"))?;
                let map = blank(name, width.0, height.0, DEFAULT_CELL_SIZE);
                return Ok((map.map_err(|cause| Fault::at(width.max(height).1, cause))?, line));
            }
            _ => {
                let cause = format!("expected `type`, `height`, `width` or `map`, not {}", quoted(content));
                return Err(Fault::at(line, cause));
            }
        }
    }
    Err(Fault::at(last_line, "the file ends before the line `map`"))
}

fn field(line: &str) -> (String, &str) {
    let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (key.to_ascii_lowercase(), value.trim())
}

pub fn write(map: &Map) -> String {
    let rows = LEGEND.write_rows(map, "", "\n");
    format!("type octile\nheight {}\nwidth {}\nmap\n{rows}", map.height(), map.width())
}
