//! The low byte of each list entry's x and y, kept apart so that a scan tests 32 entries at once.
//!
//! A hint only picks candidates. The entry itself is then loaded and tested, so a hint that is shared with a place
//! 256 units away, or that is half written, costs a little time and nothing more.

use super::Point;
use crate::runtime::primitives::Ordering::{Relaxed, Release};
use crate::runtime::primitives::native::AtomicU8;
use fearless_simd::{Simd, prelude::*, u8x32, u32x8};

/// The words of a list that one cache line of hints describes.
pub(super) const GROUP: usize = 32;

#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Hints {
    x: Row,
    y: Row,
}

#[derive(Default)]
#[repr(align(32))]
struct Row([AtomicU8; GROUP]);

/// A box, modulo 256.
#[derive(Clone, Copy)]
pub(super) struct HintFilter<S: Simd> {
    least: [u8x32<S>; 2],
    span: [u8x32<S>; 2],
}

impl<S: Simd> HintFilter<S> {
    #[inline(always)]
    pub fn new(simd: S, [x, y, across, down]: [u8; 4]) -> Self {
        Self {
            least: [u8x32::splat(simd, x), u8x32::splat(simd, y)],
            span: [u8x32::splat(simd, across), u8x32::splat(simd, down)],
        }
    }
}

impl Hints {
    #[inline(always)]
    pub fn set(&self, slot: usize, at: Point) {
        self.x.0[slot].store(at.x as u8, Release);
        self.y.0[slot].store(at.y as u8, Release);
    }

    /// A bit for each slot whose entry may be in the box.
    #[inline(always)]
    pub fn candidates<S: Simd>(&self, simd: S, filter: &HintFilter<S>) -> u64 {
        let x = (self.x.load(simd) - filter.least[0]).simd_le(filter.span[0]);
        let y = (self.y.load(simd) - filter.least[1]).simd_le(filter.span[1]);
        (x & y).to_bitmask()
    }
}

impl Row {
    /// A `Relaxed` load of each byte.
    ///
    /// Another thread may be storing to the row. A vector load written in Rust would then be a data race, so it is
    /// written in assembly, which the compiler must take for whatever Rust code could have had the same effect. No
    /// processor tears a byte, so that code is the portable line at the end.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u8x32<S> {
        #[cfg(target_arch = "x86_64")]
        if simd.level().as_avx2().is_some() {
            #[inline]
            #[target_feature(enable = "avx")]
            fn load(row: &Row) -> std::arch::x86_64::__m256i {
                let bytes;
                // SAFETY: it reads the 32 aligned bytes of `row`.
                unsafe {
                    std::arch::asm!("vmovdqa {}, [{}]", out(ymm_reg) bytes, in(reg) row, options(readonly, nostack, preserves_flags));
                }
                bytes
            }
            // SAFETY: AVX2 includes AVX.
            return unsafe { load(self) }.simd_into(simd);
        }
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if !simd.level().is_fallback() {
            // SAFETY: the row is 32 aligned bytes, and atomics.
            let halves =
                unsafe { crate::runtime::primitives::load_32_bytes(std::ptr::from_ref(self).cast()) };
            return u8x32::load_array(simd, halves);
        }
        u8x32::from_fn(simd, |slot| self.0[slot].load(Relaxed))
    }
}

/// Visits the position of each bit that is set.
#[inline(always)]
pub(super) fn each_bit(mut bits: u64, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

/// The room that [`list_bits`] needs.
pub(super) const BITS_ROOM: usize = 72;

/// Writes `first` plus the position of each bit that is set, without a branch, and counts them.
#[inline(always)]
pub(super) fn list_bits<S: Simd>(simd: S, bits: u64, first: u32, room: &mut [u32]) -> usize {
    /// For each byte, the positions of its bits.
    static POSITIONS: [[u32; 8]; 256] = {
        let (mut table, mut bit) = ([[0; 8]; 256], 0_usize);
        while bit < 256 * 8 {
            let (byte, position) = (bit / 8, bit % 8);
            table[byte][(byte & ((1 << position) - 1)).count_ones() as usize] = position as u32;
            bit += 1;
        }
        table
    };
    let (room, mut count, mut first) = (&mut room[..BITS_ROOM], 0, u32x8::splat(simd, first));
    for byte in bits.to_le_bytes() {
        (u32x8::load_array_ref(simd, &POSITIONS[usize::from(byte)]) + first)
            .store_slice(&mut room[count..count + 8]);
        (count, first) = (count + byte.count_ones() as usize, first + 8);
    }
    count
}
