//! Little-endian aarch64: a stride of two 16-byte NEON registers.

use crate::cpu::BYTE_NUMBERS;
use crate::{Cpu, Line, Portable};
use core::arch::aarch64::*;

/// The NEON back end. The module is built only for targets that always have NEON.
#[derive(Clone, Copy, Debug)]
pub struct Neon(());

impl Neon {
    pub(crate) fn detect() -> Option<Self> {
        Some(Self(()))
    }
}

/// Byte `i` has only bit `i % 8` set.
#[inline(always)]
fn bit_of_byte() -> uint8x16_t {
    bytemuck::cast([0x8040_2010_0804_0201_u64; 2])
}

/// One bit from each byte of two comparisons. NEON has no instruction for it: pairwise adds do.
#[inline(always)]
fn gather([low, high]: [uint8x16_t; 2]) -> u64 {
    // SAFETY: the target has NEON.
    unsafe {
        let sums = vpaddq_u8(vandq_u8(low, bit_of_byte()), vandq_u8(high, bit_of_byte()));
        let sums = vpaddq_u8(sums, sums);
        u64::from(vgetq_lane_u32::<0>(vreinterpretq_u32_u8(vpaddq_u8(sums, sums))))
    }
}

#[inline(always)]
fn quarters(line: &Line) -> [uint8x16_t; 4] {
    bytemuck::pod_read_unaligned(line)
}

/// [`gather`] for a whole line, whose four comparisons share their last additions.
#[inline(always)]
fn gather_line(line: &Line, test: impl Fn(uint8x16_t) -> uint8x16_t) -> u64 {
    // SAFETY: the target has NEON.
    unsafe {
        let [a, b, c, d] = quarters(line).map(|quarter| vandq_u8(test(quarter), bit_of_byte()));
        let sums = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
        vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)))
    }
}

#[inline(always)]
fn load(stride: &[u8]) -> [uint8x16_t; 2] {
    bytemuck::pod_read_unaligned(&stride[..32])
}

/// Byte `i` counts the bits of `closes` up to and including `i`, less those of `opens`.
#[inline(always)]
fn running_deficit(opens: u16, closes: u16) -> uint8x16_t {
    // SAFETY: the target has NEON.
    unsafe {
        let spread = |bits: u16| {
            let [low, high] = bits.to_le_bytes();
            vtstq_u8(vcombine_u8(vdup_n_u8(low), vdup_n_u8(high)), bit_of_byte())
        };
        let zero = vdupq_n_u8(0);
        let sum = vsubq_u8(spread(opens), spread(closes));
        let sum = vaddq_u8(sum, vextq_u8::<15>(zero, sum));
        let sum = vaddq_u8(sum, vextq_u8::<14>(zero, sum));
        let sum = vaddq_u8(sum, vextq_u8::<12>(zero, sum));
        vaddq_u8(sum, vextq_u8::<8>(zero, sum))
    }
}

impl Cpu for Neon {
    const STRIDE: usize = 32;
    const VECTOR: bool = true;
    const WHOLE_LINES: bool = true;

    crate::bound::entries!(Neon(()), [] []);

    #[inline(always)]
    fn select_bit(self, word: u64, rank: u32) -> u64 {
        Portable.select_bit(word, rank)
    }

    #[inline(always)]
    fn equal_bytes(self, stride: &[u8], value: u8) -> u64 {
        // SAFETY: the target has NEON.
        gather(load(stride).map(|half| unsafe { vceqq_u8(half, vdupq_n_u8(value)) }))
    }

    #[inline(always)]
    fn rising_bytes(self, bytes: &[u8]) -> u64 {
        let (these, next) = (load(bytes), load(&bytes[1..]));
        // SAFETY: the target has NEON.
        gather([0, 1].map(|half| unsafe { vcltq_u8(these[half], next[half]) }))
    }

    #[inline(always)]
    fn lesser_bytes(self, stride: &[u8], value: u8) -> u64 {
        // SAFETY: the target has NEON.
        gather(load(stride).map(|half| unsafe { vcltq_u8(half, vdupq_n_u8(value)) }))
    }

    #[inline(always)]
    fn pick_bytes(self, bytes: u64, indices: u64) -> u64 {
        // SAFETY: the target has NEON.
        bytemuck::cast(unsafe { vtbl1_u8(vcreate_u8(bytes), vcreate_u8(indices)) })
    }

    #[inline(always)]
    fn balanced_stride(self, opens: u64, closes: u64, open: u32) -> u64 {
        // The shift makes the sums exclusive.
        let (opens, closes) = (opens << 1, closes << 1);
        let low = running_deficit(opens as u16, closes as u16);
        let high = running_deficit((opens >> 16) as u16, (closes >> 16) as u16);
        // SAFETY: the target has NEON.
        unsafe {
            let high = vaddq_u8(high, vdupq_laneq_u8::<15>(low));
            gather([low, high].map(|half| vceqq_u8(half, vdupq_n_u8(open as u8))))
        }
    }

    #[inline(always)]
    fn equal_in_line(self, line: &Line, value: u8) -> u64 {
        // SAFETY: the target has NEON.
        gather_line(line, |bytes| unsafe { vceqq_u8(bytes, vdupq_n_u8(value)) })
    }

    #[inline(always)]
    fn lesser_in_line(self, line: &Line, value: u8) -> u64 {
        // SAFETY: the target has NEON.
        gather_line(line, |bytes| unsafe { vcltq_u8(bytes, vdupq_n_u8(value)) })
    }

    #[inline(always)]
    fn open_byte(self, line: &mut Line, at: u32, value: u8) {
        let (old, numbers) = (quarters(line), quarters(&BYTE_NUMBERS));
        // SAFETY: the target has NEON.
        *line = bytemuck::cast([0, 1, 2, 3].map(|i: usize| unsafe {
            let (at, moved) = (vdupq_n_u8(at as u8), vextq_u8::<15>(old[i.max(1) - 1], old[i]));
            let others = vbslq_u8(vcgtq_u8(numbers[i], at), moved, old[i]);
            vbslq_u8(vceqq_u8(numbers[i], at), vdupq_n_u8(value), others)
        }));
    }

    #[inline(always)]
    fn close_byte(self, line: &mut Line, at: u32) {
        let (old, numbers) = (quarters(line), quarters(&BYTE_NUMBERS));
        // SAFETY: the target has NEON.
        *line = bytemuck::cast([0, 1, 2, 3].map(|i: usize| unsafe {
            let moved = vextq_u8::<1>(old[i], old.get(i + 1).copied().unwrap_or(vdupq_n_u8(0)));
            vbslq_u8(vcltq_u8(numbers[i], vdupq_n_u8(at as u8)), old[i], moved)
        }));
    }

    // With only two words to a register, vectors would save little on these.
    #[inline(always)]
    fn insert_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, value: u64) {
        Portable.insert_bits(stride, from, to, width, value);
    }

    #[inline(always)]
    fn remove_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, above: u64) {
        Portable.remove_bits(stride, from, to, width, above);
    }
}
