//! The two AVX2 back ends. They differ in select, since PDEP is microcoded on older AMD CPUs.
//!
//! Those CPUs run the rest of BMI2 (shifts, masks and multiplies) at full speed, so both use it.

use super::popcnt::select_bit_by_halving;
use crate::cpu::{BYTE_NUMBERS, select_by_rank};
use crate::{AtomicLine, Cpu, Line};
use core::arch::x86_64::*;

cpufeatures::new!(features, "avx2", "bmi1", "bmi2", "popcnt");

/// Proof that the CPU has AVX2, BMI1, BMI2 and POPCNT.
#[derive(Clone, Copy, Debug)]
pub struct Avx2<const PDEP: bool>(());

impl<const PDEP: bool> Avx2<PDEP> {
    #[inline]
    pub(crate) fn detect() -> Option<Self> {
        features::get().then_some(Self(()))
    }

    /// Detection of AVX-512 asks for all of these features too.
    #[inline(always)]
    pub(super) fn within(_: super::Avx512) -> Self {
        Self(())
    }

    /// Both back ends need the same features.
    #[inline(always)]
    pub(crate) fn without_pdep(self) -> Avx2<false> {
        Avx2(())
    }

    /// The number of the first bit of each 64-bit lane.
    #[inline(always)]
    fn lane_starts(self) -> __m256i {
        bytemuck::cast([0u64, 64, 128, 192])
    }

    /// The same for the two halves of a line.
    #[inline(always)]
    fn half_starts(self) -> [__m256i; 2] {
        bytemuck::cast([0u64, 64, 128, 192, 256, 320, 384, 448])
    }

    /// All bits from number `first` up.
    #[inline(always)]
    fn bits_from(self, first: u32) -> __m256i {
        // SAFETY: `self` proves AVX2.
        self.bits_on(unsafe { _mm256_set1_epi64x(first.into()) }, self.lane_starts())
    }

    /// The same, in lanes that start at these bits. A shift by 64 or more clears its lane.
    #[inline(always)]
    fn bits_on(self, first: __m256i, starts: __m256i) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_sllv_epi64(_mm256_set1_epi8(-1), _mm256_subs_epu16(first, starts)) }
    }
}

#[inline(always)]
fn halves(line: &Line) -> [__m256i; 2] {
    [load(line), load(&line[32..])]
}

#[inline(always)]
fn load(stride: &[u8]) -> __m256i {
    bytemuck::pod_read_unaligned(&stride[..32])
}

#[inline(always)]
fn store(stride: &mut [u8], bits: __m256i) {
    stride[..32].copy_from_slice(bytemuck::bytes_of(&bits));
}

impl<const PDEP: bool> Cpu for Avx2<PDEP> {
    const STRIDE: usize = 32;
    const VECTOR: bool = true;

    crate::bound::entries!(Avx2::<PDEP>(()), [const PDEP: bool] [PDEP], "avx2,bmi1,bmi2,popcnt");

