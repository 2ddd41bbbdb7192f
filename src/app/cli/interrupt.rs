//! Ctrl-C, SIGTERM and SIGHUP ask a job to end after the frame that it is in, and to keep what it has.

use super::terminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// One request can arrive twice, as from `timeout`, which signals both a process and its group.
const ECHO: Duration = Duration::from_secs(1);
/// What shells report for a process that Ctrl-C killed.
const KILLED: i32 = 130;

static FIRST_REQUEST: OnceLock<Instant> = OnceLock::new();

/// From now on a first request is only noted, and a later one ends the process at once.
pub fn listen() {
    let handler = || {
        if FIRST_REQUEST.get_or_init(Instant::now).elapsed() > ECHO {
            std::process::exit(KILLED);
        }
    };
    if let Err(error) = ctrlc::set_handler(handler) {
        terminal::warn(format!("Ctrl-C will not keep the results so far: {error}"));
    }
}

pub fn requested() -> bool {
    FIRST_REQUEST.get().is_some()
}
