//! A pseudo-terminal to run the text client in.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::process::{Child, Command, ExitStatus};
use std::ptr::null_mut;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Only a test that fails waits so long.
const DEADLINE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < DEADLINE);
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub struct Terminal {
    child: Child,
    keyboard: Option<File>,
    reader: Option<std::thread::JoinHandle<()>>,
    output: Receiver<Vec<u8>>,
    shown: Vec<u8>,
    /// How much of `shown` came before what was last waited for.
    passed: usize,
}

impl Terminal {
    pub fn run(mut command: Command) -> Self {
        let [mut ours, mut theirs] = [0; 2];
        // SAFETY: both pointers are to live integers, and on success each is a new descriptor that nothing else owns.
        let (keyboard, theirs) = unsafe {
            assert_eq!(libc::openpty(&raw mut ours, &raw mut theirs, null_mut(), null_mut(), null_mut()), 0);
            (File::from_raw_fd(ours), File::from_raw_fd(theirs))
        };
        // Unlike the first, a copy is not handed down to the child.
        let keyboard = { keyboard }.try_clone().unwrap();
        let end = || theirs.try_clone().unwrap();
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let ((sender, output), mut screen) = (channel(), keyboard.try_clone().unwrap());
        let reader = std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        Self { child, keyboard: Some(keyboard), reader: Some(reader), output, shown: Vec::new(), passed: 0 }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        let start = std::time::Instant::now();
        loop {
            let rest = &self.shown[self.passed..];
            if let Some(at) = rest.windows(text.len()).position(|bytes| bytes == text.as_bytes()) {
                return self.passed += at;
            }
            match self.output.recv_timeout(DEADLINE.saturating_sub(start.elapsed())) {
                Ok(bytes) if start.elapsed() < DEADLINE => self.shown.extend(bytes),
                _ => panic!(
                    "no `{text}` in {:?}",
                    String::from_utf8_lossy(&rest[rest.len().saturating_sub(3000)..])
                ),
            }
        }
    }

    /// As when its window is closed. The child must be drawing something, or this waits.
    pub fn hang_up(&mut self) {
        (self.output, self.keyboard) = (channel().1, None);
        self.reader.take().unwrap().join().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(100));
        crate::sandbox::signal(&self.child, "HUP");
    }

    /// With all that it has shown.
    pub fn finish(mut self) -> (ExitStatus, String) {
        eventually(|| self.child.try_wait().unwrap().is_some());
        (self.child.wait().unwrap(), String::from_utf8_lossy(&self.shown).into())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
