//! The backup thread. It takes what the frame hands in, and writes whatever has become dirty.

use super::records::Records;
use crate::engine::game::PersonKey;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::net::protocol::{Attack, Channel, Post};
use crossbeam::channel::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// So much of the history, the posts and the time played can be lost in a crash.
const PACE: Duration = Duration::from_millis(250);

pub enum Entry {
    Attacks(Vec<(PersonKey, Attack)>),
    Post(Channel, Post),
    Stop,
}

pub struct BackupWriter {
    entries: Sender<Entry>,
    thread: JoinHandle<Result<()>>,
}

/// The frame's end of the backup writer's queue.
pub struct BackupQueue {
    entries: Sender<Entry>,
    /// Entries that found it full, behind a disk that had stalled.
    pub lost: u64,
}

impl BackupQueue {
    pub fn hand_in(&mut self, entry: Entry) {
        self.lost += u64::from(self.entries.try_send(entry).is_err());
    }

    pub fn waiting(&self) -> usize {
        self.entries.len()
    }
}

impl BackupWriter {
    pub fn start(records: Arc<Records>) -> Result<Self> {
        let (entries, inbox) = channel::bounded(limits::MAIL);
        let thread = std::thread::Builder::new().name("clerk".into()).spawn(move || work(&records, &inbox));
        let thread =
            thread.map_err(|cause| Error::failed(format!("cannot start the clerk's thread: {cause}")))?;
        Ok(Self { entries, thread })
    }

    pub fn queue(&self) -> BackupQueue {
        BackupQueue { entries: self.entries.clone(), lost: 0 }
    }

    /// Waits for the last write.
    pub fn stop(self) -> Result<()> {
        _ = self.entries.send(Entry::Stop);
        self.thread.join().unwrap_or_else(|_| Err(Error::failed("the latest history was lost")))
    }
}

fn work(records: &Records, inbox: &Receiver<Entry>) -> Result<()> {
    let mut due = Instant::now() + PACE;
    loop {
        match inbox.recv_deadline(due) {
            Ok(Entry::Attacks(attacks)) => records.add_attacks(attacks),
            Ok(Entry::Post(channel, post)) => records.add_post(channel, post),
            Ok(Entry::Stop) | Err(RecvTimeoutError::Disconnected) => {
                return records.flush().map_err(Error::failed);
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        if Instant::now() >= due {
            // The status shows a failure, and the next turn tries again.
            _ = records.flush();
            due = Instant::now() + PACE;
        }
    }
}
