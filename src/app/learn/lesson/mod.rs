//! Lessons: a world, a few sentences and a thing to try, in one file that a teacher can hand out.

mod read;
pub mod ring;
#[cfg(test)]
mod tests;
mod write;

use crate::engine::config::Options;
use crate::engine::world::Map;
use crate::error::Result;
use crate::limits;
use crate::services::formats;
use crate::services::picture::Overlays;
use std::path::Path;
use std::sync::{Arc, LazyLock};

const VERSION: u64 = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    pub title: String,
    /// Paragraphs, with a blank line between them.
    pub text: String,
    pub to_try: String,
    pub overlays: Overlays,
    /// Frames a second.
    pub speed: Option<u32>,
    /// Every run stops at this frame, so that the worlds of several can be compared.
    pub stop_at: Option<u64>,
    /// The name of a preset of the stepper that goes with it.
    pub stepper: Option<&'static str>,
    pub options: Options,
    /// It holds the quests that the options name.
    pub map: Arc<Map>,
}

macro_rules! built_in {
    ($($name:literal),+) => {
        [$((concat!($name, ".toml"), include_str!(concat!("../../../../assets/lessons/", $name, ".toml")))),+]
    };
}

/// In the order of a course.
pub static BUILT_IN: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
    let files = built_in!(
        "why-synchronise",
        "false-sharing",
        "one-crowd",
        "balancers",
        "granularity",
        "readers",
        "determinism"
    );
    files
        .map(|(name, text)| read::parse(text, Path::new(name)).expect("a test reads every built-in lesson"))
        .into()
});

impl Lesson {
    pub fn read(path: &Path) -> Result<Self> {
        let text = formats::read_text(path, limits::MAP_FILE_BYTES)?;
        read::parse(&text, path).map_err(|fault| fault.in_file(path))
    }

    /// Refuses a lesson that could not be read again.
    pub fn write(&self, path: &Path) -> Result<()> {
        let text = write::as_toml(self);
        read::parse(&text, path).map_err(|fault| crate::error::Error::refused(fault.cause))?;
        formats::write_atomically(path, text)
    }
}

/// Whether a file is meant to be a lesson, even if it is a broken one.
pub fn is_lesson(path: &Path) -> bool {
    // Some editors add `.txt` to whatever name they are given.
    let is_text =
        path.extension().is_some_and(|end| ["toml", "txt"].iter().any(|it| end.eq_ignore_ascii_case(it)));
    let is_ours = |line: &str| {
        line.split_once('=')
            .is_some_and(|(key, _)| ["title", "text", "try"].contains(&read::spelling(key).as_str()))
    };
    is_text
        && path.is_file()
        && formats::read_text(path, limits::MAP_FILE_BYTES).is_ok_and(|text| text.lines().any(is_ours))
}
