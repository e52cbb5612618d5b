//! From a hash to its place: a quotient and a remainder.
//!
//! A fingerprint is the top bits of a hash. Read as a fraction of 1 and multiplied by the slot
//! count, its whole part is the quotient, and the top bits of the rest are the remainder. The map
//! keeps order and is one-to-one for any slot count, so tables resize by any factor and merge at
//! any sizes. With a power of two it is the textbook split.
//!
//! Take 192 slots and fingerprints of 10 bits, which need remainders of 3. Fingerprint 7 is
//! 7/1024, and 192 times that is 1.3125: quotient 1, and 2 whole eighths.
//!
//! ```text
//! fingerprint   0  1  2  3  4  5  6  7  8
//! quotient      0  0  0  0  0  0  1  1  1
//! remainder     0  1  3  4  6  7  1  2  4
//! ```
//!
//! There are 1,536 places for 1,024 fingerprints, so some are *gaps* that no fingerprint has, such
//! as remainders 2 and 5 of quotient 0. The way back from a place is in `inverse`.

use crate::inverse::{Inverse, NearInverse, divide};
use crate::{BLOCK_SLOTS, Width};

/// The narrowest remainder: counters need four symbols.
pub const MIN_REMAINDER_BITS: u32 = 2;
/// The widest remainder: one unaligned word holds it, wherever it starts.
pub const MAX_REMAINDER_BITS: u32 = 58;
/// The most home slots in a table.
pub const MAX_SLOTS: usize = 1 << if usize::BITS >= 64 { 47 } else { usize::BITS - 2 };

/// Where a fingerprint belongs, and what is stored of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The home slot.
    pub quotient: usize,
    /// The value in the slot.
    pub remainder: u64,
}

impl Place {
    /// `self <= other`, without a branch.
    #[inline(always)]
    pub(crate) fn is_at_most(self, other: Place) -> bool {
        let in_its_run = (self.quotient == other.quotient) & (self.remainder <= other.remainder);
        (self.quotient < other.quotient) | in_its_run
    }
}

/// The sizes of a table, and the arithmetic that follows from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    slots: usize,
    fingerprint_mask: u64,
    fingerprint_bits: u32,
    remainder_bits: u32,
    /// `64 - remainder_bits`, kept because every lookup needs it.
    remainder_shift: u32,
    inverse: Inverse,
}

impl Geometry {
    /// `None` unless `slots` is a multiple of 64 up to [`MAX_SLOTS`] and the bits are 1 to 64.
    #[inline]
    pub fn new(slots: usize, fingerprint_bits: u32) -> Option<Self> {
        if !slots.is_multiple_of(BLOCK_SLOTS) || slots > MAX_SLOTS {
            return None;
        }
        let remainder_bits = fingerprint_bits.saturating_sub(slots.checked_ilog2()?);
        Self::of_homes(slots, fingerprint_bits, remainder_bits.max(MIN_REMAINDER_BITS))
    }

    /// A geometry for callers that compute places themselves, and may use every one.
    pub fn of_places(slots: usize, remainder_bits: u32) -> Option<Self> {
        Self::new(slots, slots.checked_ilog2()?.checked_add(remainder_bits)?)
            .filter(|geometry| geometry.remainder_bits == remainder_bits)
    }

    /// A geometry with any number of homes, and a remainder that may be wider than it need be.
    #[inline]
    pub(crate) fn of_homes(
        slots: usize,
        fingerprint_bits: u32,
        remainder_bits: u32,
    ) -> Option<Self> {
        let bits_fit = (1..=64).contains(&fingerprint_bits) && remainder_bits <= MAX_REMAINDER_BITS;
        (bits_fit && slots.checked_ilog2()? + remainder_bits >= fingerprint_bits).then(|| {
            Geometry {
                slots,
                fingerprint_mask: u64::MAX << (64 - fingerprint_bits),
                fingerprint_bits,
                remainder_bits,
                remainder_shift: 64 - remainder_bits,
                inverse: Inverse::new(slots as u64, fingerprint_bits, remainder_bits),
            }
        })
    }

    /// The number of home slots.
    #[inline(always)]
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// The number of top bits of a hash that count.
    #[inline(always)]
    pub fn fingerprint_bits(&self) -> u32 {
        self.fingerprint_bits
    }

    /// Those bits, as a mask.
    #[inline(always)]
    pub fn fingerprint_mask(&self) -> u64 {
        self.fingerprint_mask
    }

    /// The width of a slot.
    #[inline(always)]
    pub fn remainder_bits(&self) -> u32 {
        self.remainder_bits
    }

    /// The bytes that 64 slots take in both planes together.
    #[inline]
    pub fn block_bytes(&self) -> u64 {
        crate::BLOCK_BYTES as u64 + 8 * u64::from(self.remainder_bits)
    }

