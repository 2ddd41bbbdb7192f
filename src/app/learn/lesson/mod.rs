//! Lessons: worlds with a few sentences each, and things to predict, answer or achieve, in one file that a teacher can hand out.

mod course;
mod field;
mod read;
pub mod ring;
mod task;
#[cfg(test)]
mod tests;
mod world;
mod write;

pub use course::{BUILT_IN, Course};
pub use task::{Figure, Goal, Prediction, Question, Task, Trend};
pub use world::{OptionValues, changes, with_values};

use super::explorer::Failure;
use super::stepper::SceneFile;
use crate::engine::config::{Options, PlacedPlayer, Simulate};
use crate::engine::server::{Plan, Server};
use crate::engine::world::{Map, Rect};
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats;
use crate::services::picture::Overlays;
use std::path::Path;
use std::sync::Arc;

const VERSION: u64 = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    pub title: String,
    /// Frames a second.
    pub speed: Option<u32>,
    /// Every run stops at this frame, so that the worlds of several can be compared.
    pub stop_at: Option<u64>,
    /// At least one.
    pub steps: Vec<Step>,
}

/// One page of a lesson, with a world of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Both are Markdown.
    pub text: String,
    pub to_try: String,
    pub overlays: Overlays,
    /// The part of the world that is in view. Without it, the view is fitted to the players.
    pub camera: Option<Rect>,
    pub is_paused: bool,
    /// The players start where so many frames would take them.
    pub settle: u64,
    pub stepper: Option<Demonstration>,
    pub task: Option<Task>,
    pub options: Options,
    /// It holds the quests that the options name.
    pub map: Arc<Map>,
}

/// What a step's button opens in the stepper.
#[derive(Clone, Debug, PartialEq)]
pub enum Demonstration {
    /// By name. It runs under its own strategy.
    Preset(&'static str),
    Scene(SceneFile),
}

impl Step {
    /// With no words and no task.
    pub fn of_world(options: Options, map: Arc<Map>) -> Self {
        let (text, to_try, overlays, camera, is_paused, settle, stepper, task) = Default::default();
        Self { text, to_try, overlays, camera, is_paused, settle, stepper, task, options, map }
    }

    /// `options`, with the players where this step has them start. That is the same on every computer.
    pub fn settled(&self, options: Options) -> Result<Options> {
        if self.settle == 0 {
            return Ok(options);
        }
        let (sync, balancer, scripts) = ("serial".into(), "round-robin".into(), Default::default());
        let plain = Options {
            sync,
            balancer,
            scripts,
            simulate: Simulate::OFF,
            audit: false,
            explain: false,
            ..options.clone()
        };
        let mut server = Server::new(plain, self.map.clone())?;
        server.run(Plan { frames: self.settle, deadline: None, record_last: false }, &|| false)?;
        let placed = server
            .snapshot()
            .players
            .iter()
            .map(|it| PlacedPlayer { x: it.at.x, y: it.at.y, life: it.life })
            .collect();
        Ok(Options { placed, ..options })
    }
}

impl Lesson {
    pub fn read(path: &Path) -> Result<Self> {
        let text = formats::read_text(path, limits::MAP_FILE_BYTES)?;
        read::parse(&text, path).map_err(|fault| fault.in_file(path))
    }

    /// Refuses a lesson that could not be read again.
    pub fn write(&self, path: &Path) -> Result<()> {
        if write::has_two_maps(self) {
            return Err(Error::refused(
                "a lesson holds one map of its own, and these steps have two. Make two lessons of them",
            ));
        }
        let text = write::as_toml(self);
        read::parse(&text, path).map_err(|fault| Error::refused(fault.cause))?;
        formats::write_atomically(path, text)
    }

    /// Its file's text, finished or not.
    pub fn as_toml(&self) -> String {
        write::as_toml(self)
    }

    /// One step, which opens the stepper on a schedule that the explorer has found.
    pub fn of_failure(failure: &Failure) -> Result<Self> {
        let story = format!("The explorer found this order of steps. Its outcome: {}.", failure.cause);
        let scene = SceneFile::of(&failure.setup).map(|scene| scene.told(story, failure.order.clone(), true));
        let options = Options { map: "empty".into(), players: Some(200), ..failure.setup.options.clone() };
        let step = Step {
            text: "A schedule that breaks this strategy.".into(),
            is_paused: true,
            stepper: scene.map(Demonstration::Scene),
            ..Step::of_world(options.clone(), formats::load_map(&options)?.map.into())
        };
        Ok(Self { title: "A failing schedule".into(), speed: None, stop_at: None, steps: vec![step] })
    }

    /// A copy to hand out, in which no question or prediction has its answer or its reason.
    pub fn without_answers(mut self) -> Self {
        for step in &mut self.steps {
            match &mut step.task {
                Some(Task::Question(question)) => (question.answer, question.why) = Default::default(),
                Some(Task::Prediction(prediction)) => prediction.why.clear(),
                Some(Task::Goal(_)) | None => {}
            }
        }
        self
    }
}

/// Whether a file is meant to be a lesson or a course, even if it is a broken one.
pub fn is_lesson(path: &Path) -> bool {
    // Some editors add `.txt` to whatever name they are given.
    let is_text =
        path.extension().is_some_and(|end| ["toml", "txt"].iter().any(|it| end.eq_ignore_ascii_case(it)));
    let is_ours = |line: &str| {
        line.split_once('=')
            .is_some_and(|(key, _)| ["title", "text", "try"].contains(&field::spelling(key).as_str()))
    };
    is_text
        && path.is_file()
        && formats::read_text(path, limits::MAP_FILE_BYTES).is_ok_and(|text| text.lines().any(is_ours))
}
