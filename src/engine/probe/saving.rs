//! How the saving of a world is going.

use crate::engine::config::CheckpointAlgorithm;
use std::ops::Range;
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SaveStatus {
    pub folder: PathBuf,
    /// The subfolder that holds the world which this one replaced.
    pub replaced: Option<PathBuf>,
    /// The frame that a crash now would come back to.
    pub safe_frame: u64,
    /// Of the newest checkpoint on the disk.
    pub checkpoint_frame: u64,
    /// Why the disk is not keeping up, while it is not.
    pub problem: Option<String>,
    pub log_bytes: u64,
    pub logged_frames: u64,
    /// Of each algorithm that has been in force.
    pub tallies: Vec<(CheckpointAlgorithm, SaveTally)>,
    /// By id: whether the algorithm's flags mark the entity as changed.
    pub dirty: Vec<bool>,
    /// The latest, in the order in which they ended.
    pub spans: Vec<SaveSpan>,
}

/// Sums over the time that one algorithm was in force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SaveTally {
    pub begun: u64,
    pub skipped: u64,
    pub written: u64,
    pub pause_ns: u64,
    pub longest_pause_ns: u64,
    pub bytes: u64,
    pub frames: u64,
    /// Spent in the admin stage on updating records and on the log's entry.
    pub frame_ns: u64,
    /// The latest sizes, of all that the algorithm holds and of one copy of the records.
    pub memory_bytes: usize,
    pub state_bytes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveSpan {
    pub work: SaveWork,
    /// Since saving began.
    pub time_ns: Range<u64>,
    pub frame: u64,
    pub bytes: u64,
    pub has_failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveWork {
    /// The admin stage began a checkpoint.
    Pause,
    /// It found the writer busy.
    Skip,
    /// The writer wrote every record.
    Full,
    /// It wrote those that had changed.
    Delta,
    /// It merged the changes with the files before them, into a full checkpoint.
    Compaction,
    /// The log's thread appended and synced.
    LogSync,
}