    #[inline(always)]
    fn family(self) -> impl Cpu {
        self.without_pdep()
    }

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
        if PDEP {
            // SAFETY: `self` proves BMI2.
            unsafe { _pdep_u64(1u64.wrapping_shl(rank), word) }
        } else {
            select_bit_by_halving(word, rank)
        }
    }

    #[inline(always)]
    fn select_like(self, word: u64, ranked: u64, bit: u64) -> u64 {
        if PDEP {
            // SAFETY: `self` proves BMI2.
            unsafe { _pdep_u64(_pext_u64(bit, ranked), word) }
        } else {
            select_by_rank(self, word, ranked, bit)
        }
    }

    #[inline(always)]
    fn any_equal(self, [first, second]: [&[u8]; 2], value: u8) -> bool {
        let (low, high) = (load(first), load(second));
        // SAFETY: `self` proves AVX2.
        unsafe {
            let value = _mm256_set1_epi8(value as i8);
            let equal =
                _mm256_or_si256(_mm256_cmpeq_epi8(low, value), _mm256_cmpeq_epi8(high, value));
            _mm256_movemask_epi8(equal) != 0
        }
    }

    #[inline(always)]
    fn equal_bytes(self, stride: &[u8], value: u8) -> u64 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let equal = _mm256_cmpeq_epi8(load(stride), _mm256_set1_epi8(value as i8));
            u64::from(_mm256_movemask_epi8(equal) as u32)
        }
    }

    #[inline(always)]
    fn rising_bytes(self, bytes: &[u8]) -> u64 {
        let (these, next) = (load(bytes), load(&bytes[1..]));
        // SAFETY: `self` proves AVX2.
        unsafe {
            let at_least = _mm256_cmpeq_epi8(_mm256_max_epu8(these, next), these);
            u64::from(!_mm256_movemask_epi8(at_least) as u32)
        }
    }

    #[inline(always)]
    fn lesser_bytes(self, stride: &[u8], value: u8) -> u64 {
        let bytes = load(stride);
        // SAFETY: `self` proves AVX2.
        unsafe {
            let larger = _mm256_max_epu8(bytes, _mm256_set1_epi8(value as i8));
            u64::from(!_mm256_movemask_epi8(_mm256_cmpeq_epi8(larger, bytes)) as u32)
        }
    }

    #[inline(always)]
    fn pick_bytes(self, bytes: u64, indices: u64) -> u64 {
        // SAFETY: `self` proves AVX2, which includes SSSE3.
        unsafe {
            let (bytes, indices) =
                (_mm_cvtsi64_si128(bytes as i64), _mm_cvtsi64_si128(indices as i64));
            _mm_cvtsi128_si64(_mm_shuffle_epi8(bytes, indices)) as u64
        }
    }

    #[inline(always)]
    fn balanced_stride(self, opens: u64, closes: u64, open: u32) -> u64 {
        const EACH: i64 = 0x0101_0101_0101_0101;
        // SAFETY: `self` proves AVX2.
        unsafe {
            // One byte for each bit, -1 if it is set. The shift makes the sums exclusive.
            let both = u64::from((opens as u32) << 1) | closes << 33;
            let both = _mm256_set1_epi64x(both as i64);
            let bit = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
            let opens = _mm256_shuffle_epi8(both, _mm256_setr_epi64x(0, EACH, 2 * EACH, 3 * EACH));
            let closes = _mm256_setr_epi64x(4 * EACH, 5 * EACH, 6 * EACH, 7 * EACH);
            let closes = _mm256_shuffle_epi8(both, closes);
            let opens = _mm256_cmpeq_epi8(_mm256_and_si256(opens, bit), bit);
            let closes = _mm256_cmpeq_epi8(_mm256_and_si256(closes, bit), bit);

            // A prefix sum in each 128-bit half, then the low half's total onto the high half.
            let sum = _mm256_sub_epi8(opens, closes);
            let sum = _mm256_add_epi8(sum, _mm256_slli_si256::<1>(sum));
            let sum = _mm256_add_epi8(sum, _mm256_slli_si256::<2>(sum));
            let sum = _mm256_add_epi8(sum, _mm256_slli_si256::<4>(sum));
            let sum = _mm256_add_epi8(sum, _mm256_slli_si256::<8>(sum));
            let totals = _mm256_shuffle_epi8(sum, _mm256_set1_epi8(15));
            let sum = _mm256_add_epi8(sum, _mm256_permute2x128_si256::<0x08>(totals, totals));
            let balanced = _mm256_cmpeq_epi8(sum, _mm256_set1_epi8(open as i8));
            u64::from(_mm256_movemask_epi8(balanced) as u32)
        }
    }

    #[inline(always)]
    fn insert_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, value: u64) {
        let old = load(stride);
        // SAFETY: `self` proves AVX2.
        let new = unsafe {
            let moving = _mm256_and_si256(old, self.bits_from(from));
            let below = _mm256_permute4x64_epi64::<0b10_01_00_00>(moving);
            let below = _mm256_blend_epi32::<0b11>(below, _mm256_setzero_si256());
            let moved = _mm256_or_si256(
                _mm256_sll_epi64(moving, _mm_cvtsi32_si128(width as i32)),
                _mm256_srl_epi64(below, _mm_cvtsi32_si128(64 - width as i32)),
            );
            // A negative count is huge as an unsigned one, and clears its lane.
            let (from, value) = (_mm256_set1_epi64x(from.into()), _mm256_set1_epi64x(value as i64));
            let placed = _mm256_or_si256(
                _mm256_sllv_epi64(value, _mm256_sub_epi64(from, self.lane_starts())),
                _mm256_srlv_epi64(value, _mm256_sub_epi64(self.lane_starts(), from)),
            );
            let change = _mm256_xor_si256(moving, _mm256_or_si256(moved, placed));
            _mm256_xor_si256(old, _mm256_andnot_si256(self.bits_from(to), change))
        };
        store(stride, new);
    }

    #[inline(always)]
    fn insert_byte(self, stride: &mut [u8], at: u32, len: u32, value: u8) {
        let numbers: __m256i = bytemuck::cast(core::array::from_fn::<u8, 32, _>(|i| i as u8));
        let old = load(stride);
        // SAFETY: `self` proves AVX2.
        let new = unsafe {
            let moved = _mm256_alignr_epi8::<15>(old, _mm256_permute2x128_si256::<0x08>(old, old));
            let (at, len) = (_mm256_set1_epi8(at as i8), _mm256_set1_epi8(len as i8));
            let value = _mm256_set1_epi8(value as i8);
            let new = _mm256_blendv_epi8(value, moved, _mm256_cmpgt_epi8(numbers, at));
            let changing = _mm256_andnot_si256(
                _mm256_cmpgt_epi8(at, numbers),
                _mm256_cmpgt_epi8(len, numbers),
            );
            _mm256_blendv_epi8(old, new, changing)
        };
        store(stride, new);
    }

    #[inline(always)]
    fn remove_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, above: u64) {
        let old = load(stride);
        // SAFETY: `self` proves AVX2.
        let new = unsafe {
            let inside = _mm256_andnot_si256(self.bits_from(to), old);
            let next = _mm256_permute4x64_epi64::<0b11_11_10_01>(inside);
            let next = _mm256_blend_epi32::<0b1100_0000>(next, _mm256_set1_epi64x(above as i64));
            let moved = _mm256_or_si256(
                _mm256_srl_epi64(inside, _mm_cvtsi32_si128(width as i32)),
                _mm256_sll_epi64(next, _mm_cvtsi32_si128(64 - width as i32)),
            );
            let change = _mm256_xor_si256(inside, moved);
            _mm256_xor_si256(old, _mm256_and_si256(self.bits_from(from), change))
        };
        store(stride, new);
    }

    #[inline(always)]
    fn open_bits(self, line: &mut Line, from: u32, width: u32, value: u64) {
        let ([low, high], starts) = (halves(line), self.half_starts());
        // SAFETY: `self` proves AVX2.
        let new = unsafe {
            let (from, value) = (_mm256_set1_epi64x(from.into()), _mm256_set1_epi64x(value as i64));
            let up = _mm256_set1_epi64x(width.into());
            let down = _mm256_sub_epi64(_mm256_set1_epi64x(64), up);
            let after = _mm256_add_epi64(from, up);
            // Lane 0 has no word below it, and no bit from there lands after the opening.
            let below = [_mm256_permute4x64_epi64::<0b10_01_00_00>(low), load(&line[24..])];
            let mut new = [low, high];
            for i in 0..2 {
                let moved = _mm256_or_si256(
                    _mm256_sllv_epi64(new[i], up),
                    _mm256_srlv_epi64(below[i], down),
                );
                // As in `insert_bits`.
                let placed = _mm256_or_si256(
                    _mm256_sllv_epi64(value, _mm256_sub_epi64(from, starts[i])),
                    _mm256_srlv_epi64(value, _mm256_sub_epi64(starts[i], from)),
                );
                let staying = _mm256_andnot_si256(self.bits_on(from, starts[i]), new[i]);
                let moved = _mm256_and_si256(self.bits_on(after, starts[i]), moved);
                new[i] = _mm256_or_si256(_mm256_or_si256(staying, placed), moved);
            }
            new
        };
        *line = bytemuck::cast(new);
    }

    #[inline(always)]
    fn close_bits(self, line: &mut Line, from: u32, to: u32, width: u32) {
        let ([low, high], starts) = (halves(line), self.half_starts());
        // SAFETY: `self` proves AVX2.
        let new = unsafe {
            let (from, to) = (_mm256_set1_epi64x(from.into()), _mm256_set1_epi64x(to.into()));
            let down = _mm256_set1_epi64x(width.into());
            let up = _mm256_sub_epi64(_mm256_set1_epi64x(64), down);
            let high = _mm256_andnot_si256(self.bits_on(to, starts[1]), high);
            let last = _mm256_permute4x64_epi64::<0b11_11_10_01>(high);
            let above =
                [load(&line[8..]), _mm256_blend_epi32::<0b1100_0000>(last, _mm256_setzero_si256())];
            let mut new = [low, high];
            for i in 0..2 {
                let moved = _mm256_or_si256(
                    _mm256_srlv_epi64(new[i], down),
                    _mm256_sllv_epi64(above[i], up),
                );
                let change = _mm256_xor_si256(new[i], moved);
                let change = _mm256_and_si256(self.bits_on(from, starts[i]), change);
                new[i] = _mm256_xor_si256(new[i], change);
            }
            new
        };
        *line = bytemuck::cast(new);
    }

    #[inline(always)]
    fn open_byte(self, line: &mut Line, at: u32, value: u8) {
        let (mut new, numbers) = (halves(line), halves(&BYTE_NUMBERS));
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (at, value) = (_mm256_set1_epi8(at as i8), _mm256_set1_epi8(value as i8));
            let below = _mm256_permute2x128_si256::<0x08>(new[0], new[0]);
            let middle = _mm256_permute2x128_si256::<0x21>(new[0], new[1]);
            let moved =
                [_mm256_alignr_epi8::<15>(new[0], below), _mm256_alignr_epi8::<15>(new[1], middle)];
            for i in 0..2 {
                let others =
                    _mm256_blendv_epi8(new[i], moved[i], _mm256_cmpgt_epi8(numbers[i], at));
                new[i] = _mm256_blendv_epi8(others, value, _mm256_cmpeq_epi8(numbers[i], at));
            }
        }
        *line = bytemuck::cast(new);
    }

    #[inline(always)]
    fn close_byte(self, line: &mut Line, at: u32) {
        let (mut new, numbers) = (halves(line), halves(&BYTE_NUMBERS));
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (at, above) =
                (_mm256_set1_epi8(at as i8), _mm256_permute2x128_si256::<0x81>(new[1], new[1]));
            let middle = _mm256_permute2x128_si256::<0x21>(new[0], new[1]);
            let moved =
                [_mm256_alignr_epi8::<1>(middle, new[0]), _mm256_alignr_epi8::<1>(above, new[1])];
            for i in 0..2 {
                new[i] = _mm256_blendv_epi8(moved[i], new[i], _mm256_cmpgt_epi8(at, numbers[i]));
            }
        }
        *line = bytemuck::cast(new);
    }
}
