//! The steps that can be undone and redone, within a budget of memory.

use super::patch::Patch;
use super::roster::Group;
use std::collections::VecDeque;

/// Names the state after a step. Later steps have greater revisions, and none is used twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

pub struct UndoEntry {
    pub label: &'static str,
    pub patch: Option<Patch>,
    /// Where the quests came from, before and after.
    pub scenario: [Option<String>; 2],
    pub added: Group,
    pub removed: Group,
}

pub struct History {
    steps: VecDeque<(Revision, UndoEntry)>,
    /// How many of the steps are in force. The rest were undone.
    done: usize,
    /// The state before the first step.
    oldest: Revision,
    newest: Revision,
    bytes: usize,
    budget: usize,
}

impl UndoEntry {
    fn bytes(&self) -> usize {
        let players = size_of_val(&self.added[..]) + size_of_val(&self.removed[..]);
        size_of::<Self>() + self.patch.as_ref().map_or(0, Patch::bytes) + players
    }
}

impl History {
    pub fn new(budget: usize) -> Self {
        let start = Revision::default();
        Self { steps: VecDeque::new(), done: 0, oldest: start, newest: start, bytes: 0, budget }
    }

    pub fn push(&mut self, step: UndoEntry) {
        self.forget_undone();
        self.newest.0 += 1;
        self.bytes += step.bytes();
        self.steps.push_back((self.newest, step));
        while self.bytes > self.budget && self.steps.len() > 1 {
            let Some((revision, step)) = self.steps.pop_front() else { break };
            (self.oldest, self.bytes) = (revision, self.bytes - step.bytes());
        }
        self.done = self.steps.len();
    }

    pub fn forget_undone(&mut self) {
        self.bytes -= self.steps.drain(self.done..).map(|(_, step)| step.bytes()).sum::<usize>();
    }

    pub fn last_done(&self) -> Option<&UndoEntry> {
        Some(&self.steps[self.done.checked_sub(1)?].1)
    }

    pub fn next_undone(&self) -> Option<&UndoEntry> {
        self.steps.get(self.done).map(|(_, step)| step)
    }

    pub fn step_back(&mut self) -> Option<&UndoEntry> {
        self.done = self.done.checked_sub(1)?;
        self.next_undone()
    }

    pub fn step_forward(&mut self) -> Option<&UndoEntry> {
        self.next_undone()?;
        self.done += 1;
        self.last_done()
    }

    pub fn revision(&self) -> Revision {
        self.done.checked_sub(1).map_or(self.oldest, |last| self.steps[last].0)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::limits::UNDO_BYTES;

    /// Tries `UNDO_BYTES`.
    #[test]
    fn the_oldest_step_goes_when_one_more_would_not_fit() {
        let step = || UndoEntry {
            label: "",
            patch: None,
            scenario: [None, None],
            added: Group::default(),
            removed: Group::default(),
        };
        // As if the memory were nearly used up by other steps.
        let mut history = History { bytes: UNDO_BYTES - 2 * step().bytes(), ..History::new(UNDO_BYTES) };
        for kept in [1, 2, 2] {
            history.push(step());
            assert_eq!(history.steps.len(), kept);
        }
        assert_eq!(history.bytes(), UNDO_BYTES);
    }
}
