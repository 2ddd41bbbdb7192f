//! Writing to a terminal or a pipe, either of which may have gone away.

use crate::error::{Error, Result};
use std::io::{self, ErrorKind, Write};

/// Prints a result and a newline.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    printed(writeln!(out, "{text}").and_then(|()| out.flush()))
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

pub fn complain(error: &Error) {
    say(&format!("error: {}", printable(&error.to_string())));
}

/// Names come from files and from users, and must not move the cursor or change the colours.
pub fn printable(text: &str) -> String {
    let shown = |letter: char| {
        if letter.is_control() { letter.escape_default().to_string() } else { letter.to_string() }
    };
    text.chars().map(shown).collect()
}
