//! x86-64 before Haswell: POPCNT, and the SSE2 that every x86-64 has.

use crate::cpu::BYTE_NUMBERS;
use crate::portable::SELECT_IN_BYTE;
use crate::{Cpu, Line, Portable, low_bits};
use core::arch::x86_64::*;
use core::hint::select_unpredictable;

cpufeatures::new!(features, "popcnt");

/// Proof that the CPU has POPCNT.
#[derive(Clone, Copy, Debug)]
pub struct Popcnt(());

impl Popcnt {
    #[inline]
    pub(crate) fn detect() -> Option<Self> {
        features::get().then_some(Self(()))
    }
}

/// Finds the byte by three halvings without a branch, then the bit in a table.
#[inline(always)]
pub(super) fn select_bit_by_halving(word: u64, rank: u32) -> u64 {
    let (mut shift, mut rest) = (0, rank);
    for half in [32, 16, 8] {
        let count = (word >> shift & low_bits(half)).count_ones();
        shift += select_unpredictable(rest >= count, half, 0);
        rest = rest.min(rest.wrapping_sub(count));
    }
    let row = SELECT_IN_BYTE.get(rest as usize);
    row.map_or(0, |row| u64::from(row[usize::from((word >> shift) as u8)]) << shift)
}

#[inline(always)]
fn test_halves(stride: &[u8], test: impl Fn(__m128i) -> __m128i) -> u64 {
    let halves: [__m128i; 2] = bytemuck::pod_read_unaligned(&stride[..32]);
    // SAFETY: SSE2 is part of x86-64.
    let [low, high] = halves.map(|half| unsafe { _mm_movemask_epi8(test(half)) } as u16);
    u64::from(low) | u64::from(high) << 16
}

#[inline(always)]
fn load(bytes: &[u8]) -> __m128i {
    bytemuck::pod_read_unaligned(&bytes[..16])
}

#[inline(always)]
fn quarters(line: &Line) -> [__m128i; 4] {
    bytemuck::cast(*line)
}

/// `chosen` where `mask` is set, and elsewhere `others`.
#[inline(always)]
fn blend(others: __m128i, chosen: __m128i, mask: __m128i) -> __m128i {
    // SAFETY: SSE2 is part of x86-64.
    unsafe { _mm_or_si128(_mm_and_si128(mask, chosen), _mm_andnot_si128(mask, others)) }
}

/// Byte `i` counts the bits of `closes` below `i`, less those of `opens`.
#[inline(always)]
fn running_deficit(opens: u16, closes: u16) -> __m128i {
    // SAFETY: SSE2 is part of x86-64.
    unsafe {
        let bit = _mm_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
        let spread = |bits: u16| {
            let bytes = _mm_cvtsi32_si128(i32::from(bits << 1));
            let pairs = _mm_unpacklo_epi8(bytes, bytes);
            let octets = _mm_shuffle_epi32::<0x50>(_mm_unpacklo_epi16(pairs, pairs));
            _mm_cmpeq_epi8(_mm_and_si128(octets, bit), bit)
        };
        let sum = _mm_sub_epi8(spread(opens), spread(closes));
        let sum = _mm_add_epi8(sum, _mm_slli_si128::<1>(sum));
        let sum = _mm_add_epi8(sum, _mm_slli_si128::<2>(sum));
        let sum = _mm_add_epi8(sum, _mm_slli_si128::<4>(sum));
        _mm_add_epi8(sum, _mm_slli_si128::<8>(sum))
    }
}

impl Cpu for Popcnt {
    const STRIDE: usize = 32;
    const VECTOR: bool = true;

    crate::bound::entries!(Popcnt(()), [] [], "popcnt");

    #[inline(always)]
    fn family(self) -> impl Cpu {
        crate::Portable
    }

    #[inline(always)]
    fn select_bit(self, word: u64, rank: u32) -> u64 {
        select_bit_by_halving(word, rank)
    }

    #[inline(always)]
    fn equal_bytes(self, stride: &[u8], value: u8) -> u64 {
        // SAFETY: SSE2 is part of x86-64.
        test_halves(stride, |half| unsafe { _mm_cmpeq_epi8(half, _mm_set1_epi8(value as i8)) })
    }

    #[inline(always)]
    fn rising_bytes(self, bytes: &[u8]) -> u64 {
        let half = |at: usize| {
            let [these, next] = [at, at + 1].map(|at| load(&bytes[at..]));
            // SAFETY: SSE2 is part of x86-64.
            let at_least =
                unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_max_epu8(these, next), these)) };
            u64::from(!at_least as u16)
        };
        half(0) | half(16) << 16
    }

    #[inline(always)]
    fn lesser_bytes(self, stride: &[u8], value: u8) -> u64 {
        // SAFETY: SSE2 is part of x86-64.
        let at_least = test_halves(stride, |half| unsafe {
            _mm_cmpeq_epi8(_mm_max_epu8(half, _mm_set1_epi8(value as i8)), half)
        });
        at_least ^ low_bits(32)
    }

    #[inline(always)]
    fn balanced_stride(self, opens: u64, closes: u64, open: u32) -> u64 {
        let half = |opens: u16, closes: u16, open: u32| {
            let deficit = running_deficit(opens, closes);
            // SAFETY: SSE2 is part of x86-64.
            unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(deficit, _mm_set1_epi8(open as i8))) as u16 }
        };
        let (low_opens, low_closes) = (opens as u16, closes as u16);
        let middle = (open + low_opens.count_ones()).wrapping_sub(low_closes.count_ones());
        u64::from(half(low_opens, low_closes, open))
            | u64::from(half((opens >> 16) as u16, (closes >> 16) as u16, middle)) << 16
    }

    // SSE2 has no shift by a different count in each lane, so words do better.
    #[inline(always)]
    fn insert_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, value: u64) {
        Portable.insert_bits(stride, from, to, width, value);
    }

    #[inline(always)]
    fn remove_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, above: u64) {
        Portable.remove_bits(stride, from, to, width, above);
    }

    #[inline(always)]
    fn open_byte(self, line: &mut Line, at: u32, value: u8) {
        let (mut new, numbers) = (quarters(line), quarters(&BYTE_NUMBERS));
        // SAFETY: SSE2 is part of x86-64.
        unsafe {
            let (at, value) = (_mm_set1_epi8(at as i8), _mm_set1_epi8(value as i8));
            for i in 0..4 {
                let moved =
                    if i == 0 { _mm_slli_si128::<1>(new[0]) } else { load(&line[16 * i - 1..]) };
                let others = blend(new[i], moved, _mm_cmpgt_epi8(numbers[i], at));
                new[i] = blend(others, value, _mm_cmpeq_epi8(numbers[i], at));
            }
        }
        *line = bytemuck::cast(new);
    }

    #[inline(always)]
    fn close_byte(self, line: &mut Line, at: u32) {
        let (mut new, numbers) = (quarters(line), quarters(&BYTE_NUMBERS));
        // SAFETY: SSE2 is part of x86-64.
        unsafe {
            for i in 0..4 {
                let moved =
                    if i == 3 { _mm_srli_si128::<1>(new[3]) } else { load(&line[16 * i + 1..]) };
                new[i] = blend(moved, new[i], _mm_cmpgt_epi8(_mm_set1_epi8(at as i8), numbers[i]));
            }
        }
        *line = bytemuck::cast(new);
    }
}
