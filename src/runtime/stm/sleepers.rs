//! Threads that wait in [`retry`](super::Transaction::retry), and the commits that wake them.
//!
//! A sleeper counts itself as a watcher and then looks at the orecs. A writer locks an orec and then looks for watchers. So
//! either the writer wakes the sleeper, or the sleeper finds the orec locked or changed.

use super::engine::CORES;
use super::engine::Engine;
use crate::runtime::primitives::native::Instant;
use crate::runtime::primitives::{AtomicU32, Backoff, Condvar, Mutex, Ordering, fence, past_poison};
use std::sync::Arc;

const MOST_COUNTS: usize = 1024;

pub(super) struct Sleepers {
    asleep: Mutex<Vec<Arc<Sleeper>>>,
    /// How many watch each orec. Several orecs share a count, which can only cost a needless look.
    watchers: Box<[AtomicU32]>,
    count: AtomicU32,
}

struct Sleeper {
    /// Orecs, with the versions that it read.
    watched: Vec<(usize, u64)>,
    woken: Condvar,
}

impl Sleeper {
    fn has_news(&self, engine: &Engine) -> bool {
        self.watched.iter().any(|&(orec, version)| engine.version(orec).0 != version)
    }

    /// A writer that holds a lock may have looked for watchers too early.
    fn may_sleep(&self, engine: &Engine) -> bool {
        self.watched.iter().all(|&(orec, version)| engine.version(orec) == (version, false))
    }
}

impl Sleepers {
    pub fn new(orecs: usize) -> Self {
        let watchers = (0..orecs.min(MOST_COUNTS)).map(|_| AtomicU32::new(0)).collect();
        Self { asleep: Mutex::default(), watchers, count: AtomicU32::new(0) }
    }

    fn watchers_of(&self, orec: usize) -> &AtomicU32 {
        &self.watchers[orec % self.watchers.len()]
    }

    /// Returns when one of the `watched` orecs has another version, or at `deadline`.
    #[cold]
    pub fn sleep(&self, engine: &Engine, watched: Vec<(usize, u64)>, deadline: Option<Instant>) {
        assert!(
            !watched.is_empty() || deadline.is_some(),
            "a transaction that has read nothing would wait in `retry` for ever"
        );
        let (sleeper, mut backoff) =
            (Arc::new(Sleeper { watched, woken: Condvar::new() }), Backoff::default());
        let is_over =
            || sleeper.has_news(engine) || deadline.is_some_and(|deadline| deadline <= Instant::now());
        // Most waits are short, and then neither side should pay for the system's sleep.
        while !backoff.is_ready_to_park() {
            if is_over() {
                return;
            }
            backoff.snooze();
        }
        let counts = || sleeper.watched.iter().map(|&(orec, _)| self.watchers_of(orec)).chain([&self.count]);
        let mut asleep = past_poison(self.asleep.lock());
        asleep.push(sleeper.clone());
        counts().for_each(|count| _ = count.fetch_add(1, Ordering::SeqCst));
        fence(Ordering::SeqCst);
        while !is_over() {
            asleep = match deadline {
                _ if !sleeper.may_sleep(engine) => {
                    drop(asleep);
                    backoff.snooze();
                    past_poison(self.asleep.lock())
                }
                Some(deadline) => {
                    past_poison(
                        sleeper
                            .woken
                            .wait_timeout(asleep, deadline.saturating_duration_since(Instant::now())),
                    )
                    .0
                }
                None => past_poison(sleeper.woken.wait(asleep)),
            };
        }
        asleep.retain(|other| !Arc::ptr_eq(other, &sleeper));
        counts().for_each(|count| _ = count.fetch_sub(1, Ordering::Relaxed));
    }

    /// For a commit that has released the orecs that it has `written`.
    #[inline(always)]
    pub fn wake(&self, engine: &Engine, mut written: impl Iterator<Item = usize>) {
        if self.count.on(CORES).load(Ordering::SeqCst) > 0
            && written.any(|orec| self.watchers_of(orec).load(Ordering::SeqCst) > 0)
        {
            self.wake_those_with_news(engine);
        }
    }

    #[cold]
    fn wake_those_with_news(&self, engine: &Engine) {
        past_poison(self.asleep.lock())
            .iter()
            .filter(|it| it.has_news(engine))
            .for_each(|it| it.woken.notify_one());
    }
}
