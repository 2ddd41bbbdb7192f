//! The one error type. Its text is what the user reads, so it names the file, the line and the cause.

#![warn(missing_docs)]

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Why something could not be done.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option or a request that cannot be followed.
    #[error("{0}")]
    Refused(String),
    /// A file that cannot be used.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    #[non_exhaustive]
    File {
        /// The file as the user named it.
        path: PathBuf,
        /// The line at fault, counted from 1.
        line: Option<usize>,
        /// What is wrong with it.
        cause: String,
    },
    /// The job was begun and failed.
    #[error("{0}")]
    Failed(String),
    /// A strategy or a balancer that is a script was stopped. The world is as it was before that frame.
    #[error("{name}, line {line}: {cause}")]
    #[non_exhaustive]
    Script {
        /// As the options name the script.
        name: String,
        /// Counted from 1.
        line: usize,
        /// What it did wrong.
        cause: String,
    },
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn refused(cause: impl Display) -> Self {
        Self::Refused(cause.to_string())
    }

    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub(crate) fn file(path: &Path, line: Option<usize>, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), line, cause: cause.to_string() }
    }

    /// The system refused a file or a folder.
    pub(crate) fn unusable(path: &Path, error: &io::Error) -> Self {
        Self::file(path, None, plain_cause(error))
    }

    pub(crate) fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::file(path, None, format!("cannot be written: {cause}"))
    }

    /// Refuses `given` as a `what`, offering the nearest of the `valid` names and then all of them.
    pub(crate) fn unknown_name<'a>(
        what: &str,
        given: &str,
        valid: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let valid: Vec<&str> = valid.into_iter().collect();
        let given: String = given.chars().take(60).collect();
        let distance = |name: &&&str| strsim::damerau_levenshtein(&given.to_lowercase(), name);
        let hint = match valid.iter().min_by_key(distance) {
            Some(nearest) if distance(&nearest) <= nearest.len() / 3 + 1 => {
                format!(" Did you mean `{nearest}`?")
            }
            _ => String::new(),
        };
        Self::Refused(format!(
            "there is no {what} `{}`.{hint} Choose from: {}",
            given.escape_debug(),
            valid.join(", ")
        ))
    }
}

/// The system's reason, without its error number.
pub fn plain_cause(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "there is no such file or folder".into(),
        io::ErrorKind::IsADirectory => "this is a folder, not a file".into(),
        io::ErrorKind::NotADirectory => "part of the path is a file, not a folder".into(),
        _ => error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase(),
    }
}
