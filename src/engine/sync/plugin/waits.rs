//! Finds a deadlock among a script's threads, so that it can be reported with the line at which each one waits.

use crate::runtime::primitives::{Ordering::SeqCst, lock, native};
use std::sync::Mutex;

/// None of it is a step of a simulated core.
#[derive(Default)]
pub(super) struct Waits {
    /// A thread counts each change to shared data after making it, and before it next waits or ends.
    changes: native::AtomicU64,
    threads: Mutex<Vec<State>>,
}

#[derive(Clone)]
enum State {
    Running,
    Waiting(Wait),
    Done,
}

#[derive(Clone, Copy)]
pub(super) struct Wait {
    pub line: usize,
    /// The leaf whose lock it wants. A script's own loop has none.
    pub leaf: Option<i64>,
    /// The count of changes before its latest look.
    pub changes: u64,
    /// How many more looks must find nothing changed before it counts as stuck.
    pub patience: usize,
}

impl Waits {
    pub fn begin_frame(&mut self, threads: usize) {
        *lock(&self.threads) = vec![State::Running; threads];
    }

    pub fn note_change(&self) {
        self.changes.fetch_add(1, SeqCst);
    }

    pub fn changes(&self) -> u64 {
        self.changes.load(SeqCst)
    }

    pub fn note_running(&self, thread: usize) {
        lock(&self.threads)[thread] = State::Running;
    }

    pub fn note_done(&self, thread: usize) {
        lock(&self.threads)[thread] = State::Done;
    }

    /// Comes after each look in vain. If no thread can ever go on, it says who waits where.
    pub fn note_look(&self, thread: usize, mut wait: Wait) -> Option<String> {
        let mut threads = lock(&self.threads);
        if let State::Waiting(last) = threads[thread]
            && last.changes == wait.changes
        {
            wait.patience = last.patience.saturating_sub(1);
        }
        threads[thread] = State::Waiting(wait);
        let (changes, mut stuck) = (self.changes(), Vec::new());
        for (thread, state) in threads.iter().enumerate() {
            match state {
                State::Done => {}
                State::Waiting(wait) if wait.changes == changes && wait.patience == 0 => {
                    stuck.push((thread, wait))
                }
                _ => return None,
            }
        }
        let told = stuck.iter().take(4).map(|(thread, Wait { line, leaf, .. })| match leaf {
            Some(leaf) => format!("thread {thread} waits for leaf {leaf} at line {line}"),
            None => format!("thread {thread} spins at line {line}"),
        });
        let others =
            if stuck.len() > 4 { format!(", and {} more wait", stuck.len() - 4) } else { String::new() };
        Some(format!(
            "deadlock: {}{others}. No thread is left to end the wait",
            Vec::from_iter(told).join(", ")
        ))
    }
}
