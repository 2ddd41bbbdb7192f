//! The `.scen` files of the Moving AI benchmarks: journeys on a map, with their shortest lengths.
//!
//! After `version 1`, each line is `bucket map width height x y x y length`, parted by tabs or spaces.

use super::fault::{Fault, Parsed, quoted};
use super::text::{lines, read_text, whole_number};
use crate::engine::world::{Cell, Map};
use crate::error::Result;
use crate::limits;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Journey {
    pub from: Cell,
    pub to: Cell,
    pub published: Option<f64>,
}

pub fn read_journeys(path: &Path, map: &Map) -> Result<Vec<Journey>> {
    read(&read_text(path, limits::SCEN_FILE_BYTES)?, map).map_err(|fault| fault.in_file(path))
}

fn read(text: &str, map: &Map) -> Parsed<Vec<Journey>> {
    let mut lines = lines(text).peekable();
    let (line, first) = *lines.peek().ok_or_else(|| Fault::new("the file is empty"))?;
    if let Some(version) = first.to_ascii_lowercase().strip_prefix("version") {
        if version.trim().parse() != Ok(1.0) {
            return Err(Fault::at(
                line,
                format!("only version 1 can be read, not {}", quoted(version.trim())),
            ));
        }
        lines.next();
    }
    lines.map(|(line, content)| read_journey(line, content, map)).collect()
}

fn read_journey(line: usize, content: &str, map: &Map) -> Parsed<Journey> {
    // From the right, since the map's name may hold spaces.
    let words: Vec<&str> = content.split_whitespace().rev().take(9).collect();
    let [length, to_y, to_x, from_y, from_x, height, width, _, _] = words[..] else {
        let cause = format!("expected `bucket map width height x y x y length`, not {}", quoted(content));
        return Err(Fault::at(line, cause));
    };
    let size = (whole_number(line, "the width", width)?, whole_number(line, "the height", height)?);
    if size != (map.width(), map.height()) {
        let ours = format!("{} x {}", map.width(), map.height());
        return Err(Fault::at(line, format!("this is for a map of {width} x {height} cells, not {ours}")));
    }
    let cell = |x, y| match Cell::new(whole_number(line, "x", x)?, whole_number(line, "y", y)?) {
        cell if map.walls.covers(cell) => Ok(cell),
        _ => Err(Fault::at(line, format!("({x}, {y}) is outside the map"))),
    };
    let published = length.replace(',', ".").parse().ok().filter(|length: &f64| length.is_finite());
    let published =
        published.ok_or_else(|| Fault::at(line, format!("{} is not a length", quoted(length))))?;
    Ok(Journey { from: cell(from_x, from_y)?, to: cell(to_x, to_y)?, published: Some(published) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Bitmap;

    fn journeys(text: &str) -> Parsed<Vec<Journey>> {
        read(text, &Map::new("", 4, Bitmap::new(5, 4)))
    }

    #[test]
    fn tabs_spaces_and_names_with_spaces_read_alike() {
        let expected = Journey { from: Cell::new(0, 1), to: Cell::new(2, 3), published: Some(2.83) };
        for form in
            ["version 1\n0\ta.map\t5\t4\t0\t1\t2\t3\t2.83", "Version 1.0\n\n0 my map.map 5 4 0 1 2 3 2.83 "]
        {
            assert_eq!(journeys(form).unwrap(), [expected]);
        }
    }

    #[test]
    fn a_line_that_does_not_suit_the_map_is_refused_by_number() {
        for bad in ["0 a 5 4 0 1 2", "0 a 9 9 0 1 2 3 1", "0 a 5 4 5 1 2 3 1", "0 a 5 4 0 1 2 3 far"] {
            assert_eq!(journeys(&format!("version 1\n{bad}")).unwrap_err().line, Some(2), "{bad}");
        }
        assert!(journeys("version 2\n").unwrap_err().cause.contains("version 1"));
    }

    #[test]
    fn a_mutant_gives_journeys_on_the_map_or_is_refused() {
        let (file, map) = (tempfile::NamedTempFile::new().unwrap(), Map::new("", 4, Bitmap::new(5, 4)));
        let sample = b"version 1\n0\ta.map\t5\t4\t0\t1\t2\t3\t2.83\n1 a.map 5 4 4 3 0 0 5.24\n";
        crate::fuzz::file(file.path(), sample, 1000, |path| {
            let is_on_map =
                |journey: &Journey| map.walls.covers(journey.from) && map.walls.covers(journey.to);
            read_journeys(path, &map).map(|journeys| assert!(journeys.iter().all(is_on_map)))
        });
    }
}
