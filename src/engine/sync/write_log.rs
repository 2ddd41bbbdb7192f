//! One areanode's record under `precise`: a lock, a version, and a ring of its latest writes.

use crate::runtime::primitives::{AtomicU64, Cores, Ordering, store_load_order};

/// Enough for ten or more commits in a node while one action is looking at it.
const RING: usize = 32;
const HOLDER_BITS: u32 = 24;

#[derive(Default)]
#[repr(C)]
pub struct WriteLog {
    /// The low 24 bits hold the lock's holder plus one, and the rest count the writes so far.
    state: AtomicU64,
    /// Write number `n` is at `n % RING`.
    ring: [AtomicU64; RING],
}

/// What has happened to a node since a version.
#[derive(Debug, PartialEq, Eq)]
pub enum Since {
    NothingThatMatters,
    /// This write matters.
    Hit(u64),
    /// There were more writes than the ring holds.
    Overflow,
    /// Someone else is committing here, so it is too soon to say.
    Busy,
}

impl WriteLog {
    /// Read before the node's data. A commit that is under way has not counted its writes yet, so
    /// they will be checked later, and there is no need to wait for it.
    #[inline(always)]
    pub fn version(&self, cores: Cores) -> u64 {
        self.state.on(cores).load(Ordering::Acquire) >> HOLDER_BITS
    }

    #[inline(always)]
    pub fn holder(&self, cores: Cores) -> Option<u32> {
        holder_in(self.state.on(cores).load(Ordering::Acquire))
    }

    /// `SeqCst`, as is the load in [`Self::since`]: of two commits that each lock what the other
    /// read, one must find the other's lock.
    #[inline(always)]
    pub fn try_lock(&self, cores: Cores, holder: u32) -> bool {
        let free = self.state.on(cores).load(Ordering::Relaxed) >> HOLDER_BITS << HOLDER_BITS;
        let is_ours = self
            .state
            .on(cores)
            .compare_exchange(free, free | u64::from(holder + 1), Ordering::SeqCst, Ordering::Relaxed)
            .is_ok();
        store_load_order();
        is_ours
    }

    /// For the holder, once the write itself has been made: `Release` lets a reader who finds the
    /// new version trust the data.
    #[inline(always)]
    pub fn append(&self, cores: Cores, write: u64) {
        let state = self.state.on(cores).load(Ordering::Relaxed);
        self.ring[((state >> HOLDER_BITS) % RING as u64) as usize].on(cores).store(write, Ordering::Release);
        self.state.on(cores).store(state.wrapping_add(1 << HOLDER_BITS), Ordering::Release);
    }

    #[inline(always)]
    pub fn unlock(&self, cores: Cores) {
        self.state.on(cores).store(
            self.state.on(cores).load(Ordering::Relaxed) >> HOLDER_BITS << HOLDER_BITS,
            Ordering::Release,
        );
    }

    /// Whether the node is as it was at `version`, and free or held by `asker`: the common case.
    #[inline(always)]
    pub fn is_unchanged(&self, cores: Cores, version: u64, asker: u32) -> bool {
        let change = self.state.on(cores).load(Ordering::SeqCst) ^ version << HOLDER_BITS;
        (change == 0) | (change == u64::from(asker + 1))
    }

    /// Looks through the writes since `version` for one that `matters`.
    pub fn since(&self, version: u64, asker: u32, matters: impl Fn(u64) -> bool) -> Since {
        let state = self.state.load(Ordering::SeqCst);
        if holder_in(state).is_some_and(|holder| holder != asker) {
            return Since::Busy;
        }
        let now = state >> HOLDER_BITS;
        if now.wrapping_sub(version) > RING as u64 {
            return Since::Overflow;
        }
        let hit = (version..now)
            .map(|entry| self.ring[(entry % RING as u64) as usize].load(Ordering::Acquire))
            .find(|&write| matters(write));
        // A write is stored under the lock, so one that overwrote ours has changed the state too.
        if self.state.load(Ordering::Acquire) != state {
            return Since::Busy;
        }
        hit.map_or(Since::NothingThatMatters, Since::Hit)
    }
}

fn holder_in(state: u64) -> Option<u32> {
    (state as u32 & ((1 << HOLDER_BITS) - 1)).checked_sub(1)
}
