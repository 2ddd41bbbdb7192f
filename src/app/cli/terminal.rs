//! Writing to a terminal or a pipe, either of which may have gone away.

use crate::error::{Error, Result};
use serde_json::Value;
use std::io::{self, ErrorKind, Write};

/// Prints a result and a newline.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    printed(writeln!(out, "{text}").and_then(|()| out.flush()))
}

/// Prints one JSON object, or else lines for people.
pub fn print_result(
    as_json: bool,
    json: impl FnOnce() -> Value,
    lines: impl FnOnce() -> Vec<String>,
) -> Result<()> {
    print(&result(as_json, json, lines))
}

pub fn result(as_json: bool, json: impl FnOnce() -> Value, lines: impl FnOnce() -> Vec<String>) -> String {
    if as_json {
        return json().to_string();
    }
    lines().iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

/// A reader that closed its pipe, as `head` does, has all that it wanted.
pub fn printed(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failed(format!("standard output cannot be written: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a message. If that fails, there is nowhere left to say so.
pub fn say(message: &str) {
    let lines: Vec<String> = message.split('\n').map(printable).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

pub fn warn(cause: impl std::fmt::Display) {
    say(&format!("warning: {}", printable(&cause.to_string())));
}

pub fn note(notes: &[String]) {
    notes.iter().for_each(|note| say(&format!("note: {}", printable(note))));
}

pub fn complain(error: &Error) {
    say(&format!("error: {}", printable(&error.to_string())));
}

/// Complains of all but the last, with which the command then fails.
pub fn fail_with(mut failures: Vec<Error>) -> Result<()> {
    let last = failures.pop();
    failures.iter().for_each(complain);
    last.map_or(Ok(()), |error| Err(Error::failed(error)))
}

/// Names come from files and from users, and must not move the cursor or change the colours.
pub fn printable(text: &str) -> String {
    let shown = |letter: char| {
        if letter.is_control() { letter.escape_default().to_string() } else { letter.to_string() }
    };
    text.chars().map(shown).collect()
}
