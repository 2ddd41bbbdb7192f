//! A schedule: a few settings, then a line for each tick with the objects that change in it.
//!
//! Words may be parted by spaces, commas, colons or `=`, and `#` starts a comment. The sheet's own
//! table reads as it is pasted, with its heading, `t_{12}`, `O_3` and the column of new values.

use crate::error::Result;
use crate::limits;
use crate::services::formats;
use crate::services::formats::{Fault, Parsed, quoted};
use std::path::Path;

pub const SHEET: &str = "objects 3
every 10   # ticks between checkpoints
write 2    # ticks to write one object
t6  O1
t9  O2
t12 O3
t15 O1
t16 O3
t22 O2 O3
";

const FORMAT: u32 = 1;
const PRIMES: [char; 5] = ['\'', '’', '′', '″', '‴'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub objects: usize,
    pub every: u32,
    pub write_ticks: u32,
    /// Ticks and objects, by tick. Objects count from 0.
    pub updates: Vec<(u32, usize)>,
}

impl Schedule {
    pub fn of_sheet() -> Self {
        Self::parse(SHEET).expect("the sheet's schedule is a constant")
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = formats::read_text(path, limits::SMALL_FILE_BYTES)?;
        Self::parse(&text).map_err(|fault| fault.in_file(path))
    }

    pub fn parse(text: &str) -> Parsed<Self> {
        // 0 objects stands for as many as the updates name.
        let mut schedule = Self { objects: 0, every: 10, write_ticks: 2, updates: Vec::new() };
        for (number, line) in (1..).zip(text.lines()) {
            let line = formats::without_comment(line).to_lowercase().replace(['_', '{', '}', '$', '"'], "");
            let words: Vec<&str> = line
                .split(|letter: char| letter.is_whitespace() || ",;:=|".contains(letter))
                .filter(|word| !word.is_empty())
                .collect();
            schedule.take_line(&words).map_err(|cause| Fault::at(number, cause))?;
        }
        if schedule.updates.is_empty() {
            return Err(Fault::at(1, "there is no update. Write one as `t6 O1`"));
        }
        schedule.objects = schedule.objects.max(schedule.objects_named());
        schedule.updates.sort_by_key(|&(tick, _)| tick);
        Ok(schedule)
    }

    fn objects_named(&self) -> usize {
        self.updates.iter().map(|&(_, object)| object + 1).max().unwrap_or(0)
    }

    fn take_line(&mut self, words: &[&str]) -> std::result::Result<(), String> {
        match *words {
            [] | ["time" | "tick", "object" | "objects", ..] => {}
            ["format", word] if word.parse() == Ok(FORMAT) => {}
            ["format", word] => {
                return Err(format!("this SynQuake reads format {FORMAT}, not {}", quoted(word)));
            }
            ["objects", word] => {
                self.objects = number("objects", word, "", limits::EXERCISE_OBJECTS)? as usize
            }
            ["every", word] => self.every = number("every", word, "", limits::EXERCISE_TICKS)?,
            ["write", word] => self.write_ticks = number("write", word, "", limits::EXERCISE_WRITE_TICKS)?,
            [tick, ref objects @ ..]
                if tick.trim_start_matches('t').starts_with(|letter: char| letter.is_ascii_digit()) =>
            {
                self.take_updates(number("a tick", tick, "t", limits::EXERCISE_TICKS)?, objects)?;
            }
            [word, ..] => {
                return Err(format!(
                    "{} starts no line that is known. Lines look like `t6 O1`, `objects 3`, `every 10` or `write 2`",
                    quoted(word)
                ));
            }
        }
        if self.updates.len() > limits::EXERCISE_UPDATES {
            return Err(format!("there are more than {} updates", limits::EXERCISE_UPDATES));
        }
        if self.objects > 0 && self.objects_named() > self.objects {
            return Err(format!(
                "O{} is updated, but there are only {} objects",
                self.objects_named(),
                self.objects
            ));
        }
        Ok(())
    }

    /// A word with primes is a new value. It counts as an update only if its object is not named beside it.
    fn take_updates(&mut self, tick: u32, words: &[&str]) -> std::result::Result<(), String> {
        let object = |word: &str| number("an object", word, "o", limits::EXERCISE_OBJECTS);
        let (values, names): (Vec<&str>, Vec<&str>) = words.iter().partition(|word| word.contains(PRIMES));
        let mut objects = names.into_iter().map(object).collect::<std::result::Result<Vec<_>, _>>()?;
        for valued in values.iter().filter_map(|value| object(&value.replace(PRIMES, "")).ok()) {
            if !objects.contains(&valued) {
                objects.push(valued);
            }
        }
        if objects.is_empty() {
            return Err(format!("no object changes at t{tick}. Write `t{tick} O1`"));
        }
        self.updates.extend(objects.into_iter().map(|object| (tick, object as usize - 1)));
        Ok(())
    }
}

fn number(what: &str, word: &str, prefix: &str, most: u32) -> std::result::Result<u32, String> {
    let digits = word.strip_prefix(prefix).unwrap_or(word);
    // Scripts write 6 as `6.0`.
    let number =
        digits.strip_suffix(".0").unwrap_or(digits).parse().ok().filter(|it| (1..=most).contains(it));
    number.ok_or_else(|| format!("{what} must be a whole number from 1 to {most}, not {}", quoted(word)))
}
