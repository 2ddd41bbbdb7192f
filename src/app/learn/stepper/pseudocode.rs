//! A few lines that say what a strategy does, so that the stepper can show where each thread is. Nothing runs them.

use super::Stepper;
use crate::engine::sync::YieldPoint;

/// The steps that belong to a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    None,
    Lock,
    Read,
    Write,
    Commit,
    Validate,
    WriteBack,
    Unlock,
}

use Part::{Commit, Lock, Read, Unlock, Validate, Write, WriteBack};

const READ: (Part, &str) = (Read, "read the world");
const WRITE: (Part, &str) = (Write, "write to the world");
const HOLD_BACK: (Part, &str) = (Write, "hold each write back");

fn lines_of(strategy: &str) -> &'static [(Part, &'static str)] {
    match strategy {
        "none" => &[READ, WRITE],
        "global-lock" => &[(Lock, "lock the world"), READ, WRITE, (Unlock, "unlock the world")],
        "locks" => &[
            (Part::None, "for each leaf that the action could reach:"),
            (Lock, "    lock the leaf"),
            READ,
            WRITE,
            (Unlock, "unlock every leaf"),
        ],
        "rw-locks" => &[
            (Lock, "share each leaf that the action could reach"),
            READ,
            HOLD_BACK,
            (Commit, "upgrade the leaves that are written in"),
            (Part::None, "    if that stalls: abort, lock them all alone"),
            (WriteBack, "write back"),
            (Unlock, "unlock every leaf"),
        ],
        "stm" => &[
            (Read, "read, and note each ownership record"),
            HOLD_BACK,
            (Commit, "lock the records of the writes"),
            (Validate, "if a read is out of date: abort, start again"),
            (WriteBack, "write back, and unlock"),
        ],
        "precise" => &[
            (Read, "read, and note each box with its leaf's version"),
            HOLD_BACK,
            (Commit, "lock the leaves that are written in"),
            (Validate, "if a newer write is in a box: abort, start again"),
            (WriteBack, "write back, log the writes, and unlock"),
        ],
        "wound-wait" => &[
            (Read, "lock the cells to read, then read"),
            (Write, "lock the cells to write, and hold the write back"),
            (Part::None, "    a younger holder is wounded, an older awaited"),
            (Commit, "take a ticket"),
            (WriteBack, "write back, and unlock"),
        ],
        "norec" => &[
            (Read, "read, and log the value"),
            (Part::None, "    if others have committed: compare all values"),
            HOLD_BACK,
            (Commit, "take the sequence lock, or compare again"),
            (WriteBack, "write back, and unlock"),
        ],
        "tictoc" => &[
            (Read, "read, and note each cell's timestamps"),
            HOLD_BACK,
            (Commit, "lock the writes, and find a commit time"),
            (Part::None, "    if a read does not hold then: abort"),
            (WriteBack, "write back, stamp, and unlock"),
        ],
        _ => &[READ, HOLD_BACK, (Commit, "settle any conflict"), (WriteBack, "write back")],
    }
}

impl Stepper {
    /// The strategy's script, or else its pseudocode.
    pub fn listing(&self) -> Vec<&str> {
        match &self.setup.options.scripts.sync {
            Some(script) => script.text.lines().collect(),
            None => lines_of(self.info.name).iter().map(|line| line.1).collect(),
        }
    }

    /// Where in the [`listing`](Self::listing) the thread is, counted from 0, unless it has ended.
    pub fn place_in_listing(&self, thread: usize) -> Option<usize> {
        let next = self.threads[thread].next?;
        if self.setup.options.scripts.sync.is_some() {
            return self.line(thread)?.checked_sub(1);
        }
        let steps = std::iter::once(next).chain(self.entries_of(thread).rev().map(|entry| entry.step));
        let part = steps.into_iter().find_map(|step| match step {
            YieldPoint::Lock(_) => Some(Lock),
            YieldPoint::Query(_) | YieldPoint::Read(_) => Some(Read),
            YieldPoint::Write(..) | YieldPoint::Move(..) => Some(Write),
            YieldPoint::Commit => Some(Commit),
            YieldPoint::Validate => Some(Validate),
            YieldPoint::WriteBack => Some(WriteBack),
            YieldPoint::Unlock => Some(Unlock),
            _ => None,
        });
        Some(lines_of(self.info.name).iter().position(|line| Some(line.0) == part).unwrap_or(0))
    }
}
