//! What each thread shows the others about its transaction.

use super::super::stats::Cause;
use super::Conflict;
use crate::runtime::primitives::{AtomicU32, AtomicU64, Cores, Ordering};

/// Bits 0 and 1 hold the state. Above them, an active status holds the attempt's number, so that a
/// compare-and-swap meant for one attempt cannot hit the next. An aborted one holds why: the cause
/// in bits 2 and 3, the rival's label in bits 8 to 31, and the orec in the high half.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Status(u64);

impl Status {
    pub const IDLE: Self = Self(0);
    const ACTIVE: u64 = 1;
    /// It can no longer be aborted, and is writing back.
    pub const COMMITTED: Self = Self(2);
    const ABORTED: u64 = 3;

    #[inline]
    pub fn active(attempt: u64) -> Self {
        Self(attempt << 2 | Self::ACTIVE)
    }

    pub fn aborted(cause: Cause, orec: usize, rival: u32) -> Self {
        Self((orec as u64) << 32 | u64::from(rival & 0xff_ffff) << 8 | (cause as u64) << 2 | Self::ABORTED)
    }

    pub fn is_active(self) -> bool {
        self.0 & 3 == Self::ACTIVE
    }

    #[inline]
    pub fn abort_reason(self) -> Option<(Cause, Conflict)> {
        let conflict = Conflict { orec: Some((self.0 >> 32) as usize), rival: Some(self.0 as u32 >> 8) };
        (self.0 & 3 == Self::ABORTED).then(|| (Cause::ALL[(self.0 >> 2 & 3) as usize], conflict))
    }
}

/// All but the status is advisory, and `Relaxed`: a stale value can cost an abort or another round
/// of waiting, but never a wrong result.
#[derive(Default)]
pub struct Descriptor {
    status: AtomicU64,
    /// Lower is older. 0 until the transaction needs an age.
    age: AtomicU64,
    /// The thread that it is waiting for, plus one.
    awaits: AtomicU32,
    /// The caller's name for the transaction, in 24 bits.
    label: AtomicU32,
}

impl Descriptor {
    #[inline(always)]
    pub fn status(&self, cores: Cores) -> Status {
        Status(self.status.on(cores).load(Ordering::SeqCst))
    }

    #[inline(always)]
    pub fn announce(&self, cores: Cores, status: Status) {
        self.status.on(cores).swap(status.0, Ordering::SeqCst);
    }

    /// `Release`: whoever sees this thread idle sees all that its transaction did.
    #[inline(always)]
    pub fn retire(&self, cores: Cores) {
        self.status.on(cores).store(Status::IDLE.0, Ordering::Release);
    }

    #[inline(always)]
    pub fn try_change(&self, cores: Cores, from: Status, to: Status) -> bool {
        self.status.on(cores).compare_exchange(from.0, to.0, Ordering::SeqCst, Ordering::SeqCst).is_ok()
    }

    #[inline(always)]
    pub fn introduce(&self, cores: Cores, label: u32, age: u64) {
        self.label.on(cores).store(label, Ordering::Relaxed);
        self.age.on(cores).store(age, Ordering::Relaxed);
    }

    pub fn label(&self) -> u32 {
        self.label.load(Ordering::Relaxed)
    }

    pub fn age(&self) -> Option<u64> {
        Some(self.age.load(Ordering::Relaxed)).filter(|&age| age != 0)
    }

    pub fn awaits(&self) -> Option<usize> {
        (self.awaits.load(Ordering::Relaxed) as usize).checked_sub(1)
    }

    pub fn set_awaits(&self, thread: Option<usize>) {
        self.awaits.store(thread.map_or(0, |thread| thread as u32 + 1), Ordering::Relaxed);
    }
}
