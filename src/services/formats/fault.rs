//! What is wrong with a file's contents. Readers see only bytes, and their caller adds the file's name.

use crate::error::Error;
use std::fmt::Display;
use std::path::Path;

#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    /// Counted from 1.
    pub line: Option<usize>,
    pub cause: String,
}

pub type Parsed<T> = Result<T, Fault>;

impl Fault {
    pub fn new(cause: impl Display) -> Self {
        Self { line: None, cause: cause.to_string() }
    }

    pub fn at(line: usize, cause: impl Display) -> Self {
        Self { line: Some(line), cause: cause.to_string() }
    }

    /// Libraries repeat parts of the file in their messages, so the cause is made safe for a terminal.
    pub fn in_file(self, path: &Path) -> Error {
        let printable = |letter: char| match letter {
            '\n' => " ".to_owned(),
            _ if letter.is_control() => letter.escape_default().to_string(),
            _ => letter.to_string(),
        };
        let cause: String = self.cause.trim().chars().take(2000).map(printable).collect();
        Error::file(path, self.line, cause)
    }
}

impl From<String> for Fault {
    fn from(cause: String) -> Self {
        Self { line: None, cause }
    }
}

/// serde names Rust's types.
pub fn without_type_names(cause: &str) -> String {
    match cause.rsplit_once("expected ") {
        Some((found, "u32" | "u64" | "usize")) => {
            format!("{found}expected a whole number that is neither negative nor huge")
        }
        Some((found, "f32" | "f64")) => format!("{found}expected a number"),
        _ => cause.to_owned(),
    }
}

/// A piece of a file, short enough for a message.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(40).collect();
    format!("`{shown}{}`", if shown.len() < text.len() { "..." } else { "" })
}
