//! Ice Lake, Zen 4 and later: a stride of 64 bytes, with mask registers and two-lane shifts.

use super::eight::Eight;
use crate::{AtomicLine, Cpu, Line, Words};
use core::arch::x86_64::*;

// FMA is listed because the compiler takes AVX-512 to imply it.
cpufeatures::new!(
    features,
    "avx512f",
    "avx512bw",
    "avx512dq",
    "avx512vl",
    "avx512bitalg",
    "avx512vbmi",
    "avx512vbmi2",
    "avx512vpopcntdq",
    "avx2",
    "fma",
    "bmi1",
    "bmi2",
    "popcnt"
);

/// Proof that the CPU has AVX-512 F, BW, DQ, VL, BITALG, VBMI, VBMI2 and VPOPCNTDQ, with AVX2, BMI1,
/// BMI2 and POPCNT.
#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    #[inline]
    pub(crate) fn detect() -> Option<Self> {
        features::get().then_some(Self(()))
    }

    /// The number of the first bit of each 64-bit lane.
    #[inline(always)]
    fn lane_starts(self) -> __m512i {
        bytemuck::cast([0u64, 64, 128, 192, 256, 320, 384, 448])
    }

    /// All bits from number `first` up. A shift by 64 or more clears its lane.
    #[inline(always)]
    fn bits_from(self, first: u32) -> __m512i {
        // SAFETY: `self` proves AVX-512 F and BW.
        unsafe {
            let below = _mm512_subs_epu16(_mm512_set1_epi64(first.into()), self.lane_starts());
            _mm512_sllv_epi64(_mm512_set1_epi8(-1), below)
        }
    }

    /// The set bits below bit `i`, in two parts: lane `i / 8` counts those of earlier bytes, and byte
    /// `i` those of its own byte.
    #[inline(always)]
    fn counts_below(self, bits: u64) -> (__m512i, __m512i) {
        let earlier: [u64; 8] = core::array::from_fn(|lane| (1 << (8 * lane)) - 1);
        let own: [u8; 64] = core::array::from_fn(|i| i as u8 / 8);
        // SAFETY: `self` proves AVX-512 F, BW, BITALG and VPOPCNTDQ.
        unsafe {
            let bits = _mm512_set1_epi64(bits as i64);
            let own = _mm512_shuffle_epi8(bits, bytemuck::cast(own));
            (
                _mm512_popcnt_epi64(_mm512_and_si512(bits, bytemuck::cast(earlier))),
                _mm512_popcnt_epi8(_mm512_and_si512(own, _mm512_set1_epi64(0x7f3f_1f0f_0703_0100))),
            )
        }
    }
}

#[inline(always)]
fn load(stride: &[u8]) -> __m512i {
    bytemuck::pod_read_unaligned(&stride[..64])
}

#[inline(always)]
fn store(stride: &mut [u8], bits: __m512i) {
    stride[..64].copy_from_slice(bytemuck::bytes_of(&bits));
}

impl Cpu for Avx512 {
    const STRIDE: usize = 64;
    const VECTOR: bool = true;

    crate::bound::entries!(
        Avx512(()), [] [],
        "avx512f,avx512bw,avx512vbmi,avx512vbmi2,avx512vpopcntdq",
        "avx512dq,avx512vl,avx512bitalg,bmi1,bmi2,popcnt"
    );

    #[inline(always)]
    fn prefetch_to_write<T>(self, item: &T) {
        // SAFETY: `self` proves AVX2.
        unsafe { super::atomic::prefetch_to_write(item) }
    }

    #[inline(always)]
    fn load_line(self, words: &AtomicLine) -> Line {
        // SAFETY: `self` proves AVX.
        unsafe { super::atomic::load(words) }
    }

    #[inline(always)]
    fn store_line(self, words: &AtomicLine, line: &Line) {
        // SAFETY: `self` proves AVX.
        unsafe { super::atomic::store(words, line) }
    }

    #[inline(always)]
    fn select_bit(self, word: u64, rank: u32) -> u64 {
        // SAFETY: `self` proves BMI2.
        unsafe { _pdep_u64(1u64.wrapping_shl(rank), word) }
    }

    #[inline(always)]
    fn words(self) -> impl Words {
        Eight::zeros(self)
    }

    #[inline(always)]
    fn select_like(self, word: u64, ranked: u64, bit: u64) -> u64 {
        super::Avx2::<true>::within(self).select_like(word, ranked, bit)
    }

    #[inline(always)]
    fn equal_bytes(self, bytes: &[u8], value: u8) -> u64 {
        let bytes = bytemuck::pod_read_unaligned(&bytes[..32]);
        // SAFETY: `self` proves AVX-512 BW and VL.
        unsafe { _mm256_cmpeq_epi8_mask(bytes, _mm256_set1_epi8(value as i8)).into() }
    }

    #[inline(always)]
    fn rising_bytes(self, bytes: &[u8]) -> u64 {
        let load = |at: usize| bytemuck::pod_read_unaligned(&bytes[at..at + 32]);
        // SAFETY: `self` proves AVX-512 BW and VL.
        unsafe { _mm256_cmplt_epu8_mask(load(0), load(1)).into() }
    }

