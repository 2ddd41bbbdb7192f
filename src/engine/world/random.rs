//! Randomness without state to share: the same key gives the same numbers on any thread.
//!
//! World hashes and generated maps depend on these exact numbers, which is why they come from
//! here and not from a crate that may change its streams.

/// Scrambles a word. These are the shifts and multipliers of SplitMix64's output function.
#[inline]
pub fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// 2^64 divided by the golden ratio.
const STRIDE: u64 = 0x9e37_79b9_7f4a_7c15;

/// A stream of numbers fixed by its key.
#[derive(Clone, Copy, Debug)]
pub struct Rng(u64);

impl Rng {
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(STRIDE)))
    }

    /// An unrelated stream for `key`, such as a frame, an entity or a purpose.
    #[inline]
    pub fn keyed(self, key: u64) -> Self {
        Self::new(self.0 ^ key)
    }

    /// A number from 0 up to, but not including, `bound`.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(STRIDE);
        (((mix(self.0) >> 32) * u64::from(bound)) >> 32) as u32
    }

    /// A number from `least` to `most`, both included.
    #[inline]
    pub fn between(&mut self, least: u32, most: u32) -> u32 {
        least + self.below(most - least + 1)
    }

    #[inline]
    pub fn percent(&mut self, chance: u32) -> bool {
        self.below(100) < chance
    }

    pub fn pick<'a, T>(&mut self, values: &'a [T]) -> &'a T {
        &values[self.below(values.len() as u32) as usize]
    }
}
