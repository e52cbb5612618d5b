//! Comparing all the remainders in one word at once, at any width.

use crate::arch::low_bits;

/// A word seen as lanes of one remainder each, the first in the lowest bits.
///
/// A comparison answers in the top bit of each lane.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    /// The width of a lane.
    pub bits: u32,
    /// How many whole lanes an unaligned load gives, wherever in a byte the first starts.
    pub count: u32,
    /// All bits of the first lane.
    pub mask: u64,
    /// The lowest bit of each lane.
    pub ones: u64,
    /// The top bit of each lane.
    pub tops: u64,
}

impl Lanes {
    pub(crate) const BYTE: Lanes = Lanes::new(8);

    pub(crate) const fn new(bits: u32) -> Lanes {
        let step = 1 << (bits | 8).trailing_zeros();
        let latest_start = 8 - step;
        let count = (64 - latest_start) / bits;
        let ones = low_bits(count * bits) / low_bits(bits);
        Lanes { bits, count, mask: low_bits(bits), ones, tops: ones << (bits - 1) }
    }

    /// The top bits of the first `count` lanes, which is at most [`Self::count`].
    #[inline(always)]
    pub fn first(self, count: u32) -> u64 {
        // The mask changes nothing, and lets the compiler use one instruction.
        self.tops & low_bits(count.wrapping_mul(self.bits) & 0xff)
    }

    /// How many lanes come before the first flagged one: all of them, if none is.
    #[inline(always)]
    pub fn before(self, flags: u64) -> u32 {
        (!flags & flags.wrapping_sub(1) & self.tops).count_ones()
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(self, value: u64) -> u64 {
        value.wrapping_mul(self.ones)
    }

    /// Flags the first lane in which the words are equal. Later lanes may be flagged wrongly, since
    /// that lane borrows from them.
    #[inline(always)]
    pub fn first_equal(self, a: u64, b: u64) -> u64 {
        let difference = a ^ b;
        difference.wrapping_sub(self.ones) & !difference & self.tops
    }

    /// Flags the lanes in which `a` is below `b`.
    #[inline(always)]
    pub fn lesser(self, a: u64, b: u64) -> u64 {
        // With the top bit lent to `a` and taken from `b`, no lane borrows from the next.
        let rest_at_least = (a | self.tops).wrapping_sub(b & !self.tops);
        let differ = a ^ b;
        (differ & b | !(differ | rest_at_least)) & self.tops
    }
}
