//! Nodes that a scene starts on its own machine.
//!
//! Each holds the reading end of a pipe from its parent, and exits when that closes. The system closes it
//! however the parent ends, so no child outlives it. The pipe also brings a random secret, so that the child
//! takes no connection but its parent's.

use super::LISTENING;
use super::secret::Secret;
use crate::error::{Error, Result, plain_cause};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

const START_UP: Duration = Duration::from_secs(30);

/// Dropping it ends the process.
pub struct Child {
    process: std::process::Child,
    pub secret: Box<Secret>,
}

impl Child {
    pub fn start(program: Option<&Path>, name: &str) -> Result<Self> {
        let cannot = |error| Error::failed(format!("a node cannot be started: {}", plain_cause(&error)));
        let program = program.map_or_else(std::env::current_exe, |program| Ok(program.into()));
        let mut command = Command::new(program.map_err(cannot)?);
        command.args(["node", "--listen", "127.0.0.1:0", "--name", name, "--with-parent"]);
        // Ctrl-C is for the parent, which still needs its nodes to finish the step and the report.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let random = ring::rand::generate::<[u8; 32]>(&ring::rand::SystemRandom::new());
        let text = STANDARD
            .encode(random.map_err(|_| Error::failed("the system gives no random numbers"))?.expose());
        let secret = Box::new(Secret::of_text(&text)?);
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(cannot)?;
        let mut child = Self { process, secret };
        // If it has died already, waiting for its address says so.
        drop(child.process.stdin.as_mut().map(|pipe| writeln!(pipe, "{text}")));
        Ok(child)
    }

    /// Waits until it listens.
    pub fn address(&mut self) -> std::result::Result<String, String> {
        let output = self.process.stdout.take().ok_or("its output is not connected")?;
        let (sender, first_line) = crossbeam::channel::bounded(1);
        let read = move || drop(sender.send(BufReader::new(output.take(1000)).lines().next()));
        std::thread::Builder::new().spawn(read).map_err(|error| plain_cause(&error))?;
        let line = first_line.recv_timeout(START_UP).ok().flatten().and_then(|line| line.ok());
        let address = line.as_deref().and_then(|line| line.strip_prefix(LISTENING));
        address.map(str::to_owned).ok_or("its process did not start to listen".into())
    }

    pub fn kill(&mut self) {
        drop(self.process.kill());
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        drop(self.process.wait());
    }
}
