//! SimQ: services that pass messages through queues, in which a newer update to an object replaces
//! the one that is still waiting. It knows nothing of the game.
//!
//! A service names the services that it feeds, so consumers are added first and no cycle can form.
//! Loops are closed from outside, by a timer or a post. Any number of services share any number of
//! workers: a worker gives a turn to the first service that has messages and room for its output.
//! No send ever blocks, so one worker is enough, and a queue passes its capacity by at most the
//! output of the turns that were running when it filled.
//!
//! [`Services`] owns its handlers and threads. [`Exchange`] is the same without either, for a caller
//! that has a pool already, or whose handlers borrow.

mod exchange;
mod queue;
mod run_queue;
mod services;
mod spec;

pub use exchange::{Exchange, Inbox, Outbox, Panicked};
pub use services::{Running, Services};
pub use spec::{Placement, ServiceId, Spec, Specs};

use std::time::Duration;

pub trait Message: Send {
    /// The object whose whole state this carries, if it is an update. It then takes the place of a
    /// waiting update to that object. An event, with `None`, is never dropped or reordered.
    fn object(&self) -> Option<u64>;
}

/// What has passed through one service's queues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueStats {
    pub name: &'static str,
    /// Messages that are waiting now, and the most that ever were.
    pub depth: usize,
    pub peak_depth: usize,
    pub received: u64,
    /// Updates and ticks that were replaced by newer ones, and so never handled.
    pub coalesced: u64,
    pub turns: u64,
    /// Spent in turns, summed over workers.
    pub busy: Duration,
}

#[cfg(test)]
mod tests;
