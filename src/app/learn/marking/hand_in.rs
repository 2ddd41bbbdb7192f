//! A student's answers, as JSON. The window keeps its progress in the same format.

use crate::app::learn::lesson::{Course, OptionValues};
use crate::engine::config::Scripts;
use crate::error::Result;
use crate::limits;
use crate::services::formats::{self, Fault};
use serde::{Deserialize, Serialize};
use std::path::Path;

const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HandIn {
    format: u64,
    pub name: String,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// Its title.
    pub lesson: String,
    /// Counted from 1, as is the choice.
    pub step: usize,
    pub choice: Option<usize>,
    pub text: String,
    /// What the student has changed for a goal.
    pub options: OptionValues,
    pub scripts: Scripts,
    /// For the window's ticks. Marking never looks at it.
    pub is_done: bool,
}

impl Default for HandIn {
    fn default() -> Self {
        Self { format: VERSION, name: String::new(), answers: Vec::new() }
    }
}

impl HandIn {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format: u64,
        }

        let text = formats::read_text(path, limits::HAND_IN_BYTES)?;
        let fault = |error: serde_json::Error| {
            Fault::at(error.line().max(1), format!("this is no hand-in: {error}")).in_file(path)
        };
        match serde_json::from_str::<Head>(&text).map_err(fault)?.format {
            VERSION => serde_json::from_str(&text).map_err(fault),
            other => Err(Fault::new(format!(
                "format {other} needs another SynQuake; this one reads format {VERSION}"
            ))
            .in_file(path)),
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        formats::write_atomically(
            path,
            serde_json::to_string_pretty(self).expect("it is plain values") + "\n",
        )
    }

    pub fn answer(&self, lesson: &str, step: usize) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.lesson == lesson && answer.step == step)
    }

    pub fn answer_mut(&mut self, lesson: &str, step: usize) -> &mut Answer {
        let place = self.answers.iter().position(|answer| answer.lesson == lesson && answer.step == step);
        let place = place.unwrap_or_else(|| {
            self.answers.push(Answer { lesson: lesson.into(), step, ..Answer::default() });
            self.answers.len() - 1
        });
        &mut self.answers[place]
    }

    /// Only the answers to this course.
    pub fn for_course(&self, course: &Course) -> Self {
        let is_of_it = |answer: &&Answer| course.lessons.iter().any(|lesson| lesson.title == answer.lesson);
        Self { answers: self.answers.iter().filter(is_of_it).cloned().collect(), ..self.clone() }
    }
}
