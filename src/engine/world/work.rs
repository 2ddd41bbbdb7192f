//! The kinds of work that the game does between its steps on shared data. A simulated machine has a price for each.

use crate::engine::config::Work;
use crate::runtime::primitives::seam::with_host;

/// Charges a simulated core for some work. Says whether this thread is one.
#[inline(always)]
pub fn charge(work: Work, count: usize) -> bool {
    with_host(|host| host.work(work as usize, count as u64)).is_some()
}
