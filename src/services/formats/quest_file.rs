//! The original program's quest files: no header, and a line of `phase location x y` for each quest.
//!
//! Phases and locations count from 0. x and y are fractions of the map, or world units if any of them
//! is above 1. The phases repeat. A phase that no line names is a rest without quests.
//! Where a location is given twice the first stands, as in the original.
//! A spreadsheet may add a heading with those four names, which then says where each stands.

use super::fault::{Fault, Parsed, quoted};
use super::text::{stray_mark, whole_number, without_comment};
use crate::engine::world::{Map, Point, Quest, phased_quests};
use crate::limits;
use std::collections::BTreeMap;

struct Place {
    line: usize,
    /// Each of x and y, with how it was written.
    along: [(f64, String); 2],
}

/// The quests, and a warning if lines were ignored.
pub fn read(text: &str, map: &Map, phase_frames: u64) -> Parsed<(Vec<Quest>, Option<Fault>)> {
    let mut repeats = Vec::new();
    let places = places(text, &mut repeats)?;
    let (width, height) = (f64::from(map.bounds().width()), f64::from(map.bounds().height()));
    let in_units = places.values().flat_map(|place| &place.along).any(|(number, _)| *number > 1.0);
    if in_units {
        check_separators(places.values(), [width, height])?;
    }
    let mut phases: Vec<Vec<Point>> = Vec::new();
    for (&(phase, _), &Place { line, along: [(x, _), (y, _)] }) in &places {
        let (x, y) = if in_units { (x, y) } else { (x * width, y * height) };
        if x > width || y > height {
            let cause = format!("({x}, {y}) is outside the map of {width} x {height} units");
            return Err(Fault::at(line, cause));
        }
        phases.resize(phase + 1, Vec::new());
        phases[phase].push(Point::new(x as i32, y as i32));
    }
    let warning = repeats.first().map(|(line, first)| {
        let others: Vec<String> =
            repeats[1..].iter().take(20).map(|(line, _)| format!("line {line}")).collect();
        let others = if others.is_empty() {
            String::new()
        } else {
            format!(", as are the repeats on {}", others.join(", "))
        };
        Fault::at(
            *line,
            format!("this repeats the phase and location of line {first}, and is ignored{others}"),
        )
    });
    Ok((phased_quests(map, &phases, phase_frames), warning))
}

/// `1,010` and `1.010` are about one or about a thousand. Where both are on the map, only a number
/// that plainly has decimals settles it.
fn check_separators<'a>(places: impl Iterator<Item = &'a Place>, sides: [f64; 2]) -> Parsed<()> {
    let mut doubtful = None;
    for Place { line, along } in places {
        for ((number, word), side) in along.iter().zip(sides) {
            match word.split_once([',', '.']) {
                None => {}
                Some((_, digits)) if digits.len() == 3 && (1.0..=side / 1e3).contains(number) => {
                    doubtful = doubtful.or(Some((*line, word)));
                }
                Some(_) => return Ok(()),
            }
        }
    }
    doubtful.map_or(Ok(()), |(line, word)| {
        let (plain, decimal) = (word.replace([',', '.'], ""), word.replace(',', "."));
        Err(Fault::at(line, format!("`{word}` could mean two places: write `{plain}` or `{decimal}0`")))
    })
}

/// A line that names the columns. What stands above it is a title.
struct Heading {
    line: usize,
    gap: u8,
    columns: [usize; 4],
    width: usize,
}

impl Heading {
    fn find(text: &str) -> Option<Self> {
        let is_quest = |content: &str| words(content).first().is_some_and(|word| word.parse::<f64>().is_ok());
        let mut above_quests = (1..).zip(text.lines()).take_while(|(_, content)| !is_quest(content));
        above_quests.find_map(|(line, content)| b";\t, ".iter().find_map(|&gap| Self::of(line, content, gap)))
    }

    fn of(line: usize, content: &str, gap: u8) -> Option<Self> {
        let names = cells(content, gap);
        let column = |wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let columns = [column("phase")?, column("location")?, column("x")?, column("y")?];
        Some(Self { line, gap, columns, width: names.len() })
    }

