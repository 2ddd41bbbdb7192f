//! The checkpoint writer's work: full checkpoints, deltas on them, compaction and pruning.

use super::checkpoint_file::{self, Fault, Head, MOST_DELTAS, Parent};
use super::folder::{Folder, Kind, Name};
use super::monitor::{Mark, Monitor};
use crate::engine::probe::SaveWork;
use crate::error::plain_cause;
use crate::runtime::checkpoint::Checkpoint;
use std::io;
use std::sync::Arc;
use std::time::Instant;

/// Deltas are compacted once they take this many times the room of their base.
const DELTA_SHARE: usize = 4;

pub struct Archive {
    folder: Arc<Folder>,
    epoch: u32,
    monitor: Arc<Monitor>,
    /// The newest full checkpoint that is thought to be sound.
    base: Option<Name>,
    /// What a delta would follow.
    chain: Option<Chain>,
}

struct Chain {
    last: Name,
    parent: Parent,
    deltas: usize,
    bytes_left: usize,
}

impl Archive {
    pub fn new(folder: Arc<Folder>, epoch: u32, monitor: Arc<Monitor>, base: Option<Name>) -> Self {
        Self { folder, epoch, monitor, base, chain: None }
    }

    pub fn write(&mut self, step: u64, head: &Head, records: &mut Checkpoint<u64>) -> io::Result<()> {
        let (start, frame) = (Instant::now(), head.summary.frame);
        let chain = self.chain.take().filter(|_| !records.is_full());
        let work = match &chain {
            None => SaveWork::Full,
            Some(chain) if chain.deltas < MOST_DELTAS && chain.bytes_left > 0 => SaveWork::Delta,
            Some(_) => SaveWork::Compaction,
        };
        let name = Name {
            epoch: self.epoch,
            step,
            kind: if work == SaveWork::Delta { Kind::Delta } else { Kind::Full },
        };
        let file = match &chain {
            Some(chain) if work == SaveWork::Compaction => self.compact(chain.last, name, head, records),
            _ => Ok(checkpoint_file::encode(name, head, chain.as_ref().map(|chain| &chain.parent), records)),
        };
        let written = file.and_then(|file| self.folder.write_checkpoint(name, &file).map(|()| file.len()));
        if let Ok(bytes) = written {
            self.follow(name, head, chain, bytes);
        }

        let mut progress = self.monitor.lock();
        if let Ok(bytes) = written {
            progress.checkpoint = Some(Mark { step, frame });
            let tally = progress.tally(head.setup.options.checkpoint);
            (tally.written, tally.bytes) = (tally.written + 1, tally.bytes + bytes as u64);
        }
        progress.checkpoint_failure = written
            .as_ref()
            .err()
            .map(|error| format!("a checkpoint cannot be written: {}", plain_cause(error)));
        progress.note_work(work, start, frame, written.as_ref().ok().copied());
        written.map(drop)
    }

    /// The earlier records come back from the disk, so that no further copy of the state stays in memory.
    fn compact(
        &mut self,
        last: Name,
        name: Name,
        head: &Head,
        changes: &mut Checkpoint<u64>,
    ) -> io::Result<Vec<u8>> {
        let entities = (head.summary.players + head.summary.apples) as usize;
        let loaded = checkpoint_file::load(self.folder.path(), last).and_then(|image| {
            Some(image.records)
                .filter(|records| records.len() == entities)
                .ok_or(Fault::Damaged(last, String::new()))
        });
        let mut records = loaded.map_err(|(Fault::Damaged(name, _) | Fault::Newer(name, _))| {
            // The checkpoint before it must now stay until there are two sound ones again.
            self.base = None;
            io::Error::other(format!("{name} was damaged after it was written"))
        })?;
        changes.for_each(|(index, record)| records[index] = record);
        Ok(checkpoint_file::encode(name, head, None, records.into_iter().enumerate()))
    }

    /// Takes a file that is now on the disk as the newest. Two full checkpoints always stay, with all
    /// that follows the older, so that damage to any one file leaves a way back.
    fn follow(&mut self, last: Name, head: &Head, chain: Option<Chain>, bytes: usize) {
        let parent = Parent { step: last.step, map: head.summary.map.clone() };
        self.chain = Some(match chain.filter(|_| last.kind == Kind::Delta) {
            Some(chain) => Chain {
                last,
                parent,
                deltas: chain.deltas + 1,
                bytes_left: chain.bytes_left.saturating_sub(bytes),
            },
            None => {
                self.base.replace(last).into_iter().for_each(|older| self.folder.prune(older));
                Chain { last, parent, deltas: 0, bytes_left: DELTA_SHARE * bytes }
            }
        });
    }
}
