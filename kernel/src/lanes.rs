//! Comparing all the remainders in one word at once, at any width.
//!
//! A word loaded from the plane of remainders is a row of *lanes*, each one remainder wide. A
//! comparison *flags* a lane by setting its top bit.
//!
//! ```text
//! lane          0   1   2   3   4   5   6   7   8
//! word          .   11  12  13  21  23  41  .   51    nine lanes of 6 bits
//! first_equal   0   0   0   0   1   0   0   0   0     against 21 in every lane
//! lesser        1   1   1   1   0   0   0   1   0     the same
//! ```
//!
//! Other runs' slots are compared too, so a caller masks the flags with its own run's lanes.

use crate::MAX_REMAINDER_BITS;
use crate::arch::low_bits;
use crate::bits::before_first;

/// A word seen as lanes of one remainder each, the first in the lowest bits.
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

    /// The lanes of a width that a remainder can have.
    #[inline]
    pub(crate) const fn new(bits: u32) -> Lanes {
        // Opening a view asks this, and would wait for the two divisions.
        const WIDTHS: usize = MAX_REMAINDER_BITS as usize + 1;
        static DIVIDED: ([u8; WIDTHS], [u64; WIDTHS]) = {
            let (mut counts, mut ones, mut bits) = ([0; WIDTHS], [0; WIDTHS], 1u32);
            while bits <= MAX_REMAINDER_BITS {
                // Within a byte, slots start at multiples of gcd(bits, 8): at bit 0, 2, 4 or 6 for width 6.
                let latest_start = 8 - (1 << (bits | 8).trailing_zeros());
                let count = (64 - latest_start) / bits;
                counts[bits as usize] = count as u8;
                // As 999999 / 99 is 010101.
                ones[bits as usize] = low_bits(count * bits) / low_bits(bits);
                bits += 1;
            }
            (counts, ones)
        };
        let (count, ones) = (DIVIDED.0[bits as usize] as u32, DIVIDED.1[bits as usize]);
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
        (before_first(flags) & self.tops).count_ones()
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
        // Taking 1 from a lane turns its top bit on only if the lane was 0.
        difference.wrapping_sub(self.ones) & !difference & self.tops
    }

    /// Flags the lanes in which `a` is below `b`.
    #[inline(always)]
    pub fn lesser(self, a: u64, b: u64) -> u64 {
        // With the top bit lent to `a` and taken from `b`, no lane borrows from the next.
        let rest_at_least = (a | self.tops).wrapping_sub(b & !self.tops);
        let differ = a ^ b;
        // Where the top bits differ they decide, and elsewhere the other bits do.
        (differ & b | !(differ | rest_at_least)) & self.tops
    }
}

#[cfg(test)]
mod tests {
    use super::Lanes;
    use crate::example::Drawn;

    #[test]
    fn the_example_holds() {
        let (drawn, lanes) = (Drawn(include_str!("lanes.rs")), Lanes::new(6));
        let word = |label| drawn.row(label).iter().rfold(0, |word, lane| word << 6 | lane);
        assert_eq!(lanes.first_equal(word("word"), lanes.splat(21)), word("first_equal") << 5);
        assert_eq!(lanes.lesser(word("word"), lanes.splat(21)), word("lesser") << 5);
    }
}
