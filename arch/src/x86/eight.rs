//! Eight words in an AVX-512 register.

use super::Avx512;
use crate::words::{Words, operators};
use core::arch::x86_64::*;

/// Only an [`Avx512`] makes one, so it proves the same features.
#[derive(Clone, Copy)]
pub(super) struct Eight(__m512i);

impl Eight {
    #[inline(always)]
    pub fn zeros(_: Avx512) -> Self {
        Eight(bytemuck::Zeroable::zeroed())
    }
}

operators!([] Eight, |a, b|
    // SAFETY: the operands prove AVX-512 F.
    Add add unsafe { _mm512_add_epi64(a, b) },
    // SAFETY: as above.
    Sub sub unsafe { _mm512_sub_epi64(a, b) },
    // SAFETY: the operands prove AVX-512 DQ.
    Mul mul unsafe { _mm512_mullo_epi64(a, b) },
    // SAFETY: the operands prove AVX-512 F.
    BitAnd bitand unsafe { _mm512_and_si512(a, b) },
    // SAFETY: as above.
    BitOr bitor unsafe { _mm512_or_si512(a, b) },
    // SAFETY: as above.
    Shl shl unsafe { _mm512_sllv_epi64(a, b) },
    // SAFETY: as above.
    Shr shr unsafe { _mm512_srlv_epi64(a, b) },
);

impl core::ops::Not for Eight {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.splat(u64::MAX) - self
    }
}

impl Words for Eight {
    const LEN: usize = 8;

    #[inline(always)]
    fn splat(self, value: u64) -> Self {
        Eight(bytemuck::cast([value; 8]))
    }

    #[inline(always)]
    fn load(self, words: &[u64]) -> Self {
        Eight(bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[..8])))
    }

    #[inline(always)]
    fn load_pairs(self, pairs: &[[u64; 2]]) -> [Self; 2] {
        let words = pairs[..8].as_flattened();
        let (low, high) = (self.load(words).0, self.load(&words[8..]).0);
        let even = self.load(&[0, 2, 4, 6, 8, 10, 12, 14]);
        // SAFETY: `self` proves AVX-512 F.
        unsafe {
            [
                Eight(_mm512_permutex2var_epi64(low, even.0, high)),
                Eight(_mm512_permutex2var_epi64(low, (even + self.splat(1)).0, high)),
            ]
        }
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        words[..8].copy_from_slice(&bytemuck::cast::<_, [u64; 8]>(self.0));
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        // SAFETY: `self` proves AVX-512 VPOPCNTDQ.
        Eight(unsafe { _mm512_popcnt_epi64(self.0) })
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        // SAFETY: `self` proves AVX-512 F.
        Eight(unsafe {
            _mm512_mask_blend_epi64(_mm512_cmplt_epu64_mask(self.0, limit.0), otherwise.0, then.0)
        })
    }

    #[inline(always)]
    fn select(self, rank: Self) -> Self {
        // A search by quarters for the most low bits that hold no more than `rank`. It counts the
        // bits shed from the top. Its three steps wait less than six halvings would.
        let mut shed = self.splat(64);
        for step in [16, 4, 1] {
            let before = shed;
            for quarter in 1..4 {
                let fewer = before - self.splat(quarter * step);
                shed = rank.if_below((self << fewer).count_ones(), shed, fewer);
            }
        }
        self.splat(64) - shed
    }
}
