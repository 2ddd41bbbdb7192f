//! Ctrl-C, SIGTERM, SIGHUP and the closing of a Windows console ask a job to end after the frame that it is in, and to keep what it has.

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
    #[cfg(windows)]
    // SAFETY: the handler is a plain function, which lives as long as the process.
    unsafe {
        windows_sys::Win32::System::Console::SetConsoleCtrlHandler(Some(on_console_closed), 1)
    };
}

/// Windows ends the process as soon as the handler for a closed console returns, and `ctrlc`'s returns at once. So this one,
/// which is asked first, waits for the job to end by itself. Windows allows that five seconds.
#[cfg(windows)]
extern "system" fn on_console_closed(event: u32) -> windows_sys::core::BOOL {
    if event >= windows_sys::Win32::System::Console::CTRL_CLOSE_EVENT {
        FIRST_REQUEST.get_or_init(Instant::now);
        std::thread::sleep(Duration::from_secs(60));
    }
    0
}

pub fn requested() -> bool {
    FIRST_REQUEST.get().is_some()
}