    #[inline(always)]
    fn lesser_bytes(self, stride: &[u8], value: u8) -> u64 {
        // SAFETY: `self` proves AVX-512 BW.
        unsafe { _mm512_cmplt_epu8_mask(load(stride), _mm512_set1_epi8(value as i8)) }
    }

    #[inline(always)]
    fn pick_bytes(self, bytes: u64, indices: u64) -> u64 {
        super::Avx2::<true>::within(self).pick_bytes(bytes, indices)
    }

    #[inline(always)]
    fn balanced_stride(self, opens: u64, closes: u64, open: u32) -> u64 {
        let (opened, closed) = (self.counts_below(opens), self.counts_below(closes));
        let first_of_lane: [u8; 64] = core::array::from_fn(|i| i as u8 & 8);
        // SAFETY: `self` proves AVX-512 BW.
        unsafe {
            let earlier = _mm512_sub_epi8(opened.0, closed.0);
            let earlier = _mm512_shuffle_epi8(earlier, bytemuck::cast(first_of_lane));
            let own = _mm512_sub_epi8(closed.1, opened.1);
            _mm512_cmpeq_epi8_mask(earlier, _mm512_sub_epi8(own, _mm512_set1_epi8(open as i8)))
        }
    }

    #[inline(always)]
    fn insert_byte(self, stride: &mut [u8], at: u32, len: u32, value: u8) {
        let before: [u8; 64] = core::array::from_fn(|i| i.saturating_sub(1) as u8);
        let (old, opening) = (load(stride), 1u64.wrapping_shl(at));
        // SAFETY: `self` proves AVX-512 BW, VBMI and BMI2.
        let new = unsafe {
            let moving = _bzhi_u64(opening.wrapping_neg(), len);
            let moved = _mm512_mask_permutexvar_epi8(old, moving, bytemuck::cast(before), old);
            _mm512_mask_set1_epi8(moved, opening, value as i8)
        };
        store(stride, new);
    }

    #[inline(always)]
    fn equal_in_line(self, line: &Line, value: u8) -> u64 {
        // SAFETY: `self` proves AVX-512 BW.
        unsafe { _mm512_cmpeq_epi8_mask(load(line), _mm512_set1_epi8(value as i8)) }
    }

    #[inline(always)]
    fn open_bits(self, line: &mut Line, from: u32, width: u32, value: u64) {
        self.insert_bits(line, from, 512, width, value);
    }

    #[inline(always)]
    fn close_bits(self, line: &mut Line, from: u32, to: u32, width: u32) {
        // SAFETY: `self` proves AVX-512 F.
        let inside = unsafe { _mm512_andnot_si512(self.bits_from(to), load(line)) };
        store(line, inside);
        // Here `from` may be anywhere in the stride.
        self.remove_bits(line, from, 512, width, 0);
    }

    #[inline(always)]
    fn open_byte(self, line: &mut Line, at: u32, value: u8) {
        self.insert_byte(line, at, 64, value);
    }

    #[inline(always)]
    fn close_byte(self, line: &mut Line, at: u32) {
        // SAFETY: `self` proves AVX-512 VBMI2.
        let new = unsafe { _mm512_maskz_compress_epi8(!1u64.wrapping_shl(at), load(line)) };
        store(line, new);
    }

    #[inline(always)]
    fn insert_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, value: u64) {
        let old = load(stride);
        // SAFETY: `self` proves AVX-512 F and VBMI2.
        let new = unsafe {
            let moving = _mm512_and_si512(old, self.bits_from(from));
            let below = _mm512_alignr_epi64::<7>(moving, _mm512_setzero_si512());
            let moved = _mm512_shldv_epi64(moving, below, _mm512_set1_epi64(width.into()));
            // A negative count is huge as an unsigned one, and clears its lane.
            let (from, value) = (_mm512_set1_epi64(from.into()), _mm512_set1_epi64(value as i64));
            let placed = _mm512_or_si512(
                _mm512_sllv_epi64(value, _mm512_sub_epi64(from, self.lane_starts())),
                _mm512_srlv_epi64(value, _mm512_sub_epi64(self.lane_starts(), from)),
            );
            let change = _mm512_xor_si512(moving, _mm512_or_si512(moved, placed));
            _mm512_xor_si512(old, _mm512_andnot_si512(self.bits_from(to), change))
        };
        store(stride, new);
    }

    #[inline(always)]
    fn remove_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, above: u64) {
        let old = load(stride);
        // SAFETY: `self` proves AVX-512 F and VBMI2.
        let new = unsafe {
            let inside = _mm512_andnot_si512(self.bits_from(to), old);
            let next = _mm512_alignr_epi64::<1>(_mm512_set1_epi64(above as i64), inside);
            let moved = _mm512_shrdv_epi64(inside, next, _mm512_set1_epi64(width.into()));
            let change = _mm512_xor_si512(inside, moved);
            _mm512_xor_si512(old, _mm512_and_si512(self.bits_from(from), change))
        };
        store(stride, new);
    }
}
