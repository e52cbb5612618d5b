//! Atomic lines, moved two words at a time. The compiler never joins atomic accesses, and taking eight
//! words through general registers would be a third of a lookup.
//!
//! On a CPU with AVX, an aligned VMOVDQA of 16 bytes is atomic: see Intel's manual, volume 3A, "Guaranteed
//! Atomic Operations", and AMD's, volume 2, "Access Atomicity". So each one here does just what two relaxed
//! accesses to the words could have done. Wider moves have no such promise.

use crate::{AtomicLine, Line};
use core::arch::asm;
use core::arch::x86_64::__m256i;

/// # Safety
///
/// The CPU has AVX.
#[target_feature(enable = "avx")]
#[inline]
pub unsafe fn load(words: &AtomicLine) -> Line {
    let (low, high): (__m256i, __m256i);
    // SAFETY: the line has 64 aligned bytes, all of them atomic.
    unsafe {
        asm!(
            "vmovdqa {low:x}, [{line}]",
            "vmovdqa {half}, [{line} + 16]",
            "vinsertf128 {low}, {low}, {half}, 1",
            "vmovdqa {high:x}, [{line} + 32]",
            "vmovdqa {half}, [{line} + 48]",
            "vinsertf128 {high}, {high}, {half}, 1",
            line = in(reg) words,
            low = out(ymm_reg) low,
            high = out(ymm_reg) high,
            half = out(xmm_reg) _,
            options(readonly, nostack, preserves_flags),
        );
    }
    bytemuck::cast([low, high])
}

/// # Safety
///
/// The CPU has AVX.
#[target_feature(enable = "avx")]
#[inline]
pub unsafe fn store(words: &AtomicLine, line: &Line) {
    let [low, high]: [__m256i; 2] = bytemuck::cast(*line);
    // SAFETY: as in `load`.
    unsafe {
        asm!(
            "vmovdqa [{line}], {low:x}",
            "vextractf128 {half}, {low}, 1",
            "vmovdqa [{line} + 16], {half}",
            "vmovdqa [{line} + 32], {high:x}",
            "vextractf128 {half}, {high}, 1",
            "vmovdqa [{line} + 48], {half}",
            line = in(reg) words,
            low = in(ymm_reg) low,
            high = in(ymm_reg) high,
            half = out(xmm_reg) _,
            options(nostack, preserves_flags),
        );
    }
}

/// Takes a cache line from other cores in one step, where a load and then a store would take two.
///
/// # Safety
///
/// The CPU has AVX2. Of those, only Haswell lacks PREFETCHW, and it takes that for a no-op.
#[inline(always)]
pub unsafe fn prefetch_to_write<T>(item: &T) {
    // SAFETY: a prefetch changes nothing.
    unsafe { asm!("prefetchw [{}]", in(reg) item, options(readonly, nostack, preserves_flags)) };
}
