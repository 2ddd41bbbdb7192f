//! The seam at which a simulator takes the place of real cores.
//!
//! While a thread runs a simulation, the primitives tell its [`Host`] of every step, just before they take it.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// How a step uses shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    /// A read-modify-write, whether or not it changes the value.
    Update,
}

/// A machine of simulated cores, as the core that is running sees it. Other cores may run inside a call only where
/// that is said.
pub trait Host {
    /// One atomic operation. Other cores may run first.
    fn step(&self, access: Access, address: usize);
    /// The same for a part of some work that is priced as a whole, so only its cache line costs anything.
    fn touch(&self, access: Access, address: usize);
    /// The update that was just announced has changed the value.
    fn note_change(&self, address: usize);
    /// More cache lines that the last step loads. If they `are_words`, going through each has a price of its own.
    fn read_lines(&self, addresses: &mut dyn Iterator<Item = usize>, are_words: bool);
    fn fence(&self);
    /// A round of a wait: so many pause instructions.
    fn spin(&self, pauses: u32);
    /// A round of a long wait. Other cores run until one changes what this round has loaded.
    fn yield_core(&self);
    /// Work on nothing that is shared, of a kind that the caller has a price for.
    fn work(&self, kind: usize, count: u64);
    /// The program has got something done for good. Cores that go on and on without that are in a livelock.
    fn note_progress(&self);
    /// Returns to whoever steps the cores by hand.
    fn hold(&self);
    fn now(&self) -> std::time::Instant;
    /// This core's time in [`Self::work`] so far.
    fn worked_ps(&self) -> u64;
}

/// The threads that are running a simulation. Looking at it is cheaper than looking at a thread-local. `Relaxed`: only
/// a thread that has counted itself needs to see that it is not 0.
static SIMULATING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static HOST: Cell<Option<NonNull<dyn Host>>> = const { Cell::new(None) };
}

/// What code may run on. Code that is compiled for real cores alone pays nothing for the seam.
#[derive(Clone, Copy)]
pub struct Cores {
    may_be_simulated: bool,
}

impl Cores {
    pub const ANY: Self = Self::real_unless(true);

    pub const fn real_unless(may_be_simulated: bool) -> Self {
        Self { may_be_simulated }
    }

    /// False only if this thread is surely not simulating.
    #[inline(always)]
    pub(super) fn may_simulate(self) -> bool {
        self.may_be_simulated && SIMULATING.load(Relaxed) > 0
    }
}

/// Calls `call` if this thread is running a simulation.
#[inline(always)]
pub fn with_host<R>(call: impl FnOnce(&dyn Host) -> R) -> Option<R> {
    #[cold]
    #[inline(never)]
    fn look<R>(call: impl FnOnce(&dyn Host) -> R) -> Option<R> {
        // SAFETY: `replace_host` takes the pointer away again before its borrow ends, and `simulate`'s caller has
        // promised that no call which is suspended here goes on after the host has gone.
        HOST.get().map(|host| call(unsafe { host.as_ref() }))
    }
    if Cores::ANY.may_simulate() { look(call) } else { None }
}

/// Whether other cores use this one's thread-locals.
pub fn shares_its_thread() -> bool {
    with_host(|_| ()).is_some()
}

/// Runs `work` with its steps told to `host`.
///
/// # Safety
/// A coroutine that `host` suspends must be resumed or unwound while `host` is alive.
pub unsafe fn simulate<R>(host: &(dyn Host + 'static), work: impl FnOnce() -> R) -> R {
    struct Counted;

    impl Drop for Counted {
        fn drop(&mut self) {
            SIMULATING.fetch_sub(1, Relaxed);
        }
    }

    SIMULATING.fetch_add(1, Relaxed);
    let _counted = Counted;
    replace_host(Some(NonNull::from(host)), work)
}

/// Runs `work` in no simulated time, and with no other core running meanwhile.
#[inline]
pub fn unsimulated<R>(work: impl FnOnce() -> R) -> R {
    replace_host(None, work)
}

#[inline]
fn replace_host<R>(host: Option<NonNull<dyn Host>>, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<NonNull<dyn Host>>);

    impl Drop for Restore {
        fn drop(&mut self) {
            HOST.set(self.0);
        }
    }

    let _restore = Restore(HOST.replace(host));
    work()
}

/// For a [`Host`], which tells cache lines apart by it.
#[inline(always)]
pub fn address_of<T>(shared: &T) -> usize {
    std::ptr::from_ref(shared).addr()
}