    /// The four fields of a row that is parted as the heading is.
    fn fields(&self, content: &str) -> Option<Vec<String>> {
        let cells = cells(content, self.gap);
        (cells.len() == self.width).then(|| self.columns.map(|column| cells[column].clone()).into())
    }
}

fn cells(line: &str, gap: u8) -> Vec<String> {
    if gap == b' ' {
        let words = line.split_whitespace().map(without_comment);
        return words.take_while(|word| !word.is_empty()).map(String::from).collect();
    }
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(gap).has_headers(false).trim(csv::Trim::All).buffer_capacity(256);
    let cells =
        reader.from_reader(line.as_bytes()).into_records().next().and_then(Result::ok).unwrap_or_default();
    cells.iter().map(|cell| without_comment(cell).trim().to_owned()).collect()
}

/// By phase and location. `repeats` gets each line that is ignored, with the line that it repeats.
fn places(text: &str, repeats: &mut Vec<(usize, usize)>) -> Parsed<BTreeMap<(usize, u32), Place>> {
    let (mut places, heading) = (BTreeMap::new(), Heading::find(text));
    for (line, content) in (1..).zip(text.lines()).skip(heading.as_ref().map_or(0, |heading| heading.line)) {
        let words = words(content);
        if words.is_empty() || places.is_empty() && words[0].eq_ignore_ascii_case("phase") {
            continue;
        }
        let fields = match heading.as_ref().map(|heading| (heading.fields(content), heading.columns)) {
            Some((Some(fields), _)) => fields,
            None | Some((None, [0, 1, 2, 3])) => words.into_iter().map(String::from).collect(),
            Some(_) => return Err(Fault::at(line, "this row has other columns than the heading")),
        };
        let [phase, location, x, y] = &fields[..] else {
            let expected = || format!("expected `phase location x y`, not {}", quoted(content.trim()));
            return Err(Fault::at(line, stray_mark(content).unwrap_or_else(expected)));
        };
        let key = (whole_number(line, "the phase", phase)?, whole_number(line, "the location", location)?);
        if let Some(Place { line: first, .. }) = places.get(&key) {
            repeats.push((line, *first));
            continue;
        }
        if key.0 >= limits::QUESTS || places.len() == limits::QUESTS {
            return Err(Fault::at(line, format!("the limit is {} quests or phases", limits::QUESTS)));
        }
        let place =
            Place { line, along: [(coordinate(line, x)?, x.clone()), (coordinate(line, y)?, y.clone())] };
        places.insert(key, place);
    }
    Ok(places)
}

/// Commas part the fields only where nothing else does, so that a decimal comma survives.
fn words(line: &str) -> Vec<&str> {
    let line = without_comment(line);
    let split = |is_gap: fn(char) -> bool| -> Vec<&str> {
        let words = line.split(is_gap).map(|word| word.trim_matches([',', '"']));
        words.filter(|word| !word.is_empty()).take(5).collect()
    };
    let spaced = split(|letter| letter.is_whitespace() || letter == ';');
    if spaced.len() > 1 { spaced } else { split(|letter| letter == ',' || letter.is_whitespace()) }
}

