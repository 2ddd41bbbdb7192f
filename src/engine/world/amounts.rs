//! Every entity's life or food, by id.
//!
//! Entities with neighbouring ids are seldom on one thread, so in a small world each has a cache line. In a large one
//! that would take more memory than the caches hold, and two threads seldom want one line at once, so they share.

use crate::runtime::primitives::Ordering::Relaxed;
use crate::runtime::primitives::native::AtomicU8;

const LINE_SHIFT: u32 = 6;
/// About half of a core's second-level cache.
const MOST_BYTES: usize = 256 << 10;

#[repr(align(64))]
struct ByteLine([AtomicU8; 1 << LINE_SHIFT]);

pub(super) struct Amounts {
    lines: Vec<ByteLine>,
    len: usize,
    /// Amounts are 2 to this power bytes apart.
    shift: u32,
}

impl Amounts {
    pub fn new(values: &[u8]) -> Self {
        let shift = (MOST_BYTES / values.len().max(1)).clamp(1, 1 << LINE_SHIFT).ilog2();
        let mut amounts =
            Self { lines: Vec::with_capacity((values.len() << shift >> LINE_SHIFT) + 1), len: 0, shift };
        values.iter().for_each(|&value| amounts.push(value));
        amounts
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn push(&mut self, value: u8) {
        if self.len << self.shift >> LINE_SHIFT == self.lines.len() {
            self.lines.push(ByteLine(std::array::from_fn(|_| AtomicU8::default())));
        }
        self.of(self.len).store(value, Relaxed);
        self.len += 1;
    }

    #[inline(always)]
    pub fn of(&self, index: usize) -> &AtomicU8 {
        let byte = index << self.shift;
        &self.lines[byte >> LINE_SHIFT].0[byte % (1 << LINE_SHIFT)]
    }
}
