//! An array of records with a writer's thread of its own.

use super::pass::Checkpoint;
use super::store::{Algorithm, Store};
use super::{Pod, file};
use crossbeam::channel::{Receiver, Sender, bounded};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Says whether every record was taken.
type Job = Box<dyn FnOnce() -> io::Result<bool> + Send>;

/// An array of records of any `Copy` type, which one thread updates while another writes checkpoints.
///
/// Dropping it waits for the checkpoint that is being written.
pub struct Checkpointer<T> {
    store: Store<T>,
    len: usize,
    /// `None` only while it is dropped.
    writer: Option<(Sender<Job>, JoinHandle<()>)>,
    outcomes: Receiver<io::Result<bool>>,
    /// A checkpoint was begun whose outcome has not been received.
    is_writing: bool,
    must_be_full: bool,
    /// The records as of the last checkpoint, if [`Self::save`] made that. The writer lays the next one over them.
    saved: Option<Arc<Mutex<Vec<T>>>>,
    stats: Stats,
}

/// What a [`Checkpointer`] has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Checkpoints that were begun.
    pub begun: u64,
    /// Those that were asked for while the writer was busy.
    pub skipped: u64,
    /// How long the latest to begin held up its caller, with waking the writer.
    pub pause: Duration,
    /// Memory for all copies of the records, and for the flags.
    pub bytes: usize,
}

impl<T: Copy + Send + Sync + 'static> Checkpointer<T> {
    /// Takes over `records`, and starts the writer's thread.
    ///
    /// # Errors
    /// The thread could not be started.
    pub fn new(algorithm: Algorithm, records: Vec<T>) -> io::Result<Self> {
        let ((jobs, inbox), (outbox, outcomes)) = (bounded::<Job>(1), bounded(1));
        let thread = std::thread::Builder::new().name("checkpoint writer".into()).spawn(move || {
            for job in inbox {
                let outcome = catch_unwind(AssertUnwindSafe(job));
                _ = outbox.send(outcome.unwrap_or_else(|_| Err(io::Error::other("the writer panicked"))));
            }
        })?;
        Ok(Self {
            len: records.len(),
            store: Store::new(algorithm, records),
            writer: Some((jobs, thread)),
            outcomes,
            is_writing: false,
            must_be_full: true,
            saved: None,
            stats: Stats::default(),
        })
    }

    /// Starts again with other records or another algorithm, without waiting. A checkpoint that is
    /// being written is not disturbed, and the next one is full.
    pub fn reset(&mut self, algorithm: Algorithm, records: Vec<T>) {
        (self.len, self.must_be_full) = (records.len(), true);
        self.store = Store::new(algorithm, records);
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The current value of a record.
    ///
    /// # Panics
    /// There is no such record.
    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.store.get(index)
    }

    /// Updates a record. No checkpoint that has begun will see this.
    ///
    /// # Panics
    /// There is no such record.
    #[inline]
    pub fn set(&mut self, index: usize, record: T) {
        self.store.set(index, record);
    }

    /// Whether a record was set since the last checkpoint began. [`Algorithm::Naive`] keeps no flags,
    /// and says so of every record.
    ///
    /// # Panics
    /// There is no such record.
    pub fn is_dirty(&self, index: usize) -> bool {
        assert!(index < self.len, "there is no record {index} among {}", self.len);
        self.store.is_dirty(index)
    }

    /// Whether a checkpoint is being written.
    pub fn is_busy(&self) -> bool {
        self.is_writing && self.outcomes.is_empty()
    }

    /// Begins a checkpoint of the records as they are now, and runs `write` on the writer's thread.
    /// If the writer is busy, the checkpoint is skipped and counted, and the answer is `false`.
    ///
    /// The first checkpoint is full. So is the one after a `write` that failed, panicked or left
    /// records untaken, and its pause may then grow with the array under any algorithm.
    pub fn begin(
        &mut self,
        write: impl FnOnce(&mut Checkpoint<T>) -> io::Result<()> + Send + 'static,
    ) -> bool {
        if self.is_busy() {
            self.stats.skipped += 1;
            return false;
        }
        let start = Instant::now();
        self.saved = None;
        // The full checkpoint that follows makes up for a failure.
        _ = self.wait();
        let mut checkpoint = self.store.begin(std::mem::take(&mut self.must_be_full));
        let job = Box::new(move || write(&mut checkpoint).map(|()| checkpoint.len() == 0));
        self.is_writing = self.writer.as_ref().is_some_and(|(jobs, _)| jobs.send(job).is_ok());
        (self.stats.begun, self.stats.pause) = (self.stats.begun + 1, start.elapsed());
        true
    }

    /// Waits until the writer is idle.
    ///
    /// # Errors
    /// The latest checkpoint failed. That is reported once.
    pub fn wait(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.is_writing) {
            return Ok(());
        }
        let outcome = self.outcomes.recv().unwrap_or_else(|gone| Err(io::Error::other(gone)));
        self.must_be_full |= !matches!(outcome, Ok(true));
        outcome.map(drop)
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        Stats { bytes: self.store.bytes(), ..self.stats }
    }
}

impl<T: Pod + Send + Sync> Checkpointer<T> {
    /// As [`begin`](Self::begin), with a writer that replaces the file at `path`. After a crash at any moment, the file is
    /// the old checkpoint or the new one. [`wait`](Self::wait) tells whether it was written.
    ///
    /// The writer keeps one more copy of the records, so that the pause stays as short as the algorithm's own.
    pub fn save(&mut self, path: impl Into<PathBuf>) -> bool {
        let (path, saved) = (path.into(), self.saved.clone());
        self.must_be_full |= saved.is_none() && !self.is_busy();
        let saved = saved.unwrap_or_default();
        let records = saved.clone();
        let has_begun = self.begin(move |checkpoint| {
            let mut records = crate::runtime::primitives::lock(&records);
            if checkpoint.is_full() {
                *records = checkpoint.map(|(_, record)| record).collect();
            }
            checkpoint.for_each(|(index, record)| records[index] = record);
            file::write(&path, &records)
        });
        if has_begun {
            self.saved = Some(saved);
        }
        has_begun
    }

    /// Starts from the records in a file that [`save`](Self::save) has written.
    ///
    /// # Errors
    /// The file cannot be read, is damaged, or has records of another size.
    pub fn restore(algorithm: Algorithm, path: impl AsRef<Path>) -> io::Result<Self> {
        Self::new(algorithm, file::read(path.as_ref())?)
    }
}

impl<T> Drop for Checkpointer<T> {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.writer.take() {
            drop(jobs);
            _ = thread.join();
        }
    }
}

impl<T> std::fmt::Debug for Checkpointer<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Checkpointer").field("len", &self.len).finish_non_exhaustive()
    }
}