fn coordinate(line: usize, word: &str) -> Parsed<f64> {
    let number = word.replace(',', ".").parse().ok().filter(|number: &f64| (0.0..1e9).contains(number));
    number.ok_or_else(|| Fault::at(line, format!("{} is not a place on the map", quoted(word))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::{Bitmap, Cell};

    fn quests(text: &str) -> Parsed<Vec<Quest>> {
        read(text, &Map::new("", 4, Bitmap::new(100, 50)), 10).map(|(quests, _)| quests)
    }

    #[test]
    fn phases_take_turns_and_repeat() {
        let quests = quests("1 0 1 1\n0 1 0.75 0.5\n0 0 0.25 0.5\n").unwrap();
        let found: Vec<_> = quests.iter().map(|quest| (quest.at, quest.start, quest.end)).collect();
        let expected = [
            (Cell::new(25, 25), 0, Some(10)),
            (Cell::new(75, 25), 0, Some(10)),
            (Cell::new(99, 49), 10, Some(20)),
        ];
        assert_eq!(found, expected);
        assert!(quests.iter().all(|quest| quest.every == Some(20)));
    }

    #[test]
    fn units_and_typed_forms_read_like_fractions() {
        for form in [
            "0 0 100 100",
            "0,0,0.25,0.5",
            "0;0;0,25;0,5",
            "phase location x y\n\n0\t0  .25 0.5 # west",
            "#phase 0\n0 0 0.25 0.5",
        ] {
            assert_eq!(quests(form), quests("0 0 0.25 0.5"), "{form}");
        }
    }

    #[test]
    fn a_heading_says_where_each_column_stands() {
        for form in [
            "phase location y x\n0 0 0.5 0.25",
            "Quests,,,\nY,X,Note,Location,Phase\n0.5,\"0,25\",\"west, by the door\",0,0.0\n,,,,",
            "sep=;\nphase;location;;x;y\n0;0;;0,25;0,5",
            "\tphase\tlocation\tx\ty\n7\t0\t0\t0.25\t0.5",
            "phase, location, x, y\n0 0 0.25 0.5",
            "phase,location,x,y,note\n0,0,0.25,0.5,\"the “north, upper” gate\"",
            "name phase location x y\ngate#1 0 0 0.25 0.5 # a comment",
        ] {
            assert_eq!(quests(form), quests("0 0 0.25 0.5"), "{form}");
        }
        assert_eq!(quests("phase,location,y,x\n0 0 0.5 0.25").unwrap_err().line, Some(2));
    }

    #[test]
    fn a_mark_that_may_part_thousands_is_refused_unless_the_file_shows_its_decimals() {
        let first_x =
            |text: &str| read(text, &Map::new("", 4, Bitmap::new(512, 50)), 10).map(|it| it.0[0].at.x);
        for doubtful in ["0;0;1.010;20", "0 0 1,010 20", "phase,location,x,y\n0,0,\"1,000\",20"] {
            assert!(first_x(doubtful).unwrap_err().cause.contains("two places"), "{doubtful}");
        }
        let plain = ["0 0 1010 20", "0 0 1.0100 20", "0 0 1.010 20.000", "0 0 8.000 20", "0 0 1.000 1.000"];
        assert_eq!(plain.map(|text| first_x(text).unwrap()), [252, 0, 0, 2, 511]);
    }

    #[test]
    fn a_bad_line_is_refused_by_number() {
        for bad in
            ["0 1 0.5", "0 1 401 3", "0 1 nan 0", "-1 0 0 0", "99999 0 0 0", "#N/A,1,0,0", "0 1 0 #REF!"]
        {
            assert_eq!(quests(&format!("0 0 0.5 0.5\n{bad}")).unwrap_err().line, Some(2), "{bad}");
        }
    }

    #[test]
    fn an_empty_file_has_no_quests() {
        for text in ["", "\n\n", "# none today\n", "phase,location,x,y\n"] {
            assert_eq!(quests(text), Ok(Vec::new()), "{text:?}");
        }
    }

    #[test]
    fn a_repeated_location_is_ignored_whole_with_a_warning() {
        // Were the repeats read at all, 300 would turn the other lines' fractions into units.
        let text = "0 0 0.1 0.2\n0 1 0.5 0.5\n0 0 300 9000\n0 1 0.9 0.9";
        let (read, warning) = read(text, &Map::new("", 4, Bitmap::new(100, 50)), 10).unwrap();
        assert_eq!(Ok(read), quests("0 0 0.1 0.2\n0 1 0.5 0.5"));
        let warning = warning.unwrap();
        assert_eq!(warning.line, Some(3));
        assert!(warning.cause.contains("line 1") && warning.cause.contains("line 4"), "{warning:?}");
    }
}
