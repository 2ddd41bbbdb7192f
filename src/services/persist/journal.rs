//! The action log's thread. The admin stage adds entries to a block in memory, and a few times a
//! second this thread appends that block and syncs it. A slow checkpoint never holds it up.

use super::folder::{Folder, Kind, Name};
use super::log_file::{self, Entry};
use super::monitor::{Mark, Monitor};
use crate::engine::probe::SaveWork;
use crate::error::plain_cause;
use crate::limits;
use crate::runtime::primitives::lock;
use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded};
use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// It leaves the disk most of the second that a crash may cost.
const SYNC_EVERY: Duration = Duration::from_millis(250);
/// A piece of the log is closed once it is this long, so that it can be pruned.
const PIECE_BYTES: usize = 1 << 20;

/// Dropping it writes what is waiting.
pub struct Journal {
    waiting: Arc<Mutex<Batch>>,
    /// The thread ends when the sender is dropped.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

#[derive(Default)]
struct Batch {
    block: Vec<u8>,
    /// Its first step and its last. `None` while it is empty.
    steps: Option<(u64, Mark)>,
    frames: u64,
}

impl Journal {
    pub fn start(folder: Arc<Folder>, epoch: u32, monitor: Arc<Monitor>) -> io::Result<Self> {
        let (waiting, (stop, stopped)) = (Arc::<Mutex<Batch>>::default(), bounded(0));
        let writer = Writer { folder, epoch, monitor, waiting: waiting.clone(), piece: None };
        let thread =
            std::thread::Builder::new().name("action log".into()).spawn(move || writer.run(&stopped))?;
        Ok(Self { waiting, thread: Some((stop, thread)) })
    }

    /// Says whether there was room for the entry, which leaves the world at `frame`.
    pub fn add(&self, entry: &Entry, frame: u64) -> bool {
        let mut batch = lock(&self.waiting);
        if batch.steps.is_none() {
            log_file::clear_block(&mut batch.block);
        }
        let has_room = batch.block.len() + entry.body.len() <= limits::LOG_BACKLOG_BYTES;
        if has_room {
            entry.put(&mut batch.block);
            batch.steps =
                Some((batch.steps.map_or(entry.step, |(first, _)| first), Mark { step: entry.step, frame }));
            batch.frames += u64::from(entry.kind == log_file::FRAME);
        }
        has_room
    }

    pub fn finish(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.finish();
    }
}

struct Writer {
    folder: Arc<Folder>,
    epoch: u32,
    monitor: Arc<Monitor>,
    waiting: Arc<Mutex<Batch>>,
    /// The piece that is open, and its length.
    piece: Option<(File, usize)>,
}

impl Writer {
    fn run(mut self, stopped: &Receiver<()>) {
        let (mut batch, mut start) = (Batch::default(), Instant::now());
        loop {
            let is_last = stopped.recv_deadline(start + SYNC_EVERY) != Err(RecvTimeoutError::Timeout);
            start = Instant::now();
            std::mem::swap(&mut batch, &mut lock(&self.waiting));
            if let Some((first, last)) = batch.steps.take() {
                let written = self.write(first, &mut batch.block);
                let (mut progress, frames) = (self.monitor.lock(), std::mem::take(&mut batch.frames));
                if written.is_ok() {
                    progress.synced = last;
                    progress.log_bytes += batch.block.len() as u64;
                    progress.logged_frames += frames;
                } else {
                    progress.gap = progress.gap.max(last.step);
                }
                progress.log_failure = written
                    .as_ref()
                    .err()
                    .map(|error| format!("the action log cannot be written: {}", plain_cause(error)));
                progress.note_work(
                    SaveWork::LogSync,
                    start,
                    last.frame,
                    written.ok().map(|()| batch.block.len()),
                );
            }
            if is_last {
                return;
            }
        }
    }

    /// A piece on which anything failed is never written to again: after a failed sync, the system
    /// may have dropped the data and still report the next one as a success.
    fn write(&mut self, first_step: u64, block: &mut [u8]) -> io::Result<()> {
        log_file::seal_block(block);
        let (mut file, length) = match self.piece.take() {
            Some(piece) => piece,
            None => {
                let name = Name { epoch: self.epoch, step: first_step, kind: Kind::Log };
                (self.folder.create_log(name, &log_file::file_head())?, 0)
            }
        };
        self.folder.append(&mut file, Kind::Log, block)?;
        self.piece = Some((file, length + block.len())).filter(|&(_, length)| length < PIECE_BYTES);
        Ok(())
    }
}
