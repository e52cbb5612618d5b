//! The back end for every target: plain 64-bit arithmetic, eight bytes to a word.

use crate::{Cpu, low_bits};

const ONES: u64 = 0x0101_0101_0101_0101;
const TOPS: u64 = 0x8080_8080_8080_8080;

/// The back end that needs no particular instruction.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

/// `[rank][byte]` is set bit number `rank` of `byte`, alone.
pub(crate) static SELECT_IN_BYTE: [[u8; 256]; 8] = {
    let mut table = [[0; 256]; 8];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut rank) = (byte as u8, 0);
        while rest != 0 {
            table[rank][byte] = rest & rest.wrapping_neg();
            rest &= rest - 1;
            rank += 1;
        }
        byte += 1;
    }
    table
};

/// Byte `i` of `[bits]` counts the set bits below bit `i`: 0, 0, 1, 2, 2, 3, 3, 3 for `0b10110`.
pub static BITS_BELOW: [u64; 256] = {
    let mut table = [0; 256];
    let mut i = 0;
    while i < 256 * 8 {
        let (bits, below) = (i as u64 / 8, i as u32 % 8);
        table[i / 8] |= ((bits & low_bits(below)).count_ones() as u64) << (8 * below);
        i += 1;
    }
    table
};

/// Byte `i` counts the set bits of bytes `0..=i`.
#[inline(always)]
fn running_byte_counts(word: u64) -> u64 {
    let pairs = word - (word >> 1 & (0x55 * ONES));
    let nibbles = (pairs & (0x33 * ONES)) + (pairs >> 2 & (0x33 * ONES));
    ((nibbles + (nibbles >> 4)) & (0x0f * ONES)).wrapping_mul(ONES)
}

/// The top bit of each byte, gathered: the product lands each on its own bit of the top byte.
#[inline(always)]
fn gather_tops(word: u64) -> u64 {
    (word & TOPS).wrapping_mul(0x0002_0408_1020_4081) >> 56
}

/// Bit `i` is set if byte `i` is zero: only then does adding 127 not reach its top bit.
#[inline(always)]
fn zero_bytes(word: u64) -> u64 {
    gather_tops(!(((word & !TOPS) + !TOPS) | word))
}

#[inline(always)]
fn test_words(stride: &[u8], test: impl Fn(u64) -> u64) -> u64 {
    let words = stride[..Portable::STRIDE].as_chunks::<8>().0;
    (0..4).fold(0, |mask, i| mask | test(u64::from_le_bytes(words[i])) << (8 * i))
}

impl Cpu for Portable {
    const STRIDE: usize = 32;
    const VECTOR: bool = false;

    crate::bound::entries!(Portable, [] []);

    /// Every x86-64 CPU since 2008 has POPCNT.
    #[inline(always)]
    fn is_seldom_chosen(self) -> bool {
        crate::x86::BUILT
    }

    #[inline(always)]
    fn select_bit(self, word: u64, rank: u32) -> u64 {
        let counts = running_byte_counts(word);
        // A byte keeps its top bit if the wanted bit lies above it.
        let passed = (u64::from(rank).wrapping_mul(ONES) | TOPS).wrapping_sub(counts) & TOPS;
        let shift = ((passed >> 4).wrapping_mul(ONES) >> 56) as u32;
        if shift >= 64 {
            return 0;
        }
        let rest = rank.wrapping_sub((counts << 8 >> shift) as u32);
        u64::from(SELECT_IN_BYTE[rest as usize % 8][usize::from((word >> shift) as u8)]) << shift
    }

    #[inline(always)]
    fn equal_bytes(self, stride: &[u8], value: u8) -> u64 {
        test_words(stride, |word| zero_bytes(word ^ (u64::from(value) * ONES)))
    }

    #[inline(always)]
    fn lesser_bytes(self, stride: &[u8], value: u8) -> u64 {
        let limit = u64::from(value) * ONES;
        test_words(stride, |word| {
            let low_bits_lesser = !((word | TOPS) - (limit & !TOPS));
            gather_tops((!word & limit) | (!(word ^ limit) & low_bits_lesser))
        })
    }

    #[inline(always)]
    fn balanced_stride(self, opens: u64, closes: u64, open: u32) -> u64 {
        let before = |bits: u64| (running_byte_counts(bits) << 8).to_le_bytes();
        let (opened, closed) = (before(opens), before(closes));
        let running = |bits: u64, i: usize, base: u8| {
            BITS_BELOW[usize::from((bits >> (8 * i)) as u8)].wrapping_add(u64::from(base) * ONES)
        };
        (0..4).fold(0, |mask, i| {
            let opened = running(opens, i, opened[i].wrapping_add(open as u8));
            mask | zero_bytes(opened ^ running(closes, i, closed[i])) << (8 * i)
        })
    }

    #[inline(always)]
    fn insert_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, value: u64) {
        let words = stride[..Self::STRIDE].as_chunks_mut::<8>().0;
        let mut stays = low_bits(from % 64);
        let mut incoming = u128::from(value) << (from % 64);
        for i in from / 64..to.div_ceil(64).min(4) {
            let old = u64::from_le_bytes(words[i as usize]);
            incoming |= u128::from(old & !stays) << (width % 64);
            let moves = low_bits(to - 64 * i) & !stays;
            words[i as usize] = (old & !moves | incoming as u64 & moves).to_le_bytes();
            incoming >>= 64;
            stays = 0;
        }
    }

    #[inline(always)]
    fn remove_bits(self, stride: &mut [u8], from: u32, to: u32, width: u32, above: u64) {
        let words = stride[..Self::STRIDE].as_chunks_mut::<8>().0;
        let mut above = above;
        for i in (0..to.div_ceil(64).min(4)).rev() {
            let old = u64::from_le_bytes(words[i as usize]);
            let inside = low_bits(to - 64 * i);
            let moved = (u128::from(above) << 64 | u128::from(old & inside)) >> (width % 64);
            let moves = if i == 0 { inside & !low_bits(from) } else { inside };
            words[i as usize] = (old & !moves | moved as u64 & moves).to_le_bytes();
            above = old & inside;
        }
    }
}
