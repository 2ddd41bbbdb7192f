//! A world's folder: the names of its files, its lock, and every operation that changes it.

use crate::error::{Error, Result, plain_cause};
use crate::services::formats::open_for_locking;
use crate::services::formats::private::sync_folder;
use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

const LOCK: &str = "synquake.lock";
/// A checkpoint that is being written. The lock makes one name enough.
const UNFINISHED: &str = "checkpoint.tmp";

/// Names sort from the oldest to the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    /// Each process that takes over the folder counts this up, and starts again at step 0. So what an
    /// earlier one logged beyond the point of recovery can never be taken for what follows that point.
    pub epoch: u32,
    /// Of a checkpoint, the last step that it holds. Of a piece of the log, the first.
    pub step: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Log,
    Delta,
    Full,
}

impl Name {
    pub fn within(self, folder: &Path) -> PathBuf {
        folder.join(self.to_string())
    }

    fn parse(text: &str) -> Option<Self> {
        let (epoch, rest) = text.split_once('-')?;
        let (epoch, step) = (epoch.parse().ok()?, rest.split_once('.')?.0.parse().ok()?);
        let names = [Kind::Log, Kind::Delta, Kind::Full].map(|kind| Self { epoch, step, kind });
        names.into_iter().find(|name| name.to_string() == text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extension = match self.kind {
            Kind::Log => "log",
            Kind::Delta => "delta",
            Kind::Full => "full",
        };
        write!(formatter, "{:06}-{:012}.{extension}", self.epoch, self.step)
    }
}

/// The world's files, oldest first. Any others in the folder are never touched.
pub fn list(path: &Path) -> Result<Vec<Name>> {
    let entries = fs::read_dir(path).map_err(|error| unusable(path, &error))?.flatten();
    // Reading a pipe of such a name would never end.
    let files =
        entries.filter(|entry| entry.metadata().map_or(true, |it| it.is_file() || entry.path().is_file()));
    let mut names: Vec<Name> = files.filter_map(|entry| Name::parse(entry.file_name().to_str()?)).collect();
    names.sort_unstable();
    Ok(names)
}

/// The pieces of the log that may hold steps after `checkpoint`, in its epoch.
pub fn logs_after(names: &[Name], checkpoint: Name) -> Vec<Name> {
    let mut logs: Vec<Name> = names
        .iter()
        .copied()
        .filter(|name| (name.kind, name.epoch) == (Kind::Log, checkpoint.epoch))
        .collect();
    let begun = logs.partition_point(|log| log.step <= checkpoint.step.saturating_add(1));
    logs.split_off(begun.saturating_sub(1))
}

pub fn is_same_folder(one: &Path, other: &Path) -> bool {
    one == other || one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn unusable(path: &Path, error: &io::Error) -> Error {
    let is_file = path.exists() && !path.is_dir();
    Error::file(
        path,
        None,
        if is_file { "this is a file, and a saved world is a folder".into() } else { plain_cause(error) },
    )
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Write,
    Sync,
    Rename,
    SyncFolder,
    Remove,
}

/// Asked before each operation on a file of some kind, which it may delay or fail. Tests are the disk's faults through it.
pub type Obstacle = Box<dyn Fn(Operation, Kind) -> io::Result<()> + Send + Sync>;

/// A folder that this process alone may write to. The system frees the lock however the process ends.
pub struct Folder {
    path: PathBuf,
    lock: File,
    is_cut_off: AtomicBool,
    pub obstacle: Option<Obstacle>,
}

impl Folder {
    pub fn create(path: &Path) -> Result<Self> {
        let whole = std::path::absolute(path).map_err(|error| unusable(path, &error))?;
        let missing = whole.ancestors().take_while(|folder| !folder.exists()).count();
        fs::create_dir_all(path).map_err(|error| unusable(path, &error))?;
        // A new folder is an entry in its parent, which a power cut could lose like any other.
        whole
            .ancestors()
            .skip(1)
            .take(missing)
            .try_for_each(sync_folder)
            .map_err(|error| unusable(path, &error))?;
        Self::lock(path)
    }

    pub fn lock(path: &Path) -> Result<Self> {
        let refusal = |cause: String| Error::file(path, None, cause);
        let lock = open_for_locking(&path.join(LOCK))
            .map_err(|error| Error::unwritable(path, plain_cause(&error)))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                refusal("this world is in use: a running SynQuake is saving to it".into())
            }
            TryLockError::Error(error) => refusal(format!("cannot be locked: {}", plain_cause(&error))),
        })?;
        Ok(Self { path: path.into(), lock, is_cut_off: AtomicBool::new(false), obstacle: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// From now on every operation fails.
    pub fn cut_off(&self) {
        self.is_cut_off.store(true, Ordering::SeqCst);
    }

    fn attempt(&self, operation: Operation, kind: Kind) -> io::Result<()> {
        self.obstacle.as_ref().map_or(Ok(()), |obstacle| obstacle(operation, kind))?;
        if self.is_cut_off.load(Ordering::SeqCst) {
            Err(io::Error::other("saving was cut off"))
        } else {
            Ok(())
        }
    }

    /// The file has its name only once it is whole, and is there for good when this returns.
    pub fn write_checkpoint(&self, name: Name, bytes: &[u8]) -> io::Result<()> {
        let unfinished = self.path.join(UNFINISHED);
        let write = || {
            self.attempt(Operation::Create, name.kind)?;
            self.append(&mut File::create(&unfinished)?, name.kind, bytes)?;
            self.attempt(Operation::Rename, name.kind)?;
            fs::rename(&unfinished, name.within(&self.path))?;
            self.sync(name.kind)
        };
        // On a full disk, half a checkpoint would take the room that the log needs.
        write().inspect_err(|_| _ = fs::remove_file(&unfinished))
    }

    pub fn create_log(&self, name: Name, bytes: &[u8]) -> io::Result<File> {
        self.attempt(Operation::Create, name.kind)?;
        let mut file = File::create_new(name.within(&self.path))?;
        let written = self.append(&mut file, name.kind, bytes).and_then(|()| self.sync(name.kind));
        // Or a disk that stays full would gather an empty file at every attempt.
        written.inspect_err(|_| _ = self.remove(name)).map(|()| file)
    }

    /// Writes and syncs.
    pub fn append(&self, file: &mut File, kind: Kind, bytes: &[u8]) -> io::Result<()> {
        // A write that is stopped leaves a part behind, as a real one may.
        self.attempt(Operation::Write, kind)
            .inspect_err(|_| _ = file.write_all(&bytes[..bytes.len() / 2]))?;
        file.write_all(bytes)?;
        self.attempt(Operation::Sync, kind)?;
        file.sync_data()
    }

    fn sync(&self, kind: Kind) -> io::Result<()> {
        self.attempt(Operation::SyncFolder, kind)?;
        sync_folder(&self.path)
    }

    fn remove(&self, name: Name) -> io::Result<()> {
        self.attempt(Operation::Remove, name.kind)?;
        fs::remove_file(name.within(&self.path))
    }

    /// Copies the world to the first free subfolder `replaced-N`, which has its name only once it is whole.
    /// `finish` adds the files that are not the checkpoints' or the log's.
    pub fn set_aside(&self, finish: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let failed = |error: io::Error| {
            Error::unwritable(
                &self.path,
                format!("the world could not be set aside, so it stays: {}", plain_cause(&error)),
            )
        };
        self.attempt(Operation::Create, Kind::Full).map_err(failed)?;
        let copy = tempfile::Builder::new().prefix(".synquake-").tempdir_in(&self.path).map_err(failed)?;
        for name in list(&self.path)? {
            let to = name.within(copy.path());
            let synced = || File::options().append(true).open(&to)?.sync_all();
            fs::copy(name.within(&self.path), &to).and_then(|_| synced()).map_err(failed)?;
        }
        finish(copy.path())?;
        let mut names = (1..).map(|number: u32| self.path.join(format!("replaced-{number}")));
        let kept = names.find(|path| !path.exists()).expect("a folder cannot hold every number");
        sync_folder(copy.path()).and_then(|()| fs::rename(copy.path(), &kept)).map_err(failed)?;
        sync_folder(&self.path).map_err(failed).map(|()| kept)
    }

    /// Removes what recovery from `oldest`, a full checkpoint, does not need. What stays is tried again next time.
    pub fn prune(&self, oldest: Name) {
        let names = list(&self.path).unwrap_or_default();
        let needed = logs_after(&names, oldest);
        // Newest first, so that no delta is ever left without its parent.
        for &name in names.iter().rev().filter(|&name| *name < oldest && !needed.contains(name)) {
            _ = self.remove(name);
        }
    }
}

/// Closing is not enough while a child process that was just forked still shares the file.
impl Drop for Folder {
    fn drop(&mut self) {
        _ = self.lock.unlock();
    }
}
