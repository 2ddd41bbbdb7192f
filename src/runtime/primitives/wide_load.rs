//! Loading several atomics with one vector instruction.
//!
//! A vector load written in Rust is a data race if another thread stores to the same place. One written in assembly
//! is not: the compiler must take it for whatever Rust code could have had the same effect, which here is a `Relaxed`
//! load of each atomic. That holds as long as the processor tears none of them. Arm promises so for each aligned 8
//! bytes of a vector. Intel and AMD promise so for a whole aligned 16 bytes on every processor with AVX, and older
//! 64-bit ones load 8 bytes at a time.

use super::seam::{Access, Cores, address_of, with_host};
use super::{AtomicU64, Ordering, native};

/// # Safety
/// `from` points to 32 bytes of atomics, aligned to 16.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
pub unsafe fn load_32_bytes(from: *const u8) -> [u8; 32] {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the caller's promise, and any 32 bytes are a byte array.
    unsafe {
        let (low, high): (std::arch::x86_64::__m128i, _);
        std::arch::asm!(
            "movdqa {low}, [{from}]", "movdqa {high}, [{from} + 16]",
            low = out(xmm_reg) low, high = out(xmm_reg) high, from = in(reg) from,
            options(readonly, nostack, preserves_flags),
        );
        std::mem::transmute([low, high])
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the same.
    unsafe {
        let (low, high): (std::arch::aarch64::uint8x16_t, _);
        std::arch::asm!(
            "ldp {low:q}, {high:q}, [{from}]",
            low = out(vreg) low, high = out(vreg) high, from = in(reg) from,
            options(readonly, nostack, preserves_flags),
        );
        std::mem::transmute([low, high])
    }
}

/// One cache line of words.
#[derive(Default)]
#[repr(align(64))]
pub struct Line(pub [AtomicU64; Line::WORDS]);

impl Line {
    pub const WORDS: usize = 8;

    /// The words of some lines, end to end, for code that announces its own steps.
    #[inline(always)]
    pub fn flatten(lines: &[Self]) -> &[native::AtomicU64] {
        // SAFETY: a line is its words, with no padding, and each word is a native atomic.
        unsafe { std::slice::from_raw_parts(lines.as_ptr().cast(), lines.len() * Self::WORDS) }
    }

    /// The bitwise or of `of(word)` over all the words of `lines`, each loaded with `Acquire`. It is one step.
    #[inline(always)]
    pub fn or_all(cores: Cores, lines: &[Self], of: impl Fn(u64) -> u64) -> u64 {
        if let (true, [first, rest @ ..]) = (cores.may_simulate(), lines) {
            with_host(|host| {
                host.step(Access::Load, address_of(first));
                host.read_lines(&mut rest.iter().map(address_of), true);
            });
        }
        let mut bits = [0; Self::WORDS];
        for line in lines {
            bits.iter_mut().zip(line.load()).for_each(|(bits, word)| *bits |= of(word));
        }
        super::fence(Ordering::Acquire);
        bits.into_iter().fold(0, |all, bits| all | bits)
    }

    #[inline(always)]
    fn load(&self) -> [u64; Self::WORDS] {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        // SAFETY: a line is 64 aligned bytes of atomics, and any bytes are words.
        unsafe {
            let from = self.0.as_ptr().cast::<u8>();
            std::mem::transmute([load_32_bytes(from), load_32_bytes(from.add(32))])
        }
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        self.0.each_ref().map(|word| word.load(Ordering::Relaxed))
    }
}
