//! What the user asked for: a world, and what is to be written of it.

use super::terminal;
use crate::app::learn::lesson::Course;
use crate::engine::config::Options;
use crate::engine::world::Rect;
use crate::error::{Error, Result};
use crate::services::formats;
use crate::services::formats::STANDARD_OUTPUT;
use crate::services::picture::{Overlays, Size, Theme};
use clap::Arg;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The argument that needs no flag.
pub const CONFIG: &str = "config";
pub const FILE: &str = "file";

pub fn file() -> Arg {
    Arg::new(FILE).value_name("FILE").help("A map, as for --map, or a lesson")
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    pub options: Options,
    /// The flags that were set, here or in the config file. A resumed world keeps the others as they were saved.
    pub given: BTreeSet<&'static str>,
    pub config: Option<PathBuf>,
    /// The world is that of its first step.
    pub lesson: Option<Course>,
    /// A scene's file, or a built-in scene, for the window to open.
    pub scene: Option<PathBuf>,
    pub save: Option<PathBuf>,
    pub resume: Option<PathBuf>,
    pub frames: Option<u64>,
    pub json: bool,
    pub stats: Option<PathBuf>,
    pub dump: Option<PathBuf>,
    pub trace: Option<PathBuf>,
    pub trace_frames: Option<u64>,
    pub screenshot: Option<PathBuf>,
    pub gif: Option<PathBuf>,
    pub gif_frames: Option<u32>,
    pub size: Option<Size>,
    pub view: Option<Rect>,
    pub overlays: Option<Overlays>,
    pub theme: Option<Theme>,
}

impl Job {
    /// For a command that has no window to show a scene in.
    pub fn refuse_scene(&self) -> Result<()> {
        let refusal = |path: &PathBuf| {
            Err(Error::file(path, None, "a scene runs in the window, or with `synquake scene run`"))
        };
        self.scene.as_ref().map_or(Ok(()), refusal)
    }

    /// Each with the name of its flag.
    fn outputs(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let outputs = [
            ("stats", &self.stats),
            ("dump", &self.dump),
            ("trace", &self.trace),
            ("screenshot", &self.screenshot),
            ("gif", &self.gif),
        ];
        outputs.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    /// The flags whose files go to standard output.
    fn printing_outputs(&self) -> impl Iterator<Item = &'static str> {
        self.outputs().filter(|&(_, path)| path == STANDARD_OUTPUT).map(|(flag, _)| flag)
    }

    /// Prints a result, unless one of the files has standard output to itself.
    pub fn print(&self, text: &str) -> Result<()> {
        if self.printing_outputs().next().is_none() {
            return terminal::print(text);
        }
        terminal::say(text);
        Ok(())
    }

    /// Finds, before any frame is run, an output that cannot be written or that would replace another file of the job.
    pub fn check_outputs(&self) -> Result<()> {
        let inputs = [
            ("map", Some(Path::new(&self.options.map))),
            ("quests", self.options.quests.as_deref().map(Path::new)),
            ("sync", Some(Path::new(&self.options.sync))),
            ("balancer", Some(Path::new(&self.options.balancer))),
            (CONFIG, self.config.as_deref()),
        ];
        let mut taken: Vec<_> =
            inputs.into_iter().filter_map(|(flag, path)| Some((flag, path?.canonicalize().ok()?))).collect();
        let mut printers = self.printing_outputs().chain(self.json.then_some("json"));
        if let (Some(one), Some(other)) = (printers.next(), printers.next()) {
            return Err(Error::refused(format!("--{one} and --{other} cannot both go to standard output")));
        }
        for (flag, path) in self.outputs() {
            formats::check_writable(path)?;
            let Some(file) = identity(path) else { continue };
            if let Some((other, _)) = taken.iter().find(|(_, other)| *other == file) {
                return Err(Error::file(
                    path,
                    None,
                    format!("--{flag} would overwrite the file of --{other}"),
                ));
            }
            taken.push((flag, file));
        }
        Ok(())
    }

    /// Refuses an output that would replace `input`, which is `what`.
    pub fn check_spares(&self, input: &Path, what: &str) -> Result<()> {
        let Some(input) = identity(input) else { return Ok(()) };
        match self.outputs().find(|(_, path)| identity(path).as_ref() == Some(&input)) {
            Some((flag, path)) => Err(Error::file(path, None, format!("--{flag} would overwrite {what}"))),
            None => Ok(()),
        }
    }
}

/// One spelling for a file that may not exist yet. A device or a pipe, which many may write to, has none.
fn identity(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return path.canonicalize().ok().filter(|path| path.is_file());
    }
    Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
}
