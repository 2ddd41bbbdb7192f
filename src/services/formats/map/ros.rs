//! The occupancy grids of ROS: a YAML file that names a picture and says how to read it.
//!
//! ```yaml
//! image: lab.pgm
//! negate: 0
//! free_thresh: 0.196
//! ```
//! A pixel's darkness is the chance that it is occupied. Only what is known to be free is floor.
//! The modes are those of nav2's `map_io`.

use super::{DEFAULT_CELL_SIZE, picture};
use crate::engine::world::{Bitmap, Cell, Map};
use crate::limits;
use crate::services::formats::fault::{Fault, Parsed, quoted};
use crate::services::formats::text::{read_bytes, read_text, stray_mark};
use std::path::{Path, PathBuf};
use yaml_rust2::parser::{Event, Parser};

/// The grey that map savers write for space that was never seen. The `free_thresh` of 0.25 that
/// some of them write beside it would make it free.
const UNKNOWN: u32 = 205;

/// The keys at the top level, in their order.
struct Settings(Vec<Setting>);

struct Setting {
    line: usize,
    key: String,
    /// `None` for a list, a table or an alias.
    value: Option<String>,
}

#[derive(Clone, Copy)]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

/// What makes a pixel a wall.
struct Rule {
    mode: Mode,
    negate: bool,
    /// The greatest chance of being occupied that still counts as free.
    free: f64,
}

pub fn read(text: &str, name: &str, yaml_path: &Path) -> Parsed<Map> {
    if text.len() as u64 > limits::SMALL_FILE_BYTES {
        let most = limits::SMALL_FILE_BYTES >> 10;
        return Err(Fault::new(format!("the YAML is larger than the limit of {most} KiB")));
    }
    let settings = Settings::read(text)?;
    let (line, image) =
        settings.find("image")?.ok_or_else(|| Fault::new("this is not a ROS map: it names no `image`"))?;
    let (rule, path) = (Rule::of(&settings)?, find_picture(yaml_path, image));
    let pixels = read_bytes(&path, limits::MAP_FILE_BYTES)
        .and_then(|bytes| picture::decode(&bytes).map_err(|fault| fault.in_file(&path)))
        .map_err(|error| Fault::at(line, error))?
        .into_rgba8();
    let is_wall = |cell: Cell| rule.is_wall(pixels.get_pixel(cell.x, cell.y).0);
    Ok(Map::new(name, DEFAULT_CELL_SIZE, Bitmap::from_fn(pixels.width(), pixels.height(), is_wall)))
}

impl Rule {
    fn of(settings: &Settings) -> Parsed<Self> {
        let free = settings.get("free_thresh", "a number from 0 to 1", |word| {
            word.parse().ok().filter(|share: &f64| (0.0..=1.0).contains(share))
        })?;
        let negate = settings.get("negate", "0 or 1", |word| match word {
            "0" | "false" => Some(false),
            "1" | "true" => Some(true),
            _ => None,
        })?;
        let mode = settings.get("mode", "`trinary`, `scale` or `raw`", |word| match word {
            "trinary" => Some(Mode::Trinary),
            "scale" => Some(Mode::Scale),
            "raw" => Some(Mode::Raw),
            _ => None,
        })?;
        let free = free.ok_or_else(|| Fault::new("`free_thresh` is missing"))?;
        Ok(Self { mode: mode.unwrap_or(Mode::Trinary), negate: negate.unwrap_or(false), free })
    }

    fn is_wall(&self, pixel: [u8; 4]) -> bool {
        let [red, green, blue, opacity] = pixel.map(u32::from);
        let shade = (red + green + blue) / 3;
        let occupancy = match (self.mode, self.negate) {
            // The shade is itself the occupancy, whatever the thresholds, `negate` and the opacity.
            (Mode::Raw, _) => return shade > 0,
            _ if opacity < 255 => return true,
            (Mode::Trinary, false) if shade == UNKNOWN => return true,
            (_, false) => f64::from(255 - shade) / 255.0,
            (_, true) => f64::from(shade) / 255.0,
        };
        occupancy > self.free
    }
}

/// The picture that a file names, if it is a ROS map.
pub fn picture_of(yaml: &Path) -> Option<PathBuf> {
    let settings = Settings::read(&read_text(yaml, limits::SMALL_FILE_BYTES).ok()?).ok()?;
    Some(find_picture(yaml, settings.find("image").ok()??.1))
}

/// The name of the ROS map beside a picture, if that is the picture which it names.
pub fn description_of(picture: &Path) -> Option<String> {
    let mut beside = ["yaml", "yml"].into_iter().map(|extension| picture.with_extension(extension));
    Some(
        beside
            .find(|yaml| picture_of(yaml).is_some_and(|named| named.file_name() == picture.file_name()))?
            .file_name()?
            .to_string_lossy()
            .into(),
    )
}

/// Savers often write a path on the robot, so the picture is also looked for beside the YAML.
fn find_picture(yaml_path: &Path, image: &str) -> PathBuf {
    let as_written = yaml_path.parent().unwrap_or(Path::new("")).join(image);
    let beside = yaml_path.with_file_name(image.rsplit(['/', '\\']).next().unwrap_or(image));
    if !as_written.exists() && beside.is_file() { beside } else { as_written }
}

impl Settings {
    /// Takes events one by one, so that neither aliases nor nesting can cost more than the text's length.
    fn read(text: &str) -> Parsed<Self> {
        let mut parser = Parser::new_from_str(text);
        let (mut settings, mut awaits_value, mut depth) = (Vec::<Setting>::new(), false, 0);
        loop {
            // The parser puts the end of the text on a line after the last.
            let (event, mark) = parser.next_token().map_err(|error| {
                Fault::at(error.marker().line().min(text.trim_end().lines().count()), error.info())
            })?;
            let follows_key = std::mem::take(&mut awaits_value);
            match (event, settings.last_mut().filter(|_| follows_key)) {
                (Event::StreamEnd, _) => return Ok(Self(settings)),
                (Event::Scalar(word, ..), Some(setting)) => setting.value = Some(word),
                (Event::Scalar(word, ..), None) if depth == 1 => {
                    settings.push(Setting { line: mark.line(), key: word.to_ascii_lowercase(), value: None });
                    awaits_value = true;
                }
                (Event::MappingStart(..) | Event::SequenceStart(..), _) => depth += 1,
                (Event::MappingEnd | Event::SequenceEnd, _) => depth -= 1,
                _ => {}
            }
        }
    }

    /// A key's line and value. Readers of YAML disagree on which of two values counts, so neither does.
    fn find(&self, key: &str) -> Parsed<Option<(usize, &str)>> {
        let mut given = self.0.iter().filter(|setting| setting.key == key);
        let Some(Setting { line, value, .. }) = given.next() else { return Ok(None) };
        if let Some(again) = given.find(|again| again.value != *value) {
            return Err(Fault::at(again.line, format!("`{key}` has another value on line {line}")));
        }
        let value =
            value.as_deref().ok_or_else(|| Fault::at(*line, format!("`{key}` must be one plain value")))?;
        Ok(Some((*line, value)))
    }

    fn get<T>(&self, key: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Parsed<Option<T>> {
        let parse = |(line, word): (usize, &str)| {
            parse(&word.to_ascii_lowercase())
                .ok_or_else(|| {
                    stray_mark(word)
                        .unwrap_or_else(|| format!("`{key}` must be {expected}, not {}", quoted(word)))
                })
                .map_err(|cause| Fault::at(line, cause))
        };
        self.find(key)?.map(parse).transpose()
    }
}
