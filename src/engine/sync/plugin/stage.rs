//! A frame's whole request stage, as a batch strategy runs it.

use super::action::{Action, Progress};
use crate::engine::game::{Choice, Request};
use crate::engine::sync::context::ReleaseOnDrop;
use crate::engine::world::Entity;
use crate::runtime::primitives::{Backoff, Barrier, Instant, Ordering, native};
use crossbeam::atomic::AtomicCell;

/// Where the workers put their requests for each other to see.
pub(super) struct Board {
    /// By player.
    slots: Box<[Slot]>,
    threads: usize,
    barrier: Barrier,
    has_failed: native::AtomicBool,
    committed: native::AtomicUsize,
}

#[derive(Default)]
struct Slot {
    player: native::AtomicU64,
    choice: AtomicCell<Choice>,
    progress: Progress,
}

impl Board {
    pub fn new(players: usize, threads: usize, cores: usize) -> Self {
        let (slots, (has_failed, committed)) =
            ((0..players).map(|_| Slot::default()).collect(), Default::default());
        Self { slots, threads, barrier: Barrier::new(threads, cores), has_failed, committed }
    }
}

/// Unwinds a worker, without a message, because another has panicked with one.
struct Abandoned;

/// One thread's view of a frame's request stage.
pub struct Stage<'a> {
    action: Action<'a>,
    board: &'a Board,
}

impl<'a> Stage<'a> {
    /// `requests` are those that the balancer gave this worker.
    pub(super) fn run(
        action: Action<'a>,
        board: &'a Board,
        requests: &[Request],
        run: impl FnOnce(&mut Self),
    ) {
        let _on_panic = ReleaseOnDrop(|| {
            if std::thread::panicking() {
                board.has_failed.store(true, Ordering::Relaxed);
                board.barrier.break_down();
            }
        });
        // The barrier orders these before every load.
        for request in requests {
            let Slot { player, choice, progress } = &board.slots[request.player.id().index()];
            player.store(request.player.to_bits(), Ordering::Relaxed);
            choice.store((*request).into());
            progress.is_committed.store(false, Ordering::Relaxed);
            progress.aborts.store(0, Ordering::Relaxed);
            progress.began_ns.store(0, Ordering::Relaxed);
        }
        let mut stage = Self { action, board };
        let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            stage.barrier();
            run(&mut stage);
            board.committed.fetch_add(stage.action.log.committed.len(), Ordering::Relaxed);
            let missing =
                stage.meet(|| (board.slots.len() - board.committed.swap(0, Ordering::Relaxed)) as u64);
            assert!(missing == 0, "the strategy left {missing} of the frame's actions uncommitted");
        }));
        if let Some(panic) = ended.err().filter(|panic| !panic.is::<Abandoned>()) {
            std::panic::resume_unwind(panic);
        }
    }

    /// This thread's number, counted from 0.
    pub fn thread(&self) -> usize {
        self.action.thread()
    }

    /// How many threads there are.
    pub fn threads(&self) -> usize {
        self.board.threads
    }

    /// How many actions the frame has: one for each player.
    pub fn actions(&self) -> u32 {
        self.board.slots.len() as u32
    }

    /// The action of the player with this id. Any thread may attempt, abort or commit any action.
    ///
    /// A ticket must be taken and its action committed without another call of this in between. The lanes show an action
    /// on the thread that commits it, so let that be the thread that made the attempt.
    #[inline]
    pub fn action(&mut self, player: u32) -> &mut Action<'a> {
        let Slot { player, choice, progress } = &self.board.slots[player as usize];
        self.action
            .begin_in_batch(choice.load().of(Entity::from_bits(player.load(Ordering::Relaxed))), progress);
        &mut self.action
    }

    /// Waits until every thread has come here. The time counts as idle.
    pub fn barrier(&mut self) {
        self.meet(|| 0);
    }

    fn meet(&mut self, message: impl FnOnce() -> u64) -> u64 {
        let (since, met) = (Instant::now(), self.board.barrier.wait(message));
        self.action.log.idle_ns += since.elapsed().as_nanos() as u64;
        met.unwrap_or_else(|_| std::panic::resume_unwind(Box::new(Abandoned)))
    }

    /// Waits for work, until `is_over` says so. The time counts as idle. `is_over` is as for [`Action::wait`].
    pub fn idle(&mut self, mut is_over: impl FnMut() -> bool) {
        let (since, mut backoff) = (Instant::now(), Backoff::default());
        while !is_over() {
            if self.board.has_failed.load(Ordering::Relaxed) {
                std::panic::resume_unwind(Box::new(Abandoned));
            }
            backoff.snooze();
        }
        self.action.log.idle_ns += since.elapsed().as_nanos() as u64;
    }

    /// As [`Action::count`].
    pub fn count(&mut self, counter: usize, more: u64) {
        self.action.count(counter, more);
    }
}
