//! Which cores hold each cache line, under an invalidating protocol such as MESI.
//!
//! Caches never fill, and the first core to touch a line finds it at hand. So an address serves only to tell one line
//! from another, and where the allocator put things changes no figure.

use super::Costs;
use std::collections::HashMap;

const LINE_SHIFT: u32 = 6;
const LINES_PER_PAGE: usize = 64;
/// Pages that can be found without hashing.
const RECENT_PAGES: usize = 512;

#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    /// A bit for each core that has a copy.
    holders: u64,
    /// When the last write has its turn with the line. A line is passed to one writer at a time.
    pub free_at: u64,
    /// A bit for each core that may be asleep until the line changes.
    pub sleepers: u64,
    pub changes: u32,
}

pub(super) struct Caches {
    pub lines: Vec<Line>,
    /// Where each page's lines begin.
    pages: HashMap<usize, usize>,
    recent: Box<[(usize, usize); RECENT_PAGES]>,
}

impl Default for Caches {
    fn default() -> Self {
        Self { lines: Vec::new(), pages: HashMap::new(), recent: Box::new([(usize::MAX, 0); RECENT_PAGES]) }
    }
}

impl Caches {
    /// Of the line in `lines`.
    #[inline]
    pub fn index_of(&mut self, address: usize) -> usize {
        let (page, line) =
            ((address >> LINE_SHIFT) / LINES_PER_PAGE, (address >> LINE_SHIFT) % LINES_PER_PAGE);
        if self.recent[page % RECENT_PAGES].0 != page {
            self.recall(page);
        }
        self.recent[page % RECENT_PAGES].1 + line
    }

    #[cold]
    fn recall(&mut self, page: usize) {
        let first = *self.pages.entry(page).or_insert(self.lines.len());
        self.lines.resize(self.lines.len().max(first + LINES_PER_PAGE), Line::default());
        self.recent[page % RECENT_PAGES] = (page, first);
    }
}

/// A core's bit, and those of its cluster.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub core: u64,
    cluster: u64,
}

impl Place {
    pub fn of(core: usize, costs: &Costs) -> Self {
        let size = costs.cores_per_cluster.clamp(1, 64);
        Self { core: 1 << core, cluster: u64::MAX >> (64 - size) << (core / size * size) }
    }
}

impl Line {
    /// Takes a copy from the nearest holder. Gives the transfer's picoseconds, if one was needed.
    #[inline]
    pub fn share(&mut self, place: Place, costs: &Costs) -> Option<u64> {
        let holders = self.holders;
        self.holders |= place.core;
        let transfers = &costs.transfers;
        (holders != 0 && holders & place.core == 0).then(|| {
            if holders & place.cluster != 0 { transfers.within_cluster } else { transfers.between_clusters }
                .ps()
        })
    }

    /// Takes away every other copy, which lasts as long as the farthest does.
    #[inline]
    pub fn own(&mut self, place: Place, costs: &Costs) -> Option<u64> {
        let others = std::mem::replace(&mut self.holders, place.core) & !place.core;
        let transfers = &costs.transfers;
        (others != 0).then(|| {
            if others & !place.cluster == 0 { transfers.within_cluster } else { transfers.between_clusters }
                .ps()
        })
    }
}