    /// Whether every place comes from some fingerprint, so that there are no gaps.
    pub fn uses_every_place(&self) -> bool {
        (self.slots as u128) << self.remainder_bits == 1 << self.fingerprint_bits
    }

    /// [`Self::hash`] in a form that suits vectors, unless remainders or fingerprints are too long.
    pub(crate) fn near_inverse(&self) -> Option<NearInverse> {
        let Inverse::Ratio(ratio) = self.inverse else { return None };
        NearInverse::new(ratio, self.slots() as u64, self.fingerprint_bits, self.remainder_bits)
    }

    /// Where `hash` belongs.
    #[inline(always)]
    pub fn place<W: Width>(&self, _: W, hash: u64) -> Place {
        let product = u128::from(hash & self.fingerprint_mask) * self.slots as u128;
        // The high word is the product's whole part, and the low word its fraction.
        let shift = if W::BYTE { 56 } else { self.remainder_shift };
        Place { quotient: (product >> 64) as usize, remainder: product as u64 >> shift }
    }

    /// The fingerprint that belongs at `place`, in the top bits of a hash.
    ///
    /// For a gap, it is the last fingerprint before it.
    #[inline(always)]
    pub fn hash(&self, place: Place) -> u64 {
        let quotient = place.quotient as u64;
        match self.inverse {
            Inverse::Ratio(ratio) => {
                let number = quotient << self.remainder_bits | place.remainder;
                let fingerprint =
                    ((u128::from(number.wrapping_add(1)) * u128::from(ratio)) >> 64) as u64;
                fingerprint << (64 - self.fingerprint_bits)
            }
            Inverse::Reciprocal(reciprocal) => {
                // The remainder, with ones for the bits that `place` cut off after it.
                let fraction = !(!place.remainder << self.remainder_shift);
                let largest_product = u128::from(quotient) << 64 | u128::from(fraction);
                divide(largest_product, self.slots as u64, reciprocal) & self.fingerprint_mask
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AnyWidth;
    use crate::example::Drawn;

    #[test]
    fn the_example_holds() {
        let (drawn, geometry) =
            (Drawn(include_str!("geometry.rs")), Geometry::new(192, 10).unwrap());
        let places = drawn.row("fingerprint").map(|f| geometry.place(AnyWidth, f << 54));
        assert_eq!(places.map(|place| place.quotient as u64), drawn.row("quotient"));
        assert_eq!(places.map(|place| place.remainder), drawn.row("remainder"));
    }

    fn check(geometry: Geometry, hash: u64) -> Place {
        let place = geometry.place(AnyWidth, hash);
        assert!(place.quotient < geometry.slots(), "{geometry:?} {hash:#x}");
        assert!(place.remainder >> geometry.remainder_bits() == 0, "{geometry:?} {hash:#x}");
        assert_eq!(geometry.hash(place), hash & geometry.fingerprint_mask(), "{geometry:?}");
        for place in [place, Place { remainder: place.remainder ^ 1, ..place }] {
            let Some(inverse) = geometry.near_inverse() else { break };
            let (home, remainder) = ((hash % 251) as u8, place.remainder as u16);
            let inverse = inverse.with_base((place.quotient as u64).wrapping_sub(home.into()));
            let hash = geometry.hash(place);
            let expected = (hash, geometry.place(AnyWidth, hash) != place);
            let found = (inverse.hash(home, remainder), inverse.is_gap(home, remainder));
            assert_eq!(found, expected, "{geometry:?}");
        }
        place
    }

    #[test]
    fn small_tables_keep_order_and_are_one_to_one() {
        for slots in (64..=1280).step_by(64) {
            for bits in 1..=14 {
                let geometry = Geometry::new(slots, bits).unwrap();
                assert!((0..1 << bits).map(|f| check(geometry, f << (64 - bits))).is_sorted());
            }
        }
    }

    #[test]
    fn every_size_is_in_range_and_invertible() {
        let mut state = 1u64;
        let mut random = || {
            state = state.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
            state ^ state >> 32
        };
        for log in 6..MAX_SLOTS.ilog2() {
            for bits in 1..=64 {
                let any = random() as usize % (1 << log) / 64 * 64;
                for slots in [1 << log, (1 << log) + 64, (1 << log) + any, (2 << log) - 64] {
                    let geometry = Geometry::new(slots, bits).unwrap();
                    for near_an_end in 0..20u64 {
                        check(geometry, random());
                        check(geometry, near_an_end << (64 - bits));
                        check(geometry, !near_an_end << (64 - bits));
                    }
                }
            }
        }
    }

    #[test]
    fn impossible_sizes_are_refused() {
        for (slots, bits) in [(0, 8), (65, 8), (64, 0), (64, 65), (MAX_SLOTS + 64, 64)] {
            assert_eq!(Geometry::new(slots, bits), None);
        }
    }
}
