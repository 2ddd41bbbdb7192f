//! The choices that shape a transactional memory.

/// When conflicts are found. The first four are libTM's, from the most eager to the laziest. Under
/// them a reader leaves a mark, and a writer deals with the readers that it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Protocol {
    /// Readers and writers exclude each other from their first access.
    Pessimistic(Readers),
    /// A reader waits for an earlier writer, but a writer deals with earlier readers only at commit.
    PartlyReadOptimistic(Readers),
    /// Only writers exclude each other from their first access.
    ReadOptimistic(Readers),
    /// All is settled at commit.
    Optimistic(Readers),
    /// Readers leave no mark, and check versions against a global clock instead.
    Tl2,
}

/// What a writer does about the readers of what it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// It waits until they have finished.
    Wait,
    /// It aborts them.
    Abort,
}

/// Which of two transactions gives way. In a cycle of waits, the youngest always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contention {
    /// Whoever holds the lock wins, and an aborted transaction pauses longer each time.
    Backoff,
    /// The one that began first wins. A transaction keeps its age when it is retried.
    OlderWins,
}

/// How a [`Stm`](super::Stm) works. The default is libTM's: optimistic, and readers are aborted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// When conflicts are found.
    pub protocol: Protocol,
    /// Who gives way.
    pub contention: Contention,
    /// After a conflict, [`Worker::in_steps`](super::Worker::in_steps) keeps the steps that it did not touch.
    pub partial_rollback: bool,
    /// How many transactions can run at once, and how many [`Worker`](super::Worker)s can exist: from 1 to
    /// [`Config::MOST_WORKERS`]. Further transactions wait for their turn.
    pub workers: usize,
    /// How many ownership records there are. Variables past this number share one with an earlier
    /// variable, which can add conflicts but never hides one.
    pub units: usize,
}

impl Config {
    /// The most that [`Config::workers`] can be.
    pub const MOST_WORKERS: usize = 64;
}

impl Default for Config {
    fn default() -> Self {
        Self {
            protocol: Protocol::Optimistic(Readers::Abort),
            contention: Contention::Backoff,
            partial_rollback: false,
            workers: 8,
            units: 1 << 16,
        }
    }
}
