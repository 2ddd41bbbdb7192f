//! CDML, the Cascade Data Management Language: transformations that declare what they view, modify and
//! send. Those constraints are verified, and the program is translated to Rust that builds a
//! [`Graph`](super::Graph). `docs/cdml.md` describes the language.
//!
//! ```
//! use synquake::cascade::cdml::Program;
//!
//! let source = "int[] lives;  iterator age ( int[] lives as life ) modifies: lives { life -= 1; }";
//! let program = Program::check("age.cdml", source)?;
//! assert!(program.notes()[0].contains("`modifies: lives` is narrowed to `life`"));
//! assert!(program.to_rust().contains("pub fn age(life: &mut i32)"));
//! # Ok::<(), synquake::cascade::cdml::Error>(())
//! ```
//!
//! A build script needs only [`build`].

mod check;
mod diagnostic;
mod embedded;
mod file;
mod graphviz;
mod lexer;
mod limits;
mod model;
mod parser;
mod rust;
mod spelling;
mod syntax;
#[cfg(test)]
mod tests;

use diagnostic::{Diagnostic, Source};
use model::Model;
use std::fmt;
use std::path::Path;

pub use file::build;
pub(crate) use limits::SOURCE_BYTES;

/// A program that has been verified.
pub struct Program {
    source: Source,
    model: Model,
    notes: Vec<Diagnostic>,
}

/// Why a program was refused. Its text gives each error with its line, a caret and a hint.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl Program {
    /// Verifies `source`. Messages call it `name`.
    pub fn check(name: &str, source: &str) -> Result<Self, Error> {
        if source.len() > limits::SOURCE_BYTES {
            return Err(Error::too_large(name));
        }
        let source = Source::new(name, source);
        match parser::parse(&source.text).map_err(|error| vec![error]).and_then(|file| check::check(&file)) {
            Ok((model, notes)) => Ok(Self { source, model, notes }),
            Err(errors) => Err(Error(
                errors.iter().map(|it| source.render("error", it)).collect::<Vec<_>>().join("\n\n"),
            )),
        }
    }

    /// Verifies a file in UTF-8, or in UTF-16 with its byte order mark.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::check(&path.display().to_string(), &file::read_text(path)?)
    }

    /// One message for each constraint that was wider than its body needs, and so was narrowed.
    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().map(|note| self.source.render("note", note)).collect()
    }

    /// Each transformation, in an order in which they could run, with its constraints as they were narrowed.
    pub fn summary(&self) -> String {
        let model = &self.model;
        let lines = model.schedule.iter().flat_map(|&index| {
            let task = &model.tasks[index];
            let orders = model.orders.iter().filter(move |order| order.then == index);
            let after = orders.map(|order| format!("after: {}", model.tasks[order.first].name));
            let details = model.constraints_of(index).into_iter().chain(model.sends_of(index)).chain(after);
            [format!("{} {}\n", task.kind.word(), task.name)]
                .into_iter()
                .chain(details.map(|it| format!("    {it}\n")))
        });
        lines.collect()
    }

    /// The items of a Rust module, fit for `include!`. They need only `synquake::cascade`.
    pub fn to_rust(&self) -> String {
        rust::translate(&self.model, self.file_name())
    }

    /// The task graph, in Graphviz's language.
    pub fn to_graphviz(&self) -> String {
        graphviz::draw(&self.model, self.file_name())
    }

    /// Without its folder, so that a translation is the same wherever it is made.
    fn file_name(&self) -> &str {
        self.source.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Program").field("name", &self.source.name).finish_non_exhaustive()
    }
}

impl Error {
    fn of_file(name: &str, cause: impl fmt::Display) -> Self {
        Self(format!("error: {}: {cause}", Source::new(name, "").name))
    }

    fn too_large(name: &str) -> Self {
        Self::of_file(
            name,
            format!("the file is larger than the limit of {} MiB", limits::SOURCE_BYTES >> 20),
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The text itself, since that is what `unwrap`, or a `main` that returns the error, prints.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{}", self.0)
    }
}

impl std::error::Error for Error {}
