//! The vector instructions that scans use, chosen when the program starts.

use fearless_simd::Level;

/// A set of vector instructions that this processor has. Every set gives the same results.
#[derive(Clone, Copy)]
pub struct VectorPath(pub Level);

impl VectorPath {
    pub fn best() -> Self {
        Self(Level::new())
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "sse2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "scalar",
        }
    }

    /// Every path that this processor can run.
    #[cfg(test)]
    pub fn all() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let lesser = [
            best.as_avx512().and(best.as_avx2()).map(Level::Avx2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_sse2().map(Level::Sse2),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let lesser = [None];
        [best, Level::fallback()].into_iter().chain(lesser.into_iter().flatten()).map(Self).collect()
    }
}
